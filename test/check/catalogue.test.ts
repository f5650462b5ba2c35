import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CATALOGUE } from '../../src/check/warnings/catalogue';

const ids = CATALOGUE.map(({ id }) => id);

test('every rule has examples that raise it and examples that do not', () => {
  const folder = new URL('.', import.meta.url);
  const tested = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.test.ts'))
    .flatMap((name) => [...readFileSync(new URL(name, folder), 'utf8').matchAll(/^testRule\('([^']+)'/gm)])
    .map(([, id]) => id);
  // These need a file, so ambiguity.test.ts and config-file.test.ts cannot go through checkManifests.
  const ofFiles = ['ambiguous-field', 'unused-suppression', 'unused-dialect'];
  expect([...new Set(tested), ...ofFiles].sort()).toEqual(ids.toSorted());
});

test('ids are distinct, and fit in the name of a suppression', () => {
  expect(new Set(ids).size).toBe(ids.length);
  for (const id of ids) expect(id).toMatch(/^[a-z][a-z-]{1,61}[a-z]$/);
});

test('every rule is described in a sentence', () => {
  for (const { summary } of CATALOGUE) expect(summary).toMatch(/^[A-Z].{20,}\.$/);
});
