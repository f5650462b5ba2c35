/** The labels that a target has when the monitor's own relabeling begins. */

import { DEFAULT_INTERVAL, DEFAULT_TIMEOUT } from '../../collectors/presets';
import type { Labels } from '../../kube/core-shapes';
import { sanitizeLabelName } from '../../kube/names';
import { parseDuration } from '../../prometheus/duration';
import { own } from '../../util/collections';
import { ANYTHING, GENERATED, POD_IP, SOME_NAME } from '../../util/placeholder';
import { usesEndpointSlices } from '../collection/inherited';
import type { Route } from '../discovery/routes';
import { portChoice } from '../model/monitors';
import type { Scrape, Target } from '../scrape-context';

/** What a pod's controller adds to the labels of its template. */
const REVISION_LABELS: Record<string, Labels> = {
  ReplicaSet: { 'pod-template-hash': GENERATED },
  StatefulSet: { 'controller-revision-hash': SOME_NAME },
  DaemonSet: { 'controller-revision-hash': GENERATED, 'pod-template-generation': SOME_NAME },
};

export function targetLabels(scrape: Scrape, route: Route): Map<string, string> {
  const { monitor, endpoint, index, collector } = scrape;
  const { workload, service, servicePort, container, containerPort, port } = route;
  const { spec, entry } = monitor;
  const labels = new Map<string, string>();
  const set = (values: Record<string, string | number | undefined>, prefix = '') => {
    for (const name in values) if (values[name]) labels.set(prefix + name, String(values[name]));
  };
  const family = (prefix: string, values: Labels) => {
    for (const [key, value] of Object.entries(values)) {
      const name = sanitizeLabelName(key);
      if (value) labels.set(`__meta_kubernetes_${prefix}_${name}`, value);
      labels.set(`__meta_kubernetes_${prefix}present_${name}`, 'true');
    }
  };

  const namespace = workload.namespace || SOME_NAME;
  const node = workload.spec.nodeName ?? SOME_NAME;
  set({
    __address__: port === undefined ? POD_IP : `${POD_IP}:${port}`,
    __scheme__: schemeOf(scrape),
    __metrics_path__: endpoint.path || '/metrics',
    ...timingOf(scrape),
    __tmp_prometheus_job_name: `${service ? 'service' : 'pod'}Monitor/${entry.namespace || SOME_NAME}/${entry.name}/${index}`,
    __meta_kubernetes_namespace: namespace,
  });
  for (const [name, values] of Object.entries(endpoint.params ?? {})) set({ [name]: values[0] }, '__param_');
  set(
    {
      name: workload.podName,
      ip: POD_IP,
      ready: 'true',
      phase: 'Running',
      uid: SOME_NAME,
      node_name: node,
      host_ip: SOME_NAME,
      controller_kind: workload.controller?.kind,
      controller_name: workload.controller?.name,
      container_name: container?.name,
      container_image: container && ANYTHING,
      container_id: container && ANYTHING,
      container_init: container && String(!!workload.spec.initContainers?.includes(container)),
      container_port_name: containerPort?.name,
      container_port_number: containerPort?.containerPort,
      container_port_protocol: containerPort && (containerPort.protocol ?? 'TCP'),
    },
    '__meta_kubernetes_pod_',
  );
  family('pod_label', { ...own(REVISION_LABELS, workload.controller?.kind ?? ''), ...workload.labels });
  family('pod_annotation', workload.annotations);

  if (service) {
    const isSlice = usesEndpointSlices(scrape);
    set(
      {
        service_name: service.name,
        [isSlice ? 'endpointslice_name' : 'endpoints_name']: isSlice ? SOME_NAME : service.name,
      },
      '__meta_kubernetes_',
    );
    family('service_label', service.labels);
    family('service_annotation', service.annotations);
    if (isSlice) family('endpointslice_label', { ...service.labels, 'kubernetes.io/service-name': service.name });
    else family('endpoints_label', service.labels);
    if (servicePort) {
      const common = {
        port_name: servicePort.name,
        port_protocol: servicePort.protocol ?? 'TCP',
        address_target_kind: 'Pod',
        address_target_name: workload.podName,
      };
      const slice = {
        ...common,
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
      // With no collector in sight, the monitor was written for whichever role it names.
      if (isSlice || !collector) set(slice, '__meta_kubernetes_endpointslice_');
      if (!isSlice)
        set({ ...common, ready: 'true', node_name: node, hostname: ANYTHING }, '__meta_kubernetes_endpoint_');
    }
  }

  set({ namespace, service: service?.name, pod: workload.podName, container: container?.name });
  for (const key of spec.targetLabels ?? []) set({ [sanitizeLabelName(key)]: own(service?.labels, key) });
  for (const key of [...(spec.podTargetLabels ?? []), ...(collector?.spec.podTargetLabels ?? [])]) {
    set({ [sanitizeLabelName(key)]: own(workload.labels, key) });
  }
  const job =
    own((service ?? workload).labels, spec.jobLabel ?? '') ||
    (service?.name ?? `${entry.namespace || SOME_NAME}/${entry.name}`);
  const choice = portChoice(endpoint);
  set({ job, endpoint: choice?.field === 'portNumber' ? undefined : choice?.value });
  return labels;
}

/** The labels that a target gives its series. */
export function seriesLabels(scrape: Scrape, { route, labels = targetLabels(scrape, route) }: Target) {
  const kept = new Map([...labels].filter(([name]) => !name.startsWith('__')));
  if (!kept.has('instance')) kept.set('instance', labels.get('__address__') ?? '');
  return kept;
}

export function timingOf({ endpoint, collector }: Scrape) {
  const interval = endpoint.interval || (collector ? collector.spec.scrapeInterval || DEFAULT_INTERVAL : SOME_NAME);
  const usual = collector?.spec.scrapeTimeout || DEFAULT_TIMEOUT;
  const shorter = (parseDuration(interval) ?? 0) < (parseDuration(usual) ?? 0) ? interval : usual;
  return {
    __scrape_interval__: interval,
    __scrape_timeout__: endpoint.scrapeTimeout || (collector ? shorter : SOME_NAME),
  };
}

export function schemeOf({ endpoint }: Scrape): string {
  return (endpoint.scheme ?? 'http').toLowerCase();
}
