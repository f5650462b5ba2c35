import { ApiObject, Chart, Testing } from 'cdk8s';
import { ScrapeCheck } from 'cdk8s-scrape';
import { describe, expect, test, vi } from 'vitest';
import { checkApart } from '../../src/check/check-apart';
import { BROKEN, objectsOf, only, reportOf, run, sample, WORKING, without, workIn } from './support';

const APP = ['Deployment', 'Service', 'ServiceMonitor'];
const PLATFORM = without(WORKING, ...APP);
const [GOOD, BAD] = [only(WORKING, 'Deployment'), only(BROKEN, 'Deployment')];
const REST = without(WORKING, 'Deployment');
const SERVICE = only(WORKING, 'Service');
const MONITOR = only(WORKING, 'ServiceMonitor');

const policy = (name: string, ingress: string) => `apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: ${name}, namespace: fern-system}
spec: {podSelector: {}, policyTypes: [Ingress], ingress: ${ingress}}
`;
const namespace = (team: string) => `apiVersion: v1\nkind: Namespace\nmetadata: {name: a, labels: {team: ${team}}}\n`;
const app = (yaml: string, name: string) => yaml.replaceAll('fern-route', name);

async function outcomeOf(files: Record<string, string>, ...args: string[]) {
  workIn(files);
  const { scrapes, findings } = await reportOf('', '--complete', '.', ...args);
  return {
    verdicts: scrapes.map(({ verdict, environment }) => (environment ? `${environment}: ${verdict}` : verdict)).sort(),
    rules: findings.map(({ rule }) => rule),
  };
}

test('a broken prod beside a sound staging fails the check', async () => {
  const { status, stdout } = await run(['check', sample('two-envs')]);
  expect(status).toBe(1);
  expect(stdout).toMatch(/^down .* in .*two-envs\/prod -> /);
});

describe.each(['prod', 'z-prod'])('a sound environment does not hide a broken one called %s', (prod) => {
  test.each([
    ['whole folders', '', { [`${prod}/all.yaml`]: BROKEN, 'staging/all.yaml': WORKING }],
    ['whole files', '.yaml', { [`${prod}.yaml`]: BROKEN, 'staging.yaml': WORKING }],
    ['workloads beside a shared monitor', '', { [`${prod}/a.yaml`]: BAD, 'staging/b.yaml': GOOD, 'rest.yaml': REST }],
    [
      'folders of one object a file, beside shared files',
      '',
      {
        [`${prod}/workloads/web.yaml`]: BAD,
        [`${prod}/service.yaml`]: SERVICE,
        [`${prod}/monitor.yaml`]: MONITOR,
        'staging/workloads/web.yaml': GOOD,
        'staging/service.yaml': SERVICE,
        'staging/monitor.yaml': MONITOR,
        'shared/platform.yaml': PLATFORM,
      },
    ],
  ])('in %s', async (_, suffix, files) => {
    expect(await outcomeOf(files)).toEqual({
      verdicts: [`${prod}${suffix}: down`, `staging${suffix}: up`].sort(),
      rules: ['loopback-bind'],
    });
  });

  test('where only a policy differs, and the app is shared', async () => {
    const files = { 'app.yaml': WORKING, [`${prod}/a.yaml`]: policy('a', '[]'), 'staging/a.yaml': policy('a', '[{}]') };
    expect((await outcomeOf(files)).verdicts).toEqual([`${prod}: down`, 'staging: up'].sort());
  });

  test('where only a policy differs, and each has a copy of the app', async () => {
    const { verdicts } = await outcomeOf({
      [`${prod}/app.yaml`]: WORKING,
      [`${prod}/policy.yaml`]: policy('a', '[]'),
      'staging/app.yaml': WORKING,
      'staging/policy.yaml': policy('a', '[{}]'),
    });
    expect(verdicts).toEqual([`${prod}: down`, 'staging: up'].sort());
  });
});

test("a file with no variant stays in its folder's environment", async () => {
  const { verdicts } = await outcomeOf({
    'rest.yaml': `${REST}---\n${policy('deny', '[]')}`,
    'prod/web.yaml': `${GOOD}status: {replicas: 3}\n`,
    'staging/web.yaml': GOOD,
    'staging/allow.yaml': policy('allow', '[{}]'),
  });
  expect(verdicts).toEqual(['prod: down', 'staging: up']);
});

test("a suppression in one environment does not cover another's fault", async () => {
  const accepted = BAD.replace('\nmetadata:\n', '$&  annotations: {suppress.cdk8s-scrape/loopback-bind: a sidecar}\n');
  workIn({ 'prod.yaml': BAD, 'staging.yaml': accepted, 'rest.yaml': REST });
  expect((await run(['check', '.'])).status).toBe(1);
});

test('files of one name go together', async () => {
  const renamed = (yaml: string) => yaml.replaceAll('app: fern-route', 'app: other');
  const { verdicts, rules } = await outcomeOf({
    'platform.yaml': PLATFORM,
    'deployment-prod.yaml': renamed(GOOD),
    'deployment-staging.yaml': GOOD,
    'services/staging.yaml': `${SERVICE}---\n${MONITOR}`,
    'services/prod.yaml': renamed(`${SERVICE}---\n${MONITOR}`),
  });
  expect({ verdicts, rules }).toEqual({ verdicts: ['prod: up', 'staging: up'], rules: [] });
});

test('what is named for other environments is not borrowed, and may then exist elsewhere', async () => {
  const { verdicts } = await outcomeOf({
    'app/dev.yaml': `${only(WORKING, ...APP)}status: {a: 1}\n`,
    'app/prod.yaml': `${only(WORKING, ...APP)}status: {a: 2}\n`,
    'app/staging.yaml': only(WORKING, ...APP),
    'platform/prod.yaml': PLATFORM.replace('\nkind: Prometheus\n', '$&status: {a: 1}\n'),
    'platform/staging.yaml': PLATFORM,
  });
  expect(verdicts).toEqual(['app/dev.yaml: unknown', 'app/prod.yaml: up', 'app/staging.yaml: up']);
});

test('one file may be a variant of several, which go together', async () => {
  const { verdicts } = await outcomeOf({
    'all.yaml': only(BROKEN, ...APP),
    'deployment.yaml': GOOD,
    'platform.yaml': PLATFORM,
    'service.yaml': `${SERVICE}status: {}\n---\n${MONITOR}`,
  });
  expect(verdicts).toEqual(['all.yaml: down', 'service.yaml + deployment.yaml: up']);
});

test('an environment may hold others', async () => {
  const { verdicts } = await outcomeOf({
    'prod/eu/web.yaml': BAD,
    'prod/us/web.yaml': GOOD,
    'prod/rest.yaml': REST,
    'staging/all.yaml': WORKING,
  });
  expect(verdicts).toEqual(['prod/eu: down', 'prod/us: up', 'staging: up']);
});

test('what is the same in every environment is said once', async () => {
  const files = { 'shared.yaml': BROKEN, 'prod/a.yaml': namespace('a'), 'staging/a.yaml': namespace('b') };
  expect(await outcomeOf(files)).toEqual({ verdicts: ['down'], rules: ['loopback-bind'] });
});

test('an environment with no monitor is warned of', async () => {
  workIn({ 'prod.yaml': BAD, 'staging.yaml': WORKING });
  expect((await run(['check', '.'])).stdout).toContain('warning no-monitors: in prod.yaml\n');
});

test('the text says which environment a scrape is of, and a finding on a shared object', async () => {
  workIn({
    'app.yaml': `${WORKING}---\n${policy('deny', '[]')}`,
    'prod/a.yaml': policy('a', '[]'),
    'staging/a.yaml': policy('a', '[{}]'),
  });
  const { stdout } = await run(['check', '--complete', '.']);
  expect(stdout).toMatch(/^down .* in prod -> .*\nup .* in staging -> /);
  expect(stdout).toMatch(/^error .* in prod at app.yaml/m);
});

test('--namespace makes an object with none a variant of one with it', async () => {
  const files = { 'a.yaml': BAD.replace('  namespace: fern-system\n', ''), 'b.yaml': GOOD, 'rest.yaml': REST };
  expect((await outcomeOf(files, '-n', 'fern-system')).verdicts).toEqual(['a.yaml: down', 'b.yaml: up']);
});

test('apps that each bring the Namespace of their environment still go together', async () => {
  const { verdicts } = await outcomeOf({
    'app-prod.yaml': `${only(BROKEN, ...APP)}---\n${namespace('prod')}`,
    'app-staging.yaml': `${only(WORKING, ...APP)}---\n${namespace('staging')}`,
    'platform-prod.yaml': `${PLATFORM}---\n${namespace('prod')}`,
    'platform-staging.yaml': `${PLATFORM}---\n${namespace('staging')}`,
  });
  expect(verdicts).toEqual(['app-prod.yaml: down', 'app-staging.yaml: up']);
});

describe('there are no variants', () => {
  test.each([
    ['within one file', { 'a.yaml': `${BAD}---\n${GOOD}`, 'b.yaml': REST }],
    [
      'in two apps that both bring a Namespace',
      {
        'app.yaml': `${only(WORKING, ...APP)}---\n${namespace('a')}`,
        'platform.yaml': `${PLATFORM}---\n${namespace('b')}`,
      },
    ],
  ])('%s, where the last version counts', async (_, files) => {
    expect(await outcomeOf(files)).toEqual({ verdicts: ['up'], rules: ['conflicting-objects'] });
  });

  test('in copies that differ only in their order of keys, or in null fields', async () => {
    const { kind, ...rest } = objectsOf(GOOD)[0];
    const files = { 'a.yaml': WORKING, 'b.json': JSON.stringify({ status: null, ...rest, kind }) };
    expect(await outcomeOf(files)).toEqual({ verdicts: ['up'], rules: [] });
  });
});

describe('the work done', () => {
  const partOf = (path: string, yaml: string) => ({
    path: path.split('/'),
    read: vi.fn(() => objectsOf(yaml).map((object) => ({ object, origin: {} }))),
  });

  test('input with no object given twice is read once', () => {
    const parts = [partOf('a', GOOD), partOf('b', REST)];
    checkApart(parts, {});
    for (const { read } of parts) expect(read).toHaveBeenCalledOnce();
  });

  test.each([
    ['the same names', () => ['prod', 'staging']],
    ['names of their own', (i: number) => [`a${i}`, `b${i}`]],
  ])('many apps with two versions of %s need two checks, after that of the whole', (_, namesOf) => {
    const apps = Array.from({ length: 30 }, (_, i) =>
      namesOf(i).map((name, j) => partOf(`app-${i}/${name}`, app(j ? GOOD : BAD, `app-${i}`))),
    );
    const onProgress = vi.fn();
    checkApart([...apps.flat(), partOf('monitor', MONITOR)], { onProgress });
    expect(onProgress).toHaveBeenCalledTimes(1 + 2);
  });
});

test('at synthesis, a shared monitor is followed into each variant of a chart', () => {
  const root = Testing.app();
  for (const [name, yaml] of Object.entries({ shared: REST, prod: BAD, staging: GOOD })) {
    const chart = new Chart(root, name);
    for (const [i, object] of objectsOf(yaml).entries()) new ApiObject(chart, `object-${i}`, object);
  }
  expect(ScrapeCheck.of(root).report()).toMatchObject({
    scrapes: [
      { verdict: 'down', environment: 'prod' },
      { verdict: 'up', environment: 'staging' },
    ],
    findings: [{ rule: 'loopback-bind', scrapes: [0] }],
  });
});
