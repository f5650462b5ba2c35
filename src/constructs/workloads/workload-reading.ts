/** Describes an endpoint that a workload of the app already serves: finds its port, and how it is served. */

import { Construct, type IConstruct } from 'constructs';
import { theOnly } from '../../cluster/remedy';
import { isTcp } from '../../kube/address';
import { allContainers, runningContainers, sourcesOf } from '../../kube/containers';
import { SAYS_METRICS } from '../../kube/well-known';
import type { Listener } from '../../pods/listener';
import { callsTo, type OtherProtocol, otherProtocolInService, otherProtocolOn } from '../../pods/ports';
import { gather, unique } from '../../util/collections';
import { secretNameOf } from '../endpoints/certificate';
import {
  type EndpointSettings,
  portSuggestsHttps,
  SERVING_OPTIONS,
  type ServingOptions,
  servingSettings,
} from '../endpoints/endpoint-options';
import { endpointsOf, type ServedEndpoint, workloadEndpoint } from '../endpoints/served-endpoint';
import { type AppObject, findObject, objectsIn } from '../objects/app-object';
import { type ContainerJson, type PodJson, READABLE_KINDS, type WorkloadJson } from '../objects/rendered-shapes';
import { checkRoutes } from '../objects/service-routes';
import { checkPort, misuse, show } from '../props/checks';
import { checkKeys } from '../props/option-keys';
import { ExistingWorkload } from './existing-workload';

/** Properties for `MetricsTarget.fromWorkload`. */
export interface WorkloadTargetProps extends ServingOptions {
  /**
   * A Deployment, StatefulSet, DaemonSet or Argo Rollout.
   *
   * It is a construct of any cdk8s-plus version, an `ApiObject`, or the `Helm` or `Include` that contains it. It is
   * read immediately, so add its containers and ConfigMaps first. For a Rollout with `workloadRef`, that Deployment is
   * read.
   */
  readonly workload: IConstruct;

  /**
   * The name of the workload, if `workload` is a `Helm` or `Include` that contains several.
   *
   * @default - the only workload
   */
  readonly workloadName?: string;

  /**
   * The namespace that the workload will be applied to. Set it if the workload has none, as is common with Helm.
   *
   * @default - the workload's own namespace
   */
  readonly namespace?: string;
}

export const WORKLOAD_OPTIONS = [...SERVING_OPTIONS, 'workloadName', 'namespace'] as const;

export function describeWorkload(scope: Construct, props: WorkloadTargetProps): ServedEndpoint {
  checkKeys(scope, props, ['workload', ...WORKLOAD_OPTIONS]);
  return endpointOfWorkload(scope, ownerOfTemplate(scope, workloadIn(scope, props ?? {})), props, props.namespace);
}

/** The workload that the props name. If several have that name, the namespace chooses among them. */
export function workloadIn(where: IConstruct, { workload, workloadName, namespace }: WorkloadTargetProps): AppObject {
  const all = namespace && Construct.isConstruct(workload) ? objectsIn(where, workload, READABLE_KINDS) : [];
  const named = all.filter(({ name }) => name === workloadName);
  const placed =
    named[1] && theOnly(named.filter((one) => one.read<WorkloadJson>(where).metadata.namespace === namespace));
  return placed ?? findObject(where, 'workload', workload, READABLE_KINDS, workloadName);
}

/** A Rollout may take its pod template from a Deployment. */
function ownerOfTemplate(where: IConstruct, object: AppObject): AppObject {
  const name = object.kind === 'Rollout' && object.read<WorkloadJson>(where).spec?.workloadRef?.name;
  const beside = name ? objectsIn(where, object.apiObject.chart, ['Deployment']) : [];
  const { namespace } = object.apiObject.metadata;
  return beside.find((one) => one.name === name && one.apiObject.metadata.namespace === namespace) ?? object;
}

export function endpointOfWorkload(
  scope: Construct,
  object: AppObject,
  options: ServingOptions,
  givenNamespace?: string,
): ServedEndpoint {
  const workload = new ExistingWorkload(scope, object, true);
  const { pod } = workload;
  const all = endpointsOf(object);
  const namespace = workload.namespaceOr(givenNamespace) ?? all[0]?.namespace;
  const setUp = all.find(({ pods }) => !pods.unstated);
  const isPortOpen = options.port === undefined && options.portName === undefined && !options.containerName;
  if (setUp && isPortOpen) return setUp.onSamePort(scope, options);

  const chosen = choosePort(scope, workload, options);
  const { port, container } = chosen;
  const known = all.find((one) => one.port === port);
  if (known) return known.onSamePort(scope, options);

  const portName = chosen.name ?? options.portName ?? (all.length ? `metrics-${port}` : 'metrics');
  const { isGuess, ...serving } = servingOf(workload, chosen, options);
  const settings = servingSettings(scope, { ...options, ...serving, port, portName });
  const name = all.length ? `${object.name}-${portName}` : object.name;
  refuseUnmountedCertificate(scope, pod, settings, name);
  const endpoint = workloadEndpoint(scope, settings, {
    ...workload.podsIn(namespace),
    name,
    unstated: {
      container: container?.name,
      guessed: isGuess || isContradicted(workload, chosen, options) || undefined,
    },
    isUnplaced: !workload.json.metadata.namespace && !!namespace,
    targetPort: isUniquePortName(pod, chosen.name) ? portName : port,
    isInNativeSidecar: !!container && !pod.containers.includes(container),
    isUndeclared: chosen.isUndeclared,
  });
  if (chosen.isOnlyPort) checkServicesOfOnlyPort(scope, object, endpoint, options.secure === false);
  return endpoint;
}

/** A port that we chose does not count as the user's word against a setting that turns the metrics off. */
function isContradicted(workload: ExistingWorkload, { container }: ChosenPort, { port, portName }: ServingOptions) {
  return port === undefined && portName === undefined && !!container && workload.seemsSwitchedOff(container);
}

/** Whether a port's name leads to it alone. Two containers may use one name, also for another protocol. */
function isUniquePortName(pod: PodJson, name: string | undefined): boolean {
  const all = gather(allContainers(pod), ({ ports }) => ports);
  return name !== undefined && all.filter((one) => one.name === name).length === 1;
}

/** Infers the path and scheme that the options leave out, from the port's probes, its server and its name. */
function servingOf(workload: ExistingWorkload, { port, name, isOnlyPort }: ChosenPort, options: ServingOptions) {
  const { path, secure, auth, tls } = options;
  if (path !== undefined && secure !== undefined) return { path, secure, isGuess: false };
  const server = workload.servers().find((one) => one.port === port);
  const probes = callsTo(workload.pod, port).filter(({ scheme }) => scheme);
  const isShownSecure = server?.https?.value || probes.some(({ scheme }) => scheme === 'HTTPS');
  const seemsSecure = !probes.length && !server?.https && portSuggestsHttps(port, name);
  const isDescribed = [secure, auth, tls].some((one) => one !== undefined);
  return {
    path: path ?? server?.paths?.value[0],
    secure: secure ?? (isShownSecure || seemsSecure || undefined),
    isGuess: !isDescribed && (seemsSecure || (!!isOnlyPort && path === undefined)),
  };
}

/** A certificate that we have issued reaches the pods only through a volume that they have. */
function refuseUnmountedCertificate(where: IConstruct, pod: PodJson, { tls }: EndpointSettings, stem: string): void {
  if (!tls || tls.source === 'fromSecret') return;
  const secretName = secretNameOf(tls, stem);
  const sources = (pod.volumes ?? []).flatMap(sourcesOf);
  if (sources.some(({ kind, projection }) => kind === 'Secret' && projection.name === secretName)) return;
  throw misuse(
    where,
    `the certificate would go to Secret ${secretName}, which the pods do not mount; give MetricsTls.${tls.source} a secretName that they mount, or use MetricsTarget.adopt`,
  );
}

interface ChosenPort {
  readonly port: number;
  readonly name?: string;
  /** Absent if no container declares the port, and any of several may serve it. */
  readonly container?: ContainerJson;
  readonly isUndeclared?: boolean;
  /** Set where the port was chosen only because the pods have no other. */
  readonly isOnlyPort?: boolean;
}

/** Chooses the port that serves metrics, and refuses to guess one that speaks no HTTP. */
function choosePort(where: IConstruct, workload: ExistingWorkload, options: ServingOptions): ChosenPort {
  const { port, portName, containerName } = options;
  if (port !== undefined) checkPort(where, 'port', port);
  const containers = containersNamed(where, workload, containerName);
  const ports = gather(containers, portsOf);
  const candidates = candidatesAmong(ports, options);
  const isOurChoice = port === undefined && portName === undefined;
  const known = isOurChoice && portOfKnownServer(workload, containers, candidates);
  if (known) return known;
  const single = soleCandidate(candidates);
  if (single) return isOurChoice ? guessedPort(where, workload, single) : single;
  if (port !== undefined && !ports.some((one) => one.port === port || (one.name && one.name === portName))) {
    return { port, container: containers.length === 1 ? containers[0] : undefined, isUndeclared: true };
  }

  const { title } = workload.object;
  const subject = containerName === undefined ? title : `container ${containerName} of ${title}`;
  if (!ports.length) throw misuse(where, `${subject} declares no TCP port; set port to the one that serves metrics`);
  const asked = [port, portName === undefined ? undefined : `named ${show(portName)}`].filter(Boolean).join(' ');
  const problem = candidates.length ? 'has several ports that may serve the metrics' : `has no TCP port ${asked}`;
  const choices = ports.map((one) => `${one.port} (${one.name ?? 'unnamed'}, in ${one.container?.name})`);
  throw misuse(where, `${subject} ${problem}; set portName or port to one of ${choices.join(', ')}`);
}

function containersNamed(where: IConstruct, { object, pod }: ExistingWorkload, name: string | undefined) {
  const all = runningContainers(pod);
  const named = all.filter((one) => name === undefined || one.name === name);
  if (named.length) return named;
  const names = all.map((one) => one.name).join(', ');
  throw misuse(
    where,
    `${object.title} has no container ${show(name)} that keeps running; set containerName to one of ${names}`,
  );
}

function portsOf(container: ContainerJson): ChosenPort[] {
  const ports = container.ports?.filter(isTcp) ?? [];
  return ports.map(({ name, containerPort }) => ({ port: containerPort, name: name || undefined, container }));
}

/** The ports that fit the options. If `port` is given too, `portName` may be a new name for a port that has none. */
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

/** The one port that the candidates amount to, if they all have one number. */
function soleCandidate(candidates: readonly ChosenPort[]): ChosenPort | undefined {
  if (candidates.some(({ port }) => port !== candidates[0]?.port)) return undefined;
  return candidates.find(({ name }) => name) ?? candidates[0];
}

/**
 * The port of the only container that is known to serve metrics, if the declared ports do not decide the choice.
 *
 * It is undefined if the only candidate port may serve metrics too. That is so if the candidate belongs to another
 * container, is named for metrics, or is called by an HTTP probe while no setting puts the metrics elsewhere.
 */
function portOfKnownServer(workload: ExistingWorkload, containers: ContainerJson[], candidates: readonly ChosenPort[]) {
  const all = workload.servers().filter(({ process }) => containers.some(({ name }) => name === process.name));
  const isOfOneContainer = (some: Listener[]) => unique(some.map(({ process }) => process)).length === 1;
  const own = [all, all.filter((one) => one.program && !one.program.dialect)].find(isOfOneContainer) ?? [];
  const [main] = own;
  if (!main) return undefined;
  const served = gather(own, ({ port }) => candidates.filter((one) => one.port === port));
  if (served.length) return served.find(({ name }) => name) ?? served[0];

  const { pod } = workload;
  const container = containers.find(({ name }) => name === main.process.name);
  const isOnlyServer = main.certainty === 'sole' || main.certainty === 'named';
  const isProbed = (port: number) => callsTo(pod, port).some(({ scheme }) => scheme);
  const mayServe = (one: ChosenPort) =>
    one.container !== container || SAYS_METRICS.test(one.name ?? '') || (!isOnlyServer && isProbed(one.port));
  if (soleCandidate(candidates) && candidates.some((one) => mayServe(one) && !otherProtocolOn(pod, one)))
    return undefined;
  const declared = gather(containers, portsOf).find(({ port }) => port === main.port);
  return declared ?? { port: main.port, container, isUndeclared: true };
}

function guessedPort(where: IConstruct, { object, pod }: ExistingWorkload, chosen: ChosenPort): ChosenPort {
  const use = otherProtocolOn(pod, chosen);
  if (use) throw notHttp(where, object, chosen.port, use);
  return { ...chosen, isOnlyPort: !SAYS_METRICS.test(chosen.name ?? '') };
}

/** A container port has no `appProtocol`, so synthesis checks the protocol in the Services that lead to the port. */
function checkServicesOfOnlyPort(
  where: IConstruct,
  workload: AppObject,
  endpoint: ServedEndpoint,
  isHttpAsked: boolean,
) {
  const { port, pods, secure } = endpoint;
  checkRoutes(where, workload, ({ service, name, appProtocol, targetPort }) => {
    if (targetPort !== port && targetPort !== pods.targetPort) return;
    const use = otherProtocolInService(name, appProtocol);
    if (use) throw notHttp(where, workload, port, { ...use, sign: `${use.sign} in Service ${service}` });
    if (secure || isHttpAsked || appProtocol?.toLowerCase() !== 'https') return;
    throw misuse(
      where,
      `Service ${service} gives port ${port} of ${workload.title} the appProtocol ${appProtocol}, but the port would be scraped over HTTP; set secure`,
    );
  });
}

function notHttp(where: IConstruct, { title }: AppObject, port: number, { server, sign }: OtherProtocol): Error {
  const exporter = server.exporter ?? 'an exporter or a metrics server';
  return misuse(
    where,
    `port ${port} of ${title} seems to be for ${server.name}, according to ${sign}, and not for HTTP; add ${exporter} on a port named metrics, or set port to the one that serves metrics`,
  );
}
