import { Duration, Testing } from 'cdk8s';
import { Collector, MetricsFlags, MetricsRules, RelabelAction, ScrapeVia, TenantMonitor } from 'cdk8s-scrape';
import { describe, expect, test } from 'vitest';
import { KPS, newChart, scrapedApp, stderr, synth, working } from './support';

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
    expect(() => monitorWith({ relabelings: fromNode }).job).toThrow(/not known until it runs; set jobLabel/);
    expect(() => monitorWith({ via: ScrapeVia.POD, jobLabel: 'pod-template-hash' }).job).toThrow(/not known until/);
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
      { name, interval: '60s', rules: [record, { ...alert, for: '600s', keep_firing_for: '90s' }] },
    ]);
    expect(stderr.text).toBe('');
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
    [{ expr: 'sum(up' }, /^chart\/rules: the expr of Down is not valid PromQL: it ends too soon/],
    [{ expr: 'up{job=web} == 0' }, /after `up{job=` it cannot go on with `web} == 0`/],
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
    [{ metadata: { name: 'a'.repeat(220) } }, /all that the operator can store/],
  ])('%j throws', (props, message) => {
    expect(() => withRules(props)).toThrow(message);
  });
});
