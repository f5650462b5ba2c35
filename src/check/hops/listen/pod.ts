/** Whether the pod can start, and for a live pod, whether it runs. */

import { type Cluster, showAccount } from '../../../cluster/cluster';
import { containerPlace, type Place, place, podPlace, volumePlace } from '../../../cluster/place';
import type { Stores } from '../../../cluster/stores';
import { haltsOf, type Workload } from '../../../cluster/workloads';
import { sourcesOf } from '../../../kube/containers';
import type { Container, KeyRef, StoreKind } from '../../../kube/core-shapes';
import { objectId } from '../../../kube/names';
import { gather } from '../../../util/collections';
import type { Path } from '../../../util/path';
import { assuming, fail, type Outcome, PASS, suspect, unknown, worst } from '../../results/outcome';
import { issuance } from '../tls/certificates';
import { podCannotStart, podNotRunning } from './rules';

/** A Secret or ConfigMap, or one key of it, and the setting that asks for it. */
interface Need extends KeyRef {
  readonly kind: StoreKind;
  readonly at: Place;
}

/**
 * Whether the kubelet has everything that the pod needs to start `server`, or with none, all its containers.
 *
 * In a part of a cluster, what is absent is assumed and not unknown: charts leave their Secrets to jobs and admins,
 * and a pod that cannot start does not go unnoticed the way a scrape does.
 */
export function podStarts(stores: Stores, workload: Workload, server?: Container): Outcome {
  const needs = [...volumeNeeds(workload), ...variableNeeds(workload, server)];
  return worst([hasAccount(stores.cluster, workload), ...needs.map((need) => isMet(stores, workload.namespace, need))]);
}

function hasAccount(cluster: Cluster, workload: Workload): Outcome {
  const { account } = workload;
  if (account.name === 'default' || cluster.get('ServiceAccount', account.namespace, account.name)) return PASS;
  const needs = showAccount(account);
  if (!cluster.lacksAccount(account)) return assuming(PASS, [`${needs} exists`]);
  return fail(podCannotStart({ needs }), podPlace(workload, 'serviceAccountName'));
}

function allContainersOf({ spec }: Workload): Container[] {
  return [...(spec.containers ?? []), ...(spec.initContainers ?? [])];
}

/** The kubelet sets up only the volumes that some container mounts. */
function volumeNeeds(workload: Workload): Need[] {
  const mounts = gather(allContainersOf(workload), ({ volumeMounts }) => volumeMounts);
  const mounted = workload.spec.volumes?.filter((volume) => mounts.some(({ name }) => name === volume.name)) ?? [];
  return gather(mounted, (volume) =>
    gather(sourcesOf(volume), ({ kind, projection: { name, optional, items = [{}] } }) =>
      items.map(({ key }) => ({ kind, name, key, optional, at: volumePlace(workload, volume) })),
    ),
  );
}

/** A container that lacks a variable does not hold up the others, and pods that are not ready are scraped too. */
function variableNeeds(workload: Workload, server: Container | undefined): Need[] {
  const containers = server ? [server, ...(workload.spec.initContainers ?? [])] : allContainersOf(workload);
  return gather(containers, (container) => {
    const needOf = (secret: KeyRef | undefined, configMap: KeyRef | undefined, ...path: Path): Need[] => {
      const reference = secret ?? configMap;
      const kind = secret ? 'Secret' : 'ConfigMap';
      return reference ? [{ ...reference, kind, at: containerPlace(workload, container, ...path) }] : [];
    };
    const { env = [], envFrom = [] } = container;
    return [
      ...gather(env, ({ valueFrom }, i) => needOf(valueFrom?.secretKeyRef, valueFrom?.configMapKeyRef, 'env', i)),
      ...gather(envFrom, (from, i) => needOf(from.secretRef, from.configMapRef, 'envFrom', i)),
    ];
  });
}

function isMet(stores: Stores, namespace: string, { kind, name, key, optional, at }: Need): Outcome {
  if (!name || optional) return PASS;
  const lacks = (needs: string) => fail(podCannotStart({ needs }), at);
  const id = objectId(kind, namespace, name);
  const store = stores.get(kind, namespace, name);
  if (!store) return stores.surelyLacks(kind, namespace, name) ? lacks(id) : assuming(PASS, [`${id} exists`]);
  if (key && stores.cluster.isComplete && store.has(key) === false) return lacks(`key ${key} of ${id}`);
  const issued = issuance(stores, store);
  return issued.status === 'fail' ? issued : PASS;
}

/** Whether a live pod's status shows that all of `servers` run. With none, nothing says which container answers. */
export function podRuns({ livePod, containers }: Workload, servers: readonly Container[]): Outcome {
  if (!livePod) return PASS;
  if (livePod.body.status?.phase === 'Unknown') return unknown(`the node of ${livePod.id} does not report its state`);
  const halts = haltsOf(livePod);
  const haltOf = ({ name }: Container) => halts.find(({ container = name }) => container === name);
  const found = (servers.length ? servers : containers).map(haltOf);
  const halt = found.find(Boolean);
  if (!halt) return PASS;
  const isSure = servers.length > 0 || found.every(Boolean);
  return (isSure ? fail : suspect)(podNotRunning(halt), place(livePod, 'status'));
}
