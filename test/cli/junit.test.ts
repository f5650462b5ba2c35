import { DOMParser, onWarningStopParsing } from '@xmldom/xmldom';
import { expect, test } from 'vitest';
import { BROKEN, run, WORKING, without, workIn } from './support';

const UNKNOWN = without(WORKING, 'ClusterRoleBinding');
const NO_MONITOR = without(WORKING, 'ServiceMonitor', 'Deployment');
const SUPPRESSED = BROKEN.replace(
  'kind: Deployment\nmetadata:\n',
  '$&  annotations:\n    suppress.cdk8s-scrape/loopback-bind: a proxy is injected\n',
);

async function junitOf(input, ...args) {
  const { status, stdout } = await run(['check', '--format', 'junit', ...args], input);
  const document = new DOMParser({ onError: onWarningStopParsing }).parseFromString(stdout, 'text/xml');
  return { status, stdout, all: (tag) => [...document.getElementsByTagName(tag)] };
}

test.each([
  ['a scrape that is up', WORKING, 'unknown', 'passes'],
  ['a scrape that is down', BROKEN, 'error', 'failure'],
  ['a suppressed fault', SUPPRESSED, 'warning', 'skipped'],
  ['an unknown scrape', UNKNOWN, 'error', 'skipped'],
  ['an unknown scrape', UNKNOWN, 'unknown', 'failure'],
  ['a warning of no scrape', NO_MONITOR, 'error', 'skipped'],
  ['a warning of no scrape', NO_MONITOR, 'warning', 'failure'],
])('%s is one test, which fails if the command does (%#)', async (_, input, level, result) => {
  const { status, all } = await junitOf(input, '--fail-on', level);
  const counts = { tests: 1, failures: Number(result === 'failure'), skipped: Number(result === 'skipped') };
  const stated = Object.keys(counts).map((key) => Number(all('testsuite')[0].getAttribute(key)));
  expect(['testcase', 'failure', 'skipped'].map((tag) => all(tag).length)).toEqual(Object.values(counts));
  expect(stated).toEqual(Object.values(counts));
  expect(status).toBe(counts.failures);
});

test('a failure has the rule, the place and the fix', async () => {
  const { all } = await junitOf(BROKEN);
  expect(all('testcase')[0].getAttribute('classname')).toBe('ServiceMonitor/fern-system/fern-route');
  expect(all('failure')[0].getAttribute('type')).toBe('loopback-bind');
  expect(all('failure')[0].textContent).toMatch(/at <stdin>:\d+\n.*\n {2}fix: pass --metrics-bind-address=:8080/);
});

test('the scrapes of two environments get different names', async () => {
  workIn({ 'staging/app.yaml': BROKEN, 'prod/app.yaml': WORKING });
  const names = (await junitOf('', '.')).all('testcase').map((one) => one.getAttribute('name'));
  expect(new Set(names).size).toBe(2);
});

test("users' text stays text", async () => {
  const name = String.raw`"</failure>&amp;]]>\"\x01\uFFFF\uD800"`;
  const { all, stdout } = await junitOf(BROKEN.replace('- name: manager', `- name: ${name}`));
  expect(all('failure')[0].getAttribute('message')).toContain('</failure>&amp;]]>"');
  expect(stdout).toMatch(/^[\n -~]*$/);
});
