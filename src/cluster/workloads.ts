/** The pods of the input, from templates and from live Pod objects. */

import { accountNameOf, declares, runningContainers, sourcesOf } from '../kube/containers';
import type { Container, Labels, PodSpec } from '../kube/core-shapes';
import { objectId } from '../kube/names';
import type { Account } from '../kube/rbac';
import { append, cached, gather, own } from '../util/collections';
import { type Path, valueAt } from '../util/path';
import { GENERATED } from '../util/placeholder';
import type { Cluster } from './cluster';
import { type Entry, NO_LABELS } from './entry';
import { type BodyOf, isTemplated, TEMPLATED_KINDS } from './object-kinds';

/** Pods that are all alike: those of a template, or one live pod. */
export interface Workload {
  /** The id of the topmost owner, which is the name that reports use. */
  readonly id: string;
  /** The topmost owner, and the path of its pod spec: the place to make a change. */
  readonly entry: Entry;
  readonly specPath: Path;
  readonly namespace: string;
  readonly labels: Labels;
  readonly annotations: Labels;
  readonly spec: PodSpec;
  /** The owner's own pod spec. A live pod's may differ, since webhooks add to it. */
  readonly template: PodSpec;
  readonly account: Account;
  /** The containers that keep running, sidecars included. */
  readonly containers: readonly Container[];
  /** How many pods it represents. A live pod is counted by its template. */
  readonly pods: number;
  readonly isScaledToZero: boolean;
  /** A pod's name, with placeholders for the parts that are generated. */
  readonly podName: string;
  readonly controller?: { readonly kind: string; readonly name: string };
  /** For a live pod, its own object. */
  readonly livePod?: LivePod;
}

/** The pods of a StatefulSet differ in name and labels. Past this many, the last represents the rest. */
const DISTINCT_ORDINALS = 32;

/** The kind through which an owner makes its pods. */
const BETWEEN: Record<string, string> = {
  Deployment: 'ReplicaSet',
  Rollout: 'ReplicaSet',
  CronJob: 'Job',
  DeploymentConfig: 'ReplicationController',
};
const TEMPLATE_SPEC = ['spec', 'template', 'spec'];
const SPEC_PATHS: Record<string, Path> = { Pod: ['spec'], CronJob: ['spec', 'jobTemplate', ...TEMPLATE_SPEC] };

export function workloadsOf(cluster: Cluster): Workload[] {
  const borrowed = replicasOfRollouts(cluster);
  const workloads = gather(cluster.all(...TEMPLATED_KINDS), (entry) =>
    rootOf(cluster, entry) === entry && !isHelmTest(entry) ? fromTemplate(entry, borrowed.get(entry)) : undefined,
  );

  // Live pods may have labels and sidecars that their template lacks, so they count too, once for each variety.
  const seen = new Set<string>();
  const live = cluster.all('Pod').filter((pod) => !hasEnded(pod) && !isHelmTest(pod));
  const owned = live.map((pod) => ({ pod, root: rootOf(cluster, pod) }));
  const addressed = new Set(owned.filter(({ pod }) => !awaitsAddress(pod)).map(({ root }) => root));
  for (const { pod, root } of owned) {
    // A pod with no address is no target, so it matters only where its owner has no other.
    if (awaitsAddress(pod) && addressed.has(root)) continue;
    // A changed template replaces its pods.
    if (root !== pod && cluster.isAmended(root)) continue;
    const variety = root.id + JSON.stringify([pod.labels, haltsOf(pod)]);
    if (seen.has(variety)) continue;
    seen.add(variety);
    const owner = pod.metadata.ownerReferences?.find((reference) => reference.controller);
    workloads.push(
      workloadOf(root, pod.body.spec ?? {}, {
        labels: pod.labels,
        annotations: pod.annotations,
        pods: root === pod ? 1 : 0,
        isScaledToZero: false,
        podName: pod.name,
        controller: owner && { kind: owner.kind ?? '', name: owner.name ?? '' },
        livePod: pod,
      }),
    );
  }
  return workloads;
}

/**
 * For each Deployment whose template a Rollout borrows, how many pods the Rollout runs. The Deployment itself often
 * runs none.
 */
function replicasOfRollouts(cluster: Cluster): Map<Entry, number> {
  const counts = new Map<Entry, number>();
  for (const { namespace, body } of cluster.all('Rollout')) {
    const { workloadRef: { kind, name = '' } = {}, replicas = 1 } = body.spec ?? {};
    const lender = kind === 'Deployment' && cluster.get(kind, namespace, name);
    if (lender) counts.set(lender, replicas);
  }
  return counts;
}

/** `helm template` prints test hooks, and `helm install` leaves them out. */
function isHelmTest({ annotations }: Entry): boolean {
  return /^test(-success|-failure)?$/.test(own(annotations, 'helm.sh/hook') ?? '');
}

/** An object's topmost owner among the workloads of the input, or else the object itself. */
export function rootOf(cluster: Cluster, start: Entry): Entry {
  if (!start.metadata.ownerReferences) return start;
  const chain = new Set([start]);
  let root = start;
  for (const entry of chain) {
    root = entry;
    for (const { kind = '', name = '' } of entry.metadata.ownerReferences ?? []) {
      const owner = isTemplated(kind) && cluster.get(kind, entry.namespace, name);
      const found = owner || (kind === 'ReplicaSet' && deploymentOf(cluster, entry, name));
      if (found) chain.add(found);
    }
  }
  return root;
}

const REVISION_KEYS = ['deployment.kubernetes.io/revision', 'rollout.argoproj.io/revision'];

/** The ReplicaSet of a live pod, if a rollout is replacing it. A ReplicaSet and its owner each note their revision. */
export function oldReplicaSetOf(cluster: Cluster, { entry, livePod, controller }: Workload): Entry | undefined {
  const replicaSet =
    livePod && controller?.kind === 'ReplicaSet' && cluster.get('ReplicaSet', entry.namespace, controller.name);
  if (!replicaSet) return undefined;
  const isOlder = (key: string) => Number(own(replicaSet.annotations, key)) < Number(own(entry.annotations, key));
  return REVISION_KEYS.some(isOlder) ? replicaSet : undefined;
}

/** A dump may leave ReplicaSets out. Each is named after its Deployment and a hash that its pods carry. */
function deploymentOf(cluster: Cluster, { namespace, labels }: Entry, replicaSet: string): Entry | undefined {
  const suffix = `-${own(labels, 'pod-template-hash')}`;
  return replicaSet.endsWith(suffix)
    ? cluster.get('Deployment', namespace, replicaSet.slice(0, -suffix.length))
    : undefined;
}

function fromTemplate(entry: Entry<BodyOf<'Deployment'>>, borrowed = 0): Workload[] {
  const { kind, name } = entry;
  const { jobTemplate, template = jobTemplate?.spec?.template } = entry.body.spec ?? {};
  if (!template) return [];
  const replicas = (entry.body.spec?.replicas ?? 1) + borrowed;
  const { labels = NO_LABELS, annotations = NO_LABELS } = template.metadata ?? {};
  const spec = template.spec ?? {};
  const isScaledToZero = replicas === 0;

  if (kind === 'StatefulSet') {
    const count = Math.max(1, Math.min(replicas, DISTINCT_ORDINALS));
    return Array.from({ length: count }, (_, i) =>
      workloadOf(entry, spec, {
        annotations,
        isScaledToZero,
        labels: {
          ...labels,
          'statefulset.kubernetes.io/pod-name': `${name}-${i}`,
          'apps.kubernetes.io/pod-index': `${i}`,
        },
        pods: i === count - 1 ? replicas - i : 1,
        podName: `${name}-${i}`,
        controller: { kind, name },
      }),
    );
  }
  const between = BETWEEN[kind];
  const controller = between ? { kind: between, name: `${name}-${GENERATED}` } : { kind, name };
  return [
    workloadOf(entry, spec, {
      annotations,
      isScaledToZero,
      labels: kind === 'Job' ? { ...labels, 'job-name': name, 'batch.kubernetes.io/job-name': name } : labels,
      pods: replicas,
      podName: `${controller.name}-${GENERATED}`,
      controller,
    }),
  ];
}

type Pods = Pick<Workload, 'labels' | 'annotations' | 'pods' | 'isScaledToZero' | 'podName' | 'controller' | 'livePod'>;

export function workloadOf(entry: Entry, spec: PodSpec, those: Pods): Workload {
  const { id, kind, namespace } = entry;
  const { labels, annotations, pods, isScaledToZero, podName, controller, livePod } = those;
  const specPath = SPEC_PATHS[kind] ?? TEMPLATE_SPEC;
  return {
    id,
    entry,
    specPath,
    namespace,
    labels,
    annotations,
    spec,
    template: valueAt(entry.body, specPath) ?? {},
    account: { namespace, name: accountNameOf(spec) },
    containers: runningContainers(spec),
    pods,
    isScaledToZero,
    podName,
    controller,
    livePod,
  };
}

/** Whether a status shows that the pods were admitted. They keep running even if admission would now reject them. */
export function isAdmitted({ entry, livePod }: Workload): boolean {
  const { status } = entry.body as BodyOf<'Deployment'>;
  return !!(livePod?.body.status?.phase || status?.replicas || status?.currentNumberScheduled);
}

export function runsToCompletion({ entry, spec }: Workload): boolean {
  return entry.kind.endsWith('Job') || (spec.restartPolicy ?? 'Always') !== 'Always';
}

export function declaredPorts({ containers }: Workload) {
  return gather(containers, ({ ports }) => ports);
}

export function podDeclares({ containers }: Workload, port: number): boolean {
  return containers.some((container) => declares(container, port));
}

export interface Halt {
  /** Absent where it is the whole pod that does not run. */
  readonly container?: string;
  /** Such as `CrashLoopBackOff`. */
  readonly state: string;
}

export type LivePod = Entry<BodyOf<'Pod'>>;

/**
 * The states in a live pod's status that show that it, or a container, is not running. Readiness does not count, since
 * Prometheus scrapes pods that are not ready.
 */
export function haltsOf({ body: { status = {} } }: LivePod): Halt[] {
  const { phase, containerStatuses = [], initContainerStatuses = [] } = status;
  const stopped = [...initContainerStatuses, ...containerStatuses].flatMap(
    ({ name, state: { waiting, terminated } = {} }) => {
      const state = waiting ? waiting.reason || 'waiting' : terminated && (terminated.reason || 'terminated');
      return state ? { container: name, state } : [];
    },
  );
  // While one container still pulls its image, the pod is Pending and the others may run.
  const isAllWaiting = phase === 'Pending' && !containerStatuses.some(({ state }) => state?.running);
  return isAllWaiting ? [...stopped, { state: phase }] : stopped;
}

/** The first of a pod's halts that stops this container. */
export function haltOf(halts: readonly Halt[], { name }: Container): Halt | undefined {
  return halts.find(({ container = name }) => container === name);
}

/** Service discovery passes over a pod until it has an address. */
function awaitsAddress({ body: { status } }: LivePod): boolean {
  return status?.phase === 'Pending' && !status.podIP;
}

export function hasEnded({ metadata, body: { status } }: LivePod): boolean {
  return !!metadata.deletionTimestamp || status?.phase === 'Succeeded' || status?.phase === 'Failed';
}

const byCluster = new WeakMap<Cluster, Map<string, Workload[]>>();

/** The workloads that mount a ConfigMap or Secret, or run as an account. A change to it is one to them all. */
export function workloadsUsing(cluster: Cluster, kind: string, namespace: string, name: string): readonly Workload[] {
  return cached(byCluster, cluster, () => usersIn(cluster)).get(objectId(kind, namespace, name)) ?? [];
}

function usersIn(cluster: Cluster): Map<string, Workload[]> {
  const users = new Map<string, Workload[]>();
  for (const workload of workloadsOf(cluster)) {
    const { namespace, account, spec } = workload;
    append(users, objectId('ServiceAccount', namespace, account.name), workload);
    for (const { kind, projection } of gather(spec.volumes ?? [], sourcesOf)) {
      append(users, objectId(kind, namespace, projection.name ?? ''), workload);
    }
  }
  const oneForEachOwner = (workloads: Workload[]) => [...new Map(workloads.map((one) => [one.id, one])).values()];
  return new Map([...users].map(([used, workloads]) => [used, oneForEachOwner(workloads)]));
}
