/** The oldest Prometheus that we run. It has no list of scrape pools, and words some errors differently. */
import { checkManifests } from 'cdk8s-scrape';
import { beforeAll, expect, test } from 'vitest';
import { useCluster } from './cluster/cluster';
import { diagnosed, seenDown, seenUp, userOf } from './cluster/live';
import { expectAgreement } from './cluster/scrapes';
import { until } from './cluster/until';
import { BREAKS, INTACT } from './fixtures/breaks';
import { withSpec } from './fixtures/collectors';
import { BARE_ID, BARE_PROMETHEUS } from './fixtures/controller';
import { OLD_VERSION } from './stand-ins/images';

const broken = BREAKS.find(({ namespace }) => namespace === 'loopback');
const objects = [...withSpec(BARE_PROMETHEUS, { version: OLD_VERSION }), ...INTACT.intact, ...broken.objects];
const cluster = useCluster();

beforeAll(async () => {
  cluster.apply(objects);
  await cluster.settle();
});

test('Prometheus 2.34 agrees with the checker, and with check --live, on a working scrape and a broken one', async () => {
  await until(async () => {
    const targets = await expectAgreement(cluster, checkManifests(objects, { complete: true }));
    expect(targets.map(({ lastError }) => lastError).sort()).toEqual(['', expect.stringMatching(broken.error)]);

    const live = await userOf(cluster).check('-A');
    expect(diagnosed(live, '/intact/')).toMatchObject([seenUp()]);
    expect(diagnosed(live, '/loopback/')).toMatchObject([seenDown(broken.error, { hop: broken.hop })]);
  });
  // Prometheus counts dropped targets since 2.47.
  const [answer] = await cluster.prometheus(BARE_ID).targetsByShard();
  expect(answer).not.toHaveProperty('droppedTargetCounts');
});
