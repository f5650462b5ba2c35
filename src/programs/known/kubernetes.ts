/** The Kubernetes components, and the programs that every cluster runs beside them. */

import { isIpAddress, joinHostPort } from '../../kube/address';
import { PREFIXES } from '../path-patterns';
import { type Given, type Program, type Server, speaking } from '../program';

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
});

/** The components whose default port is known: kubernetes/kubernetes, pkg/cluster/ports. */
const CONTROL_PLANE: readonly Program[] = [
  speaking({ ...kubeComponent.dialect, images: ['kube-controller-manager'], defaultAddress: ':10257' }),
  speaking({ ...kubeComponent.dialect, images: ['kube-scheduler'], defaultAddress: ':10259' }),
];

const etcdSetting = (flag: string) => [`--${flag}`, `$ETCD_${flag.toUpperCase().replaceAll('-', '_')}`];

function etcdServers(given: Given): Server[] {
  // Either setting makes each HTTPS listener demand a client certificate.
  const trustedCa = [...etcdSetting('trusted-ca-file'), 'client-transport-security.trusted-ca-file'];
  const certificateAuth = [...etcdSetting('client-cert-auth'), 'client-transport-security.client-cert-auth'];
  const urls = (flag: string): Server & { address: string[] } => ({
    address: [...etcdSetting(flag), flag],
    takesList: true,
    needsHost: true,
    certificateFile: [...etcdSetting('cert-file'), 'client-transport-security.cert-file'],
    clientCertificate: given.value(...trustedCa) ? trustedCa : certificateAuth,
  });
  const http = urls('listen-client-http-urls');
  const clients = given.value(...http.address) ? http : urls('listen-client-urls');
  const loopbackFix =
    'pass --listen-metrics-urls=http://0.0.0.0:2381 and scrape that port, as this one serves the data too';
  return [
    { ...urls('listen-metrics-urls'), hasMetricsAlone: true },
    { ...clients, defaultAddress: 'http://localhost:2379', loopbackFix },
  ];
}

/** etcd-io/etcd, server/embed. */
const etcd: Program = {
  name: 'etcd',
  images: ['etcd'],
  isSpelt: (given) => !!given.value(...etcdSetting('listen-metrics-urls'), ...etcdSetting('listen-client-urls')),
  configFile: { path: etcdSetting('config-file'), replacesFlags: true },
  servers: etcdServers,
};

/** kubernetes/kubernetes, cmd/kube-proxy/app/options.go and pkg/proxy/apis/config. */
const kubeProxy: Program = {
  name: 'kube-proxy',
  images: ['kube-proxy'],
  isSpelt: (given) => given.value('kind') === 'KubeProxyConfiguration',
  configFile: { path: ['--config'], replacesFlags: true },
  servers: [
    {
      address: ['--metrics-bind-address', 'metricsBindAddress'],
      defaultAddress: '127.0.0.1:10249',
      completeAddress: (address) => (isIpAddress(address) ? joinHostPort(address, 10249) : address),
      needsHost: true,
      paths: ['/metrics', '/metrics/slis'],
    },
  ],
};

/** coredns/coredns, plugin/metrics. Each block of the Corefile that names the plugin may give it an address. */
const coreDns: Program = {
  name: 'CoreDNS',
  images: ['coredns'],
  isSpelt: (given) => !!given.value('--conf')?.endsWith('/Corefile') && given.value('--localip') === undefined,
  configFile: { path: ['--conf'], fileNames: ['Corefile'], isNeeded: true },
  servers: [
    {
      address: ['prometheus'],
      takesList: true,
      defaultAddress: 'localhost:9153',
      hasMetricsAlone: true,
      switches: [{ names: ['prometheus'], on: /^/, example: ':9153', byDefault: 'off' }],
    },
  ],
};

/** kubernetes/dns, cmd/node-cache. It makes its Corefile from the one that is mounted. */
const nodeLocalDns: Program = {
  name: 'node-local-dns',
  images: ['k8s-dns-node-cache'],
  configFile: { path: ['--basecorefile'], fileNames: ['Corefile.base', 'Corefile'], isNeeded: true },
  servers: [
    { address: ['prometheus'], takesList: true },
    { address: ['--metrics-listen-address'], defaultAddress: ':9353' },
  ],
  mayHaveOtherServers: true,
};

export const CLUSTER_PROGRAMS: readonly Program[] = [...CONTROL_PLANE, etcd, kubeProxy, coreDns, nodeLocalDns];
