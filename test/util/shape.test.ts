import { expect, test } from 'vitest';
import { showPath } from '../../src/util/path';
import { between, conform, distinct, oneOf, pathAsGiven, required } from '../../src/util/shape';

const shape = { name: /^[a-z]+$/, ports: [{ port: 'integer', open: 'boolean' }], labels: { '*': 'string' } } as const;

function read(input: unknown, strict = false) {
  const { value, defects } = conform(input, shape, strict);
  return { value, defects: defects.map(({ path, text }) => `${showPath(path)} ${text}`) };
}

test('nulls and fields that the shape lacks are left out', () => {
  expect(read({ name: null, other: 1, ports: [null, { port: 1, open: null }], labels: { a: null } })).toStrictEqual({
    value: { ports: [{ port: 1 }], labels: {} },
    defects: [],
  });
});

test('a value of the wrong type is a defect, and is kept where its meaning is plain', () => {
  expect(read({ name: 'A', ports: [{ port: '80', open: 'yes' }, 1], labels: { a: 1, b: [] } })).toStrictEqual({
    value: { name: 'A', ports: [{ port: 80 }], labels: { a: '1' } },
    defects: [
      'name is malformed',
      'ports[0].port is a string, and must be an integer',
      'ports[0].open is a string, and must be true or false',
      'ports[1] is a number, and must be a map',
      'labels.a is a number, and must be a string',
      'labels.b is a list, and must be a string',
    ],
  });
});

test('strict reading names unknown fields', () => {
  expect(read({ ports: [{ constructor: 1, other: null }] }, true).defects).toEqual([
    'ports[0].constructor is not a known field',
  ]);
});

test('a key named __proto__ does not set a prototype', () => {
  const { value } = conform(JSON.parse('{"__proto__": {"a": "b"}}'), { '*': { a: 'string' } } as const);
  expect(Object.getPrototypeOf(value)).toBe(Object.prototype);
});

test('constraints apply to values of the right type, and a null is as good as absent', () => {
  const constrained = { a: required('string'), b: oneOf('x', 'y'), c: between(1, 9), d: distinct(['string']) };
  const defectsOf = (input) => conform(input, constrained).defects.map(({ path, text }) => `${showPath(path)} ${text}`);
  expect(defectsOf({ a: '', b: 'y', c: 9, d: ['x', 'y'] })).toEqual([]);
  expect(defectsOf({ a: null, b: 'z', c: 0, d: ['x', 'x'] })).toEqual([
    'b must be one of x, y',
    'c must be between 1 and 9',
    'd lists a value twice',
    'a is required',
  ]);
  expect(defectsOf({ a: 'a', b: 1 })).toEqual(['b is a number, and must be a string']);
});

test('a path through lists that lost items leads back to the input', () => {
  const { value } = conform({ ports: [null, 1, { port: 1 }] }, shape);
  expect(pathAsGiven(value, ['ports', 0, 'open'])).toEqual(['ports', 2, 'open']);
});
