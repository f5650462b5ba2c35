import { Duration } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import {
  MetricsCa,
  MetricsCaBundle,
  MetricsFlags,
  MetricsService,
  MetricsTls,
  PodMonitor,
  Scrape,
  ScrapeVia,
} from 'cdk8s-scrape';
import { describe, expect, test } from 'vitest';
import { controllerIn, KPS, newChart, synth, working } from './support';

const SERVING_CERT = 'service.beta.openshift.io/serving-cert-secret-name';

describe('cert-manager', () => {
  test('with no issuer, a CA of its own signs the certificate that the pods mount and the monitor verifies', () => {
    const { one, pod, container, endpoint, verdicts } = synth(
      working({ metrics: { tls: MetricsTls.certManager() } }).chart,
    );
    const leaf = one('Certificate', 'ctl-metrics').spec;
    const ca = one('Certificate', 'ctl-metrics-ca').spec;
    expect(one('Issuer', leaf.issuerRef.name).spec.ca.secretName).toBe(ca.secretName);
    expect([ca.isCA, one('Issuer', ca.issuerRef.name).spec]).toEqual([true, { selfSigned: {} }]);
    expect(pod.volumes).toEqual([{ name: 'metrics-certs', secret: { secretName: leaf.secretName } }]);
    expect(container.args).toContain(`--metrics-cert-path=${container.volumeMounts[0].mountPath}`);
    expect(endpoint.tlsConfig).toEqual({
      serverName: 'ctl-metrics.ops.svc',
      ca: { secret: { name: leaf.secretName, key: 'ca.crt' } },
    });
    expect(verdicts).toEqual(['up']);
  });

  test('a given issuer is used, and the certificate names every Service', () => {
    const tls = MetricsTls.certManager({ issuer: { name: 'corp', kind: 'ClusterIssuer' }, duration: Duration.days(1) });
    const { all, one, endpoint } = synth(
      working({ metrics: { tls }, scrape: { serviceMetadata: { name: 'front' } } }).chart,
    );
    expect(all('Issuer')).toEqual([]);
    expect(one('Certificate').spec).toMatchObject({
      issuerRef: { name: 'corp', kind: 'ClusterIssuer' },
      duration: '86400s',
    });
    expect(one('Certificate').spec.dnsNames).toEqual(
      expect.arrayContaining([endpoint.tlsConfig.serverName, 'front.ops.svc.cluster.local']),
    );
  });

  test('a monitor in another namespace needs a CA that it can read', () => {
    const scrape = { monitorMetadata: { namespace: 'obs' } };
    expect(() => working({ metrics: { tls: MetricsTls.certManager() }, scrape })).toThrow(
      /cannot be read from obs; move this construct to ops, or give/,
    );
    const tls = MetricsTls.certManager({ ca: MetricsCa.fromConfigMap({ name: 'bundle' }, 'roots.pem') });
    expect(synth(working({ metrics: { tls }, scrape }).chart).endpoint.tlsConfig.ca).toEqual({
      configMap: { name: 'bundle', key: 'roots.pem' },
    });
  });
});

describe("OpenShift's service CA", () => {
  const metrics = { tls: MetricsTls.openShiftServiceCa() };

  test.each([
    [{ via: ScrapeVia.POD }, 'ctl-metrics'],
    [{ serviceMetadata: { name: 'front' } }, 'front'],
    [{ monitorMetadata: { namespace: 'obs' } }, 'ctl-metrics'],
  ])('one Service asks for the certificate that is verified: %j', (scrape, name) => {
    const { one, pod, endpoint, verdicts } = synth(working({ metrics, scrape }).chart);
    expect(one('Service').metadata).toMatchObject({
      name,
      annotations: { [SERVING_CERT]: pod.volumes[0].secret.secretName },
    });
    expect(endpoint.tlsConfig).toEqual({
      serverName: `${name}.ops.svc`,
      ca: { configMap: { name: one('ConfigMap').metadata.name, key: 'service-ca.crt' } },
    });
    expect(verdicts).toEqual(['up']);
  });

  test('a Service that comes after the PodMonitor takes the certificate over, and a second does not', () => {
    const { chart, controller: target } = working({ metrics, scrape: { via: ScrapeVia.POD } });
    new MetricsService(chart, 'first', { target, metadata: { name: 'first' } });
    const second = new MetricsService(chart, 'second', { target });
    const { all, endpoint, verdicts } = synth(chart);
    expect(all('Service').map(({ metadata }) => metadata.annotations?.[SERVING_CERT])).toEqual([
      'ctl-metrics-tls',
      undefined,
    ]);
    expect([endpoint.tlsConfig.serverName, verdicts]).toEqual(['first.ops.svc', ['up']]);
    expect(() => new MetricsCaBundle(chart, 'ca', { service: second })).toThrow(
      /is for first.ops.svc, not for Service ctl-metrics/,
    );
  });
});

test('fromSecret mounts the Secret and verifies the given name', () => {
  const tls = MetricsTls.fromSecret({ name: 'mine' }, { serverName: 'metrics.example.com' });
  const { pod, endpoint } = synth(working({ metrics: { tls } }).chart);
  expect(pod.volumes[0].secret).toEqual({ secretName: 'mine' });
  expect(endpoint.tlsConfig).toEqual({
    serverName: 'metrics.example.com',
    ca: { secret: { name: 'mine', key: 'ca.crt' } },
  });
});

test.each([
  [MetricsFlags.kserveLlmisvc(), '/tmp/k8s-metrics-server/serving-certs', []],
  [MetricsFlags.kueue(), '/etc/kueue/metrics/certs', []],
  [
    MetricsFlags.kubeComponent(),
    '/etc/metrics-certs',
    ['--tls-cert-file=/etc/metrics-certs/tls.crt', '--tls-private-key-file=/etc/metrics-certs/tls.key'],
  ],
  [MetricsFlags.custom({ address: 'a', certDir: 'certs', certMountPath: '/c/' }), '/c', ['--certs=/c']],
  [MetricsFlags.none(), '/etc/metrics-certs', []],
])('the certificate is where the dialect looks (%#)', (flags, mountPath, args) => {
  const { chart, controller } = working({ metrics: { flags, tls: MetricsTls.certManager() } });
  const { container } = synth(chart);
  expect(container.volumeMounts).toContainEqual({ name: 'metrics-certs', mountPath, readOnly: true });
  expect(container.args ?? []).toEqual(expect.arrayContaining(args));
  expect(controller.metrics.certMountPath).toBe(mountPath);
});

test('secure: false switches tls off', () => {
  const [given, none] = [MetricsTls.certManager(), undefined].map((tls) =>
    synth(working({ metrics: { secure: false, tls } }).chart),
  );
  expect(given.objects).toEqual(none.objects);
});

test.each([
  [() => MetricsTls.fromSecret('mine'), /MetricsTls.fromSecret: "mine" has no name; pass a construct, or \{ name \}/],
  [() => MetricsTls.certManager({ secretName: 'A' }), /secretName "A" is not valid/],
  [() => MetricsTls.certManager({ ca: 'x' }), /pass a MetricsCa/],
  [
    () => working({ metrics: { tls: MetricsTls.certManager({ duration: Duration.minutes(5) }) } }),
    /certificate duration/,
  ],
  [() => working({ metrics: { flags: MetricsFlags.karmada(), tls: MetricsTls.certManager() } }), /cannot serve HTTPS/],
  [() => working({ metrics: { tls: MetricsTls.openShiftServiceCa({ serverName: 'a' }) } }), /OpenShift chooses/],
])('refuses what cannot work (%#)', (make, error) => {
  expect(make).toThrow(error);
});

describe('MetricsCaBundle', () => {
  const clientOf = (tls, namespace) => {
    const { chart, scrape } = working({ metrics: { tls } });
    const bundle = new MetricsCaBundle(chart, 'ca', { service: scrape.service, namespace });
    new kplus.Pod(chart, 'client', { metadata: { namespace } }).addContainer({ image: 'a' }).mount('/ca', bundle);
    return synth(chart);
  };

  test('gives a client the CA and never the key', () => {
    expect(clientOf(MetricsTls.certManager()).one('Pod').spec.volumes).toMatchObject([
      { secret: { secretName: 'ctl-metrics-tls', items: [{ key: 'ca.crt', path: 'ca.crt' }] } },
    ]);
  });

  test("puts the service CA in the client's namespace", () => {
    const { one } = clientOf(MetricsTls.openShiftServiceCa(), 'apps');
    expect(one('ConfigMap', one('Pod').spec.volumes[0].configMap.name).metadata).toMatchObject({
      namespace: 'apps',
      annotations: { 'service.beta.openshift.io/inject-cabundle': 'true' },
    });
  });

  test('throws where nothing is verified', () => {
    expect(() => clientOf(MetricsTls.unverified())).toThrow(/no CA verifies Service ctl-metrics; set tls/);
  });
});

test('a ServiceMonitor and a PodMonitor share one certificate and one CA', () => {
  const chart = newChart();
  const target = controllerIn(chart, { flags: MetricsFlags.none(), tls: MetricsTls.openShiftServiceCa() });
  new Scrape(chart, 'scrape', { target, collectors: [KPS] });
  new PodMonitor(chart, 'pods', { target, collectors: [KPS] });
  const { all, verdicts } = synth(chart);
  expect([all('Service').length, all('ConfigMap').length, verdicts]).toEqual([1, 1, ['up', 'up']]);
});
