import { idOf, ownedBy } from '../cluster/api';
import { scrapeConfig } from './scrape-config';
import { prometheusContainers, runScraper } from './scraper-pods';

/** By kind, after the operator's pkg/prometheus/{server,agent}/operator.go. */
const KINDS = {
  Prometheus: { prefix: 'prometheus', app: 'prometheus', controller: 'prometheus-controller' },
  PrometheusAgent: { prefix: 'prom-agent', app: 'prometheus-agent', controller: 'prometheusagent-controller' },
};

function scraperOf(prometheus, shard) {
  const { kind, metadata, spec } = prometheus;
  const name = `${KINDS[kind].prefix}-${metadata.name}${shard ? `-shard-${shard}` : ''}`;
  return {
    metadata: { name, namespace: metadata.namespace, ownerReferences: ownedBy(prometheus) },
    labels: {
      'app.kubernetes.io/name': KINDS[kind].app,
      'app.kubernetes.io/instance': metadata.name,
      'app.kubernetes.io/managed-by': 'prometheus-operator',
      'operator.prometheus.io/name': metadata.name,
      'operator.prometheus.io/shard': String(shard),
      ...(kind === 'Prometheus' && { prometheus: metadata.name }),
    },
    serviceAccountName: spec.serviceAccountName,
    containers: prometheusContainers({ ...spec, isAgent: kind === 'PrometheusAgent' }),
    shard,
  };
}

function referenceTo({ apiVersion, kind, metadata: { namespace, name, uid, resourceVersion } }) {
  return { apiVersion, kind, namespace, name, uid, resourceVersion };
}

/** After the operator's pkg/prometheus/resource_selector.go. The event outlives the fault, as the real one does. */
function reportRejection(api, prometheus, monitor, reason) {
  const { namespace, name } = monitor.metadata;
  const { controller } = KINDS[prometheus.kind];
  return api.create('events', {
    metadata: { namespace, name: `${name}.${process.hrtime.bigint().toString(16)}` },
    eventTime: new Date().toISOString().replace('Z', '000Z'),
    type: 'Warning',
    reason: 'InvalidConfiguration',
    action: 'SelectingConfigurationResources',
    note: `"${namespace}/${name}" was rejected due to invalid configuration: ${reason}`,
    regarding: referenceTo(monitor),
    related: referenceTo(prometheus),
    reportingController: controller,
    reportingInstance: `${controller}-operator`,
  });
}

/**
 * Stands in for the Prometheus operator: runs a real Prometheus for each shard of each Prometheus and PrometheusAgent,
 * and restarts it when its configuration changes. Returns each one's configuration.
 */
export async function operate(api) {
  const objects = await api.list(
    ...['prometheuses', 'prometheusagents', 'servicemonitors', 'podmonitors', 'probes', 'scrapeconfigs'],
    ...['namespaces', 'secrets', 'configmaps'],
  );
  const configs = {};
  for (const prometheus of objects.filter(({ kind }) => kind in KINDS)) {
    const config = scrapeConfig(prometheus, objects);
    for (let shard = 0; shard < (prometheus.spec.shards ?? 1); shard++) {
      await runScraper(api, scraperOf(prometheus, shard), config);
    }
    for (const monitor of objects.filter((one) => idOf(one) in config.rejected)) {
      await reportRejection(api, prometheus, monitor, config.rejected[idOf(monitor)]);
    }
    configs[idOf(prometheus)] = config;
  }
  return configs;
}
