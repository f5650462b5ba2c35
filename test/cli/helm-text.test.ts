import { expect, test } from 'vitest';
import { BROKEN, FAULT, lineWith, only, refusalOf, reportOf, run, sample, WORKING, without, workIn } from './support';

const rendered = (yaml: string) =>
  `---\n${yaml.replace(/^(?:#.*\n|---\n)+/, '')}`.replaceAll('---\n', '$&# Source: web/a.yaml\n');
const MANIFEST = rendered(BROKEN);
/** A monitor is refused for an unknown field, so a line that sticks to its end shows. */
const [MONITOR, REST] = [rendered(only(BROKEN, 'ServiceMonitor')), rendered(without(BROKEN, 'ServiceMonitor'))];
const STATUS = 'NAME: web\nLAST DEPLOYED: Fri Dec 25 17:30:55 2026\nNAMESPACE: a\nSTATUS: deployed\nREVISION: 1\n';
const VALUES =
  'USER-SUPPLIED VALUES:\nnull\n\nCOMPUTED VALUES:\napiVersion: apps/v1\nkind: Deployment\ntext: |\n  ---\n\n';
const NOTES = '\nNOTES:\n-------\nThanks: run {{ this }}: now\n\t"1. kind: Secret\nError: none\n';
const LOGS = [
  'WARNING: Kubernetes configuration file is group-readable. This is insecure. Location: /home/u/.kube/config\n',
  'Pulled: example.com/charts/web:1.0.0\nDigest: sha256:0a1b\n',
  'install.go:225: 2026-12-25 17:30:55 +0000 UTC m=+0.03 [debug] CHART PATH: /charts/web\n\n',
  'coalesce.go:286: warning: cannot overwrite table with non table for web.a (map[])\n',
  'level=DEBUG msg="Chart path" path=/charts/web\n',
  '2026/12/25 17:30:55 found symbolic link in path: /a resolves to /b\n',
  'W1225 17:30:55.000001   41 warnings.go:70] unknown field "spec.a"\n',
  'Release "web" has been upgraded. Happy Helming!\n',
];

test.each([
  ['helm-dry-run.yaml', ['loopback-bind']],
  ['helm-warning.yaml', ['loopback-bind']],
  ['helm-dry-run-notes.yaml', []],
])('%s has the findings %j', async (name, rules) => {
  const { scrapes, findings } = await reportOf('', sample(name));
  expect(scrapes).toMatchObject([{ hops: { accept: 'pass', listen: rules.length ? 'fail' : 'pass' } }]);
  expect(findings.map(({ rule }) => rule)).toEqual(rules);
});

test.each(
  Object.entries({
    'a dry run': `${STATUS}TEST SUITE: None\nHOOKS:\nMANIFEST:\n${REST}${MONITOR}${NOTES}`,
    'hooks and values': `${STATUS}CHART: web\n${VALUES}HOOKS:\n${MONITOR}MANIFEST:\n${REST}${NOTES}`,
    'two releases': [MONITOR, REST].map((some) => `${LOGS[1]}${STATUS}HOOKS:\nMANIFEST:\n${some}${NOTES}`).join(''),
    'a template after a dry run': `${STATUS}MANIFEST:\n${MONITOR}${NOTES}${REST}`,
    'a dry run cut down to its end': `MANIFEST:\n${REST}${MONITOR}${NOTES}`,
    'a dependency update': `Hang tight...\n...Unable to get an update (a):\n\tb: c: d\nSaving 1 charts\n${MANIFEST}`,
    'a post-renderer that drops comments': `${LOGS[0]}${BROKEN}`,
    'objects of other origin before it': `${only(BROKEN, 'ServiceMonitor')}${REST}`,
    CRLF: `${STATUS}HOOKS:\nMANIFEST:\n${REST}${MONITOR}${NOTES}`.replaceAll('\n', '\r\n'),
    ...Object.fromEntries(LOGS.map((log) => [log.slice(0, 24), `${log}${MONITOR}${log}${REST}`])),
  }),
)("the report is the clean file's, with the right line, for %s", async (_, text) => {
  const clean = await reportOf(BROKEN, '--complete');
  const findings = [{ ...clean.findings[0], line: lineWith(text, FAULT) }];
  expect(await reportOf(text, '--complete')).toEqual({ ...clean, findings });
});

test.each([
  ['alone', 'Error: path "./web" not found\n'],
  ['after a warning', `${LOGS[0]}Error: INSTALLATION FAILED: no chart\n`],
  ['after what --debug could render', `${rendered(WORKING)}Error: YAML parse error on web/b.yaml\n`],
])("Helm's error is refused, %s", async (_, text) => {
  expect(await refusalOf(text)).toContain(`<stdin>:${lineWith(text, 'Error: ')}: this is an error from Helm`);
});

test('a manifest after NOTES is neither taken nor dropped', async () => {
  const text = `${STATUS}MANIFEST:\n${MANIFEST}${NOTES}---\n${only(WORKING, 'Deployment')}`;
  expect(await refusalOf(text)).toMatch(/Helm's NOTES.*"helm template"/);
});

test('the same words are left alone in other files, and inside objects', async () => {
  const notes = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  NOTES: |\n    Error: a\n';
  workIn({
    'a.yaml': `Error: Fehler\nNOTES:\n---\n${without(BROKEN, 'Service')}`,
    'b.yaml': rendered(`${notes}---\n${only(BROKEN, 'Service')}`),
  });
  expect((await run(['check', '.'])).stdout).toContain('error loopback-bind');
});
