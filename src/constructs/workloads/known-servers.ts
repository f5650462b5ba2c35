/** What the checker's programs say about a workload that the constructs only read. */

import { Cluster } from '../../cluster/cluster';
import { Stores } from '../../cluster/stores';
import { workloadsOf } from '../../cluster/workloads';
import { isLoopback } from '../../kube/address';
import { ContainerReadings } from '../../pods/container-readings';
import type { Listener } from '../../pods/listener';
import { gather } from '../../util/collections';
import type { TemplateJson } from './pod-json';

/** The servers of the known programs in the pods, each program's main one first. Config files are not read. */
export function knownServersOf(template: TemplateJson): Listener[] {
  const object = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'pod' }, spec: template.spec };
  const cluster = new Cluster([{ object, origin: {} }], {});
  const workloads = workloadsOf(cluster);
  const readings = new ContainerReadings(cluster, new Stores(cluster), workloads);
  const listeners = gather(gather(workloads, readings.of), (reading) => reading.listeners);
  return listeners.filter(({ program, host }) => program && !isLoopback(host));
}
