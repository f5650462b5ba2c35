import { idOf, ownedBy } from '../cluster/api';
import { final } from '../cluster/until';
import { clusterGrant, DISCOVER, READ_METRICS } from '../fixtures/collectors';
import { jobsOf } from './scrape-config';
import { runScraper, VMAGENT } from './scraper-pods';

/** For the fields that the tests use, the two operators write the same relabeling. */
function asMonitor({ spec: { discoveryRole, ...spec }, ...object }) {
  const list = spec.endpoints ? 'endpoints' : 'podMetricsEndpoints';
  const endpoints = spec[list].map(({ relabelConfigs, metricRelabelConfigs, ...others }) => ({
    relabelings: relabelConfigs,
    metricRelabelings: metricRelabelConfigs,
    ...others,
  }));
  return { ...object, spec: { serviceDiscoveryRole: discoveryRole, ...spec, [list]: endpoints } };
}

async function grantRights(api, account) {
  const [role, binding] = clusterGrant(`monitoring:${account.namespace}:${account.name}`, account, [
    ...DISCOVER,
    READ_METRICS,
  ]);
  await api.put('serviceaccounts', { apiVersion: 'v1', kind: 'ServiceAccount', metadata: account });
  await api.put('clusterroles', role);
  await api.put('clusterrolebindings', binding);
}

/** Stands in for VictoriaMetrics' operator: runs a real vmagent for each VMAgent. Returns each one's configuration. */
export async function operateVmAgents(api) {
  const scrapes = await api.list('vmservicescrapes', 'vmpodscrapes', 'servicemonitors', 'podmonitors');
  const stores = await api.list('secrets', 'configmaps');
  const configs = {};
  for (const agent of await api.list('vmagents')) {
    if (!agent.spec.selectAllByDefault) throw final('the stand-in operator knows only selectAllByDefault');
    const files = {};
    const jobs = scrapes.flatMap((object) =>
      jobsOf(agent, asMonitor(object), stores, files).map((job, i) => ({ ...job, job_name: `${idOf(object)}/${i}` })),
    );
    const account = { name: `vmagent-${agent.metadata.name}`, namespace: agent.metadata.namespace };
    await grantRights(api, account);
    const metadata = { ...account, ownerReferences: ownedBy(agent) };
    const labels = { 'app.kubernetes.io/name': 'vmagent', 'app.kubernetes.io/instance': agent.metadata.name };
    await runScraper(api, { metadata, labels, serviceAccountName: account.name, containers: VMAGENT }, { jobs, files });
    configs[idOf(agent)] = { jobs, rejected: {} };
  }
  return configs;
}
