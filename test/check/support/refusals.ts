/** Changes that the API server refuses or accepts. The end-to-end tests try each on a real API server. */
import { add, all, meta, mount, set, spec, workloadKind } from './changes';
import type { Change, Loose } from './setup';

const service = (fields: Loose) => spec('service', fields);
const port = (fields: Loose) => set('servicePort', fields);
const morePorts =
  (...ports: Loose[]): Change =>
  (s) =>
    s.service.spec.ports.push(...ports);
const containerPort =
  (fields: Loose): Change =>
  (s) =>
    Object.assign(s.container.ports[0], fields);
const pod = (fields: Loose) => set('pod', fields);
const sidecar =
  (fields: Loose): Change =>
  (s) =>
    s.pod.containers.push({ name: 'logs', image: 'logs', ...fields });
const init = (fields: Loose) => pod({ initContainers: [{ name: 'setup', image: 'setup', ...fields }] });
const podLabels =
  (labels: Loose): Change =>
  (s) =>
    Object.assign(s.template.metadata.labels, labels);
const selector = (value: Loose) => spec('workload', { selector: value });
const scratch = (path: string, options?: Loose) => mount(path, { emptyDir: {} }, options);
const exposed = service({ type: 'NodePort' });
const claims = (name: string) =>
  all(
    workloadKind('StatefulSet'),
    spec('workload', {
      volumeClaimTemplates: [
        { metadata: { name }, spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } } },
      ],
    }),
    set('container', { volumeMounts: [{ name: 'data', mountPath: '/data' }] }),
  );

const LABEL = "at most 63 letters, digits and inner '-', '_' or '.'";
const NAME = "at most 63 lower-case letters, digits and inner '-'";
const CONTAINER = 'spec.template.spec.containers[0]';
const NEEDS_TYPE = 'needs the type NodePort or LoadBalancer';

/** Each change to the Service or the workload, under the defect that it causes. */
export const REFUSED: Record<string, Change> = {
  'spec.type is clusterIP and must be one of ClusterIP, NodePort, LoadBalancer, ExternalName': service({
    type: 'clusterIP',
  }),
  'spec.clusterIP is None, which a Service of type NodePort cannot have': service({
    type: 'NodePort',
    clusterIP: 'None',
  }),
  'spec.clusterIP is None, which a Service of type LoadBalancer cannot have': service({
    type: 'LoadBalancer',
    clusterIP: 'None',
  }),
  'spec.clusterIP is None, which a Service of type ExternalName cannot have': service({
    type: 'ExternalName',
    externalName: 'example.com',
    clusterIP: 'None',
  }),
  'spec.clusterIP is none and must be None or an IP address': service({ clusterIP: 'none' }),
  [`spec.externalTrafficPolicy ${NEEDS_TYPE}`]: service({ externalTrafficPolicy: 'Cluster' }),
  'spec.externalTrafficPolicy is local and must be one of Cluster, Local': all(
    exposed,
    service({ externalTrafficPolicy: 'local' }),
  ),
  'spec.healthCheckNodePort needs the type LoadBalancer and the externalTrafficPolicy Local': service({
    type: 'LoadBalancer',
    healthCheckNodePort: 30100,
  }),
  'spec.loadBalancerSourceRanges needs the type LoadBalancer': service({ loadBalancerSourceRanges: ['10.0.0.0/8'] }),
  'spec.loadBalancerClass needs the type LoadBalancer': all(exposed, service({ loadBalancerClass: 'example.com/lb' })),
  'spec.allocateLoadBalancerNodePorts needs the type LoadBalancer': service({ allocateLoadBalancerNodePorts: false }),
  'spec.ports is required unless the Service is headless': service({ ports: [] }),
  'spec.ports[0].port must be between 1 and 65535': port({ port: 65536 }),
  'spec.ports[0].protocol is tcp and must be one of TCP, UDP, SCTP': port({ protocol: 'tcp' }),
  [`spec.ports[0].nodePort ${NEEDS_TYPE}`]: port({ nodePort: 30001 }),
  'spec.ports[1].port is 443/TCP, which an earlier port uses': morePorts({ name: 'again', port: 443, protocol: 'TCP' }),
  'spec.ports[1].nodePort is 30001/TCP, which an earlier port uses': all(
    exposed,
    port({ nodePort: 30001 }),
    morePorts({ name: 'web', port: 80, nodePort: 30001 }),
  ),
  [`spec.ports[1].name must be ${NAME}`]: morePorts({ name: 'Web', port: 80 }),
  [`spec.selector.build must be ${LABEL}`]: all(
    service({ selector: { build: '1.0+abc' } }),
    podLabels({ build: '1.0+abc' }),
  ),
  [`metadata.name must be ${NAME}, starting with a letter`]: meta('service', { name: '9-carts' }),
  [`metadata.name must be ${NAME}`]: all(workloadKind('StatefulSet'), meta('workload', { name: 'cart.v2' })),
  [`spec.template.metadata.labels.build must be ${LABEL}`]: podLabels({ build: 'x'.repeat(64) }),
  [`spec.template.metadata.labels.a/b/c must have a key of ${LABEL}, after an optional DNS prefix and '/'`]: podLabels({
    'a/b/c': 'x',
  }),
  [`spec.jobTemplate.spec.template.metadata.labels.build must be ${LABEL}`]: all(
    podLabels({ build: '-' }),
    pod({ restartPolicy: 'Never' }),
    workloadKind('CronJob'),
    spec('workload', { schedule: '@daily' }),
  ),
  'spec.selector.app must be under matchLabels': selector({ app: 'cart' }),
  'spec.selector is malformed: NotIn on tier needs values': selector({
    matchExpressions: [{ key: 'tier', operator: 'NotIn' }],
  }),
  "spec.selector does not match the template's labels": selector({ matchLabels: { app: 'till' } }),
  [`${CONTAINER}.ports[0].protocol is HTTP and must be one of TCP, UDP, SCTP`]: containerPort({ protocol: 'HTTP' }),
  [`${CONTAINER}.ports[0].hostPort must be between 1 and 65535`]: containerPort({ hostPort: 70000 }),
  [`${CONTAINER}.ports[0].hostPort must equal containerPort in a pod with hostNetwork`]: all(
    pod({ hostNetwork: true }),
    containerPort({ hostPort: 9443 }),
  ),
  'spec.template.spec.containers[1].ports[0].hostPort is 80/TCP, which an earlier port uses': all(
    containerPort({ hostPort: 80 }),
    sidecar({ ports: [{ containerPort: 81, hostPort: 80 }] }),
  ),
  'spec.containers[1].ports[0].containerPort is 8443/TCP, which an earlier port uses': all(
    pod({ hostNetwork: true }),
    sidecar({ ports: [{ containerPort: 8443 }] }),
    workloadKind('Pod'),
  ),
  'spec.template.spec.initContainers[0].ports[0].containerPort must be between 1 and 65535': init({
    ports: [{ containerPort: 0 }],
  }),
  'spec.template.spec.initContainers[0].volumeMounts[0].name names no volume of the pod': init({
    volumeMounts: [{ name: 'data', mountPath: '/data' }],
  }),
  [`${CONTAINER}.volumeMounts[0].name names no volume of the pod`]: claims('other'),
  [`${CONTAINER}.volumeMounts[1].mountPath is /tmp, which an earlier mount uses`]: all(
    scratch('/tmp'),
    scratch('/tmp'),
  ),
  [`${CONTAINER}.volumeMounts[0].subPath must be a relative path with no '..'`]: scratch('/tmp', { subPath: '/a' }),
  [`${CONTAINER}.volumeMounts[0].subPathExpr must be a relative path with no '..'`]: scratch('/tmp', {
    subPathExpr: 'a/../b',
  }),
  [`${CONTAINER}.volumeMounts[0].subPathExpr cannot be combined with subPath`]: scratch('/tmp', {
    subPath: 'a',
    subPathExpr: 'b',
  }),
  'spec.template.spec.volumes[1].name is used twice': pod({ volumes: [{ name: 'a' }, { name: 'a' }] }),
  [`spec.template.spec.volumes[0].name must be ${NAME}`]: pod({ volumes: [{ name: 'config.yaml' }] }),
};

export const TAKEN: Record<string, Change> = {
  'empty values that get a default': all(
    service({ type: '', clusterIP: '', externalTrafficPolicy: '' }),
    port({ protocol: '', nodePort: 0 }),
  ),
  'no source ranges': service({ loadBalancerSourceRanges: [] }),
  'a headless Service': service({ clusterIP: 'None' }),
  'a fixed cluster IP': service({ clusterIP: '172.30.0.9' }),
  'a traffic policy for external IPs': service({ externalIPs: ['192.0.2.1'], externalTrafficPolicy: 'Local' }),
  'a load balancer with all its fields': service({
    type: 'LoadBalancer',
    externalTrafficPolicy: 'Local',
    healthCheckNodePort: 30100,
    loadBalancerClass: 'example.com/lb',
    loadBalancerSourceRanges: ['10.0.0.0/8'],
    allocateLoadBalancerNodePorts: false,
  }),
  'one port and node port with two protocols': all(
    exposed,
    port({ nodePort: 30001 }),
    morePorts({ name: 'quic', port: 443, nodePort: 30001, protocol: 'UDP' }),
  ),
  'two ports with one target': morePorts({ name: 'again', port: 8443, targetPort: 'metrics' }),
  'a Service port name of 16 characters': morePorts({ name: 'a'.repeat(16), port: 80 }),
  'an empty label': podLabels({ build: '' }),
  'one port name in two containers': sidecar({ ports: [{ name: 'metrics', containerPort: 9000 }] }),
  'one container port twice': (s) => s.container.ports.push({ name: 'again', containerPort: 8443 }),
  'one host port on two addresses': all(
    containerPort({ hostPort: 80 }),
    sidecar({ ports: [{ containerPort: 81, hostPort: 80, hostIP: '127.0.0.1' }] }),
  ),
  'a host port that an init container has too': all(
    containerPort({ hostPort: 80 }),
    init({ ports: [{ containerPort: 81, hostPort: 80 }] }),
  ),
  "a mount of a StatefulSet's claim": claims('data'),
  'mount paths that differ by a slash': all(scratch('/tmp'), scratch('/tmp/')),
  'dots inside a subPath': scratch('/tmp', { subPath: '..data/a..b' }),
};

export const enforce = (level: string, version?: string) =>
  meta('namespace', {
    labels: {
      'pod-security.kubernetes.io/enforce': level,
      ...(version && { 'pod-security.kubernetes.io/enforce-version': version }),
    },
  });

const context =
  (fields: Loose): Change =>
  (s) => {
    s.container.securityContext = { ...s.container.securityContext, ...fields };
  };
const podContext = (fields: Loose) => pod({ securityContext: fields });
const SECCOMP = { seccompProfile: { type: 'RuntimeDefault' } };
const baseline = (...changes: Change[]) => all(enforce('baseline'), ...changes);
const sysctl = (name: string) => podContext({ sysctls: [{ name, value: '1' }] });
const probeAtHost = set('container', { livenessProbe: { tcpSocket: { host: '127.0.0.1', port: 8443 } } });

/** A pod that meets the level restricted, before the changes. */
export const restricted = (...changes: Change[]) =>
  all(
    enforce('restricted'),
    context({ allowPrivilegeEscalation: false, runAsNonRoot: true, capabilities: { drop: ['ALL'] }, ...SECCOMP }),
    ...changes,
  );

/** Pods that the API server does not let in. */
export const FORBIDDEN: Record<string, Change> = {
  'a pod with no security context': enforce('restricted'),
  "the host's network": baseline(pod({ hostNetwork: true })),
  "the host's processes": baseline(pod({ hostPID: true })),
  "the host's IPC": baseline(pod({ hostIPC: true })),
  'a host port': baseline(containerPort({ hostPort: 8443 })),
  'a host path that nothing mounts': baseline(pod({ volumes: [{ name: 'root', hostPath: { path: '/' } }] })),
  'an init container that sets up the network': baseline(
    init({ securityContext: { capabilities: { add: ['NET_ADMIN'] } } }),
  ),
  'a capability beyond the defaults': baseline(context({ capabilities: { add: ['CHOWN', 'NET_RAW'] } })),
  'no seccomp': baseline(podContext({ seccompProfile: { type: 'Unconfined' } })),
  'no AppArmor': baseline(context({ appArmorProfile: { type: 'Unconfined' } })),
  'no AppArmor, by annotation': baseline((s) => {
    s.template.metadata.annotations = { 'container.apparmor.security.beta.kubernetes.io/manager': 'unconfined' };
  }),
  'an SELinux type': baseline(context({ seLinuxOptions: { type: 'spc_t' } })),
  'an SELinux user': baseline(podContext({ seLinuxOptions: { user: 'system_u' } })),
  'an unsafe sysctl': baseline(sysctl('net.core.somaxconn')),
  'a sysctl that is safe from 1.27': all(enforce('baseline', 'v1.26'), sysctl('net.ipv4.ip_local_reserved_ports')),
  'a sysctl that is safe from 1.29': all(enforce('baseline', 'v1.28'), sysctl('net.ipv4.tcp_keepalive_time')),
  'a sysctl that is safe from 1.32': all(enforce('baseline', 'v1.31'), sysctl('net.ipv4.tcp_rmem')),
  'a sidecar with no security context': restricted(sidecar({})),
  'a pod that may be root, though its container may not': restricted(podContext({ runAsNonRoot: false })),
  'a container that may be root, though its pod may not': restricted(
    podContext({ runAsNonRoot: true }),
    context({ runAsNonRoot: false }),
  ),
  'user 0': restricted(enforce('restricted', 'v1.23'), podContext({ runAsUser: 0 })),
  'a lower-case all': restricted(enforce('restricted', 'v1.22'), context({ capabilities: { drop: ['all'] } })),
  'a default capability': restricted(context({ capabilities: { drop: ['ALL'], add: ['CHOWN'] } })),
  'no seccomp profile': restricted(enforce('restricted', 'v1.19'), context({ seccompProfile: undefined })),
  'an NFS volume': restricted(mount('/data', { nfs: { server: 'nas', path: '/' } })),
  'a level with a capital': enforce('Baseline'),
  'a version with no v': enforce('baseline', '1.30'),
};

/** Pods that 1.34 does not let in, and some other release does. */
export const FORBIDDEN_BY_RELEASE: Record<string, Change> = {
  'a probe with a host': baseline(probeAtHost),
  'root in a user namespace': restricted(pod({ hostUsers: false }), context({ runAsNonRoot: undefined })),
  'an unmasked /proc in a user namespace': baseline(pod({ hostUsers: false }), context({ procMount: 'Unmasked' })),
};

export const ALLOWED: Record<string, Change> = {
  "the host's processes at the level privileged": all(enforce('privileged'), pod({ hostPID: true })),
  'a level that only warns': meta('namespace', { labels: { 'pod-security.kubernetes.io/warn': 'restricted' } }),
  'a plain pod at the level baseline': baseline(),
  'switches that are off': baseline(
    pod({ hostNetwork: false }),
    context({ privileged: false }),
    containerPort({ hostPort: 0 }),
  ),
  'root with a default capability': baseline(context({ runAsUser: 0, capabilities: { add: ['SETUID'] } })),
  'a sysctl from 1.27': all(enforce('baseline', 'v1.27'), sysctl('net.ipv4.ip_local_reserved_ports')),
  'a sysctl from 1.29': all(enforce('baseline', 'v1.29'), sysctl('net.ipv4.tcp_keepalive_time')),
  'a sysctl from 1.32': all(enforce('baseline', 'v1.32'), sysctl('net.ipv4.tcp_rmem')),
  'an SELinux type from 1.31': all(
    enforce('baseline', 'v1.31'),
    context({ seLinuxOptions: { type: 'container_engine_t', level: 's0' } }),
  ),
  'a probe with a host before 1.34': all(enforce('baseline', 'v1.33'), probeAtHost),
  'a restricted pod': restricted(
    scratch('/tmp'),
    context({ capabilities: { drop: ['ALL'], add: ['NET_BIND_SERVICE'] } }),
  ),
  'settings that the container inherits': restricted(
    podContext({ runAsNonRoot: true, ...SECCOMP }),
    context({ runAsNonRoot: undefined, seccompProfile: undefined }),
  ),
  'user 0 before 1.23': restricted(enforce('restricted', 'v1.22'), podContext({ runAsUser: 0 })),
  'all capabilities before 1.22': restricted(enforce('restricted', 'v1.21'), context({ capabilities: undefined })),
  'no seccomp profile before 1.19': restricted(enforce('restricted', 'v1.18'), context({ seccompProfile: undefined })),
  'a Windows pod': all(enforce('restricted'), pod({ os: { name: 'windows' } }), context({ runAsNonRoot: true })),
  'a built-in priority': pod({ priorityClassName: 'system-node-critical' }),
  'classes that exist': all(
    add('PriorityClass/high', { apiVersion: 'scheduling.k8s.io/v1', value: 1000 }),
    add('RuntimeClass/sandbox', { apiVersion: 'node.k8s.io/v1', handler: 'runsc' }),
    pod({ priorityClassName: 'high', runtimeClassName: 'sandbox' }),
  ),
};

export const ABSENT_CLASSES: Record<string, Change> = {
  'PriorityClass/system-critical': pod({ priorityClassName: 'system-critical' }),
  'RuntimeClass/system-node-critical': pod({ runtimeClassName: 'system-node-critical' }),
};
