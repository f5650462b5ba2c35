/** The `tls` hop: the protocol, and the certificate that a server presents. No remedy here works by verifying less. */

import { posix } from 'node:path';
import { endpointPlace } from '../../../cluster/jobs';
import { type MaybeRemedy, removeField, theOnly, together, type Ways } from '../../../cluster/remedy';
import { dnsNameCovers } from '../../../kube/address';
import type { Listener } from '../../../pods/listener';
import { passing } from '../../../pods/setting-changes';
import { type EndpointField, fieldName, fileOf, pathTo, TLS_SOURCES } from '../../../prometheus/job';
import {
  asWarning,
  fail,
  goingBy,
  type Outcome,
  PASS,
  SETTLE,
  unconfirmed,
  unconfirmedUnless,
  unknown,
  worst,
} from '../../results/outcome';
import { collectorPlace } from '../../scrape/collectors';
import { setOnEndpoint } from '../../scrape/endpoint';
import { clientTlsOf, type ScrapeContext, schemeOf } from '../../scrape/scrape-context';
import type { PodTarget } from '../../scrape/target';
import { type Contents, collectorFile, contentsOf, maskedSecret, unread } from '../auth/credentials';
import { type CertificateFacts, certificatesIn, issuance, verifies } from './certificates';
import { RULES } from './rules';

/** Do the scheme, CA and server name fit what is served? The result is undefined for an unknown server. */
export function tls(scrape: ScrapeContext, target: PodTarget, listener: Listener | undefined): Outcome | undefined {
  const files = tlsFiles(scrape);
  // A file that the collector lacks fails the scrape, whatever listens.
  if (!listener) return files.status === 'fail' ? files : undefined;
  const handshake =
    protocolFault(scrape, target, listener) ?? (listener.https?.value ? verification(scrape, listener) : PASS);
  return worst([handshake, files]);
}

/** Prometheus reads these files before the first scrape, even for plain HTTP or with verification off. */
export function tlsFiles(scrape: ScrapeContext): Outcome {
  const { endpoint, collector, scrapeClass } = scrape;
  const config = clientTlsOf(scrape);
  const outcomes = TLS_SOURCES.map((source) => {
    const path = fileOf(config[source]);
    if (!path) return PASS;
    const field = `tls.${source}` as const;
    const at = endpoint.tls?.[source]
      ? endpointPlace(scrape, field)
      : collectorPlace(collector, scrapeClass?.location && pathTo(scrapeClass.location, field));
    // A preset's own scrape classes have no place in the input, and name only files that the preset's pods have.
    const file = at && collectorFile(scrape, path, at);
    // Only OpenShift adds its service CA to a pod, and a scrape that verifies nothing gives no sign of running there.
    const isUnused = config.insecureSkipVerify || schemeOf(scrape) !== 'https';
    if (file?.kind === 'serviceCa' && isUnused && !collector?.pods.serviceCaFiles) {
      const fix = `remove ${fieldName(endpoint, field)}, which this scrape does not need`;
      return unknown(`only pods on OpenShift have ${path}`, fix);
    }
    return file?.kind === 'unread' ? file.outcome : PASS;
  });
  return worst([...outcomes, maskedSecret(scrape, 'tls.key')]);
}

/** The result is undefined if both ends speak HTTP, or share a version of TLS. */
function protocolFault(scrape: ScrapeContext, { scheme, port }: PodTarget, listener: Listener): Outcome | undefined {
  const { https, program } = listener;
  const container = listener.process.name;
  if (!https) {
    const reason = `the input does not show whether container ${container} serves HTTP or HTTPS`;
    return unverifiable(scrape, scheme) ?? unconfirmedUnless(listener.tlsSign, reason);
  }
  const { value: isSecure, isKnown, shownBy } = https;
  const by = shownBy ?? (isKnown ? undefined : `the default of ${program?.name}`);
  const mismatch = (speaks: string, serves: string, field: EndpointField, fix: string, remedy: MaybeRemedy) => {
    const message = `the scrape speaks ${speaks}, but container ${container} serves ${serves} on ${port}${goingBy(by)}`;
    const outcome = fail(RULES['scheme-mismatch'](message, fix, remedy), endpointPlace(scrape, field));
    return isKnown ? outcome : asWarning(outcome);
  };
  const serves = isSecure ? 'https' : 'http';
  if (isSecure !== (scheme === 'https')) {
    const { choices, remedy } = waysToScheme(scrape, scheme, serves);
    const outcome = mismatch(scheme.toUpperCase(), serves.toUpperCase(), 'scheme', choices, remedy);
    return isSecure && mayBeRedirected(scrape, listener) ? asWarning(outcome) : outcome;
  }
  const { maxVersion } = clientTlsOf(scrape);
  if (!isSecure || (maxVersion !== 'TLS10' && maxVersion !== 'TLS11')) return undefined;
  const remedy = removeField(fieldName(scrape.endpoint, 'tls.maxVersion'), endpointPlace(scrape, 'tls.maxVersion'));
  return mismatch(`${maxVersion} at most`, 'TLS12 and later', 'tls.maxVersion', 'allow TLS12', remedy);
}

/**
 * Some servers take both protocols on one port, and redirect HTTP to HTTPS. Prometheus follows with the endpoint's TLS
 * settings, and without any it would not trust the certificate. None of the programs that we know redirects so.
 */
function mayBeRedirected(scrape: ScrapeContext, { program }: Listener): boolean {
  const { ca, serverName, insecureSkipVerify } = clientTlsOf(scrape);
  const mayTrust = !!(ca || serverName || insecureSkipVerify || scrape.hasUnseenClass);
  return !program && mayTrust && scrape.endpoint.followRedirects !== false;
}

/** No remedy changes the scheme to plain HTTP, because only a person may decide to give up TLS. */
function waysToScheme(scrape: ScrapeContext, speaks: string, serves: string): Ways {
  const isRelabeled = speaks !== schemeOf(scrape);
  const change = isRelabeled
    ? `have relabeling set __scheme__ to ${serves}`
    : `set ${fieldName(scrape.endpoint, 'scheme')}: ${serves}`;
  if (serves === 'http') return { choices: `${change}, which gives up TLS, or turn on TLS in the server` };
  return { choices: change, remedy: !isRelabeled && setOnEndpoint(scrape, { scheme: serves }) };
}

const PUBLIC_CAS = 'only public CAs';
const CA_OF_UNSEEN_CLASS = 'the CA may come from a scrape class that is not in the input';

function verification(scrape: ScrapeContext, listener: Listener): Outcome {
  const { endpoint, hasUnseenClass } = scrape;
  const { ca: source, insecureSkipVerify } = clientTlsOf(scrape);
  const unseen = hasUnseenClass ? unread(CA_OF_UNSEEN_CLASS, SETTLE.collector) : undefined;
  const ca = source ? contentsOf(scrape, source, 'tls.ca') : unseen;
  if (ca?.kind === 'unread' && ca.outcome.status === 'fail') return ca.outcome;
  if (insecureSkipVerify) return PASS;
  if (hasUnseenClass && !endpoint.tls) {
    return unknown('the TLS settings come from a scrape class that is not in the input', SETTLE.collector);
  }
  const { certificate, process } = listener;
  if (!certificate) {
    const reason = `the input does not show which certificate container ${process.name} serves`;
    return unverifiable(scrape, 'https') ?? unconfirmed(reason);
  }
  if (certificate.kind === 'stored') return storedCertificate(scrape, certificate, ca);
  if (certificate.kind === 'unseen') {
    const reason = `the certificate comes from ${certificate.source}, whose contents are not in the input`;
    return unknown(reason, SETTLE.complete);
  }
  const fix = `mount a certificate and tell the server to use it, or set ${fieldName(endpoint, 'tls.insecureSkipVerify')}: true`;
  const trusts = ca ? 'only the configured CA' : PUBLIC_CAS;
  const message = showDistrust('a self-signed certificate that it generates at start-up', trusts);
  return untrusted(scrape, 'tls', message, fix, servingMounted(scrape, listener));
}

/** Warns of a scrape that expects a public CA's certificate for the pod's address, which hardly any server has. */
function unverifiable(scrape: ScrapeContext, scheme: string): Outcome | undefined {
  const { ca, serverName, insecureSkipVerify } = clientTlsOf(scrape);
  if (scheme !== 'https' || ca || serverName || insecureSkipVerify || scrape.hasUnseenClass) return undefined;
  const tls = fieldName(scrape.endpoint, 'tls');
  const trusts = `${PUBLIC_CAS}, and checks the certificate against ${scrape.dialled?.host ?? "the pod's IP address"}`;
  const message = showDistrust('a certificate that the input does not show', trusts);
  const fix = `set ${tls}.ca to the CA that signed the certificate, and ${tls}.serverName to a name in the certificate`;
  return asWarning(untrusted(scrape, 'tls', message, fix));
}

/** The name that the certificate must have. It is empty where that is the pod's IP address. */
function verifiedName(scrape: ScrapeContext): string {
  return clientTlsOf(scrape).serverName || (scrape.dialled?.host ?? '');
}

function showDistrust(serves: string, trusts: string): string {
  return `the server presents ${serves}, but the monitor trusts ${trusts}`;
}

/** Fails the scrape. A kind that has no TLS settings has its own advice, in place of `fix`. */
function untrusted(scrape: ScrapeContext, field: EndpointField, message: string, fix: string, remedy?: MaybeRemedy) {
  const problem = RULES['tls-untrusted'](message, scrape.job.kind.waysOut?.tls ?? fix, remedy);
  return fail(problem, endpointPlace(scrape, field));
}

/** The key of a Secret that holds the server's certificate. */
type Served = Extract<Listener['certificate'], { kind: 'stored' }>;

/** With no `ca`, the scrape trusts the public CAs. */
function storedCertificate(scrape: ScrapeContext, secret: Served, ca?: Contents): Outcome {
  const { stores } = scrape.index;
  const issued = issuance(stores, secret.store);
  if (issued.status !== 'pass') return issued;
  const served = certificatesIn(stores, secret);
  if (served.isForClientsOnly) {
    const message = showDistrust(`${served.source}, whose usages leave out server auth`, 'only server certificates');
    const fix = "add server auth to the Certificate's usages";
    return fail(RULES['tls-untrusted'](message, fix), endpointPlace(scrape, 'tls'));
  }
  return worst([signedBy(scrape, secret, served, ca), coversName(scrape, served)]);
}

function signedBy(scrape: ScrapeContext, secret: Served, served: CertificateFacts, trusted?: Contents): Outcome {
  if (trusted?.kind === 'unread') return trusted.outcome;
  const { stores, cluster } = scrape.index;
  const refused = (trusts: string) => {
    const fix = `set ${fieldName(scrape.endpoint, 'tls')}.ca to the CA that signed the server's certificate`;
    return untrusted(scrape, 'tls.ca', showDistrust(showServed(served), trusts), fix, trustingCaOf(scrape, secret));
  };
  if (!trusted) {
    // No public CA signs a name inside the cluster.
    const isPrivate = served.root === 'own' || /(^[^.]*|\.svc|\.local)\.?$/.test(verifiedName(scrape));
    if (isPrivate) return refused(PUBLIC_CAS);
    return unknown("the monitor names no CA, so the result depends on the root CAs in the collector's image");
  }

  const ca = certificatesIn(stores, trusted);
  if (served.pem && ca.pem) return verifies(served.pem, ca.pem) ? PASS : refused(ca.source);
  if (isInChain(ca, served)) return PASS;
  const isDistinct = ({ root }: CertificateFacts) =>
    root === 'own' || (root === 'issuer' && cluster.holdsAll(['Issuer', 'ClusterIssuer'], scrape.job.source.namespace));
  if (isDistinct(served) && isDistinct(ca)) return refused(ca.chain?.[0] ?? ca.source);
  return unknown(`the input does not show whether ${ca.source} signed ${showServed(served)}`);
}

/** Whether the CA is among the signers of a certificate that is not issued yet. */
function isInChain(ca: CertificateFacts, { root, chain = [] }: CertificateFacts): boolean {
  return (root !== 'foreign' || chain.length > 1) && chain.includes(ca.chain?.[0] ?? '');
}

function showServed({ root, source, chain }: CertificateFacts): string {
  return root === 'foreign' ? source : `a certificate from ${chain?.at(-1)}`;
}

function coversName(scrape: ScrapeContext, { dnsNames, hasAddresses, source }: CertificateFacts): Outcome {
  const serverName = verifiedName(scrape);
  if (!dnsNames) return unknown(`the input does not show which names ${source} is for`);
  if (serverName && dnsNames.some((name) => dnsNameCovers(name, serverName))) return PASS;
  if (hasAddresses && /^[\d.]*$|:/.test(serverName)) {
    const lack = serverName ? 'those addresses are not checked' : "the pod's address is not known";
    return unknown(`the certificate is for IP addresses, and ${lack}`);
  }
  const field = fieldName(scrape.endpoint, 'tls.serverName');
  const expected = serverName || "the pod's IP address (serverName is not set)";
  const actual = dnsNames.length ? `is for ${dnsNames.join(', ')}` : 'has no DNS name';
  const message = `the monitor expects a certificate for ${expected}, but the certificate ${actual}`;
  const fix = dnsNames.length
    ? `set ${field} to one of those names`
    : `add a DNS name to the certificate, and set it as ${field}`;
  const problem = RULES['tls-name-mismatch'](message, fix, expectingOneOf(scrape, dnsNames));
  return fail(problem, endpointPlace(scrape, 'tls.serverName'));
}

/** Trusts the CA beside the server's certificate. A monitor can name only the Secrets of its own namespace. */
function trustingCaOf(scrape: ScrapeContext, { store, name }: Served): MaybeRemedy {
  if (store.namespace !== scrape.job.source.namespace || !store.has('ca.crt')) return false;
  return setOnEndpoint(scrape, { tls: { ca: { store: 'Secret', name, key: 'ca.crt' } } }, 'tls.ca');
}

/** Sets the server name. Any name in the certificate would do, and a Service's is the least likely to change. */
function expectingOneOf(scrape: ScrapeContext, dnsNames: readonly string[]): MaybeRemedy {
  const ofServices = scrape.reach.services.map(({ name, namespace }) => `${name}.${namespace}.svc`);
  const serverName =
    ofServices.find((host) => dnsNames.some((name) => dnsNameCovers(name, host))) ??
    dnsNames[0]?.replace('*', 'metrics');
  return !!serverName && setOnEndpoint(scrape, { tls: { serverName } });
}

/** Makes a server that signs its own certificate use a mounted one, which has the name that the monitor verifies. */
function servingMounted(scrape: ScrapeContext, { process, program }: Listener): MaybeRemedy {
  const serverName = verifiedName(scrape);
  if (!serverName) return false;
  const isMeant = (directory: string) => {
    const file = process.file(posix.join(directory, 'tls.crt'));
    const { dnsNames } = file.kind === 'stored' ? certificatesIn(process.stores, file) : {};
    return dnsNames?.some((name) => dnsNameCovers(name, serverName));
  };
  const mountPaths = process.container.volumeMounts?.map(({ mountPath = '' }) => mountPath) ?? [];
  const directory = theOnly(mountPaths.filter(isMeant));
  const { certDir, certFile, keyFile } = program?.dialect?.flags ?? {};
  if (!directory) return false;
  if (certDir) return passing(process, certDir, directory);
  const passingFile = (flag: string, file: string) => passing(process, flag, posix.join(directory, file));
  return !!certFile && !!keyFile && together(passingFile(certFile, 'tls.crt'), passingFile(keyFile, 'tls.key'));
}
