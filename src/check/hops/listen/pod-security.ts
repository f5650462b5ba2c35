/** Whether a Namespace's Pod Security level admits a workload's pods. No object shows the API server's exemptions. */

import { type Entry, givenObject } from '../../../cluster/entry';
import { place } from '../../../cluster/place';
import type { Workload } from '../../../cluster/workloads';
import { annotationViolations, LEVELS, type Violation, violationsOf } from '../../../kube/pod-security';
import { ENFORCED_LEVEL } from '../../../kube/well-known';
import { append, cached, own, unique } from '../../../util/collections';
import { showPath, valueAt } from '../../../util/path';
import { variableIn } from '../../../util/placeholder';
import { fail, type Outcome, PASS, SETTLE, suspect } from '../../results/outcome';
import { type ClusterIndex, perIndex } from '../../scrape/cluster-index';
import { RULES } from './rules';

const VERSION = `${ENFORCED_LEVEL}-version`;

/** An entry does not keep the fields that Pod Security checks, so each workload is parsed again, and only once. */
const outcomesOf = perIndex(() => new Map<Entry, Outcome>());

export function meetsPodSecurity(index: ClusterIndex, workload: Workload): Outcome {
  const namespace = index.cluster.get('Namespace', '', workload.namespace);
  if (!namespace || !Object.hasOwn(namespace.labels, ENFORCED_LEVEL)) return PASS;
  return cached(outcomesOf(index), workload.entry, () => judge(index, namespace, workload));
}

function judge(index: ClusterIndex, namespace: Entry, { entry, specPath, annotations }: Workload): Outcome {
  const { [ENFORCED_LEVEL]: level = '', [VERSION]: version = 'latest' } = namespace.labels;
  const controls = own(LEVELS, level);
  if (!controls) return refusedLabel(namespace, ENFORCED_LEVEL, 'privileged, baseline or restricted');
  if (!/^(latest|v1\.(0|[1-9]\d*))$/.test(version))
    return refusedLabel(namespace, VERSION, 'latest, or a version such as v1.34');
  if (!controls.length) return PASS;
  const spec = valueAt(givenObject(entry), specPath);
  const minor = version === 'latest' ? Infinity : Number(version.slice('v1.'.length));
  const violations = [...violationsOf(spec, controls, minor), ...annotationViolations(annotations)];
  const isFilledIn = !variableIn(valueAt(spec, ['securityContext']));
  const sure = violations.filter(
    ({ value, dependsOnRelease }) => isFilledIn && !dependsOnRelease && !variableIn(value),
  );
  const [first] = sure.length ? sure : violations;
  if (!first) return PASS;

  const message = `${namespace.id} enforces the Pod Security level ${level}, which refuses the pod: ${showViolations(spec, violations)}`;
  const fix = 'correct those fields, or run the pod in a namespace with a lower level';
  const problem = RULES['pod-security'](message, fix);
  const at = { entry, path: [...specPath, ...first.owner, ...first.path], isAsGiven: true };
  // A mutating webhook may correct the pod before the level is enforced, and a partial input may leave the webhook out.
  if (!index.cluster.isComplete) return suspect(problem, at, SETTLE.complete);
  return sure.length && !hasPodWebhook(index) ? fail(problem, at) : suspect(problem, at);
}

function refusedLabel(namespace: Entry, key: string, allowed: string): Outcome {
  const message = `label ${key} is "${namespace.labels[key]}", so the API server refuses the Namespace`;
  const problem = RULES['pod-security'](message, `set the label to ${allowed}`);
  return fail(problem, place(namespace, 'metadata', 'labels', key));
}

const hasPodWebhook = perIndex(({ cluster }) =>
  cluster
    .all('MutatingWebhookConfiguration')
    .flatMap(({ body }) => body.webhooks ?? [])
    .flatMap(({ rules = [] }) => rules)
    .some(({ resources }) => resources?.some((resource) => /^(pods|\*|\*\/\*)$/.test(resource))),
);

function showViolations(spec: unknown, violations: readonly Violation[]): string {
  const byOwner = new Map<string, string[]>();
  for (const { owner, path, demand } of violations) {
    const where = owner.length ? `container ${valueAt(spec, [...owner, 'name']) ?? showPath(owner)}` : 'the pod';
    append(byOwner, where, `${showPath(path)} ${demand}`);
  }
  return [...byOwner].map(([where, demands]) => `in ${where}, ${unique(demands).join(', ')}`).join('; ');
}
