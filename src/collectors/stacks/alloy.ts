/** Grafana Alloy: its Helm chart, and how it reads a monitor differently from the operator. */

import { copiedLabelsFlaw, flawAt, longTimeout, valueFlaw } from '../../prometheus/flaws';
import {
  asWritten,
  fieldName,
  isListed,
  type JobEndpoint,
  type LocatedEndpoint,
  type LocatedJob,
} from '../../prometheus/job';
import { objectionsToLoss } from '../../prometheus/lost-settings';
import { type Flaw, flaw, objectionsTo, objectionsToEndpoints } from '../../prometheus/objection';
import { preferringTokenFile } from '../../prometheus/operator/file-first';
import { rejectionsOf, unloadableRule } from '../../prometheus/operator/rejections';
import { actionOf, type RelabelRule, regexOf } from '../../prometheus/relabel';
import { emptySeparatorFlaw, rejectedByOperator, ruleFlaw, ruleFlaws } from '../../prometheus/rule-flaws';
import { DEFAULT_TIMEOUT, isLonger } from '../../prometheus/values';
import { type Path, startsWith } from '../../util/path';
import { readingIfTurnedOn } from '../operated';
import { helmFullName, type Preset } from '../preset';
import { CLUSTER_RIGHTS, type JobReader } from '../profile';

/** Options for `Collector.alloy`. */
export interface AlloyOptions {
  /** The namespace of the Helm release. */
  readonly namespace: string;

  /**
   * The name of the Helm release.
   *
   * @default 'alloy'
   */
  readonly release?: string;

  /**
   * The name of Alloy's ServiceAccount, if the chart's values override it.
   *
   * @default - derived from the release, as the chart does
   */
  readonly serviceAccountName?: string;

  /**
   * The labels by which Alloy's `prometheus.operator` components select monitors.
   *
   * @default - Alloy selects every monitor
   */
  readonly monitorLabels?: Record<string, string>;

  /**
   * Whether a monitor may name a file in Alloy's pod, such as Alloy's own token.
   *
   * Pass true if `allow_arbitrary_file_access` is on, or if Alloy is older than 1.19.
   *
   * @default false
   */
  readonly allowFileAccess?: boolean;
}

/** grafana/alloy, operations/helm/charts/alloy. */
export const alloy: Preset = {
  name: 'alloy',
  required: ['namespace'],
  optional: ['release', 'serviceAccountName', 'monitorLabels', 'allowFileAccess'],
  build({ namespace = '', release = 'alloy', serviceAccountName, monitorLabels = {}, allowFileAccess }) {
    const name = helmFullName(release, 'alloy', 63);
    return {
      kind: 'Alloy',
      name,
      account: { namespace, name: serviceAccountName ?? name },
      reads: readingIfTurnedOn(monitorLabels, {
        probe: 'the component prometheus.operator.probes',
        scrapeConfig: 'the component prometheus.operator.scrapeconfigs, and the flag --stability.level=experimental',
      }),
      settings: { interval: '1m', deniesFiles: !allowFileAccess, reader: alloyReader },
      rights: CLUSTER_RIGHTS,
      pods: { labels: { 'app.kubernetes.io/name': 'alloy', 'app.kubernetes.io/instance': release } },
    };
  },
};

/** grafana/alloy, internal/component/prometheus/operator/configgen. */
const alloyReader: JobReader = {
  poolsEachGroup: true,
  asRead(written) {
    const job = withoutUnread(written);
    return {
      ...job,
      scrapeClass: undefined,
      discovery: { ...job.discovery, role: undefined, isSelectedByApi: undefined },
      endpoints: job.endpoints.map((endpoint) => endpointAsRead(preferringTokenFile(endpoint, job.source))),
    };
  },
  objections: (job, settings) => [
    ...objectionsToEndpoints(job, 'rejected', (endpoint) => [rejectedIn(endpointAsRead(endpoint))]),
    ...objectionsTo(job, 'rejected', [copiedLabelsFlaw(job, 'legacy-targets')]),
    ...objectionsToEndpoints(job, 'misread', (endpoint) => ruleFlaws(endpoint, misreadRule)),
    ...objectionsTo(job, 'misread', [ignoredClass(job)]),
    ...objectionsToLoss(job, withoutUnread(job), (field) => `Alloy ignores ${field} in this kind of object`),
    ...objectionsToEndpoints(job, 'unknown', (one) => [longTimeout(one, settings), ...leftUnchecked(job, one)]),
  ],
  spellOut: (endpoint) => (needsTimeout(endpoint) ? { ...endpoint, timeout: endpoint.interval } : endpoint),
};

/** Alloy reads fewer settings of a Probe or ScrapeConfig than of a monitor. */
function withoutUnread<Job extends LocatedJob>(job: Job): Job {
  const { via } = job.discovery;
  if (!isListed(via)) return job;
  const endpoints = job.endpoints.map((endpoint) => {
    const common = { ...endpoint, enableHttp2: undefined, followRedirects: undefined };
    if (via === 'probes') return { ...common, params: undefined };
    const credentials = endpoint.credentials?.type === 'oauth2' ? undefined : endpoint.credentials;
    const references = endpoint.references.filter(({ path }) => path[0] !== 'oauth2');
    return { ...common, credentials, references, proxyUrl: undefined };
  });
  return { ...job, jobName: via === 'probes' ? job.jobName : undefined, endpoints };
}

const IGNORED = ['noProxy', 'proxyFromEnvironment', 'proxyHeaders', 'tls.minVersion', 'tls.maxVersion'] as const;

function ignores(endpoint: LocatedEndpoint, path: Path): boolean {
  return IGNORED.some((field) => startsWith(path, endpoint.pathOf(field)));
}

function endpointAsRead(endpoint: LocatedEndpoint): LocatedEndpoint {
  const { tls, targetRules, seriesRules, references } = endpoint;
  return {
    ...endpoint,
    noProxy: undefined,
    proxyFromEnvironment: undefined,
    tls: tls && { ...tls, minVersion: undefined, maxVersion: undefined },
    targetRules: targetRules?.map(withDefaults),
    seriesRules: seriesRules?.map(withDefaults),
    references: references.filter(({ path }) => !ignores(endpoint, path)),
  };
}

function withDefaults(rule: RelabelRule): RelabelRule {
  return { ...rule, replacement: rule.replacement || undefined, separator: rule.separator || undefined };
}

/** Prometheus lowers its default timeout to a shorter interval. Alloy does not, and then rejects the monitor. */
function needsTimeout({ interval, timeout }: JobEndpoint): boolean {
  return !timeout && isLonger(DEFAULT_TIMEOUT, interval);
}

function rejectedIn(endpoint: LocatedEndpoint): Flaw | undefined {
  if (needsTimeout(endpoint)) {
    const text = `${endpoint.interval} is shorter than the default timeout of ${DEFAULT_TIMEOUT}`;
    const change = { field: fieldName(endpoint, 'timeout'), value: `${endpoint.interval}` };
    return { ...flawAt(endpoint, 'interval', text, 'set a timeout that is no longer than the interval'), change };
  }
  const found =
    ruleFlaws(endpoint, rejectedByOperator)[0] ?? valueFlaw(endpoint) ?? unloadableRule(endpoint, 'legacy-targets');
  // Alloy drops only this monitor, even for a flaw that would stop the operator.
  return found && { ...found, cause: 'rejected' };
}

function ignoredClass({ scrapeClass, pathOf }: LocatedJob): Flaw | undefined {
  if (!scrapeClass) return undefined;
  const text = `Alloy ignores scrape class "${scrapeClass}"`;
  return flaw(pathOf('scrapeClass'), text, "copy the class's settings into the endpoint");
}

/** The settings that the operator would reject, and that Alloy passes to its HTTP client unchecked. */
function leftUnchecked({ source, discovery }: LocatedJob, endpoint: LocatedEndpoint): Flaw[] {
  return [...rejectionsOf(asWritten(source, endpoint.at), discovery.via)]
    .filter(({ cause, path }) => cause !== 'version-dependent' && !ignores(endpoint, path))
    .map(({ path, text, fix }) => flaw(path, `${text}, which Alloy passes to its HTTP client unchecked`, fix));
}

function misreadRule(rule: RelabelRule, at: Path): Flaw | undefined {
  const { sourceLabels = [], regex = '(.*)', replacement } = rule;
  const action = actionOf(rule);
  if (action === 'replace' && replacement === '' && sourceLabels.length && /\((?!\?[:is])/.test(regex || '(')) {
    const fix = 'use labeldrop, or a regex with no capturing group';
    return ruleFlaw(at, 'Alloy reads an empty replacement as $1, and so keeps the label', fix);
  }
  const emptySeparator = emptySeparatorFlaw(rule, at, 'Alloy');
  if (emptySeparator) return emptySeparator;
  const readsSlices = sourceLabels.length > 0 && sourceLabels.every((name) => name.includes('_endpointslice_'));
  if (action !== 'keep' || !readsSlices || regexOf(rule).test(sourceLabels.map(() => '').join(';'))) return undefined;
  const fix = 'use the __meta_kubernetes_endpoint_ or __meta_kubernetes_service_ labels';
  return ruleFlaw(at, 'Alloy discovers through Endpoints, so no target has these EndpointSlice labels', fix);
}
