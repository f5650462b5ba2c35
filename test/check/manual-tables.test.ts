import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PAGES, regenerate } from '../../scripts/manual-tables';
import { HOPS } from '../../src/check/results/report';
import { CATALOGUE } from '../../src/check/warnings/catalogue';

const textOf = (page) => readFileSync(new URL(`../../${page}`, import.meta.url), 'utf8').replaceAll('\r\n', '\n');

test.each(Object.keys(PAGES))('the tables of %s are current', (page) => {
  expect(textOf(page), 'run "npm run docs"').toBe(regenerate(page, textOf(page)));
});

test('the page of rules lists the hops in order', () => {
  const page = textOf('docs/rules.md');
  const section = page.slice(page.indexOf('## Hops'), page.indexOf('## Rules'));
  expect([...section.matchAll(/^\| `(\w+)` \|/gm)].map(([, hop]) => hop)).toEqual(HOPS);
});

test('the page of rules has a row for every rule, with its summary', () => {
  const page = regenerate('docs/rules.md', textOf('docs/rules.md'));
  const missing = CATALOGUE.filter(({ id, summary }) => !page.includes(`\`${id}\` | ${summary} |`));
  expect(missing.map(({ id }) => id)).toEqual([]);
});
