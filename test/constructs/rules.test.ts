import { Duration, Testing } from 'cdk8s';
import {
  Collector,
  MetricsFlags,
  MetricsRules,
  RelabelAction,
  ScrapeDefaults,
  ScrapeVia,
  TenantMonitor,
} from 'cdk8s-scrape';
import { describe, expect, test } from 'vitest';
import { GOOGLE, KPS, newChart, OTEL, scrapedApp, stderr, synth, VICTORIA, working } from './support';

const setting = (targetLabel, replacement) => [{ targetLabel, replacement }];
const monitorWith = (scrape) => scrapedApp({ scrape }).monitor;

describe('job and seriesSelector', () => {
  test.each([
    [{}, 'theirs-metrics'],
    [{ jobLabel: 'team', serviceMetadata: { labels: { team: 'shop' } } }, 'shop'],
    [{ jobLabel: 'absent' }, 'theirs-metrics'],
    [{ via: ScrapeVia.POD }, 'ops/theirs-metrics'],
    [{ via: ScrapeVia.POD, jobLabel: 'version' }, '1'],
    [{ relabelings: setting('job', 'a"b') }, 'a"b'],
  ])('%j gives the job %s', (options, job) => {
    const monitor = monitorWith(options);
    expect(monitor.job).toBe(job);
    expect(monitor.seriesSelector).toContain(`job=${JSON.stringify(job)},namespace="ops"`);
  });

  test('a job that only the cluster knows throws, with the way out', () => {
    const fromNode = [{ sourceLabels: ['__meta_kubernetes_pod_node_name'], targetLabel: 'job' }];
    expect(() => monitorWith({ relabelings: fromNode }).job).toThrow(/not known at synthesis; set jobLabel/);
    expect(() => monitorWith({ via: ScrapeVia.POD, jobLabel: 'pod-template-hash' }).job).toThrow(
      /not known at synthesis/,
    );
    const { monitor } = scrapedApp({ chart: Testing.chart(), scrape: { via: ScrapeVia.POD } });
    expect(() => monitor.job).toThrow(/give the chart a namespace/);
  });

  test('the selector leaves out a namespace that the series do not get from the target', () => {
    const withoutNamespace = 'job="theirs-metrics",scrape_tenant=""';
    expect(scrapedApp({ chart: Testing.chart() }).monitor.seriesSelector).toBe(withoutNamespace);
    expect(monitorWith({ honorLabels: true }).seriesSelector).toBe(withoutNamespace);
    const moved = [{ sourceLabels: ['exported_namespace'], targetLabel: 'namespace' }];
    expect(monitorWith({ metricRelabelings: moved }).seriesSelector).toBe(withoutNamespace);
    expect(working({ metrics: { flags: MetricsFlags.kueue() } }).scrape.monitor.seriesSelector).not.toContain(
      'namespace',
    );
  });

  test('it follows metric relabeling, tenants and every endpoint', () => {
    const dropped = [{ action: RelabelAction.LABEL_DROP, regex: 'namespace' }, ...setting('job', 'web')];
    expect(monitorWith({ metricRelabelings: dropped }).seriesSelector).toBe('job="web",namespace="",scrape_tenant=""');
    const { chart, scrape, monitor } = scrapedApp();
    const tenant = new TenantMonitor(chart, 'tenant', { service: scrape.service, namespaces: ['a'] });
    expect(tenant.seriesSelector).toBe('job="theirs-metrics",scrape_tenant="a"');
    monitor.addEndpoint({ path: '/jvm', relabelings: setting('job', 'j.v.m') });
    expect(monitor.seriesSelector).toContain(String.raw`job=~"theirs-metrics|j\\.v\\.m"`);
  });
});

describe('MetricsRules', () => {
  const rules = [{ alert: 'Down', expr: 'up == 0' }];
  const withRules = (props) => new MetricsRules(newChart(), 'rules', { collectors: [KPS], rules, ...props });

  test("it writes one group, in order, beside its monitor and with the collectors' labels", () => {
    const { chart, monitor } = scrapedApp({ scrape: { monitorMetadata: { namespace: 'far' } } });
    const record = { record: 'job:requests:rate5m', expr: `rate(requests_total{${monitor.seriesSelector}}[5m])` };
    const alert = { alert: 'Idle', expr: 'job:requests:rate5m == 0', annotations: { summary: '{{ $labels.job }}' } };
    const durations = { duration: Duration.minutes(10), keepFiringFor: Duration.seconds(90) };
    new MetricsRules(chart, 'rules', {
      monitor,
      interval: Duration.minutes(1),
      rules: [record, { ...alert, ...durations }],
    });
    const { metadata, spec } = synth(chart).one('PrometheusRule');
    const name = 'ops.theirs-metrics-rules';
    expect(metadata).toMatchObject({ name, namespace: 'far', labels: { release: 'kps' } });
    expect(spec.groups).toEqual([
      { name, interval: '1m', rules: [record, { ...alert, for: '10m', keep_firing_for: '1m30s' }] },
    ]);
    expect(stderr.text).toBe('');
  });

  test.each([
    [Duration.millis(0), '0s'],
    [Duration.millis(500), '500ms'],
    [Duration.millis(61_500), '1m1s500ms'],
    [Duration.seconds(900), '15m'],
    [Duration.minutes(90), '1h30m'],
    [Duration.hours(24), '1d'],
    [Duration.hours(400 * 24 + 1), '400d1h'],
  ])('duration %# is written as people do', (duration, text) => {
    const { chart } = withRules({ rules: [{ ...rules[0], duration }] }).apiObject;
    expect(synth(chart).one('PrometheusRule').spec.groups[0].rules[0].for).toBe(text);
  });

  test("its collectors are its own, the monitor's or the defaults, whose interval is not for rules", () => {
    const chart = newChart();
    ScrapeDefaults.of(chart).configure({ collectors: [VICTORIA], interval: Duration.seconds(15) });
    const { monitor } = scrapedApp({ chart });
    const given = [{ monitor, collectors: [GOOGLE] }, { monitor }, {}];
    const made = given.map((props, i) => new MetricsRules(chart, `rules-${i}`, { rules, ...props }));
    expect(made.map(({ kind }) => kind)).toEqual(['Rules', 'PrometheusRule', 'VMRule']);
    expect(synth(chart).one('VMRule').spec.groups).toEqual([{ name: made[2].name, rules }]);
  });

  test("a PodMonitor's rules have a name of their own", () => {
    const { chart, monitor } = scrapedApp({ scrape: { via: ScrapeVia.POD } });
    expect(new MetricsRules(chart, 'rules', { monitor, rules }).name).toBe('theirs-metrics-pod-rules');
  });

  test('with no monitor, two of one id in two charts differ in name', () => {
    const app = Testing.app();
    const names = ['a', 'b'].map(
      (id) => new MetricsRules(newChart(undefined, app, id), 'rules', { collectors: [KPS], rules }).name,
    );
    expect(names).toEqual([expect.stringMatching(/^a-rules-/), expect.stringMatching(/^b-rules-/)]);
  });

  test('the check warns of a collector that evaluates no rules, and not of one whose stack has a ruler', () => {
    Testing.synth(withRules({ collectors: [Collector.openShiftUserWorkload()] }).node.scope);
    expect(stderr.text).toBe('');
    Testing.synth(withRules({ collectors: [Collector.alloy({ release: 'a', namespace: 'm' })] }).node.scope);
    expect(stderr.text).toMatch(/warning rule-not-selected: .* at chart\/rules\n.*evaluates no rules/);
  });

  test('the check warns of a job that was guessed from the workload', () => {
    const { chart, monitor } = scrapedApp();
    new MetricsRules(chart, 'rules', { monitor, rules: [{ alert: 'Down', expr: 'up{job="theirs"} == 0' }] });
    synth(chart);
    expect(stderr.text).toMatch(/warning job-mismatch: .*fix: write job="theirs-metrics"/s);
  });

  test.each([
    [{ expr: 'sum(up' }, /^chart\/rules: the expr of Down is not valid PromQL: the expression ends too soon/],
    [{ expr: 'up{job=web} == 0' }, /unexpected `web} == 0` after `up{job=`/],
    [{ expr: 0 }, /rules\[0\].expr is 0; pass a PromQL expression/],
    [{ for: '5m' }, /for is not an option of rules\[0\]; use duration$/],
    [{ duration: '5m' }, /rules\[0\].duration is "5m"; pass a Duration/],
    [{ record: 'a' }, /has both alert and record/],
    [{ alert: undefined }, /has neither alert nor record/],
    [{ alert: ' ' }, /rules\[0\].alert " " is not valid/],
    [{ alert: undefined, record: 'a-b' }, /rules\[0\].record "a-b" is not valid/],
    [
      { alert: undefined, record: 'a', annotations: {} },
      /annotations is not an option .*; use only record, expr, labels/,
    ],
    [{ labels: { 'a-b': 'c' } }, /rules\[0\].labels key "a-b" is not valid/],
    [{ annotations: { summary: '{{ $value' } }, /opens a template with {{ and never closes it/],
  ])('the rule %j throws', (change, message) => {
    expect(() => withRules({ rules: [{ ...rules[0], ...change }] })).toThrow(message);
  });

  test.each([
    [{ rules: [] }, /no rules are given/],
    [{ rules: 'up' }, /rules is "up"; pass a list/],
    [{ collectors: undefined }, /no collectors are given/],
    [{ monitor: {} }, /monitor is an object; pass a monitor/],
    [{ metadata: { name: 'a'.repeat(220) } }, /the operator cannot store a longer name/],
  ])('%j throws', (props, message) => {
    expect(() => withRules(props)).toThrow(message);
  });
});

describe('groups', () => {
  const rules = [{ alert: 'Full', expr: 'free == 0' }];
  const groups = [
    { name: 'disks', rules, interval: Duration.minutes(15) },
    { name: 'Node health', rules },
  ];
  const withGroups = (props, chart = newChart()) =>
    new MetricsRules(chart, 'rules', { collectors: [KPS], groups, ...props });
  const second = (change) => ({ groups: [groups[0], { name: 'nodes', rules, ...change }] });
  const secondRule = (change) => second({ rules: [{ ...rules[0], ...change }] });

  test('share one object of each kind, and its interval is their default', () => {
    const chart = newChart();
    withGroups({ collectors: [VICTORIA, GOOGLE], interval: Duration.seconds(30) }, chart);
    const expected = [
      { name: 'disks', interval: '15m', rules },
      { name: 'Node health', interval: '30s', rules },
    ];
    expect(synth(chart).objects.map(({ kind, spec }) => [kind, spec.groups])).toEqual([
      ['VMRule', expected],
      ['Rules', expected],
    ]);
  });

  test.each([
    [{ rules }, /both rules and groups are given/],
    [{ groups: undefined }, /no rules are given; pass at least one, in rules or in groups/],
    [{ groups: [] }, /no rules are given/],
    [{ groups: { disks: rules } }, /groups is an object; pass a list/],
    [{ groups: [null] }, /groups\[0\] is null/],
    [second({ name: 'disks' }), /two groups are named "disks"/],
    [second({ name: ' ' }), /groups\[1\].name " " is not valid/],
    [second({ name: undefined }), /groups\[1\].name undefined is not valid/],
    [second({ rules: [] }), /^chart\/rules: group "nodes": no rules are given/],
    [second({ interval: '1m' }), /group "nodes": interval is "1m"; pass a Duration/],
    [second({ limit: 10 }), /limit is not an option of group "nodes"/],
    [secondRule({ expr: 'sum(' }), /group "nodes", rule "Full": the expr of Full is not valid PromQL/],
    [secondRule({ for: '5m' }), /group "nodes", rule "Full": for is not an option of rules\[0\]; use duration/],
    [
      { ...secondRule({ keepFiringFor: Duration.hours(1) }), collectors: [GOOGLE] },
      /group "nodes": Full has keepFiringFor, which Google/,
    ],
  ])('mistake %# throws', (props, message) => {
    expect(() => withGroups(props)).toThrow(message);
  });
});

describe('MetricsQL', () => {
  const WITH_DEFAULT = 'sum(rate(errors_total[5m])) default 0';
  const record = (expr, props = { collectors: [VICTORIA] }, chart = newChart()) =>
    new MetricsRules(chart, 'rules', { rules: [{ record: 'r', expr }], ...props });

  test.each([
    WITH_DEFAULT,
    'WITH (f(x) = rate(x{job="theirs"})) f(a_total) keep_metric_names',
    'up{job="theirs" or job="theirs-metrics"}',
    'label_set(up, "a", ")\\"", \'b\', `{\'`) # it\'s (',
    'a\\(b\\"{c="#"}[1.5h] > 1Ki',
  ])('%s is written for VictoriaMetrics, with no finding', (expr) => {
    const { chart, monitor } = scrapedApp({ scrape: { collectors: [VICTORIA] } });
    record(expr, { monitor }, chart);
    expect([synth(chart).one('VMRule').spec.groups[0].rules[0].expr, stderr.text]).toEqual([expr, '']);
  });

  test.each([
    [KPS, /not valid PromQL: .*`default 0`.*\(Prometheus\/monitoring\/kps-\S+ needs PromQL\)$/],
    [Collector.alloy({ namespace: 'a' }), /Alloy\/a\/alloy needs PromQL/],
    [GOOGLE, /collector needs PromQL/],
  ])('another collector (%#) is named as the one that needs PromQL', (other, message) => {
    expect(() => record(WITH_DEFAULT, { collectors: [VICTORIA, other] })).toThrow(message);
  });

  test('a collector of the monitor that gets no rules does not count', () => {
    const { chart, monitor } = scrapedApp({ scrape: { collectors: [VICTORIA, OTEL] } });
    expect(record(WITH_DEFAULT, { monitor }, chart).kind).toBe('VMRule');
  });

  test.each([
    [' # nothing', /not valid MetricsQL: the expression is empty/],
    ['sum(rate(a[5m]) default 0', /add the missing \)/],
    ['rate(a[5m)) default 0', /unexpected `\)\) default 0` after `rate\(a\[5m`/],
    ['up)', /unexpected `\)`/],
    ['up{job="a\\"}', /the string "a\\"} is not closed/],
    ['up{job=~"(a"}', /the regex for job is refused/],
  ])('%s throws', (expr, message) => {
    expect(() => record(expr)).toThrow(message);
  });
});
