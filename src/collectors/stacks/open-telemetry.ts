/** open-telemetry/opentelemetry-operator: internal/naming, internal/manifests and cmd/otel-allocator. */

import { readingIfTurnedOn } from '../operated';
import type { Preset } from '../preset';
import { CLUSTER_RIGHTS, GETS_BY_NAME } from '../profile';

/** Options for `Collector.openTelemetry`. */
export interface OpenTelemetryOptions {
  /** The name of the OpenTelemetryCollector object. */
  readonly name: string;

  /** The namespace of the OpenTelemetryCollector object. */
  readonly namespace: string;

  /**
   * The name of the ServiceAccount of the collector, which does the scraping.
   *
   * @default - `<name>-collector`
   */
  readonly serviceAccountName?: string;

  /**
   * The name of the ServiceAccount of the target allocator, which finds the targets and reads the Secrets.
   *
   * @default - `<name>-targetallocator`
   */
  readonly allocatorServiceAccountName?: string;

  /**
   * The labels by which the target allocator selects monitors.
   *
   * @default - the allocator selects every monitor
   */
  readonly monitorLabels?: Record<string, string>;

  /**
   * Whether `targetAllocator.mtls.enabled` is set. Without mTLS, no token or password reaches the collector.
   *
   * The allocator notices a changed Secret only in the namespaces of `targetAllocator.prometheusCR.secretNamespaces`.
   * Add the monitor's namespace to that list, and let the allocator list and watch the Secrets in that namespace.
   *
   * @default false - a monitor with credentials in a Secret throws
   */
  readonly allocatorMtls?: boolean;
}

export const ALLOCATOR_MTLS = 'set spec.targetAllocator.mtls.enabled on the OpenTelemetryCollector';

/** The allocator caches Secrets, and refreshes only those in `secretNamespaces`: internal/watcher/promOperator.go. */
export function watchSecretsIn(namespace: string): string {
  return `add ${namespace} to spec.targetAllocator.prometheusCR.secretNamespaces, and let the allocator list and watch the Secrets there`;
}

const WITHOUT_MTLS = {
  masking: {
    isSure: false,
    text: "the target allocator hands a Secret's value to the collector only with mTLS, which is off by default",
    fix: `${ALLOCATOR_MTLS}, then either pass the collector option allocatorMtls or add the OpenTelemetryCollector to the input`,
  },
  obstacle: {
    text: "gets a Secret's value from its target allocator only with mTLS, which is off by default",
    wayOut: `${ALLOCATOR_MTLS}, ${watchSecretsIn("the monitor's namespace")}, then pass allocatorMtls: true to Collector.openTelemetry`,
    sparesCertificates: true,
  },
};

export const openTelemetry: Preset = {
  name: 'open-telemetry',
  required: ['name', 'namespace'],
  optional: ['serviceAccountName', 'allocatorServiceAccountName', 'monitorLabels', 'allocatorMtls'],
  build: ({ name = '', namespace = '', monitorLabels = {}, allocatorMtls, ...accounts }) => ({
    kind: 'OpenTelemetryCollector',
    name,
    account: { namespace, name: accounts.serviceAccountName || accountName(name, '-collector') },
    helperAccount: { namespace, name: accounts.allocatorServiceAccountName || accountName(name, '-targetallocator') },
    reads: readingIfTurnedOn(monitorLabels, {
      probe: 'spec.targetAllocator.prometheusCR.probeSelector',
      scrapeConfig: 'spec.targetAllocator.prometheusCR.scrapeConfigSelector',
    }),
    rulesElsewhere: 'load the rules into the backend that stores its series',
    settings: { role: 'endpointslice', hasAllocator: true },
    rights: CLUSTER_RIGHTS,
    secrets: {
      verbs: ['get'],
      isGranted: true,
      caching: { watched: [namespace], isSure: false, fix: watchSecretsIn },
      ...(!allocatorMtls && WITHOUT_MTLS),
    },
    configMaps: GETS_BY_NAME,
    pods: {
      labels: {
        'app.kubernetes.io/component': 'opentelemetry-collector',
        'app.kubernetes.io/instance': instanceLabel(namespace, name),
      },
      otherLabels: {
        'app.kubernetes.io/managed-by': 'opentelemetry-operator',
        'app.kubernetes.io/part-of': 'opentelemetry',
      },
    },
  }),
};

const MAX_NAME = 63;

function accountName(name: string, suffix: string): string {
  return name.slice(0, MAX_NAME - suffix.length).replaceAll('.', '-') + suffix;
}

/** The label is `<namespace>.<name>`. If that is too long, the operator shortens the namespace first. */
function instanceLabel(namespace: string, name: string): string {
  const label = `${namespace.slice(0, Math.max(0, MAX_NAME - 1 - name.length))}.${name.slice(0, MAX_NAME - 1)}`;
  return label.replace(/^[.-]+|[.-]+$/g, '');
}
