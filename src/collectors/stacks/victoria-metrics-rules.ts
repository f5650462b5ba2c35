/** A relabeling rule as VictoriaMetrics' objects write it. */

import { stringMap, strings } from '../../kube/core-shapes';
import * as operator from '../../prometheus/operator/fields.generated';
import { actionOf, type RelabelRule } from '../../prometheus/relabel';
import { ACTIONS } from '../../prometheus/rule-flaws';
import { compact } from '../../util/collections';
import type { Shaped } from '../../util/shape';

export const vmRule = {
  ...operator.relabelConfig,
  action: 'string',
  if: 'any',
  labels: stringMap,
  match: 'string',
  regex: 'any',
  source_labels: strings,
  target_label: 'string',
} as const;

export function readVmRule(given: Shaped<typeof vmRule>): RelabelRule {
  const { action, regex, separator, modulus, replacement } = given;
  const rule = compact({
    action,
    sourceLabels: given.sourceLabels?.length ? given.sourceLabels : (given.source_labels ?? given.sourceLabels),
    targetLabel: given.targetLabel || given.target_label,
    regex: regex === undefined ? undefined : [regex].flat().join('|'),
    separator,
    modulus,
    replacement,
  });
  return given.if || !ACTIONS.includes(actionOf(rule)) ? { ...rule, isForeign: true } : rule;
}
