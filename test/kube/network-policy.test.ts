import { expect, test } from 'vitest';
import type { NetworkPolicySpec, Peer, PolicyPort } from '../../src/kube/core-shapes';
import type { Maybe } from '../../src/kube/maybe';
import { admits, isolates, mayReachApiServer } from '../../src/kube/network-policy';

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
  expect(admits({ ingress: [{ ports: [port] }] }, 'shop', 'Ingress', TO)).toBe(answer);
});

test.each<[Peer, Maybe, Maybe]>([
  [{ namespaceSelector: {} }, true, true],
  [{ podSelector: {} }, false, undefined],
  [{ namespaceSelector: { matchLabels: { team: 'ops' } } }, true, undefined],
  [{ namespaceSelector: {}, podSelector: { matchLabels: { app: 'other' } } }, false, undefined],
  [{ ipBlock: { cidr: '0.0.0.0/0' } }, true, true],
  [{ ipBlock: { cidr: '0.0.0.0/0', except: ['10.0.0.0/8'] } }, undefined, undefined],
])('the peer %j covers the party: %s, and an unseen one: %s', (peer, known, unseen) => {
  expect(admits({ ingress: [{ from: [peer] }] }, 'shop', 'Ingress', TO, PARTY)).toBe(known);
  expect(admits({ egress: [{ to: [peer] }] }, 'shop', 'Egress', TO, PARTY)).toBe(known);
  expect(admits({ ingress: [{ from: [peer] }] }, 'shop', 'Ingress', TO)).toBe(unseen);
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
