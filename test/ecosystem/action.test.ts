/** The Action's steps, run as GitHub documents it for a composite action, and the manual's workflow. */
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { BROKEN, folderOf, WORKING, without } from '../cli/support';
import { blocksOf, read } from '../manual/pages';
import { CHECKOUT, repositoryIn, run } from '../package/projects';

const root = mkdtempSync(join(tmpdir(), 'cdk8s-scrape-action-'));
const action = load(read('action.yml'));
const [build, check] = action.runs.steps;
const UNBOUND = without(WORKING, 'ClusterRoleBinding');
let actionPath: string;

function runStep(step, workspace, inputs = {}, status = 0) {
  const inputOf = (_, name) => inputs[name] ?? action.inputs[name].default ?? '';
  const env = Object.entries(step.env ?? {}).map(
    ([name, value]) => `${name}=${value.replace(/\$\{\{ inputs\.([\w-]+) \}\}/g, inputOf)}`,
  );
  const shell = ['bash', '--noprofile', '--norc', '-eo', 'pipefail', '-c', step.run];
  return run(workspace, ['env', `GITHUB_ACTION_PATH=${actionPath}`, 'NODE_ENV=production', ...env, ...shell], status);
}

beforeAll(async () => {
  actionPath = await repositoryIn(root);
  // This spares the step its install, which is the same as pre-commit's and is tested there.
  symlinkSync(join(CHECKOUT, 'node_modules'), join(actionPath, 'node_modules'));
  await runStep(build, root);
});
afterAll(() => rmSync(root, { recursive: true }));

test("actionlint accepts the manual's workflow, and would refuse a wrong input", async () => {
  const workflow = blocksOf('docs/guides/ci.md', 'yaml').find((block) => block.includes('\njobs:'));
  // actionlint reads an action's own file only if it is local.
  const local = workflow.replace(/uses: OWNER\/cdk8s-scrape@\w+/, 'uses: ./action');
  const lint = async (text, status) => {
    const folder = folderOf({ '.github/workflows/check.yml': text });
    symlinkSync(actionPath, join(folder, 'action'));
    await run(folder, ['git', 'init']);
    return run(folder, ['actionlint'], status);
  };
  expect(await lint(local, 0)).toBe('');
  expect(await lint(local.replace('paths:', 'path:'), 1)).toContain('input "path" is not defined in action');
});

test('with no inputs, it checks the workspace and marks the line', async () => {
  expect(await runStep(check, folderOf({ 'deploy/app.yaml': WORKING }))).toContain('1 up');
  const output = await runStep(check, folderOf({ 'deploy/app.yaml': BROKEN }), {}, 1);
  expect(output).toMatch(/^::error file=deploy\/app\.yaml,line=\d+.*loopback-bind/m);
});

test('it writes the reports, and still fails', async () => {
  const workspace = folderOf({ 'app.yaml': BROKEN });
  await runStep(check, workspace, { 'sarif-file': 'out/a b.sarif', 'junit-file': 'out/junit.xml' }, 1);
  expect(JSON.parse(readFileSync(join(workspace, 'out/a b.sarif'))).runs[0].results).toMatchObject([
    { ruleId: 'loopback-bind' },
  ]);
  expect(readFileSync(join(workspace, 'out/junit.xml'), 'utf8')).toContain('type="loopback-bind"');
});

test.each([
  [{ 'app.yaml': UNBOUND }, { complete: 'true' }, 1, '1 down'],
  [{ 'app.yaml': UNBOUND, '.cdk8s-scrape.yaml': 'complete: true' }, {}, 1, '1 down'],
  [{ 'app.yaml': UNBOUND, '.cdk8s-scrape.yaml': 'complete: true' }, { complete: 'false' }, 0, '1 unknown'],
  [{ 'app.yaml': UNBOUND, '.checks.yaml': 'complete: true' }, { config: '.checks.yaml' }, 1, '1 down'],
  [{ 'app.yaml': UNBOUND }, { 'fail-on': 'unknown' }, 1, '1 unknown'],
  [{ 'app.yaml': UNBOUND }, { complete: 'yes' }, 2, 'must be true or false'],
  [{ 'a.yaml': WORKING, 'b.yaml': '{{', 'c.yaml': '{{' }, { exclude: 'b.*\n\n  c.yaml\r\n' }, 0, '1 up'],
  [{ '-a $(false).yaml': WORKING, 'b.yaml': '{{' }, { paths: '-a $(false).yaml\n' }, 0, '1 up'],
  [{ 'app.yaml': BROKEN.replaceAll('  namespace: fern-system\n', '') }, { namespace: 'web' }, 1, 'Deployment/web/'],
  [
    { 'app.yaml': without(WORKING, 'Prometheus') },
    { collectors: 'kube-prometheus\nalloy:namespace=a' },
    1,
    '2 scrapes',
  ],
])('its inputs reach the command (%#)', async (files, inputs, status, text) => {
  expect(await runStep(check, folderOf(files), inputs, status)).toContain(text);
});
