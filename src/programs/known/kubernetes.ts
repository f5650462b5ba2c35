/** The Kubernetes components, and the programs that every cluster runs beside them. */

import { isIpAddress, joinHostPort } from '../../kube/address';
import { GLOBS, PREFIXES } from '../path-patterns';
import { flagOrVariable, type Given, type Program, program, type Server, speaking } from '../program';

/** Kubernetes' own components, and aggregated API servers: kubernetes/apiserver, pkg/server/options. */
export const kubeComponent = speaking({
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
    // metrics-server ignores an argument that is not a flag.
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
});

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

const etcdSetting = flagOrVariable('ETCD');

function etcdServers(given: Given): Server[] {
  // Either setting makes each HTTPS listener demand a client certificate.
  const trustedCa = [...etcdSetting('trusted-ca-file'), 'client-transport-security.trusted-ca-file'];
  const certificateAuth = [...etcdSetting('client-cert-auth'), 'client-transport-security.client-cert-auth'];
  const urls = (flag: string) => ({
    address: [...etcdSetting(flag), flag],
    takesList: true,
    needsHost: true,
    certificateFile: [...etcdSetting('cert-file'), 'client-transport-security.cert-file'],
    clientCertificate: given.value(...trustedCa) ? trustedCa : certificateAuth,
  });
  const http = urls('listen-client-http-urls');
  const clients = given.value(...http.address) ? http : urls('listen-client-urls');
  const loopbackFix =
    "pass --listen-metrics-urls=http://0.0.0.0:2381 and scrape that port, because the client port also serves etcd's data";
  return [
    { ...urls('listen-metrics-urls'), hasMetricsAlone: true },
    { ...clients, defaultAddress: 'http://localhost:2379', loopbackFix },
  ];
}

/** coredns/coredns, plugin/metrics. Each block of the Corefile that names the plugin may give it an address. */
function corefileServer(given: Given): Server {
  const server = { address: ['prometheus'], takesList: true };
  const hasTls = given.files.some(({ text }) => /^[ \t]*prometheus\b.{0,99}\{\s[^}]{0,300}^[ \t]*tls\s/m.test(text));
  if (!hasTls) return server;
  // Other plugins have an option `tls` too, and the flattened keys do not show which plugin an option belongs to.
  const isPlain = given.values('tls').length === 1 && given.values('prometheus').length === 1;
  const doubts = [{ effect: 'turns on TLS for the prometheus plugin in at least one block of its Corefile' }];
  return isPlain ? { ...server, webConfig: ['tls'] } : { ...server, doubts, mayHaveOtherGuards: true };
}

export const CLUSTER_PROGRAMS: readonly Program[] = [
  // kubernetes/kubernetes, pkg/cluster/ports, has the default ports of these two components.
  speaking({ ...kubeComponent.dialect, images: ['kube-controller-manager'], defaultAddress: ':10257' }),
  speaking({ ...kubeComponent.dialect, images: ['kube-scheduler'], defaultAddress: ':10259' }),
  // etcd-io/etcd, server/embed.
  program('etcd', ['etcd'], {
    isSpelt: (given) => !!given.value(...etcdSetting('listen-metrics-urls'), ...etcdSetting('listen-client-urls')),
    configFile: { path: etcdSetting('config-file'), replacesFlags: true },
    servers: etcdServers,
  }),
  // kubernetes/kubernetes, cmd/kube-proxy/app/options.go and pkg/proxy/apis/config.
  program('kube-proxy', ['kube-proxy'], {
    isSpelt: (given) => given.value('kind') === 'KubeProxyConfiguration',
    configFile: { path: ['--config'], replacesFlags: true },
    address: ['--metrics-bind-address', 'metricsBindAddress'],
    defaultAddress: '127.0.0.1:10249',
    completeAddress: (address) => (isIpAddress(address) ? joinHostPort(address, 10249) : address),
    needsHost: true,
    paths: ['/metrics', '/metrics/slis'],
  }),
  program('CoreDNS', ['coredns'], {
    isSpelt: (given) => !!given.value('--conf')?.endsWith('/Corefile') && given.value('--localip') === undefined,
    configFile: { path: ['--conf'], fileNames: ['Corefile'], isNeeded: true },
    servers: (given) => [
      {
        ...corefileServer(given),
        defaultAddress: 'localhost:9153',
        hasMetricsAlone: true,
        switches: [{ names: ['prometheus'], on: /^/, example: ':9153', byDefault: 'off' }],
      },
    ],
  }),
  // kubernetes/dns, cmd/node-cache. The program makes its Corefile from the one that is mounted.
  program('node-local-dns', ['k8s-dns-node-cache'], {
    configFile: { path: ['--basecorefile'], fileNames: ['Corefile.base', 'Corefile'], isNeeded: true },
    servers: (given) => [corefileServer(given), { address: ['--metrics-listen-address'], defaultAddress: ':9353' }],
    mayHaveOtherServers: true,
  }),
];
