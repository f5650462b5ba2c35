/**
 * A rendered workload or Service. These are the checker's types, with the fields that the API server requires made
 * required, and with the few that only the constructs read.
 */

import type {
  Container,
  ContainerPort,
  LabelSelector,
  Metadata,
  PodSpec,
  Service,
  ServicePort,
  Volume,
  VolumeMount,
} from '../../kube/core-shapes';

export const WORKLOAD_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet'];
/** An Argo Rollout can be scraped as it is, but not adopted. */
export const READABLE_KINDS = [...WORKLOAD_KINDS, 'Rollout'];

export interface PortJson extends ContainerPort {
  containerPort: number;
  appProtocol?: string;
}

export interface MountJson extends VolumeMount {
  name: string;
  mountPath: string;
}

export interface VolumeJson extends Volume {
  name: string;
}

export interface ContainerJson extends Container {
  name: string;
  ports?: PortJson[];
  volumeMounts?: MountJson[];
}

interface PodSpecJson extends PodSpec {
  containers: ContainerJson[];
  initContainers?: ContainerJson[];
  volumes?: VolumeJson[];
}

export interface TemplateJson {
  metadata?: Metadata;
  spec: PodSpecJson;
}

export interface WorkloadJson {
  metadata: Metadata;
  spec: { selector?: LabelSelector; template: TemplateJson; workloadRef?: { name?: string } };
}

/** The container that answers scrapes: the controller, or the proxy in front of it if the pods have that yet. */
export function serverOf(
  { spec }: TemplateJson,
  controller: ContainerJson,
  proxy?: { containerName: string },
): ContainerJson | undefined {
  return proxy ? spec.containers.find(({ name }) => name === proxy.containerName) : controller;
}

export interface ServicePortJson extends ServicePort {
  port: number;
  appProtocol?: string;
}

export interface ServiceJson {
  metadata: Metadata;
  spec?: Omit<NonNullable<Service['spec']>, 'ports'> & { ports?: ServicePortJson[] };
}
