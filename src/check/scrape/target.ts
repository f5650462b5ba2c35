/** A target and its labels: those of Prometheus's discovery, and those that its kind of job adds. */

import { posix } from 'node:path';
import type { PodRoute, Route } from '../../cluster/routes';
import type { ListedTarget } from '../../kinds/interfaces/scrape-kind';
import type { Labels } from '../../kube/core-shapes';
import { sanitizeLabelName } from '../../kube/names';
import { SERVICE_NAME } from '../../kube/well-known';
import { gather, own } from '../../util/collections';
import { ANYTHING, GENERATED, POD_IP, SOME_NAME } from '../../util/placeholder';
import { discoveryRoleOf, metricsPathOf, type ScrapeContext, schemeOf, timingOf } from './scrape-context';

/** What relabeling makes of a discovered route. */
export interface Target {
  readonly discovered: PodRoute;
  /** Where the requests go. It is the discovered route unless relabeling or an HTTP proxy sends them elsewhere. */
  readonly route: Route;
  /** Undefined when relabeling gives a port that cannot be known. */
  readonly port?: number;
  readonly scheme: string;
  readonly path: string;
  /** The path as it is asked for, if a server must redirect that to `path`. */
  readonly rawPath?: string;
  /** The target's labels. Absent where no rule has changed them. */
  readonly labels?: ReadonlyMap<string, string>;
}

/** A target that may have no pod behind it, as one that a job lists. Then it has `labels`. */
export type AnyTarget = Omit<Target, 'discovered'> & Partial<Pick<Target, 'discovered'>>;

/** A target whose URL is known and leads to its own pod. */
export interface PodTarget extends Target {
  readonly route: PodRoute;
  readonly port: number;
}

export function defaultPort(scheme: string): number {
  return scheme === 'https' ? 443 : 80;
}

/** Go adds the leading slash, and its servers redirect a path with `//` or dots to the plain one. */
export function requestPathsOf(given: string): Pick<Target, 'path' | 'rawPath'> {
  const rawPath = given.startsWith('/') ? given : `/${given}`;
  const path = /\/[/.]/.test(rawPath) ? posix.normalize(rawPath) : rawPath;
  return path === rawPath ? { path } : { path, rawPath };
}

/** The labels that a target has when the job's own relabeling begins. */
export function targetLabels(scrape: ScrapeContext, route: PodRoute): Map<string, string> {
  const { job, endpoint, collector } = scrape;
  const { workload, service, container, port } = route;
  const ofKind = job.kind.targetLabels(job, endpoint, {
    namespace: workload.namespace || SOME_NAME,
    pod: { name: workload.podName, labels: workload.labels, labelOf: (key) => own(workload.labels, key) },
    service: service && { name: service.name, labels: service.labels, labelOf: (key) => own(service.labels, key) },
    container: container?.name,
    copiedPodLabels: collector?.settings.copiedPodLabels,
  });
  return new Map([
    ['__address__', port === undefined ? POD_IP : `${POD_IP}:${port}`],
    ...requestLabels(scrape),
    ...meta('', { namespace: workload.namespace || SOME_NAME }),
    ...podLabels(route),
    // With no known collector, the job is assumed to use whichever role its rules name.
    ...serviceLabels(route, discoveryRoleOf(scrape) === 'endpointslice', !collector),
    ...ofKind,
  ]);
}

/** The same for a target that the job lists. */
export function listedLabels(scrape: ScrapeContext, target: ListedTarget): Map<string, string> {
  const { job, endpoint, collector } = scrape;
  return new Map([...requestLabels(scrape), ...job.kind.targetLabels(job, endpoint, target, collector?.settings)]);
}

function requestLabels(scrape: ScrapeContext): Pairs {
  const { params = {}, module } = scrape.endpoint;
  const firstValues = Object.fromEntries(Object.entries(params).map(([name, values]) => [name, values[0]]));
  return [
    ...labelPairs('', { __scheme__: schemeOf(scrape), __metrics_path__: metricsPathOf(scrape), ...timingOf(scrape) }),
    ...labelPairs('__param_', module ? { ...firstValues, module } : firstValues),
  ];
}

/** The labels that a target gives its series. */
export function seriesLabels(scrape: ScrapeContext, target: AnyTarget) {
  const labels = target.labels ?? targetLabels(scrape, target.discovered as PodRoute);
  const kept = new Map([...labels].filter(([name]) => !name.startsWith('__')));
  if (!kept.has('instance')) kept.set('instance', labels.get('__address__') ?? '');
  return kept;
}

type Values = Record<string, string | number | undefined>;
type Pairs = [name: string, value: string][];

/** What a pod's controller adds to the labels of its template. */
const REVISION_LABELS: Record<string, Labels> = {
  ReplicaSet: { 'pod-template-hash': GENERATED },
  StatefulSet: { 'controller-revision-hash': SOME_NAME },
  DaemonSet: { 'controller-revision-hash': GENERATED, 'pod-template-generation': SOME_NAME },
};

/** With `mayUseSlices`, a Service's port also gets the labels that it would have through EndpointSlices. */
function serviceLabels({ workload, service, servicePort, port }: PodRoute, isSlice: boolean, mayUseSlices: boolean) {
  if (!service) return [];
  const { name, labels, annotations } = service;
  const node = workload.spec.nodeName ?? SOME_NAME;
  const ofPort = {
    port_name: servicePort?.name,
    port_protocol: servicePort?.protocol ?? 'TCP',
    address_target_kind: 'Pod',
    address_target_name: workload.podName,
  };
  const ofEndpoint = { ...ofPort, ready: 'true', node_name: node, hostname: ANYTHING };
  const ofSlice = {
    ...ofPort,
    port,
    address_type: 'IPv4',
    endpoint_conditions_ready: 'true',
    endpoint_conditions_serving: 'true',
    endpoint_conditions_terminating: 'false',
    endpoint_node_name: node,
    endpoint_hostname: ANYTHING,
    endpoint_zone: ANYTHING,
    port_app_protocol: ANYTHING,
  };
  return [
    ...meta('', { service_name: name, ...(isSlice ? { endpointslice_name: SOME_NAME } : { endpoints_name: name }) }),
    ...metaFamily('service_label', labels),
    ...metaFamily('service_annotation', annotations),
    ...(isSlice
      ? metaFamily('endpointslice_label', { ...labels, [SERVICE_NAME]: name })
      : metaFamily('endpoints_label', labels)),
    ...(servicePort && (isSlice || mayUseSlices) ? meta('endpointslice_', ofSlice) : []),
    ...(servicePort && !isSlice ? meta('endpoint_', ofEndpoint) : []),
  ];
}

function podLabels({ workload, container, containerPort }: PodRoute): Pairs {
  const { controller } = workload;
  const values = {
    name: workload.podName,
    ip: POD_IP,
    ready: 'true',
    phase: 'Running',
    uid: SOME_NAME,
    node_name: workload.spec.nodeName ?? SOME_NAME,
    host_ip: SOME_NAME,
    controller_kind: controller?.kind,
    controller_name: controller?.name,
    container_name: container?.name,
    container_image: container && ANYTHING,
    container_id: container && ANYTHING,
    container_init: container && String(!!workload.spec.initContainers?.includes(container)),
    container_port_name: containerPort?.name,
    container_port_number: containerPort?.containerPort,
    container_port_protocol: containerPort && (containerPort.protocol ?? 'TCP'),
  };
  return [
    ...meta('pod_', values),
    ...metaFamily('pod_label', { ...own(REVISION_LABELS, controller?.kind ?? ''), ...workload.labels }),
    ...metaFamily('pod_annotation', workload.annotations),
  ];
}

/** A label with no value is the same as none. */
function labelPairs(prefix: string, values: Values): Pairs {
  return Object.entries(values)
    .filter(([, value]) => value)
    .map(([name, value]) => [prefix + name, String(value)]);
}

function meta(prefix: string, values: Values): Pairs {
  return labelPairs(`__meta_kubernetes_${prefix}`, values);
}

/** An object's labels or annotations, each with its `labelpresent` or `annotationpresent` label. */
function metaFamily(family: string, values: Labels): Pairs {
  return gather(Object.entries(values), ([key, value]) => {
    const name = sanitizeLabelName(key);
    return meta(family, { [`_${name}`]: value, [`present_${name}`]: 'true' });
  });
}
