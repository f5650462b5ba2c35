/** Targets that are up, with other series than were meant. */
import { expect, test } from 'vitest';
import {
  all,
  drop,
  endpoint,
  keep,
  meta,
  plain,
  podMonitor,
  relabelings,
  series,
  spec,
  workloadKind,
} from './support/changes';
import { check, verdicts } from './support/setup';
import { testRule } from './support/test-rule';

testRule('no-series-kept', {
  warns: {
    'keep with no source labels': series({ action: 'keep', regex: 'up' }),
    'drop with no regex': series({ action: 'drop', sourceLabels: ['__name__'] }),
    'drop of any name': series(drop('__name__', '.+')),
    'keep on a label of discovery': series(keep('__meta_kubernetes_namespace', 'shop')),
    'two keeps, where one list was meant': series(keep('__name__', 'a|b'), keep('__name__', 'c')),
    'two keeps of prefixes': series(keep('__name__', 'go_.*'), keep('__name__', 'process_.*')),
    'a list with spaces': series(keep('__name__', 'a, b')),
    "a job that is not the target's": series(keep('job', 'cart')),
    'every label dropped': series({ action: 'labeldrop', regex: '.*' }),
    "a scrape class's rule": spec('prometheus', {
      scrapeClasses: [{ name: 'a', default: true, metricRelabelings: [{ action: 'drop' }] }],
    }),
  },
  up: {
    'keeps that overlap': series(keep('__name__', 'go_.*'), keep('__name__', 'go_info|up')),
    'a name that is changed between them': series(
      keep('__name__', 'a'),
      { targetLabel: '__name__', replacement: 'b' },
      keep('__name__', 'b'),
    ),
    'a drop of series that have a label': series(drop('le', '.+')),
    'a label of its own making': series({ sourceLabels: ['le'], targetLabel: '__tmp' }, keep('__tmp', '1')),
    'another job, with honorLabels': [series(keep('job', 'cart')), endpoint({ honorLabels: true })],
    "the target's job": series(keep('job', 'cart-metrics')),
  },
});

testRule('series-name-dropped', {
  down: { 'labelkeep that forgets the name': series({ action: 'labelkeep', regex: 'job|instance' }) },
  up: { 'labelkeep with it': series({ action: 'labelkeep', regex: '__name__|job|instance' }) },
});

const three = spec('workload', { replicas: 3 });
const shard = (regex) =>
  relabelings(
    { action: 'hashmod', sourceLabels: ['__address__'], modulus: 2, targetLabel: '__tmp' },
    keep('__tmp', regex),
  );
const canary = (s) => {
  s.copy(s.workload, 'canary').spec.template.metadata.labels.track = 'canary';
};
const noCanary = relabelings(drop('__meta_kubernetes_pod_label_track', 'canary'));

testRule('pods-left-out', {
  warns: {
    'one bucket of a hash': [three, shard('0')],
    "a StatefulSet's first pod": [workloadKind('StatefulSet'), three, relabelings(keep('pod', 'cart-0'))],
    "one node's pod": [workloadKind('DaemonSet'), relabelings(keep('__meta_kubernetes_pod_node_name', 'node-1'))],
    'one of two workloads behind the Service': [canary, noCanary],
  },
  silent: {
    'a monitor for each bucket': [three, shard('0'), (s) => s.copy(s.monitor, 'second')],
    "each collector's own shard": [three, shard('$(SHARD)')],
  },
  up: {
    'every bucket': [three, shard('0|1')],
    'another Service that shares the labels': [
      (s) => s.copy(s.service, 'other'),
      relabelings(keep('service', 'cart-metrics')),
    ],
  },
});

test('a bucket that no hash can give drops the target', () => {
  expect(verdicts(check(shard('2')))).toEqual(['down']);
});

testRule('label-not-found', {
  warns: {
    "the job's name as jobLabel": spec('monitor', { jobLabel: 'cart' }),
    "a pod's label as jobLabel of a ServiceMonitor": spec('monitor', { jobLabel: 'app' }),
    'no such label on the pods': [podMonitor, spec('monitor', { jobLabel: 'team' })],
    "a pod's label in targetLabels": spec('monitor', { targetLabels: ['app'] }),
    "a Service's label in podTargetLabels": spec('monitor', { podTargetLabels: ['scrape'] }),
  },
  up: {
    'a label of the Service': spec('monitor', { jobLabel: 'scrape', targetLabels: ['scrape', 'later'] }),
    'a key spelt as Prometheus does': [
      meta('service', { labels: { scrape: 'cart', 'a.b': 'c' } }),
      spec('monitor', { jobLabel: 'a_b' }),
    ],
    'the name that job has anyway': spec('monitor', { jobLabel: 'cart-metrics' }),
    'a rule that sets job': [
      spec('monitor', { jobLabel: 'cart' }),
      relabelings({ targetLabel: 'job', replacement: 'a' }),
    ],
  },
});

const MOVES_PORT = { sourceLabels: ['__meta_kubernetes_pod_ip'], targetLabel: '__address__', replacement: '$1:8443' };
const portless = (...rules) => all(podMonitor, endpoint({ port: undefined }), relabelings(MOVES_PORT, ...rules));
const sidecar = (s) => s.pod.containers.push({ name: 'log' });

test.each([
  ['a second container', [portless(), sidecar], 1],
  ['an init container', [portless(), (s) => Object.assign(s.pod, { initContainers: [{ name: 'setup' }] })], 1],
  [
    'two ports of one container, which Prometheus merges',
    [portless(), (s) => s.container.ports.push({ containerPort: 1 })],
    0,
  ],
  ['no container label to tell them apart', [portless({ action: 'labeldrop', regex: 'container' }), sidecar], 0],
])('a pod is scraped once for each container: %s', (_, changes, count) => {
  const { findings, scrapes } = check(...changes);
  expect(scrapes).toMatchObject([{ verdict: 'up' }]);
  expect(findings.map(({ rule, message }) => [rule, /for container/.test(message)])).toEqual(
    Array(count).fill(['duplicate-scrape', true]),
  );
});

test('monitors that all look in every namespace get one finding each, however many targets they repeat', () => {
  const copies = (s) => {
    s.monitor.spec.namespaceSelector = { any: true };
    for (const name of ['b', 'c', 'd']) for (const part of [s.monitor, s.workload]) s.copy(part, name);
  };
  const { findings } = check(plain, copies);
  expect(findings.map(({ object }) => object)).toEqual(['b', 'c', 'd'].map((name) => `ServiceMonitor/shop/${name}`));
  expect(findings[0].message).toMatch(/for 3 more of this monitor's targets$/);
});
