/** The settings of a check, and how they are read from the config file. */
import { existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { EngineOptions } from '../../check/engine';
import { FailOn } from '../../check/results/report';
import { isRuleId } from '../../check/warnings/catalogue';
import { RULES } from '../../check/warnings/rules';
import type { GivenDialect, Suppression, Written } from '../../cluster/directives';
import { isTemplated } from '../../cluster/object-kinds';
import type { CollectorProfile } from '../../collectors/profile';
import { profileOf } from '../../collectors/stacks/catalogue';
import { DNS_LABEL } from '../../kube/names';
import { DIALECT_NAMES, programNamed, takesFlagNames } from '../../programs/known/catalogue';
import { MODES, statementShape } from '../../programs/statements';
import { compact, isRecord } from '../../util/collections';
import { type Path, showPath, valueAt } from '../../util/path';
import { Refusal } from '../../util/refusal';
import { between, Constrained, conform, type MapShape, oneOf, required, type Shaped } from '../../util/shape';
import { parseSpan } from '../../yaml/errors';
import { kustomizeSchema } from '../../yaml/schemas';
import { Source } from '../../yaml/source';
import { Span } from '../../yaml/span';
import { type Exclusions, exclusionsOf, onFile } from '../read/files';
import { parseCollectorFlag } from './collector-flag';

const DEFAULT_FILE = '.cdk8s-scrape.yaml';
const VERSION = 1;

/** How to check, from flags, from the config file or from the plugin's properties. */
export interface Settings extends Omit<EngineOptions, 'directives' | 'onProgress'> {
  readonly failOn: FailOn;
  readonly excludes: Exclusions;
  readonly suppressions?: readonly Suppression[];
  readonly dialects?: readonly GivenDialect[];
}

/**
 * Adds the settings of the config file that is named, or else of the one in the working directory, if there is one.
 *
 * A setting in `given` overrides the file's. The exclusions, suppressions and dialects of both apply.
 */
export function withConfigFile(named: string | undefined, given: Partial<Settings>): Settings {
  const stored = named !== undefined || existsSync(DEFAULT_FILE) ? readConfigFile(named ?? DEFAULT_FILE) : {};
  return {
    failOn: FailOn.ERROR,
    ...compact(stored),
    ...compact(given),
    excludes: (path, argument) => !!(given.excludes?.(path, argument) || stored.excludes?.(path, argument)),
    suppressions: [...(stored.suppressions ?? []), ...(given.suppressions ?? [])],
    dialects: [...(stored.dialects ?? []), ...(given.dialects ?? [])],
  };
}

function readConfigFile(file: string): Partial<Settings> {
  const source = onFile(file, () => Source.decode(file, readFileSync(file)));
  const span = new Span(source);
  // Unlike in a manifest, a key that is given twice is refused, since its first value would be lost.
  const [content, ...more] = parseSpan(span, { schema: kustomizeSchema(), uniqueKeys: true });
  const extra = more.findIndex((document) => document != null);
  if (extra >= 0)
    throw source.refusal(0, 'this is a second YAML document; keep only one', span.lineOf([extra + 1]) - 1);
  return readSettings(new Field(content, (path) => ({ file, line: span.lineOf([0, ...path]) })), dirname(file));
}

const stringThat = (test: (text: string) => boolean, otherwise: string) =>
  new Constrained('string', (value) => (test(value as string) ? undefined : otherwise));

const notBlank = stringThat((text) => !!text.trim(), 'must not be empty');
const objectName = stringThat(
  (text) => /^[A-Z][\w.-]*\/\S+$/.test(text),
  'must name an object as the report does, such as Deployment/web/cache',
);

/** Users store these keys, so none may be renamed or change its meaning within a version. */
const settingsShape = {
  version: between(1, VERSION),
  complete: 'boolean',
  namespace: stringThat((text) => DNS_LABEL.test(text), `must be ${DNS_LABEL.allows}`),
  collectors: ['any'],
  failOn: oneOf(...Object.values(FailOn)),
  exclude: [notBlank],
  suppress: ['any'],
  dialects: ['any'],
} as const;

const suppressionShape = {
  rule: required(stringThat(isRuleId, 'is not the id of a rule; use the id that the finding shows')),
  object: objectName,
  reason: required(notBlank),
} as const;

const { guessed: _, ...statedByUsers } = statementShape;
const dialectShape = {
  object: required(objectName),
  ...statedByUsers,
  dialect: required(oneOf(...DIALECT_NAMES)),
  path: stringThat((text) => text.startsWith('/'), 'must start with /'),
  port: between(1, 65535),
  mode: oneOf(...MODES),
} as const;

/** `folder` is the folder of the config file, and the globs of `exclude` may start from it. */
export function readSettings(root: Field, folder: string): Partial<Settings> {
  // The version is checked first, since a file of a later version may well have keys that we do not know.
  const version = root.at('version');
  if (typeof version.value === 'number' && version.value > VERSION) {
    throw version.refusal(
      `is ${version.value}, but this release reads only versions up to ${VERSION}; upgrade cdk8s-scrape`,
    );
  }
  const { complete, namespace, collectors, failOn, exclude = [] } = root.read(settingsShape);
  return {
    complete,
    namespace,
    collectors: collectors && root.at('collectors').items().flatMap(collectorsOf),
    failOn: failOn as FailOn | undefined,
    excludes: refusing(root.at('exclude'), () => exclusionsOf(exclude, folder)),
    suppressions: root.at('suppress').items().map(suppressionOf),
    dialects: root.at('dialects').items().map(dialectOf),
  };
}

function collectorsOf(field: Field): CollectorProfile[] {
  const { value } = field;
  return refusing(field, () => (typeof value === 'string' ? parseCollectorFlag(value) : [profileOf(value)]));
}

function suppressionOf(field: Field): Suppression {
  const { rule = '', object } = field.read(suppressionShape);
  if (!object && rule !== RULES['no-monitors'].id) throw field.at('object').refusal('is required');
  return { rule, object, ...field.written };
}

function dialectOf(field: Field): GivenDialect {
  const { object = '', ...statement } = field.read(dialectShape);
  const [kind = ''] = object.split('/');
  if (!isTemplated(kind) && kind !== 'Pod') {
    throw field.at('object').refusal('must be a workload, such as a Deployment');
  }
  const { dialect = '', flags } = statement;
  const program = programNamed(dialect, flags);
  if (!program) throw field.at('dialect').refusal('is not known');
  if (flags && !takesFlagNames(dialect)) throw field.at('flags').refusal('is only for the dialect custom');
  const serverKey = (['port', 'mode', 'certDir'] as const).find((key) => statement[key]);
  if (serverKey && !program.dialect.isDescribedByAnnotation) {
    const reason = `cannot be set for the dialect ${dialect}, which takes it from the container's flags`;
    throw field.at(serverKey).refusal(`${reason}; remove it, or use the dialect none`);
  }
  return { object, stated: { program, statement: { ...statement, isFromConfig: true } }, ...field.written };
}

/** A value in a file of settings, which can say where it is when it is wrong. */
export class Field {
  constructor(
    readonly value: unknown,
    private readonly locate: (path: Path) => Written,
    private readonly path: Path = [],
  ) {}

  get written(): Written {
    return this.locate(this.path);
  }

  at(...steps: Path): Field {
    return new Field(valueAt(this.value, steps), this.locate, [...this.path, ...steps]);
  }

  /** The items of a list, without the empty ones. */
  items(): Field[] {
    const items = Array.isArray(this.value) ? this.value.map((_, i) => this.at(i)) : [];
    return items.filter(({ value }) => value != null);
  }

  /** Reads the fields of a map, and throws a refusal for the first one that is unknown or wrong. */
  read<S extends MapShape>(shape: S): Shaped<S> {
    const unknown = Object.keys(isRecord(this.value) ? this.value : {}).find((key) => !Object.hasOwn(shape, key));
    if (unknown !== undefined)
      throw this.at(unknown).refusal(`is not a known key; use ${Object.keys(shape).join(', ')}`);
    const { value, defects } = conform(this.value, shape, true);
    if (defects[0]) throw this.at(...defects[0].path).refusal(defects[0].text);
    return value;
  }

  /** `text` continues a sentence that starts with the field's name. */
  refusal(text: string): Refusal {
    const { file, line } = this.written;
    const place = line === undefined ? file : `${file}:${line}`;
    return new Refusal(`${place}: ${showPath(this.path) || 'the file'} ${text}`);
  }
}

/** Calls `make`, and turns its error into a refusal of `subject`, which is a field or the start of the message. */
export function refusing<T>(subject: string | Field, make: () => T): T {
  try {
    return make();
  } catch (error) {
    const { message } = error as Error;
    throw subject instanceof Field ? subject.refusal(`is invalid: ${message}`) : new Refusal(subject + message);
  }
}
