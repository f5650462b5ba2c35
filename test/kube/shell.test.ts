import { expect, test } from 'vitest';
import { lastCommand, shellScriptIndex } from '../../src/kube/shell';
import { showPlaceholders } from '../../src/util/placeholder';
import { app } from '../check/support/changes';
import { check, errors } from '../check/support/setup';

const ENV = new Map(Object.entries({ A: 'a', TWO: '-x -y', EMPTY: '' }));
const wordsOf = (script, ...parameters) => lastCommand(script, ENV, parameters)?.words.map(showPlaceholders);

test.each([
  [['sh', '-c', 'x'], 2],
  [['/bin/bash', '-e', '-xc', 'x'], 3],
  [['/tools/busybox', 'sh', '-c', 'x'], 3],
  [['tini', '--', 'bash', '-c', 'x'], 4],
  [['bash', '-c', '--', 'x'], 3],
  [['bash', '-c', '-e', 'x'], 3],
  [['bash', '-euo', 'pipefail', '-c', 'x'], 4],
  [['bash', '-ceo', 'pipefail', 'x'], 3],
  [['bash', '--login', '+e', '--rcfile', 'rc', '-c', 'x'], 6],
  [['sh', 'entrypoint.sh', 'sh', '-c', 'x'], 4],
  [['/bin/sh', 'run.sh'], undefined],
  [['/bin/sh', 'run.sh', '-config', 'x'], undefined],
  [['/bin/sh', 'run.sh', '-c', 'x'], undefined],
  [['/push', '-c', 'x'], undefined],
  [[], undefined],
])('the script of %j is at %s', (words, index) => {
  expect(shellScriptIndex(words)).toBe(index);
});

test.each([
  [['bash', '-c', '--', 'exec /app --metrics-addr=127.0.0.1:9000']],
  [['sh', '/run.sh', '-config', '/app.yaml', '-metrics-addr=127.0.0.1:9000']],
])('the flags in %j are read', (command) => {
  expect(errors(check(app(9000, { command })))).toEqual(['loopback-bind']);
});

test.each([
  ['exec /manager  --a=1\n', ['/manager', '--a=1']],
  ['/manager \\\n  --a', ['/manager', '--a']],
  [`m --a="x $A"'$A' \${A}d ""`, ['m', '--a=x a$A', 'ad', '']],
  ['set -e\nsetup; mkdir x && m --a # --b\n# done', ['m', '--a']],
  ['if [ -f x ]; then\n  export B="$(cat "$F")"\nfi\nC=1 m --b=$B', ['m', '--b=<unknown>']],
  ['P=80\nP=90\nm --p=:$P', ['m', '--p=:90']],
  ['P=80\n[ -f x ] && P=90\nm --p=:$P', ['m', '--p=:<unknown>']],
  ['m ${B:-1} ${A:-2} "${EMPTY:-3}" ${A%b}', ['m', '1', 'a', '3', '<unknown>']],
  ['m $TWO "$TWO" $EMPTY', ['m', '-x', '-y', '-x -y']],
  ['m --a=$(b) `c`', ['m', '--a=<unknown>', '<unknown>']],
  ['m --a > log 2>&1', ['m', '--a']],
  ['m --a | tee log || true', ['m', '--a']],
  ["cat > f <<'END'\nit's\nEND\nm --a", ['m', '--a']],
])('%j ends with %j', (script, words) => {
  expect(wordsOf(script)).toEqual(words);
});

test('the words after the script are its parameters', () => {
  expect(wordsOf('exec m "$@" $1', 'name', '--a', '--b')).toEqual(['m', '--a', '--b', '--a']);
});

test('only exported variables reach the command', () => {
  const { exported } = lastCommand('export X=1\nY=2\nA=3\nZ=4 m', ENV);
  expect(Object.fromEntries(exported)).toEqual({ X: '1', A: '3', Z: '4' });
});

test.each([
  'if a; then m --a; else m --b; fi',
  'while true; do\n  m --a\ndone',
  'm --a &\nwait',
  'm --a=1\necho stopped',
  'm --a=1\ncleanup',
  'test -f done || exec m --a=1',
  'a "b',
  '',
])('%j has no plain last command', (script) => {
  expect(wordsOf(script)).toBeUndefined();
});

test('variables that double each other do not fill the memory', () => {
  expect(wordsOf(`${'A="$A$A"\n'.repeat(200)}m "$A"`)[1].length).toBeLessThan(1_000_000);
});
