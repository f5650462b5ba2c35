import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { objectsOf } from '../cli/support';
import { blocksOf } from '../manual/pages';
import { CHECKOUT, newerPlusApp, run } from './projects';

test.each(['33', '34'])("with the manual's alias, ControllerDeployment is of cdk8s-plus-%s", async (version) => {
  const alias = JSON.parse(blocksOf('docs/install.md', 'json')[0].replaceAll('plus-33', `plus-${version}`));
  const app = await newerPlusApp(inject('packed'), version, alias);
  const flags = ['--strict', '--skipLibCheck', '--module', 'node16', '--target', 'es2022'];
  expect(await run(app, [join(CHECKOUT, 'node_modules/.bin/tsc'), ...flags, 'main.ts'])).toBe('');
  expect(await run(app, ['node', 'main.js'])).toBe('');

  const objects = objectsOf(readFileSync(join(app, 'dist/app.k8s.yaml'), 'utf8'));
  expect(objects.find(({ kind }) => kind === 'Deployment').spec).toMatchObject({
    revisionHistoryLimit: 10,
    template: { spec: { enableServiceLinks: false, tolerations: [{ key: 'spot' }] } },
  });
  expect(await run(app, ['node_modules/.bin/cdk8s-scrape', 'check', 'dist'])).toContain('1 scrape: 1 up');
});
