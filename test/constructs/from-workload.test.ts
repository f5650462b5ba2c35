import 'cdk8s-scrape/testing';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ApiObject, Include, JsonPatch, Testing, Yaml } from 'cdk8s';
import * as plus28 from 'cdk8s-plus-28';
import * as plus33 from 'cdk8s-plus-33';
import {
  Collector,
  MetricsNetworkPolicy,
  MetricsService,
  MetricsTarget,
  MetricsTls,
  OtherPorts,
  Scrape,
  ScrapeCheck,
  ScrapeVia,
} from 'cdk8s-scrape';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  add,
  controllerIn,
  foreignDeployment,
  KPS,
  METRICS_PORT,
  newChart,
  scrapedApp,
  stderr,
  synth,
} from './support';

const port = (containerPort, name, more) => ({ containerPort, name, ...more });
const withPorts = (...ports) => ({ container: { ports } });
const exporter = (more) => ({ name: 'exporter', image: 'exporter', ports: [port(9187, 'metrics')], ...more });
const targetsOf = (chart) => synth(chart).report.scrapes.flatMap(({ targets }) => targets);
const rulesOf = (chart) =>
  ScrapeCheck.of(chart)
    .report()
    .findings.map(({ severity, rule }) => `${severity} ${rule}`);

function included(chart, ...objects) {
  const dir = mkdtempSync(join(tmpdir(), 'include-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  writeFileSync(join(dir, 'all.yaml'), Yaml.stringify(...objects));
  return new Include(chart, 'include', { url: join(dir, 'all.yaml') });
}

describe('any workload is scraped, and stays as it was', () => {
  const containers = [{ image: 'web', portNumber: 9090 }];
  const raw = (kind, apiVersion = 'apps/v1') => ({ ...foreignDeployment({ ports: [METRICS_PORT] }), apiVersion, kind });
  const WORKLOADS = {
    'cdk8s-plus 28': (chart) => new plus28.Deployment(chart, 'web', { containers, spread: true }),
    'cdk8s-plus 33': (chart) => new plus33.Deployment(chart, 'web', { containers, spread: true }),
    'its StatefulSet': (chart) => new plus33.StatefulSet(chart, 'web', { containers }),
    'its DaemonSet': (chart) => new plus28.DaemonSet(chart, 'web', { containers }),
    'an ApiObject': (chart) => add(chart, raw('StatefulSet')),
    'a Rollout': (chart) => add(chart, raw('Rollout', 'argoproj.io/v1alpha1')),
    'an Include': (chart) => included(chart, raw('Deployment')),
    'a List': (chart) => new ApiObject(chart, 'list', { apiVersion: 'v1', kind: 'List', items: [raw('DaemonSet')] }),
  };
  for (const via of Object.values(ScrapeVia)) {
    test.each(Object.entries(WORKLOADS))(`%s, via ${via}, in a chart with no namespace`, (_, make) => {
      const [alone, chart] = [Testing.chart(), Testing.chart()];
      make(alone);
      new Scrape(chart, 'scrape', { workload: make(chart), port: 9090, collectors: [Collector.kubePrometheus()], via });
      const before = Testing.synth(alone).map((object) => JSON.stringify(object));
      const { objects, report } = synth(chart);
      expect(objects.slice(0, before.length).map((object) => JSON.stringify(object))).toEqual(before);
      expect(report.scrapes).toMatchObject([{ verdict: 'up', targets: [{ port: 9090, scheme: 'http' }] }]);
      expect(stderr.text).toBe('');
    });
  }
});

test.each([
  ['the one named for metrics', withPorts(port(80, 'http'), port(9090, 'http-metrics')), 9090, 'http-metrics'],
  ['the only one', withPorts(port(80, 'http')), 80, 'http'],
  ['the only one, with no name', withPorts(port(80)), 80, 80],
  ['the only TCP one', withPorts(port(53, 'metrics', { protocol: 'UDP' }), port(80, 'http')), 80, 'http'],
  ['among the nulls of a template', withPorts(null, port(80, null, { protocol: null })), 80, 80],
  ['by name', { ...withPorts(port(80, 'http'), METRICS_PORT), scrape: { portName: 'http' } }, 80, 'http'],
  ['by number', { ...withPorts(port(80, 'http'), port(81)), scrape: { port: 81 } }, 81, 81],
  ['by a number that is not declared', { ...withPorts(), scrape: { port: 81 } }, 81, 81],
  ['in a sidecar', { pod: { containers: [{ name: 'db', ports: [port(5432)] }, exporter()] } }, 9187, 'metrics'],
  [
    'in a native sidecar, which a Service finds by number',
    { ...withPorts(port(5432)), pod: { initContainers: [exporter({ restartPolicy: 'Always' })] } },
    9187,
    9187,
  ],
  ['not in an init container', { ...withPorts(port(80)), pod: { initContainers: [exporter()] } }, 80, 80],
  [
    'by container, where two use one name',
    { pod: { containers: [{ name: 'db', ports: [METRICS_PORT] }, exporter()] }, scrape: { containerName: 'exporter' } },
    9187,
    9187,
  ],
])('the port: %s', (_, props, number, targetPort) => {
  const { chart } = scrapedApp(props);
  expect(synth(chart).one('Service').spec.ports).toMatchObject([{ port: number, targetPort }]);
  // Port 80 is taken only for want of another, unless the user names it.
  const verdict = number === 80 && !props.scrape ? 'unknown' : 'up';
  expect(targetsOf(chart)).toMatchObject([{ port: number, verdict }]);
});

test.each([
  [withPorts(port(80, 'http'), port(81)), /several ports .* one of 80 \(http, in main\), 81 \(unnamed, in main\)$/],
  [withPorts(port(80, 'http'), port(81, 'promo')), /several ports/],
  [withPorts(METRICS_PORT, port(81, 'jmx-metrics')), /several ports .* 9090 \(metrics, in main\), 81 \(jmx-metrics/],
  [withPorts(), /^chart\/scrape\/Target: Deployment theirs declares no TCP port; set port/],
  [{ scrape: { portName: 'http' } }, /has no TCP port named "http"; .* 9090 \(metrics, in main\)/],
  [{ scrape: { portName: 'metrics', port: 80 } }, /has no TCP port 80 named "metrics"/],
  [{ scrape: { portName: 'http', port: 9090 } }, /has no TCP port 9090 named "http"/],
  [{ scrape: { port: 0 } }, /port 0 is not valid/],
  [{ scrape: { path: 'metrics' } }, /path "metrics" is not valid/],
  [
    { scrape: { containerName: 'other' } },
    /has no container "other" that keeps running; set containerName to one of main/,
  ],
  [{ scrape: { port: 81, via: ScrapeVia.POD } }, /no container declares port 81, so only a Service can lead to it/],
  [{ scrape: { namespace: 'other' } }, /namespace is other, but Deployment theirs is in ops/],
  [{ scrape: { tls: MetricsTls.certManager() } }, /Secret theirs-metrics-tls, which the pods do not mount/],
  [{ scrape: { workload: 'web' } }, /workload is "web"; pass a Deployment or StatefulSet or DaemonSet or Rollout/],
  [{ scrape: { workload: undefined } }, /there is nothing to scrape; pass a workload, pods, services, addresses/],
  [{ container: { ports: METRICS_PORT } }, /containers\[0\].ports of Deployment theirs is a map, and must be a list/],
  [{ pod: { containers: [] } }, /Deployment theirs has no containers; add its containers before/],
])('what cannot work throws: %j', (props, message) => {
  expect(() => scrapedApp(props)).toThrow(message);
});

test('a Rollout that refers to a Deployment stands for it, though that has no replicas of its own', () => {
  const chart = newChart();
  const spec = { workloadRef: { kind: 'Deployment', name: 'theirs' } };
  const workload = add(chart, { apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout', metadata: { name: 'r' }, spec });
  expect(() => MetricsTarget.fromWorkload(chart, 'target', { workload })).toThrow(/pass the Deployment theirs/);
  add(chart, foreignDeployment({ ports: [METRICS_PORT] })).addJsonPatch(JsonPatch.add('/spec/replicas', 0));
  new Scrape(chart, 'scrape', { workload, collectors: [KPS] });
  expect(chart).toScrape();
});

test('workloadName picks one of several', () => {
  const chart = newChart();
  const other = { ...foreignDeployment(), metadata: { name: 'other' }, spec: {} };
  const workload = included(chart, other, foreignDeployment({ ports: [METRICS_PORT] }));
  expect(() => MetricsTarget.fromWorkload(chart, 'a', { workload })).toThrow(
    /set workloadName to one of other, theirs/,
  );
  expect(MetricsTarget.fromWorkload(chart, 'b', { workload, workloadName: 'theirs' }).metrics.port).toBe(9090);
});

test('namespace places a workload that has none, with no mark on it', () => {
  const { chart } = scrapedApp({ chart: Testing.chart(), scrape: { namespace: 'shop' } });
  expect(synth(chart).one('Deployment').metadata).toEqual({ name: 'theirs' });
  expect(targetsOf(chart)).toMatchObject([{ workload: 'Deployment/shop/theirs', verdict: 'up' }]);
});

test('a second port of one workload gets names of its own, and their policies leave each other out', () => {
  const { chart, workload, scrape } = scrapedApp(withPorts(METRICS_PORT, port(81, 'admin')));
  const second = new Scrape(chart, 'second', { workload, portName: 'admin', collectors: [KPS] });
  for (const { target, node } of [scrape, second]) {
    new MetricsNetworkPolicy(chart, `${node.id}-policy`, { target, collectors: [KPS], otherPorts: OtherPorts.OPEN });
  }
  const { all, verdicts } = synth(chart);
  expect(all('Service').map(({ metadata }) => metadata.name)).toEqual(['theirs-metrics', 'theirs-admin-metrics']);
  for (const { spec } of all('NetworkPolicy')) {
    expect(spec.ingress[1].ports.flatMap(({ endPort }) => endPort ?? [])).toEqual([80, 9089, 65535]);
  }
  expect(verdicts).toEqual(['up', 'up']);
});

test("the app's own Service can lead to it", () => {
  const chart = newChart();
  const workload = new plus33.Deployment(chart, 'web', { containers: [{ image: 'web', portNumber: 8080 }] });
  const target = MetricsTarget.fromWorkload(chart, 'target', { workload, port: 8080 });
  const own = workload.exposeViaService({ ports: [{ port: 80, targetPort: 8080 }] });
  new Scrape(chart, 'scrape', {
    service: MetricsService.adopt(chart, 'service', { service: own, target }),
    collectors: [KPS],
  });
  expect(synth(chart).one('Service').spec.ports).toEqual([{ name: 'metrics', port: 80, targetPort: 8080 }]);
  expect(chart).toScrape();
});

describe('an endpoint that is described already', () => {
  test('is scraped as it is described', () => {
    const [byTarget, byWorkload] = ['target', 'workload'].map((prop) => {
      const chart = newChart();
      new Scrape(chart, 'scrape', { [prop]: controllerIn(chart), collectors: [KPS] });
      return Testing.synth(chart);
    });
    expect(byWorkload).toEqual(byTarget);
  });

  test('cannot be described otherwise', () => {
    const chart = newChart();
    const props = { workload: controllerIn(chart), secure: false };
    expect(() => MetricsTarget.fromWorkload(chart, 'target', props)).toThrow(/another value of secure; remove secure/);
  });

  test("goes with its own workload, and not with another's", () => {
    const { chart, workload, scrape } = scrapedApp();
    const props = { target: scrape.target, collectors: [KPS], via: ScrapeVia.POD };
    expect(() => new Scrape(chart, 'a', { ...props, workload: controllerIn(chart) })).toThrow(
      /refer to different pods/,
    );
    expect(new Scrape(chart, 'b', { ...props, workload }).target).toBe(scrape.target);
  });
});

describe('HTTPS', () => {
  const mounting = (secretName) => ({
    container: { volumeMounts: [{ name: 'tls', mountPath: '/tls' }] },
    pod: { volumes: [{ name: 'tls', secret: { secretName } }] },
  });

  test('is the default where a probe calls the port over it', () => {
    const { chart } = scrapedApp({ container: { readinessProbe: { httpGet: { port: 'metrics', scheme: 'HTTPS' } } } });
    expect(synth(chart).endpoint).toMatchObject({ scheme: 'https', tlsConfig: { insecureSkipVerify: true } });
  });

  test.each([MetricsTls.certManager, MetricsTls.openShiftServiceCa])(
    'is verified with a mounted certificate',
    (tls) => {
      const { chart } = scrapedApp({ ...mounting('own'), scrape: { tls: tls({ secretName: 'own' }) } });
      expect(synth(chart).endpoint.tlsConfig.serverName).toBe('theirs-metrics.ops.svc');
      expect(chart).toScrape();
    },
  );

  test('is unknown where the container does not mount the certificate', () => {
    const { chart } = scrapedApp({
      pod: mounting('own').pod,
      scrape: { tls: MetricsTls.certManager({ secretName: 'own' }) },
    });
    expect(synth(chart).report.scrapes[0].unknowns).toMatchObject([{ hop: 'tls' }]);
  });
});

describe('a known program gives its port and path', () => {
  const running = (image, ports, more = {}) => ({ container: { image, ports, ...more } });
  const health = { readinessProbe: { httpGet: { port: 8081, path: '/actuator/health' } } };

  test.each([
    ['where no port is declared', running('node-exporter', []), 9100, '/metrics'],
    ['where the only one is for something else', running('statsd-exporter', [port(9125, 'statsd')]), 9102, '/metrics'],
    ['among several', running('graphite-exporter', [port(9109, 'in'), port(9108, 'http')]), 9108, '/metrics'],
    [
      'as its flags move them',
      running('node-exporter', [], { args: ['--web.listen-address=:81', '--web.telemetry-path=/m'] }),
      81,
      '/m',
    ],
    [
      'according to its probe',
      running('shop', [port(8080, 'http'), port(8081, 'admin')], health),
      8081,
      '/actuator/prometheus',
    ],
    [
      'unless a name says metrics',
      running('kube-state-metrics', [port(8080, 'http'), port(8081, 'metrics')]),
      8081,
      '/metrics',
    ],
    ['unless the options do', { ...running('node-exporter', []), scrape: { path: '/own' } }, 9100, '/own'],
  ])('%s', (_, props, port, path) => {
    const { chart } = scrapedApp(props);
    expect(targetsOf(chart)).toMatchObject([{ port, path, verdict: 'up' }]);
    expect(rulesOf(chart)).toEqual([]);
  });

  test('a port that is not its own gets a warning', () => {
    expect(rulesOf(scrapedApp(running('node-exporter', [port(9090, 'metrics')])).chart)).toEqual([
      'warning wrong-port',
    ]);
  });
});

describe("the pod's own settings outweigh what the monitor states", () => {
  const args = (...words) => ({ container: { args: words } });

  test.each([
    [args('--web.listen-address=127.0.0.1:9090'), 'error loopback-bind'],
    [args('--metrics-port=9091'), 'error wrong-port'],
    [args('--metrics-bind-address=0'), 'error metrics-disabled'],
    [
      { ...args('--metrics-bind-address=:9090', '--metrics-secure'), scrape: { secure: false } },
      'error scheme-mismatch',
    ],
    [args('--web.listen-address=:9200'), 'warning wrong-port'],
    [args('--port=9090', '--metrics-port=9091'), 'warning wrong-port'],
  ])('%j', (props, finding) => {
    const { chart } = scrapedApp(props);
    expect(rulesOf(chart)).toEqual([finding]);
    expect(chart).not.toScrape();
  });

  test.each([
    args('--web.listen-address=:9090'),
    args('--metrics-port=9090', '--port=80'),
    { ...args('--port=9090', '--metrics-port=9091'), scrape: { path: '/stats' } },
    { container: { env: [{ name: 'PROMETHEUS_PORT', value: '9091' }] } },
    { container: { command: ['sh', '-c', 'migrate && serve'] } },
  ])('and %j says nothing against it', (props) => {
    const { chart } = scrapedApp(props);
    expect([rulesOf(chart), synth(chart).verdicts]).toEqual([[], ['up']]);
  });

  test('a port that is changed afterwards is not vouched for', () => {
    const { chart, workload } = scrapedApp();
    workload.addJsonPatch(JsonPatch.replace('/spec/template/spec/containers/0/ports/0/containerPort', 9091));
    expect(synth(chart).verdicts).toEqual(['unknown']);
  });

  test('nor are other pods that the Service happens to select', () => {
    const { chart } = scrapedApp({ ...withPorts(port(9090)), scrape: { port: 9090 } });
    add(chart, foreignDeployment({}, {}, { name: 'worker' }));
    expect(targetsOf(chart).map(({ verdict }) => verdict)).toEqual(['up', 'unknown']);
  });

  test('the statement is a listed assumption', () => {
    expect(synth(scrapedApp().chart).report.scrapes[0].assumptions).toContain(
      'Deployment/ops/theirs serves metrics on port 9090 at /metrics, as ServiceMonitor/ops/theirs-metrics states',
    );
  });
});

test('a finding on an item of a List names the construct that holds it', () => {
  const chart = newChart();
  const item = foreignDeployment(
    { ports: [METRICS_PORT], args: ['--metrics-addr=localhost:9090'] },
    {},
    { namespace: 'ops' },
  );
  const workload = new ApiObject(chart, 'list', { apiVersion: 'v1', kind: 'List', items: [item] });
  new Scrape(chart, 'scrape', { workload, collectors: [KPS] });
  expect(() => synth(chart)).toThrow('error loopback-bind: Deployment/ops/theirs at chart/list');
});
