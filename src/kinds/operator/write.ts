/** Writes a job as a monitor's spec. */

import type { KeyRef } from '../../kube/core-shapes';
import type {
  ClientTls,
  Credentials,
  JobDiscovery,
  JobEndpoint,
  ScrapeJob,
  StoredValue,
  ValueSource,
} from '../../prometheus/job';
import { fileOf } from '../../prometheus/job';
import type { MonitorEndpoint, MonitorSpec, SecretOrConfigMap, TlsConfig } from '../../prometheus/operator/shapes';
import { ROLE_NAMES } from '../../prometheus/operator/shapes';
import { compact, inverted, renamed } from '../../util/collections';
import { ENDPOINT_FIELDS, ENDPOINT_LISTS, SPEC_FIELDS } from './fields';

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
