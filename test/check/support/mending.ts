/** Applies the checker's changes as an outside program would, with a JSON Patch library that is not ours. */
import { JsonPatch } from 'cdk8s';
import { engineOptions } from '../../../src/check/check-manifests';
import { check } from '../../../src/check/engine';
import { patchOf } from '../../../src/check/fixes/changes';
import { type Change, setUp } from './setup';

export const idOf = ({ kind, metadata: { namespace, name } }) => [kind, namespace, name].filter(Boolean).join('/');

export function withPatches(objects, patches) {
  const distinct = [...new Map(patches.map((patch) => [JSON.stringify(patch), patch])).values()];
  const edited = objects.map((object) => {
    const operations = distinct.flatMap((patch) => (patch.object === idOf(object) ? patch.operations : []));
    const steps = operations.map(({ op, path, value }) => JsonPatch[op](path, value));
    return JsonPatch.apply(JSON.parse(JSON.stringify(object)), ...steps);
  });
  return [...edited, ...distinct.flatMap(({ create }) => create ?? [])];
}

/** Checks and patches until nothing is offered. */
export function mendObjects(given, options, unsafeFixes = false) {
  const mended = [];
  for (let objects = given; mended.length < 50; ) {
    const { report, changes } = check([{ object: objects, origin: {} }], engineOptions(options));
    const wanted = [...changes].filter(([{ risk }]) => unsafeFixes || !risk);
    if (!wanted.length) return { objects, report, mended };
    mended.push(...wanted.map(([finding]) => finding));
    objects = withPatches(objects, wanted.flatMap(([, own]) => own).map(patchOf));
  }
  throw new Error(`it does not end: ${mended.map(({ fix }) => fix).join('\n')}`);
}

export function mend(...changes: Change[]) {
  const { objects, options } = setUp(...changes);
  return mendObjects(objects, options);
}

export function mendUnsafely(...changes: Change[]) {
  const { objects, options } = setUp(...changes);
  return mendObjects(objects, options, true);
}
