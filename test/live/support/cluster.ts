/** The working set-up as a running cluster, whose Prometheus has one healthy target. */
import { type Loose, object, Setup } from '../../check/support/setup';

export type Change = (cluster: LiveSetup) => unknown;

export const POOL = 'serviceMonitor/shop/watcher/0';
export const MONITOR = 'ServiceMonitor/shop/watcher';
export const WORKLOAD = 'Deployment/shop/cart';
export const PROMETHEUS = 'Prometheus/monitoring/main';

export interface Target {
  pool: string;
  /** Without one, it is the URL that the set-up's endpoint asks for. */
  url?: string;
  namespace?: string;
  pod?: string;
  service?: string;
  error?: string;
  /** Fields to put in the collector's answer as they are. */
  raw?: Loose;
}

/** What one pod of a collector answers. */
export interface Api {
  /** Where it listens, as the proxy's path has it, with `POD` for the pod's name. */
  address: string;
  jobs?: string[];
  targets: Target[];
  hasReloaded: boolean;
  lastConfigTime?: string;
  /** What kubectl prints in place of an answer. */
  failure?: string;
  hangs?: boolean;
  isVmagent?: boolean;
}

export const RUNNING = { phase: 'Running', podIP: '10.1.0.1' };

/** A healthy target on the first pod of the Deployment `name`. */
export const targetOf = (name = 'cart', fields: Partial<Target> = {}): Target => ({
  pool: POOL,
  namespace: 'shop',
  pod: `${name}-7d4b-0`,
  service: `${name}-metrics`,
  ...fields,
});

export class LiveSetup extends Setup {
  contextNamespace = 'shop';
  /** The kinds that the user may not list, each as `Kind`, or for one namespace as `Kind/namespace`. */
  forbidden: string[] = [];
  /** The only namespaces in which the user has any rights. */
  confinedTo?: string[];
  /** The kinds that the API server does not serve. */
  unserved: string[] = [];
  /** What kubectl prints for each call that fails: the list of a kind, `discovery` or `config`. */
  failures: Record<string, string> = {};
  /** Changes the objects after the controllers have made theirs. */
  afterwards: ((objects: Loose[]) => unknown)[] = [];
  /** The status of each pod of the set-up's workload. */
  podStatus: Loose = RUNNING;
  /** The arguments of each call of kubectl. */
  calls: string[][] = [];
  /** How many milliseconds each call takes. */
  latency = 0;
  /** What happens during each pause of `--wait`, in order. */
  later: Change[] = [];

  target = targetOf();
  api: Api = { address: 'POD:9090/proxy', jobs: [POOL], targets: [this.target], hasReloaded: true };
  apis = new Map([['prometheus-main-0', this.api]]);
  collectorPod = this.add('Pod/monitoring/prometheus-main-0', {
    labels: {
      'app.kubernetes.io/name': 'prometheus',
      'app.kubernetes.io/instance': 'main',
      'app.kubernetes.io/managed-by': 'prometheus-operator',
      'operator.prometheus.io/name': 'main',
      'operator.prometheus.io/shard': '0',
    },
    spec: {
      serviceAccountName: 'prometheus',
      containers: [
        {
          name: 'prometheus',
          image: 'quay.io/prometheus/prometheus:v3.7.3',
          args: ['--web.route-prefix=/', '--web.config.file=/etc/prometheus/web_config/web-config.yaml'],
          ports: [{ name: 'web', containerPort: 9090 }],
          readinessProbe: { httpGet: { path: '/-/ready', port: 'web', scheme: 'HTTP' } },
        },
        { name: 'config-reloader', image: 'quay.io/prometheus-operator/prometheus-config-reloader:v0.87.1' },
      ],
    },
    status: { phase: 'Running', podIP: '10.1.9.1' },
  });
  collectorContainer = this.collectorPod.spec.containers[0];

  /** The objects that the API server holds: those of the set-up with their defaults, and what controllers make of them. */
  held(): Loose[] {
    const given = JSON.parse(JSON.stringify(this.objects));
    const owned = given.filter(({ kind }) => kind === 'Deployment').flatMap((one) => this.ownedBy(one));
    const pods = [...given, ...owned].filter(({ kind }) => kind === 'Pod');
    const endpoints = given.filter(({ kind }) => kind === 'Service').flatMap((one) => endpointsOf(one, pods));
    const objects = [...given, ...owned, ...endpoints, ...lackedBy(given)].map(withDefaults);
    for (const change of this.afterwards) change(objects);
    return objects;
  }

  private ownedBy({ metadata: { namespace, name }, spec: { template, replicas = 1 } }: Loose): Loose[] {
    const labels = { ...template.metadata.labels, 'pod-template-hash': '7d4b' };
    const { annotations } = template.metadata;
    const owned = (id: string, kind: string, owner: string, body: Loose) => {
      const one = object(id, { labels, ...body });
      one.metadata.ownerReferences = [{ kind, name: owner, controller: true }];
      return one;
    };
    const status = name === 'cart' ? this.podStatus : RUNNING;
    const pods = Array.from({ length: status ? replicas : 0 }, (_, i) =>
      owned(`Pod/${namespace}/${name}-7d4b-${i}`, 'ReplicaSet', `${name}-7d4b`, {
        annotations,
        spec: template.spec,
        status,
      }),
    );
    return [owned(`ReplicaSet/${namespace}/${name}-7d4b`, 'Deployment', name, { spec: { template } }), ...pods];
  }
}

/** The Namespaces that the objects are in, and the Secrets that cert-manager would write, where the set-up has none. */
function lackedBy(given: Loose[]): Loose[] {
  const stringData = { 'ca.crt': 'a', 'tls.crt': 'b', 'tls.key': 'c' };
  const needed = given.flatMap(({ kind, metadata: { namespace }, spec }) => [
    ...(namespace ? [object(`Namespace/${namespace}`)] : []),
    ...(kind === 'Certificate' ? [object(`Secret/${namespace}/${spec.secretName}`, { stringData })] : []),
  ]);
  const keyOf = ({ kind, metadata }: Loose) => `${kind}/${metadata.name}`;
  const lacked = new Map(needed.map((one) => [keyOf(one), one]));
  for (const one of given) lacked.delete(keyOf(one));
  return [...lacked.values()];
}

function endpointsOf({ metadata: { namespace, name }, spec: { selector } }: Loose, pods: Loose[]): Loose[] {
  if (!selector) return [];
  const isSelected = ({ metadata }: Loose) =>
    metadata.namespace === namespace && Object.keys(selector).every((key) => metadata.labels?.[key] === selector[key]);
  const addresses = pods.filter(isSelected).flatMap(({ status }) => status?.podIP ?? []);
  return [
    object(`Endpoints/${namespace}/${name}`, { subsets: [{ addresses: addresses.map((ip) => ({ ip })) }] }),
    object(`EndpointSlice/${namespace}/${name}-x1`, {
      labels: { 'kubernetes.io/service-name': name },
      endpoints: addresses.length ? addresses.map((ip) => ({ addresses: [ip] })) : null,
    }),
  ];
}

function withDefaults(one: Loose): Loose {
  const { kind, metadata, spec } = one;
  const fill = (part: Loose, defaults: Loose) => Object.assign(part, { ...defaults, ...part });
  fill(metadata, { uid: `uid-${metadata.name}`, resourceVersion: '41' });
  if (spec && kind !== 'Service') fill(metadata, { generation: 1 });
  if (kind === 'Namespace') metadata.labels = { ...metadata.labels, 'kubernetes.io/metadata.name': metadata.name };
  if (one.roleRef) fill(one.roleRef, { apiGroup: 'rbac.authorization.k8s.io' });
  if (kind === 'Secret') fill(one, { type: 'Opaque' });
  if (kind === 'Prometheus') fill(spec, { scrapeInterval: '30s', evaluationInterval: '30s', portName: 'web' });
  if (kind === 'NetworkPolicy') fill(spec, { policyTypes: spec.egress ? ['Ingress', 'Egress'] : ['Ingress'] });
  if (kind === 'Service') {
    fill(spec, { type: 'ClusterIP', clusterIP: '10.96.0.7', sessionAffinity: 'None', ipFamilies: ['IPv4'] });
    for (const port of spec.ports ?? []) fill(port, { protocol: 'TCP', targetPort: port.port });
  }
  for (const rule of spec?.endpoints?.flatMap(({ relabelings }) => relabelings ?? []) ?? [])
    fill(rule, { action: 'replace' });
  if (kind === 'Deployment') {
    const pod = fill(spec, { replicas: 1, strategy: { type: 'RollingUpdate' } }).template.spec;
    fill(pod, { restartPolicy: 'Always', dnsPolicy: 'ClusterFirst', securityContext: {} });
    fill(pod, { serviceAccount: pod.serviceAccountName });
    for (const container of pod.containers) {
      fill(container, { imagePullPolicy: 'IfNotPresent', resources: {} });
      for (const port of container.ports ?? []) fill(port, { protocol: 'TCP' });
      if (container.readinessProbe?.httpGet) fill(container.readinessProbe.httpGet, { scheme: 'HTTP' });
    }
    for (const { secret, configMap } of pod.volumes ?? []) fill(secret ?? configMap ?? {}, { defaultMode: 420 });
    fill(one, { status: { observedGeneration: 1, replicas: spec.replicas, updatedReplicas: spec.replicas } });
  }
  return one;
}

export function clusterOf(...changes: Change[]): LiveSetup {
  const cluster = new LiveSetup();
  for (const change of changes) change(cluster);
  return cluster;
}
