/** What a release's manual tells users to write. It is read once, when the release is recorded. */
import { basename, join } from 'node:path';
import { blocksOf, pagesOf, read } from '../manual/pages';

const pathsOf = (root: string) => pagesOf(root).map((page) => join(root, page));

/** The samples of a page, in order, are one program. */
export function programsOf(root: string): [name: string, text: string][] {
  return pathsOf(root)
    .filter((page) => blocksOf(page, 'ts').length)
    .map((page) => [basename(page, '.md').toLowerCase(), `${blocksOf(page, 'ts').join('\n')}\nexport { app };\n`]);
}

/** The words in the code spans of some Markdown. */
export const wordsOfCode = (text: string) => new Set((text.match(/`[^`]+`/g) ?? []).join().match(/\w+/g));

/** The words that the manual shows as code or in a TypeScript sample. The generated reference, which has all, is left out. */
export function shownWordsOf(root: string): Set<string> {
  const pages = pathsOf(root).filter((page) => basename(page) !== 'api.md');
  const inProse = pages.flatMap((page) => [...wordsOfCode(read(page).replace(/^```.*?^```$/gms, ''))]);
  const inSamples = pages.flatMap((page) => blocksOf(page, 'ts').join().match(/\w+/g) ?? []);
  return new Set([...inProse, ...inSamples]);
}

/** The arguments of each call of the command. One with `--live` would reach the cluster of whoever runs the tests. */
export function commandsOf(root: string): string[] {
  const scripts = pathsOf(root).flatMap((page) => [...blocksOf(page, 'sh'), ...blocksOf(page, 'console')]);
  const calls = scripts.flatMap((text) => text.replace(/\\\n */g, '').match(/(?<=npx cdk8s-scrape )[^>\n]+/g) ?? []);
  return calls.filter((call) => !call.includes('--live')).map((call) => call.replaceAll("'", '').trim());
}

export function ruleIdsOf(root: string): string[] {
  return read(join(root, 'docs/rules.md')).match(/(?<=^### )[a-z-]+$/gm);
}

/** A value of `--collector` for each preset, with all its options. */
export function presetsOf(root: string): string[] {
  const [table] = read(join(root, 'docs/collectors.md')).match(/<!-- presets -->.*<!-- \/presets -->/s);
  const setting = (option: string) => {
    if (/^(allow|autopilot|clusterWide|ignore|override)/.test(option)) return `${option}=true`;
    if (option.endsWith('Labels')) return `${option}.a=a`;
    return option.endsWith('Interval') ? `${option}=1m` : `${option}=a`;
  };
  return table.match(/^\| `.*/gm).map((row) => {
    const [preset, , ...options] = [...row.matchAll(/`(.*?)`/g)].map(([, word]) => word);
    return options.length ? `${preset}:${options.map(setting).join(',')}` : preset;
  });
}
