/** New roles and policies. Each grants one account or collector the one thing that it lacks. */

import type { LabelSelector, Labels, PolicyRule } from '../../kube/core-shapes';
import { deriveName, digest } from '../../kube/derived-names';
import type { Account } from '../../kube/rbac';
import { GENERATED_POD_LABEL, NAMESPACE_NAME } from '../../kube/well-known';
import { compact } from '../../util/collections';
import { valueAt } from '../../util/path';
import type { KnownCollector } from '../collection/known-collector';
import type { Cluster } from '../model/cluster';
import type { Workload } from '../model/workloads';
import type { Policy } from '../network/policy';
import type { MaybeRemedy } from './remedy';
import { workloadsUsing } from './users';

const RBAC = 'rbac.authorization.k8s.io';

/** The same grant always gets the same name, and no other does, so that a new one never replaces an earlier one. */
function metadataOf(stem: string, purpose: string, namespace: string | undefined, content: unknown) {
  const name = deriveName(stem, `-${purpose}-${digest(JSON.stringify(content)).slice(0, 8)}`);
  return compact({ name, namespace: namespace || undefined });
}

export interface Grant {
  readonly account: Account;
  /** The workload that needs the right, unless a collector does. */
  readonly holder?: Workload;
  /** A word for the names of the role and its binding. */
  readonly purpose: string;
  readonly rules: readonly PolicyRule[];
  /** Absent for the whole cluster. */
  readonly namespace?: string;
}

/** A binding cannot name an account whose namespace is not known. What `default` gets, all that run as it get. */
export function granting(cluster: Cluster, { account, purpose, rules, namespace, holder }: Grant): MaybeRemedy {
  const users =
    account.name === 'default' ? workloadsUsing(cluster, 'ServiceAccount', account.namespace, 'default') : [];
  if (!account.namespace || users.some((id) => id !== holder?.id)) return false;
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
  };
}

/**
 * A policy of its own, since a rule in the one that isolates the pods would open all the others that it selects.
 *
 * It selects no pod that is not isolated already, and so closes nothing.
 */
export function admitting(isolating: Policy, collector: KnownCollector, workload: Workload, port: number): MaybeRemedy {
  const { entry, direction, podSelector } = isolating;
  const scraper = { namespace: collector.account.namespace, labels: without(collector.pods.labels, /\/shard$/) };
  const scraped = { namespace: workload.namespace, labels: lastingLabelsOf(workload) };
  const [near, far] = direction === 'Ingress' ? [scraped, scraper] : [scraper, scraped];
  const isNamed = [near, far].every(({ labels }) => Object.keys(labels).length) && far.namespace;
  if (entry.kind !== 'NetworkPolicy' || !isNamed) return false;

  const peer = {
    namespaceSelector: { matchLabels: { [NAMESPACE_NAME]: far.namespace } },
    podSelector: { matchLabels: far.labels },
  };
  const rule = { [direction === 'Ingress' ? 'from' : 'to']: [peer], ports: [{ protocol: 'TCP', port }] };
  const spec = {
    podSelector: { ...podSelector, matchLabels: { ...podSelector?.matchLabels, ...near.labels } },
    policyTypes: [direction],
    [direction.toLowerCase()]: [rule],
  };
  const metadata = metadataOf(workload.entry.name, 'scrape', entry.namespace, spec);
  return {
    text: `add a NetworkPolicy with an ${direction.toLowerCase()} rule that lets ${collector.id} reach TCP ${port} of ${workload.id}`,
    edits: [],
    creates: [{ apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', metadata, spec }],
    isHarmless: true,
  };
}

/** Those by which the workload selects its pods, as others may change with each release. */
function lastingLabelsOf({ entry, labels }: Workload): Labels {
  const { matchLabels = {} } = (valueAt(entry.body, ['spec', 'selector']) ?? {}) as LabelSelector;
  if (Object.keys(matchLabels).length) return matchLabels;
  return without(labels, GENERATED_POD_LABEL);
}

function without(labels: Labels, keys: RegExp): Labels {
  return Object.fromEntries(Object.entries(labels).filter(([key]) => !keys.test(key)));
}
