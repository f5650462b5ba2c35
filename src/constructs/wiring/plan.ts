/** What a description means for the pods, worked out from the dialect's profile. */
import { joinHostPort } from '../../kube/address';
import { COMPONENT_OPEN_PATHS, DIALECTS, KUEUE, type Statement } from '../../profiles/dialects';
import type { FlagValues } from './command-line';
import type { MountJson, PortJson, VolumeJson } from './pod-json';
import type { Settings } from './settings';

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
export function planOf(settings: Settings, container: string, secretName?: string): Plan {
  const { flags, portName, path, host } = settings;
  const { proxy } = flags;
  const certDir = secretName && certDirOf(settings);
  const volumes = secretName ? [{ name: `${portName}-certs`, secret: { secretName } }] : [];
  const mounts = certDir ? [{ name: `${portName}-certs`, mountPath: certDir, readOnly: true }] : [];
  const plan = { volumes, podAnnotations: {}, portName, certDir };
  if (!proxy) return { ...plan, containers: [{ ...serve(settings, container, certDir), mounts }] };

  const { upstream, upstreamPort: port, image } = proxy;
  const behind = serve({ flags: upstream._spec, mode: 'plain', port, portName, path, host }, container);
  const front = serve({ ...settings, host: '' }, proxy.containerName, certDir);
  front.flags.upstream = `http://${joinHostPort(host, port)}/`;
  return {
    ...plan,
    containers: [
      { ...behind, port: { containerPort: port } },
      { ...front, mounts, image },
    ],
  };
}

function certDirOf({ flags: { dialect, certMountPath }, portName }: Settings): string {
  if (dialect === DIALECTS.kueue) return KUEUE.certDir;
  if (dialect === DIALECTS.kubebuilder) return KUBEBUILDER_CERT_DIR;
  return certMountPath ?? dialect.defaultCertDir ?? `/etc/${portName}-certs`;
}

function serve(settings: Settings, container: string, certDir?: string): ContainerPlan {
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
    set(names.openPaths, [...(dialect === DIALECTS['kube-component'] ? COMPONENT_OPEN_PATHS : []), path].join(','));
  }

  const statement: Statement = {
    dialect: dialect.name,
    container,
    ...((path !== '/metrics' || !dialect.parser) && { path }),
    ...(!dialect.parser && { flags: dialect === DIALECTS.none ? undefined : names, port, mode, certDir }),
  };
  const declared = { name: portName, containerPort: port };
  return { name: container, flags, booleanFlag: names.secure, port: declared, mounts: [], statement };
}
