import { gather, own } from '../../kube/collections';
import { meets, type Requirement, requirementsOf, showRequirements } from '../../kube/selector';
import { showPath } from '../../kube/shape';
import { ANNOTATIONS } from '../../profiles/keys';
import { operatedPodLabels } from '../model/collectors';
import type { Entry } from '../model/entry';
import { portChoice } from '../model/monitors';
import { declaredPorts, type Workload } from '../model/workloads';
import { fail, type Outcome, PASS, type Place, place, SETTLE, suspect, unknown, worst } from '../outcome';
import { type Candidate, nearest, neighbours } from '../resolve/near-miss';
import { keeps, portsFor, type ServiceEntry } from '../resolve/routes';
import { rules } from '../rules';
import type { Problem } from '../rules/rule';
import type { Scrape } from '../scrape';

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
  const { world, monitor, reach, collector } = scrape;
  const { requirements, entry, kind } = monitor;
  const { services, workloads } = world.discovery;
  const isSearched = (namespace: string) => reach.namespaces?.includes(namespace) ?? true;
  if (kind === 'ServiceMonitor' && isSearched('default') && requirements.every((r) => meets(r, API_SERVER_LABELS))) {
    return unknown('the monitor selects the API server, which no manifest describes');
  }
  const elsewhere = (kind === 'PodMonitor' && operated(scrape, requirements, isSearched)) || external(scrape, entry);
  if (elsewhere) return elsewhere;

  const asCandidate = (item: ServiceEntry | Workload) =>
    'body' in item ? serviceCandidate(scrape, item) : podCandidate(scrape, item);
  const index = kind === 'PodMonitor' ? workloads : services;
  const searched = reach.namespaces?.map((namespace) => namespace || 'its own namespace').join(', ') ?? 'any namespace';
  const strayed = requirements.some(({ operator }) => operator === 'In')
    ? (index.all.candidates(requirements) as (ServiceEntry | Workload)[]).find(
        (item) => requirements.every((r) => meets(r, item.labels)) && asCandidate(item).isAvailable,
      )
    : undefined;
  if (strayed) {
    const ignoredBy =
      collector?.spec.ignoreNamespaceSelectors && monitor.spec.namespaceSelector ? collector.id : undefined;
    const problem = rules.namespaceMismatch({ found: strayed.id, namespace: strayed.namespace, searched, ignoredBy });
    return missed(scrape, problem, place(entry, 'spec', 'namespaceSelector'), strayed.id);
  }

  const scopes = reach.namespaces?.map((namespace) => index.in(namespace)) ?? [index.all];
  const candidates = scopes.flatMap((scope) => neighbours<ServiceEntry | Workload>(scope as never, requirements));
  const best = nearest(
    requirements,
    candidates.map(asCandidate),
    kind === 'PodMonitor' ? "the pods' labels, not their owner's" : "the Service's own labels, not its pods'",
  );
  const problem = rules.selectorMismatch({
    selector: showRequirements(requirements),
    sought: `${kind === 'PodMonitor' ? 'pods' : 'Service'} in ${searched}`,
    nearest: best,
  });
  return missed(scrape, problem, place(entry, 'spec', 'selector'), best?.isNearMiss ? best.id : undefined);
}

function noPods(scrape: Scrape, service: ServiceEntry): Outcome {
  const { cluster, discovery } = scrape.world;
  const { selector, type, ports = [] } = service.body.spec ?? {};
  const requirements = requirementsOf({ matchLabels: selector });
  if (type === 'ExternalName' || !requirements.length) {
    const hasEndpoints =
      cluster.get('Endpoints', service.namespace, service.name) ||
      cluster
        .all('EndpointSlice')
        .some(
          ({ namespace, labels }) =>
            namespace === service.namespace && labels['kubernetes.io/service-name'] === service.name,
        );
    if (hasEndpoints || !cluster.isComplete)
      return unknown(`the endpoints of ${service.id} are not chosen by a selector`);
    return fail(
      rules.serviceWithoutPods({ reason: type === 'ExternalName' ? 'is an ExternalName' : 'has no selector' }),
      place(service, 'spec'),
    );
  }
  const elsewhere =
    operated(scrape, requirements, (namespace) => namespace === service.namespace) ?? external(scrape, service);
  if (elsewhere) return elsewhere;

  const asked = scrape.endpoint.port ? portsFor(service, scrape.endpoint) : ports;
  const candidates = neighbours(discovery.workloads.in(service.namespace), requirements).map((workload) => {
    const serves = ({ port, targetPort = port }: (typeof ports)[number]) =>
      declaredPorts(workload).some(({ name, containerPort }) => targetPort === name || targetPort === containerPort) ||
      scrape.world.programs
        .of(workload)
        .some(({ listeners }) => listeners.some((listener) => listener.port === targetPort));
    const isAvailable = asked.some(serves) && !scrape.world.claims.isClaimed(workload.id);
    return { ...podCandidate(scrape, workload), isAvailable, isNamesake: workload.entry.name === service.name };
  });
  const best = nearest(requirements, candidates, "the pods' labels, not their owner's");
  const problem = rules.serviceWithoutPods({ selector: showRequirements(requirements), sought: 'pods', nearest: best });
  return missed(scrape, problem, place(service, 'spec', 'selector'), best?.isNearMiss ? best.id : undefined);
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

function serviceCandidate({ world, monitor, endpoint }: Scrape, service: ServiceEntry): Candidate {
  const pods = world.discovery.podsOf(service).workloads;
  const hasPort = endpoint.port
    ? portsFor(service, endpoint).length > 0
    : pods.some((workload) => declares(endpoint, workload));
  return {
    id: service.id,
    labels: service.labels,
    mistaken: [service.body.spec?.selector ?? {}, ...pods.flatMap(({ labels, entry }) => [labels, entry.labels])],
    isAvailable: hasPort && !world.claims.isClaimed(service.id, monitor),
    isNamesake: service.name === monitor.entry.name,
  };
}

function podCandidate({ world, monitor, endpoint }: Scrape, workload: Workload): Candidate {
  return {
    id: workload.id,
    labels: workload.labels,
    mistaken: [workload.entry.labels],
    isAvailable: declares(endpoint, workload) && !world.claims.isClaimed(workload.id, monitor),
    isNamesake: workload.entry.name === monitor.entry.name,
  };
}

function declares(endpoint: Scrape['endpoint'], workload: Workload): boolean {
  return (
    !portChoice(endpoint) ||
    declaredPorts(workload).some((containerPort) => keeps(endpoint, { workload, containerPort }))
  );
}
