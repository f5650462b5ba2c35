/** One kind of object that holds alerting and recording rules, in `spec.groups`. */
export interface RuleKind {
  readonly kind: string;
  readonly group: string;
  readonly version: string;
  readonly plural: string;
  /** Whether its queries see only the series of its own namespace. */
  readonly staysInNamespace?: boolean;
  /** Whether its expressions are MetricsQL, which allows more than PromQL. */
  readonly takesMetricsQl?: boolean;
  /** If the kind does not support the rule, this says why and what to do. */
  refusalOf?(rule: WrittenRule, namespace: string | undefined): string | undefined;
}

/** A rule with Prometheus's own field names. */
export interface WrittenRule {
  readonly alert?: string;
  readonly record?: string;
  readonly expr: string;
  readonly for?: string;
  readonly keep_firing_for?: string;
  readonly labels?: Record<string, string>;
  readonly annotations?: Record<string, string>;
}
