/** What known programs need in order to start, from their sources. */
import { expect, test } from 'vitest';
import {
  all,
  args,
  component,
  dialect,
  endpoint,
  env,
  keyPairAt,
  kueue,
  mount,
  noToken,
  plain,
  proxy,
  set,
} from './support/changes';
import { check, errors, verdicts, warnings } from './support/setup';
import { testRule } from './support/test-rule';

const more =
  (...words) =>
  (s) =>
    s.container.args.push(...words);
const on = (port) => set('servicePort', { targetPort: port });
const readOnly = set('container', { securityContext: { readOnlyRootFilesystem: true } });
const karmada = all(plain, dialect('karmada'), args('--metrics-bind-address=:8443'));
const honouredKueue = (config, project) => all(kueue(config, project), endpoint({ honorLabels: true }));
const ownCertificates = all(
  honouredKueue('internalCertManagement: {enable: false}'),
  keyPairAt('/etc/kueue/metrics/certs'),
);
const externalSecrets = (...flags) => args('--metrics-addr=:8443', '--metrics-auth', ...flags);

test.each([
  ['a word after a boolean, for Karmada', [karmada, more('--leader-elect', 'true')], /refuses "true"/],
  ['the same for a component', [component, more('--profiling', 'false')], /refuses "false"/],
  ['the same for the proxy', [proxy('--logtostderr', 'true')], /refuses "true"/],
  ["a relative's flag, for Kueue", [kueue(''), more('--metrics-bind-address=:8443')], /has no flag/],
  ["a relative's flag, for llmisvc", [dialect('kserve-llmisvc')], /has no flag --metrics-bind-address/],
  ["both of the proxy's lists", [proxy('--allow-paths=/metrics', '--ignore-paths=/healthz')], /both given/],
  ['a broken pattern', [proxy('--allow-paths=/[a')], /not a valid path pattern/],
  ['a certificate with no key', [proxy('--tls-cert-file=/a')], /only one of/],
  ['an inner star', [component, more('--authorization-always-allow-paths=/*/a')], /before its end/],
  ['auth without HTTPS', [externalSecrets('--metrics-secure=false')], /needs --metrics-secure/],
  [
    "the webhook's port",
    [args('--metrics-bind-address=:9443', '--webhook-cert-path=/a'), on(9443)],
    /webhooks both bind/,
  ],
  [
    'the default health port',
    [dialect('kubebuilder'), args('--metrics-bind-address=:8081'), on(8081)],
    /health probes/,
  ],
  ["Kueue's visibility port", [kueue('metrics: {bindAddress: ":8082"}'), on(8082)], /visibility server both/],
  [
    'an empty map of gates beside the flag',
    [kueue('featureGates: {}'), more('--feature-gates=A=true')],
    /both by flag/,
  ],
  [
    'a read-only --cert-dir',
    [component, readOnly, more('--cert-dir=/certs')],
    /cannot write its self-signed certificate/,
  ],
  ['the host *', [more('--metrics-bind-address=*:8443')], /treats the host \* as a DNS name/],
])('exits: %s', (_, changes, message) => {
  const { findings } = check(...changes);
  expect(findings).toMatchObject([
    { rule: 'process-exits', severity: 'error', message: expect.stringMatching(message) },
  ]);
});

test.each([
  ['Kueue on a read-only root', [honouredKueue(''), readOnly], ['process-exits']],
  ['Kueue with no key pair for its visibility server', [ownCertificates], ['process-exits']],
  ['the same with an emptyDir', [ownCertificates, mount('/visibility', { emptyDir: {} })], ['process-exits']],
  ['a component on a read-only root', [component, readOnly], []],
  ['a word after what may be a boolean', [karmada, more('--other', 'true')], []],
  [
    'a variable that the OpenTelemetry operator reads',
    [dialect('opentelemetry-operator'), args('--metrics-addr=:8443'), env({ name: 'METRICS_SECURE', value: 'false' })],
    [],
  ],
])('may exit, or serve otherwise: %s', (_, changes, warned) => {
  const report = check(...changes);
  expect([verdicts(report), warnings(report)]).toEqual([['unknown'], warned]);
});

test.each([
  ['Kueue with an emptyDir', [honouredKueue(''), readOnly, mount('/visibility', { emptyDir: {} })]],
  ['Kueue with a key pair', [ownCertificates, keyPairAt('/visibility')]],
  ['Kueue with the gate off in its file', [honouredKueue('featureGates: {VisibilityOnDemand: false}'), readOnly]],
  [
    'Kueue with the gate off by flag',
    [honouredKueue(''), readOnly, more('--feature-gates=A=true,VisibilityOnDemand=false')],
  ],
  ['JobSet with the address flag', [kueue('', 'jobset'), readOnly, more('--metrics-bind-address=:8443')]],
  ['a component with an emptyDir', [component, readOnly, more('--cert-dir=/tmp/a'), mount('/tmp', { emptyDir: {} })]],
  [
    'a component behind a wrapper',
    [component, set('container', { command: ['/go-runner', '--also=a', '/component'] })],
  ],
  ['an open path with no slash', [component, noToken, more('--authorization-always-allow-paths=metrics')]],
  ['a pattern of the proxy', [proxy('--allow-paths=/m[a-f]tric?,/other')]],
  ['a missing certificate that it signs itself', [externalSecrets('--metrics-secure', '--metrics-cert-dir=/absent')]],
])('starts: %s', (_, changes) => {
  expect(check(...changes)).toMatchObject({ scrapes: [{ verdict: 'up' }], findings: [] });
});

test.each([
  ['--allow-paths=*', [], ['wrong-path']],
  ['--allow-paths=/*', [], []],
  ['--ignore-paths=*', [noToken], ['no-credentials']],
  ['--ignore-paths=/*', [noToken], []],
])("the proxy's star stops at a slash: %s", (flag, changes, expected) => {
  expect(errors(check(proxy(flag), ...changes))).toEqual(expected);
});

testRule('dialect-guessed', {
  warns: { 'adoption had nothing to go by': dialect({ dialect: 'kubebuilder', guessed: true }) },
  up: { 'it was stated': dialect({ dialect: 'kubebuilder' }) },
});
