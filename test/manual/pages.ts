import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '../..');

export const read = (page) => readFileSync(resolve(ROOT, page), 'utf8');

/** The README and each page of the manual, by its path from `root`. */
export function pagesOf(root = ROOT) {
  const names = readdirSync(join(root, 'docs'), { recursive: true }).filter((name) => name.endsWith('.md'));
  return ['README.md', ...names.sort().map((name) => `docs/${name}`)];
}

export const CODE_BLOCK = /^```(\w+)\n(.*?)^```$/gms;

/** The code blocks of a page that are in one language. */
export const blocksOf = (page, language) =>
  [...read(page).matchAll(CODE_BLOCK)].filter((m) => m[1] === language).map((m) => m[2]);

/** The finding that the README quotes for its sample, once a patch has broken that. */
export const readmeFinding = () => blocksOf('README.md', 'text').find((block) => block.startsWith('error '));
