import type { TextNode } from '../read/yaml-tree';
import type { Splice } from './splice';
import type { Typesetter } from './typesetter';

export interface Replacement {
  readonly node: TextNode;
  readonly isInFlow: boolean;
  readonly before: unknown;
  readonly after: unknown;
}

/** Characters that stand for themselves in quotes and in a block of text. */
const WORD = /^[\w.:/=$(){}*[\]-]*$/;

/** Text in quotes, or of several lines, keeps all but the word that changes. */
export function replacing(text: string, setter: Typesetter, { node, isInFlow, before, after }: Replacement): Splice {
  const isText = typeof before === 'string' && typeof after === 'string';
  const inWord = isText && (node.form === 'quoted' || node.form === 'lines') && wordSplice(text, node, before, after);
  if (inWord) return inWord;
  const written = isInFlow ? setter.inline(after) : setter.alone(after);
  // The text of a block starts below its header, which is the `|` or `>`.
  const start =
    node.form === 'lines' ? Math.max(...[...'|>'].map((mark) => text.lastIndexOf(mark, node.start - 1))) : node.start;
  return { start, end: node.end, text: spaceBefore(node) + written };
}

/** An empty value touches its colon, and a list of lines may be indented no further than its key. */
export function spaceBefore({ start, end, form, isFlow }: TextNode): string {
  if (form === 'list' && !isFlow) return '  ';
  return start === end ? ' ' : '';
}

function wordSplice(text: string, node: TextNode, before: string, after: string): Splice | undefined {
  let [start, kept] = [0, 0];
  while (start < before.length && before[start] === after[start]) start++;
  while (kept < Math.min(before.length, after.length) - start && before.at(-1 - kept) === after.at(-1 - kept)) kept++;
  while (start && WORD.test(before.charAt(start - 1))) start--;
  while (kept && WORD.test(before.charAt(before.length - kept))) kept--;
  const [old, word] = [before.slice(start, before.length - kept), after.slice(start, after.length - kept)];
  if (!old || !WORD.test(old + word)) return undefined;

  // It is as often in the text before this place as it is in the value.
  const earlier = before.slice(0, start).split(old).length - 1;
  const pieces = text.slice(node.start, node.end).split(old);
  const at = node.start + pieces.slice(0, earlier + 1).join(old).length;
  return pieces.length > earlier + 1 ? { start: at, end: at + old.length, text: word } : undefined;
}
