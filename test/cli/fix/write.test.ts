import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  chownSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  watch,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Draft } from '../../../src/cli/fix/draft';
import { writeDrafts } from '../../../src/cli/fix/write';
import { useBuiltCommand } from '../built-command';
import { BROKEN, objectsOf, padding, reportOf, run, WORKING, without, workIn } from '../support';
import { APP, COLLECTOR, MONITOR, mended, WORKLOAD } from './app';

const command = useBuiltCommand();
const NO_RIGHTS = without(BROKEN, 'ClusterRoleBinding');

async function written(content, name = 'a.yaml') {
  workIn({ [name]: content });
  expect(await run(['fix', '--complete', '--write', name])).toMatchObject({ status: 0, stdout: '' });
  return readFileSync(name);
}

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

test.each([
  ['CRLF', (text) => Buffer.from(text.replaceAll('\n', '\r\n'))],
  ['mixed line ends', (text) => Buffer.from(text.replaceAll(':\n', ':\r\n'))],
  ['a byte order mark', (text) => Buffer.from(`\uFEFF# é\n${text}`)],
  ['UTF-16', (text) => utf16(text.replaceAll('\n', '\r\n'))],
  ['big-endian UTF-16', (text) => utf16(text).swap16()],
  ['no last line end', (text) => Buffer.from(text.trimEnd())],
  [
    'comments and odd spacing',
    (text) => Buffer.from(text.replaceAll('\n', '   # a\n\n').replaceAll('---   #', '---#')),
  ],
  ["Helm's own lines", (text) => Buffer.from(`WARNING: old\n---\n# Source: a.yaml\n${text}NOTES:\nthanks: {\n`)],
])('a file with %s keeps every other byte', async (_, save) => {
  expect(await written(save(BROKEN))).toEqual(save(WORKING));
});

test('new objects get the line ends of the file', async () => {
  const text = `${await written(NO_RIGHTS.trimEnd().replaceAll('\n', '\r\n'))}`;
  expect(text).toContain('kind: RoleBinding\r\n');
  expect(text).not.toMatch(/[^\r]\n/);
});

test.each([
  ['a short list', []],
  ['a long list', padding()],
])('%s in JSON stays one JSON value', async (_, more) => {
  const items = [...objectsOf(NO_RIGHTS), ...more];
  const bytes = await written(JSON.stringify({ apiVersion: 'v1', kind: 'List', items }, null, 2), 'a.json');
  expect(JSON.parse(`${bytes}`).items).toHaveLength(items.length + 2);
  expect((await reportOf(bytes, '--complete')).findings).toEqual([]);
});

test('a value that an anchor shares is changed in one place alone', async () => {
  const aliased = BROKEN.replace(/args:(\n(?: +- .*\n)+)( +)/, 'args: &args$1$2x-copy: *args\n$2');
  const { spec } = objectsOf(`${await written(aliased)}`).find(({ kind }) => kind === 'Deployment').spec.template;
  expect(spec.containers[0].args).toContain('--metrics-bind-address=:8080');
  expect(spec.containers[0]['x-copy']).toContain('--metrics-bind-address=127.0.0.1:8080');
});

test('a change that the text cannot take is left, and said to be', async () => {
  const text = WORKING.replace('--metrics-secure=false', '--metrics-secure=true').replace(
    '  - port:',
    '  - scheme: https\n    tlsConfig:\n      <<: {maxVersion: TLS11}\n    port:',
  );
  workIn({ 'a.yaml': text });
  const { status, stderr } = await run(['fix', '--complete', '--write', 'a.yaml']);
  expect({ status, text: readFileSync('a.yaml', 'utf8') }).toEqual({ status: 1, text });
  expect(stderr).toContain('fix: remove tlsConfig.maxVersion\n  not fixed: fix cannot make this change');
});

test('it writes through a link, keeps the mode, and does not touch a sound file', async () => {
  workIn({ 'real/a.yaml': BROKEN, 'b.yaml': 'kind: ConfigMap\napiVersion: v1\nmetadata: {name: b}\n' });
  symlinkSync('real/a.yaml', 'link.yaml');
  chmodSync('real/a.yaml', 0o640);
  const { ino } = statSync('b.yaml');
  const { stdout } = await run(['fix', '--write', '--format', 'diff', 'link.yaml', 'b.yaml']);
  expect(stdout).toMatch(/^--- a\/link.yaml\n/);
  expect(readFileSync('real/a.yaml', 'utf8')).toBe(WORKING);
  expect([lstatSync('link.yaml').isSymbolicLink(), statSync('real/a.yaml').mode & 0o777]).toEqual([true, 0o640]);
  expect(statSync('b.yaml').ino).toBe(ino);
});

test.skipIf(process.platform === 'win32')('a write that is cut short leaves every file as it was', () => {
  const files = { 'a.yaml': BROKEN, 'b.yaml': `${BROKEN.replaceAll('fern-', 'moss-')}${'# padding\n'.repeat(9000)}` };
  workIn(files);
  const script = 'trap "" XFSZ; ulimit -f 32; "$0" fix --write .';
  const { status, stderr } = spawnSync('sh', ['-c', script, join(command.folder, 'cdk8s-scrape')], {
    encoding: 'utf8',
  });
  expect({ status, stderr }).toEqual({
    status: 2,
    stderr: 'cdk8s-scrape: b.yaml: file too large; no file was changed\n',
  });
  expect(Object.fromEntries(readdirSync('.').map((name) => [name, readFileSync(name, 'utf8')]))).toEqual(files);
});

test('a file keeps its hard links', async () => {
  workIn({ 'a.yaml': BROKEN });
  linkSync('a.yaml', 'b.yaml');
  await run(['fix', '--write', 'a.yaml']);
  expect([readFileSync('b.yaml', 'utf8'), statSync('a.yaml').nlink]).toEqual([WORKING, 2]);
});

test('a hard link that only one environment would change is refused', async () => {
  workIn({
    'prod/app.yaml': WORKLOAD,
    'prod/monitor.yaml': MONITOR,
    'test/monitor.yaml': MONITOR.replace('{port: metrics}', ''),
  });
  linkSync('prod/app.yaml', 'test/app.yaml');
  const { status, stderr } = await run(['fix', '--write', '.', ...COLLECTOR]);
  expect([status, readFileSync('test/app.yaml', 'utf8')]).toEqual([2, WORKLOAD]);
  expect(stderr).toMatch(/test\/app.yaml: this file is a hard link to prod\/app.yaml.*no file was changed/);
});

test.runIf(process.getuid?.() === 0)(
  'a file keeps its owner and group when another member of the group writes it',
  () => {
    const folder = workIn({ 'a.yaml': BROKEN });
    chmodSync(folder, 0o777);
    chownSync('a.yaml', 1234, 2345);
    chmodSync('a.yaml', 0o660);
    // The other user may not be able to read the command, so it is loaded first.
    const script = `require('js-yaml'); require(process.argv[1]); process.setgroups([2345]); process.setgid(100); process.setuid(65534)`;
    const args = ['-e', script, join(command.folder, 'cli.js'), 'fix', '--write', join(folder, 'a.yaml')];
    expect(spawnSync(process.execPath, args, { cwd: command.folder }).status).toBe(0);
    expect([readFileSync('a.yaml', 'utf8'), statSync('a.yaml')]).toMatchObject([WORKING, { uid: 1234, gid: 2345 }]);
  },
);

test('a file that has changed since it was read is not overwritten', () => {
  workIn({ 'a.yaml': 'a: 1\n', 'b.yaml': 'b: 1\n' });
  const drafts = ['a.yaml', 'b.yaml'].map((file) => new Draft(file, readFileSync(file)));
  for (const draft of drafts) draft.apply([{ start: 3, end: 4, text: '2' }]);
  writeFileSync('b.yaml', 'b: 3\n');
  expect(() => writeDrafts(drafts)).toThrow('b.yaml: the file has changed since it was read; no file was changed');
  expect(drafts.map(({ file }) => readFileSync(file, 'utf8'))).toEqual(['a: 1\n', 'b: 3\n']);
});

test.skipIf(process.platform === 'win32').for(['SIGINT', 'SIGTERM'])(
  '%s during the writing leaves every file mended, and no other',
  async (signal) => {
    const files = Object.fromEntries(
      Array.from({ length: 600 }, (_, i) => [`${i}.yaml`, APP.replaceAll('web', `w${i}`)]),
    );
    workIn(files);
    const child = spawn(join(command.folder, 'cdk8s-scrape'), ['fix', '--write', '.', ...COLLECTOR], {
      stdio: 'ignore',
    });
    const watcher = watch('.').once('change', () => child.kill(signal));
    await once(child, 'exit');
    watcher.close();
    expect(Object.fromEntries(readdirSync('.').map((name) => [name, readFileSync(name, 'utf8')]))).toEqual(
      Object.fromEntries(Object.entries(files).map(([name, text]) => [name, mended(text)])),
    );
  },
);
