import { expect, test } from 'vitest';
import { Collector } from '../../src/collectors/stacks/collector';
import { instead, partial } from './support/changes';
import { check } from './support/setup';
import { testRule } from './support/test-rule';

const LABELLED = { grafana_dashboard: '1' };
const KPS = Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' });
const VICTORIA = Collector.victoriaMetrics({ release: 'vm', namespace: 'vm' });

const textOf = (more = {}) => JSON.stringify({ title: 'Cart', panels: [], ...more });
const dashboard =
  ({ id = 'shop/board', key = 'cart.json', text = textOf(), labels = LABELLED, annotations = undefined } = {}) =>
  (s) =>
    s.add(`ConfigMap/${id}`, { labels, annotations, data: { [key]: text } });

const GRAFANA = { name: 'grafana', image: 'grafana/grafana:12.0.0' };
const grafana =
  (others = [], pod = {}, namespace = 'monitoring') =>
  (s) => {
    const labels = { app: 'grafana' };
    const template = { metadata: { labels }, spec: { containers: [GRAFANA, ...others], ...pod } };
    s.add(`Deployment/${namespace}/grafana`, { spec: { selector: { matchLabels: labels }, template } });
  };
const sidecarWith = (settings) => {
  const all = { LABEL: 'grafana_dashboard', FOLDER: '/tmp/dashboards', ...settings };
  const env = Object.entries(all).map(([name, value]) => (value?.valueFrom ? { name, ...value } : { name, value }));
  return { name: 'sidecar', image: 'kiwigrid/k8s-sidecar:2', env };
};
const sidecar = (settings = {}) => grafana([sidecarWith(settings)]);
const everywhere = sidecar({ NAMESPACE: 'ALL', LABEL_VALUE: '1' });
const settingsMap = (data) => (s) => s.add('ConfigMap/monitoring/settings', { data });
const fromMap = grafana([{ ...sidecarWith(), envFrom: [{ configMapRef: { name: 'settings' } }] }]);
const DATASOURCES = sidecarWith({ LABEL: 'grafana_datasource', FOLDER: '/etc/grafana/provisioning/datasources' });

const instance =
  (id = 'shop/main', spec = {}) =>
  (s) =>
    s.add(`Grafana/${id}`, { labels: { team: 'a' }, spec });
const operated =
  (spec = {}) =>
  (s) =>
    s.add('GrafanaDashboard/shop/board', {
      spec: { instanceSelector: { matchLabels: { team: 'a' } }, json: textOf(), ...spec },
    });
const second = (more) => dashboard({ id: 'monitoring/other', text: textOf({ title: 'Other', uid: 'a' }), ...more });

const UNLOADED = {
  "another namespace than the sidecar's own": [[dashboard(), sidecar()], 'move the ConfigMap to monitoring'],
  'a namespace that it does not list': [[dashboard(), sidecar({ NAMESPACE: 'a,b' })], 'move the ConfigMap to a or b'],
  "a namespace from the sidecar's ConfigMap": [
    [dashboard(), fromMap, settingsMap({ NAMESPACE: 'a' })],
    'ConfigMap to a',
  ],
  'a sidecar that is an init container': [
    [dashboard(), grafana([], { initContainers: [sidecarWith()] })],
    'to monitoring',
  ],
  'no label': [[dashboard({ labels: {} }), everywhere], 'set the label grafana_dashboard: "1"'],
  'a misspelt label': [[dashboard({ labels: { 'grafana-dashboard': '1' } }), everywhere], 'set the label'],
  'another value': [[dashboard({ labels: { grafana_dashboard: 'true' } }), everywhere], 'set the label'],
  'no label in another namespace': [[dashboard({ labels: {} }), sidecar()], ', and move the ConfigMap to monitoring'],
  'a Grafana with no sidecar': [[dashboard(), grafana()], 'turn on the sidecar'],
  'a sidecar for data sources alone': [[dashboard(), grafana([DATASOURCES])], 'turn on the sidecar'],
  'a Grafana of the operator': [[dashboard(), instance()], 'name it in a GrafanaDashboard'],
  Rancher: [[dashboard(), instead(Collector.rancher())], 'move the ConfigMap to cattle-dashboards'],
  VictoriaMetrics: [[dashboard(), instead(VICTORIA)], 'move the ConfigMap to vm'],
  'kube-prometheus': [[dashboard(), instead(Collector.kubePrometheus())], 'turn on the sidecar'],
  "a stack's Grafana that was installed otherwise": [[dashboard(), instead(KPS), sidecar()], 'move the ConfigMap'],
  'the stack that it was written for': [
    [dashboard({ annotations: { 'cdk8s-scrape/collectors': '[{"preset":"rancher"}]' } }), instead(KPS)],
    'cattle-dashboards',
  ],
  "the stack of its namespace's monitor": [
    [
      dashboard(),
      partial,
      (s) =>
        Object.assign(s.monitor.metadata, { annotations: { 'cdk8s-scrape/collectors': '[{"preset":"rancher"}]' } }),
    ],
    'cattle-dashboards',
  ],
  'a key that does not end in .json': [[dashboard({ key: 'cart' }), everywhere], 'rename the key'],
  'broken JSON, with no Grafana in sight': [[dashboard({ text: '{"title": "Cart",}' })], 'correct the JSON'],
  "the answer of Grafana's API": [[dashboard({ text: `{"dashboard":${textOf()}}` })], 'keep only the value'],
  'the file name of another': [[dashboard(), second(), everywhere], 'rename one of the keys'],
  'the uid of another': [
    [dashboard({ text: textOf({ uid: 'a' }) }), second({ key: 'b.json' }), everywhere],
    'another uid',
  ],
  'a selector of no instance': [
    [operated({ instanceSelector: { matchLabels: { team: 'b' } } }), instance()],
    'labels of Grafana/shop/main',
  ],
  'an instance in another namespace': [[operated(), instance('monitoring/main')], 'allowCrossNamespaceImport'],
  'a whole cluster with no instance': [[operated()], 'add a Grafana object'],
};

testRule('dashboard-not-loaded', {
  warns: Object.fromEntries(Object.entries(UNLOADED).map(([name, [changes]]) => [name, changes])),
  silent: {
    'kube-prometheus-stack': [dashboard(), instead(KPS)],
    "VictoriaMetrics' own namespace": [dashboard({ id: 'vm/board' }), instead(VICTORIA)],
    'one of two stacks': [dashboard(), instead(VICTORIA, KPS)],
    'a stack with no Grafana of its own': [dashboard(), instead(Collector.googleManaged())],
    'a namespace that is not known yet': [dashboard({ id: 'board' }), instead(VICTORIA)],
    'a Grafana that someone else deploys': [
      dashboard({ annotations: { 'cdk8s-scrape/external': 'true' } }),
      instead(VICTORIA),
    ],
    'a Grafana that Flux installs': [
      dashboard(),
      instead(VICTORIA),
      (s) =>
        s.add('HelmRelease/vm/ui', {
          apiVersion: 'helm.toolkit.fluxcd.io/v2',
          spec: { chart: { spec: { chart: 'grafana' } } },
        }),
    ],
    'an instance that the input may lack': [operated(), partial],
    'a variable for a namespace': [dashboard({ id: '${NAMESPACE}/board' }), instead(VICTORIA)],
  },
  up: {
    'no known Grafana': dashboard(),
    'a sidecar that looks everywhere': [dashboard(), everywhere],
    'a sidecar that takes any value': [
      dashboard({ labels: { grafana_dashboard: '' } }),
      sidecar({ NAMESPACE: 'a,shop' }),
    ],
    'a label of its own': [dashboard({ labels: { boards: 'x' } }), sidecar({ LABEL: 'boards', NAMESPACE: 'ALL' })],
    'a setting from elsewhere': [dashboard(), sidecar({ NAMESPACE: { valueFrom: { fieldRef: { fieldPath: 'a' } } } })],
    'settings from a ConfigMap': [dashboard(), fromMap, settingsMap({ NAMESPACE: 'ALL' })],
    'settings from a ConfigMap that is not in the input': [dashboard(), fromMap],
    'a container that may load it': [dashboard(), grafana([{ name: 'loader', image: 'example/loader' }])],
    'an instance with a sidecar': [dashboard(), instance(undefined, { deployment: { containers: [sidecarWith()] } })],
    'a mounted ConfigMap': [
      dashboard(),
      grafana([], { volumes: [{ name: 'a', configMap: { name: 'board' } }] }, 'shop'),
    ],
    'one that a GrafanaDashboard names': [
      dashboard(),
      instance(),
      operated({ json: undefined, configMapRef: { name: 'board', key: 'cart.json' } }),
    ],
    "one for OpenShift's console": [dashboard({ labels: { 'console.openshift.io/dashboard': 'true' } }), everywhere],
    'no label, and no sidecar to want one': [dashboard({ labels: {} }), grafana()],
    'JSON that is no dashboard': [dashboard({ labels: {}, text: '{"panels": 3}' }), everywhere],
    'a URL for the sidecar to fetch': [dashboard({ key: 'cart.json.url', text: 'https://a.example' }), everywhere],
    'one file twice': [dashboard(), second({ text: textOf() }), everywhere],
    'one file name in two folders': [dashboard(), second({ annotations: { grafana_folder: 'b' } }), everywhere],
    'a sidecar that renames files': [dashboard(), second(), sidecar({ NAMESPACE: 'ALL', UNIQUE_FILENAMES: 'true' })],
    'an instance beside it': [operated(), instance()],
    'an import across namespaces': [operated({ allowCrossNamespaceImport: true }), instance('monitoring/main')],
  },
});

const found = (rule, ...changes) => check(...changes).findings.filter((finding) => finding.rule === rule);

test.each(Object.entries(UNLOADED))('a dashboard gets one finding with its cure: %s', (_, [changes, fix]) => {
  expect(found('dashboard-not-loaded', ...changes)).toMatchObject([{ fix: expect.stringContaining(fix) }]);
});

const asking = (exprs, more = {}) =>
  dashboard({
    text: textOf({ panels: [{ panels: [{ targets: [exprs].flat().map((expr) => ({ expr })) }] }], ...more }),
  });
const withVariable = (variable, exprs = []) => asking(exprs, { templating: { list: [variable] } });

test.each([
  ['a panel', asking('up{job="cart"}'), 1],
  ['several panels, which is one finding', asking(['up{job="cart"}', 'a{job=~"cart"}']), 1],
  ['a panel with variables', asking('topk($n, rate(a{job="cart",namespace="$ns"}[$__rate_interval] offset ${by}))'), 1],
  ['a subquery with variables', asking('max_over_time(a{job="cart",pod=~"[[pod]]"}[$__range:${step}s])'), 1],
  ["a variable's query", withVariable({ query: { query: 'label_values(up{job="cart",a="b"}, pod)' } }), 1],
  ['a constant', withVariable({ type: 'constant', name: 'job', query: 'cart' }, 'up{job="$job"}'), 1],
  ['a GrafanaDashboard', operated({ json: textOf({ panels: [{ targets: [{ expr: 'up{job="cart"}' }] }] }) }), 1],
  ['the right job', asking('up{job="cart-metrics"}'), 0],
  [
    'a job that a viewer chooses',
    asking(['up{job="$cart"}', 'up{job="$namespace/cart"}', 'up{job=~"${job:regex}"}']),
    0,
  ],
  ['a query for logs', asking(['{job="cart"}', 'rate({job="shop/cart"}[5m])']), 0],
  [
    'a hidden query',
    dashboard({ text: textOf({ panels: [{ targets: [{ expr: 'up{job="cart"}', hide: true }] }] }) }),
    0,
  ],
])('a near miss of a job in %s', (_, change, count) => {
  expect(found('job-mismatch', change).map(({ fix }) => fix)).toEqual(Array(count).fill('write job="cart-metrics"'));
});

const byName = (action, regex) => ({ action, sourceLabels: ['__name__'], regex });
const relabeling =
  (...metricRelabelings) =>
  (s) =>
    Object.assign(s.endpoint, { metricRelabelings });
const dropping = relabeling(byName('drop', 'cart_debug_.*|go_.*|.*_bucket'));
const keeping = relabeling(byName('keep', 'cart_orders_total|cart_items'));
const rule =
  (expr, ...others) =>
  (s) => {
    s.add('PrometheusRule/shop/alerts', {
      spec: { groups: [{ name: 'a', rules: [{ alert: 'A', expr }, ...others] }] },
    });
    Object.assign(s.prometheus.spec, { ruleSelector: {}, ruleNamespaceSelector: {} });
  };
const OURS = 'job="cart-metrics"';
const bucket = relabeling({ action: 'drop', sourceLabels: ['__name__', 'le'], regex: 'cart_time_bucket;0.5' });
const tenant = [
  relabeling({ action: 'keep', sourceLabels: ['namespace'], regex: 'a' }),
  (s) => Object.assign(s.endpoint, { honorLabels: true }),
];
const twin = (change) => (s) => change(s.copy(s.monitor, 'twin').spec.endpoints[0]);
const keepingAll = (endpoint) => delete endpoint.metricRelabelings;

testRule('series-dropped', {
  warns: {
    'a rule': [dropping, rule(`rate(go_gc_cycles_total{${OURS}}[5m]) > 1`)],
    'a panel': [dropping, asking(`histogram_quantile(0.9, rate(a_bucket{${OURS},pod=~"$pod"}[$__rate_interval]))`)],
    'a rule of the scrape class': [
      (s) => {
        s.prometheus.spec.scrapeClasses = [{ name: 'a', default: true, metricRelabelings: [byName('drop', 'go_.*')] }];
      },
      rule(`go_threads{${OURS}}`),
    ],
    'a name that a keep rule lacks': [keeping, rule(`errors_total{${OURS}}`)],
    'a regex for the job': [keeping, rule('errors_total{job=~"cart.*|web"}')],
    'a name in a matcher': [keeping, rule(`{__name__="errors_total",${OURS}}`)],
    'no job, and a rule that spells out the name': [dropping, rule('cart_debug_level > 1')],
    'a job that a viewer chooses, and a name of the same family': [keeping, asking('cart_errors_total{job="$job"}')],
    'one bucket': [bucket, rule(`cart_time_bucket{${OURS},le="0.5"}`)],
    "another tenant's namespace": [...tenant, rule(`queue_length{${OURS},namespace="b"}`)],
    'a default for the dropped series': [dropping, rule(`sum(go_threads{${OURS}}) or vector(0)`)],
    'a second monitor with another job': [
      dropping,
      twin((endpoint) =>
        Object.assign(endpoint, { metricRelabelings: [], relabelings: [{ targetLabel: 'job', replacement: 'b' }] }),
      ),
      rule(`go_threads{${OURS}}`),
    ],
  },
  silent: {
    'a second monitor that keeps it': [dropping, twin(keepingAll), rule(`go_threads{${OURS}}`)],
    'a second monitor that may give that job': [
      dropping,
      twin((endpoint) => Object.assign(endpoint, { metricRelabelings: [{ sourceLabels: ['a'], targetLabel: 'job' }] })),
      rule(`go_threads{${OURS}}`),
    ],
    'another job': [dropping, rule('go_threads{job="database"}')],
    "a tenant's own namespace": [...tenant, rule(`queue_length{${OURS},namespace="a"}`)],
  },
  up: {
    'a series that is kept': [keeping, rule(`cart_items{${OURS}}`)],
    "Prometheus's own series": [keeping, rule(`up{${OURS}} + scrape_duration_seconds{${OURS}} + ALERTS{${OURS}}`)],
    'recorded series': [keeping, rule(`job:a:sum{${OURS}} + total{${OURS}}`, { record: 'total', expr: 'sum(up)' })],
    'the same job in another namespace': [dropping, rule(`go_threads{${OURS},namespace="other"}`)],
    "no job, and some other program's series": [keeping, rule('kube_pod_info + apiserver_time_bucket')],
    'no job, and a suffix that is dropped': [dropping, rule('apiserver_time_bucket')],
    'no job, and a series that every target has': [dropping, rule('go_threads > 100')],
    'any job': [keeping, rule('kube_pod_info{job=~".+"} + kube_pod_info{job!=""}')],
    'the other buckets': [bucket, rule(`cart_time_bucket{${OURS}} + cart_time_bucket{${OURS},le="1"}`)],
    'another series in its place': [dropping, rule(`go_threads{${OURS}} or threads{${OURS}}`)],
    'a series that is renamed to it': [
      relabeling(byName('drop', 'cart_items'), { ...byName('replace', 'old_(.*)'), targetLabel: '__name__' }),
      rule(`cart_items{${OURS}}`),
    ],
  },
});

test('a dropped series is reported once for a dashboard, with the monitor and its rule', () => {
  const panels = asking([`go_threads{${OURS}}`, `sum(go_threads{${OURS}})`]);
  expect(found('series-dropped', dropping, panels)).toMatchObject([
    {
      object: 'ConfigMap/shop/board',
      message:
        'a query in cart.json asks for go_threads, which ServiceMonitor/shop/watcher drops by the metric relabeling drop with regex "cart_debug_.*|go_.*|.*_bucket" on __name__',
    },
  ]);
});

test.each([
  { panels: [null, 3, { targets: 'a' }, { targets: [{ expr: 5 }, { expr: '{job="' }] }], templating: { list: 'a' } },
  { templating: { list: [null, { type: 'constant' }, { query: 'label_values(' }] }, uid: {} },
])('a dashboard of any shape is read (%#)', (more) => {
  expect(check(dashboard({ text: textOf(more) }), dropping, everywhere).findings).toEqual([]);
});
