import { encode, ownedBy } from '../cluster/api';
import { issue } from '../cluster/pki';

const SERVING_CERT = 'service.beta.openshift.io/serving-cert-secret-name';
const ORIGIN = 'service.beta.openshift.io/originating-service-name';
const INJECT = 'service.beta.openshift.io/inject-cabundle';

/** Stands in for OpenShift's service CA operator. */
export function serviceCa(api) {
  const issuer = issue({ subject: '/CN=openshift-service-serving-signer', isCa: true });
  const issued = new Set();
  return async function sync() {
    for (const service of await api.list('services')) {
      const { name, namespace, uid, annotations = {} } = service.metadata;
      const secretName = annotations[SERVING_CERT];
      if (!secretName || issued.has(uid + secretName)) continue;
      const names = [`DNS:${name}.${namespace}.svc`, `DNS:${name}.${namespace}.svc.cluster.local`];
      const { cert, key } = issue({ subject: '/CN=service', names, issuer });
      await api.put('secrets', {
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { namespace, name: secretName, annotations: { [ORIGIN]: name }, ownerReferences: ownedBy(service) },
        type: 'kubernetes.io/tls',
        data: encode({ 'tls.crt': cert, 'tls.key': key }),
      });
      issued.add(uid + secretName);
    }
    for (const map of await api.list('configmaps')) {
      if (map.metadata.annotations?.[INJECT] !== 'true' || map.data?.['service-ca.crt'] === issuer.cert) continue;
      await api.patch('configmaps', map, { data: { 'service-ca.crt': issuer.cert } });
    }
  };
}
