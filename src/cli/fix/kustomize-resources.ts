/** Lists the input as the resources of a kustomization in the working directory, and refuses what Kustomize would. */

import { realpathSync, statSync } from 'node:fs';
import { sep } from 'node:path';
import type { Input } from '../../cluster/entry';
import { isRecord } from '../../util/collections';
import { valueAt } from '../../util/path';
import { parseYamlStrictly } from '../../util/yaml';
import { yamlLibrary } from '../../util/yaml-library';
import { portablePath } from '../paths';
import { splitDocuments } from '../read/documents';
import { readObjects } from '../read/inputs';
import { STDIN } from '../read/source';
import type { Span, SpanOrigin } from '../read/span';
import { Refusal } from '../refusal';
import type { Draft } from './draft';
import { isManifest } from './manifests';

const OTHER_FORMATS = 'or use --format yaml or --write';

export interface Resources {
  readonly files: readonly string[];
  /** The inputs that have no path. */
  readonly pipes: readonly string[];
  /** Each `Kind/name` that objects of several namespaces or groups have. */
  readonly namesakes: ReadonlySet<string>;
}

export function resourcesOf(drafts: readonly Draft[]): Resources {
  const [files, pipes]: [string[], string[]] = [[], []];
  const names = new Names();
  for (const draft of drafts) {
    const { file, original: source } = draft;
    const objects = [...readObjects(source)].filter(({ object }) => !isEmpty(object));
    if (!objects.some(isManifest)) continue;
    const isPipe = file === STDIN || !statSync(file).isFile();
    for (const input of objects) names.add(input, isPipe);
    if (isPipe) pipes.push(file);
    else files.push(pathOf(draft, objects));
  }
  return { files, pipes, namesakes: names.shared };
}

function isEmpty(object: unknown): boolean {
  return object == null || (isRecord(object) && !Object.keys(object).length);
}

class Names {
  readonly shared = new Set<string>();
  private readonly seen = new Set<string>();
  private readonly firsts = new Map<string, Input>();

  add(input: Input, isPiped: boolean): void {
    const { object } = input;
    const [kind, name] = [valueAt(object, ['kind']), valueAt(object, ['metadata', 'name'])];
    if (!kind || !name) return;
    const title = `${kind}/${name}`;
    (this.seen.has(title) ? this.shared : this.seen).add(title);
    const id = [valueAt(object, ['apiVersion']), valueAt(object, ['metadata', 'namespace']) || 'default', title].join();
    const first = this.firsts.get(id);
    this.firsts.set(id, input);
    if (!first || (isPiped && first.origin.file === input.origin.file)) return;
    const cause = `${title} is also at ${placeOf(first)}, and a kustomization can hold it only once`;
    throw new Refusal(`${placeOf(input)}: ${cause}; name the files of one environment, ${OTHER_FORMATS}`);
  }
}

function pathOf({ file, original: source, encoding }: Draft, objects: readonly Input[]): string {
  const refusal = (place: string, cause: string) =>
    new Refusal(`${place}: Kustomize cannot read ${cause}; change that, ${OTHER_FORMATS}`);
  if (!realpathSync(file).startsWith(realpathSync('.').replace(/[\\/]?$/, sep))) {
    const cause = 'Kustomize reads no file outside the folder of the kustomization';
    throw new Refusal(`${file}: ${cause}; run fix from a folder that holds it, ${OTHER_FORMATS}`);
  }
  if (encoding !== 'utf-8' && source.text.includes('\n---')) throw refusal(file, 'several documents in UTF-16');
  if (source.hasHelmText) throw refusal(file, 'the status and notes that Helm prints around its manifests');
  for (const span of splitDocuments(source)) {
    const fault = faultIn(span);
    if (fault) throw refusal(`${file}:${source.lineAt(span.start) + fault.line}`, fault.cause);
  }
  const nameless = objects.find(({ origin }) => !isNamed((origin as SpanOrigin).reread()));
  if (nameless) throw refusal(placeOf(nameless), 'a document or an item that has no kind or no name of its own');
  return portablePath(realpathSync(file));
}

/** `line` counts from 0 at the start of the span. */
function faultIn({ text }: Span): { cause: string; line: number } | undefined {
  if (text.startsWith('%')) return { cause: 'a YAML directive', line: 0 };
  if (/(?<!\\)\\ud[89ab]/i.test(text) && /^(?:---)?\s*\{/.test(text)) {
    return { cause: 'a character that is escaped as a surrogate pair', line: 0 };
  }
  try {
    return parseYamlStrictly(text).some(Array.isArray) ? { cause: 'an array that is no List', line: 0 } : undefined;
  } catch (error) {
    const line = error instanceof yamlLibrary().YAMLException ? (error.mark?.line ?? 0) : 0;
    return { cause: 'a key that is repeated or is a number, or a stream of JSON values', line };
  }
}

function isNamed(object: unknown): boolean {
  return !!valueAt(object, ['kind']) && !!valueAt(object, ['metadata', 'name']);
}

function placeOf({ origin }: Input): string {
  return `${origin.file}:${origin.lineOf?.([])}`;
}
