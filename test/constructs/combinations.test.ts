import { readFileSync } from 'node:fs';
import {
  Collector,
  checkManifests,
  MetricsFlags,
  MetricsNetworkPolicy,
  MetricsTarget,
  MetricsTls,
  OtherPorts,
  Scrape,
  ScrapeVia,
} from 'cdk8s-scrape';
import { describe, expect, test } from 'vitest';
import { PRESET_NAMES } from '../../src/collectors/stacks/catalogue';
import {
  AZURE,
  add,
  CHART,
  controllerIn,
  foreignDeployment,
  GOOGLE,
  KPS,
  newChart,
  OTEL,
  synth,
  VICTORIA,
} from './support';

/** Self-signed for ctl-metrics.ops.svc. Its key was not kept. */
const PEM = readFileSync(new URL('certificate.pem', import.meta.url), 'utf8');

const COLLECTORS = {
  kubePrometheus: Collector.kubePrometheus(),
  kubePrometheusStack: KPS,
  openShiftPlatform: Collector.openShiftPlatform(),
  openShiftUserWorkload: Collector.openShiftUserWorkload(),
  rancher: Collector.rancher(),
  openTelemetry: OTEL,
  victoriaMetrics: VICTORIA,
  googleManaged: GOOGLE,
  azureManaged: AZURE,
  prometheusChart: CHART,
  alloy: Collector.alloy({ namespace: 'alloy' }),
  custom: Collector.custom({ namespace: 'obs', serviceAccountName: 'p', monitorLabels: { a: 'b' } }),
};
const TLS = {
  default: {},
  plain: { secure: false },
  unverified: { secure: true, tls: MetricsTls.unverified() },
  ownCa: { tls: MetricsTls.certManager() },
  givenIssuer: { tls: MetricsTls.certManager({ issuer: { name: 'corp' } }) },
  serviceCa: { tls: MetricsTls.openShiftServiceCa() },
  fromSecret: { tls: MetricsTls.fromSecret({ name: 'given' }) },
};
const DIALECTS = {
  kubebuilder: MetricsFlags.kubebuilder(),
  kserveLlmisvc: MetricsFlags.kserveLlmisvc(),
  karmada: MetricsFlags.karmada(),
  kueue: MetricsFlags.kueue(),
  kubeComponent: MetricsFlags.kubeComponent(),
  kubeRbacProxy: MetricsFlags.kubeRbacProxy({ image: 'example/proxy:v1' }),
  custom: MetricsFlags.custom({ address: 'listen', secure: 'tls', certFile: 'cert', keyFile: 'key' }),
  none: MetricsFlags.none(),
};
const WORKLOADS = {
  own: controllerIn,
  adopted(chart, metrics) {
    add(chart, { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'their-account' } });
    return MetricsTarget.adopt(chart, 'adopted', {
      workload: add(chart, foreignDeployment({}, {}, { name: 'ctl' })),
      metrics,
    });
  },
};

function cannotServe(dialect, tls) {
  if (dialect === 'karmada') return tls !== 'plain' && tls !== 'default';
  return tls === 'plain' && ['kueue', 'kubeComponent', 'kubeRbacProxy'].includes(dialect);
}

function build({ collector, tls, dialect, via, workload }) {
  const chart = newChart();
  const labels = { 'openshift.io/cluster-monitoring': String(collector === 'openShiftPlatform') };
  add(chart, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'ops', labels } });
  add(chart, {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'given' },
    stringData: { 'tls.crt': PEM, 'tls.key': 'key', 'ca.crt': PEM },
  });
  add(chart, {
    apiVersion: 'cert-manager.io/v1',
    kind: 'Issuer',
    metadata: { name: 'corp' },
    spec: { selfSigned: {} },
  });
  const target = WORKLOADS[workload](chart, { flags: DIALECTS[dialect], ...TLS[tls] });
  const collectors = [COLLECTORS[collector]];
  new Scrape(chart, 'scrape', { target, via, collectors });
  new MetricsNetworkPolicy(chart, 'policy', { target, collectors, otherPorts: OtherPorts.NO_RULE });
  return synth(chart);
}

/** The way out that a combination throws with, if it does. */
function refusalOf({ collector, dialect, tls }, isSecure) {
  if (cannotServe(dialect, tls)) return /cannot serve .*; use .*\(secure: (true|false)/;
  if (collector === 'prometheusChart' && isSecure)
    return /cannot hold (a token|TLS settings|this CA); serve plain HTTP/;
  return collector === 'googleManaged' && tls === 'serviceCa'
    ? /cannot hold this CA; .* use MetricsTls.certManager/
    : undefined;
}

function expectedFindings({ collector, dialect }, isVerified) {
  if (dialect !== 'kueue') return [];
  return [
    ...(['openShiftUserWorkload', 'googleManaged'].includes(collector) ? ['namespace-overwritten'] : []),
    ...(isVerified ? ['webhook-certificate-missing'] : []),
  ];
}

function expectScraped(combination, { secure }) {
  const { collector, tls } = combination;
  const label = JSON.stringify(combination);
  const { objects, report } = build(combination);
  for (const { scrapes } of [report, checkManifests(objects, { complete: true })]) {
    expect(scrapes, label).toMatchObject([{ collector: COLLECTORS[collector].id, verdict: 'up', unknowns: [] }]);
  }
  const isVerified = !['default', 'plain', 'unverified'].includes(tls);
  expect(report.findings.map(({ rule }) => rule).sort(), label).toEqual(expectedFindings(combination, isVerified));
  expect(JSON.stringify(objects).includes('"insecureSkipVerify":true'), label).toBe(secure && !isVerified);
}

test('every preset is among the collectors', () => {
  expect(
    Object.values(COLLECTORS)
      .map(({ _descriptor }) => _descriptor.preset)
      .sort(),
  ).toEqual(PRESET_NAMES.toSorted());
});

describe.each(Object.keys(DIALECTS))('%s', (dialect) => {
  test.each(Object.keys(TLS))('with TLS %s, for every collector, monitor kind and origin', (tls) => {
    const metrics = cannotServe(dialect, tls)
      ? {}
      : controllerIn(newChart(), { flags: DIALECTS[dialect], ...TLS[tls] }).metrics;
    for (const collector of Object.keys(COLLECTORS)) {
      for (const via of Object.values(ScrapeVia)) {
        for (const workload of Object.keys(WORKLOADS)) {
          const combination = { collector, tls, dialect, via, workload };
          const refusal = refusalOf(combination, metrics.secure);
          if (refusal) expect(() => build(combination), JSON.stringify(combination)).toThrow(refusal);
          else expectScraped(combination, metrics);
        }
      }
    }
  });
});
