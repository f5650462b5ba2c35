import { rulesOf } from '../../results/outcome';

export const RULES = rulesOf('select', {
  'monitor-not-selected':
    'No collector reads this kind of monitor or selects it. The finding is also raised if you named a collector for the monitor in cdk8s, and that collector does not select it.',
  'namespace-not-watched':
    "The operator's flags, such as `--namespaces`, exclude the monitor's namespace. The checker can see this only if the operator's Deployment is in the input.",
  'collector-not-managed':
    'The flags of every Prometheus operator in the input exclude this Prometheus object, so no operator runs it.',
  'job-missing':
    "In a live cluster, the collector's configuration has no job for the monitor, and the objects do not show why.",
  'collector-not-running':
    "In a live cluster, none of the collector's pods is running. This is a warning if only one shard is affected, or if no pod was found at all.",
  'collector-not-found':
    'The input has a collector of the stack that you named, but under another release or namespace than you gave. This is always a warning.',
});
