import { rulesOf } from '../../results/outcome';

export const RULES = rulesOf('port', {
  'port-not-found':
    'No selected Service or pod has the port that the endpoint names, or a Service lacks the port of an address.',
  'target-port-not-found': "The Service's named `targetPort` is not declared on its pods.",
});
