/** The example of each rule in docs/rules.md, as changes to the working set-up of the checker's tests. */
import { TOKEN_FILE } from '../../src/kube/well-known';
import {
  add,
  app,
  args,
  bareKueue,
  certificate,
  dialect,
  drop,
  endpoint,
  keep,
  keyPairAt,
  kueue,
  meta,
  mount,
  noToken,
  operatorOf,
  path,
  plain,
  podMonitor,
  policy,
  proxy,
  relabelings,
  SERVER_NAME,
  series,
  set,
  spec,
  targetPort,
  tokenSecret,
  trusts,
  verified,
  without,
} from '../../test/check/support/changes';
import { listing, PROBE, SCRAPE_CONFIG } from '../../test/check/support/listed';
import { type Loose, subject } from '../../test/check/support/setup';
import {
  annotatedPods,
  GOOGLE_ACCOUNT,
  otelObject,
  podMonitoring,
  secretRole,
  vmAgent,
  vmServiceScrape,
} from '../../test/check/support/stacks';
import {
  all,
  api,
  fails,
  noCollectorPod,
  noJob,
  noTargets,
  REFUSED,
  rejectionStatus,
  state,
  target,
  waiting,
} from '../../test/live/support/changes';
import type { Change } from '../../test/live/support/cluster';

export interface Example {
  /** The changes that prepare the set-up, which the page does not show. The default is `PLAIN`, and none with `--live`. */
  readonly given?: readonly Change[];
  /** The page shows the fields that this change sets. It may add objects, and must not remove any. */
  readonly fault?: Change;
  /** Further fields to show, by the id or the kind of their object. */
  readonly show?: Readonly<Record<string, string | readonly string[]>>;
  /** A file to check and show in place of `fault`, for a mistake that parsed objects cannot express. */
  readonly file?: { readonly name: string; readonly text: string; readonly corrected?: string };
  /** The options of `check`. With `--live`, the set-up is a mock of a running cluster. */
  readonly flags?: string;
  /** What the YAML cannot show, as a clause that follows "where". */
  readonly note?: string;
  /** A change that corrects the fault, or else a sentence. The default is the finding's own patch. */
  readonly cure?: Change | string;
}

const bindsTo = (address: string) => args(`--metrics-bind-address=${address}`, '--metrics-secure=false');

/** The controller serves plain HTTP on 8080, so that an example shows no TLS or token that it is not about. */
export const PLAIN = [
  plain,
  bindsTo(':8080'),
  set('container', { ports: [{ name: 'metrics', containerPort: 8080 }] }),
  set('servicePort', { name: 'metrics', port: 8080 }),
  endpoint({ port: 'metrics' }),
];

/** The set-up as it is, with HTTPS and a token. */
const SECURE: Change[] = [];
const NO_PROMETHEUS = [...PLAIN, without('prometheus')];
const ISSUED = [certificate('serving'), verified];
const WITH_OPERATOR = [...PLAIN, operatorOf('v0.87.1')];
const WITH_RULES = [...PLAIN, spec('prometheus', { ruleSelector: {}, ruleNamespaceSelector: {} })];
const ALLOCATOR = subject('monitoring', 'prometheus');
const ALLOY = '--collector alloy:namespace=alloy';
const KPS = '--collector kube-prometheus-stack:release=kps,namespace=monitoring';

const CONTAINER = 'spec.template.spec.containers.0';
const ARGS = { 'Deployment/shop/cart': `${CONTAINER}.args` };
const ENDPOINT = { ServiceMonitor: 'spec.endpoints.0' };
const ENDPOINT_PORT = { ServiceMonitor: 'spec.endpoints.0.port' };
const SELECTOR = { ServiceMonitor: 'spec.selector' };

/** Changes the last object of a kind. */
const edit =
  (kind: string, change: (object: Loose) => unknown): Change =>
  (s) =>
    change(s.objects.findLast((object) => object.kind === kind));

const tokenIn = (name: string) => endpoint({ authorization: { credentials: { name, key: 'token' } } });
const operatorArgs = (...words: string[]) =>
  edit('Deployment', (operator) => Object.assign(operator.spec.template.spec.containers[0], { args: words }));
const allocator = (fields: Loose) =>
  edit('OpenTelemetryCollector', (collector) => Object.assign(collector.spec.targetAllocator, fields));
const alertOn = (expr: string) =>
  add('PrometheusRule/shop/alerts', { spec: { groups: [{ name: 'cart', rules: [{ alert: 'CartAlert', expr }] }] } });
const EXPRESSION = { PrometheusRule: 'spec.groups.0.rules.0.expr' };
const withAccount = (binding: 'reviewBinding' | 'readerBinding', namespace: string): Change => {
  return (s) => Object.assign(s[binding].subjects[0], { namespace });
};
const projectedToken = (fields: Loose) => ({
  projected: {
    sources: [{ serviceAccountToken: { path: 'token', ...fields } }, { configMap: { name: 'kube-root-ca.crt' } }],
  },
});
const FROM_MONITORING = [{ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'monitoring' } } }];
const admitting = (port: number) => policy('shop/metrics', { ingress: [{ from: FROM_MONITORING, ports: [{ port }] }] });
const getFails = (cause: string) => fails(`Get "https://10.1.0.1:8443/metrics": ${cause}`);

const ACCEPT: Record<string, Example> = {
  'certificate-not-issued': {
    given: ISSUED,
    fault: edit('Certificate', (one) => Object.assign(one.spec, { duration: '90d' })),
    cure: edit('Certificate', (one) => Object.assign(one.spec, { duration: '2160h' })),
  },
  'collector-rejects': { given: NO_PROMETHEUS, flags: ALLOY, fault: endpoint({ interval: '5s' }) },
  'config-refused': {
    fault: relabelings({ action: 'keepequal', sourceLabels: ['service'], targetLabel: 'job', regex: '(.*)' }),
    cure: (s) => delete s.endpoint.relabelings[0].regex,
  },
  'endpoint-skipped': {
    given: [...PLAIN, vmAgent(), vmServiceScrape],
    fault: endpoint({ relabelConfigs: [{ action: 'keep', regex: 'shop' }] }),
    cure: (s) => Object.assign(s.endpoint.relabelConfigs[0], { sourceLabels: ['namespace'] }),
  },
  'file-access-denied': {
    given: [tokenSecret, endpoint({ authorization: undefined })],
    fault: all(
      spec('prometheus', { arbitraryFSAccessThroughSMs: { deny: true } }),
      endpoint({ bearerTokenFile: TOKEN_FILE }),
    ),
  },
  'invalid-certificate': {
    given: ISSUED,
    fault: trusts('serving', 'tls.key'),
    show: { ServiceMonitor: 'spec.endpoints.0.tlsConfig' },
  },
  'invalid-endpoint': {
    fault: spec('monitor', {
      selector: { matchExpressions: [{ key: 'scrape', operator: 'Equals', values: ['cart'] }] },
    }),
    cure: (s) => Object.assign(s.monitor.spec.selector.matchExpressions[0], { operator: 'In' }),
  },
  'invalid-monitor': { fault: endpoint({ interval: '30' }), cure: endpoint({ interval: '30s' }) },
  'invalid-relabeling': {
    fault: relabelings({ sourceLabels: ['__meta_kubernetes_pod_node_name'] }),
    cure: (s) => Object.assign(s.endpoint.relabelings[0], { targetLabel: 'node' }),
  },
  'monitor-rejected': {
    flags: '--live',
    given: [noJob],
    fault: rejectionStatus('failed to get token from secret: secrets "token" is forbidden'),
    cure: "correct what the operator's message names. `kubectl describe` on the monitor shows its status and events.",
  },
  'operator-dependent': {
    fault: endpoint({ authorization: { type: 'Bearer' } }),
    cure: endpoint({ authorization: undefined }),
  },
  'reconciliation-fails': { fault: spec('monitor', { sampleLimit: -1 }), cure: spec('monitor', { sampleLimit: 0 }) },
  'reference-missing': {
    given: [tokenSecret],
    flags: '--complete',
    note: 'the Secret is named `token`',
    fault: tokenIn('cart-token'),
    show: { ServiceMonitor: 'spec.endpoints.0.authorization' },
    cure: tokenIn('token'),
  },
  'reload-failed': {
    flags: '--live',
    note: 'Prometheus reports that its last reload failed',
    fault: all(noJob, api({ hasReloaded: false })),
    show: ENDPOINT_PORT,
    cure: "find the error in the collector's log, and correct the object that it names, which may be another monitor.",
  },
  'secret-forbidden': {
    given: [podMonitoring, without('prometheus'), secretRole(GOOGLE_ACCOUNT)],
    flags: '--complete --collector google-managed',
    fault: edit('Role', (role) => Object.assign(role.rules[0], { verbs: ['get'] })),
    show: { Role: 'rules', PodMonitoring: 'spec.endpoints.0.authorization' },
    cure: edit('Role', (role) => role.rules[0].verbs.push('list', 'watch')),
  },
  'secret-not-refreshed': {
    given: [otelObject({ mtls: { enabled: true } }), tokenSecret, secretRole(ALLOCATOR)],
    show: {
      OpenTelemetryCollector: 'spec.targetAllocator.prometheusCR',
      ServiceMonitor: 'spec.endpoints.0.authorization',
    },
    cure: edit('OpenTelemetryCollector', (one) =>
      Object.assign(one.spec.targetAllocator.prometheusCR, { secretNamespaces: ['shop'] }),
    ),
  },
  'timeout-exceeds-interval': { fault: endpoint({ interval: '10s', scrapeTimeout: '30s' }) },
  'token-malformed': {
    given: [...PLAIN, tokenIn('token')],
    fault: add('Secret/shop/token', { stringData: { token: 'example\n' } }),
    show: { ServiceMonitor: 'spec.endpoints.0.authorization' },
    cure: edit('Secret', (secret) => Object.assign(secret.stringData, { token: 'example' })),
  },
  'unknown-field': {
    fault: endpoint({ timeout: '5s' }),
    cure: endpoint({ timeout: undefined, scrapeTimeout: '5s' }),
  },
  'unknown-scrape-class': {
    fault: all(spec('prometheus', { scrapeClasses: [{ name: 'istio' }] }), spec('monitor', { scrapeClass: 'mesh' })),
    cure: spec('monitor', { scrapeClass: 'istio' }),
  },
};

const SELECT: Record<string, Example> = {
  'collector-not-found': {
    given: [
      ...PLAIN,
      meta('prometheus', { name: 'obs-kube-prometheus-stack-prometheus' }),
      meta('monitor', { labels: { release: 'kps' } }),
    ],
    flags: KPS,
    fault: spec('prometheus', { serviceMonitorSelector: { matchLabels: { release: 'obs' } } }),
    cure: 'give the preset the release and namespace of the stack that is installed, which here is `release=obs`.',
  },
  'collector-not-managed': {
    given: WITH_OPERATOR,
    flags: '--complete',
    fault: operatorArgs('--namespaces=shop'),
    cure: operatorArgs('--namespaces=shop,monitoring'),
  },
  'collector-not-running': {
    flags: '--live',
    given: [noCollectorPod],
    fault: spec('prometheus', { replicas: 0 }),
    cure: 'scale the collector up. If it has pods that do not run, `kubectl describe pod` shows why.',
  },
  'job-missing': {
    flags: '--live',
    note: 'Prometheus has no job for this endpoint',
    fault: noJob,
    show: ENDPOINT_PORT,
    cure: 'if the monitor is new, check again with `--wait 2m`. Otherwise check that the operator runs, and read its log.',
  },
  'monitor-not-selected': {
    flags: '--complete',
    fault: all(
      spec('prometheus', { serviceMonitorSelector: { matchLabels: { release: 'kps' } } }),
      meta('monitor', { labels: { app: 'cart' } }),
    ),
  },
  'namespace-not-watched': {
    given: WITH_OPERATOR,
    fault: operatorArgs('--namespaces=monitoring'),
    cure: operatorArgs('--namespaces=monitoring,shop'),
  },
};

const DISCOVER: Record<string, Example> = {
  'collector-token-missing': { fault: spec('prometheus', { automountServiceAccountToken: false }) },
  'discovery-forbidden': {
    flags: '--complete',
    fault: (s) => s.discoveryRole.rules[0].resources.pop(),
    show: { 'ClusterRole/discovery': 'rules' },
    cure: (s) => s.discoveryRole.rules[0].resources.push('pods'),
  },
  'no-targets': {
    flags: '--live',
    note: 'Prometheus has the job and no target',
    fault: noTargets,
    show: SELECTOR,
    cure: "look for the job on the collector's service discovery page, which shows dropped targets, and for errors in its log.",
  },
  'watch-forbidden': {
    flags: '--complete',
    fault: (s) => s.discoveryRole.rules[0].verbs.pop(),
    show: { 'ClusterRole/discovery': 'rules' },
    cure: (s) => s.discoveryRole.rules[0].verbs.push('watch'),
  },
};

const MATCH: Record<string, Example> = {
  'address-invalid': {
    given: SCRAPE_CONFIG,
    fault: listing('http://nas.lan:9100/metrics'),
    cure: listing('nas.lan:9100'),
  },
  'host-not-found': { given: SCRAPE_CONFIG, fault: listing('cart-metrics:80') },
  'invalid-object': { fault: set('servicePort', { targetPort: '8080' }) },
  'namespace-mismatch': {
    fault: meta('monitor', { namespace: 'monitoring' }),
    show: { ...SELECTOR, Service: ['metadata.namespace', 'metadata.labels'] },
  },
  'no-replicas': { fault: spec('workload', { replicas: 0 }), cure: spec('workload', { replicas: 1 }) },
  'selector-mismatch': {
    fault: spec('monitor', { selector: { matchLabels: { scrape: 'carts' } } }),
    show: { ...SELECTOR, Service: 'metadata.labels' },
  },
  'service-without-pods': {
    fault: spec('service', { selector: { app: 'carts' } }),
    show: { Deployment: 'spec.template.metadata.labels', Service: 'spec.selector' },
  },
};

const PORT: Record<string, Example> = {
  'port-not-found': { fault: endpoint({ port: 'web' }), show: { Service: 'spec.ports' } },
  'target-port-not-found': {
    fault: set('servicePort', { targetPort: 'web' }),
    show: { Deployment: `${CONTAINER}.ports` },
  },
};

const RELABEL: Record<string, Example> = {
  'collector-dials-itself': {
    fault: relabelings({
      sourceLabels: ['__meta_kubernetes_pod_ip'],
      targetLabel: '__address__',
      replacement: '$2:8080',
    }),
    cure: (s) => Object.assign(s.endpoint.relabelings[0], { replacement: '$1:8080' }),
  },
  'limit-too-low': {
    fault: all(spec('workload', { replicas: 3 }), spec('monitor', { targetLimit: 2 })),
    cure: spec('monitor', { targetLimit: 10 }),
  },
  'relabel-drops-target': {
    fault: relabelings(keep('__name__', 'cart_.*')),
    cure: all(endpoint({ relabelings: undefined }), series(keep('__name__', 'cart_.*'))),
  },
  'series-name-dropped': { fault: series({ action: 'labelkeep', regex: 'job|instance' }) },
  'series-name-invalid': {
    fault: relabelings({ action: 'labelmap', regex: '__meta_kubernetes_pod_label_(.+)', replacement: '$2' }),
    cure: (s) => Object.assign(s.endpoint.relabelings[0], { replacement: '$1' }),
  },
};

const NETWORK: Record<string, Example> = {
  'mesh-refuses': {
    flags: '--complete',
    fault: all(
      meta('namespace', { labels: { 'istio-injection': 'enabled' } }),
      add('PeerAuthentication/shop/default', { spec: { mtls: { mode: 'STRICT' } } }),
    ),
    cure: add('PeerAuthentication/shop/cart-metrics', {
      spec: { selector: { matchLabels: { app: 'cart' } }, portLevelMtls: { 8080: { mode: 'PERMISSIVE' } } },
    }),
  },
  'network-policy-blocks': {
    flags: '--complete',
    fault: admitting(80),
    cure: edit('NetworkPolicy', (one) => Object.assign(one.spec.ingress[0].ports[0], { port: 8080 })),
  },
  'target-unreachable': {
    flags: '--live',
    fault: getFails('dial tcp 10.1.0.1:8443: connect: no route to host'),
    show: ENDPOINT_PORT,
    cure: "look for a firewall, a security group or a network plugin's own policy between the collector and the target.",
  },
};

const LISTEN: Record<string, Example> = {
  'broken-upstream': {
    given: [proxy(), bindsTo('127.0.0.1:8080')],
    fault: bindsTo('127.0.0.1:8081'),
    show: { Deployment: 'spec.template.spec.containers.1.args' },
  },
  'connection-refused': {
    flags: '--live',
    fault: getFails(REFUSED),
    show: ENDPOINT_PORT,
    cure: "find out from the program's log which address it listens on. Scrape that port, and make sure that the address is not a loopback address.",
  },
  'dialect-guessed': {
    fault: dialect({ dialect: 'kubebuilder', guessed: true }),
    cure: 'pass `flags` where you adopt the workload, such as `MetricsFlags.kubebuilder()`.',
  },
  'flags-not-parsed': {
    given: SECURE,
    fault: args('--leader-elect', 'true', '--metrics-bind-address=:8443', '--metrics-secure=true'),
  },
  'init-container-target': {
    given: [podMonitor, args()],
    fault: set('pod', { initContainers: [{ name: 'setup', ports: [{ name: 'metrics', containerPort: 9000 }] }] }),
    show: { PodMonitor: 'spec.podMetricsEndpoints.0.port' },
    cure: (s) => Object.assign(s.pod.initContainers[0].ports[0], { name: 'setup' }),
  },
  'loopback-bind': { fault: bindsTo('127.0.0.1:8080') },
  'metrics-disabled': { fault: bindsTo('0') },
  'module-not-found': {
    given: PROBE,
    fault: spec('monitor', { module: 'http2xx' }),
    show: { Deployment: `${CONTAINER}.image` },
    cure: spec('monitor', { module: 'http_2xx' }),
  },
  'not-metrics': {
    flags: '--live',
    given: [app(8443)],
    fault: all(
      path('/'),
      fails('received unsupported Content-Type "text/html" and no fallback_scrape_protocol specified for target'),
    ),
    cure: 'set `path` and `port` to where the program serves its metrics.',
  },
  'pod-cannot-start': {
    flags: '--complete',
    note: 'the ServiceAccount is named `cart`',
    fault: set('pod', { serviceAccountName: 'carts' }),
    cure: set('pod', { serviceAccountName: 'cart' }),
  },
  'pod-not-running': {
    flags: '--live',
    note: 'the image does not exist',
    fault: all(
      set('container', { image: 'example.com/cart:v9' }),
      state({ podStatus: waiting('manager', 'ImagePullBackOff') }),
      noTargets,
    ),
    cure: 'correct the cause, which `kubectl describe pod` or `kubectl logs --previous` shows.',
  },
  'pod-security': {
    flags: '--complete',
    fault: all(
      meta('namespace', { labels: { 'pod-security.kubernetes.io/enforce': 'baseline' } }),
      set('container', { securityContext: { privileged: true } }),
    ),
    cure: set('container', { securityContext: undefined }),
  },
  'port-in-doubt': {
    given: [app()],
    fault: targetPort(9090),
    show: { Deployment: `${CONTAINER}.ports` },
    cure: targetPort(8080),
  },
  'probe-target-missing': {
    given: [app(9115, { image: 'prom/blackbox-exporter' })],
    fault: path('/probe'),
    show: { Deployment: `${CONTAINER}.image` },
    cure: endpoint({ params: { target: ['https://example.com'] } }),
  },
  'process-exits': { fault: bindsTo('8080'), cure: bindsTo(':8080') },
  'query-in-path': {
    given: [app()],
    fault: path('/metrics?debug=1'),
    cure: endpoint({ path: '/metrics', params: { debug: ['1'] } }),
  },
  'scrape-failed': {
    flags: '--live',
    fault: fails('server returned HTTP status 500 Internal Server Error'),
    show: ENDPOINT_PORT,
    cure: "look for the cause of the quoted error in the log of the target's pod.",
  },
  'scrape-timeout': {
    flags: '--live',
    fault: all(endpoint({ scrapeTimeout: '1s' }), getFails('context deadline exceeded')),
    cure: 'raise `scrapeTimeout` if the target is slow. If it never answers, look for a firewall that drops the packets.',
  },
  'token-not-mounted': { fault: set('pod', { automountServiceAccountToken: false }) },
  'wrong-path': { fault: path('/metrics/') },
  'wrong-port': { fault: targetPort(9090), show: ARGS },
};

const TLS: Record<string, Example> = {
  'certificate-expired': {
    flags: '--live',
    given: ISSUED,
    fault: getFails('tls: failed to verify certificate: x509: certificate has expired or is not yet valid'),
    show: { ServiceMonitor: 'spec.endpoints.0.tlsConfig' },
    cure: 'renew the certificate, and restart the pods if the program does not reload it.',
  },
  'scheme-mismatch': { given: SECURE, fault: endpoint({ scheme: 'http' }), show: ARGS },
  'tls-name-mismatch': {
    given: ISSUED,
    fault: trusts('serving', 'ca.crt', 'cart.shop.svc'),
    show: { Certificate: 'spec.dnsNames' },
  },
  'tls-untrusted': {
    given: ISSUED,
    fault: endpoint({ tlsConfig: { serverName: SERVER_NAME } }),
    show: { ServiceMonitor: ['spec.endpoints.0.scheme', 'spec.endpoints.0.tlsConfig'], Certificate: 'spec.secretName' },
  },
};

const AUTH: Record<string, Example> = {
  'collector-file-missing': { given: SECURE, fault: endpoint({ bearerTokenFile: `${TOKEN_FILE}s` }) },
  'credentials-refused': {
    flags: '--live',
    given: [tokenSecret],
    fault: fails('server returned HTTP status 401 Unauthorized'),
    show: { ServiceMonitor: 'spec.endpoints.0.authorization' },
    cure: "check that the Secret has a current token or password. The log of the target's pod may say why it was refused.",
  },
  'no-credentials': {
    given: [tokenSecret, endpoint({ authorization: undefined })],
    note: "the Secret `token` has a ServiceAccount's token",
    show: { ...ARGS, ...ENDPOINT },
    cure: tokenIn('token'),
  },
  'reader-forbidden': {
    given: SECURE,
    flags: '--complete',
    fault: withAccount('readerBinding', 'default'),
    show: { 'ClusterRoleBinding/reader': 'subjects' },
    cure: withAccount('readerBinding', 'monitoring'),
  },
  'review-forbidden': {
    given: SECURE,
    flags: '--complete',
    fault: withAccount('reviewBinding', 'default'),
    show: { 'ClusterRoleBinding/reviews': ['roleRef', 'subjects'] },
    cure: withAccount('reviewBinding', 'shop'),
  },
  'secret-masked': {
    given: [otelObject(), tokenSecret, secretRole(ALLOCATOR)],
    show: { OpenTelemetryCollector: 'spec.targetAllocator.enabled', ServiceMonitor: 'spec.endpoints.0.authorization' },
    cure: allocator({ mtls: { enabled: true } }),
  },
  'token-unusable': {
    given: SECURE,
    fault: mount(TOKEN_FILE.replace('/token', ''), projectedToken({ audience: 'vault' })),
    cure: (s) => Object.assign(s.pod.volumes[0], projectedToken({})),
  },
};

const merging = (...lines: string[]) => `apiVersion: v1
kind: Service
metadata: {name: web, namespace: shop}
spec:
  ports:
${lines.map((line, i) => `    ${i ? ' ' : '-'} ${line}\n`).join('')}`;

const ONLY_TEAM = all(endpoint({ honorLabels: true }), series(keep('namespace', 'team')));

const WARNINGS: Record<string, Example> = {
  'ambiguous-field': {
    file: {
      name: 'web.yaml',
      text: merging('port: 8080', '<<: {name: http, port: 80}'),
      corrected: merging('<<: {name: http}', 'port: 8080'),
    },
  },
  'annotations-not-read': {
    given: [app(), without('monitor')],
    note: 'the only collector is run by the Prometheus operator',
    fault: annotatedPods({ port: '8080' }),
    cure: add('PodMonitor/shop/cart', {
      spec: { selector: { matchLabels: { app: 'cart' } }, podMetricsEndpoints: [{ port: 'http' }] },
    }),
  },
  'collector-disagrees': {
    flags: '--live',
    note: 'Prometheus still scrapes `/stats`',
    fault: all(path('/metrics'), target({ url: 'https://10.1.0.1:8443/stats' })),
    cure: 'if the objects have just changed, check again in a few minutes. Otherwise check that the operator runs, and read its log.',
  },
  'conflicting-objects': {
    given: [...PLAIN, spec('workload', { replicas: 1 }), (s) => s.copy(s.workload, 'cart')],
    fault: edit('Deployment', (copy) => Object.assign(copy.spec, { replicas: 2 })),
    show: { Deployment: 'spec.replicas' },
    cure: 'remove or rename one of the two objects.',
  },
  'dashboard-not-loaded': {
    given: [...NO_PROMETHEUS, meta('monitor', { labels: { release: 'kps' } })],
    flags: KPS,
    fault: add('ConfigMap/shop/dashboard', {
      labels: { 'grafana-dashboard': '1' },
      data: { 'cart.json': '{"title": "Cart", "panels": []}' },
    }),
    cure: edit('ConfigMap', (one) => Object.assign(one.metadata, { labels: { grafana_dashboard: '1' } })),
  },
  'duplicate-scrape': {
    given: [...PLAIN, (s) => Object.assign(s.copy(s.service, 'cart-headless').spec, { clusterIP: 'None' })],
    show: { ...SELECTOR, Service: 'metadata.labels' },
    cure: edit('Service', (one) => delete one.metadata.labels),
  },
  'invalid-annotation': {
    fault: meta('workload', { annotations: { 'cdk8s-scrape/dialect': 'kube-builder' } }),
    cure: dialect('kubebuilder'),
  },
  'job-mismatch': {
    given: [...WITH_RULES, alertOn('up{job="cart"} == 0')],
    show: EXPRESSION,
    cure: edit('PrometheusRule', (one) =>
      Object.assign(one.spec.groups[0].rules[0], { expr: 'up{job="cart-metrics"} == 0' }),
    ),
  },
  'label-not-found': {
    fault: spec('monitor', { targetLabels: ['app'] }),
    show: { Deployment: 'spec.template.metadata.labels' },
    cure: spec('monitor', { targetLabels: undefined, podTargetLabels: ['app'] }),
  },
  'namespace-overwritten': {
    given: [kueue('')],
    note: 'the program is Kueue',
    fault: endpoint({ honorLabels: false }),
    cure: endpoint({ honorLabels: true }),
  },
  'no-monitors': {
    given: [...PLAIN, without('workload')],
    fault: spec('monitor', { endpoints: [] }),
    cure: 'add a monitor with an endpoint. If a Helm chart renders its monitor only on request, set the value that enables it.',
  },
  'no-series-kept': {
    fault: series(keep('__name__', 'cart_.*'), keep('__name__', 'go_.*')),
    cure: series(keep('__name__', 'cart_.*|go_.*')),
  },
  'pods-left-out': {
    fault: all(
      spec('workload', { replicas: 3 }),
      relabelings(
        { action: 'hashmod', sourceLabels: ['__address__'], modulus: 2, targetLabel: '__tmp' },
        keep('__tmp', '0'),
      ),
    ),
    cure: 'remove the rules, or add a monitor that keeps the other pods.',
  },
  'rule-not-selected': {
    given: [...WITH_RULES, alertOn('up == 0')],
    fault: all(
      spec('prometheus', { ruleSelector: { matchLabels: { release: 'kps' } } }),
      edit('PrometheusRule', (one) => Object.assign(one.metadata, { labels: { app: 'cart' } })),
    ),
    cure: edit('PrometheusRule', (one) => Object.assign(one.metadata.labels, { release: 'kps' })),
  },
  'series-dropped': {
    given: [...WITH_RULES, alertOn('go_goroutines{job="cart-metrics"} > 1000')],
    fault: series(drop('__name__', 'go_.*')),
    show: EXPRESSION,
    cure: series(drop('__name__', 'go_(gc|memstats)_.*')),
  },
  'setting-misread': {
    given: NO_PROMETHEUS,
    flags: ALLOY,
    fault: relabelings({ sourceLabels: ['pod'], targetLabel: 'pod', replacement: '' }),
    cure: relabelings({ action: 'labeldrop', regex: 'pod' }),
  },
  'tenant-token': {
    given: SECURE,
    fault: all(ONLY_TEAM, (s) => s.readerBinding.subjects.push(subject('team', 'app'))),
    cure: (s) => s.readerBinding.subjects.pop(),
  },
  'token-exposed': { fault: endpoint({ bearerTokenFile: TOKEN_FILE }), show: ENDPOINT, cure: noToken },
  'traffic-cut-off': {
    fault: all(admitting(8080), (s) => s.container.ports.push({ name: 'webhook-server', containerPort: 9443 })),
    cure: add('NetworkPolicy/shop/webhook', {
      spec: { podSelector: { matchLabels: { app: 'cart' } }, ingress: [{ ports: [{ port: 9443 }] }] },
    }),
  },
  'unscraped-workload': {
    given: [
      ...PLAIN,
      (s) => Object.assign(s.copy(s.workload, 'till').spec.template.metadata, { labels: { app: 'till' } }),
    ],
    show: { 'Deployment/shop/till': `${CONTAINER}.args` },
    cure: add('PodMonitor/shop/till', {
      spec: { selector: { matchLabels: { app: 'till' } }, podMetricsEndpoints: [{ port: 'metrics' }] },
    }),
  },
  'unused-dialect': {
    file: {
      name: '.cdk8s-scrape.yaml',
      text: 'dialects:\n  - object: Deployment/shop/carts\n    dialect: kubebuilder\n',
      corrected: 'dialects:\n  - object: Deployment/shop/cart\n    dialect: kubebuilder\n',
    },
  },
  'unused-suppression': {
    file: {
      name: '.cdk8s-scrape.yaml',
      text: 'suppress:\n  - rule: loopback-bind\n    object: Deployment/shop/cart\n    reason: a sidecar forwards the port\n',
    },
    cure: 'remove the entry, or correct its `rule` or `object`.',
  },
  'webhook-certificate-missing': {
    given: [
      bareKueue('internalCertManagement: {enable: false}\n'),
      endpoint({ honorLabels: true }),
      keyPairAt('/etc/kueue/metrics/certs'),
      mount('/visibility', { secret: { secretName: 'pair' } }),
    ],
    show: { ConfigMap: 'data', Deployment: `${CONTAINER}.volumeMounts` },
    cure: "mount the Secret with the webhook's certificate at `/tmp/k8s-webhook-server/serving-certs`.",
  },
};

export const EXAMPLES: Readonly<Record<string, Example>> = Object.assign(
  {},
  ...[ACCEPT, SELECT, DISCOVER, MATCH, PORT, RELABEL, NETWORK, LISTEN, TLS, AUTH, WARNINGS],
);
