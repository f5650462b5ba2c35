import { rulesOf } from '../../results/outcome';

export const RULES = rulesOf('match', {
  'address-invalid': 'An address is no host and port, as when it has a scheme or a path.',
  'host-not-found':
    "An address or a prober has a name in the cluster's DNS that the collector cannot resolve. It is a warning where something outside the input may answer to the name.",
});
