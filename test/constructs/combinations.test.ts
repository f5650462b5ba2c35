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
import { add, controllerIn, foreignDeployment, KPS, newChart, synth } from './support';

/** Self-signed for ctl-metrics.ops.svc. Its key was not kept. */
const PEM = readFileSync(new URL('certificate.pem', import.meta.url), 'utf8');

const COLLECTORS = {
  kubePrometheus: Collector.kubePrometheus(),
  kubePrometheusStack: KPS,
  openShiftPlatform: Collector.openShiftPlatform(),
  openShiftUserWorkload: Collector.openShiftUserWorkload(),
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

describe.each(Object.keys(DIALECTS))('%s', (dialect) => {
  test.each(Object.keys(TLS))('with TLS %s, for every collector, monitor kind and origin', (tls) => {
    for (const collector of Object.keys(COLLECTORS)) {
      for (const via of Object.values(ScrapeVia)) {
        for (const workload of Object.keys(WORKLOADS)) {
          const combination = { collector, tls, dialect, via, workload };
          const label = JSON.stringify(combination);
          if (cannotServe(dialect, tls)) {
            expect(() => build(combination), label).toThrow(/cannot serve .*; use .*\(secure: (true|false)/);
            continue;
          }
          const { objects, endpoint, report } = build(combination);
          for (const { scrapes } of [report, checkManifests(objects, { complete: true })]) {
            expect(scrapes, label).toMatchObject([{ verdict: 'up', unknowns: [] }]);
          }
          const isVerified = !['default', 'plain', 'unverified'].includes(tls);
          const kueueWarnings = [
            ...(collector === 'openShiftUserWorkload' ? ['namespace-overwritten'] : []),
            ...(isVerified ? ['webhook-certificate-missing'] : []),
          ];
          expect(report.findings.map(({ rule }) => rule).sort(), label).toEqual(
            dialect === 'kueue' ? kueueWarnings : [],
          );
          expect(!!endpoint.tlsConfig?.insecureSkipVerify, label).toBe(endpoint.scheme === 'https' && !isVerified);
        }
      }
    }
  });
});
