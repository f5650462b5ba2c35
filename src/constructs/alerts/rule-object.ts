/** Writes rules as the kinds of object that their collectors read, and checks the rules' labels and annotations. */

import { type ApiObjectMetadata, Chart, Lazy, Names } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { ruleKindsOf } from '../../collectors/profile';
import { type Collector, profileOfCollector } from '../../collectors/stacks/collector';
import { RULE_KINDS } from '../../kinds/catalogue';
import type { RuleKind, WrittenRule } from '../../kinds/interfaces/rule-kind';
import { prometheusRuleKind } from '../../kinds/operator/kinds';
import { DNS_SUBDOMAIN, deriveName, MAX_RULE_NAMESPACE_AND_NAME, type NameRule } from '../../kube/names';
import { ANNOTATIONS, LABELS } from '../../kube/own-keys';
import { gather } from '../../util/collections';
import type { Monitor } from '../monitors/monitor';
import { emit } from '../objects/emit';
import { checkMetadata, checkName, checkObject, misuse, show, warn } from '../props/checks';
import { collectorsAnnotation, groupByKind, selectedLabels } from '../props/collectors';

interface RuleObjectRequest {
  readonly metadata?: ApiObjectMetadata;
  /** The monitor whose series the rules read, if there is one. */
  readonly monitor?: Monitor;
  readonly collectors: readonly Collector[];
  /** The word that follows the monitor's name in the default name. */
  readonly noun: 'rules' | 'alerts';
  readonly interval?: string;
  /** Gives the rules of the one group. It is called now, and again when the object renders. */
  produce(): WrittenRule[];
}

const LABEL_NAME: NameRule = {
  allows: "letters, digits and '_', not starting with a digit or '__'",
  test: (name) => /^(?!__)[a-z_]\w*$/i.test(String(name)),
};

export function checkMonitor(where: IConstruct, monitor: Monitor): void {
  if (!monitor?._writer) throw misuse(where, `monitor is ${show(monitor)}; pass a monitor, such as a Scrape's monitor`);
}

/** Writes one object for each kind that the collectors need, and returns the first. */
export function emitRules(scope: Construct, request: RuleObjectRequest) {
  const { metadata, monitor, noun, interval, produce } = request;
  const rules = produce();
  checkMetadata(scope, metadata, DNS_SUBDOMAIN);
  const namespace = metadata?.namespace ?? (monitor?.metadata ?? Chart.of(scope)).namespace;
  const name = nameIn(scope, namespace, request);
  const tenant = monitor?.metadata.getLabel(LABELS.tenant);
  const given = { ...(tenant && { [LABELS.tenant]: tenant }), ...metadata?.labels };
  const written = ruleKindsFor(scope, request).map(([kind, collectors], i) => {
    // A collector that enforces a namespace rewrites each query to the rule's own.
    const profiles = collectors.map(profileOfCollector);
    const confined = profiles.find(({ settings }) => kind.staysInNamespace || settings.enforcedNamespaceLabel);
    if (confined && monitor && namespace !== monitor.metadata.namespace) {
      const text = `${confined.id} lets rules in ${namespace} see that namespace's series alone; remove the namespace`;
      throw misuse(scope, text);
    }
    const refusal = rules.map((rule) => kind.refusalOf?.(rule, namespace)).find(Boolean);
    if (refusal) throw misuse(scope, refusal);
    const object = emit(scope, i ? kind.kind : 'Resource', {
      apiVersion: `${kind.group}/${kind.version}`,
      kind: kind.kind,
      metadata: { ...metadata, name, namespace, labels: selectedLabels(scope, collectors, 'ruleLabels', given) },
      spec: { groups: [{ name, interval, rules: Lazy.any({ produce }) }] },
    });
    if (noun === 'rules') object.metadata.addAnnotation(ANNOTATIONS.collectors, collectorsAnnotation(collectors));
    return { object, kind };
  });
  return written[0] as (typeof written)[number];
}

function ruleKindsFor(where: IConstruct, { collectors, monitor }: RuleObjectRequest): [RuleKind, Collector[]][] {
  const able = collectors.filter((one) => !profileOfCollector(one).rulesElsewhere);
  const unable = collectors.map(profileOfCollector).find(({ rulesElsewhere }) => rulesElsewhere);
  if (unable) {
    const text = `${unable.id} takes no rules from Kubernetes objects; ${unable.rulesElsewhere}`;
    // An error would leave the other collectors of the same monitor with no rules, so that case only warns.
    if (!able.length || collectors !== monitor?.collectors) throw misuse(where, text);
    warn(where, text);
  }
  const kindsOf = (one: Collector) =>
    gather(ruleKindsOf(profileOfCollector(one)), (id) => RULE_KINDS.filter(({ kind }) => kind === id));
  return able.length ? [...groupByKind(able, kindsOf)] : [[prometheusRuleKind, []]];
}

/** A longer name would stop the operator from reconciling every Prometheus that selects the rule. */
function nameIn(where: Construct, namespace: string | undefined, { metadata, monitor, noun }: RuleObjectRequest) {
  const room = MAX_RULE_NAMESPACE_AND_NAME - (namespace?.length ?? 1);
  const fits: NameRule = {
    allows: `at most ${room} characters, which is all that the operator can store beside the namespace`,
    test: (name) => DNS_SUBDOMAIN.test(name) && String(name).length <= room,
  };
  if (metadata?.name !== undefined) return checkName(where, 'name', metadata.name, fits);
  if (!monitor) return deriveName(Names.toDnsLabel(where), '', fits);
  return deriveName(monitor.name, monitor._writer.first.service ? `-${noun}` : `-pod-${noun}`, fits);
}

/** A copy of a rule's labels or annotations. */
export function checkedTexts(where: IConstruct, what: string, values?: Record<string, string>): Record<string, string> {
  checkObject(where, what, values);
  for (const [key, value] of Object.entries(values ?? {})) {
    checkName(where, `${what} key`, key, LABEL_NAME);
    if (typeof value !== 'string' || !value) throw misuse(where, `${what}.${key} is ${show(value)}; give it some text`);
  }
  return { ...values };
}

/** Like `checkedTexts`, for texts that Prometheus expands as templates. */
export function checkedTemplates(where: IConstruct, what: string, values?: Record<string, string>) {
  const texts = checkedTexts(where, what, values);
  const unclosed = Object.entries(texts).find(([, text]) => text.lastIndexOf('{{') > text.lastIndexOf('}}'));
  if (unclosed) throw misuse(where, `${what}.${unclosed[0]} opens a template with {{ and never closes it; add }}`);
  return texts;
}
