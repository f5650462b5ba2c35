/** The changes to a pod template that make it serve one endpoint. */

import { joinHostPort } from '../../kube/address';
import { listValues } from '../../kube/flags';
import { type Statement, statementOf } from '../../programs/statements';
import { extended, unique } from '../../util/collections';
import type { EndpointSettings } from '../endpoints/endpoint-settings';
import {
  type ContainerJson,
  type MountJson,
  type PortJson,
  serverOf,
  type TemplateJson,
  type VolumeJson,
} from '../objects/rendered-shapes';
import { type FlagValues, flagsOf, flagValue } from './command-line';

/** A volume that the program needs in order to start. It is added only where the container has none of its own. */
export interface SpareMount {
  readonly mountPath: string;
  readonly volume: VolumeJson;
}

/** The pods before the endpoint is added. */
export interface UnwiredPods {
  readonly template: TemplateJson;
  /** The container whose metrics are to be served. */
  readonly container: ContainerJson;
  readonly isAdopted: boolean;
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

/** `secretName` holds the certificate, if TLS is verified. */
export function planOf(settings: EndpointSettings, pods: UnwiredPods, secretName?: string): Plan {
  const { template, container } = pods;
  const { flags, portName, path, host } = settings;
  const { proxy } = flags;
  const certDir = secretName && certDirOf(settings);
  const volumes = secretName ? [{ name: `${portName}-certs`, secret: { secretName } }] : [];
  const mounts = certDir ? [{ name: `${portName}-certs`, mountPath: certDir, readOnly: true }] : [];
  const plan = { volumes, podAnnotations: {}, portName, certDir };
  if (!proxy) {
    const main = extended(planContainer(settings, container, certDir), { mounts });
    if (!certDir) addKeyPairDirectory(main, settings, pods);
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

function certDirOf({ flags: { program, certMountPath }, portName }: EndpointSettings): string {
  return certMountPath ?? program.certMountPath ?? program.defaultCertDir ?? `/etc/${portName}-certs`;
}

/** A program that signs its own certificate needs a directory to write it to, if its root filesystem is read-only. */
function addKeyPairDirectory(plan: ContainerPlan, settings: EndpointSettings, pods: UnwiredPods): void {
  const { writesKeyPair, flags } = settings.flags.program;
  const { container, isAdopted } = pods;
  if (!writesKeyPair || (isAdopted && !container.securityContext?.readOnlyRootFilesystem)) return;
  if ([writesKeyPair.flag, flags.certFile].some((flag) => flagValue(container, flag) !== undefined)) return;
  const name = `${settings.portName}-self-signed`;
  const mountPath = `/var/run/${name}`;
  plan.flags[writesKeyPair.flag] = mountPath;
  plan.spareMounts.push({ mountPath, volume: { name, emptyDir: {} } });
}

function addForwarding(plan: ContainerPlan, { flags, mode }: EndpointSettings, upstream: string): void {
  const { forwarding } = flags.program;
  if (!forwarding) return;
  // This mode lists open paths, and a proxy exits when it is given both lists.
  if (mode === 'tls') plan.flags[forwarding.allowedPathsFlag] = undefined;
  plan.flags[forwarding.upstreamFlag] = upstream;
}

function planContainer(settings: EndpointSettings, container: ContainerJson, certDir?: string): ContainerPlan {
  const { mode, port, portName, path, isGuessed } = settings;
  const { program } = settings.flags;
  return {
    name: container.name,
    flags: flagValuesOf(settings, container, certDir),
    booleanFlag: program.flags.secure,
    port: { name: portName, containerPort: port },
    mounts: [],
    spareMounts: [],
    statement: statementOf(program, { container: container.name, path, port, mode, certDir, isGuessed }),
  };
}

function flagValuesOf(settings: EndpointSettings, container: ContainerJson, certDir?: string): FlagValues {
  const { mode, port, path, host } = settings;
  const { flags: names, configFile, openPaths } = settings.flags.program;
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
