/** The containers of a `ControllerDeployment`: checks of their props, their defaults and their health probes. */

import { Duration, Size } from 'cdk8s';
import {
  Capability,
  ConnectionScheme,
  type ContainerProps,
  Cpu,
  ImagePullPolicy,
  Probe,
  SeccompProfileType,
} from 'cdk8s-plus-28';
import type { IConstruct } from 'constructs';
import { PORT_NAME } from '../../kube/names';
import { extended } from '../../util/collections';
import { type EndpointSettings, URL_PATH } from '../endpoints/endpoint-options';
import type { ContainerJson } from '../objects/rendered-shapes';
import { checkList, checkName, checkObject, checkPort, misuse } from '../props/checks';
import { checkKeys } from '../props/option-keys';
import { flagsOf } from './command-line';

/**
 * Liveness and readiness probes for a controller.
 *
 * The flag or config key for their address is set too, if the program that `metrics.flags` names has one.
 */
export interface HealthProbeOptions {
  /**
   * The port on which the program answers the probes.
   *
   * @default - 8081; for `MetricsFlags.kubeComponent()`, the metrics port
   */
  readonly port?: number;

  /**
   * The path of the liveness probe.
   *
   * @default '/healthz'
   */
  readonly livenessPath?: string;

  /**
   * The path of the readiness probe.
   *
   * @default - `/readyz`; for `MetricsFlags.karmada()`, whose programs lack that path, `/healthz`
   */
  readonly readinessPath?: string;
}

export function checkContainer(where: IConstruct, props: ContainerProps): void {
  if (!props?.image) throw misuse(where, 'a container has no image; set its image');
  for (const key of ['command', 'args'] as const) checkList(where, `container ${key}`, props[key], 'strings');
  for (const key of ['ports', 'volumeMounts'] as const) checkList(where, `container ${key}`, props[key], 'objects');
}

/** The parts of a container that a plan may conflict with, as they will be rendered. */
export function containerJsonOf(name: string, props: ContainerProps): ContainerJson {
  const { command, args, portNumber } = props;
  const [ports, volumeMounts] = [props.ports ?? [], props.volumeMounts ?? []];
  const all = portNumber ? [{ number: portNumber }, ...ports] : ports;
  return {
    name,
    command,
    args,
    ports: all.map(({ number, name, protocol }) => ({ containerPort: number, name, protocol })),
    volumeMounts: volumeMounts.map(({ path, volume }) => ({ name: volume.name, mountPath: path })),
  };
}

/** The probes, their port, and the flags that tell the program to answer there. */
export function healthProbesOf(
  where: IConstruct,
  options: HealthProbeOptions,
  settings: EndpointSettings,
  container: ContainerJson,
) {
  checkObject(where, 'healthProbes', options);
  checkKeys(where, options, ['port', 'livenessPath', 'readinessPath'], 'healthProbes');
  const { proxy } = settings.flags;
  const { dialect } = proxy?.upstream ?? settings.flags;
  const { port = dialect.metricsServer === 'shared' ? settings.port : 8081 } = options;
  const { livenessPath = '/healthz', readinessPath = dialect.readinessPath ?? '/readyz' } = options;
  checkPort(where, 'healthProbes port', port);
  const flag = dialect.flags.health;
  const hasOwnServer = dialect.metricsServer === 'dedicated' || proxy;
  if (hasOwnServer && (port === settings.port || port === proxy?.upstreamPort)) {
    throw misuse(where, `port ${port} is given to both healthProbes and metrics; change one of them`);
  }
  if (flagsOf(container).some(({ name }) => name === flag)) {
    throw misuse(where, `--${flag} is given twice, in the container and by healthProbes; remove it from the container`);
  }
  const scheme = port === settings.port && settings.mode !== 'plain' ? ConnectionScheme.HTTPS : ConnectionScheme.HTTP;
  const probe = (what: string, path: string, delay: number, period: number) =>
    Probe.fromHttpGet(checkName(where, `healthProbes ${what}`, path, URL_PATH), {
      port,
      scheme,
      initialDelaySeconds: Duration.seconds(delay),
      periodSeconds: Duration.seconds(period),
    });
  return {
    port,
    flags: flag ? { [flag]: `:${port}` } : {},
    liveness: probe('livenessPath', livenessPath, 15, 20),
    readiness: probe('readinessPath', readinessPath, 5, 10),
  };
}

// The containers that we add get modest requests, and the restricted Pod Security Standard.
const CPU_MILLIS = 10;
const MEMORY_MEBIBYTES = 64;

/** Checks a container's props, and adds our defaults. The defaults of cdk8s-plus meet the rest of that standard. */
export function completeContainer(where: IConstruct, props: ContainerProps): ContainerProps {
  checkContainer(where, props);
  for (const { name, number } of props.ports ?? []) {
    checkPort(where, 'container port', number);
    if (name !== undefined) checkName(where, 'container port name', name, PORT_NAME);
  }
  const { capabilities, seccompProfile = { type: SeccompProfileType.RUNTIME_DEFAULT } } = props.securityContext ?? {};
  return extended(props, {
    imagePullPolicy: props.imagePullPolicy ?? ImagePullPolicy.IF_NOT_PRESENT,
    resources: props.resources ?? {
      cpu: { request: Cpu.millis(CPU_MILLIS) },
      memory: { request: Size.mebibytes(MEMORY_MEBIBYTES) },
    },
    securityContext: extended(props.securityContext, {
      capabilities: extended(capabilities, { drop: capabilities?.drop ?? [Capability.ALL] }),
      seccompProfile,
    }),
    // cdk8s-plus would push later mounts onto the caller's array.
    volumeMounts: [...(props.volumeMounts ?? [])],
  });
}

/** The defaults of `completeContainer`, for a container that goes straight into a rendered pod. */
export function renderedContainerDefaults() {
  return {
    resources: { requests: { cpu: `${CPU_MILLIS}m`, memory: `${MEMORY_MEBIBYTES}Mi` } },
    securityContext: {
      allowPrivilegeEscalation: false,
      capabilities: { drop: [Capability.ALL] },
      readOnlyRootFilesystem: true,
      runAsNonRoot: true,
      seccompProfile: { type: SeccompProfileType.RUNTIME_DEFAULT },
    },
  };
}
