/** Pods and Services that no manifest describes, because the cluster or an operator makes them. */

import { matching } from '../../../cluster/discovery';
import type { Entry } from '../../../cluster/entry';
import { operatorPodLabels } from '../../../collectors/operated';
import type { Labels } from '../../../kube/core-shapes';
import { ANNOTATIONS } from '../../../kube/own-keys';
import { meetsAll } from '../../../kube/selector';
import { own } from '../../../util/collections';
import { type Outcome, SETTLE, unknown } from '../../results/outcome';
import { type ClusterIndex, perIndex } from '../../scrape/cluster-index';
import type { Search } from './near-miss';

const CONTROL_PLANE = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler'];

/** The labels that kubeadm gives the cluster's own pods, in kube-system. */
const CLUSTER_PODS: readonly Labels[] = [
  ...CONTROL_PLANE.map((component) => ({ component, tier: 'control-plane' })),
  { 'k8s-app': 'kube-proxy' },
  { 'k8s-app': 'kube-dns' },
];

const KUBELET = {
  'k8s-app': 'kubelet',
  'app.kubernetes.io/name': 'kubelet',
  'app.kubernetes.io/managed-by': 'prometheus-operator',
};

const CLUSTER_SERVICES: readonly [name: string, namespace: string, labels: Labels][] = [
  ['the API server', 'default', { component: 'apiserver', provider: 'kubernetes' }],
  ["the cluster's DNS", 'kube-system', { 'k8s-app': 'kube-dns' }],
  ['the Service that the Prometheus operator makes for the kubelets', 'kube-system', KUBELET],
];

/** The pods that an operator will make, with the id of the object that it makes them from. */
const operatedPodsOf = perIndex(({ cluster, collectors }) => [
  ...collectors.installed.map(({ id, account, pods }) => ({ id, namespace: account.namespace, labels: pods.labels })),
  ...cluster.all('Alertmanager', 'ThanosRuler').map(({ id, kind, namespace, name, body }) => {
    return { id, namespace, labels: { ...body.spec?.podMetadata?.labels, ...operatorPodLabels(kind, name) } };
  }),
]);

/** Gives `unknown` where what a selector seeks is known to come from outside the input. */
export function madeElsewhere(index: ClusterIndex, { at, requirements, via, namespaces }: Search): Outcome | undefined {
  const isSought = (namespace: string, labels: Labels) =>
    (namespaces?.includes(namespace) ?? true) && meetsAll(requirements, labels);
  const service = via === 'services' && CLUSTER_SERVICES.find(([, namespace, labels]) => isSought(namespace, labels));
  if (service) return unknown(`the monitor selects ${service[0]}, which no manifest describes`);
  const owner = via === 'pods' && operatedPodsOf(index).find(({ namespace, labels }) => isSought(namespace, labels));
  if (owner) return unknown(`the pods are made by the operator from ${owner.id}`);
  if (via === 'pods' && CLUSTER_PODS.some((labels) => isSought('kube-system', labels))) {
    return unknown('the cluster itself runs these pods, and no manifest describes them');
  }
  if (!isDeployedByOthers(index, at.entry)) return undefined;
  return unknown('the target is deployed by someone else, and is not in the input', SETTLE.complete);
}

export function isDeployedByOthers({ cluster }: ClusterIndex, { annotations }: Entry): boolean {
  return !cluster.isComplete && own(annotations, ANNOTATIONS.external) === 'true';
}

/**
 * Gives `unknown` if the selector, or the name of its object, names a custom resource from which an operator may make
 * the targets. Charts give most objects one name, so the name counts only if no pod in the input meets the selector.
 */
export function madeFromCustomResource({ cluster, discovery }: ClusterIndex, search: Search): Outcome | undefined {
  const { at, requirements, namespaces } = search;
  const names = [at.entry.name, ...requirements.flatMap(({ operator, values }) => (operator === 'In' ? values : []))];
  const owner = names
    .flatMap((name) => [name, name.replace(/-[^-]*$/, '')])
    .flatMap((name) => cluster.customResourcesNamed(name))
    .find(({ namespace }) => !namespace || !namespaces || namespaces.includes(namespace));
  if (!owner) return undefined;
  if (matching(discovery.workloads.in(owner.namespace || at.entry.namespace), requirements).length) return undefined;
  return unknown(`nothing in the input matches, and the operator of ${owner.id} may make it`);
}
