import { expect, test } from 'vitest';
import { args, endpoint, meta, spec, unplaced } from '../check/support/changes';
import { type Change, setUp } from '../check/support/setup';
import { folderOf, objectsOf, refusalOf, reportOf, run } from './support';

const WATCHER = 'ServiceMonitor/shop/watcher';
const TILL = 'ServiceMonitor/shop/till';

/** Adds the workload `till`, which binds to loopback, with a Service and a monitor. */
const till: Change = (s) => {
  const { template } = s.copy(s.workload, 'till').spec;
  template.metadata.labels = { app: 'till' };
  template.spec.containers[0].args[0] = '--metrics-bind-address=127.0.0.1:8443';
  const service = s.copy(s.service, 'till-metrics');
  service.metadata.labels = { scrape: 'till' };
  service.spec.selector = { app: 'till' };
  s.copy(s.monitor, 'till').spec.selector = { matchLabels: { scrape: 'till' } };
};

const inputOf = (...changes: Change[]) =>
  setUp(till, ...changes)
    .objects.map((one) => `---\n${JSON.stringify(one, null, 1)}\n`)
    .join('');

/** Each scrape's monitor and verdict, and then each finding's rule and the monitors that it points to. */
async function shownFor(flags: string, ...changes: Change[]): Promise<string[]> {
  const { scrapes, findings } = await reportOf(inputOf(...changes), '--complete', ...flags.split(' '));
  return [
    ...scrapes.map(({ monitor, verdict }) => `${monitor} ${verdict}`),
    ...findings.map(({ rule, scrapes: positions }) => [rule, ...positions.map((i) => scrapes[i].monitor)].join(' ')),
  ];
}

const TILL_DOWN = [`${TILL} down`, `loopback-bind ${TILL}`];

test.each([
  [WATCHER, [`${WATCHER} up`]],
  [`${WATCHER}[0]`, [`${WATCHER} up`]],
  ['Service/shop/cart-metrics', [`${WATCHER} up`]],
  ['Deployment/shop/till', TILL_DOWN],
  ['deployment/shop/till', TILL_DOWN],
  ['Deployment/till -n shop', TILL_DOWN],
  [`${WATCHER} --only ${TILL}`, [`${WATCHER} up`, ...TILL_DOWN]],
])('--only %s', async (flags, shown) => expect((await shownFor(`--only ${flags}`)).sort()).toEqual(shown.toSorted()));

test('objects with no namespace are named as a report names them', async () => {
  const { scrapes } = await reportOf(inputOf(unplaced), '--only', 'Deployment/till');
  expect(scrapes).toMatchObject([{ monitor: 'ServiceMonitor/till' }]);
});

test('the exit status is that of what was asked about', async () => {
  expect((await run(['check', '-', '--only', WATCHER], inputOf())).status).toBe(0);
  expect((await run(['check', '-', '--only', TILL], inputOf())).status).toBe(1);
});

test('a workload gets only its own targets of a monitor that it shares', async () => {
  const shared = spec('monitor', { selector: {} });
  expect(await shownFor('--only Deployment/shop/cart', shared)).toEqual([`${WATCHER} up`]);
  expect(await shownFor(`--only ${WATCHER}`, shared)).toContain(`${WATCHER} down`);
});

test.each([
  ['selector-mismatch', spec('monitor', { selector: { matchLabels: { scrape: 'carts' } } })],
  ['service-without-pods', spec('service', { selector: { app: 'carts' } })],
  ['port-not-found', endpoint({ port: 'web' })],
  ['timeout-exceeds-interval', endpoint({ scrapeTimeout: '1m' })],
  ['namespace-mismatch', meta('monitor', { namespace: 'monitoring' })],
])('a workload gets the monitor that does not reach it for a %s', async (rule, change) => {
  expect(await shownFor('--only Deployment/shop/cart', change)).toContainEqual(
    expect.stringMatching(`^${rule} .*/watcher$`),
  );
});

test('a workload that nothing scrapes gets a warning', async () => {
  expect(await shownFor('--only Deployment/shop/cart', (s) => s.remove(s.monitor))).toContain('no-monitors');
});

test('explain shows only that scrape', async () => {
  const { stdout } = await run(['explain', '-', '--only', WATCHER], inputOf());
  expect(stdout).toContain(`${WATCHER}[0]`);
  expect(stdout).not.toContain('till');
});

test('fix changes only that workload, and prints the others as they are', async () => {
  const input = inputOf(args('--metrics-bind-address=127.0.0.1:8443', '--metrics-secure=true'));
  const { status, stdout } = await run(['fix', '-', '--only', 'Deployment/shop/till'], input);
  const workloads = objectsOf(stdout).filter(({ kind }) => kind === 'Deployment');
  expect(status).toBe(0);
  expect(workloads.map(({ spec: { template } }) => template.spec.containers[0].args[0].split('=')[1])).toEqual([
    '127.0.0.1:8443',
    ':8443',
  ]);
});

test('a name that only one environment has is found', async () => {
  const staging = inputOf(spec('workload', { replicas: 2 })).replaceAll('till', 'desk');
  const folder = folderOf({ 'production/all.yaml': inputOf(), 'staging/all.yaml': staging });
  expect((await reportOf('', folder, '--only', TILL)).scrapes).toMatchObject([{ monitor: TILL }]);
});

test.each(['check', 'explain', 'fix'])('%s refuses a name that the input does not have', async (command) => {
  const cause = await refusalOf(inputOf(), [command, '-', '--only', TILL, '--only', 'Deployment/shop/carts']);
  expect(cause).toContain('Deployment/shop/carts, which the input does not have');
});

test.each(['cart', 'Deployment/', 'Widget/shop/cart', 'Deployment/Shop/cart', 'Deployment/a/b/c'])(
  '--only %s is refused with an example',
  async (text) => {
    expect(await refusalOf(inputOf(), ['check', '-', '--only', text])).toMatch(
      `--only cannot be "${text}"; name a monitor`,
    );
  },
);
