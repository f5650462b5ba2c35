/** A program is data: code outside src/programs reads its fields, and never asks which program it is. */
import { readdirSync, readFileSync } from 'node:fs';
import { sep } from 'node:path';
import { expect, test } from 'vitest';
import { DIALECTS } from '../../src/programs/known/catalogue';

const SRC = new URL('../../src/', import.meta.url);
const FACTORIES = 'constructs/endpoints/metrics-flags.ts';

const files = readdirSync(SRC, { recursive: true, encoding: 'utf8' })
  .map((path) => path.replaceAll(sep, '/'))
  .filter((path) => path.endsWith('.ts'))
  .map((path) => ({ path, code: readFileSync(new URL(path, SRC), 'utf8').replace(/^\s*(\/\/|\/?\*).*/gm, '') }));
const outside = files.filter(({ path }) => !path.startsWith('programs/'));
const pathsMatching = (among: typeof files, pattern: RegExp) =>
  among.filter(({ code }) => pattern.test(code)).map(({ path }) => path);

test('no code picks a program out of the list by its name or position', () => {
  const picks = /programNamed\(['"`]|allPrograms\(\)(\[|\.at\()|(program\??\.name|\.dialect(\.name)?) [!=]== ['"`]/;
  expect(pathsMatching(outside, picks)).toEqual([]);
});

test("only the factories spell out a program's name, or a flag of its own", () => {
  const words = DIALECTS.flatMap(({ name, flags, booleanFlags = [], recognisedBy }) => [
    // `none` and a flag such as `config` are also plain words.
    ...(name === 'none' ? [] : [name]),
    ...[...Object.values(flags), ...booleanFlags, ...(recognisedBy?.anyFlag ?? [])].filter((flag) =>
      flag.includes('-'),
    ),
  ]);
  const others = outside.filter(({ path }) => path !== FACTORIES);
  // An operator also puts its name in a label of the pods that it makes.
  expect(pathsMatching(others, new RegExp(`(?<!managed-by': )['"\`](--)?(${words.join('|')})['"\`=]`))).toEqual([]);
});
