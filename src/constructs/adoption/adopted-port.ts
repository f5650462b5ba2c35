/** Settles the port of an adopted endpoint, so that the workload's own probes and Services keep working. */
import type { IConstruct } from 'constructs';
import { isTcp, splitHostPort } from '../../kube/address';
import { expandVariables } from '../../kube/flags';
import { isPort } from '../../kube/names';
import { NAMES_METRICS } from '../../kube/well-known';
import { DIALECTS, type Dialect } from '../../programs/dialects';
import { gather, isRecord } from '../../util/collections';
import type { MetricsOptions } from '../endpoints/metrics-options';
import { type Settings, settingsOf } from '../endpoints/settings';
import { misuse } from '../props/misuse';
import { flagValue } from '../workloads/command-line';
import { type ContainerJson, type PortJson, serverOf, type TemplateJson } from '../workloads/pod-json';
import { type PortMove, probesOf } from './port-moves';

export interface Adoptee {
  readonly options: MetricsOptions;
  /** What the options give before anything in the workload is kept. */
  readonly asked: Settings;
  readonly template: TemplateJson;
  readonly container: ContainerJson;
  /** The config file that it reads, for a dialect that has one. */
  readonly inherited?: Record<string, unknown>;
  readonly isGuessed: boolean;
}

/** Where the metrics are before adoption. */
interface Before {
  readonly server: ContainerJson;
  readonly ports: readonly PortJson[];
  readonly port?: number;
  /** Whether a flag or a declared port says so, and not only the dialect's default. */
  readonly isStated: boolean;
  /** Whether we know that the dialect's flags move whatever listens on that port. */
  readonly isMovable: boolean;
}

export function fitPort(where: IConstruct, adoptee: Adoptee): { settings: Settings; move?: PortMove } {
  const { asked } = adoptee;
  const before = beforeAdoption(asked, adoptee);
  const kept = settingsOf(where, { ...adoptee.options, ...keptOptions(asked, before, adoptee) });
  const isMoved = before.isMovable && before.port !== undefined && before.port !== kept.port;
  const portName = nameFor(where, kept, before, isMoved, adoptee.options);
  const settings = { ...kept, portName, isGuessed: adoptee.isGuessed };
  refuseBrokenProbes(where, settings, before, adoptee.template);
  if (!isMoved || before.port === undefined) return { settings };
  const name = before.ports.find(({ containerPort }) => containerPort === before.port)?.name;
  return { settings, move: { from: before.port, name: name === portName ? undefined : name } };
}

function hasPortSetting({ flags }: Dialect): boolean {
  return !!(flags.address || flags.port || flags.config);
}

function beforeAdoption({ flags, portName }: Settings, adoptee: Adoptee): Before {
  const { template, container, inherited, isGuessed } = adoptee;
  const front = serverOf(template, container, flags.proxy);
  // Until a proxy is there, the controller answers scrapes itself.
  const [server, dialect] = front
    ? [front, flags.dialect]
    : [container, flags.proxy?.upstream.dialect ?? flags.dialect];
  const ports = server.ports?.filter(isTcp) ?? [];
  const configured = configuredPort(server, dialect, inherited);
  const named = ports.find(({ name }) => name === portName)?.containerPort;
  if (configured !== undefined || named === undefined) {
    const port = configured ?? portIn(dialect.defaultAddress);
    return { server, ports, port, isStated: configured !== undefined, isMovable: hasPortSetting(dialect) };
  }
  // With no flag to show it, only its name says that a port serves nothing but metrics.
  const isForMetrics = NAMES_METRICS.test(portName) && !probesOf(template, named).length;
  const isMovable = hasPortSetting(dialect) && isForMetrics && !isGuessed;
  return { server, ports, port: named, isStated: true, isMovable };
}

function portIn(address: unknown): number | undefined {
  const port = Number(typeof address === 'string' ? (splitHostPort(address)?.port ?? address) : undefined);
  return isPort(port) ? port : undefined;
}

function configuredPort(server: ContainerJson, { flags }: Dialect, config: Adoptee['inherited']): number | undefined {
  const given = flagValue(server, flags.address) ?? flagValue(server, flags.port);
  if (given === undefined) return portIn(isRecord(config?.metrics) ? config.metrics.bindAddress : undefined);
  return portIn(expandVariables(given, (name) => server.env?.findLast((one) => one.name === name)?.value));
}

/** What stays as it is where `metrics` leaves it open. */
function keptOptions(
  { flags, port: usual }: Settings,
  before: Before,
  { options, template, container }: Adoptee,
): MetricsOptions {
  const { port, server, ports, isMovable, isStated } = before;
  if (port === undefined || (flags.proxy && server === container)) return {};
  const probes = probesOf(template, port);
  const isOnHost = template.spec.hostNetwork || ports.some((one) => one.containerPort === port && one.hostPort);
  const isUnnamed = ports.some(({ name, containerPort }) => containerPort === usual && !name);
  const isUsualTaken = isStated && (isUnnamed || probesOf(template, usual).length > 0);
  // A component serves its API on the same port.
  const isHeld =
    !isMovable || isUsualTaken || probes.length > 0 || isOnHost || flags.dialect === DIALECTS['kube-component'];
  const isModeOpen = options.secure === undefined && !options.auth && !options.tls?._spec;
  const isProbedPlainly = probes.some(({ scheme }) => scheme === 'HTTP') && flags.dialect.modes.includes('plain');
  return {
    ...(isHeld && options.port === undefined && { port }),
    ...(isModeOpen && isProbedPlainly && { secure: false }),
  };
}

/** A port keeps its name, and a name its port, unless the flags move that port. */
function nameFor(
  where: IConstruct,
  settings: Settings,
  before: Before,
  isMoved: boolean,
  options: MetricsOptions,
): string {
  const { port, portName } = settings;
  const { server, ports } = before;
  const nameAt = (number?: number) => ports.find(({ containerPort }) => containerPort === number)?.name;
  const holder = nameAt(port);
  if (holder && holder !== portName) {
    if (isMoved && before.isStated) {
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
  const former = isMoved ? nameAt(before.port) : undefined;
  if (!holder && former && options.portName === undefined && !isNewProxy(settings, before)) return former;

  const taken = ports.find(({ name, containerPort }) => name === portName && containerPort !== port);
  if (!taken || portName === former) return portName;
  if (options.portName === undefined) return `${portName}-${port}`;
  throw misuse(
    where,
    `${portName} is ${server.name}'s port ${taken.containerPort}, and no flag moves that to ${port}; remove port, or set another portName`,
  );
}

function isNewProxy({ flags: { proxy } }: Settings, { server }: Before): boolean {
  return !!proxy && server.name !== proxy.containerName;
}

function refuseBrokenProbes(where: IConstruct, settings: Settings, before: Before, template: TemplateJson): void {
  const { flags, port, mode } = settings;
  if (!hasPortSetting(flags.dialect)) return;
  const refuse = (number: number | undefined, text: string) => misuse(where, `a probe calls port ${number}, ${text}`);
  const probesOn = (number: number | undefined) => (number === undefined ? [] : probesOf(template, number));
  if (isNewProxy(settings, before)) {
    const hidden = [before.port, flags.proxy?.upstreamPort].find((number) => probesOn(number).length);
    if (hidden)
      throw refuse(hidden, 'which the proxy would put on loopback; move the probe, or set another upstreamPort');
    return;
  }
  const hasOwnServer = flags.dialect.parser && flags.dialect !== DIALECTS['kube-component'];
  if ((hasOwnServer || before.isStated) && port !== before.port && probesOn(port).length) {
    throw refuse(port, 'so another server is there; set another port in metrics');
  }
  const scheme = mode === 'plain' ? 'HTTP' : 'HTTPS';
  const following = gather(before.isMovable ? [before.port, port] : [port], probesOn);
  const other = following.find((probe) => probe.scheme && probe.scheme !== scheme);
  if (other)
    throw refuse(
      other.port,
      `with ${other.scheme}, and it would serve ${scheme}; change secure in metrics, or the probe`,
    );
}
