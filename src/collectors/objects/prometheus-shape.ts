/** The fields of a Prometheus or PrometheusAgent that a scrape depends on. */

import { keyRef, labelSelector, stringMap, strings } from '../../kube/core-shapes';
import * as operator from '../../prometheus/operator/fields.generated';
import { DURATION } from '../../prometheus/values';
import type { Shaped } from '../../util/shape';

const scrapeClass = {
  name: 'string',
  default: 'boolean',
  tlsConfig: operator.tlsConfig,
  authorization: operator.authorization,
  relabelings: [operator.relabelConfig],
  metricRelabelings: [operator.relabelConfig],
  attachMetadata: { node: 'boolean' },
} as const;

/** Something that Prometheus itself calls: a remote store, an Alertmanager or an API server. */
const remote = {
  ...operator.proxyConfig,
  name: 'string',
  authorization: operator.authorization,
  basicAuth: operator.basicAuth,
  oauth2: operator.oauth2,
  sigv4: { accessKey: keyRef, secretKey: keyRef },
  azureAd: {},
  tlsConfig: operator.tlsConfig,
  relabelings: [operator.relabelConfig],
  alertRelabelings: [operator.relabelConfig],
  writeRelabelConfigs: [operator.relabelConfig],
} as const;

export const prometheusShape = {
  spec: {
    version: 'string',
    image: 'string',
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

export type ScrapeClassSpec = Shaped<typeof scrapeClass>;
export type PrometheusSpec = Shaped<typeof prometheusShape.spec>;
export type Remote = Shaped<typeof remote>;
