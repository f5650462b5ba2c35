import { selectorsIn } from '../../prometheus/promql';
import type { RuleKind, WrittenRule } from '../rule-kind';

const SCOPE_LABELS = ['project_id', 'location', 'cluster', 'namespace'];

/** GoogleCloudPlatform/prometheus-engine, pkg/operator/apis/monitoring/v1/rules_config.go. */
export const googleRulesKind: RuleKind = {
  kind: 'Rules',
  group: 'monitoring.googleapis.com',
  version: 'v1',
  plural: 'rules',
  staysInNamespace: true,
  refusalOf,
};

function refusalOf(rule: WrittenRule, namespace: string | undefined): string | undefined {
  const name = rule.alert ?? rule.record;
  if (rule.keep_firing_for) return `Google's Rules cannot hold the keepFiringFor of ${name}; remove it`;
  const label = SCOPE_LABELS.find((one) => rule.labels?.[one] !== undefined);
  if (label) return `${name} has the label ${label}, which Google's Rules set themselves; remove or rename it`;
  const other = selectorsIn(rule.expr)
    .flat()
    .find(
      ({ label, operator, value }) => label === 'namespace' && (operator !== '=' || value !== (namespace ?? value)),
    );
  return (
    other &&
    `${name} asks for namespace${other.operator}"${other.value}", and Google's Rules see their own namespace alone; remove that matcher`
  );
}
