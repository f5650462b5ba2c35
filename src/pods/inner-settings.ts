/**
 * Settings inside other text: a script, a list of options, a file of blocks or tags, or a later document of a YAML file.
 * They are found by pattern and not parsed, so they can cast doubt on a scrape but never confirm it.
 */

import { posix } from 'node:path';
import type { Place } from '../cluster/place';
import { type FlatSetting, laterSettingsOf } from '../programs/config-files';
import { gather, memoized } from '../util/collections';
import { type ConfigFile, LONGEST_FILE, possibleFilesOf } from './config-files';
import { keyedSetting, type OtherSetting } from './guesses';
import { handlerWordsOf } from './ports';
import type { Process } from './process';

/** The extensions of the files for which we have no full parser. */
const LOOSE_FILE = /^(\.(conf|config|cfg|cnf|hcl|xml|env))?$/;

export function innerSettingsOf(process: Process, outer: readonly OtherSetting[]): OtherSetting[] {
  const within = (text: string, at: Place, file?: ConfigFile, read = pairsIn) =>
    (text.length > LONGEST_FILE ? [] : read(text)).map(([name, value]) => keyedSetting({ name, value, at }, file));
  const { words, script } = process;
  return [
    ...within(script ?? words.filter((word) => !word.startsWith('--')).join(' , '), process.wordPlace(0)),
    ...gather(outer, ({ value, at, file }) => (!file && /[=\s{:]/.test(value) ? within(`, ${value}`, at) : [])),
    ...gather(possibleFilesOf(process), (file) => {
      const extension = posix.extname(file.path);
      if (/^\.(ba)?sh$/.test(extension)) return mayStartServer(process, file) ? within(file.text, file.at) : [];
      if (/^\.ya?ml$/.test(extension)) return within(file.text, file.at, file, laterSettingsOf);
      return LOOSE_FILE.test(extension) ? within(file.text, file.at, file) : [];
    }),
  ];
}

/** The image's entrypoint may run any mounted script, so we rule out just those that only a probe or hook names. */
function mayStartServer({ container, words, script }: Process, { path }: ConfigFile): boolean {
  const namesIt = (word: string) => word.includes(posix.basename(path));
  return (script ? [script] : words).some(namesIt) || !handlerWordsOf(container).some(namesIt);
}

const NAME = /[a-z][\w.-]{0,99}/.source;
const VALUE = /["']?([^\s"',;{}]{1,200}(?: ssl\b)?)/.source;
const PIECE = new RegExp(
  [
    `(?<![\\w.-])(${NAME})(?: "[^"\\n]{0,99}")?["']? ?[=:]? ?\\{`,
    '(\\{)',
    '\\}',
    // The value is only looked ahead at, since it may be a setting itself.
    `(?<![\\w./-])(?:-D|--?)?(${NAME})["']?(?: ?=|:(?![/\\d])) ?(?=${VALUE})`,
    `(?:(?<![\\w-])--?|(?<=(?:^|[;{]) ?))(${NAME})(?= (?!-)${VALUE}|\\s|$)`,
    `(?<![\\w/.])((?:localhost|127\\.0\\.0\\.1|\\[::1\\]):\\d+)(?![\\d/])`,
  ].join('|'),
  'gim',
);

/** Each key starts with the names of its enclosing blocks. Many pods may share one text, so the results are kept. */
const pairsIn = memoized((text: string): readonly FlatSetting[] => {
  const pairs: FlatSetting[] = [];
  const blocks: string[] = [];
  for (const match of asBlocks(text).matchAll(PIECE)) {
    const [, block = match[2], , name = match[5], value = match[6], , , address] = match;
    if (block) blocks.push(block);
    else if (address) pairs.push(['an address', address]);
    else if (name) pairs.push([[...blocks.slice(-3).filter((one) => one !== '{'), name].join('.'), value ?? 'true']);
    else blocks.pop();
  }
  return pairs;
}, 64);

/** Drops comments and the calls of HTTP clients, and writes the tags of XML as blocks. */
function asBlocks(text: string): string {
  return text
    .replace(/[ \t]+/g, ' ')
    .replace(/(?<!\S)#.*|\b(curl|wget) .*|<!--[^>]{0,2000}>/g, '')
    .replace(/<([\w.-]{1,99})>([^<\n]{0,200})<\/\1>/g, ';$1=$2;')
    .replace(/<\/[\w.-]{1,99}>|\/>/g, '}')
    .replace(/<([a-z][\w.-]{0,99})>?/gi, ' $1 {');
}
