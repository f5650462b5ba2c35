/** What every kind in the list must do. */

import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { FILE, generate } from '../../scripts/monitor-fields';
import { PRESETS } from '../../src/collectors/stacks/catalogue';
import { SCRAPE_KINDS } from '../../src/kinds/catalogue';
import { isListed, pathTo } from '../../src/prometheus/job';
import { lostSettings } from '../../src/prometheus/lost-settings';
import { valueAt } from '../../src/util/path';
import { conform } from '../../src/util/shape';

const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
const word = fc.constantFrom('a', 'web', 'metrics');
const secret = fc.record({ store: fc.constant('Secret'), name: word, key: word });
const stored = fc.record({ store: fc.constantFrom('Secret', 'ConfigMap'), name: word, key: word });
const file = fc.record({ file: fc.constant('/a/b') });
const rules = fc.array(fc.record({ action: fc.constant('keep'), regex: word }), { maxLength: 2 });

function endpointsOf({ via, namesFiles, choosesPortBy }) {
  const orFile = (source) => (namesFiles ? fc.oneof(source, file) : source);
  const number = fc.integer({ min: 1, max: 65535 });
  const ports = [
    fc.record(choosesPortBy !== 'declaration' ? { number } : { container: number }),
    ...(choosesPortBy === 'number' ? [] : [fc.record({ container: word })]),
    ...(via === 'pods' || choosesPortBy === 'number' ? [] : [fc.record({ service: word })]),
  ];
  const options = some({
    path: fc.constant('/m'),
    scheme: fc.constantFrom('http', 'https'),
    interval: fc.constant('1m'),
    timeout: fc.constant('5s'),
    honorLabels: fc.boolean(),
    skipsFinishedPods: fc.boolean(),
    targetRules: rules,
    seriesRules: rules,
    tls: some({ ca: orFile(stored), certificate: orFile(stored), key: orFile(secret), serverName: word }),
    credentials: fc.oneof(
      fc.record({ type: fc.constant('token'), source: orFile(secret) }),
      fc.record({ type: fc.constant('basic'), username: secret, password: secret }),
      fc.record({ type: fc.constant('oauth2'), tokenUrl: word, clientId: stored, secret }),
    ),
  });
  const endpoint = fc.tuple(fc.oneof(...ports), options).map(([port, given]) => ({ port, ...given }));
  return fc.array(endpoint, { minLength: 1, maxLength: 3 });
}

function jobsOf(kind) {
  const options = some({
    jobFromLabel: word,
    copiedPodLabels: fc.array(word),
    sampleLimit: fc.nat(),
    scrapeClass: word,
  });
  const where = some({ namespaces: fc.constantFrom('all', ['a', 'b']), isSelectedByApi: fc.boolean() });
  return fc.tuple(options, where, endpointsOf(kind)).map(([given, discovery, endpoints]) => ({
    ...given,
    discovery: { ...discovery, via: kind.via, selector: { matchLabels: { app: 'a' } } },
    endpoints,
  }));
}

const isSet = (value) => !!value && value.length !== 0;
const isOutsideSecret = (source) => !!source && source.store !== 'Secret';

const GOOGLE = {
  jobFromLabel: isSet,
  scrapeClass: isSet,
  namespaces: isSet,
  isSelectedByApi: isSet,
  honorLabels: isSet,
  targetRules: isSet,
  // One switch serves all the endpoints, and it is on by default.
  skipsFinishedPods: (value, job) => value !== (job.endpoints[0].skipsFinishedPods ?? true),
  // The name of a user or client cannot come from a Secret.
  credentials: ({ type }) => type !== 'token',
  'tls.ca': isOutsideSecret,
  'tls.certificate': isOutsideSecret,
};
const ANNOTATIONS = {
  ...Object.fromEntries(
    ['jobFromLabel', 'copiedPodLabels', 'sampleLimit', 'scrapeClass', 'namespaces', 'isSelectedByApi']
      .concat('timeout', 'targetRules', 'seriesRules', 'credentials')
      .concat('tls.ca', 'tls.certificate', 'tls.key', 'tls.serverName')
      .map((field) => [field, isSet]),
  ),
  honorLabels: (value) => !value,
  skipsFinishedPods: (value) => !value,
};

/** For each kind, the settings that its schema has no place for, and which of their values are therefore lost. */
const LOSSES = {
  VMServiceScrape: { isSelectedByApi: isSet, skipsFinishedPods: (value) => !value },
  VMPodScrape: { isSelectedByApi: isSet },
  PodMonitoring: GOOGLE,
  ClusterPodMonitoring: { ...GOOGLE, namespaces: (value) => value !== 'all' },
  'prometheus.io annotations on a Service': ANNOTATIONS,
  'prometheus.io annotations on pods': ANNOTATIONS,
};

/** The job without the settings that `LOSSES` lists for the kind, and which of those the constructs must throw on. */
function expectationFor(kind, job) {
  const losses = LOSSES[kind.id] ?? {};
  const lost = [];
  const held = (part, endpoint, prefix = '') => {
    const entries = Object.entries(part).filter(([name, value]) => {
      const field = prefix + name;
      if (losses[field]?.(value, job)) lost.push(`${field} ${endpoint}`);
      // A kind need not write a switch, a zero or an empty list that it has no place for, if that is the default.
      return !losses[field] || (typeof value === 'object' && isSet(value) && !losses[field](value, job));
    });
    return Object.fromEntries(entries);
  };
  const isAnnotations = kind.storedIn === 'target';
  const endpoints = job.endpoints.flatMap(({ tls, ...others }, i) => {
    if (isAnnotations && i > 0) {
      lost.push(`endpoints ${i}`);
      return [];
    }
    const heldTls = tls && held(tls, i, 'tls.');
    return { ...held(others, i), ...(tls && !isAnnotations && { tls: heldTls }) };
  });
  const { selector, ...discovery } = held(job.discovery);
  return { job: { ...held(job), discovery: isAnnotations ? discovery : { ...discovery, selector }, endpoints }, lost };
}

// The kinds that list their targets are held to the same in listing.test.ts.
describe.each(SCRAPE_KINDS.filter(({ via }) => !isListed(via)))('$id', (kind) => {
  const eachJob = (assert) =>
    fc.assert(
      fc.property(jobsOf(kind), (job) => {
        const manifest = kind.write(job);
        const { value: body, defects } = conform(manifest, kind.shape, true);
        const read = kind.read({ namespace: 'ns', name: 'n', body });
        assert({ ...expectationFor(kind, job), asked: job, manifest, defects, read });
      }),
      { seed: 1, numRuns: 150 },
    );

  test('writes what its schema takes, and reads back every setting that it has a place for', () => {
    eachJob(({ job, defects, read }) => {
      expect(defects).toEqual([]);
      expect(read).toMatchObject([job]);
    });
  });

  test('is seen to lose exactly the settings that it has no place for', () => {
    expect(!!kind.waysOut).toBe(kind.id in LOSSES);
    eachJob(({ asked, lost, read: [read] }) => {
      const found = lostSettings(asked, read).map(({ field, endpoint }) => `${field} ${endpoint}`);
      expect(found.sort()).toEqual(lost.sort());
    });
  });

  // These two kinds imply some settings, which then stand nowhere.
  if (kind.storedIn === 'target' || kind.isClusterScoped) return;
  test('knows where each setting of a job stands', () => {
    eachJob(({ job, manifest, read: [read] }) => {
      // Some kinds imply a switch, or hold one for all their endpoints.
      const isImplied = (part, field) => kind.waysOut && typeof (part[field] ?? part.discovery?.[field]) === 'boolean';
      const isThere = (part, field) => isImplied(part, field) || valueAt(manifest, pathTo(part, field)) !== undefined;
      const {
        discovery: { via, ...discovery },
        ...settings
      } = job;
      expect(Object.keys({ ...settings, ...discovery }).filter((field) => !isThere(read, field))).toEqual([]);
      for (const [i, endpoint] of job.endpoints.entries()) {
        const fields = [...Object.keys(endpoint), ...Object.keys(endpoint.tls ?? {}).map((field) => `tls.${field}`)];
        expect(fields.filter((field) => !isThere(read.endpoints[i], field))).toEqual([]);
      }
    });
  });
});

test('ids are distinct, and presets read only kinds that exist', () => {
  const ids = SCRAPE_KINDS.map(({ id }) => id);
  expect(new Set(ids).size).toBe(ids.length);
  for (const preset of PRESETS) expect(ids).toEqual(expect.arrayContaining(Object.keys(preset.build({}).reads)));
});

test("the monitors' field lists are those of the installed models", async () => {
  const committed = readFileSync(new URL(`../../${FILE}`, import.meta.url), 'utf8').replaceAll('\r\n', '\n');
  expect(committed, 'run "npx tsx scripts/monitor-fields.ts"').toBe(await generate());
});
