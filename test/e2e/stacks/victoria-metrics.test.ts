import {
  Collector,
  checkManifests,
  MetricsTls,
  RelabelAction,
  ScrapeAlerts,
  ScrapeVia,
  ServiceDiscoveryRole,
} from 'cdk8s-scrape';
import { beforeAll, describe, expect, test } from 'vitest';
import { useCluster } from '../cluster/cluster';
import { vendorCrds } from '../cluster/crds';
import { diagnosed, seenDown, seenUp, sharedCheck, userOf } from '../cluster/live';
import { expectAgreement, expectUp } from '../cluster/scrapes';
import { until } from '../cluster/until';
import { KUBE_SCHEDULER, scrapedController } from '../fixtures/controller';
import { CAUSES, crashCheckout, shop } from '../fixtures/shop';
import { VICTORIA, victoriaStack } from '../fixtures/victoria';

const plain = { secure: false };
const verified = { tls: MetricsTls.certManager() };
const via = ScrapeVia.POD;
const slices = {
  serviceDiscoveryRole: ServiceDiscoveryRole.ENDPOINT_SLICE,
  // No target is left unless it really comes from a slice.
  relabelings: [
    { action: RelabelAction.KEEP, sourceLabels: ['__meta_kubernetes_endpointslice_port_name'], regex: 'metrics' },
  ],
};

/** By namespace: the kind that is written, and the props. */
const SETUPS = {
  plain: ['VMServiceScrape', { metrics: plain, replicas: 2 }],
  'plain-pod': ['VMPodScrape', { metrics: plain, scrape: { via } }],
  named: ['VMServiceScrape', { metrics: plain, scrape: { job: 'my manager' } }],
  'named-pod': ['VMPodScrape', { metrics: plain, scrape: { job: 'my.manager', via } }],
  secure: ['VMServiceScrape', {}],
  scheduler: ['VMServiceScrape', { program: KUBE_SCHEDULER, metrics: verified }],
  'verified-pod': ['VMPodScrape', { metrics: verified, scrape: { via } }],
  slices: ['VMServiceScrape', { metrics: verified, scrape: slices }],
  converted: ['ServiceMonitor', { scrape: { collectors: [VICTORIA, Collector.rancher()] } }],
};

const monitors = {};

function objectsIn(namespace, { scrape = {}, ...props }) {
  const onScrape = (made) => {
    monitors[namespace] = made.monitor;
    new ScrapeAlerts(made, 'alerts', { monitor: made.monitor });
  };
  return scrapedController(namespace, { ...props, scrape: { collectors: [VICTORIA], ...scrape }, onScrape });
}

function broken(namespace, change) {
  const objects = objectsIn(namespace, {});
  change(objects.find(({ kind }) => kind === 'VMServiceScrape').spec.endpoints[0]);
  return objects;
}

describe.skipIf(!vendorCrds().length)('a real vmagent', () => {
  const cluster = useCluster({ withVendors: true });
  const objects = [
    ...victoriaStack(),
    ...shop(VICTORIA),
    ...Object.entries(SETUPS).flatMap(([namespace, [, props]]) => objectsIn(namespace, props)),
    ...broken('no-token', (endpoint) => Object.assign(endpoint, { authorization: undefined })),
    ...broken('no-tls', (endpoint) => Object.assign(endpoint, { tlsConfig: undefined })),
  ];
  const whole = checkManifests(objects, { complete: true });
  const report = { ...whole, scrapes: whole.scrapes.filter(({ collector }) => collector === VICTORIA.id) };
  const query = (expr) => cluster.prometheus(VICTORIA.id).query(expr);

  beforeAll(async () => {
    cluster.apply(objects);
    await cluster.settle();
    await crashCheckout(cluster);
  });

  test.each(Object.entries(SETUPS))('scrapes %s, once', async (namespace, [kind, { replicas = 1, scrape }]) => {
    const targets = await expectUp(cluster, report, `/${namespace}/`);
    expect(targets.map(({ monitor }) => monitor.split('/')[0])).toEqual(Array(replicas).fill(kind));
    const { seriesSelector, job } = monitors[namespace];
    const series = Array(replicas).fill({ job: scrape?.job ?? job });
    await until(async () => expect(await query(`up{${seriesSelector}} == 1`)).toMatchObject(series));
  });

  test.each([
    ['no-token', /401/],
    ['no-tls', /x509/],
  ])('fails on %s, as the checker says, and the alert holds', async (namespace, error) => {
    expect(await expectAgreement(cluster, report, `/${namespace}/`)).toMatchObject([
      { verdict: 'down', lastError: expect.stringMatching(error) },
    ]);
    const { spec } = objects.find(({ kind, metadata }) => kind === 'VMRule' && metadata.namespace === namespace);
    const [down, absent] = spec.groups[0].rules.map(({ expr }) => expr);
    await until(async () => expect([(await query(down)).length, (await query(absent)).length]).toEqual([1, 0]));
  });

  describe('check --live', () => {
    const live = sharedCheck(userOf(cluster), '-A');
    const expectScrape = (text, expected) =>
      live((found) => expect(diagnosed(found, text, VICTORIA.id)).toMatchObject([expected]));

    test.each(Object.entries(SETUPS))('%s is up', (namespace, [, { replicas }]) =>
      expectScrape(`/${namespace}/`, seenUp(replicas)),
    );

    test.each([
      ['no-token', /401/, 'auth'],
      ['no-tls', /x509/, 'tls'],
    ])('%s is down', (namespace, error, hop) => expectScrape(`/${namespace}/`, seenDown(error, { hop })));

    const { storefront: _, ...failing } = CAUSES;

    test.each(Object.entries(failing).map(([name, one]) => ({ name, ...one })))(
      'names $cause',
      ({ name, error, rule, hop }) => expectScrape(`/shop/${name}`, seenDown(error, { rule, hop })),
    );

    test('vmagent takes HTML for a scrape that is up', () =>
      expectScrape('/shop/storefront', { observed: { health: 'up' } }));
  });
});
