import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { EXAMPLES } from '../../scripts/rule-reference/examples';
import { entryOf, rulesPage } from '../../scripts/rule-reference/page';
import { docsOf } from '../../src/check/report/findings';
import { CATALOGUE } from '../../src/check/warnings/catalogue';
import { lazy } from '../../src/util/collections';
import { path } from '../check/support/changes';

const PAGE = fileURLToPath(new URL('../../docs/rules.md', import.meta.url));
// Making the page runs every example, so the tests share one copy.
const page = lazy(rulesPage);
const ids = CATALOGUE.map(({ id }) => id);

// "npm run docs" runs this test with --update, which rewrites the page.
test('docs/rules.md is current, or else run "npm run docs"', async () => {
  await expect(await page()).toMatchFileSnapshot(PAGE);
});

test('there is an example for each rule, and for nothing else', () => {
  expect(Object.keys(EXAMPLES).sort()).toEqual(ids.toSorted());
});

test("each rule's link leads to a heading of the page", async () => {
  const anchors = (await page()).match(/(?<=^### ).*/gm).map((heading) => `/docs/rules.md#${heading}`);
  expect(ids.filter((id) => !anchors.some((anchor) => docsOf(id).endsWith(anchor)))).toEqual([]);
});

describe('no entry is written', () => {
  const rule = CATALOGUE.find(({ id }) => id === 'wrong-path');

  test.each([
    ['with no example', undefined, 'has no example'],
    ['for an example that does not raise the rule', { fault: path('/metrics') }, 'does not raise it'],
    ['for a correction that leaves the finding', { fault: path('/a'), cure: path('/b') }, 'leaves wrong-path'],
  ])('%s', (_, example, error) => expect(entryOf(rule, example)).rejects.toThrow(error));
});
