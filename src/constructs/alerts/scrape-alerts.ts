import { type ApiObject, type ApiObjectMetadata, Duration } from 'cdk8s';
import type { Construct } from 'constructs';
import { isListed } from '../../prometheus/job';
import { matchersFor } from '../../prometheus/promql';
import { formatInUnits } from '../../prometheus/values';
import { unique } from '../../util/collections';
import { ANYTHING, isKnown } from '../../util/placeholder';
import type { Monitor } from '../monitors/monitor';
import {
  identifyingLabels,
  namespacesMatcher,
  type SeriesLabels,
  seriesLabelsOf,
  upLabelsOf,
  withGivenJob,
} from '../monitors/series-labels';
import { MetricsResource } from '../objects/emit';
import { millisecondsOf, misuse } from '../props/checks';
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

/** Properties for `ScrapeAlerts`. */
export interface ScrapeAlertsProps extends AlertsOptions {
  /** The monitor or `MetricsProbe` to alert on. If a `Scrape` has several `monitors`, each needs its own alerts. */
  readonly monitor: Monitor;

  /**
   * How long each alert's condition must last before it fires.
   *
   * @default - 5 minutes, or twice the scrape interval if that is over 4 minutes
   */
  readonly duration?: Duration;

  /**
   * How long before a probed target's certificate expires `ProbeCertificateExpiring` fires.
   *
   * It throws unless `monitor` is a `MetricsProbe`. A target without TLS never raises this alert.
   *
   * @default Duration.days(14)
   */
  readonly certificateExpiresWithin?: Duration;

  /**
   * The metadata of the object that holds the alerts.
   *
   * @default - in the monitor's namespace, and named `<monitor>-alerts`, with `-pod`, `-address` or `-probe` after
   * `<monitor>` for such a monitor
   */
  readonly metadata?: ApiObjectMetadata;
}

/**
 * Alerts that fire when a monitor's scrapes or probes fail. They are written as `MetricsRules` writes its rules.
 *
 * - `ScrapeTargetDown` fires for each target that cannot be scraped.
 * - `ScrapeTargetAbsent` fires for each endpoint that has no target.
 * - On a probe, `ProbeFailed` fires for each target whose `probe_success` is 0.
 * - On a probe, `ProbeCertificateExpiring` fires for each target whose certificate is about to expire.
 *
 * The alerts find a monitor's series by `job`, and for pods also by namespace, so give each monitor its own job.
 *
 * If an interval of the monitor is over 4 minutes, the alerts read the last sample of two intervals. A target that was
 * failing when it was removed then counts as failing for that long.
 */
export class ScrapeAlerts extends MetricsResource {
  readonly resourceType: string;
  protected readonly apiObject: ApiObject;

  constructor(scope: Construct, id: string, props: ScrapeAlertsProps) {
    super(scope, id);
    checkKeys(this, props, ['monitor', 'duration', 'certificateExpiresWithin', ...ALERTS_OPTIONS, 'metadata']);
    const { monitor, metadata, job, duration } = props ?? {};
    checkMonitor(this, monitor);
    const pending = ruleDuration(this, 'duration', duration, 0);
    const notice = noticeOfExpiry(this, props);
    const labels = alertLabels(this, props);
    const annotations = checkedTemplates(this, 'annotations', props.annotations);

    // Endpoints may be added until synthesis.
    const produce = () => {
      const endpoints = withGivenJob(this, monitor._writer, upLabelsOf(monitor._writer), job);
      const interval = slowIntervalOf(monitor);
      // One failed scrape stands for a whole interval, and a new target waits that long for its first scrape.
      const window = interval ? formatInUnits(2 * interval) : undefined;
      const ofProbe = notice ? probeAlertsOn(monitor, endpoints, notice, window) : [];
      const alerts = [...alertsOn(monitor, endpoints, window), ...ofProbe];
      const rules = alerts.map(({ alert, expr, ...usual }) => {
        return { alert, expr, for: pending ?? window ?? '5m', labels, annotations: { ...usual, ...annotations } };
      });
      return [{ rules }];
    };
    const { collectors } = monitor;
    const { object, kind } = emitRules(this, { metadata, monitor, collectors, noun: 'alerts', produce });
    this.apiObject = object;
    this.resourceType = kind.plural;
  }
}

/** How many seconds before a certificate expires its alert fires. It is undefined unless the monitor is a probe. */
function noticeOfExpiry(where: Construct, { monitor, certificateExpiresWithin: given }: ScrapeAlertsProps) {
  const what = 'certificateExpiresWithin';
  if (monitor._writer.first.kind.via === 'probes')
    return millisecondsOf(where, what, given ?? Duration.days(14)) / 1000;
  if (given == null) return undefined;
  throw misuse(where, `${monitor.kind} ${monitor.name} is not a probe; remove ${what}, or pass a MetricsProbe`);
}

const TARGET = '{{ $labels.instance }} of job {{ $labels.job }}';

/** The newest sample of each series. Without a window, it is as old as Prometheus allows by default. */
function latest(selector: string, window?: string): string {
  return window ? `last_over_time(${selector}[${window}])` : selector;
}

function alertsOn(monitor: Monitor, endpoints: readonly SeriesLabels[], window?: string) {
  const names = identifyingLabels(monitor._writer);
  const { via } = monitor._writer.first.kind;
  const title = `${monitor.kind} ${monitor.name}`;
  const matching = (all: readonly SeriesLabels[]) => matchersFor(all, names) + namespacesMatcher(monitor._writer, 'up');
  const hasSeveral = endpoints.length > 1;
  const each = unique(endpoints.map((labels) => matching([labels]) + (hasSeveral ? endpointMatcher(labels) : '')));
  const absent = (matchers: string) =>
    window ? `absent_over_time(up{${matchers}}[${window}])` : `absent(up{${matchers}})`;
  const which = hasSeveral ? '{{ with $labels.endpoint }} for endpoint {{ . }}{{ end }}' : '';
  // A probe's `up` is about its prober, although `instance` names the probed target.
  const isProbe = via === 'probes';
  return [
    {
      alert: 'ScrapeTargetDown',
      expr: `${latest(`up{${matching(endpoints)}}`, window)} == 0`,
      summary: isProbe ? 'A prober gives no result.' : 'A metrics endpoint is down.',
      description: isProbe
        ? `The prober cannot be scraped for ${TARGET}. It may be down or slow, or lack the module.`
        : `${TARGET} cannot be scraped.`,
    },
    {
      alert: 'ScrapeTargetAbsent',
      expr: each.map(absent).join(' or '),
      summary: isProbe ? 'A probe is not being run.' : 'A metrics endpoint has disappeared.',
      description: isListed(via) ? `No target of ${title} is being scraped.` : `${title} finds no target${which}.`,
    },
  ];
}

/** These read the prober's own series. Unlike `up`, those pass through the metric relabelings. */
function probeAlertsOn(
  { _writer: writer }: Monitor,
  endpoints: readonly SeriesLabels[],
  noticeSeconds: number,
  window?: string,
) {
  const names = identifyingLabels(writer);
  const derived = upLabelsOf(writer);
  // A job that the user gave applies to these series too, unless a metric relabeling replaces it.
  const series = seriesLabelsOf(writer).map((one, i) => ({
    ...one,
    job: (one.job === derived[i]?.job ? endpoints[i]?.job : one.job) || ANYTHING,
  }));
  const matchers = matchersFor(series, names);
  // If the new job is unknown, the instances of `up` identify this probe's series.
  const ofTargets = series.every(({ job }) => isKnown(job))
    ? ''
    : ` and on (instance) ${latest(`up{${matchersFor(endpoints, names)}}`, window)}`;
  return [
    {
      alert: 'ProbeFailed',
      expr: `${latest(`probe_success{${matchers}}`, window)} == 0${ofTargets}`,
      summary: 'A probed target is failing.',
      description: `The probe of ${TARGET} fails.`,
    },
    {
      alert: 'ProbeCertificateExpiring',
      expr: `${latest(`probe_ssl_earliest_cert_expiry{${matchers}}`, window)} < time() + ${noticeSeconds}${ofTargets}`,
      summary: "A probed target's certificate is about to expire.",
      description: `A certificate of ${TARGET} is valid only until {{ $value | humanizeTimestamp }}.`,
    },
  ];
}

/** Matches one endpoint by its `endpoint` label, or by the port in `instance` where the kind sets no such label. */
function endpointMatcher(labels: SeriesLabels): string {
  const port = !labels.endpoint && /:([\w-]+)$/.exec(labels.instance ?? '')?.[1];
  const matcher = port ? `instance=~".+:${port}"` : matchersFor([labels], ['endpoint']);
  return matcher && `,${matcher}`;
}
