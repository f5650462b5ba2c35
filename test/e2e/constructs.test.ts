import {
  Collector,
  checkManifests,
  MetricsAuth,
  MetricsFlags,
  MetricsTls,
  ScrapeCredentials,
  ScrapeVia,
} from 'cdk8s-scrape';
import { beforeAll, expect, test } from 'vitest';
import { encode } from './cluster/api';
import { useCluster } from './cluster/cluster';
import { issue } from './cluster/pki';
import { expectUp } from './cluster/scrapes';
import { until } from './cluster/until';
import { OPENSHIFT_USER_WORKLOAD } from './fixtures/collectors';
import { BARE, BARE_PROMETHEUS, KUBE_SCHEDULER, KUEUE, scrapedController } from './fixtures/controller';
import { statusFor } from './stand-ins/service-client';

const program = KUBE_SCHEDULER;
const viaPod = { via: ScrapeVia.POD };
const onOpenShift = { collectors: [Collector.openShiftUserWorkload()] };
const certManager = { tls: MetricsTls.certManager() };
const proxied = (upstream) => MetricsFlags.kubeRbacProxy({ image: 'kube-rbac-proxy', upstream });

/** By namespace: the props, then what the scrape must have used. */
const SETUPS = {
  scheduler: [{ program }, 'unverified, dedicated token'],
  'scheduler-verified': [{ program, metrics: certManager }, 'verified, collector token'],
  'scheduler-pod': [{ program, metrics: certManager, scrape: viaPod }, 'verified, dedicated token'],
  'scheduler-open': [{ program, metrics: { auth: MetricsAuth.NONE } }, 'unverified, no token'],
  secure: [{ replicas: 2 }, 'unverified, dedicated token'],
  'named-token': [{ scrape: { credentials: ScrapeCredentials.collectorToken() } }, 'unverified, collector token'],
  'secure-pod': [{ scrape: viaPod }, 'unverified, dedicated token'],
  plain: [{ metrics: { secure: false } }, 'plain, no token'],
  'plain-pod': [{ metrics: { secure: false }, scrape: viaPod }, 'plain, no token'],
  'cert-manager': [{ metrics: certManager }, 'verified, collector token'],
  'own-secret': [
    { metrics: { tls: MetricsTls.fromSecret({ name: 'own' }, { serverName: 'manager.test' }) } },
    'verified, collector token',
  ],
  proxy: [{ metrics: { flags: proxied(MetricsFlags.kubebuilder()) } }, 'unverified, dedicated token'],
  'proxy-v3': [
    { program: { image: 'controller-v3' }, metrics: { flags: proxied(), ...certManager } },
    'verified, collector token',
  ],
  'kueue-verified': [{ program: KUEUE, metrics: certManager }, 'verified, collector token'],
  openshift: [{ metrics: { tls: MetricsTls.openShiftServiceCa() }, scrape: onOpenShift }, 'verified, dedicated token'],
};

function ownSecret() {
  const issuer = issue({ subject: '/CN=own', isCa: true });
  const { cert, key } = issue({ subject: '/CN=manager', names: ['DNS:manager.test'], issuer });
  const data = encode({ 'tls.crt': cert, 'tls.key': key, 'ca.crt': issuer.cert });
  return { apiVersion: 'v1', kind: 'Secret', metadata: { namespace: 'own-secret', name: 'own' }, data };
}

function connectionOf({ scheme, tls_config: tls, bearer_token_file: ownToken, authorization }) {
  const transport = scheme !== 'https' ? 'plain' : tls?.insecure_skip_verify ? 'unverified' : 'verified';
  return `${transport}, ${authorization ? 'dedicated' : ownToken ? 'collector' : 'no'} token`;
}

const cluster = useCluster();
const objects = [
  ...BARE_PROMETHEUS,
  ...OPENSHIFT_USER_WORKLOAD,
  ...Object.entries(SETUPS).flatMap(([namespace, [props]]) => scrapedController(namespace, props)),
  ownSecret(),
];

beforeAll(async () => {
  cluster.apply(objects);
  await cluster.settle();
});

test.each(Object.entries(SETUPS))('%s is scraped', async (namespace, [props, connection]) => {
  const [{ collector }] = await expectUp(cluster, checkManifests(objects, { complete: true }), `/${namespace}/`);

  const job = cluster.configs[collector].jobs.find(({ job_name }) => job_name.includes(`/${namespace}/`));
  expect(connectionOf(job)).toBe(connection);
  const series = props.program === program ? 'kubernetes_build_info' : 'controller_runtime_reconcile_total';
  const stored = () => cluster.prometheus(collector).query(`${series}{namespace="${namespace}"}`);
  await until(async () => expect(await stored()).toHaveLength(props.replicas ?? 1));
});

test("the default controller's token cannot list pods, as the collector's own can", async () => {
  const { api } = cluster;
  const token = await api.tokenSentBy(await api.get('servicemonitors', 'secure', 'manager-metrics'));
  expect(await statusFor(api, 'secure', 'manager-metrics', token)).toBe(200);

  const pods = api.path('pods', { namespace: 'secure' });
  const refusal = /serviceaccount:secure:manager-metrics-reader\W+ cannot list resource \W+pods/;
  expect(await api.getWith(token, pods)).toEqual({ status: 403, body: expect.stringMatching(refusal) });
  const collectorToken = await api.token(BARE.namespace, BARE.serviceAccountName);
  expect(await api.getWith(collectorToken, pods)).toMatchObject({ status: 200 });
});
