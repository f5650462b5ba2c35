import type { Preset } from '../preset';
import { CLUSTER_RIGHTS, EVERY_OBJECT, GETS_BY_NAME } from '../profile';

/** Options for `Collector.azureManaged`. */
export interface AzureManagedOptions {
  /**
   * Whether to let the collector read every Secret in the namespace of a monitor that names a Secret.
   *
   * The collector lists and watches all Secrets there, so a narrower Role does not work. From Kubernetes 1.37 on, an
   * admin must also list the namespace in `secrets_access_namespaces` of ConfigMap `ama-metrics-settings-configmap`.
   *
   * @default false - a monitor that names a Secret throws
   */
  readonly allowSecretAccess?: boolean;
}

const NEEDS_ALL_SECRETS = {
  text: 'can read a Secret only with a Role on every Secret of the namespace',
  wayOut: 'pass allowSecretAccess: true to Collector.azureManaged, which writes that Role',
};

const ACCOUNT = { namespace: 'kube-system', name: 'ama-metrics-serviceaccount' };

/** Azure/prometheus-collector: otelcollector/deploy/addon-chart, and internal/docs/secret-restriction-changes.md. */
export const azureManaged: Preset = {
  name: 'azure-managed',
  optional: ['allowSecretAccess'],
  managedAccounts: [ACCOUNT],
  build: ({ allowSecretAccess }) => ({
    kind: 'AzureManagedPrometheus',
    name: 'ama-metrics',
    account: ACCOUNT,
    reads: {
      'ServiceMonitor.azmonitoring.coreos.com': EVERY_OBJECT,
      'PodMonitor.azmonitoring.coreos.com': EVERY_OBJECT,
    },
    rulesElsewhere: 'put the rules in a Prometheus rule group of Azure Monitor',
    settings: { role: 'endpointslice', scrapeClasses: [], hasAllocator: true },
    rights: CLUSTER_RIGHTS,
    secrets: {
      verbs: ['get', 'list', 'watch'],
      readsAll: true,
      isGranted: true,
      obstacle: allowSecretAccess ? undefined : NEEDS_ALL_SECRETS,
      assumption: (namespace) =>
        `from Kubernetes 1.37 on, a Role lets the collector read the Secrets of ${namespace}, and an admin has listed that namespace in secrets_access_namespaces of ConfigMap ama-metrics-settings-configmap`,
    },
    configMaps: GETS_BY_NAME,
    pods: { labels: { rsName: 'ama-metrics' } },
  }),
};
