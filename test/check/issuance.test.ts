import { OPENSHIFT } from '../../src/kube/well-known';
import { add, all, certificate, endpoint, meta, mount, verified } from './support/changes';
import { testRule } from './support/test-rule';

const serving = (fields) => all(verified, certificate('serving', fields));
const selfSigned = (id) => add(id, { spec: { selfSigned: {} } });
const local = (name) => ({ issuerRef: { name } });
const ownCa = (root) =>
  all(
    selfSigned('Issuer/shop/self'),
    certificate('root', { ...local('self'), isCA: true, ...root }),
    add('Issuer/shop/ca', { spec: { ca: { secretName: 'root' } } }),
    serving(local('ca')),
  );
const unverified = endpoint({ tlsConfig: { insecureSkipVerify: true } });
const serviceCa = all(
  meta('service', { annotations: { [OPENSHIFT.servingCert]: 'serving' } }),
  mount('/certs', { secret: { secretName: 'serving' } }),
);

testRule('certificate-not-issued', {
  down: {
    'no kind, for a ClusterIssuer': [selfSigned('ClusterIssuer/ca'), serving(local('ca'))],
    'ClusterIssuer, for an Issuer': [selfSigned('Issuer/shop/ca'), serving({})],
    'a foreign kind with no group': serving({ issuerRef: { kind: 'AWSPCAIssuer', name: 'ca' } }),
    'no name at all': serving({ dnsNames: [] }),
    'a common name of 65 bytes': serving({ commonName: 'a'.repeat(65) }),
    'a duration in days': serving({ duration: '90d' }),
    'a duration under an hour': serving({ duration: '59m' }),
    'renewal before it begins': serving({ duration: '24h', renewBefore: '24h' }),
    'an ECDSA size for RSA': serving({ privateKey: { size: 256 } }),
    'an algorithm in lower case': serving({ privateKey: { algorithm: 'ecdsa' } }),
    'a usage that is none': serving({ usages: ['serverAuth'] }),
    'a host among the addresses': serving({ ipAddresses: ['localhost'] }),
    'an issuer of no type': [add('ClusterIssuer/ca', { spec: { selfSigned: null } }), serving({})],
    'a CA that is none': ownCa({ isCA: false }),
    'a CA that is refused': ownCa({ duration: '10y' }),
    'a CA that signs itself through its own issuer': ownCa(local('ca')),
    'a Secret that only the pod needs': [serving({ duration: '90d' }), unverified],
    'an empty Secret in the way of the service CA': [serviceCa, add('Secret/shop/serving')],
  },
  warns: { 'two Certificates for one Secret': [serving({}), certificate('second', { secretName: 'serving' })] },
  up: {
    'an issuer that is not in the input': serving({}),
    'an external issuer': [
      selfSigned('Issuer/shop/ca'),
      serving({ issuerRef: { kind: 'AWSPCAIssuer', group: 'a.b', name: 'ca' } }),
    ],
    'a CA of its own': ownCa({}),
    'settings at their limits': serving({
      commonName: 'a'.repeat(64),
      duration: '1h0m0s',
      renewBefore: '5m',
      privateKey: { algorithm: 'ECDSA', size: 256 },
      ipAddresses: ['127.0.0.1', '::1'],
    }),
    'the service CA': serviceCa,
  },
});
