/** promtool evaluates the alerts on made-up series, a minute at a time. */
import { Duration } from 'cdk8s';
import { ControllerAlerts, MetricsFlags, ScrapeVia } from 'cdk8s-scrape';
import { describe, expect, test } from 'vitest';
import { GOOGLE, synth, VICTORIA, working } from '../constructs/support';
import { promtoolObjection } from './promtool';

const MINUTES = 120;
const TARGET = { job: 'ctl-metrics', namespace: 'ops', instance: 'a', pod: 'ctl-a' };
const RECONCILES = 'controller_runtime_reconcile';
const LEADER = 'leader_election_master_status';
const CALLS = 'rest_client_requests_total';
const NAMES = ['ReconcileErrors', 'WorkerStuck', 'QueueGrowing', 'NoLeader', 'Panics', 'ApiErrors'];

const everyMinute = (value) => Array.from({ length: MINUTES + 1 }, (_, minute) => value(minute));
const steady = (value) => everyMinute(() => value);
const rising = (step) => everyMinute((minute) => step * minute);
/** A counter that goes up by one at each of these minutes. */
const countAt = (...minutes) => everyMinute((now) => minutes.filter((minute) => minute <= now).length);

/** All the series of one pod. Without changes, it leads and has nothing to do but renew its lease. */
function pod(changes = {}, target = TARGET) {
  const zero = steady(0);
  const { errors = zero, successes = zero, depth = zero, longest = zero, leads = steady(1), calls = {} } = changes;
  const { panics = zero, webhookPanics = zero } = changes;
  const [controller, queue] = [{ controller: 'widget' }, { controller: 'widget', name: 'widget' }];
  const all = [
    [`${RECONCILES}_errors_total`, controller, errors],
    [`${RECONCILES}_total`, { ...controller, result: 'error' }, errors],
    [`${RECONCILES}_total`, { ...controller, result: 'success' }, successes],
    [`${RECONCILES}_panics_total`, controller, panics],
    ['controller_runtime_webhook_panics_total', {}, webhookPanics],
    ['workqueue_depth', { ...queue, priority: '0' }, depth.map((items) => items / 2)],
    ['workqueue_depth', { ...queue, priority: '-100' }, depth.map((items) => items / 2)],
    ['workqueue_longest_running_processor_seconds', queue, longest],
    ...(leads ? [[LEADER, { name: 'lease' }, leads]] : []),
    ...Object.entries({ 200: rising(30), ...calls }).map(([code, values]) => [CALLS, { code, host: 'api' }, values]),
  ];
  return all.map(([name, labels, values]) => ({
    series: `${name}${labelsText({ ...target, ...labels })}`,
    values: values.join(' '),
  }));
}

const labelsText = (labels) => `{${Object.entries(labels).map(([name, value]) => `${name}=${JSON.stringify(value)}`)}}`;

/** `firing` gives the first and the last minute of each alert that fires. No other may, at any minute. */
function promtool(input_series, firing, { props = {}, setUp = {}, alert_rule_test = [] } = {}) {
  const { chart, scrape } = working(setUp);
  const { kind } = new ControllerAlerts(chart, 'alerts', { monitor: scrape.monitor, ...props });
  const promql_expr_test = everyMinute((minute) => ({
    expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
    eval_time: `${minute}m`,
    exp_samples: Object.entries(firing)
      .filter(([, [first, last = MINUTES]]) => first <= minute && minute <= last)
      .map(([name]) => ({ labels: `{alertname="Controller${name}"}`, value: 1 })),
  }));
  const tests = [{ interval: '1m', input_series, promql_expr_test, alert_rule_test }];
  const suite = { rule_files: ['rules.json'], evaluation_interval: '1m', tests };
  const files = { 'rules.json': synth(chart).one(kind).spec, 'suite.json': suite };
  return promtoolObjection(['test', 'rules', 'suite.json'], files) ?? 'as expected';
}

const standby = (changes = {}) => pod({ leads: steady(0), ...changes }, { ...TARGET, instance: 'b', pod: 'ctl-b' });
const ALL_WRONG = {
  errors: rising(5),
  longest: rising(60),
  depth: rising(20),
  panics: rising(1),
  calls: { 500: rising(30) },
};
const ALL_FIRING = { ReconcileErrors: [26], WorkerStuck: [11], QueueGrowing: [25], Panics: [1], ApiErrors: [16] };

describe('nothing fires on', () => {
  test.each([
    ['an idle controller', pod()],
    ['one stray error', pod({ errors: countAt(30), calls: { 500: countAt(30) } })],
    ['a standby replica', [...pod({ successes: rising(10) }), ...standby()]],
    ['a standby replica that fills its queue', [...pod(), ...standby({ depth: rising(20) })]],
    ['two stray errors', pod({ errors: countAt(30, 45) })],
    ['a burst of conflicts', pod({ errors: countAt(30, 30, 30, 30, 31, 31), successes: countAt(31) })],
    ['a few errors among many reconciles', pod({ errors: rising(1), successes: rising(20) })],
    ['a slow item that ends', pod({ longest: everyMinute((minute) => (minute % 10) * 60) })],
    ['a long queue that drains', pod({ depth: everyMinute((minute) => minute && 5000 - 40 * minute) })],
    ['a short queue that stays', pod({ depth: steady(10) })],
    ['a change of leader', [...pod({ leads: countAt(30).map((one) => 1 - one) }), ...standby({ leads: countAt(32) })]],
    ['a controller that elects no leader', pod({ leads: false })],
    ['objects that are missing or have changed', pod({ calls: { 404: rising(50), 409: rising(50) } })],
    ['a restart of the API server', pod({ calls: { '<error>': countAt(...Array(40).fill(30), 31, 32) } })],
    ['a restart that resets the counters', pod({ panics: everyMinute((minute) => (minute < 30 ? 2 : 0)) })],
    ['another job', pod(ALL_WRONG, { ...TARGET, job: 'ctl-metrics-2' })],
    ['the same job in another namespace', pod(ALL_WRONG, { ...TARGET, namespace: 'other' })],
    ["a tenant's copy of the series", pod(ALL_WRONG, { ...TARGET, scrape_tenant: 'a' })],
  ])('%s', (_, series) => expect(promtool(series, {})).toBe('as expected'));

  test('one stray error, even with no duration and no threshold', () => {
    const eager = { duration: Duration.seconds(0), threshold: 0 };
    const series = pod({ errors: countAt(30), calls: { 500: countAt(30) } });
    expect(promtool(series, {}, { props: { reconcileErrors: eager, apiErrors: eager } })).toBe('as expected');
  });
});

/** The minutes at which an object that always fails is tried again: the delay doubles from 5 ms up to 1,000 s. */
function retries() {
  const seconds = [60];
  while (seconds.at(-1) < MINUTES * 60)
    seconds.push(seconds.at(-1) + Math.min(0.005 * 2 ** (seconds.length - 1), 1000));
  return seconds.map((second) => second / 60);
}

const failingUntil = (last) => everyMinute((minute) => 5 * Math.min(minute, last));

test.each([
  ['ReconcileErrors', 'half of the reconciles fail', pod({ errors: rising(5), successes: rising(5) }), [26]],
  ['ReconcileErrors', 'one object keeps failing, ever more slowly', pod({ errors: countAt(...retries()) }), [27]],
  ['ReconcileErrors', 'the errors end', pod({ errors: failingUntil(40) }), [26, 59]],
  ['WorkerStuck', 'an item never ends', pod({ longest: rising(60) }), [11]],
  ['QueueGrowing', 'the queue grows', [...pod({ depth: rising(20) }), ...standby()], [25]],
  ['QueueGrowing', 'a long queue stands still, with no election', pod({ depth: steady(60), leads: false }), [25]],
  ['NoLeader', 'every replica stands by', [...pod({ leads: steady(0) }), ...standby()], [5]],
  [
    'NoLeader',
    'only another namespace has a leader',
    [...standby(), ...pod({}, { ...TARGET, namespace: 'other' })],
    [5],
  ],
  ['Panics', 'a reconciler panics once', pod({ panics: countAt(30), errors: countAt(30) }), [30, 49]],
  ['Panics', 'a webhook panics once', pod({ webhookPanics: countAt(30) }), [30, 49]],
  ...['401', '403', '429', '503', '<error>'].map((code) => [
    'ApiErrors',
    `calls end in ${code}`,
    pod({ calls: { [code]: rising(3) } }),
    [16],
  ]),
])('%s fires when %s', (name, _, series, minutes) => expect(promtool(series, { [name]: minutes })).toBe('as expected'));

test('promtool objects when an alert fires a minute later than expected', () => {
  expect(promtool(pod({ longest: rising(60) }), { WorkerStuck: [10] })).toMatch(/FAILED.*time: 10m/s);
});

test('thresholds and durations can be changed, and an alert turned off', () => {
  const props = {
    reconcileErrors: { threshold: 0.6 },
    stuckWorker: { threshold: 3600, duration: Duration.minutes(1) },
    growingQueue: { threshold: 1000 },
    panics: { threshold: 30 },
    apiErrors: { enabled: false },
  };
  const series = pod({ ...ALL_WRONG, successes: rising(5) });
  expect(promtool(series, { WorkerStuck: [62], QueueGrowing: [66] }, { props })).toBe('as expected');
});

test.each([
  ['a PodMonitor', { scrape: { via: ScrapeVia.POD } }, { job: 'ops/ctl-metrics' }],
  ['a job of its own', { scrape: { job: 'a "b" (c)' } }, { job: 'a "b" (c)' }],
  ['jobLabel', { scrape: { jobLabel: 'team', serviceMetadata: { labels: { team: 'blue' } } } }, { job: 'blue' }],
  ['honorLabels', { metrics: { flags: MetricsFlags.kueue() } }, {}],
  ['VictoriaMetrics', { scrape: { collectors: [VICTORIA] } }, {}],
  ['Google', { scrape: { collectors: [GOOGLE] } }, {}],
])('the alerts follow %s', (_, setUp, labels) => {
  const series = [
    ...pod(ALL_WRONG, { ...TARGET, ...labels }),
    ...pod(ALL_WRONG, { ...TARGET, ...labels, namespace: 'other' }),
  ];
  expect(promtool(series, ALL_FIRING, { setUp })).toBe('as expected');
});

test('each alert keeps the job and the namespace, and its description names the object', () => {
  const expected = [
    [{ controller: 'widget' }, '100% of the reconciles of controller widget of job ctl-metrics fail.'],
    [
      { instance: 'a', pod: 'ctl-a', name: 'widget' },
      'A worker of queue widget in ctl-a of job ctl-metrics has had one item for 30m 0s.',
    ],
    [
      { instance: 'a', pod: 'ctl-a', name: 'widget' },
      'Queue widget in ctl-a of job ctl-metrics holds 600 items, and is not getting shorter.',
    ],
    [{ name: 'lease' }, 'No scraped replica of job ctl-metrics holds its lease lease, so nothing may be reconciled.'],
    [
      { controller: 'widget' },
      'Controller widget of job ctl-metrics has panicked in the last 20 minutes, which is a bug.',
    ],
    [{ host: 'api' }, '50% of the calls of job ctl-metrics to api fail.'],
  ];
  const { chart, scrape } = working();
  new ControllerAlerts(chart, 'alerts', { monitor: scrape.monitor });
  const { rules } = synth(chart).one('PrometheusRule').spec.groups[0];
  const tests = expected.map(([labels, start], i) => {
    const { summary, description } = rules[i].annotations;
    const exp_labels = { job: 'ctl-metrics', namespace: 'ops', severity: 'warning', ...labels };
    const exp_annotations = { summary, description: start + description.match(/ Look .*/)[0] };
    return { eval_time: '30m', alertname: `Controller${NAMES[i]}`, exp_alerts: [{ exp_labels, exp_annotations }] };
  });
  const [noLeader] = tests.splice(NAMES.indexOf('NoLeader'), 1);
  expect(promtool(pod(ALL_WRONG), ALL_FIRING, { alert_rule_test: tests })).toBe('as expected');
  expect(promtool(standby(), { NoLeader: [5] }, { alert_rule_test: [noLeader] })).toBe('as expected');
});
