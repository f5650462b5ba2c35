/** Settles the port of an adopted endpoint, so that the workload's own probes and Services keep working. */

import type { IConstruct } from 'constructs';
import { isTcp, splitHostPort } from '../../kube/address';
import { NAMES_METRICS } from '../../kube/well-known';
import { type ContainerReading, portGivenTo } from '../../pods/container-readings';
import { callsTo } from '../../pods/ports';
import type { Dialect } from '../../programs/dialect';
import { gather } from '../../util/collections';
import type { MetricsOptions } from '../endpoints/endpoint-options';
import { type EndpointSettings, resolveSettings } from '../endpoints/endpoint-settings';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import type { AppObject } from '../objects/app-object';
import {
  type ContainerJson,
  type PortJson,
  serverOf,
  type TemplateJson,
  type WorkloadJson,
} from '../objects/rendered-shapes';
import { routesByWorkload, type ServiceRoute } from '../objects/service-routes';
import { whenFinished } from '../objects/whole-app';
import { misuse } from '../props/checks';

/** A workload before adoption, and the endpoint that it is to serve. */
interface Adoption {
  readonly options: MetricsOptions;
  /** The settings that the options alone give, before the workload's own port is considered. */
  readonly asked: EndpointSettings;
  readonly template: TemplateJson;
  readonly container: ContainerJson;
  readonly readings: readonly ContainerReading[];
  /** Whether the dialect is only the default one, and nothing in the container shows that it fits. */
  readonly isGuessed: boolean;
  /** Whether a Service of the app leads to a port of the pods by its number. */
  hasService(port: number): boolean;
}

/** Where the metrics are before adoption. */
interface FormerPort {
  /** The container that answers scrapes, and its TCP ports. */
  readonly server: ContainerJson;
  readonly ports: readonly PortJson[];
  readonly port?: number;
  /** Whether a setting or a declared port gives that number, and not only the program's default. */
  readonly isStated: boolean;
  /** Whether we know that the program's flags move whatever listens on that port. */
  readonly isMovable: boolean;
}

export function settleAdoptedPort(
  where: IConstruct,
  adoption: Adoption,
): { settings: EndpointSettings; move?: PortMove } {
  const { asked } = adoption;
  const former = formerPortOf(asked, adoption);
  const kept = resolveSettings(where, { ...adoption.options, ...keptOptions(asked, former, adoption) });
  const isMoved = former.isMovable && former.port !== undefined && former.port !== kept.port;
  const portName = portNameOf(where, kept, former, isMoved, adoption.options);
  const settings = { ...kept, portName, isGuessed: adoption.isGuessed };
  refuseBrokenProbes(where, settings, former, adoption.template);
  if (!isMoved || former.port === undefined) return { settings };
  const name = former.ports.find(({ containerPort }) => containerPort === former.port)?.name;
  return { settings, move: { from: former.port, name: name === portName ? undefined : name } };
}

function hasPortSetting({ flags }: Dialect): boolean {
  return !!(flags.address || flags.port || flags.config);
}

function formerPortOf({ flags, portName }: EndpointSettings, adoption: Adoption): FormerPort {
  const { template, container, readings, isGuessed } = adoption;
  const front = serverOf(template, container, flags.proxy);
  // Until a proxy is there, the controller answers scrapes itself.
  const [server, dialect] = front
    ? [front, flags.dialect]
    : [container, flags.proxy?.upstream.dialect ?? flags.dialect];
  const ports = server.ports?.filter(isTcp) ?? [];
  const reading = readings.find(({ process }) => process.name === server.name);
  const configured = reading && portGivenTo(dialect, reading);
  const named = ports.find(({ name }) => name === portName)?.containerPort;
  if (configured !== undefined || named === undefined) {
    const port = configured ?? (Number(splitHostPort(dialect.defaultAddress ?? '')?.port) || undefined);
    return { server, ports, port, isStated: configured !== undefined, isMovable: hasPortSetting(dialect) };
  }
  // No flag gives this port, so it may move only if its name says metrics and no probe calls it.
  const isForMetrics = NAMES_METRICS.test(portName) && !callsTo(template.spec, named).length;
  const isMovable = hasPortSetting(dialect) && isForMetrics && !isGuessed;
  return { server, ports, port: named, isStated: true, isMovable };
}

/** The port and scheme that the workload should keep, where the user's options do not set them. */
function keptOptions(
  { flags, port: usual }: EndpointSettings,
  former: FormerPort,
  { options, template, container, hasService }: Adoption,
): MetricsOptions {
  const { port, server, ports, isMovable, isStated } = former;
  if (port === undefined || (flags.proxy && server === container)) return {};
  const probes = callsTo(template.spec, port);
  const isOnHost = template.spec.hostNetwork || ports.some((one) => one.containerPort === port && one.hostPort);
  const isUnnamed = ports.some(({ name, containerPort }) => containerPort === usual && !name);
  const isUsualTaken = isStated && (isUnnamed || callsTo(template.spec, usual).length > 0);
  // Moving a server that is not known to have the metrics alone could move the program's API too.
  const isHeld =
    !isMovable || isUsualTaken || probes.length > 0 || isOnHost || flags.dialect.metricsServer !== 'dedicated';
  const isModeOpen = options.secure === undefined && !options.auth && !options.tls?._spec;
  const isProbedPlainly = probes.some(({ scheme }) => scheme === 'HTTP') && flags.dialect.modes.includes('plain');
  return {
    ...(options.port === undefined && (isHeld || hasService(port)) && { port }),
    ...(isModeOpen && isProbedPlainly && { secure: false }),
  };
}

/** Others may refer to a port by its name, so a name stays with its port, and follows it if the flags move it. */
function portNameOf(
  where: IConstruct,
  settings: EndpointSettings,
  former: FormerPort,
  isMoved: boolean,
  options: MetricsOptions,
): string {
  const { port, portName } = settings;
  const { server, ports } = former;
  const nameAt = (number?: number) => ports.find(({ containerPort }) => containerPort === number)?.name;
  const currentName = nameAt(port);
  if (currentName && currentName !== portName) {
    if (isMoved && former.isStated) {
      throw misuse(
        where,
        `port ${port} is ${server.name}'s port ${currentName}, not its metrics; set another port in metrics`,
      );
    }
    if (options.portName === undefined) return currentName;
    throw misuse(
      where,
      `port ${port} is named ${currentName}, which others may refer to; remove portName, or set it to ${currentName}`,
    );
  }
  const formerName = isMoved ? nameAt(former.port) : undefined;
  if (!currentName && formerName && options.portName === undefined && !isNewProxy(settings, former)) return formerName;

  const taken = ports.find(({ name, containerPort }) => name === portName && containerPort !== port);
  if (!taken || portName === formerName) return portName;
  if (options.portName === undefined) return `${portName}-${port}`;
  throw misuse(
    where,
    `${portName} is ${server.name}'s port ${taken.containerPort}, and no flag moves that to ${port}; remove port, or set another portName`,
  );
}

function isNewProxy({ flags: { proxy } }: EndpointSettings, { server }: FormerPort): boolean {
  return !!proxy && server.name !== proxy.containerName;
}

function refuseBrokenProbes(
  where: IConstruct,
  settings: EndpointSettings,
  former: FormerPort,
  template: TemplateJson,
): void {
  const { flags, port, mode } = settings;
  if (!hasPortSetting(flags.dialect)) return;
  const refuse = (number: number | undefined, text: string) => misuse(where, `a probe calls port ${number}, ${text}`);
  const probesOn = (number: number | undefined) => (number === undefined ? [] : callsTo(template.spec, number));
  if (isNewProxy(settings, former)) {
    const hidden = [former.port, flags.proxy?.upstreamPort].find((number) => probesOn(number).length);
    if (hidden)
      throw refuse(hidden, 'which the proxy would put on loopback; move the probe, or set another upstreamPort');
    return;
  }
  const hasOwnServer = flags.dialect.metricsServer === 'dedicated';
  if ((hasOwnServer || former.isStated) && port !== former.port && probesOn(port).length) {
    throw refuse(port, 'so another server is there; set another port in metrics');
  }
  const scheme = mode === 'plain' ? 'HTTP' : 'HTTPS';
  const following = gather(former.isMovable ? [former.port, port] : [port], probesOn);
  const other = following.find((probe) => probe.scheme && probe.scheme !== scheme);
  if (other)
    throw refuse(
      other.port,
      `with ${other.scheme}, and it would serve ${scheme}; change secure in metrics, or the probe`,
    );
}

interface PortMove {
  readonly from: number;
  /** The old port's name, unless the new port takes it over. */
  readonly name?: string;
}

interface PendingMove extends PortMove {
  readonly where: IConstruct;
  readonly workload: AppObject;
  readonly endpoint: ServedEndpoint;
}

const checkServices = whenFinished<PendingMove>((root, moves) => {
  const routes = routesByWorkload(root);
  for (const move of moves) for (const route of routes.get(move.workload) ?? []) refuseStranded(route, move);
});

/** Points the workload's probes at the new port, and has synthesis throw on a Service that the move leaves behind. */
export function followPortMove(where: IConstruct, workload: AppObject, endpoint: ServedEndpoint, move: PortMove): void {
  workload.amend<WorkloadJson>(({ spec }) => {
    for (const { action } of callsTo(spec.template.spec, move.from)) {
      if (isOldPort(move, action.port)) action.port = endpoint.port;
    }
  });
  checkServices(where, { ...move, where, workload, endpoint });
}

function isOldPort({ from, name }: PortMove, port: string | number | undefined): boolean {
  return port === from || port === name;
}

/** A Service's `targetPort` is never changed, since it may lead to pods that are not in the app too. */
function refuseStranded({ service, name, port, targetPort }: ServiceRoute, move: PendingMove): void {
  const { where, from, endpoint } = move;
  const leads = `port ${port} of Service ${service} leads to ${targetPort}`;
  if (endpoint.port === targetPort && !NAMES_METRICS.test(`${service} ${name}`)) {
    throw misuse(where, `${leads}, so another server is where the metrics would move; set port: ${from} in metrics`);
  }
  if (!isOldPort(move, targetPort)) return;
  const keeping = targetPort === from ? `port: ${from}` : `portName: '${targetPort}'`;
  throw misuse(
    where,
    `${leads}, which the metrics would leave for ${endpoint.port}; set ${keeping} in metrics, or point that targetPort at ${endpoint.portName}`,
  );
}
