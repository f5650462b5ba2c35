/** The fields of a rendered workload that wiring reads or writes. */

export interface PortJson {
  name?: string;
  containerPort: number;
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
  secret?: { secretName: string };
  configMap?: { name?: string; items?: { key: string; path: string }[] };
}

export interface ContainerJson {
  name: string;
  image?: string;
  command?: string[];
  args?: string[];
  ports?: PortJson[];
  volumeMounts?: MountJson[];
}

export interface TemplateJson {
  metadata?: { labels?: Record<string, string>; annotations?: Record<string, string> };
  spec: {
    containers: ContainerJson[];
    initContainers?: ContainerJson[];
    volumes?: VolumeJson[];
    serviceAccountName?: string;
    serviceAccount?: string;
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
