/** Warnings that belong to no hop. */
import { rule } from './rule';

export const noMonitors = rule(
  'no-monitors',
  null,
  'The input has no monitor endpoint, so nothing was checked.',
  (v: { objects: number }) => [
    `no ServiceMonitor or PodMonitor with an endpoint is among the ${v.objects} objects read, so no scrape was checked`,
    "turn on the chart's monitor, or add the files that hold it",
  ],
);

export const unscrapedWorkload = rule(
  'unscraped-workload',
  null,
  'A workload is told to serve metrics, and no monitor reaches it.',
  (v: { container: string; port: number; setting: string }) => [
    `container ${v.container} serves metrics on ${v.port} (${v.setting}), but no monitor in the input reaches it`,
    'add a ServiceMonitor or PodMonitor for it',
  ],
);

export const duplicateScrape = rule(
  'duplicate-scrape',
  null,
  'One collector stores the same series twice.',
  (v: { collector: string; target: string; first: string; second: string }) => [
    `${v.collector} stores the series of ${v.target} twice: through ${v.first} and through ${v.second}`,
    'remove one, narrow its selector, or give each a collector of its own',
  ],
);

export const namespaceOverwritten = rule(
  'namespace-overwritten',
  null,
  "The series' own `namespace` label is replaced by the target's or the monitor's.",
  (v: { collector?: string }) =>
    v.collector
      ? [
          `${v.collector} overrides the namespace label, so the series' own is lost or stored as exported_namespace`,
          'use a collector that honours labels, or query exported_namespace',
        ]
      : [
          "honorLabels is off, so the series' own namespace label is stored as exported_namespace",
          'set honorLabels: true',
        ],
);

export const tenantToken = rule(
  'tenant-token',
  null,
  "A token that reads the whole endpoint sits in a tenant's namespace.",
  (v: { holder: string; namespace: string }) => [
    `this monitor keeps only the series of ${v.namespace}, but ${v.holder} is in that namespace and can read every tenant's`,
    'keep the monitor, its credentials and the collector in namespaces that only admins control',
  ],
);

export const webhookCertificateMissing = rule(
  'webhook-certificate-missing',
  null,
  "Kueue's own certificate management is off, and nothing mounts a certificate for its webhook.",
  (v: { directory: string }) => [
    `internalCertManagement is off, so the manager also needs a webhook certificate, and nothing is mounted at ${v.directory}`,
    'mount one there; without it the manager exits',
  ],
);

export const conflictingObjects = rule(
  'conflicting-objects',
  null,
  'An object is given twice with different contents. The last one counts, as it does on apply.',
  (v: { other?: string }) => [
    `this object is also given${v.other ? ` in ${v.other}` : ''} with other contents, and this one replaces that`,
    'remove or rename one of them',
  ],
);

export const invalidAnnotation = rule(
  'invalid-annotation',
  null,
  'An annotation of this tool cannot be read, and is ignored.',
  (v: { key: string; text: string }) => [`annotation ${v.key} is ignored: ${v.text}`, 'correct or remove it'],
);
