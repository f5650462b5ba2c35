/** Which certificate a file holds, and which CA vouches for it. */
import { X509Certificate } from 'node:crypto';
import { CLUSTER_CA_MAP, type Store, type Stores } from '../../../cluster/stores';
import { OPENSHIFT } from '../../../kube/well-known';

export const SERVICE_CA = "OpenShift's service CA";
export const CLUSTER_CA = "the cluster's own CA";

type CertificateEntry = NonNullable<Store['certificate']>;

/** What we know of the certificates under one key. */
export interface Material {
  /** How a message names it. */
  readonly source: string;
  /** The certificates themselves, where the input gives them. */
  readonly pem?: readonly X509Certificate[];
  /** The ids of the certificate and of each signer up to the root, to compare where there is no PEM. */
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

/** A well-known CA, which the input names but does not hold. */
export function anchor(name: string): Material {
  return { source: name, chain: [name], root: 'own' };
}

export function materialOf(stores: Stores, store: Store, key: string): Material {
  const given = givenMaterial(store, key);
  const { certificate, servingFor } = store;
  if (certificate) return { ...given, ...issuedByCertManager(stores, certificate, key) };
  if (servingFor && key === 'tls.crt') {
    const dnsNames = given.dnsNames ?? serviceCaNames(servingFor);
    return { ...given, chain: [store.id, SERVICE_CA], root: 'own', dnsNames };
  }
  if (store.hasServiceCa && key === OPENSHIFT.caKey) return { ...given, ...anchor(SERVICE_CA) };
  const hasClusterCa = store.account || store.id.endsWith(`/${CLUSTER_CA_MAP}`);
  if (hasClusterCa && key === 'ca.crt') return { ...given, ...anchor(CLUSTER_CA) };
  return { ...given, chain: [store.id], root: 'foreign' };
}

/** What the key's own value shows, if the input has one. */
function givenMaterial(store: Store, key: string): Material {
  const pem = parsePem(store.text(key));
  const names = pem?.[0]?.subjectAltName?.split(', ') ?? [];
  return {
    source: `key ${key} of ${store.id}`,
    pem,
    dnsNames: pem && names.flatMap((name) => (name.startsWith('DNS:') ? name.slice(4) : [])),
    hasAddresses: names.some((name) => name.startsWith('IP')),
  };
}

/** What cert-manager will write under one key of a Certificate's Secret. */
function issuedByCertManager(stores: Stores, certificate: CertificateEntry, key: string): Partial<Material> {
  const { chain, root } = chainOf(stores, certificate);
  if (key === 'ca.crt') return { chain: chain.slice(-1), root };
  if (key !== 'tls.crt') return {};
  const { dnsNames = [], ipAddresses, usages = [] } = certificate.body.spec ?? {};
  // An issuer that we cannot see into may ignore the usages that it is asked for.
  const isForClientsOnly =
    root !== 'issuer' && usages.includes('client auth') && !usages.includes('server auth') && !usages.includes('any');
  return { chain, root, dnsNames, hasAddresses: !!ipAddresses?.length, isForClientsOnly };
}

/** The names that OpenShift puts in a Service's certificate. They cannot be known without its namespace. */
function serviceCaNames({ name, namespace, body }: NonNullable<Store['servingFor']>): string[] | undefined {
  if (!namespace) return undefined;
  const service = `${name}.${namespace}.svc`;
  const hosts = body.spec?.clusterIP === 'None' ? [service, `*.${service}`] : [service];
  return hosts.flatMap((host) => [host, `${host}.cluster.local`]);
}

function chainOf(stores: Stores, leaf: CertificateEntry): Required<Pick<Material, 'chain' | 'root'>> {
  const chain: string[] = [];
  let certificate: CertificateEntry | undefined = leaf;
  while (certificate && !chain.includes(certificate.id)) {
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
  const isSignedBy = (child: X509Certificate, parent: X509Certificate) =>
    parent.ca && child.checkIssued(parent) && child.verify(parent.publicKey);
  const reached = new Set(served.slice(0, 1));
  for (const certificate of reached) {
    if (roots.some((root) => root.fingerprint256 === certificate.fingerprint256 || isSignedBy(certificate, root)))
      return true;
    for (const parent of served.slice(1, 10)) if (isSignedBy(certificate, parent)) reached.add(parent);
  }
  return false;
}
