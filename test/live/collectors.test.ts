import { describe, expect, test } from 'vitest';
import { add, endpoint, meta, plain, set, spec, tokenSecret, without } from '../check/support/changes';
import { asKind } from '../check/support/listed';
import type { Loose } from '../check/support/setup';
import { annotatedPods, annotatedService, GOOGLE_ACCOUNT, podMonitoring, secretRole } from '../check/support/stacks';
import {
  all,
  api,
  collectorArgs,
  collectorPod,
  deployment,
  inPool,
  job,
  noJob,
  noOperator,
  noTargets,
  onVmagent,
  REFUSED,
  refused,
  target,
  unasked,
  vmagentRuns,
} from './support/changes';
import { type Change, clusterOf, PROMETHEUS, targetOf } from './support/cluster';
import { cases, casesAfter, live, liveReport, minutesAgo, outcomeIn, reportOn } from './support/live';

const VM_API = 'operator.victoriametrics.com/v1beta1';

const proxyCalls = async (...changes: Change[]) =>
  (await live('check', ...changes)).calls.flat().filter((word) => word.includes('/proxy'));

describe('where a pod has its API', () => {
  const at = (address: string) => api({ address });
  const agent: Change = (s) => {
    Object.assign(s.prometheus, { apiVersion: 'monitoring.coreos.com/v1alpha1', kind: 'PrometheusAgent' });
    s.collectorPod.metadata.labels['app.kubernetes.io/name'] = 'prometheus-agent';
  };
  cases([
    ['a route prefix', 'up (up)', collectorArgs('--web.route-prefix=/prom'), at('POD:9090/proxy/prom')],
    ['an external URL', 'up (up)', collectorArgs('--web.external-url=http://p.example/ext'), at('POD:9090/proxy/ext')],
    [
      'an external URL, served at the root',
      'up (up)',
      collectorArgs('--web.external-url=http://p.example/ext', '--web.route-prefix=/'),
    ],
    ['another port', 'up (up)', collectorArgs('--web.listen-address', ':9091'), at('POD:9091/proxy')],
    [
      'web TLS',
      'up (up)',
      (s) => Object.assign(s.collectorContainer.readinessProbe.httpGet, { scheme: 'HTTPS' }),
      at('https:POD:9090/proxy'),
    ],
    ['an agent', 'up (up)', agent],
    [
      'a mirrored image',
      'up (up)',
      (s) => Object.assign(s.collectorContainer, { image: 'example.com/mirror@sha256:ab' }),
    ],
    [
      "vmagent's flags",
      'up (up)',
      onVmagent,
      collectorArgs('-httpListenAddr=:8430', '-tls', '-http.pathPrefix=/vm'),
      at('https:POD:8430/proxy/vm'),
    ],
  ]);

  test.each(['/../../../secrets', '/a?b=#', '/%2e%2e/%2e%2e'])(
    "the prefix %s does not lead out of the pod's proxy",
    async (prefix) => {
      const [path] = await proxyCalls(collectorArgs(`--web.route-prefix=${prefix}`));
      expect(new URL(path, 'http://api').pathname).toMatch(
        /^\/api\/v1\/namespaces\/monitoring\/pods\/prometheus-main-0:9090\/proxy\/.*\/targets$/,
      );
    },
  );
});

describe('a collector that gives no answer leaves the verdict to the objects', () => {
  const listenLocal = collectorArgs('--web.listen-address=127.0.0.1:9090');
  test.each([
    ['listenLocal', listenLocal, 'loopback'],
    ['no right to the proxy', unasked, 'the verb get on pods/proxy'],
    [
      'a login',
      api({
        failure:
          'error: You must be logged in to the server (the server has asked for the client to provide credentials)',
      }),
      'asks for a login',
    ],
    [
      'a refused connection',
      api({ failure: `Error from server (ServiceUnavailable): error trying to reach service: ${REFUSED}` }),
      REFUSED,
    ],
    ['a hung call', api({ hangs: true }), 'no answer came within 30s'],
  ])('%s', async (_, change, cause) => {
    const report = await liveReport(refused, change);
    expect(outcomeIn(report)).toBe('up');
    expect(report.caveats).toEqual([expect.stringMatching(`${PROMETHEUS}.*objects alone: .*${cause}`)]);
  });

  test('a listener on loopback is not called', async () => expect(await proxyCalls(listenLocal)).toEqual([]));

  test('many hung pods take little longer than one', async () => {
    const pods = Array.from({ length: 40 }, (_, i) => collectorPod(`prometheus-main-shard-${i + 1}-0`, i + 1));
    expect((await live('check', api({ hangs: true }), ...pods)).seconds).toBeLessThanOrEqual(60);
  });

  test('formats with no place for the caveat leave it on standard error', async () => {
    const { stdout, stderr } = await live('check --format sarif', unasked);
    expect(JSON.parse(stdout).runs).toHaveLength(1);
    expect(stderr).toMatch(/^cdk8s-scrape: .*pods\/proxy.*\n$/);
  });
});

describe('shards and replicas', () => {
  const silent = { failure: 'Error from server (ServiceUnavailable): no' };
  const shard = (answers = {}) =>
    all(spec('prometheus', { shards: 2 }), collectorPod('prometheus-main-shard-1-0', 1, answers));
  const replica = (answers = {}) => collectorPod('prometheus-main-1', 0, answers);
  const failing = [targetOf('cart', { error: REFUSED })];
  cases([
    ['the target is at the second shard', 'up (up)', shard(), noTargets],
    ['no shard has a target', 'down (absent): no-targets', noTargets, shard()],
    ['a silent shard may have the target', 'up', noTargets, shard(silent)],
    ['a silent shard may have failing targets', 'up', shard(silent)],
    ['a failure beside a silent shard', 'down (down): connection-refused', refused, shard(silent)],
    [
      'a shard with no pod may have the target',
      'unknown: collector-not-running?',
      noTargets,
      spec('prometheus', { shards: 2 }),
    ],
    ['a silent replica', 'up (up)', replica(silent)],
    ['a failure at one replica', 'down (down): connection-refused', replica({ targets: failing })],
    ['a replica that has just started', 'up (up)', replica({ targets: [] })],
    ['a failed reload at one replica', 'up (up): reload-failed?', replica({ hasReloaded: false })],
  ]);

  test('the targets of shards add up, and those of replicas do not', async () => {
    const second = [targetOf('cart', { pod: 'cart-7d4b-1', url: 'https://10.1.0.2:8443/metrics' })];
    const { scrapes } = await liveReport(spec('workload', { replicas: 2 }), shard({ targets: second }), replica());
    expect(scrapes[0].observed).toEqual({ health: 'up', targets: 2 });
  });

  test('a silent shard is said, and a silent replica is not', async () => {
    expect((await liveReport(shard(silent))).caveats).toEqual([expect.stringContaining('ServiceUnavailable')]);
    expect((await liveReport(replica(silent))).caveats).toEqual([]);
  });

  test('each of two collectors gives its own verdict', async () => {
    const report = await liveReport((s) => {
      s.copy(s.prometheus, 'other');
      const { labels } = s.copy(s.collectorPod, 'prometheus-other-0').metadata;
      Object.assign(labels, { 'app.kubernetes.io/instance': 'other', 'operator.prometheus.io/name': 'other' });
      s.apis.set('prometheus-other-0', { ...s.api, targets: failing });
    });
    expect(report.scrapes.map(({ collector, verdict }) => `${collector} ${verdict}`)).toEqual([
      `${PROMETHEUS} up`,
      'Prometheus/monitoring/other down',
    ]);
  });
});

describe('vmagent', () => {
  const before114 = target({ raw: { scrapePool: 'cart-metrics' } });
  casesAfter(onVmagent)([
    ['from 1.114', 'up (up)'],
    ['before 1.114, when a pool has the name of the label job', 'up (up)', before114],
    ['a failure before 1.114', 'down (down): connection-refused', before114, refused],
    [
      'listed targets with a label job of their own, before 1.114',
      'down (down): connection-refused',
      without('workload'),
      asKind(VM_API, 'VMStaticScrape', {
        targetEndpoints: [{ targets: ['db.example.com:9100'], labels: { job: 'db' } }],
      }),
      api({
        jobs: ['staticScrape/shop/watcher/0'],
        targets: [{ pool: 'db', url: 'http://db.example.com:9100/metrics', error: REFUSED }],
      }),
    ],
    ['a target before its first scrape', 'up', target({ raw: { health: 'down' } })],
    ['a target that gives no series', 'up (up): not-metrics?', target({ raw: { lastSamplesScraped: 0 } })],
    ['targets that do not name their job', 'up', target({ raw: { scrapePool: 'cart-metrics', discoveredLabels: {} } })],
    ['a failed reload', 'down (absent): reload-failed', noJob, api({ hasReloaded: false })],
    [
      'a failed status',
      'down (absent): monitor-rejected',
      noJob,
      set('monitor', { status: { updateStatus: 'failed', reason: 'no' } }),
    ],
    [
      'a failed status of an older generation',
      'down (absent): job-missing',
      noJob,
      meta('monitor', { generation: 2 }),
      set('monitor', { status: { updateStatus: 'failed', observedGeneration: 1 } }),
    ],
  ]);
});

describe("a monitor that VictoriaMetrics' operator converts", () => {
  const converted: Change = (s) =>
    Object.assign(s.copy(s.monitor, 'watcher'), {
      apiVersion: VM_API,
      kind: 'VMServiceScrape',
    });
  casesAfter(vmagentRuns)([
    ['it is one scrape with its copy', 'up (up)', converted],
    ['a failure is one finding', 'down (down): connection-refused', converted, refused],
    ['it has no copy', 'down (absent): job-missing', noJob],
  ]);

  test.each(['ServiceMonitor', 'VMServiceScrape'])('--only %s shows that one', async (kind) => {
    const { scrapes } = await reportOn(clusterOf(vmagentRuns, converted), `--only ${kind}/shop/watcher`);
    expect(scrapes).toMatchObject([{ monitor: `${kind}/shop/watcher`, observed: { health: 'up' } }]);
  });

  test('a vmagent that converts nothing does not count against a monitor that Prometheus scrapes', async () => {
    const report = await liveReport(vmagentRuns, noJob, (s) => {
      const { prometheus, collectorPod, api } = clusterOf();
      collectorPod.metadata.name = 'prometheus-main-1';
      s.objects.push(prometheus, collectorPod);
      s.apis.set('prometheus-main-1', api);
    });
    expect(outcomeIn(report)).toBe('up (up)');
  });
});

describe('a Prometheus with no operator', () => {
  const PODS = 'kubernetes-pods';
  const server = all(
    noOperator,
    plain,
    without('monitor'),
    deployment('server', { 'app.kubernetes.io/name': 'prometheus' }, { image: 'quay.io/prometheus/prometheus:v3.7.3' }),
    (s) => s.apis.set('server-7d4b-0', s.api),
    inPool(PODS),
  );
  casesAfter(server)([
    ['annotated pods', 'up (up)', annotatedPods(), target({ service: undefined })],
    ['an annotated Service', 'up (up)', annotatedService(), inPool('kubernetes-service-endpoints')],
    [
      'a wrong port',
      'down (down): wrong-port',
      annotatedPods({ port: '80' }),
      target({ url: 'http://10.1.0.1:80/metrics' }),
      refused,
    ],
    [
      "another pod's failure in the shared pool",
      'up (up)',
      annotatedPods(),
      job(PODS, { namespace: 'other', pod: 'till', url: 'http://a', error: REFUSED }),
    ],
    ['annotated pods with no target', 'down (absent): no-targets', annotatedPods(), noTargets],
  ]);

  test('a job of its own is listed, with its error', async () => {
    const { notFollowed } = await liveReport(server, inPool('by-hand'), refused);
    expect(notFollowed).toEqual([
      { object: 'PrometheusServer/monitoring/server', reason: expect.stringMatching(`by-hand.*${REFUSED}`) },
    ]);
  });

  test('a vmagent with no operator is asked too', async () => {
    const vmagent = deployment('agent', { app: 'vmagent' }, { image: 'victoriametrics/vmagent:v1.112.0' });
    const answers = {
      address: 'POD:8429/proxy',
      isVmagent: true,
      hasReloaded: true,
      targets: [targetOf('cart', { pool: 'own' })],
    };
    const { notFollowed } = await liveReport(vmagent, (s) => s.apis.set('agent-7d4b-0', answers));
    expect(notFollowed).toEqual([
      { object: 'Deployment/monitoring/agent', reason: expect.stringContaining('job own') },
    ]);
  });

  test('if it cannot be asked, annotated pods are not called down, and that is said', async () => {
    const report = await liveReport(server, annotatedPods(), unasked);
    expect(outcomeIn(report)).not.toContain('down');
    expect(report.caveats).toEqual([expect.stringContaining('pods/proxy')]);
  });
});

describe('Alloy, which has no object', () => {
  const alloy = (config: string) =>
    all(
      tokenSecret,
      add('ConfigMap/monitoring/alloy', { data: { 'config.alloy': config } }),
      deployment(
        'alloy',
        { 'app.kubernetes.io/name': 'alloy' },
        { image: 'grafana/alloy:v1.8.0' },
        { volumes: [{ name: 'config', configMap: { name: 'alloy' } }] },
      ),
    );
  const forMonitors = alloy('prometheus.operator.servicemonitors "all" {}');
  const forLogs = alloy('loki.source.kubernetes "pods" {}');
  const unselected = all(noJob, spec('prometheus', { serviceMonitorSelector: { matchLabels: { release: 'kps' } } }));
  cases([
    ['beside a Prometheus that scrapes', 'up (up)', forMonitors],
    ['beside a Prometheus whose target fails', 'down (down): connection-refused', forMonitors, refused],
    ['beside a Prometheus that passes the monitor over', 'unknown: monitor-not-selected?', forMonitors, unselected],
    ['for logs, beside such a Prometheus', 'down (absent): monitor-not-selected', forLogs, unselected],
    ['in place of a Prometheus', 'unknown', forMonitors, noOperator],
    ['for logs, in place of a Prometheus', 'down: monitor-not-selected', forLogs, noOperator],
  ]);

  test('with --collector, the verdict comes from the objects, and that is said', async () => {
    const account = { kind: 'ServiceAccount', namespace: 'monitoring', name: 'alloy' };
    const cluster = clusterOf(
      forMonitors,
      noOperator,
      add('ServiceAccount/monitoring/alloy'),
      endpoint({ port: 'web' }),
    );
    cluster.discoveryBinding.subjects.push(account);
    const { findings, caveats } = await reportOn(cluster, '--collector alloy:namespace=monitoring');
    expect(findings).toContainEqual(expect.objectContaining({ rule: 'port-not-found', severity: 'error' }));
    expect(caveats).toEqual([expect.stringContaining('objects alone')]);
  });

  test('the report says how to describe it', async () => {
    const { caveats } = await liveReport(forMonitors, noOperator);
    expect(caveats).toEqual([expect.stringMatching(/alloy.*--collector/)]);
  });
});

describe("Google's target status", () => {
  const group = (count: number, lastError?: string) => ({
    count,
    sampleTargets: [
      { health: lastError ? 'down' : 'up', lastError, labels: { namespace: 'shop', pod: 'cart-7d4b-0' } },
    ],
  });
  const status =
    (groups: Loose[], fields = {}): Change =>
    (s) => {
      const activeTargets = groups.reduce((sum, { count }) => sum + count, 0);
      const name = 'PodMonitoring/shop/watcher/metrics';
      s.monitor.status = {
        endpointStatuses: [
          {
            name,
            activeTargets,
            sampleGroups: groups,
            lastUpdateTime: minutesAgo(1),
            collectorsFraction: '1',
            ...fields,
          },
        ],
      };
    };
  const google = all(
    noOperator,
    podMonitoring,
    secretRole(GOOGLE_ACCOUNT),
    add('Namespace/gmp-system'),
    add('ServiceAccount/gmp-system/collector'),
    (s) => s.discoveryBinding.subjects.push(GOOGLE_ACCOUNT),
  );
  casesAfter(google)([
    ['healthy targets', 'up (up)', status([group(3)])],
    ['failing targets', 'down (down): connection-refused', status([group(2), group(1, REFUSED)])],
    ['no target', 'down (absent): no-targets', status([])],
    ['no status', 'unknown'],
    ['a status that is no longer updated', 'unknown', status([group(1, REFUSED)], { lastUpdateTime: minutesAgo(60) })],
    ['a status from only some collectors', 'unknown', status([], { collectorsFraction: '0.5' })],
  ]);

  test('a sample stands for its whole group', async () => {
    const { scrapes, findings } = await liveReport(google, status([group(20), group(5, REFUSED)]));
    expect(scrapes[0].observed).toEqual({ health: 'down', targets: 25, lastError: REFUSED });
    expect(findings[0].message).toContain('pod cart-7d4b-0 and 4 more');
  });
});
