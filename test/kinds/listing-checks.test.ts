/** Which collectors select and accept the kinds that list their targets. */

import { describe, expect, test } from 'vitest';
import { Collector } from '../../src/collectors/stacks/collector';
import { ANNOTATIONS } from '../../src/kube/own-keys';
import { add, all, collectors, operatorOf, spec, without } from '../check/support/changes';
import { selectingLists as reading } from '../check/support/listed';
import { check, errors, warnings } from '../check/support/setup';
import { GOOGLE, OTEL, otelObject, VICTORIA, vmAgent } from '../check/support/stacks';

const VM_API = 'operator.victoriametrics.com/v1beta1';
const ALLOY = Collector.alloy({ namespace: 'monitoring' });
const staticConfig = { static: ['https://example.com'] };
const staticConfigs = [{ targets: ['nas.example.com:9100'] }];
const url = 'blackbox.example.com:9115';

const object =
  (kind, apiVersion, usual) =>
  (given = {}, more = {}) =>
    add(`${kind}/shop/listed`, { apiVersion, spec: { ...usual, ...given }, ...more });
const probe = object('Probe', 'monitoring.coreos.com/v1', { prober: { url }, targets: { staticConfig } });
const scrapeConfig = object('ScrapeConfig', 'monitoring.coreos.com/v1alpha1', { staticConfigs });
const vmProbe = object('VMProbe', VM_API, { vmProberSpec: { url }, targets: { static: { targets: ['a'] } } });
const vmStaticScrape = object('VMStaticScrape', VM_API, { targetEndpoints: staticConfigs });
const vmScrapeConfig = object('VMScrapeConfig', VM_API, { staticConfigs });

const selectors = (prefix) => ({ [`${prefix}Selector`]: {}, [`${prefix}NamespaceSelector`]: {} });
const only = (collector) => all(without('prometheus', 'monitor'), collectors(collector));
const onVictoria = only(VICTORIA);
const version2 = spec('prometheus', { version: 'v2.55.0' });

const listedIn = ({ scrapes }) => scrapes.find(({ monitor }) => monitor.endsWith('/listed'));
const monitorIn = ({ scrapes }) => scrapes.find(({ monitor }) => monitor.endsWith('/watcher'));
const labelled = (labels) => probe({ targets: { staticConfig: { ...staticConfig, labels } } });
const withRule = (rule) => ({ targets: { staticConfig: { ...staticConfig, relabelingConfigs: [rule] } } });
const key = { name: 'login', key: 'a' };
const login = add('Secret/shop/login', { stringData: { a: 'b' } });
const twoLogins = { basicAuth: { username: key, password: key }, authorization: { credentials: key } };

describe('accept', () => {
  test.each([
    ['a Probe', probe()],
    ['a prober with no port', probe({ prober: { url: 'blackbox.example.com.' } })],
    ['a regex in a selector', probe({ targets: { ingress: { selector: { matchLabels: { app: 'a|b' } } } } })],
    ['an authorization with no credentials', probe({ authorization: { type: 'Bearer' } })],
    ['a label name of Prometheus 3', labelled({ 'a.b': 'c' })],
    [
      'an IPv6 prober under operator 0.89',
      all(probe({ prober: { url: '[2001:db8::1]:9115' } }), operatorOf('v0.89.0')),
    ],
    ['a ScrapeConfig', scrapeConfig()],
    ['a ScrapeConfig that escapes no names', scrapeConfig({ nameEscapingScheme: 'AllowUTF8' })],
    ['a VMProbe', all(vmProbe(), onVictoria)],
    ['a VMStaticScrape', all(vmStaticScrape(), onVictoria)],
    ['a VMScrapeConfig', all(vmScrapeConfig(), onVictoria)],
  ])('takes %s', (_, change) => {
    expect(listedIn(check(reading, change))).toMatchObject({ endpoint: 0, hops: { accept: 'pass', select: 'pass' } });
  });

  test.each([
    [
      'invalid-endpoint',
      'neither staticConfig nor ingress, so the operator drops the whole Probe',
      probe({ targets: {} }),
    ],
    ['invalid-endpoint', 'prober.url is not a host', probe({ prober: undefined })],
    ['invalid-endpoint', 'prober.url is not a host', probe({ prober: { url: `${url}/probe` } })],
    ['invalid-endpoint', 'prober.url is not a host', probe({ prober: { url: 'blackbox:http' } })],
    ['invalid-endpoint', 'prober.noProxy is set without', probe({ prober: { url, noProxy: 'a' } })],
    [
      'invalid-endpoint',
      '"a.b" is not a valid label name',
      all(version2, operatorOf('v0.92.0'), labelled({ 'a.b': 'c' })),
    ],
    [
      'invalid-endpoint',
      '"a.b" is not',
      all(version2, scrapeConfig({ staticConfigs: [{ targets: ['a'], labels: { 'a.b': 'c' } }] })),
    ],
    ['invalid-endpoint', 'set together', all(operatorOf('v0.91.0'), login, scrapeConfig(twoLogins))],
    ['invalid-relabeling', 'targets.staticConfig.relabelingConfigs[0]', probe(withRule({ action: 'replace' }))],
    ['invalid-monitor', 'params lists a name twice', probe({ params: [{ name: 'a' }, { name: 'a' }] })],
    [
      'invalid-monitor',
      'relabelings must not be empty, so the API server refuses the ScrapeConfig',
      scrapeConfig({ relabelings: [] }),
    ],
    ['invalid-monitor', 'lists a value twice', scrapeConfig({ staticConfigs: [{ targets: ['a', 'a'] }] })],
    ['unknown-field', 'interval is not a field of a ScrapeConfig', scrapeConfig({ interval: '1m' })],
    [
      'timeout-exceeds-interval',
      'drops the whole ScrapeConfig',
      scrapeConfig({ scrapeInterval: '5s', scrapeTimeout: '6s' }),
    ],
    ['reference-missing', 'bearerTokenSecret names', probe({ bearerTokenSecret: key })],
    ['unknown-scrape-class', 'drops the whole Probe', probe({ scrapeClass: 'a' })],
    ['endpoint-skipped', 'staticConfigs lists no target', scrapeConfig({ staticConfigs: undefined })],
    ['endpoint-skipped', 'targets.staticConfig lists no target', probe({ targets: { staticConfig: {} } })],
  ])('%s: %s, and the other scrapes go on (%#)', (rule, text, change) => {
    const report = check(reading, change);
    expect(report.findings).toMatchObject([{ rule, severity: 'error', message: expect.stringContaining(text) }]);
    expect([listedIn(report).hops.accept, monitorIn(report).verdict]).toEqual(['fail', 'up']);
  });

  test.each([
    ['a bad label name in a Probe', all(version2, labelled({ 'a.b': 'c' }))],
    ['two logins in a Probe, under any operator', all(operatorOf('v0.93.0'), login, probe(twoLogins))],
    ['two logins in a ScrapeConfig', all(login, scrapeConfig(twoLogins))],
    ['a wildcard in a selector', probe({ targets: { ingress: { selector: { matchLabels: { app: '*' } } } } })],
    [
      'schemes for names that conflict',
      scrapeConfig({ nameEscapingScheme: 'AllowUTF8', nameValidationScheme: 'Legacy' }),
    ],
  ])('%s stops a Prometheus that selects it', (_, change) => {
    const report = check(reading, change);
    expect([errors(report), monitorIn(report).verdict]).toEqual([['config-refused'], 'down']);
    expect(monitorIn(check(change)).verdict).toBe('up');
  });

  test('a URL among the targets of a ScrapeConfig stops no other scrape', () => {
    const report = check(reading, scrapeConfig({ staticConfigs: [{ targets: ['http://nas.example.com/metrics'] }] }));
    expect(monitorIn(report).verdict).toBe('up');
  });

  test("a prober's URL is cut to its host and port, unless that would change the request", () => {
    const findingFor = (given) => check(reading, probe({ prober: { url: given } })).findings[0];
    expect(findingFor(`http://${url}`).patches).toMatchObject([
      { operations: [{ path: '/spec/prober/url', value: url }] },
    ]);
    expect(findingFor(`https://${url}`).patches).toEqual([]);
    expect(JSON.stringify(findingFor(`http://me:hunter2@${url}`))).not.toContain('hunter2');
  });

  test.each([
    ['an IPv6 prober', probe({ prober: { url: '[2001:db8::1]:9115' } }), 'before 0.89'],
    ['a field that is newer than the operator', probe({ followRedirects: false }), 'CRDs of 0.88'],
    [
      'rules of other targets in a VMProbe',
      all(onVictoria, vmProbe({ targets: { static: { targets: ['a'] }, ingress: {} } })),
      'apply to every target',
    ],
    [
      'OAuth2 in a converted ScrapeConfig',
      all(
        onVictoria,
        login,
        scrapeConfig({ oauth2: { clientId: { secret: key }, clientSecret: key, tokenUrl: 'https://a' } }),
      ),
      'may lose its client',
    ],
  ])('doubts %s', (_, change, text) => {
    const { unknowns } = listedIn(check(reading, change));
    expect(unknowns).toContainEqual(expect.objectContaining({ hop: 'accept', reason: expect.stringContaining(text) }));
  });

  test('a VMProbe with both forms of its list is dropped', () => {
    const targets = { static: { targets: ['a'] }, staticConfig: { targets: ['b'] } };
    expect(errors(check(onVictoria, vmProbe({ targets })))).toEqual(['invalid-endpoint']);
  });

  const misread = (...changes) =>
    check(reading, ...changes).findings.flatMap(({ rule, message }) => (rule === 'setting-misread' ? message : []));
  const params = [{ name: 'a', values: ['b'] }];

  test.each([
    ['ignores targets.ingress', probe({ targets: { staticConfig, ingress: {} } })],
    ['without its params', all(onVictoria, probe({ params }))],
    ['without its jobName', all(onVictoria, scrapeConfig({ jobName: 'nas' }))],
    ['overwrites the instance', all(onVictoria, probe(withRule({ targetLabel: 'instance', replacement: 'a' })))],
    ['ignores the path of a VMProbe', all(onVictoria, vmProbe({ path: '/snmp' }))],
    ['Alloy ignores params', all(only(ALLOY), probe({ params }))],
    ['Alloy ignores jobName', all(only(ALLOY), scrapeConfig({ jobName: 'nas' }))],
  ])('warns: %s', (text, change) => {
    expect(misread(change)).toEqual([expect.stringContaining(text)]);
  });

  test.each([
    ["a Probe's jobName", probe({ jobName: 'sites' })],
    [
      'a jobName that a rule repeats',
      scrapeConfig({ jobName: 'nas', relabelings: [{ targetLabel: 'job', replacement: 'nas' }] }),
    ],
    ['a rule that copies the target', probe(withRule({ sourceLabels: ['__param_target'], targetLabel: 'instance' }))],
  ])('does not warn of %s', (_, change) => {
    expect([misread(onVictoria, change), misread(only(ALLOY), change)]).toEqual([[], []]);
  });
});

describe('select', () => {
  const otel = (prometheusCR) => all(without('monitor'), otelObject({ prometheusCR }));
  const release = { labels: { release: 'rancher-monitoring' } };

  test.each([
    ['has no probeSelector, so it selects no Probe', probe()],
    [
      'has no scrapeConfigNamespaceSelector, so it selects ScrapeConfigs in',
      all(scrapeConfig(), spec('prometheus', { scrapeConfigSelector: {} })),
    ],
    ['selects Probes with release=rancher-monitoring', all(probe(), only(Collector.rancher()))],
    ['reads no ScrapeConfig', all(scrapeConfig(), only(Collector.openShiftUserWorkload()))],
    ['reads no Probe', all(probe(), only(GOOGLE))],
    ['reads a Probe of monitoring.coreos.com, and not a VMProbe', all(reading, vmProbe())],
    [
      'reads no VMProbe',
      all(vmProbe(), without('monitor'), vmAgent({ selectAllByDefault: true, daemonSetMode: true })),
    ],
    ['staticScrapeSelector', all(vmStaticScrape(), without('monitor'), vmAgent(selectors('scrapeConfig')))],
    ['has no targetAllocator.prometheusCR.probeSelector', all(probe(), otel({}))],
  ])('fails where the collector %s', (text, change) => {
    const found = check(change).findings.filter(({ severity }) => severity === 'error');
    expect(found).toMatchObject([{ rule: 'monitor-not-selected', message: expect.stringContaining(text) }]);
  });

  test.each([
    ["Rancher's, with its label", all(probe({}, release), only(Collector.rancher()))],
    ["OpenShift's", all(probe(), only(Collector.openShiftUserWorkload()))],
    ['a VMAgent, by the selector of the converted kind', all(scrapeConfig(), vmAgent(selectors('scrapeConfig')))],
    [
      'a VMAgent with rules for another kind',
      all(vmProbe(), vmAgent({ selectAllByDefault: true, podScrapeRelabelTemplate: [{}] })),
    ],
    ['an OpenTelemetryCollector', all(probe(), otel({ probeSelector: {} }))],
  ])('passes for %s', (_, change) => {
    expect(listedIn(check(change)).hops.select).toBe('pass');
  });

  test.each([
    ['prometheus.operator.probes', all(probe(), only(ALLOY))],
    ['--stability.level=experimental', all(scrapeConfig(), only(ALLOY))],
    ['prometheusCR.scrapeConfigSelector', all(scrapeConfig(), only(OTEL))],
    [
      'probeScrapeRelabelTemplate',
      all(vmProbe(), vmAgent({ selectAllByDefault: true, probeScrapeRelabelTemplate: [{}] })),
    ],
  ])('is unknown for %s', (text, change) => {
    const { unknowns } = listedIn(check(change));
    expect(unknowns).toContainEqual(expect.objectContaining({ hop: 'select', reason: expect.stringContaining(text) }));
  });

  test("warns of a custom collector with the account of Google's", () => {
    const custom = Collector.custom({ namespace: 'gmp-system', serviceAccountName: 'collector' });
    expect(warnings(check(probe(), only(custom)))).toContain('monitor-not-selected');
  });
});

describe('discovery', () => {
  const ofRole = (role, more?) => scrapeConfig({ staticConfigs: undefined, kubernetesSDConfigs: [{ role }] }, more);

  test.each([
    ['kubernetesSDConfigs', ofRole('Pod'), false],
    ['httpSDConfigs', scrapeConfig({ httpSDConfigs: [{ url: 'http://a' }] }), true],
    ['consulSDConfigs', vmScrapeConfig({ staticConfigs: [], consulSDConfigs: [{ server: 'a' }] }), false],
    ['targets.kubernetes[0] with role "service"', vmProbe({ targets: { kubernetes: [{ role: 'service' }] } }), false],
  ])('%s is listed as not followed', (name, change, hasScrape) => {
    const report = check(reading, change);
    expect(report.notFollowed).toMatchObject([{ reason: expect.stringContaining(`the targets of ${name} are not`) }]);
    expect([!!listedIn(report), report.findings]).toEqual([hasScrape, []]);
  });

  test('an empty list of it is none', () => {
    expect(check(reading, scrapeConfig({ dnsSDConfigs: [] })).notFollowed).toEqual([]);
  });

  test('it can be accepted', () => {
    const accepted = ofRole('Pod', { annotations: { [ANNOTATIONS.acceptUnknown]: 'it has an alert' } });
    expect(check(accepted).notFollowed).toMatchObject([{ accepted: 'it has an alert' }]);
  });

  test('it does not hide that the API server refuses the object', () => {
    expect(errors(check(reading, scrapeConfig({ staticConfigs: [], dnsSDConfigs: [{}], path: '/a' })))).toEqual([
      'unknown-field',
    ]);
  });

  test.each([
    ['Pod', false],
    ['EndpointSlice', false],
    ['Node', true],
  ])('with the role %s, a workload that no monitor reaches gets a warning: %s', (role, isWarned) => {
    expect(warnings(check(without('monitor'), ofRole(role))).includes('unscraped-workload')).toBe(isWarned);
  });
});
