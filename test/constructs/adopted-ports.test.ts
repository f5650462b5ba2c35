/** Adoption leaves the app's own traffic alone. */
import { MetricsAuth, MetricsFlags, MetricsService, MetricsTarget, Scrape } from 'cdk8s-scrape';
import { Construct } from 'constructs';
import { describe, expect, test } from 'vitest';
import { add, foreignDeployment, KPS, newChart, stderr, synth } from './support';

const none = MetricsFlags.none();
const kubebuilder = MetricsFlags.kubebuilder();
const port = (name, containerPort) => ({ name, containerPort });
const probe = (port, scheme) => ({ livenessProbe: { httpGet: { path: '/', port, scheme } } });
const service = (targetPort, selector = { app: 'theirs' }) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'front' },
  spec: { selector, ports: [{ name: 'front', port: 80, targetPort }] },
});
const FLAGGED = { args: ['--metrics-bind-address=:8080'] };

function adopt(container, metrics, ...later) {
  const chart = newChart();
  const target = MetricsTarget.adopt(chart, 'target', { workload: add(chart, foreignDeployment(container)), metrics });
  new Scrape(chart, 'scrape', { target, collectors: [KPS] });
  for (const manifest of later) add(chart, manifest);
  return synth(chart);
}

describe('a port that no flag moves stays', () => {
  test.each([
    ['the one named metrics', { ports: [port('metrics', 9121)] }, { flags: none }],
    ["the app's own", { ports: [port('http', 3000)], ...probe('http') }, { flags: none, portName: 'http' }],
    [
      "the app's own, under a flag that is not there",
      { ports: [port('http', 3000)] },
      { flags: MetricsFlags.custom({ port: 'p' }), portName: 'http' },
    ],
    ['one that a probe calls', { ...FLAGGED, ports: [port('metrics', 8080)], ...probe(8080) }, { flags: kubebuilder }],
    ['one on the host', { ...FLAGGED, ports: [{ ...port('metrics', 8080), hostPort: 8080 }] }, { flags: kubebuilder }],
  ])('%s', (_, container, metrics) => {
    const found = adopt(container, metrics);
    expect([found.container.ports, found.container.livenessProbe]).toEqual([container.ports, container.livenessProbe]);
    expect(found.report.scrapes).toMatchObject([
      { verdict: 'up', targets: [{ port: container.ports[0].containerPort }] },
    ]);
  });

  test('one that a ConfigMap gives, and that a probe calls', () => {
    const chart = newChart();
    add(chart, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data: { PORT: '9999' } });
    const container = { args: ['--metrics-bind-address=:$(PORT)'], envFrom: [{ configMapRef: { name: 'settings' } }] };
    const workload = add(chart, foreignDeployment({ ...container, ...probe(9999) }));
    expect(MetricsTarget.adopt(chart, 'target', { workload, metrics: { flags: kubebuilder } }).metrics.port).toBe(9999);
  });

  test('one that a probe calls, in an item of a list that does not say its kind', () => {
    const chart = newChart();
    const { apiVersion, kind, ...item } = foreignDeployment({ args: ['--metrics-bind-address=:9999'], ...probe(9999) });
    const workload = add(chart, { apiVersion, kind: `${kind}List`, metadata: { name: 'all' }, items: [item] });
    expect(MetricsTarget.adopt(chart, 'target', { workload, metrics: { flags: kubebuilder } }).metrics.port).toBe(9999);
  });

  test('another port is declared beside it', () => {
    const { container } = adopt({ ports: [port('metrics', 9121)] }, { flags: none, port: 9200 });
    expect(container.ports).toEqual([port('metrics', 9121), port('metrics-9200', 9200)]);
  });

  test('a probe over HTTP keeps the endpoint on HTTP', () => {
    expect(adopt({ ...FLAGGED, ...probe(8080) }, { flags: kubebuilder }).container.args).toContain(
      '--metrics-secure=false',
    );
  });
});

describe('a port that a Service leads to by number', () => {
  const after = (manifest, metrics = {}) => {
    const chart = newChart();
    const workload = add(chart, foreignDeployment(FLAGGED));
    add(new Construct(chart, 'services'), manifest);
    const target = MetricsTarget.adopt(chart, 'target', { workload, metrics: { flags: kubebuilder, ...metrics } });
    new Scrape(chart, 'scrape', { target, collectors: [KPS] });
    return synth(chart);
  };

  test('stays, and so does the Service', () => {
    const { one, container, verdicts } = after(service(8080));
    expect([one('Service', 'front').spec, verdicts]).toEqual([service(8080).spec, ['up']]);
    expect(container.args).toContain('--metrics-bind-address=:8080');
    expect(after(service(8080, { app: 'other' })).container.args).toContain('--metrics-bind-address=:8443');
  });

  test('is not moved on request either', () => {
    expect(() => after(service(8080), { port: 9443 })).toThrow(
      /leads to 8080, .*; set port: 8080 in metrics, or point/,
    );
  });
});

test("a server that may be the app's own stays, though a flag could move it", () => {
  const { container } = adopt({ args: ['--port=3000'] }, { flags: MetricsFlags.custom({ port: 'port' }) });
  expect(container.args).toEqual(['--port=3000']);
});

describe('a port that a flag moves takes its callers along', () => {
  test('a Service that names it', () => {
    const { one, container } = adopt(
      { ...FLAGGED, ports: [port('prom', 8080)] },
      { flags: kubebuilder },
      service('prom'),
    );
    expect([one('Service', 'front').spec, container.ports]).toEqual([service('prom').spec, [port('prom', 8443)]]);
  });

  test('a probe, when the user asks for another port', () => {
    const metrics = { flags: MetricsFlags.kubeComponent(), port: 8443 };
    const { container } = adopt({ args: ['--secure-port=10259'], ...probe(10259, 'HTTPS') }, metrics);
    expect(container.livenessProbe.httpGet.port).toBe(8443);
  });

  test('a port that a variable gives', () => {
    const env = [{ name: 'PORT', value: '8080' }];
    const container = { args: ['--metrics-bind-address=:$(PORT)'], env, ports: [port('prom', 8080)] };
    expect(adopt(container, { flags: kubebuilder }).container.ports).toEqual([port('prom', 8443)]);
  });
});

test.each([
  [
    { ports: [port('http', 3000)] },
    { flags: none, portName: 'http', port: 9000 },
    [],
    /no flag can move that port to 9000/,
  ],
  [{ ...FLAGGED, ...probe(8080) }, { flags: kubebuilder, secure: true }, [], /a probe calls port 8080, with HTTP/],
  [
    probe(8080),
    { flags: kubebuilder, secure: false },
    [],
    /a probe calls port 8080, so another server already uses that port/,
  ],
  [
    { ...FLAGGED, ...probe(8080) },
    { flags: MetricsFlags.kubeRbacProxy({ image: 'a' }) },
    [],
    /would listen only on loopback/,
  ],
  [FLAGGED, { flags: kubebuilder }, [service(8080)], /Service front leads to 8080, .*; set port: 8080 in metrics/],
  [
    { ...FLAGGED, ports: [port('prom', 8080)] },
    { flags: kubebuilder, portName: 'new' },
    [service('prom')],
    /set portName: 'prom'/,
  ],
])('it refuses what would break the app (%#)', (container, metrics, later, error) => {
  expect(() => adopt(container, metrics, ...later)).toThrow(error);
});

test('with no flags given and none shown, the scrape is unknown and says why', () => {
  expect(adopt({ ports: [port('http', 80)] }, undefined).verdicts).toEqual(['unknown']);
  expect(stderr.text).toMatch(/warning dialect-guessed.*ServiceAccount\/ops\/their-account.*MetricsFlags.none/s);
  expect(adopt({ args: ['--leader-elect'] }, undefined).verdicts).toEqual(['up']);
});

test('an open proxy loses --allow-paths, and keeps the paths that were open', () => {
  const argsAfter = (flag) => {
    const manifest = foreignDeployment();
    manifest.spec.template.spec.containers.push({ name: 'kube-rbac-proxy', image: 'a', args: [flag] });
    const chart = newChart();
    const metrics = { flags: MetricsFlags.kubeRbacProxy({ image: 'a' }), auth: MetricsAuth.NONE };
    const target = MetricsTarget.adopt(chart, 'target', { workload: add(chart, manifest), metrics });
    new Scrape(chart, 'scrape', { target, collectors: [KPS] });
    return synth(chart).pod.containers[1].args.filter((word) => word.includes('-paths'));
  };
  expect(argsAfter('--allow-paths=/metrics')).toEqual(['--ignore-paths=/metrics']);
  expect(argsAfter('--ignore-paths=/healthz')).toEqual(['--ignore-paths=/healthz,/metrics']);
});

describe('MetricsService.adopt', () => {
  const metadata = { name: 'front', namespace: 'ops' };
  const adoptFrom = (chart, workload, source) => {
    const target = MetricsTarget.adopt(chart, 'target', { workload, metrics: { flags: kubebuilder } });
    new Scrape(chart, 'scrape', {
      service: MetricsService.adopt(chart, 'service', { service: source, target }),
      collectors: [KPS],
    });
    return synth(chart);
  };

  test('finds a Service and a workload in a List', () => {
    const chart = newChart();
    const items = [foreignDeployment(FLAGGED, {}, { namespace: 'ops' }), { ...service(8080), metadata }];
    const list = add(chart, { apiVersion: 'v1', kind: 'List', metadata: { name: 'all' }, items });
    const { one, verdicts } = adoptFrom(chart, list, list);
    expect([one('List').items[1].spec.ports[0].targetPort, verdicts]).toEqual([8080, ['up']]);
  });

  test('says that a Service has no selector, and asks for no second monitor', () => {
    const chart = newChart();
    const { report } = adoptFrom(chart, add(chart, foreignDeployment()), add(chart, service('metrics', {})));
    expect(report.findings).toMatchObject([
      { rule: 'service-without-pods', message: expect.stringMatching(/no selector/) },
    ]);
  });
});
