import { expect, test } from 'vitest';
import { Collector } from '../../src/collectors/stacks/collector';
import {
  all,
  args,
  chartOnly,
  collectors,
  endpoint,
  plain,
  podMonitor,
  relabelings,
  set,
  spec,
} from '../check/support/changes';
import { check, errors, verdicts, warnings } from '../check/support/setup';

const API_VERSION = 'azmonitoring.coreos.com/v1';
const azure = set('monitor', { apiVersion: API_VERSION });
const twin = (s) => s.objects.push({ ...structuredClone(s.monitor), apiVersion: API_VERSION });

test.each([
  ['ServiceMonitor', plain],
  ['PodMonitor', podMonitor],
])('a %s is followed to its end, and only its collector stays open', (kind, change) => {
  const { scrapes, findings } = check(change, azure);
  expect(scrapes).toMatchObject([
    {
      monitor: `${kind}.azmonitoring.coreos.com/shop/watcher`,
      collector: undefined,
      verdict: 'unknown',
      hops: { accept: 'pass', select: 'unknown', discover: 'unknown', match: 'pass', listen: 'pass', auth: 'pass' },
    },
  ]);
  expect(findings).toEqual([]);
});

test.each([
  ['loopback-bind', args('--metrics-bind-address=127.0.0.1:8443')],
  ['port-not-found', endpoint({ port: 'other' })],
  ['selector-mismatch', spec('monitor', { selector: { matchLabels: { scrape: 'other' } } })],
  ['timeout-exceeds-interval', endpoint({ interval: '1s', scrapeTimeout: '2s' })],
])("%s is found as in the operator's monitors", (rule, change) => {
  expect(errors(check(azure, change))).toEqual([rule]);
});

test.each([
  ['invalid-monitor', endpoint({ scheme: 'HTTPS' })],
  ['invalid-monitor', relabelings({ sourceLabels: ['a.b'], targetLabel: 'c' })],
  ['unknown-field', spec('monitor', { serviceDiscoveryRole: 'Endpoints' })],
  ['unknown-field', spec('monitor', { scrapeNativeHistograms: true })],
])("its CRDs refuse what the operator's take: %s (%#)", (rule, change) => {
  expect([errors(check(change)), errors(check(azure, change))]).toEqual([[], [rule]]);
});

test("beside an operator's monitor of the same name, it is another object and no duplicate", () => {
  const report = check(twin);
  expect(report.scrapes.map(({ monitor, verdict }) => [monitor, verdict])).toEqual([
    ['ServiceMonitor/shop/watcher', 'up'],
    ['ServiceMonitor.azmonitoring.coreos.com/shop/watcher', 'unknown'],
  ]);
  expect([report.findings, check(chartOnly, twin).findings]).toEqual([[], []]);
});

test('two of them on one target are a duplicate', () => {
  expect(warnings(check(azure, (s) => s.copy(s.monitor, 'second')))).toEqual(['duplicate-scrape']);
});

test('a named collector that does not read it is an error, which says what that one reads', () => {
  const report = check(azure, collectors(Collector.kubePrometheus()));
  expect(report.findings).toMatchObject([
    {
      rule: 'monitor-not-selected',
      severity: 'error',
      fix: 'describe this scrape with a ServiceMonitor of monitoring.coreos.com instead',
    },
  ]);
  expect(verdicts(report)).toEqual(['down']);
});

test('what the allocator cannot load is down, and stops no Prometheus', () => {
  const unloadable = all(twin, (s) => Object.assign(s.objects.at(-1).spec, { bodySizeLimit: '99999EiB' }));
  const report = check(unloadable);
  expect([verdicts(report), report.scrapes[1].hops.accept, errors(report)]).toEqual([
    ['up', 'down'],
    'fail',
    ['config-refused'],
  ]);
});
