import { checkManifests } from 'cdk8s-scrape';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { build } from '../../../examples/karmada/app';
import { SEARCH_TOKEN } from '../../../examples/karmada/scrapes';
import { encode } from '../cluster/api';
import { useCluster } from '../cluster/cluster';
import { kubeconfig, startControlPlane } from '../cluster/control-plane';
import { createNetwork } from '../cluster/network';
import { expectAgreement, expectUp, scrapesOf } from '../cluster/scrapes';
import { until } from '../cluster/until';
import { clusterGrant, KUBE_PROMETHEUS, READ_METRICS } from '../fixtures/collectors';
import { synth } from '../fixtures/synth';
import { statusFor } from '../stand-ins/service-client';

const NAMESPACES = ['karmada-system', 'karmada-adopted'];
const COLLECTOR = { namespace: 'monitoring', name: 'prometheus-k8s' };

const cluster = useCluster();
const started = startControlPlane(createNetwork());
afterAll(async () => (await started).stop());
const objects = [...KUBE_PROMETHEUS, ...synth(build)];

/** What an administrator takes from Karmada's own API server: a kubeconfig for the components, and a token for scrapes. */
async function secretsFrom({ api, ca }) {
  async function tokenOf(name, rule) {
    const account = { namespace: 'default', name };
    await api.create('serviceaccounts', { metadata: account });
    for (const object of clusterGrant(name, account, [rule])) await api.create(`${object.kind.toLowerCase()}s`, object);
    return api.token('default', name);
  }
  const token = await tokenOf('components', { apiGroups: ['*'], resources: ['*'], verbs: ['*'] });
  const files = {
    'karmada-config': { 'karmada.config': kubeconfig(api.url, ca, { token }) },
    [SEARCH_TOKEN.name]: { token: await tokenOf('scraper', READ_METRICS) },
  };
  return NAMESPACES.flatMap((namespace) =>
    Object.entries(files).map(([name, data]) => ({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { namespace, name },
      data: encode(data),
    })),
  );
}

beforeAll(async () => {
  objects.push(...(await secretsFrom(await started)));
  cluster.apply(objects);
  await cluster.settle();
});

describe.each(NAMESPACES)('%s', (namespace) => {
  const report = () => checkManifests(objects, { complete: true });

  test('the controller manager, scheduler and agent are scraped through PodMonitors', async () => {
    const targets = await expectUp(cluster, report(), `PodMonitor/${namespace}/`);
    expect(targets.map(({ workload }) => workload.split('karmada-').at(-1)).sort()).toEqual([
      'agent',
      'controller-manager',
      'scheduler',
    ]);
  });

  test("search is scraped with a token of Karmada's API server, which the checker cannot judge", async () => {
    const monitor = `ServiceMonitor/${namespace}/`;
    const [scrape] = scrapesOf(report(), monitor);
    expect(scrape).toMatchObject({ verdict: 'unknown', unknowns: [{ hop: 'auth' }], targets: [{ port: 443 }] });
    const targets = scrape.targets.map((target) => ({ ...target, verdict: 'up' }));
    await expectAgreement(cluster, { scrapes: [{ ...scrape, targets }] }, monitor);
  });

  test("search refuses the collector's own token", async () => {
    const token = await cluster.api.token(COLLECTOR.namespace, COLLECTOR.name);
    expect(await statusFor(cluster.api, namespace, 'karmada-search', token)).toBe(401);
  });

  test('kube-prometheus discovers search through an EndpointSlice', async () => {
    await until(async () => {
      const { activeTargets } = await cluster.prometheus('Prometheus/monitoring/k8s').targets();
      const found = activeTargets.filter(({ scrapePool }) => scrapePool.startsWith(`serviceMonitor/${namespace}/`));
      const slice = { __meta_kubernetes_endpointslice_name: expect.stringMatching(/^karmada-search-/) };
      expect(found).toMatchObject([{ discoveredLabels: slice }]);
    });
  });
});
