import { type ApiObject, type ApiObjectMetadata, Duration } from 'cdk8s';
import type { Construct } from 'constructs';
import { matchersFor } from '../../prometheus/promql';
import { unique } from '../../util/collections';
import type { Monitor } from '../monitors/monitor';
import { identifyingLabels, needJobs, type SeriesLabels, upLabelsOf } from '../monitors/series-labels';
import { MetricsResource } from '../objects/emit';
import { checkObject, durationText } from '../props/checks';
import { checkKeys } from '../props/option-keys';
import { checkedTemplates, checkedTexts, checkMonitor, emitRules } from './rule-object';

/** Properties for `ScrapeAlerts`. */
export interface ScrapeAlertsProps {
  /** The monitor to watch. Each of a `Scrape`'s `monitors` needs alerts of its own. */
  readonly monitor: Monitor;

  /**
   * How long the target must be down or absent before an alert fires.
   *
   * @default Duration.minutes(5)
   */
  readonly duration?: Duration;

  /**
   * The alerts' `severity` label.
   *
   * @default 'warning'
   */
  readonly severity?: string;

  /**
   * Further labels of the alerts.
   *
   * @default - none
   */
  readonly labels?: Record<string, string>;

  /**
   * Annotations of the alerts. Prometheus expands them as templates.
   *
   * @default - a summary and a description
   */
  readonly annotations?: Record<string, string>;

  /**
   * The `job` label of the monitor's series, if it cannot be derived.
   *
   * @default - derived from the monitor's `jobLabel` and relabelings
   */
  readonly job?: string;

  /**
   * The metadata of the object that holds them.
   *
   * @default - beside the monitor, named `<monitor>-alerts`, or `<monitor>-pod-alerts` for a PodMonitor
   */
  readonly metadata?: ApiObjectMetadata;
}

/**
 * Two alerts, in the kind that the monitor's collectors read: `ScrapeTargetDown` for each pod that fails, and
 * `ScrapeTargetAbsent` for each endpoint with no pod.
 */
export class ScrapeAlerts extends MetricsResource {
  readonly resourceType: string;
  protected readonly apiObject: ApiObject;

  constructor(scope: Construct, id: string, props: ScrapeAlertsProps) {
    super(scope, id);
    checkKeys(this, props, ['monitor', 'duration', 'severity', 'labels', 'annotations', 'job', 'metadata']);
    const { monitor, metadata, job, duration = Duration.minutes(5), severity = 'warning' } = props ?? {};
    checkMonitor(this, monitor);
    const pending = durationText(this, 'duration', duration, 0);
    checkObject(this, 'labels', props.labels);
    const texts = Object.entries(checkedTexts(this, 'labels', { ...props.labels, severity }));
    const labels = Object.fromEntries(texts.map(([key, value]) => [key, escapedForTemplate(value)]));
    const annotations = checkedTemplates(this, 'annotations', props.annotations);

    // Endpoints may be added until synthesis.
    const produce = () => {
      const endpoints = upLabelsOf(monitor._writer).map((one) => (job ? { ...one, job } : one));
      needJobs(this, monitor._writer, endpoints, 'set job to the value it will have');
      return alertsOn(monitor, endpoints).map(({ alert, expr, ...usual }) => {
        return { alert, expr, for: pending, labels, annotations: { ...usual, ...annotations } };
      });
    };
    const { collectors } = monitor;
    const { object, kind } = emitRules(this, { metadata, monitor, collectors, noun: 'alerts', produce });
    this.apiObject = object;
    this.resourceType = kind.plural;
  }
}

function alertsOn(monitor: Monitor, endpoints: readonly SeriesLabels[]) {
  const names = identifyingLabels(monitor._writer);
  const hasSeveral = endpoints.length > 1;
  const each = unique(
    endpoints.map((labels) => matchersFor([labels], names) + (hasSeveral ? endpointMatcher(labels) : '')),
  );
  const which = hasSeveral ? '{{ with $labels.endpoint }} for endpoint {{ . }}{{ end }}' : '';
  return [
    {
      alert: 'ScrapeTargetDown',
      expr: `up{${matchersFor(endpoints, names)}} == 0`,
      summary: 'A metrics endpoint is down.',
      description: '{{ $labels.instance }} of job {{ $labels.job }} cannot be scraped.',
    },
    {
      alert: 'ScrapeTargetAbsent',
      expr: each.map((matchers) => `absent(up{${matchers}})`).join(' or '),
      summary: 'A metrics endpoint has disappeared.',
      description: `${monitor.kind} ${monitor.name} finds no target${which}.`,
    },
  ];
}

/** Matches one endpoint by its `endpoint` label, or by the port in `instance` where the kind sets no such label. */
function endpointMatcher(labels: SeriesLabels): string {
  const port = !labels.endpoint && /:([\w-]+)$/.exec(labels.instance ?? '')?.[1];
  const matcher = port ? `instance=~".+:${port}"` : matchersFor([labels], ['endpoint']);
  return matcher && `,${matcher}`;
}

/** Prometheus expands label values as Go templates. */
function escapedForTemplate(text: string): string {
  return text.includes('{{') ? `{{ ${JSON.stringify(text)} }}` : text;
}
