/** The packages that jsii generates. Python's is run; those of Go and Java are only generated. */
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as library from 'cdk8s-scrape';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { blocksOf, readmeFinding } from '../manual/pages';
import { CHECKOUT, run } from '../package/projects';

const PEERS = ['constructs', 'cdk8s', 'cdk8s-plus-28'];
const SAMPLE = blocksOf('docs/languages.md', 'python')[0];

mkdirSync(join(CHECKOUT, '.build'), { recursive: true });
const root = mkdtempSync(join(CHECKOUT, '.build/languages-'));
const read = (path) => readFileSync(join(root, path), 'utf8');

async function python(args, status = 0) {
  const path = ['.', ...['ours', ...PEERS].map((name) => `${name}/python/src`)].join(':');
  const env = [`PYTHONPATH=${path}`, 'PYTHONDONTWRITEBYTECODE=1', `JSII_RUNTIME_PACKAGE_CACHE_ROOT=${root}/cache`];
  const output = await run(root, ['env', ...env, 'jsii-python', ...args], status);
  // jsii prints a banner about the version of Node.
  return output.replace(/^(b')?!!.*\n/gm, '');
}

beforeAll(async () => {
  cpSync(join(import.meta.dirname, 'python'), root, { recursive: true });
  const ours = run(CHECKOUT, ['npm', 'run', 'package', '--', '--outdir', join(root, 'ours')]);
  // Their Python packages are generated too, from the npm packages, so that the test needs no PyPI.
  const peers = PEERS.map((name) => {
    const flags = ['--targets', 'python', '--code-only', '--no-npmignore', '--outdir', join(root, name)];
    return run(CHECKOUT, ['node_modules/.bin/jsii-pacmak', ...flags, `node_modules/${name}`]);
  });
  await Promise.all([ours, ...peers]);
});
afterAll(() => rmSync(root, { recursive: true }));

test("the README's sample gives the same YAML from Python as from TypeScript", async () => {
  const typescript = blocksOf('README.md', 'ts')[0].replace('new App()', `new App({ outdir: '${root}/typescript' })`);
  writeFileSync(join(root, 'readme.ts'), typescript);
  await import(join(root, 'readme.ts'));
  expect(await python(['-c', SAMPLE])).toBe('');
  expect(read('dist/widget.k8s.yaml')).toContain('kind: ServiceMonitor');
  expect(read('dist/widget.k8s.yaml')).toBe(read('typescript/widget.k8s.yaml'));
});

test("the sample fails with the README's message once it is broken", async () => {
  const patch = `JsonPatch.replace("/spec/template/spec/containers/0/args/0", "--metrics-bind-address=127.0.0.1:8443")`;
  const fault = `from cdk8s import ApiObject, JsonPatch\nApiObject.of(controller).add_json_patch(${patch})\n`;
  const output = await python(['-c', SAMPLE.replace('app.synth()', `${fault}$&`)], 1);
  expect(output).toContain(readmeFinding());
});

test('so does an app that uses most constructs give the same YAML', async () => {
  const { app } = await import('./python/wide');
  expect(await python(['wide.py'])).toBe('');
  expect(['wide', 'platform'].map((chart) => read(`dist/${chart}.k8s.yaml`)).join('---\n')).toBe(app.synthYaml());
});

test('the check, adoption and the functions for tests work from Python', async () => {
  expect(await python(['-m', 'unittest', 'behaviour'])).toMatch(/Ran [1-9]\d* tests.*\n\nOK\n$/);
});

test('the Python package has the command', async () => {
  const command = 'ours/python/src/cdk8s_scrape/_jsii/bin/cdk8s-scrape';
  const broken = join(CHECKOUT, 'test/cases/004-bind-127-0-0-1.yaml');
  expect(await python([command, 'check', broken], 1)).toContain('error loopback-bind');
});

test('each class and enum has its source in Go and Java, but for those that have another way', () => {
  const { checkManifests, ...types } = library;
  for (const name of Object.keys(types)) {
    expect(read(`ours/go/cdk8sscrape/${name}.go`)).toContain(`type ${name} `);
    expect(read(`ours/java/src/main/java/cdk8sscrape/${name}.java`)).toMatch(new RegExp(`(class|enum) ${name}\\b`));
  }
});
