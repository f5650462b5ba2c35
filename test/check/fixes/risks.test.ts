/** Each row of the manual's table of safe and unsafe changes, from both sides. */
import { expect, test } from 'vitest';
import { TOKEN_FILE } from '../../../src/kube/well-known';
import {
  add,
  all,
  app,
  args,
  endpoint,
  meta,
  noToken,
  plain,
  podMonitor,
  policy,
  set,
  spec,
  tokenSecret,
  without,
} from '../support/changes';
import { check } from '../support/setup';

const loopback = args('--metrics-bind-address=127.0.0.1:8443', '--metrics-secure=true');
const exporter = (image, ...words) => app(9100, { image, args: words });
const onLoopback = (image) => exporter(image, '--web.listen-address=127.0.0.1:9100');
const wantsRelease = spec('prometheus', { serviceMonitorSelector: { matchLabels: { release: 'kps' } } });
const labelled = (labels) => meta('monitor', { labels });
const central = all(plain, meta('monitor', { namespace: 'monitoring' }));
const looksInShop = spec('monitor', { namespaceSelector: { matchNames: ['shop'] } });
const misspelt = spec('service', { selector: { app: 'carts' } });
const servicePort = (port) => (s) => s.service.spec.ports.push(port);
const password = all(
  add('Secret/shop/login', { stringData: { user: 'a', password: 'b' } }),
  endpoint({ basicAuth: { username: { name: 'login', key: 'user' }, password: { name: 'login', key: 'password' } } }),
);
const sharer = (s) =>
  Object.assign(s.copy(s.workload, 'other').spec.template, { metadata: { labels: { app: 'other' } } });
const unsent = all(podMonitor, endpoint({ authorization: undefined }));
const ingressTo = (name) => (s) => {
  const ingress = s.add('Ingress/shop/front', {
    spec: { defaultBackend: { service: { name, port: { name: 'https' } } } },
  });
  ingress.apiVersion = 'networking.k8s.io/v1';
};

test.each([
  ["opening a controller's metrics server", loopback],
  ['opening an exporter', onLoopback('node-exporter')],
  ['adding a label', wantsRelease],
  [
    "correcting the object's own release",
    all(wantsRelease, labelled({ release: 'a', 'app.kubernetes.io/instance': 'a' })),
  ],
  ['correcting a release that starts its name', all(wantsRelease, labelled({ release: 'watcher' }))],
  ["a Role in the monitor's namespace", without('discoveryBinding')],
  ['review rights for an account of its own', without('reviewBinding')],
  ["a port's name", endpoint({ port: 'web' })],
  ['the selector of a Service for metrics', all(plain, misspelt)],
  ["a monitor's namespaces, with no credential", central],
  ['a policy for a port with metrics alone', policy('shop/deny', {})],
  ['a dedicated token', unsent],
])('%s is safe', (_, change) => {
  const [{ patches, unsafePatches, risk }] = check(change).findings;
  expect({ hasPatches: patches.length > 0, unsafePatches, risk }).toEqual({ hasPatches: true, unsafePatches: [] });
});

test.each([
  ['opening a server with an API', onLoopback('pushgateway'), /may serve more than metrics/],
  ['opening an exporter that probes other hosts', onLoopback('blackbox-exporter'), /may serve more than metrics/],
  [
    'opening a server beside another container',
    all(loopback, (s) => s.pod.containers.push({ name: 'gate' })),
    /container gate may be meant to guard the port/,
  ],
  [
    'opening a host port',
    all(loopback, (s) => Object.assign(s.container.ports[0], { hostPort: 8443 })),
    /the node's network/,
  ],
  ['opening a port of a LoadBalancer', all(loopback, spec('service', { type: 'LoadBalancer' })), /outside the cluster/],
  ['opening a port behind an Ingress', all(loopback, ingressTo('cart-metrics')), /outside the cluster/],
  ['starting a server with an API', exporter('prometheus', '--web.listen-address=":9100"'), /opens port 9100/],
  [
    "turning on the metrics of an app's port",
    app(3000, { image: 'grafana', env: [{ name: 'GF_METRICS_ENABLED', value: 'false' }] }),
    /opens port 3000/,
  ],
  [
    "overwriting another's release",
    all(wantsRelease, labelled({ release: 'b', 'app.kubernetes.io/instance': 'a' })),
    /overwrites the label release=b/,
  ],
  [
    'a Role in another namespace',
    all(central, looksInShop, without('discoveryBinding')),
    /in shop, which is not the monitor's/,
  ],
  [
    'review rights for a shared account',
    all(without('reviewBinding'), sharer),
    /Deployment\/shop\/other uses that account too/,
  ],
  ['review rights for default', set('pod', { serviceAccountName: undefined }), /every pod with no serviceAccountName/],
  [
    'the selector of a Service with another port',
    all(plain, misspelt, servicePort({ name: 'web', port: 80 })),
    /moves the traffic/,
  ],
  [
    'the selector of a Service with an external address',
    all(plain, misspelt, spec('service', { externalIPs: ['192.0.2.1'] })),
    /moves the traffic/,
  ],
  [
    'the targetPort of a NodePort',
    all(set('servicePort', { targetPort: 'web' }), spec('service', { type: 'NodePort' })),
    /moves the traffic/,
  ],
  ["a policy for the app's port", all(app(), policy('shop/deny', {})), /may serve more than metrics/],
  ['a password to further pods', all(plain, password, misspelt), /sends a credential to the pods of Deployment/],
  [
    'a parameter with a key to further pods',
    all(plain, endpoint({ params: { api_key: ['a'] } }), misspelt),
    /sends a credential/,
  ],
  ['a dedicated token to further pods', all(tokenSecret, misspelt), /sends a token to the pods of Deployment/],
  [
    "selecting a monitor that sends the collector's token anywhere",
    all(wantsRelease, spec('monitor', { namespaceSelector: { any: true } })),
    /unverified pods in any namespace/,
  ],
  ["the collector's token", noToken, /the collector's own token/],
  [
    'the token of an account that may list pods',
    all(unsent, (s) => s.discoveryBinding.subjects.push(s.readerBinding.subjects[1])),
    /may do more than read metrics/,
  ],
])('%s is unsafe', (_, change, expected) => {
  const [{ patches, unsafePatches, risk }] = check(change).findings;
  expect(risk).toMatch(expected);
  expect({ patches, hasUnsafePatches: unsafePatches.length > 0 }).toEqual({ patches: [], hasUnsafePatches: true });
});

test("a change for one monitor is unsafe if it leads another's token to further pods", () => {
  const second = (s) =>
    Object.assign(s.copy(s.monitor, 'second').spec.endpoints[0], { bearerTokenFile: undefined, path: '/other' });
  expect(check(misspelt, second).findings.flatMap(({ patches }) => patches)).toEqual([]);
});

test.each([
  ['a selector', misspelt],
  ['a label', wantsRelease],
  ["a port's name", endpoint({ port: 'web' })],
  ['a loopback bind', args('--metrics-bind-address=127.0.0.1:8443', '--metrics-secure=false')],
])('%s is never mended where a token would then go over plain HTTP', (_, change) => {
  expect(check(plain, endpoint({ bearerTokenFile: TOKEN_FILE }), change).findings[0]).toMatchObject({
    fix: expect.stringMatching(
      /; first remove the endpoint's token or move to HTTPS, or the token will be sent over plain HTTP$/,
    ),
    patches: [],
    unsafePatches: [],
  });
});
