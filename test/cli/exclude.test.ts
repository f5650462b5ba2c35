import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BROKEN, refusalOf, reportOf, sample, workIn } from './support';

const TEMPLATE = 'kind: Service\nmetadata:\n  name: {{ .Release.Name }}\n';
const TEMPLATES = '**/templates/**';

/** Works in `.ci/repo`, beside `.ci/other`. Each has a chart and what it renders. */
function repositories() {
  const files = ['repo', 'other'].flatMap((name) => [
    [`.ci/${name}/deploy/chart/templates/svc.yaml`, TEMPLATE],
    [`.ci/${name}/deploy/rendered.yaml`, BROKEN],
  ]);
  const root = workIn(Object.fromEntries(files));
  process.chdir('.ci/repo');
  return (text: string) => text.replace('ROOT', root);
}

const scrapesOf = async (...args: string[]) => (await reportOf('', ...args)).scrapes;

test('the refusal of a chart beside its render names the way round', async () => {
  const folder = sample('chart-beside-render');
  expect(await refusalOf('', ['check', folder])).toContain(`--exclude '${TEMPLATES}'`);
  expect(await scrapesOf(folder, '--exclude', TEMPLATES)).toHaveLength(1);
});

test('a template in another folder is named itself', async () => {
  workIn({ 'a/b.yaml': TEMPLATE });
  expect(await refusalOf('', ['check', '.'])).toContain("--exclude 'a/b.yaml'");
});

test.each(['.', 'deploy', './deploy/', '..', '../repo', '../other', '../../.ci/other', 'ROOT/.ci', 'ROOT/.ci/repo'])(
  'one glob works for the argument %s',
  async (path) => {
    expect(await scrapesOf(repositories()(path), '--exclude', TEMPLATES)).toHaveLength(1);
  },
);

test.each([
  ['.', 'deploy/chart'],
  ['.', './deploy/chart/'],
  ['.', '../repo/deploy/*/templates/*.{yaml,yml}'],
  ['.', 'ROOT/.ci/repo/deploy/chart/**'],
  ['.', 'templates'],
  ['.', 's*.yaml'],
  ['deploy', 'deploy/chart/**'],
  ['deploy', 'chart/templates'],
  ['../other', '../other/deploy/chart'],
  ['ROOT/.ci/repo', 'deploy/chart/**'],
])('in %s, %s leaves out the chart', async (path, glob) => {
  const spelt = repositories();
  expect(await scrapesOf(spelt(path), '--exclude', spelt(glob))).toHaveLength(1);
});

test.each(['.', '../other', 'ROOT/.ci/other'])('a file that is named is left out too, under %s', async (folder) => {
  const deploy = join(repositories()(folder), 'deploy');
  const files = [join(deploy, 'chart/templates/svc.yaml'), join(deploy, 'rendered.yaml')];
  expect(await scrapesOf(...files, '--exclude', TEMPLATES)).toHaveLength(1);
});

test('a folder above the working directory excludes nothing', async () => {
  const root = workIn({ 'templates/repo/a.yaml': BROKEN });
  process.chdir('templates/repo');
  expect(await scrapesOf(join(root, 'templates/repo'), '--exclude', TEMPLATES)).toHaveLength(1);
});

test('it may be repeated', async () => {
  workIn({ 'a.yaml': TEMPLATE, 'b.yaml': TEMPLATE, 'c.yaml': BROKEN });
  expect(await scrapesOf('.', '--exclude', 'a.yaml', '--exclude=b.yaml')).toHaveLength(1);
});

test('an empty glob is refused', async () => {
  expect(await refusalOf('', ['check', '--exclude', ''])).toContain('--exclude needs a value');
});
