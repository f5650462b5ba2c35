/** What a description means for the pods, worked out from the dialect's profile. */

import { joinHostPort } from '../../kube/address';
import { listValues } from '../../kube/flags';
import {
  COMPONENT_CERT_DIR_FLAG,
  COMPONENT_OPEN_PATHS,
  DIALECTS,
  KUEUE,
  type Statement,
} from '../../programs/dialects';
import { unique } from '../../util/collections';
import type { Settings } from '../endpoints/settings';
import { type FlagValues, flagsOf, flagValue } from './command-line';
import {
  type ContainerJson,
  type MountJson,
  type PortJson,
  serverOf,
  type TemplateJson,
  type VolumeJson,
} from './pod-json';

/** A volume that the program needs in order to start. It is added only where the container has none of its own. */
export interface SpareMount {
  readonly mountPath: string;
  readonly volume: VolumeJson;
}

/** The pods as they were given, and the controller among their containers. */
export interface Given {
  readonly template: TemplateJson;
  readonly container: ContainerJson;
  readonly isAdopted: boolean;
}

export interface ContainerPlan {
  readonly name: string;
  readonly flags: FlagValues;
  /** Set once the container itself has been given them. */
  hasFlags?: boolean;
  /** Which of its flags takes no separate value. */
  readonly booleanFlag?: string;
  /** The port that it listens on. Only one that is scraped has a name, and is declared. */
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

const KUBEBUILDER_CERT_DIR = '/tmp/k8s-metrics-server/metrics-certs';

/** `secretName` holds the certificate, if TLS is verified. */
export function planOf(settings: Settings, given: Given, secretName?: string): Plan {
  const { template, container } = given;
  const { flags, portName, path, host } = settings;
  const { proxy } = flags;
  const certDir = secretName && certDirOf(settings);
  const volumes = secretName ? [{ name: `${portName}-certs`, secret: { secretName } }] : [];
  const mounts = certDir ? [{ name: `${portName}-certs`, mountPath: certDir, readOnly: true }] : [];
  const plan = { volumes, podAnnotations: {}, portName, certDir };
  if (!proxy) {
    const main = { ...serve(settings, container, certDir), mounts };
    if (!certDir && writesOwnPair(settings, given)) addPairDirectory(main, portName);
    return { ...plan, containers: [main] };
  }

  const { upstream, upstreamPort: port, image } = proxy;
  const behind = serve({ flags: upstream, mode: 'plain', port, portName, path, host }, container);
  const front = serve(
    { ...settings, host: '' },
    serverOf(template, container, proxy) ?? { name: proxy.containerName },
    certDir,
  );
  // The proxy exits when it is given both lists.
  if (settings.mode === 'tls') front.flags['allow-paths'] = undefined;
  front.flags.upstream = `http://${joinHostPort(host, port)}/`;
  return {
    ...plan,
    containers: [
      { ...behind, port: { containerPort: port } },
      { ...front, mounts, image },
    ],
  };
}

/** Whether a component with no certificate may try to write the one that it signs to a read-only root. */
function writesOwnPair({ flags: { dialect } }: Settings, { container, isAdopted }: Given): boolean {
  if (dialect !== DIALECTS['kube-component']) return false;
  if (isAdopted && !container.securityContext?.readOnlyRootFilesystem) return false;
  return [COMPONENT_CERT_DIR_FLAG, dialect.flags.certFile].every((flag) => flagValue(container, flag) === undefined);
}

function addPairDirectory({ flags, spareMounts }: ContainerPlan, portName: string): void {
  const name = `${portName}-self-signed`;
  const mountPath = `/var/run/${name}`;
  flags[COMPONENT_CERT_DIR_FLAG] = mountPath;
  spareMounts.push({ mountPath, volume: { name, emptyDir: {} } });
}

function certDirOf({ flags: { dialect, certMountPath }, portName }: Settings): string {
  if (dialect === DIALECTS.kueue) return KUEUE.certDir;
  if (dialect === DIALECTS.kubebuilder) return KUBEBUILDER_CERT_DIR;
  return certMountPath ?? dialect.defaultCertDir ?? `/etc/${portName}-certs`;
}

function serve(settings: Settings, container: ContainerJson, certDir?: string): ContainerPlan {
  const { mode, port, portName, path, host } = settings;
  const { dialect } = settings.flags;
  const names = dialect.flags;
  const flags: FlagValues = {};
  const set = (name: string | undefined, value: string | undefined) => {
    if (name) flags[name] = value;
  };
  set(names.address, joinHostPort(host, port));
  set(names.host, host || '0.0.0.0');
  set(names.port, String(port));
  set(names.secure, String(mode !== 'plain'));
  set(names.config, KUEUE.configPath);
  // Kueue exits on this flag, and its relatives let it override the file.
  if (names.config) set(DIALECTS.kubebuilder.flags.address, undefined);
  if (certDir) {
    set(names.certDir, certDir);
    set(names.certFile, `${certDir}/tls.crt`);
    set(names.keyFile, `${certDir}/tls.key`);
    set(names.certName, undefined);
    set(names.keyName, undefined);
  }
  if (mode === 'tls') {
    // The flag replaces the program's defaults, and probes may rely on the paths that are open already.
    const usual = dialect === DIALECTS['kube-component'] ? COMPONENT_OPEN_PATHS : [];
    const open = listValues(flagsOf(container), names.openPaths);
    set(names.openPaths, unique([...usual, ...open, path]).join(','));
  }

  const statement: Statement = {
    dialect: dialect.name,
    container: container.name,
    ...(settings.isGuessed && { guessed: true }),
    ...((path !== '/metrics' || !dialect.parser) && { path }),
    ...(!dialect.parser && { flags: dialect === DIALECTS.none ? undefined : names, port, mode, certDir }),
  };
  const declared = { name: portName, containerPort: port };
  return {
    name: container.name,
    flags,
    booleanFlag: names.secure,
    port: declared,
    mounts: [],
    spareMounts: [],
    statement,
  };
}
