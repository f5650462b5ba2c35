/** Reads and writes PromQL. The grammar is from Prometheus's editor and does not check types, so `rate(up)` passes. */

import type { parser } from '@prometheus-io/lezer-promql';
import { unique } from '../util/collections';
import { isKnown } from '../util/placeholder';
import { escapeRegex, Regex } from './regex';

type SyntaxNode = ReturnType<typeof parser.parse>['topNode'];

export interface Matcher {
  readonly label: string;
  readonly operator: string;
  readonly value: string;
}

/** Go's escapes. A string may also escape its own quote. */
const ESCAPE = /\\(?:[abfnrtv\\]|[0-3][0-7]{2}|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|(.|$))/gs;

/** The parser gives up on a longer chain of operators, and marks an error where there is none. */
const MAX_OPERATORS = 300;

/** A string with its two quotes, a comment, or one character, which a name may escape: VictoriaMetrics/metricsql, lexer.go. */
const METRICSQL_TOKEN = /(["'`])(?:\\.|(?!\1)[^\\])*(\1)?|#[^\n]*|\\?\S/gs;
const CLOSING_BRACKETS: Record<string, string> = { '(': ')', '[': ']', '{': '}' };

/** The nodes of an expression's syntax tree, in the order of the text. */
function nodesOf(expression: string): SyntaxNode[] {
  // The parser is loaded on first use, because most runs have no rule.
  const library: { parser: typeof parser } = require('@prometheus-io/lezer-promql');
  const nodes: SyntaxNode[] = [];
  library.parser.parse(expression).iterate({ enter: ({ node }) => void nodes.push(node) });
  return nodes;
}

/** What is wrong with the expression and how to fix it, if anything is. */
export function syntaxErrorIn(expression: string): string | undefined {
  const nodes = nodesOf(expression);
  const error = nodes.find(({ type }) => type.isError);
  if (error && nodes.filter(({ name }) => name === 'BinaryExpr').length > MAX_OPERATORS) return undefined;
  if (error) return unexpectedAt(expression, error.from);
  const literals = nodes.filter(({ name }) => name === 'StringLiteral');
  const errors = literals.map(({ from, to }) => stringError(expression.slice(from, to)));
  return errors.find(Boolean) ?? selectorsIn(expression, nodes).flat().map(regexError).find(Boolean);
}

/** Like `syntaxErrorIn`, for VictoriaMetrics' wider language. It checks only quotes, brackets and regexes. */
export function metricsQlErrorIn(expression: string): string | undefined {
  const tokens = [...expression.matchAll(METRICSQL_TOKEN)].filter(([text]) => !text.startsWith('#'));
  if (!tokens.length) return 'the expression is empty; write a query';
  const awaited: string[] = [];
  for (const { 0: text, 1: opening, 2: closing, index } of tokens) {
    if (opening && !closing) return `the string ${text.slice(0, 30)} is not closed; add the closing quote`;
    if (CLOSING_BRACKETS[text]) awaited.push(CLOSING_BRACKETS[text]);
    else if (')]}'.includes(text) && awaited.pop() !== text) return unexpectedAt(expression, index);
  }
  if (awaited.length) return `the expression ends too soon; add the missing ${awaited.at(-1)}`;
  return selectorsIn(expression).flat().map(regexError).find(Boolean);
}

function unexpectedAt(expression: string, at: number): string {
  const rest = expression.slice(at).trim();
  if (!rest) return 'the expression ends too soon; complete it, and close each bracket and string';
  const before = expression.slice(Math.max(0, at - 30), at).trim();
  return `unexpected \`${rest.slice(0, 30)}\` after \`${before}\`; correct the expression there`;
}

/** The matchers of each series selector, with its name as a `__name__` matcher. Empty if the text does not parse. */
export function selectorsIn(expression: string, nodes = nodesOf(expression)): Matcher[][] {
  if (nodes.some(({ type }) => type.isError)) return [];
  const textOf = (node: SyntaxNode | null) => (node ? expression.slice(node.from, node.to) : '');
  const selectors = nodes.filter(({ name }) => name === 'VectorSelector');
  return selectors.map((selector) => {
    const name = textOf(selector.getChild('Identifier'));
    const childrenOf = (type: string) => selector.getChild('LabelMatchers')?.getChildren(type) ?? [];
    const matchers = [...childrenOf('UnquotedLabelMatcher'), ...childrenOf('QuotedLabelMatcher')].map((matcher) => ({
      label: textOf(matcher.getChild('LabelName')) || unquoted(textOf(matcher.getChild('QuotedLabelName'))),
      operator: textOf(matcher.getChild('MatchOp')),
      value: unquoted(textOf(matcher.getChild('StringLiteral'))),
    }));
    return name ? [{ label: '__name__', operator: '=', value: name }, ...matchers] : matchers;
  });
}

/** Whether a label with this value may pass the matcher. */
export function mayMatch({ operator, value }: Matcher, text: string): boolean {
  if (!isKnown(text)) return true;
  const matches = operator.endsWith('~') ? Regex.of(value).test(text) : value === text;
  return matches === undefined || matches !== operator.startsWith('!');
}

/** The grammar accepts unclosed strings and unknown escapes, so they are checked here. */
function stringError(literal: string): string | undefined {
  const [quote] = literal;
  if (literal.length < 2 || !literal.endsWith(quote as string))
    return `the string ${literal} is not closed; add the closing quote`;
  if (quote === '`') return undefined;
  const bad = [...literal.slice(1, -1).matchAll(ESCAPE)].find(([, other]) => other !== undefined && other !== quote);
  return bad && `the string ${literal} has the unknown escape ${bad[0]}; double the backslash`;
}

/** Only backslashes and quotes are unescaped. RE2 reads the other escapes as Go does. */
function unquoted(literal: string): string {
  const inner = literal.slice(1, -1);
  return literal.startsWith('`') ? inner : inner.replace(/\\([\\"'])/g, '$1');
}

function regexError({ label, operator, value }: Matcher): string | undefined {
  const error = operator.endsWith('~') && !/\\[uU]/.test(value) && Regex.of(value).error;
  return error ? `the regex for ${label} is refused with "${error}"; use RE2 syntax` : undefined;
}

/** Matchers, with no braces, for series with any of these sets of labels. A label of unknown value is left out. */
export function matchersFor(sets: readonly Readonly<Record<string, string>>[], names: readonly string[]): string {
  const matchers = names.flatMap((name) => {
    const values = unique(sets.map((labels) => labels[name] ?? ''));
    if (!values.every(isKnown)) return [];
    // A JSON string is also a PromQL string.
    if (values.length === 1) return `${name}=${JSON.stringify(values[0])}`;
    return `${name}=~${JSON.stringify(values.map(escapeRegex).join('|'))}`;
  });
  return matchers.join(',');
}
