/** What the operator rejects or cannot load, in the settings that its monitors and its Prometheus objects share. */

import { type Path, showPath } from '../../util/path';
import { BASIC_AUTHORIZATION, KEEP_ONE, setTogether } from '../flaws';
import { COUNT_FIELDS, type LocatedEndpoint } from '../job';
import { type Flaw, flaw, stoppingOperator } from '../objection';
import type { RelabelRule } from '../relabel';
import { refusedByPrometheus, ruleFlaws } from '../rule-flaws';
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
/** Marks a flaw that operator 0.87 still accepts in a ServiceMonitor. */
const ONLY_IN_NEW_OPERATORS = { cause: 'version-dependent' } as const;

/** The combinations of settings that the operator rejects in an endpoint, whatever the collector. */
export function* rejectionsOf(endpoint: MonitorEndpoint): Generator<Flaw> {
  const { authorization, bearerTokenSecret, oauth2 } = endpoint;
  const methods = AUTH_METHODS.filter((field) => endpoint[field]);
  if (methods.length > 1) {
    // Go clients used to write an empty bearerTokenSecret into every endpoint.
    const isLeftOver = methods.length === 2 && bearerTokenSecret && !bearerTokenSecret.name;
    yield isLeftOver ? { ...setTogether(methods), ...ONLY_IN_NEW_OPERATORS } : setTogether(methods);
  }
  if (isBasic(authorization)) yield BASIC_AUTHORIZATION;
  if (authorization && !authorization.credentials) {
    const fix = 'name the Secret and key in authorization.credentials';
    yield { path: ['authorization'], text: 'authorization has no credentials', fix, ...ONLY_IN_NEW_OPERATORS };
  }
  yield* connectionRejections(endpoint, []);
  if (!oauth2) return;
  if (!oauth2.clientId?.secret === !oauth2.clientId?.configMap) {
    yield flaw(['oauth2', 'clientId'], 'oauth2.clientId must name a secret or a configMap', 'name exactly one');
  }
  yield* connectionRejections(oauth2, ['oauth2']);
}

export function isBasic(authorization: Authorization | undefined): boolean {
  return authorization?.type?.trim().toLowerCase() === 'basic';
}

/** What the operator rejects in the TLS and proxy settings at `path`. */
export function* connectionRejections(connection: ConnectionConfig, path: Path): Generator<Flaw> {
  if (connection.tlsConfig) yield* tlsRejections(connection.tlsConfig, [...path, 'tlsConfig']);
  const { proxyUrl, noProxy, proxyFromEnvironment, proxyConnectHeader = {} } = connection;
  const reject = (field: string, text: string) =>
    flaw([...path, field], `${field} ${text}`, `correct or remove ${field}`);
  const headers = Object.values(proxyConnectHeader);
  if (headers.length && !proxyUrl && !proxyFromEnvironment) yield reject('proxyConnectHeader', 'is set with no proxy');
  if (headers.some((values) => !values.length)) yield reject('proxyConnectHeader', 'has a header with no value');
  if (proxyFromEnvironment && proxyUrl) yield reject('proxyFromEnvironment', 'is set beside proxyUrl');
  if (noProxy && !proxyUrl) yield reject('noProxy', 'is set without proxyUrl');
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
    const text = `bodySizeLimit "${bodySizeLimit}" is not a size that Prometheus can hold`;
    return flaw(['bodySizeLimit'], text, 'write one such as 10MiB');
  }
  // The operator leaves out the format that Prometheus 2 lacks, even if that empties the list.
  const isOnlyNewFormat = scrapeProtocols?.join() === 'PrometheusText1.0.0';
  if (!isOnlyNewFormat || !isOlder(version, 3, 0) || isOlder(version, 2, 49)) return undefined;
  const text = `scrapeProtocols has no format that Prometheus ${version} knows`;
  return flaw(['scrapeProtocols'], text, 'add PrometheusText0.0.4');
}

/** The first of an endpoint's rules that passes the operator's checks, and cannot be loaded. */
export function unloadableRule(endpoint: LocatedEndpoint, names: NameScheme): Flaw | undefined {
  const find = (rule: RelabelRule, at: Path) =>
    (rule.modulus ?? 0) < 0 ? negativeNumber([...at, 'modulus']) : refusedByPrometheus(rule, names, at);
  return ruleFlaws(endpoint, find)[0];
}

/** The CRDs allow a negative number where the operator's own types do not. */
function negativeNumber(path: Path): Flaw {
  return stoppingOperator(flaw(path, `${showPath(path)} is negative`, 'use 0 or more'));
}
