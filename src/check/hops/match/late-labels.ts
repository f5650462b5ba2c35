/** Labels that no template shows, because a pod gets them when it is made or while it runs. */

import { showAccount } from '../../../cluster/cluster';
import type { Workload } from '../../../cluster/workloads';
import { sanitizeLabelName } from '../../../kube/names';
import type { Account } from '../../../kube/rbac';
import { meets, type Requirement, requirementsOf } from '../../../kube/selector';
import { append, gather, own } from '../../../util/collections';
import { type Outcome, type Problem, unknown } from '../../results/outcome';
import { type ClusterIndex, perIndex, perReach } from '../../scrape/cluster-index';
import type { ScrapeContext } from '../../scrape/scrape-context';
import { isMisspelt } from './near-miss';

/** Labels that controllers, mesh injectors and the API server add. A StatefulSet's ordinal labels are known already. */
const ADDED_BY_CLUSTER =
  /^((rollouts-)?pod-template-(hash|generation)|controller-revision-hash|controller-uid)$|^(batch\.kubernetes|topology\.kubernetes|(security|service)\.istio|linkerd)\.io\//;

/** Matches the key or value of a label that says what a pod is doing at the moment, as those of Vault and Patroni do. */
const NAMES_STATE = /role|leader|master|primary|active|standby|sealed|initiali[sz]ed|state\b|status/i;

function mayLabel({ cluster }: ClusterIndex, account: Account, namespace?: string, name?: string): boolean {
  const allows = (verb: string) => cluster.rbac.allows(account, { verb, resource: 'pods', namespace, name });
  return allows('patch') !== false || allows('update') !== false;
}

/** For each namespace, an account that may label the pods there. Under `undefined` is one that may do so everywhere. */
const labelersOf = perIndex((index) => {
  const labelers = new Map<string | undefined, Account>();
  for (const binding of index.cluster.all('RoleBinding', 'ClusterRoleBinding')) {
    const scope = binding.kind === 'RoleBinding' ? binding.namespace : undefined;
    for (const { kind, name = '', namespace = binding.namespace } of binding.body.subjects ?? []) {
      const account = { namespace, name };
      if (kind === 'ServiceAccount' && !labelers.has(scope) && mayLabel(index, account, scope))
        labelers.set(scope, account);
    }
  }
  return labelers;
});

/** Names who may change the labels of a workload's running pods. */
function labelerOf(index: ClusterIndex, { entry, account, namespace, podName }: Workload): string | undefined {
  if (entry.kind === 'Rollout') return 'Argo Rollouts';
  if (mayLabel(index, account, namespace, podName)) return showAccount(account);
  const other = labelersOf(index).get(namespace) ?? labelersOf(index).get(undefined);
  return other && showAccount(other);
}

interface LateLabels {
  /** A clause that names the labels, and who may set them. */
  readonly text: string;
  /** Whether the labels look like ones that are set late. Any other may as well have been forgotten. */
  readonly isLikely: boolean;
}

/** How a workload's pods may come to meet a selector that their template does not. */
export function lateLabelsOf(
  index: ClusterIndex,
  workload: Workload,
  selector: readonly Requirement[],
): LateLabels | undefined {
  const { id, labels } = workload;
  const unmet = selector.filter((one) => !meets(one, labels));
  const isAbsent = ({ key }: Requirement) => own(labels, key) === undefined;
  const patched = unmet.filter((one) => !isAbsent(one) || !ADDED_BY_CLUSTER.test(one.key));
  if (!unmet.length || patched.some((one) => isMisspelt(one, labels))) return undefined;
  const isLikely = patched.every(
    ({ key, values }) => NAMES_STATE.test(key) || (own(labels, key) === undefined && NAMES_STATE.test(values.join())),
  );
  const isPartlyMet = selector.some((one) => one.operator === 'In' && !unmet.includes(one));
  if (!isLikely && !(isPartlyMet && patched.every(isAbsent))) return undefined;
  const labeler = patched.length ? labelerOf(index, workload) : 'the cluster';
  const keys = unmet.map(({ key }) => key).join(', ');
  return labeler ? { text: `${labeler} may set ${keys} on the pods of ${id} at run time`, isLikely } : undefined;
}

/** Only this many policies of a namespace are compared with each pod, so that time does not grow with their product. */
const MOST_POLICIES = 64;

const selectorsByNamespace = perIndex(({ cluster }) => {
  const selectors = new Map<string, Requirement[][]>();
  for (const { namespace, body } of cluster.all('NetworkPolicy')) {
    append(selectors, namespace, requirementsOf(body.spec?.podSelector));
  }
  return selectors;
});

/** The pod selectors of the NetworkPolicies in a workload's namespace. */
export function policySelectorsOf(index: ClusterIndex, { namespace }: Workload): Requirement[][] {
  return selectorsByNamespace(index).get(namespace)?.slice(0, MOST_POLICIES) ?? [];
}

const likelyInReach = perReach<ReturnType<typeof lateLabelsOf>>();

/** Gives `unknown` if a late label may bring the pods under another policy, or past the rule that drops them. */
export function awaitsLabel({ index, reach }: ScrapeContext, { rule, message }: Problem): Outcome | undefined {
  const read = /\b__meta_kubernetes_pod_label(?:present)?_(\w+)/.exec(message)?.[1];
  const selectorsOf = (workload: Workload): Requirement[][] => {
    if (rule.id === 'network-policy-blocks') return policySelectorsOf(index, workload);
    if (rule.id !== 'relabel-drops-target' || !read) return [];
    const hasLabel = Object.keys(workload.labels).map(sanitizeLabelName).includes(read);
    return hasLabel ? [] : [[{ key: read, operator: 'Exists', values: [] }]];
  };
  const search = () =>
    gather(reach.workloads, (workload) => selectorsOf(workload).map((one) => lateLabelsOf(index, workload, one))).find(
      (one) => one?.isLikely,
    );
  const likely = likelyInReach(index, reach, `${rule.id} ${read}`, search);
  return likely && unknown(`${message}, but ${likely.text}`);
}
