/** The fields of VictoriaMetrics' kinds of scrape, from their CRDs. */

import { vmRule } from '../../collectors/stacks/victoria-metrics';
import { stringMap, strings } from '../../kube/core-shapes';
import { discoveryLists, filled } from '../../prometheus/list-shapes';
import * as operator from '../../prometheus/operator/fields.generated';
import { between, oneOf, required, type Shaped } from '../../util/shape';

const { minVersion, maxVersion, ...tlsWithoutVersions } = operator.tlsConfig;
const attachMetadata = { namespace: 'boolean', node: 'boolean' } as const;
const basicAuth = { password: operator.keySelector, password_file: 'string', username: operator.keySelector } as const;
const oauth2 = {
  client_id: required(operator.secretOrConfigMap),
  client_secret: operator.keySelector,
  client_secret_file: 'string',
  endpoint_params: stringMap,
  proxy_url: 'string',
  scopes: strings,
  tls_config: 'any',
  token_url: required('string'),
} as const;

/** The settings of a request, which every kind has. */
const request = {
  authorization: operator.authorization,
  basicAuth,
  bearerTokenFile: 'string',
  bearerTokenSecret: operator.keySelector,
  follow_redirects: 'boolean',
  honorLabels: 'boolean',
  honorTimestamps: 'boolean',
  interval: 'string',
  max_scrape_size: 'string',
  metricRelabelConfigs: [vmRule],
  oauth2,
  params: { '*': strings },
  path: 'string',
  proxyURL: 'string',
  sampleLimit: 'integer',
  scheme: oneOf('http', 'https', 'HTTP', 'HTTPS'),
  scrape_interval: 'string',
  scrapeTimeout: 'string',
  seriesLimit: 'integer',
  tlsConfig: tlsWithoutVersions,
  vm_scrape_params: {
    disable_compression: 'boolean',
    disable_keep_alive: 'boolean',
    headers: strings,
    no_stale_markers: 'boolean',
    proxy_client_config: {
      authorization: operator.authorization,
      basic_auth: basicAuth,
      bearer_token: operator.keySelector,
      bearer_token_file: 'string',
      oauth2,
      tls_config: 'any',
    },
    scrape_align_interval: 'string',
    scrape_offset: 'string',
    stream_parse: 'boolean',
  },
} as const;

const relabelled = { ...request, relabelConfigs: [vmRule] } as const;
const endpoint = { ...relabelled, attach_metadata: attachMetadata, port: 'string', targetPort: 'intOrString' } as const;
const podEndpoint = { ...endpoint, filterRunning: 'boolean', portNumber: between(1, 65535) } as const;

const spec = {
  attach_metadata: attachMetadata,
  jobLabel: 'string',
  namespaceSelector: operator.serviceMonitorSpec.namespaceSelector,
  podTargetLabels: strings,
  sampleLimit: 'integer',
  scrapeClass: 'string',
  selector: operator.monitorSelector,
  seriesLimit: 'integer',
} as const;

export const ENDPOINT_SHAPES = { services: endpoint, pods: podEndpoint };

export const SPEC_SHAPES = {
  services: {
    ...spec,
    discoveryRole: oneOf('endpoints', 'service', 'endpointslices', 'endpointslice'),
    endpoints: required([endpoint]),
    targetLabels: strings,
  },
  pods: { ...spec, podMetricsEndpoints: required([podEndpoint]) },
} as const;

const staticTargets = { labels: stringMap, relabelingConfigs: [vmRule], targets: required(strings) } as const;
const kubernetesTargets = {
  namespaceSelector: spec.namespaceSelector,
  relabelingConfigs: [vmRule],
  role: oneOf('service', 'ingress', 'pod', 'node'),
  selector: spec.selector,
} as const;

export const vmProbeSpec = {
  ...request,
  jobName: 'string',
  module: 'string',
  scrapeClass: 'string',
  targets: {
    ingress: kubernetesTargets,
    kubernetes: [kubernetesTargets],
    static: staticTargets,
    staticConfig: staticTargets,
  },
  vmProberSpec: required({ path: 'string', scheme: oneOf('http', 'https'), url: required('string') }),
} as const;

export const vmStaticScrapeSpec = {
  jobName: 'string',
  sampleLimit: 'integer',
  scrapeClass: 'string',
  seriesLimit: 'integer',
  targetEndpoints: required([{ ...relabelled, labels: stringMap, targets: required(filled(strings)) }]),
} as const;

const DISCOVERY =
  'azure consul consulAgent digitalOcean dns docker dockerSwarm ec2 eureka file gce hetzner http kubernetes kuma marathon nomad openstack ovhcloud puppetDB vultr yandexCloud';

export const vmScrapeConfigSpec = {
  ...discoveryLists(DISCOVERY),
  ...relabelled,
  scrapeClass: 'string',
  staticConfigs: [{ labels: stringMap, targets: strings }],
} as const;

export type VmEndpoint = Shaped<typeof podEndpoint>;
export type VmSpec = Shaped<typeof SPEC_SHAPES.services> & Shaped<typeof SPEC_SHAPES.pods>;

export const OAUTH2_NAMES = {
  clientId: 'client_id',
  clientSecret: 'client_secret',
  tokenUrl: 'token_url',
  scopes: 'scopes',
  endpointParams: 'endpoint_params',
} as const;

/** VictoriaMetrics' names for fields of the Prometheus operator's monitors. All others are the same in both. */
export const OWN_NAMES: Readonly<Record<string, string>> = {
  attachMetadata: 'attach_metadata',
  serviceDiscoveryRole: 'discoveryRole',
  relabelings: 'relabelConfigs',
  metricRelabelings: 'metricRelabelConfigs',
  followRedirects: 'follow_redirects',
  proxyUrl: 'proxyURL',
  bodySizeLimit: 'max_scrape_size',
  ...OAUTH2_NAMES,
};
