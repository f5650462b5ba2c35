/** What the status of a live pod says against its running. */

import type { Entry } from './entry';
import type { BodyOf } from './object-kinds';

export interface Halt {
  /** Absent where it is the whole pod that does not run. */
  readonly container?: string;
  /** Such as `CrashLoopBackOff`. */
  readonly state: string;
}

export type LivePod = Entry<BodyOf<'Pod'>>;

/** Readiness does not count, since Prometheus scrapes pods that are not ready. */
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

/** Service discovery passes over a pod until it has an address. */
export function awaitsAddress({ body: { status } }: LivePod): boolean {
  return status?.phase === 'Pending' && !status.podIP;
}

export function hasEnded({ metadata, body: { status } }: LivePod): boolean {
  return !!metadata.deletionTimestamp || status?.phase === 'Succeeded' || status?.phase === 'Failed';
}
