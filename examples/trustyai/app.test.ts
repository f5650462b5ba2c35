import 'cdk8s-scrape/testing';
import { Testing } from 'cdk8s';
import { expect, test } from 'vitest';
import { build } from './app';

const HOST = 'trustyai-service.models.svc.cluster.local';

function render(kserveLoggerHttp) {
  const app = Testing.app();
  build(app, { kserveLoggerHttp });
  const [chart] = app.charts;
  const objects = Testing.synth(chart);
  return { app, chart, objects, all: (kind) => objects.filter((object) => object.kind === kind) };
}

test('the YAML', async () => {
  await expect(render().app.synthYaml()).toMatchFileSnapshot('snapshot.yaml');
});

test.each([
  [undefined, undefined, 'https', [443, 80]],
  [true, { 'trustyai.opendatahub.io/kserve-logger-http': 'true' }, 'http', [80]],
])(
  'kserveLoggerHttp: %s sets the annotation, the Service and the logger URL together',
  (isHttp, annotations, scheme, ports) => {
    const { chart, all } = render(isHttp);
    expect(all('TrustyAIService')[0].metadata.annotations).toEqual(annotations);
    expect(all('Service')[0].spec.ports.map(({ port }) => port)).toEqual(ports);
    const [raw, serverless] = all('InferenceService').map(({ spec }) => spec.predictor.logger.url);
    expect([raw, serverless]).toEqual([`${scheme}://${HOST}`, `http://${HOST}`]);
    expect(all('ServiceMonitor')[0].spec.endpoints).toMatchObject([{ scheme, path: '/q/metrics' }]);
    expect(chart).toScrape({ complete: true });
  },
);

test('a client gets the CA that the monitor verifies with', () => {
  const { chart, all } = render();
  const { configMapName: name, key } = chart.caBundle;
  expect(all('ServiceMonitor')[0].spec.endpoints[0].tlsConfig.ca).toEqual({ configMap: { name, key } });
});

test('the switch renames nothing, and leaves no trace of HTTPS', () => {
  const [https, http] = [false, true].map(render);
  const ids = ({ objects }) => objects.map(({ kind, metadata }) => `${kind}/${metadata.name}`);
  expect(ids(https).filter((id) => !id.startsWith('ConfigMap'))).toEqual(ids(http));
  expect(http.app.synthYaml()).not.toMatch(/https|service\.beta\.openshift\.io|SSL/);
});
