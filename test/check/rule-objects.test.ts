import { expect, test } from 'vitest';
import { Collector } from '../../src/collectors/stacks/collector';
import { instead, partial } from './support/changes';
import { selectingLists } from './support/listed';
import { check } from './support/setup';
import { testRule } from './support/test-rule';

const rule =
  (expr = 'up == 0', labels = {}) =>
  (s) =>
    s.add('PrometheusRule/shop/alerts', { labels, spec: { groups: [{ name: 'a', rules: [{ alert: 'A', expr }] }] } });
const selecting =
  (ruleSelector = {}, ruleNamespaceSelector = {}) =>
  (s) =>
    Object.assign(s.prometheus.spec, { ruleSelector, ruleNamespaceSelector });
const byTeam = { matchLabels: { team: 'a' } };

testRule('rule-not-selected', {
  warns: {
    'no ruleSelector': rule(),
    'a label that it lacks': [rule(), selecting(byTeam)],
    'another namespace': [rule(), selecting({}, byTeam)],
    "a preset's label": [rule(), instead(Collector.kubePrometheusStack({ release: 'k', namespace: 'monitoring' }))],
    'a ruler that leaves it out too': [rule(), (s) => s.add('ThanosRuler/shop/r', { spec: { ruleSelector: byTeam } })],
  },
  silent: {
    'no known collector': [rule(), instead()],
    'only a collector that evaluates no rules': [rule(), instead(Collector.alloy({ release: 'a', namespace: 'm' }))],
    "OpenShift's ruler for user workloads": [rule(), instead(Collector.openShiftUserWorkload())],
    'a namespace whose labels are not known': [rule(), selecting({}, byTeam), partial, (s) => s.remove(s.namespace)],
  },
  up: {
    'a rule that is selected': [rule(undefined, { team: 'a' }), selecting(byTeam)],
    'a ruler that selects it': [rule(), (s) => s.add('ThanosRuler/shop/r', { spec: { ruleSelector: {} } })],
  },
});

const asking = (expr) => [rule(expr), selecting()];
const external = (s) => {
  const spec = {
    selector: { matchLabels: { app: 'cart' } },
    namespaceSelector: { matchNames: ['far'] },
    endpoints: [{}],
  };
  s.add('ServiceMonitor/shop/far', { annotations: { 'cdk8s-scrape/external': 'true' }, spec });
};

const listing = (kind, spec) => (s) => {
  selectingLists(s);
  s.add(`${kind}/shop/sites`, { apiVersion: `monitoring.coreos.com/${kind === 'Probe' ? 'v1' : 'v1alpha1'}`, spec });
};
const probe = (more) =>
  listing('Probe', {
    prober: { url: 'prober.example.com:9115' },
    targets: { staticConfig: { static: ['https://example.com'] } },
    ...more,
  });
const addresses = (labels, more) =>
  listing('ScrapeConfig', { staticConfigs: [{ targets: ['nas.lan:9100'], labels }], ...more });
const discovering = (more) => listing('ScrapeConfig', { kubernetesSDConfigs: [{ role: 'Pod' }], ...more });

test.each([
  ["a probe's name", probe(), 'sites', 'probe/shop/sites'],
  ["a probe's job without its kind", probe(), 'shop/sites', 'probe/shop/sites'],
  ["a probe's default job", probe({ jobName: 'blackbox' }), 'probe/shop/sites', 'blackbox'],
  ["a typo in an address's job", addresses({ job: 'storage' }), 'storge', 'storage'],
  ["a ScrapeConfig's kind in lower case", addresses(), 'scrapeconfig/shop/sites', 'scrapeConfig/shop/sites'],
  ["a probe's job", probe(), 'probe/shop/sites'],
  ["a probe's job, near a monitor's", probe({ jobName: 'cart' }), 'cart'],
  [
    "an Ingress probe's job",
    probe({ jobName: 'cart', targets: { ingress: { selector: { matchLabels: { a: 'b' } } } } }),
    'cart',
  ],
  ["a rejected probe's job", probe({ jobName: 'cart', prober: { url: 'http://a/b' } }), 'cart'],
  ["an address's job, near a monitor's", addresses({ job: 'cart' }), 'cart'],
  ["a rejected address's job", addresses({ job: 'cart' }, { scrapeInterval: '1s', scrapeTimeout: '2s' }), 'cart'],
  ['the job of discovery that is not followed', discovering({ jobName: 'cart' }), 'cart'],
  [
    'a job that its relabeling gives',
    discovering({ relabelings: [{ targetLabel: 'job', replacement: 'cart' }] }),
    'cart',
  ],
])('a rule that asks for %s', (_, change, job, meant?) => {
  const found = check(...asking(`up{job="${job}"}`), change).findings.filter(({ rule }) => rule === 'job-mismatch');
  expect(found.map(({ fix }) => fix)).toEqual(meant ? [`write job="${meant}"`] : []);
});

test.each([
  ["the prober's own Service", 'up{job="cart-metrics"}'],
  ["a probe's name in another namespace", 'up{job="sites",namespace="other"}'],
])('a rule that asks for %s is not taken to mean the probe', (_, expr) => {
  const { findings } = check(...asking(expr), (s) => {
    probe({ prober: { url: `cart-metrics.shop.svc:${s.service.spec.ports[0].port}` } })(s);
    s.remove(s.monitor);
  });
  expect(findings.filter(({ rule }) => rule === 'job-mismatch')).toEqual([]);
});

testRule('job-mismatch', {
  warns: {
    "the workload's name": asking('up{job="cart"} == 0'),
    "the monitor's name": asking('up{job="watcher"} == 0'),
    "a PodMonitor's form": asking('up{job="shop/watcher"} == 0'),
    'two letters swapped': asking('rate(a_total{code="500", job="cart-metircs"}[5m])'),
    'a letter lost': asking("absent(up{job='cart-metric'})"),
    'other punctuation': asking('up{"job"=`Cart_metrics`}'),
    'a regex that is one name': asking('up{job=~"cart"}'),
    'its own namespace': asking('up{job="cart", namespace=~"shop|other"}'),
    "the Service's name, where jobLabel gives another": [
      ...asking('up{job="cart-metrics"}'),
      (s) => Object.assign(s.monitor.spec, { jobLabel: 'scrape' }),
    ],
  },
  silent: { 'a name that a scrape outside the input may give': [...asking('up{job="cart"}'), external, partial] },
  up: {
    'the right job': asking('up{job="cart-metrics"} == 0'),
    'a job that is near none': asking('up{job="kubelet"} == 0'),
    'a difference in a digit': asking('up{job="cart-metrics2"}'),
    'a regex': asking('up{job=~"cart.*"}'),
    'a job that is ruled out': asking('up{job!="cart"}'),
    'another label': asking('up{exported_job="cart"} # job="cart"'),
    'another namespace': asking('up{job="cart",namespace="other"}'),
    'both names': asking('up{job="cart"} or up{job="cart-metrics"}'),
    'a job that metric relabeling gives': [
      ...asking('a_total{job="cart"}'),
      (s) => Object.assign(s.endpoint, { metricRelabelings: [{ targetLabel: 'job', replacement: 'cart' }] }),
    ],
    'an expression that does not parse': asking('up{job="cart"'),
    'MetricsQL that asks for both names': asking('up{job="cart" or job="cart-metrics"} default 0'),
    'a number': asking(1),
  },
});

test('the warning names the job and its monitor', () => {
  expect(check(...asking('up{job="cart"}')).findings).toMatchObject([
    {
      object: 'PrometheusRule/shop/alerts',
      message: expect.stringContaining('the job of ServiceMonitor/shop/watcher is "cart-metrics"'),
      fix: 'write job="cart-metrics"',
    },
  ]);
});

test.each([
  ['cdk8s-scrape/serves', '{"port":80}'],
  ['cdk8s-scrape/serves', '[{"port":80}]'],
  ['cdk8s-scrape/serves', 'null'],
  ['cdk8s-scrape/accept-unknown', ' '],
])('%s: %j is ignored, with a warning', (key, value) => {
  const { findings } = check((s) => Object.assign(s.monitor.metadata, { annotations: { [key]: value } }));
  expect(findings).toMatchObject([{ rule: 'invalid-annotation', message: expect.stringContaining(key) }]);
});
