import { endpointPlace, hasSelector } from '../../../cluster/jobs';
import type { Place } from '../../../cluster/place';
import type { MaybeRemedy } from '../../../cluster/remedy';
import { isAskedFor, leadsToPod, portsFor, type ServiceEntry } from '../../../cluster/routes';
import { declaredPorts, type Workload } from '../../../cluster/workloads';
import { isTcp } from '../../../kube/address';
import type { ContainerPort, ServicePort } from '../../../kube/core-shapes';
import { fieldName, portAskedFor } from '../../../prometheus/job';
import { actionOf } from '../../../prometheus/relabel';
import { unique } from '../../../util/collections';
import { variableInField } from '../../../util/placeholder';
import { doubtedInPart, type Outcome, PASS, type Problem, unknown } from '../../results/outcome';
import type { ScrapeContext } from '../../scrape/scrape-context';
import { asksForProxy, FOR_PROXY } from '../network/network';
import { likeliestServicePort, metricsPortOf } from './metrics-port';
import { askingForContainerPort, reachingServicePort, retargeting, servicePortPlace } from './remedies';
import { RULES } from './rules';

/** The hop `port`: do the selected pods have the port? The result is undefined if those pods are not in the input. */
export function port(scrape: ScrapeContext): Outcome | undefined {
  const { index, endpoint, reach, routes } = scrape;
  // Discovery lets a name such as `$(PORT)` match any port, which shows nothing.
  if (routes.some(leadsToPod)) return variableInField(portAskedFor(endpoint)) ? noSuchPort(scrape) : PASS;
  if (routes.length)
    return unknown("the scrape goes to the Service's own address, so each request may reach a different pod");
  const asked = reach.services.filter((service) => isAskedFor(service, endpoint));
  if (asked.some((service) => !index.discovery.podsOf(service).workloads.length)) return undefined;

  return asked.map((service) => danglingTargetPort(scrape, service)).find(Boolean) ?? noSuchPort(scrape);
}

function noSuchPort(scrape: ScrapeContext): Outcome | undefined {
  return (scrape.endpoint.port?.container ? undefined : noSuchServicePort(scrape)) ?? noSuchContainerPort(scrape);
}

/** Fails the scrape if the `targetPort` of the Service's port is a name that its pods do not declare. */
function danglingTargetPort(scrape: ScrapeContext, service: ServiceEntry): Outcome | undefined {
  const { index, endpoint } = scrape;
  const workload = index.discovery.podsOf(service).workloads[0] as Workload;
  const ports = service.body.spec?.ports ?? [];
  const dangles = ({ targetPort }: ServicePort) =>
    typeof targetPort === 'string' && !declaredPorts(workload).some((one) => one.name === targetPort && isTcp(one));
  const [asked] = portsFor(service, endpoint);
  const dangling = asked ?? (ports.every(dangles) && ports[0]);
  if (!dangling) return undefined;

  const name = String(dangling.targetPort);
  const fix = isTcp(dangling)
    ? `declare a container port named ${name}, or set targetPort to the number that serves metrics`
    : 'give this port the protocol TCP, or scrape another port';
  const protocol = isTcp(dangling) ? 'TCP' : dangling.protocol;
  const message = `targetPort "${name}" is not a ${protocol} container port of ${workload.id}, which has ${showContainerPorts(workload)}`;
  const meant = (asked || ports.length === 1) && isTcp(dangling) && metricsPortOf(index, workload, name);
  const problem = RULES['target-port-not-found'](message, fix, meant && retargeting(service, dangling, meant));
  return nothingLeft(scrape, problem, servicePortPlace(service, dangling, 'targetPort'));
}

function noSuchServicePort(scrape: ScrapeContext): Outcome | undefined {
  const { field, value } = portAsWritten(scrape);
  const likely = likeliestServicePort(scrape, `${value}`);
  const service = likely?.service ?? scrape.reach.services[0];
  if (!service) return undefined;
  const ports = service.body.spec?.ports ?? [];
  const isName = !!scrape.endpoint.port && !/^\d+$/.test(`${value}`);
  const adding = `give ${service.id} a port ${isName ? `named ${value}` : 'with a name'} that leads to the metrics`;
  const names = ports.filter(isTcp).map(({ name }) => name);
  const fix = choosingAmong(scrape.endpoint.port ? field : 'port', names, adding);
  const shown = ports.map(({ name, port }) => `${name || 'an unnamed port'} (${port})`).join(', ');
  const remedy = !!scrape.endpoint.port && likely && reachingServicePort(scrape, likely, value);
  return portNotFound(scrape, `${service.id} has ${shown || 'no ports'}`, fix, remedy);
}

function noSuchContainerPort(scrape: ScrapeContext): Outcome | undefined {
  const { index, reach } = scrape;
  const { field, value } = portAsWritten(scrape);
  const meant = reach.workloads.map((one) => metricsPortOf(index, one, `${value}`)).find(Boolean);
  const workload = meant?.workload ?? reach.workloads[0];
  if (!workload) return undefined;
  const isNumber = typeof value === 'number';
  const declared = declaredPorts(workload).filter(isTcp);
  const adding = isNumber
    ? `declare containerPort ${value} in ${workload.id}`
    : `declare the metrics port in ${workload.id}${scrape.endpoint.port ? `, under the name ${value}` : ''}`;
  const choices = scrape.endpoint.port ? declared.map((one) => (isNumber ? one.containerPort : one.name)) : [];
  const fix = choosingAmong(field, choices, adding);
  const remedy = meant && askingForContainerPort(scrape, meant);
  return portNotFound(scrape, `${workload.id} has ${showContainerPorts(workload)}`, fix, remedy);
}

/** Names the ports that the endpoint could ask for, and leaves the choice to a person. */
function choosingAmong(field: string, ports: readonly (string | number | undefined)[], otherwise: string): string {
  const choices = unique(ports.filter(Boolean));
  if (!choices.length) return otherwise;
  return choices.length === 1
    ? `set ${field}: ${choices[0]} if that port serves the metrics; if not, ${otherwise}`
    : `set ${field} to whichever of ${choices.join(', ')} serves the metrics; if none does, ${otherwise}`;
}

function portNotFound(scrape: ScrapeContext, found: string, fix: string, remedy: MaybeRemedy): Outcome {
  const { field, value } = portAsWritten(scrape);
  const problem = RULES['port-not-found'](`the endpoint asks for ${field} ${value}, but ${found}`, fix, remedy);
  return nothingLeft(scrape, problem, endpointPlace(scrape, 'port'));
}

function portAsWritten({ endpoint }: ScrapeContext) {
  const value = portAskedFor(endpoint);
  return value === undefined ? { field: 'any', value: 'port' } : { field: fieldName(endpoint, 'port'), value };
}

/**
 * Fails a scrape that has no target left. If the input is a part of a cluster, a job with a broad selector only gets a
 * warning, because the job may be meant for pods outside the input.
 */
export function nothingLeft(scrape: ScrapeContext, problem: Problem, at: Place): Outcome {
  const { index, job, endpoint, reach } = scrape;
  const kept = endpoint.targetRules?.filter((rule) => actionOf(rule) === 'keep');
  const servicePorts = reach.services.flatMap((service) => portsFor(service, endpoint));
  const asked = JSON.stringify([endpoint.port?.container, kept, servicePorts.map(({ targetPort }) => targetPort)]);
  if (asksForProxy(scrape, asked)) return FOR_PROXY;
  const selected = reach.services.length ? reach.services : reach.workloads;
  const isBroad =
    (hasSelector(job) && !job.requirements.some(({ operator }) => operator === 'In')) ||
    (!reach.namespaces && selected.every(({ id }) => index.claims.isClaimed(id, job)));
  const meantFor = reach.workloads.map(({ id }) => id);
  return { ...doubtedInPart(!isBroad || index.cluster.isComplete, problem, at), meantFor };
}

function showContainerPorts(workload: Workload): string {
  const show = (port: ContainerPort) =>
    `${port.name || 'an unnamed port'} (${port.containerPort}${isTcp(port) ? '' : `/${port.protocol}`})`;
  return declaredPorts(workload).map(show).join(', ') || 'no ports';
}
