import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { CATALOGUE } from '../../src/check/warnings/catalogue';
import { LABEL_KEY } from '../../src/kube/names';
import { meta } from './support/changes';
import { check } from './support/setup';

const ids = CATALOGUE.map(({ id }) => id);

/** The full names of the checker's tests, as vitest collects them. Skipped tests are not among them. */
function collectedTests(): string[] {
  const cwd = fileURLToPath(new URL('../..', import.meta.url));
  const args = ['node_modules/vitest/vitest.mjs', 'list', 'test/check', '--no-isolate', '--maxWorkers=1', '--json'];
  const listed = execFileSync(process.execPath, args, { cwd, encoding: 'utf8', maxBuffer: 2 ** 26 });
  return JSON.parse(listed).map(({ name }) => name);
}

test('every rule has a testRule, with examples that raise it and examples that do not', () => {
  const names = collectedTests();
  const rulesWith = (labels: string) =>
    new Set(names.flatMap((name) => name.match(`^(\\S+) > (?:${labels}): `)?.[1] ?? []));
  // These need a file, so ambiguity.test.ts and config-file.test.ts cannot go through checkManifests.
  const ofFiles = ['ambiguous-field', 'unused-suppression', 'unused-dialect'];
  // These need a running collector, so test/live has their examples.
  const ofClusters = CATALOGUE.filter(({ summary }) => summary.startsWith('In a live cluster')).map(({ id }) => id);
  expect([...rulesWith('down|warns'), ...ofFiles, ...ofClusters].sort()).toEqual(ids.toSorted());
  expect([...rulesWith('silent|up'), ...ofFiles, ...ofClusters].sort()).toEqual(ids.toSorted());
});

test('no two rules share an id', () => {
  expect(new Set(ids).size).toBe(ids.length);
});

test('every rule can be suppressed by an annotation that the API server takes', () => {
  const annotations = Object.fromEntries(ids.map((id) => [`suppress.cdk8s-scrape/${id}`, 'on purpose']));
  // The key of an annotation has the syntax of a label's.
  expect(Object.keys(annotations).filter((key) => !LABEL_KEY.test(key))).toEqual([]);
  expect(check(meta('monitor', { annotations })).findings).toEqual([]);
});
