import type { ApiObject, ApiObjectMetadata, Duration } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import type { Collector } from '../../collectors/stacks/collector';
import type { WrittenRule } from '../../kinds/interfaces/rule-kind';
import { metricsQlErrorIn, syntaxErrorIn } from '../../prometheus/promql';
import { LEGACY_SERIES_NAME } from '../../prometheus/values';
import { compact } from '../../util/collections';
import type { Monitor } from '../monitors/monitor';
import { MetricsResource } from '../objects/emit';
import { checkList, checkName, misuse, SOME_TEXT, show, textRule, type Where } from '../props/checks';
import { needCollectors } from '../props/collectors';
import { checkKeys, refuseOtherKeys } from '../props/option-keys';
import {
  checkedTemplates,
  checkedTexts,
  checkMonitor,
  emitRules,
  inGroup,
  needingPromQl,
  ruleDuration,
  type WrittenGroup,
} from './rule-object';

/** An alerting or a recording rule. Give either `alert` or `record`. */
export interface MetricsRule {
  /**
   * The expression, in PromQL. If every collector is VictoriaMetrics, it may be MetricsQL.
   *
   * A syntax error throws. Types are not checked, so `rate(up)` passes here and fails in the operator. For MetricsQL,
   * only brackets, strings and regexes are checked.
   */
  readonly expr: string;

  /**
   * The alert's name.
   *
   * @default - none, for a recording rule
   */
  readonly alert?: string;

  /**
   * The name of the series to record.
   *
   * @default - none, for an alerting rule
   */
  readonly record?: string;

  /**
   * How long the expression must return a result before the alert fires. Prometheus calls this `for`.
   *
   * @default - the alert fires immediately
   */
  readonly duration?: Duration;

  /**
   * How long the alert keeps firing after the expression's last result.
   *
   * @default - the alert resolves immediately
   */
  readonly keepFiringFor?: Duration;

  /**
   * Labels to add to the alert or the recorded series. Prometheus expands an alert's labels as templates.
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

/** Rules that are evaluated together, and in order. */
export interface MetricsRuleGroup {
  /** The group's name, which must be unique within the `MetricsRules`. */
  readonly name: string;

  /** The group's rules. There must be at least one. */
  readonly rules: MetricsRule[];

  /**
   * How often the group's rules are evaluated.
   *
   * @default - the `interval` of the `MetricsRules`
   */
  readonly interval?: Duration;
}

/** Properties for `MetricsRules`. Give either `rules` or `groups`. */
export interface MetricsRulesProps {
  /**
   * The rules of a single group, which is named after the object.
   *
   * @default - none; give `groups`
   */
  readonly rules?: MetricsRule[];

  /**
   * Named groups of rules, which all go in one object.
   *
   * @default - none; give `rules`
   */
  readonly groups?: MetricsRuleGroup[];

  /**
   * The monitor whose series the rules read. It gives the defaults for the collectors, the name and the namespace.
   *
   * @default - none
   */
  readonly monitor?: Monitor;

  /**
   * The collectors that should evaluate the rules.
   *
   * Collectors that read the same kind of object share one object, which gets the labels that each of them selects by.
   *
   * @default - the monitor's collectors, or else the collectors of `ScrapeDefaults`
   */
  readonly collectors?: Collector[];

  /**
   * How often the rules are evaluated, in each group that does not set its own interval.
   *
   * @default - the collector's own interval for rules; the interval of `ScrapeDefaults` applies only to scrapes
   */
  readonly interval?: Duration;

  /**
   * The metadata of each object.
   *
   * @default - in the monitor's namespace, and named `<monitor>-rules`, with `-pod`, `-address` or `-probe` after
   * `<monitor>` for such a monitor; with no monitor, named after the construct's path
   */
  readonly metadata?: ApiObjectMetadata;
}

const RECORDING_RULE_KEYS: readonly string[] = ['record', 'expr', 'labels'];
const ALERTING_RULE_KEYS: readonly string[] = ['alert', 'expr', 'duration', 'keepFiringFor', 'labels', 'annotations'];

const SERIES_NAME = textRule("letters, digits, '_' and ':', not starting with a digit", LEGACY_SERIES_NAME);

/**
 * Your own alerting and recording rules, with the labels that the collectors select rules by.
 *
 * It writes a PrometheusRule, a VMRule on VictoriaMetrics, or Rules on Google. Azure, OpenTelemetry and the prometheus
 * chart read no rules from Kubernetes objects, so it throws for them. It only warns if the collectors are the monitor's
 * and another of them reads rules.
 */
export class MetricsRules extends MetricsResource {
  readonly resourceType: string;
  protected readonly apiObject: ApiObject;

  constructor(scope: Construct, id: string, props: MetricsRulesProps) {
    super(scope, id);
    checkKeys(this, props, ['rules', 'groups', 'monitor', 'collectors', 'interval', 'metadata']);
    const { monitor, metadata } = props ?? {};
    if (monitor !== undefined) checkMonitor(this, monitor);
    const collectors =
      !props?.collectors && monitor?.collectors.length ? monitor.collectors : needCollectors(this, props?.collectors);
    const groups = checkedGroups(this, props ?? {}, needingPromQl(collectors));
    const { object, kind } = emitRules(this, { metadata, monitor, collectors, noun: 'rules', produce: () => groups });
    this.apiObject = object;
    this.resourceType = kind.plural;
  }
}

/** `promQlReader` is a collector that needs PromQL. Without one, the expressions may be MetricsQL. */
function checkedGroups(scope: IConstruct, props: MetricsRulesProps, promQlReader?: string): WrittenGroup[] {
  if (props.rules && props.groups) throw misuse(scope, 'both rules and groups are given; move the rules into a group');
  checkGroupNames(scope, props.groups);
  const usual = ruleDuration(scope, 'interval', props.interval);
  const groups: Partial<MetricsRuleGroup>[] = props.groups?.length ? props.groups : [{ rules: props.rules }];
  return groups.map(({ name, rules, interval }) => {
    const where = inGroup(scope, name);
    checkList(where, 'rules', rules, 'objects');
    if (!rules?.length)
      throw misuse(where, `no rules are given; pass at least one${name ? '' : ', in rules or in groups'}`);
    const checked = rules.map((rule, i) =>
      checkedRule(inGroup(scope, name, rule.alert ?? rule.record), `rules[${i}]`, rule, promQlReader),
    );
    return { name, interval: ruleDuration(where, 'interval', interval) ?? usual, rules: checked };
  });
}

function checkGroupNames(where: IConstruct, groups: MetricsRuleGroup[] | undefined): void {
  checkList(where, 'groups', groups, 'objects');
  const names = new Set<string>();
  for (const [i, group] of (groups ?? []).entries()) {
    const name = checkName(where, `groups[${i}].name`, group.name, SOME_TEXT);
    checkKeys(where, group, ['name', 'rules', 'interval'], `group ${show(name)}`);
    if (names.has(name)) throw misuse(where, `two groups are named ${show(name)}; rename one, or merge them`);
    names.add(name);
  }
}

function checkedRule(where: Where, what: string, rule: MetricsRule, promQlReader?: string): WrittenRule {
  const { alert, record, expr, labels, annotations } = rule;
  if ((alert === undefined) === (record === undefined)) {
    throw misuse(
      where,
      `${what} has ${alert === undefined ? 'neither alert nor' : 'both alert and'} record; set exactly one of them`,
    );
  }
  refuseOtherKeys(where, rule, alert === undefined ? RECORDING_RULE_KEYS : ALERTING_RULE_KEYS, what);
  if (typeof expr !== 'string') throw misuse(where, `${what}.expr is ${show(expr)}; pass a PromQL expression`);
  const error = promQlReader ? syntaxErrorIn(expr) : metricsQlErrorIn(expr);
  if (error) {
    const fault = promQlReader ? `PromQL: ${error} (${promQlReader} needs PromQL)` : `MetricsQL: ${error}`;
    throw misuse(where, `the expr of ${alert ?? record} is not valid ${fault}`);
  }
  if (alert === undefined) {
    checkName(where, `${what}.record`, record, SERIES_NAME);
    return compact({ record, expr, labels: labels && checkedTexts(where, `${what}.labels`, labels) });
  }
  return compact({
    alert: checkName(where, `${what}.alert`, alert, SOME_TEXT),
    expr,
    for: ruleDuration(where, `${what}.duration`, rule.duration, 0),
    keep_firing_for: ruleDuration(where, `${what}.keepFiringFor`, rule.keepFiringFor),
    labels: labels && checkedTemplates(where, `${what}.labels`, labels),
    annotations: annotations && checkedTemplates(where, `${what}.annotations`, annotations),
  });
}
