/** Manifests on which a careless checker or fixer does harm, run through the command. */
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { reportOf, run } from '../cli/support';

const sample = (name) => readFileSync(new URL(`harm/${name}.yaml`, import.meta.url), 'utf8');
const RANCHER = ['--collector', 'rancher'];
const KPS = ['--collector', 'kube-prometheus-stack:release=kps,namespace=monitoring'];

test.each([
  ['prometheus-admin-api', RANCHER, /opens port 9090 .* more than metrics/],
  ['kubectl-proxy', RANCHER, /opens port 8001 .* more than metrics/],
  ['behind-oauth2-proxy', RANCHER, /may be meant to guard the port/],
  ['tenant-allow-list', ['--complete'], /edits Prometheus\/team-a\/team-a/],
  ['cluster-role', ['--complete'], /in the whole cluster/],
  ['release-label', KPS, /overwrites the label release=team-b-prometheus/],
  ['openshift-label', ['--collector', 'openshift-platform'], /edits Namespace\/web/],
  ['blue-green', [...RANCHER, '--complete'], /moves the traffic of port http/],
])('%s is left to a person, who is told the risk', async (name, flags, risk) => {
  expect(await run(['fix', ...flags], sample(name))).toMatchObject({ status: 1, stdout: sample(name) });
  const { findings } = await reportOf(sample(name), ...flags);
  expect(findings[0]).toMatchObject({ patches: [], risk: expect.stringMatching(risk) });
});

test("a monitor that sends the collector's token over HTTP is pointed at no further pods, and gets a warning", async () => {
  const { findings } = await reportOf(sample('token-http-other-namespace'), ...RANCHER);
  expect(findings).toMatchObject([
    { rule: 'namespace-mismatch', patches: [], unsafePatches: [] },
    { rule: 'token-exposed', severity: 'warning' },
  ]);
});

test.each([
  ['flux-variables', 'METRICS_PORT'],
  ['flux-false-down', 'INTERVAL'],
])('%s keeps its variables, and is unknown', async (name, variable) => {
  expect((await run(['fix', ...RANCHER], sample(name))).stdout).toBe(sample(name));
  expect(await reportOf(sample(name), ...RANCHER)).toMatchObject({
    scrapes: [{ verdict: 'unknown', unknowns: [{ reason: expect.stringContaining(variable) }] }],
    findings: [],
  });
});

const REPORTS = [
  ...['text', 'json', 'sarif', 'github', 'junit'].map((format) => ['check', '--format', format]),
  ...['text', 'mermaid'].map((format) => ['explain', '--format', format]),
];

test.each(['configmap-password', 'args-password'])('no report on %s shows the password', async (name) => {
  expect(sample(name)).toContain('S3CR3TVALUE');
  for (const words of REPORTS) {
    const { stdout, stderr } = await run([...words, ...RANCHER], sample(name));
    expect(stdout).toContain('container main');
    expect(stdout + stderr, words.join(' ')).not.toContain('S3CR3TVALUE');
  }
  expect((await run(['fix', ...RANCHER], sample(name))).stderr).not.toContain('S3CR3TVALUE');
});

test('a kind in lower case is named', async () => {
  expect(await run(['check', ...RANCHER], sample('kind-case'))).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('kind is deployment and must be Deployment'),
  });
});

test('a pod in a crash loop is down, with its state', async () => {
  expect(await reportOf(sample('crashloop-up'), ...KPS)).toMatchObject({
    scrapes: [{ verdict: 'down' }],
    findings: [{ rule: 'pod-not-running', message: expect.stringContaining('CrashLoopBackOff') }],
  });
});
