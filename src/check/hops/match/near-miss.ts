/**
 * Finds what a selector that matches nothing was meant for. In a partial input its target may be deployed separately,
 * so only a near miss makes it an error. A near miss has the port and is not scraped yet, and one of these is true:
 *
 * - The selector has the labels of a related object, such as a Service's pods, or is misspelt.
 * - The object has the same name as the monitor or Service that holds the selector.
 * - Exactly one requirement is unmet, and another that asks for a value is met.
 */

import { matching } from '../../../cluster/discovery';
import { jobPlace } from '../../../cluster/jobs';
import { type Place, place } from '../../../cluster/place';
import { hasAskedPort, portsFor, type ServiceEntry } from '../../../cluster/routes';
import { declaredPorts, type Workload } from '../../../cluster/workloads';
import type { Labels, ServicePort } from '../../../kube/core-shapes';
import { type LabelIndex, meets, meetsAll, type Requirement, requirementsOf } from '../../../kube/selector';
import { SAYS_METRICS } from '../../../kube/well-known';
import { listenersOf } from '../../../pods/servers';
import type { Selected } from '../../../prometheus/job';
import { cached, gather, unique } from '../../../util/collections';
import { isSimilar } from '../../../util/similar-words';
import { type ClusterIndex, perIndex } from '../../scrape/cluster-index';
import type { ScrapeContext } from '../../scrape/scrape-context';
import { isDeployedByOthers, seeksAnother } from './deployed-by-others';

type Selectable = ServiceEntry | Workload;

/** The selector of a job or of a Service, and what it looks for. */
export interface Search {
  /** Where the selector is written. */
  readonly at: Place;
  readonly requirements: readonly Requirement[];
  readonly via: Selected;
  /** Undefined means all namespaces. */
  readonly namespaces?: readonly string[];
  readonly isOfService?: boolean;
  /** Whether an object has the port that is asked for, and nothing else already scrapes it. */
  isAvailable(item: Selectable): boolean;
  /** Whether an object would be brought into the scrape, if it were selected. */
  wouldJoin(item: Selectable): boolean;
}

export function searchOfJob({ index, job, endpoint, reach }: ScrapeContext): Search {
  const declaresPort = (workload: Workload) =>
    !endpoint.port || declaredPorts(workload).some((containerPort) => hasAskedPort(endpoint, { containerPort }));
  const offersPort = (item: Selectable) => {
    if (!isService(item)) return declaresPort(item);
    if (endpoint.port?.service) return portsFor(item, endpoint).length > 0;
    return index.discovery.podsOf(item).workloads.some(declaresPort);
  };
  return {
    at: jobPlace(job, 'selector'),
    requirements: job.requirements,
    via: job.discovery.via as Selected,
    namespaces: reach.namespaces,
    isAvailable: (item) => !index.claims.isClaimed(item.id, job) && offersPort(item),
    wouldJoin: offersPort,
  };
}

export function searchOfService({ index, endpoint }: ScrapeContext, service: ServiceEntry): Search {
  const { selector, ports = [] } = service.body.spec ?? {};
  const asked = endpoint.port?.service ? portsFor(service, endpoint) : ports;
  const serves = (workload: Workload, { port, targetPort = port }: ServicePort) =>
    declaredPorts(workload).some(({ name, containerPort }) => targetPort === name || targetPort === containerPort) ||
    listenersOf(index.containers.of(workload)).some((listener) => listener.port === targetPort);
  return {
    at: place(service, 'spec', 'selector'),
    requirements: requirementsOf({ matchLabels: selector }),
    via: 'pods',
    namespaces: [service.namespace],
    isOfService: true,
    isAvailable: (item: Workload) => asked.some((port) => serves(item, port)) && !index.claims.isClaimed(item.id),
    wouldJoin: () => true,
  };
}

function isService(item: Selectable): item is ServiceEntry {
  return 'body' in item;
}

/** The objects that a selector could select in these namespaces, with an index for each namespace. */
function scopesOf({ discovery }: ClusterIndex, via: Search['via'], namespaces?: readonly string[]) {
  const selectable = via === 'pods' ? discovery.workloads : discovery.services;
  return (namespaces?.map((namespace) => selectable.in(namespace)) ?? [selectable.all]) as LabelIndex<Selectable>[];
}

/** The results of `targetsElsewhere`, since copies of one chart in many namespaces all ask the same question. */
const foundElsewhere = perIndex(() => new Map<string, Selectable[]>());

/**
 * What the job's selector would reach in namespaces where it does not look. `isConfined` says that the job asks to
 * look elsewhere, and its collector ignores that.
 */
export function targetsElsewhere({ index, endpoint }: ScrapeContext, search: Search, isConfined: boolean) {
  const { requirements, via, at, isAvailable } = search;
  if (!requirements.some(({ operator }) => operator === 'In')) return [];
  // A confined job counts as scraping the targets that it asks for, so its copies would get a different answer.
  const question = JSON.stringify([via, requirements, endpoint.port, isConfined && at.entry.id]);
  const find = () => gather(scopesOf(index, via), (scope) => matching(scope, requirements)).filter(isAvailable);
  return cached(foundElsewhere(index), question, find);
}

/** The workloads in the searched namespaces that are worth comparing with the selector. */
export function workloadsNear(index: ClusterIndex, { requirements, namespaces }: Search): Workload[] {
  return gather(scopesOf(index, 'pods', namespaces), (scope) => worthComparing(scope, requirements)) as Workload[];
}

/** The object that comes closest to a selector. */
export type Nearest = NonNullable<ReturnType<typeof nearestTo>>;

export function nearestTo(index: ClusterIndex, search: Search) {
  const { requirements, via, namespaces, wouldJoin } = search;
  const scopes = scopesOf(index, via, namespaces);
  const comparisons = gather(scopes, (scope) => worthComparing(scope, requirements))
    .map((item) => compare(index, search, item))
    .sort((a, b) => b.score - a.score || (a.id < b.id ? -1 : 1));
  const [best] = comparisons;
  if (!best) return undefined;

  const others = comparisons.filter(({ id }) => id !== best.id);
  return {
    ...best,
    /** Whether a fix may select this object: it is a near miss, and no other is as near. */
    isClear: best.isNearMiss && others.every(({ score }) => score < best.score),
    /** The other objects that a corrected selector would bring into the scrape. */
    othersSelectedBy: (corrected: readonly Requirement[]) =>
      gather(scopes, (scope) => matching(scope, corrected)).filter((item) => item.id !== best.id && wouldJoin(item)),
  };
}

/** A label shared by more objects than this says nothing about which was meant. */
const MAX_COMPARED = 64;

/**
 * The objects worth comparing with a selector. In a large scope, those are the ones with a rare label that the selector
 * asks for.
 */
function worthComparing<T>(scope: LabelIndex<T>, requirements: readonly Requirement[]): readonly T[] {
  if (scope.items.length <= MAX_COMPARED) return scope.items;
  const groups = requirements.map(({ key, operator, values }) => (operator === 'In' ? scope.having(key, values) : []));
  return unique(groups.filter((group) => group.length <= MAX_COMPARED).flat());
}

function compare(index: ClusterIndex, search: Search, item: Selectable) {
  const { requirements, at } = search;
  const { id, labels } = item;
  const unmet = requirements.filter((requirement) => !meets(requirement, labels));
  const isMistaken = labelsMistakenFor(index, item).some((other) => meetsAll(unmet, other));
  const isMixUp = isMistaken || unmet.every((requirement) => isMisspelt(requirement, labels));
  const isNamesake = (isService(item) ? item : item.entry).name === at.entry.name;
  const isOneTooMany = unmet.length === 1 && requirements.some((r) => r.operator === 'In' && meets(r, labels));
  const isAvailable = search.isAvailable(item);
  const isAnother = isDeployedByOthers(index, at.entry) && seeksAnother(unmet, labels, isMixUp);
  const isNearMiss = isAvailable && !isAnother && (isMixUp || isNamesake || isOneTooMany);
  const isForMetrics = isNearMiss && SAYS_METRICS.test(id.slice(id.lastIndexOf('/')));
  const read = isService(item)
    ? "the Service's own labels, not those of its pods"
    : "the pods' labels, not those of their workload";
  return {
    id,
    labels,
    unmet,
    isPartlyMet: unmet.length < requirements.length,
    /** Whether the selector is misspelt, or has the labels of the wrong object. */
    isMixUp,
    /** Whether the input shows that this is what the selector was meant for. */
    isNearMiss,
    /** A clause to end a message with, where the selector has the labels of the wrong object. */
    hint: isMistaken && unmet.some(({ operator }) => operator === 'In') ? `; the selector reads ${read}` : '',
    // Near misses rank first, then those with fewer unmet requirements. Being available, and a name for metrics, break ties.
    score: (isNearMiss ? 1000 : 0) + (isAvailable ? 0.5 : 0) + (isForMetrics ? 0.25 : 0) - unmet.length,
  };
}

/** Labels that are easily mistaken for an object's own: those of a Service's pods, or of the pods' owner. */
function labelsMistakenFor({ discovery }: ClusterIndex, item: Selectable): Labels[] {
  if (!isService(item)) return [item.entry.labels];
  const behind = gather(discovery.podsOf(item).workloads, ({ labels, entry }) => [labels, entry.labels]);
  return [item.body.spec?.selector ?? {}, ...behind];
}

/** Whether the labels have the right value under a similar key, or a similar value under the right key. */
export function isMisspelt({ key, operator, values }: Requirement, labels: Labels): boolean {
  if (operator !== 'In') return false;
  return Object.entries(labels).some(([otherKey, other]) =>
    values.some((value) => (otherKey === key ? isSimilar(value, other) : value === other && isSimilar(key, otherKey))),
  );
}
