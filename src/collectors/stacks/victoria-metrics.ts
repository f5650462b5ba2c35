/** VictoriaMetrics: its Helm chart, how vmagent reads a job, and how its operator converts a monitor. */

import { stringMap, strings } from '../../kube/core-shapes';
import { flawAt, SHORTEN_TIMEOUT, setTogether, valueFlaw } from '../../prometheus/flaws';
import {
  COUNT_FIELDS,
  fieldName,
  isListed,
  type JobField,
  type JobSource,
  type LocatedEndpoint,
  type LocatedJob,
} from '../../prometheus/job';
import { objectionsToLoss } from '../../prometheus/lost-settings';
import { type Flaw, type Objection, objectionsToEndpoints } from '../../prometheus/objection';
import { relabelConfig } from '../../prometheus/operator/fields.generated';
import { preferringTlsFiles, preferringTokenFile } from '../../prometheus/operator/file-first';
import { actionOf, type RelabelRule } from '../../prometheus/relabel';
import { ACTIONS, regexDefect, ruleFlaw, ruleFlaws, WITH_TARGET } from '../../prometheus/rule-flaws';
import { isLonger } from '../../prometheus/values';
import { compact } from '../../util/collections';
import type { Path } from '../../util/path';
import type { Shaped } from '../../util/shape';
import { helmFullName, type Preset } from '../preset';
import {
  type CollectorProfile,
  EVERY_OBJECT,
  type JobReader,
  type ObjectSelection,
  type ScrapeSettings,
  USUAL_SIDECAR,
} from '../profile';

/** Options for `Collector.victoriaMetrics`. */
export interface VictoriaMetricsOptions {
  /** The name of the Helm release of victoria-metrics-k8s-stack. */
  readonly release: string;

  /** The namespace of the Helm release. */
  readonly namespace: string;

  /**
   * The name of the VMAgent object, if the chart's values override it.
   *
   * @default - derived from the release, as the chart does
   */
  readonly name?: string;

  /**
   * The name of vmagent's ServiceAccount, if the chart's values override it.
   *
   * @default - `vmagent-<name>`
   */
  readonly serviceAccountName?: string;
}

/** VictoriaMetrics/helm-charts, charts/victoria-metrics-k8s-stack. */
export const victoriaMetrics: Preset = {
  name: 'victoria-metrics',
  required: ['release', 'namespace'],
  optional: ['name', 'serviceAccountName'],
  build({ release = '', namespace = '', name, serviceAccountName }) {
    const agentName = name ?? helmFullName(release, 'victoria-metrics-k8s-stack', 63);
    const agent = vmAgent(namespace, agentName, serviceAccountName);
    return {
      ...agent,
      reads: readingScrapes(() => EVERY_OBJECT),
      rulerReads: EVERY_OBJECT,
      ruleKinds: ['VMRule', 'PrometheusRule'],
      grafana: { sidecar: { ...USUAL_SIDECAR, namespaces: [namespace] }, datasource: 'VictoriaMetrics' },
      settings: { ...agent.settings, interval: '20s' },
    };
  },
};

/** The part of a profile that every VMAgent or VMSingle has: VictoriaMetrics/operator, factory/vmagent and vmsingle. */
export function vmAgent(namespace: string, name: string, accountName?: string, kind = 'VMAgent') {
  const app = kind.toLowerCase();
  return {
    kind,
    name,
    account: { namespace, name: accountName || `${app}-${name}` },
    settings: { reader: convertingReader, trimsSecrets: true },
    rights: { discovers: true, listsNodes: true, paths: ['/metrics', '/metrics/resources', '/metrics/slis'] },
    pods: {
      labels: { 'app.kubernetes.io/name': app, 'app.kubernetes.io/instance': name },
      otherLabels: { 'app.kubernetes.io/component': 'monitoring', 'managed-by': 'vm-operator' },
    },
  } satisfies Partial<CollectorProfile>;
}

/** VictoriaMetrics' kinds of scrape, each with the prefix of the fields that select it. */
const PREFIXES = {
  VMServiceScrape: 'serviceScrape',
  VMPodScrape: 'podScrape',
  VMProbe: 'probe',
  VMStaticScrape: 'staticScrape',
  VMScrapeConfig: 'scrapeConfig',
} as const;
export type VmSelectorPrefix = (typeof PREFIXES)[keyof typeof PREFIXES];

const CONVERSIONS = {
  ServiceMonitor: 'VMServiceScrape',
  PodMonitor: 'VMPodScrape',
  Probe: 'VMProbe',
  ScrapeConfig: 'VMScrapeConfig',
} as const;

/** An object keeps its labels when it is converted, so the selectors for VictoriaMetrics' own kinds apply to it too. */
export function readingScrapes(selectionOf: (prefix: VmSelectorPrefix) => ObjectSelection): CollectorProfile['reads'] {
  return Object.fromEntries([
    ...Object.entries(PREFIXES).map(([kind, prefix]) => [kind, selectionOf(prefix)]),
    ...Object.entries(CONVERSIONS).map(([kind, copy]) => [kind, selectionOf(PREFIXES[copy])]),
  ]);
}

/** A relabeling rule as VictoriaMetrics' objects write it. */
export const vmRule = {
  ...relabelConfig,
  action: 'string',
  if: 'any',
  labels: stringMap,
  match: 'string',
  regex: 'any',
  source_labels: strings,
  target_label: 'string',
} as const;

export function readVmRule(given: Shaped<typeof vmRule>): RelabelRule {
  const { action, separator, modulus, replacement } = given;
  const sourceLabels = given.sourceLabels?.length ? given.sourceLabels : (given.source_labels ?? given.sourceLabels);
  const targetLabel = given.targetLabel || given.target_label;
  const regex = given.regex === undefined ? undefined : [given.regex].flat().join('|');
  const rule = compact({ action, sourceLabels, targetLabel, regex, separator, modulus, replacement });
  return given.if || !ACTIONS.includes(actionOf(rule)) ? { ...rule, isForeign: true } : rule;
}

const NEED_SOURCES = ['keep', 'drop', 'hashmod', 'uppercase', 'lowercase'];
const OWN_ACTION = /^((keep|drop)_(if_equal|if_contains|metrics)|(replace|labelmap)_all|graphite)$/;

/** vmagent loads each endpoint by itself (lib/promscrape, lib/promrelabel). Its operator checks no relabeling. */
export function objectionsOfAgent(job: LocatedJob, settings?: ScrapeSettings): Objection[] {
  return objectionsToEndpoints(job, 'skipped', (endpoint) => {
    const { secondCredentials: second } = endpoint;
    if (second) return [setTogether([fieldName(endpoint, 'credentials'), second])];
    const found = valueFlaw(endpoint) ?? ruleFlaws(endpoint, refusedRule)[0];
    return found ? [found] : [...timingFlaws(endpoint, settings), overwrittenInstance(job, endpoint)];
  });
}

/** The operator sets a probe's `instance` to the target after the probe's own rules: factory/vmscrapes/probe.go. */
function overwrittenInstance({ discovery }: LocatedJob, { targetRules = [], pathOf }: LocatedEndpoint) {
  const copiesTarget = ({ sourceLabels = [], regex, replacement }: RelabelRule) =>
    /^__(param_target|address__)$/.test(sourceLabels.join()) && !regex && !replacement;
  const position = targetRules.findIndex((rule) => rule.targetLabel === 'instance' && !copiesTarget(rule));
  if (discovery.via !== 'probes' || position < 0) return undefined;
  const text = 'VictoriaMetrics overwrites the instance label that this rule sets';
  return ruleFlaw([...pathOf('targetRules'), position], text, 'set another label', 'misread');
}

/** A file overrides a Secret: VictoriaMetrics/operator, factory/vmscrapes/vmscrapes.go and factory/build/cache.go. */
export function preferringFiles(endpoint: LocatedEndpoint, source: JobSource): LocatedEndpoint {
  return preferringTlsFiles(preferringTokenFile(endpoint, source), source);
}

export function refusedRule(rule: RelabelRule, at: Path): Flaw | undefined {
  const text = regexDefect(rule) ?? missingPart(rule);
  return text ? ruleFlaw(at, text) : undefined;
}

function missingPart(rule: RelabelRule): string | undefined {
  const action = actionOf(rule);
  if (OWN_ACTION.test(action)) return undefined;
  if (!ACTIONS.includes(action)) return `action ${action} is not known`;
  if (WITH_TARGET.includes(action) && !rule.targetLabel) return `action ${action} needs a targetLabel`;
  const hasInput = rule.sourceLabels?.length || rule.isForeign;
  if (NEED_SOURCES.includes(action) && !hasInput) return `action ${action} needs sourceLabels`;
  if (action.endsWith('equal') && rule.regex) return `action ${action} takes no regex`;
  return action === 'hashmod' && !rule.modulus ? 'action hashmod needs a modulus above 0' : undefined;
}

function* timingFlaws(endpoint: LocatedEndpoint, settings?: ScrapeSettings): Generator<Flaw> {
  for (const field of ['interval', 'timeout'] as const) {
    // The CRDs accept any text as a duration. vmagent accepts Prometheus's durations, fractions and bare seconds.
    if (/^([\d.]+(ms|[smhdwy]))*[\d.]*$/.test(endpoint[field] ?? '')) continue;
    const text = `"${endpoint[field]}" is not a duration, so vmagent may refuse its configuration`;
    yield flawAt(endpoint, field, text, 'use a duration such as 30s', 'unknown');
  }
  const { timeout, interval = settings?.interval } = endpoint;
  if (!isLonger(timeout, interval)) return;
  const text = `vmagent lowers ${fieldName(endpoint, 'timeout')} ${timeout} to the interval of ${interval}`;
  yield { path: endpoint.pathOf('timeout'), text, fix: SHORTEN_TIMEOUT, cause: 'misread' };
}

/** VictoriaMetrics/operator, factory/converter. */
const convertingReader: JobReader = {
  convertsTo: CONVERSIONS,
  asRead: converted,
  objections: (job, settings) => [...objectionsOfAgent(converted(job), settings), ...lostInConversion(job)],
};

const NOT_CONVERTED: readonly JobField[] = [
  ...COUNT_FIELDS.filter((field) => field !== 'sampleLimit'),
  'bodySizeLimit',
  'scrapeProtocols',
  'fallbackScrapeProtocol',
  'scrapeNativeHistograms',
  'alwaysScrapeClassicHistograms',
  'convertClassicHistograms',
  'nativeHistogramMinBucketFactor',
];

function converted<Job extends LocatedJob>(job: Job): Job {
  // A rule that conversion drops is replaced by one that does nothing, so that the others keep their positions.
  const convertedRule = (rule: RelabelRule) => (isLeftOut(rule) ? { action: 'labelkeep' } : rule);
  const isProbe = job.discovery.via === 'probes';
  return {
    ...job,
    ...Object.fromEntries(NOT_CONVERTED.map((field) => [field, undefined])),
    jobName: isProbe ? job.jobName : undefined,
    discovery: { ...job.discovery, isSelectedByApi: undefined },
    endpoints: job.endpoints
      .map((endpoint) => preferringFiles(endpoint, job.source))
      .map((endpoint) => ({
        ...endpoint,
        ...(isProbe && { params: undefined, followRedirects: undefined }),
        trackTimestampsStaleness: undefined,
        enableHttp2: undefined,
        noProxy: undefined,
        proxyFromEnvironment: undefined,
        skipsFinishedPods: job.discovery.via === 'pods' ? endpoint.skipsFinishedPods : undefined,
        tls: endpoint.tls && { ...endpoint.tls, minVersion: undefined, maxVersion: undefined },
        targetRules: endpoint.targetRules?.map(convertedRule),
        seriesRules: endpoint.seriesRules?.map(convertedRule),
      })),
  };
}

function isLeftOut({ action = '', sourceLabels }: RelabelRule): boolean {
  return ['keep', 'drop', 'hashmod'].includes(action) && !sourceLabels?.length;
}

function lostInConversion(job: LocatedJob): Objection[] {
  const fix = 'remove the rule, or scrape with another collector';
  // A Secret that a file overrides does not count as lost, because VictoriaMetrics' own kinds ignore it too.
  const asked = { ...job, endpoints: job.endpoints.map((endpoint) => preferringFiles(endpoint, job.source)) };
  const noun = isListed(job.discovery.via) ? 'object' : 'monitor';
  const say = (field: string) => `VictoriaMetrics converts the ${noun} without its ${field}`;
  const settings = objectionsToLoss(asked, converted(asked), say);
  const text = `VictoriaMetrics converts the ${noun} without this rule, because the rule has no sourceLabels`;
  const ifLeftOut = (rule: RelabelRule, at: Path) => (isLeftOut(rule) ? ruleFlaw(at, text, fix) : undefined);
  const ofEndpoints = (endpoint: LocatedEndpoint) => [...ruleFlaws(endpoint, ifLeftOut), brokenOAuth2(job, endpoint)];
  return [...settings, ...objectionsToEndpoints(job, 'misread', ofEndpoints)];
}

/** A ScrapeConfig is converted by matching field names, and VictoriaMetrics names the fields of oauth2 differently. */
function brokenOAuth2({ discovery }: LocatedJob, endpoint: LocatedEndpoint): Flaw | undefined {
  if (discovery.via !== 'addresses' || endpoint.credentials?.type !== 'oauth2') return undefined;
  const text = 'may lose its client and token URL when VictoriaMetrics converts the ScrapeConfig';
  return flawAt(endpoint, 'credentials', text, 'use a VMScrapeConfig instead', 'unknown');
}
