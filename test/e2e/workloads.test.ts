import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { checkManifests, MetricsTls, ScrapeAlerts, ScrapeCredentials, ScrapeVia } from 'cdk8s-scrape';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { build as buildShop } from '../../examples/shop/app';
import { useCluster } from './cluster/cluster';
import { issue } from './cluster/pki';
import { expectUp, observe } from './cluster/scrapes';
import { until } from './cluster/until';
import { namespaceNamed } from './fixtures/collectors';
import { BARE_ID, BARE_PROMETHEUS } from './fixtures/controller';
import {
  CLIENT,
  nodeExporter,
  PASSWORD,
  SERVES_TLS,
  scrapedExporter,
  WANTS_CERTIFICATE,
  WANTS_PASSWORD,
} from './fixtures/node-exporter';
import { synth } from './fixtures/synth';

const via = ScrapeVia.POD;
const secret = { name: 'login' };
const tls = MetricsTls.fromSecret({ name: 'web' }, { serverName: 'node.test' });
const keyPair = ({ cert, key }) => ({ 'tls.crt': cert, 'tls.key': key });
const second = { name: 'second', args: ['--web.listen-address=:9200'], ports: [{ containerPort: 9200 }] };

const password = {
  web: WANTS_PASSWORD,
  login: { username: 'scraper', password: PASSWORD },
  scrape: { credentials: ScrapeCredentials.basicAuth(secret, { allowPlainHttp: true }) },
};
const certificate = {
  web: WANTS_CERTIFICATE,
  login: keyPair(CLIENT),
  scrape: { tls, credentials: ScrapeCredentials.clientCertificate(secret) },
};
const withEndpoints = (scrape) => ({
  scrape,
  pod: { containers: [nodeExporter({}), nodeExporter(second)] },
  extend(made, chart) {
    made.addEndpoint({ port: 9200 });
    made.addEndpoint({ params: { 'collect[]': ['time'] } });
    new ScrapeAlerts(chart, 'alerts', { monitor: made.monitor });
  },
});

/** By namespace: the props, then the job that the series get. */
const SETUPS = {
  plain: [{}, 'node-metrics'],
  'plain-pod': [{ scrape: { via } }, 'plain-pod/node-metrics'],
  labelled: [{ scrape: { jobLabel: 'team', serviceMetadata: { labels: { team: 'of-service' } } } }, 'of-service'],
  'labelled-pod': [{ scrape: { jobLabel: 'team', via } }, 'of-the-pod'],
  named: [{ scrape: { job: 'my node' } }, 'my node'],
  'named-pod': [{ scrape: { job: 'my.node', via } }, 'my.node'],
  'label-missing': [{ scrape: { jobLabel: 'team' } }, 'node-metrics'],
  undeclared: [{ pod: { containers: [nodeExporter({ ports: [] })] }, scrape: { port: 9100 } }, 'node-metrics'],
  'native-sidecar': [
    { pod: { containers: [nodeExporter(second)], initContainers: [nodeExporter({ restartPolicy: 'Always' })] } },
    'node-metrics',
  ],
  password: [password, 'node-metrics'],
  'password-tls': [
    {
      ...password,
      web: { ...WANTS_PASSWORD, ...SERVES_TLS },
      scrape: { tls, credentials: ScrapeCredentials.basicAuth(secret), via },
    },
    'password-tls/node-metrics',
  ],
  certificate: [certificate, 'node-metrics'],
  'certificate-pod': [{ ...certificate, scrape: { ...certificate.scrape, via } }, 'certificate-pod/node-metrics'],
  endpoints: [withEndpoints({}), 'node-metrics'],
  'endpoints-pod': [withEndpoints({ via }), 'endpoints-pod/node-metrics'],
};
/** By namespace: credentials that the exporter must refuse, or the scrapes above would prove nothing. */
const REFUSED = {
  'wrong-password': [{ ...password, login: { username: 'scraper', password: 'guess' } }, /401 Unauthorized/],
  'wrong-certificate': [{ ...certificate, login: keyPair(issue({ subject: '/CN=stranger' })) }, /tls: bad certificate/],
};

const made = Object.fromEntries(
  Object.entries({ ...SETUPS, ...REFUSED }).map(([namespace, [props]]) => [
    namespace,
    scrapedExporter(namespace, props),
  ]),
);
const objects = [...BARE_PROMETHEUS, ...Object.values(made).flatMap((one) => one.objects)];
const cluster = useCluster();
const query = (expr) => cluster.prometheus(BARE_ID).query(expr);

const tokenRequests = [];
const provider = createServer(async (request, response) => {
  tokenRequests.push([request.headers.authorization, await text(request)]);
  response.setHeader('content-type', 'application/json').end('{"access_token":"granted","token_type":"Bearer"}');
});
afterAll(() => provider.close().closeAllConnections());

beforeAll(async () => {
  const { hostname } = new URL(cluster.api.url);
  await once(provider.listen(0, hostname), 'listening');
  const options = { scopes: ['read'], endpointParams: { audience: 'node' }, allowPlainHttp: true };
  const tokenUrl = `http://${hostname}:${provider.address().port}/token`;
  const scrape = { credentials: ScrapeCredentials.oauth2(secret, { tokenUrl, ...options }) };
  objects.push(...scrapedExporter('oauth', { login: { 'client-id': 'id', 'client-secret': 'hush' }, scrape }).objects);
  cluster.apply(objects);
  await cluster.settle();
});

test.each(Object.entries(SETUPS))('%s is scraped, under the job that the monitor says', async (namespace, [, job]) => {
  const { monitor } = made[namespace];
  const targets = await expectUp(cluster, checkManifests(objects, { complete: true }), `/${namespace}/`);
  expect(monitor.job).toBe(job);
  await until(async () => {
    const series = await query(`node_time_seconds{${monitor.seriesSelector}}`);
    expect(series).toMatchObject(targets.map(() => ({ job, namespace })));
  });
});

test.each(Object.entries(REFUSED))('%s is refused', async (namespace, [, error]) => {
  await until(async () => {
    const targets = (await observe(cluster)).filter(({ monitor }) => monitor.includes(`/${namespace}/`));
    expect(targets).toMatchObject([{ verdict: 'down', lastError: expect.stringMatching(error) }]);
  });
});

test('Prometheus gets an OAuth2 token with the client and the scopes that are given', async () => {
  await expectUp(cluster, checkManifests(objects, { complete: true }), '/oauth/');
  const body = 'audience=node&grant_type=client_credentials&scope=read';
  expect(tokenRequests[0]).toEqual([`Basic ${btoa('id:hush')}`, body]);
});

test('the API server takes the shop example', () => {
  cluster.apply(['shop', 'ingress-nginx'].map((name) => namespaceNamed(name)));
  const shop = synth(buildShop);
  expect(cluster.apply(shop, '--dry-run=server').match(/server dry run/g)).toHaveLength(shop.length);
});

test('the alert on absence names the one endpoint that is lost', async () => {
  const absent = (namespace) => {
    const { spec } = made[namespace].objects.find(({ kind }) => kind === 'PrometheusRule');
    return query(spec.groups[0].rules.find(({ alert }) => alert === 'ScrapeTargetAbsent').expr);
  };
  for (const namespace of ['endpoints', 'endpoints-pod']) expect(await absent(namespace)).toEqual([]);
  const patch = JSON.stringify([{ op: 'remove', path: '/spec/ports/1' }]);
  cluster.kubectl(['patch', 'service', 'node-metrics', '--namespace=endpoints', '--type=json', '--patch', patch]);
  await until(async () => expect(await absent('endpoints')).toMatchObject([{ endpoint: 'metrics-9200' }]));
});
