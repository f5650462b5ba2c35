/** Pods and Services that no manifest describes, because the cluster or an operator makes them. */

import { matching } from '../../../cluster/discovery';
import type { Entry } from '../../../cluster/entry';
import { operatorPodLabels } from '../../../collectors/operated';
import type { Labels } from '../../../kube/core-shapes';
import { meetsAll, type Requirement } from '../../../kube/selector';
import { type Outcome, unknown } from '../../results/outcome';
import { perIndex } from '../../scrape/cluster-index';
import type { ScrapeContext } from '../../scrape/scrape-context';

type IsSearched = (namespace: string) => boolean;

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

export function servicesMadeElsewhere({ job }: ScrapeContext, isSearched: IsSearched): Outcome | undefined {
  const made = CLUSTER_SERVICES.find(
    ({ namespace, labels }) => isSearched(namespace) && meetsAll(job.requirements, labels),
  );
  return made && unknown(`the monitor selects ${made.name}, which no manifest describes`);
}

export function podsMadeElsewhere(
  { index }: ScrapeContext,
  requirements: readonly Requirement[],
  isSearched: IsSearched,
): Outcome | undefined {
  const owner = operatedPodsOf(index).find(
    ({ namespace, labels }) => isSearched(namespace) && meetsAll(requirements, labels),
  );
  if (owner) return unknown(`the pods are made by the operator from ${owner.id}`);
  const isOfCluster = isSearched('kube-system') && CLUSTER_PODS.some((labels) => meetsAll(requirements, labels));
  return isOfCluster ? unknown('the cluster itself runs these pods, and no manifest describes them') : undefined;
}

/**
 * An operator may make what is sought from a custom resource whose name is in the selector, or in the name of
 * the `selecting` object.
 *
 * Charts give most objects one name, so this does not hold where the input has the pods themselves.
 */
export function madeFromCustomResource(
  { index: { cluster, discovery } }: ScrapeContext,
  selecting: Entry,
  requirements: readonly Requirement[],
  isSearched: IsSearched,
): Outcome | undefined {
  const names = [selecting.name, ...requirements.flatMap(({ operator, values }) => (operator === 'In' ? values : []))];
  const owner = names
    .flatMap((name) => [name, name.replace(/-[^-]*$/, '')])
    .flatMap((name) => cluster.customResourcesNamed(name))
    .find(({ namespace }) => !namespace || isSearched(namespace));
  if (!owner) return undefined;
  if (matching(discovery.workloads.in(owner.namespace || selecting.namespace), requirements).length) return undefined;
  return unknown(`nothing in the input matches, and the operator of ${owner.id} may make it`);
}

/** Pods that an operator will make, and the object that it makes them from. */
interface OperatedPods {
  readonly id: string;
  readonly namespace: string;
  readonly labels: Labels;
}

const operatedPodsOf = perIndex(({ cluster, collectors }): OperatedPods[] => [
  ...collectors.installed.map(({ id, account, pods }) => ({ id, namespace: account.namespace, labels: pods.labels })),
  ...cluster.all('Alertmanager', 'ThanosRuler').map(({ id, kind, namespace, name, body }) => {
    return { id, namespace, labels: { ...body.spec?.podMetadata?.labels, ...operatorPodLabels(kind, name) } };
  }),
]);
