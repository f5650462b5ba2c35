import { rulesOf } from '../../results/outcome';

export const RULES = rulesOf('network', {
  'network-policy-blocks':
    'A Kubernetes or Cilium network policy blocks the scrape, either as ingress to the pod or as egress from the collector.',
  'target-unreachable': 'In a live cluster, the collector has no route to the target, or its connection is cut off.',
  'mesh-refuses':
    "The pod's Istio or Linkerd proxy refuses the scrape, because the proxy requires mutual TLS or because no policy authorizes the collector.",
});
