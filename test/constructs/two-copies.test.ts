/** Two installed copies of the package, as when a construct library brings its own. */
import { beforeAll, expect, test, vi } from 'vitest';
import * as ours from '../../src';
import { add, controllerIn, foreignDeployment, KPS, newChart, synth, working } from './support';

let theirs: typeof ours;

beforeAll(async () => {
  vi.resetModules();
  theirs = await import('../../src');
  expect(theirs.MetricsFlags).not.toBe(ours.MetricsFlags);
});

test.each([
  ['kueue', (copy) => copy.MetricsFlags.kueue()],
  ['kubeComponent', (copy) => copy.MetricsFlags.kubeComponent()],
  ['kubebuilder', (copy) => copy.MetricsFlags.kubebuilder()],
  ['none', (copy) => copy.MetricsFlags.none()],
  ['custom', (copy) => copy.MetricsFlags.custom({ address: 'listen' })],
  [
    'kubeRbacProxy',
    (copy) => copy.MetricsFlags.kubeRbacProxy({ image: 'a', upstream: copy.MetricsFlags.kubebuilder() }),
  ],
])('%s and a collector from the other copy give the same objects', (_, flagsOf) => {
  const objectsWith = (copy) => {
    const scrape = { collectors: [copy.Collector.kubePrometheus()] };
    return synth(working({ metrics: { flags: flagsOf(copy) }, scrape }).chart).objects;
  };
  expect(objectsWith(theirs)).toEqual(objectsWith(ours));
});

test('one check follows the scrapes of both', () => {
  const { chart } = working();
  const other = newChart({ namespace: 'other' }, chart.node.root, 'other');
  const container = { image: 'a', args: ['--leader-elect', 'true'] };
  const target = new theirs.ControllerDeployment(other, 'c', {
    container,
    metrics: { flags: theirs.MetricsFlags.karmada() },
  });
  new theirs.Scrape(other, 'scrape', { target, collectors: [KPS] });
  expect(theirs.ScrapeCheck.of(other)).toBe(ours.ScrapeCheck.of(chart));
  expect(() => synth(other)).toThrow(/process-exits/);
});

test.each([
  ['a target', (chart) => new theirs.Scrape(chart, 's', { target: controllerIn(chart), collectors: [KPS] })],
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
