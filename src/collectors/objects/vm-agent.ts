/** VictoriaMetrics' VMAgent: VictoriaMetrics/operator, api/operator/v1beta1/vmagent_types.go. */

import { type LabelSelector, labelSelector, stringMap } from '../../kube/core-shapes';
import type { Shaped } from '../../util/shape';
import { selection } from '../operated';
import { NO_RIGHTS, type ObjectSelection, type ScrapeSettings } from '../profile';
import { readingScrapes, vmAgent } from '../stacks/victoria-metrics';
import { type CollectorKind, type Installation, idleReasonOf, PLAIN_INSTALLATION } from './collector-kind';

/** The fields with relabeling rules that apply to every target. */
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
    // What a class holds is not read, so the verdict on a job that names one is unknown.
    scrapeClasses: scrapeClasses?.length ? undefined : [],
    deniesFiles: given.arbitraryFSAccessThroughSMs?.deny,
    staysInNamespace: given.ignoreNamespaceSelectors,
    overridesHonorLabels: given.overrideHonorLabels,
    enforcedNamespaceLabel: given.enforcedNamespaceLabel,
  };
}

function installationOf(given: Spec): Installation {
  const rulesForAll = RULES_FOR_ALL.find((field) => given[field]?.length);
  return {
    ...PLAIN_INSTALLATION,
    idleReason:
      idleReasonOf({ replicas: given.replicaCount, paused: given.paused }, given.scrapeClasses) ??
      (rulesForAll && `relabels every target with ${rulesForAll}, which is not followed`),
    readsNothing: given.ingestOnlyMode
      ? { text: 'has ingestOnlyMode, so it scrapes nothing', fix: 'turn that off' }
      : undefined,
    hasOwnJobs: !!(given.inlineScrapeConfig || given.additionalScrapeConfigs),
    accountPath: given.serviceAccountName ? ['spec', 'serviceAccountName'] : undefined,
    hasOwnApiServer: !!given.apiServerConfig,
  };
}
