import { describe, expect, test } from 'vitest';
import { CATALOGUE } from '../../src/check/warnings/catalogue';
import { TOKEN_FILE } from '../../src/kube/well-known';
import {
  add,
  app,
  endpoint,
  meta,
  noToken,
  path,
  plain,
  podMonitor,
  policy,
  relabelings,
  set,
  spec,
  tokenSecret,
  without,
} from '../check/support/changes';
import { listing, PROBE, SCRAPE_CONFIG } from '../check/support/listed';
import {
  all,
  api,
  collectorPod,
  each,
  fails,
  forbid,
  inPool,
  job,
  loopback,
  neighbour,
  noCollectorPod,
  noJob,
  noTargets,
  REFUSED,
  refused,
  rejectionEvent,
  rejectionStatus,
  state,
  target,
  UNSCRAPED,
  unasked,
  waiting,
} from './support/changes';
import { type Change, clusterOf, MONITOR, POOL, PROMETHEUS, targetOf, WORKLOAD } from './support/cluster';
import { cases, casesAfter, live, liveReport, minutesAgo, outcomeIn, reportOn } from './support/live';

const unselected = spec('prometheus', { serviceMonitorSelector: { matchLabels: { release: 'kps' } } });
const unknownProgram = all(app(), target({ url: 'http://10.1.0.1:8080/metrics' }));
const crashing = state({ podStatus: waiting('manager', 'CrashLoopBackOff') });
const failedReload = api({ hasReloaded: false });
const collectorCrashes: Change = (s) =>
  Object.assign(s.collectorPod, { status: waiting('prometheus', 'CrashLoopBackOff') });
const atOldPath = target({ url: 'https://10.1.0.1:8443/old', error: 'server returned HTTP status 404 Not Found' });
const TIMEOUT = 'context deadline exceeded';

const EXAMPLES: Record<string, Change> = {
  'monitor-rejected': all(noJob, rejectionStatus('no')),
  'reload-failed': all(noJob, failedReload),
  'job-missing': noJob,
  'collector-not-running': collectorCrashes,
  'no-targets': noTargets,
  'target-unreachable': fails('dial tcp 10.1.0.1:8443: connect: no route to host'),
  'connection-refused': refused,
  'scrape-timeout': fails(TIMEOUT),
  'not-metrics': fails('"INVALID" is not a valid start token'),
  'scrape-failed': fails('server returned HTTP status 500 Internal Server Error'),
  'certificate-expired': fails('x509: certificate has expired or is not yet valid'),
  'credentials-refused': fails('server returned HTTP status 401 Unauthorized'),
  'collector-disagrees': target({ url: 'https://10.1.0.1:8443/old' }),
};

describe('the rules of a live cluster', () => {
  test('each has an example', () => {
    const rules = CATALOGUE.filter(({ summary }) => summary.startsWith('In a live cluster')).map(({ id }) => id);
    expect(Object.keys(EXAMPLES).sort()).toEqual(rules.sort());
  });

  test.each(Object.entries(EXAMPLES))('%s is raised, and an annotation suppresses it', async (rule, change) => {
    const { findings } = await liveReport(change);
    expect(findings).toMatchObject([{ rule, suppressed: false, scrapes: [0] }]);
    const annotations = { [`suppress.cdk8s-scrape/${rule}`]: 'on purpose' };
    const suppressing = each(findings[0].object.split('/')[0], ({ metadata }) =>
      Object.assign(metadata, { annotations }),
    );
    expect((await liveReport(change, suppressing)).findings).toMatchObject([{ rule, suppressed: true }]);
  });
});

describe('healthy targets', () => {
  cases([
    ['the working set-up', 'up (up)'],
    ['an unknown program', 'up (up)', unknownProgram],
    ['an unknown program, with no collector asked', 'wired', unknownProgram, unasked],
    ['rights that could not be read', 'up (up)', forbid('ClusterRole', 'ClusterRoleBinding')],
    ['pods that could not be read', 'up (up)', forbid('Pod/shop', 'Deployment/shop', 'Service/shop')],
    ['a PodMonitor', 'up (up)', podMonitor, inPool('podMonitor/shop/watcher/0'), target({ service: undefined })],
    ['a target that is not scraped yet', 'up', target(UNSCRAPED)],
    ['a fault in the objects', 'up (up): loopback-bind?', loopback],
    ['a right that no binding gives', 'up (up): discovery-forbidden?', without('discoveryBinding')],
    ['a monitor that the collector should not select', 'up (up): monitor-not-selected?', unselected],
    ['a failed reload', 'up (up): reload-failed?', failedReload],
    ['an event from before the mend', 'up (up)', rejectionEvent('no')],
    ['an old port', 'up (up): collector-disagrees?', target({ url: 'https://10.1.0.1:9443/metrics' })],
    [
      'a path that a URL escapes',
      'up (up)',
      unknownProgram,
      path('/a b'),
      target({ url: 'http://10.1.0.1:8080/a%20b' }),
    ],
    [
      'a warning that health does not refute',
      'up (up): token-exposed?',
      plain,
      endpoint({ bearerTokenFile: TOKEN_FILE }),
    ],
    [
      'beside a second workload, whose pod has no address',
      'down (up): pod-not-running',
      (s) => s.copy(s.workload, 'canary'),
      each(
        'Pod',
        (pod) => pod.metadata.name.startsWith('canary') && Object.assign(pod, { status: { phase: 'Pending' } }),
      ),
    ],
    ['an IPv6 address', 'up (up)', target({ url: 'https://[fd00::1]:8443/metrics' })],
    [
      'a failing pod that is being deleted',
      'up (up)',
      spec('workload', { replicas: 2 }),
      job(POOL, targetOf('cart', { pod: 'cart-7d4b-1', error: REFUSED })),
      each(
        'Pod',
        ({ metadata }) =>
          metadata.name === 'cart-7d4b-1' && Object.assign(metadata, { deletionTimestamp: minutesAgo(0) }),
      ),
    ],
  ]);

  test('they leave no hop unknown', async () => {
    const { scrapes, caveats } = await liveReport(unknownProgram, forbid('ClusterRole', 'NetworkPolicy'));
    expect(scrapes).toMatchObject([{ unknowns: [], observed: { health: 'up', targets: 1 } }]);
    expect(new Set(Object.values(scrapes[0].hops))).toEqual(new Set(['pass']));
    expect(caveats).toEqual([]);
  });

  test.each([
    ['a fault', loopback, /binds 127\.0\.0\.1:8443.*Prometheus\/monitoring\/main scrapes the targets with no error/],
    ['a URL', target({ url: 'http://10.1.0.1:8080/old' }), /at http :8080\/old.*ask for https :8443\/metrics/],
    [
      'a workload with no target',
      ((s) => s.copy(s.workload, 'canary')) as Change,
      /no target for the pods of Deployment\/shop\/canary, though the objects select them/,
    ],
  ])('a disagreement on %s says both sides', async (_, change, message) => {
    const { findings } = await liveReport(change);
    expect(findings).toMatchObject([{ severity: 'warning', message: expect.stringMatching(message) }]);
  });
});

describe('failing targets', () => {
  cases([
    ['a loopback bind', 'down (down): loopback-bind', loopback, refused],
    ['a crashed pod', 'down (down): pod-not-running', crashing, refused],
    ['a crashed pod, with no collector asked', 'down: pod-not-running', crashing, unasked],
    ['no pod, with no collector asked', 'unknown', state({ podStatus: undefined }), unasked],
    ['a network policy', 'down (down): network-policy-blocks', policy('shop/deny', {}), fails(TIMEOUT)],
    ['no token', 'down (down): no-credentials', noToken, fails('server returned HTTP status 401 Unauthorized')],
    ['a wrong path', 'down (down): wrong-path', path('/m'), fails('server returned HTTP status 404 Not Found')],
    ['a fault that has not had its turn', 'down (down): connection-refused no-credentials', noToken, refused],
    [
      'a policy that the connection has passed',
      'down (down): limit-too-low network-policy-blocks?',
      policy('shop/deny', {}),
      fails('sample limit exceeded'),
    ],
    ['a URL that the objects no longer ask for', 'down (down): collector-disagrees', atOldPath],
    ['such a URL after a failed reload', 'down (down): reload-failed', atOldPath, failedReload],
    ['a failed reload', 'down (down): connection-refused reload-failed?', failedReload, refused],
  ]);

  test("the checker's own finding keeps its place and patch, and quotes the error", async () => {
    const { findings } = await liveReport(loopback, refused);
    expect(findings).toMatchObject([
      {
        object: WORKLOAD,
        field: 'spec.template.spec.containers[0].args[0]',
        message: expect.stringContaining(`${PROMETHEUS} reports for pod cart-7d4b-0: ${REFUSED}`),
        patches: [{ object: WORKLOAD }],
      },
    ]);
  });

  test('a pod that does not run is given with the cause in its status', async () => {
    const podStatus = waiting('manager', 'CrashLoopBackOff');
    Object.assign(podStatus.containerStatuses[0], {
      lastState: { terminated: { reason: 'OOMKilled', exitCode: 137 } },
    });
    expect((await liveReport(state({ podStatus }), refused)).findings).toMatchObject([
      { message: expect.stringContaining('OOMKilled') },
    ]);
  });

  test('each endpoint of a monitor is joined to its own pool', async () => {
    const report = await liveReport(
      (s) => s.monitor.spec.endpoints.push({ ...s.endpoint, params: { a: ['b'] } }),
      job(
        'serviceMonitor/shop/watcher/1',
        targetOf('cart', { url: 'https://10.1.0.1:8443/metrics?a=b', error: REFUSED }),
      ),
    );
    expect(outcomeIn(report)).toBe('up (up), down (down): connection-refused');
    expect(report.findings[0].field).toBe('spec.endpoints[1].port');
  });
});

describe('listed targets', () => {
  const listed = (pool: string, ...targets: [url: string, error?: string][]) =>
    all(noJob, job(pool, ...targets.map(([url, error]) => ({ url, error }))));
  const CONFIG = 'scrapeConfig/shop/watcher';
  const FIRST = 'http://cart-metrics.shop.svc:80/metrics';
  const discovering = all(
    ...SCRAPE_CONFIG,
    spec('monitor', { staticConfigs: undefined, dnsSDConfigs: [{ names: ['db.example.com'] }] }),
  );
  const probed = (site: string) => `http://cart-metrics.shop.svc:80/probe?module=http_2xx&target=${site}`;

  cases([
    ['a ScrapeConfig', 'up (up)', ...SCRAPE_CONFIG, listed(CONFIG, [FIRST])],
    [
      'an address outside the cluster',
      'up (up)',
      ...SCRAPE_CONFIG,
      listing('db.example.com:9100'),
      listed(CONFIG, ['http://db.example.com:9100/metrics']),
    ],
    [
      'a Service that does not exist',
      'down (down): host-not-found',
      ...SCRAPE_CONFIG,
      listing('cart-metrics.shop.svc:80', 'gone.shop.svc:80'),
      listed(
        CONFIG,
        [FIRST],
        ['http://gone.shop.svc:80/metrics', 'dial tcp: lookup gone.shop.svc on 10.1.0.1:53: no such host'],
      ),
    ],
    [
      'discovery that the checker does not follow',
      'down (down): connection-refused',
      discovering,
      listed(CONFIG, [FIRST, REFUSED]),
    ],
    [
      'a namespace that does not exist',
      'down (down): host-not-found',
      ...SCRAPE_CONFIG,
      listing('db.nowhere.svc:80'),
      listed(CONFIG, [
        'http://db.nowhere.svc:80/metrics',
        'dial tcp: lookup db.nowhere.svc on 10.1.0.1:53: no such host',
      ]),
    ],
    ['a Probe of two sites', 'up (up)', ...PROBE, listed('probe/shop/watcher', [probed('a')], [probed('b')])],
  ]);
});

describe('a job that the collector lacks', () => {
  cases([
    ['a monitor that is not selected', 'down (absent): monitor-not-selected', noJob, unselected],
    [
      'a timeout past the interval',
      'down (absent): timeout-exceeds-interval',
      noJob,
      endpoint({ scrapeTimeout: '1m' }),
    ],
    ['no cause in the objects', 'down (absent): job-missing', noJob],
    ['a later fault, which is no cause', 'down (absent): job-missing loopback-bind', noJob, loopback],
    ['a failed reload', 'down (absent): reload-failed', noJob, failedReload],
    [
      "a Service of the cluster's own that is not there",
      'down (absent): selector-mismatch unscraped-workload?',
      noTargets,
      plain,
      spec('monitor', {
        selector: { matchLabels: { 'k8s-app': 'kube-dns' } },
        namespaceSelector: { matchNames: ['kube-system'] },
      }),
    ],
    ['a paused collector', 'down (absent): reconciliation-fails', noJob, spec('prometheus', { paused: true })],
    [
      'an operator that gives up',
      'down (absent): reconciliation-fails',
      noJob,
      set('prometheus', { status: { conditions: [{ type: 'Reconciled', status: 'False', message: 'no' }] } }),
    ],
    ['an event', 'down (absent): monitor-rejected', noJob, rejectionEvent('no')],
    ['a collector that hides its configuration', 'down (absent): no-targets', api({ targets: [], jobs: undefined })],
  ]);

  test("the finding names the job, and quotes the operator's latest words", async () => {
    const { findings } = await liveReport(
      noJob,
      rejectionEvent('the latest cause', { eventTime: minutesAgo(50), series: { lastObservedTime: minutesAgo(1) } }),
      rejectionEvent('an older cause'),
    );
    expect(findings).toMatchObject([
      { object: MONITOR, message: expect.stringMatching(`no job ${POOL}.*the latest cause$`) },
    ]);
  });

  test('a failed reload is one finding on the collector, for all its monitors', async () => {
    const { findings } = await liveReport(neighbour('shop', 'till'), noJob, failedReload);
    expect(findings).toMatchObject([{ rule: 'reload-failed', object: PROMETHEUS, scrapes: [0, 1] }]);
  });
});

describe('a job with no target', () => {
  const dropping = relabelings({ action: 'keep', sourceLabels: ['__meta_kubernetes_pod_label_app'], regex: 'till' });
  cases([
    ['no cause in the objects', 'down (absent): no-targets', noTargets],
    [
      'a selector',
      'down (absent): selector-mismatch',
      noTargets,
      spec('monitor', { selector: { matchLabels: { scrape: 'carts' } } }),
    ],
    ["a port's name", 'down (absent): port-not-found', noTargets, endpoint({ port: 'web' })],
    ['relabeling', 'down (absent): relabel-drops-target', noTargets, dropping],
    ['no right to discover', 'down (absent): discovery-forbidden', noTargets, without('discoveryBinding')],
    ['a pod with no address', 'down (absent): pod-not-running', noTargets, state({ podStatus: { phase: 'Pending' } })],
    ['a workload that makes no pod', 'down (absent): pod-not-running', noTargets, state({ podStatus: undefined })],
    [
      'a workload that is scaled to zero',
      'unknown (absent): no-replicas?',
      noTargets,
      spec('workload', { replicas: 0 }),
    ],
    [
      'empty EndpointSlices',
      'down (absent): service-without-pods',
      noTargets,
      each('EndpointSlice', (one) => Object.assign(one, { endpoints: null })),
    ],
    [
      'EndpointSlices with no Endpoints',
      'down (absent): service-without-pods',
      noTargets,
      each('Endpoints', ({ metadata }) => Object.assign(metadata, { name: 'other' })),
    ],
    ['EndpointSlices that could not be read', 'down (absent): no-targets', noTargets, forbid('EndpointSlice')],
  ]);
});

describe('a rejection, with no collector to ask', () => {
  const editedAgo = (minutes: number, more = {}) =>
    meta('monitor', { managedFields: [{ time: minutesAgo(minutes), ...more }] });
  const event = rejectionEvent('endpoints[0]: bad');
  casesAfter(unasked)([
    ['a status', 'down: monitor-rejected', rejectionStatus('no')],
    ['a status of an older generation', 'up', rejectionStatus('no'), meta('monitor', { generation: 2 })],
    ['a status for another collector', 'up', rejectionStatus('no', {}, 'other')],
    ['an event', 'unknown: monitor-rejected?', event],
    [
      'an event of an older operator',
      'unknown: monitor-rejected?',
      rejectionEvent('no', { related: undefined, eventTime: null, lastTimestamp: minutesAgo(5) }),
    ],
    ['an event after the last edit', 'unknown: monitor-rejected?', event, editedAgo(20)],
    ['an event before the last edit', 'up', event, editedAgo(5)],
    [
      'an event before a change of status',
      'unknown: monitor-rejected?',
      event,
      editedAgo(5, { subresource: 'status' }),
    ],
    ['an event on an earlier monitor of that name', 'up', event, meta('monitor', { uid: 'new' })],
    [
      'an event for another collector',
      'up',
      rejectionEvent('no', { related: { namespace: 'monitoring', name: 'other' } }),
    ],
    ['an event, and a status that accepts', 'up', event, rejectionStatus('', { status: 'True' })],
    [
      'an event on a Secret that is there now',
      'up',
      rejectionEvent('unable to get secret "token": secrets "token" not found'),
    ],
    [
      'an event on a Secret that could not be read',
      'unknown',
      tokenSecret,
      forbid('Secret'),
      rejectionEvent('unable to get secret "token"'),
    ],
    ['an event that the objects explain', 'down: timeout-exceeds-interval', event, endpoint({ scrapeTimeout: '1m' })],
  ]);
});

describe('a collector that does not run', () => {
  cases([
    ['a crashed pod', 'down: collector-not-running', collectorCrashes],
    ['a crashed pod beside one that runs', 'up (up)', collectorPod('prometheus-main-1', 0), collectorCrashes],
    [
      'a crashed sidecar',
      'up (up)',
      (s) => Object.assign(s.collectorPod, { status: waiting('config-reloader', 'CrashLoopBackOff') }),
    ],
    ['no replicas', 'down: collector-not-running', noCollectorPod, spec('prometheus', { replicas: 0 })],
    ['no pod', 'unknown: collector-not-running?', noCollectorPod],
    ['pods that could not be read', 'up', forbid('Pod/monitoring')],
  ]);
});

describe('pools that no object explains', () => {
  const extra = all(
    job('a-fine', { url: 'http://a' }),
    job('b-empty'),
    job('c-failing', { url: 'http://b' }, { url: 'http://c', error: REFUSED }),
  );
  const reasonsFor = async (flags: string, ...changes: Change[]) =>
    (await reportOn(clusterOf(...changes), flags)).notFollowed.map(({ object, reason }) => `${object}: ${reason}`);

  test('they are listed with their health, the failing ones first', async () => {
    expect(await reasonsFor('-A', extra)).toEqual([
      expect.stringMatching(`^${PROMETHEUS}: .* c-failing.* 2 targets, 1 down: ${REFUSED}$`),
      expect.stringMatching(/a-fine.* 1 target, none down/),
      expect.stringMatching(/b-empty.* no target$/),
    ]);
  });

  test('a namespace gets only those with a target in it', async () => {
    expect(await reasonsFor('', extra, job('in-shop', targetOf('cart', { url: 'http://d' })))).toEqual([
      expect.stringContaining('in-shop'),
    ]);
  });

  test('they stand in for the additional scrape configs', async () => {
    const configs = all(
      add('Secret/monitoring/extra', { stringData: { jobs: 'SEKRET' } }),
      spec('prometheus', { additionalScrapeConfigs: { name: 'extra', key: 'jobs' } }),
      job('extra', { url: 'http://a' }),
    );
    expect(await reasonsFor('-A', configs)).toEqual([expect.stringContaining("the collector's job extra")]);
    expect(await reasonsFor('-A', configs, unasked)).toEqual([expect.stringContaining('additionalScrapeConfigs')]);
  });

  test('they fail a check only with --fail-on unknown', async () => {
    expect((await live('check -A', extra)).status).toBe(0);
    expect((await live('check -A --fail-on unknown', extra)).status).toBe(1);
  });
});

describe('a target that two pools scrape', () => {
  const series = (action: string) =>
    endpoint({ metricRelabelings: [{ action, sourceLabels: ['__name__'], regex: 'go_.*' }] });
  const second = all((s) => s.copy(s.monitor, 'second'), job('serviceMonitor/shop/second/0', targetOf()));
  cases([
    ['a monitor and a job of the configuration', 'up (up): duplicate-scrape?', job('extra', targetOf())],
    ['two monitors', 'up (up), up (up): duplicate-scrape?', second],
    ['another path', 'up (up)', job('extra', targetOf('cart', { url: 'https://10.1.0.1:8443/more' }))],
    ['two replicas of the collector', 'up (up)', collectorPod('prometheus-main-1', 0)],
    ['two monitors that share the series out', 'up (up), up (up)', series('drop'), second, series('keep')],
    ['two jobs of another namespace', 'up (up)', job('a', { url: 'http://a' }), job('b', { url: 'http://a' })],
  ]);

  test('two jobs of the configuration are a warning on the collector', async () => {
    const { findings } = await reportOn(clusterOf(job('a', { url: 'http://a' }), job('b', { url: 'http://a' })), '-A');
    expect(findings).toMatchObject([{ rule: 'duplicate-scrape', object: PROMETHEUS }]);
  });

  test('the warning names both jobs and the URL', async () => {
    const { findings } = await liveReport(plain, job('extra', targetOf()));
    expect(findings).toMatchObject([
      { object: MONITOR, message: expect.stringContaining(`http://10.1.0.1:8443/metrics for both extra and ${POOL}`) },
    ]);
  });
});
