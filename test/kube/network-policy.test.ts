import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { NetworkPolicySpec, Peer, PolicyPort } from '../../src/kube/core-shapes';
import { admits, isolates, mayReachApiServer, TrafficRuleIndex, trafficRulesOf } from '../../src/kube/network-policy';
import { type Maybe, some } from '../../src/util/maybe';

const TO = {
  port: 8443,
  declared: [
    { name: 'metrics', containerPort: 8443 },
    { name: 'web', containerPort: 80 },
  ],
};
const PARTY = {
  namespace: 'monitoring',
  namespaceLabels: { labels: { team: 'ops' } },
  podLabels: { labels: { app: 'scraper' } },
};

test.each<[NetworkPolicySpec, boolean, boolean]>([
  [{}, true, false],
  [{ egress: [] }, true, false],
  [{ egress: [{}] }, true, true],
  [{ policyTypes: ['Egress'], ingress: [{}] }, false, true],
  [{ policyTypes: ['Ingress'], egress: [{}] }, true, false],
])('%j isolates ingress: %s, egress: %s', (spec, ingress, egress) => {
  expect([isolates(spec, 'Ingress'), isolates(spec, 'Egress')]).toEqual([ingress, egress]);
});

test.each<[PolicyPort, boolean]>([
  [{}, true],
  [{ port: 8443 }, true],
  [{ port: 8443, protocol: 'SCTP' }, false],
  [{ port: 8443, endPort: 9000 }, true],
  [{ port: 8444, endPort: 9000 }, false],
  [{ port: 'metrics' }, true],
  [{ port: 'web' }, false],
])('the port %j covers 8443: %s', (port, answer) => {
  expect(admits({ ports: [port] }, 'shop', TO)).toBe(answer);
});

test.each<[Peer, Maybe, Maybe]>([
  [{ namespaceSelector: {} }, true, true],
  [{ podSelector: {} }, false, undefined],
  [{ namespaceSelector: { matchLabels: { team: 'ops' } } }, true, undefined],
  [{ namespaceSelector: {}, podSelector: { matchLabels: { app: 'other' } } }, false, undefined],
  [{ ipBlock: { cidr: '0.0.0.0/0' } }, true, true],
  [{ ipBlock: { cidr: '0.0.0.0/0', except: ['10.0.0.0/8'] } }, undefined, undefined],
])('the peer %j covers the party: %s, and an unseen one: %s', (peer, known, unseen) => {
  const [ingress] = trafficRulesOf({ ingress: [{ from: [peer] }] }, 'Ingress');
  const [egress] = trafficRulesOf({ egress: [{ to: [peer] }] }, 'Egress');
  expect([admits(ingress, 'shop', TO, PARTY), admits(egress, 'shop', TO, PARTY)]).toEqual([known, known]);
  expect(admits(ingress, 'shop', TO)).toBe(unseen);
});

test.each<[NetworkPolicySpec, boolean]>([
  [{}, false],
  [{ egress: [{}] }, true],
  [{ egress: [{ ports: [{ port: 53 }] }] }, false],
  [{ egress: [{ to: [{ namespaceSelector: {} }] }] }, false],
  [{ egress: [{ to: [{ ipBlock: { cidr: '10.0.0.1/32' } }], ports: [{ port: 6443 }] }] }, true],
])('%j may reach the API server: %s', (spec, answer) => {
  expect(mayReachApiServer(spec)).toBe(answer);
});

test('the index of rules gives the answer that asking each rule gives', () => {
  const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined });
  const labels = fc.dictionary(fc.constantFrom('a', 'b'), fc.constantFrom('x', 'y'), { maxKeys: 2 });
  const expression = fc.record({
    key: fc.constantFrom('a', 'b'),
    operator: fc.constantFrom('In', 'NotIn'),
    values: fc.subarray(['x', 'y'], { minLength: 1 }),
  });
  const selector = fc.record({ matchLabels: labels, matchExpressions: fc.array(expression, { maxLength: 1 }) });
  const peer = fc.oneof(
    fc.record({ namespaceSelector: optional(selector), podSelector: optional(selector) }),
    fc.constantFrom({ ipBlock: { cidr: '0.0.0.0/0' } }, { ipBlock: { cidr: '10.0.0.0/8' } }),
  );
  const port = fc.constantFrom({ port: 8443 }, { port: 80 }, { port: 'metrics' }, { port: 8000, endPort: 9000 }, {});
  const rule = fc.record({
    ports: optional(fc.array(port, { maxLength: 2 })),
    peers: fc.array(peer, { maxLength: 2 }),
  });
  const known = fc.record({ labels, isPartial: fc.boolean() });
  const party = fc.record({
    namespace: fc.constantFrom('shop', 'monitoring', ''),
    namespaceLabels: known,
    podLabels: known,
    hostNetwork: fc.constantFrom(false, false, true),
  });
  const answers = new Set();
  const property = fc.property(fc.array(rule, { maxLength: 3 }), optional(party), (rules, from) => {
    const expected = some(rules, (one) => admits(one, 'shop', TO, from));
    answers.add(expected);
    expect(new TrafficRuleIndex(rules, 'shop').admits(TO, from)).toBe(expected);
  });
  fc.assert(property, { seed: 20261225, numRuns: 2000 });
  expect(answers.size).toBe(3);
});
