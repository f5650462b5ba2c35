/**
 * Reasons to doubt a problem, whichever hop found it: a variable that is not filled in, an object that an operator
 * creates, or a label that is set at run time. Variables and label keys are read from the problem's message.
 */

import type { Kind } from '../../cluster/object-kinds';
import { type Place, variableAt } from '../../cluster/place';
import type { Workload } from '../../cluster/workloads';
import { gather, own } from '../../util/collections';
import { isReadByPod, variableIn, variableInField } from '../../util/placeholder';
import { type Outcome, type Problem, SETTLE, suspect, unknown } from '../results/outcome';
import { type ClusterIndex, perIndex, perReach } from '../scrape/cluster-index';
import type { ScrapeContext } from '../scrape/scrape-context';
import { awaitsLabel, policySelectorsOf } from './match/late-labels';
import { objectMadeElsewhere } from './match/made-elsewhere';

/** The same outcome, or `unknown` if the real cluster may not have the problem. */
export function unlessDoubted(scrape: ScrapeContext, outcome: Outcome): Outcome {
  const { problem, at, assumptions, meantFor } = outcome;
  if (!problem || !at || outcome.status === 'pass') return outcome;
  const absent = absentIn(problem);
  const variable = (absent && variableOfAbsent(scrape.index, absent)) ?? variableBehind(scrape, problem, at);
  const doubt = variable
    ? unfilled(variable, problem, at)
    : ((absent && objectMadeElsewhere(scrape.index, absent.namespace, absent.name)) ?? awaitsLabel(scrape, problem));
  return doubt ? { ...doubt, assumptions, meantFor } : outcome;
}

function unfilled(variable: string, problem: Problem, at: Place): Outcome {
  const settle = SETTLE.variables;
  if (variableIn(variable)) return unknown(`the result depends on ${variable}, which is not filled in`, settle);
  // Text such as `$(NAME)` is often left over in rendered manifests, where nothing will fill it in.
  const choices = `replace ${variable} with its value, unless a tool does that before the manifest is applied`;
  return suspect({ ...problem, choices, remedies: [] }, at, settle);
}

/** The parts of the id of the object that a problem says is absent. A variable in the name may hold a slash. */
function absentIn({ absent }: Problem) {
  const [id, kind = '', namespace = '', name = ''] = /^(\w+)\/(?:([^/\s]+)\/)?(.+)/s.exec(absent ?? '') ?? [];
  return id ? { kind, namespace, name } : undefined;
}

/** A variable in the missing object's name, or in the name of an object that may match once it is filled in. */
function variableOfAbsent(index: ClusterIndex, { kind, namespace, name }: NonNullable<ReturnType<typeof absentIn>>) {
  const patterns = [`${kind}/${namespace}/*`, `${kind}/*/${name}`, `${kind}/*/*`];
  return variableInField([namespace, name]) ?? firstOf(variablesOf(index).inIds, patterns);
}

function variableBehind(scrape: ScrapeContext, problem: Problem, at: Place): string | undefined {
  if (isReadByPod(at.path)) return variableInSetting(problem, at);
  return variableAt(at) ?? variableInField(problem.message) ?? variableInSearched(scrape, problem, at);
}

/** A variable in a value that a program refuses. `pods/` handles `${NAME}`, because that may be a shell's. */
function variableInSetting({ rule, message }: Problem, at: Place): string | undefined {
  if (rule.id !== 'process-exits') return undefined;
  const value = /(?: is| refuses) "(.*)"/.exec(message)?.[1] ?? '';
  // A message cuts a value short at its first space.
  const variable = value.includes('{{') ? (variableAt(at) ?? '{{ ... }}') : variableIn(value);
  if (at.path.includes('data')) return variable ?? variableInField(value);
  return variable?.startsWith('$') ? undefined : variable;
}

/**
 * A variable in the kinds of object that the hop searched. The label, policy or right that the hop did not find may be
 * there once that variable is filled in.
 */
function variableInSearched({ index, reach }: ScrapeContext, { rule, message }: Problem, at: Place) {
  const { inLabels, inNamespaceLabels, inRights, inPolicies } = variablesOf(index);
  const labels = message.split(/[\s,;]+/).flatMap((word) => [word, word.replace(/=.*/, '')]);
  if (rule.id.endsWith('-forbidden')) return inRights;
  if (rule.hop === 'match') return variableInField(at.entry.namespace) ?? firstOf(inLabels, labels);
  if (rule.hop === 'select') return firstOf(inNamespaceLabels, labels);
  if (rule.id === 'tls-untrusted')
    return variableOfReach(index, reach, 'paths', () => variableIn(gather(reach.workloads, certificatePathsOf)));
  if (rule.hop !== 'network') return undefined;
  const inSelected = () => variableInField(gather(reach.workloads, (one) => selectedLabelsOf(index, one)));
  return inPolicies ?? variableOfReach(index, reach, 'labels', inSelected) ?? inNamespaceLabels.values().next().value;
}

const variableOfReach = perReach<string | undefined>();

function selectedLabelsOf(index: ClusterIndex, workload: Workload): unknown[] {
  return policySelectorsOf(index, workload).flatMap((selector) => selector.map(({ key }) => own(workload.labels, key)));
}

/** The settings and mounts that decide which certificate a server finds. */
function certificatePathsOf({ containers }: Workload): unknown[] {
  return gather(containers, ({ args = [], volumeMounts = [] }) => [
    ...args.filter((word) => /^-[\w.-]*cert/.test(word)),
    ...volumeMounts.map(({ mountPath }) => mountPath),
  ]);
}

function firstOf(variables: ReadonlyMap<string, string>, keys: readonly string[]): string | undefined {
  return keys.map((key) => variables.get(key)).find(Boolean);
}

/** Maps each key whose value contains a variable to that variable. */
function byKey(pairs: readonly (readonly [key: string, value: unknown])[]): Map<string, string> {
  const variables = pairs.map(([key, value]) => [key, variableInField(value) ?? ''] as const);
  return new Map(variables.filter(([, variable]) => variable));
}

const variablesOf = perIndex(({ cluster, workloads }) => {
  // Objects with invalid names count too, because a variable is filled in before the API server sees the name.
  const entries = [...cluster.entries(), ...cluster.flaws.map(({ entry }) => entry)];
  const ofKinds = (...kinds: Kind[]) => entries.filter(({ kind }) => kinds.includes(kind as Kind));
  const inObjects = (...kinds: Kind[]) => variableInField(ofKinds(...kinds).map(({ id, body }) => [id, body]));
  const issued = cluster.all('Certificate').map(({ namespace, body }) => {
    return { kind: 'Secret', namespace, name: body.spec?.secretName ?? '' };
  });
  const starred = (part: string) => (variableInField(part) ? '*' : part);
  const patternOf = ({ kind, namespace, name }: (typeof issued)[number]) =>
    `${kind}/${starred(namespace)}/${starred(name)}`;
  // An object whose namespace is a variable may end up, with its labels, in the namespace that was searched.
  const labelsOf = (labels: Record<string, string>, place: string) =>
    Object.entries(labels).flatMap(([key, value]) => [[key, value] as const, [`${key}=${value}`, place] as const]);
  return {
    inIds: byKey([...entries, ...issued].map((one) => [patternOf(one), [one.namespace, one.name]])),
    inLabels: byKey(gather([...ofKinds('Service'), ...workloads], (one) => labelsOf(one.labels, one.namespace))),
    inNamespaceLabels: byKey(gather(ofKinds('Namespace'), (one) => labelsOf(one.labels, one.name))),
    inRights: inObjects('Role', 'ClusterRole', 'RoleBinding', 'ClusterRoleBinding'),
    inPolicies: inObjects(
      'NetworkPolicy',
      'CiliumNetworkPolicy',
      'CiliumClusterwideNetworkPolicy',
      'PeerAuthentication',
      'Server',
    ),
  };
});
