import 'cdk8s-scrape/testing';
import { ApiObject, Duration, JsonPatch, Testing } from 'cdk8s';
import { Group } from 'cdk8s-plus-28';
import { Collector, checkManifests } from 'cdk8s-scrape';
import { expect, test } from 'vitest';
import { build, LlmisvcChart } from './app';

const collectors = [Collector.kubePrometheus()];
const chartWith = (props) => new LlmisvcChart(Testing.app(), 'kserve', { monitor: true, collectors, ...props });
const find = (objects, kind) => objects.filter((object) => object.kind === kind);

test('the YAML', async () => {
  const app = Testing.app();
  build(app);
  expect(app).toScrape();
  await expect(app.synthYaml()).toMatchFileSnapshot('snapshot.yaml');
});

test.each([
  [true, 8443, 'https'],
  [false, 8080, 'http'],
])('with secure %s, the metrics port alone is scraped, and not the webhook', (secure, port, scheme) => {
  const { scrapes, findings } = checkManifests(Testing.synth(chartWith({ secure })), { complete: true });
  expect([scrapes, findings]).toMatchObject([[{ verdict: 'up', targets: [{ port, scheme }] }], []]);
});

test('the monitor is off unless asked for, and the checker says that nothing scrapes', () => {
  const objects = Testing.synth(new LlmisvcChart(Testing.app(), 'kserve'));
  expect(find(objects, 'ServiceMonitor')).toEqual([]);
  expect(checkManifests(objects).findings.map(({ object }) => object)).toContain(
    'Deployment/kserve/llmisvc-controller-manager',
  );
});

test('interval, monitor labels and reader subjects', () => {
  const readerSubjects = [Group.fromName(Testing.chart(), 'sre', 'sre')];
  const objects = Testing.synth(
    chartWith({ interval: Duration.seconds(15), monitorLabels: { team: 'ml' }, readerSubjects }),
  );
  expect(find(objects, 'ServiceMonitor')).toMatchObject([
    { metadata: { labels: { team: 'ml' } }, spec: { endpoints: [{ interval: '15s' }] } },
  ]);
  expect(
    find(objects, 'ClusterRoleBinding')
      .at(-1)
      .subjects.map(({ name }) => name),
  ).toEqual(['prometheus-k8s', 'sre']);
});

test.each([
  ['controller', '/spec/template/spec/containers/0/args/0', '--metrics-addr=127.0.0.1:8443', 'listen'],
  ['controller', '/spec/template/spec/automountServiceAccountToken', false, 'listen'],
  ['controller', '/spec/template/spec/containers/0/ports/1/name', 'renamed', 'port'],
  ['metrics', '/spec/ports/0/name', 'renamed', 'port'],
  ['monitor', '/spec/endpoints/0/scheme', 'http', 'tls'],
])("a patch of the %s's %s fails synthesis", (id, path, value, hop) => {
  const chart = chartWith();
  ApiObject.of(chart.node.findChild(id)).addJsonPatch(JsonPatch.replace(path, value));
  expect(() => Testing.synth(chart)).toThrow(new RegExp(`^down .*\\(${hop}\\)$`, 'm'));
});
