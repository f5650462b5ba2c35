/** Finds the text that no diff or report may show: Secrets, and the credentials in other objects. */
import { type Input, itemsOf } from '../../cluster/entry';
import { isRecord } from '../../util/collections';
import { namesCredential, withoutCredentials } from '../../util/masking';
import { valueAt } from '../../util/path';
import type { TextNode } from '../../yaml/outline';
import type { Span } from '../../yaml/span';

export type Extent = Pick<TextNode, 'start' | 'end'>;

/** A scalar value, with the name of its key, variable or flag. */
interface Leaf {
  readonly text: string;
  readonly name: string;
  /** Absent where an alias or a merge key gives the value. */
  readonly node?: TextNode;
}

export function holdsCredential(value: unknown, name: string): boolean {
  return [...leavesOf(value, name)].some((leaf) => isCredential(leaf) || containsCredential(leaf.text));
}

export function showsCredential(text: string): boolean {
  return withoutCredentials(text) !== text;
}

function containsCredential(text: string): boolean {
  return text.includes('\n') ? text.split('\n').some(mayShowCredential) : showsCredential(text);
}

/** A file or script can have any syntax, so a word such as `token` is enough, unless the line is plainly harmless. */
function mayShowCredential(line: string): boolean {
  const isPlain = /(?:\b(?:true|false)|[:{]|^\s*\[[\w.]+\]|[ =]\/[\w./-]*)$/.test(line.trimEnd());
  const words = isPlain ? [] : line.split(/[^a-z]+/i).slice(0, -1);
  return (
    showsCredential(line) || words.some((word) => namesCredential(word) || /^(?:bearer|authorization)$/i.test(word))
  );
}

/** The parts of a span's text that hold a credential or a Secret's value. */
export function credentialsIn(span: Span): Extent[] {
  const { documents, outline } = span;
  const leaves = [...leavesOf(documents, '', outline)];
  const secrets = itemsOf({ object: documents, origin: {} }).filter(isSecret);
  const secretValues = secrets.map(({ object }) => [valueAt(object, ['data']), valueAt(object, ['stringData'])]);
  // With an anchor, one value can appear in two places, and only one of them may be named like a credential.
  const shared = span.text.includes('&') ? [...leavesOf(secretValues, ''), ...leaves.filter(isCredential)] : [];
  const sharedTexts = new Set(shared.map(({ text }) => text));
  return leaves.flatMap((leaf) => {
    const { text, node } = leaf;
    if (!node || node.form === 'alias') return [];
    if (isCredential(leaf) || sharedTexts.has(text)) return node;
    return containsCredential(text) ? linesWithCredentials(span.text, node) : [];
  });
}

export function isSecret({ object }: Input): boolean {
  return isRecord(object) && object.kind === 'Secret';
}

/** Only a literal block keeps the value's lines as they are, so any other scalar is hidden whole. */
function linesWithCredentials(text: string, node: TextNode): Extent[] {
  const header = text.slice(node.offset, node.start);
  if (node.form !== 'block' || header.includes('>')) return [node];
  return [...text.slice(node.start, node.end).matchAll(/.+/g)]
    .filter(([line]) => mayShowCredential(line))
    .map(({ 0: line, index }) => ({ start: node.start + index, end: node.start + index + line.length }));
}

function isCredential({ text, name }: Leaf): boolean {
  if (text.includes('PRIVATE KEY-----')) return true;
  // In a manifest, `key` names an entry of a Secret or a label. Any word of a variable's name may mark a credential.
  const words = /^[A-Z\d_]+$/.test(name) ? name.split('_') : [];
  return name !== 'key' && !['', 'true', 'false'].includes(text) && [name, ...words].some(namesCredential);
}

function* leavesOf(value: unknown, name: string, node?: TextNode): Generator<Leaf> {
  if (typeof value !== 'object') {
    yield { text: String(value), name, node };
    return;
  }
  const merged = node?.children?.get('<<');
  for (const [step, child] of Object.entries(value ?? {})) {
    yield* leavesOf(child, nameIn(value, step), node?.children?.get(step) ?? merged?.children?.get(step));
  }
}

/** The name of a child is its key, the name of the variable whose value it is, or the flag before it in a list. */
function nameIn(parent: unknown, step: string): string {
  if (isRecord(parent)) return step === 'value' && typeof parent.name === 'string' ? parent.name : step;
  const [before, item] = [valueAt(parent, [Number(step) - 1]), valueAt(parent, [step])];
  const isFlag = (word: unknown): word is string => typeof word === 'string' && /^--?[\w.-]+$/.test(word);
  return isFlag(before) && !(typeof item === 'string' && item.startsWith('--')) ? before : '';
}
