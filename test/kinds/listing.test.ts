/** How the kinds that list their targets are written and read. */

import { describe, expect, test } from 'vitest';
import { profileOf } from '../../src/collectors/stacks/catalogue';
import { kindsReadBy, SCRAPE_KINDS } from '../../src/kinds/catalogue';
import { isListed, pathTo } from '../../src/prometheus/job';
import { lostSettings } from '../../src/prometheus/lost-settings';
import { valueAt } from '../../src/util/path';
import { conform } from '../../src/util/shape';

const kindOf = (id) => SCRAPE_KINDS.find((one) => one.id === id);
const settingsOf = (preset) => preset && profileOf({ preset, namespace: 'obs', release: 'a' }).settings;
const secret = (key) => ({ store: 'Secret', name: 'login', key });
const group = { targets: ['a:1', 'b:2'], labels: { site: 'home' } };

function jobFor({ via }, endpoint = {}, job = {}) {
  const ofProbe = via === 'probes' && { prober: 'blackbox:9115', module: 'icmp' };
  return { discovery: { via }, endpoints: [{ targetGroups: [group], ...ofProbe, ...endpoint }], ...job };
}

function readBack(kind, job) {
  const manifest = kind.write(job);
  const { value: body, defects } = conform(manifest, kind.shape, true);
  expect(defects).toEqual([]);
  const [read] = kind.read({ namespace: 'ns', name: 'n', body });
  return { manifest, read, lost: lostSettings(job, read).map(({ field }) => field) };
}

const SETTINGS = {
  path: '/m',
  scheme: 'https',
  interval: '1m',
  timeout: '5s',
  params: { a: ['1', '2'] },
  proxyUrl: 'http://proxy:3128',
  credentials: { type: 'basic', username: secret('user'), password: secret('password') },
  tls: { ca: secret('ca'), serverName: 'nas' },
  targetRules: [{ action: 'keep', sourceLabels: ['site'], regex: 'home' }],
  seriesRules: [{ action: 'labeldrop', regex: 'id' }],
};

describe.each(SCRAPE_KINDS.filter(({ via }) => isListed(via)))('$id', (kind) => {
  test('reads back what it writes, and knows where each setting stands', () => {
    const job = jobFor(kind, SETTINGS, { sampleLimit: 5, scrapeClass: 'a' });
    const { manifest, read, lost } = readBack(kind, job);
    expect([read, lost]).toMatchObject([job, []]);
    const [endpoint] = read.endpoints;
    const fields = [...Object.keys(job.endpoints[0]), 'tls.ca'];
    expect(fields.filter((field) => valueAt(manifest, pathTo(endpoint, field)) === undefined)).toEqual([]);
    expect(valueAt(manifest, [...endpoint.at, ...endpoint.pathOfTarget(0, 1)])).toBe('b:2');
    expect(endpoint.references.map(({ path }) => valueAt(manifest, [...endpoint.at, ...path]))).not.toContain(
      undefined,
    );
  });

  test('writes no empty list, which a CRD may refuse', () => {
    expect(readBack(kind, jobFor(kind, { targetRules: [], seriesRules: [], params: {} })).lost).toEqual([]);
  });

  const [one] = jobFor(kind).endpoints;
  const isOperators = kind.group === 'monitoring.coreos.com';
  test.each([
    ['jobName', {}, { jobName: 'nas' }, kind.id === 'VMScrapeConfig'],
    ['endpoints', {}, { endpoints: [one, one] }, kind.id !== 'VMStaticScrape'],
    ['targetGroups', { targetGroups: [group, { targets: ['c:3'] }] }, {}, !kind.id.endsWith('ScrapeConfig')],
    ['prober', { prober: 'other:1' }, {}, kind.via !== 'probes'],
    ['module', { module: 'dns' }, {}, kind.via !== 'probes'],
    ['credentials', { credentials: { type: 'token', source: { file: '/token' } } }, {}, isOperators],
    ['tls.ca', { tls: { ca: { file: '/ca' } } }, {}, isOperators],
    ['honorLabels', { honorLabels: true }, {}, kind.id === 'Probe'],
    ['targetLimit', {}, { targetLimit: 5 }, !isOperators],
  ])('is seen to lose %s only if it has no place for it', (field, endpoint, job, isLost) => {
    expect(kind.waysOut).toBeDefined();
    expect(readBack(kind, jobFor(kind, endpoint, job)).lost).toEqual(isLost ? [field] : []);
  });
});

function read(id, spec) {
  const kind = kindOf(id);
  return kind.read({ namespace: 'ns', name: 'n', body: conform({ spec }, kind.shape).value })[0];
}

const selector = { matchLabels: { app: 'a' } };

test.each([
  ['Probe', { ingress: { selector, namespaceSelector: { any: true } } }, { selector, namespaces: 'all' }],
  ['Probe', { ingress: {} }, { selector: {} }],
  ['VMProbe', { ingress: { selector } }, { selector }],
  ['VMProbe', { kubernetes: [{ role: 'pod' }, { role: 'ingress', selector }] }, { selector }],
])('a %s with the targets %j selects Ingresses', (id, targets, discovery) => {
  const job = read(id, { targets });
  expect(job.discovery).toEqual({ via: 'probes', ...discovery });
  expect(job.endpoints).toMatchObject([{ path: '/probe', targetGroups: undefined }]);
  expect(readBack(kindOf(id), { ...job, endpoints: [{ prober: 'a' }] }).read.discovery).toEqual(job.discovery);
});

test.each(['static', 'staticConfig'])("a VMProbe's targets.%s is read", (field) => {
  const [endpoint] = read('VMProbe', { targets: { [field]: group } }).endpoints;
  expect([endpoint.targetGroups, endpoint.pathOfTarget(0, 1)]).toEqual([[group], ['targets', field, 'targets', 1]]);
});

describe("a target's labels before the object's own rules", () => {
  const labelsOf = (id, spec, preset?, target = {}) => {
    const job = read(id, spec);
    return Object.fromEntries(
      kindOf(id).targetLabels(job, job.endpoints[0], { address: 't', ...target }, settingsOf(preset)),
    );
  };
  const probe = { prober: { url: 'blackbox:9115' } };

  test('the operator has called the prober by then', () => {
    expect(labelsOf('Probe', probe)).toEqual({
      __address__: 'blackbox:9115',
      __param_target: 't',
      __tmp_prometheus_job_name: 'probe/ns/n',
      instance: 't',
      job: 'probe/ns/n',
      namespace: 'ns',
    });
    expect(labelsOf('Probe', probe, undefined, { labels: { namespace: 'other' } }).namespace).toBe('other');
  });

  test.each([
    ['Probe', probe],
    ['VMProbe', { vmProberSpec: probe.prober }],
  ])('VictoriaMetrics calls the prober of a %s afterwards, and adds no namespace', (id, spec) => {
    const { __address__, __param_target, instance, namespace } = labelsOf(id, spec, 'victoria-metrics');
    expect([__address__, __param_target, instance, namespace]).toEqual(['t', 't', undefined, undefined]);
    const job = read(id, spec);
    expect(kindOf(id).lastRules(job, job.endpoints[0], settingsOf('victoria-metrics'))).toEqual([
      { sourceLabels: ['__param_target'], targetLabel: 'instance' },
      { targetLabel: '__address__', replacement: 'blackbox:9115' },
    ]);
  });

  test.each([
    [{}, undefined, {}, 'scrapeConfig/ns/n'],
    [{}, undefined, { labels: { job: 'group' } }, 'group'],
    [{ jobName: 'nas' }, undefined, { labels: { job: 'group' } }, 'nas'],
    [{ jobName: 'nas' }, 'victoria-metrics', {}, 'scrapeConfig/ns/n'],
    [{ jobName: 'nas' }, 'alloy', { group: 1 }, 'scrapeConfig/ns/n/static/1'],
  ])('a ScrapeConfig with %j under %s gives %j the job %s', (spec, preset, target, job) => {
    expect(labelsOf('ScrapeConfig', { ...spec, staticConfigs: [group, group] }, preset, target).job).toBe(job);
  });
});

test.each([
  [{ preset: 'kube-prometheus' }, ['Probe'], ['ScrapeConfig']],
  [{ preset: 'openshift-platform' }, ['Probe'], []],
  [{ preset: 'openshift-user-workload' }, ['Probe'], []],
  [
    { preset: 'victoria-metrics', release: 'a', namespace: 'a' },
    ['VMProbe', 'Probe'],
    ['VMStaticScrape', 'VMScrapeConfig', 'ScrapeConfig'],
  ],
  [{ preset: 'google-managed' }, [], []],
  [{ preset: 'azure-managed' }, [], []],
  [{ preset: 'prometheus-chart', release: 'a', namespace: 'a' }, [], []],
])('%j reads %j and %j', (descriptor, ...expected) => {
  const read = ['probes', 'addresses'].map((via) => kindsReadBy(profileOf(descriptor), via).map(({ id }) => id));
  expect(read).toEqual(expected);
});
