/** The checker's entries for the common exporters, against the programs themselves. */
import { ApiObject, Chart } from 'cdk8s';
import { Collector, checkManifests, Scrape } from 'cdk8s-scrape';
import { beforeAll, describe, expect, test } from 'vitest';
import { useCluster } from './cluster/cluster';
import { expectAgreement, expectUp, scrapesOf } from './cluster/scrapes';
import { namespaceNamed } from './fixtures/collectors';
import { BARE, BARE_PROMETHEUS } from './fixtures/controller';
import { EXPORTERS } from './fixtures/exporters';
import { synth } from './fixtures/synth';

const MOVED = { port: 9999, path: '/moved' };

/** A pod with no declared port, probe or annotation, so that only the program's entry can tell where it serves. */
function scraped(image, name, moreArgs = []) {
  const { args = [], env, tag = 'latest' } = EXPORTERS[image];
  const objects = synth((app) => {
    const chart = new Chart(app, 'chart', { namespace: image });
    const containers = [{ name, image: `${image}:${tag}`, args: [...args, ...moreArgs], env }];
    const template = { metadata: { labels: { app: name } }, spec: { containers } };
    const spec = { selector: { matchLabels: { app: name } }, template };
    const workload = new ApiObject(chart, name, { apiVersion: 'apps/v1', kind: 'DaemonSet', metadata: { name }, spec });
    new Scrape(chart, 'scrape', { workload, collectors: [Collector.custom(BARE)] });
  });
  const [service, monitor] = ['Service', 'ServiceMonitor'].map((kind) => objects.find((one) => one.kind === kind));
  // Without the monitor's statement, the checker has only the pod to go by.
  monitor.metadata.annotations = undefined;
  return { objects, service, monitor };
}

/** A second monitor for the moved exporter, with one thing as it was before the move. */
function stale({ monitor }, name, change) {
  const [endpoint] = monitor.spec.endpoints;
  const spec = { ...monitor.spec, endpoints: [{ ...endpoint, ...change }] };
  return { ...monitor, metadata: { ...monitor.metadata, name }, spec };
}

function setUp(image) {
  const { addressFlag = '--web.listen-address', pathFlag = '--web.telemetry-path' } = EXPORTERS[image];
  const usual = scraped(image, 'usual');
  const moved = scraped(image, 'moved', [`${addressFlag}=:${MOVED.port}`, `${pathFlag}=${MOVED.path}`]);
  moved.service.spec.ports.push({ ...usual.service.spec.ports[0], name: 'before' });
  const staleOnes = [stale(moved, 'stale-port', { port: 'before' }), stale(moved, 'stale-path', { path: '/metrics' })];
  return [namespaceNamed(image), ...usual.objects, ...moved.objects, ...staleOnes];
}

const objects = [...BARE_PROMETHEUS, ...Object.keys(EXPORTERS).flatMap(setUp)];
const report = checkManifests(objects, { complete: true });
const cluster = useCluster();

beforeAll(async () => {
  cluster.apply(objects);
  await cluster.settle();
});

describe.each(Object.keys(EXPORTERS))('%s', (image) => {
  test('is scraped with its defaults', async () => {
    await expectUp(cluster, report, `/${image}/usual`);
  });

  test('is scraped on a moved port and path', async () => {
    expect(await expectUp(cluster, report, `/${image}/moved`)).toMatchObject([MOVED]);
  });

  test('is down on the port and at the path that it has left', async () => {
    const text = `/${image}/stale`;
    expect(scrapesOf(report, text).map(({ verdict }) => verdict)).toEqual(['down', 'down']);
    await expectAgreement(cluster, report, text);
  });
});
