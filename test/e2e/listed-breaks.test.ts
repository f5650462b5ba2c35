/** Hand-written probes and static targets: the checker's verdict beside what each real collector does. */
import { Chart } from 'cdk8s';
import { checkManifests } from 'cdk8s-scrape';
import { beforeAll, describe, expect, test } from 'vitest';
import { useCluster } from './cluster/cluster';
import { vendorCrds } from './cluster/crds';
import { diagnosed, seenAbsent, seenDown, seenUp, sharedCheck, userOf } from './cluster/live';
import { until } from './cluster/until';
import { blackbox, CONTAINER_PORT, SERVICE_PORT } from './fixtures/blackbox';
import { namespaceNamed } from './fixtures/collectors';
import { BARE, BARE_ID, BARE_PROMETHEUS } from './fixtures/controller';
import { NAS, SITE, useOutside } from './fixtures/outside';
import { synth } from './fixtures/synth';
import { VICTORIA, victoriaStack } from './fixtures/victoria';

const withVendors = vendorCrds().length > 0;
const at = (host) => `${host}:${SERVICE_PORT}`;
const VM = 'operator.victoriametrics.com/v1beta1';

const KINDS = {
  Probe: ({ url = at('blackbox.probes.svc'), path, module }) => ({
    apiVersion: 'monitoring.coreos.com/v1',
    spec: { prober: { url, path }, module, targets: { staticConfig: { static: [SITE.works] } } },
  }),
  VMProbe: ({ url = at('blackbox.probes.svc'), path, module }) => ({
    apiVersion: VM,
    spec: { vmProberSpec: { url, path }, module, targets: { static: { targets: [SITE.works] } } },
  }),
  ScrapeConfig: ({ address = NAS }) => ({
    apiVersion: 'monitoring.coreos.com/v1alpha1',
    spec: { staticConfigs: [{ targets: [address] }] },
  }),
  VMStaticScrape: ({ address = NAS }) => ({ apiVersion: VM, spec: { targetEndpoints: [{ targets: [address] }] } }),
};

const NO_NAME = { error: /no such host/, rule: 'host-not-found' };
const NO_PORT = { error: /connection refused/, rule: 'port-not-found' };
const LEFT_OUT = { labels: {}, isLeftOut: true };

/** By name: what differs from a working object, the collector's error, and the checker's rule and verdict. */
const PROBES = {
  intact: {},
  'name-and-namespace': { url: at('blackbox.probes') },
  'full-name': { url: at('blackbox.probes.svc.cluster.local') },
  'other-module': { module: 'own_ca' },
  'short-name': { url: at('blackbox'), ...NO_NAME },
  'short-name-beside-prometheus': { url: at('nearby'), ...NO_NAME, worksFor: BARE_ID },
  'wrong-namespace': { url: at('blackbox.observability.svc'), ...NO_NAME },
  'container-port': { url: `blackbox.probes.svc:${CONTAINER_PORT}`, ...NO_PORT },
  'no-port': { url: 'blackbox.probes.svc', ...NO_PORT },
  'headless-container-port': { url: `blackbox-pods.probes.svc:${CONTAINER_PORT}` },
  // A pod may listen on a port that it does not declare, so the checker only warns.
  'headless-service-port': { url: at('blackbox-pods.probes.svc'), ...NO_PORT, rule: 'port-in-doubt', says: 'unknown' },
  'unknown-module': { module: 'icmp', error: /400/, rule: 'module-not-found' },
  'left-out': LEFT_OUT,
};
const ADDRESSES = {
  intact: { says: 'wired' },
  service: { address: at('blackbox.probes.svc') },
  'short-name': { address: at('blackbox'), ...NO_NAME },
  'container-port': { address: `blackbox.probes.svc:${CONTAINER_PORT}`, ...NO_PORT },
  'left-out': LEFT_OUT,
};
const casesOf = (kind) => Object.entries(kind.endsWith('Probe') ? PROBES : ADDRESSES);

/** A converted Probe would take the name of a VMProbe in its namespace, so each kind has its own. */
const namespaceOf = (kind) => (kind === 'Probe' ? 'probes' : kind.toLowerCase());

const objectsOf = (kind) =>
  casesOf(kind).map(([name, { labels = BARE.monitorLabels, ...given }]) => ({
    kind,
    metadata: { namespace: namespaceOf(kind), name, labels },
    ...KINDS[kind](given),
  }));

const selectors = ['probe', 'staticScrape', 'scrapeConfig'].flatMap((field) => [
  [`${field}Selector`, { matchLabels: BARE.monitorLabels }],
  [`${field}NamespaceSelector`, {}],
]);
const kinds = Object.keys(KINDS).filter((kind) => withVendors || !kind.startsWith('VM'));
const objects = JSON.parse(
  JSON.stringify([
    ...BARE_PROMETHEUS,
    ...(withVendors ? victoriaStack(Object.fromEntries(selectors)) : []),
    ...kinds.map((kind) => namespaceNamed(namespaceOf(kind))),
    ...synth((app) => {
      blackbox(new Chart(app, 'far', { namespace: 'probes' }), 'blackbox');
      blackbox(new Chart(app, 'near', { namespace: BARE.namespace }), 'nearby');
    }),
    ...kinds.flatMap(objectsOf),
  ]),
);
const report = checkManifests(objects, { complete: true });

const cluster = useCluster({ withVendors });
useOutside(cluster);
const live = sharedCheck(userOf(cluster), '-A');

beforeAll(async () => {
  cluster.apply(objects);
  await cluster.settle();
});

const READERS = [
  ...['Probe', 'ScrapeConfig'].map((kind) => [kind, BARE_ID]),
  ...(withVendors ? kinds.map((kind) => [kind, VICTORIA.id]) : []),
];

describe.each(READERS)('a %s under %s', (kind, collector) => {
  async function targetsOf(name) {
    const { activeTargets } = await cluster.prometheus(collector).targets();
    const pool = new RegExp(`/${namespaceOf(kind)}/${name}(/0)?$`);
    return activeTargets.filter(({ labels }) => pool.test(labels.job));
  }

  const scrapesOf = (name) =>
    report.scrapes.filter(({ monitor }) => monitor === `${kind}/${namespaceOf(kind)}/${name}`);

  const liveScrapesOf = (found, name) =>
    diagnosed(found).filter(({ monitor }) => monitor === `${kind}/${namespaceOf(kind)}/${name}`);

  test.each(casesOf(kind).filter(([, one]) => !one.isLeftOut))('%s', async (name, { error, rule, says, worksFor }) => {
    const isDown = error && worksFor !== collector;
    const seen = isDown ? { health: 'down', lastError: expect.stringMatching(error) } : { health: 'up' };
    await until(async () => expect(await targetsOf(name)).toMatchObject([seen]));
    const scrape = scrapesOf(name).find((one) => one.collector === collector);
    expect(scrape.wired ? 'wired' : scrape.verdict).toBe(says ?? seen.health);
    const findings = report.findings.filter(
      ({ hop, scrapes }) => hop && scrapes.includes(report.scrapes.indexOf(scrape)),
    );
    expect(findings.map((finding) => finding.rule)).toEqual(isDown ? [rule] : []);

    // The collector's error settles what the checker only warns of.
    const expected = isDown ? seenDown(error, says ? { hop: findings[0].hop } : { rule }) : seenUp();
    await live((found) =>
      expect(liveScrapesOf(found, name).find((one) => one.collector === collector)).toMatchObject(expected),
    );
  });

  test('left-out', async () => {
    await until(async () => expect(await targetsOf('intact')).toHaveLength(1));
    expect(await targetsOf('left-out')).toEqual([]);
    expect(scrapesOf('left-out')).toMatchObject([{ verdict: 'down', hops: { select: 'fail' } }]);
    await live((found) => expect(liveScrapesOf(found, 'left-out')).toMatchObject([seenAbsent({ hop: 'select' })]));
  });
});
