import type { Cluster } from '../../cluster/cluster';
import type { Place } from '../../cluster/place';
import type { Outcome } from '../results/outcome';
import { lacking, SETTLE, unknown } from '../results/outcome';
import type { Problem } from '../results/rule';

/** For a right that RBAC does not give. Unless `isDenied`, a binding in the input may give it after all. */
export function notGranted(cluster: Cluster, isDenied: boolean, problem: Problem, at: Place): Outcome {
  if (isDenied) return lacking(cluster.isComplete, problem, at);
  return unknown(problem.message, cluster.hasUnplaced ? SETTLE.namespace : undefined);
}
