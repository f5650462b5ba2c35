/** What the API server takes and refuses, which depends on the CRDs that it has. */
import { checkManifests, ScrapeVia } from 'cdk8s-scrape';
import { beforeAll, expect, test } from 'vitest';
import { useCluster } from './cluster/cluster';
import { expectUp, failedHops } from './cluster/scrapes';
import { ALL_OBJECTS, mend } from './fixtures/breaks';
import { BARE_PROMETHEUS, scrapedController } from './fixtures/controller';

const cluster = useCluster();

beforeAll(() => {
  cluster.apply(ALL_OBJECTS.filter(({ kind }) => kind === 'Namespace'));
});

test('the API server takes the custom resources of each break, before and after fix', async () => {
  const versions = [ALL_OBJECTS, await mend(ALL_OBJECTS), await mend(ALL_OBJECTS, '--unsafe-fixes')];
  for (const objects of versions) {
    const custom = objects.filter(({ apiVersion }) => /^(monitoring\.coreos\.com|cert-manager\.io)\//.test(apiVersion));
    expect(cluster.apply(custom, '--dry-run=server').match(/ created /g)).toHaveLength(custom.length);
  }
});

test('accept: the API server refuses a PodMonitor that names a token file', () => {
  const objects = scrapedController('intact', { scrape: { via: ScrapeVia.POD } });
  const monitor = objects.find(({ kind }) => kind === 'PodMonitor');
  expect(cluster.apply([monitor], '--dry-run=server')).toContain('created');

  monitor.spec.podMetricsEndpoints[0].bearerTokenFile = '/var/run/secrets/kubernetes.io/serviceaccount/token';
  expect(() => cluster.apply([monitor], '--dry-run=server')).toThrow(/unknown field .*bearerTokenFile/);
  expect(failedHops(checkManifests([...BARE_PROMETHEUS, ...objects], { complete: true }), 'intact')).toEqual([
    'accept',
  ]);
});

test('accept: a monitor that the API server refused is taken after fix, and scraped', async () => {
  const objects = scrapedController('refused', {});
  objects.find(({ kind }) => kind === 'ServiceMonitor').spec.endpoints[0].port = 8443;
  expect(() => cluster.apply(objects)).toThrow(/port in body must be of type string/);

  const after = await mend([...BARE_PROMETHEUS, ...objects]);
  cluster.apply(after);
  await cluster.settle();
  await expectUp(cluster, checkManifests(after, { complete: true }), '/refused/');
});
