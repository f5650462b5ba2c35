/** The constructs write nothing that stops a collector or a program. */
import { readFileSync } from 'node:fs';
import { Duration, Lazy } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import {
  Collector,
  MetricsFlags,
  MetricsNetworkPolicy,
  MetricsTarget,
  MetricsTls,
  OtherPorts,
  Scrape,
  ScrapeAlerts,
  TenantMonitor,
} from 'cdk8s-scrape';
import { describe, expect, test } from 'vitest';
import { add, controllerIn, foreignDeployment, KPS, newChart, stderr, synth, working } from './support';

const image = 'example/controller:v1';
const scraping = (scrape, metrics) => synth(working({ scrape, metrics }).chart);

describe('the name of alerts', () => {
  const nameFor = (name, metadata) => {
    const { chart, scrape } = working({ scrape: { monitorMetadata: { name } } });
    return new ScrapeAlerts(chart, 'alerts', { monitor: scrape.monitor, metadata }).name;
  };
  const LONGEST = 210 - 'ops'.length;

  test('is shortened only where the operator could not store it', () => {
    const fitting = 'a'.repeat(LONGEST - '-alerts'.length);
    expect(nameFor(fitting)).toBe(`${fitting}-alerts`);
    expect(nameFor(`${fitting}a`)).toMatch(/^a{47}-[0-9a-f]{8}-alerts$/);
    expect(() => nameFor('a', { name: 'a'.repeat(LONGEST + 1) })).toThrow(/use at most 207 characters/);
  });

  test('fits for a tenant of twelve long namespaces', () => {
    const { chart, scrape } = working();
    const namespaces = Array.from({ length: 12 }, (_, i) => `payments-environment-${i}`.slice(5));
    const monitor = new TenantMonitor(chart, 'tenant', { service: scrape.service, namespaces, collectors: [KPS] });
    expect(monitor.name.length).toBeGreaterThan(210);
    new ScrapeAlerts(chart, 'alerts', { monitor });
    expect(synth(chart).verdicts).toEqual(['up', 'up']);
  });
});

test('keepequal loses a regex that is only the default', () => {
  const rule = { action: 'keepequal', sourceLabels: ['pod'], targetLabel: 'pod' };
  expect(scraping({ relabelings: [{ ...rule, regex: '(.*)' }] }).endpoint.relabelings).toEqual([rule]);
});

test.each([
  [{ relabelings: [{ sourceLabels: [''], targetLabel: 'a' }] }],
  [{ metricRelabelings: [{ targetLabel: 'a', modulus: -1 }] }],
  [{ interval: Duration.days(365 * 300) }],
  [{}, { tls: MetricsTls.fromSecret({ name: 'a'.repeat(250) }) }],
])('what would stop the collector throws (%#)', (scrape, metrics) => {
  expect(() => working({ scrape, metrics })).toThrow(/^chart\/scrape\/Monitor: .*would stop every scrape/);
});

test.each([
  [{ action: 'keep', regex: 'up' }],
  [{ action: 'drop', sourceLabels: ['__name__'] }],
  [{ action: 'keep', sourceLabels: ['__meta_kubernetes_namespace'], regex: 'ops' }],
])('a rule that keeps no series is warned of, also for pods that others deploy: %j', (rule) => {
  const chart = newChart();
  const theirs = MetricsTarget.fromAttributes(chart, 'theirs', {
    podLabels: { a: 'b' },
    metrics: { flags: MetricsFlags.none() },
  });
  for (const target of [controllerIn(chart), theirs]) {
    new Scrape(target, 'scrape', { target, collectors: [KPS], metricRelabelings: [rule] });
  }
  synth(chart);
  expect(stderr.text.match(/^warning no-series-kept/gm)).toHaveLength(2);
});

test('an issuer of the wrong kind is an error', () => {
  const { chart } = working({ metrics: { tls: MetricsTls.certManager({ issuer: { name: 'ca' } }) } });
  add(chart, {
    apiVersion: 'cert-manager.io/v1',
    kind: 'ClusterIssuer',
    metadata: { name: 'ca' },
    spec: { selfSigned: {} },
  });
  expect(() => synth(chart)).toThrow(/certificate-not-issued.*issuerRef.kind: ClusterIssuer/s);
  expect(() => MetricsTls.certManager({ issuer: { name: 'ca', kind: 'VaultIssuer' } })).toThrow(/set group/);
});

test("a release that is not that of the app's Prometheus is warned of", () => {
  const { chart } = working();
  const metadata = { name: 'prom-kube-prometheus-stack-prometheus', namespace: 'monitoring' };
  add(chart, { apiVersion: 'monitoring.coreos.com/v1', kind: 'Prometheus', metadata, spec: {} });
  expect([synth(chart).verdicts, stderr.text]).toEqual([['unknown'], expect.stringContaining('collector-not-found')]);
});

describe('for Alloy', () => {
  const collectors = [Collector.alloy({ namespace: 'alloy' })];

  test('a short interval gets a timeout', () => {
    const timeoutFor = (seconds, some) =>
      scraping({ collectors: some, interval: Duration.seconds(seconds) }).endpoint.scrapeTimeout;
    expect([timeoutFor(5, collectors), timeoutFor(10, collectors), timeoutFor(5, [KPS])]).toEqual([
      '5s',
      undefined,
      undefined,
    ]);
  });

  test.each([
    [{ targetLabel: 'a.b', replacement: 'c' }, /"a.b" is not a valid label name/],
    [
      { action: 'keep', sourceLabels: ['__meta_kubernetes_endpointslice_port_name'], regex: 'metrics' },
      /EndpointSlice/,
    ],
    [{ sourceLabels: ['pod'], targetLabel: 'pod', replacement: '' }, /empty replacement/],
  ])('%j throws', (rule, error) => {
    expect(() => working({ scrape: { collectors, relabelings: [rule] } })).toThrow(error);
  });
});

describe('what a program needs in order to start', () => {
  const volumeAt = ({ pod, container }, path) => {
    const [mount, second] = container.volumeMounts.filter(({ mountPath }) => mountPath === path);
    expect(second).toBeUndefined();
    return pod.volumes.find(({ name }) => name === mount?.name);
  };
  const kueue = (config, tls) => ({ flags: MetricsFlags.kueue({ config }), tls });

  test("Kueue gets room for its visibility server's pair, and its webhook's Secret", () => {
    const found = scraping({}, kueue());
    expect(volumeAt(found, '/visibility')).toMatchObject({ emptyDir: {} });
    expect(volumeAt(found, '/tmp/k8s-webhook-server/serving-certs').secret.secretName).toBe(
      'kueue-webhook-server-cert',
    );
    expect(
      volumeAt(scraping({}, kueue({ featureGates: { VisibilityOnDemand: false } })), '/visibility'),
    ).toBeUndefined();
  });

  test('with verified TLS that server gets a pair, in place of an emptyDir but not of a Secret', () => {
    const secretWith = (volumeOf) => {
      const { chart, controller } = working({ metrics: kueue({}, MetricsTls.certManager()) });
      if (volumeOf) controller.container.mount('/visibility', volumeOf(chart));
      return volumeAt(synth(chart), '/visibility').secret.secretName;
    };
    expect(secretWith()).toBe('ctl-metrics-tls');
    expect(secretWith((chart) => kplus.Volume.fromEmptyDir(chart, 'v', 'own'))).toBe('ctl-metrics-tls');
    expect(
      secretWith((chart) => kplus.Volume.fromSecret(chart, 'v', kplus.Secret.fromSecretName(chart, 's', 'own'))),
    ).toBe('own');
  });

  test('a component with no certificate writes its own to an emptyDir', () => {
    const found = scraping({}, { flags: MetricsFlags.kubeComponent() });
    const directory = found.container.args.find((word) => word.startsWith('--cert-dir=')).split('=')[1];
    expect([volumeAt(found, directory).emptyDir, found.verdicts]).toEqual([{}, ['up']]);
  });

  test.each([
    ['karmada', { flags: MetricsFlags.karmada() }, ['--leader-elect', 'true'], /refuses "true", which is not a flag/],
    [
      'kubeComponent',
      { flags: MetricsFlags.kubeComponent() },
      ['--leader-elect', 'true'],
      /refuses "true", which is not a flag/,
    ],
    ['a webhook on the same port', { port: 9443 }, ['--webhook-cert-path=/a'], /both bind port 9443/],
  ])('%s: arguments that it exits on fail synthesis', (_, metrics, args, error) => {
    expect(() => synth(working({ metrics, controller: { container: { image, args } } }).chart)).toThrow(error);
  });

  test("the manual names a dialect for Karmada's API servers, which lack the others' flag", () => {
    const manual = readFileSync(new URL('../../docs/programs.md', import.meta.url), 'utf8');
    const [, dialect] = /karmada-search and karmada-aggregated-apiserver [^.]* take `(\w+)\(\)`/.exec(manual);
    const { container, verdicts } = scraping({}, { flags: MetricsFlags[dialect]() });
    expect(container.args.join()).not.toContain('metrics-bind-address');
    expect(verdicts).toEqual(['up']);
  });

  test("Karmada's readiness probe asks for a path that it has", () => {
    const { chart } = working({ metrics: { flags: MetricsFlags.karmada() }, controller: { healthProbes: {} } });
    expect(synth(chart).container.readinessProbe.httpGet.path).toBe('/healthz');
  });

  test('a path that no flag sets is an assumption', () => {
    const [{ assumptions }] = scraping({}, { path: '/extra' }).report.scrapes;
    expect(assumptions).toContainEqual(
      expect.stringMatching(/serves metrics at \/extra, because no flag sets that path/),
    );
  });
});

describe('a MetricsNetworkPolicy warns of what it cuts off', () => {
  const warningsFor = (otherPorts, container, portName) => {
    const chart = newChart();
    const workload = add(chart, foreignDeployment(container));
    const spec = { selector: { app: 'theirs' }, ports: [{ name: 'http', port: 80, targetPort: 3000 }] };
    add(chart, { apiVersion: 'v1', kind: 'Service', metadata: { name: 'front' }, spec });
    const target = MetricsTarget.adopt(chart, 'target', {
      workload,
      metrics: { flags: MetricsFlags.none(), portName },
    });
    new Scrape(chart, 'scrape', { target, collectors: [KPS] });
    new MetricsNetworkPolicy(chart, 'policy', { target, collectors: [KPS], otherPorts });
    return synth(chart).report.findings.map(({ message }) => message.replace(/.*cuts off /, ''));
  };
  const ports = [
    { name: 'http', containerPort: 3000 },
    { name: 'webhook', containerPort: 9443 },
  ];

  test("on the app's own port", () => {
    expect(warningsFor(OtherPorts.OPEN, { ports }, 'http')).toEqual(['Service/ops/front']);
  });

  test('on the other ports, unless they are open', () => {
    expect(warningsFor(OtherPorts.NO_RULE, { ports })).toEqual([
      'Service/ops/front',
      'the webhook of Deployment/ops/theirs',
    ]);
    expect(warningsFor(OtherPorts.OPEN, { ports })).toEqual([]);
  });
});

const lazy = Lazy.any({ produce: () => 'later' });

test.each([
  [
    'args as a string',
    () => controllerIn(newChart(), {}, { container: { image, args: '--v=2' } }),
    /args is "--v=2"; pass a list/,
  ],
  ['null in args', () => controllerIn(newChart(), {}, { container: { image, args: [null] } }), /args\[0\] is null/],
  ['null in ports', () => controllerIn(newChart(), {}, { container: { image, ports: [null] } }), /ports\[0\] is null/],
  ['null in containers', () => controllerIn(newChart(), {}, { containers: [null] }), /containers\[0\] is null/],
  ['a number as metrics', () => controllerIn(newChart(), 8080), /metrics is 8080; pass an object/],
  ['a string as metrics', () => controllerIn(newChart(), '/metrics'), /metrics is "\/metrics"/],
  ['null in relabelings', () => working({ scrape: { relabelings: [null] } }), /relabelings\[0\] is null/],
  [
    'null in a rule',
    () => working({ scrape: { relabelings: [{ sourceLabels: [null] }] } }),
    /sourceLabels\[0\] is null/,
  ],
  [
    'a Lazy name',
    () => controllerIn(newChart(), {}, { metadata: { name: lazy } }),
    /name is a Lazy, but its value is needed before synthesis/,
  ],
  ['a Lazy namespace', () => controllerIn(newChart({ namespace: lazy })), /namespace is a Lazy/],
])('%s gets a clear error', (_, build, error) => {
  expect(build).toThrow(error);
  expect(build).toThrow(/^chart\/[\w/]+: /);
});
