import { describe, expect, test } from 'vitest';
import {
  add,
  app,
  endpoint,
  kueue,
  meta,
  mount,
  noToken,
  policy,
  probe,
  relabelings,
  set,
  spec,
  tokenSecret,
  unplaced,
  without,
} from '../check/support/changes';
import { lineWith } from '../cli/support';
import {
  all,
  api,
  collectorArgs,
  each,
  job,
  later,
  loopback,
  neighbour,
  noJob,
  noTargets,
  REFUSED,
  refused,
  state,
  target,
  UNSCRAPED,
  unasked,
} from './support/changes';
import { type Change, clusterOf, MONITOR, POOL, targetOf } from './support/cluster';
import { live, minutesAgo, outcomeIn, reportOn, runOn, yamlOf } from './support/live';

/** The app's own objects, with some changes. */
const filesOf = (...changes: Change[]) =>
  yamlOf(
    clusterOf(...changes).objects.filter(
      ({ kind, metadata }) => (metadata.namespace ?? 'shop') === 'shop' && !/^Cluster|^Namespace/.test(kind),
    ),
  );

const same = all();
const notInstalled = all(without('account', 'workload', 'service', 'monitor'), noJob);
const labelled = all(
  meta('monitor', { labels: { release: 'kps' } }),
  spec('prometheus', { serviceMonitorSelector: { matchLabels: { release: 'kps' } } }),
);
const token = (key: string) =>
  all(
    tokenSecret,
    endpoint({ authorization: { credentials: { name: 'own', key: 'token' } } }),
    add('Secret/shop/own', { stringData: { [key]: 'SEKRET' } }),
  );

/** Records what `kubectl apply` last sent for the monitor. */
const applied: Change = (s) => {
  s.monitor.metadata.annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(s.monitor) };
};
const withDefaults = all(
  app(8443),
  probe(),
  relabelings({ targetLabel: 'team', replacement: 'a' }),
  add('ConfigMap/shop/config', { data: { a: 'b' } }),
  mount('/config', { configMap: { name: 'config' } }, { readOnly: false }),
  policy('shop/open', { ingress: [{}] }),
  set('servicePort', { port: 8443, targetPort: undefined }),
);

describe('files over the cluster', () => {
  test.each([
    ['a new app', notInstalled, same, 'up'],
    ['a new app that the collector would not select', all(labelled, notInstalled), same, 'down: monitor-not-selected'],
    [
      'a new app that lacks a Secret',
      notInstalled,
      mount('/a', { secret: { secretName: 'gone' } }),
      'down: pod-cannot-start',
    ],
    ['the same objects', same, same, 'up (up)'],
    ['the same objects, whose target fails', refused, same, 'down (down): connection-refused'],
    ['the same objects, before the defaults are filled in', withDefaults, withDefaults, 'up (up)'],
    [
      'the same objects, which an autoscaler has scaled',
      spec('workload', { replicas: 3 }),
      spec('workload', { replicas: 1 }),
      'up (up)',
    ],
    [
      'the same objects, which Helm has labelled',
      meta('service', { labels: { scrape: 'cart', 'app.kubernetes.io/managed-by': 'Helm' } }),
      same,
      'up (up)',
    ],
    ['the same objects with no namespace', same, unplaced, 'up (up)'],
    ['the same Secret', token('token'), token('token'), 'up (up)'],
    ['a Secret that gains the key', all(token('other'), noJob), token('token'), 'unknown'],
    ['a change that mends the workload', all(loopback, refused), same, 'up'],
    ['a change that breaks the workload', same, loopback, 'down: loopback-bind'],
    [
      'a change to a config file',
      kueue('metrics:\n  bindAddress: :8443\n'),
      kueue('metrics:\n  bindAddress: :8444\n'),
      'down: wrong-port',
    ],
    ['a change that breaks the monitor', same, endpoint({ port: 'web' }), 'down: port-not-found'],
    ['a removed field', same, noToken, 'down: no-credentials'],
    ['a removed field that kubectl applied', applied, noToken, 'down: no-credentials'],
    ['a removed label that kubectl applied', all(labelled, applied), same, 'down: monitor-not-selected'],
    ['a label that someone else has added', all(applied, labelled), endpoint({ interval: '1m' }), 'up'],
    ['a removed targetPort', same, set('servicePort', { targetPort: undefined }), 'down: wrong-port'],
    ['a field that the API server would refuse', same, endpoint({ schema: 'https' }), 'down: unknown-field'],
  ] as [string, Change, Change, string][])('%s', async (_, inCluster, inFiles, outcome) =>
    expect(outcomeIn(await reportOn(clusterOf(inCluster), '-', filesOf(inFiles)))).toBe(outcome),
  );

  test("only the files' scrapes are reported", async () => {
    const { scrapes } = await reportOn(clusterOf(neighbour('shop', 'till', { error: REFUSED })), '-', filesOf());
    expect(scrapes).toMatchObject([{ monitor: MONITOR }]);
  });

  test.each([
    ['a policy', policy('shop/deny', {}), 'down: network-policy-blocks'],
    ['a role', add('ClusterRole/reader', { rules: [] }), 'down: reader-forbidden'],
  ])("%s that would break another's scrape is reported", async (_, change, outcome) => {
    const file = yamlOf(clusterOf(change).objects.slice(-1));
    expect(outcomeIn(await reportOn(clusterOf(), '-', file))).toBe(outcome);
  });

  test('a Namespace in the files keeps the labels that the cluster has for it', async () => {
    const cluster = clusterOf(
      meta('namespace', { labels: { team: 'a' } }),
      spec('prometheus', { serviceMonitorNamespaceSelector: { matchLabels: { team: 'a' } } }),
    );
    const { namespace } = clusterOf(meta('namespace', { labels: { tier: 'web' } }));
    expect(outcomeIn(await reportOn(cluster, '-', `${filesOf()}---\n${yamlOf([namespace])}`))).toMatch(/^up[^:]*$/);
  });

  test('a present failure is said where the files change its scrape, and may not mend it', async () => {
    const { caveats } = await reportOn(clusterOf(refused), '-', filesOf(endpoint({ interval: '1m' })));
    expect(caveats).toEqual([expect.stringMatching(`${MONITOR}.*fails at present.*${REFUSED}`)]);
  });

  test('-n places the objects that have no namespace', async () => {
    const cluster = clusterOf(state({ contextNamespace: 'default' }));
    expect(outcomeIn(await reportOn(cluster, '- -n shop', filesOf(unplaced)))).toBe('up (up)');
  });

  test.each([
    ['changed', same],
    ['unchanged', all(loopback, refused)],
  ])('a fault in an object that is %s is placed at its line', async (_, inCluster) => {
    const files = filesOf(loopback);
    const { findings } = await reportOn(clusterOf(inCluster), '-', files);
    expect(findings).toMatchObject([{ rule: 'loopback-bind', file: '<stdin>', line: lineWith(files, '127.0.0.1') }]);
  });
});

describe('a kind that the cluster has no CRD for', () => {
  const cluster = () => clusterOf(notInstalled, state({ unserved: ['ServiceMonitor'] }));
  const crd = add('CustomResourceDefinition/shop/crd', {
    apiVersion: 'apiextensions.k8s.io/v1',
    spec: { group: 'monitoring.coreos.com', names: { kind: 'ServiceMonitor' } },
  });

  test('is refused', async () => {
    const report = await reportOn(cluster(), '-', filesOf());
    expect(outcomeIn(report)).toBe('down: invalid-monitor');
    expect(report.findings[0].fix).toContain('the CRD for ServiceMonitor.monitoring.coreos.com');
  });

  test('is taken where the files bring the CRD', async () => {
    expect(outcomeIn(await reportOn(cluster(), '-', filesOf(crd)))).toBe('up');
  });
});

describe('--wait', () => {
  const healthy: Change = (s) => Object.assign(s.api, { jobs: [POOL], targets: [targetOf()] });
  const rollingOut = each('Deployment', ({ status }) => Object.assign(status, { updatedReplicas: 0 }));

  const edited = (minutes: number) =>
    meta('monitor', { generation: 2, managedFields: [{ time: minutesAgo(minutes) }] });
  const reloaded = (minutes: number) => api({ lastConfigTime: minutesAgo(minutes) });
  const scraped = (minutes: number) => target({ raw: { lastScrape: minutesAgo(minutes) } });

  test.each([
    ['was loaded and scraped', all(edited(2), reloaded(1), scraped(0))],
    ['has caused no reload in minutes', all(edited(4), reloaded(9), scraped(0))],
  ])('an edit that %s passes at once', async (_, change) => {
    expect(await live('check --wait 1m', change)).toMatchObject({ status: 0, seconds: 0 });
  });

  test('what is up passes at once', async () => {
    expect(await live('check --wait 1m')).toMatchObject({ status: 0, seconds: 0, stderr: '' });
  });

  test('it follows a new monitor until its target is up, and prints one report', async () => {
    const steps = later(api({ jobs: [POOL] }), api({ targets: [targetOf('cart', UNSCRAPED)] }), healthy);
    const { status, stdout, seconds } = await live('check --wait 1m --format json', noJob, steps);
    expect([status, outcomeIn(JSON.parse(stdout))]).toEqual([0, 'up (up)']);
    expect(seconds).toBeLessThan(15);
  });

  test.each([
    ['a failing target', refused, 'the scrape is down'],
    ['a target that is not scraped yet', target(UNSCRAPED), 'not scraped'],
    [
      'one of two targets that is not scraped yet',
      job(POOL, targetOf('cart', { ...UNSCRAPED, url: 'https://10.1.0.2:8443/metrics' })),
      'not scraped',
    ],
    ['no scrape', all(without('monitor'), noJob), 'no scrape was found'],
    [
      'a collector that does not answer',
      api({ failure: 'Error from server (ServiceUnavailable): no' }),
      'ServiceUnavailable',
    ],
    ['old pods that are up during a rollout', rollingOut, 'is rolling out'],
    ['an edit that the controller has not seen', meta('workload', { generation: 2 }), 'is rolling out'],
    ['an edit that is not loaded', all(edited(1), reloaded(2), scraped(0)), 'has not reloaded'],
    ['a scrape from before the reload', all(edited(2), reloaded(0), scraped(1)), 'has not reloaded and scraped'],
    ['an old URL that is up', target({ url: 'https://10.1.0.1:8443/old' }), 'disagree'],
    ['old settings that are up', loopback, 'disagree'],
    ['an old configuration that is up', api({ hasReloaded: false }), 'disagree'],
    [
      'a pod that is up and being deleted',
      each(
        'Pod',
        ({ metadata }) =>
          metadata.namespace === 'shop' && Object.assign(metadata, { deletionTimestamp: minutesAgo(0) }),
      ),
      'being deleted',
    ],
  ])('%s fails at the deadline', async (_, change, cause) => {
    expect(await live('check --wait 3s', change)).toMatchObject({
      status: 1,
      seconds: 3,
      stderr: expect.stringMatching(`^cdk8s-scrape: not every scrape is up: .*${cause}`),
    });
  });

  test('files pass only once the cluster holds them', async () => {
    const change = endpoint({ interval: '1m' });
    const waitOn = (...changes: Change[]) =>
      runOn(clusterOf(...changes), ['check', '-', '--wait', '3s'], filesOf(change));
    expect(await waitOn()).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('objects in the cluster differ from the files'),
    });
    expect(await waitOn(later(change))).toMatchObject({ status: 0, seconds: 2 });
  });

  test('a new image in the files is waited for', async () => {
    const image =
      (tag: string): Change =>
      (s) =>
        Object.assign(s.container, { image: `example.com/cart:${tag}` });
    expect((await runOn(clusterOf(image('1')), ['check', '-', '--wait', '1s'], filesOf(image('2')))).status).toBe(1);
  });

  test('an object that --only names may come later', async () => {
    const arrives: Change = (s) => s.objects.push(s.monitor);
    const { status } = await live(
      `check --wait 1m --only ${MONITOR}`,
      without('monitor'),
      noJob,
      later(all(arrives, healthy)),
    );
    expect(status).toBe(0);
  });

  test("another namespace's failure does not hold it up", async () => {
    expect((await live('check --wait 1m', neighbour('bank', 'vault', { error: REFUSED }))).status).toBe(0);
  });

  test.each([
    ['no right to the proxy', unasked],
    ['listenLocal', collectorArgs('--web.listen-address=127.0.0.1:9090')],
  ])('with %s, it fails at once on what only a collector could confirm', async (_, change) => {
    expect(await live('check --wait 1m', app(), change)).toMatchObject({
      status: 1,
      seconds: 0,
      stderr: expect.stringContaining('no collector can confirm the scrape'),
    });
  });

  test('a workload that is scaled to zero does not hold it up', async () => {
    expect(await live('check --wait 1m', spec('workload', { replicas: 0 }), noTargets)).toMatchObject({
      status: 0,
      seconds: 0,
    });
  });

  test('a list that fails for a moment does not end the wait', async () => {
    const failing = (failures: Record<string, string>) => state({ failures });
    const outage = failing({
      discovery: 'The connection to the server was refused',
      ServiceMonitor: 'Error from server (Timeout): no',
    });
    expect((await live('check --wait 1m', refused, later(outage, all(failing({}), healthy)))).status).toBe(0);
  });

  test('monitors that could not be listed do not pass for up', async () => {
    expect(
      (await live('check --wait 3s', state({ failures: { PodMonitor: 'Error from server (Timeout): no' } }))).status,
    ).toBe(1);
  });
});

test('SARIF reports a fault in an object that only the cluster has, and offers no edit for it', async () => {
  const cluster = clusterOf(loopback, refused);
  const monitor = { ...cluster.monitor, spec: { ...cluster.monitor.spec, sampleLimit: 10_000 } };
  const { stdout, status } = await runOn(cluster, ['check', '-', '--format', 'sarif'], yamlOf([monitor]));
  const { results } = JSON.parse(stdout).runs[0];
  expect(results.map(({ ruleId, fixes }) => [ruleId, fixes])).toEqual([['loopback-bind', undefined]]);
  expect(status).toBe(1);
});

test('no advice names --complete, which --live refuses', async () => {
  const release = {
    apiVersion: 'helm.toolkit.fluxcd.io/v2',
    kind: 'HelmRelease',
    metadata: { name: 'db', namespace: 'data' },
    spec: { chart: { spec: { chart: 'db' } } },
  };
  const { monitor } = clusterOf(noToken, endpoint({ authorization: { credentials: { name: 'gone', key: 'token' } } }));
  const { stdout } = await runOn(clusterOf(), ['check', '-'], yamlOf([release, monitor]));
  expect(stdout).toContain('to find out: check again once everything is deployed');
  expect(stdout).not.toContain('--complete');
});
