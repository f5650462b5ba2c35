/** Labels and annotations that are stored in users' clusters. None may ever be renamed. */
export const LABELS = {
  /** On a metrics Service: its own name, so that a monitor selects it and no other. */
  service: 'cdk8s-scrape/service',
  /** On a tenant's monitor, rules and dashboard: the tenant's namespaces. */
  tenant: 'cdk8s-scrape/tenant',
} as const;

/** On a tenant's series, so that two tenants' `up` differ within one collector. */
export const TENANT_LABEL = 'scrape_tenant';

export const ANNOTATIONS = {
  /** On a monitor, rules or a dashboard: the collectors that it was written for, as a JSON list. */
  collectors: 'cdk8s-scrape/collectors',
  /** On a workload: a dialect's name, or a JSON list with one statement for each endpoint. */
  dialect: 'cdk8s-scrape/dialect',
  /** On an adopted object with no namespace, or on its monitor: the namespace that the object will be applied to. */
  namespace: 'cdk8s-scrape/namespace',
  /** On a Service, monitor or dashboard: says that someone else deploys what it selects, or its Grafana. */
  external: 'cdk8s-scrape/external',
  /** On a monitor: what its targets serve, as a JSON list, for workloads that we may not annotate. */
  serves: 'cdk8s-scrape/serves',
  /** On a monitor: the reason why its scrapes may be `unknown`. */
  acceptUnknown: 'cdk8s-scrape/accept-unknown',
  /** On a monitor: as `acceptUnknown`, but only for a scrape that is known to reach its target. */
  acceptUnknownTarget: 'cdk8s-scrape/accept-unknown-target',
  /** On pods: a hash of their config file, so that they roll when it changes. */
  configHash: 'cdk8s-scrape/config-hash',
  /** On an object that `fix --annotate` has changed or made: a line for each change. */
  mended: 'cdk8s-scrape/mended',
  /** The start of a key that ends in a rule's id. The value is the reason to suppress that rule. */
  suppressPrefix: 'suppress.cdk8s-scrape/',
} as const;
