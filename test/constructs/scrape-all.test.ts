import { ApiObject, Duration, Testing } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { Collector, Grafana, MetricsTarget, Scrape, ScrapeCheck, ScrapeDefaults } from 'cdk8s-scrape';
import { Construct } from 'constructs';
import { describe, expect, test } from 'vitest';
import {
  AZURE,
  add,
  CHART,
  controllerIn,
  foreignDeployment,
  GOOGLE,
  KPS,
  METRICS_PORT,
  newChart,
  OTEL,
  stderr,
  synth,
  VICTORIA,
} from './support';

const WEB = { name: 'web', containerPort: 8080 };
const EXPORTER = { name: 'exporter', image: 'oliver006/redis_exporter:v1.62.0' };
const asks = (values = {}) =>
  Object.fromEntries(
    Object.entries({ scrape: 'true', ...values }).map(([key, value]) => [`prometheus.io/${key}`, value]),
  );

function chartFor(collectors = [KPS], props = undefined) {
  const chart = newChart(props);
  ScrapeDefaults.of(chart.node.root).configure({ collectors });
  return chart;
}

function workload({
  name = 'theirs',
  namespace = undefined,
  kind = 'Deployment',
  labels = { app: name },
  annotations = undefined,
  sidecars = [],
  ...container
} = {}) {
  const json = foreignDeployment({ ports: [METRICS_PORT], ...container }, {}, { name, namespace });
  json.spec.template.spec.containers.push(...sidecars);
  const template = { ...json.spec.template, metadata: { labels, annotations } };
  const apiVersion = kind === 'Rollout' ? 'argoproj.io/v1alpha1' : 'apps/v1';
  return { ...json, apiVersion, kind, spec: { selector: { matchLabels: labels }, template } };
}

function service(metadata = {}, ports = [{ name: 'web', port: 80, targetPort: 8080 }]) {
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'svc', ...metadata },
    spec: { selector: { app: 'theirs' }, ports },
  };
}

const podMonitor = (metadata = {}, spec = {}) => ({
  apiVersion: 'monitoring.coreos.com/v1',
  kind: 'PodMonitor',
  metadata: { name: 'by-hand', labels: { release: 'kps' }, ...metadata },
  spec: { selector: { matchLabels: { app: 'theirs' } }, podMetricsEndpoints: [{ port: 'metrics' }], ...spec },
});

/** The URLs that the app scrapes once it has synthesized. */
function urlsIn(chart) {
  chart.node.root.synthYaml();
  const { scrapes, findings } = ScrapeCheck.of(chart).report();
  expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
  const targets = scrapes.flatMap((one) => one.targets);
  return targets.map(({ scheme, workload, port, path }) => `${scheme}://${workload.split('/').at(-1)}:${port}${path}`);
}

function surveyed(...manifests) {
  const chart = chartFor();
  for (const one of manifests) add(chart, one);
  return { chart, scrapes: Scrape.all(chart) };
}

describe('what shows metrics', () => {
  test.each([
    ['a port named for metrics', [workload({ ports: [WEB, METRICS_PORT] })], ':9090/metrics'],
    ['a StatefulSet', [workload({ kind: 'StatefulSet' })], ':9090/metrics'],
    ['a DaemonSet', [workload({ kind: 'DaemonSet' })], ':9090/metrics'],
    ['a Rollout', [workload({ kind: 'Rollout' })], ':9090/metrics'],
    ['a known program with no declared port', [workload({ image: 'prom/node-exporter', ports: [] })], ':9100/metrics'],
    [
      'a known program with a path of its own',
      [workload({ image: 'prom/node-exporter', ports: [], args: ['--web.telemetry-path=/m'] })],
      ':9100/m',
    ],
    ['a setting that names metrics', [workload({ ports: [WEB], args: ['--metrics-port=7000'] })], ':7000/metrics'],
    [
      "the pods' annotations",
      [workload({ ports: [WEB], annotations: asks({ port: '7000', path: '/stats' }) })],
      ':7000/stats',
    ],
    ['annotations beside one port', [workload({ ports: [WEB], annotations: asks() })], ':8080/metrics'],
    [
      'annotations with a path for a named port',
      [workload({ ports: [WEB, METRICS_PORT], annotations: asks({ path: '/stats' }) })],
      ':9090/stats',
    ],
    [
      "a Service's annotations",
      [workload({ ports: [WEB] }), service({ annotations: asks({ port: '8080', path: '/stats' }) })],
      ':8080/stats',
    ],
    [
      "a Service's annotations with its own port",
      [workload({ ports: [WEB] }), service({ annotations: asks({ port: '80' }) })],
      ':8080/metrics',
    ],
    [
      "a Service's port named for metrics",
      [workload({ ports: [WEB] }), service({}, [{ name: 'metrics', port: 8080 }])],
      ':8080/metrics',
    ],
    [
      'a Service alone, with the appProtocol TCP',
      [workload({ ports: [] }), service({}, [{ name: 'metrics', port: 7000, appProtocol: 'TCP' }])],
      ':7000/metrics',
    ],
    [
      '"false" on one Service and "true" on another',
      [
        workload(),
        service({ annotations: asks({ scrape: 'false' }) }),
        service({ name: 'b', annotations: asks({ port: '9090' }) }),
      ],
      ':9090/metrics',
    ],
  ])('%s', (_, manifests, url) => {
    expect(urlsIn(surveyed(...manifests).chart)).toEqual([`http://theirs${url}`]);
  });

  test('annotations give the scheme', () => {
    const { chart } = surveyed(workload({ annotations: asks({ port: '9090', scheme: 'https' }) }));
    expect(urlsIn(chart)).toEqual(['https://theirs:9090/metrics']);
  });

  test('an app and its exporter get one Scrape with both ports', () => {
    const { chart, scrapes } = surveyed(workload({ sidecars: [EXPORTER] }));
    expect(scrapes).toHaveLength(1);
    expect(urlsIn(chart)).toEqual(['http://theirs:9090/metrics', 'http://theirs:9121/metrics']);
  });

  test('a Deployment of cdk8s-plus', () => {
    const chart = chartFor();
    const containers = [{ image: 'example/a', ports: [{ name: 'metrics', number: 9090 }] }];
    new kplus.Deployment(chart, 'a', { metadata: { name: 'a' }, containers });
    Scrape.all(chart);
    expect(urlsIn(chart)).toEqual(['http://a:9090/metrics']);
  });

  test('an endpoint that a construct has set up is scraped as a Scrape of it would be', () => {
    const build = (scrape) => {
      const chart = chartFor();
      const adopted = add(chart, workload({ ports: [] }));
      const targets = [controllerIn(chart), MetricsTarget.adopt(chart, 'adopted', { workload: adopted })];
      scrape(chart, targets);
      return Object.fromEntries(synth(chart).objects.map((one) => [`${one.kind}/${one.metadata.name}`, one]));
    };
    const byHand = build((chart, targets) => targets.map((target, i) => new Scrape(chart, `s${i}`, { target })));
    expect(build((chart) => Scrape.all(chart))).toEqual(byHand);
  });
});

test.each([
  ['the only port', [workload({ ports: [WEB] })]],
  ['a plain listen address', [workload({ ports: [WEB], args: ['--listen-address=:8080'] })]],
  [
    'annotations with no port beside several',
    [workload({ ports: [WEB, { containerPort: 8081 }], annotations: asks() })],
  ],
  [
    'annotations beside a port that is no HTTP',
    [workload({ image: 'redis:7', ports: [{ containerPort: 6379 }], annotations: asks() })],
  ],
  ['annotations with parameters', [workload({ annotations: asks({ port: '9090', param_format: 'prometheus' }) })]],
  ['annotations with a query in the path', [workload({ annotations: asks({ port: '9090', path: '/m?a=b' }) })]],
  ['annotations with a number that is no port', [workload({ ports: [WEB], annotations: asks({ port: '99999' }) })]],
  ['annotations with a port that is no number', [workload({ ports: [WEB], annotations: asks({ port: 'admin' }) })]],
  [
    'a port that only a Service of several workloads has',
    [
      workload({ ports: [] }),
      workload({ name: 'b', labels: { app: 'theirs' }, ports: [] }),
      service({}, [{ name: 'metrics', port: 7000 }]),
    ],
  ],
  ['a UDP port', [workload({ ports: [{ ...METRICS_PORT, protocol: 'UDP' }] })]],
  ['a gRPC port', [workload({ ports: [{ ...METRICS_PORT, name: 'grpc-metrics' }] })]],
  ['a port that only its name calls HTTPS', [workload({ ports: [{ ...METRICS_PORT, name: 'https-metrics' }] })]],
  ['a server on loopback', [workload({ args: ['--metrics-bind-address=127.0.0.1:9090'] })]],
  ['a server that is off', [workload({ args: ['--metrics-bind-address=0'] })]],
  [
    "another command of a known program's image",
    [workload({ image: 'longhornio/longhorn-manager', ports: [], args: ['deploy-driver'] })],
  ],
  [
    'a server that asks for a token',
    [
      workload({
        image: 'quay.io/brancz/kube-rbac-proxy',
        args: ['--secure-listen-address=:9090', '--upstream=http://127.0.0.1:8080/'],
      }),
    ],
  ],
  ['"false" on the pods', [workload({ annotations: asks({ scrape: 'false' }) })]],
  ['"false" on their Service', [workload(), service({ annotations: asks({ scrape: 'false' }) })]],
  ['pods with no labels', [workload({ labels: {} })]],
  ['a workload that the API server refuses', [workload({ args: 'one' })]],
  ['a workload with no template', [{ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'empty' } }]],
  ['a workload with a hand-written monitor', [workload(), podMonitor()]],
  [
    'an item of a List with no namespace',
    [{ apiVersion: 'v1', kind: 'List', metadata: { name: 'list' }, items: [workload()] }],
  ],
])('it leaves out %s', (_, manifests) => {
  expect(surveyed(...manifests).scrapes.length).toBe(0);
});

describe('no workload is scraped twice', () => {
  test('beside a Scrape, or on a second call', () => {
    const chart = chartFor();
    new Scrape(chart, 'first', { workload: add(chart, workload({ name: 'a' })) });
    add(chart, workload({ name: 'b' }));
    expect(Scrape.all(chart)).toHaveLength(1);
    add(chart, workload({ name: 'c' }));
    expect(Scrape.all(chart.node.root)).toHaveLength(1);
    expect(urlsIn(chart)).toEqual(['a', 'b', 'c'].map((name) => `http://${name}:9090/metrics`));
    expect(stderr.text).toBe('');
  });

  test("beside another chart's monitor", () => {
    const chart = chartFor();
    add(chart, workload());
    add(
      newChart({ namespace: 'other' }, chart.node.root, 'other'),
      podMonitor({}, { namespaceSelector: { any: true } }),
    );
    expect(Scrape.all(chart)).toEqual([]);
  });

  test('where the collector reads its annotations', () => {
    const chart = chartFor([CHART]);
    add(chart, workload({ annotations: asks({ port: '9090' }) }));
    expect(Scrape.all(chart)).toEqual([]);
    expect(urlsIn(chart)).toEqual(['http://theirs:9090/metrics']);
  });

  test("where its selector matches a canary's pods too", () => {
    const canary = workload({ name: 'canary', labels: { app: 'theirs', track: 'canary' } });
    const { chart, scrapes } = surveyed(canary, workload());
    expect(scrapes).toHaveLength(1);
    expect(urlsIn(chart).sort()).toEqual(['http://canary:9090/metrics', 'http://theirs:9090/metrics']);
  });

  test('a selector that would bring in pods that opt out is not used', () => {
    const labels = { app: 'theirs', track: 'canary' };
    expect(
      surveyed(workload({ name: 'canary', labels, annotations: asks({ scrape: 'false' }) }), workload()).scrapes,
    ).toEqual([]);
  });

  test('a later Scrape of the same port throws, and names the first', () => {
    const { chart } = surveyed(workload());
    const again = () => new Scrape(chart, 'again', { workload: chart.node.children.find(ApiObject.isApiObject) });
    expect(again).toThrow(/is already made by chart\/Scrape\.all/);
  });
});

describe('names and places', () => {
  test('namesakes in two namespaces, also in one List', () => {
    const [a, b, c, d] = ['a', 'b', 'c', 'd'].map((namespace) => workload({ namespace }));
    const { chart } = surveyed(a, b, { apiVersion: 'v1', kind: 'List', metadata: { name: 'list' }, items: [c, d] });
    expect(
      synth(chart)
        .all('ServiceMonitor')
        .map(({ metadata }) => metadata.namespace),
    ).toEqual(['a', 'b', 'c', 'd']);
  });

  test('a name that is taken gets the port', () => {
    const other = workload({ kind: 'DaemonSet', labels: { app: 'other' } });
    const { chart } = surveyed(workload(), other, service({ name: 'theirs-metrics' }));
    const names = synth(chart)
      .all('ServiceMonitor')
      .map(({ metadata }) => metadata.name);
    expect(names).toEqual(['theirs-9090-metrics', 'theirs-daemonset-9090-metrics']);
  });

  test('only what is in the scope is scraped, with the defaults that are nearest to it', () => {
    const chart = chartFor();
    const team = new Construct(chart, 'team');
    ScrapeDefaults.of(team).configure({ interval: Duration.seconds(15) });
    add(team, workload());
    add(newChart(undefined, chart.node.root, 'other'), workload({ name: 'other' }));
    expect(Scrape.all(chart)).toHaveLength(1);
    expect(synth(chart).endpoint.interval).toBe('15s');
  });

  test('each variant of a chart gets its own Scrape, in that chart', () => {
    const app = Testing.app();
    const charts = ['staging', 'prod', 'dev'].map((id) => newChart(undefined, app, id));
    for (const chart of charts) add(chart, workload({ image: `example/theirs:${chart.node.id}` }));
    add(charts[0], podMonitor());
    expect(Scrape.all(app, { collectors: [KPS] }).map(({ node }) => node.scope)).toEqual(charts.slice(1));
  });
});

test('grafana is not an option', () => {
  const call = () => Scrape.all(chartFor(), { grafana: Grafana.sidecar() });
  expect(call).toThrow('Scrape.all: grafana is not an option; use only collectors, interval, timeout');
});

test.each([
  ['VictoriaMetrics', VICTORIA, 4],
  ['Google', GOOGLE, 4],
  ['Azure', AZURE, 4],
  ['OpenTelemetry', OTEL, 4],
  ['a stack that can take no token from a Secret', Collector.azureManaged(), 3],
  ['a stack that reads annotations, and has no TLS', CHART, 2],
])('what it makes for %s synthesizes', (_, collector, count) => {
  const chart = chartFor([collector]);
  add(chart, workload({ sidecars: [EXPORTER] }));
  add(chart, workload({ name: 'secure', readinessProbe: { httpGet: { port: 9090, scheme: 'HTTPS' } } }));
  controllerIn(chart);
  Scrape.all(chart);
  expect(urlsIn(chart)).toHaveLength(count);
});
