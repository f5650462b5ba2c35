/** Plans the changes to a pod template that make it serve one endpoint, and applies them. */

import { isTcp, joinHostPort } from '../../kube/address';
import { listValues } from '../../kube/flags';
import type { Config } from '../../programs/config-files';
import { type Statement, statementOf } from '../../programs/statements';
import { extended, gather, unique } from '../../util/collections';
import { secretNameOf } from '../endpoints/certificate';
import type { EndpointSettings } from '../endpoints/endpoint-settings';
import { addToMetadata } from '../objects/app-object';
import {
  type ContainerJson,
  type MountJson,
  type PortJson,
  serverOf,
  type TemplateJson,
  type VolumeJson,
} from '../objects/rendered-shapes';
import { type FlagValues, flagsOf, flagValue, setFlags } from './command-line';
import { renderedContainerDefaults } from './controller-container';

/** A volume that the program needs in order to start. It is added only where the container has none of its own. */
export interface SpareMount {
  readonly mountPath: string;
  readonly volume: VolumeJson;
}

/** An endpoint to set up, and the pods as they are without it. */
export interface EndpointRequest {
  /** The stem of derived names. */
  readonly name: string;
  readonly settings: EndpointSettings;
  readonly template: TemplateJson;
  /** The container whose metrics are to be served. */
  readonly container: ContainerJson;
  readonly healthPort?: number;
  readonly isAdopted: boolean;
  /** The config file that an adopted workload read before. */
  readonly inherited?: Config;
  /** The port that an adopted workload served metrics on before. */
  readonly formerPort?: number;
}

export interface ContainerPlan {
  readonly name: string;
  readonly flags: FlagValues;
  /** Set once a cdk8s-plus container has been given `flags`, so that rendering leaves its command line alone. */
  hasFlags?: boolean;
  /** Which of `flags` takes no separate value. */
  readonly booleanFlag?: string;
  /** The port that it listens on. The port has a name and is declared only if it is scraped. */
  readonly port: PortJson;
  readonly mounts: MountJson[];
  readonly spareMounts: SpareMount[];
  readonly statement: Statement;
  /** Set for a sidecar. */
  readonly image?: string;
}

export interface Plan {
  /** The controller, then any sidecar. */
  readonly containers: readonly [ContainerPlan, ...ContainerPlan[]];
  readonly volumes: VolumeJson[];
  readonly podAnnotations: Record<string, string>;
  readonly portName: string;
  readonly certDir?: string;
}

export function planOf(request: EndpointRequest): Plan {
  const { name, settings, template, container } = request;
  const secretName = settings.tls && secretNameOf(settings.tls, name);
  const { flags, portName, path, host } = settings;
  const { proxy } = flags;
  const certDir = secretName && certDirOf(settings);
  const volumes = secretName ? [{ name: `${portName}-certs`, secret: { secretName } }] : [];
  const mounts = certDir ? [{ name: `${portName}-certs`, mountPath: certDir, readOnly: true }] : [];
  const plan = { volumes, podAnnotations: {}, portName, certDir };
  if (!proxy) {
    const main = extended(planContainer(settings, container, certDir), { mounts });
    if (!certDir) addKeyPairDirectory(main, request);
    return extended(plan, { containers: [main] });
  }

  const { upstream, upstreamPort: port, image } = proxy;
  const behind = planContainer({ flags: upstream, mode: 'plain', port, portName, path, host }, container);
  const sidecar = serverOf(template, container, proxy) ?? { name: proxy.containerName };
  const front = planContainer({ ...settings, host: '' }, sidecar, certDir);
  addForwarding(front, settings, `http://${joinHostPort(host, port)}/`);
  return {
    ...plan,
    containers: [
      { ...behind, port: { containerPort: port } },
      { ...front, mounts, image },
    ],
  };
}

function certDirOf({ flags: { dialect, certMountPath }, portName }: EndpointSettings): string {
  return certMountPath ?? dialect.certMountPath ?? dialect.defaultCertDir ?? `/etc/${portName}-certs`;
}

/** A program that signs its own certificate needs a directory to write it to, if its root filesystem is read-only. */
function addKeyPairDirectory(plan: ContainerPlan, { settings, container, isAdopted }: EndpointRequest): void {
  const { writesKeyPair, flags } = settings.flags.dialect;
  if (!writesKeyPair || (isAdopted && !container.securityContext?.readOnlyRootFilesystem)) return;
  if ([writesKeyPair.flag, flags.certFile].some((flag) => flagValue(container, flag) !== undefined)) return;
  const name = `${settings.portName}-self-signed`;
  const mountPath = `/var/run/${name}`;
  plan.flags[writesKeyPair.flag] = mountPath;
  plan.spareMounts.push({ mountPath, volume: { name, emptyDir: {} } });
}

function addForwarding(plan: ContainerPlan, { flags, mode }: EndpointSettings, upstream: string): void {
  const { forwarding } = flags.dialect;
  if (!forwarding) return;
  // This mode lists open paths, and a proxy exits when it is given both lists.
  if (mode === 'tls') plan.flags[forwarding.allowedPathsFlag] = undefined;
  plan.flags[forwarding.upstreamFlag] = upstream;
}

function planContainer(settings: EndpointSettings, container: ContainerJson, certDir?: string): ContainerPlan {
  const { mode, port, portName, path, isGuessed } = settings;
  const { dialect } = settings.flags;
  return {
    name: container.name,
    flags: flagValuesOf(settings, container, certDir),
    booleanFlag: dialect.flags.secure,
    port: { name: portName, containerPort: port },
    mounts: [],
    spareMounts: [],
    statement: statementOf(dialect, { container: container.name, path, port, mode, certDir, isGuessed }),
  };
}

function flagValuesOf(settings: EndpointSettings, container: ContainerJson, certDir?: string): FlagValues {
  const { mode, port, path, host } = settings;
  const { flags: names, configFile, openPaths } = settings.flags.dialect;
  const values: FlagValues = {};
  const set = (name: string | undefined, value: string | undefined) => {
    if (name) values[name] = value;
  };
  set(names.address, joinHostPort(host, port));
  set(names.host, host || '0.0.0.0');
  set(names.port, String(port));
  set(names.secure, String(mode !== 'plain'));
  if (configFile?.template) {
    set(names.config, configFile.template.mountPath);
    set(configFile.overridingFlag, undefined);
  }
  if (certDir) {
    set(names.certDir, certDir);
    set(names.certFile, `${certDir}/tls.crt`);
    set(names.keyFile, `${certDir}/tls.key`);
    set(names.certName, undefined);
    set(names.keyName, undefined);
  }
  if (mode === 'tls') {
    // The flag replaces the program's defaults, and probes may rely on the paths that are open already.
    const open = listValues(flagsOf(container), names.openPaths);
    set(names.openPaths, unique([...(openPaths?.defaults ?? []), ...open, path]).join(','));
  }
  return values;
}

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
