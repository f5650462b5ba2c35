import { idOf, ownedBy } from '../cluster/api';
import { scrapeConfig } from './scrape-config';
import { PROMETHEUS, runScraper } from './scraper-pods';

/**
 * Stands in for the Prometheus operator: runs a real Prometheus for each Prometheus object, and restarts it when its
 * configuration changes. Returns each one's configuration.
 */
export async function operate(api) {
  const objects = await api.list(
    'prometheuses',
    'servicemonitors',
    'podmonitors',
    'probes',
    'scrapeconfigs',
    'namespaces',
    'secrets',
    'configmaps',
  );
  const configs = {};
  for (const prometheus of objects.filter(({ kind }) => kind === 'Prometheus')) {
    const config = scrapeConfig(prometheus, objects);
    const { name, namespace } = prometheus.metadata;
    const metadata = { name: `prometheus-${name}`, namespace, ownerReferences: ownedBy(prometheus) };
    const labels = { 'app.kubernetes.io/name': 'prometheus', 'app.kubernetes.io/instance': name };
    const { serviceAccountName } = prometheus.spec;
    await runScraper(api, { metadata, labels, serviceAccountName, containers: PROMETHEUS }, config);
    configs[idOf(prometheus)] = config;
  }
  return configs;
}
