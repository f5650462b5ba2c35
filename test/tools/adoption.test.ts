import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Helm, Include } from 'cdk8s';
import { checkManifests, MetricsFlags, MetricsService, MetricsTarget, MetricsTls, Scrape } from 'cdk8s-scrape';
import { describe, expect, test } from 'vitest';
import { KPS, newChart, synth } from '../constructs/support';

const FIXES = resolve(import.meta.dirname, '../..', process.env.SHARED_DIR ?? '../shared', 'fixes');

test('a chart that real Helm renders with no namespace is adopted, Service and all', () => {
  const chart = newChart({});
  const helm = new Helm(chart, 'helm', {
    chart: resolve(import.meta.dirname, 'bare-chart'),
    releaseName: 'demo',
    namespace: 'ops',
  });
  const before = synth(chart).one('Deployment');
  const metrics = { tls: MetricsTls.certManager() };
  const target = MetricsTarget.adopt(chart, 'target', { workload: helm, namespace: 'ops', metrics });
  new Scrape(chart, 'scrape', {
    service: MetricsService.adopt(chart, 'service', { service: helm, target }),
    collectors: [KPS],
  });

  const { one, container, verdicts } = synth(chart);
  expect(verdicts).toEqual(['up']);
  expect(container.args).toEqual(expect.arrayContaining(['--leader-elect', '--metrics-bind-address=:8080']));
  expect(one('Service').spec.ports).toEqual([{ name: 'metrics', port: 8080 }]);
  expect(one('Deployment').spec).toMatchObject({
    selector: before.spec.selector,
    template: { metadata: before.spec.template.metadata },
  });
});

test('a chart that real Helm renders is scraped with no change, and its loopback bind is found', () => {
  const chart = newChart({});
  const workload = new Helm(chart, 'helm', { chart: resolve(import.meta.dirname, 'bare-chart'), releaseName: 'demo' });
  const before = synth(chart).objects;
  new Scrape(chart, 'scrape', { workload, port: 8080, collectors: [KPS] });
  expect(workload.apiObjects.map((one) => one.toJson())).toEqual(before);
  expect(() => synth(chart)).toThrow(/error loopback-bind: Deployment\/demo/);
});

describe.runIf(process.env.SHARED_DIR || existsSync(FIXES))('upstream manifests from before their fix', () => {
  test.each([
    ['kserve-88', 'llmisvc-controller-manager', MetricsFlags.kserveLlmisvc()],
    ['karmada-4877', 'karmada-controller-manager', MetricsFlags.karmada()],
  ])("%s: adopting %s leaves the file's own monitor no longer down", (file, workloadName, flags) => {
    const verdicts = (isAdopted) => {
      const chart = newChart({});
      const workload = new Include(chart, 'upstream', { url: resolve(FIXES, `${file}.before.yaml`) });
      if (isAdopted) MetricsTarget.adopt(chart, 'target', { workload, workloadName, metrics: { flags } });
      const { scrapes } = checkManifests(synth(chart).objects);
      return scrapes.filter(({ monitor }) => monitor.includes(workloadName)).map(({ verdict }) => verdict);
    };
    expect(verdicts(false)).toEqual(['down']);
    expect(verdicts(true)).toEqual([expect.stringMatching(/^(up|unknown)$/)]);
  });
});
