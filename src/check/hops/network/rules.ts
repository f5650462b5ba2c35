import { rulesOf } from '../../results/outcome';

export const RULES = rulesOf('network', {
  'network-policy-blocks':
    'A policy of Kubernetes or Cilium isolates the target or the collector and no rule lets the scrape through, or one denies it.',
  'target-unreachable': 'In a live cluster, the collector has no route to the target, or its connection is cut off.',
  'mesh-refuses':
    "The pod's Istio or Linkerd proxy refuses the scrape: it wants mutual TLS, or no policy authorizes it.",
});
