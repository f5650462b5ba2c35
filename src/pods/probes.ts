/** The ports that the kubelet calls. */

import type { Container } from '../kube/core-shapes';
import { gather } from '../util/collections';

export interface Probe {
  readonly field: (typeof PROBES)[number] | (typeof HOOKS)[number];
  /** The part of the manifest that holds the port, as a name or a number. */
  readonly action: { port?: string | number };
  readonly port: number;
  /** Both are absent for a probe that is not over HTTP. */
  readonly scheme?: 'HTTP' | 'HTTPS';
  readonly path?: string;
  readonly isGrpc: boolean;
  /** Whether it goes to the pod's address, as it does unless it names a host. */
  readonly reachesPod: boolean;
  readonly sendsCredentials: boolean;
}

type Handler = Container['readinessProbe'];

interface HookedContainer extends Container {
  readonly lifecycle?: Partial<Record<(typeof HOOKS)[number], Handler>>;
}

const PROBES = ['readinessProbe', 'livenessProbe', 'startupProbe'] as const;
const HOOKS = ['postStart', 'preStop'] as const;

export function probesOf(container: Container): Probe[] {
  return gather(PROBES, (field) => probeIn(container, field, container[field]));
}

/** The probes and lifecycle hooks of any of a pod's containers that call a port. */
export function callsTo(pod: { containers?: HookedContainer[]; initContainers?: HookedContainer[] }, port: number) {
  const calls = gather([...(pod.containers ?? []), ...(pod.initContainers ?? [])], (container) => [
    ...probesOf(container),
    ...gather(HOOKS, (field) => probeIn(container, field, container.lifecycle?.[field])),
  ]);
  return calls.filter((call) => call.port === port);
}

/** The kubelet looks up a port's name in the probe's own container alone. */
function probeIn({ ports }: Container, field: Probe['field'], handler: Handler): Probe[] | undefined {
  const { httpGet, tcpSocket, grpc } = handler ?? {};
  const action = httpGet ?? tcpSocket ?? grpc;
  const port =
    typeof action?.port === 'string' ? ports?.find(({ name }) => name === action.port)?.containerPort : action?.port;
  if (!action || !port) return undefined;
  const probe: Probe = {
    field,
    action,
    port,
    scheme: httpGet && (httpGet.scheme === 'HTTPS' ? 'HTTPS' : 'HTTP'),
    path: httpGet && (httpGet.path ?? '').replace(/^\/?/, '/').split('?')[0],
    isGrpc: !!grpc,
    reachesPod: !httpGet?.host,
    sendsCredentials: !!httpGet?.httpHeaders?.some(({ name }) => name?.toLowerCase() === 'authorization'),
  };
  return [probe];
}
