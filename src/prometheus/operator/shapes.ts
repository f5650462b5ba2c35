/** The Prometheus operator's objects. Monitors list every field, because an unknown one gets them refused. */
import { keyRef, labelSelector, stringMap, strings } from '../../kube/core-shapes';
import type { Shaped } from '../../util/shape';
import { DURATION } from '../duration';

const relabeling = {
  action: 'string',
  sourceLabels: strings,
  separator: 'string',
  regex: 'string',
  modulus: 'integer',
  targetLabel: 'string',
  replacement: 'string',
} as const;

const secretOrConfigMap = { secret: keyRef, configMap: keyRef } as const;
const safeTls = {
  ca: secretOrConfigMap,
  cert: secretOrConfigMap,
  keySecret: keyRef,
  serverName: 'string',
  insecureSkipVerify: 'boolean',
  minVersion: 'string',
  maxVersion: 'string',
} as const;
const tls = { ...safeTls, caFile: 'string', certFile: 'string', keyFile: 'string' } as const;

const proxy = {
  proxyUrl: /^(http|https|socks5):\/\/.+$/,
  noProxy: 'string',
  proxyFromEnvironment: 'boolean',
  proxyConnectHeader: { '*': [keyRef] },
} as const;

const commonEndpoint = {
  ...proxy,
  port: 'string',
  targetPort: 'intOrString',
  path: 'string',
  scheme: 'string',
  params: { '*': strings },
  interval: DURATION,
  scrapeTimeout: DURATION,
  honorLabels: 'boolean',
  honorTimestamps: 'boolean',
  trackTimestampsStaleness: 'boolean',
  filterRunning: 'boolean',
  followRedirects: 'boolean',
  enableHttp2: 'boolean',
  relabelings: [relabeling],
  metricRelabelings: [relabeling],
  authorization: { type: 'string', credentials: keyRef },
  basicAuth: { username: keyRef, password: keyRef },
  bearerTokenSecret: keyRef,
  oauth2: {
    ...proxy,
    clientId: secretOrConfigMap,
    clientSecret: keyRef,
    tokenUrl: /./,
    scopes: strings,
    endpointParams: stringMap,
    tlsConfig: safeTls,
  },
} as const;
const serviceEndpoint = { ...commonEndpoint, bearerTokenFile: 'string', tlsConfig: tls } as const;
const podEndpoint = { ...commonEndpoint, portNumber: 'integer', tlsConfig: safeTls } as const;

const commonSpec = {
  selector: labelSelector,
  selectorMechanism: 'string',
  namespaceSelector: { any: 'boolean', matchNames: strings },
  jobLabel: 'string',
  podTargetLabels: strings,
  attachMetadata: { node: 'boolean' },
  scrapeClass: /./,
  sampleLimit: 'integer',
  targetLimit: 'integer',
  labelLimit: 'integer',
  labelNameLengthLimit: 'integer',
  labelValueLengthLimit: 'integer',
  keepDroppedTargets: 'integer',
  bodySizeLimit: /^0$|\d([KMGTEP]i?)?B$/,
  scrapeProtocols: strings,
  fallbackScrapeProtocol: 'string',
  scrapeNativeHistograms: 'boolean',
  scrapeClassicHistograms: 'boolean',
  convertClassicHistogramsToNHCB: 'boolean',
  nativeHistogramBucketLimit: 'integer',
  nativeHistogramMinBucketFactor: 'intOrString',
} as const;

const envelope = { apiVersion: 'string', kind: 'string', metadata: 'ignored', status: 'ignored' } as const;
export const serviceMonitor = {
  ...envelope,
  spec: { ...commonSpec, endpoints: [serviceEndpoint], targetLabels: strings, serviceDiscoveryRole: 'string' },
} as const;
export const podMonitor = { ...envelope, spec: { ...commonSpec, podMetricsEndpoints: [podEndpoint] } } as const;

const scrapeClass = {
  name: 'string',
  default: 'boolean',
  tlsConfig: tls,
  authorization: { type: 'string', credentials: keyRef, credentialsFile: 'string' },
  relabelings: [relabeling],
  metricRelabelings: [relabeling],
  attachMetadata: { node: 'boolean' },
} as const;

/** Something that Prometheus itself calls: a remote store, an Alertmanager or an API server. */
const remote = {
  ...proxy,
  name: 'string',
  authorization: scrapeClass.authorization,
  basicAuth: commonEndpoint.basicAuth,
  oauth2: commonEndpoint.oauth2,
  sigv4: { accessKey: keyRef, secretKey: keyRef },
  azureAd: {},
  tlsConfig: tls,
  relabelings: [relabeling],
  alertRelabelings: [relabeling],
  writeRelabelConfigs: [relabeling],
} as const;

export const prometheus = {
  spec: {
    version: 'string',
    replicas: 'integer',
    paused: 'boolean',
    serviceAccountName: 'string',
    serviceName: 'string',
    automountServiceAccountToken: 'boolean',
    hostNetwork: 'boolean',
    podMetadata: { labels: stringMap, annotations: stringMap },
    serviceMonitorSelector: labelSelector,
    serviceMonitorNamespaceSelector: labelSelector,
    podMonitorSelector: labelSelector,
    podMonitorNamespaceSelector: labelSelector,
    probeSelector: labelSelector,
    probeNamespaceSelector: labelSelector,
    scrapeConfigSelector: labelSelector,
    scrapeConfigNamespaceSelector: labelSelector,
    ruleSelector: labelSelector,
    ruleNamespaceSelector: labelSelector,
    ignoreNamespaceSelectors: 'boolean',
    arbitraryFSAccessThroughSMs: { deny: 'boolean' },
    enforcedNamespaceLabel: 'string',
    excludedFromEnforcement: [{ resource: 'string', namespace: 'string', name: 'string' }],
    overrideHonorLabels: 'boolean',
    externalLabels: stringMap,
    podTargetLabels: strings,
    nameValidationScheme: 'string',
    nameEscapingScheme: 'string',
    scrapeInterval: DURATION,
    scrapeTimeout: DURATION,
    scrapeProtocols: strings,
    scrapeClasses: [scrapeClass],
    serviceDiscoveryRole: 'string',
    apiserverConfig: remote,
    remoteWrite: [remote],
    remoteRead: [remote],
    alerting: { alertmanagers: [remote] },
    additionalScrapeConfigs: keyRef,
    additionalAlertRelabelConfigs: keyRef,
    additionalAlertManagerConfigs: keyRef,
    sampleLimit: 'integer',
    targetLimit: 'integer',
    labelLimit: 'integer',
    labelNameLengthLimit: 'integer',
    labelValueLengthLimit: 'integer',
    bodySizeLimit: 'string',
    enforcedSampleLimit: 'integer',
    enforcedTargetLimit: 'integer',
    enforcedLabelLimit: 'integer',
    enforcedLabelNameLengthLimit: 'integer',
    enforcedLabelValueLengthLimit: 'integer',
    enforcedBodySizeLimit: 'string',
    secrets: strings,
    configMaps: strings,
    volumeMounts: [{ mountPath: 'string' }],
    containers: [{ name: 'string', volumeMounts: [{ mountPath: 'string' }] }],
  },
} as const;

/** The fields of a monitor that hold a count. */
export const COUNT_FIELDS = [
  'sampleLimit',
  'targetLimit',
  'labelLimit',
  'labelNameLengthLimit',
  'labelValueLengthLimit',
  'keepDroppedTargets',
  'nativeHistogramBucketLimit',
] as const;

export const RELABELING_LISTS = ['relabelings', 'metricRelabelings'] as const;

export type MonitorKind = 'ServiceMonitor' | 'PodMonitor';
export type Relabeling = Shaped<typeof relabeling>;
export type TlsConfig = Shaped<typeof tls>;
export type ProxyConfig = Shaped<typeof proxy>;
export type SecretOrConfigMap = Shaped<typeof secretOrConfigMap>;
export type Endpoint = Shaped<typeof serviceEndpoint> & { portNumber?: number };
export type MonitorSpec = Shaped<typeof serviceMonitor.spec> & { podMetricsEndpoints?: Endpoint[] };
export type ScrapeClass = Shaped<typeof scrapeClass>;
export type PrometheusSpec = Shaped<typeof prometheus.spec>;
export type Remote = Shaped<typeof remote>;
