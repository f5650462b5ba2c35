/** Prints the fixed input as one stream of YAML documents, each of which keeps its text. */
import { type Input, isList, itemsOf } from '../../cluster/entry';
import type { Manifest } from '../../cluster/remedy';
import { compact, isRecord, memoized } from '../../util/collections';
import { valueAt } from '../../util/path';
import { parseVerbatim, toYaml } from '../../yaml/edit/writer';
import type { Span } from '../../yaml/span';
import { readDocuments, splitDocuments } from '../read/documents';
import { startsAsJson } from '../read/json';
import { isOnlyForKustomize } from '../read/kustomize';
import type { FileInput } from '../read/origin';
import type { Draft } from './draft';

/** Prints a line on standard error. */
export type Note = (text: string) => void;

export function formatManifests(drafts: readonly Draft[], note: Note): string {
  const spans = manifestDrafts(drafts).flatMap(({ source }) => splitDocuments(source));
  const documents = spans.flatMap((span) => documentsOf(span, note));
  return documents.map((text, i) => (i ? separatorAfter(documents[i - 1] as string, text) : '') + text).join('');
}

export function manifestDrafts(drafts: readonly Draft[]): Draft[] {
  return drafts.filter(({ source }) => !isOnlyForKustomize(source));
}

/** A manifest that lacks only its kind is kept, so that kubectl reports the error. */
export function isManifest({ object }: Input): boolean {
  return isRecord(object) && (typeof object.kind === 'string' || ('apiVersion' in object && 'metadata' in object));
}

/** The documents to print for a span. kubectl would refuse a bare array, or a non-object, such as Helm values. */
function documentsOf(span: Span, note: Note): string[] {
  const inputs = [...readDocuments(span)].filter(({ object }) => object != null);
  if (!startsAsJson(span.text) && inputs.every(isManifest)) return span.text ? [span.text] : [];
  const verbatimOf = memoized(({ text }: Span) => parseVerbatim(text), 1);
  const textOf = ({ object, origin }: FileInput) => {
    const written = valueAt(verbatimOf(origin.span), origin.path);
    // An item of a typed list has no kind of its own.
    const { apiVersion, kind } = object as Manifest;
    return toYaml(isRecord(written) ? { ...compact({ apiVersion, kind }), ...written } : (written ?? object));
  };
  return inputs.flatMap((input) => {
    const { origin } = input;
    const written = origin.span.text.startsWith('{') && origin.reread();
    const isWhole = isRecord(written) && (isList(written) || isManifest({ object: written, origin }));
    if (isWhole) return `---\n${origin.span.text.trimEnd()}\n`;
    const items = itemsOf(input) as FileInput[];
    if (!items.every(isManifest))
      note(`${origin.file}:${origin.lineOf([])}: this document is left out because it is not a Kubernetes object`);
    return items.filter(isManifest).map((item) => `---\n${textOf(item)}`);
  });
}

/** What to print between two documents, since the first document of a file need not start with `---`. */
function separatorAfter(previous: string, next: string): string {
  const lineBreak = previous.endsWith('\n') ? '' : '\n';
  if (next.startsWith('%')) return lineBreak + (/(^|\n)\.\.\.\s*$/.test(previous.slice(-80)) ? '' : '...\n');
  return lineBreak + (/^---(\s|$)/.test(next) ? '' : '---\n');
}
