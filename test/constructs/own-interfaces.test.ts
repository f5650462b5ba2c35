/** A user's own constructs that implement `IMetricsTarget` and `IMetricsServiceRef`. */
import 'cdk8s-scrape/testing';
import { ClusterRole, Role } from 'cdk8s-plus-33';
import {
  type IMetricsServiceRef,
  type IMetricsTarget,
  MetricsAuth,
  type MetricsEndpoint,
  MetricsNetworkPolicy,
  MetricsService,
  MetricsTls,
  OtherPorts,
  Scrape,
  ScrapeVia,
} from 'cdk8s-scrape';
import { Construct } from 'constructs';
import { describe, expect, test } from 'vitest';
import { add, controllerIn, foreignDeployment, KPS, METRICS_PORT, newChart, synth, working } from './support';

class OwnTarget extends Construct implements IMetricsTarget {
  readonly metrics: MetricsEndpoint;

  constructor(scope: Construct, changes: Partial<MetricsEndpoint> = {}) {
    super(scope, 'own');
    add(this, foreignDeployment({ ports: [METRICS_PORT], args: ['--metrics-port=9090'] }));
    const port = { port: 9090, portName: 'metrics', path: '/metrics' };
    this.metrics = { podLabels: { app: 'theirs' }, ...port, secure: false, auth: MetricsAuth.NONE, ...changes };
  }
}

class OwnService extends Construct implements IMetricsServiceRef {
  readonly name = 'web';
  readonly portName = 'http';

  constructor(
    scope: Construct,
    readonly target: IMetricsTarget,
  ) {
    super(scope, 'service');
    const spec = { selector: target.metrics.podLabels, ports: [{ name: 'http', port: 80, targetPort: 'metrics' }] };
    for (const name of ['web', 'other']) add(this, { apiVersion: 'v1', kind: 'Service', metadata: { name }, spec });
  }
}

describe('a target of your own', () => {
  test.each(Object.values(ScrapeVia))('is scraped by %s', (via) => {
    const chart = newChart();
    const target = new OwnTarget(chart);
    const scrape = new Scrape(chart, 'scrape', { target, via, collectors: [KPS] });
    new MetricsNetworkPolicy(chart, 'policy', { target, collectors: [KPS], otherPorts: OtherPorts.NO_RULE });
    expect([scrape.target, scrape.monitor.name]).toEqual([target, 'theirs-metrics']);
    expect(chart).toScrape();
  });

  test('is the same endpoint to each construct', () => {
    const chart = newChart();
    const target = new OwnTarget(chart);
    const service = new MetricsService(chart, 'service', { target });
    new Scrape(chart, 'scrape', { target, service, collectors: [KPS] });
    expect(chart).toScrape();
  });

  test("keeps all that is known of another target's metrics", () => {
    const chart = newChart();
    const { metrics } = controllerIn(chart, { tls: MetricsTls.certManager() });
    const target = Object.assign(new Construct(chart, 'own'), { metrics });
    new Scrape(chart, 'scrape', { target, collectors: [KPS] });
    expect(synth(chart).endpoint.tlsConfig.serverName).toBe('ctl-metrics.ops.svc');
  });

  test.each([
    [{ podLabels: {} }, /^chart\/own: podLabels is empty/],
    [{ port: 0 }, /^chart\/own: metrics port 0 is not valid/],
    [{ secure: true, auth: MetricsAuth.TOKEN }, /set credentials to a token that its owners may see/],
  ])('throws on %j', (changes, message) => {
    const chart = newChart();
    const target = new OwnTarget(chart, changes);
    expect(() => new Scrape(chart, 'scrape', { target, collectors: [KPS] })).toThrow(message);
  });
});

test.each([
  ['its own', (chart) => new OwnTarget(chart)],
  ['a controller', (chart) => controllerIn(chart, { secure: false })],
])('a Service of your own is found by its name alone, with %s as its target', (_, targetIn) => {
  const chart = newChart();
  new Scrape(chart, 'scrape', { service: new OwnService(chart, targetIn(chart)), collectors: [KPS] });
  expect(synth(chart).endpoint).toMatchObject({ port: 'http', relabelings: [{ action: 'keep', regex: 'web' }] });
  expect(chart).toScrape();
});

test.each([Role, ClusterRole])('a $name of another cdk8s-plus version can allow access to a monitor', (Type) => {
  const { chart, scrape } = working();
  new Type(chart, 'role', { metadata: { name: 'viewer' } }).allowRead(scrape.monitor);
  expect(synth(chart).one(Type.name, 'viewer').rules).toMatchObject([
    { apiGroups: ['monitoring.coreos.com'], resources: ['servicemonitors'], resourceNames: ['ctl-metrics'] },
  ]);
});
