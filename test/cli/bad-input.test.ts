import { symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { dump } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { FORMATS } from '../../src/cli/arguments';
import { MAX_INPUT_BYTES } from '../../src/cli/read/files';
import { MAX_OBJECTS } from '../../src/cli/read/objects';
import { DOCUMENT_LIMITS } from '../../src/yaml/span';
import { BROKEN, folderOf, lineWith, padding, refusalOf, reportOf, run, WORKING } from './support';

const LONG_LIST = { apiVersion: 'v1', kind: 'List', items: padding() };
const TEMPLATE = 'unrendered template; check the output of "helm template"';

describe('one line gives the file, the line and the cause for', () => {
  const edit = (text: string) => BROKEN.replace('  replicas: 1', text);
  test.each([
    ['a tab', edit('\treplicas: 1'), '\treplicas', 'broken YAML: tab characters'],
    ['a stray colon', edit('  replicas: a: b'), 'a: b', 'broken YAML: bad indentation'],
    ['an open quote', edit('  replicas: "1'), 'replicas', 'a quote or bracket is not closed'],
    ['an open bracket', edit('  replicas: [1'), 'replicas', 'a quote or bracket is not closed'],
    ['an alias with no anchor', edit('  replicas: *count'), '*count', 'an alias has no anchor'],
    ['a list as a key', edit('  replicas: {[1]: 2}'), '[1]', 'a key is a list or a map'],
    ['a NUL', edit('  replicas: \0'), '\0', 'binary data'],
    ['a code fence', `\`\`\`yaml\n${BROKEN}\`\`\`\n`, '```', 'Markdown code fence'],
    ['a no-break space', edit('  replicas:\u00a01'), '\u00a0', 'no-break space'],
    ['a Helm value', edit('  replicas: {{ .Values.replicas }}'), '{{', TEMPLATE],
    ['a Helm condition', edit('  {{- if .Values.ha }}\n  replicas: 2\n  {{- end }}'), '{{', TEMPLATE],
    ['a Helm condition at the top', `# a\n{{- if .Values.on -}}\n${BROKEN}{{- end }}\n`, '{{', TEMPLATE],
    ['a Helm comment', `{{/*\nOne\n\ntwo: a: b\n*/}}\n${BROKEN}`, '{{', TEMPLATE],
    ['a Helm action in a name', BROKEN.replace('name: k8s', 'name: k8s-{{ .Release.Name }}'), '{{', TEMPLATE],
    ['a fault in a long List', dump(LONG_LIST).replace('name: padding-500', 'name: a: b'), 'a: b', 'broken YAML'],
    ['a fault in JSON', '{\n"a": 1\n"b": 2\n}', '"b"', "broken JSON: expected ',' or '}'"],
    ['a stray bracket in JSON', '{\n"a": 1,\n"b": ]\n}\n', ']', 'broken JSON'],
    ['a control character', edit('  replicas: \x01'), '\x01', 'binary data or a control character'],
    ['a fault in a JSON stream', '{"a": 1}\n{"a": 2}\n{"a": 3 "b"}\n', '"b"', 'broken JSON'],
    [
      'a fault in a long JSON List',
      JSON.stringify(LONG_LIST, null, 2).replace('"padding-500"', '$& "x"'),
      'padding-500',
      'broken JSON',
    ],
  ])('%s', async (_, text, at, cause) => {
    const file = join(folderOf({ 'a.yaml': text }), 'a.yaml');
    const refusal = await refusalOf('', ['check', file]);
    expect(refusal).toContain(`${file}:${lineWith(text, at)}: `);
    expect(refusal).toContain(cause);
  });

  test('an archive', async () => {
    expect(await refusalOf(gzipSync(BROKEN))).toMatch(/^<stdin>:1: this is binary data/);
  });

  test.each([1, 20, 5000])('a long JSON List less its last %i characters', async (cut) => {
    expect(await refusalOf(JSON.stringify(LONG_LIST, null, 2).slice(0, -cut))).toMatch(/^<stdin>:\d+: broken JSON/);
  });

  test('a missing path, or a link to one', async () => {
    const folder = folderOf({});
    const file = join(folder, 'gone.yaml');
    expect(await refusalOf('', ['check', file])).toBe(`${file}: no such file or directory`);
    symlinkSync('nowhere', file);
    expect(await refusalOf('', ['fix', folder])).toBe(`${file}: no such file or directory`);
    const reason = 'this cannot be read: no such file or directory; fix the link or the permissions, or exclude it';
    expect((await reportOf('', folder)).notFollowed).toEqual([{ object: file, reason }]);
  });

  test('a path with a line break', async () => {
    expect(await refusalOf('', ['check', 'a\n::error::b'])).toContain('a\\u000a::error::b');
  });
});

test("an alert's own template is no fault", async () => {
  const rule = 'kind: PrometheusRule\nmetadata: {name: a}\ntext: |\n  {{ $labels.pod }} is down\n';
  expect((await run(['check'], `${WORKING}---\n${rule}`)).status).toBe(0);
  expect(await refusalOf(`${rule}a: 1\nb: 2\nc: d: e\n`)).toContain('broken YAML');
});

test('a field of the wrong type is a finding', async () => {
  const input = WORKING.replace('honorLabels: true', 'honorLabels: [true]');
  const { findings } = await reportOf(input);
  expect(findings[0]).toMatchObject({ severity: 'error', hop: 'accept', line: lineWith(input, '[true]') });
});

describe("a Secret's value is never printed", () => {
  const secret = (value: string) =>
    `${WORKING}---\napiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  password: ${value}\n`;
  const calls = Object.entries(FORMATS).flatMap(([command, formats]) =>
    Object.keys(formats).map((format) => [command, '--format', format]),
  );

  test.each([
    ...['hunter2', '[hunter2]', '{hunter2: 1}', '*hunter2', '!hunter2!x y', '!!hunter2 x', '!hunter2^', '!<hunter2> x'],
    ...['!hunter2%ff x', '"hunter2', '"hunter2\\q"', 'hunter2: x', '!!int hunter2', '{{ hunter2 }}', '|hunter2'],
  ])('from YAML: %s', async (value) => {
    for (const args of calls) {
      const { stdout, stderr } = await run(args, secret(value));
      expect(stdout + stderr).not.toMatch(/hunter2|internal error|^$/);
    }
  });

  test.each(['hunter2"', '"hunter2', '"hunter2" x', '"hunter2\\q"'])('from JSON: %s', async (value) => {
    expect(await refusalOf(`{"kind": "List"}\n{"kind": "Secret", "data": {"a": ${value}}}`)).not.toContain('hunter');
  });
});

describe('limits', () => {
  test('a file that is too large is refused unread', async () => {
    const file = join(folderOf({ 'a.yaml': '' }), 'a.yaml');
    truncateSync(file, MAX_INPUT_BYTES + 1);
    expect(await refusalOf('', ['check', file])).toBe(`${file}: the input is larger than the limit of 400 MiB`);
  });

  test('a stream with no end is refused', async () => {
    const chunk = Buffer.alloc(2 ** 24, 'a');
    function* endless() {
      for (;;) yield chunk;
    }
    expect(await refusalOf(endless())).toBe('<stdin>: the input is larger than the limit of 400 MiB');
  });

  test.each([
    ['long', () => `a: 1\n---\nb: ${'x'.repeat(DOCUMENT_LIMITS.length)}`],
    ['crowded', () => `a: 1\n---\nb: [${'1,'.repeat(DOCUMENT_LIMITS.nodes)}]`],
  ])('a document that is too %s is refused', async (_, make) => {
    expect(await refusalOf(make())).toBe(
      '<stdin>:2: this document is larger than the limit of 64 MiB or 5000000 nodes',
    );
  });

  test('a List may be longer than any other document', async () => {
    const item = `- kind: Blob\n  data: ${'x'.repeat(2 ** 20)}\n`;
    const { findings } = await reportOf(`kind: List\nitems:\n${item.repeat(65)}`);
    expect(findings[0]?.message).toContain('among the 65 objects');
  });

  test('a JSON List that long, cut short, is called broken', async () => {
    const item = `{"data": "${'x'.repeat(2 ** 20)}"},\n`;
    expect(await refusalOf(`{"items": [${item.repeat(65)}`)).toBe(
      '<stdin>:65: broken JSON: it ends with a bracket open',
    );
  });

  test('too many objects are refused', async () => {
    expect(await refusalOf('{}'.repeat(MAX_OBJECTS + 1))).toContain('more than the limit of 1000000 objects');
  });

  test.each([
    ['flow', `a: ${'['.repeat(100_000)}`],
    ['block', `${'- '.repeat(100_000)}a`],
    ['JSON', `${'{"a":'.repeat(100_000)}1${'}'.repeat(100_000)}`],
  ])('deep %s nesting is refused', async (_, text) => {
    expect(await refusalOf(text)).toBe('<stdin>:1: nesting is deeper than the limit of 200 levels');
  });

  const laughs = (levels: number) =>
    Array.from({ length: levels }, (_, i) => `a${i}: &a${i} [${Array(10).fill(i ? `*a${i - 1}` : 'x')}]\n`).join('');

  test.each([
    ['multiply', laughs(12)],
    ['multiply over many documents', `---\n${laughs(5)}`.repeat(100)],
    ['repeat a long string', `a: &a ${'x'.repeat(2 ** 20)}\nb: [${Array(1000).fill('*a')}]`],
    ['loop', 'a: &a {b: *a}'],
  ])('aliases that %s are refused', async (_, text) => {
    expect(await refusalOf(text)).toMatch(/^<stdin>:\d+: aliases loop, or expand past the limit of 1000000 nodes$/);
  });
});
