import type { ApiObject, ApiObjectMetadata, Duration } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import type { Collector } from '../../collectors/stacks/collector';
import type { WrittenRule } from '../../kinds/interfaces/rule-kind';
import type { NameRule } from '../../kube/names';
import { syntaxErrorIn } from '../../prometheus/promql';
import { LEGACY_SERIES_NAME } from '../../prometheus/values';
import { compact } from '../../util/collections';
import type { Monitor } from '../monitors/monitor';
import { MetricsResource } from '../objects/emit';
import { checkList, checkName, durationText, misuse, show } from '../props/checks';
import { needCollectors } from '../props/collectors';
import { checkKeys, refuseOtherKeys } from '../props/option-keys';
import { checkedTemplates, checkedTexts, checkMonitor, emitRules } from './rule-object';

/** An alerting or a recording rule. Give either `alert` or `record`. */
export interface MetricsRule {
  /** The PromQL expression. */
  readonly expr: string;

  /**
   * The alert's name.
   *
   * @default - it is a recording rule
   */
  readonly alert?: string;

  /**
   * The name of the series to record.
   *
   * @default - it is an alerting rule
   */
  readonly record?: string;

  /**
   * How long the expression must give a result before the alert fires. Prometheus calls this `for`.
   *
   * @default - it fires at once
   */
  readonly duration?: Duration;

  /**
   * How long the alert goes on firing after the last result.
   *
   * @default - it stops at once
   */
  readonly keepFiringFor?: Duration;

  /**
   * Labels to add. Prometheus expands an alert's as templates.
   *
   * @default - none
   */
  readonly labels?: Record<string, string>;

  /**
   * The alert's annotations. Prometheus expands them as templates.
   *
   * @default - none
   */
  readonly annotations?: Record<string, string>;
}

/** Properties for `MetricsRules`. Give `monitor`, `collectors` or both. */
export interface MetricsRulesProps {
  /** The rules. They form one group, which is evaluated in order. */
  readonly rules: MetricsRule[];

  /**
   * The monitor whose series the rules read. It gives the defaults for the collectors, the name and the namespace.
   *
   * @default - none
   */
  readonly monitor?: Monitor;

  /**
   * The collectors that should evaluate the rules. Those that read one kind share an object, with the labels of all.
   *
   * @default - the monitor's
   */
  readonly collectors?: Collector[];

  /**
   * How often the rules are evaluated.
   *
   * @default - the collector's own interval
   */
  readonly interval?: Duration;

  /**
   * The metadata of each object.
   *
   * @default - beside the monitor, named `<monitor>-rules` or `<monitor>-pod-rules`; with none, after its construct path
   */
  readonly metadata?: ApiObjectMetadata;
}

const RECORDING_RULE_KEYS: readonly string[] = ['record', 'expr', 'labels'];
const ALERTING_RULE_KEYS: readonly string[] = ['alert', 'expr', 'duration', 'keepFiringFor', 'labels', 'annotations'];

const ALERT_NAME: NameRule = { allows: 'some text', test: (name) => typeof name === 'string' && !!name.trim() };
const SERIES_NAME: NameRule = {
  allows: "letters, digits, '_' and ':', not starting with a digit",
  test: (name) => typeof name === 'string' && LEGACY_SERIES_NAME.test(name),
};

/** Your own alerting and recording rules, in the kinds and with the labels that the collectors select. */
export class MetricsRules extends MetricsResource {
  readonly resourceType: string;
  protected readonly apiObject: ApiObject;

  constructor(scope: Construct, id: string, props: MetricsRulesProps) {
    super(scope, id);
    checkKeys(this, props, ['rules', 'monitor', 'collectors', 'interval', 'metadata']);
    const { rules, monitor, interval, metadata } = props ?? {};
    if (monitor !== undefined) checkMonitor(this, monitor);
    const collectors =
      !props?.collectors && monitor?.collectors.length ? monitor.collectors : needCollectors(this, props?.collectors);
    checkList(this, 'rules', rules, 'objects');
    if (!rules?.length) throw misuse(this, 'no rules are given; pass at least one');
    const every = interval && durationText(this, 'interval', interval);
    const checked = rules.map((rule, i) => checkedRule(this, `rules[${i}]`, rule));
    const request = { metadata, monitor, collectors, noun: 'rules', interval: every, produce: () => checked } as const;
    const { object, kind } = emitRules(this, request);
    this.apiObject = object;
    this.resourceType = kind.plural;
  }
}

function checkedRule(where: IConstruct, what: string, rule: MetricsRule): WrittenRule {
  const { alert, record, expr, labels, annotations } = rule;
  if ((alert === undefined) === (record === undefined)) {
    throw misuse(where, `${what} has ${alert === undefined ? 'neither alert nor' : 'both alert and'} record; give one`);
  }
  refuseOtherKeys(where, rule, alert === undefined ? RECORDING_RULE_KEYS : ALERTING_RULE_KEYS, what);
  if (typeof expr !== 'string') throw misuse(where, `${what}.expr is ${show(expr)}; pass a PromQL expression`);
  const error = syntaxErrorIn(expr);
  if (error) throw misuse(where, `the expr of ${alert ?? record} is not valid PromQL: ${error}`);
  if (alert === undefined) {
    checkName(where, `${what}.record`, record, SERIES_NAME);
    return compact({ record, expr, labels: labels && checkedTexts(where, `${what}.labels`, labels) });
  }
  return compact({
    alert: checkName(where, `${what}.alert`, alert, ALERT_NAME),
    expr,
    for: durationText(where, `${what}.duration`, rule.duration, 0),
    keep_firing_for: durationText(where, `${what}.keepFiringFor`, rule.keepFiringFor),
    labels: labels && checkedTemplates(where, `${what}.labels`, labels),
    annotations: annotations && checkedTemplates(where, `${what}.annotations`, annotations),
  });
}
