// Writes what kubectl.sh prints for a cluster with N targets: its objects, and the answers of its Prometheus.
// usage: live-cluster.mjs fleet|singles|broad|static|annotated N FOLDER
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { address, digest, object, PORT, release, TIME } from './live-objects.mjs';

const [shape, size, folder] = process.argv.slice(2);
const count = Number(size);
const [objects, targets, jobs] = [[], [], []];
const RBAC = 'rbac.authorization.k8s.io';
const KINDS = {
  v1: ['Namespace', 'Pod', 'Service', 'Endpoints', 'ServiceAccount', 'Secret', 'ConfigMap', 'Event'],
  'apps/v1': ['Deployment', 'ReplicaSet', 'StatefulSet', 'DaemonSet'],
  'batch/v1': ['Job', 'CronJob'],
  'discovery.k8s.io/v1': ['EndpointSlice'],
  'networking.k8s.io/v1': ['NetworkPolicy', 'Ingress'],
  [`${RBAC}/v1`]: ['Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding'],
  'monitoring.coreos.com/v1': ['Prometheus', 'ServiceMonitor', 'PodMonitor', 'Probe', 'PrometheusRule'],
  'monitoring.coreos.com/v1alpha1': ['ScrapeConfig'],
};

function addNamespace(name) {
  const data = { 'ca.crt': digest(name, 64).repeat(17) };
  objects.push(
    object('Namespace', { name }),
    object('ConfigMap', { name: 'kube-root-ca.crt', namespace: name }, { data }),
  );
}

function addCollector(isOperated) {
  const [name, namespace] = ['prometheus', 'monitoring'];
  const ports = [{ name: 'metrics', containerPort: 9090, protocol: 'TCP' }];
  const program = { name, image: 'prometheus:v3.7.3', args: ['--config.file=/etc/prometheus.yaml'], ports };
  const labels = isOperated && { 'operator.prometheus.io/name': name, 'operator.prometheus.io/shard': '0' };
  const rules = [{ apiGroups: [''], resources: ['services', 'endpoints', 'pods'], verbs: ['get', 'list', 'watch'] }];
  const roleRef = { apiGroup: RBAC, kind: 'ClusterRole', name };
  addNamespace(namespace);
  objects.push(
    ...release({ name, namespace, replicas: 1, first: count, program, labels }).objects,
    object('ClusterRole', { name }, { rules }),
    object('ClusterRoleBinding', { name }, { roleRef, subjects: [{ kind: 'ServiceAccount', name, namespace }] }),
  );
  const selectors = { serviceMonitorSelector: {}, serviceMonitorNamespaceSelector: {}, scrapeConfigSelector: {} };
  if (isOperated)
    objects.push(object('Prometheus', { name, namespace }, { spec: { serviceAccountName: name, ...selectors } }));
}

/** The labels that discovery gives a target for one object. */
function labelsFor({ kind, metadata }) {
  const prefix = `__meta_kubernetes_${kind.toLowerCase()}`;
  const copied = ['label', 'annotation'].flatMap((what) =>
    Object.entries(metadata[`${what}s`]).flatMap(([key, value]) => [
      [`${prefix}_${what}_${key.replace(/\W/g, '_')}`, value],
      [`${prefix}_${what}present_${key.replace(/\W/g, '_')}`, 'true'],
    ]),
  );
  return { [`${prefix}_name`]: metadata.name, ...Object.fromEntries(copied) };
}

function labelsForPod(pod) {
  const { metadata, spec, status } = pod;
  const [{ name, image, containerID }] = status.containerStatuses;
  const facts = {
    ...{ container_name: name, container_image: image, container_id: containerID, container_init: 'false' },
    ...{ container_port_name: 'metrics', container_port_number: `${PORT}`, container_port_protocol: 'TCP' },
    ...{ controller_kind: 'ReplicaSet', controller_name: metadata.ownerReferences[0].name, node_name: spec.nodeName },
    ...{ ip: status.podIP, host_ip: status.hostIP, phase: 'Running', ready: 'true', uid: metadata.uid },
  };
  const named = Object.entries(facts).map(([key, value]) => [`__meta_kubernetes_pod_${key}`, value]);
  return { __meta_kubernetes_namespace: metadata.namespace, ...Object.fromEntries(named), ...labelsFor(pod) };
}

function addTarget(job, host, found, labels) {
  const instance = `${host}:${PORT}`;
  const scrapeUrl = `http://${instance}/metrics`;
  const settings = { __metrics_path__: '/metrics', __scheme__: 'http', __scrape_interval__: '30s' };
  targets.push({
    discoveredLabels: { __address__: instance, ...found, ...settings, job },
    labels: { instance, job, ...labels },
    ...{ scrapePool: job, scrapeUrl, globalUrl: scrapeUrl, health: 'up', lastError: '', lastScrape: TIME },
    ...{ lastScrapeDuration: 0.012345678, scrapeInterval: '30s', scrapeTimeout: '10s' },
  });
}

/** Adds apps, ten to a namespace, until there is a pod for each target. `jobOf` names the job that scrapes an app. */
function addApps(replicas, jobOf, annotations) {
  for (let i = 0; i < count / replicas; i++) {
    const [name, namespace] = [`app-${i}`, `team-${Math.floor(i / 10)}`];
    if (i % 10 === 0) addNamespace(namespace);
    const { pods, service, ...app } = release({ name, namespace, replicas, first: i * replicas, annotations });
    objects.push(...app.objects);
    const job = jobOf(name, namespace);
    const ofService = !annotations && { ...labelsFor(service), ...labelsFor({ ...service, kind: 'Endpoints' }) };
    for (const pod of pods)
      addTarget(job, pod.status.podIP, { ...labelsForPod(pod), ...ofService }, { namespace, pod: pod.metadata.name });
  }
}

function addJob(name) {
  jobs.push(name);
  return name;
}

function addMonitor(name, namespace, matchLabels = { 'app.kubernetes.io/name': name }, namespaceSelector = {}) {
  const spec = { selector: { matchLabels }, namespaceSelector, endpoints: [{ port: 'metrics', interval: '30s' }] };
  objects.push(object('ServiceMonitor', { name, namespace }, { spec }));
  return addJob(`serviceMonitor/${namespace}/${name}/0`);
}

const shapes = {
  fleet: () => addApps(5, addMonitor),
  singles: () => addApps(1, addMonitor),
  broad() {
    const namespaces = Array.from({ length: count / 50 }, (_, i) => `team-${i}`);
    const job = addMonitor('shop', 'monitoring', { 'app.kubernetes.io/part-of': 'shop' }, { matchNames: namespaces });
    addApps(5, () => job);
  },
  static() {
    const hosts = Array.from({ length: count }, (_, i) => address(i, 172));
    const spec = { staticConfigs: [{ targets: hosts.map((host) => `${host}:${PORT}`) }] };
    objects.push(object('ScrapeConfig', { name: 'hosts', namespace: 'monitoring' }, { spec }));
    const job = addJob('scrapeConfig/monitoring/hosts');
    for (const host of hosts) addTarget(job, host);
  },
  annotated() {
    const job = addJob('kubernetes-pods');
    addApps(5, () => job, { 'prometheus.io/scrape': 'true', 'prometheus.io/port': `${PORT}` });
  },
};

/** A job as long as one of the operator's, which has about twenty relabelings once Prometheus fills their defaults in. */
function configOf(job) {
  const rule = (i) => `  - source_labels: [__meta_kubernetes_pod_label_${i}]
    separator: ;
    regex: (.+)
    target_label: label_${i}
    replacement: $1
    action: replace\n`;
  const rules = Array.from({ length: 20 }, (_, i) => rule(i)).join('');
  return `- job_name: ${job}\n  scrape_interval: 30s\n  metrics_path: /metrics\n  relabel_configs:\n${rules}`;
}

function refused(target) {
  const lastError = `Get "${target.scrapeUrl}": dial tcp ${target.labels.instance}: connect: connection refused`;
  return { ...target, health: 'down', lastError };
}

addCollector(shape !== 'annotated');
shapes[shape]();

const write = (name, text) => writeFileSync(join(folder, name), text);
const answer = (name, data) => write(name, JSON.stringify({ status: 'success', data }));
const resources = Object.entries(KINDS).flatMap(([apiVersion, kinds]) =>
  kinds.map((kind) => {
    // The command takes each plural from this list, so a regular one serves.
    const plural = `${kind.toLowerCase()}s`;
    const items = objects.filter((one) => one.kind === kind);
    const keysOf = ({ metadata }) =>
      `namespace=${metadata.namespace}&name=${metadata.name}&type=Opaque&filled=password\n`;
    write(plural, kind === 'Secret' ? items.map(keysOf).join('') : JSON.stringify({ items }));
    return `${plural} ${apiVersion} ${!/^(Namespace|Cluster)/.test(kind)} ${kind}\n`;
  }),
);
write('resources', resources.join(''));
answer('targets-up', { activeTargets: targets });
answer('targets-down', { activeTargets: targets.map(refused) });
answer('config', { yaml: `scrape_configs:\n${jobs.map(configOf).join('')}` });
answer('runtimeinfo', { reloadConfigSuccess: true });
