import { Collector, checkManifests } from 'cdk8s-scrape';
import { describe, expect, test } from 'vitest';
import { partial } from '../support/changes';
import { asKind, BLACKBOX, FULL_NAME, PROBE, prober, spec, withModules } from '../support/listed';
import { mend } from '../support/mending';
import { casesAfter } from '../support/outcome';
import { check, verdicts } from '../support/setup';
import { VICTORIA } from '../support/stacks';
import { testRule } from '../support/test-rule';

const cases = casesAfter(...PROBE);
const asking = (module) => [...PROBE, spec({ module })];
const image = (name) => (s) => (s.container.image = name);
const byMonitor = (module) => [
  ...BLACKBOX,
  (s) =>
    (s.monitor.spec.endpoints = [{ port: 'http', path: '/probe', params: { target: ['a.lan'], module: [module] } }]),
];
const byRules = (module) => [
  ...BLACKBOX,
  asKind('monitoring.coreos.com/v1alpha1', 'ScrapeConfig', {
    metricsPath: '/probe',
    staticConfigs: [{ targets: ['https://example.com/a'], labels: { __param_module: module } }],
    relabelings: [
      { sourceLabels: ['__address__'], targetLabel: '__param_target' },
      { targetLabel: '__address__', replacement: `${FULL_NAME}:80` },
    ],
  }),
];

testRule('module-not-found', {
  down: {
    "one that the image's file lacks": asking('dns_udp'),
    'one that came with a later release': asking('postgresql'),
    'one that the mounted file lacks': [...asking('icmp'), withModules(['http_2xx'])],
    'the default, which the mounted file lacks': [...asking(undefined), withModules(['web'])],
    'one that a Secret lacks': [...asking('icmp'), withModules(['web'], 'Secret')],
    "in a ServiceMonitor's params": byMonitor('dns_udp'),
    "in a ScrapeConfig's labels": byRules('dns_udp'),
  },
  warns: { 'an image with no version': [...asking('dns_udp'), image('prom/blackbox-exporter')] },
  unknown: {
    'a ConfigMap outside the input': [...asking('web'), withModules([]), partial, (s) => s.objects.pop()],
    "somebody else's image": [...asking('web'), image('example.com/blackbox-exporter:v0.25.0')],
    'a variable': asking('${MODULE}'),
  },
  up: {
    "one of the image's": asking('icmp'),
    'the default': asking(undefined),
    'one of the mounted file': [...asking('web'), withModules(['web'])],
    'a ServiceMonitor': byMonitor('tcp_connect'),
    'a ScrapeConfig': byRules('tcp_connect'),
  },
});

test("no message names a Secret's modules", () => {
  const report = check(...asking('interna'), withModules(['internal'], 'Secret'));
  expect(verdicts(report)).toEqual(['down']);
  expect(JSON.stringify(report)).not.toContain('internal');
});

describe('the prober', () =>
  cases([
    ['a short name', 'down host-not-found', prober({ url: 'cart-metrics:80' }), partial],
    ['a namespace that lacks it', 'down host-not-found', prober({ url: 'blackbox.shop:9115' })],
    ['outside the cluster', 'wired', prober({ url: 'blackbox.example.com' })],
    ["the container's port", 'down port-not-found', prober({ url: `${FULL_NAME}:9115` })],
    ['another path', 'down wrong-path', prober({ path: '/probes' })],
    ['the path of its own metrics', 'unknown wrong-path', prober({ path: '/metrics' })],
    ['a prefix', 'down wrong-path', withModules(['http_2xx']), (s) => s.container.args.push('--web.route-prefix=/b')],
    ['a program that we do not know', 'wired', image('example.com/prober')],
    [
      'a program that probes nothing',
      'unknown listen',
      image('prom/node-exporter'),
      (s) => (s.container.args = ['--web.listen-address=:9115']),
    ],
    [
      'modules that we do not read',
      'wired',
      image('prom/snmp-exporter'),
      prober({ path: '/snmp' }),
      (s) => (s.container.ports[0].containerPort = 9116),
    ],
    [
      'a volume that lacks its file',
      'down process-exits',
      withModules(['web']),
      (s) => (s.container.args = ['--config.file=/config/a']),
    ],
    ['arguments that name no file', 'unknown listen', (s) => (s.container.args = ['--log.level=debug'])],
    ['two Probes', 'up', (s) => s.copy(s.monitor, 'second')],
    ['a limit that suits a probe', 'up', spec({ sampleLimit: 25 })],
    ['no target', 'down endpoint-skipped', spec({ targets: { staticConfig: { static: [] } } })],
  ]));

describe('a probe of Ingresses', () => {
  const selecting = spec({ targets: { ingress: { selector: { matchLabels: { probe: 'yes' } } } } });
  const ingress = (probe) => (s) => {
    const added = s.add('Ingress/shop/web', { labels: { probe }, spec: { rules: [{ host: 'shop.example.com' }] } });
    added.apiVersion = 'networking.k8s.io/v1';
  };
  const allowed = (s) =>
    s.discoveryRole.rules.push({
      apiGroups: ['networking.k8s.io'],
      resources: ['ingresses'],
      verbs: ['list', 'watch'],
    });
  cases([
    ['that works', 'up', selecting, ingress('yes'), allowed],
    ['with no right', 'down discovery-forbidden', selecting, ingress('yes')],
    ['that matches none', 'down selector-mismatch', selecting, ingress('no'), allowed],
    ['with none in the input', 'unknown match', selecting, allowed],
    ['through a short name', 'down host-not-found', selecting, allowed, prober({ url: 'cart-metrics:80' })],
  ]);

  test.each([
    [Collector.kubePrometheus(), 'pass'],
    [Collector.openShiftUserWorkload(), 'unknown'],
  ])('a preset says whether it may list them: %#', (collector, status) => {
    const metadata = { name: 'sites', namespace: 'default' };
    const spec = { prober: { url: 'prober.lan' }, targets: { ingress: { selector: {} } } };
    const probe = { apiVersion: 'monitoring.coreos.com/v1', kind: 'Probe', metadata, spec };
    expect(checkManifests([probe], { collectors: [collector] }).scrapes[0].hops.discover).toBe(status);
  });
});

test('a VMProbe is followed to its prober, which is set after its rules, and mended in its own fields', () => {
  const { report, objects } = mend(
    ...BLACKBOX,
    partial,
    (s) => Object.assign(s.options, { collectors: [VICTORIA] }),
    asKind('operator.victoriametrics.com/v1beta1', 'VMProbe', {
      vmProberSpec: { url: 'cart-metrics:80', path: '/prob' },
      targets: {
        static: { targets: ['a.lan'], relabelingConfigs: [{ targetLabel: '__address__', replacement: 'b' }] },
      },
    }),
  );
  expect(verdicts(report)).toEqual(['up']);
  expect(objects.at(-1).spec.vmProberSpec).toEqual({ url: `${FULL_NAME}:80`, path: '/probe' });
});

test('fixes mend the name, the port, the path and the module of each Probe', () => {
  const faults = [prober({ url: 'cart-metrics:9115', path: '/prob' }), spec({ module: 'http-2xx' })];
  const { report, objects } = mend(...PROBE, ...faults, (s) => s.copy(s.monitor, 'second'));
  expect(verdicts(report)).toEqual(['up', 'up']);
  expect(objects.at(-1).spec).toMatchObject({ prober: { url: `${FULL_NAME}:80`, path: '/probe' }, module: 'http_2xx' });
});
