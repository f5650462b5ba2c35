import { Duration } from 'cdk8s';
import {
  Collector,
  checkManifests,
  MetricsAuth,
  MetricsFlags,
  MetricsNetworkPolicy,
  MetricsTarget,
  MetricsTls,
  OtherPorts,
  Scrape,
  ScrapeAlerts,
  ScrapeCredentials,
  ScrapeVia,
} from 'cdk8s-scrape';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { add, controllerIn, foreignDeployment, KPS, newChart, synth } from '../constructs/support';

const maybe = (arbitrary) => fc.oneof({ weight: 2, arbitrary: fc.constant(undefined) }, arbitrary);
/** Mostly the first list; now and then a value from the second, which is wrong or often clashes. */
const mostly = (good, bad) => fc.oneof({ weight: 12, arbitrary: fc.constantFrom(...good) }, fc.constantFrom(...bad));
const among = (...values) => maybe(fc.constantFrom(...values));

const LOOPBACK = '--metrics-bind-address=127.0.0.1:8080';

const name = fc.oneof(
  { weight: 6, arbitrary: fc.stringMatching(/^[a-z0-9]{1,8}([-.][a-z0-9]{1,8}){0,2}$/) },
  fc.constantFrom('a'.repeat(63), `${'a'.repeat(60)}.${'b'.repeat(150)}`, 'Bad_Name', ''),
);
const metrics = fc.record({
  flags: fc.constantFrom(
    ...[MetricsFlags.kubebuilder(), MetricsFlags.kserveLlmisvc(), MetricsFlags.karmada(), MetricsFlags.kueue()],
    ...[MetricsFlags.kubeComponent(), MetricsFlags.none(), MetricsFlags.kubeRbacProxy({ image: 'a' })],
    MetricsFlags.kubeRbacProxy({ image: 'a', upstream: MetricsFlags.kubebuilder(), upstreamPort: 9090 }),
    MetricsFlags.kubeRbacProxy({ image: 'a', upstream: MetricsFlags.none() }),
    MetricsFlags.custom({ host: 'h', port: 'p', certDir: 'certs' }),
    MetricsFlags.custom({ address: 'metrics-addr', secure: 'tls' }),
  ),
  secure: maybe(fc.boolean()),
  auth: among(...Object.values(MetricsAuth)),
  port: maybe(mostly([1, 443, 8080, 8443, 9090, 65535], [0, 8081, 9443, 1.5])),
  portName: maybe(mostly(['https', 'm-1'], ['webhook', '8443', 'a--b'])),
  path: maybe(mostly(['/metrics', '/q/metrics', '/'], ['', '/a b', '/a/../b'])),
  bindAddress: maybe(mostly(['', '0.0.0.0', '::'], ['127.0.0.1', '::1', ':80'])),
  tls: among(MetricsTls.unverified(), MetricsTls.certManager(), MetricsTls.openShiftServiceCa()),
});
const seconds = maybe(mostly([5, 30, 60], [0, 0.0001]).map(Duration.seconds));
const scrape = fc.record({
  collectors: fc.subarray(
    [
      KPS,
      Collector.kubePrometheus(),
      Collector.openShiftUserWorkload(),
      Collector.alloy({ namespace: 'obs' }),
      Collector.custom({ namespace: 'obs', serviceAccountName: 'p', monitorLabels: { a: 'b' } }),
    ],
    { minLength: 1, maxLength: 3 },
  ),
  via: among(...Object.values(ScrapeVia)),
  credentials: mostly([undefined], [ScrapeCredentials.collectorToken()]),
  interval: seconds,
  timeout: mostly([undefined, Duration.seconds(5)], [Duration.seconds(45)]),
  honorLabels: maybe(fc.boolean()),
  attachNodeMetadata: maybe(fc.boolean()),
  monitorMetadata: maybe(fc.record({ name: maybe(name), namespace: among('ops', 'obs') })),
});
const setUp = fc.record({
  name,
  metrics,
  scrape,
  isAdopted: fc.boolean(),
  args: fc.subarray(['run', '--leader-elect', '--v=2', LOOPBACK], { maxLength: 3 }),
  healthProbes: among({}),
  otherPorts: among(...Object.values(OtherPorts)),
});

function build({ name, metrics, scrape, isAdopted, args, healthProbes, otherPorts }) {
  const chart = newChart();
  for (const namespace of ['ops', 'obs'])
    add(chart, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
  const container = { image: 'a', args, ports: [{ name: 'webhook', number: 9443 }] };
  const target = isAdopted
    ? MetricsTarget.adopt(chart, 'adopted', {
        metrics,
        workload: add(chart, foreignDeployment({ name: 'manager', args }, { serviceAccountName: 'default' })),
      })
    : controllerIn(chart, metrics, { metadata: { name }, container, healthProbes });
  const { monitor } = new Scrape(chart, 'scrape', { target, ...scrape });
  new ScrapeAlerts(chart, 'alerts', { monitor });
  if (otherPorts) new MetricsNetworkPolicy(chart, 'policy', { target, collectors: scrape.collectors, otherPorts });
  return chart;
}

test('any props that name nothing outside the chart throw a clear error or give the verdict up', () => {
  const outcomes = { up: 0, refused: 0 };
  const property = fc.property(setUp, (props) => {
    let objects: unknown[];
    try {
      objects = synth(build(props)).objects;
    } catch (error) {
      // A dialect that does not own this flag leaves it to the check at synthesis.
      const isContradicted =
        props.args.includes(LOOPBACK) && /^error loopback-bind: .*\n.*\n +fix: /m.test(error.message);
      const exits =
        /^error process-exits: .*\n.* (both bind port \d+|no flag --(leader-elect|metrics-bind-address))\n +fix: /m.test(
          error.message,
        );
      if (!isContradicted && !exits) expect(error.message).toMatch(/^chart\/[\w/]+: [^\n]+; [^\n]+[^.]$/);
      outcomes.refused++;
      return;
    }
    for (const complete of [false, true]) {
      const { scrapes } = checkManifests(objects, { complete });
      expect(scrapes.map(({ verdict, unknowns }) => [verdict, unknowns])).toEqual(
        props.scrape.collectors.map(() => ['up', []]),
      );
    }
    outcomes.up++;
  });
  fc.assert(property, { seed: 20261225, numRuns: 800 });
  expect(Math.min(outcomes.up, outcomes.refused)).toBeGreaterThan(150);
});
