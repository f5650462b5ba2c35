/** Which certificate a file holds, and which CA vouches for it. */
import { X509Certificate } from 'node:crypto';
import { OPENSHIFT } from '../../kube/well-known';
import { CLUSTER_CA_MAP, type Store, type Stores } from '../model/stores';

export const SERVICE_CA = "OpenShift's service CA";
export const CLUSTER_CA = "the cluster's own CA";

/** What we know of the certificates under one key. */
export interface Material {
  readonly source: string;
  /** The certificates themselves, where the input gives them. */
  readonly pem?: readonly X509Certificate[];
  /** Otherwise: who it is, then who signed it, up to the root. */
  readonly chain?: readonly string[];
  /** Whether the root is a CA of its own, a named issuer that we cannot see into, or a key pair from elsewhere. */
  readonly root?: 'own' | 'issuer' | 'foreign';
  readonly dnsNames?: readonly string[];
  readonly hasAddresses?: boolean;
  readonly isForClientsOnly?: boolean;
}

export function parsePem(text: string | undefined): X509Certificate[] | undefined {
  try {
    const blocks = text?.match(/-----BEGIN CERTIFICATE-----[\w+/=\s]+-----END CERTIFICATE-----/g);
    return blocks?.map((block) => new X509Certificate(block));
  } catch {
    return undefined;
  }
}

export function anchor(name: string): Material {
  return { source: name, chain: [name], root: 'own' };
}

export function materialOf(stores: Stores, store: Store, key: string): Material {
  const pem = parsePem(store.text(key));
  const names = pem?.[0]?.subjectAltName?.split(', ') ?? [];
  const literal: Material = {
    source: `key ${key} of ${store.id}`,
    pem,
    dnsNames: pem && names.flatMap((name) => (name.startsWith('DNS:') ? name.slice(4) : [])),
    hasAddresses: names.some((name) => name.startsWith('IP')),
  };
  const { certificate, servingFor } = store;
  if (certificate) {
    const { chain, root } = chainOf(stores, store);
    if (key === 'ca.crt') return { ...literal, chain: chain.slice(-1), root };
    if (key !== 'tls.crt') return literal;
    const { dnsNames = [], ipAddresses, usages = [] } = certificate.body.spec ?? {};
    // An issuer that we cannot see into may ignore the usages that it is asked for.
    const isForClientsOnly =
      root !== 'issuer' && usages.includes('client auth') && !usages.includes('server auth') && !usages.includes('any');
    return { ...literal, chain, root, dnsNames, hasAddresses: !!ipAddresses?.length, isForClientsOnly };
  }
  if (servingFor && key === 'tls.crt') {
    const name = `${servingFor.name}.${servingFor.namespace}.svc`;
    const hosts = servingFor.body.spec?.clusterIP === 'None' ? [name, `*.${name}`] : [name];
    const issued = hosts.flatMap((host) => [host, `${host}.cluster.local`]);
    const dnsNames = literal.dnsNames ?? (servingFor.namespace ? issued : undefined);
    return { ...literal, chain: [store.id, SERVICE_CA], root: 'own', dnsNames };
  }
  if (store.hasServiceCa && key === OPENSHIFT.caKey) return { ...literal, ...anchor(SERVICE_CA) };
  if (key === 'ca.crt' && (store.account || store.id.endsWith(`/${CLUSTER_CA_MAP}`)))
    return { ...literal, ...anchor(CLUSTER_CA) };
  return { ...literal, chain: [store.id], root: 'foreign' };
}

function chainOf(stores: Stores, leaf: Store): Required<Pick<Material, 'chain' | 'root'>> {
  const chain: string[] = [];
  for (let certificate = leaf.certificate; certificate && !chain.includes(certificate.id); ) {
    chain.push(certificate.id);
    const { id, spec, namespace } = stores.issuerOf(certificate);
    if (spec?.selfSigned) return { chain, root: 'own' };
    if (!spec?.ca?.secretName) return { chain: [...chain, id], root: 'issuer' };
    certificate = stores.get('Secret', namespace, spec.ca.secretName)?.certificate;
    if (!certificate) chain.push(`Secret/${namespace}/${spec.ca.secretName}`);
  }
  return { chain, root: 'foreign' };
}

/** Whether the first certificate leads, through the others, to one of the roots. Dates are not checked. */
export function verifies(served: readonly X509Certificate[], roots: readonly X509Certificate[]): boolean {
  const signed = (child: X509Certificate, parent: X509Certificate) =>
    parent.ca && child.checkIssued(parent) && child.verify(parent.publicKey);
  const reached = new Set(served.slice(0, 1));
  for (const certificate of reached) {
    if (roots.some((root) => root.fingerprint256 === certificate.fingerprint256 || signed(certificate, root)))
      return true;
    for (const parent of served.slice(1, 10)) if (signed(certificate, parent)) reached.add(parent);
  }
  return false;
}
