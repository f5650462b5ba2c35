import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { useBuiltCommand } from './built-command';
import { BROKEN, WORKING } from './support';

const FLEET = execFileSync(process.execPath, ['bench/fleet.mjs', '500'], { encoding: 'utf8', maxBuffer: 2 ** 24 });
const command = useBuiltCommand();

function shell(script: string, input = '') {
  const options = { cwd: command.folder, input, encoding: 'utf8', maxBuffer: 2 ** 24 } as const;
  const { status, stdout, stderr } = spawnSync('sh', ['-c', script], options);
  return { status, stdout, stderr };
}

/** Pipes the report on the fleet to `reader`. A plain sh has no pipefail, so the command's status goes through a file. */
function readBy(reader: string) {
  const check = './cdk8s-scrape check --format json; echo $? > status';
  return shell(`{ ${check}; } | { ${reader}; }; exit "$(cat status)"`, FLEET);
}

test.each([
  [WORKING, 0],
  [BROKEN, 1],
  ['a: b: c', 2],
])('the process exits with the status (%#)', (input, status) => {
  expect(shell('./cdk8s-scrape check -', input).status).toBe(status);
});

test('a slow reader gets all of a large report', () => {
  const { status, stdout } = readBy('read -r first; sleep 0.2; cat');
  expect(status).toBe(1);
  expect(JSON.parse(`{${stdout}`).scrapes).toHaveLength(500);
});

test('a reader that stops early causes no error, and leaves the status as it is', () => {
  expect(readBy('head -n 1')).toEqual({ status: 1, stdout: '{\n', stderr: '' });
});

test('a pipe may be named as a path', () => {
  expect(shell('cat | ./cdk8s-scrape check /dev/fd/3 3<&0 </dev/null', BROKEN)).toMatchObject({
    status: 1,
    stderr: '',
  });
});

test.runIf(existsSync('/dev/full'))('a report that cannot be written is no success', () => {
  const { status, stderr } = shell('./cdk8s-scrape check - > /dev/full', WORKING);
  expect(status).toBe(2);
  expect(stderr).toMatch(/^cdk8s-scrape: the report could not be written: .*\n$/);
});
