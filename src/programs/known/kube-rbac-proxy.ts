import { GLOBS } from '../path-patterns';
import { speaking } from '../program';

/** brancz/kube-rbac-proxy, cmd/kube-rbac-proxy/app. */
export const kubeRbacProxy = speaking({
  name: 'kube-rbac-proxy',
  modes: ['token', 'tls'],
  recognisedBy: { rank: 2, allFlags: ['upstream', 'secure-listen-address'] },
  flags: {
    address: 'secure-listen-address',
    certFile: 'tls-cert-file',
    keyFile: 'tls-private-key-file',
    openPaths: 'ignore-paths',
    reviewKubeconfig: 'kubeconfig',
  },
  parser: 'pflag',
  booleanFlags: ['http2-disable', 'upstream-force-h2c', 'logtostderr'],
  metricsServer: 'dedicated',
  redirects: true,
  forwarding: { upstreamFlag: 'upstream', allowedPathsFlag: 'allow-paths' },
  signsByDefault: true,
  refusesHalfPair: true,
  openPaths: { syntax: GLOBS },
  clientCaFlag: 'client-ca-file',
  ownAuthFlags: ['config-file', 'auth-token-audiences', 'oidc-issuer'],
  needsApiServer: true,
  refusesWords: true,
  otherServers: [{ serves: 'health probes', flag: 'proxy-endpoints-port' }],
});
