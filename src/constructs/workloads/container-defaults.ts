/** What the containers that we add get: modest requests, and the restricted Pod Security Standard. */

import { Size } from 'cdk8s';
import { Capability, type ContainerProps, Cpu, ImagePullPolicy, SeccompProfileType } from 'cdk8s-plus-28';
import { extended } from '../../util/collections';

const CPU_MILLIS = 10;
const MEMORY_MEBIBYTES = 64;
const DROPPED_CAPABILITY = Capability.ALL;
const SECCOMP_TYPE = SeccompProfileType.RUNTIME_DEFAULT;

/** For a container of cdk8s-plus, whose own defaults suit a web server but already cover the rest of the standard. */
export function withContainerDefaults(props: ContainerProps): ContainerProps {
  const { capabilities, seccompProfile = { type: SECCOMP_TYPE } } = props.securityContext ?? {};
  return extended(props, {
    imagePullPolicy: props.imagePullPolicy ?? ImagePullPolicy.IF_NOT_PRESENT,
    resources: props.resources ?? {
      cpu: { request: Cpu.millis(CPU_MILLIS) },
      memory: { request: Size.mebibytes(MEMORY_MEBIBYTES) },
    },
    securityContext: extended(props.securityContext, {
      capabilities: extended(capabilities, { drop: capabilities?.drop ?? [DROPPED_CAPABILITY] }),
      seccompProfile,
    }),
    // cdk8s-plus would push later mounts onto the caller's array.
    volumeMounts: [...(props.volumeMounts ?? [])],
  });
}

/** For a container that goes straight into a rendered pod. */
export function renderedContainerDefaults() {
  return {
    resources: { requests: { cpu: `${CPU_MILLIS}m`, memory: `${MEMORY_MEBIBYTES}Mi` } },
    securityContext: {
      allowPrivilegeEscalation: false,
      capabilities: { drop: [DROPPED_CAPABILITY] },
      readOnlyRootFilesystem: true,
      runAsNonRoot: true,
      seccompProfile: { type: SECCOMP_TYPE },
    },
  };
}
