import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, inject, test } from 'vitest';
import { BROKEN, FAULT, WORKING, without } from '../cli/support';
import { blocksOf } from '../manual/pages';
import { CHECKOUT, pluginApp, run } from './projects';

const VALIDATIONS = blocksOf('docs/guides/ci.md', 'yaml').find((block) => block.startsWith('validations:'));
const SUPPRESSION = 'suppress: [{ rule: loopback-bind, object: Deployment/fern-system/fern-route, reason: a proxy }]';
let app: string;

beforeAll(async () => {
  app = await pluginApp(inject('packed'));
});

/** The real `cdk8s synth`, with the manual's lines in cdk8s.yaml. */
function synth(manifests, status, { properties, files = {}, args = [] } = {}) {
  const validations = properties ? VALIDATIONS.replace(/properties: .*/, `properties: ${properties}`) : VALIDATIONS;
  rmSync(join(app, '.cdk8s-scrape.yaml'), { force: true });
  const all = { 'included.yaml': manifests, 'cdk8s.yaml': `app: node main.js\n${validations}`, ...files };
  for (const [name, text] of Object.entries(all)) writeFileSync(join(app, name), text);
  return run(app, [join(CHECKOUT, 'node_modules/.bin/cdk8s'), 'synth', '--no-check-upgrade', ...args], status);
}

test('a working app passes, with no cdk8s-plus installed', async () => {
  expect(existsSync(join(app, 'node_modules/cdk8s-plus-28'))).toBe(false);
  expect(await synth(WORKING, 0)).toContain('1 scrape: 1 up');
});

test('a broken app fails, with the rule, the line and the fix', async () => {
  const output = await synth(BROKEN, 2);
  const lines = readFileSync(join(app, 'dist/fern.k8s.yaml'), 'utf8').split('\n');
  expect(output).toContain('error loopback-bind');
  expect(output).toContain(`fern.k8s.yaml:${lines.findIndex((line) => line.includes(FAULT)) + 1}`);
  expect(output).toContain('pass --metrics-bind-address=:8080');
});

test("the CLI's JSON report has the violation", async () => {
  await synth(BROKEN, 2, { args: ['--validation-reports-output-file', 'report.json'] });
  const { reports } = JSON.parse(readFileSync(join(app, 'report.json'), 'utf8'));
  expect(reports).toMatchObject([{ violations: [{ ruleName: 'error loopback-bind' }] }]);
});

test('an unknown scrape is shown, and fails only if asked', async () => {
  const alone = without(WORKING, 'Prometheus');
  expect(await synth(alone, 0, { properties: '{}' })).toContain('unknown scrape');
  await synth(alone, 2, { properties: '{ failOn: unknown }' });
});

test('suppressions come from the config file, from one that is named, or from the properties', async () => {
  await synth(BROKEN, 0, { files: { '.cdk8s-scrape.yaml': SUPPRESSION } });
  await synth(BROKEN, 0, { properties: '{ config: checks.yaml }', files: { 'checks.yaml': SUPPRESSION } });
  await synth(BROKEN, 0, { properties: `{ ${SUPPRESSION} }` });
});

test('a wrong property fails with its name, and no stack trace', async () => {
  const output = await synth(WORKING, 2, { properties: '{ failon: warning }' });
  expect(output).toContain('cdk8s.yaml: properties.failon is not a known key');
  expect(output).not.toMatch(/^ +at /m);
});
