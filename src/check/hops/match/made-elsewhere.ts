/** Pods and Services that no manifest describes, because the cluster or an operator makes them. */

import { matching } from '../../../cluster/discovery';
import { operatorPodLabels } from '../../../collectors/operated';
import type { Labels } from '../../../kube/core-shapes';
import { meetsAll, type Requirement } from '../../../kube/selector';
import { gather } from '../../../util/collections';
import { type Outcome, softened, unknown } from '../../results/outcome';
import { type ClusterIndex, perIndex } from '../../scrape/cluster-index';
import type { Nearest, Search } from './near-miss';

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
  ['the Service that the Prometheus operator creates for the kubelets', 'kube-system', KUBELET],
];

/** The pods that an operator will make, with the id of the object that it makes them from. */
const operatedPodsOf = perIndex(({ cluster, collectors }) => [
  ...collectors.installed.map(({ id, account, pods }) => ({ id, namespace: account.namespace, labels: pods.labels })),
  ...cluster.all('Alertmanager', 'ThanosRuler').map(({ id, kind, namespace, name, body }) => {
    return { id, namespace, labels: { ...body.spec?.podMetadata?.labels, ...operatorPodLabels(kind, name) } };
  }),
]);

/** Gives `unknown` where what a selector seeks is known to come from outside the input. */
export function madeElsewhere(index: ClusterIndex, { requirements, via, namespaces, at }: Search): Outcome | undefined {
  // In a live cluster, those objects would have been read.
  if (at.entry.origin.isLive) return undefined;
  const isSought = (namespace: string, labels: Labels) =>
    (namespaces?.includes(namespace) ?? true) && meetsAll(requirements, labels);
  const service = via === 'services' && CLUSTER_SERVICES.find(([, namespace, labels]) => isSought(namespace, labels));
  if (service) return unknown(`the monitor selects ${service[0]}, which no manifest describes`);
  const owner = via === 'pods' && operatedPodsOf(index).find(({ namespace, labels }) => isSought(namespace, labels));
  if (owner) return unknown(`an operator creates the selected pods from ${owner.id}, so no manifest describes them`);
  const isOfCluster = via === 'pods' && CLUSTER_PODS.some((labels) => isSought('kube-system', labels));
  return isOfCluster ? unknown('the cluster itself runs these pods, and no manifest describes them') : undefined;
}

/** For each namespace, a release that deploys there and is not rendered. The key '' means any namespace. */
const releasesOf = perIndex(
  ({ cluster }) => new Map(cluster.releases.map(({ namespace, entry }) => [namespace, entry.id])),
);

/** The same outcome, but only a warning if a release that is not rendered may deploy what the selector seeks. */
export function unlessReleased(index: ClusterIndex, { namespaces }: Search, outcome: Outcome): Outcome {
  const release = namespaces
    ? [...namespaces, ''].map((namespace) => releasesOf(index).get(namespace)).find(Boolean)
    : index.cluster.releases[0]?.entry.id;
  const settle = `render the releases that deploy to the searched namespaces, such as ${release}, and add their objects to the input`;
  return release ? { ...softened(outcome), settle } : outcome;
}

/** The custom resources from which an object of one of these names may be made. Such a name starts with the maker's. */
function makersOf({ cluster }: ClusterIndex, names: readonly string[], namespaces?: readonly string[]) {
  const startsOf = (name: string) =>
    name.split('-', MOST_PARTS).map((_, i, parts) => parts.slice(0, parts.length - i).join('-'));
  return gather(gather(names, startsOf), (name) => cluster.customResourcesNamed(name)).filter(
    ({ namespace }) => !namespace || !namespaces || namespaces.includes(namespace),
  );
}

/** No maker's name has more parts than this. */
const MOST_PARTS = 16;

/** Gives `unknown` if a Secret or another object that the input lacks is named after a custom resource. */
export function objectMadeElsewhere(index: ClusterIndex, namespace: string, name: string): Outcome | undefined {
  const [maker] = makersOf(index, [name], namespace ? [namespace] : undefined);
  return maker && unknown(`${name} is not in the input, but the operator of ${maker.id} may create it`);
}

/**
 * Gives `unknown` if the selector, or the name of its object, names a custom resource from which an operator may make
 * the targets. Charts give most objects one name, so the name counts only if no pod in the input meets the selector.
 * If there is a near miss, only the values that the near miss lacks count.
 */
export function madeFromCustomResource(index: ClusterIndex, search: Search, nearest?: Nearest): Outcome | undefined {
  const { at, requirements, namespaces } = search;
  if (nearest?.isNearMiss && nearest.isMixUp) return undefined;
  const valuesOf = (asked: readonly Requirement[]) =>
    gather(asked, ({ operator, values }) => (operator === 'In' ? values : []));
  const names = nearest?.isNearMiss ? valuesOf(nearest.unmet) : [at.entry.name, ...valuesOf(requirements)];
  // A SealedSecret or an ExternalSecret often has the app's name, and creates only a Secret.
  const maker = makersOf(index, names, namespaces).find(({ id }) => !/^\w*Secret\//.test(id));
  const pods = index.discovery.workloads.in(maker?.namespace || at.entry.namespace);
  if (!maker || matching(pods, requirements).length) return undefined;
  return unknown(`the selector matches nothing in the input, but the operator of ${maker.id} may create the targets`);
}
