/** What a panel is, and the panels that fit any controller: kubernetes-sigs/controller-runtime, pkg/metrics. */

/** One graph of a dashboard. */
export interface Panel {
  readonly title: string;
  readonly description: string;
  /** One of Grafana's units, such as `s` or `percentunit`. */
  readonly unit: string;
  /** PromQL in which each series has braces, even if they are empty. The monitor's matchers go into those. */
  readonly query: string;
  /** Goes after the query, and draws 0 where the program exports nothing until the first event. */
  readonly orZero?: string;
  /** Without a legend, Grafana shows the labels in which the series differ. */
  readonly legend?: string;
  /** The key of the program's config file that turns the series on, if it is off by default. */
  readonly needs?: string;
}

export interface Row {
  readonly title: string;
  readonly panels: readonly Panel[];
  /** Whether the series have a `namespace` label of their own. */
  readonly hasNamespaces?: boolean;
}

/** How the dashboard of one program differs from that of any controller. */
export interface ProgramPanels {
  /** Matches the name of the program's image, workload or dialect. */
  readonly names: RegExp;
  readonly rows: readonly Row[];
  /** Matches the series of the usual panels that the program does not export. */
  readonly lacks?: RegExp;
}

/** The rate of a counter, summed by some labels. */
export function perSecond(counter: string, labels: string, matchers = ''): string {
  return `sum by (${labels}) (rate(${counter}{${matchers}}[$__rate_interval]))`;
}

export function percentile95(histogram: string, labels: string, matchers = ''): string {
  return `histogram_quantile(0.95, ${perSecond(`${histogram}_bucket`, `le, ${labels}`, matchers)})`;
}

/** A panel's unit and query, with a legend that shows the labels that the query groups by, such as `pod, instance`. */
function plot(unit: string, query: string, labels: string) {
  return { unit, query, legend: labels.replace(/(\w+),?/g, '{{$1}}') };
}

export const rate = (unit: string, counter: string, labels: string) => plot(unit, perSecond(counter, labels), labels);
export const latency = (histogram: string, labels: string) => plot('s', percentile95(histogram, labels), labels);

const ROUGH = 'The buckets are powers of ten, so read it as an order of magnitude.';

export function controllerRows(): Row[] {
  return [
    { title: 'Reconciles', panels: reconcilePanels() },
    { title: 'Work queues', panels: queuePanels() },
    { title: 'Webhooks', panels: webhookPanels() },
    { title: 'API calls', panels: apiPanels() },
    { title: 'Process', panels: processPanels() },
  ];
}

function reconcilePanels(): Panel[] {
  return [
    {
      title: 'Reconciles',
      description: 'Reconciles per second, whatever their result.',
      ...rate('ops', 'controller_runtime_reconcile_total', 'controller'),
    },
    {
      title: 'Reconcile errors',
      description: 'Reconciles per second that return an error. A requeue is no error.',
      ...rate('ops', 'controller_runtime_reconcile_errors_total', 'controller'),
    },
    {
      title: 'Reconcile latency',
      description: 'The time within which 95% of reconciles end. The highest bucket is 60 seconds.',
      ...latency('controller_runtime_reconcile_time_seconds', 'controller'),
    },
    {
      title: 'Busy workers',
      description: 'The share of workers that are reconciling, in the busiest pod. At 100%, new work has to wait.',
      ...plot(
        'percentunit',
        'max by (controller) (controller_runtime_active_workers{} / controller_runtime_max_concurrent_reconciles{})',
        'controller',
      ),
    },
  ];
}

/** Only newer releases give a queue the label `controller`. They all give it `name`, which has the same value. */
function queuePanels(): Panel[] {
  return [
    {
      title: 'Queue depth',
      description: 'The items that wait for a worker.',
      ...plot('short', 'sum by (name) (workqueue_depth{})', 'name'),
    },
    {
      title: 'Time in the queue',
      description: `The time within which 95% of items reach a worker. ${ROUGH}`,
      ...latency('workqueue_queue_duration_seconds', 'name'),
    },
    {
      title: 'Retries',
      description: 'Items per second that are queued again with a delay, after an error or on request.',
      ...rate('ops', 'workqueue_retries_total', 'name'),
    },
    {
      title: 'Longest running item',
      description: 'How long the slowest worker has had its current item. A line that keeps rising is a stuck worker.',
      ...plot('s', 'max by (name) (workqueue_longest_running_processor_seconds{})', 'name'),
    },
  ];
}

function webhookPanels(): Panel[] {
  return [
    {
      title: 'Webhook requests',
      description: 'Requests per second, by HTTP status. A denial counts as 200. It is empty without webhooks.',
      ...rate('reqps', 'controller_runtime_webhook_requests_total', 'webhook, code'),
    },
    {
      title: 'Webhook latency',
      description: `The time within which 95% of requests are answered. ${ROUGH}`,
      ...latency('controller_runtime_webhook_latency_seconds', 'webhook'),
    },
  ];
}

function apiPanels(): Panel[] {
  return [
    {
      title: 'API calls by method',
      description: 'Requests per second to Kubernetes API servers. Reads from the cache make none.',
      ...rate('reqps', 'rest_client_requests_total', 'method'),
    },
    {
      title: 'API calls by status',
      description: 'The same requests by HTTP status. 404 and 409 are usual, and 403 is a missing right.',
      ...rate('reqps', 'rest_client_requests_total', 'code'),
    },
  ];
}

function processPanels(): Panel[] {
  return [
    {
      title: 'CPU',
      description: 'The cores that each pod uses.',
      ...rate('short', 'process_cpu_seconds_total', 'pod, instance'),
    },
    {
      title: 'Memory',
      description: 'The resident memory of each pod.',
      ...plot('bytes', 'max by (pod, instance) (process_resident_memory_bytes{})', 'pod, instance'),
    },
    {
      title: 'Goroutines',
      description: 'The goroutines of each pod. A line that keeps rising is a leak.',
      ...plot('short', 'max by (pod, instance) (go_goroutines{})', 'pod, instance'),
    },
  ];
}
