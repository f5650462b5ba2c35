import { type AliasTally, parseYaml, yamlLibrary } from '../../util/yaml';
import { portablePath } from '../paths';
import type { Refusal } from '../refusal';
import { LIMITS } from './limits';
import { withKustomizeReadings } from './merge-keys';
import { Outline } from './outline';
import { STDIN } from './source';
import type { Span } from './span';

export function unrendered(file = STDIN): string {
  const cause = 'this is an unrendered template; check the output of "helm template" instead';
  if (file === STDIN) return cause;
  const path = portablePath(file);
  return `${cause}, or pass --exclude '${path.split('/').includes('templates') ? '**/templates/**' : path}'`;
}

/** The documents of a span, or a refusal that says where and why it is broken. */
export function parseSpan(span: Span, tally: AliasTally): unknown[] {
  const text = span.textToParse();
  try {
    return parse(text, tally);
  } catch (error) {
    throw diagnose(span, error);
  }
}

/** For a guess, whose failure says nothing about the input. */
export function tryParse(text: string, tally: AliasTally, retryBudget?: number): unknown[] | undefined {
  try {
    return parse(text, tally, retryBudget);
  } catch {
    return undefined;
  }
}

function parse(text: string, tally: AliasTally, retryBudget?: number): unknown[] {
  return withKustomizeReadings(parseYaml(text, tally, retryBudget), text);
}

/** As an indent or after a key, which is how text copied from a web page has it. */
const NO_BREAK_SPACE = /^[ -]*(?:[\w./][\w./-]*:)?\u00a0/;

function diagnose({ source, start, text }: Span, error: unknown): Refusal {
  const { reason = 'a tag is malformed', mark } = error instanceof yamlLibrary().YAMLException ? error : {};
  // The parser gives no position for such a key.
  const line = reason.includes('complex keys') ? (new Outline(text).complexKeyLine ?? 1) - 1 : (mark?.line ?? 0);
  if (reason.startsWith('aliases loop')) return source.refusal(start, reason, line);
  if (reason.includes('maxDepth')) return source.refusal(start, tooDeep(), line);

  const lines = text.split('\n', line + 2);
  const action = templateAction(lines, line);
  if (action >= 0) return source.refusal(start, unrendered(source.file), action);
  const fence = lines.findIndex((text) => text.startsWith('```'));
  if (fence >= 0) return source.refusal(start, 'broken YAML: this line is a Markdown code fence; remove it', fence);
  const space = [line - 1, line].find((i) => NO_BREAK_SPACE.test(lines[i] ?? ''));
  if (space !== undefined) return source.refusal(start, 'broken YAML: a no-break space stands for a space', space);
  // The parser notices an open quote or bracket only on the next line, which at the end of a file does not exist.
  const isLate = reason === 'deficient indentation' || (line === lines.length - 1 && !lines[line]);
  const shown = isLate ? Math.max(line - 1, 0) : line;
  return source.refusal(start, `broken YAML: ${withoutInput(reason)}`, shown);
}

export function tooDeep(): string {
  return `nesting is deeper than the limit of ${LIMITS.depth} levels`;
}

/** The parser quotes the names of tags and aliases, and an unquoted password that starts with `!` or `*` is one. */
function withoutInput(reason: string): string {
  if (reason.includes('alias "')) return 'an alias has no anchor; quote a value that starts with *';
  if (/\btag\b/i.test(reason)) return 'a tag is malformed or does not fit its value; quote a value that starts with !';
  if (reason === 'deficient indentation') return 'a quote or bracket is not closed, or its lines are not indented';
  if (reason.includes('non-printable')) return 'there is binary data or a control character';
  if (reason.includes('complex keys')) return 'a key is a list or a map';
  return reason;
}

/** An action where YAML expects a key or a value. Inside a string, as in an alert's text, it is no fault. */
const ACTION = /^[\s-]*(?:[^\s#:-][^\s#:]*:\s+)?\{\{/;

/** The parser stops at an action or just after it, or anywhere in a comment that opens the document. */
function templateAction(lines: readonly string[], stop: number): number {
  const first = lines.findIndex((line) => !/^(?:---|\s*(?:#|$))/.test(line));
  if (lines[first]?.startsWith('{{')) return first;
  const near = [stop - 2, stop - 1, stop, stop + 1].find((i) => ACTION.test(lines[i] ?? ''));
  return near ?? (/\{\{-?\s*(?:\.[A-Z]|include |template |toYaml )/.test(lines[stop] ?? '') ? stop : -1);
}
