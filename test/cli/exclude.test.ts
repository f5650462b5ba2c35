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

/** A template that is not left out would be listed as not followed. */
async function scrapesOf(...args: string[]) {
  const { scrapes, notFollowed } = await reportOf('', ...args);
  expect(notFollowed).toEqual([]);
  return scrapes;
}

test('a chart beside its render is listed, unless its templates are excluded', async () => {
  const folder = sample('chart-beside-render');
  expect(await refusalOf('', ['fix', folder])).toContain(`--exclude '${TEMPLATES}'`);
  expect(await reportOf('', folder)).toMatchObject({ scrapes: [{}], notFollowed: [{}] });
  expect(await reportOf('', folder, '--exclude', TEMPLATES)).toMatchObject({ scrapes: [{}], notFollowed: [] });
});

test('a template in another folder is named itself', async () => {
  workIn({ 'a/b.yaml': TEMPLATE });
  expect(await refusalOf('', ['check', 'a/b.yaml'])).toContain("--exclude 'a/b.yaml'");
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
