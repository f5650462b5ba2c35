/** The check changes no output, and adoption sends no traffic astray. */
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ApiObject, App, Chart, Lazy, Testing, YamlOutputType } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { MetricsFlags, MetricsTarget, Scrape, ScrapeCheck } from 'cdk8s-scrape';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { add, controllerIn, foreignDeployment, KPS, newChart, synth } from '../constructs/support';

const SEED = 20261225;
const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined });

const chartPlan = fc.record({
  hasScrape: fc.boolean(),
  hasSpread: fc.boolean(),
  editsFirst: fc.boolean(),
  editsResult: fc.boolean(),
  editsNext: fc.boolean(),
  editsInValidation: fc.boolean(),
  dependsOnNext: fc.boolean(),
});
const step = fc.record({
  call: fc.constantFrom('synth', 'synthYaml', 'chart', 'chart', 'edit', 'object'),
  at: fc.nat(2),
});
const outputType = fc.constantFrom(...Object.values(YamlOutputType).filter(Number.isInteger));

/** Everything that a program gets out of cdk8s. A counter makes each further render, or another order, show. */
function outputOf(plans, steps, yamlOutputType, enabled) {
  const outdir = mkdtempSync(join(tmpdir(), 'harmless-'));
  const app = new App({ outdir, yamlOutputType });
  let counter = 0;
  const maps = [];
  const edit = (i) => maps[i % maps.length].metadata.addLabel('edit', `n${counter++}`);

  const charts = plans.map((plan, i) => {
    class Editing extends Chart {
      toJson() {
        if (plan.editsFirst) edit(i);
        if (plan.editsNext) edit(i + 1);
        const objects = super.toJson();
        return plan.editsResult ? objects.map((object) => ({ ...object, status: { count: counter++ } })) : objects;
      }
    }
    const chart = new Editing(app, `chart${i}`, { namespace: `space${i}` });
    const data = { count: Lazy.any({ produce: () => `${counter++}` }) };
    maps.push(new ApiObject(chart, 'map', { apiVersion: 'v1', kind: 'ConfigMap', data }));
    if (plan.hasScrape) new Scrape(chart, 'scrape', { target: controllerIn(chart), collectors: [KPS] });
    if (plan.hasSpread) new kplus.Deployment(chart, 'spread', { spread: true, containers: [{ image: 'a' }] });
    if (plan.editsInValidation) maps[i].node.addValidation({ validate: () => edit(i) ?? [] });
    return chart;
  });
  for (const [i, plan] of plans.entries())
    if (plan.dependsOnNext && charts[i + 1]) charts[i].addDependency(charts[i + 1]);
  ScrapeCheck.of(app).configure({ enabled });

  const files = () =>
    readdirSync(outdir, { recursive: true })
      .filter((name) => name.endsWith('.yaml'))
      .sort()
      .map((name) => [name, readFileSync(join(outdir, name), 'utf8')]);
  const calls = {
    synth: () => app.synth() ?? files(),
    synthYaml: () => app.synthYaml(),
    chart: (at) => Testing.synth(charts[at % charts.length]),
    object: (at) => maps[at % maps.length].toJson(),
    edit,
  };
  try {
    return JSON.stringify(steps.map(({ call, at }) => calls[call](at)));
  } finally {
    rmSync(outdir, { recursive: true });
  }
}

test('the output is the same with the check on and off', () => {
  const plans = fc.array(chartPlan, { minLength: 1, maxLength: 3 });
  const steps = fc.array(step, { minLength: 1, maxLength: 4 });
  const property = fc.property(plans, steps, outputType, (...program) => {
    expect(outputOf(...program, true)).toBe(outputOf(...program, false));
  });
  fc.assert(property, { seed: SEED, numRuns: 150 });
});

/** Programs whose metrics flag moves a server of its own, one whose flag moves its only server, and one with none. */
const PROGRAMS = {
  kubebuilder: { flags: MetricsFlags.kubebuilder(), flag: '--metrics-bind-address=:' },
  karmada: { flags: MetricsFlags.karmada(), flag: '--metrics-bind-address=:' },
  component: { flags: MetricsFlags.kubeComponent(), flag: '--secure-port=', scheme: 'HTTPS' },
  custom: { flags: MetricsFlags.custom({ port: 'port' }), flag: '--port=' },
  none: { flags: MetricsFlags.none() },
};
const NAMES = ['metrics', 'http', 'prom'];
const NUMBERS = [3000, 8080, 8443, 9121];
const reference = fc.record({ server: fc.constantFrom('metrics', 'app'), isByName: fc.boolean() });
const chartOfOthers = fc.record({
  program: fc.constantFrom(...Object.values(PROGRAMS)),
  numbers: fc.shuffledSubarray(NUMBERS, { minLength: 2, maxLength: 2 }),
  names: fc.tuple(fc.shuffledSubarray(NAMES, { minLength: 2, maxLength: 2 }), fc.boolean(), fc.boolean()),
  probe: optional(reference),
  servicePorts: fc.array(reference, { minLength: 1, maxLength: 2 }),
  metrics: fc.record({
    port: fc.oneof(fc.constant(undefined), optional(fc.constantFrom(...NUMBERS))),
    portName: fc.oneof(fc.constant(undefined), optional(fc.constantFrom(...NAMES))),
  }),
});

function manifestsOf({ program, numbers, names: [names, ...areDeclared], probe, servicePorts }) {
  const servers = Object.fromEntries(
    ['metrics', 'app'].map((server, i) => [server, { containerPort: numbers[i], name: areDeclared[i] && names[i] }]),
  );
  const refer = ({ server, isByName }) => (isByName && servers[server].name) || servers[server].containerPort;
  const deployment = foreignDeployment({
    args: program.flag ? [program.flag + numbers[0]] : [],
    ports: Object.values(servers).filter(({ name }) => name),
    livenessProbe: probe && {
      httpGet: { port: refer(probe), scheme: probe.server === 'app' ? undefined : program.scheme },
    },
  });
  const ports = servicePorts.map((one, i) => ({ name: `p${i}`, port: i + 1, targetPort: refer(one) }));
  const spec = { selector: { app: 'theirs' }, ports };
  return [deployment, { apiVersion: 'v1', kind: 'Service', metadata: { name: 'front' }, spec }];
}

/** The servers that the probe and each Service port lead to, going by what the program would bind. */
function destinations({ program, numbers }, deployment, service) {
  const [{ args, ports = [], livenessProbe }] = deployment.spec.template.spec.containers;
  const flag = program.flag && args.find((word) => word.startsWith(program.flag));
  const bound = { metrics: flag ? Number(flag.slice(program.flag.length)) : numbers[0], app: numbers[1] };
  const serversAt = (port) => {
    const number = ports.find(({ name }) => name === port)?.containerPort ?? port;
    return Object.keys(bound).filter((server) => bound[server] === number);
  };
  return [livenessProbe?.httpGet.port, ...service.spec.ports.map(({ targetPort }) => targetPort)].map(serversAt);
}

test('adoption leaves every probe and Service port leading to the same process, or refuses', () => {
  const outcomes = { kept: 0, moved: 0, refused: 0 };
  const property = fc.property(chartOfOthers, (given) => {
    // A user who names the app's own port for another server has asked for the clash.
    fc.pre(given.metrics.port !== given.numbers[1]);
    const isAppNamed = given.names[2] && given.names[0][1] === (given.metrics.portName ?? 'metrics');
    fc.pre(!isAppNamed || !given.program.flag);
    // Nothing can protect a server that the manifests never mention.
    fc.pre(given.names[2] || [given.probe, ...given.servicePorts].some((one) => one?.server === 'app'));
    const chart = newChart();
    const [workload] = manifestsOf(given).map((manifest) => add(chart, manifest));
    const metrics = { flags: given.program.flags, ...given.metrics };
    try {
      const { port } = MetricsTarget.adopt(chart, 'target', { workload, metrics }).metrics;
      chart.node.root.synthYaml();
      outcomes[port === given.numbers[0] ? 'kept' : 'moved']++;
    } catch (error) {
      expect(error.message).toMatch(/^chart\/target: [^\n]+; [^\n]+$/);
      outcomes.refused++;
      return;
    }
    const { one } = synth(chart);
    expect(one('Service').spec).toEqual(manifestsOf(given)[1].spec);
    expect(destinations(given, one('Deployment'), one('Service'))).toEqual(destinations(given, ...manifestsOf(given)));
  });
  fc.assert(property, { seed: SEED, numRuns: 1000 });
  expect(Math.min(outcomes.kept, outcomes.moved)).toBeGreaterThan(outcomes.refused);
});
