import type { Container } from '../kube/core-shapes';
import { gather } from '../util/collections';

export interface Probe {
  readonly field: (typeof FIELDS)[number];
  readonly port: number;
  /** Absent for a probe that is not over HTTP. */
  readonly path?: string;
  readonly isGrpc: boolean;
  readonly isSecure: boolean;
  /** Whether it goes to the pod's address, as it does unless it names a host. */
  readonly reachesPod: boolean;
  readonly sendsCredentials: boolean;
}

const FIELDS = ['readinessProbe', 'livenessProbe', 'startupProbe'] as const;

/** The probes of a container that call a port. The kubelet looks a port's name up in that container alone. */
export function probesOf(container: Container): Probe[] {
  return gather(FIELDS, (field) => {
    const { httpGet, tcpSocket, grpc } = container[field] ?? {};
    const asked = httpGet?.port ?? tcpSocket?.port ?? grpc?.port;
    const port = typeof asked === 'string' ? container.ports?.find(({ name }) => name === asked)?.containerPort : asked;
    if (!port) return undefined;
    const path = httpGet && (httpGet.path ?? '').replace(/^\/?/, '/').split('?')[0];
    const sendsCredentials = !!httpGet?.httpHeaders?.some(({ name }) => name?.toLowerCase() === 'authorization');
    return [
      {
        field,
        port,
        path,
        isGrpc: !!grpc,
        isSecure: httpGet?.scheme === 'HTTPS',
        reachesPod: !httpGet?.host,
        sendsCredentials,
      },
    ];
  });
}
