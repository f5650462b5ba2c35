import { rulesOf } from '../../results/outcome';

export const RULES = rulesOf('port', {
  'port-not-found':
    'No selected Service or pod has the port that the endpoint names, or a static target names a port that its Service does not have.',
  'target-port-not-found': "The Service's `targetPort` is a name that no container port of its pods has.",
});
