import { ApiObject } from 'cdk8s';
import * as kplus33 from 'cdk8s-plus-33';
import {
  MetricsFlags,
  MetricsReaderRBAC,
  MetricsService,
  MetricsTarget,
  MetricsTls,
  PodMonitor,
  Scrape,
  ScrapeCheck,
  ScrapeCredentials,
  ScrapeVia,
} from 'cdk8s-scrape';
import { Construct } from 'constructs';
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { add, foreignDeployment, KPS, newChart, synth } from './support';

function adopted(manifest, props = {}, chart = newChart()) {
  const metrics = { flags: MetricsFlags.kubebuilder(), ...props.metrics };
  const target = MetricsTarget.adopt(chart, 'adopted', { workload: add(chart, manifest), ...props, metrics });
  return { chart, target };
}

function scraped(manifest, props, chart) {
  const found = adopted(manifest, props, chart);
  new Scrape(found.chart, 'scrape', { target: found.target, collectors: [KPS] });
  return synth(found.chart);
}

describe('MetricsTarget.adopt', () => {
  test.each(['Deployment', 'StatefulSet', 'DaemonSet'])('changes the wiring of a %s and nothing else', (kind) => {
    const original = () => ({
      ...foreignDeployment(
        {
          args: ['--v=2', '--metrics-bind-address', '127.0.0.1:8080', '--metrics-secure', 'false'],
          ports: [{ name: 'webhook', containerPort: 9443 }],
        },
        { automountServiceAccountToken: false },
        { namespace: 'ops' },
      ),
      kind,
    });
    const { one, verdicts } = scraped(original());
    const expected = original();
    const pod = expected.spec.template.spec;
    expected.metadata.annotations = { 'cdk8s-scrape/dialect': expect.stringContaining('kubebuilder') };
    pod.automountServiceAccountToken = true;
    pod.containers[0].args = ['--v=2', '--metrics-bind-address=:8443', '--metrics-secure=true'];
    pod.containers[0].ports.push({ name: 'metrics', containerPort: 8443 });
    expect(one(kind)).toEqual(expected);
    expect(one('ClusterRoleBinding', 'ops.theirs-metrics-auth').subjects).toMatchObject([{ name: 'their-account' }]);
    expect([one('Service').spec.selector, verdicts]).toEqual([{ app: 'theirs' }, ['up']]);
  });

  test('replaces flags in the command, and every repeat', () => {
    const container = { command: ['/m', '-metrics-bind-address=:1'], args: ['--metrics-bind-address=:2', '--v=2'] };
    expect(
      scraped(foreignDeployment(container), { metrics: { flags: MetricsFlags.karmada() } }).container,
    ).toMatchObject({
      command: ['/m', '--metrics-bind-address=:8080'],
      args: ['--v=2'],
    });
  });

  test.each([
    ['bash -e run.sh', 'bash -e run.sh NEW'],
    ['bash -o pipefail run.sh -config a.yaml', 'bash -o pipefail run.sh NEW -config a.yaml'],
    ['tini -- python3 -u main.py --v=2', 'tini -- python3 -u main.py --v=2 NEW'],
    ['java -Xmx1g -cp lib Main', 'java -Xmx1g -cp lib Main NEW'],
    ['/manager --v=2', '/manager NEW --v=2'],
  ])('gives a new flag to the program, and not to what runs it: %s', (given, expected) => {
    const metrics = { flags: MetricsFlags.custom({ address: 'listen' }), port: 9000 };
    const { command, args = [] } = scraped(foreignDeployment({ command: given.split(' ') }), { metrics }).container;
    expect([...command, ...args].join(' ')).toBe(expected.replace('NEW', '--listen=:9000'));
  });

  test('mounts no token where the dialect needs none', () => {
    const manifest = foreignDeployment({}, { automountServiceAccountToken: false });
    expect(scraped(manifest, { metrics: { flags: MetricsFlags.karmada() } }).pod.automountServiceAccountToken).toBe(
      false,
    );
  });

  test.each([
    [{ ports: [{ containerPort: 8443, protocol: 'TCP' }] }, { name: 'metrics', containerPort: 8443, protocol: 'TCP' }],
    [{ ports: [{ name: 'https', containerPort: 8443 }] }, { name: 'https', containerPort: 8443 }],
    [{ ports: [{ name: 'metrics', containerPort: 8080 }] }, { name: 'metrics', containerPort: 8443 }],
    [
      { args: ['--metrics-bind-address=:8080'], ports: [{ name: 'prom', containerPort: 8080 }] },
      { name: 'prom', containerPort: 8443 },
    ],
  ])('keeps the name of the metrics port: %j', (container, port) => {
    const found = scraped(foreignDeployment(container));
    expect([found.container.ports, found.verdicts]).toEqual([[port], ['up']]);
  });

  test('a component keeps the port that its probes use', () => {
    const found = scraped(foreignDeployment({ args: ['--secure-port=10259'] }), {
      metrics: { flags: MetricsFlags.kubeComponent() },
    });
    expect(found.container.ports).toEqual([{ name: 'metrics', containerPort: 10259 }]);
  });

  test('verified TLS replaces the old certificate flags and mount', () => {
    const mountPath = '/tmp/k8s-metrics-server/metrics-certs';
    const container = { args: ['--metrics-cert-name=old.crt'], volumeMounts: [{ name: 'old', mountPath }] };
    const found = scraped(foreignDeployment(container, { volumes: [{ name: 'old', emptyDir: {} }] }), {
      metrics: { tls: MetricsTls.certManager() },
    });
    expect(found.container.args.join()).not.toContain('old.crt');
    expect([found.container.volumeMounts, found.verdicts]).toEqual([
      [{ name: 'metrics-certs', mountPath, readOnly: true }],
      ['up'],
    ]);
  });

  test('a proxy is added once, and takes the port name over', () => {
    const metrics = { flags: MetricsFlags.kubeRbacProxy({ image: 'example/proxy:v2' }) };
    const bare = foreignDeployment({ ports: [{ name: 'metrics', containerPort: 8080 }] });
    const proxied = foreignDeployment();
    proxied.spec.template.spec.containers.push({
      name: 'kube-rbac-proxy',
      image: 'old',
      args: ['--upstream=http://127.0.0.1:1/', '--v=0'],
      ports: [{ name: 'https', containerPort: 8443 }],
    });
    for (const [manifest, name] of [
      [bare, 'metrics'],
      [proxied, 'https'],
    ]) {
      const { pod, verdicts } = scraped(manifest, { metrics });
      expect(pod.containers.map(({ image, ports }) => [image, ports ?? []])).toEqual([
        ['example/theirs:v1', []],
        ['example/proxy:v2', [{ name, containerPort: 8443 }]],
      ]);
      expect(verdicts).toEqual(['up']);
    }
  });

  test("Kueue's own settings are kept, or the error says that they would be lost", () => {
    const container = {
      args: ['--config=/etc/kueue/config.yaml'],
      volumeMounts: [{ name: 'config', mountPath: '/etc/kueue' }],
    };
    const manifest = () =>
      foreignDeployment(container, { volumes: [{ name: 'config', configMap: { name: 'settings' } }] });
    const metrics = { flags: MetricsFlags.kueue() };
    expect(() => adopted(manifest(), { metrics })).toThrow(/settings would be lost; pass them/);
    const chart = newChart();
    const text =
      'apiVersion: config.kueue.x-k8s.io/v1beta1\nmetrics: {bindAddress: ":1"}\nwaitForPodsReady: {enable: true}';
    add(chart, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data: { 'config.yaml': text } });
    const { one, verdicts } = scraped(manifest(), { metrics }, chart);
    expect(load(one('ConfigMap', 'theirs-config').data['controller_manager_config.yaml'])).toMatchObject({
      apiVersion: 'config.kueue.x-k8s.io/v1beta1',
      metrics: { bindAddress: ':8443' },
      waitForPodsReady: { enable: true },
    });
    expect(verdicts).toEqual(['up']);
  });

  const renamed = { name: 'settings', items: [{ key: 'config.yaml', path: 'sub/kueue.yaml' }] };

  test.each([
    [
      'a projected volume',
      { args: ['--config=/etc/kueue/config.yaml'] },
      {
        projected: {
          sources: [{ secret: { name: 'a' } }, { configMap: { name: 'b' } }, { configMap: { name: 'settings' } }],
        },
      },
    ],
    ['a folder inside a volume', { args: ['--config=/etc/kueue/sub/kueue.yaml'] }, { configMap: renamed }],
    [
      'the working directory',
      { args: ['--config=config.yaml'], workingDir: '/etc/kueue' },
      { configMap: { name: 'settings' } },
    ],
  ])("Kueue's own settings are found in %s", (_, container, source) => {
    const chart = newChart();
    const data = { 'config.yaml': 'waitForPodsReady: {enable: true}' };
    add(chart, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data });
    const manifest = foreignDeployment(
      { ...container, volumeMounts: [{ name: 'config', mountPath: '/etc/kueue' }] },
      { volumes: [{ name: 'config', ...source }] },
    );
    const { one } = scraped(manifest, { metrics: { flags: MetricsFlags.kueue() } }, chart);
    const config = load(one('ConfigMap', 'theirs-config').data['controller_manager_config.yaml']);
    expect(config.waitForPodsReady).toEqual({ enable: true });
  });

  test('a workload with no namespace is told one, and is not given one', () => {
    expect(() => adopted(foreignDeployment(), {}, newChart({}))).toThrow(/pass it to Scrape, adopt/);
    const { one, verdicts } = scraped(foreignDeployment(), { namespace: 'later' }, newChart({}));
    expect([one('Deployment').metadata.namespace, one('Service').metadata.namespace, verdicts]).toEqual([
      undefined,
      'later',
      ['up'],
    ]);
  });

  test('a selector of expressions gives the labels that the pods have', () => {
    const manifest = foreignDeployment();
    manifest.spec.selector = { matchExpressions: [{ key: 'app', operator: 'In', values: ['theirs', 'x'] }] };
    expect(adopted(manifest).target.metrics.podLabels).toEqual({ app: 'theirs' });
  });

  test('a second adoption is a second endpoint', () => {
    const chart = newChart();
    const workload = add(chart, foreignDeployment());
    for (const [id, metrics] of [
      ['a', { flags: MetricsFlags.kubebuilder() }],
      ['b', { flags: MetricsFlags.none(), portName: 'app' }],
    ]) {
      new Scrape(chart, `${id}-scrape`, {
        target: MetricsTarget.adopt(chart, id, { workload, metrics }),
        collectors: [KPS],
      });
    }
    const { all, verdicts } = synth(chart);
    expect([all('Service').map(({ metadata }) => metadata.name), verdicts]).toEqual([
      ['theirs-metrics', 'theirs-app-metrics'],
      ['up', 'up'],
    ]);
  });

  test.each([kplus33.Deployment, kplus33.DaemonSet])(
    'takes a cdk8s-plus-33 workload, and loses no field of it (%#)',
    (Workload) => {
      const build = (isAdopted) => {
        const chart = newChart();
        const workload = new Workload(chart, 'w', {
          spread: true,
          containers: [{ name: 'manager', image: 'a', portNumber: 80 }],
        });
        if (isAdopted)
          new Scrape(chart, 's', { target: MetricsTarget.adopt(chart, 'a', { workload }), collectors: [KPS] });
        const found = synth(chart);
        return { spec: found.objects[0].spec, verdicts: found.verdicts };
      };
      const [before, after] = [build(false), build(true)];
      const pod = before.spec.template.spec;
      pod.automountServiceAccountToken = true;
      pod.containers[0].args = ['--metrics-bind-address=:8443', '--metrics-secure=true'];
      pod.containers[0].ports.push({ name: 'metrics', containerPort: 8443 });
      expect(after).toEqual({ spec: before.spec, verdicts: ['up'] });
    },
  );

  const two = { containers: [{ name: 'a' }, { name: 'b', ports: [{ containerPort: 8443 }] }] };
  test.each([
    [foreignDeployment({}, two), {}, /several containers; set containerName to one of a, b/],
    [foreignDeployment({}, two), { containerName: 'a' }, /container b already has port 8443; set another port/],
    [foreignDeployment(), { containerName: 'x' }, /no container "x"/],
    [foreignDeployment(), { namespace: 'far' }, /namespace is far, but Deployment theirs is in ops/],
    [foreignDeployment(), { workloadName: 'x' }, /contains no .* named x; set workloadName to one of theirs/],
    [foreignDeployment(), { workload: {} }, /workload is an object; pass a Deployment/],
    [{ ...foreignDeployment(), kind: 'Job' }, {}, /contains no Deployment or StatefulSet or DaemonSet/],
    [foreignDeployment({ command: ['bash', '-ec', 'run'] }), {}, /runs a shell script/],
    [
      foreignDeployment({ ports: [{ name: 'https', containerPort: 8443 }] }),
      { metrics: { portName: 'm' } },
      /named https, and other objects may refer to that name/,
    ],
    [
      foreignDeployment({ args: ['--metrics-bind-address=:8080'], ports: [{ name: 'webhook', containerPort: 8443 }] }),
      {},
      /port 8443 is main's port webhook/,
    ],
  ])('refuses (%#)', (manifest, props, error) => {
    expect(() => adopted(manifest, props)).toThrow(error);
  });

  test('picks one workload of several by name', () => {
    const chart = newChart();
    const workload = new Construct(chart, 'release');
    for (const name of ['a', 'b']) add(workload, foreignDeployment({}, {}, { name }));
    expect(() => MetricsTarget.adopt(chart, 'x', { workload })).toThrow(
      /more than one .*; set workloadName to one of a, b/,
    );
    MetricsTarget.adopt(chart, 'y', { workload, workloadName: 'b', allowSharedAccount: true });
    expect(
      synth(chart)
        .all('Deployment')
        .map(({ spec }) => !!spec.template.spec.containers[0].args),
    ).toEqual([false, true]);
  });
});

describe('MetricsService.adopt', () => {
  const withService = (ports, props, container) => {
    const { chart, target } = adopted(foreignDeployment(container));
    const object = add(chart, {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: 'front' },
      spec: { selector: { version: '1' }, ports },
    });
    new Scrape(chart, 'scrape', {
      service: MetricsService.adopt(chart, 'service', { service: object, target, ...props }),
      collectors: [KPS],
    });
    return synth(chart);
  };
  const webhook = { name: 'hook', port: 443, targetPort: 9443 };

  test.each([
    [[{ port: 443, targetPort: 8443 }], { portName: 'https' }, {}, [{ name: 'https', port: 443, targetPort: 8443 }]],
    [
      [{ name: 'prom', port: 8080 }],
      {},
      { args: ['--metrics-bind-address=:8080'], ports: [{ containerPort: 8080, hostPort: 8080 }] },
      [{ name: 'prom', port: 8080 }],
    ],
    [[webhook], {}, {}, [webhook, { name: 'metrics', port: 8443, targetPort: 'metrics' }]],
  ])('wires %j', (ports, props, container, expected) => {
    const { one, verdicts } = withService(ports, props, container);
    expect([one('Service').spec, verdicts]).toEqual([{ selector: { version: '1' }, ports: expected }, ['up']]);
  });

  test.each([
    [[webhook], { port: 443 }, /port 443 \(hook\) leads to 9443, not to the metrics/],
    [[{ port: 443, targetPort: 9443 }], {}, /has no name and does not lead to the metrics/],
    [[{ name: 'a', port: 8443 }], { portName: 'b' }, /named a, and other objects may refer to that name/],
  ])('refuses %j with %j', (ports, props, error) => {
    expect(() => withService(ports, props)).toThrow(error);
  });

  test('takes a cdk8s-plus-33 Service, which a patch would rob of its named port', () => {
    const chart = newChart();
    const workload = new kplus33.Deployment(chart, 'w', { containers: [{ name: 'manager', image: 'a' }] });
    const theirs = new kplus33.Service(chart, 's', { selector: workload, ports: [{ port: 8443 }] });
    const target = MetricsTarget.adopt(chart, 'target', {
      workload,
      metrics: { tls: MetricsTls.openShiftServiceCa() },
    });
    new Scrape(chart, 'scrape', {
      service: MetricsService.adopt(chart, 'service', { service: theirs, target }),
      collectors: [KPS],
    });
    const { one, verdicts } = synth(chart);
    expect([one('Service').spec.ports, verdicts]).toMatchObject([[{ name: 'metrics', port: 8443 }], ['up']]);
  });

  test('a derived name that the chart already uses fails synthesis', () => {
    const chart = newChart();
    add(chart, { apiVersion: 'v1', kind: 'Service', metadata: { name: 'theirs-metrics' }, spec: {} });
    expect(() => scraped(foreignDeployment(), {}, chart)).toThrow(
      /Service theirs-metrics is also made by .*, or adopt the existing one/,
    );
  });
});

describe('fromAttributes', () => {
  const external = (metrics) => {
    const chart = newChart();
    return {
      chart,
      target: MetricsTarget.fromAttributes(chart, 'target', {
        namespace: 'far',
        podLabels: { app: 'theirs' },
        metrics,
      }),
    };
  };

  test('writes nothing itself, and what it cannot see is unknown and no fault', () => {
    const { chart, target } = external({ secure: false, port: 9000 });
    expect(synth(chart).objects).toEqual([]);
    new Scrape(chart, 'scrape', { target, collectors: [KPS] });
    new PodMonitor(chart, 'pods', { target, collectors: [KPS] });
    const { one, report, verdicts } = synth(chart);
    expect(one('Service')).toMatchObject({
      metadata: { name: 'theirs-metrics', namespace: 'far' },
      spec: { ports: [{ targetPort: 9000 }] },
    });
    expect(one('PodMonitor').spec.podMetricsEndpoints).toMatchObject([{ portNumber: 9000 }]);
    expect([verdicts, report.findings]).toEqual([['unknown', 'unknown'], []]);
  });

  test.each([ScrapeVia.SERVICE, ScrapeVia.POD])('no token goes to it unless credentials says so (%s)', (via) => {
    const { chart, target } = external({});
    expect(() => new Scrape(chart, 'scrape', { target, via, collectors: [KPS] })).toThrow(
      /someone else deploys it; set credentials/,
    );
    const again = external({});
    const credentials = new MetricsReaderRBAC(again.chart, 'reader', { target: again.target }).dedicatedToken();
    new Scrape(again.chart, 'scrape', { target: again.target, via, collectors: [KPS], credentials });
    expect(synth(again.chart).endpoint.authorization.credentials.name).toBe('theirs-metrics-reader-token');
  });

  test("someone else's Service is told from another with the same labels", () => {
    const { chart, target } = external({});
    const service = MetricsService.fromAttributes(chart, 'service', {
      name: 'front',
      labels: { app: 'theirs' },
      portName: 'https',
      target,
    });
    new Scrape(chart, 'scrape', { service, collectors: [KPS], credentials: ScrapeCredentials.collectorToken() });
    const ours = synth(chart);
    expect(ours.all('Service')).toEqual([]);

    const args = ['--metrics-bind-address=:8443', '--metrics-secure'];
    add(chart, foreignDeployment({ args }, {}, { namespace: 'far' }));
    for (const [name, targetPort] of [
      ['front', 8443],
      ['webhook', 9443],
    ]) {
      const spec = { selector: { app: 'theirs' }, ports: [{ name: 'https', port: 443, targetPort }] };
      new ApiObject(chart, name, {
        apiVersion: 'v1',
        kind: 'Service',
        metadata: { name, namespace: 'far', labels: { app: 'theirs' } },
        spec,
      });
    }
    expect(ScrapeCheck.of(chart).report().scrapes).toMatchObject([
      { hops: { tls: 'pass' }, targets: [{ port: 8443 }] },
    ]);
  });

  test.each([
    [{ podLabels: {} }, /selects every pod/],
    [
      { podLabels: { a: 'b' }, metrics: { tls: MetricsTls.certManager() } },
      /would not mount a new certificate; use MetricsTls.fromSecret/,
    ],
  ])('refuses %j', (attributes, error) => {
    expect(() => MetricsTarget.fromAttributes(newChart(), 't', attributes)).toThrow(error);
  });
});
