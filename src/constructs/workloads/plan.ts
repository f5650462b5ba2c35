/** Plans the changes to a pod template that make it serve one endpoint, and applies them. */

import { posix } from 'node:path';
import { Yaml } from 'cdk8s';
import type { Construct } from 'constructs';
import { isTcp, joinHostPort } from '../../kube/address';
import type { Volume } from '../../kube/core-shapes';
import { listValues } from '../../kube/flags';
import { deriveName, digest } from '../../kube/names';
import { ANNOTATIONS } from '../../kube/own-keys';
import { type Config, configValue, mergeConfig, withConfigValue } from '../../programs/config-files';
import type { ConfigFormat, ConfigTemplate, ServerPair, StartUpNeeds, WebhookPair } from '../../programs/dialect';
import { type Statement, statementOf } from '../../programs/statements';
import { compact, extended, unique } from '../../util/collections';
import { secretNameOf } from '../endpoints/certificate';
import type { EndpointSettings } from '../endpoints/endpoint-options';
import type { FlagsSpec } from '../endpoints/metrics-flags';
import { addToMetadata } from '../objects/app-object';
import { emit } from '../objects/emit';
import type { ContainerJson, PodJson, PortJson, TemplateJson } from '../objects/rendered-shapes';
import { misuse, show } from '../props/checks';
import { type FlagValues, flagsOf, flagValue, setFlags } from './command-line';
import { renderedContainerDefaults } from './controller-container';

/** An endpoint to set up, and the pods as they are without it. */
export interface EndpointRequest {
  /** The stem of derived names. */
  readonly name: string;
  readonly settings: EndpointSettings;
  readonly pod: PodJson;
  /** The container whose metrics are to be served. */
  readonly container: ContainerJson;
  readonly healthPort?: number;
  /** Set for an adopted workload: the config file that it read before, and the port that its metrics leave. */
  readonly adopted?: { readonly config?: Config; readonly formerPort?: number };
}

interface Mount {
  readonly volume: Volume;
  readonly mountPath: string;
  readonly subPath?: string;
}

/** What one endpoint changes in one container. */
export interface Plan {
  /** The container's name. */
  readonly name: string;
  /** Set for a sidecar, which is added if it is not there. */
  readonly image?: string;
  readonly flags: FlagValues;
  /** Set once a cdk8s-plus container has been given `flags`, so that rendering leaves its command line alone. */
  hasFlags?: boolean;
  /** Which of `flags` takes no separate value. */
  readonly booleanFlag?: string;
  /** The port that the container listens on. Behind a proxy it is not scraped, so it has no name and is not declared. */
  readonly port: PortJson;
  readonly portName: string;
  readonly mounts: Mount[];
  /** Volumes that the program needs in order to start. Each is added only where the container has none of its own. */
  readonly spareMounts: Mount[];
  readonly podAnnotations: Record<string, string>;
  readonly statement: Statement;
}

/** The plan for the controller, and then that for any proxy in front of it. */
export function plansFor(request: EndpointRequest): [Plan, ...Plan[]] {
  const { name, settings, pod, container } = request;
  const { flags, portName, path, host } = settings;
  if (!flags.proxy) return [withKeyPairDirectory(planContainer(name, settings, container), request)];

  const { upstream, upstreamPort: port, containerName } = flags.proxy;
  const behind = planContainer(name, { flags: upstream, mode: 'plain', port, portName, path, host }, container);
  const front = planContainer(name, settings, serverOf(pod, container, flags) ?? { name: containerName });
  return [{ ...behind, port: { containerPort: port } }, front];
}

/** The container that answers scrapes: the controller, or the proxy in front of it if the pods have that yet. */
export function serverOf(pod: PodJson, controller: ContainerJson, { proxy }: FlagsSpec): ContainerJson | undefined {
  return proxy ? pod.containers.find(({ name }) => name === proxy.containerName) : controller;
}

export function certDirOf({ flags: { dialect, certMountPath }, portName, tls }: EndpointSettings): string | undefined {
  return tls && (certMountPath ?? dialect.certMountPath ?? dialect.defaultCertDir ?? `/etc/${portName}-certs`);
}

function planContainer(stem: string, settings: EndpointSettings, container: ContainerJson): Plan {
  const { flags, mode, port, portName, path, tls, isGuessed } = settings;
  const certDir = certDirOf(settings);
  const volume = tls && { name: `${portName}-certs`, secret: { secretName: secretNameOf(tls, stem) } };
  return {
    name: container.name,
    image: flags.proxy?.image,
    flags: flagValuesOf(settings, container, certDir),
    booleanFlag: flags.dialect.flags.secure,
    port: { name: portName, containerPort: port },
    portName,
    mounts: volume && certDir ? [{ volume, mountPath: certDir }] : [],
    spareMounts: [],
    podAnnotations: {},
    statement: statementOf(flags.dialect, { container: container.name, path, port, mode, certDir, isGuessed }),
  };
}

function flagValuesOf(settings: EndpointSettings, container: ContainerJson, certDir?: string): FlagValues {
  const { flags, mode, port, path } = settings;
  const { flags: names, configFile, openPaths, forwarding } = flags.dialect;
  const host = flags.proxy ? '' : settings.host;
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
    // A proxy exits when it is given both lists of paths.
    set(forwarding?.allowedPathsFlag, undefined);
  }
  if (flags.proxy) set(forwarding?.upstreamFlag, `http://${joinHostPort(settings.host, flags.proxy.upstreamPort)}/`);
  return values;
}

/** A program that signs its own certificate needs a directory to write it to, if its root filesystem is read-only. */
function withKeyPairDirectory(plan: Plan, { settings, container, adopted }: EndpointRequest): Plan {
  const { writesKeyPair, flags } = settings.flags.dialect;
  if (settings.tls || !writesKeyPair || (adopted && !container.securityContext?.readOnlyRootFilesystem)) return plan;
  if ([writesKeyPair.flag, flags.certFile].some((flag) => flagValue(container, flag) !== undefined)) return plan;
  const name = `${settings.portName}-self-signed`;
  const mountPath = `/var/run/${name}`;
  const spareMounts = [{ volume: { name, emptyDir: {} }, mountPath }];
  return { ...plan, flags: { ...plan.flags, [writesKeyPair.flag]: mountPath }, spareMounts };
}

/** Writes a plan into a freshly rendered pod template. What is already there as planned stays as it is. */
export function applyPlan(template: TemplateJson, plan: Plan): void {
  const { name, image, flags } = plan;
  const pod = template.spec;
  const existing = pod.containers.find((one) => one.name === name);
  // A controller is missing only if an escape hatch has removed it, and the checker reports what follows from that.
  const container: ContainerJson = existing ?? { name, ...renderedContainerDefaults() };
  if (image && !existing) pod.containers.push(container);
  if (image) container.image = image;
  if (!plan.hasFlags && Object.keys(flags).length)
    Object.assign(container, setFlags(container, flags, plan.booleanFlag));
  for (const mount of plan.mounts)
    addMount(pod, container, mount, (path) => path.replace(/\/$/, '') === mount.mountPath);
  declarePort(container, plan);
  if (existing) for (const mount of plan.spareMounts) addSpareMount(pod, container, mount);
  addToMetadata(template, 'annotations', plan.podAnnotations);
}

function declarePort(container: ContainerJson, { port, portName }: Plan): void {
  const isSame = (one: PortJson) => one.name === portName || (one.containerPort === port.containerPort && isTcp(one));
  if (port.name) container.ports = upsert(container.ports, extended(container.ports?.find(isSame), port), isSame);
  // Behind a proxy, the port's name moves to the sidecar.
  else if (container.ports) container.ports = container.ports.filter(({ name }) => name !== portName);
}

/** The container's own mount stays, unless a Secret is needed there and the mount is an emptyDir that nothing fills. */
function addSpareMount(pod: PodJson, container: ContainerJson, mount: Mount): void {
  const isThere = (path: string) => `${path}/`.startsWith(`${mount.mountPath}/`);
  const own = container.volumeMounts?.find(({ mountPath }) => isThere(mountPath));
  const isEmpty = pod.volumes?.some(({ name, emptyDir }) => name === own?.name && emptyDir);
  if (!own || (isEmpty && mount.volume.secret && !pod.initContainers?.length)) addMount(pod, container, mount, isThere);
}

function addMount(pod: PodJson, container: ContainerJson, mount: Mount, replaces: (path: string) => boolean): void {
  const { volume, mountPath, subPath } = mount;
  const json = compact({ name: volume.name, mountPath, subPath, readOnly: !volume.emptyDir || undefined });
  container.volumeMounts = upsert(container.volumeMounts, json, (one) => replaces(one.mountPath));
  pod.volumes = upsert(pod.volumes, structuredClone(volume), ({ name }) => name === volume.name);
}

/** A copy of the list in which `item` replaces all that match, or is added at the end if none does. */
function upsert<T>(list: readonly T[] | undefined, item: T, matches: (other: T) => boolean): T[] {
  const others = list?.filter((one) => !matches(one)) ?? [];
  const at = list?.findIndex(matches) ?? -1;
  return others.toSpliced(at < 0 ? others.length : at, 0, item);
}

/** For a program that takes its settings from a file that we write, makes the ConfigMap and adds it to the plan. */
export function addConfigMap(scope: Construct, plan: Plan, request: EndpointRequest, namespace?: string): void {
  const format = request.settings.flags.dialect.configFile;
  if (!format?.template) return;
  const config = configOf(scope, format, format.template, request);
  const text = Yaml.stringify(config);
  const { mountPath, volumeName } = format.template;
  const subPath = posix.basename(mountPath);
  const name = deriveName(request.name, '-config');
  const data = { [subPath]: text };
  emit(scope, 'Config', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace }, data });
  plan.mounts.push({ volume: { name: volumeName, configMap: { name } }, mountPath, subPath });
  plan.podAnnotations[ANNOTATIONS.configHash] = digest(text).slice(0, 16);
  addKeyPairs(plan, format.startUpNeeds?.(config, (flag) => flagValue(request.container, flag)) ?? {}, request);
}

/** Lays the user's settings over the file of an adopted workload, and the endpoint's over both. */
function configOf(scope: Construct, format: ConfigFormat, template: ConfigTemplate, request: EndpointRequest): Config {
  const { settings, adopted, healthPort } = request;
  const { header, title } = template;
  const given = settings.flags.config ?? {};
  let config = mergeConfig(mergeConfig(header, adopted?.config ?? {}), given);
  if (!String(config.apiVersion).startsWith(format.ownApiVersionPrefix ?? header.apiVersion)) {
    throw misuse(
      scope,
      `config.apiVersion ${show(config.apiVersion)} is not an API version of ${title}; use ${header.apiVersion}`,
    );
  }
  const setFromProp = (prop: string, key: string, value: string) => {
    const stated = configValue(given, key);
    if (stated !== undefined && stated !== value) {
      throw misuse(scope, `config.${key} is ${show(stated)}, but ${prop} gives ${value}; remove it from config`);
    }
    config = withConfigValue(config, key, value);
  };
  setFromProp('metrics', format.addressKey, joinHostPort(settings.host, settings.port));
  if (healthPort) setFromProp('healthProbes', template.healthKey, `:${healthPort}`);

  const refusal = template.refusal(given, !!settings.tls);
  if (refusal) throw misuse(scope, refusal);
  return template.complete(config, given, !!settings.tls);
}

function addKeyPairs(plan: Plan, { webhookPair, serverPair }: StartUpNeeds, request: EndpointRequest): void {
  const { tls } = request.settings;
  const mount = ({ directory, volumeName }: WebhookPair | ServerPair, source: Volume) =>
    plan.spareMounts.push({ volume: { name: volumeName, ...source }, mountPath: directory });
  // The program fills this Secret once it runs, so the pod must be able to start without it.
  if (webhookPair?.isManaged) mount(webhookPair, { secret: { secretName: webhookPair.secretName, optional: true } });
  if (serverPair?.isManaged) mount(serverPair, { emptyDir: {} });
  // A server that does not generate its own key pair gets the metrics certificate, so that it can start.
  else if (serverPair && tls) mount(serverPair, { secret: { secretName: secretNameOf(tls, request.name) } });
}
