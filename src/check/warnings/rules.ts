/** Warnings that belong to no hop. */
import { rule } from '../results/outcome';

export const noMonitors = rule(
  'no-monitors',
  undefined,
  'The input has no monitor endpoint, so nothing was checked.',
  (v: { objects: number; unfollowed: string[]; hasAnnotations: boolean }) => {
    const none = `no monitor with an endpoint is among the ${v.objects} objects read, so no scrape was checked`;
    if (v.unfollowed.length) {
      return [
        `${none}; the input's ${v.unfollowed.join(' and ')} objects are not followed`,
        "check those on the collector's own page of targets",
      ];
    }
    const fix = "turn on the chart's monitor, or add the files that hold it";
    return [
      none,
      v.hasAnnotations ? `to follow its prometheus.io annotations, pass a --collector that reads them; or ${fix}` : fix,
    ];
  },
);

export const unscrapedWorkload = rule(
  'unscraped-workload',
  undefined,
  'A workload is told to serve metrics, and no monitor reaches it.',
  (v: { container: string; port: number; setting: string; isAnnotated: boolean; fix: string }) => [
    `container ${v.container} serves metrics on ${v.port} (${v.setting}), but no monitor in the input reaches it${v.isAnnotated ? ', and its prometheus.io annotations have no effect' : ''}`,
    v.fix,
  ],
);

export const annotationsNotRead = rule(
  'annotations-not-read',
  undefined,
  'Only `prometheus.io` annotations ask for a scrape, and the known collectors ignore them, or they are misplaced or misspelt.',
  (v: { text: string; fix: string }) => [`${v.text}, and no monitor in the input reaches these pods`, v.fix],
);

export const duplicateScrape = rule(
  'duplicate-scrape',
  undefined,
  'One collector stores the same series twice: through two monitors, endpoints or Services, or once for each container. Each monitor gets one finding at most.',
  (v: {
    collector: string;
    target: string;
    others: number;
    first: string;
    second: string;
    isPerContainer: boolean;
  }) => [
    `${v.collector} stores the series of ${v.target} twice: through ${v.first} and through ${v.second}${v.others ? `; so it does for ${v.others} more of this monitor's targets` : ''}`,
    v.isPerContainer
      ? "name one container's port in the endpoint, or keep one container by relabeling"
      : 'remove one, narrow its selector, or give each a collector of its own',
  ],
);

export const noSeriesKept = rule(
  'no-series-kept',
  undefined,
  'Metric relabeling drops every series, so the target is up and nothing is stored.',
  (v: { rule: string; isOfDiscovery: boolean }) => [
    `${v.rule} leaves no series`,
    v.isOfDiscovery
      ? 'move the rule to relabelings; a series has none of the labels of discovery'
      : 'correct or remove the rule; a series must pass every rule, and a regex must match the whole value',
  ],
);

export const podsLeftOut = rule(
  'pods-left-out',
  undefined,
  'Relabeling keeps only some of the pods that serve the metrics, and no other monitor reaches the rest.',
  (v: { rule: string; workload: string; isSome: boolean }) => [
    `${v.rule} leaves out ${v.isSome ? 'some' : 'the'} pods of ${v.workload}, and nothing else scrapes them`,
    'remove the rule, or suppress this warning if the other pods are enough',
  ],
);

export const labelNotFound = rule(
  'label-not-found',
  undefined,
  'A `jobLabel` names no label of the Services or pods, `targetLabels` and `podTargetLabels` are mixed up, or `targetLabels` names a label that a Service of the constructs lacks.',
  (v: { field: string; label: string; holder: string; effect: string; fix: string }) => [
    `${v.field} names the label ${v.label}, which ${v.holder} does not have, so ${v.effect}`,
    v.fix,
  ],
);

export const ruleNotSelected = rule(
  'rule-not-selected',
  undefined,
  'No known collector reads or selects an object of rules, so its alerts never fire.',
  (v: { text: string; fix: string }) => [v.text, v.fix],
);

export const jobMismatch = rule(
  'job-mismatch',
  undefined,
  'A rule asks for a `job` that no scrape in the input gives, and that is a near miss of one that some scrape does.',
  (v: { asked: string; job: string; monitor: string }) => [
    `the expression asks for job "${v.asked}", which no scrape in the input gives; that of ${v.monitor} is "${v.job}"`,
    `write job="${v.job}"`,
  ],
);

export const trafficCutOff = rule(
  'traffic-cut-off',
  undefined,
  'The only NetworkPolicies on some pods are for their metrics, and so close a webhook, a Service or an Ingress.',
  (v: { what: string; port: number; isShared: boolean }) =>
    v.isShared
      ? [
          `this policy admits only collectors to port ${v.port}, which cuts off ${v.what}`,
          'serve the metrics on a port of their own, or add a policy that admits the other clients',
        ]
      : [
          `this policy isolates the pods, and none opens port ${v.port}, which cuts off ${v.what}`,
          `add a rule for port ${v.port}; a MetricsNetworkPolicy does with OtherPorts.OPEN`,
        ],
);

export const ambiguousField = rule(
  'ambiguous-field',
  undefined,
  'A YAML merge key gives kubectl and Kustomize different objects. The scrapes that may depend on it are `unknown`.',
  (v: { field: string }) => [
    `${v.field} is set before a merge key that sets it too; kubectl takes the merged value, and Kustomize the other`,
    'move << to the top of its map',
  ],
);

export const namespaceOverwritten = rule(
  'namespace-overwritten',
  undefined,
  "The series' own `namespace` label is replaced by the target's or the monitor's.",
  (v: { collector?: string }) =>
    v.collector
      ? [
          `${v.collector} overrides the namespace label, so the series' own is lost or stored as exported_namespace`,
          'use a collector that honours labels, or query exported_namespace',
        ]
      : [
          "honorLabels is off, so the series' own namespace label is stored as exported_namespace",
          'set honorLabels: true',
        ],
);

export const tokenExposed = rule(
  'token-exposed',
  undefined,
  "A scrape sends the collector's own token over plain HTTP, or to unverified servers in other namespaces.",
  (v: { namespace?: string }) => [
    v.namespace
      ? `this endpoint sends the collector's own token to pods in ${v.namespace} without verifying them, and they can use all its rights`
      : "this endpoint sends the collector's own token over plain HTTP, where anyone on the way can take it",
    v.namespace
      ? 'verify the server with a CA, or send the token of an account that can only read the metrics'
      : 'remove the token if the server needs none, or scrape over HTTPS',
  ],
);

export const tenantToken = rule(
  'tenant-token',
  undefined,
  "A token that reads the whole endpoint sits in a tenant's namespace.",
  (v: { holder: string; namespace: string }) => [
    `this monitor keeps only the series of ${v.namespace}, but ${v.holder} is in that namespace and can read every tenant's`,
    'keep the monitor, its credentials and the collector in namespaces that only admins control',
  ],
);

export const webhookCertificateMissing = rule(
  'webhook-certificate-missing',
  undefined,
  'Nothing mounts a certificate for the webhook of Kueue, which does not start without one.',
  (v: { directory: string; isManaged: boolean }) =>
    v.isManaged
      ? [
          `the manager waits for its webhook certificate to appear in ${v.directory}, and no Secret is mounted there`,
          'mount the Secret that internalCertManagement fills',
        ]
      : [
          `internalCertManagement is off, so the manager also needs a webhook certificate, and none is mounted at ${v.directory}`,
          'mount one there; without it the manager exits',
        ],
);

export const conflictingObjects = rule(
  'conflicting-objects',
  undefined,
  'An object is given twice with different contents. The last one counts, as it does on apply.',
  (v: { other?: string }) => [
    `this object is also given${v.other ? ` in ${v.other}` : ''} with other contents, and this one replaces that`,
    'remove or rename one of them',
  ],
);

export const invalidAnnotation = rule(
  'invalid-annotation',
  undefined,
  'An annotation of this tool cannot be read, and is ignored.',
  (v: { key: string; text: string }) => [`annotation ${v.key} is ignored: ${v.text}`, 'correct or remove it'],
);

export const unusedSuppression = rule(
  'unused-suppression',
  undefined,
  'A suppression in the config file matches no finding.',
  (v: { rule: string; object?: string; foundOn?: string }) => [
    `no finding of ${v.rule} is on ${v.object ?? 'the input as a whole'}${v.foundOn ? `, though one is on ${v.foundOn}` : ''}`,
    'remove the suppression, or name the object as the finding does',
  ],
);

export const unusedDialect = rule(
  'unused-dialect',
  undefined,
  'A dialect in the config file is for a workload or container that the input lacks.',
  (v: { object: string; container?: string }) => [
    `the input has no workload ${v.object}${v.container ? ` that runs a container ${v.container}` : ''}`,
    'remove the dialect, or name the workload as the report does',
  ],
);
