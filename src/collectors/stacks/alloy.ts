/** Grafana Alloy: its Helm chart, and how it reads a monitor differently from the operator. */

import { copiedLabelsFlaw, emptySeparatorFlaw, relabelingDefect, ruleFlaws, valueFlaw } from '../../prometheus/flaws';
import {
  type EndpointField,
  fieldName,
  type JobEndpoint,
  type LocatedEndpoint,
  type LocatedJob,
} from '../../prometheus/job';
import { type Flaw, type Objection, objectionsTo, objectionTo, type RuleFlaw } from '../../prometheus/objection';
import { unloadableRule } from '../../prometheus/operator/rejections';
import { DEFAULT_TIMEOUT } from '../../prometheus/operator/settings';
import { actionOf, type RelabelRule, regexOf } from '../../prometheus/relabel';
import { isLonger } from '../../prometheus/values';
import { type Path, startsWith } from '../../util/path';
import { readingMonitors } from '../operated';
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
   * Alloy's ServiceAccount.
   *
   * @default - derived from the release, as the chart does
   */
  readonly serviceAccountName?: string;

  /**
   * The labels that its `prometheus.operator` components select monitors by.
   *
   * @default - it selects every monitor
   */
  readonly monitorLabels?: Record<string, string>;

  /**
   * Whether `allow_arbitrary_file_access` is on, so that it can send its own token.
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
      reads: readingMonitors({ matchLabels: monitorLabels }).reads,
      monitorLabels,
      settings: { interval: '1m', deniesFiles: !allowFileAccess, reader: alloyReader },
      rights: CLUSTER_RIGHTS,
      pods: { labels: { 'app.kubernetes.io/name': 'alloy', 'app.kubernetes.io/instance': release } },
    };
  },
};

/** grafana/alloy, internal/component/prometheus/operator/configgen. */
const alloyReader: JobReader = {
  name: 'Alloy',
  asRead: (job) => ({
    ...job,
    scrapeClass: undefined,
    discovery: { ...job.discovery, role: undefined, isSelectedByApi: undefined },
    endpoints: job.endpoints.map(endpointAsRead),
  }),
  ignores,
  objections: (job) => [...rejections(job), ...misreadings(job)],
  spellOut: (endpoint) => (needsTimeout(endpoint) ? { ...endpoint, timeout: endpoint.interval } : endpoint),
};

const IGNORED: EndpointField[] = [
  'noProxy',
  'proxyFromEnvironment',
  'proxyHeaders',
  'tls.minVersion',
  'tls.maxVersion',
];

function ignores(endpoint: LocatedEndpoint, path: Path): boolean {
  return IGNORED.some((field) => startsWith(path, endpoint.pathOf(field)));
}

function endpointAsRead(endpoint: LocatedEndpoint): LocatedEndpoint {
  const { tls, targetRules, seriesRules, references } = endpoint;
  const withDefaults = (rule: RelabelRule) => ({
    ...rule,
    replacement: rule.replacement || undefined,
    separator: rule.separator || undefined,
  });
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

/** Prometheus lowers its default timeout to a shorter interval. Alloy keeps it, and then refuses the pair. */
function needsTimeout({ interval, timeout }: JobEndpoint): boolean {
  return !timeout && isLonger(DEFAULT_TIMEOUT, interval);
}

function* rejections(job: LocatedJob): Generator<Objection> {
  for (const endpoint of job.endpoints) {
    const flaw = rejectedIn(endpointAsRead(endpoint));
    if (flaw) yield objectionTo(endpoint, 'rejected', flaw);
  }
  const flaw = copiedLabelsFlaw(job, 'legacy-targets');
  if (flaw) yield objectionTo(job, 'rejected', flaw);
}

function rejectedIn(endpoint: LocatedEndpoint): Flaw | undefined {
  if (!needsTimeout(endpoint)) {
    return (
      ruleFlaws(endpoint, relabelingDefect)[0] ?? valueFlaw(endpoint) ?? unloadableRule(endpoint, 'legacy-targets')
    );
  }
  return {
    path: endpoint.pathOf('interval'),
    text: `interval ${endpoint.interval} is shorter than the default timeout of ${DEFAULT_TIMEOUT}`,
    fix: 'set a timeout that is no longer than the interval',
    change: { field: fieldName(endpoint, 'timeout'), value: `${endpoint.interval}` },
  };
}

function* misreadings(job: LocatedJob): Generator<Objection> {
  for (const endpoint of job.endpoints) yield* objectionsTo(endpoint, 'misread', ruleFlaws(endpoint, misreadingOf));
  if (!job.scrapeClass) return;
  const text = `Alloy ignores scrape class "${job.scrapeClass}"`;
  yield objectionTo(job, 'misread', { path: job.pathOf('scrapeClass'), text, fix: 'put its settings in the endpoint' });
}

function misreadingOf(rule: RelabelRule): RuleFlaw | undefined {
  const { sourceLabels = [], regex = '(.*)', replacement } = rule;
  const action = actionOf(rule);
  if (action === 'replace' && replacement === '' && sourceLabels.length && /\((?!\?[:is])/.test(regex || '(')) {
    const fix = 'use labeldrop, or a regex with no capturing group';
    return { text: 'Alloy reads an empty replacement as $1, and so keeps the label', fix };
  }
  const emptySeparator = emptySeparatorFlaw(rule, 'Alloy');
  if (emptySeparator) return emptySeparator;
  const readsSlices = sourceLabels.length > 0 && sourceLabels.every((name) => name.includes('_endpointslice_'));
  if (action === 'keep' && readsSlices && !regexOf(rule).test(sourceLabels.map(() => '').join(';'))) {
    const fix = 'use the __meta_kubernetes_endpoint_ or __meta_kubernetes_service_ labels';
    return { text: 'Alloy discovers through Endpoints, so no target has these EndpointSlice labels', fix };
  }
  return undefined;
}
