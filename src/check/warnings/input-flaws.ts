/** Warns of objects that are refused, given twice or ambiguous, and of annotations that cannot be read. */

import type { IgnoredAnnotation, InputFlaw } from '../../cluster/entry';
import { place, variableAt } from '../../cluster/place';
import { cached, gather } from '../../util/collections';
import { showPath } from '../../util/path';
import { type Followed, inDoubt } from '../hops/follow';
import { refusalOf } from '../hops/match/match';
import { rule, suspect, type Warning } from '../results/outcome';
import { type ClusterIndex, perIndex } from '../scrape/cluster-index';

export const conflictingObjects = rule(
  'conflicting-objects',
  undefined,
  'An object is given twice with different contents. The last one counts, as it does on apply.',
  (v: { other?: string }) => [
    `this object is also given${v.other ? ` in ${v.other}` : ''} with other contents, and this one replaces that`,
    'remove or rename one of them',
  ],
);

export const invalidAnnotation = rule(
  'invalid-annotation',
  undefined,
  'An annotation of this tool cannot be read, and is ignored.',
  (v: { key: string; text: string }) => [`annotation ${v.key} is ignored: ${v.text}`, 'correct or remove it'],
);

export function inputFlaws({ cluster, containers, statements, collectors }: ClusterIndex): Warning[] {
  const flaws = [...cluster.flaws, ...containers.warnings, ...statements.warnings, ...collectors.ignoredAnnotations];
  return flaws.flatMap((flaw) => warningOf(flaw) ?? []);
}

function warningOf(flaw: InputFlaw): Warning | undefined {
  if (flaw.kind === 'ignored-annotation') return annotationWarning(flaw);
  if (flaw.kind === 'conflict') {
    const { construct, file } = flaw.earlier.origin;
    return { problem: conflictingObjects({ other: construct ?? file }), at: place(flaw.entry) };
  }
  const refusal = refusalOf(flaw.entry, flaw.defect);
  // A field that holds a variable may be valid once that is filled in.
  return variableAt(refusal.at) ? undefined : refusal;
}

export function annotationWarning({ entry, key, text }: IgnoredAnnotation): Warning {
  return { problem: invalidAnnotation({ key, text }), at: place(entry, 'metadata', 'annotations', key) };
}

export const ambiguousField = rule(
  'ambiguous-field',
  undefined,
  'A YAML merge key gives kubectl and Kustomize different objects. The scrapes that may depend on it are `unknown`.',
  (v: { field: string }) => [
    `${v.field} is set before a merge key that sets it too; kubectl takes the merged value, and Kustomize the other`,
    'move << to the top of its map',
  ],
);

/** Warns of the objects that kubectl and Kustomize read in different ways. */
export const ambiguitiesOf = perIndex(({ cluster }): Warning[] =>
  gather(cluster.entries(), (entry) => {
    const path = entry.origin.ambiguousField;
    return path && [{ problem: ambiguousField({ field: showPath(path) }), at: place(entry, ...path) }];
  }),
);

const firstAmbiguityByNamespace = perIndex((index) => {
  const byNamespace = new Map<string, Warning>();
  for (const warning of ambiguitiesOf(index)) cached(byNamespace, warning.at.entry.namespace, () => warning);
  return byNamespace;
});

/** The scrape, made `unknown` if an ambiguous object has no namespace, or has one that the scrape depends on. */
export function unlessAmbiguous(followed: Followed): Followed {
  const { index, job, collector, reach } = followed.scrape;
  // An object that a trial has changed has lost its origin, and is still ambiguous.
  const byNamespace = firstAmbiguityByNamespace(index.earlier ?? index);
  if (!byNamespace.size) return followed;
  const [anyOne = ''] = byNamespace.keys();
  const namespaces = [job.source.namespace, ...(reach.namespaces ?? [anyOne]), collector?.account.namespace ?? '', ''];
  const warning = namespaces.map((namespace) => byNamespace.get(namespace)).find(Boolean);
  return warning ? inDoubt(followed, suspect(warning.problem, warning.at)) : followed;
}
