/** Reads the credentials and TLS settings that the operator's objects share. */

import type { KeyRef } from '../../kube/core-shapes';
import { gather } from '../../util/collections';
import type { Path } from '../../util/path';
import type { ClientTls, Credentials, StoredValue } from '../job';
import { fileOf, TLS_SOURCES } from '../job';
import type { Reference } from '../located-job';
import type { Authorization, MonitorEndpoint, ProxyConfig, SecretOrConfigMap, TlsConfig } from './shapes';

export function inSecret({ name = '', key = '' }: KeyRef = {}): StoredValue {
  return { store: 'Secret', name, key };
}

export function storedIn({ secret, configMap }: SecretOrConfigMap = {}): StoredValue | undefined {
  if (secret) return inSecret(secret);
  return configMap && { ...inSecret(configMap), store: 'ConfigMap' };
}

const inFile = (file: string | undefined) => (file ? { file } : undefined);

export function readTls(config: TlsConfig): ClientTls {
  const { serverName, insecureSkipVerify, minVersion, maxVersion } = config;
  return {
    ca: storedIn(config.ca) ?? inFile(config.caFile),
    certificate: storedIn(config.cert) ?? inFile(config.certFile),
    key: config.keySecret ? inSecret(config.keySecret) : inFile(config.keyFile),
    serverName,
    insecureSkipVerify,
    minVersion,
    maxVersion,
  };
}

/** For each part of the TLS settings, the field that names a stored value, and the field that names a file. */
export const TLS_FIELDS = {
  ca: ['ca', 'caFile'],
  certificate: ['cert', 'certFile'],
  key: ['keySecret', 'keyFile'],
} as const;

/** The path of a field such as `tls.ca`. Undefined for a field that is no part of the TLS settings. */
export function tlsPathOf(tls: ClientTls | undefined, field: string): Path | undefined {
  if (!field.startsWith('tls.')) return undefined;
  const name = field.slice('tls.'.length);
  const source = TLS_SOURCES.find((one) => one === name);
  return ['tlsConfig', source ? TLS_FIELDS[source][fileOf(tls?.[source]) ? 1 : 0] : name];
}

export function readAuthorization({ type, credentials, credentialsFile }: Authorization): Credentials {
  const source = credentials?.name ? inSecret(credentials) : inFile(credentialsFile);
  return { type: 'token', scheme: type, source: source ?? (credentials && inSecret(credentials)) };
}

/** The keys that the operator reads from the namespace of the object that holds these settings. */
export function referencesOf(holder: MonitorEndpoint): Reference[] {
  const { bearerTokenSecret, authorization, basicAuth, oauth2 } = holder;
  return [
    ...secretAt(bearerTokenSecret?.name ? bearerTokenSecret : undefined, 'bearerTokenSecret'),
    ...secretAt(
      authorization?.credentials?.name ? authorization.credentials : undefined,
      'authorization',
      'credentials',
    ),
    ...secretAt(basicAuth && (basicAuth.username ?? {}), 'basicAuth', 'username'),
    ...secretAt(basicAuth && (basicAuth.password ?? {}), 'basicAuth', 'password'),
    ...storedAt(oauth2?.clientId, 'oauth2', 'clientId'),
    ...secretAt(oauth2?.clientSecret, 'oauth2', 'clientSecret'),
    ...connectionReferences(holder),
    ...(oauth2 ? connectionReferences(oauth2, 'oauth2') : []),
  ];
}

function connectionReferences(holder: ProxyConfig & { tlsConfig?: TlsConfig }, ...root: Path): Reference[] {
  const { ca, cert, keySecret } = holder.tlsConfig ?? {};
  if (!ca && !cert && !keySecret && !holder.proxyConnectHeader) return [];
  const pairedKey = keySecret && !root.length ? inSecret(keySecret) : undefined;
  const headers = Object.values(holder.proxyConnectHeader ?? {}).flat();
  return [
    ...storedAt(ca, ...root, 'tlsConfig', 'ca').map((one) => ({ ...one, isCertificate: true })),
    ...storedAt(cert, ...root, 'tlsConfig', 'cert').map((one) => ({ ...one, isCertificate: true, pairedKey })),
    ...secretAt(keySecret, ...root, 'tlsConfig', 'keySecret'),
    ...gather(headers, (header) => secretAt(header, ...root, 'proxyConnectHeader')),
  ];
}

export function secretAt(secret: KeyRef | undefined, ...path: Path): Reference[] {
  return storedAt({ secret }, ...path);
}

function storedAt(source: SecretOrConfigMap | undefined, ...path: Path): Reference[] {
  const value = storedIn(source);
  return value ? [{ ...value, path }] : [];
}
