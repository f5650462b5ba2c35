/** VictoriaMetrics' VMAgent: VictoriaMetrics/operator, api/operator/v1beta1/vmagent_types.go. */

import { type LabelSelector, labelSelector, stringMap } from '../../kube/core-shapes';
import type { Shaped } from '../../util/shape';
import { selection } from '../operated';
import { NO_RIGHTS, type ObjectSelection, type ScrapeSettings } from '../profile';
import { readingScrapes, vmAgent } from '../stacks/victoria-metrics';
import { type CollectorKind, type Installation, PLAIN_INSTALLATION } from './collector-kind';

const RULES_FOR_ALL = [
  'serviceScrapeRelabelTemplate',
  'podScrapeRelabelTemplate',
  'globalScrapeRelabelConfigs',
] as const;

const spec = {
  replicaCount: 'integer',
  paused: 'boolean',
  ingestOnlyMode: 'boolean',
  daemonSetMode: 'boolean',
  useLegacyNaming: 'boolean',
  serviceAccountName: 'string',
  hostNetwork: 'boolean',
  podMetadata: { labels: stringMap, annotations: stringMap },
  apiServerConfig: {},
  selectAllByDefault: 'boolean',
  serviceScrapeSelector: labelSelector,
  serviceScrapeNamespaceSelector: labelSelector,
  podScrapeSelector: labelSelector,
  podScrapeNamespaceSelector: labelSelector,
  ignoreNamespaceSelectors: 'boolean',
  arbitraryFSAccessThroughSMs: { deny: 'boolean' },
  overrideHonorLabels: 'boolean',
  enforcedNamespaceLabel: 'string',
  scrapeInterval: 'string',
  sampleLimit: 'integer',
  scrapeClasses: [{ name: 'string', default: 'boolean' }],
  inlineScrapeConfig: 'string',
  additionalScrapeConfigs: {},
  serviceScrapeRelabelTemplate: [{}],
  podScrapeRelabelTemplate: [{}],
  globalScrapeRelabelConfigs: [{}],
} as const;

type Spec = Shaped<typeof spec>;

export const vmAgentKind: CollectorKind = {
  group: 'operator.victoriametrics.com',
  kind: 'VMAgent',
  shape: { spec },
  read({ id, namespace, name, body }) {
    const { spec: given = {} } = body as { spec?: Spec };
    const { serviceAccountName, useLegacyNaming, podMetadata, hostNetwork } = given;
    const agent = vmAgent(namespace, name, serviceAccountName || (useLegacyNaming ? name : undefined));
    return {
      ...agent,
      id,
      reads: readsOf(given),
      settings: { ...agent.settings, ...settingsOf(given) },
      // The operator grants rights only to an account that it makes.
      rights: serviceAccountName ? NO_RIGHTS : agent.rights,
      pods: {
        labels: { ...podMetadata?.labels, ...agent.pods.otherLabels, ...agent.pods.labels },
        annotations: podMetadata?.annotations,
        hostNetwork,
      },
      installation: installationOf(given),
    };
  },
};

function readsOf(given: Spec) {
  if (given.ingestOnlyMode) return {};
  const pods = selectionOf(given, 'podScrape');
  if (given.daemonSetMode) return { VMPodScrape: pods, PodMonitor: pods };
  return readingScrapes(selectionOf(given, 'serviceScrape'), pods);
}

function selectionOf(given: Spec, prefix: 'serviceScrape' | 'podScrape'): ObjectSelection {
  const [objects, namespaces] = [given[`${prefix}Selector`], given[`${prefix}NamespaceSelector`]];
  if (objects) return selection(prefix, objects, namespaces);
  const all: LabelSelector | undefined = namespaces || given.selectAllByDefault ? {} : undefined;
  const chosen = selection(prefix, all, namespaces ?? all);
  return { ...chosen, fields: { ...chosen.fields, objects: `selectAllByDefault or ${prefix}Selector` } };
}

function settingsOf(given: Spec): ScrapeSettings {
  const { sampleLimit, scrapeClasses } = given;
  return {
    interval: given.scrapeInterval || '30s',
    limits: sampleLimit
      ? { sampleLimit: { usual: { value: sampleLimit, field: 'sampleLimit', path: ['spec', 'sampleLimit'] } } }
      : undefined,
    // What a class holds is not read, so a job that names one stays open.
    scrapeClasses: scrapeClasses?.length ? undefined : [],
    deniesFiles: given.arbitraryFSAccessThroughSMs?.deny,
    staysInNamespace: given.ignoreNamespaceSelectors,
    overridesHonorLabels: given.overrideHonorLabels,
    enforcedNamespaceLabel: given.enforcedNamespaceLabel,
  };
}

function installationOf(given: Spec): Installation {
  return {
    ...PLAIN_INSTALLATION,
    idleReason: idleReasonOf(given),
    readsNothing: given.ingestOnlyMode
      ? { text: 'has ingestOnlyMode, so it scrapes nothing', fix: 'turn that off' }
      : undefined,
    hasOwnJobs: !!(given.inlineScrapeConfig || given.additionalScrapeConfigs),
    accountPath: given.serviceAccountName ? ['spec', 'serviceAccountName'] : undefined,
    hasOwnApiServer: !!given.apiServerConfig,
  };
}

function idleReasonOf(given: Spec): string | undefined {
  if (given.replicaCount === 0) return 'is scaled to zero';
  if (given.paused) return 'is paused, so the operator does not reconfigure it';
  if (given.scrapeClasses?.some((one) => one.default)) return 'has a default scrape class, which is not read';
  const field = RULES_FOR_ALL.find((one) => given[one]?.length);
  return field && `relabels every target with ${field}, which is not followed`;
}
