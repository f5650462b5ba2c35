/** Reads and rewrites the flags of a container that we set up. Its words may still hold a `Lazy`. */

import { type Flag, isFlag, parseFlags } from '../../kube/flags';
import { programFlagsIndex, shellScriptIndex } from '../../kube/shell';
import { isBooleanFlag } from '../../programs/known/catalogue';
import { compact, gather } from '../../util/collections';
import type { ContainerJson } from '../objects/rendered-shapes';

/** Flags by name. A flag whose value is undefined is removed. */
export type FlagValues = Record<string, string | undefined>;

type Words = Pick<ContainerJson, 'command' | 'args'>;

function commandLineOf({ command, args }: Words): string[] {
  // A Lazy word cannot be read yet, and counts as some other flag.
  return [...(command ?? []), ...(args ?? [])].map((word) => (typeof word === 'string' ? word : '--lazy='));
}

export function flagsOf(container: Words): readonly Flag[] {
  return parseFlags(commandLineOf(container), isBooleanFlag).flags;
}

export function flagValue(container: Words, name: string | undefined): string | undefined {
  return flagsOf(container).findLast((flag) => flag.name === name)?.value;
}

export function runsScript(container: Words): boolean {
  return shellScriptIndex(commandLineOf(container)) !== undefined;
}

/**
 * Replaces each flag where it stands. New flags go first, since Go stops reading flags at a word that is not one.
 * `booleanFlag` names a flag of `values` that takes no separate value.
 */
export function setFlags(container: Words, values: FlagValues, booleanFlag?: string): Words {
  const { command, args } = container;
  const words = commandLineOf(container);
  // What precedes `--` in the command belongs to a wrapper such as tini.
  const start = (command ?? []).lastIndexOf('--') + 1;
  // Each word has a slot, so that indexes stay valid while words are replaced. A last slot is for appended flags.
  const slots: string[][] = [...(command ?? []), ...(args ?? [])].map((word) => [word]);
  slots.push([]);
  const pending = new Map(Object.entries(values).filter(([, value]) => value !== undefined));
  const take = (name: string) => {
    const word = pending.has(name) ? [`--${name}=${pending.get(name)}`] : [];
    pending.delete(name);
    return word;
  };

  const isBoolean = (name: string) => name === booleanFlag || isBooleanFlag(name);
  for (const { name, index, length } of parseFlags(words.slice(start), isBoolean).flags) {
    if (!Object.hasOwn(values, name)) continue;
    const at = start + index;
    const hasStrayValue = !words[at]?.includes('=') && /^(true|false)$/.test(words[at + 1] ?? '');
    slots[at] = take(name);
    if (length === 2 || hasStrayValue) slots[at + 1] = [];
  }
  const earliest = Math.max(start, programFlagsIndex(words));
  const first = words.findIndex((word, i) => i >= earliest && (isFlag(word) || word === '--'));
  slots.at(first)?.unshift(...gather([...pending.keys()], take));

  const wordsIn = (from: number, to?: number) => gather(slots.slice(from, to), (slot) => slot);
  const rest = wordsIn(command?.length ?? 0);
  return compact({ command: command && wordsIn(0, command.length), args: args || rest.length ? rest : undefined });
}
