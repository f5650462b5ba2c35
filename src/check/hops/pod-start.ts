import type { Container, KeyRef } from '../../kube/core-shapes';
import { sourcesOf } from '../listeners/mounts';
import { showAccount } from '../model/cluster';
import { objectId } from '../model/entry';
import { place } from '../model/place';
import type { StoreKind } from '../model/stores';
import type { Workload } from '../model/workloads';
import { fail, type Outcome, PASS } from '../outcome';
import { rules } from '../rules';
import type { Scrape } from '../scrape-context';
import { issuance } from '../tls/issuance';

/**
 * Whether the kubelet has everything that the pod needs to start `server`, or with none, all its containers.
 *
 * In a part of a cluster, what is absent is assumed and not unknown: charts leave their Secrets to jobs and admins,
 * and a pod that cannot start does not go unnoticed the way a scrape does.
 */
export function podStarts({ world, assumptions }: Scrape, workload: Workload, server?: Container): Outcome {
  const { cluster, stores } = world;
  const { entry, specPath, spec, account, namespace } = workload;
  const lacks = (needs: string, field: string) =>
    fail(rules.podCannotStart({ needs }), place(entry, ...specPath, field));
  if (cluster.lacksAccount(account)) return lacks(showAccount(account), 'serviceAccountName');
  if (account.name !== 'default' && !cluster.get('ServiceAccount', namespace, account.name))
    assumptions.add(`${showAccount(account)} exists`);

  const needs: [field: string, kind: StoreKind, reference: KeyRef | undefined][] = [];
  const containers = [...(spec.containers ?? []), ...(spec.initContainers ?? [])];
  for (const volume of spec.volumes ?? []) {
    // The kubelet sets up only the volumes that some container mounts.
    if (!containers.some(({ volumeMounts }) => volumeMounts?.some(({ name }) => name === volume.name))) continue;
    for (const { kind, projection } of sourcesOf(volume)) {
      for (const { key } of projection.items ?? [{}]) needs.push(['volumes', kind, { ...projection, key }]);
    }
  }
  // A container that lacks a variable does not hold up the others, and pods that are not ready are scraped too.
  for (const { env = [], envFrom = [] } of server ? [server, ...(spec.initContainers ?? [])] : containers) {
    for (const { valueFrom } of env)
      needs.push(
        ['containers', 'Secret', valueFrom?.secretKeyRef],
        ['containers', 'ConfigMap', valueFrom?.configMapKeyRef],
      );
    for (const from of envFrom)
      needs.push(['containers', 'Secret', from.secretRef], ['containers', 'ConfigMap', from.configMapRef]);
  }
  for (const [field, kind, { name, key, optional } = {}] of needs) {
    if (!name || optional) continue;
    const store = stores.get(kind, namespace, name);
    const id = objectId(kind, namespace, name);
    if (!store && stores.surelyLacks(kind, namespace, name)) return lacks(id, field);
    if (key && cluster.isComplete && store?.has(key) === false) return lacks(`key ${key} of ${id}`, field);
    const issued = store ? issuance(world, store) : PASS;
    if (issued.status === 'fail') return issued;
    if (!store) assumptions.add(`${id} exists`);
  }
  return PASS;
}
