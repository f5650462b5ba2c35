/** The labels of a target: those of Prometheus's discovery, and those that its kind of job adds. */

import type { PodRoute, ServiceEntry } from '../../cluster/routes';
import type { Workload } from '../../cluster/workloads';
import type { Labels } from '../../kube/core-shapes';
import { sanitizeLabelName } from '../../kube/names';
import type { EndpointsRole } from '../../prometheus/discovery';
import { gather, own } from '../../util/collections';
import { ANYTHING, GENERATED, POD_IP, SOME_NAME } from '../../util/placeholder';
import { discoveryRoleOf, metricsPathOf, type ScrapeContext, schemeOf, timingOf } from './scrape-context';
import type { Target } from './target';

/** The labels that a target has when the job's own relabeling begins. */
export function targetLabels(scrape: ScrapeContext, route: PodRoute): Map<string, string> {
  const { job, endpoint, collector } = scrape;
  const { workload, service, container, port } = route;
  const request = {
    __address__: port === undefined ? POD_IP : `${POD_IP}:${port}`,
    __scheme__: schemeOf(scrape),
    __metrics_path__: metricsPathOf(scrape),
    ...timingOf(scrape),
  };
  const params = Object.entries(endpoint.params ?? {}).map(([name, values]) => [name, values[0]]);
  const ofKind = job.kind.targetLabels(job, endpoint, {
    namespace: workload.namespace || SOME_NAME,
    pod: { name: workload.podName, labels: workload.labels, labelOf: (key) => own(workload.labels, key) },
    service: service && { name: service.name, labels: service.labels, labelOf: (key) => own(service.labels, key) },
    container: container?.name,
    copiedPodLabels: collector?.settings.copiedPodLabels,
  });
  return new Map([
    ...labelPairs('', request),
    ...labelPairs('__param_', Object.fromEntries(params)),
    // With no collector in sight, the job was written for whichever role its rules name.
    ...discoveryLabels(route, discoveryRoleOf(scrape), !collector),
    ...ofKind,
  ]);
}

/** The labels that a target gives its series. */
export function seriesLabels(scrape: ScrapeContext, { discovered, labels = targetLabels(scrape, discovered) }: Target) {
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
function discoveryLabels(route: PodRoute, role: EndpointsRole | 'pod', mayUseSlices: boolean): Pairs {
  const { workload, service, servicePort } = route;
  const isSlice = role === 'endpointslice';
  return [
    ...meta('', { namespace: workload.namespace || SOME_NAME }),
    ...podLabels(route),
    ...(service ? serviceLabels(service, isSlice) : []),
    ...(servicePort && (isSlice || mayUseSlices) ? slicePortLabels(route) : []),
    ...(servicePort && !isSlice ? endpointPortLabels(route) : []),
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
    node_name: nodeOf(workload),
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

function serviceLabels({ name, labels, annotations }: ServiceEntry, isSlice: boolean): Pairs {
  return [
    ...meta('', { service_name: name, ...(isSlice ? { endpointslice_name: SOME_NAME } : { endpoints_name: name }) }),
    ...metaFamily('service_label', labels),
    ...metaFamily('service_annotation', annotations),
    ...(isSlice
      ? metaFamily('endpointslice_label', { ...labels, 'kubernetes.io/service-name': name })
      : metaFamily('endpoints_label', labels)),
  ];
}

function portValues({ workload, servicePort }: PodRoute): Values {
  return {
    port_name: servicePort?.name,
    port_protocol: servicePort?.protocol ?? 'TCP',
    address_target_kind: 'Pod',
    address_target_name: workload.podName,
  };
}

function endpointPortLabels(route: PodRoute): Pairs {
  return meta('endpoint_', {
    ...portValues(route),
    ready: 'true',
    node_name: nodeOf(route.workload),
    hostname: ANYTHING,
  });
}

function slicePortLabels(route: PodRoute): Pairs {
  return meta('endpointslice_', {
    ...portValues(route),
    port: route.port,
    address_type: 'IPv4',
    endpoint_conditions_ready: 'true',
    endpoint_conditions_serving: 'true',
    endpoint_conditions_terminating: 'false',
    endpoint_node_name: nodeOf(route.workload),
    endpoint_hostname: ANYTHING,
    endpoint_zone: ANYTHING,
    port_app_protocol: ANYTHING,
  });
}

function nodeOf({ spec }: Workload): string {
  return spec.nodeName ?? SOME_NAME;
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

/** An object's labels or annotations, each with a twin that says it is present. */
function metaFamily(family: string, values: Labels): Pairs {
  return gather(Object.entries(values), ([key, value]) => {
    const name = sanitizeLabelName(key);
    return meta(family, { [`_${name}`]: value, [`present_${name}`]: 'true' });
  });
}
