/** Reads a monitor into a job. */

import type { Credentials, JobDiscovery } from '../../prometheus/job';
import type { EndpointField, JobSource, LocatedEndpoint, LocatedJob } from '../../prometheus/located-job';
import {
  inSecret,
  readAuthorization,
  readTls,
  referencesOf,
  storedIn,
  tlsPathOf,
} from '../../prometheus/operator/connection';
import type { MonitorEndpoint } from '../../prometheus/operator/shapes';
import { endpointsRoleOf } from '../../prometheus/operator/shapes';
import { renamed } from '../../util/collections';
import { ENDPOINT_FIELDS, ENDPOINT_LISTS, SPEC_FIELDS, specOf } from './fields';

const SPEC = ['spec'];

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
    at: SPEC,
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
  const tls = given.tlsConfig && readTls(given.tlsConfig);
  const pathOf = (field: EndpointField) => {
    if (field === 'port') return [portField ?? field];
    if (field === 'credentials') return [credentialsFieldsOf(given)[0] ?? 'authorization'];
    return tlsPathOf(tls, field) ?? [ENDPOINT_NAMES[field] ?? field];
  };
  return {
    position,
    at: ['spec', ENDPOINT_LISTS[via], position],
    pathOf,
    port:
      portField &&
      (portField === 'port' && via === 'services' ? { service: given.port } : { container: given[portField] }),
    path: given.path,
    scheme: given.scheme?.toLowerCase(),
    credentials: readCredentials(given),
    rivalCredentials: credentialsFieldsOf(given)[1],
    tls,
    references: referencesOf(given),
    ...renamed(given, ENDPOINT_FIELDS),
  };
}

/** By the operator's precedence. */
function portFieldOf(endpoint: MonitorEndpoint) {
  return (['port', 'portNumber', 'targetPort'] as const).find((field) => endpoint[field]);
}

/** The fields that give credentials. The first counts. A reference with no name counts for nothing. */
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

function readCredentials(endpoint: MonitorEndpoint): Credentials | undefined {
  const { basicAuth = {}, oauth2 = {}, authorization = {}, bearerTokenSecret, bearerTokenFile = '' } = endpoint;
  switch (credentialsFieldsOf(endpoint)[0] ?? (endpoint.authorization && 'authorization')) {
    case 'basicAuth':
      return { type: 'basic', username: inSecret(basicAuth.username), password: inSecret(basicAuth.password) };
    case 'oauth2':
      return {
        type: 'oauth2',
        tokenUrl: oauth2.tokenUrl,
        clientId: storedIn(oauth2.clientId),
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
