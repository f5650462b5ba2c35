import { createHash } from 'node:crypto';
import { encode, idOf, ownedBy } from '../cluster/api';
import { CERTS_DIR, scrapeConfig } from './scrape-config';

/** A first scrape comes up to one interval late, so the monitors' own intervals would take minutes. */
const QUICK = { scrape_interval: '2s', scrape_timeout: '2s' };

function statefulSet(prometheus, metadata, revision) {
  const labels = { 'app.kubernetes.io/name': 'prometheus', 'app.kubernetes.io/instance': prometheus.metadata.name };
  const container = {
    name: 'prometheus',
    image: 'prometheus',
    args: [`--config.file=${CERTS_DIR}/prometheus.yaml`, '--storage.tsdb.path=/tmp/data'],
    volumeMounts: [{ name: 'config', mountPath: CERTS_DIR }],
  };
  const spec = {
    serviceAccountName: prometheus.spec.serviceAccountName,
    containers: [container],
    volumes: [{ name: 'config', secret: { secretName: metadata.name } }],
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'StatefulSet',
    metadata,
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels, annotations: { revision } }, spec } },
  };
}

/**
 * Stands in for the Prometheus operator: runs a real Prometheus for each Prometheus object, and restarts it when its
 * configuration changes. Returns each one's configuration.
 */
export async function operate(api) {
  const objects = await api.list(
    'prometheuses',
    'servicemonitors',
    'podmonitors',
    'namespaces',
    'secrets',
    'configmaps',
  );
  const configs = {};
  for (const prometheus of objects.filter(({ kind }) => kind === 'Prometheus')) {
    const config = scrapeConfig(prometheus, objects);
    const jobs = config.jobs.map((job) => ({ ...job, ...QUICK }));
    const data = encode({ ...config.files, 'prometheus.yaml': JSON.stringify({ scrape_configs: jobs }) });
    const { name, namespace } = prometheus.metadata;
    const metadata = { name: `prometheus-${name}`, namespace, ownerReferences: ownedBy(prometheus) };
    const revision = createHash('sha256').update(JSON.stringify(data)).digest('hex');
    await api.put('secrets', { apiVersion: 'v1', kind: 'Secret', metadata, data });
    await api.put('statefulsets', statefulSet(prometheus, metadata, revision));
    configs[idOf(prometheus)] = config;
  }
  return configs;
}
