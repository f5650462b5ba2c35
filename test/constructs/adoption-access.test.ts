/** Adoption moves no traffic, opens nothing to the outside, and gives no bystander a right. */
import { ApiObject, JsonPatch } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { MetricsFlags, MetricsService, MetricsTarget, Scrape } from 'cdk8s-scrape';
import { describe, expect, test } from 'vitest';
import { add, controllerIn, foreignDeployment, KPS, newChart, synth } from './support';

const flags = MetricsFlags.kubebuilder();
const serviceWith = (spec) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'front' },
  spec: { selector: { app: 'theirs' }, ports: [{ name: 'web', port: 80, targetPort: 8080 }], ...spec },
});

function adoptedService(spec, options = {}) {
  const chart = newChart();
  const ports = [
    { name: 'http', containerPort: 8080 },
    { name: 'metrics', containerPort: 9090 },
  ];
  const target = MetricsTarget.fromWorkload(chart, 'target', {
    workload: add(chart, foreignDeployment({ ports })),
    ...options,
  });
  const theirs = add(chart, serviceWith(spec));
  const service = MetricsService.adopt(chart, 'service', { service: theirs, target });
  return { chart, theirs, scrape: new Scrape(chart, 'scrape', { service, collectors: [KPS] }) };
}

test.each([[{ name: 'web', port: 80, targetPort: 8080 }], [{ name: 'web', port: 8080 }]])(
  'the port %j still leads to a canary that does not name its port',
  (port) => {
    const { chart } = adoptedService({ ports: [port] }, { portName: 'http' });
    add(chart, foreignDeployment({ ports: [{ containerPort: 8080 }] }, {}, { name: 'canary' }));
    expect(synth(chart).one('Service').spec.ports).toEqual([port]);
  },
);

test('a Service with endpoints of its own gets no name for its port', () => {
  expect(() => adoptedService({ selector: undefined, ports: [{ port: 9090 }] })).toThrow(
    /cut it off from its endpoints/,
  );
});

describe.each([
  [{ type: 'LoadBalancer' }, /is of type LoadBalancer/],
  [{ type: 'NodePort' }, /is of type NodePort/],
  [{ externalIPs: ['192.0.2.1'] }, /has externalIPs/],
])('a Service with %j', (spec, sign) => {
  test('gets no port for the metrics', () => {
    expect(() => adoptedService(spec)).toThrow(sign);
    expect(() => adoptedService(spec)).toThrow(/^chart\/service: Service front .*; use a new MetricsService$/);
  });

  test('is scraped on a port that it has, and gets none for a further endpoint', () => {
    const { chart, scrape } = adoptedService(spec, { portName: 'http' });
    expect(synth(chart).one('Service').spec).toEqual(serviceWith(spec).spec);
    expect(() => scrape.addEndpoint({ portName: 'metrics' })).toThrow(sign);
  });

  test('gets none where a later patch makes it so', () => {
    const { chart, theirs } = adoptedService({});
    for (const [key, value] of Object.entries(spec)) theirs.addJsonPatch(JsonPatch.add(`/spec/${key}`, value));
    expect(() => synth(chart)).toThrow(sign);
  });
});

describe('an account that others run as', () => {
  const pod = (serviceAccountName) => ({ serviceAccountName, containers: [{ name: 'a', image: 'a' }] });
  const object = (apiVersion, kind, spec, metadata = {}) => ({
    apiVersion,
    kind,
    metadata: { name: 'other', ...metadata },
    spec,
  });

  function adopt(serviceAccountName, props = {}, name = 'theirs', chart = newChart()) {
    const workload = add(chart, foreignDeployment({}, { serviceAccountName }, { name }));
    MetricsTarget.adopt(chart, `target-${name}`, { workload, metrics: { flags }, ...props });
    return chart;
  }

  describe.each([undefined, 'shared'])('named %s', (account) => {
    const error = `other runs as ServiceAccount ${account ?? 'default'} too, so it would also get the right to review tokens; give Deployment theirs`;
    const template = { spec: pod(account) };

    test.each([
      object('v1', 'Pod', pod(account)),
      object('apps/v1', 'StatefulSet', { template }),
      object('batch/v1', 'CronJob', { jobTemplate: { spec: { template } } }),
      object('example.com/v1', 'Database', { serviceAccountName: account ?? 'default' }),
    ])('is granted nothing, with a $kind that is added later', (other) => {
      const chart = adopt(account);
      expect(synth(chart).all('ClusterRoleBinding')).toHaveLength(1);
      add(chart, other);
      expect(() => synth(chart)).toThrow(error);
    });

    test('is granted nothing, with a pod in a List of another chart', () => {
      const chart = adopt(account);
      const items = [object('v1', 'Pod', pod(account), { namespace: 'ops' })];
      new ApiObject(newChart({}, chart.node.root, 'more'), 'list', { apiVersion: 'v1', kind: 'List', items });
      expect(() => synth(chart)).toThrow(error);
    });
  });

  test("is granted nothing where a chart's objects have no namespace", () => {
    const chart = adopt(undefined, { namespace: 'ops' }, 'theirs', newChart({}));
    new kplus.Job(chart, 'job', { metadata: { name: 'job' }, containers: [{ image: 'a' }] });
    expect(() => synth(chart)).toThrow(/Job job runs as ServiceAccount default too/);
  });

  test('is granted nothing where it is given to a ControllerDeployment', () => {
    const shared = (props) => {
      const chart = newChart();
      controllerIn(
        chart,
        {},
        { serviceAccount: kplus.ServiceAccount.fromServiceAccountName(chart, 'a', 'shared'), ...props },
      );
      add(chart, object('v1', 'Pod', pod('shared')));
      return synth(chart);
    };
    expect(shared).toThrow(/Pod other runs as ServiceAccount shared too/);
    expect(shared({ allowSharedAccount: true }).all('ClusterRoleBinding')).toHaveLength(1);
  });

  test("is not bound in kube-system for a component's client CA", () => {
    const chart = adopt('shared', { metrics: { flags: MetricsFlags.kubeComponent(), auth: 'none' } });
    add(chart, object('v1', 'Pod', pod('shared')));
    expect(() => synth(chart)).toThrow(/the right to read the API server's client CA/);
  });

  test.each([
    ['that is allowed', { allowSharedAccount: true }, object('v1', 'Pod', pod('shared')), 1],
    ['the endpoint needs no right', { metrics: { flags, secure: false } }, object('v1', 'Pod', pod('shared')), 0],
    ['they are in another namespace', {}, object('v1', 'Pod', pod('shared'), { namespace: 'far' }), 1],
  ])('is no obstacle where %s', (_, props, other, bindings) => {
    const chart = adopt('shared', props);
    add(chart, other);
    expect(synth(chart).all('ClusterRoleBinding')).toHaveLength(bindings);
  });

  test('is no obstacle where each of them needs the right', () => {
    expect(synth(adopt('shared', {}, 'second', adopt('shared'))).all('ClusterRoleBinding')).toHaveLength(2);
  });
});
