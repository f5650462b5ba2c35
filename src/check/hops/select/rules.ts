import { rulesOf } from '../../results/outcome';

export const RULES = rulesOf('select', {
  'monitor-not-selected':
    'No collector selects the monitor or reads monitors of its kind, or a collector that the constructs wrote the monitor for does not select it.',
  'namespace-not-watched':
    "The operator's flags, such as `--namespaces`, exclude the monitor's namespace. The checker can see this only if the operator's Deployment is in the input.",
  'collector-not-managed':
    'No operator in the input reconciles the Prometheus object, because their namespace flags, instance selectors or controller ids exclude it.',
  'job-missing':
    "In a live cluster, the collector's configuration has no job for the monitor, and the objects do not show why.",
  'collector-not-running':
    "In a live cluster, none of the collector's pods is running. This is a warning if only one shard is affected, or if no pod was found at all.",
  'collector-not-found':
    "A preset describes a collector that is not in the input, while a similar collector is, so the preset's release or namespace is probably wrong. This is always a warning.",
});
