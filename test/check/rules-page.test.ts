import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PAGE, regenerate } from '../../scripts/rules-page';
import { HOPS } from '../../src/check/report/report';

const page = readFileSync(new URL(`../../${PAGE}`, import.meta.url), 'utf8').replaceAll('\r\n', '\n');

test('the page of rules is current', () => {
  expect(page, 'run "npx tsx scripts/rules-page.ts"').toBe(regenerate(page));
});

test('it lists the hops in order', () => {
  const section = page.slice(page.indexOf('## Hops'), page.indexOf('## Rules'));
  expect([...section.matchAll(/^\| `(\w+)` \|/gm)].map(([, hop]) => hop)).toEqual(HOPS);
});
