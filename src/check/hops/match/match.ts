import type { Discovery } from '../../../cluster/discovery';
import type { Entry } from '../../../cluster/entry';
import { jobPlace } from '../../../cluster/jobs';
import { defectPlace, type Place, place } from '../../../cluster/place';
import { retyping } from '../../../cluster/remedy';
import { isAskedFor, leadsToPod, type ServiceEntry } from '../../../cluster/routes';
import { declaredPorts, type Workload } from '../../../cluster/workloads';
import { ANNOTATIONS, LABELS } from '../../../kube/own-keys';
import { requirementsOf, showRequirements } from '../../../kube/selector';
import { gather, own } from '../../../util/collections';
import { showPath } from '../../../util/path';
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
  type Warning,
  worst,
} from '../../results/outcome';
import type { ScrapeContext } from '../../scrape/scrape-context';
import { madeFromCustomResource, podsMadeElsewhere, servicesMadeElsewhere } from './made-elsewhere';
import { type Nearest, nearestPods, nearestTarget, strayedTargets } from './near-miss';
import { lookingIn, reselectingForJob, reselectingForService } from './remedies';
import * as rules from './rules';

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
  if (reach.isUnplaced) {
    const reason = 'the selector matches only if the objects with no namespace land in the right one';
    outcomes.push(unknown(reason, SETTLE.namespace));
  }
  if (routes[0] && routes.every(({ workload }) => workload.isScaledToZero)) {
    outcomes.push(suspect(rules.noReplicas(undefined), place(routes[0].workload.entry, 'spec', 'replicas')));
  }
  return worst(outcomes);
}

function nothingSelected(scrape: ScrapeContext): Outcome {
  const { job, reach } = scrape;
  const isSearched = (namespace: string) => reach.namespaces?.includes(namespace) ?? true;
  const isByPods = job.discovery.via === 'pods';
  const made = isByPods
    ? podsMadeElsewhere(scrape, job.requirements, isSearched)
    : servicesMadeElsewhere(scrape, isSearched);
  const searched = reach.namespaces?.map((namespace) => namespace || 'its own namespace').join(', ') ?? 'any namespace';
  return (
    made ??
    deployedByOthers(scrape, job.source) ??
    inOtherNamespace(scrape, searched) ??
    wrongSelector(scrape, searched, isSearched)
  );
}

function inOtherNamespace(scrape: ScrapeContext, searched: string): Outcome | undefined {
  const { job, collector } = scrape;
  const ignoredBy = collector?.settings.staysInNamespace && job.discovery.namespaces ? collector.id : undefined;
  const strays = strayedTargets(scrape, !!ignoredBy);
  const strayed = strays[0];
  if (!strayed) return undefined;
  const wayOut = job.kind.waysOut?.namespaces;
  const { id: found, namespace } = strayed;
  // The object elsewhere may belong to another copy of the chart, while this copy's Service has the wrong labels.
  const isOnlyOne = strays.every((other) => other.namespace === namespace) && !nearestTarget(scrape)?.isNearMiss;
  const isPlain = isOnlyOne && !ignoredBy && !wayOut;
  const values = { found, namespace, searched, ignoredBy, wayOut };
  const problem = rules.namespaceMismatch(values, isPlain && lookingIn(job, namespace));
  return { ...fail(problem, jobPlace(job, 'namespaces')), meantFor: [strayed.id] };
}

function wrongSelector(scrape: ScrapeContext, searched: string, isSearched: (namespace: string) => boolean): Outcome {
  const { job } = scrape;
  const nearest = nearestTarget(scrape);
  const sought = `${job.discovery.via === 'pods' ? 'pods' : 'Service'} in ${searched}`;
  const problem = rules.selectorMismatch(
    { selector: showRequirements(job.requirements), sought, nearest },
    reselectingForJob(job, nearest),
  );
  const made = madeFromCustomResource(scrape, job.source, job.requirements, isSearched);
  return selectsNothing(scrape, problem, jobPlace(job, 'selector'), nearest, made);
}

/** A Service with no pods yields no target. That is a fault only if nothing else yields one, or may. */
function servicesWithoutPods(scrape: ScrapeContext): Outcome[] {
  const { index, endpoint, reach, routes } = scrape;
  const outcomes = reach.services
    .filter((service) => isAskedFor(service, endpoint) && !index.discovery.podsOf(service).workloads.length)
    .map((service) => noPods(scrape, service));
  const isHarmless = routes.length > 0 || outcomes.some(({ status }) => status === 'unknown');
  return outcomes.map((one) => (isHarmless && one.status === 'fail' ? { ...PASS, meantFor: one.meantFor } : one));
}

function noPods(scrape: ScrapeContext, service: ServiceEntry): Outcome {
  const { selector, type } = service.body.spec ?? {};
  const requirements = requirementsOf({ matchLabels: selector });
  if (type === 'ExternalName') return noSelector(scrape, service, 'is an ExternalName');
  if (!requirements.length) return noSelector(scrape, service, 'has no selector');
  const isBeside = (namespace: string) => namespace === service.namespace;
  const elsewhere = podsMadeElsewhere(scrape, requirements, isBeside) ?? deployedByOthers(scrape, service);
  if (elsewhere) return elsewhere;

  const nearest = nearestPods(scrape, service, requirements);
  const at = place(service, 'spec', 'selector');
  const remedy = reselectingForService(service, nearest, scrape.index.cluster.isComplete);
  const problem = rules.serviceWithoutPods(
    { selector: showRequirements(requirements), sought: 'pods', nearest },
    remedy,
  );
  const made = madeFromCustomResource(scrape, service, requirements, isBeside);
  return selectsNothing(scrape, problem, at, nearest, made);
}

function noSelector(scrape: ScrapeContext, service: ServiceEntry, reason: string): Outcome {
  const { cluster, discovery } = scrape.index;
  const unselected = unknown(`the endpoints of ${service.id} are not chosen by a selector`);
  if (discovery.hasListedEndpoints(service)) return unselected;
  const [problem, at] = [rules.serviceWithoutPods({ reason }), place(service, 'spec')];
  const isAdopted = own(service.labels, LABELS.service) !== undefined && !deployedByOthers(scrape, service);
  if (!isAdopted) return cluster.isComplete ? fail(problem, at) : unselected;
  // A Service that our constructs adopted is meant for pods of the app, so those need no further monitor.
  const meantFor = podsWithItsPorts(discovery, service).map(({ id }) => id);
  return { ...doubtedInPart(cluster.isComplete, problem, at), meantFor };
}

function podsWithItsPorts({ workloads }: Discovery, { namespace, body }: ServiceEntry): Workload[] {
  const names = new Set(body.spec?.ports?.map(({ targetPort }) => targetPort));
  const { items } = workloads.in(namespace);
  return items.filter((workload) => declaredPorts(workload).some(({ name }) => name && names.has(name)));
}

/** A near miss shows that the selector is wrong, even in a part of a cluster, and whatever an operator may make. */
function selectsNothing(
  { index }: ScrapeContext,
  problem: Problem,
  at: Place,
  nearest?: Nearest,
  made?: Outcome,
): Outcome {
  if (nearest?.isNearMiss) return { ...fail(problem, at), meantFor: [nearest.id] };
  return made ?? doubtedInPart(index.cluster.isComplete, problem, at);
}

function deployedByOthers({ index }: ScrapeContext, { annotations }: Entry): Outcome | undefined {
  if (index.cluster.isComplete || own(annotations, ANNOTATIONS.external) !== 'true') return undefined;
  return unknown('the target is deployed by someone else, and is not in the input', SETTLE.complete);
}

/** Reports the defect for which the API server refuses an object that is no monitor. */
export function refusalOf(entry: Entry, defect: Defect): Warning {
  const problem = rules.invalidObject({ field: showPath(defect.path), text: defect.text }, retyping(entry, defect));
  return { problem, at: defectPlace(entry, defect) };
}
