// Makes objects as an API server returns them, with their defaults, status and managedFields.
import { createHash } from 'node:crypto';

export const TIME = '2026-01-05T09:30:00Z';
export const PORT = 8080;
export const digest = (text, length) => createHash('sha256').update(text).digest('hex').slice(0, length);
export const address = (n, network = 10) => `${network}.${1 + (n >> 16)}.${(n >> 8) & 255}.${n & 255}`;

/** The fields that a manager owns, as server-side apply records them. */
function fieldsOf(value) {
  if (typeof value !== 'object') return {};
  const keyed = (list) => list.filter((one) => one.name ?? one.type);
  const entries = Array.isArray(value)
    ? keyed(value).map((one) => [`k:{"name":"${one.name ?? one.type}"}`, fieldsOf(one)])
    : Object.entries(value).map(([key, one]) => [`f:${key}`, fieldsOf(one)]);
  return entries.length ? { '.': {}, ...Object.fromEntries(entries) } : {};
}

export function object(kind, metadata, { status, ...body } = {}) {
  const owning = (manager, fields, subresource) => {
    return {
      manager,
      operation: 'Update',
      time: TIME,
      fieldsType: 'FieldsV1',
      fieldsV1: fieldsOf(fields),
      subresource,
    };
  };
  const managedFields = [owning('controller', { metadata, ...body })];
  if (status) managedFields.push(owning('kubelet', { status }, 'status'));
  const uid = digest(`${kind} ${metadata.namespace} ${metadata.name}`, 36);
  const recorded = { uid, resourceVersion: '48151623', generation: 1, creationTimestamp: TIME, managedFields };
  return { kind, metadata: { ...metadata, ...recorded }, ...body, status };
}

function ownedBy({ kind, metadata: { name, uid } }) {
  return [{ apiVersion: kind === 'Service' ? 'v1' : 'apps/v1', kind, name, uid, controller: true }];
}

const conditions = (...types) => types.map((type) => ({ type, status: 'True', lastTransitionTime: TIME }));

function podSpec(name, program) {
  const httpGet = { path: '/healthz', port: 'metrics', scheme: 'HTTP' };
  const probe = { httpGet, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3 };
  const container = {
    name: 'main',
    image: `registry.example.com/apps/${name}:v1.2.3`,
    args: [`--metrics-bind-address=:${PORT}`, '--metrics-secure=false', '--log-level=info'],
    ports: [{ name: 'metrics', containerPort: PORT, protocol: 'TCP' }],
    env: [
      { name: 'POD_NAME', valueFrom: { fieldRef: { apiVersion: 'v1', fieldPath: 'metadata.name' } } },
      { name: 'DATABASE_PASSWORD', valueFrom: { secretKeyRef: { name, key: 'password' } } },
    ],
    resources: { limits: { memory: '256Mi' }, requests: { cpu: '100m', memory: '128Mi' } },
    livenessProbe: probe,
    readinessProbe: probe,
    securityContext: { capabilities: { drop: ['ALL'] }, readOnlyRootFilesystem: true, runAsNonRoot: true },
    terminationMessagePath: '/dev/termination-log',
    terminationMessagePolicy: 'File',
    imagePullPolicy: 'IfNotPresent',
    ...program,
  };
  const defaults = { restartPolicy: 'Always', dnsPolicy: 'ClusterFirst', schedulerName: 'default-scheduler' };
  return { containers: [container], serviceAccountName: name, terminationGracePeriodSeconds: 30, ...defaults };
}

/** The pod with the number `n`, once admission and the kubelet have added their parts to its template. */
function podOf(replicaSet, n) {
  const { metadata, spec } = replicaSet.spec.template;
  const [container] = spec.containers;
  const volumeMounts = [{ name: 'api', readOnly: true, mountPath: '/var/run/secrets/kubernetes.io/serviceaccount' }];
  const sources = [
    { serviceAccountToken: { expirationSeconds: 3607, path: 'token' } },
    { configMap: { name: 'kube-root-ca.crt', items: [{ key: 'ca.crt', path: 'ca.crt' }] } },
    {
      downwardAPI: { items: [{ path: 'namespace', fieldRef: { apiVersion: 'v1', fieldPath: 'metadata.namespace' } }] },
    },
  ];
  const tolerations = ['not-ready', 'unreachable'].map((key) => {
    return { key: `node.kubernetes.io/${key}`, operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 300 };
  });
  const admitted = { volumes: [{ name: 'api', projected: { sources, defaultMode: 420 } }], tolerations, priority: 0 };
  const { image, resources } = container;
  const ids = { imageID: `${image}@sha256:${digest(image, 64)}`, containerID: `containerd://${digest(`${n}`, 64)}` };
  const running = { state: { running: { startedAt: TIME } }, ready: true, started: true, restartCount: 0 };
  const [podIP, hostIP] = [address(n), address(n % 300, 172)];
  const status = {
    phase: 'Running',
    conditions: conditions('PodReadyToStartContainers', 'Initialized', 'Ready', 'ContainersReady', 'PodScheduled'),
    containerStatuses: [{ name: container.name, image, resources, volumeMounts, ...ids, ...running }],
    ...{ podIP, hostIP, podIPs: [{ ip: podIP }], hostIPs: [{ ip: hostIP }], startTime: TIME, qosClass: 'Burstable' },
  };
  const { name, namespace } = replicaSet.metadata;
  return object(
    'Pod',
    { name: `${name}-${n}`, generateName: `${name}-`, namespace, ...metadata, ownerReferences: ownedBy(replicaSet) },
    {
      spec: { ...spec, containers: [{ ...container, volumeMounts }], nodeName: `node-${n % 300}`, ...admitted },
      status,
    },
  );
}

function workloadBody(replicas, { labels, annotations }, spec) {
  const counts = { replicas, readyReplicas: replicas, availableReplicas: replicas, updatedReplicas: replicas };
  return {
    spec: { replicas, selector: { matchLabels: labels }, template: { metadata: { labels, annotations }, spec } },
    status: { ...counts, observedGeneration: 1, conditions: conditions('Available', 'Progressing') },
  };
}

function endpointsOf(service, pods) {
  const { name, namespace, labels } = service.metadata;
  const ports = [{ name: 'metrics', port: PORT, protocol: 'TCP' }];
  const addresses = pods.map(({ metadata: { name, uid }, spec: { nodeName }, status }) => {
    return { ip: status.podIP, nodeName, targetRef: { kind: 'Pod', namespace, name, uid } };
  });
  const endpoints = addresses.map(({ ip, ...rest }) => {
    return { addresses: [ip], conditions: { ready: true, serving: true, terminating: false }, ...rest };
  });
  const ofSlice = { labels: { ...labels, 'kubernetes.io/service-name': name }, ownerReferences: ownedBy(service) };
  return [
    object('Endpoints', { name, namespace, labels }, { subsets: [{ addresses, ports }] }),
    object(
      'EndpointSlice',
      { name: `${name}-x7k2p`, namespace, ...ofSlice },
      { addressType: 'IPv4', endpoints, ports },
    ),
  ];
}

/** A Helm release of a Deployment that has been upgraded once. Its pods are numbered from `first`. */
export function release({ name, namespace, replicas, first, program, labels: ownLabels, annotations }) {
  const selector = { 'app.kubernetes.io/name': name, 'app.kubernetes.io/instance': name, ...ownLabels };
  const labels = { ...selector, 'app.kubernetes.io/part-of': 'shop', 'app.kubernetes.io/managed-by': 'Helm' };
  const helm = { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': namespace };
  const metadata = { name, namespace, labels, annotations: helm };
  const ofPods = { labels, annotations: { 'checksum/config': digest(name, 64), ...annotations } };
  const spec = podSpec(name, program);
  const deployment = object('Deployment', metadata, workloadBody(replicas, ofPods, spec));
  const replicaSets = [replicas, 0].map((count) => {
    const hash = digest(`${name} ${count}`, 10);
    const own = { labels: { ...labels, 'pod-template-hash': hash } };
    const named = { ...metadata, ...own, name: `${name}-${hash}`, ownerReferences: ownedBy(deployment) };
    return object('ReplicaSet', named, workloadBody(count, { ...ofPods, ...own }, spec));
  });
  const pods = Array.from({ length: replicas }, (_, i) => podOf(replicaSets[0], first + i));
  const ports = [{ name: 'metrics', protocol: 'TCP', port: PORT, targetPort: 'metrics' }];
  const clusterIP = address(first, 100);
  const defaults = { type: 'ClusterIP', sessionAffinity: 'None', ipFamilies: ['IPv4'], ipFamilyPolicy: 'SingleStack' };
  const service = object('Service', metadata, {
    spec: { selector, ports, clusterIP, clusterIPs: [clusterIP], ...defaults },
  });
  const others = [object('ServiceAccount', metadata), object('Secret', metadata), ...endpointsOf(service, pods)];
  return { pods, service, objects: [deployment, ...replicaSets, ...pods, service, ...others] };
}
