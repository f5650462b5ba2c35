/** What Google's CRDs and admission policies refuse, and what its operator then cannot turn into a configuration. */

import { requirementsOf, selectorDefect } from '../../kube/selector';
import {
  BASIC_AUTHORIZATION,
  emptySeparatorFlaw,
  flawAt,
  regexDefect,
  relabelingDefect,
  ruleFlaws,
  SHORTEN_TIMEOUT,
  setTogether,
  valueFlaw,
} from '../../prometheus/flaws';
import { fieldName, type LocatedEndpoint, type LocatedJob, portAskedFor } from '../../prometheus/job';
import { type Flaw, flaw, type Objection, objectionsTo, objectionTo, type RuleFlaw } from '../../prometheus/objection';
import { Regex } from '../../prometheus/regex';
import { actionOf, type RelabelRule, regexOf } from '../../prometheus/relabel';
import { isLonger, LEGACY_LABEL_NAME, parseDuration } from '../../prometheus/values';
import { gather } from '../../util/collections';
import { showPath, valueAt } from '../../util/path';
import { specOf } from './fields';

const MOST_ENDPOINTS = 10;

export function objectionsToMonitoring(job: LocatedJob, isClusterScoped: boolean): Objection[] {
  // The object is refused if it has more endpoints, so those past the limit need not be compared.
  const endpoints = job.endpoints.slice(0, MOST_ENDPOINTS);
  return [
    ...objectionsToSpec(job),
    ...gather(endpoints, (endpoint) => [
      ...objectionsTo(endpoint, 'refused', refusals(job, endpoint, isClusterScoped)),
      ...objectionsTo(endpoint, 'invalid-setting', unloadableSettings(endpoint)),
      ...objectionsTo(endpoint, 'misread', ruleFlaws(endpoint, misreadRule)),
    ]),
  ];
}

function* objectionsToSpec(job: LocatedJob): Generator<Objection> {
  if (job.endpoints.length > MOST_ENDPOINTS) {
    const text = `it has more than ${MOST_ENDPOINTS} endpoints`;
    yield objectionTo(job, 'refused', flaw(['endpoints'], text, 'move some to a monitor of their own'));
  }
  const defect = selectorDefect(requirementsOf(job.discovery.selector));
  if (defect) {
    const text = `the selector is not valid: ${defect}`;
    yield objectionTo(job, 'unknown', flaw(['selector'], text, 'correct the selector'));
  }
  for (const [i, { from = '', to }] of (specOf(job.source).targetLabels?.fromPod ?? []).entries()) {
    const [path, fix] = [['targetLabels', 'fromPod', i], 'copy it under another name, or not at all'];
    if (isProtected(to ?? from)) {
      const text = `a pod's label is copied to ${to ?? from}, which Google sets itself`;
      yield objectionTo(job, to ? 'refused' : 'invalid-setting', flaw(path, text, fix));
    } else if (!to && !LEGACY_LABEL_NAME.test(from)) {
      const text = `"${from}" is copied under its own name, which Google's Prometheus may refuse`;
      yield objectionTo(job, 'unknown', flaw(path, text, fix));
    }
  }
}

function* refusals(job: LocatedJob, endpoint: LocatedEndpoint, isClusterScoped: boolean): Generator<Flaw> {
  const { position, interval, timeout, references } = endpoint;
  const port = portAskedFor(endpoint);
  if (!port) yield flaw(['port'], 'port is empty', "give the port's name or number");
  if (job.endpoints.findIndex((other) => portAskedFor(other) === port) < position) {
    yield flaw(['port'], `port ${port} is used twice`, 'move that endpoint to a monitor of its own');
  }
  if (isLonger(timeout, interval)) {
    const text = `timeout ${timeout} is longer than interval ${interval}`;
    yield { ...flaw(['timeout'], text, SHORTEN_TIMEOUT), change: { field: 'timeout', value: `${interval}` } };
  }
  yield* connectionRefusals(endpoint);
  yield* ruleFlaws(endpoint, refusedRule);
  const given = specOf(job.source).endpoints?.[position];
  const { path } = references.find((one) => valueAt(given, [...one.path, 'secret', 'namespace']) !== undefined) ?? {};
  if (path && !isClusterScoped) {
    yield flaw(path, `${showPath(path)} names a namespace`, 'remove it, and keep the Secret beside the monitor');
  }
}

function* connectionRefusals(endpoint: LocatedEndpoint): Generator<Flaw> {
  const { credentials, secondCredentials, tls } = endpoint;
  if (secondCredentials) yield setTogether([fieldName(endpoint, 'credentials'), secondCredentials]);
  if (credentials?.type === 'token' && credentials.scheme === 'Basic') yield BASIC_AUTHORIZATION;
  if (!tls?.certificate !== !tls?.key) {
    yield flaw(['tls'], 'tls has only one of a client certificate and its key', 'give both, or neither');
  }
}

function* unloadableSettings(endpoint: LocatedEndpoint): Generator<Flaw> {
  for (const field of ['interval', 'timeout'] as const) {
    if (!endpoint[field] || parseDuration(endpoint[field]) !== undefined) continue;
    const text = `"${endpoint[field]}" is no duration to Prometheus`;
    yield flawAt(endpoint, field, text, 'use whole numbers with units, such as 1500ms');
  }
  const ofValue = valueFlaw(endpoint);
  if (ofValue) yield ofValue;
  yield* ruleFlaws(endpoint, unsupportedRule);
}

const RESOURCE_LABELS = ['project_id', 'location', 'cluster', 'namespace', 'instance', '__address__'];
/** The labels that the admission policy protects: manifests/operator.yaml. */
const POLICY_LABELS = [...RESOURCE_LABELS, 'top_level_controller', 'top_level_controller_type'];
/** The labels that the operator protects: pkg/operator/apis/monitoring/v1/pod_config.go. */
const OPERATOR_LABELS = [...RESOURCE_LABELS, 'job'];

function isProtected(label: string): boolean {
  return POLICY_LABELS.includes(label) || OPERATOR_LABELS.includes(label);
}

/** The policy searches each protected name for the regex, whatever the action and whichever labels the rule reads. */
function refusedRule(rule: RelabelRule): RuleFlaw | undefined {
  const { action, regex, targetLabel = '' } = rule;
  if (isProtected(targetLabel))
    return { text: `Google sets the label ${targetLabel} itself`, fix: 'write another label' };
  if (regex === undefined)
    return action === 'labeldrop' ? { text: 'action labeldrop has no regex', fix: 'give it one' } : undefined;
  const defect = regexDefect(rule);
  if (defect) return { text: defect, fix: 'correct it' };
  const label = POLICY_LABELS.find((name) => Regex.of(`.*(?:${regex}).*`).test(name));
  if (!label) return undefined;
  return {
    text: `regex "${regex}" is found in the name of the protected label ${label}`,
    fix: 'leave the regex out if it matches everything, or else narrow it or anchor it with ^ and $',
  };
}

function unsupportedRule(rule: RelabelRule): RuleFlaw | undefined {
  const action = actionOf(rule);
  if (/case$|equal$/.test(action)) return { text: `Google has no action ${action}`, fix: 'remove this rule' };
  const isDropped = (label: string) => regexOf(rule).test(label) === (action === 'labeldrop');
  const lost = action.startsWith('label') && OPERATOR_LABELS.find(isDropped);
  if (!lost) return relabelingDefect(rule);
  return { text: `it would drop the protected label ${lost}`, fix: 'use labeldrop, with the names of other labels' };
}

/** Google's operator leaves an empty value out of the configuration, so the default applies. */
function misreadRule(rule: RelabelRule): RuleFlaw | undefined {
  if (rule.replacement !== '' || !rule.sourceLabels?.length) return emptySeparatorFlaw(rule, 'Google');
  return { text: 'Google reads an empty replacement as $1', fix: 'use labeldrop' };
}
