/** The names under which a cluster's DNS knows Services and their pods: kubernetes/dns, docs/specification.md. */

import { isIpAddress, isTcp } from '../kube/address';
import { valueAt } from '../util/path';
import type { Cluster } from './cluster';
import { type PodRoute, podRoutes, routesOf, type ServiceEntry, serviceRoutes } from './routes';
import type { Workload } from './workloads';

export const USUAL_DOMAIN = 'cluster.local';

/** What a host names, if it is a name of the cluster's DNS. */
export interface ServiceName {
  readonly name: string;
  /** Absent for the namespace of whoever asks. */
  readonly namespace?: string;
  readonly pod?: string;
  /** What follows `.svc.`. It is empty if the host ends in `.svc`, and absent if the host lacks that. */
  readonly domain?: string;
}

/** The ways to read a host as a name of the cluster, the likeliest first. A final dot is left to the caller. */
export function serviceNamesOf(host: string): ServiceName[] {
  const labels = isIpAddress(host) ? [] : host.toLowerCase().replace(/\.$/, '').split('.');
  const end = labels.indexOf('svc', 2);
  const domain = end < 0 ? undefined : labels.slice(end + 1).join('.');
  const [first = '', second, third, ...more] = end < 0 ? labels : labels.slice(0, end);
  if (!first || more.length) return [];
  if (second === undefined) return [{ name: first }];
  if (third !== undefined) return [{ pod: first, name: second, namespace: third, domain }];
  return [{ name: first, namespace: second, domain }, ...(end < 0 ? [{ pod: first, name: second }] : [])];
}

/** The Service of the input that a host names for a pod in the namespace `from`. */
export function lookUp(cluster: Cluster, host: string, from?: string) {
  for (const sought of serviceNamesOf(host)) {
    const namespace = sought.namespace ?? from;
    const service = namespace === undefined ? undefined : cluster.get('Service', namespace, sought.name);
    if (service && (!sought.pod || sought.domain !== undefined || isHeadless(service))) return { ...sought, service };
  }
  return undefined;
}

export function isHeadless({ body }: ServiceEntry): boolean {
  return body.spec?.clusterIP === 'None';
}

export function servicePortOf({ body }: ServiceEntry, number: number) {
  return body.spec?.ports?.find((one) => one.port === number && isTcp(one));
}

/** Where a connection to a Service's name leads. A headless Service or a pod's name gives the pod's own address. */
export function routesAt(service: ServiceEntry, selected: readonly Workload[], port: number, pod?: string): PodRoute[] {
  const running = selected.filter(({ isScaledToZero }) => !isScaledToZero);
  const pods = running.length ? running : selected;
  if (pod || isHeadless(service)) {
    const named = pod ? pods.filter((workload) => hasHostName(workload, pod, service)) : pods;
    return routesOf({ port: { number: port } }, named.flatMap(podRoutes)).map((route) => ({ ...route, service }));
  }
  const asked = servicePortOf(service, port);
  const all = asked ? pods.flatMap((workload) => serviceRoutes(service, workload)) : [];
  return routesOf(
    {},
    all.filter(({ servicePort }) => servicePort === asked),
  );
}

function hasHostName({ entry, spec, podName, pods }: Workload, host: string, { name }: ServiceEntry): boolean {
  if (entry.kind !== 'StatefulSet' || (spec.subdomain === name && spec.hostname))
    return spec.hostname === host && spec.subdomain === name;
  // The last pod of a large StatefulSet represents all the later ones.
  const [first = 0, asked = 0] = [podName, host].map((one) => Number(one.slice(entry.name.length + 1)));
  const isAmong = host === `${entry.name}-${asked}` && asked >= first && asked < first + Math.max(pods, 1);
  return isAmong && valueAt(entry.body, ['spec', 'serviceName']) === name;
}
