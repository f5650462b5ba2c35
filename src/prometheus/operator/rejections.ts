import { type Path, showPath } from '../../util/path';
import { flawOfRule, type NameScheme, relabelingRefusal, rulesOfEndpoint } from '../flaws';
import { COUNT_FIELDS, type LocatedEndpoint } from '../job';
import { type Flaw, type Objection, objectionTo, type SettingsHolder } from '../objection';
import { isOlder, parseSize } from '../values';
import { type MonitorEndpoint, type MonitorSpec, type ProxyConfig, storedIn, type TlsConfig } from './settings';

/** The combinations of settings that the operator rejects, whatever the collector. */

export interface Rejection extends Flaw {
  /** Whether operator 0.87 still accepts it in a ServiceMonitor. */
  readonly isRecent?: boolean;
}

export function* rejectionsOf(endpoint: MonitorEndpoint): Generator<Rejection> {
  const { authorization, bearerTokenSecret, oauth2 } = endpoint;
  const methods = (['authorization', 'basicAuth', 'bearerTokenSecret', 'oauth2'] as const).filter(
    (field) => endpoint[field],
  );
  if (methods[1]) {
    // Go clients used to write an empty bearerTokenSecret into every endpoint.
    const isRecent = methods.length === 2 && !!bearerTokenSecret && !bearerTokenSecret.name;
    yield { path: [methods[1]], text: `${methods.join(' and ')} are set together`, fix: 'keep one of them', isRecent };
  }
  if (authorization?.type?.trim().toLowerCase() === 'basic') {
    yield { path: ['authorization', 'type'], text: 'authorization.type is Basic', fix: 'use basicAuth' };
  }
  if (authorization && !authorization.credentials) {
    yield {
      path: ['authorization'],
      text: 'authorization has no credentials',
      fix: 'name the Secret and key in authorization.credentials',
      isRecent: true,
    };
  }
  yield* tlsRejections(endpoint.tlsConfig, ['tlsConfig']);
  yield* proxyRejections(endpoint, []);
  if (oauth2) {
    const { secret, configMap } = oauth2.clientId ?? {};
    if (!secret === !configMap)
      yield {
        path: ['oauth2', 'clientId'],
        text: 'oauth2.clientId must name a secret or a configMap',
        fix: 'name exactly one',
      };
    yield* tlsRejections(oauth2.tlsConfig, ['oauth2', 'tlsConfig']);
    yield* proxyRejections(oauth2, ['oauth2']);
  }
}

export function* tlsRejections(tls: TlsConfig | undefined, path: Path): Generator<Rejection> {
  if (!tls) return;
  const reject = (text: string, fix: string) => ({ path, text: `tlsConfig ${text}`, fix });
  for (const field of ['ca', 'cert'] as const) {
    if (tls[field]?.secret && tls[field]?.configMap)
      yield reject(`takes its ${field} from both a secret and a configMap`, 'keep one of them');
    if (storedIn(tls[field]) && tls[`${field}File`])
      yield reject(`has both ${field} and ${field}File`, 'keep one of them');
  }
  if (tls.keySecret && tls.keyFile) yield reject('has both keySecret and keyFile', 'keep one of them');
  if (!(storedIn(tls.cert) || tls.certFile) !== !(tls.keySecret || tls.keyFile)) {
    yield reject('has only one of a client certificate and its key', 'give both, or neither');
  }
  if (tls.minVersion && tls.maxVersion && tls.maxVersion < tls.minVersion) {
    const text = `tlsConfig has maxVersion ${tls.maxVersion} below minVersion ${tls.minVersion}`;
    yield { path: [...path, 'maxVersion'], text, fix: 'raise maxVersion' };
  }
}

export function* proxyRejections(
  { proxyUrl, noProxy, proxyFromEnvironment, proxyConnectHeader = {} }: ProxyConfig,
  path: Path,
): Generator<Rejection> {
  const reject = (field: string, text: string) => ({
    path: [...path, field],
    text: `${field} ${text}`,
    fix: `correct or remove ${field}`,
  });
  const headers = Object.values(proxyConnectHeader);
  if (headers.length && !proxyUrl && !proxyFromEnvironment) yield reject('proxyConnectHeader', 'is set with no proxy');
  if (headers.some((values) => !values.length)) yield reject('proxyConnectHeader', 'has a header with no value');
  if (proxyFromEnvironment && proxyUrl) yield reject('proxyFromEnvironment', 'is set beside proxyUrl');
  if (noProxy && !proxyUrl) yield reject('noProxy', 'is set without proxyUrl');
}

/** Settings that monitors and Prometheus objects share, and that stop the whole collector. */

export interface LoadFailure extends Flaw {
  /** Whether it is the operator that gives up. Otherwise Prometheus refuses what the operator writes. */
  readonly stopsOperator?: boolean;
}

export function stoppageOf(holder: SettingsHolder, failure: LoadFailure): Objection {
  return objectionTo(holder, failure.stopsOperator ? 'reconciliation-fails' : 'config-refused', failure);
}

/** The first fault among the limits and formats of a monitor, or the defaults for them on a Prometheus. */
export function limitsFailure(spec: MonitorSpec, version: string | undefined): LoadFailure | undefined {
  const { bodySizeLimit, scrapeProtocols } = spec;
  const negative = COUNT_FIELDS.find((field) => (spec[field] ?? 0) < 0);
  if (negative) return negativeNumber([negative]);
  if (bodySizeLimit && parseSize(bodySizeLimit) === undefined) {
    const text = `bodySizeLimit "${bodySizeLimit}" is not a size that Prometheus can hold`;
    return { path: ['bodySizeLimit'], text, fix: 'write one such as 10MiB' };
  }
  // The operator leaves out the format that Prometheus 2 lacks, even if that empties the list.
  const isOnlyNewFormat = scrapeProtocols?.join() === 'PrometheusText1.0.0';
  if (!isOnlyNewFormat || !isOlder(version, 3, 0) || isOlder(version, 2, 49)) return undefined;
  const text = `scrapeProtocols has no format that Prometheus ${version} knows`;
  return { path: ['scrapeProtocols'], text, fix: 'add PrometheusText0.0.4' };
}

/** The first of an endpoint's rules that passes the operator's checks, and cannot be loaded. */
export function ruleFailure(endpoint: LocatedEndpoint, names: NameScheme): LoadFailure | undefined {
  for (const { rule, path } of rulesOfEndpoint(endpoint)) {
    if ((rule.modulus ?? 0) < 0) return negativeNumber([...path, 'modulus']);
    const refusal = relabelingRefusal(rule, names);
    if (refusal) return flawOfRule(path, refusal);
  }
  return undefined;
}

/** The CRDs allow a negative number where the operator's own types do not. */
function negativeNumber(path: Path): LoadFailure {
  return { path, text: `${showPath(path)} is negative`, fix: 'use 0 or more', stopsOperator: true };
}
