/** The OpenTelemetry operator's OpenTelemetryCollector: apis/v1beta1, and internal/webhook. */

import { type LabelSelector, labelSelector, stringMap, strings } from '../../kube/core-shapes';
import { NAMESPACE_NAME } from '../../kube/well-known';
import { valueAt } from '../../util/path';
import { conform, type Shaped } from '../../util/shape';
import { readingEachKind, type SelectorPrefix } from '../operated';
import { NO_RIGHTS, type ObjectSelection } from '../profile';
import { ALLOCATOR_MTLS, openTelemetry, watchSecretsIn } from '../stacks/open-telemetry';
import { type CollectorKind, type Installation, idleReasonOf, PLAIN_INSTALLATION } from './collector-kind';

const shape = {
  apiVersion: 'string',
  metadata: { labels: stringMap },
  spec: {
    mode: 'string',
    replicas: 'integer',
    serviceAccount: 'string',
    hostNetwork: 'boolean',
    podAnnotations: stringMap,
    config: 'any',
    targetAllocator: {
      enabled: 'boolean',
      serviceAccount: 'string',
      allocationStrategy: 'string',
      allowInsecureAuthSecrets: 'boolean',
      mtls: { enabled: 'boolean' },
      prometheusCR: {
        enabled: 'boolean',
        allowNamespaces: strings,
        denyNamespaces: strings,
        secretNamespaces: strings,
        denyFSAccessThroughSMs: 'boolean',
        scrapeInterval: 'string',
        scrapeClasses: ['any'],
        serviceMonitorSelector: 'any',
        serviceMonitorNamespaceSelector: labelSelector,
        podMonitorSelector: 'any',
        podMonitorNamespaceSelector: labelSelector,
        probeSelector: 'any',
        probeNamespaceSelector: labelSelector,
        scrapeConfigSelector: 'any',
        scrapeConfigNamespaceSelector: labelSelector,
      },
    },
  },
} as const;

type Body = Shaped<typeof shape>;

/** This label ties a collector to a TargetAllocator object, instead of the allocator in its own spec. */
const ALLOCATOR_LABEL = 'opentelemetry.io/target-allocator';

const MASKED = {
  isSure: true,
  text: "the target allocator has no mTLS, so the collector gets the text <secret> in place of the Secret's value",
  fix: ALLOCATOR_MTLS,
};

export const openTelemetryCollectorKind: CollectorKind = {
  group: 'opentelemetry.io',
  kind: 'OpenTelemetryCollector',
  shape,
  read({ id, namespace, name, body: given }) {
    const body = given as Body;
    const { serviceAccount, hostNetwork, podAnnotations, targetAllocator: allocator = {} } = body.spec ?? {};
    const { scrapeInterval, denyFSAccessThroughSMs, scrapeClasses, secretNamespaces } = allocator.prometheusCR ?? {};
    const accounts = { serviceAccountName: serviceAccount, allocatorServiceAccountName: allocator.serviceAccount };
    const preset = openTelemetry.build({ name, namespace, ...accounts });
    const installation = installationOf(body);
    if (body.metadata?.labels?.[ALLOCATOR_LABEL]) return { ...preset, id, installation };
    const reads = readingEachKind((prefix) => selectionOf(body, prefix));
    const settings = {
      interval: scrapeInterval,
      deniesFiles: denyFSAccessThroughSMs,
      scrapeClasses: scrapeClasses?.length ? undefined : [],
    };
    const watched = secretNamespaces?.length ? secretNamespaces : [namespace];
    const masking = allocator.mtls?.enabled || allocator.allowInsecureAuthSecrets ? undefined : MASKED;
    return {
      ...preset,
      id,
      reads: installation.readsNothing ? {} : reads,
      settings: { ...preset.settings, ...settings },
      rights: NO_RIGHTS,
      secrets: { verbs: ['get'], caching: { watched, isSure: true, fix: watchSecretsIn }, masking },
      pods: {
        labels: {
          'app.kubernetes.io/name': `${name}-collector`,
          ...body.metadata?.labels,
          ...preset.pods.otherLabels,
          ...preset.pods.labels,
        },
        annotations: podAnnotations,
        hostNetwork,
      },
      installation,
    };
  },
};

function selectionOf({ apiVersion, spec }: Body, prefix: SelectorPrefix): ObjectSelection {
  const settings = spec?.targetAllocator?.prometheusCR ?? {};
  const given = settings[`${prefix}Selector`];
  // In v1alpha1 a selector is a plain map of labels, and an absent selector selects every monitor.
  const selector = apiVersion?.endsWith('/v1alpha1') && prefix.endsWith('Monitor') ? { matchLabels: given } : given;
  const { matchLabels, matchExpressions = [] }: LabelSelector = settings[`${prefix}NamespaceSelector`] ?? {};
  const byName = (operator: string, values: string[] = []) =>
    values.length ? [{ key: NAMESPACE_NAME, operator, values }] : [];
  const field = `targetAllocator.prometheusCR.${prefix}`;
  return {
    objects: selector === undefined ? undefined : conform(selector, labelSelector).value,
    namespaces: {
      matchLabels,
      matchExpressions: [
        ...matchExpressions,
        ...byName('In', settings.allowNamespaces),
        ...byName('NotIn', settings.denyNamespaces),
      ],
    },
    fields: { objects: `${field}Selector`, namespaces: `${field}NamespaceSelector` },
  };
}

function installationOf({ metadata, spec = {} }: Body): Installation {
  const allocator = metadata?.labels?.[ALLOCATOR_LABEL];
  if (allocator) {
    const idleReason = `gets its targets from TargetAllocator ${allocator}, which the checker does not read`;
    return { ...PLAIN_INSTALLATION, idleReason };
  }
  return {
    ...PLAIN_INSTALLATION,
    listsMonitors: spec.targetAllocator?.prometheusCR?.allowNamespaces?.length ? 'by-namespace' : 'everywhere',
    readsNothing: whyNoneIsRead(spec),
    idleReason: idleReasonOf(spec, spec.targetAllocator?.prometheusCR?.scrapeClasses),
    accountPath: spec.targetAllocator?.serviceAccount ? ['spec', 'targetAllocator', 'serviceAccount'] : undefined,
  };
}

function whyNoneIsRead({ mode = 'deployment', config, targetAllocator = {} }: NonNullable<Body['spec']>) {
  const { enabled, prometheusCR, allocationStrategy } = targetAllocator;
  if (!enabled || !prometheusCR?.enabled) {
    return {
      text: 'has no target allocator that reads monitors',
      fix: 'set targetAllocator.enabled and targetAllocator.prometheusCR.enabled on the collector',
    };
  }
  const needed = allocationStrategy === 'per-node' ? 'daemonset' : 'statefulset';
  if (mode !== needed) {
    const text = `has mode ${mode}, which its operator refuses with this allocation strategy`;
    return { text, fix: `set mode: ${needed}` };
  }
  if (typeof config === 'string' || receivesPrometheus(config)) return undefined;
  return {
    text: 'has no pipeline with the receiver prometheus, which does the scraping',
    fix: 'add the prometheus receiver to a metrics pipeline',
  };
}

function receivesPrometheus(config: unknown): boolean {
  const pipelines = Object.values(valueAt(config, ['service', 'pipelines']) ?? {});
  return pipelines.some((pipeline) => [valueAt(pipeline, ['receivers'])].flat().includes('prometheus'));
}
