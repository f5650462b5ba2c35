import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BROKEN, FAULT, only, reportOf, run, without, workIn } from '../cli/support';

const ENC = 'ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]';
const ofChart = (file: string) => readFileSync(new URL(`chart/${file}`, import.meta.url), 'utf8');

const REPOSITORY = {
  'monitoring/all.yaml': without(BROKEN, 'Deployment', 'Service', 'ServiceMonitor'),
  'web/base/kustomization.yaml': 'resources: [all.yaml]',
  'web/base/all.yaml': only(BROKEN, 'Deployment', 'Service', 'ServiceMonitor'),
  'web/staging/kustomization.yaml': 'resources: [../base]\nnamePrefix: staging-',
  'web/prod/kustomization.yaml': `
resources: [../base, secret.sops.yaml]
patches: [{path: open.yaml, target: {kind: Deployment}}]`,
  'web/prod/open.yaml':
    '- {op: replace, path: /spec/template/spec/containers/0/args/1, value: "--metrics-bind-address=:8080"}',
  'web/prod/secret.sops.yaml': `
apiVersion: v1
kind: Secret
metadata: {name: db, namespace: fern-system}
data:
  password: ${ENC}
sops:
  mac: ${ENC}`,
  'cache/release.yaml': `
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: cache, namespace: cache}
spec: {chart: {spec: {chart: cache, sourceRef: {kind: HelmRepository, name: charts}}}}`,
  'charts/widget/Chart.yaml': ofChart('Chart.yaml'),
  'charts/widget/values.yaml': ofChart('values.yaml'),
  'charts/widget/templates/deployment.yaml': ofChart('templates/deployment.yaml'),
  'charts/widget/templates/monitor.yaml': ofChart('templates/monitor.yaml'),
  'Taskfile.yaml': 'tasks:\n  a:\n    dir: {{.ROOT}}/a\n',
};

async function checkRepository() {
  workIn(REPOSITORY);
  const { status, stdout, stderr } = await run(['check', '.', '--format', 'json'], '', { env: process.env });
  expect(stderr).toBe('');
  return { status, ...JSON.parse(stdout) };
}

test('a repository with a base, two overlays, a chart, a HelmRelease and a SOPS file is checked as it lies', async () => {
  const { status, scrapes, findings, notFollowed } = await checkRepository();
  expect(status).toBe(1);
  expect(scrapes).toMatchObject([
    { monitor: 'ServiceMonitor/fern-system/fern-route', environment: 'web/prod', verdict: 'up' },
    { monitor: 'ServiceMonitor/fern-system/staging-fern-route', environment: 'web/staging', verdict: 'down' },
  ]);
  expect(findings).toMatchObject([{ rule: 'loopback-bind', file: 'web/staging/kustomization.yaml', line: null }]);
  expect(findings[0].message).toContain(FAULT.split('=')[1]);
  expect(notFollowed.map(({ object }) => object)).toEqual([
    'charts/widget',
    'web/prod/secret.sops.yaml',
    'HelmRelease/cache/cache',
  ]);
});

test("the command in a chart's entry renders its monitor", async () => {
  const { notFollowed } = await checkRepository();
  const [, command] = /run: (.*) \| cdk8s-scrape check -$/.exec(notFollowed[0].reason) ?? [];
  expect((await reportOf(execSync(command))).scrapes).toMatchObject([{ monitor: expect.stringContaining('widget') }]);
});
