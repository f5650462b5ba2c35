import { MetricsService, MetricsTarget, Scrape, ScrapeCheck, ScrapeDefaults } from 'cdk8s-scrape';
import { expect, test } from 'vitest';
import { add, foreignDeployment, KPS, METRICS_PORT, newChart, stderr, synth } from './support';

/** A chart whose Deployment and Service have these labels, and a scrape of what someone else is said to deploy. */
function beside(labels, props) {
  const chart = newChart();
  ScrapeDefaults.of(chart).configure({ collectors: [KPS] });
  const { spec, ...deployment } = foreignDeployment({ ports: [METRICS_PORT] });
  const template = { ...spec.template, metadata: { labels } };
  add(chart, { ...deployment, spec: { selector: { matchLabels: labels }, template } });
  const ports = [{ name: 'metrics', port: 9090 }];
  add(chart, {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'theirs', labels },
    spec: { selector: labels, ports },
  });
  new Scrape(chart, 'scrape', typeof props === 'function' ? props(chart) : { portName: 'metrics', ...props });
  return chart;
}

const ORDERS = { app: 'orders' };
const TYPO = { app: 'ordres' };
const fromLabels = (chart) => ({
  service: MetricsService.fromLabels(chart, 'labelled', { labels: TYPO, portName: 'metrics' }),
  acceptUnknown: 'someone else deploys it',
});
const fromAttributes = (chart) => ({
  target: MetricsTarget.fromAttributes(chart, 'pods', { podLabels: TYPO, metrics: { secure: false } }),
});

test.each([
  ['a misspelt label in fromLabels', fromLabels, 'selector-mismatch'],
  ['a misspelt label in fromAttributes', fromAttributes, 'service-without-pods'],
  ['a misspelt label in pods', { pods: { labels: TYPO } }, 'selector-mismatch'],
  ['a misspelt key in services', { services: { labels: { App: 'orders' } } }, 'selector-mismatch'],
  ['one label too many', { services: { labels: { ...ORDERS, release: 'kps' } } }, 'selector-mismatch'],
  ['the wrong namespace', { pods: { labels: ORDERS, namespaces: ['shop'] } }, 'namespace-mismatch'],
])('%s is an error', (_, props, rule) => {
  const chart = beside(ORDERS, props);
  expect(ScrapeCheck.of(chart).report().findings).toMatchObject([{ rule, severity: 'error' }]);
  expect(() => synth(chart)).toThrow(rule);
});

const SHOP = { 'app.kubernetes.io/part-of': 'shop' };
const CNPG = { 'cnpg.io/cluster': 'pg' };
const of = (name, instance) => ({ 'app.kubernetes.io/name': name, 'app.kubernetes.io/instance': instance });
const pods = (labels, expressions = undefined) => ({ pods: { labels, expressions } });

test.each([
  ['nothing like it', ORDERS, pods(CNPG)],
  ['a like label on pods without the port', ORDERS, { ...pods(TYPO), portName: undefined, port: 9187 }],
  ["an operator's pods that share a label with the app", SHOP, pods({ ...SHOP, ...CNPG })],
  [
    "an operator's pods whose monitor has the app's name",
    ORDERS,
    { ...pods(CNPG), monitorMetadata: { name: 'theirs' } },
  ],
  ['another database by number', { app: 'postgres', db: 'pg1' }, pods({ app: 'postgres', db: 'pg2' })],
  ['another database by letter', { db: 'shard-a' }, pods({ db: 'shard-b' })],
  ['another release', of('postgres', 'orders'), pods(of('postgres', 'billing'))],
  ['another program of the release', of('web', 'shop'), { services: { labels: of('postgres', 'shop') } }],
  [
    'pods that the selector rules out',
    { ...ORDERS, track: 'canary' },
    pods(ORDERS, [{ key: 'track', operator: 'NotIn', values: ['canary'] }]),
  ],
])('%s is no near miss', (_, labels, props) => {
  const { report } = synth(beside(labels, props));
  expect(report).toMatchObject({ scrapes: [{ verdict: 'unknown' }], findings: [] });
  expect(stderr.text).toBe('');
});
