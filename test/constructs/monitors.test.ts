import { Duration, Size } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import {
  Collector,
  MetricsReaderRBAC,
  MetricsService,
  MetricsTls,
  PodMonitor,
  RelabelAction,
  Scrape,
  ScrapeCredentials,
  ScrapeProtocol,
  ScrapeVia,
  SelectorMechanism,
  ServiceDiscoveryRole,
  ServiceMonitor,
} from 'cdk8s-scrape';
import { describe, expect, test } from 'vitest';
import { add, controllerIn, KPS, newChart, synth, working } from './support';

const seconds = Duration.seconds;
const UWM = Collector.openShiftUserWorkload();

describe('MetricsService', () => {
  test("a webhook's Service with the same labels and port name is not scraped", () => {
    const chart = newChart({ namespace: 'ops', labels: { app: 'same' } });
    const target = controllerIn(chart);
    const service = new MetricsService(chart, 'metrics', { target, portName: 'https' });
    new kplus.Service(chart, 'webhook', { selector: target, ports: [{ name: 'https', port: 443, targetPort: 9443 }] });
    new Scrape(chart, 'scrape', { service, collectors: [KPS] });
    expect(synth(chart).report.scrapes).toMatchObject([{ verdict: 'up', targets: [{ port: 8443 }] }]);
  });

  test.each([
    [{}, undefined, 'https://ctl-metrics.ops.svc:8443'],
    [{}, 443, 'https://ctl-metrics.ops.svc'],
    [{ secure: false }, 443, 'http://ctl-metrics.ops.svc:443'],
    [{ secure: false }, 80, 'http://ctl-metrics.ops.svc'],
  ])('URLs of %j on port %s', (metrics, port, url) => {
    const chart = newChart();
    const service = new MetricsService(chart, 'metrics', { target: controllerIn(chart, metrics), port });
    expect([service.baseUrl, service.metricsUrl]).toEqual([url, `${url}/metrics`]);
  });

  test.each([
    [{ port: 0 }, /port 0 is not valid/],
    [{ portName: 'A' }, /portName "A" is not valid/],
    [{ metadata: { name: '1st' } }, /name "1st" is not valid; use .* starting with a letter/],
    [{ metadata: { namespace: 'far' } }, /a Service in namespace far cannot select pods in ops/],
    [{ target: {} }, /describes no metrics endpoint; pass a ControllerDeployment/],
    [{ metadata: { name: 'ctl-metrics' } }, /already made by chart\/scrape\/Service; give one of them another name/],
  ])('refuses %j', (props, error) => {
    const { chart, controller } = working();
    expect(() => new MetricsService(chart, 's', { target: controller, ...props })).toThrow(error);
  });

  test('a further port is not scraped, and cannot be given twice', () => {
    const { chart, scrape } = working();
    scrape.service.addPort({ name: 'http', port: 80, targetPort: 3000 });
    expect(() => scrape.service.addPort({ name: 'other', port: 80 })).toThrow(/already has port 80 \(http\)/);
    const { one, report } = synth(chart);
    expect(one('Service').spec.ports[1]).toEqual({ name: 'http', port: 80, targetPort: 3000 });
    expect(report.scrapes[0].targets).toHaveLength(1);
  });
});

describe('scrape options', () => {
  test('each reaches its field', () => {
    const onEndpoint = {
      honorLabels: true,
      honorTimestamps: false,
      trackTimestampsStaleness: true,
      filterRunning: false,
      followRedirects: false,
      enableHttp2: false,
      params: { 'match[]': ['a'] },
      proxyUrl: 'http://proxy:3128',
      noProxy: 'localhost',
      relabelings: [{ targetLabel: 'team', replacement: 'a' }],
      metricRelabelings: [{ action: RelabelAction.DROP, sourceLabels: ['__name__'], regex: '(?i)go_.*' }],
    };
    const onSpec = {
      jobLabel: 'app',
      targetLabels: ['a'],
      podTargetLabels: ['b'],
      scrapeClass: 'mine',
      sampleLimit: 1000,
      targetLimit: 20,
      labelLimit: 30,
      labelNameLengthLimit: 40,
      labelValueLengthLimit: 500,
      keepDroppedTargets: 0,
      nativeHistogramBucketLimit: 7,
      scrapeNativeHistograms: true,
      scrapeClassicHistograms: true,
      convertClassicHistogramsToNHCB: false,
      scrapeProtocols: [ScrapeProtocol.PROMETHEUS_PROTO],
      fallbackScrapeProtocol: ScrapeProtocol.PROMETHEUS_TEXT_0_0_4,
      selectorMechanism: SelectorMechanism.ROLE_SELECTOR,
      serviceDiscoveryRole: ServiceDiscoveryRole.ENDPOINT_SLICE,
    };
    const converted = {
      interval: Duration.minutes(1),
      timeout: Duration.millis(1500),
      bodySizeLimit: Size.mebibytes(1),
      attachNodeMetadata: true,
      nativeHistogramMinBucketFactor: 1.1,
    };
    const { one, endpoint } = synth(working({ scrape: { ...onEndpoint, ...onSpec, ...converted } }).chart);
    expect(endpoint).toMatchObject({ ...onEndpoint, interval: '60s', scrapeTimeout: '1500ms' });
    expect(one('ServiceMonitor').spec).toMatchObject({
      ...onSpec,
      bodySizeLimit: '1024KiB',
      attachMetadata: { node: true },
      nativeHistogramMinBucketFactor: '1.1',
    });
  });

  test('an error reads as the style guide has it', () => {
    expect(() => working({ scrape: { interval: seconds(30), timeout: seconds(45) } })).toThrow(
      'chart/scrape/Monitor: timeout 45s is longer than interval 30s, so the operator would drop this monitor; lower the timeout or raise the interval',
    );
    expect(synth(working({ scrape: { interval: seconds(30), timeout: seconds(30) } }).chart).verdicts).toEqual(['up']);
  });

  test.each([
    [{ timeout: seconds(45) }, /longer than interval 30s of Prometheus\/monitoring\/kps/],
    [{ interval: '30s' }, /interval is "30s"; pass a Duration/],
    [{ interval: seconds(0) }, /interval 0ms is not valid/],
    [{ sampleLimit: -1 }, /sampleLimit -1 is not valid/],
    [{ bodySizeLimit: 10 }, /pass a Size/],
    [{ honorLabels: 'yes' }, /: honorLabels .*the API server would refuse/],
    [{ jobLabel: 'a b' }, /jobLabel "a b" is not valid/],
    [{ relabelings: [{ action: 'explode' }] }, /relabelings\[0\].action must be one of/],
    [
      { relabelings: [{ source_labels: ['a'], targetLabel: 'b' }] },
      /source_labels is not an option of relabelings\[0\]; use sourceLabels/,
    ],
    [{ relabelings: [{ sourceLabels: ['a'] }] }, /relabelings\[0\]: action replace needs a targetLabel/],
    [{ metricRelabelings: [{ action: 'drop', regex: '(?=a)' }] }, /metricRelabelings\[0\]: regex .* not valid RE2/],
    [{ metricRelabelings: [{ action: 'hashmod', targetLabel: 'a' }] }, /needs a modulus/],
    [{ metricRelabelings: [{ action: 'labeldrop', sourceLabels: ['a'] }] }, /takes only a regex/],
    [{ noProxy: 'a' }, /noProxy is set without proxyUrl/],
    [{ scrapeClass: 'x', collectors: [UWM] }, /has no scrapeClass "x"; use global-config/],
    [{ via: ScrapeVia.POD, targetLabels: ['a'] }, /a PodMonitor selects none/],
    [{ via: 'pods' }, /via "pods" is not valid/],
    [{ via: ScrapeVia.POD, serviceMetadata: {} }, /uses no Service; remove serviceMetadata/],
    [{ collectors: [] }, /no collectors are given; pass at least one/],
    [{ collectors: ['kps'] }, /not a list of collectors/],
    [{ credentials: 'token' }, /credentials is "token"/],
  ])('refuses %j', (scrape, error) => {
    expect(() => working({ scrape })).toThrow(error);
  });

  test("a Service must lead to Scrape's target", () => {
    const { chart, scrape } = working();
    const target = controllerIn(chart, {}, { metadata: { name: 'other' } }, 'other');
    expect(() => new Scrape(chart, 's', { target, service: scrape.service, collectors: [KPS] })).toThrow(
      /leads to chart\/controller/,
    );
  });
});

describe('collectors', () => {
  const custom = (name, monitorLabels) =>
    Collector.custom({ namespace: 'obs', serviceAccountName: name, monitorLabels });

  test('share one monitor, with the labels of all', () => {
    const { one, verdicts } = synth(working({ scrape: { collectors: [KPS, custom('p', { team: 'a' }), KPS] } }).chart);
    expect(one('ServiceMonitor').metadata.labels).toEqual({ release: 'kps', team: 'a' });
    expect(verdicts).toEqual(['up', 'up']);
  });

  test('conflicting labels throw', () => {
    expect(() => working({ scrape: { collectors: [KPS, custom('p', { release: 'x' })] } })).toThrow(
      /needs the label release: x, but .*kps.* needs kps/,
    );
    expect(() => working({ scrape: { monitorMetadata: { labels: { release: 'x' } } } })).toThrow(
      /metadata says x; remove that label/,
    );
  });

  test('discovery is granted to those that lack it alone', () => {
    const { one } = synth(working({ scrape: { collectors: [KPS, Collector.kubePrometheus()] } }).chart);
    expect(one('RoleBinding').subjects).toEqual([
      { kind: 'ServiceAccount', name: 'prometheus-k8s', namespace: 'monitoring' },
    ]);
    expect(
      one('Role')
        .rules.flatMap(({ resources }) => resources)
        .sort(),
    ).toEqual(['endpoints', 'endpointslices', 'pods', 'services']);
    expect(synth(working().chart).all('Role')).toEqual([]);
  });

  test('a PodMonitor is granted pods alone, and nodes if it reads their labels', () => {
    const scrape = { collectors: [custom('p')], via: ScrapeVia.POD, attachNodeMetadata: true };
    const { one, verdicts } = synth(working({ metrics: { secure: false }, scrape }).chart);
    expect([one('Role').rules, one('ClusterRole').rules]).toMatchObject([
      [{ resources: ['pods'] }],
      [{ resources: ['nodes'] }],
    ]);
    expect(verdicts).toEqual(['up']);
  });

  test('grantDiscovery: false leaves it to someone else', () => {
    const { all, report } = synth(
      working({ scrape: { collectors: [Collector.kubePrometheus()], grantDiscovery: false } }).chart,
    );
    expect([all('Role'), report.scrapes[0].hops.discover]).toEqual([[], 'unknown']);
  });
});

describe('a monitor in another namespace', () => {
  const monitorMetadata = { namespace: 'obs' };

  test.each([ScrapeVia.SERVICE, ScrapeVia.POD])("looks in the target's, and has its token beside it (%s)", (via) => {
    const collectors = [Collector.custom({ namespace: 'obs', serviceAccountName: 'p', allowFileAccess: false })];
    const { objects, one, verdicts } = synth(working({ scrape: { via, collectors, monitorMetadata } }).chart);
    expect(objects.find(({ kind }) => kind.endsWith('Monitor'))).toMatchObject({
      metadata: { name: 'ops.ctl-metrics', namespace: 'obs' },
      spec: { namespaceSelector: { matchNames: ['ops'] } },
    });
    expect([one('Secret').metadata.namespace, one('Role').metadata.namespace, verdicts]).toEqual([
      'obs',
      'ops',
      ['up'],
    ]);
  });

  test('is refused for a collector that would not look there', () => {
    expect(() => working({ scrape: { collectors: [UWM], monitorMetadata } })).toThrow(
      /only in the monitor's namespace obs.*; remove the monitor's namespace/,
    );
  });

  test("is beside its target unless told, whatever its chart's namespace", () => {
    const chart = newChart();
    const other = newChart({ namespace: 'obs' }, chart.node.root, 'other');
    new Scrape(other, 'scrape', { target: controllerIn(chart), collectors: [KPS] });
    expect(synth(other).one('ServiceMonitor').metadata.namespace).toBe('ops');
  });
});

describe('credentials', () => {
  test.each([
    [{ via: ScrapeVia.POD }],
    [{ collectors: [KPS, UWM] }],
    [{ collectors: [Collector.alloy({ namespace: 'alloy' })] }],
  ])('Scrape makes a dedicated token, ahead of the monitor, where the collector cannot send its own (%#)', (scrape) => {
    const { ids, one, endpoint } = synth(working({ scrape, metrics: { tls: MetricsTls.certManager() } }).chart);
    expect(endpoint.bearerTokenFile).toBeUndefined();
    expect(endpoint.authorization.credentials).toEqual({ name: one('Secret').metadata.name, key: 'token' });
    expect(one('ClusterRoleBinding', 'ops.ctl-metrics-reader').subjects).toEqual([
      { kind: 'ServiceAccount', name: 'ctl-metrics-reader', namespace: 'ops' },
    ]);
    expect(ids.findIndex((id) => id.startsWith('Secret'))).toBeLessThan(ids.findIndex((id) => id.includes('Monitor/')));
  });

  test("the collector's token throws where it cannot be sent, and a reader's works", () => {
    const chart = newChart();
    const target = controllerIn(chart);
    const service = new MetricsService(chart, 'service', { target });
    const credentials = ScrapeCredentials.collectorToken();
    expect(() => new PodMonitor(chart, 'a', { target, credentials })).toThrow(
      /a PodMonitor cannot send.*; remove credentials/,
    );
    expect(() => new ServiceMonitor(chart, 'b', { service, collectors: [UWM], credentials })).toThrow(
      /refuses monitors that refer to its token file; remove credentials/,
    );
    const reader = new MetricsReaderRBAC(chart, 'reader', { target });
    expect(reader.dedicatedToken()).toBe(reader.dedicatedToken());
    new Scrape(chart, 'c', { target, via: ScrapeVia.POD, collectors: [KPS], credentials: reader.dedicatedToken() });
    expect(synth(chart).verdicts).toEqual(['up']);
    const far = { target, credentials: reader.dedicatedToken(), metadata: { namespace: 'obs' } };
    expect(() => new PodMonitor(chart, 'd', far)).toThrow("use dedicatedToken({ namespace: 'obs' })");
  });

  test.each([ScrapeCredentials.collectorToken(), ScrapeCredentials.fromSecret({ name: 's' })])(
    'none travels over HTTP (%#)',
    (credentials) => {
      expect(() => working({ metrics: { secure: false }, scrape: { credentials } })).toThrow(
        /would travel over plain HTTP/,
      );
    },
  );

  test("a dedicated token is never the controller's own", () => {
    expect(() => working({ scrape: { via: ScrapeVia.POD, readerMetadata: { name: 'ctl' } } })).toThrow(
      /ServiceAccount ctl is already made/,
    );
  });

  test('with a given Secret, no collector is bound', () => {
    const { chart } = working({ scrape: { credentials: ScrapeCredentials.fromSecret({ name: 'mine' }, 'jwt') } });
    add(chart, { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'mine' }, stringData: { jwt: 'x' } });
    const { ids, endpoint } = synth(chart);
    expect(endpoint.authorization.credentials).toEqual({ name: 'mine', key: 'jwt' });
    expect(ids).not.toContain('ClusterRoleBinding/ops.ctl-metrics-reader');
  });
});

describe('MetricsReaderRBAC', () => {
  test('grants get on the path alone, outside any namespace, and is unbound with nobody given', () => {
    const chart = newChart();
    new MetricsReaderRBAC(chart, 'reader', {
      target: controllerIn(chart, { path: '/q/metrics' }),
      metadata: { name: 'r' },
    });
    const { one, ids } = synth(chart);
    expect(one('ClusterRole', 'r')).toMatchObject({ rules: [{ nonResourceURLs: ['/q/metrics'], verbs: ['get'] }] });
    expect(ids.filter((id) => id.endsWith('/r'))).toEqual(['ClusterRole/r']);
  });

  test('binds each subject once, however often it is called', () => {
    const { chart, scrape } = working({ metrics: { tls: MetricsTls.certManager() } });
    const pods = new kplus.Deployment(chart, 'pods', {
      containers: [{ image: 'a' }],
      automountServiceAccountToken: true,
    });
    const group = kplus.Group.fromName(chart, 'group', 'sre');
    scrape.reader.bind(pods, group);
    scrape.reader.bind(group);
    scrape.reader.addCollectors(KPS);
    expect(synth(chart).one('ClusterRoleBinding', scrape.reader.name).subjects.slice(1)).toEqual([
      { kind: 'ServiceAccount', name: 'default', namespace: 'ops' },
      { kind: 'Group', name: 'sre', apiGroup: 'rbac.authorization.k8s.io' },
    ]);
    expect(() => scrape.reader.bind('sre')).toThrow(/"sre" is not a subject/);
  });
});

test('a job that one collector took is judged again for another', () => {
  const chart = newChart();
  const target = controllerIn(chart, { secure: false });
  const monitor = (name, scrapeInterval) => {
    const collectors = [Collector.custom({ namespace: 'obs', serviceAccountName: name, scrapeInterval })];
    return new PodMonitor(chart, name, { target, collectors, timeout: Duration.seconds(45), metadata: { name } });
  };
  monitor('slow', '1m');
  expect(() => monitor('fast', '30s')).toThrow(/timeout 45s is longer than interval 30s/);
});
