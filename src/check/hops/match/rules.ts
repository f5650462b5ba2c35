import { rulesOf } from '../../results/outcome';

export const RULES = rulesOf('match', {
  'selector-mismatch':
    "The monitor's selector matches no Service, or no pod for a kind that selects pods. In partial input, this is an error only if an object nearly matches.",
  'namespace-mismatch':
    "The monitor's selector matches a Service or pods only in a namespace that the monitor does not search.",
  'service-without-pods':
    'The monitor selects a Service whose selector matches no pods, or that has neither a selector nor endpoints.',
  'invalid-object':
    'The API server refuses an object other than a monitor, such as a Service or a Deployment. This is an error if a scrape leads to the object; otherwise it is a warning, and the checker treats the object as absent.',
  'no-replicas': 'Every workload that the monitor reaches is scaled to zero. This is always a warning.',
});
