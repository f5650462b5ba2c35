import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { parsePlainYaml } from '../../src/cli/read/plain-yaml';
import { parseYaml } from '../../src/util/yaml';
import { FUZZ } from './support';

/** Whether the shortcut took the text. If it did, it must agree with the full parser. */
function agrees(text: string): boolean {
  const documents = parsePlainYaml(text);
  if (documents) expect(documents).toStrictEqual(parseYaml(text));
  return !!documents;
}

test('it reads the recorded clusters as the full parser does', () => {
  const folder = new URL('../cases/', import.meta.url);
  const files = readdirSync(folder).filter((name) => name.endsWith('.yaml'));
  const taken = files.filter((name) => agrees(readFileSync(new URL(name, folder), 'utf8')));
  expect(taken.length).toBeGreaterThan(files.length * 0.9);
});

const SCALARS = [
  ...['a:\u2003b', 'a:\u00a0b', 'a\t#b', 'a — b'],
  ...[
    'a',
    'a b',
    'a  b ',
    'a:b',
    'a: b',
    'a:',
    'a#b',
    'a #b',
    '-',
    '-a',
    '--a=:1',
    '- a',
    '---',
    '...',
    '.',
    '?',
    ':a',
  ],
  ...[
    'yes',
    'N',
    'null',
    '~',
    '010',
    '-1',
    '+1',
    '1_0',
    '_1',
    '-_1',
    '.5',
    '1e3',
    '0x1F',
    '12:30',
    '=',
    '<<',
    'é',
    '$(A)',
  ],
  ...[
    '""',
    '"a: #b"',
    '"a\\n"',
    '"a" b',
    '"a"#b',
    "'a'",
    "'a''b'",
    '"a',
    'a"',
    'a]',
    'a, b',
    '__proto__',
    '&a a',
    '*a',
    '!a',
  ],
  ...[
    '[]',
    '{}',
    '[a, 1,no]',
    `["a", '', b-c]`,
    '["a, b"]',
    '[a,]',
    '[a: b]',
    '[a]b',
    '{a: b}',
    '|',
    '|-',
    '|+',
    '>',
    '',
    '# a',
  ],
];

test('whatever lines it accepts, the full parser reads the same', () => {
  const scalar = fc.constantFrom(...SCALARS);
  const key = fc.oneof({ arbitrary: fc.constantFrom('a', 'b', 'c.d/e', 'f:g'), weight: 6 }, scalar);
  const content = fc.oneof(
    { arbitrary: fc.tuple(key, scalar).map(([name, value]) => `${name}: ${value}`), weight: 3 },
    { arbitrary: fc.tuple(key, fc.constantFrom('', ' |', ' |-')).map(([name, rest]) => `${name}:${rest}`), weight: 3 },
    fc.constantFrom('', '---', '--- # a', '# a'),
    scalar,
  );
  const lead = fc.constantFrom('', '', '', ' ', '  ', '  ', '    ', '- ', '- ', '  - ', '-   ');
  const lines = fc.array(fc.tuple(lead, content), { minLength: 1, maxLength: 6 });
  let taken = 0;
  const numRuns = FUZZ.numRuns * 25;
  fc.assert(
    fc.property(lines, (parts) => {
      if (agrees(parts.map(([start, rest]) => `${start}${rest}\n`).join(''))) taken++;
    }),
    { ...FUZZ, numRuns },
  );
  expect(taken).toBeGreaterThan(numRuns / 20);
});

test('whatever it accepts of what a program writes, the full parser reads the same', () => {
  const text = fc.array(fc.constantFrom(...SCALARS, '\n', '\n\n', '\n ', ' '), { maxLength: 4 }).map((p) => p.join(''));
  const { map } = fc.letrec((tie) => ({
    map: fc.dictionary(fc.constantFrom('a', 'b', 'c.d/e'), tie('value'), { minKeys: 1 }),
    value: fc.oneof({ maxDepth: 3 }, text, fc.integer(), tie('map'), fc.array(tie('value'), { maxLength: 3 })),
  }));
  let taken = 0;
  fc.assert(
    fc.property(map, fc.boolean(), (value, seqNoIndent) => {
      if (agrees(dump(value, { seqNoIndent }))) taken++;
    }),
    FUZZ,
  );
  expect(taken).toBeGreaterThan(FUZZ.numRuns / 10);
});
