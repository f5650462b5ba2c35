/** No option vanishes, also where nothing checks types. */

import { Duration } from 'cdk8s';
import * as s from 'cdk8s-scrape';
import { MetricsTarget } from 'cdk8s-scrape';
import { describe, expect, test } from 'vitest';
import { add, controllerIn, foreignDeployment, KPS, newChart, scrapedApp, stderr, synth, working } from './support';

const collectors = [KPS];
const secret = { name: 'a' };

test.each([
  [{ scrapeTimeout: Duration.seconds(5) }, 'use timeout'],
  [{ scrape_interval: '5s' }, 'use interval'],
  [{ namespaceSelector: { any: true } }, 'use namespaces in pods or services'],
  [{ selector: {} }, 'use pods or services'],
  [{ metricRelabelConfigs: [] }, 'use metricRelabelings'],
  [{ relabel_configs: [] }, 'use relabelings'],
  [{ honor_labels: true }, 'use honorLabels'],
  [{ scheme: 'https' }, 'use secure'],
  [{ tlsConfig: {} }, 'use tls'],
  [{ bearerTokenFile: '/a' }, 'use credentials'],
  [{ targetPort: 9090 }, 'use port'],
  [{ metadata: {} }, 'use monitorMetadata'],
  [{ endpoints: [] }, 'use addEndpoint()'],
])("another's spelling throws, and names ours: %j", (scrape, ours) => {
  expect(() => scrapedApp({ scrape })).toThrow(`chart/scrape: ${Object.keys(scrape)[0]} is not an option; ${ours}`);
});

test('the error says where an option belongs', () => {
  const { chart, scrape } = working();
  expect(() => new s.ServiceMonitor(chart, 'm', { service: scrape.service, scheme: 'https' })).toThrow(
    /; set secure where the target is described$/,
  );
  expect(() => controllerIn(newChart(), {}, { secure: false })).toThrow(/; set secure in metrics$/);
  expect(() => scrapedApp({ scrape: { relabelings: [{ target_label: 'a' }] } })).toThrow(
    /target_label is not an option of relabelings\[0\]; use targetLabel$/,
  );
});

test.each(
  Object.entries({
    Scrape: ({ chart, target }, more) => new s.Scrape(chart, 'x', { target, collectors, ...more }),
    'Scrape.addEndpoint': ({ scrape }, more) => scrape.addEndpoint({ path: '/a', ...more }),
    'Monitor.addEndpoint': ({ scrape }, more) => scrape.monitor.addEndpoint({ path: '/a', ...more }),
    ServiceMonitor: ({ chart, service }, more) => new s.ServiceMonitor(chart, 'x', { service, ...more }),
    PodMonitor: ({ chart, target }, more) => new s.PodMonitor(chart, 'x', { target, ...more }),
    TenantMonitor: ({ chart, service }, more) =>
      new s.TenantMonitor(chart, 'x', { service, namespaces: ['a'], ...more }),
    ControllerDeployment: (_, more) => controllerIn(newChart(), {}, more),
    metrics: (_, more) => controllerIn(newChart(), more),
    healthProbes: (_, healthProbes) => controllerIn(newChart(), {}, { healthProbes }),
    'ControllerDeployment.addEndpoint': ({ target }, more) => target.addEndpoint('x', { port: 1, ...more }),
    MetricsService: ({ chart, target }, more) => new s.MetricsService(chart, 'x', { target, ...more }),
    addPort: ({ service }, more) => service.addPort({ name: 'a', port: 1, ...more }),
    'MetricsService.adopt': ({ chart, service, target }, more) =>
      s.MetricsService.adopt(chart, 'x', { service, target, ...more }),
    'MetricsService.fromAttributes': ({ chart, target }, more) =>
      s.MetricsService.fromAttributes(chart, 'x', { target, ...more }),
    fromLabels: ({ chart }, more) => s.MetricsService.fromLabels(chart, 'x', more),
    'MetricsTarget.adopt': ({ chart }, more) => s.MetricsTarget.adopt(chart, 'x', more),
    'MetricsTarget.fromAttributes': ({ chart }, more) => s.MetricsTarget.fromAttributes(chart, 'x', more),
    fromWorkload: ({ chart, target }, more) => s.MetricsTarget.fromWorkload(chart, 'x', { workload: target, ...more }),
    MetricsReaderRBAC: ({ chart, target }, more) => new s.MetricsReaderRBAC(chart, 'x', { target, ...more }),
    dedicatedToken: ({ scrape }, more) => scrape.reader.dedicatedToken(more),
    MetricsNetworkPolicy: ({ chart, target }, more) => new s.MetricsNetworkPolicy(chart, 'x', { target, ...more }),
    MetricsCaBundle: ({ chart, service }, more) => new s.MetricsCaBundle(chart, 'x', { service, ...more }),
    ScrapeAlerts: ({ chart, scrape }, more) => new s.ScrapeAlerts(chart, 'x', { monitor: scrape.monitor, ...more }),
    MetricsRules: ({ chart }, more) => new s.MetricsRules(chart, 'x', { collectors, ...more }),
    configure: ({ chart }, more) => s.ScrapeCheck.of(chart).configure(more),
    assertScrapes: ({ chart }, more) => s.ScrapeCheck.assertScrapes(chart, more),
    kueue: (_, more) => s.MetricsFlags.kueue(more),
    kubeRbacProxy: (_, more) => s.MetricsFlags.kubeRbacProxy({ image: 'a', ...more }),
    custom: (_, more) => s.MetricsFlags.custom({ address: 'a', ...more }),
    none: (_, more) => s.MetricsFlags.none(more),
    certManager: (_, more) => s.MetricsTls.certManager(more),
    issuer: (_, more) => s.MetricsTls.certManager({ issuer: { name: 'a', ...more } }),
    openShiftServiceCa: (_, more) => s.MetricsTls.openShiftServiceCa(more),
    'MetricsTls.fromSecret': (_, more) => s.MetricsTls.fromSecret(secret, more),
    'ScrapeCredentials.fromSecret': (_, more) => s.ScrapeCredentials.fromSecret(secret, 'a', more),
    basicAuth: (_, more) => s.ScrapeCredentials.basicAuth(secret, more),
    oauth2: (_, more) => s.ScrapeCredentials.oauth2(secret, more),
    clientCertificate: (_, more) => s.ScrapeCredentials.clientCertificate(secret, more),
  }),
)('%s refuses a key that it does not know', (_, call) => {
  const { chart, scrape } = working();
  const parts = { chart, scrape, target: scrape.target, service: scrape.service };
  expect(() => call(parts, { colour: 'red' })).toThrow(/: colour is not an option[^;]*; use only \w/);
});

test('a key with no value is no option', () => {
  expect(synth(scrapedApp({ scrape: { colour: undefined } }).chart).verdicts).toEqual(['up']);
});

describe('a port option that would be ignored throws', () => {
  test.each([
    { port: 9090 },
    { portName: 'a' },
    { path: '/a' },
    { secure: false },
    { containerName: 'a' },
    { namespace: 'a' },
  ])('%j beside a target or a service', (option) => {
    const { chart, scrape } = working();
    for (const given of ['target', 'service']) {
      expect(() => new s.Scrape(chart, given, { [given]: scrape[given], collectors, ...option })).toThrow(
        `${Object.keys(option)[0]} would be ignored, because ${given} describes the endpoint`,
      );
    }
  });

  test('tls beside plain HTTP', () => {
    const scrape = { secure: false, tls: s.MetricsTls.fromSecret(secret) };
    expect(() => scrapedApp({ scrape })).toThrow(/tls would be ignored, because secure is false/);
  });

  test('another number for a port that is described', () => {
    const chart = newChart();
    const metrics = { flags: s.MetricsFlags.none(), port: 9090, portName: 'metrics' };
    const target = s.MetricsTarget.fromAttributes(chart, 'target', { podLabels: { a: 'b' }, metrics });
    const monitor = new s.PodMonitor(chart, 'monitor', { target });
    expect(() => monitor.addEndpoint({ portName: 'metrics', port: 9091 })).toThrow(
      /already described, but not with the number 9091/,
    );
  });
});

describe('targetLabels', () => {
  const scraped = (props = {}, chart = newChart()) => {
    const workload = add(chart, foreignDeployment({}, {}, { labels: { team: 'pay' } }));
    return new s.Scrape(chart, 'scrape', { workload, port: 9090, collectors, targetLabels: ['team'], ...props });
  };

  test('warns once of a label that the new Service lacks', () => {
    const { node } = scraped();
    node.root.synthYaml();
    expect(stderr.text).toMatch(
      /label-not-found.*the label team, which Service\S*theirs-metrics does not have.*serviceMetadata/s,
    );
  });

  test('is silent where the Service gets it, in any way', () => {
    const later = scraped();
    later.service.metadata.addLabel('team', 'pay');
    const given = scraped({ serviceMetadata: { labels: { team: 'pay' } } });
    const ofChart = scraped({}, newChart({ namespace: 'ops', labels: { team: 'pay' } }));
    for (const { node } of [later, given, ofChart]) node.root.synthYaml();
    expect(stderr.text).toBe('');
  });
});

describe('containerName in metrics', () => {
  const twoContainers = { containers: ['a', 'b'].map((name) => ({ name, image: name })) };
  const adopt = (props) => {
    const chart = newChart();
    MetricsTarget.adopt(chart, 'target', { workload: add(chart, foreignDeployment({}, twoContainers)), ...props });
    return synth(chart);
  };

  test('chooses the container to adopt', () => {
    const { containers } = adopt({ metrics: { containerName: 'b' } }).pod;
    expect(containers.map(({ ports }) => ports?.[0].name)).toEqual([undefined, 'metrics']);
  });

  test.each([
    [() => adopt({ containerName: 'a', metrics: { containerName: 'b' } }), /differ; remove one/],
    [() => controllerIn(newChart(), { containerName: 'b' }), /use addEndpoint for another container/],
    [
      () => MetricsTarget.fromAttributes(newChart(), 't', { podLabels: { a: 'b' }, metrics: { containerName: 'b' } }),
      /their containers are unknown; remove containerName/,
    ],
  ])('throws where it would be lost: %#', (build, message) => {
    expect(build).toThrow(message);
  });
});

test('a misspelt option is answered with the nearest one', () => {
  expect(() => scrapedApp({ scrape: { intervall: 1 } })).toThrow(/intervall is not an option; use interval$/);
});

test("a port's name in port is answered with portName", () => {
  expect(() => scrapedApp({ scrape: { port: 'metrics' } })).toThrow(/port "metrics" is not valid; .* as portName$/);
});
