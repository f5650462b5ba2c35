import { Duration } from 'cdk8s';
import { Collector, ScrapeAlerts, ScrapeVia } from 'cdk8s-scrape';
import { expect, test } from 'vitest';
import { synth, working } from './support';

function alerts(options = {}, props = {}) {
  const { chart, scrape } = working({ scrape: options });
  new ScrapeAlerts(chart, 'alerts', { monitor: scrape.monitor, ...props });
  const { metadata, spec } = synth(chart).one('PrometheusRule');
  return { metadata, rules: spec.groups[0].rules };
}

test.each([
  [{}, 'job="ctl-metrics",namespace="ops",scrape_tenant=""'],
  [{ via: ScrapeVia.POD }, 'job="ops/ctl-metrics",namespace="ops"'],
  [{ jobLabel: 'team', serviceMetadata: { labels: { team: 'core' } } }, 'job="core",namespace="ops",scrape_tenant=""'],
  [{ jobLabel: 'absent' }, 'job="ctl-metrics",namespace="ops",scrape_tenant=""'],
  [{ via: ScrapeVia.POD, jobLabel: 'app.kubernetes.io/name' }, 'job="ctl",namespace="ops"'],
  [
    { via: ScrapeVia.POD, relabelings: [{ sourceLabels: ['namespace'], targetLabel: 'job', replacement: 'x-$1' }] },
    'job="x-ops",namespace="ops"',
  ],
  [{ via: ScrapeVia.POD, relabelings: [{ sourceLabels: ['pod'], targetLabel: 'namespace' }] }, 'job="ops/ctl-metrics"'],
])('the job is derived from %j', (options, matchers) => {
  expect(alerts(options).rules.map(({ expr }) => expr)).toEqual([`up{${matchers}} == 0`, `absent(up{${matchers}})`]);
});

test('a job that is not known until it runs must be given', () => {
  const options = { relabelings: [{ sourceLabels: ['__meta_kubernetes_pod_name'], targetLabel: 'job' }] };
  expect(() => alerts(options)).toThrow(/not known until it runs; set job/);
  expect(alerts(options, { job: 'mine' }).rules[0].expr).toContain('job="mine"');
});

test("it carries the rule selector's labels, and takes a duration, severity and annotations", () => {
  const collectors = [
    Collector.custom({ namespace: 'obs', serviceAccountName: 'p', monitorLabels: { m: '1' }, ruleLabels: { r: '1' } }),
  ];
  const props = {
    duration: Duration.minutes(1),
    severity: 'page',
    labels: { team: 'a' },
    annotations: { summary: 'mine' },
  };
  const { metadata, rules } = alerts({ collectors }, props);
  expect(metadata.labels).toEqual({ r: '1' });
  const expected = { for: '60s', labels: { severity: 'page', team: 'a' }, annotations: { summary: 'mine' } };
  expect(rules).toMatchObject([expected, expected]);
});

test.each([
  [{}, { monitor: {} }, /pass a monitor/],
  [{}, { duration: '5m' }, /pass a Duration/],
  [{}, { severity: '' }, /labels.severity is ""/],
  [{}, { annotations: { 'a.b': 'c' } }, /annotations key "a.b" is not valid/],
  [{}, { annotations: { summary: 'a {{ b' } }, /opens a template/],
  [
    { collectors: [Collector.openShiftUserWorkload()] },
    { metadata: { namespace: 'far' } },
    /that namespace's series alone/,
  ],
])('refuses (%#)', (options, props, error) => {
  expect(() => alerts(options, props)).toThrow(error);
});
