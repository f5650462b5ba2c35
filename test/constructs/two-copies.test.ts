/** Two installed copies of the package, as when a construct library brings its own. */
import { beforeAll, expect, test, vi } from 'vitest';
import * as ours from '../../src';
import { add, controllerIn, foreignDeployment, KPS, newChart, working } from './support';

let theirs: typeof ours;

beforeAll(async () => {
  vi.resetModules();
  theirs = await import('../../src');
  expect(theirs.MetricsFlags).not.toBe(ours.MetricsFlags);
});

test.each([
  ['a target', (chart) => new theirs.Scrape(chart, 's', { target: controllerIn(chart), collectors: [KPS] })],
  [
    'a construct of its own',
    (chart) => [controllerIn(chart), new theirs.ControllerDeployment(chart, 'c', { container: { image: 'a' } })],
  ],
  ['a dialect', (chart) => controllerIn(chart, { flags: theirs.MetricsFlags.kueue() })],
  ['a collector', () => working({ scrape: { collectors: [theirs.Collector.kubePrometheus()] } })],
  ['tls', (chart) => controllerIn(chart, { tls: theirs.MetricsTls.certManager() })],
  ['credentials', () => working({ scrape: { credentials: theirs.ScrapeCredentials.collectorToken() } })],
  [
    'a Service',
    (chart) =>
      new theirs.ServiceMonitor(chart, 'm', {
        service: new ours.MetricsService(chart, 's', { target: controllerIn(chart) }),
      }),
  ],
  [
    'a workload that the other has adopted',
    (chart) => {
      const workload = add(chart, foreignDeployment());
      ours.MetricsTarget.adopt(chart, 'a', { workload });
      theirs.MetricsTarget.adopt(chart, 'b', {
        workload,
        metrics: { flags: theirs.MetricsFlags.none(), portName: 'b' },
      });
    },
  ],
])('%s is refused, with the cause', (_, build) => {
  expect(() => build(newChart())).toThrow(/comes from a second installed copy of cdk8s-scrape; install it once/);
});
