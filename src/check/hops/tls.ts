import { dnsNameCovers } from '../../kube/address';
import type { TlsConfig } from '../../prometheus/operator/shapes';
import { classReferenceDoubt, collectorFile } from '../collection/collector-files';
import { isSet } from '../collection/rejections';
import type { Listener } from '../listeners/listener';
import { endpointPlace } from '../model/monitors';
import { type Place, place } from '../model/place';
import { fail, type Outcome, PASS, SETTLE, unknown, worst } from '../outcome';
import { rules } from '../rules';
import type { PodTarget, Scrape } from '../scrape-context';
import { issuance } from '../tls/issuance';
import { anchor, CLUSTER_CA, type Material, materialOf, SERVICE_CA, verifies } from '../tls/trust';

/** Do the scheme, CA and server name agree with what it serves? */
export function tls(scrape: Scrape, target: PodTarget, listener: Listener): Outcome {
  return worst([handshake(scrape, target, listener), tlsFiles(scrape)]);
}

/** Prometheus reads these files before the first scrape, even for plain HTTP or with verification off. */
export function tlsFiles(scrape: Scrape): Outcome {
  const { monitor, index, endpoint, collector, scrapeClass } = scrape;
  const config = tlsConfigOf(scrape);
  const outcomes = (['caFile', 'certFile', 'keyFile'] as const).map((field) => {
    const path = config[field];
    if (!path) return PASS;
    const position = collector?.spec.scrapeClasses?.indexOf(scrapeClass ?? {}) ?? 0;
    // A preset's own classes name files that it has.
    const at = endpoint.tlsConfig?.[field]
      ? endpointPlace(monitor, index, 'tlsConfig', field)
      : collector?.entry && place(collector.entry, 'spec', 'scrapeClasses', position, 'tlsConfig', field);
    const file = at && collectorFile(scrape, path, at);
    return file?.kind === 'unread' ? file.outcome : PASS;
  });
  return worst(outcomes);
}

function handshake(scrape: Scrape, { scheme, port }: PodTarget, listener: Listener): Outcome {
  const { world, monitor, index, hasUnseenClass } = scrape;
  const { process, isSecure, certificate } = listener;
  const container = process.name;
  if (isSecure === undefined)
    return unknown(`nothing says whether container ${container} serves HTTP or HTTPS`, SETTLE.dialect);
  if (isSecure !== (scheme === 'https')) {
    const serves = isSecure ? 'https' : 'http';
    const problem = rules.schemeMismatch({
      speaks: scheme.toUpperCase(),
      serves: serves.toUpperCase(),
      container,
      port,
      fix: `set scheme: ${serves}`,
    });
    return fail(problem, endpointPlace(monitor, index, 'scheme'));
  }
  if (!isSecure) return PASS;

  const config = tlsConfigOf(scrape);
  const at = endpointPlace(monitor, index, 'tlsConfig');
  if (config.maxVersion === 'TLS10' || config.maxVersion === 'TLS11') {
    return fail(
      rules.schemeMismatch({
        speaks: `${config.maxVersion} at most`,
        serves: 'TLS12 and later',
        container,
        port,
        fix: 'remove tlsConfig.maxVersion',
      }),
      at,
    );
  }
  const ca = trusted(scrape, config, at);
  if (ca && 'status' in ca && ca.status === 'fail') return ca;
  if (config.insecureSkipVerify) return PASS;
  if (hasUnseenClass && !scrape.endpoint.tlsConfig)
    return unknown('the TLS settings come from a scrape class that is not in the input', SETTLE.collector);
  if (!certificate) return unknown(`nothing says which certificate container ${container} serves`, SETTLE.dialect);
  if (certificate.kind === 'unseen')
    return unknown(
      `the certificate comes from ${certificate.source}, whose contents are not in the input`,
      SETTLE.complete,
    );
  if (certificate.kind !== 'stored') {
    const fix = 'mount a certificate and tell the server to use it, or set tlsConfig.insecureSkipVerify: true';
    return fail(
      rules.tlsUntrusted({
        serves: 'a certificate that it signs itself at start-up',
        trusts: ca ? 'only its CA' : 'only public CAs',
        fix,
      }),
      at,
    );
  }
  const issued = issuance(world, certificate.store);
  if (issued.status !== 'pass') return issued;
  const served = materialOf(world.stores, certificate.store, certificate.key);
  if (served.isForClientsOnly) {
    const serves = `${served.source}, whose usages leave out server auth`;
    const fix = "add server auth to the Certificate's usages";
    return fail(rules.tlsUntrusted({ serves, trusts: 'only server certificates', fix }), at);
  }
  return worst([ca && 'status' in ca ? ca : signedBy(scrape, served, ca, config, at), named(served, config, at)]);
}

/** A class's settings apply whole if the endpoint has none; otherwise they only fill in files. */
export function tlsConfigOf({ endpoint: { tlsConfig }, scrapeClass }: Scrape): TlsConfig {
  const inherited = scrapeClass?.tlsConfig;
  if (!inherited) return tlsConfig ?? {};
  if (!tlsConfig) return inherited;
  const { ca, cert, keySecret, caFile, certFile, keyFile } = tlsConfig;
  return {
    ...tlsConfig,
    caFile: caFile || (isSet(ca) ? undefined : inherited.caFile),
    certFile: certFile || (isSet(cert) ? undefined : inherited.certFile),
    keyFile: keyFile || (keySecret ? undefined : inherited.keyFile),
  };
}

/** The CA that the scrape trusts, an outcome if that cannot be read, or undefined for the public ones. */
function trusted(scrape: Scrape, { ca, caFile }: TlsConfig, at: Place): Material | Outcome | undefined {
  const { world, monitor, endpoint } = scrape;
  const reference = ca?.secret ?? ca?.configMap;
  if (reference) {
    const doubt = ca !== endpoint.tlsConfig?.ca && classReferenceDoubt(scrape);
    if (doubt) return doubt;
    const store = world.stores.get(ca?.secret ? 'Secret' : 'ConfigMap', monitor.entry.namespace, reference.name ?? '');
    return store
      ? materialOf(world.stores, store, reference.key ?? '')
      : unknown(`the CA is in ${reference.name}, which is not in the input`, SETTLE.complete);
  }
  if (!caFile)
    return scrape.hasUnseenClass
      ? unknown('the CA may come from a scrape class that is not in the input', SETTLE.collector)
      : undefined;
  const file = collectorFile(scrape, caFile, at);
  if (file.kind === 'unread') return file.outcome;
  return file.kind === 'stored'
    ? materialOf(world.stores, file.store, file.key)
    : anchor(file.kind === 'serviceCa' ? SERVICE_CA : CLUSTER_CA);
}

function signedBy(
  { world }: Scrape,
  served: Material,
  ca: Material | undefined,
  { serverName = '' }: TlsConfig,
  at: Place,
): Outcome {
  const issuer = served.root === 'foreign' ? served.source : `a certificate from ${served.chain?.at(-1)}`;
  const untrusted = (trusts: string) =>
    fail(
      rules.tlsUntrusted({
        serves: issuer,
        trusts,
        fix: "set tlsConfig.ca to the CA that signed the server's certificate",
      }),
      at,
    );
  if (!ca) {
    // No public CA signs a name inside the cluster.
    const isPrivate = served.root === 'own' || /(^[^.]*|\.svc|\.local)\.?$/.test(serverName);
    return isPrivate
      ? untrusted('only public CAs')
      : unknown("the monitor names no CA, so this depends on the collector's own roots");
  }
  if (served.pem && ca.pem) return verifies(served.pem, ca.pem) ? PASS : untrusted(ca.source);
  const isGenerated = served.root !== 'foreign' || (served.chain?.length ?? 0) > 1;
  if (isGenerated && ca.chain?.[0] && served.chain?.includes(ca.chain[0])) return PASS;
  const roots = [served.root, ca.root];
  const areApart = roots.every((root) => root === 'own' || (root === 'issuer' && world.cluster.isComplete));
  return areApart
    ? untrusted(ca.chain?.[0] ?? ca.source)
    : unknown(`nothing shows whether ${ca.source} signed ${issuer}`);
}

function named({ dnsNames, hasAddresses, source }: Material, { serverName }: TlsConfig, at: Place): Outcome {
  if (!dnsNames) return unknown(`nothing shows which names ${source} is for`);
  if (serverName && dnsNames.some((name) => dnsNameCovers(name, serverName))) return PASS;
  if (hasAddresses && /^[\d.]*$|:/.test(serverName ?? ''))
    return unknown("the certificate is for IP addresses, and the pod's is not known");
  return fail(
    rules.tlsNameMismatch({ expected: serverName || "the pod's IP address, as it has no serverName", names: dnsNames }),
    at,
  );
}
