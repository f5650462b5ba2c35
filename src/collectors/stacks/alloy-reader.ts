/** Where Alloy reads a monitor otherwise than the operator does: internal/component/prometheus/operator/configgen. */

import { parseDuration } from '../../prometheus/duration';
import type { JobEndpoint } from '../../prometheus/job';
import { copiedLabelsFlaw, ruleFlaws, valueFlaw } from '../../prometheus/load-flaws';
import type { EndpointField, LocatedEndpoint, LocatedJob } from '../../prometheus/located-job';
import { fieldName } from '../../prometheus/located-job';
import type { Flaw, Objection } from '../../prometheus/objection';
import { objectionTo } from '../../prometheus/objection';
import { ruleFailure } from '../../prometheus/operator/load-failures';
import { DEFAULT_TIMEOUT } from '../../prometheus/operator/shapes';
import type { RelabelRule } from '../../prometheus/relabel';
import { actionOf, regexOf } from '../../prometheus/relabel';
import type { RuleFault } from '../../prometheus/relabel-defects';
import { relabelingDefect } from '../../prometheus/relabel-defects';
import type { Path } from '../../util/path';
import { startsWith } from '../../util/path';
import type { JobReader } from '../settings';

const IGNORED: EndpointField[] = [
  'noProxy',
  'proxyFromEnvironment',
  'proxyHeaders',
  'tls.minVersion',
  'tls.maxVersion',
];

export const alloyReader: JobReader = {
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
  return !timeout && (parseDuration(interval) ?? Infinity) < (parseDuration(DEFAULT_TIMEOUT) as number);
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
    return ruleFlaws(endpoint, relabelingDefect)[0] ?? valueFlaw(endpoint) ?? ruleFailure(endpoint, 'legacy-targets');
  }
  return {
    path: endpoint.pathOf('interval'),
    text: `interval ${endpoint.interval} is shorter than the default timeout of ${DEFAULT_TIMEOUT}`,
    fix: 'set a timeout that is no longer than the interval',
    change: { field: fieldName(endpoint, 'timeout'), value: `${endpoint.interval}` },
  };
}

function* misreadings(job: LocatedJob): Generator<Objection> {
  for (const endpoint of job.endpoints) {
    for (const flaw of ruleFlaws(endpoint, misreadingOf)) yield objectionTo(endpoint, 'misread', flaw);
  }
  if (!job.scrapeClass) return;
  const text = `Alloy ignores scrape class "${job.scrapeClass}"`;
  yield objectionTo(job, 'misread', { path: job.pathOf('scrapeClass'), text, fix: 'put its settings in the endpoint' });
}

function misreadingOf(rule: RelabelRule): RuleFault | undefined {
  const { sourceLabels = [], regex = '(.*)', replacement, separator } = rule;
  const action = actionOf(rule);
  if (action === 'replace' && replacement === '' && sourceLabels.length && /\((?!\?[:is])/.test(regex || '(')) {
    const fix = 'use labeldrop, or a regex with no capturing group';
    return { text: 'Alloy reads an empty replacement as $1, and so keeps the label', fix };
  }
  if (separator === '' && sourceLabels.length > 1) {
    return { text: 'Alloy reads an empty separator as ";"', fix: 'remove separator, and allow for ";" in the regex' };
  }
  const readsSlices = sourceLabels.length > 0 && sourceLabels.every((name) => name.includes('_endpointslice_'));
  if (action === 'keep' && readsSlices && !regexOf(rule).test(sourceLabels.map(() => '').join(';'))) {
    const fix = 'use the __meta_kubernetes_endpoint_ or __meta_kubernetes_service_ labels';
    return { text: 'Alloy discovers through Endpoints, so no target has these EndpointSlice labels', fix };
  }
  return undefined;
}
