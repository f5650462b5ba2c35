import { Duration, Testing } from 'cdk8s';
import { MetricsRules, ScrapeAlerts } from 'cdk8s-scrape';
import { expect, test } from 'vitest';
import { build as buildShop } from '../../examples/shop/app';
import { syntaxErrorIn } from '../../src/prometheus/promql';
import { scrapedApp } from '../constructs/support';
import { promtoolObjection } from './promtool';

/** What promtool objects to in a rule file, or nothing. */
function objectionTo(spec) {
  return promtoolObjection(['check', 'rules', '--lint-fatal', 'rules.json'], { 'rules.json': spec });
}

const withExpr = (expr) => ({ groups: [{ name: 'a', rules: [{ record: 'a', expr }] }] });

test.each([
  'up',
  'sum by (job) (rate(a_total{code=~"5..", job!="b"}[5m] offset 1h)) > bool 0.5',
  'histogram_quantile(0.99, sum(rate(a_bucket[5m])) without (pod))',
  'a / on (job) group_left (pod) b unless c',
  'max_over_time(rate(a[5m])[1h:1m] @ end())',
  'label_replace(up, "a", "$1", "b", "(.*):.*")',
  "up # a comment's quote\n  == 0",
  String.raw`up{a=~"b\\.c", d='e\'', f="g\"\n\x41\101\u0041"}`,
  'up{a=~`b\\.c`}',
  String.raw`up{a=~"\u0041+"}`,
  'SUM(up) BY (job)',
  '-1e3 ^ Inf',
  Array(1000).fill('up{job="a"}').join(' or '),
])('both take expression %#', (expr) => {
  expect([syntaxErrorIn(expr), objectionTo(withExpr(expr))]).toEqual([undefined, undefined]);
});

test.each([
  ' ',
  'sum(up',
  'sum(rate(a[5m]) by (job)',
  'up{job=web}',
  'up{{job="web"}}',
  'up{job="web}',
  'up{job=="web"}',
  'up == 0 and',
  'rates(a[5m])',
  'rate(a[5 minutes])',
  'rate(a[$__rate_interval])',
  'up{a="b\nc"}',
  String.raw`up{a=~"b\.c"}`,
  String.raw`up{a="b\'"}`,
  'up{a=~"(b"}',
  'up{a!~"(?!b)"}',
  '"open',
])('both refuse %j', (expr) => {
  expect([syntaxErrorIn(expr), objectionTo(withExpr(expr))]).toEqual([expect.any(String), expect.any(String)]);
});

test('promtool takes the rules that the constructs write', () => {
  const { chart, monitor } = scrapedApp();
  monitor.addEndpoint({ path: '/jvm', relabelings: [{ targetLabel: 'job', replacement: 'j.v.m' }] });
  new ScrapeAlerts(chart, 'alerts', { monitor });
  const expr = `up{${monitor.seriesSelector}}`;
  const durations = { duration: Duration.millis(1500), keepFiringFor: Duration.hours(1) };
  const rules = [
    { record: 'job:up', expr, labels: { a: 'b' } },
    { alert: 'Up', expr, ...durations },
  ];
  new MetricsRules(chart, 'rules', { monitor, rules, interval: Duration.seconds(15) });
  buildShop(chart.node.root);
  const written = chart.node.root.charts.flatMap(Testing.synth).filter(({ kind }) => kind === 'PrometheusRule');
  expect(written.map(({ spec }) => objectionTo(spec))).toEqual([undefined, undefined, undefined]);
});
