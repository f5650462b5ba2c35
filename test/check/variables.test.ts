// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the variables of Flux and envsubst
import { describe, expect, test } from 'vitest';
import { args, endpoint, meta, path, policy, relabelings, set, spec } from './support/changes';
import { mendUnsafely } from './support/mending';
import { check, errors, verdicts } from './support/setup';

const loopback = args('--metrics-bind-address=127.0.0.1:8443', '--metrics-secure=true');

describe.each(['${NAME}', '${NAME:=x}', '{{ .Values.name }}'])('%s', (variable) => {
  test.each([
    ['an interval', endpoint({ interval: variable })],
    ['a scheme', endpoint({ scheme: variable })],
    ["a port's name", endpoint({ port: variable })],
    ['a path', path(`/${variable}`)],
    ['a selector', spec('monitor', { selector: { matchLabels: { scrape: variable } } })],
    ['a list of namespaces', spec('monitor', { namespaceSelector: { matchNames: [variable] } })],
    ["a Service's label", meta('service', { labels: { scrape: variable } })],
    ['a targetPort', set('servicePort', { targetPort: variable })],
    ['a containerPort', set('container', { ports: [{ name: 'metrics', containerPort: variable }] })],
    ["an account's name", set('pod', { serviceAccountName: variable })],
    ["a binding's subject", (s) => Object.assign(s.readerBinding.subjects[0], { namespace: variable })],
    ["a collector's selector", spec('prometheus', { serviceMonitorSelector: { matchLabels: { team: variable } } })],
    [
      'a policy',
      policy('shop/allow', { ingress: [{ from: [{ namespaceSelector: { matchLabels: { a: variable } } }] }] }),
    ],
  ])('in %s makes the scrape unknown, and is kept', (_, change) => {
    const { report, mended } = mendUnsafely(change);
    expect({ errors: errors(report), mended }).toEqual({ errors: [], mended: [] });
    expect(report.scrapes).toMatchObject([{ verdict: 'unknown' }]);
  });

  test('in a field that has no part in a fault does not hide it', () => {
    const elsewhere = [set('container', { image: variable }), relabelings({ targetLabel: 'a', replacement: variable })];
    expect(verdicts(mendUnsafely(loopback, ...elsewhere).report)).toEqual(['up']);
  });

  test('in a script keeps the script from being edited', () => {
    const script = `echo '${variable}'\nexec /m --metrics-bind-address=localhost:8443 --metrics-secure=true`;
    const { report, mended } = mendUnsafely(set('container', { command: ['sh', '-c'], args: [script] }));
    expect({ errors: errors(report), mended }).toEqual({ errors: ['loopback-bind'], mended: [] });
  });
});

test('the reason names the variable', () => {
  expect(check(endpoint({ interval: '${EVERY}' })).scrapes[0].unknowns).toMatchObject([
    { hop: 'accept', reason: 'this depends on ${EVERY}, which is not filled in' },
  ]);
});

test("a group of a relabeling rule's regex is no variable", () => {
  const rule = { sourceLabels: ['__address__'], regex: '(.*):.*', targetLabel: '__address__', replacement: '${1}:80' };
  expect(verdicts(check(relabelings(rule)))).toEqual(['down']);
});

test('an encrypted object gets no change', () => {
  expect(mendUnsafely(loopback, set('workload', { sops: { mac: 'ENC[]' } })).mended).toEqual([]);
});
