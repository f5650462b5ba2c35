import { Duration } from 'cdk8s';
import { MetricsProbe, Scrape, ScrapeAlerts, ScrapeVia, TenantMonitor } from 'cdk8s-scrape';
import { describe, expect, test } from 'vitest';
import { KPS, newChart, synth, VICTORIA, working } from '../constructs/support';
import { promtoolObjection } from './promtool';

const selector = (labels) =>
  Object.entries(labels)
    .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
    .join();

/**
 * Has promtool evaluate the rules, and compare the alerts that fire at each minute with those expected.
 *
 * A series is `up` unless it names another metric.
 */
function promtool({ chart, monitor }, props, series, expected, alert_rule_test = []) {
  const { kind } = new ScrapeAlerts(chart, 'alerts', { monitor, ...props });
  const cases = Object.entries(expected).map(([minute, alerts]) => ({
    expr: 'count by (alertname, instance, severity) (ALERTS{alertstate="firing"})',
    eval_time: `${minute}m`,
    exp_samples: alerts.map((labels) => ({ labels: `{${selector({ severity: 'warning', ...labels })}}`, value: 1 })),
  }));
  const input_series = series.map(([labels, values, name = 'up']) => ({
    series: `${name}{${selector(labels)}}`,
    values,
  }));
  const suite = {
    rule_files: ['rules.json'],
    evaluation_interval: '1m',
    tests: [{ interval: '1m', input_series, promql_expr_test: cases, alert_rule_test }],
  };
  const files = { 'rules.json': synth(chart).one(kind).spec, 'suite.json': suite };
  return promtoolObjection(['test', 'rules', 'suite.json'], files) ?? 'as expected';
}

function scraped(options) {
  const { chart, scrape } = working({ scrape: options });
  return { chart, monitor: scrape.monitor, service: scrape.service };
}

const ours = (instance, more) => ({ job: 'ctl-metrics', namespace: 'ops', instance, ...more });
const down = (instance, more) => ({ alertname: 'ScrapeTargetDown', instance, ...more });
const ABSENT = { alertname: 'ScrapeTargetAbsent' };
const silentFor = (minutes) => Object.fromEntries(Array.from({ length: minutes }, (_, minute) => [minute, []]));
const quarterHourly = (...values) => values.join(' _x14 ');

test('nothing fires while the target is up, through a blip, or for other targets', () => {
  const series = [
    [ours('a'), '1 1 0 0 0 0 1 1 0 0 1 1 1'],
    [ours('b', { job: 'ctl-metrics-2' }), '0x12'],
    [ours('c', { namespace: 'other' }), '0x12'],
    [ours('a', { scrape_tenant: 'team-a' }), '0x12'],
  ];
  expect(promtool(scraped(), {}, series, silentFor(13))).toBe('as expected');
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

describe('scrapes that are further apart than Prometheus looks back', () => {
  const slow = () => scraped({ interval: Duration.minutes(15) });

  test('raise nothing before the first, between two, or for one that fails', () => {
    const series = [[ours('a'), `_x14 ${quarterHourly(1, 1, 0, 1, 1)}`]];
    expect(promtool(slow(), {}, series, silentFor(80))).toBe('as expected');
  });

  test('are down once they have failed for two intervals, until one succeeds', () => {
    const series = [[ours('a'), quarterHourly(1, 0, 0, 0, 1)]];
    expect(promtool(slow(), {}, series, { 44: [], 45: [down('a')], 59: [down('a')], 60: [] })).toBe('as expected');
  });

  test('are absent once they have stopped', () => {
    expect(promtool(slow(), {}, [[ours('a'), '1']], { 59: [], 61: [ABSENT] })).toBe('as expected');
  });

  test("keep the user's duration, and count for an endpoint that is added later", () => {
    const setUp = scraped();
    setUp.monitor.addEndpoint({ path: '/jvm', interval: Duration.minutes(15) });
    const series = [
      [ours('a', { endpoint: 'metrics' }), '1x60'],
      [ours('a', { endpoint: 'metrics/jvm' }), quarterHourly(1, 0, 0)],
    ];
    const expected = { 14: [], 22: [], 23: [down('a')] };
    expect(promtool(setUp, { duration: Duration.minutes(8) }, series, expected)).toBe('as expected');
  });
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

test('a monitor of several namespaces is watched in each, and in no other', () => {
  const chart = newChart();
  const pods = { labels: { app: 'db' }, namespaces: ['a', 'b'] };
  const { monitor } = new Scrape(chart, 'db', { pods, port: 9187, job: 'db', collectors: [KPS] });
  const series = ['a', 'b', 'ab'].map((namespace) => [{ job: 'db', namespace, instance: namespace }, '0x6']);
  expect(promtool({ chart, monitor }, {}, series, { 5: [down('a'), down('b')] })).toBe('as expected');
});

test.each([KPS, VICTORIA])('down fires for the one address that fails (%#)', (collector) => {
  const chart = newChart();
  const { monitor } = new Scrape(chart, 'nas', { addresses: ['a:1', 'b:1'], job: 'nas', collectors: [collector] });
  const series = [
    [{ job: 'nas', instance: 'a:1' }, '1x6'],
    [{ job: 'nas', instance: 'b:1' }, '0x6'],
    [{ job: 'other', instance: 'c:1' }, '0x6'],
  ];
  expect(promtool({ chart, monitor }, {}, series, { 5: [down('b:1')] })).toBe('as expected');
});

describe.each([
  ['Probe', KPS, { job: 'probe/ops/sites', namespace: 'ops' }],
  ['VMProbe', VICTORIA, { job: 'probe/ops/sites' }],
])('a %s', (_, collector, labels) => {
  const [A, B] = ['https://a.example', 'https://b.example'];
  const DAY = 86_400;
  const [SUCCESS, EXPIRY] = ['probe_success', 'probe_ssl_earliest_cert_expiry'];
  const failed = (instance) => ({ alertname: 'ProbeFailed', instance });
  const expiring = (instance) => ({ alertname: 'ProbeCertificateExpiring', instance });
  const of = (instance, more) => ({ ...labels, instance, ...more });
  const UP = [A, B].map((target) => [of(target), '1x20']);

  function probed(options) {
    const chart = newChart();
    const props = { proberAddress: 'blackbox.obs.svc:9115', targets: [A, B], metadata: { name: 'sites' } };
    return { chart, monitor: new MetricsProbe(chart, 'sites', { ...props, collectors: [collector], ...options }) };
  }

  test('is silent while it succeeds, through a blip, and for other probes', () => {
    const series = [
      ...UP,
      [of(A), '1 0 0 0 0 1x8', SUCCESS],
      [of(A), `${15 * DAY}x12`, EXPIRY],
      [of(A, { job: 'other' }), '0x12', SUCCESS],
      [of(A, { job: 'other' }), '1x12', EXPIRY],
    ];
    expect(promtool(probed(), {}, series, { 4: [], 5: [], 6: [], 12: [] })).toBe('as expected');
  });

  test('fails for one target while up stays 1, and recovers', () => {
    const series = [...UP, [of(A), '1x12', SUCCESS], [of(B), '1 0x8 1 1', SUCCESS]];
    expect(promtool(probed(), {}, series, { 5: [], 6: [failed(B)], 10: [] })).toBe('as expected');
  });

  test('is down when the prober gives no result, and absent when nothing runs it', () => {
    const series = [[of(A), '0x6 stale']];
    expect(promtool(probed(), {}, series, { 5: [down(A)], 12: [ABSENT] })).toBe('as expected');
  });

  test('warns 14 days before a certificate expires, until it is renewed', () => {
    const series = [...UP, [of(A), `${14 * DAY + 90}x9 ${90 * DAY}`, EXPIRY], [of(B), `${90 * DAY}x10`, EXPIRY]];
    expect(promtool(probed(), {}, series, { 6: [], 7: [expiring(A)], 10: [] })).toBe('as expected');
  });

  test('fails and warns although it runs only every 15 minutes', () => {
    const series = [
      ...[A, B].map((target) => [of(target), quarterHourly(1, 1, 1)]),
      [of(A), quarterHourly(DAY, DAY, DAY), EXPIRY],
      [of(B), quarterHourly(0, 0, 0), SUCCESS],
    ];
    const firing = [expiring(A), failed(B)];
    const setUp = probed({ interval: Duration.minutes(15) });
    expect(promtool(setUp, {}, series, { 29: [], 30: firing, 44: firing })).toBe('as expected');
  });

  test('takes another notice, and says until when the certificate is valid', () => {
    const series = [...UP, [of(A), `${20 * DAY}x6`, EXPIRY], [of(B), `${22 * DAY}x6`, EXPIRY]];
    const exp_annotations = {
      summary: "A probed target's certificate is about to expire.",
      description: `A certificate of ${A} of job ${labels.job} is valid only until 1970-01-21 00:00:00 +0000 UTC.`,
    };
    const exp_alerts = [{ exp_labels: of(A, { severity: 'warning' }), exp_annotations }];
    const worded = [{ eval_time: '5m', alertname: 'ProbeCertificateExpiring', exp_alerts }];
    const props = { certificateExpiresWithin: Duration.days(21) };
    expect(promtool(probed(), props, series, { 5: [expiring(A)] }, worded)).toBe('as expected');
  });

  test.each([
    ['a fixed job', { replacement: 'sites' }, 'sites'],
    ['a job that cannot be derived', { sourceLabels: ['instance'], regex: 'https://(.*)' }, 'a.example'],
  ])('follows a metric relabeling to %s', (_, rule, job) => {
    const setUp = probed({ metricRelabelings: [{ targetLabel: 'job', ...rule }] });
    const series = [
      ...UP,
      [of(A, { job }), '0x6', SUCCESS],
      [of(A, { job }), '1x6', EXPIRY],
      [of('https://c.example', { job: 'c.example' }), '0x6', SUCCESS],
    ];
    expect(promtool(setUp, {}, series, { 5: [failed(A), expiring(A)] })).toBe('as expected');
  });

  test('takes a job that only the user knows, for all its alerts', () => {
    const series = [
      [of(A, { job: 'mine' }), '1x6'],
      [of(A, { job: 'mine' }), '0x6', SUCCESS],
    ];
    expect(promtool(probed(), { job: 'mine' }, series, { 5: [failed(A)] })).toBe('as expected');
  });
});
