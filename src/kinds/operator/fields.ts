/** Reads the spec of one of the operator's monitors into a job, and writes a job as such a spec. */

import type { KeyRef } from '../../kube/core-shapes';
import {
  type ClientTls,
  COUNTS_BY_NAME,
  type Credentials,
  type EndpointField,
  type EndpointLimits,
  fileOf,
  type JobDiscovery,
  type JobEndpoint,
  type JobSource,
  type LocatedEndpoint,
  type LocatedJob,
  type ScrapeJob,
  type StoredValue,
  type ValueSource,
} from '../../prometheus/job';
import {
  endpointsRoleOf,
  inSecret,
  type MonitorEndpoint,
  type MonitorSpec,
  ROLE_NAMES,
  RULE_LIST_NAMES,
  readAuthorization,
  readStored,
  readTls,
  referencesOf,
  type SecretOrConfigMap,
  type TlsConfig,
  tlsPathOf,
} from '../../prometheus/operator/settings';
import { compact, inverted, renamed } from '../../util/collections';

/** A monitor's names for the settings that it holds with the same value as a job, in the order of writing. */
const SPEC_FIELDS = {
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
  nativeHistogramMinBucketFactor: 'nativeHistogramMinBucketFactor',
  bodySizeLimit: 'bodySizeLimit',
} as const satisfies Record<Exclude<keyof ScrapeJob, 'discovery' | 'endpoints'>, keyof MonitorSpec>;

const ENDPOINT_FIELDS = {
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
  interval: 'interval',
  timeout: 'scrapeTimeout',
} as const satisfies Record<
  Exclude<keyof JobEndpoint, 'port' | 'path' | 'scheme' | 'credentials' | 'tls' | keyof EndpointLimits>,
  keyof MonitorEndpoint
>;

export const ENDPOINT_LISTS = { services: 'endpoints', pods: 'podMetricsEndpoints' } as const;

export function specOf({ body }: JobSource): MonitorSpec {
  return (body as { spec?: MonitorSpec }).spec ?? {};
}

export function endpointAsWritten({ source, discovery }: LocatedJob, { position }: LocatedEndpoint): MonitorEndpoint {
  return specOf(source)[ENDPOINT_LISTS[discovery.via]]?.[position] ?? {};
}

const JOB_NAMES = {
  ...SPEC_FIELDS,
  selector: 'selector',
  namespaces: 'namespaceSelector',
  isSelectedByApi: 'selectorMechanism',
  role: 'serviceDiscoveryRole',
  attachesNodes: 'attachMetadata',
};
const ENDPOINT_NAMES: Partial<Record<EndpointField, string>> = {
  ...ENDPOINT_FIELDS,
  tls: 'tlsConfig',
  proxyHeaders: 'proxyConnectHeader',
};

export function readMonitor(source: JobSource, via: JobDiscovery['via']): LocatedJob {
  const spec = specOf(source);
  const { selector, namespaceSelector, selectorMechanism, serviceDiscoveryRole, attachMetadata } = spec;
  const list = ENDPOINT_LISTS[via];
  return {
    source,
    at: ['spec'],
    pathOf: (field) => [field === 'endpoints' ? list : JOB_NAMES[field]],
    discovery: {
      via,
      selector,
      namespaces: namespaceSelector && (namespaceSelector.any ? 'all' : (namespaceSelector.matchNames ?? [])),
      isSelectedByApi: selectorMechanism === 'RoleSelector',
      role: endpointsRoleOf(serviceDiscoveryRole),
      attachesNodes: attachMetadata && !!attachMetadata.node,
    },
    endpoints: (spec[list] ?? []).map((endpoint, position) => readEndpoint(endpoint, via, position)),
    ...renamed(spec, SPEC_FIELDS),
  };
}

function readEndpoint(given: MonitorEndpoint, via: JobDiscovery['via'], position: number): LocatedEndpoint {
  const portField = portFieldOf(given);
  const namesServicePort = portField === 'port' && via === 'services';
  const [credentialsField, secondCredentials] = credentialsFieldsOf(given);
  const tls = given.tlsConfig && readTls(given.tlsConfig);
  const pathOf = (field: EndpointField) => {
    if (field === 'port') return [portField ?? field];
    if (field === 'credentials') return [credentialsField ?? 'authorization'];
    return tlsPathOf(tls, field) ?? [ENDPOINT_NAMES[field] ?? field];
  };
  return {
    position,
    at: ['spec', ENDPOINT_LISTS[via], position],
    pathOf,
    port: namesServicePort ? { service: given.port } : portField && { container: given[portField] },
    path: given.path,
    scheme: given.scheme?.toLowerCase(),
    credentials: readCredentials(given, credentialsField),
    secondCredentials,
    tls,
    references: referencesOf(given),
    ...renamed(given, ENDPOINT_FIELDS),
  };
}

/** The field that chooses the port. The operator takes the first of these that is set. */
function portFieldOf(endpoint: MonitorEndpoint) {
  return (['port', 'portNumber', 'targetPort'] as const).find((field) => endpoint[field]);
}

/** The fields that give credentials, of which the first is used. A reference that names no Secret is ignored. */
function credentialsFieldsOf(endpoint: MonitorEndpoint) {
  const { basicAuth, oauth2, authorization, bearerTokenSecret, bearerTokenFile } = endpoint;
  const fields = [
    basicAuth && 'basicAuth',
    oauth2 && 'oauth2',
    (authorization?.credentials?.name || authorization?.credentialsFile) && 'authorization',
    bearerTokenSecret?.name && 'bearerTokenSecret',
    bearerTokenFile && 'bearerTokenFile',
  ] as const;
  return fields.filter((field) => field);
}

function readCredentials(endpoint: MonitorEndpoint, field: string | undefined): Credentials | undefined {
  const { basicAuth = {}, oauth2 = {}, authorization = {}, bearerTokenSecret, bearerTokenFile = '' } = endpoint;
  switch (field ?? (endpoint.authorization && 'authorization')) {
    case 'basicAuth':
      return { type: 'basic', username: inSecret(basicAuth.username), password: inSecret(basicAuth.password) };
    case 'oauth2':
      return {
        type: 'oauth2',
        tokenUrl: oauth2.tokenUrl,
        clientId: readStored(oauth2.clientId),
        secret: inSecret(oauth2.clientSecret),
        scopes: oauth2.scopes,
        endpointParams: oauth2.endpointParams,
      };
    case 'authorization':
      return readAuthorization(authorization);
    case 'bearerTokenSecret':
      return { type: 'token', source: inSecret(bearerTokenSecret) };
    case 'bearerTokenFile':
      return { type: 'token', source: { file: bearerTokenFile } };
    default:
      return undefined;
  }
}

const FROM_JOB = inverted(SPEC_FIELDS);
const FROM_ENDPOINT = inverted(ENDPOINT_FIELDS);

export function writeMonitor(job: ScrapeJob): MonitorSpec {
  const { via, selector, namespaces, isSelectedByApi, role, attachesNodes } = job.discovery;
  const mechanism = isSelectedByApi ? 'RoleSelector' : 'RelabelConfig';
  const discovery = compact({
    serviceDiscoveryRole: role && ROLE_NAMES[role],
    selectorMechanism: isSelectedByApi === undefined ? undefined : mechanism,
    attachMetadata: attachesNodes ? { node: true } : undefined,
    selector,
    namespaceSelector: namespaces && (namespaces === 'all' ? { any: true } : { matchNames: namespaces }),
  });
  const endpoints = job.endpoints.map((endpoint) => writeEndpoint(endpoint, via));
  return Object.assign(renamed(job, FROM_JOB), discovery, { [ENDPOINT_LISTS[via]]: endpoints });
}

function writeEndpoint(endpoint: JobEndpoint, via: JobDiscovery['via']): MonitorEndpoint {
  const { port, path, scheme, credentials, tls } = endpoint;
  const [name, number] = typeof port?.container === 'number' ? [undefined, port.container] : [port?.container];
  return compact({
    port: via === 'services' ? port?.service : name,
    portNumber: via === 'pods' ? number : undefined,
    targetPort: via === 'services' ? port?.container : undefined,
    path,
    scheme,
    ...(credentials && writeCredentials(credentials)),
    tlsConfig: tls && writeTls(tls),
    ...renamed(endpoint, FROM_ENDPOINT),
  });
}

function writeCredentials(credentials: Credentials): MonitorEndpoint {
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
  return 'file' in source
    ? { bearerTokenFile: source.file }
    : { authorization: { type, credentials: keyRefOf(source) } };
}

function writeTls(tls: ClientTls): TlsConfig {
  const { ca, certificate, key, serverName, insecureSkipVerify, minVersion, maxVersion } = tls;
  return compact({
    serverName,
    insecureSkipVerify,
    minVersion,
    maxVersion,
    ca: writeStored(ca),
    caFile: fileOf(ca),
    cert: writeStored(certificate),
    certFile: fileOf(certificate),
    keySecret: writeStored(key)?.secret,
    keyFile: fileOf(key),
  });
}

function writeStored(source: ValueSource | undefined): SecretOrConfigMap | undefined {
  if (!source || 'file' in source) return undefined;
  return source.store === 'Secret' ? { secret: keyRefOf(source) } : { configMap: keyRefOf(source) };
}

function keyRefOf({ name, key }: StoredValue): KeyRef {
  return { name, key };
}
