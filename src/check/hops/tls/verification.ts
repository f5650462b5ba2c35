/** Whether a scrape accepts the certificate that a server presents. The remedies here never work by verifying less. */

import { posix } from 'node:path';
import { endpointPlace } from '../../../cluster/jobs';
import { type MaybeRemedy, theOnly, together } from '../../../cluster/remedy';
import type { Store } from '../../../cluster/stores';
import { dnsNameCovers } from '../../../kube/address';
import type { Listener } from '../../../pods/listener';
import { passing } from '../../../pods/setting-changes';
import { type ClientTls, fieldName } from '../../../prometheus/job';
import { fail, type Outcome, PASS, SETTLE, suspect, unknown, worst } from '../../results/outcome';
import { setOnEndpoint } from '../../scrape/endpoint';
import { classReferenceDoubt, clientTlsOf, type ScrapeContext } from '../../scrape/scrape-context';
import { collectorFile } from '../auth/credentials';
import {
  type CertificateFacts,
  CLUSTER_CA,
  certificatesIn,
  issuance,
  SERVICE_CA,
  verifies,
  wellKnownCa,
} from './certificates';
import { tlsNameMismatch, tlsUntrusted } from './rules';

/** The CA that a scrape trusts. With neither field, it trusts the public CAs. */
interface Trusted {
  readonly ca?: CertificateFacts;
  /** Why the CA that the scrape names cannot be read. */
  readonly unread?: Outcome;
}

export function verification(scrape: ScrapeContext, listener: Listener): Outcome {
  const { endpoint, hasUnseenClass } = scrape;
  const config = clientTlsOf(scrape);
  const trusted = trustedBy(scrape, config);
  if (trusted.unread?.status === 'fail') return trusted.unread;
  if (config.insecureSkipVerify) return PASS;
  if (hasUnseenClass && !endpoint.tls) {
    return unknown('the TLS settings come from a scrape class that is not in the input', SETTLE.collector);
  }
  const { certificate, process } = listener;
  if (!certificate) {
    const reason = `nothing says which certificate container ${process.name} serves`;
    return unverifiable(scrape, 'https') ?? unknown(reason, SETTLE.dialect);
  }
  if (certificate.kind === 'stored') return storedCertificate(scrape, certificate, trusted, config);
  if (certificate.kind === 'unseen') {
    const reason = `the certificate comes from ${certificate.source}, whose contents are not in the input`;
    return unknown(reason, SETTLE.complete);
  }
  const values = {
    serves: 'a certificate that it signs itself at start-up',
    trusts: trusted.ca || trusted.unread ? 'only its CA' : 'only public CAs',
    fix: tlsFix(
      scrape,
      `mount a certificate and tell the server to use it, or set ${fieldName(endpoint, 'tls.insecureSkipVerify')}: true`,
    ),
  };
  return fail(tlsUntrusted(values, servingMounted(scrape, listener)), endpointPlace(scrape, 'tls'));
}

/** A warning for a scrape that wants a public CA to vouch for the pod's address, which hardly any certificate meets. */
export function unverifiable(scrape: ScrapeContext, scheme: string): Outcome | undefined {
  const { ca, serverName, insecureSkipVerify } = clientTlsOf(scrape);
  if (scheme !== 'https' || ca || serverName || insecureSkipVerify || scrape.hasUnseenClass) return undefined;
  const tls = fieldName(scrape.endpoint, 'tls');
  const problem = tlsUntrusted({
    serves: 'a certificate that the input does not show',
    trusts: "only public CAs, and checks it against the pod's IP address",
    fix: tlsFix(scrape, `set ${tls}.ca to the CA that signed it, and ${tls}.serverName to a name in it`),
  });
  return suspect(problem, endpointPlace(scrape, 'tls'));
}

/** The advice to give. A kind that has no TLS settings brings its own. */
function tlsFix({ job }: ScrapeContext, usual: string): string {
  return job.kind.waysOut?.tls ?? usual;
}

function trustedBy(scrape: ScrapeContext, { ca }: ClientTls): Trusted {
  const { job, endpoint } = scrape;
  const { stores } = scrape.index;
  if (!ca) {
    const reason = 'the CA may come from a scrape class that is not in the input';
    return scrape.hasUnseenClass ? { unread: unknown(reason, SETTLE.collector) } : {};
  }
  if ('file' in ca) return trustedFile(scrape, ca.file);
  const doubt = ca !== endpoint.tls?.ca && classReferenceDoubt(scrape);
  if (doubt) return { unread: doubt };
  const store = stores.holding(ca, job.source.namespace);
  if (store) return { ca: certificatesIn(stores, store, ca.key) };
  return { unread: unknown(`the CA is in ${ca.name}, which is not in the input`, SETTLE.complete) };
}

function trustedFile(scrape: ScrapeContext, path: string): Trusted {
  const file = collectorFile(scrape, path, endpointPlace(scrape, 'tls.ca'));
  if (file.kind === 'unread') return { unread: file.outcome };
  if (file.kind === 'stored') return { ca: certificatesIn(scrape.index.stores, file.store, file.key) };
  return { ca: wellKnownCa(file.kind === 'serviceCa' ? SERVICE_CA : CLUSTER_CA) };
}

function storedCertificate(
  scrape: ScrapeContext,
  { store, name, key }: { store: Store; name: string; key: string },
  trusted: Trusted,
  { serverName }: ClientTls,
): Outcome {
  const { stores } = scrape.index;
  const issued = issuance(stores, store);
  if (issued.status !== 'pass') return issued;
  const served = certificatesIn(stores, store, key);
  if (served.isForClientsOnly) {
    const serves = `${served.source}, whose usages leave out server auth`;
    const fix = "add server auth to the Certificate's usages";
    return fail(tlsUntrusted({ serves, trusts: 'only server certificates', fix }), endpointPlace(scrape, 'tls'));
  }
  const untrusted = (trusts: string) => {
    const tls = fieldName(scrape.endpoint, 'tls');
    const fix = tlsFix(scrape, `set ${tls}.ca to the CA that signed the server's certificate`);
    const problem = tlsUntrusted({ serves: showServed(served), trusts, fix }, trustingCaOf(scrape, store, name));
    return fail(problem, endpointPlace(scrape, 'tls.ca'));
  };
  const signed = trusted.ca
    ? signedBy(scrape, served, trusted.ca, untrusted)
    : signedInPublic(served, untrusted, serverName);
  return worst([trusted.unread ?? signed, coversName(scrape, served, serverName)]);
}

type Untrusted = (trusts: string) => Outcome;

function signedInPublic(served: CertificateFacts, untrusted: Untrusted, serverName = ''): Outcome {
  // No public CA signs a name inside the cluster.
  const isPrivate = served.root === 'own' || /(^[^.]*|\.svc|\.local)\.?$/.test(serverName);
  return isPrivate
    ? untrusted('only public CAs')
    : unknown("the monitor names no CA, so this depends on the collector's own roots");
}

function signedBy(
  scrape: ScrapeContext,
  served: CertificateFacts,
  ca: CertificateFacts,
  untrusted: Untrusted,
): Outcome {
  if (served.pem && ca.pem) return verifies(served.pem, ca.pem) ? PASS : untrusted(ca.source);
  const isGenerated = served.root !== 'foreign' || (served.chain?.length ?? 0) > 1;
  if (isGenerated && ca.chain?.[0] && served.chain?.includes(ca.chain[0])) return PASS;
  const isDistinct = ({ root }: CertificateFacts) =>
    root === 'own' || (root === 'issuer' && scrape.index.cluster.isComplete);
  return isDistinct(served) && isDistinct(ca)
    ? untrusted(ca.chain?.[0] ?? ca.source)
    : unknown(`nothing shows whether ${ca.source} signed ${showServed(served)}`);
}

function showServed({ root, source, chain }: CertificateFacts): string {
  return root === 'foreign' ? source : `a certificate from ${chain?.at(-1)}`;
}

function coversName(
  scrape: ScrapeContext,
  { dnsNames, hasAddresses, source }: CertificateFacts,
  serverName = '',
): Outcome {
  if (!dnsNames) return unknown(`nothing shows which names ${source} is for`);
  if (serverName && dnsNames.some((name) => dnsNameCovers(name, serverName))) return PASS;
  if (hasAddresses && /^[\d.]*$|:/.test(serverName)) {
    return unknown("the certificate is for IP addresses, and the pod's is not known");
  }
  const field = fieldName(scrape.endpoint, 'tls.serverName');
  const expected = serverName || "the pod's IP address, as it has no serverName";
  const problem = tlsNameMismatch({ field, expected, names: dnsNames }, expectingOneOf(scrape, dnsNames));
  return fail(problem, endpointPlace(scrape, 'tls.serverName'));
}

/**
 * Trusts the CA in the Secret `name`, which holds the server's certificate. A monitor can name only the Secrets of its
 * own namespace.
 */
function trustingCaOf(scrape: ScrapeContext, served: Store, name: string): MaybeRemedy {
  if (served.namespace !== scrape.job.source.namespace || !served.has('ca.crt')) return false;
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
  const keyPairFlags = program?.dialect?.flags ?? {};
  const { serverName } = clientTlsOf(scrape);
  if (!serverName) return false;
  const isMeant = (directory: string) => {
    const file = process.file(posix.join(directory, 'tls.crt'));
    const { dnsNames } = file.kind === 'stored' ? certificatesIn(process.stores, file.store, file.key) : {};
    return dnsNames?.some((name) => dnsNameCovers(name, serverName));
  };
  const directory = theOnly(
    (process.container.volumeMounts ?? []).map(({ mountPath = '' }) => mountPath).filter(isMeant),
  );
  const { certDir, certFile, keyFile } = keyPairFlags;
  if (!directory) return false;
  if (certDir) return passing(process, certDir, directory);
  const passingFile = (flag: string, file: string) => passing(process, flag, posix.join(directory, file));
  return !!certFile && !!keyFile && together(passingFile(certFile, 'tls.crt'), passingFile(keyFile, 'tls.key'));
}
