import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { BROKEN, only, WORKING, without } from '../cli/support';
import { repositoryIn, run } from '../package/projects';
import { blocksOf } from '../tools/manual';

const root = mkdtempSync(join(tmpdir(), 'cdk8s-scrape-pre-commit-'));
afterAll(() => rmSync(root, { recursive: true }));

test("pre-commit installs the manual's hook, which reads the files that did not change too", async () => {
  const repository = await repositoryIn(root);
  const revision = (await run(repository, ['git', 'rev-parse', 'HEAD'])).trim();
  const config = blocksOf('docs/ci.md', 'yaml')
    .find((block) => block.includes('repos:'))
    .replace(/repo: .*/, `repo: ${repository}`)
    .replace(/rev: .*/, `rev: ${revision}`);
  const project = join(root, 'project');
  mkdirSync(join(project, 'deploy'), { recursive: true });
  await run(project, ['git', 'init']);
  async function hook(files, status, ...args) {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(project, name), text);
    await run(project, ['git', 'add', '.']);
    return run(project, ['env', `PRE_COMMIT_HOME=${root}/home`, 'pre-commit', 'run', ...args], status);
  }

  const files = {
    '.pre-commit-config.yaml': config,
    'deploy/workload.yaml': only(WORKING, 'Deployment'),
    'deploy/rest.yaml': without(WORKING, 'Deployment'),
    'elsewhere.yaml': '{{',
  };
  expect(await hook(files, 0, '--all-files')).toMatch(/Check Prometheus scrapes\.+Passed/);
  const broken = { 'deploy/workload.yaml': only(BROKEN, 'Deployment') };
  expect(await hook(broken, 1, '--files', 'deploy/workload.yaml')).toMatch(/loopback-bind.* at deploy\/workload\.yaml/);

  // With no arguments, it reads the whole repository.
  const bare = { '.pre-commit-config.yaml': config.replace(/ +args: .*\n/, '') };
  expect(await hook(bare, 1, '--all-files')).toContain('elsewhere.yaml:1');
});
