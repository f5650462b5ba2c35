import { Collector } from '../../../src/collectors/stacks/collector';
import { all, chartOnly, collectors, meta, partial, plain, policy, set, spec } from '../support/changes';
import type { Loose } from '../support/setup';
import { testRule } from '../support/test-rule';

const ingress = (...rules: Loose[]) => policy('shop/in', { ingress: rules });
const from = (...peers: Loose[]) => ingress({ from: peers });
const onPort = (port: Loose) => ingress({ ports: [port] });
const API_SERVER = { ports: [{ port: 6443 }] };
const egress = (...rules: Loose[]) =>
  policy('monitoring/out', { policyTypes: ['Egress'], egress: [API_SERVER, ...rules] });
const namespace = (name: string) => ({ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } } });
const pods = (name: string) => ({ podSelector: { matchLabels: { 'app.kubernetes.io/name': name } } });
const labelled = from({ namespaceSelector: { matchLabels: { metrics: 'enabled' } } });
const denyAll = policy('shop/deny', {});
const preset = collectors(Collector.kubePrometheus());

testRule('network-policy-blocks', {
  down: {
    'default deny': denyAll,
    'egress rules with no policyTypes, which isolate ingress too': policy('shop/out', { egress: [{}] }),
    "the Service's port": onPort({ port: 443 }),
    "the Service port's name": onPort({ port: 'https' }),
    UDP: onPort({ port: 8443, protocol: 'UDP' }),
    'a range that ends short': onPort({ port: 8000, endPort: 8442 }),
    "pods of the policy's own namespace": from(pods('prometheus')),
    'the right namespace and other pods, in one peer': from({ ...namespace('monitoring'), ...pods('grafana') }),
    'the peer in one rule and the port in another': ingress(
      { from: [namespace('monitoring')], ports: [{ port: 1 }] },
      { from: [namespace('search')], ports: [{ port: 8443 }] },
    ),
    'a label on the wrong namespace': [labelled, meta('namespace', { labels: { metrics: 'enabled' } })],
    'egress to the API server only': egress(),
    'egress to another namespace': egress({ to: [namespace('search')] }),
    "egress to the Service's port": egress({ ports: [{ port: 443 }] }),
  },
  warns: { 'default deny in a chart, where a rule may be elsewhere': [partial, denyAll] },
  unknown: {
    'no collector': [chartOnly, from(namespace('monitoring'))],
    "a preset whose namespace's labels are not in the input": [preset, labelled],
    'an address range': from({ ipBlock: { cidr: '10.0.0.0/8' } }),
    "a target on the host's network": [denyAll, set('pod', { hostNetwork: true })],
    "a collector on the host's network": [from(namespace('monitoring')), spec('prometheus', { hostNetwork: true })],
  },
  up: {
    'an allow rule beside default deny': [denyAll, onPort({ port: 'metrics' })],
    'an empty rule': ingress({}),
    'empty lists': ingress({ from: [], ports: [] }),
    'a protocol with no port': onPort({ protocol: 'TCP' }),
    'a range': onPort({ port: 8000, endPort: 8443 }),
    'the right namespace and other pods, in two peers': from(namespace('monitoring'), pods('grafana')),
    "the operator's pod labels": from({ namespaceSelector: {}, podSelector: { matchLabels: { prometheus: 'main' } } }),
    'labels from podMetadata': [
      spec('prometheus', { podMetadata: { labels: { role: 'scraper' } } }),
      from({ namespaceSelector: {}, podSelector: { matchLabels: { role: 'scraper' } } }),
    ],
    'a labelled namespace': [labelled, meta('monitoring', { labels: { metrics: 'enabled' } })],
    'every address': from({ ipBlock: { cidr: '0.0.0.0/0' } }),
    'a policy for other pods': policy('shop/other', pods('till')),
    'a policy in another namespace': policy('search/deny', {}),
    'ingress denied to the collector': policy('monitoring/deny', {}),
    'egress denied to a plain target, whose replies still pass': all(
      plain,
      policy('shop/out', { policyTypes: ['Egress'] }),
    ),
    'egress to the named port': egress({ to: [namespace('shop')], ports: [{ port: 'metrics' }] }),
  },
});
