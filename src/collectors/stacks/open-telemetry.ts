/** open-telemetry/opentelemetry-operator: internal/naming, internal/manifests and cmd/otel-allocator. */

import { readingMonitors } from '../operated';
import type { Preset } from '../preset';
import { CLUSTER_RIGHTS } from '../profile';

/** Options for `Collector.openTelemetry`. */
export interface OpenTelemetryOptions {
  /** The name of the OpenTelemetryCollector object. */
  readonly name: string;

  /** Its namespace. */
  readonly namespace: string;

  /**
   * The ServiceAccount that the collector scrapes as.
   *
   * @default - `<name>-collector`
   */
  readonly serviceAccountName?: string;

  /**
   * The ServiceAccount that its target allocator finds targets and reads Secrets as.
   *
   * @default - `<name>-targetallocator`
   */
  readonly allocatorServiceAccountName?: string;

  /**
   * The labels that the allocator selects monitors by.
   *
   * @default - it selects every monitor
   */
  readonly monitorLabels?: Record<string, string>;
}

export const ALLOCATOR_MTLS = 'set spec.targetAllocator.mtls.enabled on the OpenTelemetryCollector';

export const openTelemetry: Preset = {
  name: 'open-telemetry',
  required: ['name', 'namespace'],
  optional: ['serviceAccountName', 'allocatorServiceAccountName', 'monitorLabels'],
  build: ({ name = '', namespace = '', serviceAccountName, allocatorServiceAccountName, monitorLabels = {} }) => ({
    kind: 'OpenTelemetryCollector',
    name,
    account: { namespace, name: serviceAccountName || accountName(name, '-collector') },
    helperAccount: { namespace, name: allocatorServiceAccountName || accountName(name, '-targetallocator') },
    reads: readingMonitors({ matchLabels: monitorLabels }).reads,
    rulesElsewhere: 'give them to whatever stores its series',
    monitorLabels,
    settings: { role: 'endpointslice' },
    rights: CLUSTER_RIGHTS,
    secrets: {
      verbs: ['get'],
      isGranted: true,
      masking: {
        isSure: false,
        text: "the target allocator hands a Secret's value to the collector only with mTLS, which is off by default",
        fix: `${ALLOCATOR_MTLS}, and add that object to the input`,
      },
    },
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

/** The operator shortens the namespace first. */
function instanceLabel(namespace: string, name: string): string {
  const label = `${namespace.slice(0, Math.max(0, MAX_NAME - 1 - name.length))}.${name.slice(0, MAX_NAME - 1)}`;
  return label.replace(/^[.-]+|[.-]+$/g, '');
}
