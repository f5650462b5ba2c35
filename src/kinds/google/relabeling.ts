/** Google's limits on metric relabeling: manifests/operator.yaml, and pkg/operator/apis/monitoring/v1/pod_config.go. */

import { Regex } from '../../prometheus/regex';
import { actionOf, type RelabelRule, regexOf } from '../../prometheus/relabel';
import { type RuleFault, relabelingDefect } from '../../prometheus/relabel-defects';

const OF_RESOURCE = ['project_id', 'location', 'cluster', 'namespace', 'instance', '__address__'];
/** What the admission policy guards, and what the operator does. */
const GUARDED = [...OF_RESOURCE, 'top_level_controller', 'top_level_controller_type'];
const KEPT = [...OF_RESOURCE, 'job'];

export function isProtected(label: string): boolean {
  return GUARDED.includes(label) || KEPT.includes(label);
}

/** The policy searches each name for the regex, whatever the action and whichever labels the rule reads. */
export function refusedRule({ action, regex, targetLabel = '' }: RelabelRule): RuleFault | undefined {
  if (isProtected(targetLabel))
    return { text: `Google sets the label ${targetLabel} itself`, fix: 'write another label' };
  if (regex === undefined)
    return action === 'labeldrop' ? { text: 'action labeldrop has no regex', fix: 'give it one' } : undefined;
  const { error } = Regex.of(regex);
  if (error) return { text: `regex "${regex}" is not valid RE2 (${error})`, fix: 'correct it' };
  const label = GUARDED.find((name) => Regex.of(`.*(?:${regex}).*`).test(name));
  if (!label) return undefined;
  return {
    text: `regex "${regex}" is found in the name of the protected label ${label}`,
    fix: 'leave the regex out if it matches everything, or else narrow it or anchor it with ^ and $',
  };
}

export function unloadableRule(rule: RelabelRule): RuleFault | undefined {
  const action = actionOf(rule);
  if (/case$|equal$/.test(action)) return { text: `Google has no action ${action}`, fix: 'remove this rule' };
  const isDropped = (label: string) => regexOf(rule).test(label) === (action === 'labeldrop');
  const lost = action.startsWith('label') && KEPT.find(isDropped);
  if (lost)
    return { text: `it would drop the protected label ${lost}`, fix: 'use labeldrop, with the names of other labels' };
  return relabelingDefect(rule);
}

/** An empty value is left out of the configuration, so the default applies. */
export function misreadRule({ replacement, separator, sourceLabels = [] }: RelabelRule): RuleFault | undefined {
  if (replacement === '' && sourceLabels.length)
    return { text: 'Google reads an empty replacement as $1', fix: 'use labeldrop' };
  if (separator !== '' || sourceLabels.length < 2) return undefined;
  return { text: 'Google reads an empty separator as ";"', fix: 'remove separator, and allow for ";" in the regex' };
}
