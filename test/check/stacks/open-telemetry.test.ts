import { expect, test } from 'vitest';
import { all, app, collectors, overHttps, partial, plain, probe, tokenSecret } from '../support/changes';
import { check, subject } from '../support/setup';
import { OTEL, secretRole, otelObject as withoutMonitorRights } from '../support/stacks';
import { testRule } from '../support/test-rule';

const mayList =
  (group: string, ...resources: string[]) =>
  (s) =>
    s.discoveryRole.rules.push({ apiGroups: [group], resources, verbs: ['list', 'watch'] });
const listsMonitors = mayList('monitoring.coreos.com', 'servicemonitors');
const listsNamespaces = mayList('', 'namespaces');
const otelObject = (...given: Parameters<typeof withoutMonitorRights>) =>
  all(withoutMonitorRights(...given), listsMonitors, listsNamespaces);
const selecting = (prometheusCR) => otelObject({ prometheusCR });
const older = (prometheusCR) =>
  otelObject({ prometheusCR }, { config: 'receivers: {}' }, { apiVersion: 'opentelemetry.io/v1alpha1' });
const watching = (allocator = {}, namespace = 'shop') =>
  otelObject({ ...allocator, prometheusCR: { secretNamespaces: [namespace] } });
const ALLOCATOR = subject('monitoring', 'prometheus');

testRule('monitor-not-selected', {
  down: {
    'no selector': selecting({ serviceMonitorSelector: undefined }),
    'no allocator': otelObject({ enabled: false }),
    'an allocator that reads no monitors': selecting({ enabled: false }),
    'a denied namespace': selecting({ denyNamespaces: ['shop'] }),
    'a Deployment': otelObject({}, { mode: undefined }),
    'no pipeline with the receiver': otelObject(
      {},
      { config: { service: { pipelines: { traces: { receivers: ['otlp'] } } } } },
    ),
    "the older version's plain map": older({ serviceMonitorSelector: { team: 'a' } }),
    'the preset, where the object has no allocator': [collectors(OTEL), otelObject({ enabled: false })],
  },
  unknown: {
    'a collector of traces beside a chart': [otelObject({ enabled: false }), partial],
    'an allocator in another object': otelObject(
      { enabled: false },
      {},
      { labels: { 'opentelemetry.io/target-allocator': 'a' } },
    ),
  },
  up: {
    'an empty selector': otelObject(),
    'an allowed namespace': selecting({ allowNamespaces: ['shop'] }),
    'no selector in the older version': older({ serviceMonitorSelector: undefined }),
    'the preset': collectors(OTEL),
  },
});

testRule('discovery-forbidden', {
  down: {
    "the rights are the collector's, not the allocator's": otelObject(
      { serviceAccount: undefined },
      { serviceAccount: 'prometheus' },
    ),
  },
  warns: {
    'no right to list the monitors': [withoutMonitorRights(), listsNamespaces],
    'no right to list Namespaces': [withoutMonitorRights(), listsMonitors],
  },
  unknown: { 'a part of a cluster': [withoutMonitorRights(), partial] },
  up: {
    "they are the allocator's": otelObject(),
    'an allocator that is given its namespaces': [
      withoutMonitorRights({ prometheusCR: { allowNamespaces: ['shop'] } }),
      listsMonitors,
    ],
  },
});

test('the warning names all that the allocator may not list', () => {
  expect(check(withoutMonitorRights()).findings).toMatchObject([
    {
      message:
        'nothing in the input lets ServiceAccount/monitoring/prometheus list and watch servicemonitors and namespaces across the cluster, which the target allocator needs to find the monitor',
      fix: 'grant that with a ClusterRole and a ClusterRoleBinding',
    },
  ]);
});

testRule('secret-masked', {
  down: { 'a token in a Secret, and no mTLS': [otelObject(), tokenSecret, secretRole(ALLOCATOR)] },
  warns: {
    'a server that may ask for one': [
      otelObject(),
      app(8443),
      probe({ scheme: 'HTTPS' }),
      overHttps,
      tokenSecret,
      secretRole(ALLOCATOR),
    ],
  },
  unknown: { 'the preset does not say': [collectors(OTEL), tokenSecret] },
  up: {
    mTLS: [watching({ mtls: { enabled: true } }), tokenSecret, secretRole(ALLOCATOR)],
    allowInsecureAuthSecrets: [watching({ allowInsecureAuthSecrets: true }), tokenSecret, secretRole(ALLOCATOR)],
    'a server that asks for none': [watching(), plain, tokenSecret, secretRole(ALLOCATOR)],
  },
});

testRule('secret-forbidden', {
  down: { 'an allocator with no right to it': [otelObject({ mtls: { enabled: true } }), tokenSecret] },
  up: { 'no Secret': otelObject() },
});

testRule('secret-not-refreshed', {
  warns: {
    'only its own namespace is watched': [otelObject({ mtls: { enabled: true } }), tokenSecret, secretRole(ALLOCATOR)],
    'another is watched': [watching({ mtls: { enabled: true } }, 'other'), tokenSecret, secretRole(ALLOCATOR)],
  },
  up: { "the monitor's is watched": [watching({ mtls: { enabled: true } }), tokenSecret, secretRole(ALLOCATOR)] },
});
