/** What a release's manual tells users to write. It is read once, when the release is recorded. */
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { blocksOf, read } from '../tools/manual';

const pagesOf = (root: string) => [
  join(root, 'README.md'),
  ...readdirSync(join(root, 'docs')).map((name) => join(root, 'docs', name)),
];

/** The samples of a page, in order, are one program. */
export function programsOf(root: string): [name: string, text: string][] {
  return pagesOf(root)
    .filter((page) => blocksOf(page, 'ts').length)
    .map((page) => [basename(page, '.md').toLowerCase(), `${blocksOf(page, 'ts').join('\n')}\nexport { app };\n`]);
}

/** A program that compiles only while each type of the API reference has each of its members. */
export function typesOf(root: string): string {
  const types = read(join(root, 'api/index.api.md')).matchAll(
    /^export (?:abstract )?(?:class|interface) (\w+).*?^}/gms,
  );
  const picks = [...types].map(([body, name]) => {
    const members = body.match(/(?<=^ {4}(?:readonly |get )?)(?!constructor)[a-z]\w*(?=\??[:(])/gm) ?? [];
    return `  Pick<scrape.${name}, ${members.map((member) => `'${member}'`).join(' | ') || 'never'}>,\n`;
  });
  return `import type * as scrape from 'cdk8s-scrape';\n\nexport type Members = [\n${picks.join('')}];\n`;
}

/** The arguments of each call of the command. */
export function commandsOf(root: string): string[] {
  const scripts = pagesOf(root).flatMap((page) => [...blocksOf(page, 'sh'), ...blocksOf(page, 'console')]);
  const calls = scripts.flatMap((text) => text.replace(/\\\n */g, '').match(/(?<=npx cdk8s-scrape )[^>\n]+/g) ?? []);
  return calls.map((call) => call.replaceAll("'", '').trim());
}

export function ruleIdsOf(root: string): string[] {
  const [tables] = read(join(root, 'docs/rules.md')).match(/^## Rules$.*?^## /ms);
  return [...tables.matchAll(/^\|[^|`]*`([a-z-]+)`/gm)].map(([, id]) => id);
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
