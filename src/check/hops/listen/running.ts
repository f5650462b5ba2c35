/** Whether the pod starts and runs, and whether its program gets as far as serving. */

import { type Cluster, showAccount } from '../../../cluster/cluster';
import { containerPlace, type Place, place, podPlace, volumePlace } from '../../../cluster/place';
import { hasFinished } from '../../../cluster/routes';
import type { Stores } from '../../../cluster/stores';
import {
  type Halt,
  haltOf,
  haltsOf,
  isAdmitted,
  type LivePod,
  podDeclares,
  type Workload,
} from '../../../cluster/workloads';
import { joinHostPort } from '../../../kube/address';
import { allContainers, sourcesOf } from '../../../kube/containers';
import type { Container, KeyRef, StoreKind } from '../../../kube/core-shapes';
import { objectId } from '../../../kube/names';
import type { ContainerReading } from '../../../pods/container-readings';
import { type Listener, type Obstacle, switchedOff } from '../../../pods/listener';
import { changeSetting, joinToFlag } from '../../../pods/setting-changes';
import { gather } from '../../../util/collections';
import type { Path } from '../../../util/path';
import { quoted } from '../../../util/shell-word';
import {
  assuming,
  fail,
  type Outcome,
  PASS,
  SETTLE,
  suspect,
  unconfirmed,
  unknown,
  unseen,
  worst,
} from '../../results/outcome';
import type { ClusterIndex } from '../../scrape/cluster-index';
import type { PodTarget } from '../../scrape/target';
import { issuance } from '../tls/certificates';
import type { Evidence } from './evidence';
import { meetsPodSecurity } from './pod-security';
import { RULES } from './rules';

/**
 * Whether the kubelet has everything that the pod needs to start `server`, or all its containers if none is given.
 *
 * If the input is only a part of a cluster, an absent object is assumed to exist. Charts leave their Secrets to jobs
 * and admins, and a pod that cannot start does not go unnoticed the way a failed scrape does.
 */
export function podStarts(index: ClusterIndex, workload: Workload, server?: Container): Outcome {
  const { cluster, stores } = index;
  const { initContainers = [] } = workload.spec;
  const all = allContainers(workload.spec);
  // A container that lacks a variable does not hold up the others, and pods that are not ready are scraped too.
  const needed = server ? [server, ...initContainers] : all;
  const outcome = worst([
    hasAccount(cluster, workload),
    ...(isAdmitted(workload) ? [] : [...hasClasses(cluster, workload), meetsPodSecurity(index, workload)]),
    ...hasVolumes(stores, workload, all),
    ...gather(needed, (container) => hasVariables(stores, workload, container)),
  ]);
  return outcome.status === 'fail' && hasStarted(cluster, workload) ? { ...outcome, status: 'pass' } : outcome;
}

/** In a live cluster, a pod keeps running if what it needed to start is deleted. A template is judged by its pods. */
function hasStarted(cluster: Cluster, workload: Workload): boolean {
  const { entry, livePod, namespace } = workload;
  if (!entry.origin.isLive || !isAdmitted(workload)) return false;
  return livePod ? !haltsOf(livePod).length : cluster.holdsAll(['Pod'], namespace);
}

/** Fails the scrape, because a pod cannot start without an object or key that does not exist. */
export function podLacks(absent: string, at: Place, needs = absent): Outcome {
  const message = `the pod needs ${needs}, which nothing in the input creates`;
  return fail({ ...RULES['pod-cannot-start'](message, 'create what is missing, or correct the name'), absent }, at);
}

/** In a live cluster, an object that could not be read is assumed to exist only for pods that are there already. */
function mayExist(cluster: Cluster, workload: Workload, id: string): Outcome {
  return cluster.live && !isAdmitted(workload) ? unseen(id) : assuming(PASS, [`${id} exists`]);
}

function hasAccount(cluster: Cluster, workload: Workload): Outcome {
  const { account } = workload;
  if (account.name === 'default' || cluster.get('ServiceAccount', account.namespace, account.name)) return PASS;
  const needs = showAccount(account);
  if (!cluster.lacksAccount(account)) return mayExist(cluster, workload, needs);
  return podLacks(needs, podPlace(workload, 'serviceAccountName'));
}

const BUILT_IN_PRIORITIES = ['system-cluster-critical', 'system-node-critical'];

/** The API server refuses a new pod that names a PriorityClass or RuntimeClass which does not exist. */
function hasClasses(cluster: Cluster, workload: Workload): Outcome[] {
  const has = (kind: 'PriorityClass' | 'RuntimeClass', field: 'priorityClassName' | 'runtimeClassName') => {
    const name = workload.spec[field];
    if (!name || cluster.get(kind, '', name)) return PASS;
    if (kind === 'PriorityClass' && BUILT_IN_PRIORITIES.includes(name)) return PASS;
    const id = objectId(kind, '', name);
    return cluster.holdsAll([kind]) ? podLacks(id, podPlace(workload, field)) : mayExist(cluster, workload, id);
  };
  return [has('PriorityClass', 'priorityClassName'), has('RuntimeClass', 'runtimeClassName')];
}

/** The kubelet sets up only the volumes that some container mounts. */
function hasVolumes(stores: Stores, workload: Workload, containers: readonly Container[]): Outcome[] {
  const mounts = gather(containers, ({ volumeMounts }) => volumeMounts);
  const mounted = workload.spec.volumes?.filter((volume) => mounts.some(({ name }) => name === volume.name)) ?? [];
  return gather(mounted, (volume) =>
    gather(sourcesOf(volume), ({ kind, projection: { name, optional, items = [{}] } }) =>
      items.map(({ key }) => hasStore(stores, workload, kind, { name, key, optional }, volumePlace(workload, volume))),
    ),
  );
}

function hasVariables(stores: Stores, workload: Workload, container: Container): Outcome[] {
  const has = (secret: KeyRef | undefined, configMap: KeyRef | undefined, ...path: Path) => {
    const reference = secret ?? configMap;
    const kind = secret ? 'Secret' : 'ConfigMap';
    return reference ? hasStore(stores, workload, kind, reference, containerPlace(workload, container, ...path)) : PASS;
  };
  const { env = [], envFrom = [] } = container;
  return [
    ...env.map(({ valueFrom }, i) => has(valueFrom?.secretKeyRef, valueFrom?.configMapKeyRef, 'env', i)),
    ...envFrom.map((from, i) => has(from.secretRef, from.configMapRef, 'envFrom', i)),
  ];
}

/** Whether a Secret or ConfigMap that the pod needs is there, with the key that the pod names. */
function hasStore(stores: Stores, workload: Workload, kind: StoreKind, reference: KeyRef, at: Place): Outcome {
  const [{ name, key, optional }, { namespace }] = [reference, workload];
  if (!name || optional) return PASS;
  const id = objectId(kind, namespace, name);
  const store = stores.get(kind, namespace, name);
  if (!store)
    return stores.surelyLacks(kind, namespace, name) ? podLacks(id, at) : mayExist(stores.cluster, workload, id);
  if (key && stores.cluster.isComplete && store.has(key) === false) return podLacks(id, at, `key ${key} of ${id}`);
  const issued = issuance(stores, store);
  return issued.status === 'fail' ? issued : PASS;
}

/** Whether a live pod's status shows that all of `servers` run. The list is empty if any container may answer. */
export function podRuns({ livePod, containers }: Workload, servers: readonly Container[]): Outcome {
  if (!livePod) return PASS;
  if (livePod.body.status?.phase === 'Unknown') return unknown(`the node of ${livePod.id} does not report its state`);
  const halts = haltsOf(livePod);
  const found = (servers.length ? servers : containers).map((container) => haltOf(halts, container));
  const halt = found.find(Boolean);
  if (!halt) return PASS;
  const isSure = servers.length > 0 || found.every(Boolean);
  const { cause, fix } = behind(livePod, halt);
  const message = `${halt.container ? `container ${halt.container}` : 'the pod'} is not running: its state is ${halt.state}${cause}`;
  const problem = RULES['pod-not-running'](message, fix);
  return (isSure ? fail : suspect)(problem, place(livePod, 'status'));
}

/** What a pod's status says of the cause of a halt, and the kubectl command that shows more. */
function behind({ namespace, name, body: { status = {} } }: LivePod, { container }: Halt) {
  const { containerStatuses = [], initContainerStatuses = [], conditions = [] } = status;
  const { state, lastState } =
    [...containerStatuses, ...initContainerStatuses].find((one) => one.name === container) ?? {};
  const exit = state?.terminated ?? lastState?.terminated;
  const pod = [name, ...(namespace ? ['-n', namespace] : [])].map(quoted).join(' ');
  if (container && exit?.exitCode !== undefined) {
    const fix = `find the cause with: kubectl logs ${pod} -c ${quoted(container)}${state?.terminated ? '' : ' --previous'}`;
    return { cause: `, and it last exited with status ${exit.exitCode}${exit.reason ? ` (${exit.reason})` : ''}`, fix };
  }
  const unscheduled = conditions.find(({ type, reason }) => type === 'PodScheduled' && reason);
  const cause = unscheduled ? `, and the scheduler says: ${unscheduled.message ?? unscheduled.reason}` : '';
  return { cause, fix: `find the cause with: kubectl describe pod ${pod}` };
}

/** An init container is a target too, though it has finished before the first scrape. */
export function finishedContainer({ route, port }: PodTarget): Outcome {
  const { workload, container } = route;
  if (!container || !hasFinished(route) || podDeclares(workload, port) || (route.port ?? port) !== port) return PASS;
  const message = `init container ${container.name ?? ''} also becomes a target, on port ${port}, although it exits before the first scrape`;
  const choices = 'have the endpoint name a port that only the running container declares';
  return suspect(RULES['init-container-target'](message, choices), containerPlace(workload, container));
}

/** Whether a server's container starts, and runs that server. */
export function serverRuns({ readings }: Evidence, server: Listener, obstacle = server.obstacle): Outcome {
  const ofProcess = readings.find(({ process }) => process === server.process)?.obstacle;
  const first = ofProcess?.isKnown ? ofProcess : obstacle;
  return assuming(first ? outcomeOf(first) : PASS, server.assumptions);
}

export function outcomeOf(obstacle: Obstacle): Outcome {
  if ('reason' in obstacle)
    return (obstacle.kind === 'unconfirmed' ? unconfirmed : unknown)(obstacle.reason, obstacle.settle);
  const { kind, message, choices, remedy, at, settle } = obstacle;
  const problem = RULES[kind](message, choices, remedy);
  return obstacle.isKnown ? fail(problem, at) : suspect(problem, at, settle);
}

/** An `unknown` that the annotation cdk8s-scrape/dialect would resolve. */
export function unsure(reason: string): Outcome {
  return unknown(reason, SETTLE.dialect);
}

/** Why a container serves no metrics at all, if it serves none. */
export function servesNothing(reading: ContainerReading, port: number, isBehindProxy: boolean): Outcome | undefined {
  const { process, obstacle, off, listeners } = reading;
  if (obstacle?.isKnown) return outcomeOf(obstacle);
  if (!off || listeners.length) return undefined;
  const { off: setting, cutBy } = off;
  if (cutBy !== undefined) {
    const word = process.showWord(cutBy);
    const message = `container ${process.name} stops reading flags at ${word}, so ${setting.name} has no effect and metrics stay off`;
    const choices = `remove ${word}, or join it to its flag with =`;
    return fail(RULES['flags-not-parsed'](message, choices, joinToFlag(process, cutBy)), process.wordPlace(cutBy));
  }
  const isPort = /port$/i.test(setting.name);
  // Behind a proxy, any address but loopback would let a client bypass the proxy.
  const example = isPort ? `${port}` : joinHostPort(isBehindProxy ? '127.0.0.1' : '', port);
  const opensTooMuch = isBehindProxy ? isPort : process.workload.spec.hostNetwork;
  // A program that has another use for the port would not start.
  const isSafe = !opensTooMuch && !process.mentions(port, [setting.name.replace(/^--/, '')]);
  const remedy = isSafe && changeSetting(process, setting, example);
  return outcomeOf({ ...switchedOff(process, setting, '0 or defaults to it', example), remedy });
}
