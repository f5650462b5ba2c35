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
import { expect, test } from 'vitest';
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

function isSecure({ dialect, tls }) {
  return tls === 'default' ? !['karmada', 'none'].includes(dialect) : tls !== 'plain';
}

/** The way out that a combination throws with, if it does. */
function refusalOf({ collector, dialect, tls }) {
  if (cannotServe(dialect, tls)) return /cannot serve .*; use .*\(secure: (true|false)/;
  if (collector === 'prometheusChart' && isSecure({ dialect, tls }))
    return /cannot express (a token|TLS settings|this CA); serve plain HTTP/;
  return collector === 'googleManaged' && tls === 'serviceCa'
    ? /cannot express this CA; .* use MetricsTls.certManager/
    : undefined;
}

function expectedFindings({ collector, dialect }, isVerified) {
  if (dialect !== 'kueue') return [];
  return [
    ...(['openShiftUserWorkload', 'googleManaged'].includes(collector) ? ['namespace-overwritten'] : []),
    ...(isVerified ? ['webhook-certificate-missing'] : []),
  ];
}

function expectScraped(combination) {
  const { collector, tls } = combination;
  const { objects, report } = build(combination);
  for (const { scrapes } of [report, checkManifests(objects, { complete: true })]) {
    expect(scrapes).toMatchObject([{ collector: COLLECTORS[collector].id, verdict: 'up', unknowns: [] }]);
  }
  const isVerified = !['default', 'plain', 'unverified'].includes(tls);
  expect(report.findings.map(({ rule }) => rule).sort()).toEqual(expectedFindings(combination, isVerified));
  expect(JSON.stringify(objects).includes('"insecureSkipVerify":true')).toBe(isSecure(combination) && !isVerified);
}

test('every preset is among the collectors', () => {
  expect(
    Object.values(COLLECTORS)
      .map(({ _descriptor }) => _descriptor.preset)
      .sort(),
  ).toEqual(PRESET_NAMES.toSorted());
});

const CHOICES = {
  collector: Object.keys(COLLECTORS),
  dialect: Object.keys(DIALECTS),
  tls: Object.keys(TLS),
  via: Object.values(ScrapeVia),
  workload: Object.keys(WORKLOADS),
};

/** Some of the combinations, among which is every pair of values that any of them has. */
function pairwise(combinations) {
  const covered = new Set();
  const chosen = [];
  const candidates = combinations.map((combination) => {
    const values = Object.entries(combination).map((entry) => entry.join('='));
    return { combination, pairs: values.flatMap((a, i) => values.slice(i + 1).map((b) => `${a} ${b}`)) };
  });
  for (let least = candidates[0].pairs.length; least > 0; least--) {
    for (const { combination, pairs } of candidates) {
      if (pairs.filter((pair) => !covered.has(pair)).length < least) continue;
      for (const pair of pairs) covered.add(pair);
      chosen.push(combination);
    }
  }
  return chosen;
}

const ALL = Object.entries(CHOICES).reduce(
  (partial, [key, values]) => partial.flatMap((one) => values.map((value) => ({ ...one, [key]: value }))),
  [{}],
);

// The two sets are reduced apart, so that a refusal cannot stand in for a pair that should work.
test.each(pairwise(ALL.filter((one) => !refusalOf(one))))('%j is scraped', expectScraped);

test.each(pairwise(ALL.filter(refusalOf)))('%j is refused, with the way out', (combination) => {
  expect(() => build(combination)).toThrow(refusalOf(combination));
});
