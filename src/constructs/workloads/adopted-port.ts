/** Chooses the port of an adopted endpoint, so that the workload's own probes and Services keep working. */

import type { IConstruct } from 'constructs';
import { isTcp, splitHostPort } from '../../kube/address';
import { NAMES_METRICS } from '../../kube/well-known';
import { portGivenTo } from '../../pods/container-readings';
import { callsTo, type Probe } from '../../pods/ports';
import type { Dialect } from '../../programs/dialect';
import { gather } from '../../util/collections';
import { type EndpointSettings, type MetricsOptions, resolveSettings } from '../endpoints/endpoint-options';
import type { ContainerJson, PortJson, WorkloadJson } from '../objects/rendered-shapes';
import { checkRoutes } from '../objects/service-routes';
import { misuse } from '../props/checks';
import type { ExistingWorkload } from './existing-workload';
import { serverOf } from './plan';

/** Reads where a workload has its metrics before adoption, and decides from that where the new endpoint goes. */
export class AdoptedPort {
  /** The settings of the new endpoint. */
  readonly settings: EndpointSettings;
  /** The port that the metrics leave, if they move. */
  readonly vacated?: number;

  /** The port that has the metrics before adoption. */
  private readonly former?: number;
  /** Whether a setting or a declared port gives that number, and not only the program's default. */
  private readonly isStated: boolean;
  /** Whether we know that the program's flags move whatever listens on that port. */
  private readonly isMovable: boolean;
  /** The container that answers scrapes. Until a proxy is there, that is the controller itself. */
  private readonly server: ContainerJson;
  private readonly ports: readonly PortJson[];
  private readonly isProxyNew: boolean;

  constructor(
    private readonly where: IConstruct,
    private readonly workload: ExistingWorkload,
    container: ContainerJson,
    /** The settings that the options alone give, before the workload's own port is considered. */
    private readonly asked: EndpointSettings,
    options: MetricsOptions,
  ) {
    const { flags, portName, isGuessed } = asked;
    this.server = serverOf(workload.pod, container, flags) ?? container;
    this.isProxyNew = !!flags.proxy && this.server === container;
    this.ports = this.server.ports?.filter(isTcp) ?? [];
    const { dialect } = (this.isProxyNew && flags.proxy?.upstream) || flags;
    const reading = workload.readingOf(this.server);
    const configured = reading && portGivenTo(dialect, reading);
    const stated = configured ?? this.ports.find(({ name }) => name === portName)?.containerPort;
    this.former = stated ?? (Number(splitHostPort(dialect.defaultAddress ?? '')?.port) || undefined);
    this.isStated = stated !== undefined;
    // A port that is only declared may move if its name says metrics and no probe calls it.
    const isForMetrics = NAMES_METRICS.test(portName) && !this.probesOn(stated).length && !isGuessed;
    this.isMovable = hasPortSetting(dialect) && (stated === configured || isForMetrics);

    const kept = resolveSettings(where, { ...options, ...this.keptOptions(options) });
    if (this.isMovable && this.former !== kept.port) this.vacated = this.former;
    this.settings = { ...kept, portName: this.nameFor(kept, options.portName !== undefined), isGuessed };
    this.refuseBrokenProbes();
  }

  /** Points the workload's probes at the new port, and has synthesis throw on a Service that the move leaves behind. */
  followMove(): void {
    const { where, workload, vacated: from } = this;
    const { port, portName } = this.settings;
    if (from === undefined) return;
    const isOld = (target?: string | number) =>
      target === from || (target === this.nameAt(from) && target !== portName);
    workload.object.amend<WorkloadJson>(({ spec }) => {
      for (const { action } of callsTo(spec.template.spec, from)) if (isOld(action.port)) action.port = port;
    });

    // A Service's `targetPort` is never changed, since it may lead to pods that are not in the app too.
    checkRoutes(where, workload.object, (route) => {
      const { service, targetPort } = route;
      const leads = `port ${route.port} of Service ${service} leads to ${targetPort}`;
      if (targetPort === port && !NAMES_METRICS.test(`${service} ${route.name}`)) {
        throw misuse(
          where,
          `${leads}, so another server already uses the port that the metrics would move to; set port: ${from} in metrics`,
        );
      }
      if (!isOld(targetPort)) return;
      const keeping = targetPort === from ? `port: ${from}` : `portName: '${targetPort}'`;
      const fix = `set ${keeping} in metrics, or point that targetPort at ${portName}`;
      throw misuse(where, `${leads}, but the metrics would move to port ${port}; ${fix}`);
    });
  }

  /** The port and scheme that the workload has and should keep, where the user's options do not set them. */
  private keptOptions(options: MetricsOptions): MetricsOptions {
    const { former: port, ports, workload } = this;
    const { flags, port: usual } = this.asked;
    if (port === undefined || this.isProxyNew) return {};
    const probes = this.probesOn(port);
    const isOnHost = workload.pod.hostNetwork || ports.some((one) => one.containerPort === port && one.hostPort);
    const isUnnamed = ports.some(({ name, containerPort }) => containerPort === usual && !name);
    const isUsualTaken = this.isStated && (isUnnamed || this.probesOn(usual).length > 0);
    // Unless the metrics are known to have a server to themselves, moving them could move the program's API too.
    const mayBeShared = flags.dialect.metricsServer !== 'dedicated';
    const mustStay = !this.isMovable || isUsualTaken || probes.length > 0 || isOnHost || mayBeShared;
    const isModeOpen = options.secure === undefined && !options.auth && !options.tls?._spec;
    const isProbedPlainly = probes.some(({ scheme }) => scheme === 'HTTP') && flags.dialect.modes.includes('plain');
    return {
      ...(options.port === undefined && (mustStay || workload.hasServiceTo(port)) && { port }),
      ...(isModeOpen && isProbedPlainly && { secure: false }),
    };
  }

  /** Other objects may refer to a port by name, so a port keeps its name, even when its number changes. */
  private nameFor({ port, portName }: EndpointSettings, isNameGiven: boolean): string {
    const { where, server, vacated } = this;
    const [current, former] = [this.nameAt(port), this.nameAt(vacated)];
    if (current && current !== portName) {
      if (vacated !== undefined && this.isStated) {
        throw misuse(
          where,
          `port ${port} is ${server.name}'s port ${current}, not its metrics port; set another port in metrics`,
        );
      }
      if (!isNameGiven) return current;
      const fix = `remove portName, or set it to ${current}`;
      throw misuse(where, `port ${port} is named ${current}, and other objects may refer to that name; ${fix}`);
    }
    if (!current && former && !isNameGiven && !this.isProxyNew) return former;

    const taken = this.ports.find(({ name, containerPort }) => name === portName && containerPort !== port);
    if (!taken || portName === former) return portName;
    if (!isNameGiven) return `${portName}-${port}`;
    throw misuse(
      where,
      `${portName} is ${server.name}'s port ${taken.containerPort}, and no flag can move that port to ${port}; remove port, or set another portName`,
    );
  }

  private refuseBrokenProbes(): void {
    const { flags, port, mode } = this.settings;
    if (!hasPortSetting(flags.dialect)) return;
    const refuse = ([probe]: Probe[], text: string) => {
      if (probe) throw misuse(this.where, `a probe calls port ${probe.port}, ${text}`);
    };
    if (this.isProxyNew) {
      const hidden = this.probesOn(this.former, flags.proxy?.upstreamPort);
      refuse(
        hidden,
        'which would listen only on loopback behind the proxy; move the probe, or set another upstreamPort',
      );
      return;
    }
    if ((flags.dialect.metricsServer === 'dedicated' || this.isStated) && port !== this.former) {
      refuse(this.probesOn(port), 'so another server already uses that port; set another port in metrics');
    }
    const [scheme, other] = mode === 'plain' ? ['HTTP', 'HTTPS'] : ['HTTPS', 'HTTP'];
    const broken = this.probesOn(this.vacated, port).filter((one) => one.scheme === other);
    refuse(broken, `with ${other}, but the port would serve ${scheme}; change secure in metrics, or change the probe`);
  }

  private probesOn(...ports: (number | undefined)[]): Probe[] {
    return gather(ports, (port) => (port === undefined ? [] : callsTo(this.workload.pod, port)));
  }

  private nameAt(port: number | undefined): string | undefined {
    return port === undefined ? undefined : this.ports.find(({ containerPort }) => containerPort === port)?.name;
  }
}

function hasPortSetting({ flags }: Dialect): boolean {
  return !!(flags.address || flags.port || flags.config);
}
