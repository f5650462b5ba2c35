import type { Container } from '../../kube/core-shapes';
import { gather } from '../../util/collections';

export interface Probe {
  readonly field: (typeof FIELDS)[number];
  readonly port: number;
  /** Absent for a probe that only connects. */
  readonly path?: string;
  readonly isSecure: boolean;
  /** Whether it goes to the pod's address, as it does unless it names a host. */
  readonly reachesPod: boolean;
  readonly sendsCredentials: boolean;
}

const FIELDS = ['readinessProbe', 'livenessProbe', 'startupProbe'] as const;

/** The HTTP and TCP probes of a container. The kubelet looks a port's name up in that container alone. */
export function probesOf(container: Container): Probe[] {
  return gather(FIELDS, (field) => {
    const { httpGet, tcpSocket } = container[field] ?? {};
    const asked = httpGet?.port ?? tcpSocket?.port;
    const port = typeof asked === 'string' ? container.ports?.find(({ name }) => name === asked)?.containerPort : asked;
    if (!port) return undefined;
    const path = httpGet && (httpGet.path ?? '').replace(/^\/?/, '/').split('?')[0];
    const sendsCredentials = !!httpGet?.httpHeaders?.some(({ name }) => name?.toLowerCase() === 'authorization');
    return [{ field, port, path, isSecure: httpGet?.scheme === 'HTTPS', reachesPod: !httpGet?.host, sendsCredentials }];
  });
}
