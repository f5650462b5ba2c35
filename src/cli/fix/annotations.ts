/** Has each changed object say what was changed, for Helm, which shows nothing of a post-renderer's standard error. */
import { type Change, distinctChanges } from '../../check/fixes/changes';
import type { Finding } from '../../check/results/report';
import { givenObject } from '../../cluster/entry';
import type { Manifest } from '../../cluster/remedy';
import { ANNOTATIONS } from '../../kube/own-keys';
import { append, unique } from '../../util/collections';
import { differences, patched, withValue } from '../../util/json-patch';
import { valueAt } from '../../util/path';
import type { Source } from '../read/source';

const ANNOTATION = ['metadata', 'annotations', ANNOTATIONS.mended];

/** Helm 4 puts this annotation on each object that it hands to a post-renderer, and takes it off afterwards. */
export function isForHelm({ text }: Source): boolean {
  return text.includes('postrenderer.helm.sh/postrender-filename');
}

/** The changes of all the findings, as one for each object, which also adds to its annotation. */
export function annotatedChanges(offers: Iterable<readonly [Finding, readonly Change[]]>): Change[] {
  const byObject = new Map<string, { change: Change; line: string }[]>();
  for (const [{ rule, fix, risk }, changes] of offers) {
    const line = `${fix} (${rule}${risk ? `; risk: ${risk}` : ''})`;
    for (const change of changes) {
      const object = 'create' in change ? change.create : change.entry.id;
      append(byObject, JSON.stringify([change.environments, object]), { change, line });
    }
  }
  return [...byObject.values()].map((own) => {
    const changes = distinctChanges(own.map(({ change }) => change));
    const lines = own.map(({ line }) => line);
    const first = changes[0] as Change;
    if ('create' in first) return { ...first, create: annotated(first.create, lines) as Manifest };
    const operations = changes.flatMap((change) => ('operations' in change ? change.operations : []));
    const changed = patched(givenObject(first.entry), operations);
    return { ...first, operations: [...operations, ...differences(changed, annotated(changed, lines))] };
  });
}

function annotated(object: unknown, lines: readonly string[]): unknown {
  const earlier = valueAt(object, ANNOTATION);
  return withValue(object, ANNOTATION, unique([...(earlier ? String(earlier).split('\n') : []), ...lines]).join('\n'));
}
