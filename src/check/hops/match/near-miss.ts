/** Finds what a selector that matches nothing was meant for. docs/rules.md states these rules, under "Near misses". */

import { matching } from '../../../cluster/discovery';
import { hasAskedPort, portsFor, type ServiceEntry } from '../../../cluster/routes';
import { declaredPorts, type Workload } from '../../../cluster/workloads';
import type { Labels, ServicePort } from '../../../kube/core-shapes';
import {
  type LabelIndex,
  meets,
  type NamespacedIndex,
  type Requirement,
  showLabels,
  showRequirements,
} from '../../../kube/selector';
import { SAYS_METRICS } from '../../../kube/well-known';
import { cached, gather, own, unique } from '../../../util/collections';
import { isSimilar } from '../../../util/similar-words';
import { type ClusterIndex, perIndex } from '../../scrape/cluster-index';
import type { ScrapeContext } from '../../scrape/scrape-context';

type Selectable = ServiceEntry | Workload;

/** The object that comes closest to a selector. */
export interface Nearest {
  readonly id: string;
  /** The object's labels under the keys that the selector asks for, as a message shows them. */
  readonly has: string;
  readonly labels: Labels;
  /** The requirements that it does not meet, as a message shows them. */
  readonly unmet: string;
  /** A clause to end the message with, where the selector has the labels of the wrong object. */
  readonly hint: string;
  /** Whether the input shows that this is what the selector was meant for. */
  readonly isNearMiss: boolean;
  /** Whether the selector is misspelt, or has the labels of the wrong object. */
  readonly isSlip: boolean;
  /**
   * Whether a fix may make the selector select this object: no other is as near, or in a whole cluster, no other would
   * do.
   */
  readonly isClear: boolean;
  /** The labels of the other objects that a corrected selector would bring into the scrape. */
  othersSelectedBy(requirements: readonly Requirement[]): Labels[];
}

const PODS_LABELS = "the pods' labels, not their owner's";
const SERVICES_LABELS = "the Service's own labels, not its pods'";

/** The results of `strayedTargets`, since copies of one chart in many namespaces all ask the same question. */
const straysOf = perIndex(() => new Map<string, Selectable[]>());

/**
 * What the job's selector would reach in namespaces where it does not look. `isConfined` says that the job asks to
 * look elsewhere, and its collector ignores that.
 */
export function strayedTargets(scrape: ScrapeContext, isConfined: boolean): readonly Selectable[] {
  const { requirements, discovery, source } = scrape.job;
  if (!requirements.some(({ operator }) => operator === 'In')) return [];
  // A confined job itself claims what it asks for, so it cannot share an answer with its copies.
  const question = JSON.stringify([discovery.via, requirements, scrape.endpoint.port, isConfined && source.id]);
  return cached(straysOf(scrape.index), question, () =>
    matching(selectableBy(scrape).all, requirements).filter((item) => isUnclaimedWithPort(scrape, item)),
  );
}

/** The object that comes closest to the job's selector, in the namespaces where the job looks. */
export function nearestTarget(scrape: ScrapeContext): Nearest | undefined {
  const { requirements, discovery } = scrape.job;
  const selectable = selectableBy(scrape);
  const scopes = scrape.reach.namespaces?.map((namespace) => selectable.in(namespace)) ?? [selectable.all];
  const candidates = gather(scopes, (scope) => neighbours(scope, requirements)).map((item) =>
    asCandidate(scrape, item),
  );
  return nearest(requirements, candidates, {
    whoseLabels: discovery.via === 'pods' ? PODS_LABELS : SERVICES_LABELS,
    isWhole: scrape.index.cluster.isComplete,
    selectedBy: (corrected) =>
      gather(scopes, (scope) => matching(scope, corrected)).filter((item) => offersPort(scrape, item)),
  });
}

/** The pods that come closest to a Service's selector. */
export function nearestPods(
  { index, endpoint }: ScrapeContext,
  service: ServiceEntry,
  requirements: readonly Requirement[],
): Nearest | undefined {
  const asked = endpoint.port?.service ? portsFor(service, endpoint) : (service.body.spec?.ports ?? []);
  const scope = index.discovery.workloads.in(service.namespace);
  const candidates = neighbours(scope, requirements).map((workload) => {
    const { id, labels, entry } = workload;
    const isAvailable = asked.some((port) => serves(index, workload, port)) && !index.claims.isClaimed(id);
    return { id, labels, mistaken: [entry.labels], isAvailable, isNamesake: entry.name === service.name };
  });
  const selectedBy = (corrected: readonly Requirement[]) => matching(scope, corrected);
  // A Service may be waiting for its pods, and has other clients that must not be sent to the wrong ones.
  return nearest(requirements, candidates, { whoseLabels: PODS_LABELS, isWhole: false, selectedBy });
}

function serves({ containers }: ClusterIndex, workload: Workload, { port, targetPort = port }: ServicePort): boolean {
  return (
    declaredPorts(workload).some(({ name, containerPort }) => targetPort === name || targetPort === containerPort) ||
    containers.of(workload).some(({ listeners }) => listeners.some((listener) => listener.port === targetPort))
  );
}

function selectableBy({ index: { discovery }, job }: ScrapeContext) {
  return (job.discovery.via === 'pods' ? discovery.workloads : discovery.services) as NamespacedIndex<Selectable>;
}

/** An object that a selector is compared with. */
interface Candidate {
  readonly id: string;
  readonly labels: Labels;
  /** Labels that are easily mistaken for its own, such as those of a Service's pods, or of the pods' workload. */
  readonly mistaken: readonly Labels[];
  /** Whether it has the port that is asked for, and nothing else already scrapes it. */
  readonly isAvailable: boolean;
  /** Whether it has the same name as the object that holds the selector. */
  readonly isNamesake: boolean;
}

function asCandidate(scrape: ScrapeContext, item: Selectable): Candidate {
  const labelsBehind = (service: ServiceEntry) =>
    gather(scrape.index.discovery.podsOf(service).workloads, ({ labels, entry }) => [labels, entry.labels]);
  const mistaken = isService(item) ? [item.body.spec?.selector ?? {}, ...labelsBehind(item)] : [item.entry.labels];
  const isNamesake = (isService(item) ? item : item.entry).name === scrape.job.source.name;
  return { id: item.id, labels: item.labels, mistaken, isAvailable: isUnclaimedWithPort(scrape, item), isNamesake };
}

function isUnclaimedWithPort(scrape: ScrapeContext, item: Selectable): boolean {
  return !scrape.index.claims.isClaimed(item.id, scrape.job) && offersPort(scrape, item);
}

/** Whether a Service or workload has the port that the endpoint asks for. */
function offersPort({ index, endpoint }: ScrapeContext, item: Selectable): boolean {
  const declaresPort = (workload: Workload) =>
    !endpoint.port || declaredPorts(workload).some((containerPort) => hasAskedPort(endpoint, { containerPort }));
  if (!isService(item)) return declaresPort(item);
  if (endpoint.port?.service) return portsFor(item, endpoint).length > 0;
  return index.discovery.podsOf(item).workloads.some(declaresPort);
}

function isService(item: Selectable): item is ServiceEntry {
  return 'body' in item;
}

/** A label shared by more objects than this says nothing about which was meant. */
const MAX_COMPARED = 64;

/**
 * The objects worth comparing with a selector. In a large scope, those are the ones with a rare label that the selector
 * asks for.
 */
function neighbours<T>(scope: LabelIndex<T>, requirements: readonly Requirement[]): readonly T[] {
  if (scope.items.length <= MAX_COMPARED) return scope.items;
  const groups = requirements.map(({ key, operator, values }) => (operator === 'In' ? scope.having(key, values) : []));
  return unique(groups.filter((group) => group.length <= MAX_COMPARED).flat());
}

interface Surroundings {
  /** Which labels the selector reads, for the fix. */
  readonly whoseLabels: string;
  /** Whether what the selector was meant for is sure to be in the input, if it exists. */
  readonly isWhole: boolean;
  selectedBy(requirements: readonly Requirement[]): readonly Selectable[];
}

/** The candidate closest to the selector. */
function nearest(
  requirements: readonly Requirement[],
  candidates: readonly Candidate[],
  { whoseLabels, isWhole, selectedBy }: Surroundings,
): Nearest | undefined {
  const comparisons = candidates.map((candidate) => compare(requirements, candidate));
  const best = comparisons.sort((a, b) => b.score - a.score || (a.candidate.id < b.candidate.id ? -1 : 1))[0];
  if (!best) return undefined;

  const { candidate, unmet, isMistaken, isTypo, isNearMiss } = best;
  const { id, labels, isAvailable } = candidate;
  const actual = unmet.map(({ key }) => (own(labels, key) === undefined ? `no label ${key}` : `${key}=${labels[key]}`));
  const isPartlyMet = unmet.length < requirements.length;
  const has = isPartlyMet || !Object.keys(labels).length ? unique(actual).join(', ') : showLabels(labels);
  const hint = isMistaken ? `; the selector reads ${whoseLabels}` : '';
  const others = comparisons.filter((other) => other.candidate.id !== id);
  const isOnlyRelative = isAvailable && isPartlyMet && others.every((other) => !other.candidate.isAvailable);
  const isClear = isNearMiss ? others.every((other) => other.score < best.score) : isWhole && isOnlyRelative;
  const othersSelectedBy = (corrected: readonly Requirement[]) =>
    selectedBy(corrected).flatMap((other) => (other.id === id ? [] : [other.labels]));
  return {
    id,
    has,
    labels,
    unmet: showRequirements(unmet),
    hint,
    isNearMiss,
    isSlip: isMistaken || isTypo,
    isClear,
    othersSelectedBy,
  };
}

function compare(requirements: readonly Requirement[], candidate: Candidate) {
  const { labels, mistaken, isAvailable, isNamesake } = candidate;
  const unmet = requirements.filter((requirement) => !meets(requirement, labels));
  const isMistaken = mistaken.some((other) => requirements.every((r) => meets(r, labels) || meets(r, other)));
  const isTypo = unmet.every((requirement) => isMisspelt(requirement, labels));
  const isOneTooMany = unmet.length === 1 && requirements.some((r) => r.operator === 'In' && meets(r, labels));
  const isNearMiss = isAvailable && (isMistaken || isNamesake || isTypo || isOneTooMany);
  const isForMetrics = isNearMiss && SAYS_METRICS.test(candidate.id.slice(candidate.id.lastIndexOf('/')));
  // Near misses rank first, then those with fewer unmet requirements. Being available, and a name for metrics, break ties.
  const score = (isNearMiss ? 1000 : 0) + (isAvailable ? 0.5 : 0) + (isForMetrics ? 0.25 : 0) - unmet.length;
  return { candidate, unmet, isMistaken, isTypo, isNearMiss, score };
}

/** Whether the labels have the right value under a similar key, or a similar value under the right key. */
function isMisspelt({ key, operator, values }: Requirement, labels: Labels): boolean {
  if (operator !== 'In') return false;
  return Object.entries(labels).some(([otherKey, other]) =>
    values.some((value) => (otherKey === key ? isSimilar(value, other) : value === other && isSimilar(key, otherKey))),
  );
}
