import { isTcp } from '../../kube/address';
import type { ServicePort } from '../../kube/core-shapes';
import { NAMES_METRICS } from '../../kube/well-known';
import { portAskedFor } from '../../prometheus/job';
import { fieldName } from '../../prometheus/located-job';
import { actionOf } from '../../prometheus/relabel';
import type { ServiceEntry } from '../discovery/routes';
import { isAskedFor, portsFor } from '../discovery/routes';
import { asksForProxy } from '../meshes';
import { endpointPlace } from '../model/jobs';
import type { Place } from '../model/place';
import { place } from '../model/place';
import type { Workload } from '../model/workloads';
import { declaredPorts } from '../model/workloads';
import type { Outcome, Warning } from '../outcome';
import { doubtedInPart, PASS, unknown } from '../outcome';
import { rules } from '../rules';
import type { Problem } from '../rules/rule';
import type { ScrapeContext } from '../scrape-context';
import { likeliestServicePort, servicePortFix } from './port-advice';

/** Does the port resolve on those pods? Undefined when the pods that would tell are not in the input. */
export function port(scrape: ScrapeContext): Outcome | undefined {
  const { index, job, endpoint, reach, routes } = scrape;
  if (routes.length) return PASS;
  const asked = reach.services.filter((service) => isAskedFor(service, endpoint));
  if (asked.length && job.discovery.isAtServiceAddress) {
    return unknown("the scrape goes to the Service's own address, and so to another pod each time");
  }
  if (asked.some((service) => !index.discovery.podsOf(service).workloads.length)) return undefined;

  const isOfService = !endpoint.port?.container;
  const fault =
    asked.map((service) => danglingTargetPort(scrape, service)).find(Boolean) ??
    (isOfService ? noSuchServicePort(scrape) : undefined) ??
    noSuchContainerPort(scrape);
  return fault && nothingLeft(scrape, fault.problem, fault.at);
}

/** A Service's port whose `targetPort` is a name that its pods do not declare. */
function danglingTargetPort({ index, endpoint }: ScrapeContext, service: ServiceEntry): Warning | undefined {
  const workload = index.discovery.podsOf(service).workloads[0] as Workload;
  const ports = service.body.spec?.ports ?? [];
  const dangles = ({ targetPort }: ServicePort) =>
    typeof targetPort === 'string' && !declaredPorts(workload).some((one) => one.name === targetPort && isTcp(one));
  const [dangling] = endpoint.port?.service ? portsFor(service, endpoint) : ports.every(dangles) ? ports : [];
  if (!dangling) return undefined;
  const name = String(dangling.targetPort);
  const problem = rules.targetPortNotFound({ name, workload: workload.id, ports: showContainerPorts(workload) });
  return { problem, at: place(service, 'spec', 'ports', ports.indexOf(dangling), 'targetPort') };
}

function noSuchServicePort(scrape: ScrapeContext): Warning | undefined {
  const { field, value } = portAsWritten(scrape);
  const { service, port: likely } = likeliestServicePort(scrape, value) ?? { service: scrape.reach.services[0] };
  if (!service) return undefined;
  const ports = service.body.spec?.ports ?? [];
  const fix = servicePortFix(scrape, service, likely, value);
  const shown = ports.map(({ name, port }) => `${name || 'an unnamed port'} (${port})`).join(', ');
  const problem = rules.portNotFound({ field, value, holder: service.id, ports: shown, fix });
  return { problem, at: endpointPlace(scrape, 'port') };
}

function noSuchContainerPort(scrape: ScrapeContext): Warning | undefined {
  const { workloads } = scrape.reach;
  const metricsPortOf = (one: Workload) => declaredPorts(one).find(({ name }) => NAMES_METRICS.test(name ?? ''));
  const workload = workloads.find(metricsPortOf) ?? workloads[0];
  if (!workload) return undefined;
  const { field, value } = portAsWritten(scrape);
  const likely = metricsPortOf(workload);
  const isNumber = typeof value === 'number';
  const fix = likely
    ? `set ${field}: ${isNumber ? likely.containerPort : likely.name}`
    : `declare a container port ${isNumber ? value : `named ${value}`}; only declared ports can be chosen this way`;
  const problem = rules.portNotFound({ field, value, holder: workload.id, ports: showContainerPorts(workload), fix });
  return { problem, at: endpointPlace(scrape, 'port') };
}

function portAsWritten({ endpoint }: ScrapeContext) {
  const value = portAskedFor(endpoint);
  return value === undefined ? { field: 'any', value: 'port' } : { field: fieldName(endpoint, 'port'), value };
}

/**
 * Fails a scrape that has no target left. In a part of a cluster, a job that casts a wide net is only suspect:
 * what it caught here may not be what it is for.
 */
export function nothingLeft(scrape: ScrapeContext, problem: Problem, at: Place): Outcome {
  const { index, job, endpoint, reach } = scrape;
  const kept = endpoint.targetRules?.filter((rule) => actionOf(rule) === 'keep');
  const targetPorts = reach.services.flatMap((service) =>
    portsFor(service, endpoint).map(({ targetPort }) => targetPort),
  );
  const asked = JSON.stringify([endpoint.port?.container, kept, targetPorts]);
  const ofProxy = asksForProxy(scrape, asked, reach.workloads);
  if (ofProxy) return ofProxy;
  const caught = reach.services.length ? reach.services : reach.workloads;
  const isWide =
    !(job.kind.isAnnotations || job.requirements.some(({ operator }) => operator === 'In')) ||
    (!reach.namespaces && caught.every(({ id }) => index.claims.isClaimed(id, job)));
  const meantFor = reach.workloads.map(({ id }) => id);
  return { ...doubtedInPart(!isWide || index.cluster.isComplete, problem, at), meantFor };
}

function showContainerPorts(workload: Workload): string {
  return declaredPorts(workload)
    .map(
      ({ name, containerPort, protocol = 'TCP' }) =>
        `${name || 'an unnamed port'} (${containerPort}${protocol === 'TCP' ? '' : `/${protocol}`})`,
    )
    .join(', ');
}
