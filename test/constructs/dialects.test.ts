import * as kplus from 'cdk8s-plus-28';
import { MetricsAuth, MetricsFlags, MetricsTls, ScrapeCredentials } from 'cdk8s-scrape';
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { synth, working } from './support';

const image = 'example/controller:v1';

test.each([
  [{ flags: MetricsFlags.kserveLlmisvc() }, ['--metrics-addr=:8443', '--metrics-secure=true']],
  [{ flags: MetricsFlags.kserveLlmisvc(), secure: false }, ['--metrics-addr=:8080', '--metrics-secure=false']],
  [{ flags: MetricsFlags.karmada() }, ['--metrics-bind-address=:8080']],
  [{ flags: MetricsFlags.karmada(), bindAddress: '::' }, ['--metrics-bind-address=[::]:8080']],
  [
    { flags: MetricsFlags.kubeComponent() },
    ['--bind-address=0.0.0.0', '--secure-port=8443', '--cert-dir=/var/run/metrics-self-signed'],
  ],
  [{ flags: MetricsFlags.custom({ host: '--h', port: 'p' }), port: 9 }, ['--h=0.0.0.0', '--p=9']],
  [{ flags: MetricsFlags.none() }, undefined],
])('flags (%#)', (metrics, args) => {
  const { container, verdicts } = synth(working({ metrics }).chart);
  expect([container.args, verdicts]).toEqual([args, ['up']]);
});

test("the pod's own address can be bound", () => {
  const envVariables = { POD_IP: kplus.EnvValue.fromFieldRef(kplus.EnvFieldPaths.POD_IP) };
  const { chart } = working({
    metrics: { bindAddress: '$(POD_IP)' },
    controller: { container: { image, envVariables } },
  });
  expect(synth(chart).verdicts).toEqual(['up']);
  expect(() => synth(working({ metrics: { bindAddress: '$(POD_IP)' } }).chart)).toThrow(/POD_IP/);
});

describe('kubeComponent', () => {
  const flags = MetricsFlags.kubeComponent();

  test('may read the client CA, and with no auth opens the path beside the probes', () => {
    const { one, all, container, verdicts } = synth(working({ metrics: { flags, auth: MetricsAuth.NONE } }).chart);
    expect(one('RoleBinding')).toMatchObject({
      metadata: { namespace: 'kube-system' },
      roleRef: { name: 'extension-apiserver-authentication-reader' },
    });
    expect(container.args).toContain('--authorization-always-allow-paths=/healthz,/readyz,/livez,/metrics');
    expect([all('ClusterRole'), verdicts]).toEqual([[], ['up']]);
  });

  test('with an API server of its own, it needs a given token and gets no rights here', () => {
    const controller = { container: { image, args: ['--authentication-kubeconfig=/k'] } };
    expect(() => working({ metrics: { flags }, controller })).toThrow(/another API server.*; set credentials/);
    const scrape = { credentials: ScrapeCredentials.fromSecret({ name: 'theirs' }) };
    const { ids, report } = synth(working({ metrics: { flags }, controller, scrape }).chart);
    expect([ids.filter((id) => id.includes('Role')), report.scrapes[0].hops.auth]).toEqual([[], 'unknown']);
  });
});

describe('kubeRbacProxy', () => {
  const proxy = (options) => MetricsFlags.kubeRbacProxy({ image: 'example/proxy:v1', ...options });

  test('the controller binds loopback, and the sidecar has the port and the certificate', () => {
    const { pod, verdicts } = synth(working({ metrics: { flags: proxy(), tls: MetricsTls.certManager() } }).chart);
    const [manager, sidecar] = pod.containers;
    expect([manager.args, manager.ports, manager.volumeMounts]).toEqual([
      ['--metrics-bind-address=127.0.0.1:8080'],
      undefined,
      undefined,
    ]);
    expect(sidecar).toMatchObject({
      name: 'kube-rbac-proxy',
      image: 'example/proxy:v1',
      ports: [{ name: 'metrics', containerPort: 8443 }],
    });
    expect(sidecar.args).toEqual(
      expect.arrayContaining(['--secure-listen-address=:8443', '--upstream=http://127.0.0.1:8080/']),
    );
    expect([sidecar.volumeMounts.length, verdicts]).toEqual([1, ['up']]);
  });

  test('a newer scaffold behind it is told to serve plain HTTP', () => {
    const flags = proxy({ upstream: MetricsFlags.kubebuilder(), upstreamPort: 9000 });
    const { container, verdicts } = synth(working({ metrics: { flags, bindAddress: '::1' } }).chart);
    expect([container.args, verdicts]).toEqual([
      ['--metrics-bind-address=[::1]:9000', '--metrics-secure=false'],
      ['up'],
    ]);
  });

  test.each([
    [() => MetricsFlags.kubeRbacProxy({}), /no image is given/],
    [() => proxy({ upstream: MetricsFlags.kueue() }), /upstream cannot serve plain HTTP/],
    [() => working({ metrics: { flags: proxy(), bindAddress: '0.0.0.0' } }), /bypass the proxy/],
    [() => working({ metrics: { flags: proxy(), port: 8080 } }), /both the proxy and the controller/],
    [() => working({ metrics: { flags: proxy({ containerName: 'manager' }) } }), /containerName/],
  ])('refuses what cannot work (%#)', (make, error) => {
    expect(make).toThrow(error);
  });
});

describe('kueue', () => {
  const render = (config, metrics) => {
    const found = synth(working({ metrics: { flags: MetricsFlags.kueue({ config }), ...metrics } }).chart);
    const { template } = found.one('Deployment').spec;
    return { found, template, file: load(found.one('ConfigMap').data['controller_manager_config.yaml']) };
  };

  test('merges into a copy of the config, mounts it, and keeps the namespace label', () => {
    const config = Object.freeze({ namespace: 'on', metrics: Object.freeze({ enableClusterQueueResources: true }) });
    const { found, file } = render(config, { port: 9090 });
    expect(file).toMatchObject({
      kind: 'Configuration',
      namespace: 'on',
      metrics: { enableClusterQueueResources: true, bindAddress: ':9090' },
    });
    expect(found.container.args).toEqual([`--config=${found.container.volumeMounts[0].mountPath}`]);
    expect([found.endpoint.honorLabels, found.verdicts, found.report.findings]).toEqual([true, ['up'], []]);
  });

  test('the pods roll when, and only when, the file changes', () => {
    expect(render({ a: 1 }).template).toEqual(render({ a: 1 }).template);
    expect(render({ a: 1 }).template.metadata).not.toEqual(render({ a: 2 }).template.metadata);
  });

  test('a selector alone does not switch LocalQueue series off', () => {
    const block = (localQueueMetrics) => render({ metrics: { localQueueMetrics } }).file.metrics.localQueueMetrics;
    expect([block({ localQueueSelector: {} }).enable, block({ enable: false }).enable]).toEqual([true, false]);
  });

  test('an address flag beside the file is refused', () => {
    const controller = { container: { image, args: ['--metrics-bind-address=:1'] } };
    expect(() => working({ metrics: { flags: MetricsFlags.kueue() }, controller })).toThrow(/given twice/);
  });

  test('verified TLS turns its own certificates off', () => {
    expect(render({}, { tls: MetricsTls.certManager() }).file.internalCertManagement).toEqual({ enable: false });
  });

  test.each([
    [{ metrics: { bindAddress: ':1' } }, {}, /bindAddress is ":1", but metrics gives :8443; remove it/],
    [{ internalCertManagement: { enable: false } }, {}, /exits without a metrics certificate; set tls/],
    [{ internalCertManagement: { enable: true } }, { tls: MetricsTls.certManager() }, /would ignore tls/],
    [{ apiVersion: 'v1' }, {}, /is not an API version of Kueue/],
    ['a: 1', {}, /pass the parsed configuration/],
  ])('refuses %j', (config, metrics, error) => {
    expect(() => render(config, metrics)).toThrow(error);
  });
});

test.each([
  [{}, /exactly one flag must set the port/],
  [{ address: 'a', port: 'p' }, /exactly one flag must set the port/],
  [{ address: 'a=b' }, /address "a=b" is not valid/],
  [{ address: 'a', certFile: 'c' }, /set both/],
  [{ port: 'p', host: 'p' }, /--p is given for two settings/],
  [{ port: 'p', certMountPath: 'c' }, /use an absolute path/],
])('custom refuses %j', (options, error) => {
  expect(() => MetricsFlags.custom(options)).toThrow(error);
});
