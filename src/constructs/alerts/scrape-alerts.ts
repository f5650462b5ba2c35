import { type ApiObject, type ApiObjectMetadata, Duration, Lazy } from 'cdk8s';
import { Resource } from 'cdk8s-plus-28';
import type { Construct } from 'constructs';
import { profileOfCollector } from '../../collectors/collector';
import { DNS_SUBDOMAIN, MAX_RULE_NAMESPACE_AND_NAME, type NameRule } from '../../kube/names';
import { LABELS } from '../../kube/own-keys';
import { formatDuration } from '../../prometheus/duration';
import type { Monitor } from '../monitors/monitor';
import { deriveName } from '../objects/derived-names';
import { emit } from '../objects/emit';
import { checkMetadata, checkName, checkObject } from '../props/checks';
import { selectedLabels } from '../props/collectors';
import { millisecondsOf } from '../props/durations';
import { misuse, show } from '../props/misuse';
import { upLabelsOf } from './up-labels';

/** Properties for `ScrapeAlerts`. */
export interface ScrapeAlertsProps {
  /** The monitor to watch. */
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
   * The PrometheusRule's metadata.
   *
   * @default - beside the monitor, named `<monitor>-alerts`, or `<monitor>-pod-alerts` for a PodMonitor
   */
  readonly metadata?: ApiObjectMetadata;
}

const LABEL_NAME: NameRule = {
  allows: "letters, digits and '_', not starting with a digit or '__'",
  test: (name) => /^(?!__)[a-z_]\w*$/i.test(String(name)),
};

/** A PrometheusRule with two alerts: `ScrapeTargetDown` for each pod that fails, `ScrapeTargetAbsent` for no pod. */
export class ScrapeAlerts extends Resource {
  readonly resourceType = 'prometheusrules';
  protected readonly apiObject: ApiObject;

  constructor(scope: Construct, id: string, props: ScrapeAlertsProps) {
    super(scope, id);
    const { monitor, metadata, job, duration = Duration.minutes(5), severity = 'warning' } = props ?? {};
    if (!monitor?._job) throw misuse(this, `monitor is ${show(monitor)}; pass a monitor, such as a Scrape's monitor`);
    checkMetadata(this, metadata, DNS_SUBDOMAIN);
    const namespace = metadata?.namespace ?? monitor.metadata.namespace;
    this.refuseOtherNamespace(monitor, namespace);
    const pending = formatDuration(millisecondsOf(this, 'duration', duration, 0));
    for (const key of ['labels', 'annotations'] as const) checkObject(this, key, props[key]);
    const labels = this.checkedTexts('labels', { ...props.labels, severity });
    const annotations = this.checkedTexts('annotations', { ...props.annotations });
    const unclosed = Object.entries(annotations).find(([, text]) => text.lastIndexOf('{{') > text.lastIndexOf('}}'));
    if (unclosed) throw misuse(this, `annotations.${unclosed[0]} opens a template with {{ and never closes it; add }}`);
    upLabelsOf(this, monitor, job);

    const alert = (name: string, expr: string, summary: string, description: string) => ({
      alert: name,
      expr,
      for: pending,
      labels: Object.fromEntries(Object.entries(labels).map(([key, value]) => [key, literal(value)])),
      annotations: { summary, description, ...annotations },
    });
    const rules = () => {
      // A JSON string is also a PromQL string.
      const matchers = Object.entries(upLabelsOf(this, monitor, job)).map(([k, v]) => `${k}=${JSON.stringify(v)}`);
      const up = `up{${matchers.join(',')}}`;
      const down = '{{ $labels.instance }} of job {{ $labels.job }} cannot be scraped.';
      const absent = `${monitor.kind} ${monitor.name} finds no target.`;
      return [
        alert('ScrapeTargetDown', `${up} == 0`, 'A metrics endpoint is down.', down),
        alert('ScrapeTargetAbsent', `absent(${up})`, 'A metrics endpoint has disappeared.', absent),
      ];
    };

    const name = this.nameIn(namespace, monitor, metadata?.name);
    const tenant = monitor.metadata.getLabel(LABELS.tenant);
    const given = { ...(tenant && { [LABELS.tenant]: tenant }), ...metadata?.labels };
    this.apiObject = emit(this, 'Resource', {
      apiVersion: 'monitoring.coreos.com/v1',
      kind: 'PrometheusRule',
      metadata: { ...metadata, name, namespace, labels: selectedLabels(this, monitor.collectors, 'ruleLabels', given) },
      spec: { groups: [{ name, rules: Lazy.any({ produce: rules }) }] },
    });
  }

  /** A longer name would stop the operator from reconciling every Prometheus that selects the rule. */
  private nameIn(namespace: string | undefined, monitor: Monitor, given: string | undefined): string {
    const room = MAX_RULE_NAMESPACE_AND_NAME - (namespace?.length ?? 1);
    const fits: NameRule = {
      allows: `at most ${room} characters, which is all that the operator can store beside the namespace`,
      test: (name) => DNS_SUBDOMAIN.test(name) && String(name).length <= room,
    };
    if (given !== undefined) return checkName(this, 'name', given, fits);
    return deriveName(monitor.name, monitor._connection.service ? '-alerts' : '-pod-alerts', fits);
  }

  private checkedTexts(what: string, values: Record<string, string>): Record<string, string> {
    for (const [key, value] of Object.entries(values)) {
      checkName(this, `${what} key`, key, LABEL_NAME);
      if (typeof value !== 'string' || !value)
        throw misuse(this, `${what}.${key} is ${show(value)}; give it some text`);
    }
    return values;
  }

  /** A collector that enforces a namespace rewrites each query to the rule's own. */
  private refuseOtherNamespace({ collectors, metadata }: Monitor, namespace: string | undefined): void {
    const found = collectors.map(profileOfCollector).find(({ settings }) => settings.enforcedNamespaceLabel);
    if (!found || namespace === metadata.namespace) return;
    throw misuse(
      this,
      `${found.id} lets rules in ${namespace} see that namespace's series alone; remove the namespace`,
    );
  }
}

/** Prometheus expands label values as Go templates. */
function literal(text: string): string {
  return text.includes('{{') ? `{{ ${JSON.stringify(text)} }}` : text;
}
