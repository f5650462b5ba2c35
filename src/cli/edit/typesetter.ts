import type { DumpOptions } from 'js-yaml';
import { yamlLibrary } from '../../util/yaml-library';
import { spelledOut, writingSchema } from './verbatim';

export function toYaml(value: unknown, seqNoIndent = false): string {
  return spelledOut(dump(value, { seqNoIndent }));
}

function dump(value: unknown, options: DumpOptions): string {
  return yamlLibrary().dump(value, { schema: writingSchema(), lineWidth: -1, noRefs: true, ...options });
}

/** Writes new values in the manner of the text that they go into. */
export class Typesetter {
  readonly isJson: boolean;
  private readonly hasFlushLists: boolean;

  constructor(text: string) {
    this.isJson = /^(?:---)?[\s[]*\{\s*"/.test(text);
    this.hasFlushLists = /^( *)[\w-]+:\n\1- /m.test(text);
  }

  /** On one line, and valid inside brackets too. */
  inline(value: unknown): string {
    const list = this.isJson ? '\n' : dump([value], { flowLevel: 0 }).trim();
    // Inside brackets, Go's parser reads a colon in an unquoted word as the end of a key.
    return spelledOut(/\n|:\S/.test(list) ? JSON.stringify(value) : list.slice(1, -1));
  }

  /** A value that stands alone after a key or a dash. */
  alone(value: unknown): string {
    const text = typeof value === 'string' && !this.isJson ? toYaml(value).trimEnd() : '\n';
    return text.includes('\n') ? this.inline(value) : text;
  }

  /** Lines of their own, each after a line break. */
  lines(value: unknown, indent: string): string {
    return `\n${toYaml(value, this.hasFlushLists).trimEnd()}`.replaceAll('\n', `\n${indent}`);
  }
}
