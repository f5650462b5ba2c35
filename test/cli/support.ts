import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { loadAll } from 'js-yaml';
import { expect, onTestFinished } from 'vitest';
import type { Report } from '../../src/check/results/report';
import { main } from '../../src/cli/main';

/** A whole cluster with one scrape, which is down for `FAULT`. */
export const BROKEN = readFileSync(new URL('../cases/004-bind-127-0-0-1.yaml', import.meta.url), 'utf8');
export const FAULT = '--metrics-bind-address=127.0.0.1:8080';
export const WORKING = BROKEN.replace(FAULT, '--metrics-bind-address=:8080');

/** A path in test/cli/repository, which holds input as it lies in a repository. */
export const sample = (name: string) => fileURLToPath(new URL(`repository/${name}`, import.meta.url));

/** For a longer hunt: FUZZ_RUNS=20000 FUZZ_SEED=2 npx vitest run test/cli --testTimeout 0 */
export const FUZZ = { numRuns: Number(process.env.FUZZ_RUNS ?? 200), seed: Number(process.env.FUZZ_SEED ?? 1) };

// biome-ignore lint/suspicious/noExplicitAny: tests reach into manifests
export const objectsOf = (yaml: string) => loadAll(yaml) as any[];

export function without(yaml: string, ...kinds: string[]): string {
  const documents = yaml.split('---\n');
  return documents.filter((text) => !kinds.some((kind) => text.includes(`\nkind: ${kind}\n`))).join('---\n');
}

/** Enough unrelated objects that a list of them is read in pieces. */
export function padding(count = 600) {
  return Array.from({ length: count }, (_, i) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: `padding-${i}`, namespace: 'other' },
    data: { text: 'items:\n- "a, b"] } \\\n---\n' },
  }));
}

export function lineWith(text: string, part: string): number {
  expect(text).toContain(part);
  return text.slice(0, text.indexOf(part)).split('\n').length;
}

/** Writes files into a folder that lasts as long as the test. */
export function folderOf(files: Record<string, string | Buffer>): string {
  const folder = mkdtempSync(join(tmpdir(), 'cdk8s-scrape-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

type Stdin = string | Buffer | Iterable<Buffer>;

export async function run(args: string[], input: Stdin = '', { isTTY = false, env = {} } = {}) {
  const written = { stdout: '', stderr: '' };
  const output = (name: keyof typeof written) => ({ isTTY, write: (text: string) => (written[name] += text) });
  const stdin = Object.assign(Readable.from(typeof input === 'string' ? Buffer.from(input) : input), { isTTY });
  const status = await main(args, { stdin, stdout: output('stdout'), stderr: output('stderr'), env });
  return { status, ...written };
}

export async function reportOf(input: Stdin, ...args: string[]): Promise<Report> {
  const { stdout, stderr } = await run(['check', '--format', 'json', ...args], input);
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

/** The cause that a refused run gives, which must be all that it prints. */
export async function refusalOf(input: Stdin, args = ['check', '-']): Promise<string> {
  const { status, stdout, stderr } = await run(args, input);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toMatch(/^cdk8s-scrape: (?!internal error).*\n$/);
  return stderr.slice('cdk8s-scrape: '.length, -1);
}

/** Runs the rest of the test in a new folder of files. */
export function workIn(files: Record<string, string | Buffer>): string {
  const folder = realpathSync(folderOf(files));
  const before = process.cwd();
  process.chdir(folder);
  onTestFinished(() => process.chdir(before));
  return folder;
}

/** `BROKEN` or `WORKING`, cut down to some kinds. */
export function only(yaml: string, ...kinds: string[]): string {
  const documents = yaml.split('---\n');
  return documents.filter((text) => kinds.some((kind) => text.includes(`\nkind: ${kind}\n`))).join('---\n');
}
