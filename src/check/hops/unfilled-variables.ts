/** A fault that rests on a variable may be gone once a tool such as Flux has filled the variable in. */

import type { Kind } from '../../cluster/object-kinds';
import { variableAt } from '../../cluster/place';
import { variableIn } from '../../kube/variables';
import { cached, gather } from '../../util/collections';
import { type Outcome, unknown } from '../results/outcome';
import type { Hop } from '../results/report';
import type { ClusterIndex } from '../scrape/cluster-index';

/** In these, a shell or the program itself expands variables, and the readers of containers know which. */
const READ_BY_THE_POD: readonly unknown[] = ['command', 'args', 'env', 'data'];

/** The same outcome, or `unknown` if its problem may come from a variable. */
export function unlessUnfilled(index: ClusterIndex, hop: Hop, outcome: Outcome): Outcome {
  const { problem, at, assumptions, meantFor } = outcome;
  if (!problem || !at || outcome.status === 'pass') return outcome;
  if (at.path.some((step) => READ_BY_THE_POD.includes(step))) return outcome;
  const variable = variableAt(at) ?? variableIn(problem.message) ?? variableInSought(index, hop, problem.message);
  if (!variable) return outcome;
  const reason = `this depends on ${variable}, which is not filled in`;
  return { ...unknown(reason, 'check the manifests after their variables are filled in'), assumptions, meantFor };
}

/** A hop that finds nothing has no field to blame. What it sought may be there under a variable. */
function variableInSought(index: ClusterIndex, hop: Hop, message: string): string | undefined {
  const variables = () => cached(byIndex, index, () => variablesIn(index));
  if (hop === 'match') return [...variables().inLabels].find(([key]) => message.includes(key))?.[1];
  if (hop === 'network') return variables().inPolicies;
  return hop === 'discover' || hop === 'auth' ? variables().inBindings : undefined;
}

const byIndex = new WeakMap<ClusterIndex, ReturnType<typeof variablesIn>>();

function variablesIn({ cluster, workloads }: ClusterIndex) {
  const labels = gather([...cluster.all('Service'), ...workloads], (one) => Object.entries(one.labels));
  const inObjects = (...kinds: Kind[]) =>
    variableIn(cluster.all(...kinds).map(({ namespace, body }) => [namespace, body]));
  return {
    inLabels: new Map(labels.filter(([, value]) => variableIn(value)).map(([key, value]) => [key, variableIn(value)])),
    inBindings: inObjects('RoleBinding', 'ClusterRoleBinding'),
    inPolicies: inObjects('NetworkPolicy'),
  };
}
