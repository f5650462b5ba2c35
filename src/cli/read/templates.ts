/** Recognises Helm templates that were given in place of their output. */
import type { Input } from '../../cluster/entry';
import { kindOf } from '../../cluster/object-kinds';
import { isRecord } from '../../util/collections';
import { portablePath } from '../paths';
import { Refusal } from '../refusal';
import { STDIN } from './source';

/** A template action where YAML expects a key or a value. One inside a string, as in an alert's text, is no fault. */
const ACTION_AS_NODE = /^[\s-]*(?:[^\s#:-][^\s#:]*:\s+)?\{\{/;
const HELM_ACTION = /\{\{-?\s*(?:\.[A-Z]|include |template |toYaml )/;

export function unrenderedMessage(file = STDIN): string {
  const cause = 'this is an unrendered template; check the output of "helm template" instead';
  if (file === STDIN) return cause;
  const path = portablePath(file);
  return `${cause}, or pass --exclude '${path.split('/').includes('templates') ? '**/templates/**' : path}'`;
}

/**
 * The index of the line whose template action made the parser fail on line `failed`, if one did.
 *
 * The parser fails at an action or near it. A template's comment at the top of a document can make it fail anywhere.
 */
export function findTemplateAction(lines: readonly string[], failed: number): number | undefined {
  const firstWithContent = lines.findIndex((line) => !/^(?:---|\s*(?:#|$))/.test(line));
  if (lines[firstWithContent]?.startsWith('{{')) return firstWithContent;
  const near = [failed - 2, failed - 1, failed, failed + 1].find((i) => ACTION_AS_NODE.test(lines[i] ?? ''));
  return near ?? (HELM_ACTION.test(lines[failed] ?? '') ? failed : undefined);
}

/** A template whose actions are all inside strings is valid YAML, but no real name or namespace has braces. */
export function refuseTemplatedName({ object, origin }: Input): void {
  if (!isRecord(object) || !isRecord(object.metadata)) return;
  for (const field of ['name', 'namespace']) {
    const value = object.metadata[field];
    if (typeof value === 'string' && value.includes('{{') && kindOf(object)) {
      throw new Refusal(`${origin.file}:${origin.lineOf?.(['metadata', field])}: ${unrenderedMessage(origin.file)}`);
    }
  }
}
