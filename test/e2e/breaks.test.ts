import { checkManifests } from 'cdk8s-scrape';
import { beforeAll, describe, expect, test } from 'vitest';
import { useCluster } from './cluster/cluster';
import { diagnosed, seenAbsent, seenDown, seenUp, sharedCheck, userOf } from './cluster/live';
import { expectAgreement, expectUp, failedHops, observe } from './cluster/scrapes';
import { until } from './cluster/until';
import { ALL_OBJECTS, BREAKS, INTACT, mend } from './fixtures/breaks';
import { BARE_ID } from './fixtures/controller';
import { viewRights } from './fixtures/viewer';

const cluster = useCluster();
const report = checkManifests(ALL_OBJECTS, { complete: true });

beforeAll(async () => {
  cluster.apply([...ALL_OBJECTS, ...viewRights('viewer')]);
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

const ruleOf = (namespace) => diagnosed(report, `/${namespace}/`)[0].errors[0].rule;

describe('check --live', () => {
  const live = sharedCheck(userOf(cluster), '-A');

  test.each(Object.keys(INTACT))('%s is up', (namespace) =>
    live((found) => expect(diagnosed(found, `/${namespace}/`)).toMatchObject([seenUp()])),
  );

  test.each(BREAKS)('$hop: $namespace has the cause that its files have', ({ namespace, hop, error }) => {
    const cause = { hop, rule: ruleOf(namespace) };
    const expected = error ? seenDown(error, cause) : seenAbsent(cause);
    return live((found) => expect(diagnosed(found, `/${namespace}/`)).toMatchObject([expected]));
  });

  test('nothing else is wrong, and all was read', () =>
    live(({ status, findings, notFollowed, caveats = [] }) => {
      expect(findings.filter(({ severity }) => severity === 'error')).toHaveLength(BREAKS.length);
      expect(findings.filter(({ rule }) => rule === 'collector-disagrees')).toEqual([]);
      expect({ status, notFollowed, caveats }).toEqual({ status: 1, notFollowed: [], caveats: [] });
    }));
});

describe('check --live with the role view', () => {
  const viewer = userOf(cluster, 'viewer', {});
  const live = sharedCheck(viewer, '-A');
  const isHidden = ({ hop, namespace }) =>
    ['discover', 'tls', 'auth'].includes(hop) && !['scheduler-http', 'scheduler-no-token'].includes(namespace);

  test('finds each break that needs no Role or certificate to see, and no false error', () =>
    live((found) => {
      const errors = found.findings.filter(({ severity }) => severity === 'error');
      expect(errors.map(({ rule, object }) => `${object.split('/')[1]} ${rule}`).sort()).toEqual(
        BREAKS.filter((one) => !isHidden(one))
          .map(({ namespace }) => `${namespace} ${ruleOf(namespace)}`)
          .sort(),
      );
      for (const { namespace } of BREAKS.filter(isHidden)) {
        expect(diagnosed(found, `/${namespace}/`)).toMatchObject([{ verdict: 'unknown' }]);
      }
      expect(found.scrapes.filter(({ observed }) => observed)).toEqual([]);
    }));

  test('says once what it could not read or ask', async () => {
    const { stdout, stderr } = await viewer.run('check', '--live', '-A');
    const text = (stdout + stderr).replace(/\s+/g, ' ');
    await live(({ caveats }) => {
      for (const right of [/secrets/i, /clusterrolebindings/i, /pods\/proxy/]) {
        expect(caveats.filter((caveat) => right.test(caveat))).toHaveLength(1);
      }
      for (const caveat of caveats) expect(text.split(caveat)).toHaveLength(2);
    });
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
