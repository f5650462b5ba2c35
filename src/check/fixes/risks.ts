/**
 * Tells the safe changes from the rest, by what they edit and by what their trial shows.
 *
 * A change is safe if it completes a scrape that both ends already ask for, and nobody gains anything but those metrics.
 * Each risk is a clause that starts with a verb.
 */

import { isDeepStrictEqual } from 'node:util';
import type { Entry } from '../../cluster/entry';
import { objectKindOf } from '../../cluster/object-kinds';
import type { ServiceEntry } from '../../cluster/routes';
import { podPortOf } from '../../cluster/service-clients';
import { type Workload, workloadsUsing } from '../../cluster/workloads';
import { isLoopback } from '../../kube/address';
import type { ServicePort } from '../../kube/core-shapes';
import type { Listener } from '../../pods/listener';
import { cached, gather, memoized } from '../../util/collections';
import { riskOfOpening } from '../hops/listen/opening';
import type { ClusterIndex } from '../scrape/cluster-index';
import { editedBy, type Proposal } from './changes';

/** The risks that need no trial. Only the objects on a scrape's own path may be edited without one. */
export function evidentRisksOf({ remedy, changes }: Proposal): string[] {
  const isOnThePath = (entry: Entry) => entry.kind === 'ConfigMap' || objectKindOf(entry).isOnThePath;
  const shared = editedBy(changes).find((entry) => !isOnThePath(entry));
  const risks = [
    remedy.risk,
    remedy.isGuess && 'goes to a port that is only a guess',
    shared && `edits ${shared.id}, on which more than this scrape depends`,
  ];
  return risks.filter((risk) => typeof risk === 'string');
}

/** Compares who can reach what in the input and in a trial. */
export class AccessComparison {
  constructor(
    private readonly before: ClusterIndex,
    private readonly after: ClusterIndex,
  ) {}

  risksOf({ changes }: Proposal): string[] {
    return gather(editedBy(changes), (entry) => {
      if (entry.kind === 'Service') return this.reroutedPorts(entry as ServiceEntry);
      const { id, kind, namespace, name } = entry;
      const workloads = kind === 'ConfigMap' ? workloadsUsing(this.before.cluster, kind, namespace, name) : [{ id }];
      return gather(workloads, (workload) => [
        ...this.openedServers(workload.id),
        ...gather(this.before.clients.servicesOf(workload), (service) => this.reroutedPorts(service)),
      ]);
    });
  }

  /** A server may open because its address changes, its metrics are turned on, or its process now starts. */
  private openedServers(workload: string): string[] {
    const known = new Set(openListenersOf(this.before, workload).map(({ port }) => port));
    const opened = openListenersOf(this.after, workload).filter(({ port }) => !known.has(port));
    return opened.flatMap((listener) => riskOfOpening(this.after, listener) ?? []);
  }

  /** A port for collectors alone may gain pods and lead to another of their ports. No other port may change at all. */
  private readonly reroutedPorts = memoized((service: ServiceEntry): string[] => {
    const changed = this.after.cluster.get('Service', service.namespace, service.name) ?? service;
    const moved = service.body.spec?.ports?.find((port, i) => {
      const before = destinationsOf(this.before, service, port);
      const after = destinationsOf(this.after, changed, changed.body.spec?.ports?.[i] ?? port);
      return this.before.clients.isForCollectorsAlone(service, port)
        ? [...before.keys()].some((workload) => !after.has(workload))
        : !isDeepStrictEqual(before, after);
    });
    const name = moved?.name ?? moved?.port;
    return moved ? [`moves the traffic of port ${name} of ${service.id}, which may have other clients`] : [];
  }, Infinity);
}

/** For each workload that a Service's port leads to, the port of its pods. */
function destinationsOf({ discovery }: ClusterIndex, service: ServiceEntry, port: ServicePort): Map<string, number> {
  return new Map(
    discovery.podsOf(service).workloads.flatMap((workload) => {
      const podPort = podPortOf(port, workload);
      return podPort ? [[workload.id, podPort]] : [];
    }),
  );
}

const workloadsById = new WeakMap<ClusterIndex, Map<string, Workload>>();

/** The servers of a workload's template that run, and that other pods can reach. */
function openListenersOf(index: ClusterIndex, id: string): Listener[] {
  // A template comes before its live pods, and the last entry for a key wins.
  const byId = cached(workloadsById, index, () => new Map(index.workloads.toReversed().map((one) => [one.id, one])));
  const workload = byId.get(id);
  const started = workload ? index.containers.of(workload).filter(({ start }) => start.status !== 'fail') : [];
  return gather(started, ({ listeners }) => listeners).filter(
    ({ host, doubt }) => !isLoopback(host) && host !== '*' && doubt?.status !== 'fail',
  );
}
