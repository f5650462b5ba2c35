/** The port that the constructs choose speaks HTTP, and what they guess does not pass for the user's word. */
import { checkManifests, MetricsService, Scrape } from 'cdk8s-scrape';
import { describe, expect, test } from 'vitest';
import { add, KPS, newChart, scrapedApp, stderr, synth } from './support';

const withOnly = (port, container = {}, scrape = {}) =>
  scrapedApp({ container: { ports: [port], ...container }, scrape }).chart;
const port = (containerPort, name) => ({ containerPort, name });
const front = (more) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'front' },
  spec: { selector: { app: 'theirs' }, ports: [{ port: 80, targetPort: 8080, ...more }] },
});

describe('the only port is not taken', () => {
  test.each([
    ['postgres:16', port(5432, 'main'), /PostgreSQL, according to the image postgres:16, .*; add postgres_exporter/],
    ['redis:7', port(6379, 'redis'), /; add redis_exporter/],
    ['example.com/bitnami/mariadb:11', port(8080), /according to the image .*; add mysqld_exporter/],
    ['redis:7', port(6379, 'metrics'), /; add redis_exporter/],
    ['example/own', port(27017), /MongoDB, according to its number, .*; add mongodb_exporter/],
    ['example/own', port(9092, 'client'), /; add kafka_exporter/],
    ['example/own', port(5432, 'db'), /; add postgres_exporter/],
    ['example/own', port(7000, 'tcp-redis'), /according to its name tcp-redis, .*; add redis_exporter/],
    ['example/own', port(8080, 'grpc-web'), /gRPC, according to its name/],
    ['example/own', port(50051), /gRPC, according to its number/],
    ['example/own', { ...port(8080), appProtocol: 'mongodb' }, /according to the appProtocol mongodb/],
  ])('of %s, on %j', (image, only, error) => {
    expect(() => withOnly(only, { image })).toThrow(error);
  });

  test('where a probe calls it over gRPC', () => {
    expect(() => withOnly(port(8080), { livenessProbe: { grpc: { port: 8080 } } })).toThrow(
      /gRPC, according to a probe/,
    );
  });

  test.each([
    [{ appProtocol: 'grpc' }, /gRPC, according to the appProtocol grpc in Service front/],
    [{ appProtocol: 'kubernetes.io/h2c' }, /gRPC/],
    [{ appProtocol: 'example.com/own' }, /another protocol/],
    [{ name: 'grpc' }, /gRPC, according to the name grpc in Service front/],
    [{ appProtocol: 'https' }, /would be scraped over HTTP; set secure/],
  ])('where a Service that is added later has %j', (more, error) => {
    const chart = withOnly(port(8080));
    add(chart, front(more));
    expect(() => synth(chart)).toThrow(error);
  });

  test("but an exporter's is, though it is not declared", () => {
    const containers = [
      { name: 'db', image: 'postgres:16', ports: [port(5432)] },
      { name: 'exporter', image: 'example.com/postgres-exporter:v0.17.0' },
    ];
    expect(synth(scrapedApp({ pod: { containers } }).chart).one('Service').spec.ports).toMatchObject([{ port: 9187 }]);
  });
});

test.each([
  ['the user names it', port(5432), {}, { port: 5432 }],
  ['it is named for metrics', port(9092, 'metrics'), {}, {}],
  ['it is named for HTTP', port(9092, 'http-broker'), {}, {}],
  ['a probe calls it over HTTP', port(4222), { livenessProbe: { httpGet: { port: 4222 } } }, {}],
  ['the image only ends like one of a database', port(8080), { image: 'example/my-redis' }, {}],
])('a port that looks like another is taken where %s', (_, only, container, scrape) => {
  expect(synth(withOnly(only, container, scrape)).one('Service').spec.ports).toMatchObject([
    { port: only.containerPort },
  ]);
});

describe("a database's own port", () => {
  const postgres = { image: 'postgres:17' };

  test.each([{ port: 5432 }, { portName: 'main' }])('is not up just because the user names it: %j', (options) => {
    expect(synth(withOnly(port(5432, 'main'), postgres, options)).verdicts).toEqual(['unknown']);
    expect(stderr.text).toMatch(/warning port-in-doubt.*postgres:17 uses that port for PostgreSQL.*postgres_exporter/s);
  });

  test.each([
    ['the image is not that of the database', port(5432), {}],
    ['the number is not that of the database', port(9187), postgres],
    ['a probe calls it over HTTP', port(5432), { ...postgres, livenessProbe: { httpGet: { port: 5432 } } }],
  ])('is up if the user names it and %s', (_, only, container) => {
    expect(synth(withOnly(only, container, { port: only.containerPort })).verdicts).toEqual(['up']);
  });
});

test.each([{ appProtocol: 'http' }, { name: 'https' }, { name: 'tcp' }])('a Service with %j is no obstacle', (more) => {
  const chart = withOnly(port(8080));
  add(chart, front(more));
  expect(synth(chart).report.findings).toEqual([]);
});

describe('a port for HTTPS', () => {
  test.each([port(443), port(8443, 'https'), port(9090, 'https-metrics')])('%j is not scraped over HTTP', (only) => {
    const guessed = synth(withOnly(only));
    expect([guessed.endpoint.scheme, guessed.verdicts]).toEqual(['https', ['unknown']]);
    expect(stderr.text).toContain('confirm them in its Scrape with secure: true');
    expect(synth(withOnly(only, {}, { secure: true })).verdicts).toEqual(['up']);
  });

  test('is, where the user or a probe says so', () => {
    expect(synth(withOnly(port(443), {}, { secure: false })).endpoint.scheme).toBe('http');
    expect(synth(withOnly(port(443), { livenessProbe: { httpGet: { port: 443 } } })).endpoint.scheme).toBe('http');
  });

  test("is not scraped over HTTP behind someone else's Service either", () => {
    const chart = newChart();
    const service = MetricsService.fromLabels(chart, 'service', { labels: { a: 'b' }, portName: 'https' });
    const scrape = new Scrape(chart, 'scrape', { service, collectors: [KPS] });
    scrape.addEndpoint({ portName: 'https-admin' });
    scrape.addEndpoint({ portName: 'http' });
    expect(
      synth(chart)
        .one('ServiceMonitor')
        .spec.endpoints.map(({ scheme }) => scheme),
    ).toEqual(['https', 'https', 'http']);
  });
});

describe("a guess is not the user's statement", () => {
  test.each([port(8080), port(8080, 'http')])('%j is unknown until the user names it', (only) => {
    expect(synth(withOnly(only)).verdicts).toEqual(['unknown']);
    expect(stderr.text).toMatch(
      /^wired .*to find out: once you have seen the metrics of Deployment\/ops\/theirs, confirm them in its Scrape with port: 8080$/ms,
    );
    expect(synth(withOnly(only, {}, { port: 8080 })).verdicts).toEqual(['up']);
  });

  test("the pod's own settings can confirm it", () => {
    expect(synth(withOnly(port(8080), { args: ['--metrics-port=8080'] })).verdicts).toEqual(['up']);
  });

  test('an annotation that does not call itself a guess is a statement', () => {
    const objects = JSON.parse(JSON.stringify(synth(withOnly(port(7000))).objects).replace(',\\"guessed\\":true', ''));
    expect(checkManifests(objects).scrapes).toMatchObject([{ verdict: 'up' }]);
  });
});

describe('a port that is named for metrics', () => {
  const named = port(9090, 'metrics');

  test.each([
    [{ env: [{ name: 'METRICS_ENABLED', value: 'false' }] }, 'METRICS_ENABLED'],
    [{ args: ['--metrics-enabled=false'] }, '--metrics-enabled'],
  ])('is not up against a switch, until the user names it: %j', (container, name) => {
    expect(synth(withOnly(named, container)).verdicts).toEqual(['unknown']);
    expect(stderr.text).toContain(`${name} may turn off the metrics`);
    expect(synth(withOnly(named, container, { portName: 'metrics' })).verdicts).toEqual(['up']);
  });

  test('casts doubt on a stated port that the pod never mentions', () => {
    expect(synth(withOnly(named, {}, { port: 9009 })).verdicts).toEqual(['unknown']);
    expect(stderr.text).toMatch(/warning port-in-doubt.*declares 9090 and never mentions 9009/s);
    expect(synth(withOnly(port(8080, 'http'), {}, { port: 9009 })).verdicts).toEqual(['up']);
  });

  test('casts no such doubt once it is scraped too', () => {
    const { chart, scrape } = scrapedApp({ container: { ports: [named] } });
    scrape.addEndpoint({ port: 9009 });
    expect(synth(chart).verdicts).toEqual(['up', 'up']);
  });
});
