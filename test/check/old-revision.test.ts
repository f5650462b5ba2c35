import { expect, test } from 'vitest';
import { Cluster } from '../../src/cluster/cluster';
import { oldReplicaSetOf, workloadsOf } from '../../src/cluster/workloads';
import { setUp } from './support/setup';

const revision = (number) => ({ 'deployment.kubernetes.io/revision': `${number}` });

test('only the pods of a lower revision than their Deployment have an old ReplicaSet', () => {
  const { objects } = setUp((s) => {
    s.workload.metadata.annotations = revision(10);
    for (const hash of ['9', '10', 'unnumbered']) {
      const replicaSet = s.add(`ReplicaSet/shop/cart-${hash}`, { annotations: +hash ? revision(hash) : {} });
      replicaSet.metadata.ownerReferences = [{ kind: 'Deployment', name: 'cart', controller: true }];
      const pod = s.add(`Pod/shop/cart-${hash}-a`, { labels: { 'pod-template-hash': hash }, spec: s.pod });
      pod.metadata.ownerReferences = [{ kind: 'ReplicaSet', name: `cart-${hash}`, controller: true }];
    }
  });
  const cluster = new Cluster([{ object: objects, origin: {} }], {});
  expect(workloadsOf(cluster).map((workload) => oldReplicaSetOf(cluster, workload)?.id)).toEqual([
    undefined,
    'ReplicaSet/shop/cart-9',
    undefined,
    undefined,
  ]);
});
