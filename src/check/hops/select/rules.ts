import { rule } from '../../results/outcome';

export const monitorNotSelected = rule(
  'monitor-not-selected',
  'select',
  'No collector reads that kind or selects the monitor, or one that it was written for does not.',
  (v: { text: string; fix: string }) => [v.text, v.fix],
);

export const namespaceNotWatched = rule(
  'namespace-not-watched',
  'select',
  "The operator's Deployment is in the input, and its flags leave out the monitor's namespace.",
  (v: { namespace: string; isDenied: boolean }) => [
    `the operator does not watch namespace ${v.namespace}, so it never sees the monitors there`,
    v.isDenied ? `remove ${v.namespace} from --deny-namespaces` : `add ${v.namespace} to --namespaces`,
  ],
);

export const collectorNotManaged = rule(
  'collector-not-managed',
  'select',
  'The input has an operator, and the flags of each one leave out the Prometheus object.',
  (v: { collector: string }) => [
    `this operator does not reconcile ${v.collector}, and no other in the input does`,
    'make its namespace flags, --prometheus-instance-selector and --controller-id cover that object',
  ],
);

export const collectorNotFound = rule(
  'collector-not-found',
  'select',
  'A preset describes a collector that is not in the input, beside a similar one that is. Always a warning.',
  (v: { collector: string; found: string }) => [
    `the monitor is meant for ${v.collector}, but the input has ${v.found} instead`,
    "give the preset that one's release and namespace",
  ],
);
