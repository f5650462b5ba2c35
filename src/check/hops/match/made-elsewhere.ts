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
const CLUSTER_PODS = [
  ...CONTROL_PLANE.map((component) => ({ component, tier: 'control-plane' })),
  { 'k8s-app': 'kube-proxy' },
  { 'k8s-app': 'kube-dns' },
];

const CLUSTER_SERVICES: readonly { namespace: string; name: string; labels: Labels }[] = [
  { namespace: 'default', name: 'the API server', labels: { component: 'apiserver', provider: 'kubernetes' } },
  { namespace: 'kube-system', name: "the cluster's DNS", labels: { 'k8s-app': 'kube-dns' } },
  {
    namespace: 'kube-system',
    name: 'the Service that the Prometheus operator makes for the kubelets',
    labels: {
      'k8s-app': 'kubelet',
      'app.kubernetes.io/name': 'kubelet',
      'app.kubernetes.io/managed-by': 'prometheus-operator',
    },
  },
];

/** Gives `unknown` where what a selector seeks is known to come from outside the input. */
export function madeElsewhere(index: ClusterIndex, search: Search): Outcome | undefined {
  const isSought = ({ namespace, labels }: { namespace: string; labels: Labels }) =>
    looksIn(search, namespace) && meetsAll(search.requirements, labels);
  const service = search.via === 'services' && CLUSTER_SERVICES.find(isSought);
  if (service) return unknown(`the monitor selects ${service.name}, which no manifest describes`);
  const owner = search.via === 'pods' && operatedPodsOf(index).find(isSought);
  if (owner) return unknown(`the pods are made by the operator from ${owner.id}`);
  if (search.via === 'pods' && CLUSTER_PODS.some((labels) => isSought({ namespace: 'kube-system', labels }))) {
    return unknown('the cluster itself runs these pods, and no manifest describes them');
  }
  if (!isDeployedByOthers(index, search.source)) return undefined;
  return unknown('the target is deployed by someone else, and is not in the input', SETTLE.complete);
}

export function isDeployedByOthers({ cluster }: ClusterIndex, { annotations }: Entry): boolean {
  return !cluster.isComplete && own(annotations, ANNOTATIONS.external) === 'true';
}

function looksIn({ namespaces }: Search, namespace: string): boolean {
  return namespaces?.includes(namespace) ?? true;
}

/**
 * An operator may make what is sought from a custom resource whose name is in the selector, or in the name of
 * the object that holds it.
 *
 * Charts give most objects one name, so this does not hold where the input has the pods themselves.
 */
export function madeFromCustomResource({ cluster, discovery }: ClusterIndex, search: Search): Outcome | undefined {
  const { source, requirements } = search;
  const names = [source.name, ...requirements.flatMap(({ operator, values }) => (operator === 'In' ? values : []))];
  const owner = names
    .flatMap((name) => [name, name.replace(/-[^-]*$/, '')])
    .flatMap((name) => cluster.customResourcesNamed(name))
    .find(({ namespace }) => !namespace || looksIn(search, namespace));
  if (!owner) return undefined;
  if (matching(discovery.workloads.in(owner.namespace || source.namespace), requirements).length) return undefined;
  return unknown(`nothing in the input matches, and the operator of ${owner.id} may make it`);
}

/** The pods that an operator will make, with the id of the object that it makes them from. */
const operatedPodsOf = perIndex(({ cluster, collectors }) => [
  ...collectors.installed.map(({ id, account, pods }) => ({ id, namespace: account.namespace, labels: pods.labels })),
  ...cluster.all('Alertmanager', 'ThanosRuler').map(({ id, kind, namespace, name, body }) => {
    return { id, namespace, labels: { ...body.spec?.podMetadata?.labels, ...operatorPodLabels(kind, name) } };
  }),
]);
