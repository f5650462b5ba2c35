/** Finds what a selector that matches nothing was meant for. docs/rules.md states these rules, under "Near misses". */

import { matching, type Reach } from '../../../cluster/discovery';
import type { InputJob } from '../../../cluster/jobs';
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
import type { JobEndpoint } from '../../../prometheus/job';
import { cached, gather, own, unique } from '../../../util/collections';
import { isSimilar } from '../../../util/similar-words';
import { type ClusterIndex, perIndex } from '../../scrape/cluster-index';

type Selectable = ServiceEntry | Workload;

/** An endpoint whose job selects nothing. */
interface Search {
  readonly job: InputJob;
  readonly endpoint: JobEndpoint;
  readonly reach: Reach;
}

const PODS_LABELS = "the pods' labels, not their owner's";
const SERVICES_LABELS = "the Service's own labels, not its pods'";

export const candidatesOf = perIndex((index) => new Candidates(index));

class Candidates {
  /** The results of `strayedTargets`, since copies of one chart in many namespaces all ask the same question. */
  private readonly strays = new Map<string, Selectable[]>();

  constructor(private readonly index: ClusterIndex) {}

  /**
   * What the job's selector would reach in namespaces where it does not look. `isConfined` says that the job asks to
   * look elsewhere, and its collector ignores that.
   */
  strayedTargets(search: Search, isConfined: boolean): readonly Selectable[] {
    const { requirements, discovery, source } = search.job;
    if (!requirements.some(({ operator }) => operator === 'In')) return [];
    // A confined job is itself among the jobs that claim what it asks for, so it cannot share an answer with its
    // copies.
    const question = JSON.stringify([discovery.via, requirements, search.endpoint.port, isConfined && source.id]);
    return cached(this.strays, question, () =>
      matching(this.selectableBy(search).all, requirements).filter((item) => this.isAvailable(search, item)),
    );
  }

  /** The object that comes closest to the job's selector, in the namespaces where the job looks. */
  nearestTarget(search: Search): Nearest | undefined {
    const { requirements, discovery } = search.job;
    const index = this.selectableBy(search);
    const scopes = search.reach.namespaces?.map((namespace) => index.in(namespace)) ?? [index.all];
    const nearby = gather(scopes, (scope) => neighbours(scope, requirements));
    const candidates = nearby.map((item) => this.asCandidate(search, item));
    return nearest(requirements, candidates, {
      whoseLabels: discovery.via === 'pods' ? PODS_LABELS : SERVICES_LABELS,
      isWhole: this.index.cluster.isComplete,
      selectedBy: (corrected) =>
        gather(scopes, (scope) => matching(scope, corrected)).filter((item) =>
          this.hasAskedPort(search.endpoint, item),
        ),
    });
  }

  /** The pods that come closest to a Service's selector. */
  nearestPods(endpoint: JobEndpoint, service: ServiceEntry, requirements: readonly Requirement[]): Nearest | undefined {
    const asked = endpoint.port?.service ? portsFor(service, endpoint) : (service.body.spec?.ports ?? []);
    const scope = this.index.discovery.workloads.in(service.namespace);
    const candidates = neighbours(scope, requirements).map((workload) => {
      const { id, labels, entry } = workload;
      const isAvailable = asked.some((port) => this.serves(workload, port)) && !this.index.claims.isClaimed(id);
      return { id, labels, mistaken: [entry.labels], isAvailable, isNamesake: entry.name === service.name };
    });
    const selectedBy = (corrected: readonly Requirement[]) => matching(scope, corrected);
    // A Service may be waiting for its pods, and has other clients that must not be sent to the wrong ones.
    return nearest(requirements, candidates, { whoseLabels: PODS_LABELS, isWhole: false, selectedBy });
  }

  private serves(workload: Workload, { port, targetPort = port }: ServicePort): boolean {
    return (
      declaredPorts(workload).some(({ name, containerPort }) => targetPort === name || targetPort === containerPort) ||
      this.index.containers
        .of(workload)
        .some(({ listeners }) => listeners.some((listener) => listener.port === targetPort))
    );
  }

  private selectableBy({ job }: Search) {
    const { workloads, services } = this.index.discovery;
    return (job.discovery.via === 'pods' ? workloads : services) as NamespacedIndex<Selectable>;
  }

  private asCandidate(search: Search, item: Selectable): Candidate {
    const mistaken = isService(item)
      ? [
          item.body.spec?.selector ?? {},
          ...gather(this.index.discovery.podsOf(item).workloads, ({ labels, entry }) => [labels, entry.labels]),
        ]
      : [item.entry.labels];
    const isNamesake = (isService(item) ? item : item.entry).name === search.job.source.name;
    return { id: item.id, labels: item.labels, mistaken, isAvailable: this.isAvailable(search, item), isNamesake };
  }

  private isAvailable({ job, endpoint }: Search, item: Selectable): boolean {
    return !this.index.claims.isClaimed(item.id, job) && this.hasAskedPort(endpoint, item);
  }

  private hasAskedPort(endpoint: JobEndpoint, item: Selectable): boolean {
    if (!isService(item)) return declaresPort(item, endpoint);
    if (endpoint.port?.service) return portsFor(item, endpoint).length > 0;
    return this.index.discovery.podsOf(item).workloads.some((workload) => declaresPort(workload, endpoint));
  }
}

function isService(item: Selectable): item is ServiceEntry {
  return 'body' in item;
}

function declaresPort(workload: Workload, endpoint: JobEndpoint): boolean {
  if (!endpoint.port) return true;
  return declaredPorts(workload).some((containerPort) => hasAskedPort(endpoint, { containerPort }));
}

export interface Candidate {
  readonly id: string;
  readonly labels: Labels;
  /** Labels that are easily mistaken for its own, such as those of a Service's pods, or of the pods' workload. */
  readonly mistaken: readonly Labels[];
  /** Whether it has the port that is asked for, and nothing else already scrapes it. */
  readonly isAvailable: boolean;
  /** Whether it has the same name as the object that holds the selector. */
  readonly isNamesake: boolean;
}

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
