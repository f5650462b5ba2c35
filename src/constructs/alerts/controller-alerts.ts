import type { ApiObject, ApiObjectMetadata, Duration } from 'cdk8s';
import type { Construct } from 'constructs';
import { type Alert, CONTROLLER_ALERTS } from '../../programs/controller-alerts';
import { formatInUnits } from '../../prometheus/values';
import { compact, gather } from '../../util/collections';
import type { Monitor } from '../monitors/monitor';
import { MonitorQueries } from '../monitors/monitor-queries';
import { MetricsResource } from '../objects/emit';
import { checkBoolean, checkObject, misuse, show } from '../props/checks';
import { checkKeys } from '../props/option-keys';
import {
  ALERTS_OPTIONS,
  type AlertsOptions,
  alertLabels,
  checkedTemplates,
  checkMonitor,
  emitRules,
  ruleDuration,
  slowIntervalOf,
} from './rule-object';

/** Changes one of the alerts of `ControllerAlerts`. */
export interface ControllerAlertOptions {
  /**
   * Whether the alert is written.
   *
   * @default true
   */
  readonly enabled?: boolean;

  /**
   * The value above which the alert fires. Each prop of `ControllerAlertsProps` says what its threshold measures.
   *
   * @default - the default in `ControllerAlertsProps`
   */
  readonly threshold?: number;

  /**
   * How long the condition must last before the alert fires.
   *
   * @default - the default in `ControllerAlertsProps`
   */
  readonly duration?: Duration;

  /**
   * The alert's `severity` label.
   *
   * @default - the `severity` of the `ControllerAlerts`
   */
  readonly severity?: string;
}

/** Properties for `ControllerAlerts`. */
export interface ControllerAlertsProps extends AlertsOptions {
  /**
   * The controller's monitor. It throws if the monitor drops every series that the alerts read, as a `TenantMonitor`
   * does, or if its interval is over 4 minutes.
   */
  readonly monitor: Monitor;

  /**
   * `ControllerReconcileErrors` fires when too many of one controller's reconciles failed in the last 20 minutes.
   *
   * The threshold is the share that failed, from 0 to below 1. The alert also needs three failures within an hour.
   *
   * @default - above 0.1 for 25 minutes
   */
  readonly reconcileErrors?: ControllerAlertOptions;

  /**
   * `ControllerWorkerStuck` fires when a worker has spent too long on one item. The threshold is in seconds.
   *
   * @default - above 300 for 5 minutes
   */
  readonly stuckWorker?: ControllerAlertOptions;

  /**
   * `ControllerQueueGrowing` fires when a queue is long, and no shorter than 10 minutes before.
   *
   * The threshold is the number of items. The queues of a standby replica do not count.
   *
   * @default - above 50 for 15 minutes
   */
  readonly growingQueue?: ControllerAlertOptions;

  /**
   * `ControllerNoLeader` fires when no scraped replica holds the lease.
   *
   * It has no threshold, and needs controller-runtime 0.14 or later.
   *
   * @default - 5 minutes
   */
  readonly noLeader?: ControllerAlertOptions;

  /**
   * `ControllerPanics` fires when a reconciler or a webhook panicked in the last 20 minutes.
   *
   * The threshold is the number of panics. It needs controller-runtime 0.19 or later, and does not count a panic that
   * ends the process.
   *
   * @default - above 0, with no delay
   */
  readonly panics?: ControllerAlertOptions;

  /**
   * `ControllerApiErrors` fires when too many calls to an API server got 401, 403, 429, 5xx or no answer in the last 10
   * minutes.
   *
   * The threshold is the share that failed, from 0 to below 1. The alert also needs three failures within an hour.
   *
   * @default - above 0.05 for 15 minutes
   */
  readonly apiErrors?: ControllerAlertOptions;

  /**
   * The metadata of the object that holds the alerts.
   *
   * @default - in the monitor's namespace, and named `<monitor>-controller-alerts`; for a monitor of pods or addresses,
   * `-pod` or `-address` follows `<monitor>`
   */
  readonly metadata?: ApiObjectMetadata;
}

type AlertKey = keyof typeof CONTROLLER_ALERTS;

/**
 * Alerts on a controller's reconcile errors, stuck workers, growing queues, leader election, panics and API errors.
 *
 * They read the series of controller-runtime and client-go. None fires for an idle controller, a single error or a
 * standby replica.
 *
 * An alert is silent if its series is missing, so add `ScrapeAlerts` too. Kueue exports no series for its API calls.
 * Karmada's scheduler and Kubernetes' own components export none for reconciles.
 */
export class ControllerAlerts extends MetricsResource {
  readonly resourceType: string;
  protected readonly apiObject: ApiObject;

  constructor(scope: Construct, id: string, props: ControllerAlertsProps) {
    super(scope, id);
    const all = Object.entries(CONTROLLER_ALERTS) as [AlertKey, Alert][];
    checkKeys(this, props, ['monitor', ...all.map(([key]) => key), ...ALERTS_OPTIONS, 'metadata']);
    const { monitor, metadata, job } = props ?? {};
    checkMonitor(this, monitor);
    const annotations = checkedTemplates(this, 'annotations', props.annotations);
    const chosen = gather(all, ([key, usual]) => configured(this, key, usual, props));
    if (!chosen.length) throw misuse(this, 'every alert is turned off; turn one on, or remove the construct');

    // Endpoints may be added until synthesis.
    const produce = () => {
      const queries = new MonitorQueries(this, monitor._writer, { job });
      refuseSlowScrapes(this, monitor);
      if (!chosen.some(({ query }) => queries.mayKeep(query('')))) {
        const text = `the metric relabelings of ${monitor.node.path} leave no series that these alerts read`;
        throw misuse(
          this,
          `${text}; pass a monitor that keeps the controller's own series, which a TenantMonitor does not`,
        );
      }
      const rules = chosen.map(({ alert, query, threshold, duration, labels, summary, description }) => {
        const expr = queries.fit(query(queries.origin.join(', '), threshold));
        const texts = { summary, description: queries.fitText(description), ...annotations };
        return compact({ alert, expr, for: duration, labels, annotations: texts });
      });
      return [{ rules }];
    };
    const { collectors } = monitor;
    const { object, kind } = emitRules(this, { metadata, monitor, collectors, noun: 'controller-alerts', produce });
    this.apiObject = object;
    this.resourceType = kind.plural;
  }
}

function refuseSlowScrapes(where: Construct, monitor: Monitor): void {
  const interval = slowIntervalOf(monitor);
  if (!interval) return;
  const text = `${monitor.node.path} scrapes every ${formatInUnits(interval)}, which is too seldom for these alerts to fire`;
  throw misuse(where, `${text}; set its interval to 4 minutes or less`);
}

/** The alert with the user's changes, or nothing if it is turned off. */
function configured(where: Construct, key: AlertKey, usual: Alert, props: ControllerAlertsProps) {
  const given: unknown = props[key];
  if (given === false) throw misuse(where, `${key} is false; pass { enabled: false } to turn the alert off`);
  checkObject(where, key, given);
  checkKeys(where, props[key], ['enabled', 'threshold', 'duration', 'severity'], key);
  const { enabled = true, threshold = usual.threshold, duration, severity = props.severity } = props[key] ?? {};
  checkBoolean(where, `${key}.enabled`, enabled);
  if (threshold !== usual.threshold) checkThreshold(where, key, usual, threshold);
  const labels = alertLabels(where, { ...props, severity });
  const pending = ruleDuration(where, `${key}.duration`, duration, 0) ?? usual.duration;
  return enabled ? [{ ...usual, threshold, duration: pending, labels }] : [];
}

function checkThreshold(where: Construct, key: AlertKey, { threshold, isShare }: Alert, given: unknown): void {
  if (threshold === undefined) throw misuse(where, `${key} has no threshold; set its duration instead`);
  if (typeof given === 'number' && given >= 0 && given < (isShare ? 1 : Infinity)) return;
  const allowed = isShare
    ? 'a share that is at least 0 and below 1, such as 0.05 for 5%'
    : 'a number that is 0 or more';
  throw misuse(where, `${key}.threshold ${show(given)} is not valid; use ${allowed}`);
}
