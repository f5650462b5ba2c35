/** Rules of the hops that find the targets. */
import { rule } from './rule';

interface Miss {
  selector: string;
  /** What it would select, and where. */
  sought: string;
  nearest?: { id: string; has: string; unmet: string; hint: string; isNearMiss: boolean };
}

function missed({ selector, sought, nearest }: Miss, fix: string): [string, string] {
  const hint = nearest ? `; the nearest is ${nearest.id}, which has ${nearest.has}` : '';
  // What is only the nearest may be something else altogether.
  const choices = nearest?.isNearMiss
    ? `make ${nearest.unmet} agree with the labels of ${nearest.id}${nearest.hint}`
    : fix;
  return [`selector ${selector} matches no ${sought}${hint}`, choices];
}

export const selectorMismatch = rule(
  'selector-mismatch',
  'match',
  "The monitor's selector matches no Service, or no pods.",
  (v: Miss) => missed(v, 'correct the selector, or deploy what it selects'),
);

export const namespaceMismatch = rule(
  'namespace-mismatch',
  'match',
  'What the monitor selects is in a namespace where it does not look.',
  (v: { found: string; namespace: string; searched: string; ignoredBy?: string; wayOut?: string }) => [
    `the selector matches ${v.found}, but the monitor looks in ${v.searched} only${v.ignoredBy ? `, because ${v.ignoredBy} ignores namespaceSelector` : ''}`,
    v.ignoredBy
      ? `move the monitor to ${v.namespace}`
      : (v.wayOut ?? `add ${v.namespace} to namespaceSelector.matchNames, or move the monitor there`),
  ],
);

export const serviceWithoutPods = rule(
  'service-without-pods',
  'match',
  'The Service selects no pods, or has no selector and no endpoints.',
  (v: Miss | { reason: string }) =>
    'reason' in v
      ? [
          `the Service ${v.reason}, so it has no endpoints`,
          'give it a selector that matches the pods, and the type ClusterIP',
        ]
      : missed(v, 'correct the selector, or deploy the pods'),
);

export const invalidObject = rule(
  'invalid-object',
  'match',
  'The API server refuses an object other than a monitor. An error if a scrape leads to it; otherwise a warning, and the object counts as absent.',
  (v: { field: string; text: string }) => [
    `${v.field} ${v.text}, so the API server refuses the object`,
    `correct ${v.field}`,
  ],
);

export const noReplicas = rule(
  'no-replicas',
  'match',
  'Every workload that the monitor reaches is scaled to zero. Always a warning.',
  (_: undefined) => [
    'replicas is 0, so there is nothing to scrape',
    'scale it up, or suppress this rule if it scales from zero',
  ],
);

export const portNotFound = rule(
  'port-not-found',
  'port',
  'No selected Service or pod has the port that the endpoint names.',
  (v: { field: string; value: string | number; holder: string; ports: string; fix: string }) => [
    `the endpoint asks for ${v.field} ${v.value}, but ${v.holder} has ${v.ports || 'no ports'}`,
    v.fix,
  ],
);

export const targetPortNotFound = rule(
  'target-port-not-found',
  'port',
  "The Service's named `targetPort` is not declared on its pods.",
  ({ protocol = 'TCP', ...v }: { name: string; protocol?: string; workload: string; ports: string }) => [
    `targetPort "${v.name}" is not a ${protocol === 'TCP' ? '' : `${protocol} `}container port of ${v.workload}, which has ${v.ports || 'no ports'}`,
    protocol === 'TCP'
      ? `declare a container port named ${v.name}, or set targetPort to the number that serves metrics`
      : 'give this port the protocol TCP, or scrape another',
  ],
);

export const relabelDropsTarget = rule(
  'relabel-drops-target',
  'relabel',
  'Relabeling drops every target, or leaves it no valid URL, interval or timeout.',
  (v: { text: string }) => [
    `${v.text}, so no target is left`,
    'correct or remove the rule; a regex must match the whole value',
  ],
);

export const limitTooLow = rule(
  'limit-too-low',
  'relabel',
  "A limit that the monitor has or inherits is below the number of targets, the targets' own labels, or what any Go program exports. The last is a warning for a program that is not known.",
  (v: { field: string; limit: string | number; need: string }) => [
    `${v.field} is ${v.limit}, but ${v.need}, and passing a limit fails the whole scrape`,
    `raise ${v.field}`,
  ],
);

export const seriesNameDropped = rule(
  'series-name-dropped',
  'relabel',
  'Metric relabeling deletes `__name__`, which fails every scrape.',
  (v: { rule: string }) => [
    `${v.rule} deletes __name__, and Prometheus fails a scrape that has a series with no name`,
    'change the regex so that __name__ stays',
  ],
);
