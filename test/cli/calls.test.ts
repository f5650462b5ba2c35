import { describe, expect, test } from 'vitest';
import { version } from '../../package.json';
import { parseCollectorFlag } from '../../src/cli/settings/collector-flag';
import { Collector, profileOfCollector } from '../../src/collectors/stacks/collector';
import { BROKEN, refusalOf, reportOf, run, WORKING, without, workIn } from './support';

const LEVELS = ['error', 'warning', 'unknown'];
const SUPPRESSED = BROKEN.replace(
  'kind: Deployment\nmetadata:\n',
  '$&  annotations:\n    suppress.cdk8s-scrape/loopback-bind: the mesh forwards it\n',
);

describe('the exit status at each --fail-on level', () => {
  test.each([
    ['a scrape that is up', WORKING, [0, 0, 0]],
    ['a scrape that is unknown', without(WORKING, 'ClusterRoleBinding'), [0, 0, 1]],
    ['a warning', without(WORKING, 'ServiceMonitor'), [0, 1, 1]],
    ['a scrape that is down', BROKEN, [1, 1, 1]],
    ['a suppressed error', SUPPRESSED, [0, 0, 0]],
  ])('%s', async (_, input, statuses) => {
    for (const command of ['check', 'explain']) {
      const runs = await Promise.all(LEVELS.map((level) => run([command, '--fail-on', level], input)));
      expect(runs.map(({ status }) => status)).toEqual(statuses);
      expect((await run([command], input)).status).toBe(statuses[0]);
    }
  });
});

test('a suppression leaves the verdict as it is', async () => {
  expect(await reportOf(SUPPRESSED)).toMatchObject({
    scrapes: [{ verdict: 'down' }],
    findings: [{ suppressed: true }],
  });
});

test('--complete turns an absent grant from unknown into down', async () => {
  const input = without(WORKING, 'ClusterRoleBinding');
  expect(await reportOf(input)).toMatchObject({ complete: false, scrapes: [{ verdict: 'unknown' }] });
  expect(await reportOf(input, '--complete')).toMatchObject({ complete: true, scrapes: [{ verdict: 'down' }] });
});

test.each(['--namespace', '-n'])('%s places the objects that have none', async (flag) => {
  const { scrapes } = await reportOf(WORKING.replaceAll('  namespace: fern-system\n', ''), flag, 'web');
  expect(scrapes).toMatchObject([{ monitor: 'ServiceMonitor/web/fern-route', verdict: 'up' }]);
});

test.each([['--help'], ['-h'], ['help'], ['check', '--help']])('%s prints the usage', async (...args) => {
  expect(await run(args)).toEqual({ status: 0, stdout: expect.stringContaining('cdk8s-scrape explain'), stderr: '' });
});

test('--version prints the version', async () => {
  expect(await run(['--version'])).toEqual({ status: 0, stdout: `${version}\n`, stderr: '' });
});

test('with no path it does not wait on a terminal', async () => {
  expect(await run(['check'], '', { isTTY: true })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no input was given'),
  });
});

test('--default-path is read only when no path is given', async () => {
  workIn({ 'broken/app.yaml': BROKEN, 'working/app.yaml': WORKING });
  expect((await run(['check', '--default-path', 'broken'], WORKING)).status).toBe(1);
  expect((await run(['check', '--default-path', 'broken', 'working'])).status).toBe(0);
});

test.each([
  ['', 'no command was given'],
  ['lint', 'the command cannot be "lint"; use one of check, explain'],
  ['constructor', 'the command cannot be "constructor"'],
  ['check --strict', '--strict is not an option'],
  ['check --collectors kube-prometheus', '--collectors is not an option; use --collector,'],
  ['check --collector kube-prometheus-stack', 'write "kube-prometheus-stack:release=VALUE,namespace=VALUE"'],
  ['check --complete=false', '--complete takes no value'],
  ['check --format', '--format needs a value'],
  ['check --namespace --complete', '--namespace needs a value'],
  ['check --format mermaid', 'use one of text, json, sarif, github'],
  ['explain --format json', 'use one of text, mermaid'],
  ['check --fail-on never', 'use one of error, warning, unknown'],
  ['check --namespace Web', 'namespace "Web" is not valid'],
  ['check --collector thanos', '"thanos" is not a collector; use one of kube-prometheus,'],
  ['check --collector kube-prometheus-stack:release=kps', 'no namespace is given'],
  ['check --collector kube-prometheus:release=kps', '"release" is not an option'],
  ['check --collector kube-prometheus:__proto__=x', '"__proto__" is not an option'],
  ['check --collector kube-prometheus:monitoring', '"monitoring" has no value; write key=value'],
  ['check --collector alloy:namespace=a,monitorLabels=b', 'write monitorLabels.KEY=VALUE'],
  ['check --collector alloy:namespace=a,allowFileAccess=yes', 'must be true or false'],
  ['check --collector {preset}', 'not valid JSON'],
  ['check --collector [null]', 'is not a collector'],
])('"%s" is a wrong call', async (call, cause) => {
  expect(await refusalOf(WORKING, call.split(' ').filter(Boolean))).toContain(cause);
});

describe('--collector', () => {
  const CHART = without(WORKING, 'Prometheus');

  test('decides whether a monitor is selected', async () => {
    const flags = ['--collector', 'kube-prometheus-stack:release=kps,namespace=monitoring'];
    const labelled = CHART.replace('kind: ServiceMonitor\nmetadata:\n', '$&  labels: {release: kps}\n');
    expect((await reportOf(CHART, ...flags)).scrapes).toMatchObject([{ hops: { select: 'fail' } }]);
    expect((await reportOf(labelled, ...flags)).scrapes).toMatchObject([{ verdict: 'up' }]);
  });

  test('may be repeated', async () => {
    const { scrapes } = await reportOf(CHART, '--collector', 'kube-prometheus', '--collector=alloy:namespace=obs');
    expect(scrapes.map(({ collector }) => collector).sort()).toEqual(['Alloy/obs/alloy', 'Prometheus/monitoring/k8s']);
  });

  test('means the same as pairs, as JSON and in code', () => {
    const options = {
      namespace: 'obs',
      serviceAccountName: 'agent',
      monitorLabels: { 'app.kubernetes.io/part-of': 'web', scraped: 'true' },
      allowFileAccess: false,
      scrapeClasses: ['a', 'b'],
    };
    const pairs =
      'custom:namespace=obs,serviceAccountName=agent,monitorLabels.app.kubernetes.io/part-of=web,' +
      'monitorLabels.scraped=true,allowFileAccess=false,scrapeClasses=a,scrapeClasses=b';
    const json = JSON.stringify({ preset: 'custom', ...options });
    for (const text of [pairs, json, `[${json}]`]) {
      expect(parseCollectorFlag(text)).toEqual([profileOfCollector(Collector.custom(options))]);
    }
  });
});
