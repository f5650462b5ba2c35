/** The settings that the Prometheus operator's objects share, and how to read the credentials and TLS among them. */

import type { KeyRef } from '../../kube/core-shapes';
import { gather } from '../../util/collections';
import type { Path } from '../../util/path';
import type { Shaped } from '../../util/shape';
import type { EndpointsRole } from '../discovery';
import { type ClientTls, type Credentials, fileOf, type Reference, type StoredValue } from '../job';
import type {
  authorization,
  proxyConfig,
  secretOrConfigMap,
  serviceEndpoint,
  serviceMonitorSpec,
  tlsConfig,
} from './fields.generated';

export type TlsConfig = Shaped<typeof tlsConfig>;
export type ConnectionConfig = Shaped<typeof proxyConfig> & { tlsConfig?: TlsConfig };
export type SecretOrConfigMap = Shaped<typeof secretOrConfigMap>;
export type Authorization = Shaped<typeof authorization>;
/** An endpoint of either monitor. */
export type MonitorEndpoint = Shaped<typeof serviceEndpoint> & { portNumber?: number; authorization?: Authorization };
export type MonitorSpec = Shaped<typeof serviceMonitorSpec> & { podMetricsEndpoints?: MonitorEndpoint[] };

export const RULE_LIST_NAMES = { targetRules: 'relabelings', seriesRules: 'metricRelabelings' } as const;
export const ROLE_NAMES: Record<EndpointsRole, string> = { endpoints: 'Endpoints', endpointslice: 'EndpointSlice' };

export function endpointsRoleOf(name: string | undefined): EndpointsRole | undefined {
  return name === undefined ? undefined : name === ROLE_NAMES.endpointslice ? 'endpointslice' : 'endpoints';
}

export function inSecret({ name = '', key = '' }: KeyRef = {}): StoredValue {
  return { store: 'Secret', name, key };
}

export function readStored({ secret, configMap }: SecretOrConfigMap = {}): StoredValue | undefined {
  if (secret) return inSecret(secret);
  return configMap && { ...inSecret(configMap), store: 'ConfigMap' };
}

const inFile = (file: string | undefined) => (file ? { file } : undefined);

export function readTls(config: TlsConfig): ClientTls {
  const { serverName, insecureSkipVerify, minVersion, maxVersion } = config;
  const ca = readStored(config.ca) ?? inFile(config.caFile);
  const certificate = readStored(config.cert) ?? inFile(config.certFile);
  const key = readStored({ secret: config.keySecret }) ?? inFile(config.keyFile);
  return { ca, certificate, key, serverName, insecureSkipVerify, minVersion, maxVersion };
}

/** The path of a field such as `tls.ca`. Undefined for a field that is no part of the TLS settings. */
export function tlsPathOf(tls: ClientTls = {}, field: string): Path | undefined {
  if (field === 'tls.ca') return ['tlsConfig', fileOf(tls.ca) ? 'caFile' : 'ca'];
  if (field === 'tls.certificate') return ['tlsConfig', fileOf(tls.certificate) ? 'certFile' : 'cert'];
  if (field === 'tls.key') return ['tlsConfig', fileOf(tls.key) ? 'keyFile' : 'keySecret'];
  return field.startsWith('tls') ? field.replace('tls', 'tlsConfig').split('.') : undefined;
}

export function readAuthorization({ type, credentials, credentialsFile }: Authorization): Credentials {
  const source = credentials?.name ? inSecret(credentials) : inFile(credentialsFile);
  return { type: 'token', scheme: type, source: source ?? (credentials && inSecret(credentials)) };
}

/** The keys that the operator reads from the namespace of the object that holds these settings. */
export function referencesOf(settings: MonitorEndpoint): Reference[] {
  const { bearerTokenSecret, authorization, basicAuth, oauth2 } = settings;
  const ifNamed = (secret?: KeyRef) => (secret?.name ? secret : undefined);
  return [
    ...secretAt(ifNamed(bearerTokenSecret), 'bearerTokenSecret'),
    ...secretAt(ifNamed(authorization?.credentials), 'authorization', 'credentials'),
    ...secretAt(basicAuth && (basicAuth.username ?? {}), 'basicAuth', 'username'),
    ...secretAt(basicAuth && (basicAuth.password ?? {}), 'basicAuth', 'password'),
    ...storedAt(oauth2?.clientId, 'oauth2', 'clientId'),
    ...secretAt(oauth2?.clientSecret, 'oauth2', 'clientSecret'),
    ...connectionReferences(settings),
    ...(oauth2 ? connectionReferences(oauth2, 'oauth2') : []),
  ];
}

function connectionReferences(settings: ConnectionConfig, ...root: Path): Reference[] {
  const { ca, cert, keySecret } = settings.tlsConfig ?? {};
  if (!ca && !cert && !keySecret && !settings.proxyConnectHeader) return [];
  const pairedKey = keySecret && !root.length ? inSecret(keySecret) : undefined;
  const headers = Object.values(settings.proxyConnectHeader ?? {}).flat();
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
  const value = readStored(source);
  return value ? [{ ...value, path }] : [];
}
