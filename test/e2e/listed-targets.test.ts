/** `MetricsProbe` and `addresses`, under a real Prometheus and a real vmagent. */
import { ApiObject, Chart, Duration } from 'cdk8s';
import {
  Collector,
  checkManifests,
  MetricsProbe,
  MetricsTls,
  RelabelAction,
  Scrape,
  ScrapeAlerts,
  ScrapeCredentials,
} from 'cdk8s-scrape';
import { beforeAll, describe, expect, test } from 'vitest';
import { useCluster } from './cluster/cluster';
import { vendorCrds } from './cluster/crds';
import { until } from './cluster/until';
import { blackbox, SERVICE_PORT } from './fixtures/blackbox';
import { namespaceNamed } from './fixtures/collectors';
import { BARE, BARE_ID, BARE_PROMETHEUS } from './fixtures/controller';
import { PASSWORD } from './fixtures/node-exporter';
import { CA, NAS, SITE, useOutside, VAULT, VAULT_PATH } from './fixtures/outside';
import { synth } from './fixtures/synth';
import { VICTORIA, victoriaStack } from './fixtures/victoria';

const withVendors = vendorCrds().length > 0;
const PROMETHEUS = Collector.custom(BARE);
const relabelings = [{ action: RelabelAction.REPLACE, targetLabel: 'room', replacement: 'attic' }];

/** The monitors in one namespace, each with its alerts. Jobs are named after the namespace, as collectors share them. */
function monitoring(app, namespace, collectors, { service: prober, headless }) {
  const chart = new Chart(app, namespace, { namespace });
  const stringData = { 'ca.crt': CA.cert, username: 'scraper', password: PASSWORD };
  const secret = new ApiObject(chart, 'secret', { apiVersion: 'v1', kind: 'Secret', stringData });
  const probe = (id, props) => new MetricsProbe(chart, id, { collectors, ...props });
  const scrape = (id, props) => new Scrape(chart, id, { collectors, ...props }).monitor;
  const monitors = {
    sites: probe('sites', { prober, targets: [SITE.works, SITE.fails], module: 'http_2xx' }),
    secure: probe('secure', {
      prober,
      targets: [SITE.expires],
      module: 'own_ca',
      job: `${namespace}.tls`,
      relabelings,
    }),
    direct: probe('direct', { prober: headless, targets: [SITE.works] }),
    byAddress: probe('by-address', { proberAddress: `blackbox.probes.svc:${SERVICE_PORT}`, targets: [SITE.works] }),
    nas: scrape('nas', { addresses: [NAS], job: `${namespace}-nas`, relabelings }),
    unnamed: scrape('unnamed', { addresses: [NAS, 'gone.test:9100'] }),
    vault: scrape('vault', {
      addresses: [VAULT],
      job: `${namespace}-vault`,
      path: VAULT_PATH,
      tls: MetricsTls.fromSecret(secret, { serverName: 'vault.test' }),
      credentials: ScrapeCredentials.basicAuth(secret),
    }),
  };
  const alerts = (id, monitor, props = {}) =>
    new ScrapeAlerts(chart, `${id}-alerts`, { monitor, ...props, metadata: { name: id } });
  for (const id of ['sites', 'secure', 'unnamed']) alerts(id, monitors[id]);
  alerts('late', monitors.secure, { certificateExpiresWithin: Duration.days(1) });
  return monitors;
}

/** By namespace: the collectors that it is written for, and the kinds that they then get. */
const SETUPS = {
  prometheus: { collectors: [PROMETHEUS], kinds: ['Probe', 'ScrapeConfig'] },
  ...(withVendors && {
    victoria: { collectors: [VICTORIA], kinds: ['VMProbe', 'VMStaticScrape'] },
    both: { collectors: [PROMETHEUS, VICTORIA], kinds: ['Probe', 'ScrapeConfig'] },
  }),
};

const made = {};
const objects = [
  ...BARE_PROMETHEUS,
  ...(withVendors ? victoriaStack() : []),
  ...['probes', ...Object.keys(SETUPS)].map((name) => namespaceNamed(name)),
  ...synth((app) => {
    const services = blackbox(new Chart(app, 'probes', { namespace: 'probes' }), 'blackbox');
    for (const [namespace, { collectors }] of Object.entries(SETUPS))
      made[namespace] = monitoring(app, namespace, collectors, services);
  }),
];

const cluster = useCluster({ withVendors });
useOutside(cluster);

beforeAll(async () => {
  cluster.apply(objects);
  await cluster.settle();
});

const RUNS = Object.entries(SETUPS).flatMap(([namespace, { collectors }]) =>
  collectors.map((one) => [namespace, one === PROMETHEUS ? BARE_ID : one.id]),
);

describe.each(RUNS)('what is written for %s, under %s', (namespace, collector) => {
  const { sites, secure, direct, byAddress, nas, unnamed, vault } = made[namespace];
  const query = (expr) => cluster.prometheus(collector).query(expr);
  const instances = async (expr) => (await query(expr)).map(({ instance }) => instance).sort();
  const expectInstances = (expr, expected) => until(async () => expect(await instances(expr), expr).toEqual(expected));

  /** The instances for which each alert's condition holds, where there are any. */
  async function firing(name) {
    const isIt = ({ kind, metadata }) =>
      /Rule$/.test(kind) && metadata.namespace === namespace && metadata.name === name;
    const { rules } = objects.find(isIt).spec.groups[0];
    const results = await Promise.all(rules.map(async ({ alert, expr }) => [alert, await instances(expr)]));
    return Object.fromEntries(results.filter(([, found]) => found.length));
  }

  test('is of its own kinds, and the checker calls none of it down', () => {
    expect([sites.kind, nas.kind]).toEqual(SETUPS[namespace].kinds);
    const { scrapes } = checkManifests(objects, { complete: true });
    const own = scrapes.filter((one) => one.collector === collector && one.monitor.includes(`/${namespace}/`));
    expect(own.map(({ verdict, wired }) => (wired ? 'wired' : verdict))).toEqual(
      Object.keys(made[namespace]).map(() => expect.stringMatching(/up|wired/)),
    );
  });

  test('a failed probe leaves up at 1, and only its own alert holds', async () => {
    await expectInstances(`up{${sites.seriesSelector}} == 1`, [SITE.fails, SITE.works]);
    await expectInstances(`probe_success{${sites.seriesSelector}} == 1`, [SITE.works]);
    await expectInstances(`probe_http_status_code{${sites.seriesSelector}} == 503`, [SITE.fails]);
    await until(async () => expect(await firing('sites')).toEqual({ ProbeFailed: [SITE.fails] }));
  });

  test('the alert on a certificate holds within its time, and not before', async () => {
    await until(async () => {
      expect(await firing('secure')).toEqual({ ProbeCertificateExpiring: [SITE.expires] });
      expect(await firing('late')).toEqual({});
    });
  });

  test('the alert on addresses names the one that does not answer', async () => {
    await expectInstances(`up{${unnamed.seriesSelector}} == 1`, [NAS]);
    await until(async () => expect(await firing('unnamed')).toEqual({ ScrapeTargetDown: ['gone.test:9100'] }));
  });

  test.each([
    ['a probe', sites, 'probe_success', { instance: SITE.works }],
    ['a probe with a job', secure, 'probe_success', { job: `${namespace}.tls`, instance: SITE.expires, room: 'attic' }],
    ['a probe through a headless Service', direct, 'probe_success', { instance: SITE.works }],
    ["a probe through a prober's address", byAddress, 'probe_success', { instance: SITE.works }],
    ['an address', unnamed, 'node_time_seconds', { instance: NAS }],
    ['an address with a job', nas, 'node_time_seconds', { job: `${namespace}-nas`, instance: NAS, room: 'attic' }],
    ['an address with TLS and a password', vault, 'node_time_seconds', { job: `${namespace}-vault`, instance: VAULT }],
  ])('the series of %s have the job and labels that the monitor says', (_, monitor, metric, labels) =>
    until(async () =>
      expect(await query(`${metric}{${monitor.seriesSelector}} > 0`)).toMatchObject([{ job: monitor.job, ...labels }]),
    ),
  );
});
