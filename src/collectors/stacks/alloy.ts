import { readingMonitors } from '../operated';
import type { Preset } from '../preset';
import { helmFullName } from '../preset';
import { CLUSTER_RIGHTS } from '../profile';
import { alloyReader } from './alloy-reader';

/** Options for `Collector.alloy`. */
export interface AlloyOptions {
  /** The namespace of the Helm release. */
  readonly namespace: string;

  /**
   * The name of the Helm release.
   *
   * @default 'alloy'
   */
  readonly release?: string;

  /**
   * Alloy's ServiceAccount.
   *
   * @default - derived from the release, as the chart does
   */
  readonly serviceAccountName?: string;

  /**
   * The labels that its `prometheus.operator` components select monitors by.
   *
   * @default - it selects every monitor
   */
  readonly monitorLabels?: Record<string, string>;

  /**
   * Whether `allow_arbitrary_file_access` is on, so that it can send its own token.
   *
   * @default false
   */
  readonly allowFileAccess?: boolean;
}

/** grafana/alloy, operations/helm/charts/alloy. */
export const alloy: Preset = {
  name: 'alloy',
  required: ['namespace'],
  optional: ['release', 'serviceAccountName', 'monitorLabels', 'allowFileAccess'],
  build({ namespace = '', release = 'alloy', serviceAccountName, monitorLabels = {}, allowFileAccess }) {
    const name = helmFullName(release, 'alloy', 63);
    return {
      kind: 'Alloy',
      name,
      account: { namespace, name: serviceAccountName ?? name },
      reads: readingMonitors({ matchLabels: monitorLabels }).reads,
      monitorLabels,
      settings: { interval: '1m', deniesFiles: !allowFileAccess, reader: alloyReader },
      rights: CLUSTER_RIGHTS,
      pods: { labels: { 'app.kubernetes.io/name': 'alloy', 'app.kubernetes.io/instance': release } },
    };
  },
};
