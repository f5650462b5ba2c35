/** The combinations of settings that the operator rejects, whatever the collector. */

import type { Path } from '../../util/path';
import type { Flaw } from '../objection';
import { storedIn } from './connection';
import type { MonitorEndpoint, ProxyConfig, TlsConfig } from './shapes';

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
