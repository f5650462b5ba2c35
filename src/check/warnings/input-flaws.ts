/** Warns of objects that are refused or given twice, and of annotations that cannot be read. */

import type { IgnoredAnnotation, InputFlaw } from '../../cluster/entry';
import { place, variableAt } from '../../cluster/place';
import { refusalOf } from '../hops/match/match';
import type { Warning } from '../results/outcome';
import type { ClusterIndex } from '../scrape/cluster-index';
import * as rules from './rules';

export function inputFlaws({ cluster, containers, statements, collectors }: ClusterIndex): Warning[] {
  const flaws = [...cluster.flaws, ...containers.warnings, ...statements.warnings, ...collectors.ignoredAnnotations];
  return flaws.flatMap((flaw) => warningOf(flaw) ?? []);
}

function warningOf(flaw: InputFlaw): Warning | undefined {
  if (flaw.kind === 'ignored-annotation') return annotationWarning(flaw);
  if (flaw.kind === 'conflict') {
    const { construct, file } = flaw.earlier.origin;
    return { problem: rules.conflictingObjects({ other: construct ?? file }), at: place(flaw.entry) };
  }
  const refusal = refusalOf(flaw.entry, flaw.defect);
  // A field that holds a variable may be valid once that is filled in.
  return variableAt(refusal.at) ? undefined : refusal;
}

export function annotationWarning({ entry, key, text }: IgnoredAnnotation): Warning {
  return { problem: rules.invalidAnnotation({ key, text }), at: place(entry, 'metadata', 'annotations', key) };
}
