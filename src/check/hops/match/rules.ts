import { rule } from '../../results/outcome';

interface Miss {
  selector: string;
  /** What the selector would select, and where. */
  sought: string;
  nearest?: { id: string; has: string; unmet: string; hint: string; isNearMiss: boolean };
}

function missed({ selector, sought, nearest }: Miss, fix: string): [string, string] {
  const hint = nearest ? `; the nearest is ${nearest.id}, which has ${nearest.has}` : '';
  // An object that is the nearest and no near miss may be something else altogether.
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
