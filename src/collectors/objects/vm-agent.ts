/** VictoriaMetrics' VMAgent and VMSingle: VictoriaMetrics/operator, api/operator/v1beta1/common_scrapeparams.go. */

import { type LabelSelector, labelSelector, stringMap } from '../../kube/core-shapes';
import { valueAt } from '../../util/path';
import type { Shaped } from '../../util/shape';
import { selection } from '../operated';
import { NO_RIGHTS, type ObjectSelection, type ScrapeSettings } from '../profile';
import {
  readingScrapes,
  readVmRule,
  refusedRule,
  type VmSelectorPrefix,
  vmAgent,
  vmRule,
} from '../stacks/victoria-metrics';
import { type CollectorKind, type Installation, idleReasonOf, PLAIN_INSTALLATION } from './collector-kind';

/** The fields with rules for all series. A bad rule there stops vmagent. We do not check what remote write drops. */
const SERIES_RULES = ['globalScrapeMetricRelabelConfigs', 'inlineRelabelConfig'] as const;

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
  probeSelector: labelSelector,
  probeNamespaceSelector: labelSelector,
  staticScrapeSelector: labelSelector,
  staticScrapeNamespaceSelector: labelSelector,
  scrapeConfigSelector: labelSelector,
  scrapeConfigNamespaceSelector: labelSelector,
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
  probeScrapeRelabelTemplate: [{}],
  staticScrapeRelabelTemplate: [{}],
  scrapeConfigRelabelTemplate: [{}],
  globalScrapeRelabelConfigs: [{}],
  globalScrapeMetricRelabelConfigs: [vmRule],
  inlineRelabelConfig: [vmRule],
} as const;

type Spec = Shaped<typeof spec>;

export const vmAgentKind: CollectorKind = {
  group: 'operator.victoriametrics.com',
  kind: 'VMAgent',
  shape: { spec },
  read({ id, kind, namespace, name, body }) {
    const { spec: given = {} } = body as { spec?: Spec };
    const { serviceAccountName, useLegacyNaming, podMetadata, hostNetwork } = given;
    const agent = vmAgent(namespace, name, serviceAccountName || (useLegacyNaming ? name : undefined), kind);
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

/** A VMSingle scrapes only if it sets `ingestOnlyMode: false`. */
export const vmSingleKind: CollectorKind = {
  ...vmAgentKind,
  kind: 'VMSingle',
  read: (object) => (valueAt(object.body, ['spec', 'ingestOnlyMode']) === false ? vmAgentKind.read(object) : undefined),
};

function readsOf(given: Spec) {
  if (given.ingestOnlyMode) return {};
  const pods = selectionOf(given, 'podScrape');
  if (given.daemonSetMode) return { VMPodScrape: pods, PodMonitor: pods };
  return readingScrapes((prefix) => selectionOf(given, prefix));
}

function selectionOf(given: Spec, prefix: VmSelectorPrefix): ObjectSelection {
  const [objects, namespaces] = [given[`${prefix}Selector`], given[`${prefix}NamespaceSelector`]];
  const template = `${prefix === 'probe' ? 'probeScrape' : prefix}RelabelTemplate` as const;
  const unreadRules = [template, 'globalScrapeRelabelConfigs' as const].find((field) => given[field]?.length);
  if (objects) return { ...selection(prefix, objects, namespaces), unreadRules };
  const all: LabelSelector | undefined = namespaces || given.selectAllByDefault ? {} : undefined;
  const chosen = selection(prefix, all, namespaces ?? all);
  return { ...chosen, unreadRules, fields: { ...chosen.fields, objects: `selectAllByDefault or ${prefix}Selector` } };
}

function settingsOf(given: Spec): ScrapeSettings {
  const { sampleLimit, scrapeClasses, globalScrapeMetricRelabelConfigs: forAllSeries = [] } = given;
  return {
    seriesRules: { rules: forAllSeries.map(readVmRule), path: ['spec', 'globalScrapeMetricRelabelConfigs'] },
    interval: given.scrapeInterval || '30s',
    limits: sampleLimit
      ? { sampleLimit: { usual: { value: sampleLimit, field: 'sampleLimit', path: ['spec', 'sampleLimit'] } } }
      : undefined,
    // We do not read a class's settings, so the verdict on a job that names a class is unknown.
    scrapeClasses: scrapeClasses?.length ? undefined : [],
    deniesFiles: given.arbitraryFSAccessThroughSMs?.deny,
    staysInNamespace: given.ignoreNamespaceSelectors,
    overridesHonorLabels: given.overrideHonorLabels,
    enforcedNamespaceLabel: given.enforcedNamespaceLabel,
  };
}

function installationOf(given: Spec): Installation {
  const withBadRule = SERIES_RULES.find((field) => given[field]?.some((rule) => refusedRule(readVmRule(rule), [])));
  return {
    ...PLAIN_INSTALLATION,
    idleReason:
      idleReasonOf({ replicas: given.replicaCount, paused: given.paused }, given.scrapeClasses) ??
      (withBadRule && `has a rule in ${withBadRule} that vmagent may not be able to load`),
    readsNothing: given.ingestOnlyMode
      ? { text: 'has ingestOnlyMode, so it scrapes nothing', fix: 'set ingestOnlyMode: false' }
      : undefined,
    accountPath: given.serviceAccountName ? ['spec', 'serviceAccountName'] : undefined,
    hasOwnApiServer: !!given.apiServerConfig,
  };
}
