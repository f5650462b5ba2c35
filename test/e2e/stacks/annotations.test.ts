import { Duration } from 'cdk8s';
import { Collector, checkManifests, ScrapeVia } from 'cdk8s-scrape';
import { beforeAll, describe, expect, test } from 'vitest';
import { useCluster } from '../cluster/cluster';
import { readObjects, shared } from '../cluster/files';
import { diagnosed, seenDown, seenUp, sharedCheck, userOf } from '../cluster/live';
import { expectAgreement, expectUp } from '../cluster/scrapes';
import { until } from '../cluster/until';
import { clusterGrant, DISCOVER, namespaceNamed } from '../fixtures/collectors';
import { scrapedController } from '../fixtures/controller';
import { prometheusContainers, scraperObjects, VMAGENT } from '../stand-ins/scraper-pods';

const STACKS = shared('stacks');

const ON_PROMETHEUS = Collector.prometheusChart({ release: 'prometheus', namespace: 'obs' });
const ON_VMAGENT = Collector.prometheusChart({ release: 'other', namespace: 'obs' });
const collectors = [ON_PROMETHEUS, ON_VMAGENT];

function server({ namespace, serviceAccountName: name }, containers) {
  const [{ scrape_configs }] = readObjects(`${STACKS}/prometheus-chart.yaml`);
  const jobs = scrape_configs.filter(({ job_name }) => /^kubernetes-(pods|service-endpoints)/.test(job_name));
  const metadata = { namespace, name };
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    ...clusterGrant(name, metadata, DISCOVER),
    ...scraperObjects({ metadata, labels: { server: name }, serviceAccountName: name, containers }, { jobs }),
  ];
}

const via = ScrapeVia.POD;
const slow = { interval: Duration.minutes(5) };

/** By namespace: the options, and the job of the series. By default that is the chart's job that takes the target. */
const SETUPS = {
  pods: [{ via }, 'kubernetes-pods'],
  'pods-slow': [{ via, ...slow }, 'kubernetes-pods-slow'],
  service: [{ params: { format: ['text'] } }, 'kubernetes-service-endpoints'],
  named: [{ job: 'manager' }, 'manager'],
  'named-pod': [{ via, job: 'manager' }, 'manager'],
  'service-slow': [slow, 'kubernetes-service-endpoints-slow'],
};

const monitors = {};

function objectsIn(namespace, options = {}) {
  const onScrape = ({ monitor }) => Object.assign(monitors, { [namespace]: monitor });
  return scrapedController(namespace, { metrics: { secure: false }, scrape: { collectors, ...options }, onScrape });
}

function changed(namespace, change) {
  const objects = objectsIn(namespace);
  change(objects.find(({ kind }) => kind === 'Service'));
  return objects;
}

describe.skipIf(!STACKS)("the prometheus chart's jobs", () => {
  const cluster = useCluster();
  const live = sharedCheck(userOf(cluster), '-A');
  const objects = [
    ...Object.entries(SETUPS).flatMap(([namespace, [options]]) => objectsIn(namespace, options)),
    ...changed('two-ports', ({ spec }) => spec.ports.push({ name: 'other', port: 9000 })),
    ...changed('service-port', ({ metadata, spec }) => {
      spec.ports[0].port = 80;
      metadata.annotations['prometheus.io/port'] = '80';
    }),
    ...changed('wrong-path', ({ metadata }) => Object.assign(metadata.annotations, { 'prometheus.io/path': '/other' })),
  ];
  const report = checkManifests(objects, { complete: true });

  beforeAll(async () => {
    cluster.unoperated = collectors.map(({ id }) => id);
    cluster.apply([
      namespaceNamed('obs'),
      ...server(ON_PROMETHEUS, prometheusContainers()),
      ...server(ON_VMAGENT, VMAGENT),
      ...objects,
    ]);
    await cluster.settle();
  });

  test.each(Object.entries(SETUPS))('scrape %s, under the job that the monitor says', async (namespace, [, job]) => {
    for (const { collector } of await expectUp(cluster, report, `/${namespace}/`)) {
      const stored = () => cluster.prometheus(collector).query(`up{${monitors[namespace].seriesSelector}}`);
      await until(async () => expect(await stored()).toMatchObject([{ job, namespace }]));
    }
  });

  test('scrape a Service with two ports once', async () => {
    expect(await expectUp(cluster, report, '/two-ports/')).toHaveLength(collectors.length);
  });

  test.each([
    ['service-port', /refused/],
    ['wrong-path', /404/],
  ])('fail on %s, as the checker and check --live say', async (namespace, error) => {
    const down = { verdict: 'down', lastError: expect.stringMatching(error) };
    expect(await expectAgreement(cluster, report, `/${namespace}/`)).toMatchObject([down, down]);

    const expected = seenDown(error, { hop: diagnosed(report, `/${namespace}/`)[0].errors[0].hop });
    await live((found) => expect(diagnosed(found, `/${namespace}/`)).toMatchObject([expected, expected]));
  });

  test.each([...Object.keys(SETUPS), 'two-ports'])('check --live finds both servers, and %s up in each', (namespace) =>
    live((found) => expect(diagnosed(found, `/${namespace}/`)).toMatchObject([seenUp(), seenUp()])),
  );
});
