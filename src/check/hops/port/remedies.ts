/** Remedies that point a scrape at a port of its pods. They change the monitor, else the Service, else the pods. */

import { endpointPlace } from '../../../cluster/jobs';
import { containerPlace, type Place, place } from '../../../cluster/place';
import { appended, below, type MaybeRemedy, type Remedy, setField, together, type Ways } from '../../../cluster/remedy';
import { leadsToPod, type PodRoute, type ServiceEntry } from '../../../cluster/routes';
import { podPortOf } from '../../../cluster/service-clients';
import { declaredPorts } from '../../../cluster/workloads';
import { isTcp } from '../../../kube/address';
import type { ContainerPort, ServicePort } from '../../../kube/core-shapes';
import { DNS_LABEL, PORT_NAME } from '../../../kube/names';
import { NAMES_METRICS } from '../../../kube/well-known';
import type { Listener } from '../../../pods/listener';
import { probesOf } from '../../../pods/ports';
import { inPods } from '../../../pods/setting-changes';
import { fieldName, portAskedFor } from '../../../prometheus/job';
import { unique } from '../../../util/collections';
import { setAddress, setOnEndpoint } from '../../scrape/endpoint';
import { type DiallingScrape, isDialling, type ScrapeContext } from '../../scrape/scrape-context';
import type { PodTarget } from '../../scrape/target';
import type { LikelyServicePort, MetricsPort } from './metrics-port';

const USUAL_PORT_NAME = 'metrics';

function redirection(remedy: MaybeRemedy): MaybeRemedy {
  return remedy && { ...remedy, isRedirection: true };
}

/** How to point a target at `server`, when it reaches the right pod on the wrong port. */
export function waysTo(scrape: ScrapeContext, { route, port }: PodTarget, server: Listener): Ways {
  const meant = { workload: route.workload, container: server.process.container, port: server.port };
  if (isDialling(scrape)) return waysByAddress(scrape, route, meant);
  if (route.port !== undefined && route.port !== port) {
    return { choices: `write port ${meant.port} in the relabeling rule that sets __address__, or remove that rule` };
  }
  const right = scrape.routes.find((other) => other.workload === route.workload && other.port === meant.port);
  if (right && leadsToPod(right)) {
    const choices = "narrow the monitor's selector or port, so that it reaches only the metrics port";
    return { choices, remedy: narrowing(scrape, route, right, meant) };
  }
  const choices = `point the endpoint at port ${meant.port} of the pods, or remove the endpoint if another already scrapes that port`;
  return { choices, remedy: leadingTo(scrape, route, meant) };
}

function waysByAddress(scrape: DiallingScrape, { workload, service, servicePort }: PodRoute, meant: MetricsPort): Ways {
  const choices = `change the address so that it reaches port ${meant.port} of the pods`;
  if (!service || !servicePort) return { choices, remedy: setAddress(scrape, { port: meant.port }) };
  const { ports = [] } = service.body.spec ?? {};
  const other = ports.find((one) => isTcp(one) && podPortOf(one, workload) === meant.port);
  if (other) return { choices, remedy: setAddress(scrape, { port: other.port }) };
  const isForThis = NAMES_METRICS.test(`${servicePort.name} ${service.name}`) || servicePort.port === meant.port;
  return { choices, remedy: isForThis && retargeting(service, servicePort, meant) };
}

function leadingTo(scrape: ScrapeContext, route: PodRoute, meant: MetricsPort): MaybeRemedy {
  const asked = scrape.endpoint.port;
  if (asked?.number !== undefined) return askingForNumber(scrape, meant);
  if (route.servicePort && !asked?.container) return throughService(scrape, route, meant);
  return redirection(renumbering(route, meant)) || askingForContainerPort(scrape, meant);
}

function askingForNumber(scrape: ScrapeContext, { port }: MetricsPort): MaybeRemedy {
  return redirection(setOnEndpoint(scrape, { port: { number: port } }));
}

function throughService(scrape: ScrapeContext, route: PodRoute, meant: MetricsPort): MaybeRemedy {
  const { workload, service, servicePort, containerPort } = route;
  if (!service || !servicePort) return false;
  const { ports = [] } = service.body.spec ?? {};
  const other = ports.find((one) => podPortOf(one, workload) === meant.port);
  if (other) return !!other.name && askingFor(scrape, other.name);
  // Only a port that is meant for metrics is retargeted. Any other may have clients of its own, as a webhook's does.
  const names = [servicePort.name, containerPort?.name, ports.length === 1 && service.name];
  if (NAMES_METRICS.test(names.join()) || servicePort.port === meant.port)
    return retargeting(service, servicePort, meant);
  const isTaken = ports.some((one) => !one.name || one.name === USUAL_PORT_NAME || one.port === meant.port);
  const added = { name: USUAL_PORT_NAME, port: meant.port, targetPort: meant.port };
  if (isTaken || scrape.index.clients.leavesCluster(service, added)) return false;
  const text = `give ${service.id} a port named ${added.name} that leads to ${meant.port}`;
  const adding = { text, edits: [appended(place(service, 'spec', 'ports'), added)] };
  return together(adding, askingFor(scrape, added.name));
}

/** Changes the name or number by which the endpoint asks for its port. */
function askingFor(scrape: ScrapeContext, port: string | number): Remedy {
  return { ...setField(fieldName(scrape.endpoint, 'port'), endpointPlace(scrape, 'port'), port), isRedirection: true };
}

export function servicePortPlace(service: ServiceEntry, port: ServicePort, field: string): Place {
  return place(service, 'spec', 'ports', service.body.spec?.ports?.indexOf(port) ?? 0, field);
}

export function retargeting(service: ServiceEntry, servicePort: ServicePort, meant: MetricsPort): Remedy {
  const value = declarationOf(meant)?.name || meant.port;
  const text = `set the targetPort of port ${servicePort.name ?? servicePort.port} of ${service.id} to ${value}`;
  const edits = [{ at: servicePortPlace(service, servicePort, 'targetPort'), value }];
  return { text, edits, isRedirection: true };
}

function declarationOf({ workload, port }: MetricsPort): ContainerPort | undefined {
  return declaredPorts(workload).find((one) => one.containerPort === port && isTcp(one));
}

/** Corrects the number of a declared port that is named for the metrics, if the metrics are on another port. */
function renumbering({ workload, container, containerPort }: PodRoute, meant: MetricsPort): MaybeRemedy {
  if (!container || !containerPort || container !== meant.container || declarationOf(meant)) return false;
  const isProbed = probesOf(container).some(({ port }) => port === containerPort.containerPort);
  if (isProbed || !NAMES_METRICS.test(containerPort.name ?? '')) return false;
  const position = container.ports?.indexOf(containerPort) ?? 0;
  const at = containerPlace(workload, container, 'ports', position, 'containerPort');
  const text = `set the containerPort of port ${containerPort.name} of ${workload.id} to ${meant.port}`;
  return inPods(workload, { text, edits: [{ at, value: meant.port }] });
}

/** Makes an endpoint that chooses among the declared container ports ask for the metrics port. */
export function askingForContainerPort(scrape: ScrapeContext, meant: MetricsPort): MaybeRemedy {
  const asked = portAskedFor(scrape.endpoint);
  const declared = declarationOf(meant);
  const choosing = (container: string | number) =>
    asked === undefined ? setOnEndpoint(scrape, { port: { container } }) : askingFor(scrape, container);
  const isByNumber = typeof asked === 'number';
  const known = isByNumber ? declared?.containerPort : declared?.name;
  if (known) return redirection(choosing(known));

  const isFree = (name: unknown) =>
    PORT_NAME.test(name) && !declaredPorts(meant.workload).some((one) => one.name === name);
  const name = [asked, USUAL_PORT_NAME].find(isFree) as string | undefined;
  if (!name) return false;
  const wanted = isByNumber ? meant.port : name;
  if (wanted === asked) return redirection(declaring(meant, name));
  const asking = choosing(wanted);
  return redirection(asking && together(declaring(meant, name), asking));
}

function declaring(meant: MetricsPort, name: string): Remedy {
  const { workload, container, port } = meant;
  const ports = containerPlace(workload, container, 'ports');
  const position = container.ports?.findIndex(({ containerPort }) => containerPort === port) ?? -1;
  const edit =
    position < 0 ? appended(ports, { name, containerPort: port }) : { at: below(ports, position, 'name'), value: name };
  const text = `declare port ${port} of container ${container.name} under the name ${name}`;
  return inPods(workload, { text, edits: [edit] });
}

/** Keeps an endpoint on the route `right`, to the metrics, and off `wrong`, to another port of the same pods. */
function narrowing(scrape: ScrapeContext, wrong: PodRoute, right: PodRoute, meant: MetricsPort): MaybeRemedy {
  const { endpoint, job } = scrape;
  if (job.kind.choosesPortBy === 'number') return askingForNumber(scrape, meant);
  if (!endpoint.port) {
    const name = right.servicePort?.name;
    return name ? askingFor(scrape, name) : askingForContainerPort(scrape, meant);
  }
  const { service } = wrong;
  return !!service && service !== right.service && droppingServices(scrape, [service]);
}

function droppingServices(scrape: ScrapeContext, services: readonly ServiceEntry[]): Remedy {
  const regex = unique(services.map(({ name }) => name)).join('|');
  const rule = { action: 'drop', sourceLabels: ['__meta_kubernetes_service_name'], regex };
  const list = fieldName(scrape.endpoint, 'targetRules');
  return {
    text: `add a rule to ${list} that drops the targets of ${services.map(({ id }) => id).join(', ')}`,
    edits: [appended(endpointPlace(scrape, 'targetRules'), rule)],
  };
}

export function reachingServicePort(scrape: ScrapeContext, likely: LikelyServicePort, asked: string | number): Remedy {
  const { service, port } = likely;
  if (port.name) {
    const asking = askingFor(scrape, port.name);
    const named = { ...asking, text: `${asking.text}, which is what ${service.id} calls its port ${port.port}` };
    // The new name may also match a different port of another selected Service, whose targets must then be dropped.
    const others = scrape.reach.services.filter((other) =>
      other.body.spec?.ports?.some((one) => one.name === port.name && one.targetPort !== port.targetPort),
    );
    return others.length ? together(named, droppingServices(scrape, others)) : named;
  }
  const name = DNS_LABEL.test(asked) && !/^\d+$/.test(`${asked}`) ? `${asked}` : USUAL_PORT_NAME;
  const edits = [{ at: servicePortPlace(service, port, 'name'), value: name }];
  const naming = { text: `give port ${port.port} of ${service.id} the name ${name}`, edits, isRedirection: true };
  return name === asked ? naming : together(naming, askingFor(scrape, name));
}
