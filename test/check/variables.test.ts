// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the variables of Flux and envsubst
import { describe, expect, test } from 'vitest';
import {
  all,
  args,
  certificate,
  endpoint,
  env,
  meta,
  path,
  policy,
  relabelings,
  set,
  spec,
  tokenSecret,
  verified,
} from './support/changes';
import { mendUnsafely } from './support/mending';
import { check, errors, verdicts } from './support/setup';

const loopback = args('--metrics-bind-address=127.0.0.1:8443', '--metrics-secure=true');

describe.each(['${NAME}', '${NAME:=x}', '{{ .Values.name }}', '<path:kv/shop#name>'])('%s', (variable) => {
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
    ["a monitor's name", meta('monitor', { name: `${variable}-cart` })],
    ["a workload's namespace", meta('workload', { namespace: variable })],
    ["the name of the pods' account", meta('account', { name: variable })],
    ["a role's name", meta('readerRole', { name: variable })],
    ["a role's path", (s) => Object.assign(s.readerRole.rules[0], { nonResourceURLs: [variable] })],
    ["a Secret's name", all(tokenSecret, (s) => Object.assign(s.objects.at(-1).metadata, { name: variable }))],
    ["a Certificate's Secret", all(verified, certificate('serving', { secretName: variable }))],
    ['the Secret of a variable', env({ name: 'A', valueFrom: { secretKeyRef: { name: variable, key: 'a' } } })],
    ['an address in a flag', args(`--metrics-bind-address=${variable}`, '--metrics-secure=true')],
    [
      "a certificate's folder",
      all(verified, certificate('serving'), (s) => s.container.args.push(`--metrics-cert-path=${variable}`)),
    ],
    [
      "a Namespace's label",
      all(
        spec('prometheus', { serviceMonitorNamespaceSelector: { matchLabels: { team: 'a' } } }),
        meta('namespace', { labels: { team: variable } }),
      ),
    ],
    [
      "a pod's label that a policy selects",
      all(
        policy('shop/deny', {}),
        policy('shop/allow', { podSelector: { matchLabels: { team: 'a' } }, ingress: [{}] }),
        (s) => Object.assign(s.template.metadata.labels, { team: variable }),
      ),
    ],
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

test.each(['$(PORT)', '$PORT', '__PORT__', '<port>'])('%s, which may be left over, gives a warning', (variable) => {
  expect(check(endpoint({ port: variable })).findings).toMatchObject([
    {
      severity: 'warning',
      message: `the endpoint asks for port ${variable}, but Service/shop/cart-metrics has https (443)`,
      fix: `replace ${variable} with its value, unless a tool does that before the manifest is applied`,
      patches: [],
    },
  ]);
});

test.each([
  ['a value that Helm lacked', endpoint({ port: '<nil>' }), 'port-not-found'],
  [
    'a variable that the pod does not define',
    args('--metrics-bind-address=$(ADDR)', '--metrics-secure=true'),
    'process-exits',
  ],
  [
    'a missing token, beside a binding with a variable',
    all(endpoint({ bearerTokenFile: undefined }), (s) =>
      s.readerBinding.subjects.push({ kind: 'Group', name: '${TEAM}' }),
    ),
    'no-credentials',
  ],
  [
    'a missing account, beside one with a variable in another namespace',
    meta('account', { name: '${APP}', namespace: 'other' }),
    'pod-cannot-start',
  ],
])('%s is still an error', (_, change, rule) => {
  expect(errors(check(change))).toEqual([rule]);
});

test('the reason names the variable', () => {
  expect(check(endpoint({ interval: '${EVERY}' })).scrapes[0].unknowns).toMatchObject([
    { hop: 'accept', reason: 'the result depends on ${EVERY}, which is not filled in' },
  ]);
});

test("a group of a relabeling rule's regex is no variable", () => {
  const rule = { sourceLabels: ['__address__'], regex: '(.*):.*', targetLabel: '__address__', replacement: '${1}:80' };
  expect(verdicts(check(relabelings(rule)))).toEqual(['down']);
});

test('an encrypted object gets no change', () => {
  expect(mendUnsafely(loopback, set('workload', { sops: { mac: 'ENC[]' } })).mended).toEqual([]);
});
