/** Which certificate a key of a Secret holds, which CA signed it, and whether it is ever issued. */

import { createPrivateKey, X509Certificate } from 'node:crypto';
import { isHeadless } from '../../../cluster/dns';
import type { Entry } from '../../../cluster/entry';
import type { BodyOf } from '../../../cluster/object-kinds';
import { type Place, place } from '../../../cluster/place';
import { type MaybeRemedy, type Remedy, setField } from '../../../cluster/remedy';
import { CLUSTER_CA_MAP, type Store, type Stores } from '../../../cluster/stores';
import { certificateDefect, isBuiltIn, issuerDefect } from '../../../kube/cert-manager';
import { OPENSHIFT } from '../../../kube/well-known';
import type { Reference } from '../../../prometheus/job';
import { attempt } from '../../../util/attempt';
import { showPath } from '../../../util/path';
import { isKnown } from '../../../util/placeholder';
import type { Defect } from '../../../util/shape';
import { asWarning, doubtedInPart, fail, type Outcome, PASS } from '../../results/outcome';
import type { Contents } from '../auth/credentials';
import { RULES } from './rules';

const SERVICE_CA = "OpenShift's service CA";
const CLUSTER_CA = "the cluster's own CA";

type Certificate = Entry<BodyOf<'Certificate'>>;

/** What we know of the certificates under one key. */
export interface CertificateFacts {
  /** How a message names the key. */
  readonly source: string;
  /** The certificates themselves, where the input gives them. */
  readonly pem?: readonly X509Certificate[];
  /** The ids of the certificate and of each signer up to the root, to compare where there is no PEM. */
  readonly chain?: readonly string[];
  /** The root is a private CA that we know, an issuer that we cannot see into, or a key pair from elsewhere. */
  readonly root?: 'own' | 'issuer' | 'foreign';
  readonly dnsNames?: readonly string[];
  readonly hasAddresses?: boolean;
  readonly isForClientsOnly?: boolean;
}

function parsePem(text: string | undefined): X509Certificate[] | undefined {
  const blocks = text?.match(/-----BEGIN CERTIFICATE-----[\w+/=\s]+-----END CERTIFICATE-----/g);
  return attempt(() => blocks?.map((block) => new X509Certificate(block)));
}

/** A well-known CA, which the input names but does not hold. */
function wellKnownCa(name: string): CertificateFacts {
  return { source: name, chain: [name], root: 'own' };
}

export function certificatesIn(stores: Stores, contents: Exclude<Contents, { kind: 'unread' }>): CertificateFacts {
  if (contents.kind !== 'stored') return wellKnownCa(contents.kind === 'serviceCa' ? SERVICE_CA : CLUSTER_CA);
  const { store, key } = contents;
  const given = fromPem(store, key);
  const { certificate, servingFor } = store;
  if (certificate) return { ...given, ...issuedByCertManager(stores, certificate, key) };
  if (servingFor && key === 'tls.crt') {
    const dnsNames = given.dnsNames ?? serviceCaNames(servingFor);
    return { ...given, chain: [store.id, SERVICE_CA], root: 'own', dnsNames };
  }
  if (store.hasServiceCa && key === OPENSHIFT.caKey) return { ...given, ...wellKnownCa(SERVICE_CA) };
  const hasClusterCa = store.account || store.id.endsWith(`/${CLUSTER_CA_MAP}`);
  if (hasClusterCa && key === 'ca.crt') return { ...given, ...wellKnownCa(CLUSTER_CA) };
  return { ...given, chain: [store.id], root: 'foreign' };
}

/** What the PEM text under a key shows, if the input has that text. */
function fromPem(store: Store, key: string): CertificateFacts {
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
function issuedByCertManager(stores: Stores, certificate: Certificate, key: string): Partial<CertificateFacts> {
  const { chain, root } = signersOf(stores, certificate);
  if (key === 'ca.crt') return { chain: chain.slice(-1), root };
  if (key !== 'tls.crt') return {};
  const { dnsNames = [], ipAddresses, usages = [] } = certificate.body.spec ?? {};
  // An issuer that we cannot see into may ignore the usages that it is asked for.
  const isForClientsOnly =
    root !== 'issuer' && usages.includes('client auth') && !usages.includes('server auth') && !usages.includes('any');
  return { chain, root, dnsNames, hasAddresses: !!ipAddresses?.length, isForClientsOnly };
}

/** The names that OpenShift puts in a Service's certificate. They cannot be known without its namespace. */
function serviceCaNames(served: NonNullable<Store['servingFor']>): string[] | undefined {
  const { name, namespace } = served;
  if (!namespace) return undefined;
  const service = `${name}.${namespace}.svc`;
  const hosts = isHeadless(served) ? [service, `*.${service}`] : [service];
  return hosts.flatMap((host) => [host, `${host}.cluster.local`]);
}

function signersOf(stores: Stores, leaf: Certificate): Required<Pick<CertificateFacts, 'chain' | 'root'>> {
  const chain: string[] = [];
  let certificate: Certificate | undefined = leaf;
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

/** Whether a Secret that cert-manager or OpenShift is to fill ever gets its certificate. */
export function issuance(stores: Stores, store: Store): Outcome {
  const { certificate, servingFor, secondRequester } = store;
  if ((!certificate && !servingFor) || store.isFilled('tls.crt')) return PASS;
  if (servingFor && store.isPreempted) {
    const text = `the manifests create ${store.id}, and OpenShift's service CA fills only the Secrets that it creates itself`;
    return notIssued(servingFor, ['metadata', 'annotations'], text, 'remove that Secret from the manifests');
  }
  const outcome = certificate ? chainIssuance(stores, certificate) : PASS;
  const { cluster } = stores;
  const isOverdue =
    certificate?.origin.isLive && cluster.holdsAll(['Secret'], store.namespace) && !cluster.byId('Secret', store.id);
  if (outcome.status === 'fail') return outcome;
  if (isOverdue) {
    const fix = 'if the Certificate is new, wait a minute; if not, read its events';
    return notIssued(certificate, ['status'], `cert-manager has not written ${store.id}`, fix);
  }
  if (!secondRequester) return outcome;
  const text = `${(certificate ?? servingFor)?.id} also asks for ${store.id}, and whichever object comes second cannot use that Secret`;
  return asWarning(notIssued(secondRequester, [], text, 'give each object a Secret of its own'));
}

/** A CA issuer works only once its own certificate is issued, so every certificate up to the root is checked. */
function chainIssuance(stores: Stores, leaf: Certificate): Outcome {
  const seen = new Set<Certificate>();
  for (let certificate = leaf; !seen.has(certificate); ) {
    seen.add(certificate);
    const { entry: issuer, namespace } = stores.issuerOf(certificate);
    const fault =
      faultFromDefect(certificate, certificateDefect(certificate.body.spec)) ??
      (issuer ? faultFromDefect(issuer, issuerDefect(issuer.body.spec)) : misnamedIssuer(stores, certificate));
    if (fault) return fault;

    const secretName = issuer?.body.spec?.ca?.secretName;
    const store = secretName ? stores.get('Secret', namespace, secretName) : undefined;
    if (!store?.certificate || store.isFilled('tls.crt')) return PASS;
    certificate = store.certificate;
    if (!certificate.body.spec?.isCA) {
      const text = `${issuer?.id} signs with this Certificate, which is not a CA`;
      return notIssued(certificate, ['spec', 'isCA'], text, "set isCA: true, or give the issuer a CA's Secret");
    }
  }
  const text = "this Certificate's issuer needs a CA certificate that depends on the same issuer";
  return notIssued(leaf, ['spec', 'issuerRef'], text, 'have a self-signed issuer sign the CA');
}

function faultFromDefect(entry: Entry, defect: Defect | undefined): Outcome | undefined {
  const field = showPath(defect?.path ?? []);
  return defect && notIssued(entry, defect.path, `${field} ${defect.text}`, `correct ${field}`);
}

/** An issuer that the input lacks may exist elsewhere, unless the input has one of that name and of the other kind. */
function misnamedIssuer(stores: Stores, certificate: Certificate): Outcome | undefined {
  const { cluster } = stores;
  const { issuerRef } = certificate.body.spec ?? {};
  const { kind, name = '' } = issuerRef ?? {};
  const isGlobal = kind === 'ClusterIssuer';
  const other = isGlobal ? cluster.get('Issuer', certificate.namespace, name) : cluster.get('ClusterIssuer', '', name);
  if (!other || !isBuiltIn(issuerRef)) return undefined;
  const text = `issuerRef names ${stores.issuerOf(certificate).id}, but the input has ${other.id}`;
  const remedy = setField('issuerRef.kind', place(certificate, 'spec', 'issuerRef', 'kind'), other.kind);
  return notIssued(certificate, ['spec', 'issuerRef'], text, 'name an issuer that exists', remedy);
}

function notIssued(entry: Entry, path: Defect['path'], text: string, fix: string, remedy?: Remedy): Outcome {
  const problem = RULES['certificate-not-issued'](`${text}, so no certificate is issued`, fix, remedy);
  return fail(problem, place(entry, ...path));
}

/** Whether the key that a monitor names holds a certificate that the operator accepts. `remedy` names another key. */
export function holdsCertificate(stores: Stores, store: Store, reference: Reference, at: Place, remedy: MaybeRemedy) {
  const { path, key, pairedKey } = reference;
  const invalid = (text: string) => {
    const message = `${showPath(path)} in ${store.id} ${text}, so the operator drops the whole monitor`;
    const fix = 'store the right PEM data under that key, or name another key';
    return RULES['invalid-certificate'](message, fix, remedy);
  };
  if (store.certificate || store.servingFor) return key === 'tls.key' ? fail(invalid('is a private key'), at) : PASS;
  const text = store.text(key);
  if (!text || !isKnown(text)) return PASS;
  const [certificate] = parsePem(text) ?? [];
  if (!certificate) {
    // Manifests that are passed around often contain a placeholder for the real value.
    const isReal = stores.cluster.isComplete || text.includes('-----BEGIN');
    return doubtedInPart(isReal, invalid('is not a PEM certificate'), at);
  }
  const keyText = pairedKey && stores.holding(pairedKey, store.namespace)?.text(pairedKey.key);
  const isPair = !keyText || attempt(() => certificate.checkPrivateKey(createPrivateKey(keyText)));
  return isPair ? PASS : fail(invalid('does not match the private key in keySecret'), at);
}
