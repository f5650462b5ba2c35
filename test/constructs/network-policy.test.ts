import { ApiObject, Chart } from 'cdk8s';
import { Collector, checkManifests, MetricsNetworkPolicy, MetricsTarget, OtherPorts, Scrape } from 'cdk8s-scrape';
import { expect, test } from 'vitest';
import { KPS, newChart, synth, working } from './support';

const STRANGER = Collector.custom({ namespace: 'elsewhere', serviceAccountName: 'p' });

/** The network hop of each scrape, in a cluster that holds nothing else. */
function network(chart) {
  return checkManifests(synth(chart).objects, { complete: true }).scrapes.map(({ hops }) => hops.network);
}

test.each([OtherPorts.OPEN, OtherPorts.NO_RULE])(
  'admits the collectors and nobody else to the metrics port (%s)',
  (otherPorts) => {
    const { chart, controller: target } = working({ scrape: { collectors: [KPS, STRANGER] } });
    new MetricsNetworkPolicy(chart, 'policy', { target, collectors: [KPS], otherPorts });
    expect(network(chart)).toEqual(['pass', 'fail']);
    const { metadata, spec } = synth(chart).one('NetworkPolicy');
    expect([metadata.namespace, spec.podSelector.matchLabels, spec.policyTypes]).toEqual([
      'ops',
      target.metrics.podLabels,
      ['Ingress'],
    ]);
  },
);

test.each([
  [OtherPorts.OPEN, 'pass'],
  [OtherPorts.NO_RULE, 'fail'],
])('with other ports %s, the next port gets a %s', (otherPorts, status) => {
  const { chart, controller } = working();
  new MetricsNetworkPolicy(chart, 'policy', { target: controller, collectors: [KPS], otherPorts });
  new Scrape(chart, 'other', { target: controller.addEndpoint('app', { port: 8444 }), collectors: [STRANGER] });
  expect(network(chart)).toEqual(['pass', status]);
});

test("two policies on the same pods do not open each other's port", () => {
  const { chart, controller } = working();
  for (const target of [controller, ...[1, 65535].map((port) => controller.addEndpoint(`p${port}`, { port }))]) {
    new MetricsNetworkPolicy(chart, `policy-${target.node.id}`, {
      target,
      collectors: [KPS],
      otherPorts: OtherPorts.OPEN,
    });
  }
  for (const { spec } of synth(chart).all('NetworkPolicy')) {
    expect(spec.ingress[1].ports).toEqual([
      { protocol: 'TCP', port: 2, endPort: 8442 },
      { protocol: 'TCP', port: 8444, endPort: 65534 },
      { protocol: 'UDP' },
      { protocol: 'SCTP' },
    ]);
  }
});

test("two policies on the same pods of someone else do not open each other's port", () => {
  const chart = newChart();
  const add = (name, port, podLabels) => {
    const target = MetricsTarget.fromAttributes(chart, name, { name, podLabels, metrics: { port } });
    new MetricsNetworkPolicy(chart, `${name}-policy`, { target, collectors: [KPS], otherPorts: OtherPorts.OPEN });
  };
  add('first', 1, { app: 'a', tier: 'web' });
  add('second', 2, { tier: 'web', app: 'a' });
  add('unrelated', 1, { app: 'b' });
  const policies = synth(chart).all('NetworkPolicy');
  expect(policies.map(({ spec }) => spec.ingress[1].ports[0].port)).toEqual([3, 3, 2]);
});

test("policies in two charts do not open each other's port either", () => {
  const first = newChart();
  const second = new Chart(first.node.root, 'second', { namespace: first.namespace });
  const policies = [first, second].map((chart, i) => {
    const props = { name: `port-${i + 1}`, podLabels: { app: 'a' }, metrics: { port: i + 1 } };
    const target = MetricsTarget.fromAttributes(chart, 'target', props);
    return new MetricsNetworkPolicy(chart, 'policy', { target, collectors: [KPS], otherPorts: OtherPorts.OPEN });
  });
  expect(policies.map((policy) => ApiObject.of(policy).toJson().spec.ingress[1].ports[0].port)).toEqual([3, 3]);
});

test("someone else's port whose number is unknown is admitted by name, and the others cannot be opened", () => {
  const chart = newChart();
  const props = { target: MetricsTarget.fromAttributes(chart, 't', { podLabels: { app: 'a' } }), collectors: [KPS] };
  expect(() => new MetricsNetworkPolicy(chart, 'open', { ...props, otherPorts: OtherPorts.OPEN })).toThrow(/set port/);
  new MetricsNetworkPolicy(chart, 'closed', { ...props, otherPorts: OtherPorts.NO_RULE });
  expect(synth(chart).one('NetworkPolicy').spec.ingress).toMatchObject([{ ports: [{ port: 'metrics' }] }]);
});

test.each([
  [{ otherPorts: undefined }, /any policy closes the pods' other ports; set it to/],
  [{ otherPorts: 'closed' }, /"closed" is not valid/],
  [{ collectors: [] }, /no collectors/],
  [{ metadata: { namespace: 'monitoring' } }, /cannot select pods in ops/],
])('refuses %j', (props, error) => {
  const { chart, controller: target } = working();
  expect(
    () => new MetricsNetworkPolicy(chart, 'p', { target, collectors: [KPS], otherPorts: OtherPorts.OPEN, ...props }),
  ).toThrow(error);
});
