/**
 * Separates safe changes from unsafe ones, by what they edit and by what their trial shows.
 *
 * A change is safe if it completes a scrape that both ends already ask for, and nobody gains anything but those metrics.
 */

import { isDeepStrictEqual } from 'node:util';
import type { Entry } from '../../cluster/entry';
import { objectKindOf } from '../../cluster/object-kinds';
import type { Remedy } from '../../cluster/remedy';
import type { ServiceEntry } from '../../cluster/routes';
import { podPortOf } from '../../cluster/service-clients';
import { workloadsUsing } from '../../cluster/workloads';
import { isLoopback } from '../../kube/address';
import type { ServicePort } from '../../kube/core-shapes';
import type { Listener } from '../../pods/listener';
import { listenersOf } from '../../pods/servers';
import { gather, memoized } from '../../util/collections';
import { riskOfOpening } from '../hops/listen/reachable';
import { RULES } from '../hops/listen/rules';
import type { Cause } from '../report/findings';
import type { ScrapeRecord } from '../report/summarize';
import { type ClusterIndex, perIndex } from '../scrape/cluster-index';
import { type Change, editedBy } from './changes';
import type { Drawback, Proposal, Trial, TriedScrape } from './trial';

/** The risks that show without a trial. It is safe to edit only the objects on a scrape's own path. */
export function evidentRisksOf(remedy: Remedy, changes: readonly Change[]): string[] {
  const isOnThePath = (entry: Entry) => entry.kind === 'ConfigMap' || objectKindOf(entry).isOnThePath;
  const shared = editedBy(changes).find((entry) => !isOnThePath(entry));
  const risks = [remedy.risk, shared && `edits ${shared.id}, which affects more than this scrape`];
  return risks.filter((risk) => typeof risk === 'string');
}

/** Compares who can reach what, and who gets which credential, before and after the changes. */
export function risksIn(trial: Trial): Drawback[] {
  const { proposals, before } = trial;
  return [
    ...newAccess(trial),
    ...gather(proposals, (proposal) => {
      const scrapes = trial.successorsOf(trial.scrapesFor(proposal));
      return exposedCredentials([proposal], scrapes, (scrape) => receiversOnConnecting(proposal.cause, scrape));
    }),
    ...gather(before, (scrape) =>
      exposedCredentials(trial.redirectionsOf(scrape), trial.successorsOf([scrape]), (after) =>
        newPodsOf(scrape, after),
      ),
    ),
  ];
}

function newAccess({ proposals, baseline: { index: before }, index: after }: Trial): Drawback[] {
  const movedTrafficOf = memoized((service: ServiceEntry) => movedTraffic(before, after, service), Infinity);
  const risksOf = (entry: Entry) => {
    if (entry.kind === 'Service') return movedTrafficOf(entry as ServiceEntry);
    const { id, kind, namespace, name } = entry;
    const workloads = kind === 'ConfigMap' ? workloadsUsing(before.cluster, kind, namespace, name) : [{ id }];
    return gather(workloads, (workload) => [
      ...openedServers(before, after, workload.id),
      ...gather(before.clients.servicesOf(workload), movedTrafficOf),
    ]);
  };
  return gather(proposals, (proposal) =>
    gather(editedBy(proposal.changes), risksOf).map((text) => ({ suspects: [proposal], text, isRisk: true })),
  );
}

/** A Service port that only collectors use may gain pods, or lead to another pod port. No other port may change. */
function movedTraffic(before: ClusterIndex, after: ClusterIndex, service: ServiceEntry): string[] {
  const changed = after.cluster.get('Service', service.namespace, service.name) ?? service;
  const moved = service.body.spec?.ports?.find((port, i) => {
    const old = destinationsOf(before, service, port);
    const now = destinationsOf(after, changed, changed.body.spec?.ports?.[i] ?? port);
    return before.clients.isForCollectorsAlone(service, port)
      ? [...old.keys()].some((workload) => !now.has(workload))
      : !isDeepStrictEqual(old, now);
  });
  const name = moved?.name ?? moved?.port;
  return moved ? [`moves the traffic of port ${name} of ${service.id}, which may have other clients`] : [];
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

/** A server may open because its address changes, its metrics are turned on, or its process now starts. */
function openedServers(before: ClusterIndex, after: ClusterIndex, workload: string): string[] {
  const known = new Set(openListenersOf(before, workload).map(({ port }) => port));
  const opened = openListenersOf(after, workload).filter(({ port }) => !known.has(port));
  return opened.flatMap((listener) => riskOfOpening(after, listener) ?? []);
}

/** A template comes before its live pods among the workloads, and is the one that this map keeps. */
const workloadsById = perIndex(({ workloads }) => new Map(workloads.toReversed().map((one) => [one.id, one])));

/** The servers of a workload's template that run, and that other pods can reach. */
function openListenersOf(index: ClusterIndex, id: string): Listener[] {
  const workload = workloadsById(index).get(id);
  const started = workload ? index.containers.of(workload).filter(({ obstacle }) => !obstacle?.isKnown) : [];
  return listenersOf(started).filter(({ host, obstacle }) => !isLoopback(host) && host !== '*' && !obstacle?.isKnown);
}

const CREDENTIAL_NAMES = { 'collector-token': "the collector's own token", token: 'a token', other: 'a credential' };

/**
 * The risk that one of the scrapes sends its credential to somebody new, whom `receiversOf` names.
 *
 * Not even an unsafe fix may send a token over plain HTTP, so that also rules the change out.
 */
function exposedCredentials(
  suspects: readonly Proposal[],
  scrapes: readonly TriedScrape[],
  receiversOf: (scrape: TriedScrape) => string | undefined,
): Drawback[] | undefined {
  if (!suspects.length) return undefined;
  const exposed = scrapes.filter((scrape) => scrape.credential && receiversOf(scrape));
  const plain = exposed.find(sendsPlainToken);
  const worst = plain ?? exposed[0];
  if (!worst?.credential) return undefined;
  const text = `sends ${CREDENTIAL_NAMES[worst.credential.kind]} to ${receiversOf(worst)}`;
  const risk = { suspects, text, isRisk: true };
  const caution = "first remove the endpoint's token or move to HTTPS, or the token will be sent over plain HTTP";
  return plain ? [risk, { suspects, text: caution }] : [risk];
}

function sendsPlainToken({ credential }: TriedScrape): boolean {
  return !!credential?.isPlain && credential.kind !== 'other';
}

/**
 * Names the pods, or else the address, that a scrape reaches only after a change.
 *
 * A pod counts as having the credential once the monitor selects it, so a change of port alone is safe.
 */
function newPodsOf(before: ScrapeRecord, after: ScrapeRecord): string | undefined {
  const known = new Set(before.entries.map(({ id }) => id));
  const reached = after.entries.find(({ id, kind }) => kind !== 'Service' && !known.has(id));
  for (const { workload } of before.result.targets) known.add(workload);
  const receiver = reached
    ? `the pods of ${reached.id}`
    : after.result.targets.find(({ workload }) => !known.has(workload))?.workload;
  return receiver && `${receiver}, which did not get it before`;
}

/** Names who would wrongly get a scrape's credential, once a change lets that scrape connect for the first time. */
function receiversOnConnecting({ problem, hop }: Cause, scrape: TriedScrape): string | undefined {
  const hasConnected = hop === 'tls' || hop === 'auth' || problem.rule.id === RULES['wrong-path'].id;
  // A change at `match` leads to other pods, which `newPodsOf` names.
  if (hasConnected || hop === 'match') return undefined;
  if (sendsPlainToken(scrape)) return "the scrape's targets";
  const { kind, unverifiedNamespace } = scrape.credential ?? {};
  return kind === 'collector-token' && unverifiedNamespace ? `unverified pods in ${unverifiedNamespace}` : undefined;
}
