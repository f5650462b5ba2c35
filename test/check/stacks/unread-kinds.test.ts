import { expect, test } from 'vitest';
import { Collector } from '../../../src/collectors/stacks/collector';
import { add, collectors, podMonitor, set, tokenSecret, without } from '../support/changes';
import { check, verdicts } from '../support/setup';
import { CHART, GOOGLE, OTEL, onGoogle, onVictoria, podMonitoring, VICTORIA, vmServiceScrape } from '../support/stacks';
import { testRule } from '../support/test-rule';

const AZURE = Collector.azureManaged();
const azure = set('monitor', { apiVersion: 'azmonitoring.coreos.com/v1' });
const KUBE_PROMETHEUS = Collector.kubePrometheus();

test.each([
  ['a PodMonitoring of monitoring.googleapis.com', [podMonitor, collectors(GOOGLE)]],
  ['a PodMonitoring of monitoring.googleapis.com', [collectors(GOOGLE)]],
  ['a ServiceMonitor of azmonitoring.coreos.com', [collectors(AZURE)]],
  ['a VMPodScrape of operator.victoriametrics.com', [podMonitoring, collectors(VICTORIA)]],
  ['a PodMonitor of monitoring.coreos.com', [podMonitoring, collectors(KUBE_PROMETHEUS)]],
  ['a ServiceMonitor of monitoring.coreos.com', [vmServiceScrape, collectors(OTEL)]],
  ['prometheus.io annotations on a Service', [collectors(CHART)]],
])('a kind that nobody reads is down, and the fix names %s (%#)', (wanted, changes) => {
  const report = check(...changes);
  expect(report.findings).toMatchObject([
    { rule: 'monitor-not-selected', severity: 'error', fix: `describe this scrape with ${wanted} instead` },
  ]);
});

test("a vendor's kind beside a monitor that is read stays open, and the chart passes", () => {
  const spare = (s) =>
    Object.assign(s.copy(s.monitor, 'watcher'), {
      apiVersion: 'operator.victoriametrics.com/v1beta1',
      kind: 'VMServiceScrape',
    });
  const report = check(spare);
  expect([verdicts(report), report.findings]).toEqual([['up', 'unknown'], []]);
});

test('a managed collector is in no manifest, so even a whole cluster leaves it open', () => {
  expect(check(podMonitoring).scrapes).toMatchObject([
    { verdict: 'unknown', hops: { select: 'unknown', auth: 'pass' } },
  ]);
});

test("Azure's Secret namespaces are an assumption, only where a Secret is named", () => {
  const assumes = (...changes) =>
    check(azure, collectors(AZURE), ...changes).scrapes.map(({ verdict, assumptions }) => [
      verdict,
      /secrets_access_namespaces/.test(assumptions.join()),
    ]);
  expect([assumes(), assumes(tokenSecret)]).toEqual([[['up', false]], [['up', true]]]);
});

test.each([
  ['ScrapeConfig', 'monitoring.coreos.com/v1alpha1', { dnsSDConfigs: [{ names: ['cart.shop.svc'] }] }],
  ['VMNodeScrape', 'operator.victoriametrics.com/v1beta1', {}],
])('a %s is named, in place of advice to turn on a monitor', (kind, apiVersion, spec) => {
  const { findings } = check(without('monitor'), add(`${kind}/shop/a`, { apiVersion, spec }));
  expect(findings).toMatchObject([
    {
      rule: 'no-monitors',
      fix: 'look at the list under "not followed", because those objects or files may ask for scrapes',
    },
    { rule: 'unscraped-workload', fix: expect.stringContaining(kind) },
  ]);
});

test('advice to add a monitor names the kind that the collector reads', () => {
  expect(check(without('monitor'), collectors(GOOGLE)).findings.at(-1).fix).toContain('PodMonitoring');
});

const groups = (job) => ({ spec: { groups: [{ name: 'a', rules: [{ alert: 'A', expr: `up{job="${job}"} == 0` }] }] } });
const googleRules = (job) => add('Rules/shop/a', { apiVersion: 'monitoring.googleapis.com/v1', ...groups(job) });

testRule('rule-not-selected', {
  warns: { 'a PrometheusRule on Google': [onGoogle, add('PrometheusRule/shop/a', groups('watcher'))] },
  up: {
    'Rules on Google': [onGoogle, googleRules('watcher')],
    'a PrometheusRule on VictoriaMetrics': [onVictoria, add('PrometheusRule/shop/a', groups('cart-metrics'))],
  },
});

testRule('job-mismatch', {
  warns: { "a PodMonitor's job on Google": [onGoogle, googleRules('shop/watcher')] },
  up: { 'its own': [onGoogle, googleRules('watcher')] },
});

test.each([
  ['gmp-system', 'collector', 'google-managed'],
  ['gke-gmp-system', 'collector', 'google-managed'],
  ['kube-system', 'ama-metrics-serviceaccount', 'azure-managed'],
])('a custom collector with the account %s/%s is not taken at its word', (namespace, serviceAccountName, preset) => {
  const report = check(
    podMonitor,
    collectors(Collector.custom({ namespace, serviceAccountName, clusterWideDiscovery: true })),
  );
  expect(verdicts(report)).toEqual(['unknown']);
  expect(report.findings).toMatchObject([{ severity: 'warning', fix: `use the preset ${preset} in place of custom` }]);
});

test("a custom collector may be a vendor's, so that vendor's kind is a warning", () => {
  const report = check(vmServiceScrape, collectors(Collector.custom({ namespace: 'a', serviceAccountName: 'b' })));
  expect([verdicts(report), report.findings.map(({ severity }) => severity)]).toEqual([['unknown'], ['warning']]);
});
