import { expect, test } from 'vitest';
import { shellScriptIndex, splitScript } from '../../src/kube/shell';

const split = (script: string) => splitScript(script, (name) => `<${name}>`);

test.each([
  [['sh', '-c', 'x'], 2],
  [['/bin/bash', '-e', '-xc', 'x'], 3],
  [['/bin/sh', 'run.sh'], undefined],
  [['/push', '-c', 'x'], undefined],
  [[], undefined],
])('the script of %j is at %s', (words, index) => {
  expect(shellScriptIndex(words)).toBe(index);
});

test.each([
  ['exec /manager  --a=1\n', ['/manager', '--a=1']],
  ['/manager \\\n  --a', ['/manager', '--a']],
  [`m --a="x $A"'$B' \${C}d ""`, ['m', '--a=x <A>$B', '<C>d', '']],
])('%j is one command', (script, words) => {
  expect(split(script)).toEqual(words);
});

test.each([
  'a; b',
  'a && b',
  'a | b',
  'a\nb',
  'a > f',
  'a $(b)',
  'a `b`',
  'a "$@"',
  'a ${B:-1}',
  'a *',
  'a # b',
  'a "b',
])('%j needs a real shell', (script) => {
  expect(split(script)).toBeUndefined();
});
