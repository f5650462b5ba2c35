/** Each finding points at its own field, in the object as it was given. */
import { describe, expect, test } from 'vitest';
import { check } from '../../src/check/engine';
import { showPath } from '../../src/util/path';
import {
  all,
  args,
  certificate,
  endpoint,
  env,
  podMonitor,
  relabelings,
  spec,
  tokenSecret,
  trusts,
  verified,
} from './support/changes';
import { setUp } from './support/setup';

const LOOPBACK = '--metrics-bind-address=127.0.0.1:8443';

/** Each error as `rule, object, path, scrapes`. The path is handed back through the line number. */
function errorsOf(...changes) {
  const paths = [];
  const origin = { lineOf: (path) => paths.push(showPath(path)) };
  const inputs = setUp(...changes).objects.map((object) => ({ object, origin }));
  const { findings } = check(inputs, { complete: true }).report;
  return findings
    .filter(({ severity }) => severity === 'error')
    .map(({ rule, object, line, scrapes }) => [rule, object, paths[line - 1], scrapes]);
}

const pathsOf = (...changes) => errorsOf(...changes).map(([, , path]) => path);

describe('two bad endpoints, after a sound one, are two findings', () => {
  const twice = (fields) => (s) =>
    s.monitor.spec.endpoints.push({ ...s.endpoint, ...fields }, { ...s.endpoint, ...fields });

  test.each([
    ['port-not-found', { port: 'other' }, 'port', [1]],
    ['scheme-mismatch', { scheme: 'http' }, 'scheme', [1]],
    ['wrong-path', { path: '/other' }, 'path', [1]],
    ['timeout-exceeds-interval', { interval: '1s', scrapeTimeout: '2s' }, 'scrapeTimeout', [0, 1]],
    ['invalid-relabeling', { relabelings: [{ action: 'replace' }] }, 'relabelings[0]', [0, 1]],
    ['config-refused', { relabelings: [{ action: 'keep', sourceLabels: [''] }] }, 'relabelings[0]', [0, 1]],
    ['reference-missing', { tlsConfig: { ca: { secret: { name: 'a', key: 'b' } } } }, 'tlsConfig.ca', [0, 1]],
    ['unknown-field', { timeout: '5s' }, 'timeout', [0, 1]],
    ['invalid-monitor', { interval: '5' }, 'interval', [0, 1]],
  ])('%s', (rule, fields, field, affectedByFirst) => {
    expect(errorsOf(twice(fields))).toEqual([
      [rule, 'ServiceMonitor/shop/watcher', `spec.endpoints[1].${field}`, affectedByFirst],
      [rule, 'ServiceMonitor/shop/watcher', `spec.endpoints[2].${field}`, [2]],
    ]);
  });
});

test('a cause that two endpoints share stays one finding', () => {
  const second = (s) => s.monitor.spec.endpoints.push({ ...s.endpoint, interval: '1m' });
  expect(errorsOf(second, args(LOOPBACK))).toMatchObject([
    ['loopback-bind', 'Deployment/shop/cart', expect.any(String), [0, 1]],
  ]);
});

test.each([
  ['an argument', args(null, LOOPBACK), 'spec.template.spec.containers[0].args[1]'],
  [
    'a container',
    all(args(LOOPBACK), (s) => s.pod.containers.unshift(null)),
    'spec.template.spec.containers[1].args[0]',
  ],
  [
    'an endpoint',
    all(endpoint({ scheme: 'http' }), (s) => s.monitor.spec.endpoints.unshift(null)),
    'spec.endpoints[1].scheme',
  ],
  [
    'a malformed field',
    all(endpoint({ interval: '5' }), (s) => s.monitor.spec.endpoints.unshift(null)),
    'spec.endpoints[1].interval',
  ],
  ['a rule', relabelings(null, { action: 'drop' }), 'spec.endpoints[0].relabelings[1]'],
  ["a Service's port", spec('service', { ports: [null, { name: 'https', port: 0 }] }), 'spec.ports[1].port'],
])('a null ahead of %s does not shift its place', (_, change, path) => {
  expect(pathsOf(change)).toEqual([path]);
});

describe("a live pod's fault is placed in its owner's template", () => {
  const livePod = (change) => (s) => {
    s.template.metadata.labels = { app: 'other' };
    const pod = s.add('Pod/shop/cart-1', { labels: { app: 'cart' }, spec: s.pod });
    pod.metadata.ownerReferences = [{ kind: 'Deployment', name: 'cart', controller: true }];
    change(pod.spec);
  };
  const inTemplate = (...changes) => pathsOf(...changes).map((path) => path.replace('spec.template.spec.', ''));

  test('past a container and an argument that a webhook added', () => {
    const injected = livePod(({ containers }) => {
      containers[0].args.unshift('--injected');
      containers.unshift({ name: 'proxy' });
    });
    expect(inTemplate(args(LOOPBACK), injected)).toEqual(['containers[0].args[0]']);
  });

  test('at the list, where the template lacks the item', () => {
    expect(inTemplate(livePod(({ containers }) => containers[0].args.push(LOOPBACK)))).toEqual(['containers[0].args']);
    const replaced = livePod(({ containers }) => Object.assign(containers[0], { name: 'other', args: [LOOPBACK] }));
    expect(inTemplate(replaced)).toEqual(['containers']);
  });
});

test.each([
  [
    'the field that chose the port',
    [podMonitor, endpoint({ port: undefined, portNumber: 1 })],
    'spec.podMetricsEndpoints[0].portNumber',
  ],
  [
    'a server name',
    [certificate('serving'), verified, trusts('serving', 'ca.crt', 'other')],
    'spec.endpoints[0].tlsConfig.serverName',
  ],
  ['a TLS version', [endpoint({ tlsConfig: { maxVersion: 'TLS11' } })], 'spec.endpoints[0].tlsConfig.maxVersion'],
  [
    "a scrape class's rule",
    [
      tokenSecret,
      spec('prometheus', {
        scrapeClasses: [{ name: 'a' }, { name: 'b', default: true, relabelings: [{ action: 'drop' }] }],
      }),
    ],
    'spec.scrapeClasses[1].relabelings[0]',
  ],
  [
    'a variable from an absent Secret',
    [env({ name: 'A', value: 'a' }, { name: 'B', valueFrom: { secretKeyRef: { name: 'gone', key: 'b' } } })],
    'spec.template.spec.containers[0].env[1]',
  ],
])('a finding is at %s', (_, changes, path) => {
  expect(pathsOf(...changes)).toEqual([path]);
});
