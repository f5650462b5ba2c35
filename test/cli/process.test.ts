import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { bundle } from '../../scripts/build/bundle.mjs';
import { BROKEN, WORKING } from './support';

let folder: string;

// Inside the checkout, so that the bundle finds its dependencies.
beforeAll(async () => {
  mkdirSync('.build', { recursive: true });
  folder = mkdtempSync('.build/cli-');
  const files = await bundle({}, 'src/cli/index.ts');
  writeFileSync(join(folder, 'cli.js'), files.get('cli.js'), { mode: 0o755 });
  writeFileSync(join(folder, 'fleet.yaml'), execFileSync('node', ['bench/fleet.mjs', '500'], { maxBuffer: 2 ** 24 }));
});
afterAll(() => rmSync(folder, { recursive: true }));

function shell(script: string, input = '') {
  const options = { cwd: folder, input, encoding: 'utf8', maxBuffer: 2 ** 24 } as const;
  const { status, stdout, stderr } = spawnSync('bash', ['-o', 'pipefail', '-c', script], options);
  return { status, stdout, stderr };
}

test.each([
  [WORKING, 0],
  [BROKEN, 1],
  ['a: b: c', 2],
])('the process exits with the status (%#)', (input, status) => {
  expect(shell('./cli.js check -', input).status).toBe(status);
});

test('a slow reader gets all of a large report', () => {
  const { status, stdout } = shell('./cli.js check --format json fleet.yaml | { read -r first; sleep 0.2; cat; }');
  expect(status).toBe(1);
  expect(JSON.parse(`{${stdout}`).scrapes).toHaveLength(500);
});

test('a reader that stops early causes no error, and leaves the status as it is', () => {
  expect(shell('./cli.js check --format json fleet.yaml | head -n 1')).toEqual({
    status: 1,
    stdout: '{\n',
    stderr: '',
  });
});

test('a pipe may be named as a path', () => {
  expect(shell('./cli.js check <(cat)', BROKEN)).toMatchObject({ status: 1, stderr: '' });
});

test.runIf(existsSync('/dev/full'))('a report that cannot be written is no success', () => {
  const { status, stderr } = shell('./cli.js check - > /dev/full', WORKING);
  expect(status).toBe(2);
  expect(stderr).toMatch(/^cdk8s-scrape: the report could not be written: .*\n$/);
});
