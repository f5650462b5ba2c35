import { expect, test } from 'vitest';
import { Collector } from '../../src/collectors/stacks/collector';
import { all, collectors, endpoint, meta, plain, relabelings, spec } from './support/changes';
import { check, errors } from './support/setup';
import { testRule } from './support/test-rule';

const alloy = all(plain, collectors(Collector.alloy({ namespace: 'alloy' })));
const SLICE_PORT = '__meta_kubernetes_endpointslice_port_name';

testRule('collector-rejects', {
  down: {
    'an interval under 10s and no timeout': [alloy, endpoint({ interval: '9s' })],
    'a target label with dots': [alloy, relabelings({ targetLabel: 'a.b', replacement: 'c' })],
    'a copied label that starts with a digit': [alloy, spec('monitor', { targetLabels: ['3scale'] })],
    'keepequal with a regex': [alloy, relabelings({ action: 'keepequal', targetLabel: 'a', regex: '(.*)' })],
  },
  up: {
    'an interval of 10s': [alloy, endpoint({ interval: '10s' })],
    'a timeout that fits': [alloy, endpoint({ interval: '5s', scrapeTimeout: '5s' })],
    'a short interval under the operator': endpoint({ interval: '5s' }),
    'node metadata, which its chart may list': [alloy, spec('monitor', { attachMetadata: { node: true } })],
    'an empty replacement that the operator would reject': [
      alloy,
      relabelings({ action: 'labeldrop', regex: 'a', replacement: '' }),
    ],
  },
});

testRule('setting-misread', {
  warns: {
    'an empty replacement': [alloy, relabelings({ sourceLabels: ['pod'], targetLabel: 'pod', replacement: '' })],
    'an empty separator': [alloy, relabelings({ sourceLabels: ['a', 'b'], separator: '', targetLabel: 'c' })],
    'a scrape class': [alloy, spec('monitor', { scrapeClass: 'mesh' })],
  },
  up: { 'an empty replacement with nothing to capture': [alloy, relabelings({ targetLabel: 'pod', replacement: '' })] },
});

test('Alloy has no EndpointSlice labels, whatever role the monitor asks for', () => {
  const slices = spec('monitor', { serviceDiscoveryRole: 'EndpointSlice' });
  const keep = relabelings({ action: 'keep', sourceLabels: [SLICE_PORT], regex: 'https' });
  expect(errors(check(alloy, slices, keep))).toEqual(['relabel-drops-target']);
});

test('kube-prometheus may list EndpointSlices and not Endpoints, even in its own namespaces', () => {
  const inDefault = ['workload', 'service', 'monitor'].map((part) => meta(part, { namespace: 'default' }));
  const discover = (serviceDiscoveryRole) =>
    check(plain, collectors(Collector.kubePrometheus()), ...inDefault, spec('monitor', { serviceDiscoveryRole }))
      .scrapes[0].hops.discover;
  expect([discover(undefined), discover('Endpoints')]).toEqual(['pass', 'unknown']);
});
