import { rulesOf } from '../../results/outcome';

export const RULES = rulesOf('match', {
  'selector-mismatch': "The monitor's selector matches no Service, or no pods.",
  'namespace-mismatch': 'What the monitor selects is in a namespace where it does not look.',
  'service-without-pods': 'The Service selects no pods, or has no selector and no endpoints.',
  'invalid-object':
    'The API server refuses an object other than a monitor. An error if a scrape leads to it; otherwise a warning, and the object counts as absent.',
  'no-replicas': 'Every workload that the monitor reaches is scaled to zero. Always a warning.',
});
