import { parseArgs } from 'node:util';
import { engineOptions } from '../check/check-manifests';
import type { EngineOptions } from '../check/engine';
import { FailOn } from '../check/report/report';
import { own } from '../util/collections';
import { parseCollectorFlag } from './collector-flag';
import { FORMATS, type Format } from './formats';
import { type Exclusions, exclusionsOf } from './read/exclusions';
import { Refusal } from './refusal';

export interface Call {
  readonly paths: readonly string[];
  readonly excludes: Exclusions;
  readonly options: EngineOptions;
  readonly failOn: FailOn;
  readonly format: Format;
}

const OPTIONS = {
  complete: { type: 'boolean' },
  namespace: { type: 'string', short: 'n' },
  collector: { type: 'string', multiple: true },
  exclude: { type: 'string', multiple: true },
  'fail-on': { type: 'string' },
  format: { type: 'string' },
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
  if (command === undefined) throw new Refusal(`no command is given; use check or explain, or ${SEE_HELP}`);

  const { complete, namespace, collector = [], format = 'text', 'fail-on': failOn = FailOn.ERROR } = values;
  const { exclude = [] } = values;
  if (exclude.includes('')) throw new Refusal(`--exclude needs a value; ${SEE_HELP}`);
  const formats = choose<Record<string, Format>>('the command', command, FORMATS);
  const levels = Object.fromEntries(Object.values(FailOn).map((level) => [level, level]));
  return {
    paths,
    excludes: refusing('--exclude: ', () => exclusionsOf(exclude)),
    format: choose(`--format for ${command}`, format, formats),
    failOn: choose('--fail-on', failOn, levels),
    options: {
      ...refusing('', () => engineOptions({ complete, namespace })),
      explains: command === 'explain',
      collectors: collector.flatMap((text) => refusing('--collector: ', () => parseCollectorFlag(text))),
    },
  };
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
