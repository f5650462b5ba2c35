import 'cdk8s-scrape/testing';
import { Testing } from 'cdk8s';
import {
  FailOn,
  MetricsAuth,
  MetricsNetworkPolicy,
  MetricsService,
  MetricsTls,
  OtherPorts,
  PodMonitor,
  Scrape,
  ScrapeCheck,
} from 'cdk8s-scrape';
import { describe, expect, test } from 'vitest';
import { add, foreignDeployment, KPS, newChart, scrapedApp, stderr, synth } from './support';

const labels = { 'app.kubernetes.io/name': 'redis', tier: 'cache' };

function theirs(props = {}, options = {}) {
  const chart = newChart();
  const service = MetricsService.fromLabels(chart, 'redis', {
    namespace: 'data',
    labels,
    portName: 'metrics',
    ...props,
  });
  const { monitor } = new Scrape(chart, 'scrape', { service, collectors: [KPS], ...options });
  return { chart, service, monitor };
}

test('the monitor selects by the labels alone, over plain HTTP', () => {
  const { ids, one } = synth(theirs({ portName: 'http-prometheus-metrics', path: '/stats' }).chart);
  expect(ids).toEqual(['ServiceMonitor/data/redis-metrics']);
  expect(one('ServiceMonitor').spec).toEqual({
    selector: { matchLabels: labels },
    endpoints: [{ port: 'http-prometheus-metrics', path: '/stats', scheme: 'http' }],
  });
});

test('it reaches such a Service, whatever its name', () => {
  const { chart } = theirs({ namespace: undefined });
  add(chart, foreignDeployment({ args: ['--metrics-bind-address=:80', '--metrics-secure=false'] }));
  const spec = { selector: { app: 'theirs' }, ports: [{ name: 'metrics', port: 80 }] };
  add(chart, { apiVersion: 'v1', kind: 'Service', metadata: { name: 'any', labels }, spec });
  expect(chart).toScrape();
});

test.each([
  [{ labels: {} }, /^chart\/redis: labels is empty, which selects every Service/],
  [{ labels: undefined }, /labels is empty/],
  [{ labels: { a: 'b c' } }, /label value of a "b c" is not valid/],
  [{ portName: undefined }, /no portName is given/],
  [{ portName: 9090 }, /portName 9090 is not valid/],
  [{ namespace: 'Data' }, /namespace "Data" is not valid/],
  [{ tls: MetricsTls.fromSecret({ name: 'tls' }) }, /pass serverName to MetricsTls.fromSecret/],
  [{ auth: MetricsAuth.TOKEN }, /someone else deploys it; set credentials/],
])('%j throws', (props, message) => {
  expect(() => theirs(props)).toThrow(message);
});

test('what the labels do not tell is not offered, and nothing selects every pod', () => {
  const { chart, service } = theirs();
  const policy = { collectors: [KPS], otherPorts: OtherPorts.NO_RULE };
  for (const key of ['port', 'baseUrl', 'metricsUrl']) expect(service).not.toHaveProperty(key);
  for (const Type of [PodMonitor, MetricsService, MetricsNetworkPolicy]) {
    const props = { target: service.target, ...(Type === MetricsNetworkPolicy && policy) };
    expect(() => new Type(chart, Type.name, props)).toThrow(/the pods behind these Services are unknown/);
  }
});

test('job is known only through a label that is given', () => {
  expect(() => theirs().monitor.job).toThrow(/not known at synthesis; set jobLabel/);
  expect(() => theirs({}, { jobLabel: 'other' }).monitor.seriesSelector).toThrow(/not known at synthesis/);
  expect(theirs({}, { jobLabel: 'tier' }).monitor.job).toBe('cache');
});

describe('acceptUnknown', () => {
  const accepted = { acceptUnknown: 'the platform team installs it' };
  const strictly = ({ chart }) => {
    ScrapeCheck.of(chart).configure({ failOn: FailOn.UNKNOWN });
    return synth(chart);
  };

  test('without it, the scrape is printed, and fails under FailOn.UNKNOWN', () => {
    Testing.synth(theirs().chart);
    expect(stderr.text).toContain('deployed by someone else');
    expect(() => strictly(theirs())).toThrow(/the scrape check failed/);
    expect(theirs().chart).not.toScrape();
  });

  test('with it, nothing is printed and all passes, and the verdict stays unknown', () => {
    const setUp = theirs({}, accepted);
    expect(strictly(setUp).report.scrapes).toMatchObject([{ verdict: 'unknown', accepted: accepted.acceptUnknown }]);
    expect(stderr.text).toBe('');
    expect(setUp.chart).toScrape();
  });

  test("it covers neither another monitor's unknown, nor an error, nor a warning", () => {
    const { chart, service } = theirs({}, accepted);
    new Scrape(chart, 'other', { service, collectors: [KPS], monitorMetadata: { name: 'other' } });
    expect(() => strictly({ chart })).toThrow(/unknown ServiceMonitor\/data\/other.*\n2 scrapes/s);
    const withArg = (arg) => strictly(scrapedApp({ container: { args: [arg] }, scrape: accepted }));
    expect(() => withArg('--web.listen-address=localhost:9090')).toThrow(/error loopback-bind/);
    expect(() => withArg('--web.listen-address=:9200')).toThrow(
      /\(listen; accepted: the platform.*warning wrong-port/s,
    );
  });

  test('a scrape that is up says nothing of it', () => {
    expect(synth(scrapedApp({ scrape: accepted }).chart).report.scrapes[0]).not.toHaveProperty('accepted');
  });

  test.each([' ', true])('%j is no reason', (acceptUnknown) => {
    expect(() => theirs({}, { acceptUnknown })).toThrow(/acceptUnknown is .*; pass the reason/);
  });
});
