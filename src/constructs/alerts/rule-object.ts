/** Writes rules as the kinds of object that their collectors read, and checks the rules' labels and annotations. */

import { type ApiObjectMetadata, Chart, type Duration, Lazy, Names } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { ruleKindsOf } from '../../collectors/profile';
import { type Collector, profileOfCollector } from '../../collectors/stacks/collector';
import { RULE_KINDS } from '../../kinds/catalogue';
import type { RuleKind, WrittenRule } from '../../kinds/interfaces/rule-kind';
import { prometheusRuleKind } from '../../kinds/operator/kinds';
import { DNS_SUBDOMAIN, deriveName, MAX_RULE_NAMESPACE_AND_NAME, type NameRule } from '../../kube/names';
import { ANNOTATIONS, LABELS } from '../../kube/own-keys';
import { formatInUnits, parseDuration } from '../../prometheus/values';
import { gather } from '../../util/collections';
import type { Monitor } from '../monitors/monitor';
import { emit } from '../objects/emit';
import { checkMetadata, checkName, checkObject, millisecondsOf, misuse, show, type Where, warn } from '../props/checks';
import { collectorsAnnotation, groupByKind, selectedLabels } from '../props/collectors';

/** The options that `ScrapeAlerts` and `ControllerAlerts` share. */
export interface AlertsOptions {
  /**
   * The alerts' `severity` label.
   *
   * @default 'warning'
   */
  readonly severity?: string;

  /**
   * Further labels of the alerts. The values are literal, and are not expanded as templates.
   *
   * @default - none
   */
  readonly labels?: Record<string, string>;

  /**
   * Annotations of the alerts, which are added to the default ones or replace them. Prometheus expands them as
   * templates.
   *
   * @default - only `summary` and `description`
   */
  readonly annotations?: Record<string, string>;

  /**
   * The `job` label of the monitor's series. Set it if the construct throws because it cannot derive the label.
   *
   * @default - derived from the monitor's `job`, `jobLabel` and relabelings
   */
  readonly job?: string;
}

export const ALERTS_OPTIONS = ['severity', 'labels', 'annotations', 'job'] as const;

interface RuleObjectRequest {
  readonly metadata?: ApiObjectMetadata;
  /** The monitor whose series the rules read, if there is one. */
  readonly monitor?: Monitor;
  readonly collectors: readonly Collector[];
  /** The word that follows the monitor's name in the default name. */
  readonly noun: 'rules' | 'alerts' | 'controller-alerts';
  /** Gives the groups. It is called now, and again when the object renders. */
  produce(): WrittenGroup[];
}

export interface WrittenGroup {
  /** A group with no name is named after its object. */
  readonly name?: string;
  readonly interval?: string;
  readonly rules: readonly WrittenRule[];
}

const NAME_PARTS = { services: '', pods: '-pod', addresses: '-address', probes: '-probe' };

/** The suffix that a monitor's rules or dashboard add to its name. Monitors of different kinds may share a name. */
export function suffixFor({ _writer }: Monitor, noun: string): string {
  return `${NAME_PARTS[_writer.first.kind.via]}-${noun}`;
}

/** The label that a tenant's monitor passes on to its rules and its dashboard. */
export function tenantLabelOf(monitor: Monitor | undefined): Record<string, string> {
  const tenant = monitor?.metadata.getLabel(LABELS.tenant);
  return tenant ? { [LABELS.tenant]: tenant } : {};
}

const LABEL_NAME: NameRule = {
  allows: "letters, digits and '_', not starting with a digit or '__'",
  test: (name) => /^(?!__)[a-z_]\w*$/i.test(String(name)),
};

export function checkMonitor(where: IConstruct, monitor: Monitor): void {
  if (!monitor?._writer) throw misuse(where, `monitor is ${show(monitor)}; pass a monitor, such as a Scrape's monitor`);
}

/** Prometheus looks back 5 minutes for a sample, and a scrape can be late. */
const LONGEST_USUAL_INTERVAL = 4 * 60_000;

/** The monitor's longest interval in milliseconds, if it is so long that a plain selector may find no sample. */
export function slowIntervalOf({ _writer: writer, collectors }: Monitor): number | undefined {
  const inherited = collectors.map((one) => profileOfCollector(one).settings.interval);
  const intervals = writer.job.endpoints.flatMap(({ interval }) => interval ?? inherited);
  const longest = Math.max(...intervals.map((one) => parseDuration(one) ?? 0));
  return longest > LONGEST_USUAL_INTERVAL ? longest : undefined;
}

/** Writes one object for each kind that the collectors need, and returns the first. */
export function emitRules(scope: Construct, request: RuleObjectRequest) {
  const { metadata, monitor, produce } = request;
  const groups = produce();
  checkMetadata(scope, metadata, DNS_SUBDOMAIN);
  const namespace = metadata?.namespace ?? (monitor?.metadata ?? Chart.of(scope)).namespace;
  const name = nameIn(scope, namespace, request);
  const given = { ...tenantLabelOf(monitor), ...metadata?.labels };
  const written = ruleKindsFor(scope, request).map(([kind, collectors], i) => {
    // A collector that enforces a namespace rewrites each query to the rule's own.
    const profiles = collectors.map(profileOfCollector);
    const confined = profiles.find(({ settings }) => kind.staysInNamespace || settings.enforcedNamespaceLabel);
    if (confined && monitor && namespace !== monitor.metadata.namespace) {
      const text = `${confined.id} lets rules in ${namespace} query only that namespace's series; remove metadata.namespace`;
      throw misuse(scope, text);
    }
    for (const group of groups) {
      const refusal = group.rules.map((rule) => kind.refusalOf?.(rule, namespace)).find(Boolean);
      if (refusal) throw misuse(inGroup(scope, group.name), refusal);
    }
    const object = emit(scope, i ? kind.kind : 'Resource', {
      apiVersion: `${kind.group}/${kind.version}`,
      kind: kind.kind,
      metadata: { ...metadata, name, namespace, labels: selectedLabels(scope, collectors, 'rules', given) },
      spec: { groups: Lazy.any({ produce: () => produce().map((group) => ({ ...group, name: group.name ?? name })) }) },
    });
    if (collectors.length) object.metadata.addAnnotation(ANNOTATIONS.collectors, collectorsAnnotation(collectors));
    return { object, kind };
  });
  return written[0] as (typeof written)[number];
}

function ruleKindsFor(where: IConstruct, { collectors, monitor }: RuleObjectRequest): [RuleKind, Collector[]][] {
  const able = collectors.filter((one) => !profileOfCollector(one).rulesElsewhere);
  const unable = collectors.map(profileOfCollector).find(({ rulesElsewhere }) => rulesElsewhere);
  if (unable) {
    const text = `${unable.id} reads no rules from Kubernetes objects; ${unable.rulesElsewhere}`;
    // An error would leave the other collectors of the same monitor with no rules, so that case only warns.
    if (!able.length || collectors !== monitor?.collectors) throw misuse(where, text);
    warn(where, text);
  }
  return able.length ? [...groupByKind(able, kindsOf)] : [[prometheusRuleKind, []]];
}

function kindsOf(collector: Collector): RuleKind[] {
  return gather(ruleKindsOf(profileOfCollector(collector)), (id) => RULE_KINDS.filter(({ kind }) => kind === id));
}

/** The id of the first collector that evaluates the rules and does not accept MetricsQL. */
export function needingPromQl(collectors: readonly Collector[]): string | undefined {
  const others = collectors.filter((one) => !kindsOf(one)[0]?.takesMetricsQl).map(profileOfCollector);
  return others.find(({ rulesElsewhere }) => !rulesElsewhere)?.id;
}

/** How an error names the construct, and within it the group and the rule. A group with no name adds nothing. */
export function inGroup({ node }: IConstruct, group: string | undefined, rule?: string): string {
  return group ? `${node.path}: group ${show(group)}${rule ? `, rule ${show(rule)}` : ''}` : node.path;
}

export function ruleDuration(where: Where, what: string, duration: Duration | undefined, minimum?: number) {
  return duration == null ? undefined : formatInUnits(millisecondsOf(where, what, duration, minimum));
}

/** A longer name would stop the operator from reconciling every Prometheus that selects the rule. */
function nameIn(where: Construct, namespace: string | undefined, { metadata, monitor, noun }: RuleObjectRequest) {
  const room = MAX_RULE_NAMESPACE_AND_NAME - (namespace?.length ?? 1);
  const fits: NameRule = {
    allows: `at most ${room} characters, because the operator cannot store a longer name together with this namespace`,
    test: (name) => DNS_SUBDOMAIN.test(name) && String(name).length <= room,
  };
  if (metadata?.name !== undefined) return checkName(where, 'name', metadata.name, fits);
  if (!monitor) return deriveName(Names.toDnsLabel(where), '', fits);
  return deriveName(monitor.name, suffixFor(monitor, noun), fits);
}

/** A copy of a rule's labels or annotations. */
export function checkedTexts(where: Where, what: string, values?: Record<string, string>): Record<string, string> {
  checkObject(where, what, values);
  for (const [key, value] of Object.entries(values ?? {})) {
    checkName(where, `${what} key`, key, LABEL_NAME);
    if (typeof value !== 'string' || !value)
      throw misuse(where, `${what}.${key} is ${show(value)}; pass a string that is not empty`);
  }
  return { ...values };
}

/** Like `checkedTexts`, for texts that Prometheus expands as templates. */
export function checkedTemplates(where: Where, what: string, values?: Record<string, string>) {
  const texts = checkedTexts(where, what, values);
  const unclosed = Object.entries(texts).find(([, text]) => text.lastIndexOf('{{') > text.lastIndexOf('}}'));
  if (unclosed) throw misuse(where, `${what}.${unclosed[0]} opens a template with {{ and never closes it; add }}`);
  return texts;
}

/** The labels of a built-in alert. Their values are literal, so any template syntax is escaped. */
export function alertLabels(where: Where, { labels, severity = 'warning' }: AlertsOptions): Record<string, string> {
  checkObject(where, 'labels', labels);
  const texts = Object.entries(checkedTexts(where, 'labels', { ...labels, severity }));
  return Object.fromEntries(texts.map(([key, value]) => [key, escapedForTemplate(value)]));
}

/** Prometheus expands label values as Go templates. */
function escapedForTemplate(text: string): string {
  return text.includes('{{') ? `{{ ${JSON.stringify(text)} }}` : text;
}
