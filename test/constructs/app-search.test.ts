/** The constructs look for a workload's ConfigMap, its Services and their own namesakes in what the app has so far. */
import { ApiObject } from 'cdk8s';
import { MetricsFlags, MetricsTarget, Scrape } from 'cdk8s-scrape';
import { expect, test, vi } from 'vitest';
import { add, foreignDeployment, KPS, METRICS_PORT, newChart, synth } from './support';

const settings = (name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { PORT: '9999' } });

function workloadWithSettings(chart, name) {
  const container = { args: ['--metrics-bind-address=:$(PORT)'], envFrom: [{ configMapRef: { name } }] };
  return add(chart, foreignDeployment(container, {}, { name }));
}

const scrape = (workload) => new Scrape(workload.chart, `scrape-${workload.name}`, { workload, collectors: [KPS] });
const NAMES = Array.from({ length: 20 }, (_, i) => `app-${i}`);

test('a chart is listed once for all the ConfigMaps that it already has', () => {
  const chart = newChart();
  for (const name of NAMES) add(chart, settings(name));
  const [first, ...others] = NAMES.map((name) => workloadWithSettings(chart, name));
  scrape(first);
  const listings = vi.spyOn(chart.node, 'children', 'get');
  others.forEach(scrape);
  expect(listings).toHaveBeenCalledTimes(0);
});

test('a chart is listed once for all the Services that it already has', () => {
  const chart = newChart();
  const spec = { selector: { app: 'theirs' }, ports: [{ port: 9999 }] };
  add(chart, { apiVersion: 'v1', kind: 'Service', metadata: { name: 'front' }, spec });
  const adopt = (name) => {
    const workload = add(chart, foreignDeployment({ args: ['--metrics-bind-address=:9999'] }, {}, { name }));
    return MetricsTarget.adopt(chart, name, { workload, metrics: { flags: MetricsFlags.kubebuilder() } }).metrics.port;
  };
  adopt('first');
  const listings = vi.spyOn(chart.node, 'children', 'get');
  expect(NAMES.map(adopt)).toEqual(NAMES.map(() => 9999));
  expect(listings).toHaveBeenCalledTimes(0);
});

test('a ConfigMap is found whose id is a number, which a chart lists before its older children', () => {
  const chart = newChart();
  for (const [i, name] of NAMES.entries()) {
    new ApiObject(chart, `${i}`, settings(name));
    scrape(workloadWithSettings(chart, name));
  }
  expect(synth(chart).report.scrapes.map(({ targets }) => targets[0].port)).toEqual(NAMES.map(() => 9999));
});

test('a new monitor is not compared with those of its name in other namespaces', () => {
  const chart = newChart();
  const scrapeIn = (namespace) => {
    const workload = add(chart, foreignDeployment({ ports: [METRICS_PORT] }, {}, { namespace }));
    return new Scrape(chart, namespace, { workload, collectors: [KPS] });
  };
  const reads = vi.spyOn(scrapeIn('first').monitor.metadata, 'namespace', 'get');
  NAMES.forEach(scrapeIn);
  expect(reads).toHaveBeenCalledTimes(0);
});
