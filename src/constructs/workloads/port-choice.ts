/** Chooses the port of a pod that serves metrics, and refuses to guess one that speaks no HTTP. */

import type { IConstruct } from 'constructs';
import { isTcp } from '../../kube/address';
import { runningContainers } from '../../kube/containers';
import { SAYS_METRICS } from '../../kube/well-known';
import type { Listener } from '../../pods/listener';
import { callsTo, type OtherProtocol, otherProtocolInService, otherProtocolOn } from '../../pods/ports';
import { unique } from '../../util/collections';
import type { ServingOptions } from '../endpoints/endpoint-options';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import type { AppObject } from '../objects/app-object';
import type { ContainerJson, TemplateJson } from '../objects/rendered-shapes';
import { routesByWorkload, type ServiceRoute } from '../objects/service-routes';
import { whenFinished } from '../objects/whole-app';
import { checkPort, misuse, show } from '../props/checks';

export interface ChosenPort {
  readonly port: number;
  readonly name?: string;
  /** Absent if no container declares the port, and any of several may serve it. */
  readonly container?: ContainerJson;
  readonly isDeclared: boolean;
  /** Set where nothing speaks for the port but that the pods have no other. */
  readonly isOnlyOne?: boolean;
}

function portsOf(containers: readonly ContainerJson[]): ChosenPort[] {
  return containers.flatMap((container) =>
    (container.ports ?? []).filter(isTcp).map(({ name, containerPort }) => ({
      port: containerPort,
      name: name || undefined,
      container,
      isDeclared: true,
    })),
  );
}

/** Whether the port's name leads to it alone. Two containers may use one name, also for another protocol. */
export function hasOwnName(template: TemplateJson, { name }: ChosenPort): boolean {
  const { containers, initContainers } = template.spec;
  const all = [...containers, ...(initContainers ?? [])].flatMap(({ ports }) => ports ?? []);
  return name !== undefined && all.filter((one) => one.name === name).length === 1;
}

/** `owner` names the workload in errors. `servers` are the metrics servers that it is known to run. */
export function choosePort(
  where: IConstruct,
  owner: string,
  template: TemplateJson,
  { port, portName, containerName }: ServingOptions,
  servers: readonly Listener[],
): ChosenPort {
  if (port !== undefined) checkPort(where, 'port', port);
  const containers = containersNamed(where, owner, template, containerName);
  const ports = portsOf(containers);
  const candidates = candidatesAmong(ports, { port, portName });
  const isOurChoice = port === undefined && portName === undefined;
  const known = isOurChoice && knownPort(template, containers, candidates, servers);
  if (known) return known;
  const single = singleOf(candidates);
  if (single) return isOurChoice ? asGuess(where, owner, template, single) : single;

  const subject = containerName === undefined ? owner : `container ${containerName} of ${owner}`;
  if (port !== undefined && !ports.some((one) => one.port === port || (one.name && one.name === portName))) {
    return { port, container: containers.length === 1 ? containers[0] : undefined, isDeclared: false };
  }
  if (!ports.length) throw misuse(where, `${subject} declares no TCP port; set port to the one that serves metrics`);
  const asked = [port, portName === undefined ? undefined : `named ${show(portName)}`].filter(Boolean).join(' ');
  const problem = candidates.length ? 'has several ports that may serve the metrics' : `has no TCP port ${asked}`;
  throw misuse(where, `${subject} ${problem}; set portName or port to one of ${ports.map(showPort).join(', ')}`);
}

/** The one port that the candidates amount to, if they all have one number. */
function singleOf(candidates: readonly ChosenPort[]): ChosenPort | undefined {
  if (candidates.some(({ port }) => port !== candidates[0]?.port)) return undefined;
  return candidates.find(({ name }) => name) ?? candidates[0];
}

function asGuess(where: IConstruct, owner: string, template: TemplateJson, chosen: ChosenPort): ChosenPort {
  const use = otherProtocolOn(template.spec, chosen);
  if (use) throw notHttp(where, owner, chosen.port, use);
  return { ...chosen, isOnlyOne: !SAYS_METRICS.test(chosen.name ?? '') };
}

/**
 * The port of the one container that is known to serve metrics, where the declared ports do not settle it.
 *
 * A single candidate stands if it may have metrics too: it is another container's, or is named for metrics, or an HTTP
 * probe calls it and no setting puts the metrics elsewhere.
 */
function knownPort(
  template: TemplateJson,
  containers: readonly ContainerJson[],
  candidates: readonly ChosenPort[],
  servers: readonly Listener[],
): ChosenPort | undefined {
  const all = servers.filter(({ process }) => containers.some(({ name }) => name === process.name));
  const own = [all, all.filter((one) => one.program && !one.program.dialect)].find(
    (some) => unique(some.map(({ process }) => process)).length === 1,
  );
  const [main] = own ?? [];
  if (!own || !main) return undefined;
  const container = containers.find(({ name }) => name === main.process.name);
  const served = own.flatMap(({ port }) => candidates.filter((one) => one.port === port));
  if (served.length) return served.find(({ name }) => name) ?? served[0];
  const isOnlyServer = main.certainty === 'sole' || main.certainty === 'named';
  const isProbed = (port: number) => callsTo(template.spec, port).some(({ scheme }) => scheme);
  const mayServe = (one: ChosenPort) =>
    one.container !== container || SAYS_METRICS.test(one.name ?? '') || (!isOnlyServer && isProbed(one.port));
  if (singleOf(candidates) && candidates.some((one) => mayServe(one) && !otherProtocolOn(template.spec, one)))
    return undefined;
  return (
    portsOf(containers).find(({ port }) => port === main.port) ?? { port: main.port, container, isDeclared: false }
  );
}

function containersNamed(where: IConstruct, owner: string, template: TemplateJson, name: string | undefined) {
  const all = runningContainers(template.spec);
  const named = all.filter((one) => name === undefined || one.name === name);
  if (named.length) return named;
  const names = all.map((one) => one.name).join(', ');
  throw misuse(where, `${owner} keeps no container ${show(name)} running; set containerName to one of ${names}`);
}

/** Beside `port`, `portName` may also be a new name for a port that has none. */
function candidatesAmong(ports: readonly ChosenPort[], { port, portName }: ServingOptions): readonly ChosenPort[] {
  if (port !== undefined) {
    const isTaken = ports.some(({ name }) => name === portName);
    const fits = ({ name }: ChosenPort) => portName === undefined || name === portName || (!name && !isTaken);
    return ports.filter((one) => one.port === port && fits(one));
  }
  if (portName !== undefined) return ports.filter(({ name }) => name === portName);
  const named = ports.filter(({ name = '' }) => SAYS_METRICS.test(name));
  return named.length ? named : ports;
}

function showPort({ port, name, container }: ChosenPort): string {
  return `${port} (${name ?? 'unnamed'}, in ${container?.name})`;
}

function notHttp(where: IConstruct, owner: string, port: number, { server, sign }: OtherProtocol): Error {
  const exporter = server.exporter ? `add ${server.exporter}` : 'add an exporter or a metrics server';
  return misuse(
    where,
    `port ${port} of ${owner} seems to be for ${server.name}, going by ${sign}, and not for HTTP; ${exporter} on a port named metrics, or set port to the one that serves metrics`,
  );
}

interface OnlyPort {
  readonly where: IConstruct;
  readonly workload: AppObject;
  readonly endpoint: ServedEndpoint;
  /** Whether it is scraped over HTTP only because nothing said otherwise. */
  readonly isSchemeOpen: boolean;
}

/** A container's port has no `appProtocol`, so synthesis throws on what the Services that lead to the port say. */
export const checkServicesOfOnlyPort = whenFinished<OnlyPort>((root, ports) => {
  const routes = routesByWorkload(root);
  for (const one of ports) {
    const { port, pods } = one.endpoint;
    const leads = ({ targetPort }: ServiceRoute) => targetPort === port || targetPort === pods.targetPort;
    for (const route of routes.get(one.workload)?.filter(leads) ?? []) refuseOtherProtocol(one, route);
  }
});

function refuseOtherProtocol({ where, workload, endpoint, isSchemeOpen }: OnlyPort, route: ServiceRoute): void {
  const { service, name, appProtocol } = route;
  const owner = `${workload.kind} ${workload.name}`;
  const use = otherProtocolInService(name, appProtocol);
  if (use) throw notHttp(where, owner, endpoint.port, { ...use, sign: `${use.sign} in Service ${service}` });
  if (!isSchemeOpen || appProtocol?.toLowerCase() !== 'https') return;
  throw misuse(
    where,
    `Service ${service} gives port ${endpoint.port} of ${owner} the appProtocol ${appProtocol}, and it would be scraped over HTTP; set secure`,
  );
}
