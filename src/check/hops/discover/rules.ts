import { rulesOf } from '../../results/outcome';

export const RULES = rulesOf('discover', {
  'discovery-forbidden': "The collector may not list what it needs in the target's namespace.",
  'collector-token-missing': 'The collector has no ServiceAccount token, so it can discover nothing.',
  'no-targets': 'In a live cluster, the collector has the job and no target for it, and no object shows why.',
  'watch-forbidden':
    'The collector may list but not watch, so it finds targets late and logs errors. Always a warning.',
});
