/** What the operator rejects or cannot load, in the settings that its monitors and its Prometheus objects share. */

import { type Path, showPath } from '../../util/path';
import { variableInField } from '../../util/placeholder';
import { BASIC_AUTHORIZATION, flawAt, KEEP_ONE, setTogether } from '../flaws';
import { COUNT_FIELDS, isListed, type JobDiscovery, type LocatedEndpoint } from '../job';
import { type Flaw, flaw } from '../objection';
import { nameTemplateOf, refusedByPrometheus, ruleFlaws } from '../rule-flaws';
import { isOlder, type NameScheme, parseSize } from '../values';
import {
  type Authorization,
  type ConnectionConfig,
  type MonitorEndpoint,
  type MonitorSpec,
  readStored,
  type TlsConfig,
} from './settings';

const AUTH_METHODS = ['authorization', 'basicAuth', 'bearerTokenSecret', 'oauth2'] as const;

/** The first minor version of the operator that checks each kind for conflicting credentials. None checks a Probe. */
const CHECKED_SINCE = { pods: 86, services: 88, addresses: 91, probes: Infinity };

/**
 * The combinations of settings that a current operator rejects in an endpoint: pkg/prometheus/resource_selector.go.
 *
 * An older operator passes some of them to Prometheus, which refuses them: prometheus/common, config/http_config.go.
 */
export function* rejectionsOf(endpoint: MonitorEndpoint, via: JobDiscovery['via']): Generator<Flaw> {
  const { authorization, oauth2 } = endpoint;
  const checkedSince = CHECKED_SINCE[via];
  const late = (one: Flaw, cause: Flaw['cause']): Flaw => ({ ...one, cause, checkedSince });
  const methods = AUTH_METHODS.filter((field) => endpoint[field]);
  const written = methods.length > 1 ? writtenMethods(endpoint) : methods;
  if (written.length > 1) yield late(setTogether(written), 'config-refused');
  else if (methods.length > 1 && !isListed(via)) yield late(setTogether(methods), 'version-dependent');
  if (isBasic(authorization)) {
    yield authorization?.credentials ? BASIC_AUTHORIZATION : late(BASIC_AUTHORIZATION, 'config-refused');
  } else if (authorization && !authorization.credentials && written.length < 2 && !isListed(via)) {
    const fix = 'name the Secret and key in authorization.credentials';
    yield late(flaw(['authorization'], 'authorization has no credentials', fix), 'version-dependent');
  }
  yield* connectionRejections(endpoint, []);
  if (!oauth2) return;
  if (!oauth2.clientId?.secret === !oauth2.clientId?.configMap) {
    yield flaw(['oauth2', 'clientId'], 'oauth2.clientId must name a secret or a configMap', 'name exactly one of them');
  }
  if (oauth2.tlsConfig) yield* tlsRejections(oauth2.tlsConfig, ['oauth2', 'tlsConfig']);
  for (const one of proxyConflicts(oauth2, ['oauth2'])) yield { ...one, cause: 'config-refused', checkedSince: 92 };
}

/** The auth methods that reach Prometheus. The operator leaves out the empty ones that Go clients write. */
export function writtenMethods(endpoint: MonitorEndpoint): (typeof AUTH_METHODS)[number][] {
  const { authorization, basicAuth, bearerTokenSecret, oauth2 } = endpoint;
  const written = {
    basicAuth,
    oauth2,
    authorization: authorization?.type || authorization?.credentials,
    bearerTokenSecret: bearerTokenSecret?.name,
  };
  return AUTH_METHODS.filter((field) => written[field]);
}

/** The flaw does not quote the URL, which may hold a password. */
export function tokenUrlFlaw(endpoint: LocatedEndpoint): Flaw | undefined {
  const { credentials } = endpoint;
  if (credentials?.type !== 'oauth2' || /^https?:\/\/./.test(credentials.tokenUrl ?? '')) return undefined;
  const text = 'has a token URL that does not start with http:// or https://';
  return flawAt(endpoint, 'credentials', text, 'write the whole URL');
}

export function isBasic(authorization: Authorization | undefined): boolean {
  return authorization?.type?.trim().toLowerCase() === 'basic';
}

/** What the operator rejects in the TLS and proxy settings at `path`. */
export function* connectionRejections(connection: ConnectionConfig, path: Path): Generator<Flaw> {
  if (connection.tlsConfig) yield* tlsRejections(connection.tlsConfig, [...path, 'tlsConfig']);
  yield* proxyConflicts(connection, path);
  if (Object.values(connection.proxyConnectHeader ?? {}).some((values) => !values.length)) {
    yield proxyFlaw([...path, 'proxyConnectHeader'], 'has a header with no value');
  }
}

/** The proxy settings that Prometheus itself refuses together. */
function* proxyConflicts(connection: ConnectionConfig, path: Path): Generator<Flaw> {
  const { proxyUrl, noProxy, proxyFromEnvironment, proxyConnectHeader = {} } = connection;
  if (Object.keys(proxyConnectHeader).length && !proxyUrl && !proxyFromEnvironment) {
    yield proxyFlaw([...path, 'proxyConnectHeader'], 'is set with no proxy');
  }
  if (proxyFromEnvironment && proxyUrl)
    yield proxyFlaw([...path, 'proxyFromEnvironment'], 'is set together with proxyUrl');
  if (proxyUrl && hasBadHost(proxyUrl)) yield proxyFlaw([...path, 'proxyUrl'], 'is not a valid URL');
  if (noProxy && !proxyUrl) yield proxyFlaw([...path, 'noProxy'], 'is set without proxyUrl');
}

/** Whether Go is sure to refuse the URL for a space in its host, or for a port that is not a number. */
function hasBadHost(url: string): boolean {
  const host = url.split(/[/?#]/)[2]?.split('@').at(-1) ?? '';
  return !variableInField(url) && !/[$[]/.test(host) && (host.includes(' ') || /^[^:]*:\d*[^\d:][^:]*$/.test(host));
}

function proxyFlaw(path: Path, text: string): Flaw {
  return flaw(path, `${showPath(path)} ${text}`, `correct or remove ${showPath(path)}`);
}

function* tlsRejections(tls: TlsConfig, path: Path): Generator<Flaw> {
  const reject = (text: string, fix = KEEP_ONE) => flaw(path, `tlsConfig ${text}`, fix);
  for (const field of ['ca', 'cert'] as const) {
    if (tls[field]?.secret && tls[field].configMap)
      yield reject(`takes its ${field} from both a secret and a configMap`);
    if (readStored(tls[field]) && tls[`${field}File`]) yield reject(`has both ${field} and ${field}File`);
  }
  if (tls.keySecret && tls.keyFile) yield reject('has both keySecret and keyFile');
  if (!(readStored(tls.cert) || tls.certFile) !== !(tls.keySecret || tls.keyFile)) {
    yield reject('has only one of a client certificate and its key', 'give both, or neither');
  }
  if (tls.minVersion && tls.maxVersion && tls.maxVersion < tls.minVersion) {
    const text = `tlsConfig has maxVersion ${tls.maxVersion} below minVersion ${tls.minVersion}`;
    yield flaw([...path, 'maxVersion'], text, 'raise maxVersion');
  }
}

/** The first limit or format that stops a Prometheus, in a monitor or among the defaults of a Prometheus object. */
export function unloadableLimit(spec: MonitorSpec, version: string | undefined): Flaw | undefined {
  const { bodySizeLimit, scrapeProtocols } = spec;
  const negative = COUNT_FIELDS.find((field) => (spec[field] ?? 0) < 0);
  if (negative) return negativeNumber([negative]);
  if (bodySizeLimit && parseSize(bodySizeLimit) === undefined) {
    const text = `bodySizeLimit "${bodySizeLimit}" is not a size that Prometheus accepts`;
    return flaw(['bodySizeLimit'], text, 'use a size such as 10MiB');
  }
  // The operator leaves out the format that Prometheus 2 lacks, even if that empties the list.
  const isOnlyNewFormat = scrapeProtocols?.join() === 'PrometheusText1.0.0';
  if (!isOnlyNewFormat || !isOlder(version, 3, 0) || isOlder(version, 2, 49)) return undefined;
  const text = `scrapeProtocols has no format that Prometheus ${version} knows`;
  return flaw(['scrapeProtocols'], text, 'add PrometheusText0.0.4');
}

/** The first of an endpoint's rules that passes the operator's checks, and cannot be loaded. */
export function unloadableRule(endpoint: LocatedEndpoint, names: NameScheme, version?: string): Flaw | undefined {
  return ruleFlaws(endpoint, (rule, at) => {
    if ((rule.modulus ?? 0) < 0) return negativeNumber([...at, 'modulus']);
    // Before 3.2, the template for a name must be a legacy name: prometheus/prometheus, model/relabel/relabel.go.
    const isLegacy = names === 'any' && isOlder(version, 3, 2) && nameTemplateOf(rule) !== undefined;
    return refusedByPrometheus(rule, isLegacy ? 'legacy-targets' : names, at);
  })[0];
}

/** The CRDs allow a negative number where the operator's own types do not. */
function negativeNumber(path: Path): Flaw {
  return flaw(path, `${showPath(path)} is negative`, 'use 0 or more', 'reconciliation-fails');
}
