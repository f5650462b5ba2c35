/** The outcome for a right that an account lacks, and the remedy that grants exactly that right. */

import { type Cluster, showAccount } from '../../cluster/cluster';
import type { Entry } from '../../cluster/entry';
import type { Place } from '../../cluster/place';
import type { MaybeRemedy } from '../../cluster/remedy';
import { type Workload, workloadsUsing } from '../../cluster/workloads';
import { apiAccountOf } from '../../collectors/profile';
import type { Labels, PolicyRule } from '../../kube/core-shapes';
import { deriveName, digest } from '../../kube/names';
import type { Account } from '../../kube/rbac';
import { RBAC } from '../../kube/well-known';
import { compact, gather, own } from '../../util/collections';
import { lacking, type Outcome, type Problem, SETTLE, unknown } from '../results/outcome';
import type { KnownCollector } from './collectors';

export const SHARD_LABEL = /\/shard$/;

/** The same grant always gets the same name, and no other does, so that a new one never replaces an earlier one. */
export function metadataOf(stem: string, purpose: string, namespace: string | undefined, content: unknown) {
  const name = deriveName(stem, `-${purpose}-${digest(JSON.stringify(content)).slice(0, 8)}`);
  return compact({ name, namespace: namespace || undefined });
}

export interface Grant {
  readonly account: Account;
  /** Whether a workload is one that needs the right. */
  needsRight(workload: Workload): boolean;
  /** What the right allows beyond the scrape, if anything. */
  readonly risk?: string | false;
  /** A word for the names of the role and its binding. */
  readonly purpose: string;
  readonly rules: readonly PolicyRule[];
  /** Absent for the whole cluster. */
  readonly namespace?: string;
}

/**
 * Adds a role and its binding. There is no remedy for an account whose namespace is not known, or for a `default`
 * account that other workloads run as.
 */
export function granting(cluster: Cluster, grant: Grant): MaybeRemedy {
  const { account, purpose, rules, namespace, needsRight, risk } = grant;
  const users = workloadsUsing(cluster, 'ServiceAccount', account.namespace, account.name);
  const other = users.find((one) => !needsRight(one));
  if (!account.namespace || (other && account.name === 'default')) return false;
  const sharers = other?.id ?? (account.name === 'default' && 'every pod with no serviceAccountName');
  const kind = namespace === undefined ? 'ClusterRole' : 'Role';
  const subjects = [{ kind: 'ServiceAccount', name: account.name, namespace: account.namespace }];
  const metadata = metadataOf(account.name, purpose, namespace, [subjects, rules]);
  const rights = rules.map(({ verbs = [], resources, resourceNames, nonResourceURLs }) =>
    `${verbs.join(', ').replace(/, (\w+)$/, ' and $1')} ${(resources ?? nonResourceURLs)?.join(', ')} ${resourceNames ?? ''}`.trim(),
  );
  const where = namespace ? ` in ${namespace}` : '';
  const roleRef = { apiGroup: RBAC, kind, name: metadata.name };
  return {
    text: `add a ${kind} and a ${kind}Binding${where} that let ${account.name} ${rights.join(', and ')}`,
    edits: [],
    creates: [
      { apiVersion: `${RBAC}/v1`, kind, metadata, rules },
      { apiVersion: `${RBAC}/v1`, kind: `${kind}Binding`, metadata, roleRef, subjects },
    ],
    risk:
      risk || (sharers ? `grants a right to ${showAccount(account)}, and ${sharers} uses that account too` : undefined),
  };
}

/**
 * Grants the collector of a scrape a right. That is safe only in the monitor's own namespace, where the monitor shows
 * that the namespace's owner wants the scrape.
 */
export function grantingCollector(
  cluster: Cluster,
  collector: KnownCollector,
  monitor: Entry,
  grant: Pick<Grant, 'purpose' | 'rules' | 'namespace'>,
): MaybeRemedy {
  const account = apiAccountOf(collector);
  const resources = gather(grant.rules, (rule) => rule.resources).join(', ');
  const where =
    grant.namespace === undefined ? 'the whole cluster' : `${grant.namespace}, which is not the monitor's namespace`;
  const risk = grant.namespace !== monitor.namespace && `lets ${showAccount(account)} read ${resources} in ${where}`;
  return granting(cluster, { ...grant, account, needsRight: (one) => isPodOf(collector, one), risk });
}

/** Whether the workload is the collector itself, as a dump of a cluster shows it. */
export function isPodOf({ pods }: KnownCollector, { labels }: Workload): boolean {
  const all = Object.entries(without(pods.labels, SHARD_LABEL));
  // An operator's other labels differ between its releases.
  const naming = all.filter(([key]) => /^app\.kubernetes\.io\/(name|instance|component)$/.test(key));
  const wanted = naming.length > 1 ? naming : all;
  return wanted.length > 0 && wanted.every(([key, value]) => own(labels, key) === value);
}

export function without(labels: Labels, keys: RegExp): Labels {
  return Object.fromEntries(Object.entries(labels).filter(([key]) => !keys.test(key)));
}

/** The outcome for a right that RBAC does not give. Unless `isDenied`, a binding in the input may give it after all. */
export function notGranted(cluster: Cluster, isDenied: boolean, problem: Problem, at: Place): Outcome {
  if (isDenied) return lacking(cluster.isComplete, problem, at);
  return unknown(problem.message, cluster.hasUnplaced ? SETTLE.namespace : undefined);
}
