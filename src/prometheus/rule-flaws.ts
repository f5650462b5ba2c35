/** What the operator, Prometheus and the collectors that share their code find wrong with a relabeling rule. */

import { gather } from '../util/collections';
import { type Path, showPath } from '../util/path';
import { LEGACY_CHARACTERS } from './flaws';
import { type LocatedEndpoint, RULE_LISTS } from './job';
import { type Consequence, type Flaw, flaw } from './objection';
import { Regex } from './regex';
import { actionOf, type RelabelRule } from './relabel';
import { isOlder, LEGACY_LABEL_NAME, type NameScheme } from './values';

/** The flaws that `find` finds in an endpoint's relabeling rules. It gets each rule with its path. */
export function ruleFlaws(endpoint: LocatedEndpoint, find: (rule: RelabelRule, at: Path) => Flaw | undefined): Flaw[] {
  const found = gather(RULE_LISTS, (list) =>
    endpoint[list]?.map((rule, i) => find(rule, [...endpoint.pathOf(list), i])),
  );
  return found.filter((one) => one !== undefined);
}

/** The flaw of the rule at `path`. */
export function ruleFlaw(path: Path, text: string, fix = 'correct or remove this rule', cause?: Consequence): Flaw {
  return flaw(path, `${showPath(path)}: ${text}`, fix, cause);
}

/** What is wrong with a rule's regex, if RE2 refuses it. */
export function regexDefect({ regex }: RelabelRule): string | undefined {
  const error = regex && Regex.of(regex).error;
  return error ? `regex "${regex}" is not valid RE2 (${error})` : undefined;
}

/** The flaw of an empty separator, for a collector that takes an empty string to mean the default. */
export function emptySeparatorFlaw({ separator, sourceLabels = [] }: RelabelRule, at: Path, collector: string) {
  if (separator !== '' || sourceLabels.length < 2) return undefined;
  const fix = 'remove separator, and allow for ";" in the regex';
  return ruleFlaw(at, `${collector} reads an empty separator as ";"`, fix);
}

const CASE = ['lowercase', 'uppercase'];
const EQUAL = ['keepequal', 'dropequal'];
/** The actions of Prometheus that need a `targetLabel`, and all of its actions. */
export const WITH_TARGET = [...CASE, ...EQUAL, 'replace', 'hashmod'];
export const ACTIONS = ['replace', ...CASE, 'keep', 'drop', ...EQUAL, 'hashmod', 'labelmap', 'labeldrop', 'labelkeep'];

/** Why the operator would reject this rule for a Prometheus of this version, if it would. */
export function rejectedByOperator(rule: RelabelRule, at: Path, version?: string): Flaw | undefined {
  const text =
    tooNewAction(actionOf(rule), version) ?? regexDefect(rule) ?? badOutput(rule, version) ?? needlessField(rule);
  return text ? ruleFlaw(at, text) : undefined;
}

function tooNewAction(action: string, version: string | undefined): string | undefined {
  const since = EQUAL.includes(action) ? 41 : CASE.includes(action) && 36;
  if (!since || !isOlder(version, 2, since)) return undefined;
  return `action ${action} needs Prometheus 2.${since}, but the collector runs ${version}`;
}

function badOutput(rule: RelabelRule, version: string | undefined): string | undefined {
  const { targetLabel, replacement = '$1', modulus = 0 } = rule;
  const action = actionOf(rule);
  const isLegacy = isOlder(version, 3, 0);
  if (action === 'labelmap') {
    const givesName = isLegacy ? LEGACY_LABEL_NAME.test(withoutGroups(replacement)) : replacement;
    return givesName ? undefined : `replacement "${replacement}" does not give a valid label name`;
  }
  if (action === 'hashmod' && modulus <= 0) return 'action hashmod needs a modulus above 0';
  if (!WITH_TARGET.includes(action)) return undefined;
  if (!targetLabel) return `action ${action} needs a targetLabel`;
  if (!isLegacy || LEGACY_LABEL_NAME.test(action === 'replace' ? withoutGroups(targetLabel) : targetLabel)) {
    return undefined;
  }
  return `targetLabel "${targetLabel}" is not a valid label name in Prometheus ${version}`;
}

function needlessField(rule: RelabelRule): string | undefined {
  const { targetLabel, regex, replacement = '$1', separator = ';', modulus, sourceLabels } = rule;
  const action = actionOf(rule);
  const compares = EQUAL.includes(action);
  if ((compares || CASE.includes(action)) && replacement !== '$1') return `action ${action} takes no replacement`;
  const hasExtras = !!modulus || separator !== ';' || replacement !== '$1';
  if (compares && (hasExtras || (regex && regex !== '(.*)'))) {
    return `action ${action} takes only sourceLabels and targetLabel`;
  }
  if ((action === 'labeldrop' || action === 'labelkeep') && (hasExtras || targetLabel || sourceLabels?.length)) {
    return `action ${action} takes only a regex`;
  }
  return undefined;
}

/** Why Prometheus refuses a rule that the operator lets through, if it does. */
export function refusedByPrometheus(rule: RelabelRule, names: NameScheme, at: Path = []): Flaw | undefined {
  const { regex, sourceLabels = [], targetLabel, replacement } = rule;
  const action = actionOf(rule);
  if (regex && EQUAL.includes(action)) return ruleFlaw(at, `action ${action} has a regex`, 'remove the regex');

  const source = sourceLabels.find((name) => !name || (names === 'legacy' && !LEGACY_LABEL_NAME.test(name)));
  const written = action === 'labelmap' ? replacement : action === 'keep' || action === 'drop' ? '' : targetLabel;
  const name = written && (action === 'replace' || action === 'labelmap') ? withoutGroups(written) : written;
  const isBadTarget = names !== 'any' && !!name && !LEGACY_LABEL_NAME.test(name);
  if (source === undefined && !isBadTarget) return undefined;
  return ruleFlaw(at, `"${source ?? written}" is not a valid label name`, LEGACY_CHARACTERS);
}

/** The template from which a rule builds a label's name. Undefined if the rule writes a fixed name. */
export function nameTemplateOf(rule: RelabelRule): string | undefined {
  if (actionOf(rule) === 'labelmap') return rule.replacement;
  return actionOf(rule) === 'replace' && rule.targetLabel?.includes('$') ? rule.targetLabel : undefined;
}

function withoutGroups(template: string): string {
  return template.replace(/\$(?:\{\w+\}|\w+)/g, '_');
}
