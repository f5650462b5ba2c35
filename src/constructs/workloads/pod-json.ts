/** The fields of a rendered workload or Service that wiring reads or writes. */

export const WORKLOAD_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet'];

export interface PortJson {
  name?: string;
  containerPort: number;
  hostPort?: number;
  protocol?: string;
}

export interface MountJson {
  name: string;
  mountPath: string;
  subPath?: string;
  readOnly?: boolean;
}

export interface VolumeJson {
  name: string;
  secret?: { secretName: string; optional?: boolean };
  emptyDir?: object;
  configMap?: { name?: string; items?: { key: string; path: string }[] };
}

export interface ProbeTargetJson {
  port: number | string;
  scheme?: string;
}

export interface ProbeJson {
  httpGet?: ProbeTargetJson;
  tcpSocket?: ProbeTargetJson;
  grpc?: ProbeTargetJson;
}

export interface ContainerJson {
  name: string;
  image?: string;
  command?: string[];
  args?: string[];
  ports?: PortJson[];
  volumeMounts?: MountJson[];
  env?: { name: string; value?: string }[];
  securityContext?: { readOnlyRootFilesystem?: boolean };
  livenessProbe?: ProbeJson;
  readinessProbe?: ProbeJson;
  startupProbe?: ProbeJson;
  lifecycle?: { postStart?: ProbeJson; preStop?: ProbeJson };
}

export interface TemplateJson {
  metadata?: { labels?: Record<string, string>; annotations?: Record<string, string> };
  spec: {
    containers: ContainerJson[];
    initContainers?: ContainerJson[];
    volumes?: VolumeJson[];
    serviceAccountName?: string;
    serviceAccount?: string;
    hostNetwork?: boolean;
    automountServiceAccountToken?: boolean;
  };
}

export interface WorkloadJson {
  metadata: { name: string; namespace?: string };
  spec: {
    selector?: { matchLabels?: Record<string, string>; matchExpressions?: { key: string }[] };
    template: TemplateJson;
  };
}

/** The container that answers scrapes: the controller, or the proxy in front of it if the pods have that yet. */
export function serverOf(
  { spec }: TemplateJson,
  controller: ContainerJson,
  proxy?: { containerName: string },
): ContainerJson | undefined {
  return proxy ? spec.containers.find(({ name }) => name === proxy.containerName) : controller;
}

export interface ServicePortJson {
  name?: string;
  port: number;
  targetPort?: string | number;
  protocol?: string;
}

export interface ServiceJson {
  metadata: { namespace?: string; annotations?: Record<string, string> };
  spec?: { type?: string; selector?: Record<string, string>; ports?: ServicePortJson[] };
}
