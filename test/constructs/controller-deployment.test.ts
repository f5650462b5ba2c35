import { ApiObject, Duration, JsonPatch, Lazy } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { ControllerDeployment, MetricsAuth, MetricsFlags, Scrape } from 'cdk8s-scrape';
import { Construct } from 'constructs';
import { describe, expect, test } from 'vitest';
import { controllerIn, KPS, newChart, synth, working } from './support';

const image = 'example/controller:v1';

describe('defaults', () => {
  test('one replica, modest requests, a mounted token and the restricted standard on every container', () => {
    const { chart, controller } = working({
      controller: { containers: [{ name: 'side', image }], initContainers: [{ image }] },
    });
    controller.addContainer({ name: 'late', image });
    const { one, pod } = synth(chart);
    expect(one('Deployment').spec).toMatchObject({
      replicas: 1,
      selector: { matchLabels: { 'app.kubernetes.io/name': 'ctl' } },
    });
    expect(pod).toMatchObject({ serviceAccountName: 'ctl', automountServiceAccountToken: true });
    expect(pod.containers.map(({ name }) => name)).toEqual(['manager', 'side', 'late']);
    for (const container of [...pod.containers, ...pod.initContainers]) {
      expect(container).toMatchObject({
        imagePullPolicy: 'IfNotPresent',
        resources: { requests: { cpu: '10m', memory: '64Mi' } },
        securityContext: {
          runAsNonRoot: true,
          allowPrivilegeEscalation: false,
          capabilities: { drop: ['ALL'] },
          seccompProfile: { type: 'RuntimeDefault' },
        },
      });
      expect(container.livenessProbe ?? container.readinessProbe ?? container.startupProbe).toBeUndefined();
    }
  });

  test('an added capability keeps the others dropped', () => {
    const securityContext = { user: 7, capabilities: { add: [kplus.Capability.NET_BIND_SERVICE] } };
    const { container } = synth(working({ controller: { container: { image, securityContext } } }).chart);
    expect(container.securityContext).toMatchObject({
      runAsUser: 7,
      capabilities: { add: ['NET_BIND_SERVICE'], drop: ['ALL'] },
    });
  });

  test.each([
    [MetricsFlags.kubebuilder(), '--health-probe-bind-address=:9000'],
    [MetricsFlags.kserveLlmisvc(), '--health-probe-addr=:9000'],
  ])('health probes set the flag that serves them (%#)', (flags, flag) => {
    const { container } = synth(working({ metrics: { flags }, controller: { healthProbes: { port: 9000 } } }).chart);
    expect(container.args).toContain(flag);
    expect(container.livenessProbe.httpGet).toEqual({ path: '/healthz', port: 9000, scheme: 'HTTP' });
    expect(container.readinessProbe.httpGet).toEqual({ path: '/readyz', port: 9000, scheme: 'HTTP' });
  });

  test("a component's probes use its secure port", () => {
    const metrics = { flags: MetricsFlags.kubeComponent(), port: 10259 };
    const { container } = synth(working({ metrics, controller: { healthProbes: {} } }).chart);
    expect(container.livenessProbe.httpGet).toEqual({ path: '/healthz', port: 10259, scheme: 'HTTPS' });
  });
});

describe('one description', () => {
  test('secure changes flags, port, scheme, token and RBAC together, and renames nothing', () => {
    const [secure, plain] = [true, false].map((secure) => synth(working({ metrics: { secure } }).chart));
    expect(secure.container.args).toEqual(['--metrics-bind-address=:8443', '--metrics-secure=true']);
    expect(plain.container.args).toEqual(['--metrics-bind-address=:8080', '--metrics-secure=false']);
    expect(secure.container.ports).toEqual([{ name: 'metrics', containerPort: 8443 }]);
    expect(plain.container.ports).toEqual([{ name: 'metrics', containerPort: 8080 }]);
    const shared = { port: 'metrics', path: '/metrics' };
    expect(secure.endpoint).toEqual({
      ...shared,
      scheme: 'https',
      authorization: { type: 'Bearer', credentials: { name: 'ctl-metrics-reader-token', key: 'token' } },
      tlsConfig: { insecureSkipVerify: true },
    });
    expect(plain.endpoint).toEqual({ ...shared, scheme: 'http' });
    expect(secure.ids.filter((id) => !/^ClusterRole|-reader/.test(id))).toEqual(plain.ids);
    expect(secure.all('ClusterRoleBinding')).toHaveLength(2);
    expect([secure.verdicts, plain.verdicts]).toEqual([['up'], ['up']]);
  });

  test('moving a named controller changes no byte', () => {
    const yamlAt = (...path) => {
      const chart = newChart();
      const scope = path.reduce((parent, id) => new Construct(parent, id), chart);
      const target = controllerIn(scope, {}, { spread: true, isolate: false }, path.join('') || 'top');
      new Scrape(scope, 'scrape', { target, collectors: [KPS] });
      new kplus.Service(scope, 'other', { metadata: { name: 'other' }, selector: target, ports: [{ port: 80 }] });
      return chart.node.root.synthYaml();
    };
    expect(yamlAt('a', 'b')).toBe(yamlAt());
  });

  test('an unnamed controller scrapes', () => {
    expect(synth(working({ controller: { metadata: undefined } }).chart).verdicts).toEqual(['up']);
  });

  test.each([
    [{ args: ['serve', '--v=2'] }, { args: ['serve', '--metrics-bind-address=:8080', '--v=2'] }],
    [{ args: ['--v=2', '--', 'rest'] }, { args: ['--metrics-bind-address=:8080', '--v=2', '--', 'rest'] }],
    [{ command: ['/m', '--v=2'] }, { command: ['/m', '--metrics-bind-address=:8080', '--v=2'] }],
    [
      { command: ['tini', '-g', '--', '/m'] },
      { command: ['tini', '-g', '--', '/m'], args: ['--metrics-bind-address=:8080'] },
    ],
  ])('flags go where the program reads them: %j', (given, expected) => {
    const { container } = synth(
      working({ metrics: { flags: MetricsFlags.karmada() }, controller: { container: { image, ...given } } }).chart,
    );
    expect({ command: container.command, args: container.args }).toEqual(expected);
  });

  test('a Lazy argument is kept', () => {
    const args = [Lazy.any({ produce: () => '--late=1' })];
    expect(synth(working({ controller: { container: { image, args } } }).chart).container.args).toContain('--late=1');
  });
});

describe('it is still a cdk8s-plus Deployment', () => {
  test('a Service selects its pods and sees its ports', () => {
    const { chart, controller } = working();
    controller.exposeViaService({ name: 'exposed' });
    const { one } = synth(chart);
    expect(one('Service', 'exposed').spec).toMatchObject({ ports: [{ name: 'metrics', port: 8443 }] });
    expect(one('Service', 'exposed').spec.selector).toEqual(one('Deployment').spec.template.metadata.labels);
  });

  test('select labels the pods', () => {
    const { chart, controller } = working();
    controller.select(kplus.LabelSelector.of({ labels: { tier: 'a' } }));
    const { spec } = synth(chart).one('Deployment');
    expect(spec.template.metadata.labels).toEqual({ 'app.kubernetes.io/name': 'ctl', tier: 'a' });
    expect(spec.selector.matchLabels).toEqual(spec.template.metadata.labels);
  });

  test('a role binds it with its namespace', () => {
    const { chart, controller } = working();
    new kplus.Role(chart, 'role').bind(controller);
    expect(synth(chart).one('RoleBinding').subjects).toMatchObject([{ name: 'ctl', namespace: 'ops' }]);
  });

  test('an autoscaler owns the replicas', () => {
    const { chart, controller } = working();
    new kplus.HorizontalPodAutoscaler(chart, 'hpa', { target: controller, maxReplicas: 3 });
    expect(synth(chart).one('Deployment').spec.replicas).toBeUndefined();
  });

  test('spread gives two terms however often it is rendered', () => {
    const { chart } = working({ controller: { spread: true } });
    synth(chart);
    expect(synth(chart).pod.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution).toHaveLength(2);
  });

  test('isolate writes a policy with a stable name', () => {
    const chart = newChart();
    controllerIn(chart, {}, { isolate: true });
    expect(synth(chart).one('NetworkPolicy', 'ctl-deny-all').spec.policyTypes.sort()).toEqual(['Egress', 'Ingress']);
  });

  test('a given ServiceAccount gets the review rights', () => {
    const chart = newChart();
    controllerIn(chart, {}, { serviceAccount: kplus.ServiceAccount.fromServiceAccountName(chart, 'sa', 'mine') });
    const { all, one, pod } = synth(chart);
    expect([all('ServiceAccount'), pod.serviceAccountName]).toEqual([[], 'mine']);
    expect(one('ClusterRoleBinding').subjects).toEqual([{ kind: 'ServiceAccount', name: 'mine', namespace: 'ops' }]);
  });

  test('patches and later mounts apply', () => {
    const { chart, controller } = working({ controller: { minReady: Duration.seconds(3) } });
    controller.container.mount('/tmp', kplus.Volume.fromEmptyDir(chart, 'tmp', 'tmp'));
    ApiObject.of(controller).addJsonPatch(JsonPatch.add('/spec/paused', true));
    const { one, container } = synth(chart);
    expect(one('Deployment').spec).toMatchObject({ paused: true, minReadySeconds: 3 });
    expect(container.volumeMounts).toEqual([{ name: 'tmp', mountPath: '/tmp' }]);
  });
});

describe('addEndpoint', () => {
  test('gives a further target, with names of its own and one set of review rights', () => {
    const { chart, controller } = working({ controller: { containers: [{ name: 'exporter', image }] } });
    const flags = MetricsFlags.custom({ port: 'web.port', secure: 'web.tls' });
    for (const target of [
      controller.addEndpoint('app', { port: 9090 }),
      controller.addEndpoint('side', { flags, port: 9091, containerName: 'exporter' }),
    ]) {
      new Scrape(chart, target.node.id, { target, collectors: [KPS] });
    }
    const { pod, all, verdicts } = synth(chart);
    expect(pod.containers.map(({ ports }) => ports.map(({ name }) => name))).toEqual([['metrics', 'app'], ['side']]);
    expect(pod.containers[1].args).toEqual(['--web.port=9091', '--web.tls=true']);
    expect(all('Service').map(({ metadata }) => metadata.name)).toEqual([
      'ctl-metrics',
      'ctl-app-metrics',
      'ctl-side-metrics',
    ]);
    expect(all('ClusterRole').filter(({ metadata }) => metadata.name.endsWith('-auth'))).toHaveLength(1);
    expect(verdicts).toEqual(['up', 'up', 'up']);
  });

  test.each([
    [{ port: 8443 }, /port 8443 \(more\) collides with port 8443 \(metrics\)/],
    [{ portName: 'metrics' }, /collides with port 8443 \(metrics\)/],
    [{ flags: MetricsFlags.kubebuilder(), port: 9000 }, /--metrics-bind-address of container manager already sets up/],
    [{ containerName: 'nope' }, /no container nope; set containerName to one of manager/],
  ])('refuses a clash (%#)', (metrics, error) => {
    expect(() => working().controller.addEndpoint('more', metrics)).toThrow(error);
  });
});

describe('errors name the construct, the value and the fix', () => {
  const container = (more) => ({ container: { image, ...more } });
  test.each([
    [{ port: 99999 }, {}, /metrics port 99999 is not valid; use a whole number/],
    [{ port: '8443' }, {}, /metrics port "8443" is not valid/],
    [{ portName: 'Metrics_Port' }, {}, /portName "Metrics_Port" is not valid; use at most 15/],
    [{ path: 'metrics' }, {}, /path "metrics" is not valid; use a path that starts with/],
    [{ path: '/a?b=1' }, {}, /a query goes in params/],
    [{ path: '/*' }, {}, /path "\/\*" is not valid/],
    [{ flags: MetricsFlags.karmada(), path: '/x' }, {}, /serves nothing at \/x; set path to \/metrics/],
    [{ bindAddress: '127.0.0.1' }, {}, /127.0.0.1 is loopback.*; remove it, or put MetricsFlags.kubeRbacProxy/],
    [{ bindAddress: 'localhost' }, {}, /localhost is loopback/],
    [{ bindAddress: '::1' }, {}, /::1 is loopback/],
    [{ bindAddress: ':8443' }, {}, /bindAddress ":8443" is not valid; use .* no port/],
    [{ flags: MetricsFlags.none(), bindAddress: '$(POD_IP)' }, {}, /cannot pass bindAddress/],
    [{ secure: false, auth: MetricsAuth.TOKEN }, {}, /a token would travel over HTTP/],
    [{ secure: 'false' }, {}, /secure "false" is not valid; use one of true, false/],
    [{ auth: MetricsAuth.NONE }, {}, /kubebuilder\(\) cannot serve HTTPS with no auth; use/],
    [{ flags: MetricsFlags.karmada(), secure: true }, {}, /karmada\(\) cannot serve HTTPS/],
    [{ flags: MetricsFlags.kueue(), secure: false }, {}, /kueue\(\) cannot serve plain HTTP/],
    [{ flags: 'kubebuilder' }, {}, /flags is "kubebuilder"; pass a value such as/],
    [{}, container({ args: ['--metrics-bind-address=:9'] }), /--metrics-bind-address is given twice.*; remove it/],
    [{}, container({ command: ['/m', '-metrics-secure'] }), /--metrics-secure is given twice/],
    [{}, container({ ports: [{ number: 8443 }] }), /already has port 8443; remove the container's port/],
    [{}, container({ portNumber: 8443 }), /already has port 8443/],
    [{}, container({ ports: [{ name: 'metrics', number: 1 }] }), /already has port 1 \(metrics\)/],
    [{}, container({ ports: [{ number: 0 }] }), /container port 0 is not valid/],
    [{}, container({ command: ['sh', '-c', '/m'] }), /runs a shell script.*; run the program directly/],
    [{}, { containers: [{ image, name: 's', ports: [{ number: 8443 }] }] }, /container s already has port 8443/],
    [{}, { containers: [{ image, name: 'manager' }] }, /two containers are named manager/],
    [{}, { container: undefined }, /no container is given; set container/],
    [{}, { container: {} }, /has no image/],
    [{}, { metadata: { name: 'My App' } }, /name "My App" is not valid/],
    [{}, { selectorLabels: {} }, /selectorLabels is empty/],
    [{}, { selectorLabels: { on: true } }, /value of on true is not valid/],
    [{}, { podMetadata: { labels: { 'app.kubernetes.io/name': 'x' } } }, /the selector needs ctl/],
    [{}, { automountServiceAccountToken: false }, /needs its token to serve metrics; remove that prop/],
    [{ port: 8081 }, { healthProbes: {} }, /port 8081 is given to both healthProbes and metrics/],
    [{}, { ...container({ args: ['--health-probe-bind-address=:1'] }), healthProbes: {} }, /given twice/],
  ])('%j %j', (metrics, props, error) => {
    const make = () => controllerIn(newChart(), metrics, props);
    expect(make).toThrow(error);
    expect(make).toThrow(/^chart\/controller: /);
  });

  test('token auth needs a namespace, and plain HTTP does not', () => {
    expect(() => controllerIn(newChart({}))).toThrow(/namespace is unknown; set namespace on the chart/);
    const chart = newChart({});
    new Scrape(chart, 'scrape', { target: controllerIn(chart, { secure: false }), collectors: [KPS] });
    const { objects, verdicts } = synth(chart);
    expect([objects.filter(({ metadata }) => metadata.namespace), verdicts]).toEqual([[], ['up']]);
  });

  test('two controllers of one name', () => {
    const { chart } = working();
    expect(() => controllerIn(chart, {}, {}, 'second')).toThrow(
      /^chart\/second: Deployment ctl is already made by chart\/controller/,
    );
  });

  test('a value cannot move the cursor', () => {
    expect(
      () => new ControllerDeployment(newChart(), 'c', { container: { image }, metrics: { portName: '\u009b2J' } }),
    ).toThrow('"\\u009b2J"');
  });
});
