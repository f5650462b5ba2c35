import { rule } from '../../results/outcome';

export const networkPolicyBlocks = rule(
  'network-policy-blocks',
  'network',
  'A policy of Kubernetes or Cilium isolates the target or the collector and no rule lets the scrape through, or one denies it.',
  (v: { direction: string; isDenied: boolean; collector: string; workload: string; port: number }) => {
    if (v.isDenied) {
      return [
        `this policy denies traffic from ${v.collector} to port ${v.port} of ${v.workload}`,
        'narrow the deny rule, as no allow rule can outweigh it',
      ];
    }
    return v.direction === 'Ingress'
      ? [
          `this policy isolates ${v.workload}, and no rule in the input admits ${v.collector} to port ${v.port}`,
          `add an ingress rule for TCP ${v.port} from the collector's namespace and pods`,
        ]
      : [
          `this policy isolates ${v.collector}, and no rule in the input lets it reach ${v.workload} on port ${v.port}`,
          `add an egress rule for TCP ${v.port} to the target's namespace and pods`,
        ];
  },
);

export const meshRefuses = rule(
  'mesh-refuses',
  'network',
  "The pod's Istio or Linkerd proxy refuses the scrape: it wants mutual TLS, or no policy authorizes it.",
  (v: { mesh: string; workload: string; port: number; because: string; fix: string }) => [
    `${v.mesh} refuses the scrape of ${v.workload} on port ${v.port}: ${v.because}`,
    v.fix,
  ],
);
