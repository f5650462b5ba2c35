import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { CODE_BLOCK, pagesOf, ROOT, read } from './pages';

const proseOf = (page) => read(page).replace(CODE_BLOCK, '');

/** The anchors that GitHub gives a page. It numbers the headings that repeat. */
function anchorsOf(page) {
  const headings = (proseOf(page).match(/^#+ .*/gm) ?? []).map((line) =>
    line
      .toLowerCase()
      .replace(/^#+ |[^-\w ]/g, '')
      .replaceAll(' ', '-'),
  );
  return headings
    .flatMap((anchor, i) => [anchor, `${anchor}-${headings.slice(0, i).filter((one) => one === anchor).length}`])
    .concat(read(page).match(/(?<=<a id=")[^"]+/g) ?? []);
}

const linksOf = (page) =>
  [...proseOf(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)].map(([link, path, anchor]) => ({
    link,
    anchor,
    file: path ? resolve(ROOT, dirname(page), path) : resolve(ROOT, page),
  }));

test.each([...pagesOf(), 'CHANGELOG.md'])('each link of %s leads to a file, and to a heading in it', (page) => {
  const links = linksOf(page);
  const files = new Set(links.filter(({ file, anchor }) => anchor && existsSync(file)).map(({ file }) => file));
  const anchors = new Map([...files].map((file) => [file, anchorsOf(file)]));
  const broken = links.filter(({ file, anchor }) =>
    anchor ? !anchors.get(file)?.includes(anchor) : !existsSync(file),
  );
  expect(broken.map(({ link }) => link)).toEqual([]);
});

test('the README links to every page', () => {
  const linked = linksOf('README.md').map(({ file }) => file);
  expect(pagesOf().filter((page) => page !== 'README.md' && !linked.includes(resolve(ROOT, page)))).toEqual([]);
});
