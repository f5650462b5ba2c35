/** Whether a scrape accepts the certificate that a server presents. The remedies here never work by verifying less. */

import { posix } from 'node:path';
import { endpointPlace } from '../../../cluster/jobs';
import { type MaybeRemedy, theOnly, together } from '../../../cluster/remedy';
import type { Store, Stores } from '../../../cluster/stores';
import { dnsNameCovers } from '../../../kube/address';
import type { Listener } from '../../../pods/listener';
import { passing } from '../../../pods/setting-changes';
import { fieldName } from '../../../prometheus/job';
import { fail, type Outcome, PASS, type Problem, SETTLE, suspect, unknown, worst } from '../../results/outcome';
import { setOnEndpoint } from '../../scrape/endpoint';
import { clientTlsOf, type ScrapeContext } from '../../scrape/scrape-context';
import { type Contents, contentsOf, unread } from '../auth/credentials';
import {
  type CertificateFacts,
  CLUSTER_CA,
  certificatesIn,
  issuance,
  SERVICE_CA,
  verifies,
  wellKnownCa,
} from './certificates';
import { RULES } from './rules';

const PUBLIC_CAS = 'only public CAs';
const CA_OF_UNSEEN_CLASS = 'the CA may come from a scrape class that is not in the input';

export function verification(scrape: ScrapeContext, listener: Listener): Outcome {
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
    const reason = `nothing says which certificate container ${process.name} serves`;
    return unverifiable(scrape, 'https') ?? unknown(reason, SETTLE.dialect);
  }
  if (certificate.kind === 'stored') return storedCertificate(scrape, certificate, ca);
  if (certificate.kind === 'unseen') {
    const reason = `the certificate comes from ${certificate.source}, whose contents are not in the input`;
    return unknown(reason, SETTLE.complete);
  }
  const fix = `mount a certificate and tell the server to use it, or set ${fieldName(endpoint, 'tls.insecureSkipVerify')}: true`;
  const message = showDistrust('a certificate that it signs itself at start-up', ca ? 'only its CA' : PUBLIC_CAS);
  return fail(untrusted(scrape, message, fix, servingMounted(scrape, listener)), endpointPlace(scrape, 'tls'));
}

/** A warning for a scrape that wants a public CA to vouch for the pod's address, which hardly any certificate meets. */
export function unverifiable(scrape: ScrapeContext, scheme: string): Outcome | undefined {
  const { ca, serverName, insecureSkipVerify } = clientTlsOf(scrape);
  if (scheme !== 'https' || ca || serverName || insecureSkipVerify || scrape.hasUnseenClass) return undefined;
  const tls = fieldName(scrape.endpoint, 'tls');
  const trusts = `${PUBLIC_CAS}, and checks it against the pod's IP address`;
  const message = showDistrust('a certificate that the input does not show', trusts);
  const fix = `set ${tls}.ca to the CA that signed it, and ${tls}.serverName to a name in it`;
  return suspect(untrusted(scrape, message, fix), endpointPlace(scrape, 'tls'));
}

function showDistrust(serves: string, trusts: string): string {
  return `the server presents ${serves}, but the monitor trusts ${trusts}`;
}

/** A kind that has no TLS settings brings its own advice, in place of `fix`. */
function untrusted({ job }: ScrapeContext, message: string, fix: string, remedy?: MaybeRemedy): Problem {
  return RULES['tls-untrusted'](message, job.kind.waysOut?.tls ?? fix, remedy);
}

/** A key of the Secret `name`, which holds the server's certificate. */
type Served = { store: Store; name: string; key: string };

/** With no `ca`, the scrape trusts the public CAs. */
function storedCertificate(scrape: ScrapeContext, secret: Served, ca?: Contents): Outcome {
  const { stores } = scrape.index;
  const issued = issuance(stores, secret.store);
  if (issued.status !== 'pass') return issued;
  const served = certificatesIn(stores, secret.store, secret.key);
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
    const problem = untrusted(scrape, showDistrust(showServed(served), trusts), fix, trustingCaOf(scrape, secret));
    return fail(problem, endpointPlace(scrape, 'tls.ca'));
  };
  if (!trusted) {
    // No public CA signs a name inside the cluster.
    const isPrivate = served.root === 'own' || /(^[^.]*|\.svc|\.local)\.?$/.test(clientTlsOf(scrape).serverName ?? '');
    if (isPrivate) return refused(PUBLIC_CAS);
    return unknown("the monitor names no CA, so this depends on the collector's own roots");
  }

  const ca = caIn(stores, trusted);
  if (served.pem && ca.pem) return verifies(served.pem, ca.pem) ? PASS : refused(ca.source);
  if (isInChain(ca, served)) return PASS;
  const isDistinct = ({ root }: CertificateFacts) => root === 'own' || (root === 'issuer' && cluster.isComplete);
  if (isDistinct(served) && isDistinct(ca)) return refused(ca.chain?.[0] ?? ca.source);
  return unknown(`nothing shows whether ${ca.source} signed ${showServed(served)}`);
}

/** For a certificate that will be generated: whether the CA is among its signers. */
function isInChain(ca: CertificateFacts, { root, chain = [] }: CertificateFacts): boolean {
  return (root !== 'foreign' || chain.length > 1) && chain.includes(ca.chain?.[0] ?? '');
}

function caIn(stores: Stores, contents: Contents): CertificateFacts {
  if (contents.kind === 'stored') return certificatesIn(stores, contents.store, contents.key);
  return wellKnownCa(contents.kind === 'serviceCa' ? SERVICE_CA : CLUSTER_CA);
}

function showServed({ root, source, chain }: CertificateFacts): string {
  return root === 'foreign' ? source : `a certificate from ${chain?.at(-1)}`;
}

function coversName(scrape: ScrapeContext, { dnsNames, hasAddresses, source }: CertificateFacts): Outcome {
  const { serverName = '' } = clientTlsOf(scrape);
  if (!dnsNames) return unknown(`nothing shows which names ${source} is for`);
  if (serverName && dnsNames.some((name) => dnsNameCovers(name, serverName))) return PASS;
  if (hasAddresses && /^[\d.]*$|:/.test(serverName)) {
    return unknown("the certificate is for IP addresses, and the pod's is not known");
  }
  const field = fieldName(scrape.endpoint, 'tls.serverName');
  const expected = serverName || "the pod's IP address, as it has no serverName";
  const problem = RULES['tls-name-mismatch'](
    `the monitor verifies ${expected}, but the certificate is for ${dnsNames.join(', ') || 'no DNS name'}`,
    dnsNames.length
      ? `set ${field} to one of those names`
      : `add a DNS name to the certificate, and set it as ${field}`,
    expectingOneOf(scrape, dnsNames),
  );
  return fail(problem, endpointPlace(scrape, 'tls.serverName'));
}

/** Trusts the CA beside the server's certificate. A monitor can name only the Secrets of its own namespace. */
function trustingCaOf(scrape: ScrapeContext, { store, name }: Served): MaybeRemedy {
  if (store.namespace !== scrape.job.source.namespace || !store.has('ca.crt')) return false;
  return setOnEndpoint(scrape, { tls: { ca: { store: 'Secret', name, key: 'ca.crt' } } }, 'tls.ca');
}

/** Sets the server name. Any of the certificate's names would do, and that of the Service is the one that will stay. */
function expectingOneOf(scrape: ScrapeContext, dnsNames: readonly string[]): MaybeRemedy {
  const ofServices = scrape.reach.services.map(({ name, namespace }) => `${name}.${namespace}.svc`);
  const serverName =
    ofServices.find((host) => dnsNames.some((name) => dnsNameCovers(name, host))) ??
    dnsNames[0]?.replace('*', 'metrics');
  return !!serverName && setOnEndpoint(scrape, { tls: { serverName } });
}

/** Makes a server that signs its own certificate use a mounted one, which has the name that the monitor verifies. */
function servingMounted(scrape: ScrapeContext, { process, program }: Listener): MaybeRemedy {
  const { serverName } = clientTlsOf(scrape);
  if (!serverName) return false;
  const isMeant = (directory: string) => {
    const file = process.file(posix.join(directory, 'tls.crt'));
    const { dnsNames } = file.kind === 'stored' ? certificatesIn(process.stores, file.store, file.key) : {};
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
