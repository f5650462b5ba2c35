import { describe, expect, test } from 'vitest';
import { checkApart } from '../../src/check/check-apart';
import { checkManifests } from '../../src/check/check-manifests';
import { check as checkInputs } from '../../src/check/engine';
import { FailOn, fails } from '../../src/check/results/report';
import { Collector } from '../../src/collectors/stacks/collector';
import { ANNOTATIONS } from '../../src/kube/own-keys';
import { add, spec, without } from './support/changes';
import { type Change, check, errors, type Loose, object, setUp, verdicts, warnings } from './support/setup';

const SEE_TARGETS = "check them on the collector's own targets page";
const API_VERSIONS =
  '--api-versions monitoring.coreos.com/v1,monitoring.coreos.com/v1/ServiceMonitor,monitoring.coreos.com/v1/PodMonitor';

const listed = (...objects: Loose[]) => checkManifests(objects).notFollowed;
const reasons = (...objects: Loose[]) => listed(...objects).map(({ reason }) => reason);
const ofGroup = (group: string) => (id: string, spec: Loose, more?: Loose) =>
  object(id, { apiVersion: `${group}/v1`, spec, ...more });
const [flux, source, argo] = ['helm.toolkit.fluxcd.io', 'source.toolkit.fluxcd.io', 'argoproj.io'].map(ofGroup);
const fromRepository = (kind = 'HelmRepository', chart = 'cart') => ({
  chart: { spec: { chart, version: '>=1.2', sourceRef: { kind, name: 'charts' } } },
});
const release = flux('HelmRelease/shop/cart', fromRepository());
const deployment = (id: string, metadata: Loose) =>
  object(id, { ...metadata, spec: { template: { spec: { containers: [{ name: 'a' }] } } } });

describe('a kind that is not followed', () => {
  test.each([
    ['Probe/shop/a', 'monitoring.rhobs'],
    ['VMNodeScrape/shop/a', 'operator.victoriametrics.com'],
    ['ClusterNodeMonitoring/a', 'monitoring.googleapis.com'],
  ])('%s is listed', (id, group) => {
    expect(checkManifests([ofGroup(group)(id, {})], { namespace: 'other' }).notFollowed).toEqual([
      { object: id, reason: `the targets of this kind of object are not checked; ${SEE_TARGETS}` },
    ]);
  });

  test('one whose kind is in the wrong case is listed too', () => {
    expect(listed(ofGroup('monitoring.rhobs')('probe/shop/a', {}))).toMatchObject([{ object: 'Probe/shop/a' }]);
  });

  test('a namesake of another group is not', () => {
    expect(listed(ofGroup('example.com')('Probe/a', {}), source('HelmChart/shop/a', {}))).toEqual([]);
  });

  test.each([
    [undefined, [false, false, true]],
    [' ', [false, false, true]],
    ['blackbox has its own alert', [false, false, false]],
  ])('accepted with %j, it fails at the levels %j', (reason, expected) => {
    const annotations = { [ANNOTATIONS.acceptUnknown]: reason };
    const report = check(add('Probe/shop/a', { apiVersion: 'monitoring.rhobs/v1', annotations }));
    expect(Object.values(FailOn).map((level) => fails(report, level))).toEqual(expected);
  });
});

describe('a release', () => {
  const output = (command: string) =>
    `add this command's output to the input: helm template ${command} ${API_VERSIONS}`;

  test.each<[string, Loose[], string]>([
    [
      'from a Helm repository',
      [release, source('HelmRepository/shop/charts', { url: 'https://me:hunter2@charts.example?sig=hunter2' })],
      output("cart cart --repo https://charts.example --version '>=1.2' --namespace shop"),
    ],
    [
      'whose password has a # in it',
      [release, source('HelmRepository/shop/charts', { url: 'https://me:hunter#2@charts.example' })],
      `replace URL with the address of HelmRepository/shop/charts, then ${output("cart cart --repo URL --version '>=1.2' --namespace shop")}`,
    ],
    [
      'from a registry, into another namespace',
      [
        flux('HelmRelease/flux/cart', { ...fromRepository(), targetNamespace: 'shop', values: { password: 'a' } }),
        source('HelmRepository/flux/charts', { url: 'oci://registry.example/charts/' }),
      ],
      `put the values of spec.values in values.yaml, then ${output("shop-cart oci://registry.example/charts/cart --version '>=1.2' --namespace shop --values values.yaml")}`,
    ],
    [
      'by chartRef',
      [
        flux('HelmRelease/shop/cart', {
          releaseName: "it's $(x)",
          chartRef: { kind: 'OCIRepository', name: 'app', namespace: 'flux' },
        }),
        source('OCIRepository/flux/app', { url: 'oci://registry.example/app', ref: { tag: '3.0.0' } }),
      ],
      output(`'it'\\''s $(x)' oci://registry.example/app --version 3.0.0 --namespace shop`),
    ],
    [
      'from Git',
      [
        flux('HelmRelease/shop/cart', fromRepository('GitRepository', '--charts')),
        source('GitRepository/shop/charts', { url: 'ssh://git@git.example/shop' }),
      ],
      `check out ssh://git.example/shop, then ${output('cart ./--charts --namespace shop')}`,
    ],
    [
      'of k3s',
      [ofGroup('helm.cattle.io')('HelmChart/kube-system/cart', { chart: 'https://charts.example/cart.tgz' })],
      output('cart https://charts.example/cart.tgz --namespace kube-system'),
    ],
    [
      'of Argo CD',
      [
        argo('Application/argocd/cart', {
          destination: { namespace: 'shop' },
          sources: [
            { repoURL: 'https://git.example/values', ref: 'values' },
            { repoURL: 'registry.example/charts', chart: 'cart', targetRevision: '1.0', helm: { valueFiles: ['a'] } },
          ],
        }),
      ],
      `put the values of spec.sources[1].helm.valueFiles in values.yaml, then ${output('cart oci://registry.example/charts/cart --version 1.0 --namespace shop --values values.yaml')}`,
    ],
  ])('%s comes with its command', (_, objects, steps) => {
    expect(reasons(...objects)).toEqual([`its chart is not rendered; ${steps}`]);
  });

  test.each([null, 'text', [], { chart: 1, chartRef: [], sources: {}, source: 'a', path: {} }])(
    'with the spec %j is still listed',
    (spec) => {
      expect(listed(flux('HelmRelease/a', spec), argo('Application/b', spec))).toHaveLength(2);
    },
  );

  const byHelm = { 'app.kubernetes.io/instance': 'cart', 'app.kubernetes.io/managed-by': 'Helm' };
  const byFlux = { 'helm.toolkit.fluxcd.io/name': 'cart', 'helm.toolkit.fluxcd.io/namespace': 'shop' };

  test.each<[string, Loose, number]>([
    ['a workload that Helm rendered', deployment('Deployment/shop/a', { labels: byHelm }), 0],
    ['one with no namespace', deployment('Deployment/a', { labels: { release: 'cart', heritage: 'Helm' } }), 0],
    ['an object that Flux applied', object('ConfigMap/other/a', { labels: byFlux }), 0],
    ['a release of that name elsewhere', deployment('Deployment/other/a', { labels: byHelm }), 1],
    ['a workload written by hand', deployment('Deployment/shop/a', { labels: { release: 'cart' } }), 1],
    ["a Service with the chart's labels", object('Service/shop/a', { labels: byHelm }), 1],
  ])('beside %s is listed %#', (_, other, count) => {
    expect(listed(release, other)).toHaveLength(count);
  });

  test('is rendered in a dump of a whole cluster', () => {
    const live = { ...release, status: { conditions: [] } };
    const counts = [true, false].map((complete) => checkManifests([live], { complete }).notFollowed.length);
    expect(counts).toEqual([0, 1]);
  });

  test('an ApplicationSet is listed until its Applications are there', () => {
    const set = argo('ApplicationSet/argocd/all', {});
    const child = argo('Application/argocd/a', { source: { path: 'a' } });
    child.metadata.ownerReferences = [{ kind: 'ApplicationSet', name: 'all' }];
    const tracked = object('Service/a', { annotations: { 'argocd.argoproj.io/tracking-id': 'a:/Service:shop/a' } });
    expect([reasons(set), reasons(set, child, tracked)]).toEqual([
      ['this object generates Applications; list them with argocd appset generate, and add them to the input'],
      [],
    ]);
  });

  test.each([
    ['./apps/prod/', 'flux-system', []],
    ['./', 'flux-system', []],
    ['./', 'other', ['this object deploys the folder ./ of GitRepository/flux/other; add that folder to the input']],
    [
      'apps/pro',
      'a',
      ['this object deploys the folder apps/pro of GitRepository/flux/a; add that folder to the input'],
    ],
  ])('a Kustomization of %s in %s gives %j', (path, name, expected) => {
    const sourceRef = { kind: 'GitRepository', name };
    const one = ofGroup('kustomize.toolkit.fluxcd.io')('Kustomization/flux/apps', { path, sourceRef });
    const parts = [{ path: ['repo', 'apps', 'prod', 'a.yaml'], read: () => [{ object: one, origin: {} }] }];
    expect(checkApart(parts, {}).report.notFollowed.map(({ reason }) => reason)).toEqual(expected);
  });

  test.each(['prometheus', 'service', 'workload', 'readerBinding'] as const)(
    'may bring the %s that a whole cluster lacks',
    (part) => {
      const report = check(without(part), (s) => s.objects.push(flux('HelmRelease/shop/any', {})));
      expect([report.complete, verdicts(report), errors(report)]).toEqual([true, ['unknown'], []]);
    },
  );
});

describe('an object that deploys others', () => {
  const monitor = object('PodMonitor/shop/a', { spec: {} });
  const { apiVersion, kind } = monitor;
  const inPolicy = (rule: Loose) => ofGroup('kyverno.io')('ClusterPolicy/a', { rules: [rule] });
  const chart = ofGroup('helm.crossplane.io')('Release/a', {});

  test.each([
    ['an object of the kind PodMonitor', object('Template/a', { objects: [monitor] })],
    ['an object of the kind PodMonitor', inPolicy({ generate: { apiVersion, kind, data: { spec: {} } } })],
    ['an object of the kind HelmRelease', ofGroup('core.oam.dev')('Application/a', { components: [release] })],
    ['an object of the kind Release', ofGroup('example.com')('Composition/a', { base: chart })],
    ['a chart or a set of manifests', chart],
    ['a chart or a set of manifests', ofGroup('fluxcd.controlplane.io')('ResourceSet/shop/a', {})],
  ])('is listed if it deploys %s (%#)', (contents, wrapper) => {
    expect(reasons(wrapper)).toEqual([`this object deploys ${contents}; check the objects that it creates`]);
  });

  test.each([
    ['only refers to a monitor', inPolicy({ targets: [{ apiVersion, kind, name: 'a' }] })],
    ['holds no monitor', object('Template/a', { objects: [object('Service/a', { spec: {} })] })],
    ['is a namesake of another group', ofGroup('example.com')('Release/a', {})],
  ])('is not listed if it %s', (_, other) => {
    expect(listed(other)).toEqual([]);
  });

  test('is not listed in a dump of a whole cluster', () => {
    const live = { ...chart, status: { conditions: [] } };
    expect([true, false].map((complete) => checkManifests([live], { complete }).notFollowed.length)).toEqual([0, 1]);
  });
});

describe('a file that the caller could not read', () => {
  const notFollowed = [{ object: 'secret.sops.yaml', reason: 'it is encrypted' }];

  test('heads the list once, however many environments there are', () => {
    const parts = ['prod', 'staging'].map((name) => {
      const objects = [deployment('Deployment/shop/a', { labels: { name } }), release];
      return { path: [name], read: () => objects.map((object) => ({ object, origin: {} })) };
    });
    const { report } = checkApart(parts, { notFollowed });
    expect(report.notFollowed.map(({ object }) => object)).toEqual(['secret.sops.yaml', 'HelmRelease/shop/cart']);
  });

  test('may hold what a whole cluster lacks', () => {
    const inputs = [{ object: setUp(without('service')).objects, origin: {} }];
    expect(verdicts(checkInputs(inputs, { complete: true, mayLackObjects: true, notFollowed }).report)).toEqual([
      'unknown',
    ]);
  });
});

const jobs = (...names: string[]) =>
  `scrape_configs:\n${names.map((name) => `- job_name: ${name}\n  kubernetes_sd_configs: [{role: pod}]\n`).join('')}`;
const config = (text: string) => object('ConfigMap/monitoring/config', { data: { 'a.yml': text } });

describe("a collector's own jobs", () => {
  test.each([
    jobs('pods'),
    '{"scrape_configs": [{"job_name": "a"}]}',
    '- {job_name: a, static_configs: []}',
    'prometheus.scrape "pods" {\n}',
    '[[inputs.prometheus]]',
    'sources:\n  a:\n    type: prometheus_scrape\n',
  ])('are listed in %j', (text) => {
    expect(reasons(config(text))).toEqual([`the scrape jobs in its key a.yml are not read; ${SEE_TARGETS}`]);
  });

  test.each([
    'scrape_configs: []',
    jobs('pods').replace(/^/gm, '# '),
    `positions: {}\n${jobs('logs')}`,
    '// prometheus.scrape "pods" {\nprometheus.operator.servicemonitors "all" {}',
  ])('are not in %j', (text) => {
    expect(listed(config(text))).toEqual([]);
  });

  test('in a Secret are listed without a word of them', () => {
    const data = { jobs: Buffer.from(jobs('hunter2')).toString('base64') };
    expect(listed(object('Secret/a', { data }))).toEqual([
      { object: 'Secret/a', reason: `the scrape jobs in its key jobs are not read; ${SEE_TARGETS}` },
    ]);
  });

  test('in an additional Secret are listed once, on the collector', () => {
    const report = check(
      spec('prometheus', { additionalScrapeConfigs: { name: 'extra', key: 'a' } }),
      add('Secret/monitoring/extra', { stringData: { a: '- {job_name: a, static_configs: []}' } }),
    );
    const reason = `the scrape jobs of spec.additionalScrapeConfigs are not read; ${SEE_TARGETS}`;
    expect(report.notFollowed).toEqual([{ object: 'Prometheus/monitoring/main', reason }]);
  });

  test('are found in a VMAgent and in any receiver of OpenTelemetry', () => {
    const receiving = (name: string, scrape_configs: Loose[]) =>
      ofGroup('opentelemetry.io')(`OpenTelemetryCollector/${name}`, {
        config: { receivers: { 'prometheus/own': { config: { scrape_configs } } } },
      });
    const agent = ofGroup('operator.victoriametrics.com')('VMAgent/a', { inlineScrapeConfig: '- job_name: a' });
    const all = listed(agent, receiving('own', [{ job_name: 'a' }]), receiving('none', []));
    expect(all.map(({ object }) => object).sort()).toEqual(['OpenTelemetryCollector/own', 'VMAgent/a']);
  });

  test('may reach a workload that no monitor does', () => {
    const report = check(without('monitor'), (s) => s.objects.push(config(jobs('pods'))));
    expect(warnings(report)).toEqual(['no-monitors']);
  });

  describe('of the prometheus chart', () => {
    const DEFAULTS = ['kubernetes-nodes', 'kubernetes-pods', 'kubernetes-service-endpoints'];
    const preset = [Collector.prometheusChart({ release: 'a', namespace: 'monitoring' })];
    const inKey = 'the scrape jobs in its key a.yml are not read';

    test.each([
      [DEFAULTS, preset, []],
      [[...DEFAULTS, 'mine'], preset, [`${inKey}; ${SEE_TARGETS}`]],
      [DEFAULTS.slice(0, 1), [], [`${inKey}; ${SEE_TARGETS}`]],
      [
        DEFAULTS,
        [],
        [
          `${inKey}; to follow the jobs for prometheus.io annotations, pass --collector prometheus-chart:release=a,namespace=monitoring`,
        ],
      ],
    ])('lead to its preset only where that fits (%#)', (names, collectors, expected) => {
      const labels = { 'app.kubernetes.io/instance': 'a' };
      const map = object('ConfigMap/monitoring/a-prometheus-server', { labels, data: { 'a.yml': jobs(...names) } });
      expect(checkManifests([map], { collectors }).notFollowed.map(({ reason }) => reason)).toEqual(expected);
    });
  });
});

describe("a vendor's annotation", () => {
  const onPods =
    (key: string, value: string): Change =>
    (s) => {
      s.template.metadata.annotations = { [key]: value };
    };

  test.each([
    ['ad.datadoghq.com/manager.check_names', '["openmetrics"]'],
    ['ad.datadoghq.com/manager.checks', '{"coredns": {"instances": [{"prometheus_url": "a"}]}}'],
    ['ad.datadoghq.com/manager.checks', '{{ .Values.checks }}'],
    ['co.elastic.metrics/module', 'prometheus'],
    ['k8s.grafana.com/scrape', 'true'],
  ])('%s: %s is listed, and its workload is not called unscraped', (key, value) => {
    const report = check(without('monitor'), onPods(key, value));
    const reason = `the annotation ${key} asks a vendor's agent for a scrape; check the scrape in that agent's own status`;
    expect(report.notFollowed).toEqual([{ object: 'Deployment/shop/cart', reason }]);
    expect(warnings(report)).toEqual(['no-monitors']);
  });

  test.each([
    ['ad.datadoghq.com/manager.check_names', '["redisdb"]'],
    ['ad.datadoghq.com/manager.logs', '[{"source": "prometheus"}]'],
    ['k8s.grafana.com/scrape', 'false'],
  ])('%s: %s asks for no scrape', (key, value) => {
    const report = check(without('monitor'), onPods(key, value));
    expect([report.notFollowed, warnings(report)]).toEqual([[], ['no-monitors', 'unscraped-workload']]);
  });

  test('on a Service covers its pods', () => {
    const report = check(without('monitor'), (s) => {
      s.service.metadata.annotations = { 'ad.datadoghq.com/endpoints.check_names': '["openmetrics"]' };
    });
    expect([report.notFollowed[0].object, warnings(report)]).toEqual(['Service/shop/cart-metrics', ['no-monitors']]);
  });
});

describe('the advice for input with no monitor', () => {
  const annotated = object('Service/shop/a', { annotations: { 'prometheus.io/scrape': 'true' } });
  const TURN_ON = "turn on the chart's monitor, or add the files that define the monitors";
  const SEE_LIST = 'look at the list under "not followed", because those objects or files may ask for scrapes';

  test.each([
    [[annotated], `to follow the prometheus.io annotations, pass a --collector that reads them; or ${TURN_ON}`],
    [[annotated, config(jobs('nodes'))], SEE_LIST],
    [[annotated, setUp().prometheus], TURN_ON],
    [[release], SEE_LIST],
  ])('agrees with the input (%#)', (objects, fix) => {
    expect(checkManifests(objects).findings[0]).toMatchObject({ rule: 'no-monitors', fix });
  });
});
