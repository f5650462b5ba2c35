import { LEGACY_LABEL_NAME } from './label-names';
import type { Relabeling } from './operator/shapes';
import { Regex } from './regex';
import { actionOf } from './relabel';

const CASE = ['lowercase', 'uppercase'];
const EQUAL = ['keepequal', 'dropequal'];

/** Whether a version such as `v2.42.0` is below `major.minor`. No version means the operator's current default. */
export function isOlder(version: string | undefined, major: number, minor: number): boolean {
  const match = /^v?(\d+)(?:\.(\d+))?/.exec(version ?? '');
  return !!match && (Number(match[1]) - major || Number(match[2] ?? 0) - minor) < 0;
}

/** Why the operator would reject this rule for a Prometheus of this version, if it would. */
export function relabelingDefect(rule: Relabeling, version?: string): string | undefined {
  const action = actionOf(rule);
  const { targetLabel, regex, replacement = '$1', separator = ';', modulus, sourceLabels } = rule;
  const isLegacy = isOlder(version, 3, 0);
  const compares = EQUAL.includes(action);
  const copies = compares || CASE.includes(action);

  if (copies && isOlder(version, 2, compares ? 41 : 36)) {
    return `action ${action} needs Prometheus ${compares ? '2.41' : '2.36'}, and this one is ${version}`;
  }
  const error = regex && Regex.of(regex).error;
  if (error) return `regex "${regex}" is not valid RE2 (${error})`;
  if (action === 'hashmod' && !(modulus && modulus > 0)) return 'action hashmod needs a modulus above 0';
  if (copies || action === 'replace' || action === 'hashmod') {
    if (!targetLabel) return `action ${action} needs a targetLabel`;
    if (isLegacy && !LEGACY_LABEL_NAME.test(targetLabel)) {
      return `targetLabel "${targetLabel}" is not a label name in Prometheus ${version}`;
    }
  }
  if (copies && replacement !== '$1') return `action ${action} takes no replacement`;
  if (action === 'labelmap' && (isLegacy ? !LEGACY_LABEL_NAME.test(withoutGroups(replacement)) : !replacement)) {
    return `replacement "${replacement}" does not give a label name`;
  }
  const hasExtras = !!modulus || separator !== ';' || replacement !== '$1';
  if (compares && (hasExtras || (regex && regex !== '(.*)')))
    return `action ${action} takes only sourceLabels and targetLabel`;
  if ((action === 'labeldrop' || action === 'labelkeep') && (hasExtras || targetLabel || sourceLabels?.length)) {
    return `action ${action} takes only a regex`;
  }
  return undefined;
}

/** What operator 0.87 rejects in a rule, and 0.93 accepts. */
export function relabelingDoubt(rule: Relabeling, version?: string): { text: string; fix: string } | undefined {
  if (actionOf(rule) !== 'labelmap' || !rule.replacement?.includes('$') || !isOlder(version, 3, 0)) return undefined;
  return {
    text: `a labelmap's replacement refers to a group, for Prometheus ${version}`,
    fix: 'capture the whole new name in the regex and remove replacement, or run Prometheus 3',
  };
}

/** Which label names Prometheus takes in a rule: any, legacy names where it writes, or legacy names throughout. */
export type NameScheme = 'any' | 'legacy-targets' | 'legacy';

/** Why Prometheus refuses a rule that the operator lets through, if it does. */
export function relabelingRefusal(rule: Relabeling, names: NameScheme): { text: string; fix: string } | undefined {
  const { regex, sourceLabels = [], targetLabel, replacement } = rule;
  const action = actionOf(rule);
  if (regex && EQUAL.includes(action)) return { text: `action ${action} has a regex`, fix: 'remove the regex' };

  const source = sourceLabels.find((name) => !name || (names === 'legacy' && !LEGACY_LABEL_NAME.test(name)));
  const written = action === 'labelmap' ? replacement : action === 'keep' || action === 'drop' ? '' : targetLabel;
  const isBadTarget = names !== 'any' && !!written && !LEGACY_LABEL_NAME.test(withoutGroups(written));
  if (source === undefined && !isBadTarget) return undefined;
  return { text: `"${source ?? written}" is not a label name`, fix: "use only letters, digits and '_'" };
}

function withoutGroups(template: string): string {
  return template.replace(/\$(?:\{\w+\}|\w+)/g, '_');
}
