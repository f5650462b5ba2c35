import { rulesOf } from '../../results/outcome';

export const RULES = rulesOf('discover', {
  'discovery-forbidden':
    "RBAC does not allow the collector to list the objects that service discovery needs, such as Services, Endpoints and pods, in the target's namespace.",
  'collector-token-missing':
    "The collector's pod has no ServiceAccount token, so it cannot ask the API server for targets.",
  'no-targets':
    "In a live cluster, the collector has the monitor's job but no target for it, and the objects do not show why.",
  'watch-forbidden':
    'RBAC allows the collector to list its targets but not to watch them, so it finds new targets late and logs errors. This is always a warning.',
});
