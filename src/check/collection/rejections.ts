/** The combinations of settings that the operator rejects, whatever the collector. */
import type { KeyRef } from '../../kube/core-shapes';
import type { Endpoint, ProxyConfig, SecretOrConfigMap, TlsConfig } from '../../prometheus/operator/shapes';
import type { Path } from '../../util/path';
import type { StoreKind } from '../model/stores';

export interface Rejection {
  readonly path: Path;
  readonly text: string;
  readonly fix: string;
  /** Whether operator 0.87 still accepts it in a ServiceMonitor. */
  readonly isRecent?: boolean;
}

export interface Reference {
  readonly path: Path;
  readonly kind: StoreKind;
  readonly ref: KeyRef;
}

export const isSet = (value: SecretOrConfigMap | undefined) => !!(value?.secret ?? value?.configMap);

export function* rejectionsOf(endpoint: Endpoint): Generator<Rejection> {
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
    if (isSet(tls[field]) && tls[`${field}File`])
      yield reject(`has both ${field} and ${field}File`, 'keep one of them');
  }
  if (tls.keySecret && tls.keyFile) yield reject('has both keySecret and keyFile', 'keep one of them');
  if (!(isSet(tls.cert) || tls.certFile) !== !(tls.keySecret || tls.keyFile)) {
    yield reject('has only one of a client certificate and its key', 'give both, or neither');
  }
  if (tls.minVersion && tls.maxVersion && tls.maxVersion < tls.minVersion) {
    yield reject(`has maxVersion ${tls.maxVersion} below minVersion ${tls.minVersion}`, 'raise maxVersion');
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

/** The keys that the operator reads from the monitor's namespace. */
export function referencesOf(endpoint: Endpoint): Reference[] {
  const { bearerTokenSecret, authorization, basicAuth, oauth2 } = endpoint;
  const found: Reference[] = [];
  const secret = (ref: KeyRef | undefined, ...path: Path) => ref && found.push({ path, kind: 'Secret', ref });
  const either = (source: SecretOrConfigMap | undefined, ...path: Path) => {
    secret(source?.secret, ...path);
    if (source?.configMap) found.push({ path, kind: 'ConfigMap', ref: source.configMap });
  };
  if (bearerTokenSecret?.name) secret(bearerTokenSecret, 'bearerTokenSecret');
  if (authorization?.credentials?.name) secret(authorization.credentials, 'authorization', 'credentials');
  if (basicAuth)
    for (const field of ['username', 'password'] as const) secret(basicAuth[field] ?? {}, 'basicAuth', field);
  either(oauth2?.clientId, 'oauth2', 'clientId');
  secret(oauth2?.clientSecret, 'oauth2', 'clientSecret');
  const connection = (holder: ProxyConfig & { tlsConfig?: TlsConfig }, ...root: Path) => {
    const { ca, cert, keySecret } = holder.tlsConfig ?? {};
    if (ca) either(ca, ...root, 'tlsConfig', 'ca');
    if (cert) either(cert, ...root, 'tlsConfig', 'cert');
    if (keySecret) secret(keySecret, ...root, 'tlsConfig', 'keySecret');
    for (const refs of Object.values(holder.proxyConnectHeader ?? {})) {
      for (const ref of refs) secret(ref, ...root, 'proxyConnectHeader');
    }
  };
  connection(endpoint);
  if (oauth2) connection(oauth2, 'oauth2');
  return found;
}
