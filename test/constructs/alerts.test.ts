import { Duration } from 'cdk8s';
import { Collector, MetricsProbe, MetricsRules, Scrape, ScrapeAlerts, ScrapeCheck, ScrapeVia } from 'cdk8s-scrape';
import { describe, expect, test } from 'vitest';
import { add, KPS, newChart, scrapedApp, stderr, synth, working } from './support';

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
  expect(() => alerts(options)).toThrow(/not known at synthesis; set job/);
  expect(alerts(options, { job: 'mine' }).rules[0].expr).toContain('job="mine"');
});

test.each([' ', 5])('the job %j is refused, because no series would match it', (job) => {
  expect(() => alerts({}, { job })).toThrow(/^chart\/alerts: job .* is not valid; use some text$/);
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
  const expected = { for: '1m', labels: { severity: 'page', team: 'a' }, annotations: { summary: 'mine' } };
  expect(rules).toMatchObject([expected, expected]);
});

test.each([
  [{}, { monitor: {} }, /pass a monitor/],
  [{}, { duration: '5m' }, /pass a Duration/],
  [
    {},
    { certificateExpiresWithin: Duration.days(7) },
    /ServiceMonitor ctl-metrics is not a probe.*remove certificateExpiresWithin/,
  ],
  [{}, { severity: '' }, /labels.severity is ""/],
  [{}, { annotations: { 'a.b': 'c' } }, /annotations key "a.b" is not valid/],
  [{}, { annotations: { summary: 'a {{ b' } }, /opens a template/],
  [
    { collectors: [Collector.openShiftUserWorkload()] },
    { metadata: { namespace: 'far' } },
    /only that namespace's series/,
  ],
])('refuses (%#)', (options, props, error) => {
  expect(() => alerts(options, props)).toThrow(error);
});

test.each([
  [{ namespaces: ['a', 'b'] }, {}, 'job="db",namespace=~"a|b"'],
  [{ namespaces: ['a'] }, {}, 'job="db",namespace="a"'],
  [{ anyNamespace: true }, {}, 'job="db"'],
  [{ namespaces: ['a', 'b'] }, { relabelings: [{ sourceLabels: ['pod'], targetLabel: 'namespace' }] }, 'job="db"'],
  [
    { namespaces: ['a', 'b'] },
    { relabelings: [{ targetLabel: 'namespace', replacement: 'c' }] },
    'job="db",namespace="c"',
  ],
])('pods in %j with %j are matched where they are', (where, options, matchers) => {
  const chart = newChart();
  const pods = { labels: { app: 'db' }, ...where };
  const { monitor } = new Scrape(chart, 'db', { pods, port: 9187, job: 'db', collectors: [KPS], ...options });
  new ScrapeAlerts(chart, 'alerts', { monitor });
  const { rules } = synth(chart).one('PrometheusRule').spec.groups[0];
  expect(rules.map(({ expr }) => expr)).toEqual([`up{${matchers}} == 0`, `absent(up{${matchers}})`]);
});

describe('probes and addresses', () => {
  const collectors = [KPS];
  const metadata = { name: 'web' };
  const probeIn = (chart) =>
    new MetricsProbe(chart, 'probe', {
      proberAddress: 'blackbox.obs.svc:9115',
      targets: ['a.example'],
      metadata,
      collectors,
    });

  test("get names that no namesake's rules have, and only a probe gets four alerts", () => {
    const { chart, monitor } = scrapedApp({ scrape: { monitorMetadata: metadata } });
    const addresses = new Scrape(chart, 'nas', { addresses: ['nas.lan:9100'], monitorMetadata: metadata, collectors });
    for (const [i, one] of [monitor, addresses.monitor, probeIn(chart)].entries()) {
      new ScrapeAlerts(chart, `alerts-${i}`, { monitor: one });
      new MetricsRules(chart, `rules-${i}`, {
        monitor: one,
        rules: [{ record: 'a', expr: `up{${one.seriesSelector}}` }],
      });
    }
    const { all, report } = synth(chart);
    expect(all('PrometheusRule').map(({ metadata, spec }) => [metadata.name, spec.groups[0].rules.length])).toEqual([
      ['web-alerts', 2],
      ['web-rules', 1],
      ['web-address-alerts', 2],
      ['web-address-rules', 1],
      ['web-probe-alerts', 4],
      ['web-probe-rules', 1],
    ]);
    expect(report.findings).toEqual([]);
  });

  test("a probe's descriptions tell the prober's failure from the target's", () => {
    const chart = newChart();
    new ScrapeAlerts(chart, 'alerts', { monitor: probeIn(chart) });
    const { rules } = synth(chart).one('PrometheusRule').spec.groups[0];
    expect(Object.fromEntries(rules.map(({ alert, annotations }) => [alert, annotations.description]))).toMatchObject({
      ScrapeTargetDown: expect.stringMatching(/^The prober cannot be scraped for /),
      ScrapeTargetAbsent: 'No target of Probe web is being scraped.',
      ProbeFailed: expect.stringMatching(/^The probe of .* fails/),
    });
  });

  test.each([
    [14, /certificateExpiresWithin is 14; pass a Duration/],
    [Duration.days(0), /certificateExpiresWithin 0ms is not valid/],
  ])('the notice of expiry %# throws', (certificateExpiresWithin, error) => {
    const chart = newChart();
    expect(() => new ScrapeAlerts(chart, 'a', { monitor: probeIn(chart), certificateExpiresWithin })).toThrow(error);
  });
});

describe.each([
  ['ScrapeAlerts', (chart, monitor) => new ScrapeAlerts(chart, 'a', { monitor })],
  [
    'MetricsRules',
    (chart, monitor) => new MetricsRules(chart, 'a', { monitor, rules: [{ alert: 'A', expr: 'up == 0' }] }),
  ],
])('%s for a collector that evaluates no rules', (_, make) => {
  const ALLOY = Collector.alloy({ namespace: 'a' });
  const everything = { serviceMonitorSelector: {}, serviceMonitorNamespaceSelector: {} };

  function rulesFor(...collectors) {
    const { chart, monitor } = scrapedApp({ scrape: { collectors } });
    const rules = make(chart, monitor);
    const check = ScrapeCheck.of(chart);
    return {
      chart,
      rules,
      check,
      found: () => check.report().findings.filter(({ rule }) => rule === 'rule-not-selected'),
    };
  }

  test('warns once, and counts the scrape', () => {
    const { chart, found } = rulesFor(ALLOY);
    expect(found()).toMatchObject([
      {
        construct: 'chart/a',
        message: 'Alloy/a/alloy evaluates no rules, so these rules do not apply to the series that it scrapes',
        fix: expect.stringMatching(
          /^load these rules into whatever stores the collector's series.*, and then suppress/,
        ),
      },
    ]);
    synth(chart);
    expect(stderr.text.match(/evaluates no rules/g)).toHaveLength(1);
    expect(stderr.text).toMatch(/^1 scrape: 1 up.* 1 warning$/m);
  });

  test('prints nothing once that is suppressed', () => {
    const { chart, rules, check, found } = rulesFor(ALLOY);
    check.suppress(rules, 'rule-not-selected', 'Mimir loads them');
    synth(chart);
    expect([stderr.text, found()]).toMatchObject(['', [{ suppressed: true }]]);
  });

  test('warns of it alone, beside one that does', () => {
    expect(rulesFor(KPS).found()).toEqual([]);
    expect(rulesFor(KPS, ALLOY).found()).toMatchObject([{ message: expect.stringMatching(/^Alloy/) }]);
  });

  test('warns of a PrometheusAgent, unless a Prometheus of the app selects the rules', () => {
    const { chart, found } = rulesFor(Collector.custom({ namespace: 'obs', serviceAccountName: 'agent' }));
    const metadata = { name: 'p', namespace: 'obs' };
    const spec = { ...everything, serviceAccountName: 'agent' };
    add(chart, { apiVersion: 'monitoring.coreos.com/v1alpha1', kind: 'PrometheusAgent', metadata, spec });
    expect(found()).toMatchObject([{ message: expect.stringMatching(/^PrometheusAgent\/obs\/p evaluates no rules/) }]);
    const selectors = { ruleSelector: {}, ruleNamespaceSelector: {} };
    add(chart, { apiVersion: 'monitoring.coreos.com/v1', kind: 'Prometheus', metadata, spec: selectors });
    expect(found()).toEqual([]);
  });
});
