import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { memoized } from '../../src/util/collections';
import { CODE_BLOCK, pagesOf, ROOT, read } from './pages';

const proseOf = (page) => read(page).replace(CODE_BLOCK, '');

/** The anchors that GitHub gives a page. It numbers the headings that repeat. */
const anchorsOf = memoized((page) => {
  const headings = (proseOf(page).match(/^#+ .*/gm) ?? []).map((line) =>
    line
      .toLowerCase()
      .replace(/^#+ |[^-\w ]/g, '')
      .replaceAll(' ', '-'),
  );
  return headings
    .flatMap((anchor, i) => [anchor, `${anchor}-${headings.slice(0, i).filter((one) => one === anchor).length}`])
    .concat(read(page).match(/(?<=<a id=")[^"]+/g) ?? []);
});

const linksOf = (page) =>
  [...proseOf(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)].map(([link, path, anchor]) => ({
    link,
    anchor,
    file: path ? resolve(ROOT, dirname(page), path) : resolve(ROOT, page),
  }));

test.each([...pagesOf(), 'CHANGELOG.md'])('each link of %s leads to a file, and to a heading in it', (page) => {
  const isBroken = ({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
  const broken = linksOf(page).filter(isBroken);
  expect(broken.map(({ link }) => link)).toEqual([]);
});

test('the README links to every page', () => {
  const linked = linksOf('README.md').map(({ file }) => file);
  expect(pagesOf().filter((page) => page !== 'README.md' && !linked.includes(resolve(ROOT, page)))).toEqual([]);
});
