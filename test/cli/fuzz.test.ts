import fc from 'fast-check';
import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { readObjects } from '../../src/cli/read/objects';
import { itemsOf } from '../../src/cluster/entry';
import { parseYaml } from '../../src/yaml/parse';
import { Source } from '../../src/yaml/source';
import { BATCH_LENGTH } from '../../src/yaml/span';
import { BROKEN, FUZZ, objectsOf, run } from './support';

const FILLER = { kind: 'Filler', text: 'x'.repeat(BATCH_LENGTH) };
const longList = (items: unknown[]) => ({ apiVersion: 'v1', items: [FILLER, ...items], kind: 'List' });
const YAML_LIST = dump(longList(objectsOf(BROKEN)), { seqNoIndent: true });
const JSON_LIST = JSON.stringify(longList(objectsOf(BROKEN)), null, 1);
const JSON_STREAM = objectsOf(BROKEN).reduce((text, object) => `${text}${JSON.stringify(object)}\n`, '');

const token = fc.constantFrom(
  ...['', ' ', '\t', '\n', '\r', '\n---\n', '\n...\n', '\n- ', '\n-\n', '\nitems:\n', '\n%YAML 1.1\n', '\uFEFF', '\0'],
  ...['"', "'", '\\', '[', ']', '{', '}', '{{', ',', ':', ': ', '? ', '#', '|\n', '>', '~', '&a ', '*a', '<<: ', '!x '],
  ...['!!binary ', '!!map ', '!%', '__proto__', 'null', '-1.5', '[]', '{}', '\u2028', '😀'],
);

/** A sample with a few short stretches replaced. The filler is skipped, or most edits would land in it. */
const mutated = (...samples: string[]) =>
  fc
    .tuple(fc.constantFrom(...samples), fc.array(fc.tuple(fc.nat(), fc.nat(6), token, fc.boolean()), { maxLength: 3 }))
    .map(([sample, edits]) =>
      edits
        .reduce(
          (text, [seed, length, insert, atLineEnd]) => {
            const at = atLineEnd ? Math.max(text.indexOf('\n', seed % text.length), 0) : seed % text.length;
            return text.slice(0, at) + insert + text.slice(atLineEnd ? at : at + length);
          },
          sample.replace(FILLER.text, '§'),
        )
        .replace('§', FILLER.text),
    );

const sourceOf = (text: string) => Source.decode('a', Buffer.from(text));
const read = (text: string) => [...readObjects(sourceOf(text))];
const distinct = (values: unknown[]) => [...new Set(values.map((value) => JSON.stringify(value)))];

test('any input gives a report or one line of refusal', async () => {
  const soup = fc.array(token, { maxLength: 30 }).map((tokens) => tokens.join(''));
  const bytes = fc.uint8Array().map((array) => Buffer.from(array));
  const input = fc.oneof({ arbitrary: mutated(BROKEN, YAML_LIST, JSON_LIST, JSON_STREAM), weight: 4 }, soup, bytes);
  await fc.assert(
    fc.asyncProperty(input, async (content) => {
      const { status, stdout, stderr } = await run(['check', '--format', 'json'], content);
      if (status === 2) expect(stdout + stderr).toMatch(/^cdk8s-scrape: <stdin>:[1-9]\d*: .+\n$/);
      else expect([JSON.parse(stdout).version, stderr]).toEqual([1, '']);
    }),
    FUZZ,
  );
});

test('YAML that is sound as a whole gives the same objects in pieces', () => {
  fc.assert(
    fc.property(mutated(BROKEN, YAML_LIST, JSON_LIST), (text) => {
      let whole: unknown[] = [];
      try {
        whole = [...itemsOf({ object: parseYaml(sourceOf(text).text), origin: {} })].map(({ object }) => object);
      } catch {
        fc.pre(false);
      }
      fc.pre(!text.includes('{{'));
      expect(distinct(read(text).map(({ object }) => object))).toEqual(distinct(whole));
    }),
    FUZZ,
  );
});

test('any values come back from JSON, each with its line', () => {
  const values = fc.array(fc.record({ kind: fc.constant('Thing'), value: fc.jsonValue() }), { maxLength: 5 });
  fc.assert(
    fc.property(values, fc.boolean(), (items, asList) => {
      const lines = [FILLER, ...items].map((item) => JSON.stringify(item));
      const inputs = read(asList ? `{"items": [${lines.join(',\n')}], "kind": "List"}` : lines.join('\n'));
      expect(inputs.map(({ object }) => JSON.stringify(object))).toEqual(lines);
      expect(inputs.map(({ origin }) => origin.lineOf?.(['kind']))).toEqual(lines.map((_, i) => i + 1));
    }),
    FUZZ,
  );
});
