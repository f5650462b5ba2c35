import { checkManifests } from 'cdk8s-scrape';
import { beforeAll, describe, expect, test } from 'vitest';
import { useCluster } from './cluster/cluster';
import { expectAgreement, expectUp, failedHops, observe } from './cluster/scrapes';
import { until } from './cluster/until';
import { ALL_OBJECTS, BREAKS, INTACT, mend } from './fixtures/breaks';
import { BARE_ID } from './fixtures/controller';

const cluster = useCluster();
const report = checkManifests(ALL_OBJECTS, { complete: true });

beforeAll(async () => {
  cluster.apply(ALL_OBJECTS);
  await cluster.settle();
});

/** An empty list of targets may only be early. Each of these shows that Prometheus has got that far. */
const SIGNS = {
  async 'no job'(namespace) {
    const { yaml } = await cluster.prometheus(BARE_ID).config();
    expect(yaml).toContain('job_name: serviceMonitor/intact/');
    expect(yaml).not.toContain(`/${namespace}/`);
  },
  async forbidden(namespace) {
    expect(await cluster.prometheus(BARE_ID).log()).toMatch(
      new RegExp(`cannot list resource .* namespace \\W+${namespace}\\W`),
    );
  },
  async 'bad timeout'() {
    expect(await cluster.prometheus(BARE_ID).log()).toMatch(/scrape timeout cannot be greater than scrape interval/);
  },
  async dropped(namespace) {
    const { droppedTargets } = await cluster.prometheus(BARE_ID).targets();
    const found = droppedTargets
      .map(({ discoveredLabels }) => discoveredLabels)
      .filter((labels) => labels.__meta_kubernetes_endpoint_port_name);
    expect(found.map((labels) => labels.__meta_kubernetes_namespace)).toContain(namespace);
  },
};

test.each(Object.keys(INTACT))('%s is up', (namespace) => expectUp(cluster, report, `/${namespace}/`));

test.each(BREAKS.filter(({ sign }) => sign))('$hop: $namespace leaves no target', async ({ namespace, hop, sign }) => {
  expect(failedHops(report, namespace)).toEqual([hop]);
  await until(() => SIGNS[sign](namespace));
  expect((await observe(cluster)).filter(({ monitor }) => monitor.includes(`/${namespace}/`))).toEqual([]);
});

test.each(BREAKS.filter(({ error }) => error))('$hop: $namespace is down', async ({ namespace, hop, error }) => {
  expect(failedHops(report, namespace)).toEqual([hop]);
  // On a busy machine one scrape may time out, which is down for the wrong reason.
  await until(async () => {
    const [target] = await expectAgreement(cluster, report, `/${namespace}/`);
    expect(target).toMatchObject({ verdict: 'down', lastError: expect.stringMatching(error) });
  });
});

describe.each([
  { name: 'fix', flags: [], isLeft: ({ isChoice, isUnsafe }) => isChoice || isUnsafe },
  { name: 'fix --unsafe-fixes', flags: ['--unsafe-fixes'], isLeft: ({ isChoice }) => isChoice },
])('after $name', ({ flags, isLeft }) => {
  const mended = { report };

  beforeAll(async () => {
    const objects = await mend(ALL_OBJECTS, ...flags);
    mended.report = checkManifests(objects, { complete: true });
    cluster.apply(objects);
    await cluster.settle();
  });

  test.each(BREAKS.filter((one) => !isLeft(one)))('$hop: $namespace is up', ({ namespace }) =>
    expectUp(cluster, mended.report, `/${namespace}/`),
  );

  test('the others are as they were', async () => {
    for (const namespace of Object.keys(INTACT)) await expectUp(cluster, mended.report, `/${namespace}/`);
    for (const { namespace, hop } of BREAKS.filter(isLeft)) expect(failedHops(mended.report, namespace)).toEqual([hop]);
  });
});
