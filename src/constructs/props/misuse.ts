import type { IConstruct } from 'constructs';
import { printable } from '../../check/report/text';
import { isRecord } from '../../util/collections';

/** An error about a construct, or about a call that has none yet. The text gives the value and the way out. */
export function misuse(where: IConstruct | string, text: string): Error {
  return new Error(misuseMessage(where, text));
}

export function misuseMessage(where: IConstruct | string, text: string): string {
  return printable(`${typeof where === 'string' ? where : where.node.path}: ${text}`);
}

/** For a mistake that leaves the output working. */
export function warn(where: IConstruct, text: string): void {
  process.stderr.write(`cdk8s-scrape: ${misuseMessage(where, text)}\n`);
}

export function show(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  return typeof value === 'object' && value ? (Array.isArray(value) ? 'a list' : 'an object') : String(value);
}

/** Whether a value that is no instance of one of our classes is of a class of that name. A bundler may add `_`. */
export function isTwinOf(value: unknown, ours: { readonly name: string }): boolean {
  const plain = (name: string) => name.replace(/^_/, '');
  return isRecord(value) && plain(value.constructor?.name ?? '') === plain(ours.name);
}

export function fromOtherCopy(where: IConstruct, what: string): Error {
  return misuse(
    where,
    `${what} comes from a second installed copy of cdk8s-scrape; install it once, as npm dedupe does`,
  );
}
