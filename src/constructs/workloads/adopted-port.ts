import type { IConstruct } from 'constructs';
import { isTcp, splitHostPort } from '../../kube/address';
import { expandVariables } from '../../kube/flags';
import { isPort } from '../../kube/names';
import { NAMES_METRICS } from '../../kube/well-known';
import { callsTo } from '../../pods/ports';
import { type Config, configValue } from '../../programs/config-files';
import type { Program } from '../../programs/dialect';
import { gather } from '../../util/collections';
import type { MetricsOptions } from '../endpoints/endpoint-options';
import { type EndpointSettings, resolveSettings } from '../endpoints/endpoint-settings';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import { type ExistingObject, idOf } from '../objects/existing-object';
import { whenFinished } from '../objects/finished-app';
import {
  type ContainerJson,
  type PortJson,
  type ProbeTargetJson,
  serverOf,
  type TemplateJson,
  type WorkloadJson,
} from '../objects/rendered-shapes';
import { routesByWorkload, type ServiceRoute } from '../objects/service-routes';
import { misuse } from '../props/misuse';
import { flagValue } from './command-line';

/** Settles the port of an adopted endpoint, so that the workload's own probes and Services keep working. */

export interface Adoptee {
  readonly options: MetricsOptions;
  /** What the options give before anything in the workload is kept. */
  readonly asked: EndpointSettings;
  readonly template: TemplateJson;
  readonly container: ContainerJson;
  /** The config file that it reads, for a program that has one. */
  readonly inherited?: Config;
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
  /** Whether a flag or a declared port says so, and not only the program's default. */
  readonly isStated: boolean;
  /** Whether we know that the program's flags move whatever listens on that port. */
  readonly isMovable: boolean;
}

export function settleAdoptedPort(
  where: IConstruct,
  adoptee: Adoptee,
): { settings: EndpointSettings; move?: PortMove } {
  const { asked } = adoptee;
  const former = formerPortOf(asked, adoptee);
  const kept = resolveSettings(where, { ...adoptee.options, ...keptOptions(asked, former, adoptee) });
  const isMoved = former.isMovable && former.port !== undefined && former.port !== kept.port;
  const portName = portNameOf(where, kept, former, isMoved, adoptee.options);
  const settings = { ...kept, portName, isGuessed: adoptee.isGuessed };
  refuseBrokenProbes(where, settings, former, adoptee.template);
  if (!isMoved || former.port === undefined) return { settings };
  const name = former.ports.find(({ containerPort }) => containerPort === former.port)?.name;
  return { settings, move: { from: former.port, name: name === portName ? undefined : name } };
}

function hasPortSetting({ flags }: Program): boolean {
  return !!(flags.address || flags.port || flags.config);
}

function formerPortOf({ flags, portName }: EndpointSettings, adoptee: Adoptee): FormerPort {
  const { template, container, inherited, isGuessed } = adoptee;
  const front = serverOf(template, container, flags.proxy);
  // Until a proxy is there, the controller answers scrapes itself.
  const [server, program] = front
    ? [front, flags.program]
    : [container, flags.proxy?.upstream.program ?? flags.program];
  const ports = server.ports?.filter(isTcp) ?? [];
  const configured = configuredPort(server, program, inherited);
  const named = ports.find(({ name }) => name === portName)?.containerPort;
  if (configured !== undefined || named === undefined) {
    const port = configured ?? portIn(program.defaultAddress);
    return { server, ports, port, isStated: configured !== undefined, isMovable: hasPortSetting(program) };
  }
  // No flag gives this port, so it may move only if its name says metrics and no probe calls it.
  const isForMetrics = NAMES_METRICS.test(portName) && !callsTo(template.spec, named).length;
  const isMovable = hasPortSetting(program) && isForMetrics && !isGuessed;
  return { server, ports, port: named, isStated: true, isMovable };
}

function portIn(address: unknown): number | undefined {
  const port = Number(typeof address === 'string' ? (splitHostPort(address)?.port ?? address) : undefined);
  return isPort(port) ? port : undefined;
}

function configuredPort(server: ContainerJson, { flags, configFile }: Program, config?: Config): number | undefined {
  const given = flagValue(server, flags.address) ?? flagValue(server, flags.port);
  if (given === undefined) return portIn(configFile && configValue(config, configFile.addressKey));
  return portIn(expandVariables(given, (name) => server.env?.findLast((one) => one.name === name)?.value));
}

/** The port and scheme that the workload should keep, where the user's options do not set them. */
function keptOptions(
  { flags, port: usual }: EndpointSettings,
  former: FormerPort,
  { options, template, container, hasService }: Adoptee,
): MetricsOptions {
  const { port, server, ports, isMovable, isStated } = former;
  if (port === undefined || (flags.proxy && server === container)) return {};
  const probes = callsTo(template.spec, port);
  const isOnHost = template.spec.hostNetwork || ports.some((one) => one.containerPort === port && one.hostPort);
  const isUnnamed = ports.some(({ name, containerPort }) => containerPort === usual && !name);
  const isUsualTaken = isStated && (isUnnamed || callsTo(template.spec, usual).length > 0);
  // Moving a server that is not known to have the metrics alone could move the program's API too.
  const isHeld =
    !isMovable || isUsualTaken || probes.length > 0 || isOnHost || flags.program.metricsServer !== 'dedicated';
  const isModeOpen = options.secure === undefined && !options.auth && !options.tls?._spec;
  const isProbedPlainly = probes.some(({ scheme }) => scheme === 'HTTP') && flags.program.modes.includes('plain');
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
  const holder = nameAt(port);
  if (holder && holder !== portName) {
    if (isMoved && former.isStated) {
      throw misuse(
        where,
        `port ${port} is ${server.name}'s port ${holder}, not its metrics; set another port in metrics`,
      );
    }
    if (options.portName === undefined) return holder;
    throw misuse(
      where,
      `port ${port} is named ${holder}, which others may refer to; remove portName, or set it to ${holder}`,
    );
  }
  const formerName = isMoved ? nameAt(former.port) : undefined;
  if (!holder && formerName && options.portName === undefined && !isNewProxy(settings, former)) return formerName;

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
  if (!hasPortSetting(flags.program)) return;
  const refuse = (number: number | undefined, text: string) => misuse(where, `a probe calls port ${number}, ${text}`);
  const probesOn = (number: number | undefined) => (number === undefined ? [] : callsTo(template.spec, number));
  if (isNewProxy(settings, former)) {
    const hidden = [former.port, flags.proxy?.upstreamPort].find((number) => probesOn(number).length);
    if (hidden)
      throw refuse(hidden, 'which the proxy would put on loopback; move the probe, or set another upstreamPort');
    return;
  }
  const hasOwnServer = flags.program.metricsServer === 'dedicated';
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

/** When adoption moves a metrics port, the pods' probes follow it, and no Service may be left behind. */

export interface PortMove {
  readonly from: number;
  /** The old port's name, unless the new port takes it over. */
  readonly name?: string;
}

interface Probe {
  readonly target: ProbeTargetJson;
  readonly port: number;
  /** Absent for a probe that only connects. */
  readonly scheme?: string;
  readonly isGrpc: boolean;
}

/** The probes and lifecycle hooks that call a port, by its number or its name. */
export function probesOf({ spec }: TemplateJson, port: number): Probe[] {
  return gather([...spec.containers, ...(spec.initContainers ?? [])], (container) => {
    const { livenessProbe, readinessProbe, startupProbe, lifecycle, ports = [] } = container;
    const names = ports.filter(({ containerPort }) => containerPort === port).map(({ name }) => name);
    return [livenessProbe, readinessProbe, startupProbe, lifecycle?.postStart, lifecycle?.preStop].flatMap((probe) => {
      const target = probe?.httpGet ?? probe?.tcpSocket ?? probe?.grpc;
      if (!target || (target.port !== port && !names.includes(String(target.port)))) return [];
      return { target, port, scheme: probe?.httpGet && (target.scheme ?? 'HTTP'), isGrpc: !!probe?.grpc };
    });
  });
}

interface PendingMove extends PortMove {
  readonly where: IConstruct;
  readonly workload: ExistingObject;
  readonly endpoint: ServedEndpoint;
}

const checkServices = whenFinished<PendingMove>((root, moves) => {
  const routes = routesByWorkload(root);
  for (const move of moves) for (const route of routes.get(idOf(move.workload)) ?? []) refuseAstray(route, move);
});

/** Points the workload's probes at the new port. */
export function followPortMove(
  where: IConstruct,
  workload: ExistingObject,
  endpoint: ServedEndpoint,
  move: PortMove,
): void {
  workload.amend<WorkloadJson>(({ spec }) => {
    for (const { target } of probesOf(spec.template, move.from))
      if (isLeft(move, target.port)) target.port = endpoint.port;
  });
  checkServices(where, { ...move, where, workload, endpoint });
}

function isLeft({ from, name }: PortMove, port: string | number): boolean {
  return port === from || port === name;
}

/** A Service's `targetPort` is never changed, since it may lead to pods that are not in the app too. */
function refuseAstray({ service, name, port, targetPort }: ServiceRoute, move: PendingMove): void {
  const { where, from, endpoint } = move;
  const leads = `port ${port} of Service ${service} leads to ${targetPort}`;
  if (endpoint.port === targetPort && !NAMES_METRICS.test(`${service} ${name}`)) {
    throw misuse(where, `${leads}, so another server is where the metrics would move; set port: ${from} in metrics`);
  }
  if (!isLeft(move, targetPort)) return;
  const keeping = targetPort === from ? `port: ${from}` : `portName: '${targetPort}'`;
  throw misuse(
    where,
    `${leads}, which the metrics would leave for ${endpoint.port}; set ${keeping} in metrics, or point that targetPort at ${endpoint.portName}`,
  );
}
