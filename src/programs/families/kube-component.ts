import { PREFIXES } from '../path-pattern';
import type { Program } from '../program';

/** Kubernetes' own components, and aggregated API servers: kubernetes/apiserver, pkg/server/options. */
export const kubeComponent: Program = {
  name: 'kube-component',
  modes: ['token', 'tls'],
  recognisedBy: {
    rank: 8,
    allFlags: ['secure-port'],
    anyFlag: [
      'authentication-kubeconfig',
      'authorization-always-allow-paths',
      'cert-dir',
      'tls-cert-file',
      'requestheader-client-ca-file',
    ],
  },
  lookalikes: {
    // Plain webhooks also take `--secure-port` beside certificate flags.
    mayServeNoMetrics: true,
    authShownBy: ['authentication-kubeconfig', 'authorization-kubeconfig', 'authorization-always-allow-paths'],
    // metrics-server is one that does.
    mayIgnoreWords: true,
  },
  flags: {
    host: 'bind-address',
    port: 'secure-port',
    certFile: 'tls-cert-file',
    keyFile: 'tls-private-key-file',
    openPaths: 'authorization-always-allow-paths',
    reviewKubeconfig: 'authentication-kubeconfig',
  },
  parser: 'pflag',
  booleanFlags: [
    'leader-elect',
    'profiling',
    'contention-profiling',
    'permit-port-sharing',
    'use-service-account-credentials',
    'kubelet-insecure-tls',
    'logtostderr',
  ],
  metricsServer: 'shared',
  paths: ['/metrics', '/metrics/slis', '/metrics/resources'],
  redirects: false,
  hasGoMetrics: true,
  signsByDefault: true,
  writesKeyPair: { flag: 'cert-dir', file: 'apiserver.crt' },
  openPaths: { syntax: PREFIXES, defaults: ['/healthz', '/readyz', '/livez'] },
  delegation: {
    accessKubeconfigFlag: 'authorization-kubeconfig',
    clientCaRole: { namespace: 'kube-system', name: 'extension-apiserver-authentication-reader' },
  },
  refusesWords: true,
};

/** The components whose default port is known: kubernetes/kubernetes, pkg/cluster/ports. */
export const CONTROL_PLANE: readonly Program[] = [
  { ...kubeComponent, images: ['kube-controller-manager'], defaultAddress: ':10257' },
  { ...kubeComponent, images: ['kube-scheduler'], defaultAddress: ':10259' },
];
