import { OPENSHIFT, TOKEN_DIR } from '../../../src/kube/well-known';
import {
  add,
  all,
  args,
  certificate,
  dialect,
  endpoint,
  kueue,
  meta,
  mount,
  partial,
  plain,
  proxy,
  SERVER_NAME,
  set,
  spec,
  trusts,
  verified,
} from '../support/changes';
import { type Issued, issue } from '../support/pki';
import type { Change, Loose } from '../support/setup';
import { testRule } from '../support/test-rule';

const ADDRESS = '--metrics-bind-address=:8443';
const http = endpoint({ scheme: undefined });
const tls = (tlsConfig: Loose) => endpoint({ tlsConfig });

testRule('scheme-mismatch', {
  down: {
    'the default scheme': http,
    'HTTPS to a plain server': args(ADDRESS, '--metrics-secure=false'),
    'a separate false, which leaves the flag true': [http, args(ADDRESS, '--metrics-secure', 'false')],
    'a false that the parser does not reach': [http, args(ADDRESS, '--leader-elect', 'true', '--metrics-secure=false')],
    "the scaffold's default": [http, args(ADDRESS, '--webhook-cert-path=/certs')],
    'HTTP to a proxy': [http, proxy()],
    'HTTP to Kueue': [http, kueue('')],
    'HTTPS to Karmada': [dialect('karmada'), args(ADDRESS)],
    'HTTPS to insecure diagnostics': args('--diagnostics-address=:8443', '--insecure-diagnostics'),
    'TLS 1.1 at most': tls({ insecureSkipVerify: true, maxVersion: 'TLS11' }),
  },
  unknown: {
    'an address flag alone': args(ADDRESS),
    'a scaffold moved off its HTTPS port': [
      plain,
      args('--metrics-bind-address=:8080', '--webhook-cert-path=/certs'),
      set('servicePort', { targetPort: 8080 }),
    ],
  },
  up: {
    'plain at both ends': plain,
    'TLS settings that HTTP does not use': [plain, tls({ serverName: 'other' })],
    'the last of two flags': args(ADDRESS, '--metrics-secure=false', '--metrics-secure=1'),
  },
});

const issued = all(certificate('serving'), verified);
const issuer = (name: string, fields: Loose) => add(`Issuer/shop/${name}`, { spec: fields });
const selfSigned = { issuerRef: { name: 'self' } };
const self = issuer('self', { selfSigned: {} });
const ownCa = all(
  self,
  certificate('root', { ...selfSigned, isCA: true }),
  issuer('ca', { ca: { secretName: 'root' } }),
  certificate('serving', { issuerRef: { name: 'ca' } }),
  verified,
);
const otherIssuer = all(
  issued,
  certificate('other', { issuerRef: { kind: 'ClusterIssuer', name: 'other' } }),
  trusts('other'),
);
const mountedAt = (path: string) =>
  all(certificate('serving'), mount(path, { secret: { secretName: 'serving' } }), trusts('serving'));
const serviceCa = all(
  meta('service', { annotations: { [OPENSHIFT.servingCert]: 'serving' } }),
  add('ConfigMap/shop/bundle', { annotations: { [OPENSHIFT.injectCaBundle]: 'true' } }),
  verified,
  tls({ ca: { configMap: { name: 'bundle', key: OPENSHIFT.caKey } }, serverName: SERVER_NAME }),
);
const classTls = (tlsConfig: Loose, fields: Loose = {}) =>
  spec('prometheus', { scrapeClasses: [{ name: 'a', default: true, tlsConfig }], ...fields });

const root = issue('root');
const middle = issue('middle', root);
const leaf = issue('leaf', middle, [SERVER_NAME]);
const literal = (chain: Issued[], ca: Issued): Change => {
  const stringData = { 'tls.crt': chain.map((one) => one.certificate).join(''), 'tls.key': leaf.key };
  return all(add('Secret/shop/serving', { stringData, data: { 'ca.crt': btoa(ca.certificate) } }), verified);
};

testRule('tls-untrusted', {
  down: {
    'a self-signed server, and no tlsConfig': tls(undefined),
    'a self-signed server, and a CA that may be elsewhere': [partial, trusts('elsewhere')],
    'a self-signed proxy': [proxy(), tls({ serverName: SERVER_NAME })],
    'a certificate that no flag points to': mountedAt('/certs'),
    'a flag that points beside the mount': [
      mountedAt('/certs'),
      (s) => s.container.args.push('--metrics-cert-path=/tls'),
    ],
    'a file name that the Secret lacks': [issued, (s) => s.container.args.push('--metrics-cert-name=server.crt')],
    'no CA': [issued, tls({ serverName: SERVER_NAME })],
    "the cluster's CA": [issued, tls({ caFile: `${TOKEN_DIR}/ca.crt`, serverName: SERVER_NAME })],
    "another issuer's CA": otherIssuer,
    'another self-signed certificate': [
      self,
      certificate('serving', selfSigned),
      certificate('other', selfSigned),
      verified,
      trusts('other'),
    ],
    'a certificate for clients': [self, certificate('serving', { ...selfSigned, usages: ['client auth'] }), verified],
    'a literal CA of the same name': literal([leaf, middle], issue('root')),
    'a literal chain with a link missing': literal([leaf], root),
    "a scrape class's insecureSkipVerify, which a tlsConfig replaces": [
      classTls({ insecureSkipVerify: true }),
      tls({ serverName: SERVER_NAME }),
    ],
  },
  unknown: {
    'a Secret that is elsewhere': [partial, verified],
    'two issuers that may share a root': [partial, otherIssuer],
    'a CSI volume': [
      certificate('serving'),
      verified,
      (s) => Object.assign(s.pod.volumes[0], { secret: undefined, csi: {} }),
    ],
    'a public name, and no CA': [
      certificate('serving', { dnsNames: ['example.com'] }),
      verified,
      tls({ serverName: 'example.com' }),
    ],
    "a scrape class's CA Secret, for a monitor elsewhere": [
      issued,
      add('Secret/monitoring/serving', { stringData: { 'ca.crt': 'a' } }),
      classTls({ ca: { secret: { name: 'serving', key: 'ca.crt' } }, serverName: SERVER_NAME }),
      tls(undefined),
    ],
  },
  up: {
    "the Certificate's own CA": issued,
    'the certificate itself': [issued, trusts('serving', 'tls.crt')],
    'a sibling of the same issuer': [issued, certificate('other'), trusts('other')],
    "the root's certificate": [ownCa, trusts('root', 'tls.crt')],
    'a certificate for both ends': [
      self,
      certificate('serving', { ...selfSigned, usages: ['client auth', 'server auth'] }),
      verified,
    ],
    'the default directory': mountedAt('/tmp/k8s-metrics-server/serving-certs'),
    "JobSet's default directory": [
      kueue('internalCertManagement: {enable: false}', 'jobset'),
      mountedAt('/tmp/k8s-metrics-server/serving-certs'),
    ],
    "JobSet's configured directory": [kueue('metrics: {certDir: /jobset}', 'jobset'), mountedAt('/jobset')],
    "a pod's name under a headless Service": [
      serviceCa,
      spec('service', { clusterIP: 'None' }),
      (s) => Object.assign(s.endpoint.tlsConfig, { serverName: `cart-0.${SERVER_NAME}` }),
    ],
    "Kueue's own directory": [
      kueue('internalCertManagement: {enable: false}'),
      endpoint({ honorLabels: true }),
      mountedAt('/etc/kueue/metrics/certs'),
      mount('/visibility', { secret: { secretName: 'serving' } }),
    ],
    "OpenShift's service CA": serviceCa,
    'a literal chain': literal([leaf, middle], root),
    "a scrape class's settings": [classTls({ insecureSkipVerify: true }), tls(undefined)],
    "a scrape class's CA file": [
      issued,
      add('Certificate/monitoring/ca', {
        spec: { secretName: 'ca', issuerRef: { kind: 'ClusterIssuer', name: 'ca' } },
      }),
      classTls({ caFile: '/etc/prometheus/secrets/ca/ca.crt' }, { secrets: ['ca'] }),
      tls({ serverName: SERVER_NAME }),
    ],
  },
});

const named = (serverName: string | null, fields: Loose = {}) =>
  all(certificate('serving', fields), verified, trusts('serving', 'ca.crt', serverName));

testRule('tls-name-mismatch', {
  warns: { 'an unexpanded variable': named('$(SERVICE_NAME).shop.svc') },
  down: {
    'no serverName': named(null),
    'a longer name': named(`${SERVER_NAME}.cluster.local`),
    'a wildcard two levels up': named(SERVER_NAME, { dnsNames: ['*.svc'] }),
    'a common name only': named(SERVER_NAME, { dnsNames: undefined, commonName: SERVER_NAME }),
    'a literal certificate': [literal([leaf, middle], root), trusts('serving', 'ca.crt', 'leaf')],
  },
  unknown: { 'a certificate for addresses': named(null, { ipAddresses: ['10.0.0.1'] }) },
  up: {
    'a wildcard': named(SERVER_NAME, { dnsNames: ['*.shop.svc'] }),
    'upper case': named(SERVER_NAME.toUpperCase()),
    'a wrong name that is not verified': [issued, tls({ insecureSkipVerify: true, serverName: 'other' })],
  },
});
