/** What operators write into the cluster about a monitor: that they reject it, or the health of its targets. */

import { type Entry, givenObject } from '../../cluster/entry';
import { stringMap } from '../../kube/core-shapes';
import { objectId } from '../../kube/names';
import { gather } from '../../util/collections';
import { type Path, valueAt } from '../../util/path';
import { conform } from '../../util/shape';
import type { LiveObject } from '../read/lists';
import { type Answer, healthOf, type SeenTarget } from './ask';

const condition = { type: 'string', status: 'string', message: 'string', observedGeneration: 'integer' } as const;
const sample = { labels: stringMap, lastError: 'string', health: 'string' } as const;
const STATUS = {
  conditions: [condition],
  bindings: [{ name: 'string', namespace: 'string', conditions: [condition] }],
  updateStatus: 'string',
  reason: 'string',
  observedGeneration: 'integer',
  endpointStatuses: [
    {
      name: 'string',
      lastUpdateTime: 'string',
      collectorsFraction: 'string',
      activeTargets: 'integer',
      sampleGroups: [{ count: 'integer', sampleTargets: [sample] }],
    },
  ],
} as const;
const EVENT = {
  involvedObject: { kind: 'string', namespace: 'string', name: 'string', uid: 'string' },
  related: { namespace: 'string', name: 'string' },
  message: 'string',
  lastTimestamp: 'string',
  eventTime: 'string',
  series: { lastObservedTime: 'string' },
} as const;

function statusOf(entry: Entry) {
  return conform(entry.origin.isLive ? (valueAt(givenObject(entry), ['status']) ?? {}) : {}, STATUS).value;
}

/** Google updates a status every few seconds, so one older than this shows that target status has been turned off. */
const LONGEST_SILENCE = 10 * 60_000;

/** What Google's collectors report of one endpoint: GoogleCloudPlatform/prometheus-engine, pkg/operator/target_status.go. */
export function answerInStatus(monitor: Entry, pool: string): Answer | undefined {
  const status = statusOf(monitor).endpointStatuses?.find(({ name }) => name === pool);
  if (!status || Date.now() - Date.parse(status.lastUpdateTime ?? '') > LONGEST_SILENCE) return undefined;
  const targets = gather(status.sampleGroups ?? [], ({ count = 1, sampleTargets }): SeenTarget[] => {
    const { labels = {}, lastError = '', health } = sampleTargets?.[0] ?? {};
    const [namespace, pod] = [labels.namespace ?? monitor.namespace, labels.pod];
    return [{ url: '', health: healthOf(health, lastError), lastError, namespace, pod, count }];
  });
  if (status.activeTargets && !targets.length) return undefined;
  return { pools: new Map([[pool, targets]]), isPartial: Number(status.collectorsFraction ?? 1) < 1 };
}

export interface Rejection {
  readonly text: string;
  /** A status is kept up to date. An event stays for an hour, even if the operator accepts the monitor later. */
  readonly isCurrent: boolean;
}

/** When an object was last changed, in milliseconds. A change to its status does not count. */
export function editedAt(entry: Entry): number {
  const { managedFields = [] } = (givenObject(entry) as LiveObject).metadata;
  return Math.max(0, ...managedFields.map(({ subresource, time = '' }) => (!subresource && Date.parse(time)) || 0));
}

/** Why the operator writes no new configuration for a collector, if its object says so. A pause has no message. */
export function stallOf(collector: Entry): { readonly message?: string; readonly path: Path } | undefined {
  if (valueAt(collector.body, ['spec', 'paused'])) return { path: ['spec', 'paused'] };
  const failed = statusOf(collector).conditions?.find(
    ({ type, status }) => type === 'Reconciled' && status === 'False',
  );
  return failed && { message: failed.message ?? '', path: ['status'] };
}

export class Rejections {
  private readonly latest = new Map<string, { uid?: string; time: number; text: string }>();

  constructor(events: readonly LiveObject[]) {
    for (const event of events) {
      const { involvedObject, related, message, lastTimestamp, eventTime, series } = conform(event, EVENT).value;
      const { kind = '', namespace = '', name = '', uid } = involvedObject ?? {};
      // A newer operator names the collector for which it rejects the object.
      const id = objectId(kind, namespace, name) + (related ? ` ${related.namespace}/${related.name}` : '');
      const time = Date.parse(series?.lastObservedTime ?? lastTimestamp ?? eventTime ?? '') || Infinity;
      if (time >= (this.latest.get(id)?.time ?? 0)) this.latest.set(id, { uid, time, text: message ?? '' });
    }
  }

  /** Why the operator rejects the monitor as it is now, for the collector of that object. */
  of(monitor: Entry, collector?: Entry): Rejection | undefined {
    const { uid, generation = 0 } = (givenObject(monitor) as LiveObject).metadata;
    const { bindings = [], updateStatus, reason = '', observedGeneration } = statusOf(monitor);
    const isFresh = (observed = generation) => observed >= generation;
    const binding = bindings.find(
      ({ namespace, name }) => namespace === collector?.namespace && name === collector?.name,
    );
    const accepted = binding?.conditions?.find((one) => one.type === 'Accepted' && isFresh(one.observedGeneration));
    if (accepted) return accepted.status === 'False' ? { text: accepted.message ?? '', isCurrent: true } : undefined;
    if (updateStatus === 'failed' && isFresh(observedGeneration)) return { text: reason, isCurrent: true };

    const event =
      this.latest.get(`${monitor.id} ${collector?.namespace}/${collector?.name}`) ?? this.latest.get(monitor.id);
    const isAboutThis = event && (event.uid ?? uid) === uid && editedAt(monitor) <= event.time;
    return isAboutThis ? { text: event.text, isCurrent: false } : undefined;
  }
}
