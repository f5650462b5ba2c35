import { expect, test } from 'vitest';
import { add, args, bind, endpoint, meta, podMonitor, relabelings, set, spec, stranger } from '../support/changes';
import { type Change, check, type Loose, subject } from '../support/setup';
import { testRule } from '../support/test-rule';

const rule = (action: string) => (label: string, regex: string) =>
  relabelings({ action, sourceLabels: [label.replace('*', '__meta_kubernetes_')], regex });
const [keep, drop] = [rule('keep'), rule('drop')];
const replace = (targetLabel: string, replacement: string) => relabelings({ targetLabel, replacement });
const admin = bind('ClusterRoleBinding/admin', 'cluster-admin', subject('monitoring', 'prometheus'));
const slices = [admin, spec('prometheus', { serviceDiscoveryRole: 'EndpointSlice' })];
const movesPort = (port: number) =>
  relabelings({
    sourceLabels: ['__address__'],
    regex: '([^:]+)(?::\\d+)?',
    targetLabel: '__address__',
    replacement: `$1:${port}`,
  });

testRule('relabel-drops-target', {
  down: {
    'keep on another value': keep('*namespace', 'search'),
    'keep on a prefix': keep('*service_name', 'cart'),
    'keep on an absent annotation': keep('*pod_annotation_prometheus_io_scrape', 'true'),
    'keep on a metric name': keep('__name__', 'go_.*'),
    'keep on a Service label, in a PodMonitor': [podMonitor, keep('*service_label_scrape', 'cart')],
    "keep on the Deployment's name as the pod's": keep('*pod_name', 'cart'),
    'keep on a label of the other discovery role': [...slices, keep('*endpoint_port_name', 'https')],
    'keep on node metadata that is not attached': keep('*node_label_pool', 'main'),
    'drop on every pod name': drop('*pod_name', 'cart-.*'),
    'drop with no regex': relabelings({ action: 'drop', sourceLabels: ['absent'] }),
    'drop on a label that the operator sets': drop('job', 'cart-metrics'),
    dropequal: relabelings({ action: 'dropequal', sourceLabels: ['job'], targetLabel: 'service' }),
    'labelkeep without the address': relabelings({ action: 'labelkeep', regex: 'job|pod' }),
    'a URL as the address': replace('__address__', 'https://cart:8443'),
    'an unknown scheme': replace('__scheme__', 'grpc'),
    "a scrape class's rule": spec('prometheus', {
      scrapeClasses: [{ name: 'a', default: true, relabelings: [{ action: 'drop' }] }],
    }),
  },
  unknown: {
    "the node's name": keep('*pod_node_name', 'worker-1'),
    'two groups of one name, which Go allows': keep('*namespace', '(?P<n>s)(?P<n>.*)'),
    'part of a generated name': drop('*pod_name', '.*x'),
    'attached node metadata': [
      admin,
      spec('monitor', { attachMetadata: { node: true } }),
      keep('*node_label_pool', 'main'),
    ],
    'a shard of the address': relabelings(
      { action: 'hashmod', sourceLabels: ['__address__'], modulus: 2, targetLabel: 'shard' },
      { action: 'keep', sourceLabels: ['shard'], regex: '0' },
    ),
    'another host': replace('__address__', 'cart-metrics.shop.svc:443'),
    'an HTTP proxy': endpoint({ proxyUrl: 'http://proxy:3128' }),
  },
  up: {
    'keep on every pod name': keep('*pod_name', 'cart-.+'),
    'keep on an annotation': [
      meta('template', { annotations: { 'prometheus.io/scrape': 'true' } }),
      keep('*pod_annotation_prometheus_io_scrape', 'true'),
    ],
    'keep on the hash that a ReplicaSet adds': keep('*pod_label_pod_template_hash', '.+'),
    'keep on serving endpoints': [...slices, keep('*endpointslice_endpoint_conditions_serving', 'true')],
    'keep on jobLabel': [spec('monitor', { jobLabel: 'scrape' }), keep('job', 'cart')],
    'keep on a target label': [spec('monitor', { podTargetLabels: ['app'] }), keep('app', 'cart')],
    'drop on a prefix': drop('*pod_name', 'cart'),
    'a copy of the node name': relabelings({ sourceLabels: ['__meta_kubernetes_pod_node_name'], targetLabel: 'node' }),
  },
});

test('later hops see the rewritten port, scheme and path', () => {
  const targetOf = (...changes: Change[]) => check(...changes).scrapes[0].targets[0];
  expect(targetOf(set('servicePort', { targetPort: 1 }), movesPort(8443))).toMatchObject({ port: 8443, verdict: 'up' });
  expect(targetOf(movesPort(8080))).toMatchObject({ port: 8080, verdict: 'down' });
  expect(targetOf(replace('__scheme__', 'http'))).toMatchObject({ scheme: 'http', verdict: 'down' });
  expect(targetOf(replace('__metrics_path__', '/stats'))).toMatchObject({ path: '/stats', verdict: 'down' });
});

test('a target that may be dropped is down only if no other could work', () => {
  const doubtful = keep('*pod_node_name', 'worker-1');
  const loopback = args('--metrics-bind-address=127.0.0.1:8443');
  expect(check(doubtful, loopback).scrapes[0].verdict).toBe('down');
  expect(check(doubtful, (s) => s.copy(s.workload, 'good'), loopback).scrapes[0].verdict).toBe('unknown');
});

const limit = (fields: Loose) => spec('monitor', fields);
const three = spec('workload', { replicas: 3 });

testRule('limit-too-low', {
  down: {
    'more pods than targetLimit': [three, limit({ targetLimit: 2 })],
    'more pods than the enforced limit': [three, spec('prometheus', { enforcedTargetLimit: 2 })],
    "0, which inherits the collector's": [three, limit({ targetLimit: 0 }), spec('prometheus', { targetLimit: 2 })],
    'a limit above the enforced one': [
      three,
      limit({ targetLimit: 9 }),
      spec('prometheus', { enforcedTargetLimit: 2 }),
    ],
    'sampleLimit, on a Go program': limit({ sampleLimit: 5 }),
    'bodySizeLimit, on a Go program': limit({ bodySizeLimit: '1KB' }),
    'an inherited bodySizeLimit': spec('prometheus', { bodySizeLimit: '1KB' }),
    'an inherited bodySizeLimit, where the enforced one is 0B': spec('prometheus', {
      bodySizeLimit: '1KB',
      enforcedBodySizeLimit: '0B',
    }),
    'an enforced bodySizeLimit': [
      limit({ bodySizeLimit: '1MB' }),
      spec('prometheus', { enforcedBodySizeLimit: '1KB' }),
    ],
    "fewer labels than the target's own": [stranger, limit({ labelLimit: 7 })],
    'an inherited limit below the name namespace': [stranger, spec('prometheus', { labelNameLengthLimit: 8 })],
    "an enforced limit below the pod's name": [stranger, spec('prometheus', { enforcedLabelValueLengthLimit: 15 })],
  },
  warns: {
    'bodySizeLimit, with protobuf': limit({ bodySizeLimit: '1KB', scrapeProtocols: ['PrometheusProto'] }),
    "bodySizeLimit, with the collector's protobuf": [
      limit({ bodySizeLimit: '1KB' }),
      spec('prometheus', { scrapeProtocols: ['PrometheusProto'] }),
    ],
    'bodySizeLimit, with native histograms': [
      limit({ bodySizeLimit: '1KB' }),
      spec('prometheus', { enableFeatures: ['native-histograms'] }),
    ],
    'a sampleLimit that a manager with no controller keeps': limit({ sampleLimit: 20 }),
    'a long value that the series may replace': [
      stranger,
      limit({ labelValueLengthLimit: 8 }),
      endpoint({ honorLabels: true }),
    ],
    'a long name that a rule adds': [
      limit({ labelNameLengthLimit: 20 }),
      endpoint({ metricRelabelings: [{ targetLabel: 'a'.repeat(21), replacement: 'b' }] }),
    ],
    'sampleLimit, after a rule that drops no series': [
      limit({ sampleLimit: 5 }),
      endpoint({ metricRelabelings: [{ action: 'labeldrop', regex: 'pod' }] }),
    ],
    'sampleLimit, on any other program': [stranger, limit({ sampleLimit: 5 })],
    "no more labels than the target's own and a name": [stranger, limit({ labelLimit: 8 })],
    'labelLimit, after a rule that drops labels': [
      limit({ labelLimit: 2 }),
      endpoint({ metricRelabelings: [{ action: 'labeldrop', regex: 'pod' }] }),
    ],
  },
  up: {
    'as many pods as targetLimit': [three, limit({ targetLimit: 3 })],
    'a live pod beside its template': [
      limit({ targetLimit: 1 }),
      (s) =>
        add('Pod/shop/cart-1', {
          metadata: {
            ...s.template.metadata,
            name: 'cart-1',
            namespace: 'shop',
            ownerReferences: [{ kind: 'Deployment', name: 'cart' }],
          },
          spec: s.pod,
        })(s),
    ],
    "a limit of its own above the collector's": [
      three,
      limit({ targetLimit: 3 }),
      spec('prometheus', { targetLimit: 2 }),
    ],
    'a Prometheus too old to hand its limits down': [three, spec('prometheus', { version: 'v2.44.0', targetLimit: 2 })],
    'a Prometheus too old for the limit': [limit({ labelLimit: 2 }), spec('prometheus', { version: 'v2.26.0' })],
    'labelLimit, after a rule that drops enough labels': [
      limit({ labelLimit: 3 }),
      endpoint({ metricRelabelings: [{ action: 'labelkeep', regex: '__name__|job' }] }),
    ],
    'zero, which is no limit': limit({ sampleLimit: 0, targetLimit: 0 }),
    'a low sampleLimit after a filter': [
      limit({ sampleLimit: 5 }),
      endpoint({ metricRelabelings: [{ action: 'keep', sourceLabels: ['__name__'], regex: 'up' }] }),
    ],
  },
});
