import { readFileSync } from 'node:fs';
import { dump } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { CASES } from '../../check/support/cases';
import {
  BROKEN,
  FAULT,
  lineWith,
  objectsOf,
  only,
  refusalOf,
  reportOf,
  run,
  WORKING,
  without,
  workIn,
} from '../support';
import { APP, COLLECTOR, MONITOR, mended, WORKLOAD } from './app';

const fix = (input, ...args) => run(['fix', '--complete', ...args], input);
const NO_RIGHTS = without(BROKEN, 'ClusterRoleBinding');
const SECRET =
  'apiVersion: v1\nstringData:\n  key: hunter2 # or hunter3\nkind: Secret\nmetadata: {name: s, namespace: x}\n';

test('it prints the input with the fault mended, and says what it did', async () => {
  const { status, stdout, stderr } = await fix(BROKEN);
  expect({ status, stdout }).toEqual({ status: 0, stdout: WORKING });
  expect(stderr.split('\n')).toEqual([
    expect.stringMatching(new RegExp(`^fixed loopback-bind: Deployment/.* at <stdin>:${lineWith(BROKEN, FAULT)}$`)),
    expect.stringContaining('binds 127.0.0.1:8080'),
    '  fix: pass --metrics-bind-address=:8080',
    expect.stringMatching(/^ {2}see: .*rules.md#loopback-bind$/),
    '',
    '1 fixed; 1 scrape: 1 up, 0 down, 0 unknown; 0 errors, 0 warnings',
    '',
  ]);
});

test('it goes on to the hops that a change uncovers, and gives the lines of the input', async () => {
  const documents = NO_RIGHTS.split('---\n').reverse().join('---\n');
  const { status, stderr } = await fix(documents);
  expect(status).toBe(0);
  expect(stderr).toMatch(
    new RegExp(`^fixed discovery-forbidden.*fixed loopback-bind: \\S+ at <stdin>:${lineWith(documents, FAULT)}\n`, 's'),
  );
});

test('with an error left it exits 1, and still prints every object', async () => {
  const input = WORKING.replace('  - port:', '  - scheme: https\n    port:');
  expect(await fix(input)).toMatchObject({
    status: 1,
    stdout: input,
    stderr: expect.stringMatching(/^error scheme-mismatch/),
  });
});

test.each(CASES.map(({ file }) => file))('a second run leaves %s as the first did', async (file) => {
  const { stdout } = await fix(readFileSync(new URL(`../../cases/${file}`, import.meta.url)));
  expect(await fix(stdout)).toMatchObject({ stdout, stderr: expect.stringMatching(/^0 fixed/m) });
});

describe('what it prints is one stream that kubectl takes', () => {
  const objects = objectsOf(BROKEN);
  const list = { apiVersion: 'v1', kind: 'List', items: objects };
  const printed = async (input, ...args) =>
    objectsOf((await fix(input, ...args)).stdout).flatMap((one) => one?.items ?? one ?? []);

  test.each([
    ['a JSON array', JSON.stringify(objects)],
    ['a JSON stream', objects.map((one) => JSON.stringify(one)).join('')],
    ['a JSON list', JSON.stringify(list, null, '\t')],
    ['a YAML list', dump(list)],
    ['a YAML array', dump(objects)],
    ["Helm's status", `NAME: a\nLAST DEPLOYED: now\nMANIFEST:\n---\n# Source: a.yaml\n${BROKEN}\nNOTES:\nthanks: {\n`],
  ])('from %s', async (_, input) => {
    expect(await printed(input)).toEqual(objectsOf(WORKING));
  });

  test('from a file that has the name of a kustomization, and holds objects for the cluster', async () => {
    const flux = 'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps}\n---\n';
    workIn({ 'kustomization.yaml': flux + BROKEN });
    expect(await printed('', '.')).toEqual(objectsOf(flux + WORKING));
  });

  test('from a folder, less what is no manifest', async () => {
    workIn({
      'a.yaml': only(BROKEN, 'Deployment').trimEnd(),
      'b.yaml': `%YAML 1.1\n---\n${without(BROKEN, 'Deployment')}`,
      'kustomization.yaml': 'kind: Kustomization\nresources: [a.yaml]\n',
      'values.yaml': 'replicas: 1\n',
    });
    expect((await fix('', '.')).stderr).toMatch(
      /^values.yaml:1: this document is left out because it is not a Kubernetes object\n/,
    );
    expect(await printed('', '.')).toEqual(
      objectsOf(`${only(WORKING, 'Deployment')}---\n${without(WORKING, 'Deployment')}`),
    );
  });
});

describe('a Secret', () => {
  const between = NO_RIGHTS.split('---\n').join(`---\n${SECRET}---\n`);
  const oneLine = JSON.stringify([...objectsOf(NO_RIGHTS), ...objectsOf(SECRET)]);
  const items = dump({ apiVersion: 'v1', kind: 'List', items: objectsOf(between) });

  test('passes through on standard output alone', async () => {
    const { stdout, stderr } = await fix(between);
    expect(stdout).toContain(SECRET);
    expect(stderr).not.toContain('hunter');
  });

  test.each([
    ['documents', `${between}---\n${SECRET}`],
    ['one line of JSON', oneLine],
    ['a list', items],
  ])('among %s is in no diff, kustomization or report', async (_, input) => {
    for (const args of [
      ['fix', '--format', 'diff'],
      ['fix', '--format', 'kustomize'],
      ['check', '--format', 'json'],
      ['check', '--format', 'sarif'],
    ]) {
      const { stdout, stderr } = await run([...args, '--complete'], input);
      expect(stdout).not.toBe('');
      expect(stdout + stderr).not.toContain('hunter');
    }
  });
});

test('a diff has the changed line and three around it', async () => {
  const line = lineWith(BROKEN, FAULT);
  const lines = (await fix(BROKEN, '--format', 'diff')).stdout.split('\n');
  expect(lines.slice(0, 3)).toEqual(['--- a/stdin', '+++ b/stdin', `@@ -${line - 3},7 +${line - 3},7 @@`]);
  expect(
    lines
      .slice(3)
      .map((text) => text.charAt(0))
      .join(''),
  ).toBe('   -+   ');
  expect((await fix(WORKING, '--format', 'diff')).stdout).toBe('');
});

test('a diff quotes the name of a file as git does', async () => {
  workIn({ 'größe.yaml': BROKEN });
  expect((await fix('', '.', '--format', 'diff')).stdout).toContain('--- "a/gr\\303\\266\\303\\237e.yaml"\n');
});

test("a terminal is sent none of the input's control characters", async () => {
  workIn({ 'a.yaml': `# \u202eevil\n${BROKEN}` });
  expect((await run(['fix', 'a.yaml'], '', { isTTY: true })).stdout).toContain('# \\u202eevil\n');
});

describe('with several environments', () => {
  const [workload, rest] = [only(BROKEN, 'Deployment'), without(BROKEN, 'Deployment')];

  test('each is mended in its own file', async () => {
    workIn({ 'prod.yaml': workload, 'test.yaml': workload.replace('127.0.0.1', 'localhost'), 'rest.yaml': rest });
    expect((await fix('', '.', '--write')).status).toBe(0);
    for (const file of ['prod.yaml', 'test.yaml']) expect(readFileSync(file, 'utf8')).toBe(only(WORKING, 'Deployment'));
  });

  const numbers = Array.from({ length: 45 }, (_, i) => i);
  const numbered = (text, i) => text.replace('example/c:1', `example/c:${i}`);

  test('any number is mended in one pass, and each is counted once', async () => {
    workIn(Object.fromEntries(numbers.map((i) => [`e${i}/app.yaml`, numbered(APP, i)])));
    const { status, stderr } = await run(['fix', '.', '--write', ...COLLECTOR]);
    expect([status, stderr.match(/^fixed /gm).length]).toEqual([0, 45]);
    expect(stderr).toMatch(/^45 fixed; 45 scrapes: 45 up/m);
    for (const i of numbers) expect(readFileSync(`e${i}/app.yaml`, 'utf8')).toBe(mended(numbered(APP, i)));
  });

  test('a shared object that all of them need changed is mended once', async () => {
    const files = Object.fromEntries(numbers.map((i) => [`e${i}/app.yaml`, mended(numbered(WORKLOAD, i))]));
    workIn({
      ...files,
      'monitor.yaml': MONITOR.replace('port: metrics', 'port: metrics, interval: 5s, scrapeTimeout: 9s'),
    });
    expect((await run(['fix', '.', '--write', ...COLLECTOR])).stderr).toMatch(/^1 fixed; 45 scrapes: 45 up/m);
  });

  test("a shared object's finding is mended in each one's own object, and counted once", async () => {
    const unnamed = (i) => mended(numbered(WORKLOAD, i)).replace('name: metrics, ', '');
    workIn({ ...Object.fromEntries(numbers.map((i) => [`e${i}/app.yaml`, unnamed(i)])), 'monitor.yaml': MONITOR });
    expect((await run(['fix', '.', '--write', ...COLLECTOR])).stderr).toMatch(/^1 fixed; 45 scrapes: 45 up/m);
  });

  test('each gets its own copy of a new object, and only one', async () => {
    const text = without(WORKING, 'ClusterRoleBinding');
    workIn({ 'prod.yaml': text, 'test.yaml': text.replace('controller:v1', 'controller:v2') });
    expect((await fix('', '.', '--write')).stderr).toMatch(/^2 fixed; 2 scrapes: 2 up/m);
    for (const file of ['prod.yaml', 'test.yaml']) {
      expect(objectsOf(readFileSync(file, 'utf8')).filter(({ kind }) => kind === 'RoleBinding')).toHaveLength(1);
    }
  });

  test('a shared object is not changed for the sake of one', async () => {
    const service = only(WORKING, 'Service');
    workIn({
      'prod.yaml': service,
      'test.yaml': service.replace(/(ports:\n {2}- name: )\S+/, '$1other'),
      'rest.yaml': without(WORKING, 'Service'),
    });
    const { findings } = await reportOf('', '.', '--complete');
    expect(findings[0]).toMatchObject({
      patches: [],
      fix: expect.stringContaining('other environments share that object'),
    });
    expect((await fix('', '.', '--format', 'diff')).stdout).toBe('');
  });
});

test.each([
  [['fix', '--write'], '--write cannot edit standard input'],
  [['fix', 'a.yaml', '--write', '--format', 'kustomize'], 'use one of them'],
  [['fix', '--format', 'json'], '--format for fix cannot be "json"; use one of yaml, diff, kustomize'],
  [['check', '--write'], '--write is an option of fix'],
  [['check', '--unsafe-fixes'], '--unsafe-fixes is an option of fix'],
])('%j is refused', async (args, cause) => {
  expect(await refusalOf(BROKEN, args)).toContain(cause);
});

test('bytes that would be lost are refused', async () => {
  const latin = Buffer.concat([Buffer.from('\n# caf'), Buffer.from([0xe9, 0x0a]), Buffer.from(BROKEN)]);
  expect(await refusalOf(latin, ['fix'])).toMatch(/^<stdin>:2: this is not valid UTF-8/);
});

test.each(['\n', '\r\n'])("SARIF's fixes make the edits that fix does, with %j", async (lineBreak) => {
  const input = without(WORKING, 'ClusterRoleBinding');
  const { stdout } = await run(['check', '--complete', '--format', 'sarif'], input.replaceAll('\n', lineBreak));
  const [{ description, artifactChanges }] = JSON.parse(stdout).runs[0].results[0].fixes;
  const [{ deletedRegion: at, insertedContent }] = artifactChanges[0].replacements;
  const lines = input.split('\n');
  const line = lines[at.startLine - 1];
  lines[at.startLine - 1] = line.slice(0, at.startColumn - 1) + insertedContent.text + line.slice(at.endColumn - 1);
  expect(lines.join(lineBreak)).toBe((await fix(input)).stdout.replaceAll('\n', lineBreak));
  expect(description.text).toMatch(/^add a Role/);
});

describe('an unsafe change', () => {
  const input = mended(APP).replace('PodMonitor\nmetadata: {', 'PodMonitor\nmetadata: {labels: {release: team-b}, ');
  const args = ['--collector', 'kube-prometheus-stack:release=kps,namespace=monitoring'];

  test('is not made by default, and is counted with its risk', async () => {
    const { status, stdout, stderr } = await run(['fix', ...args], input);
    expect([status, stdout]).toEqual([1, input]);
    expect(stderr).toMatch(/^error .*\n {2}risk: .*team-b.*--unsafe-fixes would fix 1 more.*\n0 fixed/s);
  });

  test('is made with the flag, which gives its risk', async () => {
    const { status, stdout, stderr } = await run(['fix', '--unsafe-fixes', ...args], input);
    expect([status, stdout]).toEqual([0, input.replace('team-b', 'kps')]);
    expect(stderr).toMatch(/^fixed .*\n {2}risk: .*team-b[^\n]*\n {2}see: \S+\n\n1 fixed/s);
  });

  test.each([['explain'], ...['text', 'json', 'sarif', 'github', 'junit'].map((name) => ['check', '--format', name])])(
    'has its risk in %s %s %s, and no SARIF fix',
    async (...command) => {
      const { stdout } = await run([...command, ...args], input);
      expect(stdout).toMatch(/risk"?: .*team-b/i);
      expect(stdout).not.toContain('artifactChanges');
    },
  );
});

describe('with --annotate, or behind Helm 4', () => {
  const notesOf = (yaml) =>
    Object.fromEntries(
      objectsOf(yaml).flatMap(({ kind, metadata }) => {
        const note = metadata.annotations?.['cdk8s-scrape/mended'];
        return note ? [[kind, note]] : [];
      }),
    );
  const fromHelm = NO_RIGHTS.replaceAll(
    '\nmetadata:\n',
    '\nmetadata:\n  annotations:\n    postrenderer.helm.sh/postrender-filename: a.yaml\n',
  );

  test.each([
    [NO_RIGHTS, ['--annotate']],
    [fromHelm, []],
  ])('each changed and each new object says what was changed (%#)', async (input, args) => {
    const { stdout } = await fix(input, ...args);
    expect(notesOf(stdout)).toEqual({
      Deployment: 'pass --metrics-bind-address=:8080 (loopback-bind)',
      Role: expect.stringMatching(/^add a Role.*discovery-forbidden/),
      RoleBinding: expect.stringMatching(/^add a Role.*discovery-forbidden/),
    });
    expect((await fix(stdout, ...args)).stdout).toBe(stdout);
  });

  test('an object that changes twice lists both changes', async () => {
    const input = WORKING.replace('port: metrics\n', 'port: metric\n    scrapeTimeout: 5s\n');
    const { status, stdout } = await fix(input, '--annotate');
    expect([status, notesOf(stdout).ServiceMonitor.split('\n').length]).toEqual([0, 2]);
  });
});
