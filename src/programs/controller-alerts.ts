/** The alerts that fit any controller. Their series are those of kubernetes-sigs/controller-runtime and client-go. */

export interface Alert {
  readonly alert: string;
  readonly threshold?: number;
  /** Set where the threshold is a share. */
  readonly isShare?: boolean;
  readonly duration?: string;
  /** `origin` lists the labels that identify where a series is from. Each series has braces, as in a panel's query. */
  query(origin: string, threshold?: number): string;
  readonly summary: string;
  readonly description: string;
}

/** The share of calls that fail. Fewer than three failures in an hour are ignored as noise, whatever their share. */
function failing(failures: string, calls: string, labels: string, window: string, threshold?: number): string {
  const count = (series: string, range: string) => `sum by (${labels}) (increase(${series}[${range}]))`;
  return `${count(failures, window)} / ${count(calls, window)} > ${threshold} and ${count(failures, '1h')} >= 3`;
}

const POD = '{{ or $labels.pod $labels.instance }}';
const OF_JOB = 'of job {{ $labels.job }}';

export const CONTROLLER_ALERTS = {
  // An object that keeps failing is retried only every 1,000 seconds, so the window is longer than that. The duration
  // is longer again, so that one burst of errors has left the window before the alert would fire.
  reconcileErrors: {
    alert: 'ControllerReconcileErrors',
    threshold: 0.1,
    isShare: true,
    duration: '25m',
    query: (origin, threshold) =>
      failing(
        'controller_runtime_reconcile_errors_total{}',
        'controller_runtime_reconcile_total{}',
        `${origin}, controller`,
        '20m',
        threshold,
      ),
    summary: 'A controller keeps failing to reconcile.',
    description: `{{ $value | humanizePercentage }} of the reconciles of controller {{ $labels.controller }} ${OF_JOB} fail. Look for "Reconciler error" in the leader's log, which names the object and the cause.`,
  },
  stuckWorker: {
    alert: 'ControllerWorkerStuck',
    threshold: 300,
    duration: '5m',
    query: (origin, threshold) =>
      `max by (${origin}, instance, pod, name) (workqueue_longest_running_processor_seconds{}) > ${threshold}`,
    summary: 'A worker of a controller is stuck on one item.',
    description: `A worker of queue {{ $labels.name }} in ${POD} ${OF_JOB} has had one item for {{ $value | humanizeDuration }}. Look in that pod's log, or in a dump of its goroutines, for a call that never returns. Restarting the pod frees the worker.`,
  },
  // A standby replica may fill its queues ahead of time, and takes nothing from them until it leads.
  growingQueue: {
    alert: 'ControllerQueueGrowing',
    threshold: 50,
    duration: '15m',
    query(origin, threshold) {
      const depth = (when = '') => `sum by (${origin}, instance, pod, name) (workqueue_depth{}${when})`;
      const isStandby = `max by (${origin}, instance) (leader_election_master_status{}) == 0`;
      return `${depth()} > ${threshold} and ${depth()} >= ${depth(' offset 10m')} unless on (${origin}, instance) ${isStandby}`;
    },
    summary: 'A controller is not keeping up with its queue.',
    description: `Queue {{ $labels.name }} in ${POD} ${OF_JOB} holds {{ $value }} items, and is not getting shorter. Look at the latency of its reconciles, at whether all its workers are busy, and in the log for client-side throttling.`,
  },
  noLeader: {
    alert: 'ControllerNoLeader',
    duration: '5m',
    query: (origin) => `max by (${origin}, name) (leader_election_master_status{}) == 0`,
    summary: 'No replica of a controller is the leader.',
    description: `No scraped replica ${OF_JOB} holds its lease{{ with $labels.name }} {{ . }}{{ end }}, so nothing may be reconciled. Look at the holder of the Lease, and in the replicas' logs for errors of leader election, such as a missing right to update it.`,
  },
  panics: {
    alert: 'ControllerPanics',
    threshold: 0,
    query: (origin, threshold) =>
      ['reconcile', 'webhook']
        .map((part) => `increase(controller_runtime_${part}_panics_total{}[20m])`)
        .map((panics) => `round(sum by (${origin}, controller) (${panics})) > ${threshold}`)
        .join(' or '),
    summary: 'A controller has panicked.',
    description: `{{ with $labels.controller }}Controller {{ . }}{{ else }}A webhook{{ end }} ${OF_JOB} has panicked in the last 20 minutes, which is a bug. Look for "panic" in the log, which has the stack trace.`,
  },
  // 404 and 409 are part of a controller's work. client-go writes `<error>` where it got no answer.
  apiErrors: {
    alert: 'ControllerApiErrors',
    threshold: 0.05,
    isShare: true,
    duration: '15m',
    query: (origin, threshold) =>
      failing(
        'rest_client_requests_total{code=~"401|403|429|5..|<error>"}',
        'rest_client_requests_total{}',
        `${origin}, host`,
        '10m',
        threshold,
      ),
    summary: "A controller's calls to the API server keep failing.",
    description: `{{ $value | humanizePercentage }} of the calls ${OF_JOB} to {{ $labels.host }} fail. Look at their status in rest_client_requests_total: 401 is a bad token, 403 a missing right, 429 throttling, and the rest a fault of the API server, a webhook or the network.`,
  },
} satisfies Record<string, Alert>;
