/**
 * The pods that the Prometheus operator makes for a Prometheus or an Alertmanager, which stacks scrape through Services
 * of their own. The facts are from prometheus-operator's pkg/prometheus/common.go, pkg/alertmanager/statefulset.go and
 * pkg/operator/config_reloader.go.
 */

import { operatorPodLabels } from '../collectors/operated';
import { type Container, stringMap } from '../kube/core-shapes';
import { ENFORCED_LEVEL } from '../kube/well-known';
import { gather, isRecord } from '../util/collections';
import { valueAt } from '../util/path';
import { GENERATED } from '../util/placeholder';
import { conform } from '../util/shape';
import type { Cluster } from './cluster';
import { type Entry, givenObject } from './entry';
import { type Workload, workloadOf } from './workloads';

const WEB_PORTS: Readonly<Record<string, number>> = { Prometheus: 9090, Alertmanager: 9093 };

const MODELLED = {
  podMetadata: { labels: stringMap, annotations: stringMap },
  portName: 'string',
  routePrefix: 'string',
  replicas: 'integer',
  serviceAccountName: 'string',
  priorityClassName: 'string',
} as const;

/** These fields change the pods' ports or servers, or may keep the pods from starting. */
const UNMODELLED = [
  ...['containers', 'initContainers', 'additionalArgs', 'listenLocal', 'web', 'thanos', 'hostNetwork'],
  ...['secrets', 'configMaps', 'volumes', 'paused'],
];

const RELOADER: Container = {
  name: 'config-reloader',
  image: 'prometheus-config-reloader',
  args: ['--listen-address=:8080'],
  ports: [{ name: 'reloader-web', containerPort: 8080 }],
};

/** An object whose pods we cannot describe for sure is left out, so a scrape of those pods stays `unknown`. */
export function operatedWorkloadsOf(cluster: Cluster): Workload[] {
  return gather([...cluster.ofKind('Prometheus'), ...cluster.all('Alertmanager')], (entry) => {
    const spec = valueAt(givenObject(entry), ['spec']);
    const level = cluster.get('Namespace', '', entry.namespace)?.labels[ENFORCED_LEVEL];
    const isPlain = isRecord(spec) && !UNMODELLED.some((field) => isSet(spec[field]));
    return isPlain && (level ?? 'privileged') === 'privileged' ? [operatedWorkload(entry, spec)] : undefined;
  });
}

function isSet(value: unknown): boolean {
  return typeof value === 'object' ? Object.keys(value ?? {}).length > 0 : !!value;
}

function operatedWorkload(entry: Entry, written: unknown): Workload {
  const { podMetadata, portName, routePrefix, replicas = 1, ...ofPod } = conform(written, MODELLED).value;
  const program = entry.kind.toLowerCase();
  const server: Container = {
    name: program,
    image: program,
    args: [`--web.route-prefix=${routePrefix || '/'}`],
    ports: [{ name: portName || 'web', containerPort: WEB_PORTS[entry.kind] }],
  };
  const controller = { kind: 'StatefulSet', name: `${program}-${entry.name}` };
  return workloadOf(
    entry,
    { ...ofPod, containers: [server, RELOADER] },
    {
      labels: { ...podMetadata?.labels, ...operatorPodLabels(entry.kind, entry.name) },
      annotations: podMetadata?.annotations ?? {},
      pods: replicas,
      isScaledToZero: replicas === 0,
      podName: `${controller.name}-${GENERATED}`,
      controller,
    },
  );
}
