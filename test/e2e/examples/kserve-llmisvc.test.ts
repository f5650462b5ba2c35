import { Collector, checkManifests } from 'cdk8s-scrape';
import { expect, test } from 'vitest';
import { build, LlmisvcChart } from '../../../examples/kserve-llmisvc/app';
import { useCluster } from '../cluster/cluster';
import { expectUp } from '../cluster/scrapes';
import { KUBE_PROMETHEUS_STACK } from '../fixtures/collectors';
import { synth } from '../fixtures/synth';

const cluster = useCluster();

const collectors = [Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' })];
const secure = synth(build);
const plain = synth((app) => new LlmisvcChart(app, 'kserve-llmisvc', { secure: false, monitor: true, collectors }));

async function scraped(objects) {
  cluster.release('kserve', objects);
  await cluster.settle();
  return expectUp(cluster, checkManifests([...KUBE_PROMETHEUS_STACK, ...objects], { complete: true }));
}

test('secure, then plain, then secure again is scraped each time', async () => {
  cluster.apply(KUBE_PROMETHEUS_STACK);
  expect(await scraped(secure)).toMatchObject([{ scheme: 'https', port: 8443 }]);
  expect(await scraped(plain)).toMatchObject([{ scheme: 'http', port: 8080 }]);
  expect(await scraped(secure)).toMatchObject([{ scheme: 'https', port: 8443 }]);
});
