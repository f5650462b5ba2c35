import { requirementsOf, selectorDefect } from '../../kube/selector';
import { type RuleFault, relabelingDefect, ruleFlaws, valueFlaw } from '../../prometheus/flaws';
import { fieldName, type LocatedEndpoint, type LocatedJob, portAskedFor } from '../../prometheus/job';
import { type Flaw, type Objection, objectionTo } from '../../prometheus/objection';
import { Regex } from '../../prometheus/regex';
import { actionOf, type RelabelRule, regexOf } from '../../prometheus/relabel';
import { LEGACY_LABEL_NAME, parseDuration } from '../../prometheus/values';
import { gather } from '../../util/collections';
import { showPath, valueAt } from '../../util/path';
import { specOf } from './fields';

/** What Google's CRDs and admission policies refuse, and what its operator then cannot turn into a configuration. */

const MOST_ENDPOINTS = 10;
const OWN_SCRAPE = 'move that endpoint to a monitor of its own';

export function objectionsToMonitoring(job: LocatedJob, isClusterScoped: boolean): Objection[] {
  // Past the limit, the rest is of no account and need not be compared.
  const endpoints = job.endpoints.slice(0, MOST_ENDPOINTS);
  return [
    ...ofWholeJob(job),
    ...gather(endpoints, (endpoint) => [
      ...[...refusals(job, endpoint, isClusterScoped)].map((flaw) => objectionTo(endpoint, 'refused', flaw)),
      ...[...unloadable(endpoint)].map((flaw) => objectionTo(endpoint, 'invalid-setting', flaw)),
      ...ruleFlaws(endpoint, misreadRule).map((flaw) => objectionTo(endpoint, 'misread', flaw)),
    ]),
  ];
}

function* ofWholeJob(job: LocatedJob): Generator<Objection> {
  if (job.endpoints.length > MOST_ENDPOINTS) {
    const text = `it has more than ${MOST_ENDPOINTS} endpoints`;
    yield objectionTo(job, 'refused', { path: ['endpoints'], text, fix: 'move some to a monitor of their own' });
  }
  const defect = selectorDefect(requirementsOf(job.discovery.selector));
  if (defect) {
    const flaw = { path: ['selector'], text: `the selector is not valid: ${defect}`, fix: 'correct the selector' };
    yield objectionTo(job, 'unknown', flaw);
  }
  for (const [i, { from = '', to }] of (specOf(job.source).targetLabels?.fromPod ?? []).entries()) {
    const flaw = (text: string) => ({
      path: ['targetLabels', 'fromPod', i],
      text,
      fix: 'copy it under another name, or not at all',
    });
    if (isProtected(to ?? from)) {
      yield objectionTo(
        job,
        to ? 'refused' : 'invalid-setting',
        flaw(`a pod's label is copied to ${to ?? from}, which Google sets itself`),
      );
    } else if (!to && !LEGACY_LABEL_NAME.test(from)) {
      yield objectionTo(
        job,
        'unknown',
        flaw(`"${from}" is copied under its own name, which Google's Prometheus may refuse`),
      );
    }
  }
}

function* refusals(job: LocatedJob, endpoint: LocatedEndpoint, isClusterScoped: boolean): Generator<Flaw> {
  const { position, interval, timeout, references } = endpoint;
  const port = portAskedFor(endpoint);
  if (!port) yield { path: ['port'], text: 'port is empty', fix: "give the port's name or number" };
  if (job.endpoints.findIndex((other) => portAskedFor(other) === port) < position) {
    yield { path: ['port'], text: `port ${port} is used twice`, fix: OWN_SCRAPE };
  }
  if ((parseDuration(timeout) ?? 0) > (parseDuration(interval) ?? Infinity)) {
    yield {
      path: ['timeout'],
      text: `timeout ${timeout} is longer than interval ${interval}`,
      fix: 'lower the timeout or raise the interval',
      change: { field: 'timeout', value: `${interval}` },
    };
  }
  yield* connectionRefusals(endpoint);
  yield* ruleFlaws(endpoint, refusedRule);
  const given = specOf(job.source).endpoints?.[position];
  const placed = references.find(({ path }) => valueAt(given, [...path, 'secret', 'namespace']) !== undefined);
  if (placed && !isClusterScoped) {
    yield {
      path: placed.path,
      text: `${showPath(placed.path)} names a namespace`,
      fix: 'remove it, and keep the Secret beside the monitor',
    };
  }
}

function* connectionRefusals(endpoint: LocatedEndpoint): Generator<Flaw> {
  const { credentials, rivalCredentials: rival, tls } = endpoint;
  if (rival)
    yield {
      path: [rival],
      text: `${fieldName(endpoint, 'credentials')} and ${rival} are set together`,
      fix: 'keep one of them',
    };
  if (credentials?.type === 'token' && credentials.scheme === 'Basic') {
    yield { path: ['authorization', 'type'], text: 'authorization.type is Basic', fix: 'use basicAuth' };
  }
  if (!tls?.certificate !== !tls?.key) {
    yield { path: ['tls'], text: 'tls has only one of a client certificate and its key', fix: 'give both, or neither' };
  }
}

function* unloadable(endpoint: LocatedEndpoint): Generator<Flaw> {
  for (const field of ['interval', 'timeout'] as const) {
    if (!endpoint[field] || parseDuration(endpoint[field]) !== undefined) continue;
    yield {
      path: [field],
      text: `${field} "${endpoint[field]}" is no duration to Prometheus`,
      fix: 'use whole numbers with units, such as 1500ms',
    };
  }
  const flaw = valueFlaw(endpoint);
  if (flaw) yield flaw;
  yield* ruleFlaws(endpoint, unloadableRule);
}

/** Google's limits on metric relabeling: manifests/operator.yaml, and pkg/operator/apis/monitoring/v1/pod_config.go. */

const OF_RESOURCE = ['project_id', 'location', 'cluster', 'namespace', 'instance', '__address__'];
/** What the admission policy guards, and what the operator does. */
const GUARDED = [...OF_RESOURCE, 'top_level_controller', 'top_level_controller_type'];
const KEPT = [...OF_RESOURCE, 'job'];

export function isProtected(label: string): boolean {
  return GUARDED.includes(label) || KEPT.includes(label);
}

/** The policy searches each name for the regex, whatever the action and whichever labels the rule reads. */
export function refusedRule({ action, regex, targetLabel = '' }: RelabelRule): RuleFault | undefined {
  if (isProtected(targetLabel))
    return { text: `Google sets the label ${targetLabel} itself`, fix: 'write another label' };
  if (regex === undefined)
    return action === 'labeldrop' ? { text: 'action labeldrop has no regex', fix: 'give it one' } : undefined;
  const { error } = Regex.of(regex);
  if (error) return { text: `regex "${regex}" is not valid RE2 (${error})`, fix: 'correct it' };
  const label = GUARDED.find((name) => Regex.of(`.*(?:${regex}).*`).test(name));
  if (!label) return undefined;
  return {
    text: `regex "${regex}" is found in the name of the protected label ${label}`,
    fix: 'leave the regex out if it matches everything, or else narrow it or anchor it with ^ and $',
  };
}

export function unloadableRule(rule: RelabelRule): RuleFault | undefined {
  const action = actionOf(rule);
  if (/case$|equal$/.test(action)) return { text: `Google has no action ${action}`, fix: 'remove this rule' };
  const isDropped = (label: string) => regexOf(rule).test(label) === (action === 'labeldrop');
  const lost = action.startsWith('label') && KEPT.find(isDropped);
  if (lost)
    return { text: `it would drop the protected label ${lost}`, fix: 'use labeldrop, with the names of other labels' };
  return relabelingDefect(rule);
}

/** An empty value is left out of the configuration, so the default applies. */
export function misreadRule({ replacement, separator, sourceLabels = [] }: RelabelRule): RuleFault | undefined {
  if (replacement === '' && sourceLabels.length)
    return { text: 'Google reads an empty replacement as $1', fix: 'use labeldrop' };
  if (separator !== '' || sourceLabels.length < 2) return undefined;
  return { text: 'Google reads an empty separator as ";"', fix: 'remove separator, and allow for ";" in the regex' };
}
