import { expect, test } from 'vitest';
import { Collector } from '../../../src/collectors/stacks/collector';
import {
  add,
  all,
  app,
  chartOnly,
  collectors,
  meta,
  partial,
  probe,
  set,
  spec,
  without,
  workloadKind,
} from '../support/changes';
import { check, verdicts, warnings } from '../support/setup';
import { annotatedPods, annotatedService, CHART, complete, GOOGLE, onChart } from '../support/stacks';
import { testRule } from '../support/test-rule';

const KPS = Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' });
const unknownApp = all(app(8443), probe());

test.each([
  ['Deployment/shop/cart', annotatedPods()],
  ['Deployment/shop/cart', annotatedPods({ scrape: undefined, scrape_slow: 'true' })],
  ['Deployment/shop/cart', annotatedPods({ port: undefined })],
  ['Deployment/shop/cart', all(annotatedPods(), set('container', { ports: [] }))],
  ['StatefulSet/shop/cart', all(annotatedPods(), workloadKind('StatefulSet'), spec('workload', { replicas: 3 }))],
  [
    'Deployment/shop/cart',
    all(annotatedPods(), set('pod', { initContainers: [{ name: 'init', ports: [{ containerPort: 8443 }] }] })),
  ],
  ['Service/shop/cart-metrics', annotatedService()],
])('%s is one scrape, up at all ten hops (%#)', (monitor, change) => {
  const { scrapes, findings } = check(onChart, change);
  expect(scrapes).toMatchObject([
    { monitor, verdict: 'up', targets: [{ port: 8443, scheme: 'http', path: '/metrics' }] },
  ]);
  expect(findings).toEqual([]);
});

test.each([
  ['no collector', chartOnly],
  ['an operator', all()],
  ['Google', collectors(GOOGLE)],
])('with %s, even broken annotations make no scrape', (_, change) => {
  const { scrapes } = check(change, annotatedPods({ port: '1' }), annotatedService({ port: '1' }));
  expect(scrapes.map(({ monitor }) => monitor)).toEqual(['ServiceMonitor/shop/watcher']);
});

testRule('wrong-port', {
  down: {
    "the Service's own port": [onChart, annotatedService({ port: '443' })],
    'another port': [onChart, annotatedPods({ port: '9090' })],
  },
  up: { "the pods' port": [onChart, annotatedService()] },
});

test("for an unknown program, the Service's own port is a warning that gives the right one", () => {
  const { findings } = check(unknownApp, without('monitor'), collectors(CHART), annotatedService({ port: '443' }));
  expect(findings).toMatchObject([
    { rule: 'port-in-doubt', object: 'Service/shop/cart-metrics', fix: "use the pods' port, which is 8443" },
  ]);
});

testRule('service-without-pods', {
  down: {
    'a Service that selects nothing': [
      onChart,
      complete,
      annotatedService(),
      spec('service', { selector: { app: 'carts' } }),
    ],
  },
  up: { 'one that does': [onChart, complete, annotatedService()] },
});

testRule('setting-misread', {
  warns: {
    "a port's name": [onChart, annotatedPods({ port: 'metrics' })],
    'a scheme in capitals': [onChart, annotatedPods({ scheme: 'HTTP' })],
  },
  up: { 'a scheme': [onChart, annotatedPods({ scheme: 'http' })] },
});

testRule('duplicate-scrape', {
  warns: { 'the pods and their Service': [onChart, annotatedPods(), annotatedService()] },
  up: { 'the pods alone': [onChart, annotatedPods()] },
});

test('a secured controller is down, with advice that annotations can follow', () => {
  const { findings } = check(without('monitor'), collectors(CHART), annotatedPods({ scheme: 'https' }));
  expect(findings).toMatchObject([
    { rule: 'tls-untrusted', severity: 'error', fix: expect.stringMatching(/^serve plain HTTP/) },
  ]);
});

const unmonitored = all(unknownApp, without('monitor'));

testRule('annotations-not-read', {
  warns: {
    'pods under an operator': [unmonitored, collectors(KPS), annotatedPods()],
    'a Service under an operator': [unmonitored, annotatedService()],
    'the workload in place of its pods': [
      unmonitored,
      collectors(CHART),
      meta('workload', { annotations: { 'prometheus.io/scrape': 'true' } }),
    ],
    True: [unmonitored, collectors(CHART), annotatedPods({ scrape: 'True' })],
    'yes on a Service': [unmonitored, collectors(CHART), annotatedService({ scrape: 'yes' })],
  },
  silent: {
    'no collector is known': [unmonitored, chartOnly, annotatedPods()],
    'a Prometheus with jobs of its own': [
      unmonitored,
      partial,
      spec('prometheus', { additionalScrapeConfigs: { name: 'a', key: 'b' } }),
      annotatedPods(),
    ],
    false: [unmonitored, collectors(CHART), annotatedPods({ scrape: 'false' })],
  },
  up: { 'beside a monitor': [unknownApp, annotatedPods()] },
});

test("Istio takes over a pod's annotations, and not a Service's", () => {
  const meshed = all(
    onChart,
    complete,
    meta('namespace', { labels: { 'istio-injection': 'enabled' } }),
    add('PeerAuthentication/shop/default', { spec: { mtls: { mode: 'STRICT' } } }),
  );
  const unmerged = (s) =>
    Object.assign(s.template.metadata.annotations, { 'prometheus.istio.io/merge-metrics': 'false' });
  const reports = [
    check(meshed, annotatedPods()),
    check(meshed, annotatedPods(), unmerged),
    check(meshed, annotatedService()),
  ];
  expect(reports.map((one) => [verdicts(one), warnings(one)])).toEqual([
    [['unknown'], []],
    [['unknown'], ['mesh-refuses']],
    [['unknown'], ['mesh-refuses']],
  ]);
});
