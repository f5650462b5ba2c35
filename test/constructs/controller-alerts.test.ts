import { Duration } from 'cdk8s';
import {
  Collector,
  ControllerAlerts,
  MetricsProbe,
  MetricsService,
  Scrape,
  ScrapeAlerts,
  ScrapeVia,
  TenantMonitor,
} from 'cdk8s-scrape';
import { expect, test } from 'vitest';
import { AZURE, GOOGLE, KPS, newChart, stderr, synth, VICTORIA, working } from './support';

function alerted(props = {}, options = {}) {
  const { chart, scrape } = working({ scrape: options });
  const alerts = new ControllerAlerts(chart, 'alerts', { monitor: scrape.monitor, ...props });
  const object = () => synth(chart).one(alerts.kind, alerts.name);
  return { chart, scrape, alerts, object, rules: () => object().spec.groups[0].rules };
}

test('there are six alerts, beside those of the scrape, and the check has nothing to say', () => {
  const { chart, scrape, object, rules } = alerted();
  new ScrapeAlerts(chart, 'scrape-alerts', { monitor: scrape.monitor });
  expect(object().metadata).toMatchObject({ name: 'ctl-metrics-controller-alerts', labels: { release: 'kps' } });
  expect(rules().map(({ alert }) => alert.replace('Controller', ''))).toEqual([
    'ReconcileErrors',
    'WorkerStuck',
    'QueueGrowing',
    'NoLeader',
    'Panics',
    'ApiErrors',
  ]);
  expect(stderr.text).toBe('');
});

test.each([
  [{ via: ScrapeVia.POD }, 'PrometheusRule ctl-metrics-pod-controller-alerts'],
  [{ collectors: [VICTORIA] }, 'VMRule ctl-metrics-controller-alerts'],
  [{ collectors: [GOOGLE] }, 'Rules ctl-metrics-pod-controller-alerts'],
])('the object is of the kind that the collector reads (%#)', (options, expected) => {
  const { alerts } = alerted({}, options);
  expect(`${alerts.kind} ${alerts.name}`).toBe(expected);
});

test("an alert's own severity wins, and labels stay text", () => {
  const props = { severity: 'info', labels: { team: '{{ a }}' }, annotations: { runbook_url: 'https://a.example' } };
  const [first, , , noLeader] = alerted({
    ...props,
    noLeader: { severity: 'critical', duration: Duration.minutes(2) },
  }).rules();
  expect(first.labels).toEqual({ severity: 'info', team: '{{ "{{ a }}" }}' });
  expect(noLeader).toMatchObject({ for: '2m', labels: { severity: 'critical' }, annotations: props.annotations });
});

test('an endpoint that is added later counts', () => {
  const { scrape, rules } = alerted();
  scrape.addEndpoint({ path: '/more', relabelings: [{ targetLabel: 'job', replacement: 'more' }] });
  for (const { expr } of rules()) expect(expr).toContain('{job=~"ctl-metrics|more",');
});

test("a label of the target moves the series' own, in the query and in the description", () => {
  const [first] = alerted({}, { relabelings: [{ targetLabel: 'controller', replacement: 'x' }] }).rules();
  expect(first.expr).toContain('sum by (job, namespace, exported_controller)');
  expect(first.annotations.description).toContain('of controller {{ $labels.exported_controller }} of');
});

test('an alert whose series is dropped stays, and the check warns of it until it is turned off', () => {
  const metricRelabelings = [{ action: 'drop', sourceLabels: ['__name__'], regex: 'rest_client_.*' }];
  expect(alerted({ apiErrors: { enabled: false } }, { metricRelabelings }).rules()).toHaveLength(5);
  expect(stderr.text).toBe('');
  expect(alerted({}, { metricRelabelings }).rules()).toHaveLength(6);
  expect(stderr.text).toMatch(/series-dropped.*\n.*asks for rest_client_requests_total/);
});

const OFF = { enabled: false };

test.each([
  [{ monitor: undefined }, 'monitor is undefined; pass a monitor'],
  [{ panics: false }, 'panics is false; pass { enabled: false }'],
  [{ stuckWorker: 600 }, 'stuckWorker is 600; pass an object'],
  [{ stuckWorker: { for: Duration.minutes(1) } }, 'for is not an option of stuckWorker; use duration'],
  [{ stuckWorker: { duration: '5m' } }, 'stuckWorker.duration is "5m"; pass a Duration'],
  [{ stuckWorker: { threshold: '1 or vector(1)' } }, 'stuckWorker.threshold "1 or vector(1)" is not valid'],
  [{ growingQueue: { threshold: Number.NaN } }, 'growingQueue.threshold NaN is not valid'],
  [{ growingQueue: { threshold: -1 } }, 'use a number that is 0 or more'],
  [{ apiErrors: { threshold: 5 } }, 'below 1, such as 0.05 for 5%'],
  [{ noLeader: { threshold: 2 } }, 'noLeader has no threshold; set its duration'],
  [{ panics: { enabled: 'no' } }, 'panics.enabled "no" is not valid'],
  [{ reconcileError: OFF }, 'reconcileError is not an option'],
  [{ job: 5 }, 'job 5 is not valid'],
  [
    { reconcileErrors: OFF, stuckWorker: OFF, growingQueue: OFF, noLeader: OFF, panics: OFF, apiErrors: OFF },
    'every alert is turned off',
  ],
])('bad props are refused (%#)', (props, message) => {
  expect(() => alerted(props)).toThrow(message);
});

test('a stack that takes no rules, a tenant and a probe are refused', () => {
  expect(() => alerted({}, { collectors: [AZURE] })).toThrow('reads no rules from Kubernetes objects');
  const { chart, scrape } = working();
  const tenant = new TenantMonitor(chart, 'tenant', {
    service: scrape.service,
    namespaces: ['ops'],
    collectors: [KPS],
  });
  expect(() => new ControllerAlerts(chart, 'a', { monitor: tenant })).toThrow('leave no series that these alerts read');
  const props = { proberAddress: 'prober.ops.svc:9115', targets: ['https://a.example'], collectors: [KPS] };
  const probe = new MetricsProbe(chart, 'probe', props);
  expect(() => new ControllerAlerts(chart, 'b', { monitor: probe })).toThrow('a Probe scrapes no controller');
});

test('scrapes too far apart for the alerts to fire are refused', () => {
  expect(alerted({}, { interval: Duration.minutes(4) }).rules()).toHaveLength(6);
  expect(() => alerted({}, { interval: Duration.minutes(5) })).toThrow(
    /^chart\/alerts: .* scrapes every 5m.*set its interval to 4 minutes or less$/,
  );
  const slow = Collector.custom({ namespace: 'monitoring', serviceAccountName: 'prometheus', scrapeInterval: '10m' });
  expect(() => alerted({}, { collectors: [slow] })).toThrow('scrapes every 10m');
});

test('a job that only the cluster knows is asked for', () => {
  const chart = newChart();
  const service = MetricsService.fromLabels(chart, 'theirs', { labels: { app: 'theirs' }, portName: 'metrics' });
  const { monitor } = new Scrape(chart, 'scrape', { service, collectors: [KPS] });
  expect(() => new ControllerAlerts(chart, 'a', { monitor })).toThrow('set job to the value that the label will have');
  new ControllerAlerts(chart, 'b', { monitor, job: 'theirs' });
  expect(synth(chart).one('PrometheusRule').spec.groups[0].rules[0].expr).toContain('{job="theirs",namespace="ops",');
});
