/** Every dashboard that we make, against Grafana's published types, the rules of its linter, and promtool's parser. */
import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ControllerDashboard, MetricsDashboard, MetricsFlags, TenantMonitor } from 'cdk8s-scrape';
import { describe, expect, onTestFinished, test } from 'vitest';
import { dashboardIn, filledIn, graphsOf, holdsDashboard, queriesOf } from '../constructs/dashboard-support';
import { KPS, synth, VICTORIA, working } from '../constructs/support';
import { ROOT } from '../manual/pages';
import { promtoolObjection } from './promtool';

const KUEUE = { flags: MetricsFlags.kueue({ config: { metrics: { enableClusterQueueResources: true } } }) };
const ofTenant = (chart, { service }) =>
  new TenantMonitor(chart, 'tenant', { service, namespaces: ['a', 'b'], collectors: [KPS] });

const SET_UPS = [
  ['any controller', {}],
  ['VictoriaMetrics', { scrape: { collectors: [VICTORIA] } }],
  ['native histograms', { scrape: { scrapeNativeHistograms: true } }],
  ['a job that looks like variables', { scrape: { relabelings: [{ targetLabel: 'job', replacement: '$$a [[b]]' }] } }],
  ['Kueue', { metrics: KUEUE }],
  ['Kueue without honorLabels', { metrics: KUEUE, scrape: { honorLabels: false } }],
  ['a tenant', { metrics: KUEUE }, ofTenant],
  ['Karmada', { metrics: { flags: MetricsFlags.karmada() } }],
];

function dashboardOf(setUp, monitorOf = (_, { monitor }) => monitor) {
  const { chart, scrape } = working(setUp);
  new ControllerDashboard(chart, 'dashboard', { monitor: monitorOf(chart, scrape) });
  return dashboardIn(synth(chart).objects.find(holdsDashboard));
}

/** What the compiler says of these values, as `Dashboard`s of the package `@grafana/schema`. */
function typeErrorsIn(dashboards) {
  const folder = join(ROOT, '.build/dashboard-types');
  mkdirSync(folder, { recursive: true });
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const text = `import type { Dashboard } from '@grafana/schema';\nexport const all: Dashboard[] = ${JSON.stringify(dashboards)};`;
  writeFileSync(join(folder, 'all.ts'), text);
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ extends: '../../tsconfig.json', include: ['all.ts'] }));
  return spawnSync(join(ROOT, 'node_modules/.bin/tsc'), ['--noEmit', '-p', folder], { encoding: 'utf8' }).stdout;
}

test("each is a Dashboard by Grafana's types, and so is an export whose inputs were resolved", () => {
  const { chart } = working();
  const __inputs = [{ name: 'DS_PROMETHEUS', type: 'datasource', pluginId: 'prometheus' }];
  new MetricsDashboard(chart, 'mine', { json: { __inputs, title: 'Mine', schemaVersion: 39 }, collectors: [KPS] });
  const exported = dashboardIn(synth(chart).one('ConfigMap'));
  expect(typeErrorsIn([exported, ...SET_UPS.map(([, ...rest]) => dashboardOf(...rest))])).toBe('');
});

test('the types refuse a misspelt field and a wrong value', () => {
  const wrong = ['"gridPos":/"gridPosition":', '"refresh":2/"refresh":7'].map((change) =>
    JSON.parse(JSON.stringify(dashboardOf({})).replace(...change.split('/'))),
  );
  expect(typeErrorsIn(wrong)).toMatch(/gridPosition.*'7'/s);
});

// The rules are those of grafana/dashboard-linter, docs/rules.
describe.each(SET_UPS)('the dashboard of %s', (_, ...setUp) => {
  const DATASOURCE = { type: 'prometheus', uid: '$datasource' };

  test('is not editable, and has the variables datasource, job and instance', () => {
    const { editable, templating } = dashboardOf(...setUp);
    const choice = { type: 'query', datasource: DATASOURCE, multi: true, allValue: '.+', refresh: 2 };
    expect(editable).toBe(false);
    expect(templating.list).toMatchObject([
      { type: 'datasource', name: 'datasource', label: 'Data source', query: 'prometheus' },
      { ...choice, name: 'job', label: 'Job', query: expect.stringMatching(/^label_values\(.+, job\)$/) },
      {
        ...choice,
        name: 'instance',
        label: 'Instance',
        query: expect.stringMatching(/^label_values\(.+, instance\)$/),
      },
    ]);
  });

  test('gives each panel a title, a description, a unit and that data source', () => {
    for (const { title, description, fieldConfig, datasource } of graphsOf(dashboardOf(...setUp))) {
      expect([title, description, datasource]).toEqual([
        expect.stringMatching(/\w/),
        expect.stringMatching(/\.$/),
        DATASOURCE,
      ]);
      expect(['short', 's', 'bytes', 'percentunit', 'ops', 'reqps']).toContain(fieldConfig.defaults.unit);
    }
  });

  test('matches both variables on each series, and takes the rate of counters and of nothing else', () => {
    for (const query of queriesOf(dashboardOf(...setUp))) {
      const selectors = [...query.matchAll(/(rate\()?(\w+)\{([^}]*)\}(\[\$__rate_interval\])?/g)];
      expect(selectors).not.toEqual([]);
      for (const [, rate, name, matchers, range] of selectors) {
        const isCounter = /_(total|bucket)$/.test(name) || query.includes(`${name}_bucket`);
        expect([!!rate, !!range], name).toEqual([isCounter, isCounter]);
        expect(matchers).toMatch(/^job=~"\$job",instance=~"\$instance",job="[^$]+$/);
      }
      expect(query).not.toContain('[[');
    }
  });

  test('has queries that Prometheus parses, types included', () => {
    const dashboard = dashboardOf(...setUp);
    const ofVariables = dashboard.templating.list.slice(1).map(({ query }) => /\((.*),/.exec(query)[1]);
    const all = [...queriesOf(dashboard), ...ofVariables];
    const rules = all.map((query, i) => ({ record: `query:${i}`, expr: filledIn(query) }));
    const files = { 'rules.json': { groups: [{ name: 'panels', rules }] } };
    expect(promtoolObjection(['check', 'rules', 'rules.json'], files)).toBeUndefined();
  });

  test('has panels with ids of their own, which lie side by side', () => {
    const { panels } = dashboardOf(...setUp);
    const cells = panels.flatMap(({ gridPos: { x, y, w, h } }) =>
      Array.from({ length: w * h }, (_, i) => [x + (i % w), y + Math.floor(i / w)]),
    );
    expect(new Set(panels.map(({ id }) => id)).size).toBe(panels.length);
    expect(new Set(cells.map(String)).size).toBe(cells.length);
    expect(Math.max(...cells.map(([x]) => x))).toBe(23);
  });
});
