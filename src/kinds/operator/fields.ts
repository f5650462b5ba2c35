/** Reads the spec of one of the operator's monitors into a job, and writes a job as such a spec. */

import type {
  EndpointField,
  EndpointLimits,
  JobEndpoint,
  JobSource,
  LocatedEndpoint,
  LocatedJob,
  ScrapeJob,
  Selected,
} from '../../prometheus/job';
import {
  credentialsByField,
  ENDPOINT_SETTING_NAMES,
  endpointsRoleOf,
  JOB_SETTING_NAMES,
  type MonitorEndpoint,
  type MonitorSpec,
  ROLE_NAMES,
  readAuthorization,
  readTls,
  referencesOf,
  tlsPathOf,
  writeCredentials,
  writeTls,
} from '../../prometheus/operator/settings';
import { compact, inverted, own, renamed } from '../../util/collections';

/** The monitor's field for each setting of a job that needs no conversion, in the order in which they are written. */
const SPEC_FIELDS = {
  ...JOB_SETTING_NAMES,
  nativeHistogramMinBucketFactor: 'nativeHistogramMinBucketFactor',
  bodySizeLimit: 'bodySizeLimit',
} as const satisfies Record<Exclude<keyof ScrapeJob, 'discovery' | 'endpoints' | 'jobName'>, keyof MonitorSpec>;

const ENDPOINT_FIELDS = {
  ...ENDPOINT_SETTING_NAMES,
  interval: 'interval',
  timeout: 'scrapeTimeout',
} as const satisfies Record<
  Exclude<
    keyof JobEndpoint,
    'port' | 'path' | 'scheme' | 'credentials' | 'tls' | keyof EndpointLimits | 'targetGroups' | 'prober' | 'module'
  >,
  keyof MonitorEndpoint
>;

export const ENDPOINT_LISTS = { services: 'endpoints', pods: 'podMetricsEndpoints' } as const;

/** A monitor's names for all the settings of a job, apart from the endpoints. */
const SPEC_NAMES = {
  ...SPEC_FIELDS,
  jobName: 'jobName',
  selector: 'selector',
  namespaces: 'namespaceSelector',
  isSelectedByApi: 'selectorMechanism',
  role: 'serviceDiscoveryRole',
  attachesNodes: 'attachMetadata',
};

/** Reads a job from a monitor's spec. Another vendor's kind may pass its own spec, converted to that of a monitor. */
export function readMonitor(source: JobSource, via: Selected, spec: MonitorSpec): LocatedJob {
  const { selector, namespaceSelector, selectorMechanism, serviceDiscoveryRole, attachMetadata } = spec;
  const list = ENDPOINT_LISTS[via];
  return {
    source,
    at: ['spec'],
    pathOf: (field) => [field === 'endpoints' ? list : SPEC_NAMES[field]],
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

function readEndpoint(given: MonitorEndpoint, via: Selected, position: number): LocatedEndpoint {
  // The operator takes the first of these fields that is set.
  const portField = (['port', 'portNumber', 'targetPort'] as const).find((field) => given[field]);
  const namesServicePort = portField === 'port' && via === 'services';
  const byField = credentialsByField(given);
  const [credentialsField = 'authorization', secondCredentials] = Object.keys(byField);
  const tls = given.tlsConfig && readTls(given.tlsConfig);
  const pathOf = (field: EndpointField) => {
    if (field === 'port') return [portField ?? field];
    if (field === 'credentials') return [credentialsField];
    if (field === 'proxyHeaders') return ['proxyConnectHeader'];
    return tlsPathOf(tls, field) ?? [own<string>(ENDPOINT_FIELDS, field) ?? field];
  };
  return {
    position,
    at: ['spec', ENDPOINT_LISTS[via], position],
    pathOf,
    port: namesServicePort ? { service: given.port } : portField && { container: given[portField] },
    path: given.path,
    scheme: given.scheme?.toLowerCase(),
    credentials: byField[credentialsField] ?? (given.authorization && readAuthorization(given.authorization)),
    secondCredentials,
    tls,
    references: referencesOf(given),
    ...renamed(given, ENDPOINT_FIELDS),
  };
}

const FROM_JOB = inverted(SPEC_FIELDS);
const FROM_ENDPOINT = inverted(ENDPOINT_FIELDS);

export function writeMonitor(job: ScrapeJob, via: Selected): MonitorSpec {
  const { selector, namespaces, isSelectedByApi, role, attachesNodes } = job.discovery;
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

export function writeEndpoint(endpoint: JobEndpoint, via: Selected): MonitorEndpoint {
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
