import type { Preset } from '../preset';
import { CLUSTER_RIGHTS, EVERY_OBJECT } from '../profile';

/** Options for `Collector.googleManaged`. */
export interface GoogleManagedOptions {
  /**
   * Whether the cluster is a GKE Autopilot cluster, where the collectors run in `gke-gmp-system`.
   *
   * @default false - the collectors run in `gmp-system`
   */
  readonly autopilot?: boolean;
}

const STANDARD = { namespace: 'gmp-system', name: 'collector' };
const AUTOPILOT = { namespace: 'gke-gmp-system', name: 'collector' };

/** GoogleCloudPlatform/prometheus-engine, manifests/operator.yaml. */
export const googleManaged: Preset = {
  name: 'google-managed',
  optional: ['autopilot'],
  managedAccounts: [STANDARD, AUTOPILOT],
  build: ({ autopilot }) => ({
    kind: 'GoogleManagedPrometheus',
    name: 'collector',
    account: autopilot ? AUTOPILOT : STANDARD,
    reads: { PodMonitoring: EVERY_OBJECT, ClusterPodMonitoring: EVERY_OBJECT },
    rulerReads: EVERY_OBJECT,
    ruleKinds: ['Rules'],
    settings: { overridesHonorLabels: true },
    rights: CLUSTER_RIGHTS,
    secrets: { verbs: ['get', 'list', 'watch'] },
    pods: { labels: { 'app.kubernetes.io/name': 'collector' } },
  }),
};
