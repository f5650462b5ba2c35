import { expect, test } from 'vitest';
import { add, app, endpoint, meta, podMonitor, probe, set } from '../support/changes';
import { check } from '../support/setup';

test.each([
  ['web', 'set port: https, which is what Service/shop/cart-metrics calls its port 443'],
  ['https', expect.stringMatching(/^set port: https, .* drops the targets of Service\/shop\/a-metrics$/)],
])('beside a Service whose port %s leads elsewhere, the fix names the one that leads to the metrics', (name, fix) => {
  const other = add('Service/shop/a-metrics', {
    labels: { scrape: 'cart' },
    spec: { selector: { app: 'cart' }, ports: [{ name, port: 80 }] },
  });
  const first = (s) => s.objects.reverse();
  expect(check(other, first, endpoint({ port: 'prom' })).findings).toMatchObject([{ rule: 'port-not-found', fix }]);
});

const NAMED_METRICS = endpoint({ port: 'metrics' });
const shopFront = [app(), probe(), meta('service', { name: 'front' })];
const podPorts = (...names) => set('container', { ports: names.map((name, i) => ({ name, containerPort: 8080 + i })) });
const onPods = (asked, ...names) => [
  podMonitor,
  app(),
  probe({ port: 8080 }),
  podPorts(...names),
  endpoint({ port: asked, authorization: undefined }),
];

test.each([
  [
    "a Service's only port",
    [...shopFront, NAMED_METRICS],
    'set port: http if that port serves the metrics; if not, give Service/shop/front a port named metrics that leads to the metrics',
  ],
  [
    'the only port of a Service that is named after a program',
    [...shopFront, meta('service', { name: 'metrics-server' }), NAMED_METRICS],
    'set port: http if that port serves the metrics; if not, give Service/shop/metrics-server a port named metrics that leads to the metrics',
  ],
  [
    "one of a Service's ports",
    [...shopFront, (s) => s.service.spec.ports.push({ name: 'amqp', port: 5672 }), endpoint({ port: 'https' })],
    'set port to whichever of http, amqp serves the metrics; if none does, give Service/shop/front a port named https that leads to the metrics',
  ],
  [
    'an unnamed port',
    [...shopFront, set('servicePort', { name: undefined }), NAMED_METRICS],
    'give Service/shop/front a port named metrics that leads to the metrics',
  ],
  [
    "the pod's only port, for a targetPort",
    [...shopFront, set('servicePort', { targetPort: 'metrics' })],
    'declare a container port named metrics, or set targetPort to the number that serves metrics',
  ],
  [
    'a health port with a similar name',
    onPods('status', 'cstatus', 'status-tls'),
    'set port to whichever of cstatus, status-tls serves the metrics; if none does, declare the metrics port in Deployment/shop/cart, under the name status',
  ],
  [
    'a health port, beside a metrics port that another endpoint scrapes',
    [...onPods('status', 'cstatus', 'cmetrics'), (s) => s.monitor.spec.podMetricsEndpoints.push({ port: 'cmetrics' })],
    'remove this endpoint or point it at other metrics, because PodMonitor/shop/watcher[1] already scrapes port 8081 of the pods',
  ],
])('no patch picks %s', (_, changes, fix) => {
  const errors = check(...changes).findings.filter(({ severity }) => severity === 'error');
  expect(errors).toMatchObject([{ fix, patches: [], unsafePatches: [] }]);
});

const TO_HTTP = 'set port: http, which is what Service/shop/front calls its port 443';

test.each([
  ['is named for metrics', onPods('status', 'cstatus', 'cmetrics'), 'set port: cmetrics'],
  ['is spelt in another way', onPods('Status', 'status', 'web'), 'set port: status'],
  ['is the similar one of two for metrics', onPods('metric', 'metrics', 'db-metrics'), 'set port: metrics'],
  ['the endpoint names by its number', [...shopFront, endpoint({ port: '443' })], TO_HTTP],
  [
    'an annotation names',
    [
      ...shopFront,
      NAMED_METRICS,
      (s) => Object.assign(s.template.metadata, { annotations: { 'prometheus.io/port': '8080' } }),
    ],
    TO_HTTP,
  ],
  [
    'is the only one of a Service for metrics',
    [app(), probe(), NAMED_METRICS],
    'set port: http, which is what Service/shop/cart-metrics calls its port 443',
  ],
])('a safe patch picks a port that %s', (_, changes, fix) => {
  expect(check(...changes).findings).toMatchObject([{ fix, patches: [{}] }]);
});
