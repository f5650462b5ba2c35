import { isTcp } from '../../kube/address';
import { setFlags } from './command-line';
import type { ContainerPlan, Plan, SpareMount } from './plan';
import type { ContainerJson, MountJson, TemplateJson } from './pod-json';

export const DEFAULT_REQUESTS = { cpuMillis: 10, memoryMebibytes: 64 };

const SIDECAR = {
  resources: { requests: { cpu: `${DEFAULT_REQUESTS.cpuMillis}m`, memory: `${DEFAULT_REQUESTS.memoryMebibytes}Mi` } },
  securityContext: {
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
    readOnlyRootFilesystem: true,
    runAsNonRoot: true,
    seccompProfile: { type: 'RuntimeDefault' },
  },
};

/** Writes a plan into a freshly rendered pod template. What is already there as planned stays as it is. */
export function applyPlan(template: TemplateJson, { containers, volumes, podAnnotations, portName }: Plan): void {
  const { spec } = template;
  for (const plan of containers) {
    let container = spec.containers.find(({ name }) => name === plan.name);
    if (!container) {
      // Only an escape hatch can have removed the controller, and the checker reports what follows.
      if (!plan.image) continue;
      container = { name: plan.name, ...JSON.parse(JSON.stringify(SIDECAR)) } as ContainerJson;
      spec.containers.push(container);
    }
    wire(container, plan);
    // Behind a proxy, the port's name moves to the sidecar.
    if (!plan.port.name && container.ports) container.ports = container.ports.filter(({ name }) => name !== portName);
  }
  for (const volume of volumes) spec.volumes = put(spec.volumes, { ...volume }, ({ name }) => name === volume.name);
  for (const { name, spareMounts } of containers) {
    const container = spec.containers.find((one) => one.name === name);
    if (container) for (const spare of spareMounts) addSpare(template, container, spare);
  }
  if (Object.keys(podAnnotations).length) {
    template.metadata = { ...template.metadata, annotations: { ...template.metadata?.annotations, ...podAnnotations } };
  }
}

function wire(container: ContainerJson, { image, flags, hasFlags, booleanFlag, port, mounts }: ContainerPlan): void {
  if (image) container.image = image;
  if (!hasFlags && Object.keys(flags).length) Object.assign(container, setFlags(container, flags, [booleanFlag]));
  for (const mount of mounts) {
    const isThere = ({ mountPath }: { mountPath: string }) => mountPath.replace(/\/$/, '') === mount.mountPath;
    container.volumeMounts = put(container.volumeMounts, { ...mount }, isThere);
  }
  if (!port.name) return;
  const isSame = (one: typeof port) =>
    one.name === port.name || (one.containerPort === port.containerPort && isTcp(one));
  container.ports = put(container.ports, { ...container.ports?.find(isSame), ...port }, isSame);
}

/** An emptyDir of the container's own cannot stand in for a Secret, so there the Secret takes its place. */
function addSpare({ spec }: TemplateJson, container: ContainerJson, { mountPath, volume }: SpareMount): void {
  const isThere = (mount: MountJson) => `${mount.mountPath}/`.startsWith(`${mountPath}/`);
  const own = container.volumeMounts?.find(isThere);
  const isEmpty = spec.volumes?.some(({ name, emptyDir }) => name === own?.name && emptyDir);
  if (own && !(isEmpty && volume.secret && !spec.initContainers?.length)) return;
  const mount = { name: volume.name, mountPath, ...(volume.secret && { readOnly: true }) };
  container.volumeMounts = put(container.volumeMounts, mount, isThere);
  spec.volumes = put(spec.volumes, structuredClone(volume), ({ name }) => name === volume.name);
}

/** The list with `item` in place of whatever it stands for, or at the end. */
function put<T>(list: readonly T[] | undefined, item: T, standsFor: (other: T) => boolean): T[] {
  const at = list?.findIndex(standsFor) ?? -1;
  if (!list || at < 0) return [...(list ?? []), item];
  return list.flatMap((other, i) => (i === at ? [item] : standsFor(other) ? [] : [other]));
}
