import { expect, test } from 'vitest';
import { importFaults } from '../../scripts/import-rules.mjs';
import { folderOf } from '../cli/support';

/** A source tree that keeps every rule. */
const TREE = {
  'util/lists.ts': "import { posix } from 'node:path';",
  'programs/known/kueue.ts': '',
  'programs/known/catalogue.ts': "import { kueue } from './kueue';",
  'check/engine.ts': "import { hops } from './hops/all'; import { all } from '../programs/known/catalogue';",
  'check/hops/all.ts': "import { tls } from './tls/tls'; import { auth } from './auth/auth';",
  'check/hops/tls/tls.ts': "import { port } from '../port/port';",
  'check/hops/auth/auth.ts': "import { tls } from '../tls/tls';",
  'check/hops/port/port.ts': "import { unique } from '../../../util/lists';",
  'constructs/metrics-flags.ts': "import { App } from 'cdk8s'; import { kueue } from '../programs/known/kueue';",
  'index.ts': "export { MetricsFlags } from './constructs/metrics-flags';",
  'cli/index.ts': "import { readFileSync } from 'node:fs';",
  'testing/index.ts': "import { MetricsFlags } from '..';",
};

const lint = (added: Record<string, string>) => importFaults(folderOf({ ...TREE, ...added }));

test('a tree that keeps the rules passes', () => {
  expect(lint({})).toEqual([]);
});

test('two folders that import each other are named, with an import for each way', () => {
  expect(lint({ 'check/hops/port/names.ts': "import type { Tls } from '../tls/tls';" })).toEqual([
    `these folders import each other: check/hops/port/, check/hops/tls/
  check/hops/port/names.ts imports check/hops/tls/tls.ts
  check/hops/tls/tls.ts imports check/hops/port/port.ts`,
  ]);
});

test.each([
  [
    'a longer cycle',
    'check/hops/port/a.ts',
    "export * from '../auth/auth'",
    'auth/, check/hops/port/, check/hops/tls/',
  ],
  ['a cycle with the files of a parent', 'check/hops/a.ts', "import '../engine'", 'check/*.ts, check/hops/'],
  ['a cycle from deep in a folder', 'check/hops/tls/a.ts', "import('../../engine')", 'check/*.ts, check/hops/'],
  ['an import from a later layer', 'kube/a.ts', "import type { A } from '../check/engine'", 'only from those above it'],
  ['the command in the library', 'index.ts', "export * from './cli'", 'only from those above it'],
  ['a folder that is in no layer', 'extras/a.ts', '', 'extras/a.ts is in no layer'],
  ['cdk8s in the checker', 'pods/a.ts', "import type { Pod } from 'cdk8s-plus-28'", 'uses no cdk8s'],
  ['I/O in the checker', 'yaml/a.ts', "const fs = require('fs')", 'does no I/O'],
  ['a particular program', 'constructs/a.ts', "import '../programs/known/kueue'", 'a program is data'],
])('it refuses %s', (_, file, text, reason) => {
  expect(lint({ [file]: text })).toEqual([expect.stringContaining(reason)]);
});
