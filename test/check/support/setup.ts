/** One working scrape, in parts that a test can change. */
import { type CheckOptions, checkManifests } from '../../../src/check/check-manifests';
import type { Report } from '../../../src/check/results/report';
import { TOKEN_FILE } from '../../../src/kube/well-known';

// biome-ignore lint/suspicious/noExplicitAny: tests give fields the wrong type on purpose
export type Loose = any;
export type Change = (setup: Setup) => unknown;

const API_VERSIONS: [RegExp, string][] = [
  [/^Grafana/, 'grafana.integreatly.org/v1beta1'],
  [/^Cilium/, 'cilium.io/v2'],
  [/^PeerAuthentication$|^AuthorizationPolicy$/, 'security.istio.io/v1'],
  [/^Server/, 'policy.linkerd.io/v1beta3'],
  [/Role/, 'rbac.authorization.k8s.io/v1'],
  [/Monitor$|^Prometheus|^Alertmanager$|^ThanosRuler$/, 'monitoring.coreos.com/v1'],
  [/^Deployment$|Set$/, 'apps/v1'],
  [/Job$/, 'batch/v1'],
  [/^Certificate$|Issuer$/, 'cert-manager.io/v1'],
  [/^NetworkPolicy$/, 'networking.k8s.io/v1'],
  [/^EndpointSlice$/, 'discovery.k8s.io/v1'],
  [/^Rollout$/, 'argoproj.io/v1alpha1'],
  [/^DeploymentConfig$/, 'apps.openshift.io/v1'],
];

/** An object from its id, `Kind/namespace/name` or `Kind/name`. */
export function object(id: string, { labels, annotations, ...body }: Loose = {}): Loose {
  const [kind = '', ...rest] = id.split('/');
  const apiVersion = API_VERSIONS.find(([kinds]) => kinds.test(kind))?.[1] ?? 'v1';
  const metadata = { name: rest.pop(), namespace: rest.pop(), labels, annotations };
  return JSON.parse(JSON.stringify({ apiVersion, kind, metadata, ...body }));
}

export const subject = (namespace: string, name: string) => ({ kind: 'ServiceAccount', namespace, name });

export const binding = (id: string, role: string, ...subjects: Loose[]) =>
  object(id, { roleRef: { kind: 'ClusterRole', name: role }, subjects });

/** A kubebuilder controller in `shop`, scraped over HTTPS with a token by a Prometheus in `monitoring`. */
export class Setup {
  options: { -readonly [K in keyof CheckOptions]: CheckOptions[K] } = { complete: true };
  objects: Loose[] = [];

  monitoring = this.add('Namespace/monitoring');
  namespace = this.add('Namespace/shop');
  collectorAccount = this.add('ServiceAccount/monitoring/prometheus');
  prometheus = this.add('Prometheus/monitoring/main', {
    spec: {
      serviceAccountName: 'prometheus',
      serviceMonitorSelector: {},
      serviceMonitorNamespaceSelector: {},
      podMonitorSelector: {},
      podMonitorNamespaceSelector: {},
    },
  });
  discoveryRole = this.add('ClusterRole/discovery', {
    rules: [{ apiGroups: [''], resources: ['services', 'endpoints', 'pods'], verbs: ['list', 'watch'] }],
  });
  discoveryBinding = this.bind('ClusterRoleBinding/discovery', 'discovery', subject('monitoring', 'prometheus'));
  readerRole = this.add('ClusterRole/reader', { rules: [{ nonResourceURLs: ['/metrics'], verbs: ['get'] }] });
  readerBinding = this.bind('ClusterRoleBinding/reader', 'reader', subject('monitoring', 'prometheus'));
  account = this.add('ServiceAccount/shop/cart');
  reviewBinding = this.bind('ClusterRoleBinding/reviews', 'system:auth-delegator', subject('shop', 'cart'));
  workload = this.add('Deployment/shop/cart', {
    spec: {
      // This selector takes any labels that a test gives the pods.
      selector: { matchExpressions: [{ key: 'retired', operator: 'DoesNotExist' }] },
      template: {
        metadata: { labels: { app: 'cart' } },
        spec: {
          serviceAccountName: 'cart',
          containers: [
            {
              name: 'manager',
              args: ['--metrics-bind-address=:8443', '--metrics-secure=true'],
              ports: [{ name: 'metrics', containerPort: 8443 }],
            },
          ],
        },
      },
    },
  });
  service = this.add('Service/shop/cart-metrics', {
    labels: { scrape: 'cart' },
    spec: { selector: { app: 'cart' }, ports: [{ name: 'https', port: 443, targetPort: 'metrics' }] },
  });
  monitor = this.add('ServiceMonitor/shop/watcher', {
    spec: {
      selector: { matchLabels: { scrape: 'cart' } },
      endpoints: [
        { port: 'https', scheme: 'https', bearerTokenFile: TOKEN_FILE, tlsConfig: { insecureSkipVerify: true } },
      ],
    },
  });

  template = this.workload.spec.template;
  pod = this.template.spec;
  container = this.pod.containers[0];
  servicePort = this.service.spec.ports[0];
  endpoint = this.monitor.spec.endpoints[0];

  add(id: string, body?: Loose): Loose {
    this.objects.push(object(id, body));
    return this.objects.at(-1);
  }

  bind(id: string, role: string, ...subjects: Loose[]): Loose {
    this.objects.push(binding(id, role, ...subjects));
    return this.objects.at(-1);
  }

  remove(...parts: Loose[]): void {
    this.objects = this.objects.filter((part) => !parts.includes(part));
  }

  /** Adds a copy of a part under another name. */
  copy(part: Loose, name: string): Loose {
    this.objects.push(structuredClone({ ...part, metadata: { ...part.metadata, name } }));
    return this.objects.at(-1);
  }
}

export function setUp(...changes: Change[]): Setup {
  const setup = new Setup();
  for (const change of changes) change(setup);
  return setup;
}

export function check(...changes: Change[]): Report {
  const { objects, options } = setUp(...changes);
  return checkManifests(objects, options);
}

const rulesAt = (severity: string) => (report: Report) =>
  report.findings.filter((finding) => finding.severity === severity).map(({ rule }) => rule);

export const errors = rulesAt('error');
export const warnings = rulesAt('warning');
export const verdicts = (report: Report) => report.scrapes.map(({ verdict }) => verdict);
