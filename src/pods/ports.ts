/** What a pod shows about a port apart from its settings: the probes that call it, and signs of another protocol. */

import { allContainers } from '../kube/containers';
import type { Container, PodSpec } from '../kube/core-shapes';
import { SAYS_METRICS } from '../kube/well-known';
import {
  GRPC,
  namesHttp,
  protocolNamed,
  protocolOfImage,
  protocolOfImageAndPort,
  protocolOnPort,
} from '../programs/protocols';
import { gather } from '../util/collections';

export type Probe = NonNullable<ReturnType<typeof probeIn>>;

type Handler = Container['readinessProbe'];

interface HookedContainer extends Container {
  readonly lifecycle?: Partial<Record<(typeof HOOKS)[number], Handler>>;
}

const PROBES = ['readinessProbe', 'livenessProbe', 'startupProbe'] as const;
const HOOKS = ['postStart', 'preStop'] as const;

export function probesOf(container: Container): Probe[] {
  return PROBES.map((field) => probeIn(container, field, container[field])).filter((probe) => !!probe);
}

export function probeCommandsOf(container: Container) {
  return PROBES.map((field) => ({ field, text: container[field]?.exec?.command?.join(' ') ?? '' }));
}

/** The words of the commands that a container's probes and lifecycle hooks run. */
export function handlerWordsOf(container: Container): string[] {
  const handlers = [...PROBES.map((field) => container[field]), ...HOOKS.map((field) => container.lifecycle?.[field])];
  return gather(handlers, (handler) => handler?.exec?.command);
}

/** The probes and lifecycle hooks of any of a pod's containers that call a port. */
export function callsTo(pod: { containers?: HookedContainer[]; initContainers?: HookedContainer[] }, port: number) {
  const calls = gather(allContainers(pod), (container) => [
    ...probesOf(container),
    ...HOOKS.flatMap((field) => probeIn(container, field, container.lifecycle?.[field]) ?? []),
  ]);
  return calls.filter((call) => call.port === port);
}

/** The kubelet looks up a port's name in the probe's own container alone. */
function probeIn({ ports }: Container, field: (typeof PROBES | typeof HOOKS)[number], handler: Handler) {
  const { httpGet, tcpSocket, grpc } = handler ?? {};
  const action: { port?: string | number } | undefined = httpGet ?? tcpSocket ?? grpc;
  const port =
    typeof action?.port === 'string' ? ports?.find(({ name }) => name === action.port)?.containerPort : action?.port;
  if (!action || !port) return undefined;
  return {
    field,
    /** The part of the manifest that holds the port, as a name or a number. */
    action,
    port,
    /** The scheme and the path are absent for a probe that is not over HTTP. */
    scheme: httpGet && (httpGet.scheme === 'HTTPS' ? 'HTTPS' : 'HTTP'),
    path: httpGet && (httpGet.path ?? '').replace(/^\/?/, '/').split('?')[0],
    isGrpc: !!grpc,
    /** A probe goes to the pod's address, unless it names a host. */
    reachesPod: !httpGet?.host,
    headers: httpGet?.httpHeaders?.map(({ name = '' }) => name.toLowerCase()) ?? [],
  };
}

/** What a port seems to be for, and what shows that. */
export interface OtherProtocol {
  readonly server: { readonly name: string; readonly exporter?: string };
  readonly sign: string;
}

interface DescribedContainer {
  readonly image?: string;
  readonly ports?: readonly { containerPort: number; appProtocol?: string }[];
}

const withSign = (sign: string, server?: OtherProtocol['server']) => server && { server, sign };

/** Any `appProtocol` that does not name HTTP is a sign of another protocol. */
function byAppProtocol(appProtocol: string | undefined): OtherProtocol | undefined {
  if (!appProtocol) return undefined;
  const server = protocolNamed(appProtocol) ?? (namesHttp(appProtocol) ? undefined : { name: 'another protocol' });
  return withSign(`the appProtocol ${appProtocol}`, server);
}

/** The result is undefined unless the pod shows that the port does not speak HTTP. */
export function otherProtocolOn(
  pod: PodSpec,
  { port, name, container }: { port: number; name?: string; container?: DescribedContainer },
): OtherProtocol | undefined {
  const probes = callsTo(pod, port);
  if (probes.some(({ scheme }) => scheme)) return undefined;
  if (probes.some(({ isGrpc }) => isGrpc)) return withSign('a probe', GRPC);
  const byImage = withSign(`the image ${container?.image}`, protocolOfImage(container?.image));
  const byNumber = withSign('its number', protocolOnPort(port));
  // Metrics are often served on a number that some database also has, so the number alone does not outweigh the name.
  if (SAYS_METRICS.test(name ?? '')) return protocolOfImageAndPort(container?.image, port) && byImage;
  const appProtocol = container?.ports?.find(({ containerPort }) => containerPort === port)?.appProtocol;
  const named = protocolNamed(name);
  const byName = namesHttp(name) && named !== GRPC ? undefined : withSign(`its name ${name}`, named);
  const signs = [byImage, byName, byAppProtocol(appProtocol), namesHttp(name) ? undefined : byNumber];
  return signs.find((one) => one?.server.exporter) ?? signs.find(Boolean);
}

/** The protocol on which the image and the number agree, unless a probe calls the port over HTTP. */
export function nativeProtocolOn(pod: PodSpec, port: number, image?: string): OtherProtocol['server'] | undefined {
  const server = protocolOfImageAndPort(image, port);
  return server && !callsTo(pod, port).some(({ scheme }) => scheme) ? server : undefined;
}

/** A Service's port is often named after the app, or `tcp` for a load balancer, so only gRPC counts in its name. */
export function otherProtocolInService(name?: string, appProtocol?: string): OtherProtocol | undefined {
  if (appProtocol) return byAppProtocol(appProtocol);
  return protocolNamed(name) === GRPC ? withSign(`the name ${name}`, GRPC) : undefined;
}
