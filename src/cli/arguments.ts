import { parseArgs } from 'node:util';
import { engineOptions } from '../check/check-manifests';
import { FailOn } from '../check/results/report';
import { own } from '../util/collections';
import { parseCollectorFlag } from './collector-flag';
import { FIX_FORMATS, type FixFormat } from './fix/formats';
import { FORMATS, type Format } from './formats';
import { exclusionsOf } from './read/exclusions';
import { Refusal } from './refusal';
import type { Settings } from './settings/settings';

interface CommonCall {
  readonly paths: readonly string[];
  readonly configFile?: string;
  /** Only what the flags give. */
  readonly settings: Settings;
}

export interface CheckCall extends CommonCall {
  readonly command: 'check' | 'explain';
  readonly format: Format;
}

export interface FixCall extends CommonCall {
  readonly command: 'fix';
  /** Absent where it only writes. */
  readonly format?: FixFormat;
  readonly writes: boolean;
  readonly unsafeFixes: boolean;
  readonly annotates: boolean;
}

export type Call = CheckCall | FixCall;

const OPTIONS = {
  config: { type: 'string' },
  complete: { type: 'boolean' },
  'no-complete': { type: 'boolean' },
  namespace: { type: 'string', short: 'n' },
  collector: { type: 'string', multiple: true },
  exclude: { type: 'string', multiple: true },
  'default-path': { type: 'string' },
  'fail-on': { type: 'string' },
  format: { type: 'string' },
  write: { type: 'boolean' },
  'unsafe-fixes': { type: 'boolean' },
  annotate: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

type Flags = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>['values'];

const FIX_OPTIONS = ['write', 'unsafe-fixes', 'annotate'] as const;
const SEE_HELP = 'see cdk8s-scrape --help';

export function parseArguments(args: readonly string[]): Call | 'help' | 'version' {
  refuseMisusedOptions(args);
  const { values, positionals } = parseArgs({ args: [...args], options: OPTIONS, allowPositionals: true });
  const [command, ...named] = positionals;
  if (values.help || command === 'help') return 'help';
  if (values.version) return 'version';
  if (command === undefined) throw new Refusal(`no command is given; use check, explain or fix, or ${SEE_HELP}`);

  const { config, 'default-path': defaultPath } = values;
  const paths = named.length || !defaultPath ? named : [defaultPath];
  choose<unknown>('the command', command, { ...FORMATS, fix: FIX_FORMATS });
  return {
    paths,
    configFile: config,
    ...(command === 'fix' ? fixCall(paths, values) : checkCall(command, values)),
    settings: settingsOf(values),
  };
}

function settingsOf(flags: Flags): Settings {
  const { complete, 'no-complete': isPartial, namespace, collector, exclude = [], 'fail-on': failOn } = flags;
  if (complete && isPartial) throw new Refusal('--complete and --no-complete contradict each other; use one of them');
  const levels = Object.fromEntries(Object.values(FailOn).map((level) => [level, level]));
  return {
    complete: isPartial ? false : complete,
    namespace: refusing('', () => engineOptions({ namespace })).namespace,
    collectors: collector?.flatMap((text) => refusing('--collector: ', () => parseCollectorFlag(text))),
    failOn: failOn === undefined ? undefined : choose('--fail-on', failOn, levels),
    excludes: refusing('--exclude: ', () => exclusionsOf(exclude)),
  };
}

function checkCall(command: string, flags: Flags): Omit<CheckCall, keyof CommonCall> {
  const misplaced = FIX_OPTIONS.find((name) => flags[name]);
  if (misplaced) throw new Refusal(`--${misplaced} is an option of fix, and not of ${command}`);
  return {
    command: command === 'explain' ? command : 'check',
    format: choose(`--format for ${command}`, flags.format ?? 'text', FORMATS[command] ?? {}),
  };
}

function fixCall(paths: readonly string[], flags: Flags): Omit<FixCall, keyof CommonCall> {
  const { format, write: writes = false, 'unsafe-fixes': unsafeFixes = false, annotate: annotates = false } = flags;
  const chosen = choose('--format for fix', format ?? 'yaml', FIX_FORMATS);
  if (writes && (!paths.length || paths.includes('-'))) {
    throw new Refusal('--write cannot edit standard input; name files or directories, or leave it out');
  }
  if (writes && format === 'kustomize') {
    throw new Refusal('--write edits the files that --format kustomize would patch; use one of them');
  }
  return { command: 'fix', writes, unsafeFixes, annotates, format: writes && !format ? undefined : chosen };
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
    if (type === 'string' && (!value || (!inlineValue && value.startsWith('-')))) {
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
