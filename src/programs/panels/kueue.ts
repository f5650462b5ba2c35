/** The panels of Kueue: kubernetes-sigs/kueue, pkg/metrics/metrics.go. */

import { type Panel, type ProgramPanels, percentile95, perSecond } from './controller';

/** From 0.16 on, a standby replica exports the queues too. Earlier series have no such label, and so match as well. */
const LEADING = 'replica_role!="follower"';

export function kueuePanels(): ProgramPanels[] {
  const clusterQueues = [...queuePanels('ClusterQueue', 'kueue_', 'cluster_queue'), ...clusterQueuePanels()];
  const localQueues = [...queuePanels('LocalQueue', 'kueue_local_queue_', 'namespace', 'name'), ...localQueuePanels()];
  return [
    {
      names: /^kueue$|kueue-controller-manager$/,
      rows: [
        { title: 'ClusterQueues', panels: clusterQueues },
        { title: 'LocalQueues', panels: localQueues, hasNamespaces: true },
      ],
      // client-go has one hook for these series. Kueue's visibility server claims it, and uses a registry of its own.
      lacks: /^rest_client_/,
    },
    // JobSet and LeaderWorkerSet speak Kueue's dialect, and have no queues.
    { names: /^(jobset|lws)\b/, rows: [] },
  ];
}

/** The panels that both kinds of queue have. `labels` are those that name a queue. */
function queuePanels(kind: string, prefix: string, ...labels: string[]): Panel[] {
  const queue = labels.join(', ');
  const legend = labels.map((label) => `{{${label}}}`).join('/');
  const orZero = `or on (${queue}) 0 * max by (${queue}) (${prefix}pending_workloads{${LEADING}})`;
  return [
    {
      title: `Pending workloads by ${kind}`,
      description: 'Workloads that wait. An inadmissible one did not fit, and is tried again when something changes.',
      unit: 'short',
      query: `max by (${queue}, status) (${prefix}pending_workloads{${LEADING}})`,
      legend: `${legend} {{status}}`,
    },
    {
      title: `Admitted workloads by ${kind}`,
      description: 'Workloads that were admitted, and have not finished.',
      unit: 'short',
      query: `max by (${queue}) (${prefix}admitted_active_workloads{${LEADING}})`,
      orZero,
      legend,
    },
    {
      title: `Wait for admission by ${kind}`,
      description: 'The time within which 95% of workloads were admitted. It has gaps while none is.',
      unit: 's',
      query: percentile95(`${prefix}admission_wait_time_seconds`, queue, LEADING),
      legend,
    },
    {
      title: `Evictions by ${kind}`,
      description: 'Workloads evicted per second, by reason.',
      unit: 'ops',
      query: perSecond(`${prefix}evicted_workloads_total`, `${queue}, reason`, LEADING),
      orZero,
      legend: `${legend} {{reason}}`,
    },
  ];
}

function clusterQueuePanels(): Panel[] {
  const ofResource = (name: string) => `max by (cluster_queue, flavor, resource) (${name}{${LEADING}})`;
  return [
    {
      title: 'Quota in use',
      description: 'What each ClusterQueue uses of its nominal quota. Above 100%, it borrows from its cohort.',
      unit: 'percentunit',
      query: `${ofResource('kueue_cluster_queue_resource_usage')} / (${ofResource('kueue_cluster_queue_nominal_quota')} > 0)`,
      legend: '{{cluster_queue}} {{flavor}} {{resource}}',
      needs: 'metrics.enableClusterQueueResources',
    },
    {
      title: 'Active ClusterQueues',
      description: 'It is 0 for a ClusterQueue that admits nothing, such as one that is stopped or lacks a flavor.',
      unit: 'short',
      query: `max by (cluster_queue) (kueue_cluster_queue_status{status="active",${LEADING}})`,
      legend: '{{cluster_queue}}',
    },
  ];
}

function localQueuePanels(): Panel[] {
  return [
    {
      title: 'Resources in use',
      description: 'What the admitted workloads of each LocalQueue request. CPU is in cores, and memory in bytes.',
      unit: 'short',
      query: `max by (namespace, name, flavor, resource) (kueue_local_queue_resource_usage{${LEADING}})`,
      legend: '{{namespace}}/{{name}} {{flavor}} {{resource}}',
    },
    {
      title: 'Active LocalQueues',
      description: 'It is 0 for a LocalQueue that admits nothing, such as one whose ClusterQueue is not active.',
      unit: 'short',
      query: `max by (namespace, name) (kueue_local_queue_status{active="True",${LEADING}})`,
      legend: '{{namespace}}/{{name}}',
    },
  ];
}
