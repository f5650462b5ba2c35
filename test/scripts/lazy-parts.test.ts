import { createRequire } from 'node:module';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { expect, test } from 'vitest';
import { splitLazyParts } from '../../scripts/build/lazy-parts.mjs';
import { folderOf } from '../cli/support';

/** As esbuild writes it. The typical app is taken to call only `common`. */
const BUNDLE = `
// build/lib/util/numbers.js
var count = 0;
function next() { return ++count; }
function* upTo(n) { for (let i = 1; i <= n; i++) yield i; }
function common(n) { return n * 2; }

// build/lib/check/fixes/faults.js
var PREFIX = "fault";
var Fault = class extends Error { name = PREFIX; };
function fail() { throw new Fault("broken"); }
function rare(n) { return [...upTo(n)].map(common); }
function itself() { return itself; }
function owner() { return this; }

// build/lib/index.js
var api = { next, common, fail, rare, itself, owner, count: () => count };
export { api };
`;

function load() {
  const { main, parts } = splitLazyParts(BUNDLE, new Set(['common']));
  const folder = folderOf({ 'main.js': transformSync(main, { format: 'cjs' }).code, ...Object.fromEntries(parts) });
  const require = createRequire(join(folder, 'main.js'));
  const loaded = () => [...parts.keys()].filter((file) => require.resolve(`./${file}`) in require.cache);
  return { main, loaded, api: require('./main.js').api };
}

test('a part is loaded when one of its functions is first called', () => {
  const { api, loaded } = load();
  expect([api.common(2), loaded()]).toEqual([4, []]);
  expect([api.rare(0), loaded()]).toEqual([[], ['parts/util.js', 'parts/check-fixes.js']]);
  expect(api.rare(2)).toEqual([2, 4]);
});

test('a constant or class that only one part uses goes with it', () => {
  const { api, main } = load();
  expect(main).not.toMatch(/PREFIX|Fault/);
  expect(api.fail).toThrow(expect.objectContaining({ name: 'fault' }));
});

test('a function that has moved keeps its identity, its `this` and its name in a stack trace', () => {
  const { api } = load();
  expect(api.itself()).toBe(api.itself);
  expect(api.owner()).toBe(api);
  expect(api.fail).toThrow(expect.objectContaining({ stack: expect.stringMatching(/at (\w+\.)?fail .*check-fixes/) }));
});

test('a function that uses a variable that changes stays beside it', () => {
  const { api, loaded } = load();
  expect([api.next(), api.next(), api.count(), loaded()]).toEqual([1, 2, 2, []]);
});
