import type { Entry } from '../../../cluster/entry';
import { jobPlace } from '../../../cluster/jobs';
import { objectKindOf } from '../../../cluster/object-kinds';
import { defectPlace, place } from '../../../cluster/place';
import { appended, correcting, type MaybeRemedy, retyping } from '../../../cluster/remedy';
import { isAskedFor, leadsToPod, type ServiceEntry } from '../../../cluster/routes';
import { declaredPorts } from '../../../cluster/workloads';
import { LABELS } from '../../../kube/own-keys';
import { meetsAll, showLabels, showLabelsFor, showRequirements } from '../../../kube/selector';
import { gather, own, unique } from '../../../util/collections';
import { showPath, valueAt } from '../../../util/path';
import type { Defect } from '../../../util/shape';
import {
  doubtedInPart,
  fail,
  type Outcome,
  PASS,
  type Problem,
  SETTLE,
  suspect,
  unknown,
  worst,
} from '../../results/outcome';
import type { ClusterIndex } from '../../scrape/cluster-index';
import type { ScrapeContext } from '../../scrape/scrape-context';
import { isDeployedByOthers } from './deployed-by-others';
import { lateLabelsOf } from './late-labels';
import { madeElsewhere, madeFromCustomResource, unlessReleased } from './made-elsewhere';
import {
  type Nearest,
  nearestTo,
  type Search,
  searchOfJob,
  searchOfService,
  targetsElsewhere,
  workloadsNear,
} from './near-miss';
import { reselectingForJob, reselectingForService } from './remedies';
import { RULES } from './rules';

export const UNPLACED = unknown(
  'the selector matches only if the objects with no namespace are applied to the right namespace',
  SETTLE.namespace,
);

/** Do the selectors reach a Service, and pods? */
export function match(scrape: ScrapeContext): Outcome {
  const { job, reach } = scrape;
  const { services, workloads } = reach;
  if (!(job.discovery.via === 'pods' ? workloads : services).length) return nothingSelected(scrape);
  if (job.discovery.isAtServiceAddress) return PASS;

  const routes = scrape.routes.filter(leadsToPod);
  const used = routes.length
    ? gather(routes, ({ service, workload }): Entry[] => (service ? [service, workload.entry] : [workload.entry]))
    : [...services, ...workloads.map(({ entry }) => entry)];
  const refused = used.find(({ defects }) => defects.length);
  if (refused) {
    const { problem, at } = refusalOf(refused, refused.defects[0] as Defect);
    return fail(problem, at);
  }

  const outcomes = servicesWithoutPods(scrape);
  const unselecting = used.find(lacksSelector);
  if (unselecting) outcomes.push(withoutSelector(unselecting));
  if (reach.isUnplaced) outcomes.push(UNPLACED);
  if (routes[0] && routes.every(({ workload }) => workload.isScaledToZero)) {
    const fix = 'scale the workload up, or suppress this rule if it scales from zero';
    const problem = RULES['no-replicas']('replicas is 0, so there is nothing to scrape', fix);
    outcomes.push(suspect(problem, place(routes[0].workload.entry, 'spec', 'replicas')));
  }
  return worst(outcomes);
}

function lacksSelector(entry: Entry): boolean {
  return objectKindOf(entry).group === 'apps' && !valueAt(entry.body, ['spec', 'selector']);
}

/** This is only a warning, because a kustomization that sets common labels adds the selector. */
function withoutSelector(entry: Entry): Outcome {
  const message =
    'spec.selector is required, so the API server refuses the object unless a kustomization adds a selector';
  const fix = "put the template's labels under spec.selector.matchLabels, or check what its kustomization builds";
  return suspect(RULES['invalid-object'](message, fix), place(entry, 'spec'));
}

function nothingSelected(scrape: ScrapeContext): Outcome {
  const { index, job, reach } = scrape;
  const search = searchOfJob(scrape);
  const elsewhere = madeElsewhere(index, search);
  if (elsewhere) return elsewhere;

  const searched = reach.namespaces?.map((namespace) => namespace || 'its own namespace').join(', ') ?? 'any namespace';
  const nearest = nearestTo(index, search);
  const sought = `${search.via === 'pods' ? 'pods' : 'Service'} in ${searched}`;
  const misplaced = inOtherNamespace(scrape, search, searched, nearest);
  if (misplaced) return madeFromCustomResource(index, search) ?? unlessReleased(index, search, misplaced);
  return wrongSelector(index, search, sought, nearest, nearest?.isClear && reselectingForJob(job, nearest));
}

function inOtherNamespace(scrape: ScrapeContext, search: Search, searched: string, nearest?: Nearest) {
  const { job, collector } = scrape;
  const isConfined = !!collector?.settings.staysInNamespace && !!job.discovery.namespaces;
  const found = targetsElsewhere(scrape, search, isConfined);
  if (!found[0]) return undefined;
  const { id, namespace } = found[0];
  const because = isConfined ? `, because ${collector.id} ignores namespaceSelector` : '';
  const message = `the selector matches ${id}, but the monitor looks in ${searched} only${because}`;
  const wayOut = isConfined ? `move the monitor to ${namespace}` : job.kind.waysOut?.namespaces;
  const text = `add ${namespace} to namespaceSelector.matchNames`;
  const edits = [appended(jobPlace(job, 'namespaces', 'matchNames'), namespace)];
  // The object elsewhere may belong to another copy of the chart, while this copy's Service has the wrong labels.
  const isOnlyOne = found.every((other) => other.namespace === namespace) && !nearest?.isNearMiss;
  const remedy = isOnlyOne && !wayOut && !!namespace && { text, edits, isRedirection: true };
  const problem = RULES['namespace-mismatch'](message, wayOut ?? `${text}, or move the monitor there`, remedy);
  return { ...fail(problem, jobPlace(job, 'namespaces')), meantFor: [id] };
}

/** A Service with no pods yields no target. That is a fault only if no other Service can yield one. */
function servicesWithoutPods(scrape: ScrapeContext): Outcome[] {
  const { index, endpoint, reach, routes } = scrape;
  const outcomes = reach.services
    .filter((service) => isAskedFor(service, endpoint) && !index.discovery.podsOf(service).workloads.length)
    .map((service) => noPods(scrape, service));
  const mayHaveTarget = routes.length > 0 || outcomes.some(({ status }) => status === 'unknown');
  // A doubt about the pods of one Service does not matter if another Service already yields a target.
  const isMoot = ({ status, meantFor }: Outcome) =>
    status === 'fail' ? mayHaveTarget : routes.length > 0 && !!meantFor?.length;
  return outcomes.map((one) => (isMoot(one) ? { ...PASS, meantFor: one.meantFor } : one));
}

function noPods(scrape: ScrapeContext, service: ServiceEntry): Outcome {
  const { index } = scrape;
  const search = searchOfService(scrape, service);
  if (service.body.spec?.type === 'ExternalName' || !search.requirements.length) return noSelector(index, service);
  const elsewhere = madeElsewhere(index, search);
  if (elsewhere) return elsewhere;

  const nearest = nearestTo(index, search);
  const remedy = nearest?.isClear && reselectingForService(service, nearest, index.cluster.isComplete);
  return wrongSelector(index, search, 'pods', nearest, remedy);
}

function noSelector(index: ClusterIndex, service: ServiceEntry): Outcome {
  const { cluster, discovery } = index;
  const isAdopted = own(service.labels, LABELS.service) !== undefined && !isDeployedByOthers(index, service);
  if (discovery.hasListedEndpoints(service) || (!isAdopted && !cluster.isComplete)) {
    return unknown(`the endpoints of ${service.id} are not chosen by a selector`);
  }
  const isAlias = service.body.spec?.type === 'ExternalName';
  const reason = isAlias ? 'is an ExternalName' : 'has no selector';
  const fix = `give the Service a selector that matches the pods${isAlias ? ', and the type ClusterIP' : ''}`;
  const problem = RULES['service-without-pods'](`the Service ${reason}, so it has no endpoints`, fix);
  // A Service that our constructs adopted was meant for the pods with its ports, so they get no warning of their own.
  const pods = isAdopted ? discovery.workloads.in(service.namespace).items : [];
  const names = new Set(service.body.spec?.ports?.map(({ targetPort }) => targetPort));
  const meant = pods.filter((workload) => declaredPorts(workload).some(({ name }) => name && names.has(name)));
  return { ...doubtedInPart(cluster.isComplete, problem, place(service, 'spec')), meantFor: meant.map(({ id }) => id) };
}

const ruleOf = ({ isOfService }: Search) => RULES[isOfService ? 'service-without-pods' : 'selector-mismatch'];

/** The outcome for a selector that matches nothing. `sought` says what it would select, and where. */
function wrongSelector(index: ClusterIndex, search: Search, sought: string, nearest?: Nearest, remedy?: MaybeRemedy) {
  const { at, requirements } = search;
  const none = `selector ${showRequirements(requirements)} matches no ${sought}`;
  const message = none + (nearest ? showNearest(nearest) : '');
  const raise = ruleOf(search);
  if (!nearest?.isNearMiss && isDeployedByOthers(index, at.entry)) {
    return unknown('the target is deployed by someone else, and is not in the input', SETTLE.complete);
  }
  const doubt = labelledLate(index, search, none) ?? madeFromCustomResource(index, search, nearest);
  if (doubt) return doubt;
  // A near miss shows that the selector is wrong, even in a part of a cluster.
  if (nearest?.isNearMiss) {
    const fix = `correct or drop "${showRequirements(nearest.unmet)}" in the selector, so that it matches ${nearest.id}${nearest.hint}`;
    const failure = { ...fail(raise(message, fix, remedy), at), meantFor: [nearest.id] };
    return nearest.isMixUp ? failure : unlessReleased(index, search, failure);
  }
  // The nearest object is not a near miss, so it may have nothing to do with the selector.
  const fix = `correct the selector, or deploy ${search.isOfService ? 'the pods' : 'what it selects'}`;
  const problem = missingService(index, search, none) ?? raise(message, fix);
  return unlessReleased(index, search, doubtedInPart(index.cluster.isComplete, problem, at));
}

/** Gives `unknown` if some pods may get the labels that they lack. `none` says that the selector matches nothing. */
function labelledLate(index: ClusterIndex, search: Search, none: string): Outcome | undefined {
  const workloads = search.via === 'pods' ? workloadsNear(index, search) : [];
  const found = gather(workloads, (workload) => {
    const late = lateLabelsOf(index, workload, search.requirements);
    return late && [{ ...late, id: workload.id }];
  });
  const late = found.find(({ isLikely }) => isLikely) ?? found[0];
  if (!late) return undefined;
  const message = `${none}, but ${late.text}`;
  const fix = 'if nothing sets those labels at run time, correct the selector, or add the labels to the pod template';
  return {
    ...(late.isLikely ? unknown(message) : suspect(ruleOf(search)(message, fix), search.at)),
    meantFor: [late.id],
  };
}

/** The problem of a monitor that looks for a Service by the labels of some pods. */
function missingService(index: ClusterIndex, search: Search, none: string): Problem | undefined {
  const { via, requirements } = search;
  if (via !== 'services' || !requirements.some(({ operator }) => operator === 'In')) return undefined;
  const workload = workloadsNear(index, search).find(({ labels }) => meetsAll(requirements, labels));
  if (!workload) return undefined;
  return RULES['selector-mismatch'](
    `${none}; it matches the pods of ${workload.id}, but this kind of monitor finds pods only through a Service`,
    `add a Service that selects those pods and has the labels ${showRequirements(requirements)}, or use a monitor that selects pods, such as a PodMonitor`,
  );
}

function showNearest({ id, labels, unmet, isPartlyMet }: Nearest): string {
  const actual = showLabelsFor(unmet, labels);
  const has = isPartlyMet || !Object.keys(labels).length ? unique(actual).join(', ') : showLabels(labels);
  return `; the nearest is ${id}, which has ${has}`;
}

/** Reports the defect for which the API server refuses an object other than a monitor. */
export function refusalOf(entry: Entry, defect: Defect) {
  const field = showPath(defect.path);
  const message = `${field} ${defect.text}, so the API server refuses the object`;
  const problem = RULES['invalid-object'](message, correcting(defect), retyping(entry, defect));
  return { problem, at: defectPlace(entry, defect) };
}
