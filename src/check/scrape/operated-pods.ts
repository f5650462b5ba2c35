import type { Cluster } from '../../cluster/cluster';
import { operatorPodLabels } from '../../collectors/operated';
import type { Labels } from '../../kube/core-shapes';
import type { KnownCollector } from './known-collector';

/** Pods that an operator will make, and the object that it makes them from. */
export interface OperatedPods {
  readonly id: string;
  readonly namespace: string;
  readonly labels: Labels;
}

export function operatedPodsOf(cluster: Cluster, collectors: readonly KnownCollector[]): OperatedPods[] {
  return [
    ...collectors.map(({ id, account, pods }) => ({ id, namespace: account.namespace, labels: pods.labels })),
    ...cluster.all('Alertmanager', 'ThanosRuler').map(({ id, kind, namespace, name, body }) => {
      return { id, namespace, labels: { ...body.spec?.podMetadata?.labels, ...operatorPodLabels(kind, name) } };
    }),
  ];
}
