import { Duration } from 'cdk8s';
import { ScrapeAlerts, ScrapeVia, TenantMonitor } from 'cdk8s-scrape';
import { expect, test } from 'vitest';
import { synth, working } from '../constructs/support';
import { promtoolObjection } from './promtool';

const selector = (labels) =>
  Object.entries(labels)
    .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
    .join();

/** Has promtool evaluate the rules, and compare the alerts that fire at each minute with those expected. */
function promtool({ chart, monitor }, props, series, expected) {
  new ScrapeAlerts(chart, 'alerts', { monitor, ...props });
  const cases = Object.entries(expected).map(([minute, alerts]) => ({
    expr: 'count by (alertname, instance, severity) (ALERTS{alertstate="firing"})',
    eval_time: `${minute}m`,
    exp_samples: alerts.map((labels) => ({ labels: `{${selector({ severity: 'warning', ...labels })}}`, value: 1 })),
  }));
  const input_series = series.map(([labels, values]) => ({ series: `up{${selector(labels)}}`, values }));
  const suite = {
    rule_files: ['rules.json'],
    evaluation_interval: '1m',
    tests: [{ interval: '1m', input_series, promql_expr_test: cases }],
  };
  const files = { 'rules.json': synth(chart).one('PrometheusRule').spec, 'suite.json': suite };
  return promtoolObjection(['test', 'rules', 'suite.json'], files) ?? 'as expected';
}

function scraped(options) {
  const { chart, scrape } = working({ scrape: options });
  return { chart, monitor: scrape.monitor, service: scrape.service };
}

const ours = (instance, more) => ({ job: 'ctl-metrics', namespace: 'ops', instance, ...more });
const down = (instance, more) => ({ alertname: 'ScrapeTargetDown', instance, ...more });
const ABSENT = { alertname: 'ScrapeTargetAbsent' };

test('nothing fires while the target is up, through a blip, or for other targets', () => {
  const series = [
    [ours('a'), '1 1 0 0 0 0 1 1 0 0 1 1 1'],
    [ours('b', { job: 'ctl-metrics-2' }), '0x12'],
    [ours('c', { namespace: 'other' }), '0x12'],
    [ours('a', { scrape_tenant: 'team-a' }), '0x12'],
  ];
  const never = Object.fromEntries(Array.from({ length: 13 }, (_, minute) => [minute, []]));
  expect(promtool(scraped(), {}, series, never)).toBe('as expected');
});

test('down fires for the one pod after the duration, and ends when it is back', () => {
  const series = [
    [ours('a'), '1x12'],
    [ours('b'), '1 0x8 1 1'],
  ];
  expect(promtool(scraped(), {}, series, { 5: [], 6: [down('b')], 9: [down('b')], 10: [] })).toBe('as expected');
});

test('absent fires when the last pod has gone, whatever other jobs there are', () => {
  const series = [
    [ours('a'), '1 1 stale'],
    [ours('b'), '1 1 1 1 stale _x3 1'],
    [ours('c', { namespace: 'other' }), '1x9'],
  ];
  expect(promtool(scraped(), { duration: Duration.minutes(2) }, series, { 3: [], 5: [], 6: [ABSENT], 8: [] })).toBe(
    'as expected',
  );
});

test('absent fires when one of two endpoints has gone', () => {
  const setUp = scraped();
  setUp.monitor.addEndpoint({ path: '/jvm' });
  const series = [
    [ours('a', { endpoint: 'metrics' }), '1x9'],
    [ours('a', { endpoint: 'metrics/jvm' }), '1 1 stale'],
  ];
  expect(promtool(setUp, {}, series, { 6: [], 7: [ABSENT] })).toBe('as expected');
});

test("a PodMonitor's job", () => {
  const series = [[ours('a', { job: 'ops/ctl-metrics' }), '0x6']];
  expect(promtool(scraped({ via: ScrapeVia.POD }), {}, series, { 5: [down('a')] })).toBe('as expected');
});

test("a tenant's alerts watch its own scrape", () => {
  const { chart, service } = scraped();
  const monitor = new TenantMonitor(chart, 'tenant', { service, namespaces: ['team-a'] });
  const series = [
    [ours('a'), '1x6'],
    [ours('a', { scrape_tenant: 'team-ab' }), '0x6'],
  ];
  expect(promtool({ chart, monitor }, {}, series, { 5: [ABSENT] })).toBe('as expected');
});

test('values stay text', () => {
  const [job, severity] = ['a"} or vector(1) # \\ \n é', '{{ $value }} "x"'];
  const setUp = scraped({ relabelings: [{ targetLabel: 'job', replacement: job }] });
  expect(promtool(setUp, { severity }, [[ours('a', { job }), '0x6']], { 5: [down('a', { severity })] })).toBe(
    'as expected',
  );
});

test('promtool objects when an alert that fires is not expected', () => {
  expect(promtool(scraped(), {}, [[ours('a'), '0x6']], { 5: [] })).toMatch(/FAILED.*ScrapeTargetDown/s);
});
