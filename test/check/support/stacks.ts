/** The working set-up, adapted to each of the other stacks. */
import { Collector } from '../../../src/collectors/stacks/collector';
import { add, all, collectors, plain, podMonitor, set, without } from './changes';
import { type Change, type Loose, subject } from './setup';

export const GOOGLE = Collector.googleManaged();
export const VICTORIA = Collector.victoriaMetrics({ release: 'vm', namespace: 'monitoring' });
export const CHART = Collector.prometheusChart({ release: 'obs', namespace: 'monitoring' });
export const OTEL = Collector.openTelemetry({ name: 'otel', namespace: 'monitoring' });

const VM_API = 'operator.victoriametrics.com/v1beta1';

export const inSecret = (name: string, key: string, more = {}) => ({ secret: { name, key, ...more } });

export const podMonitoring = all(podMonitor, (s) => {
  Object.assign(s.monitor, { apiVersion: 'monitoring.googleapis.com/v1', kind: 'PodMonitoring' });
  s.monitor.spec = { selector: s.monitor.spec.selector, endpoints: [s.endpoint] };
  const { tlsConfig: tls } = s.endpoint;
  const authorization = { credentials: inSecret('token', 'token') };
  Object.assign(s.endpoint, { interval: '30s', tls, tlsConfig: undefined, authorization });
});

export const secretRole = (account: Loose, rule: Loose = {}): Change =>
  all(
    add('Role/shop/secrets', {
      rules: [
        { apiGroups: [''], resources: ['secrets'], resourceNames: ['token'], verbs: ['get', 'list', 'watch'], ...rule },
      ],
    }),
    add('RoleBinding/shop/secrets', { roleRef: { kind: 'Role', name: 'secrets' }, subjects: [account] }),
  );

export const complete: Change = (s) => Object.assign(s.options, { complete: true });

export const GOOGLE_ACCOUNT = subject('gmp-system', 'collector');
export const onGoogle = all(podMonitoring, collectors(GOOGLE), secretRole(GOOGLE_ACCOUNT));

export const vmServiceScrape = set('monitor', { apiVersion: VM_API, kind: 'VMServiceScrape' });
export const onVictoria = all(vmServiceScrape, collectors(VICTORIA));

const noPrometheus = without('prometheus');

export const vmAgent = (spec: Loose = { selectAllByDefault: true }) =>
  all(noPrometheus, add('VMAgent/monitoring/main', { apiVersion: VM_API, spec }));

/** Its allocator runs as the account that may discover. */
export const otelObject = (allocator: Loose = {}, spec: Loose = {}, more: Loose = {}) =>
  all(
    noPrometheus,
    (s) =>
      s.discoveryRole.rules.push({
        apiGroups: ['discovery.k8s.io'],
        resources: ['endpointslices'],
        verbs: ['list', 'watch'],
      }),
    (s) => s.readerBinding.subjects.push(subject('monitoring', 'otel-collector')),
    add('OpenTelemetryCollector/monitoring/otel', {
      apiVersion: 'opentelemetry.io/v1beta1',
      spec: {
        mode: 'statefulset',
        config: { service: { pipelines: { metrics: { receivers: ['prometheus'] } } } },
        targetAllocator: {
          enabled: true,
          serviceAccount: 'prometheus',
          ...allocator,
          prometheusCR: {
            enabled: true,
            serviceMonitorSelector: {},
            podMonitorSelector: {},
            ...allocator.prometheusCR,
          },
        },
        ...spec,
      },
      ...more,
    }),
  );

const prefixed = (values: Loose) =>
  Object.fromEntries(
    Object.entries({ scrape: 'true', port: '8443', ...values }).map(([key, value]) => [`prometheus.io/${key}`, value]),
  );

export const annotatedPods =
  (values: Loose = {}): Change =>
  (s) =>
    Object.assign(s.template.metadata, { annotations: prefixed(values) });
export const annotatedService =
  (values: Loose = {}): Change =>
  (s) =>
    Object.assign(s.service.metadata, { annotations: prefixed(values) });

/** Plain HTTP, no monitor, and the prometheus chart. */
export const onChart = all(plain, without('monitor'), collectors(CHART));
