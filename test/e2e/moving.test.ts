/** The YAML of docs/guides/moving.md, and then its statement, under a real Prometheus. */
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { Chart } from 'cdk8s';
import { Collector, Scrape } from 'cdk8s-scrape';
import { loadAll } from 'js-yaml';
import { beforeAll, expect, test } from 'vitest';
import { blocksOf, ROOT } from '../manual/pages';
import { idOf } from './cluster/api';
import { useCluster } from './cluster/cluster';
import { write } from './cluster/processes';
import { until } from './cluster/until';
import { KUBE_PROMETHEUS_STACK, namespaceNamed } from './fixtures/collectors';
import { synth } from './fixtures/synth';

const PAGE = 'docs/guides/moving.md';
const COLLECTOR = 'Prometheus/monitoring/kps-kube-prometheus-stack-prometheus';
const byHand = blocksOf(PAGE, 'yaml').flatMap((text) => loadAll(text));
const cluster = useCluster();

async function sample() {
  mkdirSync(`${ROOT}/.build`, { recursive: true });
  const dir = mkdtempSync(`${ROOT}/.build/moving-`);
  try {
    const program = blocksOf(PAGE, 'ts').join('\n').replace('app.synth();', 'export default app.synthYaml();');
    return loadAll((await import(write(`${dir}/sample.ts`, program))).default);
  } finally {
    rmSync(dir, { recursive: true });
  }
}

/** Applies the objects, and gives what Prometheus then scrapes, with the labels that each target gives its series. */
async function targetsOf(objects) {
  cluster.apply(objects);
  await cluster.settle();
  return until(async () => {
    const { activeTargets } = await cluster.prometheus(COLLECTOR).targets();
    const fresh = activeTargets.filter(({ lastScrape }) => new Date(lastScrape) > cluster.settledAt);
    expect(fresh.map(({ health }) => health)).toEqual(['up']);
    return activeTargets.map(({ scrapePool, scrapeUrl, labels }) => ({ scrapePool, scrapeUrl, labels }));
  });
}

let written = [];
let before = [];

beforeAll(async () => {
  const [workload, ...others] = await sample();
  written = others;
  // The exporter need read nothing of the machine but its clock.
  workload.spec.template.spec.containers[0].args = ['--collector.disable-defaults', '--collector.time'];
  before = await targetsOf([...KUBE_PROMETHEUS_STACK, namespaceNamed('shop'), workload, ...byHand]);
});

test('the statement writes objects of the same names, labels and interval', () => {
  expect(written.map(idOf)).toEqual(byHand.map(idOf));
  expect(written).toMatchObject(byHand.map(({ metadata }) => ({ metadata })));
  expect(written[1].spec.endpoints[0].interval).toMatch(/^(1m|60s)$/);
  expect(byHand[1].spec.endpoints[0].interval).toBe('1m');
});

test('applied over the YAML, it scrapes the same target with the same labels', async () => {
  expect(before).toMatchObject([{ labels: { job: 'machines', team: 'platform', service: 'node-exporter' } }]);
  expect(await targetsOf(written)).toEqual(before);
});

test('so does a statement that keeps the hand-written Service', async () => {
  const monitor = synth((app) => {
    new Scrape(new Chart(app, 'shop', { namespace: 'shop' }), 'scrape', {
      services: { labels: { app: 'node' } },
      portName: 'metrics',
      collectors: [Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' })],
      monitorMetadata: { name: 'nodes' },
      job: 'machines',
      targetLabels: ['team'],
    });
  });
  expect(monitor.map(idOf)).toEqual([idOf(byHand[1])]);
  expect(await targetsOf([byHand[0], ...monitor])).toEqual(before);
});
