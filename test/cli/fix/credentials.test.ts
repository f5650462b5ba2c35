import { describe, expect, test } from 'vitest';
import { run } from '../support';
import {
  ALIASING_POD,
  anchored,
  asList,
  COLLECTOR,
  LOOPBACK,
  MONITOR,
  mended,
  OPEN,
  WORKLOAD,
  withContainerLines,
} from './app';

const PASSWORD = 'S3CR3TVALUE';
const REPORTS = [
  ['fix', '--format', 'diff'],
  ['fix', '--format', 'kustomize'],
  ['check', '--format', 'sarif'],
];

const secret = (data) => `apiVersion: v1\nkind: Secret\nmetadata: {name: s, namespace: web}\nstringData: ${data}\n`;
const beside = (workload) => `${workload}---\n${MONITOR}`;
const aliased = (...lines) => [anchored(withContainerLines(...lines)), ALIASING_POD, MONITOR];

const GRAFANA = WORKLOAD.replace('example/c:1', 'grafana/grafana:11.0.0')
  .replace(/args:.*false/s, 'volumeMounts: [{name: c, mountPath: /etc/grafana}]')
  .replace('8080', '3000')
  .concat('      volumes: [{name: c, configMap: {name: c}}]\n');
const INI = `[security]\nadmin_password = ${PASSWORD}\n[server]\nhttp_addr = 127.0.0.1\n`;
const grafanaWith = (file) =>
  `${beside(GRAFANA)}---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: c, namespace: web}\ndata:\n  grafana.ini: ${file}\n`;

describe.each([
  ["an alias of a Secret's value", asList(secret(`{a: &pw ${PASSWORD}}`), ...aliased('env: [{name: A, value: *pw}]'))],
  [
    'a value that a Secret has an alias of',
    asList(withContainerLines(`x-a: &pw ${PASSWORD}`), secret('{a: *pw}'), MONITOR),
  ],
  ['a variable in an alias', asList(...aliased(`env: [{name: DB_PASSWORD, value: ${PASSWORD}}]`))],
  ['a variable whose name comes last', beside(withContainerLines('env:', `- value: ${PASSWORD}`, '  name: TOKEN_EU'))],
  ['an argument', beside(withContainerLines(`- --db-password=${PASSWORD}`))],
  ['an argument after its flag', beside(withContainerLines('- --db-password', `- ${PASSWORD}`))],
  ['a URL', beside(withContainerLines(`- --db=postgres://app:${PASSWORD}@db/app`))],
  ['a comment', beside(withContainerLines(`# password: ${PASSWORD}`))],
  [
    'the line that changes',
    beside(WORKLOAD.replace(/args:.*false/s, `args: ['${LOOPBACK}', --metrics-secure=false, --token, ${PASSWORD}]`)),
  ],
  ["a ConfigMap's file", grafanaWith(`|\n    ${INI.trimEnd().replaceAll('\n', '\n    ')}`)],
  ...['requirepass %', 'encryption_key = %', 'header = Bearer %', '<password>%</password>'].map((line) => [
    `a line such as ${line}`,
    grafanaWith(`|\n    [server]\n    http_addr = 127.0.0.1\n    ${line.replace('%', PASSWORD)}`),
  ]),
  ["a ConfigMap's file on one line", grafanaWith(JSON.stringify(INI))],
])('a credential in %s', (_, input) => {
  test.each(REPORTS)('is not shown by %s %s %s', async (...args) => {
    const { stdout, stderr } = await run(
      [...args, ...COLLECTOR, ...(args[0] === 'fix' ? ['--unsafe-fixes'] : [])],
      input,
    );
    expect(stdout + stderr).toContain('loopback-bind');
    expect(stdout + stderr).not.toContain(PASSWORD);
  });

  test('stays in the mended manifests', async () => {
    expect(await run(['fix', '--unsafe-fixes', ...COLLECTOR], input)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining(PASSWORD),
    });
  });
});

test('a diff and a SARIF fix still show a change that is near a credential', async () => {
  const input = beside(withContainerLines(`- --db-password=${PASSWORD}`));
  expect((await run([...REPORTS[0], ...COLLECTOR], input)).stdout).toContain(
    `@@ -12,3 +12,3 @@\n         args:\n-        - ${LOOPBACK}\n+        - ${OPEN}\n         - --metrics-secure=false\n`,
  );
  expect((await run([...REPORTS[2], ...COLLECTOR], input)).stdout).toContain(`"text": "${mended(LOOPBACK)}"`);
});

test.each([
  `password: "${PASSWORD}\nb: 1`,
  `password: *${PASSWORD}`,
  `password: !!int ${PASSWORD}`,
  `password: !${PASSWORD}{ x`,
  `password: ${PASSWORD}: x`,
  `password: "\\q${PASSWORD}"`,
  `%${PASSWORD}\n%YAML ${PASSWORD}\n---\na: 1`,
  `{"password": ${PASSWORD}"]}`,
  `{"password": "${PASSWORD}" "a"}`,
])('the error for %j quotes nothing of it', async (input) => {
  const { status, stderr } = await run(['fix'], input);
  expect(status).toBe(2);
  expect(stderr).not.toContain(PASSWORD);
});
