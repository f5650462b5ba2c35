/** The operator's Prometheus and PrometheusAgent objects. */

import { posix } from 'node:path';
import type { StoreKind } from '../../kube/core-shapes';
import { operatorPodLabels, selection } from '../operated';
import { NO_RIGHTS } from '../profile';
import type { CollectorKind, Installation } from './collector-kind';
import { additionalConfigs, prometheusObjection, prometheusReferences } from './prometheus-defects';
import { settingsOfPrometheus } from './prometheus-settings';
import type { PrometheusSpec } from './prometheus-shape';
import { prometheusShape } from './prometheus-shape';

export const prometheusKind: CollectorKind = {
  group: 'monitoring.coreos.com',
  kind: 'Prometheus',
  shape: prometheusShape,
  read({ id, kind, namespace, name, body }) {
    const { spec = {} } = body as { spec?: PrometheusSpec };
    return {
      id,
      kind,
      name,
      account: { namespace, name: spec.serviceAccountName || 'default' },
      reads: {
        ServiceMonitor: selection('serviceMonitor', spec.serviceMonitorSelector, spec.serviceMonitorNamespaceSelector),
        PodMonitor: selection('podMonitor', spec.podMonitorSelector, spec.podMonitorNamespaceSelector),
      },
      readsRules: selection('rule', spec.ruleSelector, spec.ruleNamespaceSelector),
      settings: settingsOfPrometheus(spec),
      rights: NO_RIGHTS,
      pods: {
        labels: { ...spec.podMetadata?.labels, ...operatorPodLabels(kind, name) },
        annotations: spec.podMetadata?.annotations,
        hostNetwork: spec.hostNetwork,
      },
      isOperated: true,
      installation: installationOf(spec),
    };
  },
};

export const prometheusAgentKind: CollectorKind = {
  ...prometheusKind,
  kind: 'PrometheusAgent',
  read: (object) => ({ ...prometheusKind.read(object), readsRules: undefined }),
};

function installationOf(spec: PrometheusSpec): Installation {
  const { serviceName, volumeMounts = [], containers = [] } = spec;
  const mounts = [...volumeMounts, ...containers.flatMap((container) => container.volumeMounts ?? [])];
  const mountPaths = mounts.map(({ mountPath = '/' }) => mountPath);
  const volumesOf = (store: StoreKind, field: 'secrets' | 'configMaps') =>
    (spec[field] ?? []).map((name, i) => ({ store, name, path: ['spec', field, i] }));
  return {
    idleReason: idleReasonOf(spec),
    hasOwnJobs: !!spec.additionalScrapeConfigs,
    accountPath: ['spec', 'serviceAccountName'],
    hasOwnApiServer: !!spec.apiserverConfig,
    tokenOffPath: spec.automountServiceAccountToken === false ? ['spec', 'automountServiceAccountToken'] : undefined,
    mountPaths,
    changesPods: volumeMounts.length + containers.length > 0,
    volumes: [...volumesOf('Secret', 'secrets'), ...volumesOf('ConfigMap', 'configMaps')],
    references: prometheusReferences(spec),
    configLists: additionalConfigs(spec),
    service: serviceName ? { name: serviceName, path: ['spec', 'serviceName'] } : undefined,
    objection: prometheusObjection(spec),
    fileAt: (path) => fileAt(spec, mountPaths, path),
  };
}

function idleReasonOf({ replicas, paused }: PrometheusSpec): string | undefined {
  if (replicas === 0) return 'is scaled to zero';
  return paused ? 'is paused, so the operator does not reconfigure it' : undefined;
}

/** Where the operator mounts the Secrets and ConfigMaps that the object lists. */
const LISTED = /^\/etc\/prometheus\/(secrets|configmaps)\/([^/]+)\/(.+)$/;
/** Where the image and the operator put files of their own. */
const PROVIDED = /^\/(etc\/(ssl|pki|prometheus\/(certs|config|config_out|web_config))|usr|prometheus)\//;

function fileAt(spec: PrometheusSpec, mountPaths: readonly string[], file: string): ReturnType<Installation['fileAt']> {
  const [, folder, name = '', key = ''] = LISTED.exec(file) ?? [];
  if (folder === 'secrets' && spec.secrets?.includes(name)) return { store: 'Secret', name, key };
  if (folder === 'configmaps' && spec.configMaps?.includes(name)) return { store: 'ConfigMap', name, key };
  if (mountPaths.some((mountPath) => `${file}/`.startsWith(posix.join(mountPath, '/')))) return 'unseen';
  if (folder || file.startsWith('/var/run/secrets/kubernetes.io/')) return 'surely-absent';
  // Annotations are how a pod asks a webhook to inject files.
  const asksForFiles = Object.keys(spec.podMetadata?.annotations ?? {}).length > 0;
  return asksForFiles || PROVIDED.test(file) ? 'unseen' : 'absent';
}
