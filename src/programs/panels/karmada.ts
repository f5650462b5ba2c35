/** The panels of Karmada's components: karmada-io/karmada, pkg/metrics and pkg/scheduler/metrics. */

import { latency, type Panel, type ProgramPanels, type Row, rate } from './controller';

const WEBHOOKS = /^controller_runtime_webhook_/;
const MANAGER = /^controller_runtime_/;

export function karmadaPanels(): ProgramPanels[] {
  const clusters: Row = { title: 'Member clusters', panels: clusterPanels() };
  const propagation: Row = { title: 'Propagation', panels: [...policyPanels(), workloadSync()] };
  const scheduling: Row = { title: 'Scheduling', panels: schedulerPanels() };
  return [
    { names: /karmada-controller-manager$/, rows: [clusters, propagation], lacks: WEBHOOKS },
    { names: /karmada-agent$/, rows: [clusters, { ...propagation, panels: [workloadSync()] }], lacks: WEBHOOKS },
    { names: /karmada-scheduler$/, rows: [scheduling], lacks: MANAGER },
    { names: /karmada-webhook$/, rows: [], lacks: /^(controller_runtime_(?!webhook_)|workqueue_)/ },
    { names: /karmada-(descheduler|scheduler-estimator)\b/, rows: [], lacks: MANAGER },
    // Only the dialect is known, so the program may be any of these components.
    { names: /^karmada$/, rows: [clusters, propagation, scheduling] },
  ];
}

/** The label `member_cluster` was added in 1.16, and `cluster_name` was removed in 1.18. */
function clusterPanels(): Panel[] {
  const ofCluster = (name: string) => `max by (member_cluster, cluster_name) (${name}{})`;
  return [
    {
      title: 'Ready clusters',
      description: 'It is 1 for each member cluster that is ready, and 0 for one that is not.',
      unit: 'short',
      query: ofCluster('cluster_ready_state'),
    },
    {
      title: 'Ready nodes',
      description: "The share of each member cluster's nodes that are ready.",
      unit: 'percentunit',
      query: `${ofCluster('cluster_ready_node_number')} / ${ofCluster('cluster_node_number')}`,
    },
    {
      title: 'Allocated CPU',
      description: "The share of each member cluster's allocatable CPU that its pods request.",
      unit: 'percentunit',
      query: `${ofCluster('cluster_cpu_allocated_number')} / ${ofCluster('cluster_cpu_allocatable_number')}`,
    },
  ];
}

function policyPanels(): Panel[] {
  return [
    {
      title: 'Policies applied',
      description: 'Attempts per second to apply a propagation policy to a resource template, by result.',
      ...rate('ops', 'policy_apply_attempts_total', 'result'),
    },
    {
      title: 'From binding to Work',
      description: 'The time within which 95% of bindings are turned into Work objects, by result.',
      ...latency('binding_sync_work_duration_seconds', 'result'),
    },
  ];
}

function workloadSync(): Panel {
  return {
    title: 'From Work to cluster',
    description: 'The time within which 95% of Work objects are applied to their member cluster, by result.',
    ...latency('work_sync_workload_duration_seconds', 'result'),
  };
}

function schedulerPanels(): Panel[] {
  return [
    {
      title: 'Scheduling attempts',
      description: 'Attempts per second to choose the clusters of a binding, by result.',
      ...rate('ops', 'karmada_scheduler_schedule_attempts_total', 'schedule_type, result'),
    },
    {
      title: 'Scheduling latency',
      description: 'The time within which 95% of those attempts end, by result.',
      ...latency('karmada_scheduler_e2e_scheduling_duration_seconds', 'result'),
    },
  ];
}
