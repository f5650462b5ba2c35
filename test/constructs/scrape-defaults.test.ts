import { Duration, Testing } from 'cdk8s';
import {
  Collector,
  MetricsNetworkPolicy,
  MetricsReaderRBAC,
  MetricsService,
  OtherPorts,
  PodMonitor,
  Scrape,
  ScrapeDefaults,
  ServiceMonitor,
  TenantMonitor,
} from 'cdk8s-scrape';
import { Construct } from 'constructs';
import { expect, test } from 'vitest';
import { controllerIn, KPS, newChart, scrapedApp, synth, VICTORIA } from './support';

const { seconds } = Duration;
const OTHER = Collector.kubePrometheusStack({ release: 'other', namespace: 'other' });

/** A chart whose app and itself have the given defaults. */
function chartWith(ofApp, ofChart = {}) {
  const app = Testing.app();
  const chart = newChart(undefined, app);
  ScrapeDefaults.of(app).configure(ofApp);
  ScrapeDefaults.of(chart).configure(ofChart);
  return chart;
}

const scraped = (chart, scrape = {}) => scrapedApp({ chart, scrape: { collectors: undefined, ...scrape } });

test('defaults give the same objects as the same props', () => {
  const options = { collectors: [KPS], interval: seconds(20), timeout: seconds(5) };
  const byDefaults = synth(scraped(chartWith(options)).chart);
  expect(byDefaults.objects).toEqual(synth(scrapedApp({ scrape: options }).chart).objects);
  expect(byDefaults.verdicts).toEqual(['up']);
});

test('the nearest scope wins key by key, and a prop wins over it', () => {
  const chart = chartWith({ collectors: [KPS], interval: seconds(20), timeout: seconds(5) }, { collectors: [OTHER] });
  const { one, endpoint } = synth(scraped(chart, { timeout: seconds(7) }).chart);
  expect(one('ServiceMonitor').metadata.labels).toEqual({ release: 'other' });
  expect(endpoint).toMatchObject({ interval: '20s', scrapeTimeout: '7s' });
});

test("a scope's defaults do not reach its sibling", () => {
  const chart = newChart();
  ScrapeDefaults.of(new Construct(chart, 'sibling')).configure({ collectors: [KPS] });
  expect(() => scraped(chart)).toThrow(/no collectors are given.*ScrapeDefaults\.of\(app\)/);
});

test('a second call keeps what the first one set', () => {
  const chart = chartWith({}, { collectors: [VICTORIA] });
  ScrapeDefaults.of(chart).configure({ interval: seconds(20) });
  expect(synth(scraped(chart).chart).one('VMServiceScrape').spec.endpoints[0].interval).toBe('20s');
});

test('a further endpoint gets the timing, and the default timeout gives way to a shorter interval', () => {
  const { chart, scrape } = scraped(chartWith({ collectors: [KPS], interval: seconds(60), timeout: seconds(20) }));
  scrape.addEndpoint({ path: '/more' });
  scrape.addEndpoint({ path: '/fast', interval: seconds(5) });
  const { endpoints } = synth(chart).one('ServiceMonitor').spec;
  expect(endpoints.map((one) => `${one.interval} ${one.scrapeTimeout}`)).toEqual(['60s 20s', '60s 20s', '5s 5s']);
});

test('the parts take the collectors too, but a reader grants nothing by default', () => {
  const chart = chartWith({ collectors: [KPS] });
  const target = controllerIn(chart);
  const service = new MetricsService(chart, 'service', { target });
  const monitors = [
    new ServiceMonitor(chart, 'by-service', { service }),
    new PodMonitor(chart, 'by-pod', { target }),
    new TenantMonitor(chart, 'tenant', { service, namespaces: ['a'] }),
  ];
  expect(monitors.map(({ collectors }) => collectors)).toEqual([[KPS], [KPS], [KPS]]);
  const policy = new MetricsNetworkPolicy(chart, 'policy', { target, otherPorts: OtherPorts.OPEN });
  expect(JSON.stringify(policy.node.defaultChild.toJson().spec.ingress[0].from)).toContain('"monitoring"');
  expect(new MetricsReaderRBAC(chart, 'reader', { target }).node.tryFindChild('Binding')).toBeUndefined();
});

test('a default that comes too late for a construct throws, unless that construct did not need it', () => {
  const chart = chartWith({ collectors: [KPS] }, { timeout: seconds(5) });
  new Scrape(chart, 'pg', { pods: { labels: { app: 'pg' } }, port: 9187 });
  const configure = (options) => () => ScrapeDefaults.of(chart.node.root).configure(options);
  expect(configure({ interval: seconds(20) })).toThrow(/interval is set after chart\/pg\/Monitor was made without it/);
  expect(configure({ collectors: [OTHER] })).toThrow(/collectors is set after chart\/pg was made/);
  expect(configure({ timeout: seconds(9) })).not.toThrow();
});

test.each([
  [{ collectors: KPS }, /collectors is not a list of collectors/],
  [{ interval: '30s' }, /interval is "30s"; pass a Duration/],
  [{ interval: seconds(5), timeout: seconds(6) }, /timeout is longer than interval/],
  [{ scrapeInterval: seconds(5) }, /scrapeInterval is not an option; use interval/],
])('bad defaults throw at once: %#', (options, error) => {
  expect(() => chartWith(options)).toThrow(error);
});
