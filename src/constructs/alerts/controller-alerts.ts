import type { ApiObject, ApiObjectMetadata, Duration } from 'cdk8s';
import type { Construct } from 'constructs';
import { type Alert, CONTROLLER_ALERTS } from '../../programs/controller-alerts';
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
   * The value above which it fires. Each alert says what that measures.
   *
   * @default - the alert's own
   */
  readonly threshold?: number;

  /**
   * How long its condition must hold before it fires.
   *
   * @default - the alert's own
   */
  readonly duration?: Duration;

  /**
   * Its `severity` label.
   *
   * @default - that of the `ControllerAlerts`
   */
  readonly severity?: string;
}

/** Properties for `ControllerAlerts`. */
export interface ControllerAlertsProps extends AlertsOptions {
  /** The monitor of the controller. */
  readonly monitor: Monitor;

  /**
   * `ControllerReconcileErrors`. The threshold is the share of a controller's reconciles that fail, from 0 to 1.
   *
   * @default - above 0.1 for 25 minutes
   */
  readonly reconcileErrors?: ControllerAlertOptions;

  /**
   * `ControllerWorkerStuck`. The threshold is the seconds that a worker has spent on one item.
   *
   * @default - above 300 for 5 minutes
   */
  readonly stuckWorker?: ControllerAlertOptions;

  /**
   * `ControllerQueueGrowing`. The threshold is the items in a queue that is not getting shorter.
   *
   * @default - above 50 for 15 minutes
   */
  readonly growingQueue?: ControllerAlertOptions;

  /**
   * `ControllerNoLeader`. Its only threshold is `duration`, the time for which no replica leads.
   *
   * @default - 5 minutes
   */
  readonly noLeader?: ControllerAlertOptions;

  /**
   * `ControllerPanics`. The threshold is the panics of a reconciler, or of the webhooks, in 20 minutes.
   *
   * @default - above 0, at once
   */
  readonly panics?: ControllerAlertOptions;

  /**
   * `ControllerApiErrors`. The threshold is the share of the calls to an API server that fail, from 0 to 1.
   *
   * @default - above 0.05 for 15 minutes
   */
  readonly apiErrors?: ControllerAlertOptions;

  /**
   * The metadata of the object that holds them.
   *
   * @default - beside the monitor, named `<monitor>-controller-alerts`, or with `-pod` or `-address` after `<monitor>`
   */
  readonly metadata?: ApiObjectMetadata;
}

type AlertKey = keyof typeof CONTROLLER_ALERTS;

/**
 * The alerts that a controller's on-call needs: reconcile errors, a stuck worker, a growing queue, no leader, panics
 * and API errors. None fires on an idle controller, one stray error or a standby replica.
 *
 * They are silent while the scrape fails, so add `ScrapeAlerts` too.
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
