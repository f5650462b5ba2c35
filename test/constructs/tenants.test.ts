import * as kplus from 'cdk8s-plus-28';
import { Collector, MetricsFlags, MetricsService, Scrape, TenantMonitor } from 'cdk8s-scrape';
import { describe, expect, test } from 'vitest';
import { applyRelabeling } from '../../src/prometheus/relabel';
import { controllerIn, KPS, newChart, synth, working } from './support';

const GAUGES_AND_COUNTERS = `pending_workloads reserving_active_workloads admitted_active_workloads finished_workloads
  status resource_reservation resource_usage admission_fair_sharing_usage unadmitted_workloads
  quota_reserved_workloads_total admitted_workloads_total finished_workloads_total evicted_workloads_total`.split(
  /\s+/,
);
const HISTOGRAMS = [
  'quota_reserved_wait',
  'admission_wait',
  'admission_checks_wait',
  'execution',
  'ready_wait',
  'admitted_until_ready_wait',
];
const LOCAL = [
  ...GAUGES_AND_COUNTERS,
  ...HISTOGRAMS.flatMap((name) => ['bucket', 'sum', 'count'].map((part) => `${name}_time_seconds_${part}`)),
].map((name) => `kueue_local_queue_${name}`);
const CLUSTER_WIDE = [
  'kueue_pending_workloads',
  'kueue_cluster_queue_status',
  'kueue_admission_attempts_total',
  'go_goroutines',
];
const EXPORTED = [
  ...['team-a', 'team-ab', 'my-team-a', 'team-b', 'ops'].flatMap((namespace) =>
    LOCAL.map((__name__) => ({ __name__, namespace })),
  ),
  ...CLUSTER_WIDE.map((__name__) => ({ __name__ })),
];

const collectorOf = (tenant) =>
  Collector.custom({ namespace: 'obs', serviceAccountName: tenant, monitorLabels: { tenant } });

function tenant(props) {
  const { chart, scrape } = working({ metrics: { flags: MetricsFlags.kueue() } });
  const collectors = props.collectors ?? [collectorOf('a')];
  return { chart, monitor: new TenantMonitor(chart, 'tenant', { service: scrape.service, collectors, ...props }) };
}

/** What Prometheus stores: the target's labels, under the series' own, through the metric relabelings. */
function stored(props) {
  const { chart, monitor } = tenant(props);
  const [endpoint] = synth(chart).one('ServiceMonitor', monitor.name).spec.endpoints;
  expect(endpoint.honorLabels).toBe(true);
  const target = new Map([['namespace', 'ops']]);
  applyRelabeling(target, endpoint.relabelings);
  return EXPORTED.filter(
    (series) => applyRelabeling(new Map([...target, ...Object.entries(series)]), endpoint.metricRelabelings).kept,
  );
}

test.each([[['team-a']], [['team-b', 'team-a']], [['ops']]])(
  "%j keeps all of its own series, and neither a longer name's nor cluster-wide ones",
  (namespaces) => {
    expect(stored({ namespaces })).toEqual(EXPORTED.filter(({ namespace }) => namespaces.includes(namespace)));
  },
);

test('series names are whole names, and bring the parts of a histogram', () => {
  const seriesNames = [
    'kueue_local_queue_finished_workloads',
    'kueue_local_queue_ready_wait_time_seconds',
    'go_goroutines',
  ];
  expect(stored({ namespaces: ['team-a'], seriesNames }).map(({ __name__ }) => __name__)).toEqual([
    seriesNames[0],
    ...['_bucket', '_sum', '_count'].map((part) => seriesNames[1] + part),
  ]);
});

test('a relabeling cannot bring another namespace in', () => {
  const metricRelabelings = [{ targetLabel: 'namespace', replacement: 'team-a' }];
  expect(stored({ namespaces: ['team-a'], metricRelabelings })).toHaveLength(LOCAL.length);
});

test('each collector selects its own monitor, and nothing is stored twice', () => {
  const { report } = synth(tenant({ namespaces: ['team-a'] }).chart);
  expect(report.scrapes.map(({ collector, verdict }) => [collector, verdict])).toEqual([
    [KPS.id, 'up'],
    ['Prometheus/obs/a', 'up'],
  ]);
  expect(report.findings).toEqual([]);
});

describe("a tenant's collector that selects another's monitor", () => {
  const selecting = (name, monitorLabels) =>
    Collector.custom({ namespace: 'obs', serviceAccountName: name, monitorLabels });

  /** Each tenant's monitor is in a chart of its own. */
  function tenants(collectors, props = {}) {
    const chart = newChart();
    const service = new MetricsService(chart, 'service', { target: controllerIn(chart) });
    const monitors = Object.entries(collectors).map(([name, collector]) => {
      const scope = newChart({ namespace: 'ops', ...props }, chart.node.root, name);
      return new TenantMonitor(scope, 'tenant', { service, namespaces: [name], collectors: [collector] });
    });
    return { chart, service, monitors };
  }

  test.each([
    ['no labels', { a: selecting('a'), b: selecting('b') }],
    ['the same labels', { a: selecting('a', { x: 'y' }), b: selecting('b', { x: 'y' }) }],
    ['some of the labels', { a: selecting('a', { x: 'y' }), b: selecting('b', { x: 'y', tenant: 'b' }) }],
    ['a preset that selects all', { a: Collector.rancher(), b: collectorOf('b') }],
    [
      'a kind that it converts',
      { a: Collector.victoriaMetrics({ release: 'vm', namespace: 'vm' }), b: collectorOf('b') },
    ],
    ['a label of the chart', { a: selecting('a', { x: 'y' }), b: collectorOf('b') }, { labels: { x: 'y' } }],
  ])('throws, with %s', (_, collectors, props) => {
    expect(() => synth(tenants(collectors, props).chart)).toThrow(
      /^a\/tenant: the tenant's collector .* also selects ServiceMonitor ctl-metrics-tenant-b, and would store the series of b; give .* monitorLabels/,
    );
  });

  test('throws, with a label that is added later', () => {
    const { chart, monitors } = tenants({ a: collectorOf('a'), b: selecting('b', { team: 'b' }) });
    monitors[1].metadata.addLabel('tenant', 'a');
    expect(() => synth(chart)).toThrow(/also selects ServiceMonitor ctl-metrics-tenant-b/);
  });

  test("throws, where that is the admins' monitor of the same endpoint", () => {
    const { chart, service } = tenants({ a: selecting('a') });
    new Scrape(chart, 'admins', { service, collectors: [KPS] });
    expect(() => synth(chart)).toThrow(
      /also selects ServiceMonitor ctl-metrics, and would store the series of every tenant/,
    );
  });

  test('is allowed where both monitors name it', () => {
    const { chart } = tenants({ a: KPS, b: KPS });
    expect(chart.node.root.synthYaml().match(/^kind: ServiceMonitor$/gm)).toHaveLength(2);
  });
});

test("a collector that also has the admins' monitor is warned of", () => {
  const { report } = synth(tenant({ namespaces: ['team-a'], collectors: [KPS] }).chart);
  expect(report.findings).toMatchObject([{ rule: 'duplicate-scrape', severity: 'warning' }]);
});

test("a collector in the tenant's namespace is warned of", () => {
  const collectors = [
    Collector.custom({ namespace: 'team-a', serviceAccountName: 'p', monitorLabels: { tenant: 'a' } }),
  ];
  expect(synth(tenant({ namespaces: ['team-a'], collectors }).chart).report.findings).toMatchObject([
    { rule: 'tenant-token' },
  ]);
});

test('grantRead gives that one monitor and nothing more', () => {
  const { chart, monitor } = tenant({ namespaces: ['team-a'] });
  monitor.grantRead(kplus.User.fromName(chart, 'u', 'u'));
  monitor.grantRead(kplus.Group.fromName(chart, 'g', 'g'));
  const { objects, one } = synth(chart);
  const bindings = objects.filter(({ subjects }) => subjects?.some(({ kind }) => kind !== 'ServiceAccount'));
  expect(bindings).toMatchObject([
    { kind: 'RoleBinding', metadata: { namespace: 'ops' }, subjects: [{ name: 'u' }, { name: 'g' }] },
  ]);
  expect(one('Role', bindings[0].roleRef.name).rules).toEqual([
    {
      apiGroups: ['monitoring.coreos.com'],
      resources: ['servicemonitors'],
      resourceNames: [monitor.name],
      verbs: ['get', 'list', 'watch'],
    },
  ]);
});

test.each([
  [{ namespaces: [] }, /namespaces lists nothing/],
  [{ namespaces: 'team-a' }, /namespaces lists nothing/],
  [{ namespaces: ['team-.*'] }, /"team-.\*" is not valid/],
  [{ seriesNames: ['kueue_.*'] }, /not a pattern/],
  [{ seriesNames: [] }, /seriesNames lists nothing/],
  [{ honorLabels: false }, /controller's namespace; remove honorLabels/],
  [{ relabelings: [{ targetLabel: 'namespace', replacement: 'team-a' }] }, /could pass as a tenant's/],
  [{ metadata: { namespace: 'team-a' } }, /must stay in the controller's namespace ops/],
  [{ collectors: [Collector.openShiftUserWorkload()] }, /overrides each series' namespace label/],
  [
    { collectors: [Collector.custom({ namespace: 'a', serviceAccountName: 'p', overrideHonorLabels: true })] },
    /overrides/,
  ],
])('refuses (%#)', (props, error) => {
  expect(() => tenant({ namespaces: ['team-a'], ...props })).toThrow(error);
});
