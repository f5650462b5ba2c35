import { rulesOf } from '../../results/outcome';

export const RULES = rulesOf('select', {
  'monitor-not-selected':
    'No collector reads that kind or selects the monitor, or one that it was written for does not.',
  'namespace-not-watched':
    "The operator's Deployment is in the input, and its flags leave out the monitor's namespace.",
  'collector-not-managed': 'The input has an operator, and the flags of each one leave out the Prometheus object.',
  'job-missing': "In a live cluster, the collector's configuration lacks the job, and no object shows why.",
  'collector-not-running':
    'In a live cluster, no pod of the collector runs. It is a warning where that is so of one shard, or where no pod was found.',
  'collector-not-found':
    'A preset describes a collector that is not in the input, beside a similar one that is. Always a warning.',
});
