/** One kind of object that holds alerting and recording rules, in `spec.groups`. */
export interface RuleKind {
  readonly kind: string;
  readonly group: string;
  readonly version: string;
  readonly plural: string;
  /** Whether its queries see the series of its own namespace alone. */
  readonly staysInNamespace?: boolean;
  /** Why it cannot hold a rule, and what to do. */
  refusalOf?(rule: WrittenRule, namespace: string | undefined): string | undefined;
}

/** A rule in Prometheus's own spelling. */
export interface WrittenRule {
  readonly alert?: string;
  readonly record?: string;
  readonly expr: string;
  readonly for?: string;
  readonly keep_firing_for?: string;
  readonly labels?: Record<string, string>;
  readonly annotations?: Record<string, string>;
}

export const prometheusRuleKind: RuleKind = {
  kind: 'PrometheusRule',
  group: 'monitoring.coreos.com',
  version: 'v1',
  plural: 'prometheusrules',
};
