/** Where `fix` has to write a value again, the value keeps its spelling. */
import { expect, test } from 'vitest';
import { padding, run } from '../support';
import { ALIASING_POD, anchored, asItems, asList, COLLECTOR, MONITOR, mended, withContainerLines } from './app';

const fix = (input, ...args) => run(['fix', ...COLLECTOR, ...args], input);
const thing = (value) => `apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: t}\nspec:\n  id: ${value}\n`;

const VALUES = [
  '9007199254740993',
  '-123456789012345678901234567890',
  '0.12345678901234567890123',
  '1.10',
  '0777',
  'on',
  '!!binary "/9j/gA=="',
  '!!float "3"',
  '!Ref "bucket"',
  '!Join ["-",9007199254740993]',
  '!Sub {"a":1}',
  '{010: x, on: z}',
  "'0_8'",
  "'${PORT}'",
];

test.each(['9007199254740993', '1.0', '1e400', '-0.12345678901234567890123'])('%s survives in JSON', async (value) => {
  const item = `{"metadata":{"name":"t 12345678901234567890"},"spec":{"id":${value}}}`;
  const filler = JSON.stringify(padding()).slice(1, -1);
  for (const input of [
    `[{"apiVersion":"example.com/v1","kind":"Thing",${item.slice(1)}]`,
    `{"apiVersion":"example.com/v1","kind":"ThingList","items":[${item},${filler}]}`,
  ]) {
    const { stdout } = await fix(input);
    expect(stdout).toContain(`kind: Thing\nmetadata:\n  name: t 12345678901234567890\nspec:\n  id: ${value}\n`);
  }
});

test.each([...VALUES, '${PORT}'])('%s survives in a YAML array', async (value) => {
  const expected = value.startsWith('{') ? '\n    010: x\n    on: z' : ` ${value}`;
  expect((await fix(asItems(thing(value)))).stdout).toContain(`\n  id:${expected}\n`);
});

test.each(VALUES)('%s survives in an alias that is spelt out', async (value) => {
  const workload = anchored(withContainerLines(`x-id: ${value}`));
  const input = asList(workload, ALIASING_POD, MONITOR);
  const { status, stdout } = await fix(input);
  const expected = value.startsWith('{') ? '{010: "x",on: "z"}' : value.replaceAll("'", '"');
  expect(status).toBe(0);
  expect(/containers: \[\{.*/.exec(stdout)?.[0]).toContain(`"x-id":${expected},`);
});

test('a big integer survives where a merge key gave the field that changes', async () => {
  const workload = withContainerLines('x-id: 9007199254740993')
    .replace('    spec:\n', '    x-shared: &pod\n')
    .concat('    spec: {<<: *pod}\n');
  const { status, stdout } = await fix(asList(workload, MONITOR));
  expect(status).toBe(0);
  expect(stdout).toMatch(/spec: \{<<: \*pod, .*=:8080.*"x-id":9007199254740993/);
});

test('an alias is not spelt out where an unquoted variable would need quotes', async () => {
  const input = asList(anchored(withContainerLines('x-size: ${SIZE}')), ALIASING_POD, MONITOR);
  expect(await fix(input)).toMatchObject({ status: 1, stdout: input, stderr: expect.stringContaining('not fixed') });
});

test('variables and tags beside a change keep their text', async () => {
  const lines = ['x-a: ${A}', 'x-b: "{{ .B }}"', 'x-c: !!binary |', '  /9j/', '  gA=='];
  const input = `${withContainerLines(...lines)}---\n${MONITOR}`;
  expect((await fix(input)).stdout).toBe(mended(input));
});

test('an item of a long List is mended where it has an alias of the item before it', async () => {
  const workload = withContainerLines('x-owner: *owner');
  const input = asList(thing('&owner me'), workload, MONITOR, thing('x'.repeat(40_000)));
  expect(await fix(input)).toMatchObject({ status: 0, stdout: mended(input) });
});
