import { type RuleFault, ruleFlaws, valueFlaw } from '../../prometheus/flaws';
import {
  type EndpointField,
  fieldName,
  type JobField,
  type LocatedEndpoint,
  type LocatedJob,
} from '../../prometheus/job';
import { lostSettings } from '../../prometheus/lost-settings';
import { type Flaw, type Objection, objectionTo } from '../../prometheus/objection';
import { Regex } from '../../prometheus/regex';
import { actionOf, type RelabelRule } from '../../prometheus/relabel';
import { parseDuration } from '../../prometheus/values';
import { gather } from '../../util/collections';
import { showPath } from '../../util/path';
import { helmFullName, type Preset } from '../preset';
import {
  type CollectorProfile,
  EVERY_OBJECT,
  type JobReader,
  type ObjectSelection,
  type ScrapeSettings,
} from '../profile';

/** VictoriaMetrics/helm-charts, charts/victoria-metrics-k8s-stack; VictoriaMetrics/operator, factory/vmagent. */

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
   * The ServiceAccount of vmagent, if the chart's values override it.
   *
   * @default - `vmagent-<name>`
   */
  readonly serviceAccountName?: string;
}

export const victoriaMetrics: Preset = {
  name: 'victoria-metrics',
  required: ['release', 'namespace'],
  optional: ['name', 'serviceAccountName'],
  build({ release = '', namespace = '', name, serviceAccountName }) {
    const agent = vmAgent(
      namespace,
      name ?? helmFullName(release, 'victoria-metrics-k8s-stack', 63),
      serviceAccountName,
    );
    return {
      ...agent,
      reads: readingScrapes(EVERY_OBJECT, EVERY_OBJECT),
      rulerReads: EVERY_OBJECT,
      ruleKinds: ['VMRule', 'PrometheusRule'],
      settings: { ...agent.settings, interval: '20s' },
    };
  },
};

/** What the operator makes of any VMAgent. */
export function vmAgent(namespace: string, name: string, accountName?: string): Omit<CollectorProfile, 'id' | 'reads'> {
  return {
    kind: 'VMAgent',
    name,
    account: { namespace, name: accountName || `vmagent-${name}` },
    settings: { reader: convertingReader },
    rights: { discovers: true, listsNodes: true, paths: ['/metrics', '/metrics/resources', '/metrics/slis'] },
    pods: {
      labels: { 'app.kubernetes.io/name': 'vmagent', 'app.kubernetes.io/instance': name },
      otherLabels: { 'app.kubernetes.io/component': 'monitoring', 'managed-by': 'vm-operator' },
    },
  };
}

/** A converted monitor keeps its labels, so the same selectors decide on it. */
export function readingScrapes(services: ObjectSelection, pods: ObjectSelection): CollectorProfile['reads'] {
  return { VMServiceScrape: services, VMPodScrape: pods, ServiceMonitor: services, PodMonitor: pods };
}

/** What vmagent makes of a job (lib/promscrape, lib/promrelabel), and its operator of a monitor (factory/converter). */

const NEED_SOURCES = ['keep', 'drop', 'hashmod', 'uppercase', 'lowercase'];
const NEED_TARGET = ['replace', 'hashmod', 'uppercase', 'lowercase', 'keepequal', 'dropequal'];
export const PROMETHEUS_ACTIONS = [...NEED_SOURCES, ...NEED_TARGET, 'labelmap', 'labeldrop', 'labelkeep'];
const OWN_ACTION = /^((keep|drop)_(if_equal|if_contains|metrics)|(replace|labelmap)_all|graphite)$/;

/** vmagent loads each endpoint by itself. Its operator checks no relabeling. */
export function objectionsOfAgent(job: LocatedJob, settings?: ScrapeSettings): Objection[] {
  return gather(job.endpoints, (endpoint) => {
    const flaw = credentialsFlaw(endpoint) ?? valueFlaw(endpoint) ?? ruleFlaws(endpoint, faultOfRule)[0];
    return flaw
      ? [objectionTo(endpoint, 'skipped', flaw)]
      : [...oddDurations(endpoint), ...shortenedTimeout(endpoint, settings)];
  });
}

function credentialsFlaw(endpoint: LocatedEndpoint): Flaw | undefined {
  const rival = endpoint.rivalCredentials;
  // Of these two the operator writes only the first.
  if (!rival || (rival === 'bearerTokenFile' && fieldName(endpoint, 'credentials') === 'bearerTokenSecret'))
    return undefined;
  return {
    path: [rival],
    text: `${fieldName(endpoint, 'credentials')} and ${rival} are set together`,
    fix: 'keep one of them',
  };
}

function faultOfRule(rule: RelabelRule): RuleFault | undefined {
  const error = rule.regex && Regex.of(rule.regex).error;
  const text = error ? `regex "${rule.regex}" is not valid RE2 (${error})` : missingPart(rule);
  return text ? { text, fix: 'correct or remove this rule' } : undefined;
}

function missingPart(rule: RelabelRule): string | undefined {
  const action = actionOf(rule);
  if (!PROMETHEUS_ACTIONS.includes(action))
    return OWN_ACTION.test(action) ? undefined : `action ${action} is not known`;
  if (NEED_TARGET.includes(action) && !rule.targetLabel) return `action ${action} needs a targetLabel`;
  if (NEED_SOURCES.includes(action) && !rule.sourceLabels?.length && !rule.isForeign)
    return `action ${action} needs sourceLabels`;
  if (action.endsWith('equal') && rule.regex) return `action ${action} takes no regex`;
  return action === 'hashmod' && !rule.modulus ? 'action hashmod needs a modulus above 0' : undefined;
}

/** It also takes fractions and bare seconds. Its CRDs take any text. */
function oddDurations(endpoint: LocatedEndpoint): Objection[] {
  const fields = (['interval', 'timeout'] as const).filter(
    (field) => !/^([\d.]+(ms|[smhdwy]))*[\d.]*$/.test(endpoint[field] ?? ''),
  );
  return fields.map((field) => {
    const text = `${fieldName(endpoint, field)} "${endpoint[field]}" is no duration, so vmagent may refuse its configuration`;
    return objectionTo(endpoint, 'unknown', { path: endpoint.pathOf(field), text, fix: 'write one such as 30s' });
  });
}

function shortenedTimeout(endpoint: LocatedEndpoint, settings?: ScrapeSettings): Objection[] {
  const { timeout, interval = settings?.interval } = endpoint;
  if ((parseDuration(timeout) ?? 0) <= (parseDuration(interval) ?? Infinity)) return [];
  const text = `vmagent cuts ${fieldName(endpoint, 'timeout')} ${timeout} to the interval of ${interval}`;
  const fix = 'lower the timeout or raise the interval';
  return [objectionTo(endpoint, 'misread', { path: endpoint.pathOf('timeout'), text, fix })];
}

export const convertingReader: JobReader = {
  name: 'VictoriaMetrics',
  convertsTo: { ServiceMonitor: 'VMServiceScrape', PodMonitor: 'VMPodScrape' },
  asRead: converted,
  objections: (job, settings) => [...objectionsOfAgent(converted(job), settings), ...lostInConversion(job)],
};

const NOT_CONVERTED: readonly JobField[] = [
  'targetLimit',
  'labelLimit',
  'labelNameLengthLimit',
  'labelValueLengthLimit',
  'keepDroppedTargets',
  'bodySizeLimit',
  'scrapeProtocols',
  'fallbackScrapeProtocol',
  'scrapeNativeHistograms',
  'alwaysScrapeClassicHistograms',
  'convertClassicHistograms',
  'nativeHistogramBucketLimit',
  'nativeHistogramMinBucketFactor',
];

function converted<Job extends LocatedJob>(job: Job): Job {
  return {
    ...job,
    ...Object.fromEntries(NOT_CONVERTED.map((field) => [field, undefined])),
    discovery: { ...job.discovery, isSelectedByApi: undefined },
    endpoints: job.endpoints.map((endpoint) => ({
      ...endpoint,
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

/** A rule that is left out becomes one that does nothing, so that the others keep their places. */
function convertedRule(rule: RelabelRule): RelabelRule {
  return isLeftOut(rule) ? { action: 'labelkeep' } : rule;
}

function lostInConversion(job: LocatedJob): Objection[] {
  const fix = 'remove it, or scrape with another collector';
  const settings = lostSettings(job, converted(job)).map(({ field, endpoint: position }) => {
    const endpoint = job.endpoints[position ?? -1];
    const path = endpoint ? endpoint.pathOf(field as EndpointField) : job.pathOf(field as JobField);
    const text = `VictoriaMetrics converts the monitor without its ${showPath(path)}`;
    return objectionTo(endpoint ?? job, 'misread', { path, text, fix });
  });
  const fault = { text: 'VictoriaMetrics converts the monitor without this rule, as it has no sourceLabels', fix };
  const rules = gather(job.endpoints, (endpoint) =>
    ruleFlaws(endpoint, (rule) => (isLeftOut(rule) ? fault : undefined)).map((flaw) =>
      objectionTo(endpoint, 'misread', flaw),
    ),
  );
  return [...settings, ...rules];
}
