/** The settings that the Prometheus operator's objects share, and how the credentials and TLS among them map to a job. */

import type { KeyRef } from '../../kube/core-shapes';
import { compact, gather } from '../../util/collections';
import type { Path } from '../../util/path';
import type { Shaped } from '../../util/shape';
import type { EndpointsRole } from '../discovery';
import {
  type ClientTls,
  COUNTS_BY_NAME,
  type Credentials,
  fileOf,
  type Reference,
  type StoredValue,
  type ValueSource,
} from '../job';
import type * as fields from './fields.generated';

export type TlsConfig = Shaped<typeof fields.tlsConfig>;
export type ConnectionConfig = Shaped<typeof fields.proxyConfig> & { tlsConfig?: TlsConfig };
type SecretOrConfigMap = Shaped<typeof fields.secretOrConfigMap>;
export type Authorization = Shaped<typeof fields.authorization>;
type ServiceEndpoint = Shaped<typeof fields.serviceEndpoint>;
/** An endpoint of either monitor. */
export type MonitorEndpoint = ServiceEndpoint & { portNumber?: number; authorization?: Authorization };
export type MonitorSpec = Shaped<typeof fields.serviceMonitorSpec> & { podMetricsEndpoints?: MonitorEndpoint[] };

export const RULE_LIST_NAMES = { targetRules: 'relabelings', seriesRules: 'metricRelabelings' } as const;

/** The settings of a job that need no conversion, each with its name in a monitor and in our options. */
export const JOB_SETTING_NAMES = {
  ...COUNTS_BY_NAME,
  copiedServiceLabels: 'targetLabels',
  jobFromLabel: 'jobLabel',
  copiedPodLabels: 'podTargetLabels',
  scrapeClass: 'scrapeClass',
  scrapeProtocols: 'scrapeProtocols',
  fallbackScrapeProtocol: 'fallbackScrapeProtocol',
  scrapeNativeHistograms: 'scrapeNativeHistograms',
  alwaysScrapeClassicHistograms: 'scrapeClassicHistograms',
  convertClassicHistograms: 'convertClassicHistogramsToNHCB',
} as const;

/** The settings of an endpoint that need no conversion, each with its name in a monitor and in our options. */
export const ENDPOINT_SETTING_NAMES = {
  honorLabels: 'honorLabels',
  honorTimestamps: 'honorTimestamps',
  trackTimestampsStaleness: 'trackTimestampsStaleness',
  ...RULE_LIST_NAMES,
  params: 'params',
  skipsFinishedPods: 'filterRunning',
  followRedirects: 'followRedirects',
  enableHttp2: 'enableHttp2',
  proxyUrl: 'proxyUrl',
  noProxy: 'noProxy',
  proxyFromEnvironment: 'proxyFromEnvironment',
} as const;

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

function writeStored(source: ValueSource | undefined): SecretOrConfigMap | undefined {
  if (!source || 'file' in source) return undefined;
  return source.store === 'Secret' ? { secret: keyRefOf(source) } : { configMap: keyRefOf(source) };
}

function keyRefOf({ name, key }: StoredValue): KeyRef {
  return { name, key };
}

const inFile = (file: string | undefined) => (file ? { file } : undefined);

export function readTls(config: TlsConfig): ClientTls {
  const { serverName, insecureSkipVerify, minVersion, maxVersion } = config;
  const ca = readStored(config.ca) ?? inFile(config.caFile);
  const certificate = readStored(config.cert) ?? inFile(config.certFile);
  const key = readStored({ secret: config.keySecret }) ?? inFile(config.keyFile);
  return { ca, certificate, key, serverName, insecureSkipVerify, minVersion, maxVersion };
}

export function writeTls({ ca, certificate, key, ...alike }: ClientTls): TlsConfig {
  return compact({
    ...alike,
    ca: writeStored(ca),
    caFile: fileOf(ca),
    cert: writeStored(certificate),
    certFile: fileOf(certificate),
    keySecret: writeStored(key)?.secret,
    keyFile: fileOf(key),
  });
}

/** The path of a field such as `tls.ca`. Undefined for a field that is not part of the TLS settings. */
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

/** The credentials in each field of an endpoint. The first field wins. A reference that names no Secret is ignored. */
export function credentialsByField(endpoint: MonitorEndpoint): Record<string, Credentials | undefined> {
  const { basicAuth: basic, oauth2, authorization = {}, bearerTokenSecret, bearerTokenFile } = endpoint;
  const hasSource = authorization.credentials?.name || authorization.credentialsFile;
  return compact({
    basicAuth: basic && { type: 'basic', username: inSecret(basic.username), password: inSecret(basic.password) },
    oauth2: oauth2 && {
      type: 'oauth2',
      tokenUrl: oauth2.tokenUrl,
      clientId: readStored(oauth2.clientId),
      secret: inSecret(oauth2.clientSecret),
      scopes: oauth2.scopes,
      endpointParams: oauth2.endpointParams,
    },
    authorization: hasSource ? readAuthorization(authorization) : undefined,
    bearerTokenSecret: bearerTokenSecret?.name ? { type: 'token', source: inSecret(bearerTokenSecret) } : undefined,
    bearerTokenFile: bearerTokenFile ? { type: 'token', source: { file: bearerTokenFile } } : undefined,
  });
}

export function writeCredentials(credentials: Credentials): MonitorEndpoint {
  if (credentials.type === 'basic') {
    const { username, password } = credentials;
    return { basicAuth: { username: username && keyRefOf(username), password: keyRefOf(password) } };
  }
  if (credentials.type === 'header') return {};
  if (credentials.type === 'oauth2') {
    const { tokenUrl, clientId, secret, scopes, endpointParams } = credentials;
    const client = { clientId: writeStored(clientId), clientSecret: keyRefOf(secret) };
    return { oauth2: compact({ tokenUrl, ...client, scopes, endpointParams }) };
  }
  const { source, scheme: type = 'Bearer' } = credentials;
  if (!source) return {};
  if ('file' in source) return { bearerTokenFile: source.file };
  return { authorization: { type, credentials: keyRefOf(source) } };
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
