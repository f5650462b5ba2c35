import { expect, test } from 'vitest';
import { PAGES, regenerate } from '../../scripts/manual-tables';
import { HOPS } from '../../src/check/results/report';
import { read } from '../manual/pages';

const textOf = (page) => read(page).replaceAll('\r\n', '\n');

test.each(Object.keys(PAGES))('the tables of %s are current', (page) => {
  expect(textOf(page), 'run "npm run docs"').toBe(regenerate(page, textOf(page)));
});

test("the page on verdicts and the README's picture list the hops in order", () => {
  const table = textOf('docs/verdicts.md').split('## The ten hops')[1];
  expect(table.match(/(?<=^\| `)\w+(?=` \|)/gm)).toEqual(HOPS);
  expect(textOf('README.md').match(/(?<=│ +\d+ )\w+/g)).toEqual(HOPS);
});
