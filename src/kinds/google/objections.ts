/** What Google's CRDs and admission policies refuse, and what its operator then cannot turn into a configuration. */

import {
  BASIC_AUTHORIZATION,
  flawAt,
  SHORTEN_TIMEOUT,
  selectorFlaw,
  setTogether,
  valueFlaw,
} from '../../prometheus/flaws';
import { asWritten, fieldName, type LocatedEndpoint, type LocatedJob, portAskedFor } from '../../prometheus/job';
import { type Flaw, flaw, type Objection, objectionsTo } from '../../prometheus/objection';
import { tokenUrlFlaw } from '../../prometheus/operator/rejections';
import { Regex } from '../../prometheus/regex';
import { actionOf, type RelabelRule, regexOf } from '../../prometheus/relabel';
import { emptySeparatorFlaw, regexDefect, rejectedByOperator, ruleFlaw, ruleFlaws } from '../../prometheus/rule-flaws';
import { isLonger, LEGACY_LABEL_NAME, parseDuration } from '../../prometheus/values';
import { gather } from '../../util/collections';
import { type Path, showPath, valueAt } from '../../util/path';
import type { GoogleSpec } from './fields';

const MOST_ENDPOINTS = 10;

export function objectionsToMonitoring(job: LocatedJob, isClusterScoped: boolean): Objection[] {
  // The object is refused if it has more endpoints, so those past the limit need not be compared.
  const ofEndpoints = gather(job.endpoints.slice(0, MOST_ENDPOINTS), (endpoint) => [
    ...objectionsTo(endpoint, 'refused', refusals(job, endpoint, isClusterScoped)),
    ...objectionsTo(endpoint, 'invalid-setting', unloadableSettings(endpoint)),
    ...objectionsTo(endpoint, 'misread', ruleFlaws(endpoint, misreadRule)),
  ]);
  return [...objectionsTo(job, 'refused', flawsOfSpec(asWritten(job.source))), ...ofEndpoints];
}

function* flawsOfSpec({ endpoints = [], selector, targetLabels }: GoogleSpec): Generator<Flaw | undefined> {
  if (endpoints.length > MOST_ENDPOINTS) {
    yield flaw(['endpoints'], `the monitor has more than ${MOST_ENDPOINTS} endpoints`, 'move some to another monitor');
  }
  yield selectorFlaw('selector', selector, 'unknown');
  for (const [i, { from = '', to }] of (targetLabels?.fromPod ?? []).entries()) {
    const [path, fix] = [['targetLabels', 'fromPod', i], 'set "to" to another name, or remove this entry'];
    if (PROTECTED.has(to ?? from)) {
      const text = `a pod's label is copied to ${to ?? from}, which Google sets itself`;
      yield { path, text, fix, cause: to ? 'refused' : 'invalid-setting' };
    } else if (!to && !LEGACY_LABEL_NAME.test(from)) {
      const text = `"${from}" is copied under its own name, which Google's Prometheus may refuse`;
      yield { path, text, fix, cause: 'unknown' };
    }
  }
}

function* refusals(job: LocatedJob, endpoint: LocatedEndpoint, isClusterScoped: boolean): Generator<Flaw> {
  const { at, position, interval, timeout, credentials, secondCredentials, tls, references } = endpoint;
  const port = portAskedFor(endpoint);
  if (!port) yield flaw(['port'], 'port is empty', "give the port's name or number");
  if (job.endpoints.findIndex((other) => portAskedFor(other) === port) < position) {
    yield flaw(['port'], `port ${port} is used twice`, 'move this endpoint to another monitor');
  }
  if (isLonger(timeout, interval)) {
    const text = `timeout ${timeout} is longer than interval ${interval}`;
    yield { path: ['timeout'], text, fix: SHORTEN_TIMEOUT, change: { field: 'timeout', value: `${interval}` } };
  }
  if (secondCredentials) yield setTogether([fieldName(endpoint, 'credentials'), secondCredentials]);
  if (credentials?.type === 'token' && credentials.scheme === 'Basic') yield BASIC_AUTHORIZATION;
  const ofUrl = tokenUrlFlaw(endpoint);
  if (ofUrl) yield { ...ofUrl, cause: 'unknown' };
  if (!tls?.certificate !== !tls?.key) {
    yield flaw(['tls'], 'tls has only one of a client certificate and its key', 'give both, or neither');
  }
  yield* ruleFlaws(endpoint, refusedRule);
  const namespaceAt = (path: Path) => valueAt(job.source.body, [...at, ...path, 'secret', 'namespace']);
  const path = references.find((one) => namespaceAt(one.path) !== undefined)?.path;
  if (path && !isClusterScoped) {
    const fix = "remove the namespace, and keep the Secret in the monitor's namespace";
    yield flaw(path, `${showPath(path)} names a namespace`, fix);
  }
}

function* unloadableSettings(endpoint: LocatedEndpoint): Generator<Flaw | undefined> {
  for (const field of ['interval', 'timeout'] as const) {
    if (!endpoint[field] || parseDuration(endpoint[field]) !== undefined) continue;
    const text = `"${endpoint[field]}" is not a Prometheus duration`;
    yield flawAt(endpoint, field, text, 'use whole numbers with units, such as 1500ms');
  }
  yield valueFlaw(endpoint);
  yield* ruleFlaws(endpoint, unsupportedRule);
}

const RESOURCE_LABELS = ['project_id', 'location', 'cluster', 'namespace', 'instance', '__address__'];
/** The labels that the admission policy protects: manifests/operator.yaml. */
const POLICY_LABELS = [...RESOURCE_LABELS, 'top_level_controller', 'top_level_controller_type'];
/** The labels that the operator protects: pkg/operator/apis/monitoring/v1/pod_config.go. */
const OPERATOR_LABELS = [...RESOURCE_LABELS, 'job'];
const PROTECTED = new Set([...POLICY_LABELS, ...OPERATOR_LABELS]);

/** The admission policy refuses a regex that matches part of a protected name, whatever the action or source labels. */
function refusedRule(rule: RelabelRule, at: Path): Flaw | undefined {
  const { action, regex, targetLabel: target = '' } = rule;
  if (PROTECTED.has(target)) return ruleFlaw(at, `Google sets the label ${target} itself`, 'use another targetLabel');
  if (regex === undefined && action === 'labeldrop')
    return ruleFlaw(at, 'action labeldrop has no regex', 'add a regex');
  const defect = regexDefect(rule);
  if (defect) return ruleFlaw(at, defect, 'correct the regex');
  const label = regex !== undefined && POLICY_LABELS.find((name) => Regex.of(`.*(?:${regex}).*`).test(name));
  const fix = 'leave the regex out if it matches everything, or else narrow it or anchor it with ^ and $';
  return label ? ruleFlaw(at, `regex "${regex}" is found in the name of the protected label ${label}`, fix) : undefined;
}

function unsupportedRule(rule: RelabelRule, at: Path): Flaw | undefined {
  const action = actionOf(rule);
  if (/case$|equal$/.test(action)) return ruleFlaw(at, `Google does not support action ${action}`, 'remove this rule');
  const isDropped = (label: string) => regexOf(rule).test(label) === (action === 'labeldrop');
  const lost = action.startsWith('label') && OPERATOR_LABELS.find(isDropped);
  if (!lost) return rejectedByOperator(rule, at);
  return ruleFlaw(at, `this rule would drop the protected label ${lost}`, 'use labeldrop on other labels only');
}

/** Google's operator leaves an empty value out of the configuration, so the default applies. */
function misreadRule(rule: RelabelRule, at: Path): Flaw | undefined {
  if (rule.replacement !== '' || !rule.sourceLabels?.length) return emptySeparatorFlaw(rule, at, 'Google');
  return ruleFlaw(at, 'Google reads an empty replacement as $1', 'use labeldrop');
}
