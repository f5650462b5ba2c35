/** Turns js-yaml's exceptions into refusals that name the likely cause and quote nothing of the input. */
import { portablePath, STDIN } from '../util/file-path';
import type { Refusal } from '../util/refusal';
import { outlineOf } from './outline';
import { parseYaml, TOO_DEEP, TOO_MANY_ALIASES, type YamlOptions } from './parse';
import { yamlLibrary } from './schemas';
import type { Span } from './span';

/** Text that was copied from a web page may have a no-break space as its indent or after a key. */
const NO_BREAK_SPACE = /^[ -]*(?:[\w./][\w./-]*:)?\u00a0/;

/** A template action where YAML expects a key or a value. One inside a string, as in an alert's text, is valid YAML. */
const ACTION_AS_NODE = /^[\s-]*(?:[^\s#:-][^\s#:]*:\s+)?\{\{/;
const HELM_ACTION = /\{\{-?\s*(?:\.[A-Z]|include |template |toYaml )/;

/** The documents of a span. Throws a refusal that says where and why it is broken. */
export function parseSpan(span: Span, options: YamlOptions): unknown[] {
  const text = span.textToParse();
  try {
    return parseYaml(text, options);
  } catch (error) {
    throw explainYamlError(span, error);
  }
}

function explainYamlError({ source, start, text }: Span, error: unknown): Refusal {
  // The only other error that js-yaml throws comes from decoding the name of a tag.
  const { reason = 'a tag is malformed', mark } = error instanceof yamlLibrary().YAMLException ? error : {};
  // js-yaml gives no position for a key that is a list or a map.
  const keyOffset = reason.includes('complex keys') ? outlineOf(text).complexKeyOffset : undefined;
  const line = keyOffset ? source.lineAt(start + keyOffset) - source.lineAt(start) : (mark?.line ?? 0);
  if (reason === TOO_MANY_ALIASES) return source.refusal(start, reason, line);
  if (reason.includes('maxDepth')) return source.refusal(start, TOO_DEEP, line);

  const lines = text.split('\n', line + 2);
  const action = findTemplateAction(lines, line);
  if (action !== undefined) return source.refusal(start, unrenderedMessage(source.file), action);
  const fence = lines.findIndex((text) => text.startsWith('```'));
  if (fence >= 0) return source.refusal(start, 'broken YAML: this line is a Markdown code fence; remove it', fence);
  const space = [line - 1, line].find((i) => NO_BREAK_SPACE.test(lines[i] ?? ''));
  if (space !== undefined)
    return source.refusal(start, 'broken YAML: this line has a no-break space; use a plain space', space);
  // The parser notices an open quote or bracket only on the next line, which at the end of a file does not exist.
  const isLate = reason === 'deficient indentation' || (line === lines.length - 1 && !lines[line]);
  const shown = isLate ? Math.max(line - 1, 0) : line;
  return source.refusal(start, `broken YAML: ${rewordReason(reason)}`, shown);
}

/** js-yaml quotes the names of tags and aliases, which may be unquoted passwords that start with `!` or `*`. */
function rewordReason(reason: string): string {
  if (reason.includes('alias "')) return 'an alias has no anchor; quote a value that starts with *';
  if (/\btag\b/i.test(reason)) return 'a tag is malformed or does not fit its value; quote a value that starts with !';
  if (reason === 'deficient indentation') return 'a quote or bracket is not closed, or its lines are not indented';
  if (reason.includes('non-printable')) return 'there is binary data or a control character';
  if (reason.includes('complex keys')) return 'a key is a list or a map';
  return reason;
}

export const UNRENDERED = 'this is an unrendered template';

export function unrenderedMessage(file = STDIN): string {
  const cause = `${UNRENDERED}; check the output of "helm template" instead`;
  if (file === STDIN) return cause;
  const path = portablePath(file);
  return `${cause}, or pass --exclude '${path.split('/').includes('templates') ? '**/templates/**' : path}'`;
}

/**
 * The index of the line whose template action made the parser fail on line `failed`, if one did.
 *
 * The parser fails at an action or near it. A template's comment at the top of a document can make it fail anywhere.
 */
function findTemplateAction(lines: readonly string[], failed: number): number | undefined {
  const firstWithContent = lines.findIndex((line) => !/^(?:---|\s*(?:#|$))/.test(line));
  if (lines[firstWithContent]?.startsWith('{{')) return firstWithContent;
  const near = [failed - 2, failed - 1, failed, failed + 1].find((i) => ACTION_AS_NODE.test(lines[i] ?? ''));
  return near ?? (HELM_ACTION.test(lines[failed] ?? '') ? failed : undefined);
}
