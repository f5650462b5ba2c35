import { ANNOTATIONS, LABELS } from '../../kube/own-keys';
import { meets, type Requirement, requirementsOf, showRequirements } from '../../kube/selector';
import { gather, own } from '../../util/collections';
import { showPath } from '../../util/path';
import { operatedPodLabels } from '../collection/audience';
import { nearestPods, nearestTarget, strayedTarget } from '../discovery/candidates';
import { portsFor, type ServiceEntry } from '../discovery/routes';
import type { Entry } from '../model/entry';
import { type Place, place } from '../model/place';
import { declaredPorts, type Workload } from '../model/workloads';
import { fail, type Outcome, PASS, SETTLE, suspect, unknown, worst } from '../outcome';
import { rules } from '../rules';
import type { Problem } from '../rules/rule';
import type { Scrape } from '../scrape-context';

/** The one Service that Kubernetes provides. */
const API_SERVER_LABELS = { component: 'apiserver', provider: 'kubernetes' };

/** Do the selectors reach a Service, and pods? */
export function match(scrape: Scrape): Outcome {
  const { world, monitor, endpoint, reach, routes } = scrape;
  const { services, workloads } = reach;
  if (!(monitor.kind === 'PodMonitor' ? workloads : services).length) return nothingSelected(scrape);

  const used = routes.length
    ? gather(routes, ({ service, workload }): Entry[] => (service ? [service, workload.entry] : [workload.entry]))
    : [...services, ...workloads.map((w) => w.entry)];
  const refused = used.find((entry: Entry) => entry.defect);
  if (refused?.defect) {
    const { path, text } = refused.defect;
    return fail(rules.invalidObject({ field: showPath(path), text }), place(refused, ...path));
  }

  const isAsked = (service: ServiceEntry) => !endpoint.port || portsFor(service, endpoint).length > 0;
  const empty = services.filter((service) => isAsked(service) && !world.discovery.podsOf(service).workloads.length);
  const outcomes = empty.map((service) => noPods(scrape, service));
  // A Service with no pods yields no target. That is a fault only if nothing else does, or may.
  const isMoot = routes.length > 0 || outcomes.some(({ status }) => status === 'unknown');
  const relevant = isMoot ? outcomes.filter(({ status }) => status !== 'fail') : outcomes;
  if (reach.isUnplaced)
    relevant.push(
      unknown('the selector matches only if the objects with no namespace land in the right one', SETTLE.namespace),
    );
  if (routes[0] && routes.every(({ workload }) => workload.isScaledToZero)) {
    relevant.push(suspect(rules.noReplicas(undefined), place(routes[0].workload.entry, 'spec', 'replicas')));
  }
  return relevant.length ? worst(relevant) : PASS;
}

function nothingSelected(scrape: Scrape): Outcome {
  const { monitor, reach, collector } = scrape;
  const { requirements, entry, kind } = monitor;
  const isSearched = (namespace: string) => reach.namespaces?.includes(namespace) ?? true;
  if (kind === 'ServiceMonitor' && isSearched('default') && requirements.every((r) => meets(r, API_SERVER_LABELS))) {
    return unknown('the monitor selects the API server, which no manifest describes');
  }
  const elsewhere = (kind === 'PodMonitor' && operated(scrape, requirements, isSearched)) || external(scrape, entry);
  if (elsewhere) return elsewhere;

  const searched = reach.namespaces?.map((namespace) => namespace || 'its own namespace').join(', ') ?? 'any namespace';
  const strayed = strayedTarget(scrape);
  if (strayed) {
    const ignoredBy =
      collector?.spec.ignoreNamespaceSelectors && monitor.spec.namespaceSelector ? collector.id : undefined;
    const problem = rules.namespaceMismatch({ found: strayed.id, namespace: strayed.namespace, searched, ignoredBy });
    return missed(scrape, problem, place(entry, 'spec', 'namespaceSelector'), strayed.id);
  }

  const best = nearestTarget(scrape);
  const problem = rules.selectorMismatch({
    selector: showRequirements(requirements),
    sought: `${kind === 'PodMonitor' ? 'pods' : 'Service'} in ${searched}`,
    nearest: best,
  });
  return missed(scrape, problem, place(entry, 'spec', 'selector'), best?.isNearMiss ? best.id : undefined);
}

function noPods(scrape: Scrape, service: ServiceEntry): Outcome {
  const { cluster, discovery } = scrape.world;
  const { selector, type } = service.body.spec ?? {};
  const requirements = requirementsOf({ matchLabels: selector });
  if (type === 'ExternalName' || !requirements.length) {
    const unselected = unknown(`the endpoints of ${service.id} are not chosen by a selector`);
    if (discovery.hasListedEndpoints(service)) return unselected;
    const problem = rules.serviceWithoutPods({
      reason: type === 'ExternalName' ? 'is an ExternalName' : 'has no selector',
    });
    // A Service that our constructs adopted is meant for pods of the app, so those need no further monitor.
    const isAdopted = own(service.labels, LABELS.service) !== undefined && !external(scrape, service);
    if (isAdopted) for (const { id } of podsServing(scrape, service)) scrape.world.intended.add(id);
    if (cluster.isComplete) return fail(problem, place(service, 'spec'));
    return isAdopted ? suspect(problem, place(service, 'spec'), SETTLE.complete) : unselected;
  }
  const elsewhere =
    operated(scrape, requirements, (namespace) => namespace === service.namespace) ?? external(scrape, service);
  if (elsewhere) return elsewhere;

  const best = nearestPods(scrape, service, requirements);
  const problem = rules.serviceWithoutPods({ selector: showRequirements(requirements), sought: 'pods', nearest: best });
  return missed(scrape, problem, place(service, 'spec', 'selector'), best?.isNearMiss ? best.id : undefined);
}

function podsServing({ world }: Scrape, { namespace, body }: ServiceEntry): Workload[] {
  const names = new Set(body.spec?.ports?.map(({ targetPort }) => targetPort));
  const { items } = world.discovery.workloads.in(namespace);
  return items.filter((workload) => declaredPorts(workload).some(({ name }) => name && names.has(name)));
}

function missed({ world }: Scrape, problem: Problem, at: Place, meantFor?: string): Outcome {
  if (meantFor) world.intended.add(meantFor);
  return meantFor || world.cluster.isComplete ? fail(problem, at) : suspect(problem, at, SETTLE.complete);
}

function external({ world }: Scrape, { annotations }: Entry): Outcome | undefined {
  if (world.cluster.isComplete || own(annotations, ANNOTATIONS.external) !== 'true') return undefined;
  return unknown('the target is deployed by someone else, and is not in the input', SETTLE.complete);
}

/** Pods that the operator makes have no template in the input. */
function operated(
  { world }: Scrape,
  requirements: readonly Requirement[],
  isSearched: (namespace: string) => boolean,
): Outcome | undefined {
  const owner = world.cluster
    .all('Prometheus', 'PrometheusAgent', 'Alertmanager', 'ThanosRuler')
    .find((entry) => isSearched(entry.namespace) && requirements.every((r) => meets(r, operatedPodLabels(entry))));
  return owner && unknown(`the pods are made by the operator from ${owner.id}`);
}
