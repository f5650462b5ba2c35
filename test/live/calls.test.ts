import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderOf, run } from '../cli/support';

/** The cause that a refused run gives. The PATH has nothing but a script named kubectl, if one is given. */
async function refusalWith(line: string, script?: string, mode = 0o755): Promise<string> {
  const PATH = folderOf(script ? { kubectl: `#!/bin/sh\n${script}\n` } : {});
  if (script) chmodSync(join(PATH, 'kubectl'), mode);
  const { status, stdout, stderr } = await run(line.split(' '), '', { env: { PATH } });
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toMatch(/^cdk8s-scrape: (?!internal error).*\n$/);
  return stderr;
}

describe('kubectl', () => {
  const withContext = (script: string) => `[ "$1" = config ] && exit 0\n${script}`;
  const HANG = 'exec /bin/sleep 600';
  const NO_SERVER = `echo 'E0101 02:00:00.1 1 memcache.go:265] "Unhandled Error"' >&2
echo 'The connection to the server example.test:6443 was refused - did you specify the right host or port?' >&2
exit 1`;

  test.each(['check', 'explain', 'fix'])('%s says that it is missing', async (command) => {
    expect(await refusalWith(`${command} --live`)).toContain('kubectl, which is not on the PATH');
  });

  test('one that may not be run', async () => {
    expect(await refusalWith('check --live', 'exit 0', 0o644)).toContain('cannot be started (EACCES)');
  });

  test.each([
    [
      'no context',
      'echo "error: current-context must exist in order to minify" >&2; exit 1',
      /no cluster.*current-context must exist.*--context/,
    ],
    [
      'no cluster',
      withContext(NO_SERVER),
      /could not be read: The connection to the server example.test:6443 was refused/,
    ],
    ['a failure with no words', withContext('exit 3'), /kubectl exited with status 3/],
    ['an answer that lists no kind', withContext('echo "<html>"'), /lists no Kubernetes kind/],
    ['a question for a user name', withContext('read name || { echo "error: EOF" >&2; exit 1; }'), /error: EOF/],
  ])('%s', async (_, script, cause) => expect(await refusalWith('check --live', script)).toMatch(cause));

  test.each([
    ['a call that hangs', HANG],
    ['a call that ignores the signal to end', `trap '' TERM\n${HANG}`],
    ['a list that hangs', withContext(`[ "$1" = api-resources ] && echo 'pods po v1 true Pod' && exit 0\n${HANG}`)],
  ])('%s', async (_, script) => {
    expect(await refusalWith('check --live --request-timeout 200ms', script)).toContain(
      'no answer came within 200ms, which --request-timeout can raise',
    );
  });
});

test.each([
  ...['--context a', '--kubeconfig a', '--wait 1m', '--request-timeout 1s', '--all-namespaces'].map((flag) => [
    `check - ${flag}`,
    `${flag.split(' ')[0]} needs --live`,
  ]),
  ['check --live --complete', '--complete cannot be used with --live'],
  ['check --live -A -n shop', 'contradict each other'],
  ['check --live --wait 5', '--wait cannot be "5"'],
  ['check --live --wait 0s', '--wait cannot be "0s"'],
  ['check --live --request-timeout 1y', '--request-timeout cannot be "1y"'],
  ['check --live -n ../secrets', '../secrets'],
  ['check --live --only cart', '--only cannot be "cart"'],
  ['check --live --write', '--write is an option of fix'],
  ...['--write', '--annotate', '--format diff', '--wait 1m'].map((flag) => [
    `fix --live ${flag}`,
    `${flag.split(' ')[0]} cannot be used with fix --live`,
  ]),
  ['fix --live deploy', 'fix --live takes no files'],
])('%s is refused before kubectl is run', async (line, cause) => expect(await refusalWith(line)).toContain(cause));
