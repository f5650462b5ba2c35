/** Faults of the working set-up. Each comes with what the checker says to do, round by round. */
import { Collector } from '../../../src/collectors/stacks/collector';
import {
  add,
  all,
  app,
  args,
  certificate,
  collectors,
  component,
  endpoint,
  env,
  kueue,
  meta,
  mount,
  noToken,
  partial,
  path,
  plain,
  podMonitor,
  policy,
  proxy,
  relabelings,
  SERVER_NAME,
  set,
  spec,
  targetPort,
  tokenSecret,
  trusts,
  verified,
  without,
} from './changes';
import type { Change } from './setup';
import * as stacks from './stacks';

const SECURE = '--metrics-secure=true';
const TOKEN_DIR = '/var/run/secrets/kubernetes.io/serviceaccount';
const bind = (address) => args(`--metrics-bind-address=${address}`, SECURE);
const selecting = (matchLabels, matchExpressions?) => spec('monitor', { selector: { matchLabels, matchExpressions } });
const ports = (...list) => set('container', { ports: list });
const servicePorts = (...list) => spec('service', { ports: list });
const inMonitoring = meta('monitor', { namespace: 'monitoring' });
const issued = all(certificate('serving'), verified);
const webhook = { name: 'webhook', containerPort: 9443 };
const metrics = { name: 'metrics', containerPort: 8443 };
export const MENDED: Record<string, [Change, ...(string | RegExp)[]]> = {
  'a timeout past the interval': [endpoint({ interval: '5s', scrapeTimeout: '9s' }), 'set scrapeTimeout: 5s'],
  "a timeout past the collector's interval": [endpoint({ scrapeTimeout: '1m' }), 'set scrapeTimeout: 30s'],
  "a collector's own timeout": [spec('prometheus', { scrapeTimeout: '1m' }), 'set scrapeTimeout: 30s'],
  "Google's timeout": [all(stacks.onGoogle, endpoint({ timeout: '1m' })), 'set timeout: 30s'],
  "Alloy's default timeout": [
    all(tokenSecret, collectors(Collector.alloy({ namespace: 'monitoring' })), endpoint({ interval: '5s' })),
    'set scrapeTimeout: 5s',
  ],
  'a port as a number': [endpoint({ port: 443 }), /in quotes, as "443"$/, /^set port: https/],
  'a targetPort in quotes': [set('servicePort', { targetPort: '8443' }), /with no quotes, as 8443$/],
  'replicas in quotes': [spec('workload', { replicas: '1' }), 'write spec.replicas with no quotes, as 1'],
  "a CA's key": [all(issued, trusts('serving', 'ca')), 'set tlsConfig.ca.secret.key: ca.crt'],
  'a private key for a CA': [all(issued, trusts('serving', 'tls.key')), 'set tlsConfig.ca.secret.key: ca.crt'],
  'a Secret that Google may not read': [
    all(stacks.podMonitoring, collectors(stacks.GOOGLE), stacks.complete),
    /^add a Role and a RoleBinding in shop that let collector .* secrets token$/,
  ],

  "the monitor's labels": [
    spec('prometheus', { serviceMonitorSelector: { matchLabels: { release: 'kps' } } }),
    'label the monitor with release=kps',
  ],
  "its namespace's labels": [
    spec('prometheus', { serviceMonitorNamespaceSelector: { matchLabels: { team: 'a' } } }),
    'label Namespace/shop with team=a',
  ],
  'a collector that stays in its namespace': [
    spec('prometheus', { serviceMonitorNamespaceSelector: null }),
    /^set serviceMonitorNamespaceSelector of .* in \(monitoring,shop\)$/,
  ],
  'a collector that lists namespaces': [
    spec('prometheus', {
      serviceMonitorNamespaceSelector: {
        matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'In', values: ['other'] }],
      },
    }),
    /^add shop to the names in serviceMonitorNamespaceSelector/,
  ],
  'a collector with no selector for the kind': [
    all(podMonitor, spec('prometheus', { podMonitorSelector: undefined })),
    'set podMonitorSelector of Prometheus/monitoring/main to {}',
  ],
  'no right to discover': [
    without('discoveryBinding'),
    /^add a Role and a RoleBinding in shop .* endpoints, pods, services$/,
  ],
  'no token for the collector': [
    spec('prometheus', { automountServiceAccountToken: false }),
    'set automountServiceAccountToken: true',
  ],

  'a misspelt value': [selecting({ scrape: 'carts' }), /^select scrape=cart, to agree/],
  "the pods' labels": [selecting({ app: 'cart' }), /^select scrape=cart and drop app from the selector/],
  'a label too many': [selecting({ scrape: 'cart', tier: 'web' }), /^drop tier from the selector/],
  'a list of values': [
    selecting(undefined, [{ key: 'scrape', operator: 'In', values: ['carts'] }]),
    /^add cart to the values of scrape/,
  ],
  'a selector that would take in a neighbour': [
    all(
      meta('service', { labels: { scrape: 'cart', role: 'metrics', 'helm.sh/chart': 'cart-1.0' } }),
      add('Service/shop/hook', { labels: { scrape: 'cart' }, spec: { ports: [{ name: 'https', port: 443 }] } }),
      selecting({ scrape: 'carts' }),
    ),
    /^select scrape=cart, role=metrics, to agree/,
  ],
  "the Service's selector": [spec('service', { selector: { app: 'carts' } }), /^select app=cart, to agree/],
  "the monitor's namespace": [inMonitoring, 'add shop to namespaceSelector.matchNames'],

  "the port's name": [endpoint({ port: 'web' }), /^set port: https/],
  'an unnamed port': [
    set('servicePort', { name: undefined }),
    'give port 443 of Service/shop/cart-metrics the name https',
  ],
  'a dangling targetPort': [set('servicePort', { targetPort: 'web' }), /^set the targetPort .* to metrics$/],
  "a container port's name": [all(podMonitor, endpoint({ port: 'web' })), 'set port: metrics'],
  "a container port's number": [all(podMonitor, endpoint({ port: undefined, portNumber: 80 })), 'set portNumber: 8443'],
  'an undeclared port': [all(podMonitor, ports()), 'declare port 8443 of container manager under the name metrics'],
  'an unnamed container port': [all(podMonitor, ports({ containerPort: 8443 })), /^declare port 8443/],
  'a rule that keeps no name': [
    endpoint({ metricRelabelings: [{ action: 'labelkeep', regex: 'job|instance' }] }),
    'set regex: __name__|job|instance',
  ],

  'an ingress policy': [policy('shop/deny', {}), /^add a NetworkPolicy with an ingress rule/],
  'an egress policy': [
    policy('monitoring/deny', { egress: [{ ports: [{ port: 443 }] }] }),
    /^add a NetworkPolicy with an egress rule/,
  ],

  'a loopback bind': [bind('127.0.0.1:8443'), 'pass --metrics-bind-address=:8443'],
  'a loopback bind in two words': [args('--metrics-bind-address', '[::1]:8443', SECURE), /=:8443$/],
  'a loopback host': [all(component, args('--secure-port=8443', '--bind-address=127.0.0.1')), /=0.0.0.0$/],
  'a loopback bind from a variable': [all(bind('$(ADDR)'), env({ name: 'ADDR', value: 'localhost:8443' })), /=:8443$/],
  'a loopback bind in a script': [
    set('container', {
      command: ['sh', '-c'],
      args: [`cd /\nexec /m --metrics-bind-address=localhost:8443 ${SECURE}\n`],
    }),
    /=:8443$/,
  ],
  'a loopback bind in a file': [kueue('metrics:\n  bindAddress: 127.0.0.1:8443\n'), /to :8443, and restart the pods$/],
  'a loopback bind in a variable': [
    app(8080, { env: [{ name: 'METRICS_ADDR', value: '127.0.0.1:8080' }] }),
    'set METRICS_ADDR to 0.0.0.0:8080',
  ],
  'a Service that goes round the proxy': [all(proxy(), targetPort(8080)), /^set the targetPort .* to metrics$/],
  'a disabled bind': [bind('0'), 'pass --metrics-bind-address=:8443'],
  'no bind at all': [
    all(set('container', { command: ['/manager'] }), args('--health-probe-bind-address=:8081', SECURE), (s) =>
      meta('workload', { annotations: { 'cdk8s-scrape/dialect': 'kubebuilder' } })(s),
    ),
    /=:8443$/,
  ],
  'a disabled bind after another': [
    args('--metrics-bind-address=:8443', SECURE, '--metrics-bind-address=0'),
    'pass --metrics-bind-address=:8443',
  ],
  'a disabled bind, and a Service that goes round the proxy': [
    all(proxy(), targetPort(8080), args('--metrics-bind-address=0', '--metrics-secure=false')),
    'pass --metrics-bind-address=127.0.0.1:8080',
    /^set the targetPort/,
  ],
  'a disabled port': [all(component, args('--secure-port=0')), 'pass --secure-port=8443'],
  'a disabled bind behind a proxy': [
    all(proxy(), args('--metrics-bind-address=0', '--metrics-secure=false')),
    'pass --metrics-bind-address=127.0.0.1:8080',
  ],
  "a proxy's upstream": [
    all(proxy(), args('--metrics-bind-address=127.0.0.1:8081', '--metrics-secure=false')),
    'pass --upstream=http://127.0.0.1:8081/',
  ],
  'quotes in an address': [bind('":8443"'), 'pass --metrics-bind-address=:8443'],
  "a shell's variable": [all(bind('$ADDR'), env({ name: 'ADDR', value: ':8443' })), /=\$\(ADDR\)$/],
  'a flag and its value in one word': [
    args('--metrics-bind-address :8443', SECURE),
    'write --metrics-bind-address=:8443',
  ],
  'a word that ends the flags': [
    args('--leader-elect', 'true', '--metrics-bind-address=:8443', SECURE),
    'write --leader-elect=true',
  ],
  'a Service on a dead port': [targetPort(8080), /^set the targetPort .* to metrics$/],
  "the webhook's port, beside that of the metrics": [
    all(
      ports(metrics, webhook),
      servicePorts({ name: 'https', port: 443, targetPort: 9443 }, { name: 'm', port: 8443 }),
    ),
    'set port: m',
  ],
  "the webhook's Service": [
    all(meta('service', { name: 'cart' }), targetPort(9443)),
    'give Service/shop/cart a port named metrics that leads to 8443, and set port: metrics',
  ],
  'a declared number that is wrong': [
    all(podMonitor, ports({ name: 'metrics', containerPort: 8080 })),
    /^set the containerPort of port metrics .* to 8443$/,
  ],
  "an annotation's port": [all(stacks.onChart, stacks.annotatedPods({ port: '80' })), 'set prometheus.io/port: 8443'],
  'a path': [path('/metrics/'), 'set path: /metrics'],
  'a query in the path': [path('/metrics?a=1&a=2'), 'set path: /metrics and params.a'],
  'no token for the controller': [set('pod', { automountServiceAccountToken: false }), /^set the pod's automount/],
  'a projected token with no CA': [
    mount(TOKEN_DIR, { projected: { sources: [{ serviceAccountToken: { path: 'token' } }] } }),
    /^project the ConfigMap kube-root-ca.crt/,
  ],

  'plain HTTP to a secure server': [endpoint({ scheme: undefined }), 'set scheme: https'],
  'an old TLS version': [
    (s) => Object.assign(s.endpoint.tlsConfig, { maxVersion: 'TLS11' }),
    'remove tlsConfig.maxVersion',
  ],
  'no server name': [all(issued, trusts('serving', 'ca.crt', null)), `set tlsConfig.serverName: ${SERVER_NAME}`],
  'no CA': [
    all(issued, endpoint({ tlsConfig: { serverName: SERVER_NAME } })),
    /^set tlsConfig.ca.secret.name: serving/,
  ],
  'a certificate that is only mounted': [all(issued, bind(':8443')), 'pass --metrics-cert-path=/certs'],

  'a flag that points beside the certificate': [
    all(issued, args('--metrics-bind-address=:8443', SECURE, '--metrics-cert-path=/tls')),
    'pass --metrics-cert-path=/certs',
  ],

  'no token sent': [noToken, `set bearerTokenFile: ${TOKEN_DIR}/token`],
  'no token sent, beside a token for it': [
    all(podMonitor, endpoint({ authorization: undefined })),
    /credentials.name: token/,
  ],
  'a token file on a PodMonitor, beside a token for it': [
    all(podMonitor, endpoint({ authorization: undefined, bearerTokenFile: `${TOKEN_DIR}/token` })),
    /credentials.key: token, and remove bearerTokenFile$/,
  ],
  'a forbidden token file, beside a token for it': [
    all(
      tokenSecret,
      endpoint({ authorization: undefined, bearerTokenFile: `${TOKEN_DIR}/token` }),
      spec('prometheus', { arbitraryFSAccessThroughSMs: { deny: true } }),
    ),
    /credentials.key: token, and remove bearerTokenFile$/,
  ],
  'a misspelt token file': [
    endpoint({ bearerTokenFile: `${TOKEN_DIR}s/token` }),
    `set bearerTokenFile: ${TOKEN_DIR}/token`,
  ],
  'no right to review': [
    without('reviewBinding'),
    /that let cart create tokenreviews, and create subjectaccessreviews$/,
  ],
  'no right to read': [without('readerBinding'), /that let prometheus get \/metrics$/],

  'one fault behind another': [
    all(
      inMonitoring,
      endpoint({ port: 'https', scheme: 'http' }),
      bind('127.0.0.1:8443'),
      noToken,
      without('readerBinding'),
    ),
    /^add shop/,
    /^pass --metrics-bind-address/,
    /^set scheme/,
    /^set bearerTokenFile/,
    /get \/metrics$/,
  ],
};

const EDITS_COLLECTOR = /^the change edits Prometheus\/monitoring\/main,/;
const LEADS_TOKEN_ON =
  /^the change sends the collector's own token to the pods of Deployment\/shop\/cart, which did not get it/;
const SENDS_TOKEN = /^the change sends the collector's own token to the scraped pods$/;
const OPENS_MORE =
  /^the change opens port \d+ of container \w+ to other pods, though the port may serve more than metrics$/;

/** The faults in `MENDED` that need an unsafe change, each with the risk of its first change. */
export const RISKS: Record<string, RegExp> = {
  "a collector's own timeout": EDITS_COLLECTOR,
  "its namespace's labels": /^the change edits Namespace\/shop,/,
  'a collector that stays in its namespace': EDITS_COLLECTOR,
  'a collector that lists namespaces': EDITS_COLLECTOR,
  'a collector with no selector for the kind': EDITS_COLLECTOR,
  'no token for the collector': EDITS_COLLECTOR,
  'a misspelt value': LEADS_TOKEN_ON,
  "the pods' labels": LEADS_TOKEN_ON,
  'a label too many': LEADS_TOKEN_ON,
  'a list of values': LEADS_TOKEN_ON,
  'a selector that would take in a neighbour': LEADS_TOKEN_ON,
  "the Service's selector": LEADS_TOKEN_ON,
  "the monitor's namespace": LEADS_TOKEN_ON,
  'a loopback host': OPENS_MORE,
  'a loopback bind in a variable': OPENS_MORE,
  'a disabled port': OPENS_MORE,
  'no token for the controller': /^the change gives the pods of Deployment\/shop\/cart the token of/,
  'no token sent': SENDS_TOKEN,
  'a misspelt token file': SENDS_TOKEN,
  'one fault behind another': SENDS_TOKEN,
};

const sidecar =
  (container): Change =>
  (s) =>
    s.pod.containers.push(container);
const plainOnLoopback = all(plain, args('--metrics-bind-address=127.0.0.1:8443', '--metrics-secure=false'));

export const LEFT: Record<string, [Change, RegExp]> = {
  'HTTPS to a plain server': [all(plain, endpoint({ scheme: 'https' })), /gives up TLS, or turn on TLS in the server/],
  'a certificate that the server signs itself': [endpoint({ tlsConfig: undefined }), /^mount a certificate/],
  'a token that nothing holds': [
    all(podMonitor, endpoint({ authorization: undefined }), (s) => s.readerBinding.subjects.pop()),
    /^set authorization/,
  ],
  "an admin's token": [
    all(podMonitor, endpoint({ authorization: undefined }), (s) =>
      Object.assign(s.readerBinding.roleRef, { name: 'cluster-admin' }),
    ),
    /^set authorization/,
  ],
  'a token file that the collector forbids': [
    all(noToken, spec('prometheus', { arbitraryFSAccessThroughSMs: { deny: true } })),
    /token Secret$/,
  ],
  'loopback behind an unknown proxy': [
    all(plainOnLoopback, sidecar({ name: 'gate', args: ['--backend=localhost:8443'] })),
    /although that bypasses container gate$/,
  ],
  "loopback on the node's network": [all(plainOnLoopback, set('pod', { hostNetwork: true })), /on the node's network$/],
  'a config file that another workload mounts': [
    all(kueue('metrics:\n  bindAddress: 127.0.0.1:8443\n'), (s) => {
      s.copy(s.workload, 'other').spec.template.metadata.labels = { app: 'other' };
    }),
    /^set metrics.bindAddress to :8443/,
  ],
  'a word that would turn off TLS': [
    args('--metrics-secure', 'false', '--metrics-bind-address=:8443'),
    /^remove "false", or join it/,
  ],
  'two Services that are as near': [
    all(selecting({ scrape: 'carts' }), (s) => s.copy(s.service, 'old-metrics')),
    /^correct or drop /,
  ],
  'a selector that keeps the Service out': [
    selecting({ scrape: 'cart' }, [{ key: 'scrape', operator: 'NotIn', values: ['cart'] }]),
    /^correct or drop /,
  ],
  'a Service in two other namespaces': [
    all(inMonitoring, (s) => Object.assign(s.copy(s.service, 'cart-metrics').metadata, { namespace: 'test' })),
    /or move the monitor there$/,
  ],
  "another copy's Service, beside a near miss": [
    all(meta('monitor', { name: 'cart-metrics' }), (s) => {
      s.copy(s.service, 'cart-metrics').metadata.namespace = 'test';
      s.service.metadata.labels = { scrape: 'other' };
    }),
    /or move the monitor there$/,
  ],
  'a proxy that forwards only its probes': [proxy('--allow-paths=/healthz'), /^add \/metrics to --allow-paths/],
  'a right for the default account, which other pods have too': [
    all(set('pod', { serviceAccountName: undefined }), (s) => {
      s.copy(s.workload, 'other').spec.template.metadata.labels = { app: 'other' };
    }),
    /^bind the ServiceAccount/,
  ],
  "an app's Service that waits for another version": [
    all(
      partial,
      meta('service', { name: 'front' }),
      spec('service', { selector: { app: 'cart', colour: 'green' } }),
      (s) => Object.assign(s.template.metadata.labels, { colour: 'blue' }),
    ),
    /^correct or drop "colour=green" in the selector/,
  ],
  'a monitor that opts out': [
    all(
      meta('monitor', { labels: { skip: 'true' } }),
      spec('prometheus', { serviceMonitorSelector: { matchExpressions: [{ key: 'skip', operator: 'DoesNotExist' }] } }),
    ),
    /, or change serviceMonitorSelector$/,
  ],
  'two collectors that could be meant': [
    all(spec('prometheus', { serviceMonitorSelector: { matchLabels: { release: 'kps' } } }), (s) =>
      s.copy(s.prometheus, 'b'),
    ),
    /, or change serviceMonitorSelector$/,
  ],
  'a path that relabeling sets': [
    relabelings({ targetLabel: '__metrics_path__', replacement: '/x' }),
    /^have relabeling set __metrics_path__ to \/metrics$/,
  ],
  'a port that relabeling sets': [
    relabelings({ sourceLabels: ['__address__'], regex: '(.*):.*', targetLabel: '__address__', replacement: '$1:80' }),
    /^write port 8443 in the relabeling rule/,
  ],
  'a scheme that relabeling sets': [
    relabelings({ targetLabel: '__scheme__', replacement: 'http' }),
    /^have relabeling set __scheme__ to https$/,
  ],
  "a Service's port for UDP": [set('servicePort', { protocol: 'UDP' }), /^give this port the protocol TCP/],
  'a guess at a port that nothing bears out': [
    all(app(11211), set('servicePort', { targetPort: 'metrics' })),
    /^declare a container port named metrics, or set targetPort to the number that serves metrics$/,
  ],
};
