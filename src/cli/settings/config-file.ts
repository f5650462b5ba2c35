import { existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { yamlLibrary } from '../../util/yaml-library';
import { kustomizeSchema } from '../../util/yaml-schemas';
import { explainSystemError } from '../read/files';
import { Source } from '../read/source';
import { Span } from '../read/span';
import { explainYamlError } from '../read/yaml-errors';
import { Field } from './field';
import { readSettings } from './read-settings';
import type { Settings } from './settings';

const DEFAULT_FILE = '.cdk8s-scrape.yaml';

/** The settings in the file that is named, or else in the working directory's, if that has one. */
export function readConfigFile(named: string | undefined): Settings {
  if (named === undefined && !existsSync(DEFAULT_FILE)) return {};
  const file = named ?? DEFAULT_FILE;
  const source = Source.decode(file, bytesOf(file));
  const span = new Span(source, 0, source.text.length);
  const [content, ...more] = documentsOf(span);
  const extra = more.findIndex((document) => document != null);
  if (extra >= 0) throw source.refusal(0, 'this is a second document; keep one', span.lineOf([extra + 1]) - 1);
  return readSettings(new Field(content, (path) => ({ file, line: span.lineOf([0, ...path]) })), dirname(file));
}

function bytesOf(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    throw explainSystemError(file, error);
  }
}

/** Unlike in a manifest, a key that is given twice is refused, since its first value would be lost. */
function documentsOf(span: Span): unknown[] {
  const text = span.textToParse();
  try {
    return yamlLibrary().loadAll(text, { schema: kustomizeSchema() });
  } catch (error) {
    throw explainYamlError(span, error);
  }
}
