import { Scrape, ScrapeAlerts, ScrapeVia } from 'cdk8s-scrape';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { add, foreignDeployment, KPS, newChart, synth } from '../constructs/support';

const maybe = (...values) => fc.option(fc.constantFrom(...values), { nil: undefined, freq: 2 });
const NAMES = ['http', 'metrics', 'metrics-81', 'admin'];
const NUMBERS = [80, 81, 82, 83];

const port = fc.record({
  name: maybe(...NAMES),
  containerPort: fc.constantFrom(...NUMBERS),
  protocol: maybe('TCP', 'TCP', 'UDP'),
});
const container = fc.record({
  role: fc.constantFrom('plain', 'sidecar', 'init'),
  ports: fc.uniqueArray(port, { maxLength: 2, selector: ({ name, containerPort }) => name ?? containerPort }),
});
const endpoint = fc.oneof(
  fc.record({ path: maybe('/a', '/b') }),
  fc.record({ port: fc.constantFrom(...NUMBERS), path: maybe('/a') }),
  fc.record({ portName: fc.constantFrom(...NAMES) }),
);

function podOf(all) {
  const named = all.map(({ role, ports }, i) => ({ name: `c${i}`, image: 'a', ports, role: i ? role : 'plain' }));
  const those = (isInit) =>
    named
      .filter(({ role }) => (role !== 'plain') === isInit)
      .map(({ role, ...rest }) => ({ ...rest, ...(role === 'sidecar' && { restartPolicy: 'Always' }) }));
  return { containers: those(false), initContainers: those(true) };
}

const runningPortsOf = ({ containers, initContainers }) =>
  [...containers, ...initContainers.filter(({ restartPolicy }) => restartPolicy)].flatMap(({ ports }) => ports);

/** The number that an endpoint asks for, where it asks for one port of the running containers. */
function numberOf({ port, portName }, pod) {
  const isMeant = ({ name, protocol }) => portName && name === portName && protocol !== 'UDP';
  return port ?? runningPortsOf(pod).find(isMeant)?.containerPort;
}

test('any ports and endpoints either throw with a fix, or are scraped where asked, and the workload stays', () => {
  let scraped = 0;
  const pods = fc.array(container, { minLength: 1, maxLength: 3 }).map(podOf);
  const endpoints = fc.array(endpoint, { minLength: 1, maxLength: 3 });
  const property = fc.property(pods, endpoints, fc.constantFrom(...Object.values(ScrapeVia)), (pod, asked, via) => {
    const chart = newChart();
    const workload = add(chart, foreignDeployment({}, structuredClone(pod)));
    const before = JSON.stringify(workload.toJson());
    try {
      const scrape = new Scrape(chart, 'scrape', { workload, collectors: [KPS], via, ...asked[0] });
      for (const options of asked.slice(1)) scrape.addEndpoint(options);
      new ScrapeAlerts(chart, 'alerts', { monitor: scrape.monitor });
    } catch (error) {
      expect(error.message).toMatch(/^chart\/scrape\/\S+: .*; (set|declare) /);
      return;
    }
    const { one, report } = synth(chart);
    expect(JSON.stringify(one('Deployment'))).toBe(before);
    // A port that nobody named, and that nothing shows to be for HTTP, is only a guess.
    const isGuessed = ({ unknowns }) =>
      !asked[0].port && !asked[0].portName && /constructs guessed/.test(unknowns[0]?.reason);
    // So is an undeclared port, where the port that is named for metrics goes unscraped.
    const declared = runningPortsOf(pod).filter(({ protocol }) => protocol !== 'UDP');
    const scrapedPorts = report.scrapes.map(({ targets }) => targets[0].port);
    const mayBeMistyped = ({ targets: [{ port }] }) =>
      !declared.some(({ containerPort }) => containerPort === port) &&
      declared.some(({ name, containerPort }) => name?.includes('metrics') && !scrapedPorts.includes(containerPort));
    const isDoubted = ({ unknowns }) =>
      unknowns.length > 0 &&
      unknowns.every(({ reason }) => /never mentions|^init container \w+ also becomes a target/.test(reason));
    const isExplained = (one) => one.verdict === 'up' || isGuessed(one) || (mayBeMistyped(one) && isDoubted(one));
    expect(report.scrapes.map(isExplained)).toEqual(asked.map(() => true));
    for (const [i, options] of asked.entries()) {
      expect(report.scrapes[i].targets).toMatchObject([{ port: numberOf(options, pod) ?? expect.any(Number) }]);
    }
    const [, absent] = one('PrometheusRule').spec.groups[0].rules;
    expect(absent.expr.split(' or ')).toHaveLength(asked.length);
    scraped++;
  });
  fc.assert(property, { seed: 1, numRuns: 1500 });
  expect(scraped).toBeGreaterThan(300);
});
