// What the real Kueue (ff69552e79) and Karmada (f8fdd02df) served, and the series that they had no cause to serve yet.
import { readFileSync } from 'node:fs';

const histogram = (name, labels) => [
  `${name}_bucket{${labels},le="0.1"} 1`,
  `${name}_bucket{${labels},le="+Inf"} 1`,
  `${name}_sum{${labels}} 0.05`,
  `${name}_count{${labels}} 1`,
];
const LEADER = 'replica_role="leader"';
const EVICTION = `priority_class="",reason="Preempted",${LEADER},underlying_cause=""`;
const QUOTA = `cluster_queue="shared",cohort="",flavor="default",${LEADER},resource="cpu"`;

/** The names and labels are those of each program's source. */
export const UNRECORDED = {
  kueue: [
    // kubernetes-sigs/controller-runtime, pkg/webhook/internal/metrics/metrics.go.
    ...histogram('controller_runtime_webhook_latency_seconds', 'webhook="/mutate-batch-v1-job"'),
    // kubernetes-sigs/kueue, pkg/metrics/metrics.go.
    `kueue_evicted_workloads_total{cluster_queue="shared",${EVICTION}} 1`,
    `kueue_local_queue_evicted_workloads_total{name="jobs",namespace="team-a",${EVICTION}} 1`,
    `kueue_cluster_queue_resource_usage{${QUOTA}} 3`,
    `kueue_cluster_queue_nominal_quota{${QUOTA}} 4`,
  ],
  'karmada-controller-manager': [
    // karmada-io/karmada, pkg/metrics/cluster.go and resource.go.
    'cluster_ready_state{member_cluster="member1"} 1',
    'cluster_node_number{member_cluster="member1"} 4',
    'cluster_ready_node_number{member_cluster="member1"} 3',
    'cluster_cpu_allocatable_number{member_cluster="member1"} 16',
    'cluster_cpu_allocated_number{member_cluster="member1"} 4',
    'policy_apply_attempts_total{result="success"} 1',
    ...histogram('binding_sync_work_duration_seconds', 'result="success"'),
    ...histogram('work_sync_workload_duration_seconds', 'result="success"'),
  ],
  'karmada-scheduler': [
    // karmada-io/karmada, pkg/scheduler/metrics/metrics.go.
    'karmada_scheduler_schedule_attempts_total{result="scheduled",schedule_type="ReconcileSchedule"} 1',
    ...histogram(
      'karmada_scheduler_e2e_scheduling_duration_seconds',
      'result="scheduled",schedule_type="ReconcileSchedule"',
    ),
  ],
};

export const recordingOf = (name) => readFileSync(new URL(`recorded/${name}.txt`, import.meta.url), 'utf8');

/** Gives the page of a program. Each scrape finds the counters one recording further on, so that they have a rate. */
export function replay(name) {
  const text = `${recordingOf(name)}${UNRECORDED[name].join('\n')}\n`;
  let round = 0;
  return () => {
    round++;
    return text.replace(
      /^(\w+_(?:total|bucket|sum|count)\b.*) (\S+)$/gm,
      (_, series, value) => `${series} ${value * round}`,
    );
  };
}
