import { readFileSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { BROKEN, objectsOf, only, run, WORKING, without, workIn } from '../support';
import { APP, asList, COLLECTOR, MONITOR, mended, WORKLOAD } from './app';

const fix = (...args) => run(['fix', ...COLLECTOR, ...args]);
const read = (file) => readFileSync(file, 'utf8');

describe('an encrypted file', () => {
  const MAC = 'ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]';
  const SOPS = `sops:\n  mac: ${MAC}\n  version: 3.11.0\n`;
  const secret = (value) => `apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  password: ${value}\n`;

  test.each([
    ['SOPS', 'in each document', `${WORKLOAD}${SOPS}---\n${secret(MAC)}${SOPS}`],
    ['SOPS', 'in another document', `${WORKLOAD}---\n${secret(MAC)}${SOPS}`],
    ['SOPS', 'around a list', asList(WORKLOAD) + SOPS],
    ['SOPS', 'in JSON', JSON.stringify(objectsOf(asList(WORKLOAD) + SOPS)[0])],
    ['Ansible Vault', 'in a value', `${WORKLOAD}---\n${secret('!vault |\n    $ANSIBLE_VAULT;1.1;AES256\n    3638')}`],
    ['eyaml', 'in a value', `${WORKLOAD}---\n${secret('ENC[PKCS7,AAAA]')}`],
  ])('is left alone: %s %s', async (tool, _, text) => {
    workIn({ 'app.yaml': text, 'monitor.yaml': MONITOR, 'other.yaml': APP.replaceAll('web', 'shop') });
    const { status, stderr } = await fix('.', '--write', '--unsafe-fixes');
    expect([status, read('app.yaml'), read('other.yaml')]).toEqual([1, text, mended(APP).replaceAll('web', 'shop')]);
    expect(stderr).toMatch(new RegExp(`not fixed: app.yaml is encrypted with ${tool},.*decrypt the file`));
    const { stdout } = await run(['check', '.', ...COLLECTOR, '--format', 'sarif']);
    expect(JSON.parse(stdout).runs[0].results.map(({ fixes }) => fixes)).toEqual([undefined]);
  });

  test('gets no new object', async () => {
    const rest = without(WORKING, 'ClusterRoleBinding', 'ServiceMonitor');
    const text = `${only(WORKING, 'ServiceMonitor')}---\n${secret(MAC)}${SOPS}`;
    workIn({ 'monitor.yaml': text, 'rest.yaml': rest });
    const { status, stderr } = await run(['fix', '.', '--complete', '--write']);
    expect([status, read('monitor.yaml'), read('rest.yaml')]).toEqual([1, text, rest]);
    expect(stderr).toContain('monitor.yaml is encrypted');
  });

  test('in a stream keeps no other document from being mended', async () => {
    const encrypted = `---\n${secret(MAC)}${SOPS}`;
    expect(await run(['fix'], BROKEN + encrypted)).toMatchObject({ status: 0, stdout: WORKING + encrypted });
    const list = `${MONITOR}---\n${asList(WORKLOAD)}${SOPS}`;
    expect(await run(['fix', ...COLLECTOR], list)).toMatchObject({ status: 1, stdout: list });
  });
});

describe('a base', () => {
  const BASE = { 'base/app.yaml': APP, 'base/kustomization.yaml': 'resources: [app.yaml]' };

  test.each([
    ['overlays/prod', { 'overlays/prod/kustomization.yaml': 'resources: [../../base]\nnamespace: prod' }],
    ['prod', { 'prod/kustomization.yml': 'bases: [../base/]' }],
    ['prod', { 'prod/Kustomization': 'Resources: [../base/app.yaml]' }],
    ['.deploy/eu/a/b', { '.deploy/eu/a/b/kustomization.yaml': 'components: [../../../../base]' }],
    ['.', { 'kustomization.yaml': 'resources: [base]\npatches: [{path: proxy.yaml}]' }],
    ['.', { 'kustomization.yaml': 'components: [./base]' }],
  ])('is left alone when %s builds on it (%#)', async (overlay, files) => {
    workIn({ ...BASE, ...files });
    for (const path of ['base', 'base/app.yaml']) {
      const { status, stderr } = await fix(path, '--write', '--unsafe-fixes');
      expect([status, read('base/app.yaml')]).toEqual([1, APP]);
      expect(stderr).toContain(`not fixed: base/app.yaml is a base of the overlay in ${overlay},`);
    }
    expect((await fix('base', '--format', 'diff')).stdout).toBe('');
    expect((await fix('base')).stdout).toBe(APP);
  });

  test('is found through other kustomizations and links, and from its own folder', async () => {
    workIn({
      '.git/HEAD': '',
      'apps/a/b/c/d/e/base/app.yaml': APP,
      'apps/a/b/c/d/e/base/kustomization.yaml': 'resources: [app.yaml]',
      'apps/kustomization.yaml': 'resources: [a/b/c/d/e/base]',
      'clusters/prod/kustomization.yaml': 'resources: [apps]',
    });
    symlinkSync('../../apps', 'clusters/prod/apps');
    process.chdir('apps/a/b/c/d/e/base');
    expect(await fix('.')).toMatchObject({ stdout: APP, stderr: expect.stringContaining('clusters/prod') });
  });

  test.each([
    ['nothing builds on it', {}],
    ['a kustomization above only gathers it', { 'kustomization.yaml': 'resources: [base, .., https://example.com/a]' }],
    ['an overlay builds on another', { 'prod/kustomization.yaml': 'resources: [../base2]\nnamespace: prod' }],
  ])('is mended when %s', async (_, files) => {
    workIn({ ...BASE, ...files });
    expect(await fix('base')).toMatchObject({ status: 0, stdout: mended(APP) });
  });
});
