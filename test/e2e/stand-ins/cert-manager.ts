import { contents, encode } from '../cluster/api';
import { issue } from '../cluster/pki';

/** Where cert-manager keeps the Secrets of ClusterIssuers. */
const HOME = 'cert-manager';

async function signerOf(api, namespace, { kind = 'Issuer', name }) {
  const isLocal = kind === 'Issuer';
  const { spec } = await (isLocal ? api.get('issuers', namespace, name) : api.get('clusterissuers', '', name));
  if (spec.selfSigned) return undefined;
  const files = contents(await api.get('secrets', isLocal ? namespace : HOME, spec.ca.secretName));
  return { cert: files['tls.crt'], key: files['tls.key'] };
}

/** Stands in for cert-manager's self-signed and CA issuers. */
export function certManager(api) {
  const issued = new Set();
  return async function sync() {
    const certificates = await api.list('certificates');
    // A CA comes before the certificates that it signs.
    for (const { metadata, spec } of certificates.sort((a, b) => !a.spec.isCA - !b.spec.isCA)) {
      const revision = `${metadata.uid}/${metadata.generation}`;
      if (issued.has(revision)) continue;
      const issuer = await signerOf(api, metadata.namespace, spec.issuerRef);
      const names = (spec.dnsNames ?? []).map((name) => `DNS:${name}`);
      const subject = spec.commonName ? `/CN=${spec.commonName}` : '/';
      const { cert, key } = issue({ subject, names, isCa: !!spec.isCA, issuer });
      await api.put('secrets', {
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { namespace: metadata.namespace, name: spec.secretName },
        type: 'kubernetes.io/tls',
        data: encode({ 'tls.crt': cert, 'tls.key': key, 'ca.crt': issuer?.cert ?? cert }),
      });
      issued.add(revision);
    }
  };
}
