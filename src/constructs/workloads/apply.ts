import { isTcp } from '../../kube/address';
import { extended, gather } from '../../util/collections';
import { addToMetadata } from '../objects/app-object';
import type { ContainerJson, MountJson, TemplateJson } from '../objects/rendered-shapes';
import { setFlags } from './command-line';
import { renderedContainerDefaults } from './controller-container';
import type { ContainerPlan, Plan, SpareMount } from './plan';

/** Writes a plan into a freshly rendered pod template. What is already there as planned stays as it is. */
export function applyPlan(template: TemplateJson, { containers, volumes, podAnnotations, portName }: Plan): void {
  const { spec } = template;
  for (const plan of containers) {
    const container = containerFor(template, plan);
    if (container) wireContainer(container, plan, portName);
  }
  for (const volume of volumes) spec.volumes = upsert(spec.volumes, { ...volume }, ({ name }) => name === volume.name);
  for (const { name, spareMounts } of containers) {
    const container = spec.containers.find((one) => one.name === name);
    if (container) for (const spare of spareMounts) addSpareMount(template, container, spare);
  }
  addToMetadata(template, 'annotations', podAnnotations);
}

/** The container that a plan is for. A sidecar is added if it is not there. */
function containerFor({ spec }: TemplateJson, { name, image }: ContainerPlan): ContainerJson | undefined {
  const existing = spec.containers.find((container) => container.name === name);
  // A controller is missing only if an escape hatch has removed it, and the checker reports what follows from that.
  if (existing || !image) return existing;
  const sidecar = { name, ...renderedContainerDefaults() };
  spec.containers.push(sidecar);
  return sidecar;
}

function wireContainer(container: ContainerJson, plan: ContainerPlan, portName: string): void {
  const { image, flags, hasFlags, booleanFlag, port, mounts } = plan;
  if (image) container.image = image;
  if (!hasFlags && Object.keys(flags).length) Object.assign(container, setFlags(container, flags, booleanFlag));
  for (const mount of mounts) {
    const isThere = ({ mountPath }: { mountPath: string }) => mountPath.replace(/\/$/, '') === mount.mountPath;
    container.volumeMounts = upsert(container.volumeMounts, { ...mount }, isThere);
  }
  if (!port.name) {
    // Behind a proxy, the port's name moves to the sidecar.
    if (container.ports) container.ports = container.ports.filter(({ name }) => name !== portName);
    return;
  }
  const isSame = (one: typeof port) =>
    one.name === port.name || (one.containerPort === port.containerPort && isTcp(one));
  container.ports = upsert(container.ports, extended(container.ports?.find(isSame), port), isSame);
}

/** The container's own mount stays, unless a Secret is needed there and the mount is an emptyDir that nothing fills. */
function addSpareMount({ spec }: TemplateJson, container: ContainerJson, { mountPath, volume }: SpareMount): void {
  const isThere = (mount: MountJson) => `${mount.mountPath}/`.startsWith(`${mountPath}/`);
  const own = container.volumeMounts?.find(isThere);
  const isEmpty = spec.volumes?.some(({ name, emptyDir }) => name === own?.name && emptyDir);
  if (own && !(isEmpty && volume.secret && !spec.initContainers?.length)) return;
  const mount = { name: volume.name, mountPath, ...(volume.secret && { readOnly: true }) };
  container.volumeMounts = upsert(container.volumeMounts, mount, isThere);
  spec.volumes = upsert(spec.volumes, structuredClone(volume), ({ name }) => name === volume.name);
}

/** A copy of the list in which `item` replaces all that match, or is added at the end if none does. */
function upsert<T>(list: readonly T[] | undefined, item: T, matches: (other: T) => boolean): T[] {
  const at = list?.findIndex(matches) ?? -1;
  if (!list || at < 0) return [...(list ?? []), item];
  return gather(list, (other, i) => (i === at ? [item] : matches(other) ? [] : [other]));
}
