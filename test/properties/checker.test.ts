import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkManifests } from '../../src/check/check-manifests';
import { formatReport } from '../../src/check/report/text';
import type { Report } from '../../src/check/results/report';
import { CASES } from '../check/support/cases';
import {
  all,
  args,
  certificate,
  endpoint,
  env,
  kueue,
  meta,
  plain,
  podMonitor,
  policy,
  proxy,
  relabelings,
  set,
  spec,
  tokenSecret,
  verified,
  without,
  workloadKind,
} from '../check/support/changes';
import { type Change, check, errors, type Loose, setUp, verdicts } from '../check/support/setup';
import * as stacks from '../check/support/stacks';

const RUNS = { seed: 20_251_225, numRuns: 400 };
const oneOf = (changes: Record<string, Change>) => fc.constantFrom(...Object.entries(changes));
const changesOf = (named: [string, Change][]) => named.map(([, change]) => change);
const same: Change = () => {};

/** Working set-ups: one choice from each group. */
const working = fc.tuple(
  oneOf({ same, podMonitor, tokenSecret }),
  oneOf({ same, plain, proxy: proxy(), kueue: kueue(''), verified: all(certificate('serving'), verified) }),
  oneOf({ same, ...Object.fromEntries(['StatefulSet', 'DaemonSet', 'Pod'].map((kind) => [kind, workloadKind(kind)])) }),
  oneOf({
    same,
    policies: all(policy('shop/deny', {}), policy('shop/allow', { ingress: [{ ports: [{ port: 8443 }] }] })),
  }),
  oneOf({ same, relabelings: relabelings({ action: 'keep', sourceLabels: ['pod'], regex: 'cart.*' }) }),
);

const word = fc.stringMatching(/^z[a-z]{1,8}$/);
const port = fc.integer({ min: 1, max: 8000 });
const withValue = <T>(name: string, value: fc.Arbitrary<T>, change: (value: T) => Change) =>
  value.map((v): [string, Change] => [`${name} ${v}`, change(v)]);

/** Changes after which no set-up above can be scraped. */
const breaks = fc.oneof(
  oneOf({
    scheme: (s) => endpoint({ scheme: s.endpoint.scheme ? 'http' : 'https' })(s),
    automount: set('pod', { automountServiceAccountToken: false }),
    collector: without('prometheus'),
    discovery: without('discoveryBinding'),
    egress: policy('monitoring/deny', { policyTypes: ['Egress'] }),
    replicas: spec('prometheus', { replicas: 0 }),
  }),
  withValue('port', word, (name) => endpoint({ port: name })),
  withValue('path', word, (name) => endpoint({ path: `/${name}` })),
  withValue('field', word, (name) => endpoint({ [name]: 1 })),
  withValue('selector', word, (name) => spec('monitor', { selector: { matchLabels: { app: name } } })),
  withValue('namespace', word, (name) => spec('monitor', { namespaceSelector: { matchNames: [name] } })),
  withValue('class', word, (name) => spec('monitor', { scrapeClass: name })),
  withValue('keep', word, (name) => relabelings({ action: 'keep', sourceLabels: ['pod'], regex: name })),
  withValue('workload in', word, (name) => meta('workload', { namespace: name })),
  withValue('timeout', port, (seconds) => endpoint({ scrapeTimeout: `${30 + seconds}s` })),
  withValue('bind', port, (number) =>
    args(`--metrics-bind-address=:${number === 8080 ? 1 : number}`, '--metrics-secure'),
  ),
  withValue('container port', port, (number) => (s) => {
    for (const { ports } of s.pod.containers) for (const declared of ports) declared.containerPort = number;
  }),
);

test('one break never leaves a scrape up', () => {
  const property = fc.property(working, breaks, fc.boolean(), (choices, [, broken], complete) => {
    const changes = [...changesOf(choices), (s: Loose) => Object.assign(s.options, { complete })];
    expect(verdicts(check(...changes))).toEqual(['up']);
    const report = check(...changes, broken);
    expect(verdicts(report)).not.toContain('up');
    expect(errors(report).length > 0).toBe(verdicts(report).includes('down'));
  });
  fc.assert(property, RUNS);
});

const workingObjects = working.map((choices) => setUp(...changesOf(choices)).objects);
const recorded = (cases: typeof CASES) => fc.nat(cases.length - 1).map((i) => cases[i].objects);
const anyObjects = fc.oneof(recorded(CASES), workingObjects);

test('the order of objects changes no verdict, hop or rule', () => {
  const outline = ({ scrapes, findings }: Report) => [
    scrapes
      .map(({ monitor, endpoint: index, verdict, hops }) => JSON.stringify([monitor, index, verdict, hops]))
      .sort(),
    findings.map(({ rule, severity }) => `${severity} ${rule}`).sort(),
  ];
  const orders = anyObjects.chain((objects) =>
    fc.tuple(fc.constant(objects), fc.shuffledSubarray(objects, { minLength: objects.length })),
  );
  const property = fc.property(orders, fc.boolean(), ([objects, shuffled], complete) => {
    expect(outline(checkManifests(shuffled, { complete }))).toEqual(outline(checkManifests(objects, { complete })));
  });
  fc.assert(property, RUNS);
});

/** The errors that rest on something in the input being what a selector or port was meant for. */
const NEAR_MISSES = ['selector-mismatch', 'namespace-mismatch', 'service-without-pods', 'port-not-found'];

test('removing objects from a working input gives no error but a near miss', () => {
  const healthy = CASES.filter(({ expected }) => expected.every(({ verdict }) => verdict === 'up'));
  const parts = fc
    .oneof(recorded(healthy), workingObjects)
    .chain((objects) => fc.tuple(fc.constant(objects), fc.subarray(objects, { maxLength: 4 })));
  const property = fc.property(parts, ([objects, removed]) => {
    const rest = objects.filter((object) => !removed.includes(object));
    const present = rest.map(({ kind, metadata }: Loose) => `${kind}/${metadata.namespace}/${metadata.name}`);
    const unexplained = checkManifests(rest).findings.filter(
      ({ severity, rule, message }) =>
        severity === 'error' && !(NEAR_MISSES.includes(rule) && present.some((id) => message.includes(id))),
    );
    expect(unexplained).toEqual([]);
  });
  fc.assert(property, RUNS);
});

/** Every field below a value, as its holder and its key. */
function fieldsOf(value: Loose): [Loose, string][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key): [Loose, string][] => [[value, key], ...fieldsOf(value[key])]);
}

function expectSound(objects: unknown[], complete: boolean, collectors = []): void {
  const report = checkManifests(objects, { complete, collectors });
  const blamed = report.findings.flatMap(({ severity, scrapes }) => (severity === 'error' ? scrapes : []));
  expect(verdicts(report).map((verdict) => verdict === 'down')).toEqual(
    report.scrapes.map((_, i) => blamed.includes(i)),
  );
  expect(formatReport(report)).not.toMatch(/\[object |\bundefined\b/);
}

const dropping = [{ action: 'drop', sourceLabels: ['a'], regex: 'x_y' }];
const onOtherStacks = fc
  .constantFrom(
    all(
      stacks.onGoogle,
      endpoint({ timeout: '5s', metricRelabeling: dropping }),
      spec('monitor', { targetLabels: { fromPod: [{ from: 'a' }] } }),
    ),
    all(stacks.vmServiceScrape, stacks.vmAgent(), endpoint({ relabelConfigs: dropping, max_scrape_size: '1MB' })),
    all(stacks.vmAgent(), tokenSecret),
    all(stacks.otelObject({ prometheusCR: { denyNamespaces: ['a'], scrapeInterval: '1m' } }), tokenSecret),
    all(
      stacks.onChart,
      stacks.annotatedPods({ path: '/a', param_b: 'c' }),
      stacks.annotatedService({ scheme: 'http' }),
    ),
  )
  .map((change) => JSON.parse(JSON.stringify(setUp(change).objects)));

test.each([
  ['the operator', anyObjects, []],
  ['other stacks', onOtherStacks, [stacks.GOOGLE, stacks.CHART]],
])(
  'under %s, fields of any type give a report, in which the errors and the scrapes that are down agree',
  (_, inputs, collectors) => {
    const junk = fc.oneof(
      fc.constantFrom<unknown>(null, '', -1, 0, 1.5, 1e21, true, [], {}, [[]], [{}], 'constructor'),
      fc.jsonValue({ maxDepth: 2 }),
    );
    const edits = fc.array(fc.tuple(fc.noBias(fc.nat()), junk), { minLength: 1, maxLength: 3 });
    const property = fc.property(inputs, edits, fc.boolean(), (original, changes, complete) => {
      const objects = structuredClone(original);
      const fields = fieldsOf(objects);
      for (const [position, value] of changes) {
        const [holder, key] = fields[position % fields.length];
        holder[key] = structuredClone(value);
      }
      expectSound(objects, complete, collectors);
    });
    fc.assert(property, { ...RUNS, numRuns: 1000 });
  },
);

test('any command line gives such a report', () => {
  const name = fc.constantFrom(
    'metrics-bind-address',
    'metrics-addr',
    'metrics-port',
    'metrics-secure',
    'metrics-cert-path',
    'secure-listen-address',
    'upstream',
    'secure-port',
    'tls-cert-file',
    'config',
    'leader-elect',
  );
  const value = fc.string({
    unit: fc.constantFrom(
      ':',
      '8443',
      '0',
      '[',
      ']',
      '$(A)',
      '$A',
      '$',
      '"',
      ' ',
      '/',
      '..',
      'http://',
      '127.0.0.1',
      'false',
      '\0',
      '\uE000',
    ),
    maxLength: 4,
  });
  const flag = fc
    .tuple(fc.constantFrom('--', '-'), name, fc.constantFrom('=', ' ', ''), value)
    .map((parts) => parts.join(''));
  const property = fc.property(
    fc.array(fc.oneof(flag, flag, value), { maxLength: 6 }),
    value,
    fc.boolean(),
    (words, variable, inShell) => {
      const line = inShell ? args('sh', '-c', words.join(' ')) : args(...words);
      expectSound(setUp(line, env({ name: 'A', value: variable })).objects, true);
    },
  );
  fc.assert(property, { ...RUNS, numRuns: 1000 });
});
