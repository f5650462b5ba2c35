import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { useBuiltCommand } from '../cli/built-command';

const CHART = fileURLToPath(new URL('chart', import.meta.url));
const CHECK = 'cdk8s-scrape check - -n web --collector kube-prometheus-stack:release=kps,namespace=monitoring';
const command = useBuiltCommand();

function shell(script: string) {
  const env = { ...process.env, CHART, PATH: `${command.folder}:${process.env.PATH}` };
  return spawnSync('bash', ['-o', 'pipefail', '-c', script], { env, encoding: 'utf8' });
}

function pipe(helmFlags: string) {
  const { status, stdout, stderr } = shell(`helm template widget "$CHART" ${helmFlags} | ${CHECK} --format json`);
  expect(stderr).toBe('');
  return { status, ...JSON.parse(stdout) };
}

test("the chart's defaults are scraped", () => {
  expect(pipe('')).toMatchObject({
    status: 0,
    scrapes: [
      {
        monitor: 'ServiceMonitor/web/widget',
        verdict: 'up',
        targets: [{ workload: 'Deployment/web/widget', port: 8080 }],
      },
    ],
    findings: [],
  });
});

test.each([
  ['metrics.host=127.0.0.1', 'listen'],
  ['monitor.labels.release=other', 'select'],
])('--set %s fails at %s', (value, hop) => {
  expect(pipe(`--set ${value}`)).toMatchObject({
    status: 1,
    scrapes: [{ verdict: 'down', hops: { [hop]: 'fail' } }],
    findings: [{ severity: 'error', hop, file: '<stdin>' }],
  });
});

test('with the monitor off, it says that nothing scrapes the controller', () => {
  expect(pipe('--set monitor.enabled=false')).toMatchObject({
    status: 0,
    findings: [{ rule: 'no-monitors' }, { rule: 'unscraped-workload' }],
  });
});

test('a template that is named is refused as unrendered', () => {
  const { status, stderr } = shell('cdk8s-scrape check "$CHART/templates/deployment.yaml"');
  expect(status).toBe(2);
  expect(stderr).toContain(`${join(CHART, 'templates/deployment.yaml')}:4: this is an unrendered template`);
});
