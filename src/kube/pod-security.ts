/** The Pod Security Standards, as the API server enforces them. The source is kubernetes/pod-security-admission, policy/. */

import { gather, own } from '../util/collections';
import { type Path, valueAt } from '../util/path';
import type { Labels } from './core-shapes';

/** What a level asks of one field. */
interface Control {
  /** A path with dots, in which `*` stands for each item of a list. */
  readonly field: string;
  readonly demand: string;
  /** Called only for a field that is set. `minor` is the version of the standards. */
  allows(value: unknown, minor: number): boolean;
  /** The minor version of the standards that added the control. */
  readonly since?: number;
  /** Whether a container must set the field, unless it inherits it from the pod. */
  readonly isRequired?: boolean;
  readonly isLinuxOnly?: boolean;
  /** Whether Kubernetes 1.35 and later waive it for a pod in a user namespace. */
  readonly isForHostUsers?: boolean;
}

const unset = (field: string, more?: Partial<Control>): Control => ({
  field,
  demand: 'must not be set',
  allows: (value) => !value,
  ...more,
});

function among(field: string, values: readonly unknown[], more?: Partial<Control>): Control {
  return { field, demand: `must be ${values.join(' or ')}`, allows: (value) => values.includes(value), ...more };
}

/** A control for a list of values that grew over time. `versions` has the minor version that added each value. */
function listed(field: string, demand: string, versions: Record<string, number>): Control {
  return { field, demand, allows: (value, minor) => !value || (own(versions, String(value)) ?? Number.NaN) <= minor };
}

const PROFILES = ['RuntimeDefault', 'Localhost'];
const DEFAULT_CAPABILITIES =
  /^(AUDIT_WRITE|CHOWN|DAC_OVERRIDE|FOWNER|FSETID|KILL|MKNOD|NET_BIND_SERVICE|SET(FCAP|GID|PCAP|UID)|SYS_CHROOT)$/;
const SAFE_VOLUME_FIELDS =
  /^(name|configMap|csi|downwardAPI|emptyDir|ephemeral|image|persistentVolumeClaim|projected|secret)$/;
const HANDLERS = ['livenessProbe', 'readinessProbe', 'startupProbe', 'lifecycle.postStart', 'lifecycle.preStop'];
const SELINUX_TYPES = { container_t: 0, container_init_t: 0, container_kvm_t: 0, container_engine_t: 31 };
const SAFE_SYSCTLS = {
  'kernel.shm_rmid_forced': 0,
  'net.ipv4.ip_local_port_range': 0,
  'net.ipv4.ip_unprivileged_port_start': 0,
  'net.ipv4.ping_group_range': 0,
  'net.ipv4.tcp_syncookies': 0,
  'net.ipv4.ip_local_reserved_ports': 27,
  'net.ipv4.tcp_fin_timeout': 29,
  'net.ipv4.tcp_keepalive_intvl': 29,
  'net.ipv4.tcp_keepalive_probes': 29,
  'net.ipv4.tcp_keepalive_time': 29,
  'net.ipv4.tcp_rmem': 32,
  'net.ipv4.tcp_wmem': 32,
};

/** Each control is tried on the pod's spec and on each container. A field that only one of them has is absent from the other. */
const BASELINE: readonly Control[] = [
  ...['hostNetwork', 'hostPID', 'hostIPC', 'volumes.*.hostPath', 'ports.*.hostPort'].map((field) => unset(field)),
  ...['privileged', 'windowsOptions.hostProcess', 'seLinuxOptions.user', 'seLinuxOptions.role'].map((field) =>
    unset(`securityContext.${field}`),
  ),
  ...HANDLERS.flatMap((handler) =>
    ['httpGet', 'tcpSocket'].map((kind) => unset(`${handler}.${kind}.host`, { since: 34 })),
  ),
  listed('securityContext.seLinuxOptions.type', 'must be a container type such as container_t', SELINUX_TYPES),
  listed('securityContext.sysctls.*.name', 'must be a safe sysctl', SAFE_SYSCTLS),
  among('securityContext.procMount', ['Default'], { isForHostUsers: true }),
  among('securityContext.appArmorProfile.type', PROFILES),
  among('securityContext.seccompProfile.type', PROFILES, { since: 19 }),
  {
    field: 'securityContext.capabilities.add.*',
    demand: 'must be a default capability',
    allows: (value) => DEFAULT_CAPABILITIES.test(String(value)),
  },
];

const RESTRICTED: readonly Control[] = [
  ...BASELINE,
  among('securityContext.allowPrivilegeEscalation', [false], { since: 8, isRequired: true, isLinuxOnly: true }),
  among('securityContext.runAsNonRoot', [true], { isRequired: true, isForHostUsers: true }),
  among('securityContext.seccompProfile.type', PROFILES, { since: 19, isRequired: true, isLinuxOnly: true }),
  among('securityContext.capabilities.add.*', ['NET_BIND_SERVICE'], { since: 22, isLinuxOnly: true }),
  {
    field: 'securityContext.capabilities.drop',
    demand: 'must list ALL',
    allows: (value) => Array.isArray(value) && value.includes('ALL'),
    since: 22,
    isRequired: true,
    isLinuxOnly: true,
  },
  {
    field: 'securityContext.runAsUser',
    demand: 'must not be 0',
    allows: (value) => value !== 0,
    since: 23,
    isForHostUsers: true,
  },
  {
    field: 'volumes.*',
    demand: 'must be of an allowed type such as emptyDir or persistentVolumeClaim',
    allows: (volume) =>
      Object.entries(volume as object).every(([key, value]) => value === null || SAFE_VOLUME_FIELDS.test(key)),
  },
];

export const LEVELS: Readonly<Record<string, readonly Control[]>> = {
  privileged: [],
  baseline: BASELINE,
  restricted: RESTRICTED,
};

/** A field of a pod that a level does not allow. */
export interface Violation {
  /** The path from the pod's spec to the container, which is empty for a field of the pod itself. */
  readonly owner: Path;
  /** The path from there to the field. */
  readonly path: Path;
  readonly value: unknown;
  readonly demand: string;
  /** Whether some supported release of Kubernetes allows the field. */
  readonly dependsOnRelease: boolean;
}

/** `spec` is a pod's spec as it was given, and `minor` is infinite for the latest version of the standards. */
export function violationsOf(spec: unknown, controls: readonly Control[], minor: number): Violation[] {
  const isWindows = minor >= 25 && valueAt(spec, ['os', 'name']) === 'windows';
  const hasOwnUsers = valueAt(spec, ['hostUsers']) === false;
  const inForce = controls.filter(({ since = 0, isLinuxOnly }) => since <= minor && !(isLinuxOnly && isWindows));
  const owners = [[], ...pathsIn(spec, 'containers.*'), ...pathsIn(spec, 'initContainers.*')];
  return gather(owners, (owner) =>
    gather(inForce, ({ field, demand, allows, isRequired, isForHostUsers, since = 0 }) =>
      gather(pathsIn(valueAt(spec, owner), field), (path) => {
        const value = valueAt(spec, [...owner, ...path]);
        const isMissing = isRequired && owner.length > 0 && valueAt(spec, path) == null;
        if (value == null ? !isMissing : allows(value, minor)) return undefined;
        const dependsOnRelease = since >= 34 || (hasOwnUsers && !!isForHostUsers);
        return [{ owner, path, value, demand, dependsOnRelease }];
      }),
    ),
  );
}

/** An annotation is the older way to choose a container's AppArmor profile. */
export function annotationViolations(annotations: Labels): Violation[] {
  const demand = 'must not be unconfined';
  return Object.entries(annotations)
    .filter(([key]) => key.startsWith('container.apparmor.security.beta.kubernetes.io/'))
    .filter(([, value]) => value === 'unconfined')
    .map(([key, value]) => ({ owner: [], path: [key], value, demand, dependsOnRelease: false }));
}

function pathsIn(root: unknown, field: string): Path[] {
  const step = (paths: Path[], key: string) =>
    gather(paths, (path): Path[] => {
      if (key !== '*') return [[...path, key]];
      const list = valueAt(root, path);
      return Array.isArray(list) ? list.map((_, i) => [...path, i]) : [];
    });
  return field.split('.').reduce(step, [[]]);
}
