import { expect, test } from 'vitest';
import { Collector } from '../../../src/collectors/stacks/collector';
import {
  add,
  chartOnly,
  collectors,
  meta,
  partial,
  podMonitor,
  set,
  spec,
  tokenSecret,
  unplaced,
  without,
} from '../support/changes';
import { check } from '../support/setup';
import { testRule } from '../support/test-rule';

const byRelease = spec('prometheus', { serviceMonitorSelector: { matchLabels: { release: 'kps' } } });
const byNamespace = spec('prometheus', { serviceMonitorNamespaceSelector: { matchLabels: { watched: 'yes' } } });
const stack = collectors(Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' }));
const release = (name: string) => meta('monitor', { labels: { release: name } });

testRule('monitor-not-selected', {
  down: {
    'a missing label': byRelease,
    'another release': [byRelease, release('cart')],
    'the label on the Service instead': [
      byRelease,
      (s) => Object.assign(s.service.metadata.labels, { release: 'kps' }),
    ],
    'a null selector': spec('prometheus', { serviceMonitorSelector: null }),
    'a selector for the other kind only': [podMonitor, spec('prometheus', { podMonitorSelector: undefined })],
    'no namespace selector': spec('prometheus', { serviceMonitorNamespaceSelector: undefined }),
    'a namespace that lacks the label': byNamespace,
    'no collector in a whole cluster': without('prometheus'),
    'a collector that the user names': stack,
    'a namespace that opted out of OpenShift monitoring': [
      tokenSecret,
      collectors(Collector.openShiftUserWorkload()),
      meta('namespace', { labels: { 'openshift.io/user-monitoring': 'false' } }),
    ],
  },
  warns: { 'a Prometheus in a chart, where there may be others': [partial, byRelease] },
  unknown: {
    'no collector in a chart': chartOnly,
    'a namespace whose labels are not in the input': [partial, byNamespace, without('namespace')],
    'a namespace that is not stated': [unplaced, byNamespace],
    'a Prometheus scaled to zero': spec('prometheus', { replicas: 0 }),
    'a paused Prometheus': spec('prometheus', { paused: true }),
  },
  up: {
    'the right label': [byRelease, release('kps')],
    'the right label for a preset': [stack, release('kps')],
    'a labelled namespace': [byNamespace, meta('namespace', { labels: { watched: 'yes' } })],
    'the label that every namespace has': spec('prometheus', {
      serviceMonitorNamespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'shop' } },
    }),
    'a second Prometheus that selects nothing': add('Prometheus/monitoring/idle', { spec: {} }),
    'a PrometheusAgent': set('prometheus', { kind: 'PrometheusAgent', apiVersion: 'monitoring.coreos.com/v1alpha1' }),
  },
});

test('the finding gives the label that is wanted and the one that is there', () => {
  expect(check(byRelease, release('cart')).findings).toMatchObject([
    {
      object: 'ServiceMonitor/shop/watcher',
      message: expect.stringMatching(/release=kps.*release=cart/),
      fix: 'label the monitor with release=kps, in place of release=cart',
    },
  ]);
});
