import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { parseYaml } from '../../src/yaml/parse';
import { BROKEN, FAULT, folderOf, lineWith, objectsOf, padding, reportOf, run, without } from './support';

const OBJECTS = objectsOf(BROKEN);
const MANY = [...padding(), ...OBJECTS, ...padding(3)];
const json = (value: unknown, indent: string | number = 2) => JSON.stringify(value, null, indent);
const kubectl = (value: unknown) => dump(value, { seqNoIndent: true, noRefs: true });
const stream = (values: unknown[]) => values.map(kubectl).join('---\n');
const list = (items: unknown[]) => ({ apiVersion: 'v1', items, kind: 'List', metadata: { resourceVersion: '' } });
const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');

/** Lists as the API server returns them, whose items have no kind. Repeats make each too long to read whole. */
const typedLists = (repeats: number) =>
  OBJECTS.map(({ apiVersion, kind, ...item }) => ({
    items: Array(repeats).fill(kind === 'Deployment' ? { ...item, status: { note: 'x'.repeat(repeats ** 2) } } : item),
    apiVersion,
    kind: `${kind}List`,
  }));

async function expectSameReport(input: string | Buffer, line: number) {
  const clean = await reportOf(BROKEN, '--complete');
  expect(clean.findings).toMatchObject([{ rule: 'loopback-bind' }]);
  expect(await reportOf(input, '--complete')).toEqual({ ...clean, findings: [{ ...clean.findings[0], line }] });
}

describe('the report is the same, and points at the right line, for', () => {
  test.each(
    Object.entries({
      'a clean file': BROKEN,
      CRLF: BROKEN.replaceAll('\n', '\r\n'),
      'a BOM': `\uFEFF${BROKEN}`,
      'files with BOMs joined by cat': BROKEN.replaceAll('---\n', '---\n\uFEFF'),
      'no final line break': BROKEN.trimEnd(),
      'empty and comment-only documents': `# top\n---\n---\n${BROKEN.replaceAll('---\n', '---\n# none\n--- # x\n')}---`,
      'a comment that touches the marker': BROKEN.replaceAll('---\n', '---# Source: a.yaml\n'),
      'end markers': `${BROKEN.replaceAll('---\n', '...\n---\n')}...\n`,
      'end markers alone': BROKEN.replaceAll('---\n', '...\n'),
      directives: `%YAML 1.1\n---\n${BROKEN.replaceAll('---\n', '...\n%YAML 1.1\n---\n')}`,
      'null fields': BROKEN.replaceAll('\nmetadata:\n', '\nstatus:\nmetadata:\n  annotations: ~\n  ownerReferences:\n'),
      'a key given twice': BROKEN.replace('        args:\n', '        args: [--gone]\n$&'),
      'documents that are no objects': `text\n---\n- 1\n---\n7\n---\nkind: 3\n---\nRef: !Sub {a: !X [b]}\n---\n${BROKEN}`,
      'brackets and quotes that are not indented': BROKEN.replace(
        '        image: example.com/controller:v1\n',
        '        image: "example.com/\\\n controller:v1"\n        envFrom: [\n    {prefix: A},\n    ]\n',
      ),
      'comments that touch a quote or bracket': BROKEN.replaceAll('{}', '{}# all').replace('""', '""# core'),
      'tabs before brackets': BROKEN.replaceAll(': {}', ':\t{}').replaceAll('\nspec:', '\nstatus:\t{}$&'),
      'tags of other programs': `a: !!set {b}\nc: !!omap [{d: 1}]\ne: !!python/name:f.g\n---\n${BROKEN}`,
      'anchors and merge keys': BROKEN.replace('  labels:\n', '  labels: &labels\n').replace(
        '    matchLabels:\n      app: fern-route\n',
        '    matchLabels: {<<: *labels}\n',
      ),
      'a long stream': stream(MANY),
      'a List': kubectl(list(OBJECTS)),
      'a List in a List': kubectl(list([list(OBJECTS)])),
      'a long List': kubectl(list(MANY)),
      'a long List with its items last': kubectl({ apiVersion: 'v1', kind: 'List', items: MANY }).trimEnd(),
      'a long List with indented items': dump(list(MANY), { noRefs: true }),
      'a long List with comments': kubectl(list(MANY)).replace(/\n(?=- apiVersion: (apps|monitoring))/g, '\n# a\n\n'),
      'a long List whose items share an anchor': kubectl(list(MANY))
        .replace('namespace: other', 'namespace: &far fern-system')
        .replaceAll('namespace: fern-system', 'namespace: *far'),
      'a long List with a dash inside quotes': kubectl(list(MANY)).replace('  kind: Deployment\n', '$&  x: "a\n- b"\n'),
      'a long document with items that is no List': `${kubectl({ kind: 'Bag', items: padding() })}---\n${BROKEN}`,
      'a JSON List': json(list(OBJECTS)),
      'a long JSON List': json(list(MANY), 4),
      'a long JSON List with tabs': json(list(MANY), '\t'),
      'a long JSON List on one line': json(list(MANY), 0),
      'a long JSON List with a trailing comma': json(list(MANY)).replace(/"resourceVersion": ""/, '$&,'),
      'a JSON array': json(OBJECTS),
      'a long JSON array': json(MANY),
      'a JSON stream': OBJECTS.map((object) => json(object)).join('\n'),
      'JSON lines': MANY.map((object) => json(object, 0)).join('\n'),
      'JSON values that touch': OBJECTS.map((object) => json(object, 0)).join(''),
      'JSON between markers': OBJECTS.map((object) => `---\n${json(object)}\n# a comment\n`).join(''),
      'typed lists': stream(typedLists(1)),
      'typed lists in JSON': typedLists(1).reduce((text, one) => text + json(one), ''),
    }),
  )('%s', (_, text) => expectSameReport(text, lineWith(text, FAULT)));

  test.each(
    Object.entries({
      'every object given twice': `${BROKEN}---\n${BROKEN}`,
      'long typed lists': stream(typedLists(40)),
      'long typed lists in JSON': typedLists(40).reduce((text, one) => text + json(one), ''),
    }),
  )('%s', (_, text) => expectSameReport(text, text.slice(0, text.lastIndexOf(FAULT)).split('\n').length));

  test.each(
    Object.entries({
      'UTF-16 from PowerShell': utf16(BROKEN.replaceAll('\n', '\r\n')),
      'big-endian UTF-16': utf16(BROKEN).swap16(),
      'a Latin-1 comment': Buffer.from(`${BROKEN}# caf\xe9\n`, 'latin1'),
    }),
  )('%s', (_, bytes) => expectSameReport(bytes, lineWith(BROKEN, FAULT)));
});

test.each([
  ['[yes, on, y, Y, TRUE]', [true, true, true, true, true]],
  ['[n, No, off, false]', [false, false, false, false]],
  ['[0777, 0o17, 08, 1_000, 0x1F, 0b11, 1e3, -5, +5, .5]', [511, 15, 8, 1000, 31, 3, 1000, -5, 5, 0.5]],
  ['[12:30, 2024-01-02, e1, ., =, yEs, "1", !!str 1]', ['12:30', '2024-01-02', 'e1', '.', '=', 'yEs', '1', '1']],
  ['[~, null, Null]', [null, null, null]],
  ['[{a: 1, a: 2}, {<<: {a: 1, b: 1}, b: 2}]', [{ a: 2 }, { a: 1, b: 2 }]],
])('%s reads as it does for kubectl', (text, values) => {
  expect(parseYaml(text)).toEqual([values]);
});

test('a tab before brackets leaves its key where it is', () => {
  expect(parseYaml('a:\nb:\t{c: "d\te",\tf: 1}\n')).toEqual([{ a: null, b: { c: 'd\te', f: 1 } }]);
});

test.each(['', '# nothing\n', '[]', '{}', 'plain words'])('%j says that nothing was checked', async (input) => {
  expect(await run(['check'], input)).toMatchObject({ status: 0, stdout: expect.stringContaining('no-monitors') });
});

describe('paths', () => {
  const NO_WORKLOAD = without(BROKEN, 'Deployment');
  const WORKLOAD = OBJECTS.find(({ kind }) => kind === 'Deployment');

  test('a tree is read for manifests only, once, whatever its links', async () => {
    const folder = folderOf({
      'rest.yml': NO_WORKLOAD,
      'apps/web/workload.JSON': json(WORKLOAD),
      'README.md': '{{ not read',
      '.git/config.yaml': '{{ not read',
      'apps/._workload.yaml': '\0',
      'node_modules/a/b.yaml': '{{ not read',
    });
    symlinkSync(folder, join(folder, 'apps/loop'));
    symlinkSync(join(folder, 'gone'), join(folder, 'dangling'));
    const { findings } = await reportOf('', '--complete', folder, join(folder, 'rest.yml'));
    expect(findings).toMatchObject([
      { rule: 'loopback-bind', file: join(folder, 'apps/web/workload.JSON'), line: lineWith(json(WORKLOAD), FAULT) },
    ]);
  });

  test('a named file is read whatever its name, together with standard input', async () => {
    const file = join(folderOf({ '.rendered.txt': NO_WORKLOAD }), '.rendered.txt');
    const { findings } = await reportOf(json(WORKLOAD), '--complete', file, '-', '-');
    expect(findings).toMatchObject([{ rule: 'loopback-bind', file: '<stdin>' }]);
  });
});
