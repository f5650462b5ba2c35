/** The input as one stream of YAML documents, each in the text that it has. */

import { type Input, isList, itemsOf } from '../../cluster/entry';
import type { Manifest } from '../../cluster/remedy';
import { cached, compact, isRecord } from '../../util/collections';
import { valueAt } from '../../util/path';
import { readDocument, splitDocuments } from '../../yaml/documents';
import { parseVerbatim, toYaml } from '../../yaml/edit/writer';
import { readJson } from '../../yaml/json';
import type { Span, SpanOrigin } from '../../yaml/span';
import { isKustomizationFile } from '../read/kustomize';
import type { Draft } from './draft';

/** Takes a line for standard error. */
export type Note = (text: string) => void;

export function formatManifests(drafts: readonly Draft[], _: unknown, note: Note): string {
  const spans = manifestDrafts(drafts).flatMap(({ source }) => [...splitDocuments(source)]);
  const documents = spans.flatMap((span) => documentsOf(span, note));
  return documents.map((text, i) => (i ? separatorAfter(documents[i - 1] as string, text) : '') + text).join('');
}

export function manifestDrafts(drafts: readonly Draft[]): Draft[] {
  return drafts.filter(({ file }) => !isKustomizationFile(file));
}

/** One that has only lost its kind counts, so that kubectl gets to complain of it. */
export function isManifest({ object }: Input): boolean {
  return isRecord(object) && (typeof object.kind === 'string' || ('apiVersion' in object && 'metadata' in object));
}

/** kubectl refuses a bare array, and a document that is no object, such as a chart's values. */
function documentsOf(span: Span, note: Note): string[] {
  const inputs = [...readDocument(span, { aliasedNodes: 0 })].filter(({ object }) => object != null);
  if (!readJson(span) && inputs.every(isManifest)) return span.text ? [span.text] : [];
  const verbatim = new Map<Span, unknown>();
  const textOf = ({ object, origin }: Input) => {
    const { span, path } = origin as SpanOrigin;
    const written = valueAt(
      cached(verbatim, span, () => parseVerbatim(span.text)),
      path,
    );
    // An item of a typed list has no kind of its own.
    const { apiVersion, kind } = object as Manifest;
    return toYaml(isRecord(written) ? { ...compact({ apiVersion, kind }), ...written } : (written ?? object));
  };
  return inputs.flatMap((input) => {
    const origin = input.origin as SpanOrigin;
    const written = origin.span.text.startsWith('{') && origin.reread();
    const isWhole = isRecord(written) && (isList(written) || isManifest({ object: written, origin }));
    if (isWhole) return `---\n${origin.span.text.trimEnd()}\n`;
    const items = itemsOf(input);
    if (!items.every(isManifest)) note(`${origin.file}:${origin.lineOf([])}: left out, as it is no Kubernetes object`);
    return items.filter(isManifest).map((item) => `---\n${textOf(item)}`);
  });
}

/** The first document of a file need not say that it starts. */
function separatorAfter(previous: string, next: string): string {
  const lineBreak = previous.endsWith('\n') ? '' : '\n';
  if (next.startsWith('%')) return lineBreak + (/(^|\n)\.\.\.\s*$/.test(previous.slice(-80)) ? '' : '...\n');
  return lineBreak + (/^---(\s|$)/.test(next) ? '' : '---\n');
}
