/** Small clusters of two teams, whose apps have faults that are harmless to mend and faults that are not. */
import fc from 'fast-check';
import { binding, object, subject } from '../check/support/setup';

export const PROGRAMS = [
  {
    image: 'operator',
    flag: '--metrics-bind-address=',
    port: 8080,
    args: ['--metrics-secure=false'],
    hasMetricsAlone: true,
  },
  {
    image: 'guarded',
    flag: '--metrics-bind-address=',
    port: 8443,
    args: ['--metrics-secure=true'],
    hasMetricsAlone: true,
  },
  { image: 'node-exporter', flag: '--web.listen-address=', port: 9100, hasMetricsAlone: true },
  { image: 'prometheus', flag: '--web.listen-address=', port: 9090, args: ['--web.enable-admin-api'] },
  { image: 'pushgateway', flag: '--web.listen-address=', port: 9091 },
  { image: 'thanos', flag: '--http-address=', port: 10902 },
  { image: 'shop', flag: '--listen-address=', port: 3000 },
];

const CREDENTIALS = [
  {},
  {},
  { bearerTokenFile: '/var/run/secrets/kubernetes.io/serviceaccount/token' },
  { authorization: { credentials: { name: 'login', key: 'password' } } },
  { basicAuth: { username: { name: 'login', key: 'user' }, password: { name: 'login', key: 'password' } } },
];

/** Mostly the first value. */
const rarely = (usual, ...others) =>
  fc.oneof({ arbitrary: fc.constant(usual), weight: 3 }, { arbitrary: fc.constantFrom(...others), weight: 1 });

const appPlan = fc.record({
  program: fc.constantFrom(...PROGRAMS),
  namespace: fc.constantFrom('a', 'b'),
  address: fc.constantFrom(':PORT', ':PORT', '127.0.0.1:PORT', 'localhost:PORT', '":PORT"'),
  hasSidecar: rarely(false, true),
  hasHostPort: rarely(false, true),
  hasCanary: rarely(false, true),
  serviceType: rarely('ClusterIP', 'LoadBalancer', 'NodePort'),
  hasAppPort: rarely(false, true),
  portName: rarely('metrics', 'http'),
  targetPort: rarely('right', 'dangling', 'wrong'),
  slot: rarely('blue', 'green'),
  fault: rarely('none', 'namespace', 'selector', 'port', 'label', 'foreign label'),
  credential: fc.constantFrom(...CREDENTIALS),
});

export const clusterPlan = fc.record({
  apps: fc.array(appPlan, { minLength: 1, maxLength: 3 }),
  namespaces: rarely(
    {},
    { matchLabels: { monitored: 'true' } },
    { matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'In', values: ['a'] }] },
  ),
});

function deploymentsOf(name, { program, namespace, address, hasSidecar, hasHostPort, hasCanary }) {
  const { image, flag, port, args = [] } = program;
  const deployment = (suffix, declared) => {
    const labels = { app: name, slot: 'blue', track: suffix };
    const ports = [{ ...declared, containerPort: port, hostPort: hasHostPort ? port : undefined }];
    const main = { name: 'main', image, args: [flag + address.replace('PORT', port), ...args], ports };
    const spec = { containers: [main, ...(hasSidecar ? [{ name: 'gate', image: 'gate' }] : [])] };
    return object(`Deployment/${namespace}/${name}-${suffix}`, {
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    });
  };
  return [deployment('main', { name: 'served' }), ...(hasCanary ? [deployment('canary', {})] : [])];
}

function serviceOf(name, { program, namespace, serviceType, hasAppPort, portName, targetPort, slot }) {
  const target = { right: program.port, dangling: 'serve', wrong: 7000 }[targetPort];
  const ports = [{ name: portName, port: 9000, targetPort: target }];
  if (hasAppPort) ports.push({ name: 'web', port: 80, targetPort: 8000 });
  return object(`Service/${namespace}/${name}`, {
    labels: { app: name },
    spec: { type: serviceType, selector: { app: name, slot }, ports },
  });
}

function monitorOf(name, { program, namespace, portName, fault, credential }) {
  const home = fault === 'namespace' ? 'monitoring' : namespace;
  const tls = program.port === 8443 && { scheme: 'https', tlsConfig: { insecureSkipVerify: true } };
  return object(`ServiceMonitor/${home}/${name}`, {
    labels: fault === 'label' ? {} : { release: fault === 'foreign label' ? 'other' : 'main' },
    spec: {
      selector: { matchLabels: { app: fault === 'selector' ? `${name}s` : name } },
      endpoints: [{ port: fault === 'port' ? `${portName}s` : portName, ...tls, ...credential }],
    },
  });
}

export function clusterOf({ apps, namespaces }) {
  const collector = {
    serviceAccountName: 'prometheus',
    serviceMonitorSelector: { matchLabels: { release: 'main' } },
    serviceMonitorNamespaceSelector: namespaces,
  };
  return [
    ...['monitoring', 'a', 'b'].flatMap((namespace) => [
      object(`Namespace/${namespace}`),
      object(`Secret/${namespace}/login`, { stringData: { user: 'me', password: 'secret' } }),
    ]),
    object('Prometheus/monitoring/main', { spec: collector }),
    object('ServiceAccount/monitoring/prometheus'),
    object('ClusterRole/discovery', {
      rules: [{ apiGroups: [''], resources: ['services', 'endpoints', 'pods'], verbs: ['list', 'watch'] }],
    }),
    binding('ClusterRoleBinding/discovery', 'discovery', subject('monitoring', 'prometheus')),
    ...apps.flatMap((app, i) => {
      const name = ['cart', 'search', 'ledger'][i];
      return [...deploymentsOf(name, app), serviceOf(name, app), monitorOf(name, app)];
    }),
  ];
}
