import { endpointPlace, hasSelector } from '../../../cluster/jobs';
import { type Place, place } from '../../../cluster/place';
import { isAskedFor, leadsToPod, portsFor, type ServiceEntry } from '../../../cluster/routes';
import { declaredPorts, type Workload } from '../../../cluster/workloads';
import { isTcp } from '../../../kube/address';
import type { ServicePort } from '../../../kube/core-shapes';
import { fieldName, portAskedFor } from '../../../prometheus/job';
import { actionOf } from '../../../prometheus/relabel';
import { doubtedInPart, type Outcome, PASS, type Problem, unknown, type Warning } from '../../results/outcome';
import type { ScrapeContext } from '../../scrape/scrape-context';
import { asksForProxy } from '../network/network';
import { likeliestServicePort, metricsPortOf } from './metrics-port';
import { askingForContainerPort, reachingServicePort, retargeting } from './remedies';
import { portNotFound, targetPortNotFound } from './rules';

/** Does the port resolve on the selected pods? Undefined when the pods that would tell are not in the input. */
export function port(scrape: ScrapeContext): Outcome | undefined {
  const { index, endpoint, reach, routes } = scrape;
  if (routes.some(leadsToPod)) return PASS;
  if (routes.length) return unknown("the scrape goes to the Service's own address, and so to another pod each time");
  const asked = reach.services.filter((service) => isAskedFor(service, endpoint));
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
  const meant =
    (endpoint.port?.service || ports.length === 1) && metricsPortOf(workload, index.containers.of(workload), name);
  const values = { name, protocol: dangling.protocol, workload: workload.id, ports: showContainerPorts(workload) };
  const problem = targetPortNotFound(values, !!meant && isTcp(dangling) && retargeting(service, dangling, meant));
  return { problem, at: place(service, 'spec', 'ports', ports.indexOf(dangling), 'targetPort') };
}

function noSuchServicePort(scrape: ScrapeContext): Warning | undefined {
  const { field, value } = portAsWritten(scrape);
  const likely = likeliestServicePort(scrape, value);
  const service = likely?.service ?? scrape.reach.services[0];
  if (!service) return undefined;
  const ports = service.body.spec?.ports ?? [];
  const isName = !!scrape.endpoint.port && !/^\d+$/.test(`${value}`);
  const wanted = `a port ${isName ? value : 'with a name'} that leads to the metrics`;
  const fix = `give ${service.id} ${wanted}, or set port to the one that does`;
  const shown = ports.map(({ name, port }) => `${name || 'an unnamed port'} (${port})`).join(', ');
  const remedy = !!scrape.endpoint.port && likely && reachingServicePort(scrape, likely, value);
  const problem = portNotFound({ field, value, object: service.id, ports: shown, fix }, remedy);
  return { problem, at: endpointPlace(scrape, 'port') };
}

function noSuchContainerPort(scrape: ScrapeContext): Warning | undefined {
  const { index, reach } = scrape;
  const { field, value } = portAsWritten(scrape);
  const meant = reach.workloads.map((one) => metricsPortOf(one, index.containers.of(one), `${value}`)).find(Boolean);
  const workload = meant?.workload ?? reach.workloads[0];
  if (!workload) return undefined;
  const port = typeof value === 'number' ? value : `named ${value}`;
  const fix = `declare a container port ${port}, or set ${field} to one that is declared`;
  const values = { field, value, object: workload.id, ports: showContainerPorts(workload), fix };
  const problem = portNotFound(values, meant && askingForContainerPort(scrape, meant));
  return { problem, at: endpointPlace(scrape, 'port') };
}

function portAsWritten({ endpoint }: ScrapeContext) {
  const value = portAskedFor(endpoint);
  return value === undefined ? { field: 'any', value: 'port' } : { field: fieldName(endpoint, 'port'), value };
}

/**
 * Fails a scrape that has no target left. In a part of a cluster, a job with a broad selector is only suspect:
 * what it selects here may not be what it is for.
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
    (hasSelector(job) && !job.requirements.some(({ operator }) => operator === 'In')) ||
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
