/**
 * pre-commit has npm install the package from its git URL, which installs the dev dependencies and builds. Here that is
 * the thing under test, so this is the only test that does either. All others use the checkout's own.
 */
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { BROKEN, only, WORKING, without } from '../cli/support';
import { blocksOf } from '../manual/pages';
import { repositoryIn, run } from '../package/projects';

const root = mkdtempSync(join(tmpdir(), 'cdk8s-scrape-pre-commit-'));
afterAll(() => rmSync(root, { recursive: true }));

const project = join(root, 'project');
let config: string;

async function hook(files, status, ...args) {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(project, name), text);
  await run(project, ['git', 'add', '.']);
  // With this NODE_ENV, npm leaves out the dev dependencies unless it is told otherwise.
  return run(project, ['env', `PRE_COMMIT_HOME=${root}/home`, 'NODE_ENV=production', 'pre-commit', ...args], status);
}

beforeAll(async () => {
  const repository = await repositoryIn(root);
  const revision = (await run(repository, ['git', 'rev-parse', 'HEAD'])).trim();
  config = blocksOf('docs/guides/ci.md', 'yaml')
    .find((block) => block.includes('repos:'))
    .replace(/repo: .*/, `repo: ${repository}`)
    .replace(/rev: .*/, `rev: ${revision}`);
  mkdirSync(join(project, 'deploy'), { recursive: true });
  await run(project, ['git', 'init']);
  await hook({ '.pre-commit-config.yaml': config }, 0, 'install-hooks');
});

test('an install from a git URL builds the library, its types, the assembly and the command', async () => {
  const paths = readdirSync(join(root, 'home'), { recursive: true });
  const installed = join(
    root,
    'home',
    paths.find((path) => path.endsWith('/lib/node_modules/cdk8s-scrape')),
  );
  expect(await run(installed, ['node', '--print', `typeof require('cdk8s-scrape').Scrape`])).toBe('function\n');
  expect(readdirSync(installed)).toContain('.jsii');
  expect(readdirSync(join(installed, 'lib'))).toEqual(expect.arrayContaining(['index.d.ts', 'testing.d.ts']));
  expect(await run(installed, ['lib/cli.js', '--version'])).toMatch(/^\d+\.\d+\.\d+/);
});

test("the manual's hook reads the files that did not change too", async () => {
  const files = {
    'deploy/workload.yaml': only(WORKING, 'Deployment'),
    'deploy/rest.yaml': without(WORKING, 'Deployment'),
    'elsewhere.yaml': 'apiVersion: v1: v2\nkind: Service\n',
  };
  expect(await hook(files, 0, 'run', '--all-files')).toMatch(/Check Prometheus scrapes\.+Passed/);
  const broken = { 'deploy/workload.yaml': only(BROKEN, 'Deployment') };
  expect(await hook(broken, 1, 'run', '--files', 'deploy/workload.yaml')).toMatch(
    /loopback-bind.* at deploy\/workload\.yaml/,
  );

  // With no arguments, it reads the whole repository.
  const bare = { '.pre-commit-config.yaml': config.replace(/ +args: .*\n/, '') };
  expect(await hook(bare, 1, 'run', '--all-files')).toContain('elsewhere.yaml:1');
});
