/** The operator's Prometheus and PrometheusAgent objects. */

import { posix } from 'node:path';
import type { StoreKind } from '../../kube/core-shapes';
import type { RuleList } from '../../prometheus/job';
import {
  endpointsRoleOf,
  RULE_LIST_NAMES,
  readAuthorization,
  readTls,
  tlsPathOf,
} from '../../prometheus/operator/settings';
import { isOlder, type NameScheme } from '../../prometheus/values';
import { own } from '../../util/collections';
import { operatedPrometheus, operatorPodLabels, readingEachKind, selection } from '../operated';
import {
  type CollectorLimit,
  LIMIT_NAMES,
  type LimitName,
  limitValue,
  NO_RIGHTS,
  nameSchemeOf,
  type ScrapeClass,
  type ScrapeSettings,
} from '../profile';
import { type CollectorKind, type Installation, idleReasonOf } from './collector-kind';
import { additionalConfigs, prometheusObjection, prometheusReferences } from './prometheus-defects';
import { type PrometheusSpec, prometheusShape, type ScrapeClassSpec } from './prometheus-shape';

export const prometheusKind: CollectorKind = {
  group: 'monitoring.coreos.com',
  kind: 'Prometheus',
  shape: prometheusShape,
  read({ id, kind, namespace, name, body }) {
    const { spec = {} } = body as { spec?: PrometheusSpec };
    const settings = settingsOf(spec);
    return {
      ...operatedPrometheus(namespace, name, spec.serviceAccountName || 'default'),
      id,
      kind,
      reads: readingEachKind((prefix) =>
        selection(prefix, spec[`${prefix}Selector`], spec[`${prefix}NamespaceSelector`]),
      ),
      readsRules: kind === 'Prometheus' ? selection('rule', spec.ruleSelector, spec.ruleNamespaceSelector) : undefined,
      settings,
      rights: NO_RIGHTS,
      pods: {
        labels: { ...spec.podMetadata?.labels, ...operatorPodLabels(kind, name) },
        annotations: spec.podMetadata?.annotations,
        hostNetwork: spec.hostNetwork,
      },
      installation: installationOf(spec, nameSchemeOf(settings)),
    };
  },
};

function installationOf(spec: PrometheusSpec, names: NameScheme): Installation {
  const { serviceName, volumeMounts = [], containers = [] } = spec;
  const mounts = [...volumeMounts, ...containers.flatMap((container) => container.volumeMounts ?? [])];
  const mountPaths = mounts.map(({ mountPath = '/' }) => mountPath);
  const volumesOf = (store: StoreKind, field: 'secrets' | 'configMaps') =>
    (spec[field] ?? []).map((name, i) => ({ store, name, path: ['spec', field, i] }));
  return {
    idleReason: idleReasonOf(spec),
    accountPath: ['spec', 'serviceAccountName'],
    hasOwnApiServer: !!spec.apiserverConfig,
    tokenOffPath: spec.automountServiceAccountToken === false ? ['spec', 'automountServiceAccountToken'] : undefined,
    mountPaths,
    changesPods: volumeMounts.length + containers.length > 0,
    volumes: [...volumesOf('Secret', 'secrets'), ...volumesOf('ConfigMap', 'configMaps')],
    references: prometheusReferences(spec),
    configLists: additionalConfigs(spec),
    service: serviceName ? { name: serviceName, path: ['spec', 'serviceName'] } : undefined,
    objection: prometheusObjection(spec, names),
    fileAt: (path) => fileAt(spec, mountPaths, path),
  };
}

/** Where the operator mounts the Secrets and ConfigMaps that the object lists. */
const LISTED_PATH = /^\/etc\/prometheus\/(secrets|configmaps)\/([^/]+)\/(.+)$/;
/** Where the image and the operator put files of their own. */
const PROVIDED_PATH = /^\/(etc\/(ssl|pki|prometheus\/(certs|config|config_out|web_config))|usr|prometheus)\//;

function fileAt(spec: PrometheusSpec, mountPaths: readonly string[], file: string): ReturnType<Installation['fileAt']> {
  const [, folder, name = '', key = ''] = LISTED_PATH.exec(file) ?? [];
  if (folder === 'secrets' && spec.secrets?.includes(name)) return { store: 'Secret', name, key };
  if (folder === 'configmaps' && spec.configMaps?.includes(name)) return { store: 'ConfigMap', name, key };
  if (mountPaths.some((mountPath) => `${file}/`.startsWith(posix.join(mountPath, '/')))) return 'unseen';
  if (folder || file.startsWith('/var/run/secrets/kubernetes.io/')) return 'surely-absent';
  // Annotations are how a pod asks a webhook to inject files.
  const asksForFiles = Object.keys(spec.podMetadata?.annotations ?? {}).length > 0;
  return asksForFiles || PROVIDED_PATH.test(file) ? 'unseen' : 'absent';
}

const KIND_OF_RESOURCE: Record<string, string> = {
  servicemonitors: 'ServiceMonitor',
  podmonitors: 'PodMonitor',
  probes: 'Probe',
  scrapeconfigs: 'ScrapeConfig',
};

function settingsOf(spec: PrometheusSpec): ScrapeSettings {
  return {
    version: spec.version,
    imageVersion: /(?:^|\/)prometheus:(v[23]\.\d+\.\d+)/.exec(spec.image ?? '')?.[1],
    interval: spec.scrapeInterval,
    timeout: spec.scrapeTimeout,
    role: endpointsRoleOf(spec.serviceDiscoveryRole),
    copiedPodLabels: spec.podTargetLabels,
    limits: Object.fromEntries(LIMIT_NAMES.map((name) => [name, limitOf(spec, name)])),
    scrapeClasses: (spec.scrapeClasses ?? []).map(readScrapeClass),
    deniesFiles: spec.arbitraryFSAccessThroughSMs?.deny,
    staysInNamespace: spec.ignoreNamespaceSelectors,
    overridesHonorLabels: spec.overrideHonorLabels,
    enforcedNamespaceLabel: spec.enforcedNamespaceLabel,
    exemptJobs: spec.excludedFromEnforcement?.map(({ resource = '', namespace, name }) => ({
      kind: own(KIND_OF_RESOURCE, resource) ?? resource,
      namespace,
      name,
    })),
    storesLegacyNames: spec.nameValidationScheme === 'Legacy',
  };
}

function limitOf(spec: PrometheusSpec, name: LimitName): CollectorLimit {
  const read = (field: LimitName | `enforced${Capitalize<LimitName>}`) => {
    const value = limitValue(spec[field]);
    return value ? { value, field, path: ['spec', field] } : undefined;
  };
  const cap = read(`enforced${name.replace(/^./, (first) => first.toUpperCase()) as Capitalize<LimitName>}`);
  // The operator writes enforcedBodySizeLimit into every job, so the global bodySizeLimit has no effect then.
  const isInherited = !isOlder(spec.version, 2, 45) && !(cap && name === 'bodySizeLimit');
  return { cap, usual: isInherited ? read(name) : undefined };
}

function readScrapeClass(spec: ScrapeClassSpec, position: number): ScrapeClass {
  const tls = spec.tlsConfig && readTls(spec.tlsConfig);
  return {
    name: spec.name ?? '',
    isDefault: spec.default,
    tls,
    credentials: spec.authorization && readAuthorization(spec.authorization),
    targetRules: spec.relabelings,
    seriesRules: spec.metricRelabelings,
    attachesNodes: spec.attachMetadata?.node,
    location: {
      at: ['spec', 'scrapeClasses', position],
      pathOf: (field) => tlsPathOf(tls, field) ?? [RULE_LIST_NAMES[field as RuleList]],
    },
  };
}
