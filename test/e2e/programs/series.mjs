/** `team-ab` is there to be kept by mistake, by a filter for `team-a` that is not anchored. */
export const QUEUE_NAMESPACES = ['team-a', 'team-ab', 'team-b'];

export const CONTROLLER = 'controller_runtime_reconcile_total{controller="main",result="success"} 1\n';

/** They are new each time, because Prometheus 2.53 stops counting a series that it met in a scrape that failed. */
export const manySeries = () => Array.from({ length: 600 }, (_, i) => `carts{id="${Date.now()}-${i}"} 1\n`).join('');

export const HTML = '<!DOCTYPE html>\n<html><body>Welcome</body></html>\n';

export const TRUSTYAI = 'trustyai_spd{model="demo"} 0.1\njvm_threads_live_threads 20\n';

const CLUSTER_QUEUES = 'kueue_pending_workloads{cluster_queue="shared",status="active",replica_role="leader"} 6\n';

const localQueue = (namespace) => `\
kueue_local_queue_pending_workloads{name="main",namespace="${namespace}",status="active",replica_role="leader"} 2
kueue_local_queue_admitted_workloads_total{name="main",namespace="${namespace}",priority_class="",replica_role="leader"} 5
`;

export const kueueSeries = (hasLocalQueues) =>
  CONTROLLER + CLUSTER_QUEUES + (hasLocalQueues ? QUEUE_NAMESPACES.map(localQueue).join('') : '');
