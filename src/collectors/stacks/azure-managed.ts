import type { Preset } from '../preset';
import { CLUSTER_RIGHTS, EVERY_OBJECT } from '../profile';

const ACCOUNT = { namespace: 'kube-system', name: 'ama-metrics-serviceaccount' };

/** Azure/prometheus-collector: otelcollector/deploy/addon-chart, and internal/docs/secret-restriction-changes.md. */
export const azureManaged: Preset = {
  name: 'azure-managed',
  managedAccounts: [ACCOUNT],
  build: () => ({
    kind: 'AzureManagedPrometheus',
    name: 'ama-metrics',
    account: ACCOUNT,
    reads: {
      'ServiceMonitor.azmonitoring.coreos.com': EVERY_OBJECT,
      'PodMonitor.azmonitoring.coreos.com': EVERY_OBJECT,
    },
    rulesElsewhere: 'put them in a Prometheus rule group of Azure Monitor',
    settings: { role: 'endpointslice', scrapeClasses: [] },
    rights: CLUSTER_RIGHTS,
    secrets: {
      verbs: ['get', 'list', 'watch'],
      readsAll: true,
      isGranted: true,
      assumption: (namespace) =>
        `from Kubernetes 1.37 on, a Role lets the collector read the Secrets of ${namespace}, and an admin has listed that in secrets_access_namespaces of ConfigMap ama-metrics-settings-configmap`,
    },
    pods: { labels: { rsName: 'ama-metrics' } },
  }),
};
