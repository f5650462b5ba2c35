import { rulesOf } from '../../results/outcome';

export const RULES = rulesOf('match', {
  'address-invalid':
    "A static target or a prober's address is not of the form `host:port`, for example because it includes a scheme or a path.",
  'host-not-found':
    'A static target or a prober has a cluster DNS name that the collector cannot resolve. This is a warning if the name may belong to something outside the input.',
});
