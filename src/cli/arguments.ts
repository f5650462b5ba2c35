import { parseArgs } from 'node:util';
import { engineOptions } from '../check/check-manifests';
import type { EngineOptions } from '../check/engine';
import { FailOn } from '../check/report/report';
import { own } from '../util/collections';
import { parseCollectorFlag } from './collector-flag';
import { FIX_FORMATS, type FixFormat } from './fix/formats';
import { FORMATS, type Format } from './formats';
import { type Exclusions, exclusionsOf } from './read/exclusions';
import { Refusal } from './refusal';

interface CommonCall {
  readonly paths: readonly string[];
  readonly excludes: Exclusions;
  readonly options: EngineOptions;
  readonly failOn: FailOn;
}

export interface CheckCall extends CommonCall {
  readonly command: 'check';
  readonly format: Format;
}

export interface FixCall extends CommonCall {
  readonly command: 'fix';
  /** Absent where it only writes. */
  readonly format?: FixFormat;
  readonly writes: boolean;
}

export type Call = CheckCall | FixCall;

const OPTIONS = {
  complete: { type: 'boolean' },
  namespace: { type: 'string', short: 'n' },
  collector: { type: 'string', multiple: true },
  exclude: { type: 'string', multiple: true },
  'fail-on': { type: 'string' },
  format: { type: 'string' },
  write: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

const SEE_HELP = 'see cdk8s-scrape --help';

export function parseArguments(args: readonly string[]): Call | 'help' | 'version' {
  refuseMisusedOptions(args);
  const { values, positionals } = parseArgs({ args: [...args], options: OPTIONS, allowPositionals: true });
  const [command, ...paths] = positionals;
  if (values.help || command === 'help') return 'help';
  if (values.version) return 'version';
  if (command === undefined) throw new Refusal(`no command is given; use check, explain or fix, or ${SEE_HELP}`);

  const { complete, namespace, collector = [], format, write, 'fail-on': failOn = FailOn.ERROR } = values;
  const { exclude = [] } = values;
  if (exclude.includes('')) throw new Refusal(`--exclude needs a value; ${SEE_HELP}`);
  choose<unknown>('the command', command, { ...FORMATS, fix: FIX_FORMATS });
  const levels = Object.fromEntries(Object.values(FailOn).map((level) => [level, level]));
  return {
    paths,
    excludes: refusing('--exclude: ', () => exclusionsOf(exclude)),
    ...(command === 'fix' ? fixOutput(paths, format, write) : checkOutput(command, format, write)),
    failOn: choose('--fail-on', failOn, levels),
    options: {
      ...refusing('', () => engineOptions({ complete, namespace })),
      explains: command === 'explain',
      collectors: collector.flatMap((text) => refusing('--collector: ', () => parseCollectorFlag(text))),
    },
  };
}

function checkOutput(command: string, format = 'text', write = false): Omit<CheckCall, keyof CommonCall> {
  if (write) throw new Refusal(`--write is an option of fix, and not of ${command}`);
  return { command: 'check', format: choose(`--format for ${command}`, format, FORMATS[command] ?? {}) };
}

function fixOutput(paths: readonly string[], format?: string, writes = false): Omit<FixCall, keyof CommonCall> {
  const chosen = choose('--format for fix', format ?? 'yaml', FIX_FORMATS);
  if (writes && (!paths.length || paths.includes('-'))) {
    throw new Refusal('--write cannot edit standard input; name files or directories, or leave it out');
  }
  if (writes && format === 'kustomize') {
    throw new Refusal('--write edits the files that --format kustomize would patch; use one of them');
  }
  return { command: 'fix', writes, format: writes && !format ? undefined : chosen };
}

/** Node's own messages for these run to several lines. */
function refuseMisusedOptions(args: readonly string[]): void {
  const { tokens } = parseArgs({ args: [...args], options: OPTIONS, strict: false, tokens: true });
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const { name, rawName, value, inlineValue } = token;
    const type = own<{ type: string }>(OPTIONS, name)?.type;
    if (!type) throw new Refusal(`${rawName} is not an option; ${SEE_HELP}`);
    if (type === 'boolean' && value !== undefined) throw new Refusal(`${rawName} takes no value`);
    if (type === 'string' && (value === undefined || (!inlineValue && value.startsWith('-')))) {
      throw new Refusal(`${rawName} needs a value; ${SEE_HELP}`);
    }
  }
}

function choose<T>(what: string, name: string, choices: Readonly<Record<string, T>>): T {
  const choice = own(choices, name);
  if (choice) return choice;
  throw new Refusal(`${what} cannot be "${name}"; use one of ${Object.keys(choices).join(', ')}`);
}

function refusing<T>(prefix: string, make: () => T): T {
  try {
    return make();
  } catch (error) {
    throw new Refusal(prefix + (error as Error).message);
  }
}
