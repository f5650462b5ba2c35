import { Testing } from 'cdk8s';
import { Collector, Scrape, ScrapeCheck, ScrapeDefaults } from 'cdk8s-scrape';
import 'cdk8s-scrape/testing';
import { describe, expect, test } from 'vitest';
import { add, CHART, foreignDeployment, GOOGLE, KPS, newChart, stderr, synth, VICTORIA } from './support';

const OTHER = Collector.kubePrometheusStack({ release: 'other', namespace: 'other' });
const ALLOY = Collector.alloy({ release: 'alloy', namespace: 'alloy' });
const OPERATOR = 'monitoring.coreos.com/v1';
const spec = { selector: { matchLabels: { app: 'theirs' } }, podMetricsEndpoints: [{ port: 'metrics' }] };
const monitor = (release) => ({
  apiVersion: OPERATOR,
  kind: 'PodMonitor',
  metadata: { name: 'm', labels: { release } },
  spec,
});
const VM_SCRAPE = {
  apiVersion: 'operator.victoriametrics.com/v1beta1',
  kind: 'VMPodScrape',
  metadata: { name: 'm' },
  spec,
};
const rules = (release) => ({
  apiVersion: OPERATOR,
  kind: 'PrometheusRule',
  metadata: { name: 'r', labels: { release } },
  spec: { groups: [{ name: 'g', rules: [{ alert: 'Down', expr: 'up == 0' }] }] },
});

function exporter(annotations = undefined) {
  const json = foreignDeployment({ image: 'prom/node-exporter', ports: [{ name: 'metrics', containerPort: 9100 }] });
  Object.assign(json.spec.template.metadata, { annotations });
  return json;
}
const ANNOTATED = { 'prometheus.io/scrape': 'true', 'prometheus.io/port': '9100' };

function chartWith(collectors, manifests, app = Testing.app(), id = 'ops') {
  const chart = newChart({ namespace: id }, app, id);
  ScrapeDefaults.of(chart).configure({ collectors });
  for (const one of manifests) add(chart, one);
  return chart;
}

function outcomeOf(chart) {
  const { scrapes, findings } = ScrapeCheck.of(chart).report();
  return [...scrapes.map(({ verdict }) => verdict), ...findings.map(({ rule }) => rule)].join(' ');
}

describe.each([
  ['one scope', () => {}],
  ['a scope beside another', (app) => chartWith([GOOGLE], [foreignDeployment()], app, 'beside')],
])('the collectors of %s count as named', (_, addScope) => {
  test.each([
    ['a monitor that they select', [KPS], [exporter(), monitor('kps')], 'up'],
    ['a monitor that one of them selects', [OTHER, KPS], [exporter(), monitor('kps')], 'up'],
    ['a monitor that none selects', [OTHER, KPS], [exporter(), monitor('typo')], 'down monitor-not-selected'],
    ["a vendor's kind alone", [KPS], [exporter(), VM_SCRAPE], 'down monitor-not-selected'],
    ["a vendor's kind beside a monitor", [KPS], [exporter(), monitor('kps'), VM_SCRAPE], 'up unknown'],
    ["a vendor's kind that they read", [VICTORIA], [exporter(), VM_SCRAPE], 'up'],
    ['annotations that they read', [CHART], [exporter(ANNOTATED)], 'up'],
    ['annotations beside a monitor', [KPS], [exporter(ANNOTATED), monitor('kps')], 'up'],
    ['rules that they select', [KPS], [rules('kps')], ''],
    ['rules that they do not select', [KPS], [rules('typo')], 'rule-not-selected'],
    ['rules, where they evaluate none', [ALLOY], [rules('typo')], ''],
  ])('%s', (_, collectors, manifests, expected) => {
    const chart = chartWith(collectors, manifests);
    addScope(chart.node.root);
    expect(outcomeOf(chart)).toBe(expected);
    const named = chartWith(undefined, manifests);
    ScrapeCheck.of(named).configure({ collectors });
    expect(outcomeOf(named)).toBe(expected);
  });
});

test('annotations that the collectors of the whole app ignore get a warning', () => {
  expect(outcomeOf(chartWith([KPS], [exporter(ANNOTATED)]))).toBe('annotations-not-read');
});

test('a finding has the patch that it has with named collectors', () => {
  const [finding] = ScrapeCheck.of(chartWith([KPS], [exporter(), monitor(undefined)])).report().findings;
  expect(JSON.stringify(finding.patches)).toContain('"kps"');
});

test.each([
  ['a monitor', [KPS], [exporter(), monitor('typo')], 'unknown'],
  ['annotations', [CHART], [exporter(ANNOTATED)], ''],
  ['rules', [KPS], [rules('typo')], ''],
])('they do not apply to %s in another scope', (_, collectors, manifests, expected) => {
  const app = chartWith(collectors, [exporter(ANNOTATED), monitor('kps')].slice(0, collectors[0] === KPS ? 2 : 1)).node
    .root;
  expect(outcomeOf(chartWith(undefined, manifests, app, 'other'))).toBe(`up ${expected}`.trim());
});

test('they do not apply to a monitor with collectors of its own', () => {
  const chart = chartWith([VICTORIA], []);
  new Scrape(chart, 'scrape', { workload: add(chart, exporter()), collectors: [KPS] });
  expect(ScrapeCheck.of(chart).report().scrapes).toMatchObject([{ collector: KPS.id }]);
});

test('the option collectors wins', () => {
  const chart = chartWith([KPS], [exporter(), monitor('kps')]);
  expect(chart).toScrape();
  expect(chart).not.toScrape({ collectors: [OTHER] });
  ScrapeCheck.of(chart).configure({ collectors: [OTHER] });
  expect(outcomeOf(chart)).toBe('down monitor-not-selected');
});

test('they add nothing to the YAML', () => {
  const manifests = [exporter(), monitor('kps')];
  const { objects } = synth(chartWith([KPS], manifests));
  expect(stderr.text).toBe('');
  expect(objects).toEqual(synth(chartWith(undefined, manifests)).objects);
});

test.each([
  ['app.synth', (chart) => chart.node.root.synth()],
  ['Testing.synth', Testing.synth],
  ['assertScrapes', ScrapeCheck.assertScrapes],
])('%s uses them', (_, run) => {
  const chart = chartWith([KPS], [exporter(), monitor('typo')]);
  ScrapeCheck.of(chart).configure({ allScrapes: true });
  expect(() => run(chart)).toThrow('monitor-not-selected');
});

test('a chart is checked again when its collectors change', () => {
  const chart = chartWith([KPS], [exporter(), monitor('kps')]);
  synth(chartWith(undefined, [], chart.node.root, 'first'));
  ScrapeDefaults.of(chart).configure({ collectors: [OTHER] });
  synth(chart);
  expect(stderr.text).toContain('monitor-not-selected');
});

test("a finding keeps its patch where scopes differ, since the trial of a fix knows the monitor's scope", () => {
  const app = Testing.app();
  chartWith([KPS], [exporter(), monitor(undefined)], app);
  chartWith([OTHER], [exporter(), monitor('other')], app, 'team');
  expect(ScrapeCheck.of(app).report().findings).toMatchObject([
    { rule: 'monitor-not-selected', patches: [{ operations: [{ value: expect.anything() }] }] },
  ]);
});
