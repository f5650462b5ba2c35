import { expect, test } from 'vitest';
import { engineOptions } from '../../src/check/check-manifests';
import { check as checkInputs } from '../../src/check/engine';
import { ANNOTATIONS } from '../../src/kube/own-keys';
import type { Path } from '../../src/util/path';
import {
  add,
  all,
  args,
  dialect,
  endpoint,
  env,
  kueue,
  meta,
  mount,
  noToken,
  plain,
  proxy,
  set,
} from './support/changes';
import { type Change, check, errors, setUp } from './support/setup';

test.each<[string, Change]>([
  ['kubebuilder', args('--metrics-bind-address=:8443', '--metrics-secure')],
  ['kserve-llmisvc', args('--metrics-addr=:8443', '--metrics-secure')],
  ['external-secrets', args('--metrics-addr=:8443', '--metrics-secure', '--metrics-auth')],
  ['cluster-api', args('--diagnostics-address=:8443')],
  ['kube-rbac-proxy', proxy()],
  ['kueue', kueue('metrics: {bindAddress: ":8443"}')],
])('%s is recognised, and named as an assumption', (name, change) => {
  const [scrape] = check(change).scrapes;
  expect(scrape.verdict).toBe('up');
  expect(scrape.assumptions).toContainEqual(
    expect.stringContaining(`follows the metrics conventions of ${name}, according to`),
  );
  expect(errors(check(change, noToken))).toEqual(['no-credentials']);
});

test('the flags of kube-component show how a server is guarded, and not that it has metrics', () => {
  const change = args('--secure-port=8443', '--authorization-always-allow-paths=/healthz');
  expect(check(change).scrapes).toMatchObject([{ wired: true, hops: { tls: 'pass', auth: 'pass' } }]);
  expect(errors(check(change, noToken))).toEqual(['no-credentials']);
});

const configured = (text: string) =>
  all(
    args('--config=/c/file'),
    add('ConfigMap/shop/c', { data: { file: text } }),
    mount('/c', { configMap: { name: 'c' } }),
  );

test.each<[string, Change]>([
  ['--metrics-port', args('--metrics-port', '8443')],
  ['--metricsPort', args('--metricsPort=8443')],
  ['--metrics-listen-address', args('--metrics-listen-address=0.0.0.0:8443')],
  ['--listen-metrics', args('--listen-metrics=:8443')],
  ['--metrics-http-port', args('--metrics-http-port=8443')],
  ['--entryPoints.metrics.address', args('--entryPoints.metrics.address=:8443/tcp')],
  ['METRICS_PORT', all(args(), env({ name: 'METRICS_PORT', value: '8443' }))],
  ['metricsListenAddress', configured('metricsListenAddress: ":8443"')],
])('%s of an unknown program shows the listener, and not its scheme', (name, change) => {
  const [scrape] = check(change).scrapes;
  expect(scrape).toMatchObject({ verdict: 'unknown', hops: { listen: 'pass', tls: 'unknown' } });
  expect(scrape.assumptions).toContainEqual(expect.stringContaining(name));
});

test('a config file that is not YAML says nothing', () => {
  expect(check(configured('[metrics')).scrapes[0].hops.listen).toBe('unknown');
});

test.each<[string, Change[]]>([
  ['by name', [args('--metrics-bind-address=:8443'), dialect('kubebuilder')]],
  ['with its default address', [args(), dialect('kserve-llmisvc')]],
  [
    'on the pod template',
    [
      plain,
      args('--metrics-bind-address=:8443'),
      meta('template', { annotations: { [ANNOTATIONS.dialect]: 'karmada' } }),
    ],
  ],
  [
    'with flags of its own',
    [
      args('--listen=:8443', '--tls'),
      dialect({ dialect: 'custom', flags: { address: 'listen', secure: 'tls' }, mode: 'token' }),
    ],
  ],
  ['with no flags', [args(), noToken, dialect({ dialect: 'none', port: 8443, mode: 'tls' })]],
  [
    'for a second container',
    [
      args(),
      (s) => s.pod.containers.unshift({ name: 'first' }),
      dialect({ dialect: 'kserve-llmisvc', container: 'manager' }),
    ],
  ],
])('a dialect stated %s settles the scrape', (_, changes) => {
  const [scrape] = check(...changes).scrapes;
  expect(scrape.verdict).toBe('up');
  expect(scrape.assumptions).toContainEqual(expect.stringContaining('as its annotation states'));
});

test('a statement of no flags does not hide a flag that can be read', () => {
  const stated = dialect({ dialect: 'none', port: 8443, mode: 'token' });
  expect(errors(check(stated, args('--web.listen-address=127.0.0.1:8443')))).toEqual(['loopback-bind']);
  expect(errors(check(stated, endpoint({ scheme: 'http' })))).toEqual(['scheme-mismatch']);
});

const LOOPBACK = '127.0.0.1:8443';
const absentKey = { configMapKeyRef: { name: 'other', key: 'absent', optional: true } };

test.each<[string, Path, Change]>([
  ['envFrom', ['envFrom', 1], env({ name: 'OTHER', value: '1' })],
  ['env, over envFrom', ['env', 0], env({ name: 'METRICS_ADDR', value: LOOPBACK })],
  ['envFrom, where env sets nothing', ['envFrom', 1], env({ name: 'METRICS_ADDR', valueFrom: absentKey })],
])('a finding about a variable from %s points at %j', (_, field, change) => {
  const other = { configMapRef: { name: 'other' } };
  const { objects, options } = setUp(
    args(),
    add('ConfigMap/shop/other', { data: { ADDR: ':1' } }),
    add('ConfigMap/shop/settings', { data: { ADDR: LOOPBACK } }),
    set('container', { envFrom: [other, { prefix: 'METRICS_', configMapRef: { name: 'settings' } }, other] }),
    change,
  );
  const wanted = ['spec', 'template', 'spec', 'containers', 0, ...field].join();
  const origin = { file: 'a.yaml', lineOf: (path: Path) => (path.join() === wanted ? 41 : 1) };
  const { report } = checkInputs(
    objects.map((object) => ({ object, origin })),
    engineOptions(options),
  );
  expect(report.findings).toMatchObject([{ rule: 'loopback-bind', line: 41 }]);
});
