/** The oldest Prometheus that we run. It has no list of scrape pools, and words some errors differently. */
import { checkManifests } from 'cdk8s-scrape';
import { beforeAll, expect, test } from 'vitest';
import { useCluster } from './cluster/cluster';
import { expectAgreement } from './cluster/scrapes';
import { until } from './cluster/until';
import { BREAKS, INTACT } from './fixtures/breaks';
import { BARE_ID, BARE_PROMETHEUS } from './fixtures/controller';
import { OLD_VERSION } from './stand-ins/images';

const broken = BREAKS.find(({ namespace }) => namespace === 'loopback');
const objects = [
  ...BARE_PROMETHEUS.map((one) => (one.spec ? { ...one, spec: { ...one.spec, version: OLD_VERSION } } : one)),
  ...INTACT.intact,
  ...broken.objects,
];
const cluster = useCluster();

beforeAll(async () => {
  cluster.apply(objects);
  await cluster.settle();
});

test('Prometheus 2.34 agrees with the checker on a working scrape and a broken one', async () => {
  await until(async () => {
    const targets = await expectAgreement(cluster, checkManifests(objects, { complete: true }));
    expect(targets.map(({ lastError }) => lastError).sort()).toEqual(['', expect.stringMatching(broken.error)]);
  });
  // Prometheus counts dropped targets since 2.47.
  const [answer] = await cluster.prometheus(BARE_ID).targetsByShard();
  expect(answer).not.toHaveProperty('droppedTargetCounts');
});
