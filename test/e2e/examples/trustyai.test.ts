import { Testing } from 'cdk8s';
import { checkManifests } from 'cdk8s-scrape';
import { expect, test } from 'vitest';
import { build, TrustyAiChart } from '../../../examples/trustyai/app';
import { idOf } from '../cluster/api';
import { useCluster } from '../cluster/cluster';
import { expectUp } from '../cluster/scrapes';
import { until } from '../cluster/until';
import { OPENSHIFT_USER_WORKLOAD } from '../fixtures/collectors';
import { synth } from '../fixtures/synth';
import { callService } from '../stand-ins/service-client';

const NAMESPACE = 'models';
const ANNOTATION = 'trustyai.opendatahub.io/kserve-logger-http';
const COLLECTOR = 'Prometheus/openshift-user-workload-monitoring/user-workload';

const cluster = useCluster();
const variant = (kserveLoggerHttp) => synth((app) => build(app, { kserveLoggerHttp }));
const [withHttps, withHttp] = [variant(false), variant(true)];
const live = (kinds) => JSON.parse(cluster.kubectl(['get', '-A', '-o', 'json', kinds])).items;

async function switchTo(objects) {
  cluster.release('trustyai', objects);
  await cluster.settle();
  await expectUp(cluster, checkManifests([...OPENSHIFT_USER_WORKLOAD, ...objects], { complete: true }));

  const either = [...withHttps, ...withHttp];
  const present = live([...new Set(either.map(({ kind }) => kind))].join(',')).map(idOf);
  expect(new Set(either.map(idOf).filter((id) => present.includes(id)))).toEqual(new Set(objects.map(idOf)));
}

/** The CA as a pod would find it, under the name and key that the construct gives. */
async function caBundle() {
  const { configMapName, key } = new TrustyAiChart(Testing.app(), 'trustyai').caBundle;
  return (await cluster.api.get('configmaps', NAMESPACE, configMapName)).data[key];
}

/** Each model's logger URL, as the API server holds it, after a request to it has succeeded. */
async function workingLoggers(ca) {
  const urls = {};
  for (const { metadata, spec } of live('inferenceservices')) {
    const { url } = spec.predictor.logger;
    await until(async () => expect((await callService(cluster.api, `${url}/q/metrics`, { ca })).status).toBe(200));
    urls[metadata.name] = url;
  }
  return urls;
}

const HOST = 'trustyai-service.models.svc.cluster.local';
const annotation = () => live('trustyaiservices')[0].metadata.annotations[ANNOTATION];

async function expectHttps() {
  await switchTo(withHttps);
  expect(annotation()).toBeUndefined();
  expect(await workingLoggers(await caBundle())).toEqual({ credit: `https://${HOST}`, churn: `http://${HOST}` });
}

// Each test starts from the cluster that the one before it left.
test('a client with the CA bundle verifies the Service, and one without it does not', async () => {
  cluster.apply(OPENSHIFT_USER_WORKLOAD);
  await expectHttps();
  await expect(callService(cluster.api, `https://${HOST}/q/metrics`)).rejects.toThrow(/unable to verify/);
});

test("only TrustyAI's own series are stored", () =>
  until(async () => {
    const series = await cluster.prometheus(COLLECTOR).query('{__name__=~".+", __name__!~"up|scrape_.*"}');
    expect(series).toMatchObject([{ __name__: 'trustyai_spd', namespace: NAMESPACE }]);
  }));

test('the switch to HTTP leaves no HTTPS URL, port or object', async () => {
  await switchTo(withHttp);
  expect(annotation()).toBe('true');
  expect(await workingLoggers()).toEqual({ credit: `http://${HOST}`, churn: `http://${HOST}` });
  await expect(callService(cluster.api, `https://${HOST}/q/metrics`)).rejects.toThrow(/has no port 443/);
  await expect(caBundle()).rejects.toThrow(/not found/);
});

test('the switch back restores HTTPS', expectHttps);
