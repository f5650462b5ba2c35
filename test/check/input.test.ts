import { describe, expect, test } from 'vitest';
import { checkManifests } from '../../src/check/check-manifests';
import { check as runEngine } from '../../src/check/engine';
import { ANNOTATIONS } from '../../src/kube/own-keys';
import {
  add,
  all,
  args,
  endpoint,
  env,
  meta,
  mount,
  noToken,
  partial,
  relabelings,
  set,
  spec,
  unplaced,
  without,
} from './support/changes';
import { type Change, check, errors, type Loose, object, setUp, verdicts, warnings } from './support/setup';

const loopback = args('--metrics-bind-address=127.0.0.1:8443');

describe.each([
  ['a working input', setUp().objects],
  ['a broken input', setUp(loopback).objects],
])('%s gives the same report', (_, objects) => {
  const typedList = ({ apiVersion, kind, ...item }: Loose) => ({ apiVersion, kind: `${kind}List`, items: [item] });
  const withNulls = (value: Loose, key = ''): Loose => {
    if (Array.isArray(value)) return [...value.map((item) => withNulls(item)), null];
    if (typeof value !== 'object' || /abels|elector/.test(key)) return value;
    const nulls = { annotations: null, status: null, env: null, volumes: null, interval: null, relabelings: null };
    return { ...nulls, ...Object.fromEntries(Object.entries(value).map(([k, v]) => [k, withNulls(v, k)])) };
  };
  test.each<[string, Loose[]]>([
    ['in a List', [{ apiVersion: 'v1', kind: 'List', items: objects }]],
    ['in nested lists', [[{ kind: 'List', items: [objects] }]]],
    ['in typed lists', objects.map(typedList)],
    ['given twice', [...objects, ...objects]],
    ['with null fields', withNulls(objects)],
    [
      'among things that are not objects',
      [null, 1, 'text', {}, { kind: 1 }, { kind: 'constructor', apiVersion: 'v1' }, ...objects],
    ],
  ])('%s', (_name, input) => {
    expect(checkManifests(input, { complete: true })).toEqual(checkManifests(objects, { complete: true }));
  });
});

test('the input is not changed', () => {
  const { objects } = setUp(relabelings({ action: 'labeldrop', regex: 'pod' }));
  const before = structuredClone(objects);
  checkManifests(objects);
  expect(objects).toEqual(before);
});

test('the last of two objects counts', () => {
  expect(verdicts(check((s) => s.copy(s.workload, 'cart'), loopback))).toEqual(['up']);
  expect(verdicts(check((s) => s.objects.unshift(structuredClone(s.workload)), loopback))).toEqual(['down']);
});

test('labels may have the names of built-in properties', () => {
  const wants = (key: string) => spec('monitor', { selector: { matchExpressions: [{ key, operator: 'Exists' }] } });
  expect(verdicts(check(wants('constructor')))).toEqual(['down']);
  expect(verdicts(check(wants('constructor'), meta('service', { labels: { constructor: 'a' } })))).toEqual(['up']);
});

test.each<[string, Change, string, string]>([
  [
    'args as a string',
    set('container', { args: '--v=2' }),
    'error',
    'containers[0].args is a string, and must be a list',
  ],
  [
    'a label as a number',
    meta('service', { labels: { scrape: 'cart', version: 1 } }),
    'error',
    'metadata.labels.version is a number',
  ],
  [
    'an endpoint as a string',
    spec('monitor', { endpoints: ['https'] }),
    'error',
    'spec.endpoints[0] is a string, and must be a map',
  ],
  ['metadata as a list', set('monitor', { metadata: [] }), 'error', 'metadata is a list'],
  ['verbs as a string', add('Role/shop/a', { rules: [{ verbs: 'get' }] }), 'warning', 'rules[0].verbs is a string'],
])('%s is a finding', (_, change, severity, text) => {
  expect(check(change).findings[0]).toMatchObject({ severity, message: expect.stringContaining(text) });
});

test('a refused object counts as absent', () => {
  const report = check((s) => s.readerRole.rules.push({ verbs: 'get' }));
  expect([errors(report), warnings(report)]).toEqual([['reader-forbidden'], ['invalid-object']]);
});

test.each<[string, Loose[], RegExp]>([
  ['objects that are not a list', [{}], /not an array/],
  ['a namespace that is not a name', [[], { namespace: 'A b' }], /namespace "A b" is not valid/],
  ['a collector that is not one', [[], { collectors: ['kube-prometheus'] }], /must come from Collector/],
])('%s is refused', (_, [objects, options], message) => {
  expect(() => checkManifests(objects, options)).toThrow(message);
});

test('a finding names the file, and the line of the field inside a list', () => {
  const { objects, workload } = setUp(loopback);
  const field = ['items', objects.indexOf(workload), 'spec', 'template', 'spec', 'containers', 0, 'args', 0];
  const origin = { file: 'a.yaml', lineOf: (path: Loose) => (path.join() === field.join() ? 41 : 1) };
  const { report } = runEngine([{ object: { kind: 'List', items: objects }, origin }], {});
  expect(report.findings).toMatchObject([{ file: 'a.yaml', line: 41, object: 'Deployment/shop/cart' }]);
});

describe('objects with no namespace', () => {
  test('share one, on which a binding depends', () => {
    const [scrape] = check(unplaced).scrapes;
    expect(scrape).toMatchObject({ monitor: 'ServiceMonitor/watcher', hops: { match: 'pass', auth: 'unknown' } });
    expect(scrape.unknowns).toMatchObject([{ settle: 'pass --namespace' }]);
  });

  test('are still down for a fault that holds anywhere', () => {
    expect(errors(check(unplaced, loopback))).toEqual(['loopback-bind']);
  });

  test('are placed by the option', () => {
    const into =
      (namespace: string): Change =>
      (s) =>
        Object.assign(s.options, { namespace });
    expect(verdicts(check(unplaced, into('shop')))).toEqual(['up']);
    expect(errors(check(unplaced, into('search')))).toEqual(['review-forbidden']);
  });

  test('are placed by the annotation', () => {
    expect(verdicts(check(unplaced, meta('workload', { annotations: { [ANNOTATIONS.namespace]: 'shop' } })))).toEqual([
      'up',
    ]);
  });
});

describe('a live dump', () => {
  const owned = (id: string, kind: string, name: string, body: Loose) => {
    const child = object(id, body);
    child.metadata.ownerReferences = [{ kind, name, controller: true }];
    return child;
  };
  const pods: Change = (s) => {
    const body = { labels: { app: 'cart', 'pod-template-hash': 'b7' }, spec: s.pod, status: { phase: 'Running' } };
    s.objects.push(...['x', 'y'].map((suffix) => owned(`Pod/shop/cart-b7-${suffix}`, 'ReplicaSet', 'cart-b7', body)));
  };
  const replicaSets: Change = (s) => {
    const old = structuredClone(s.template);
    old.spec.containers[0].args = ['--metrics-bind-address=0'];
    s.objects.push(
      owned('ReplicaSet/shop/cart-b7', 'Deployment', 'cart', { spec: { template: s.template } }),
      owned('ReplicaSet/shop/cart-c4', 'Deployment', 'cart', { spec: { replicas: 0, template: old } }),
    );
  };

  test.each([
    ['a Deployment, its ReplicaSets and its Pods', all(replicaSets, pods)],
    ['a Deployment and its Pods', pods],
  ])('%s are one target', (_, live) => {
    expect(check(live)).toEqual(check());
    expect(check(loopback, live)).toEqual(check(loopback));
  });

  test('Pods whose owner is not in the dump are targets of their own', () => {
    expect(check(pods, without('workload')).scrapes[0].targets).toMatchObject([
      { workload: 'Pod/shop/cart-b7-x' },
      { workload: 'Pod/shop/cart-b7-y' },
    ]);
  });

  test('owners that loop do not hang the check', () => {
    const ownsItself = meta('workload', { ownerReferences: [{ kind: 'Deployment', name: 'cart' }] });
    expect(verdicts(check(ownsItself))).toEqual(['up']);
  });
});

describe.each([
  ['stringData', (value: unknown) => ({ stringData: { value } })],
  ['data', (value: unknown) => ({ data: { value: typeof value === 'string' ? btoa(value) : value } })],
])('a value in the %s of a Secret is in no report', (_, holding) => {
  const VALUE = 'hunter2:31337';
  const ref = { name: 'private', key: 'value' };
  test.each<[string, Change, unknown?]>([
    ['as a token', all(noToken, endpoint({ authorization: { credentials: ref } }))],
    ['as a password', all(noToken, endpoint({ basicAuth: { username: ref, password: ref } }))],
    ['as a CA', endpoint({ tlsConfig: { ca: { secret: ref } } })],
    [
      'as the address',
      all(
        env({ name: 'A', valueFrom: { secretKeyRef: ref } }),
        args('--metrics-bind-address=$(A)', '--metrics-secure'),
      ),
    ],
    [
      'through envFrom',
      all(set('container', { envFrom: [{ secretRef: ref }] }), args('--metrics-bind-address=$(value)')),
    ],
    [
      'as a config file',
      all(args('--config=/c/value'), mount('/c', { secret: { secretName: 'private' } })),
      `metricsBindAddress: ${VALUE}`,
    ],
    ['of the wrong type', all(), 31337],
    ['given twice', add('Secret/shop/private')],
  ])('%s', (_name, use, value = VALUE) => {
    for (const mode of [all(), partial]) {
      const report = check(mode, add('Secret/shop/private', holding(value)), use);
      expect(report.findings.length + report.scrapes[0].unknowns.length).toBeGreaterThan(0);
      expect(JSON.stringify(report)).not.toMatch(new RegExp(`hunter2|31337|${btoa(VALUE).slice(0, 10)}`));
    }
  });
});
