// Prints a working cluster of N monitors, as a JSON stream, in a shape whose check could grow faster than N.
// usage: shapes.mjs egress|ingress|tenants|apps|meshed|wide N | cdk8s-scrape check - --complete
const [shape, size] = process.argv.slice(2);
const count = Number(size);
const RBAC = 'rbac.authorization.k8s.io';
const emit = (apiVersion, kind, name, namespace, body, labels) =>
  console.log(JSON.stringify({ apiVersion, kind, metadata: { name, namespace, labels }, ...body }));
const namespace = (name) => emit('v1', 'Namespace', name);
const peer = (name) => ({ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } } });
const policy = (name, ns, spec) =>
  emit('networking.k8s.io/v1', 'NetworkPolicy', name, ns, { spec: { podSelector: {}, ...spec } });

const MANAGER = { image: 'example/manager', args: ['--metrics-bind-address=:8080', '--metrics-secure=false'] };

function workload(app, ns, program = MANAGER, volumes = undefined) {
  const containers = [{ name: 'main', ...program, ports: [{ name: 'metrics', containerPort: 8080 }] }];
  const template = { metadata: { labels: { app } }, spec: { containers, volumes } };
  emit('apps/v1', 'Deployment', app, ns, { spec: { selector: { matchLabels: { app } }, template } });
  emit('v1', 'Service', app, ns, { spec: { selector: { app }, ports: [{ name: 'metrics', port: 8080 }] } }, { app });
}

function monitor(name, ns, app, endpoint, spec) {
  const endpoints = [{ port: 'metrics', ...endpoint }];
  emit('monitoring.coreos.com/v1', 'ServiceMonitor', name, ns, {
    spec: { selector: { matchLabels: { app } }, endpoints, ...spec },
  });
}

const shapes = {
  /** One egress policy on the collector for each namespace. */
  egress(i) {
    if (!i)
      policy('api', 'monitoring', { policyTypes: ['Egress'], egress: [{ ports: [{ port: 443 }, { port: 6443 }] }] });
    namespace(`t${i}`);
    workload('web', `t${i}`);
    monitor('web', `t${i}`, 'web');
    policy(`to-${i}`, 'monitoring', { policyTypes: ['Egress'], egress: [{ to: [peer(`t${i}`)] }] });
  },
  /** Many policies that each select a whole namespace. Only the last admits the collector. */
  ingress(i) {
    workload(`web${i}`, 'apps');
    monitor(`web${i}`, 'apps', `web${i}`);
    policy(`from-${i}`, 'apps', { ingress: [{ from: [peer(i === count - 1 ? 'monitoring' : `t${i}`)] }] });
  },
  /** One Service, and a monitor for each tenant's series. */
  tenants(i) {
    if (!i) workload('queue', 'apps');
    const metricRelabelings = [{ action: 'keep', sourceLabels: ['namespace'], regex: `t${i}` }];
    monitor(`t${i}`, 'apps', 'queue', { honorLabels: true, metricRelabelings });
  },
  /** Programs that only a probe shows, which all mount one config file. */
  apps(i) {
    const text = Array.from({ length: 200 }, (_, line) => `option_${line}: ${line}`).join('\n');
    if (!i) emit('v1', 'ConfigMap', 'shared', 'apps', { data: { 'app.yaml': text } });
    const volumeMounts = [{ name: 'config', mountPath: '/config' }];
    const program = { image: 'example/app', volumeMounts, readinessProbe: { httpGet: { port: 8080 } } };
    workload(`web${i}`, 'apps', program, [{ name: 'config', configMap: { name: 'shared' } }]);
    monitor(`web${i}`, 'apps', `web${i}`);
  },
  /** A policy of Istio on each target, and one of Cilium on the collector for each. */
  meshed(i) {
    emit('v1', 'Namespace', `t${i}`, undefined, {}, { 'istio-injection': 'enabled' });
    workload('web', `t${i}`);
    monitor('web', `t${i}`, 'web');
    emit('security.istio.io/v1', 'AuthorizationPolicy', 'web', `t${i}`, { spec: { rules: [{}] } });
    const toEndpoints = [{ matchLabels: { 'io.kubernetes.pod.namespace': `t${i}` } }];
    const spec = { endpointSelector: {}, egress: [{ toEntities: ['kube-apiserver'] }, { toEndpoints }] };
    emit('cilium.io/v2', 'CiliumNetworkPolicy', `to-${i}`, 'monitoring', { spec });
  },
  /** One chart in every namespace, whose monitor looks in all of them. */
  wide(i) {
    namespace(`t${i}`);
    workload('web', `t${i}`);
    monitor('web', `t${i}`, 'web', {}, { namespaceSelector: { any: true } });
  },
};

namespace('monitoring');
namespace('apps');
emit('v1', 'ServiceAccount', 'prometheus', 'monitoring');
emit(`${RBAC}/v1`, 'ClusterRole', 'discovery', undefined, {
  rules: [{ apiGroups: [''], resources: ['services', 'endpoints', 'pods'], verbs: ['get', 'list', 'watch'] }],
});
emit(`${RBAC}/v1`, 'ClusterRoleBinding', 'discovery', undefined, {
  roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'discovery' },
  subjects: [{ kind: 'ServiceAccount', name: 'prometheus', namespace: 'monitoring' }],
});
emit('monitoring.coreos.com/v1', 'Prometheus', 'k8s', 'monitoring', {
  spec: { serviceAccountName: 'prometheus', serviceMonitorSelector: {}, serviceMonitorNamespaceSelector: {} },
});
for (let i = 0; i < count; i++) shapes[shape](i);
