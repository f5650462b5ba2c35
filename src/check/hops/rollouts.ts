/** In a live cluster, a fault may affect only the old pods of a rollout, which no change to the manifests fixes. */

import { oldReplicaSetOf } from '../../cluster/workloads';
import { gather } from '../../util/collections';
import { type Outcome, type Step, withOutcomes } from '../results/outcome';
import type { ClusterIndex } from '../scrape/cluster-index';
import type { Target } from '../scrape/target';

interface Steps {
  readonly target: Target;
  readonly steps: readonly Step[];
}

/** Rewords each problem that only an old revision has, so that it names the old ReplicaSet. */
export function namingOldPods<T extends Steps>({ cluster }: ClusterIndex, targets: readonly T[]): T[] {
  const oldOf = ({ target }: T) => oldReplicaSetOf(cluster, target.discovered.workload);
  const keyOf = ({ problem, at }: Outcome) => `${at?.entry.id} ${problem?.message}`;
  const ofCurrent = new Set(
    gather(targets, (one) => (oldOf(one) ? [] : one.steps.map(([, outcome]) => keyOf(outcome)))),
  );
  return targets.map((one) => {
    const old = oldOf(one);
    if (!old) return one;
    const choices = `wait for the rollout of ${one.target.discovered.workload.id} to finish; if it is stuck, find out why the new pods are not ready`;
    return withOutcomes(one, (outcome) => {
      if (!outcome.problem || ofCurrent.has(keyOf(outcome))) return outcome;
      const message = `in the old ${old.id}, ${outcome.problem.message}`;
      return { ...outcome, problem: { ...outcome.problem, message, choices, remedies: [] } };
    });
  });
}
