/** Settings that pass the operator's checks, under the versions and in the allocators that let them through. */
import { expect, test } from 'vitest';
import { Collector } from '../../../src/collectors/stacks/collector';
import { TOKEN_FILE } from '../../../src/kube/well-known';
import { add, all, collectors, endpoint, operatorOf, partial, plain, set } from '../support/changes';
import { check, errors, verdicts, warnings } from '../support/setup';
import { OTEL, otelObject, VICTORIA, vmServiceScrape } from '../support/stacks';
import { testRule } from '../support/test-rule';

const key = (key: string) => ({ name: 'login', key });
const basicAuth = { username: key('user'), password: key('pass') };
const authorization = { credentials: key('pass') };
const oauth2 = { clientId: { secret: key('user') }, clientSecret: key('pass'), tokenUrl: 'https://idp/token' };
const login = (namespace: string) =>
  add(`Secret/${namespace}/login`, { stringData: { user: 'u', pass: 'p', empty: '' } });

/** Someone else's monitor, beside the working one. */
const other = (fields, kind = 'ServiceMonitor', more = {}) => {
  const list = kind === 'ServiceMonitor' ? 'endpoints' : 'podMetricsEndpoints';
  const spec = { selector: { matchLabels: { a: 'b' } }, [list]: [{ port: 'none', ...fields }] };
  return all(plain, login('far'), add(`${kind}/far/other`, { spec, ...more }));
};
const ownVerdict = (...changes) =>
  check(...changes).scrapes.find(({ monitor }) => monitor.endsWith('/shop/watcher'))?.verdict;
const twoLogins = other({ basicAuth, authorization });
const badProxy = other({ oauth2: { ...oauth2, noProxy: 'localhost' } }, 'PodMonitor');
const emptyId = other({ oauth2: { ...oauth2, clientId: { secret: key('empty') } } });

test.each([
  ['a login beside a token', [twoLogins]],
  ['a login beside bearerTokenSecret', [other({ basicAuth, bearerTokenSecret: key('pass') })]],
  ['OAuth2 beside a token', [other({ oauth2, authorization })]],
  ['a login beside an authorization with a type alone', [other({ basicAuth, authorization: { type: 'Bearer' } })]],
  ['the type Basic with no credentials', [other({ authorization: { type: 'Basic' } })]],
  ['an operator that is seen to be old', [twoLogins, operatorOf('v0.87.1')]],
  ['a PodMonitor under 0.85', [other({ basicAuth, authorization }, 'PodMonitor'), operatorOf('v0.85.0')]],
  ["a conflict in OAuth2's proxy", [badProxy, operatorOf('v0.91.0')]],
  ['an empty client id', [emptyId]],
])('%s stops every scrape', (_, changes) => {
  expect(ownVerdict(...changes)).toBe('down');
  expect(errors(check(...changes))).toEqual(['config-refused']);
});

test.each([
  ['an operator that drops the monitor', [twoLogins, operatorOf('v0.88.0')]],
  ['a PodMonitor', [other({ basicAuth, authorization }, 'PodMonitor')]],
  ['a login that the operator cannot read', [other({ basicAuth: { username: key('user') }, authorization })]],
  ['an empty authorization beside a login', [other({ basicAuth, authorization: {} })]],
  ['an empty authorization beside a token file', [other({ bearerTokenFile: TOKEN_FILE, authorization: {} })]],
  ["an operator that checks OAuth2's proxy", [badProxy, operatorOf('v0.92.0')]],
  ['sound OAuth2', [other({ oauth2 })]],
])('%s leaves the other scrapes up', (_, changes) => {
  expect(ownVerdict(...changes)).toBe('up');
});

test('the finding names the versions that let a login beside a token through', () => {
  expect(check(twoLogins).findings).toMatchObject([
    {
      object: 'ServiceMonitor/far/other',
      message:
        'authorization and basicAuth are set together, which operators before 0.88 do not check, so Prometheus refuses its whole new configuration',
      fix: 'keep one of them',
    },
  ]);
});

test.each([
  ['a preset, which may be any release', [twoLogins, collectors(OTEL), (s) => s.remove(s.prometheus)]],
  ['an empty id in a part of a cluster', [emptyId, partial]],
])('%s leaves the other scrapes unknown, with a warning', (_, changes) => {
  expect(ownVerdict(...changes)).toBe('unknown');
  expect(warnings(check(...changes))).toContain('config-refused');
});

const unloadable = { basicAuth, bearerTokenFile: TOKEN_FILE };
const AZURE = { apiVersion: 'azmonitoring.coreos.com/v1' };

test.each([
  ['OpenTelemetry', [other(unloadable), collectors(OTEL), (s) => s.remove(s.prometheus)]],
  ['Azure', [other(unloadable, 'ServiceMonitor', AZURE), set('monitor', AZURE), collectors(Collector.azureManaged())]],
])("one monitor stops %s's allocator", (_, changes) => {
  const report = check(...changes);
  expect(verdicts(report)).toEqual(['down', 'down']);
  expect(report.findings.map(({ message }) => message)).toEqual([
    'bearerTokenFile is set together with other credentials, so the target allocator cannot load any monitor',
  ]);
});

test('an allocator that forbids files leaves out only the endpoint that names one', () => {
  const report = check(otelObject({ prometheusCR: { denyFSAccessThroughSMs: true } }), plain, (s) =>
    s.monitor.spec.endpoints.push({ ...s.endpoint, bearerTokenFile: TOKEN_FILE }),
  );
  expect(report.scrapes.map(({ hops }) => hops.accept)).toEqual(['pass', 'fail']);
  expect(report.findings[0].message).toBe(
    'bearerTokenFile names a file, which the target allocator forbids, so the collector skips the endpoint',
  );
});

const tokenUrl = (url: string) => all(plain, login('shop'), endpoint({ oauth2: { ...oauth2, tokenUrl: url } }));

testRule('operator-dependent', {
  warns: { 'a token URL with no scheme': tokenUrl('idp/token') },
  up: { 'a whole token URL': tokenUrl('http://idp/token') },
});

test('from 0.92 the API server refuses a token URL with no scheme', () => {
  expect(check(tokenUrl('idp/token'), operatorOf('v0.92.0')).findings[0].message).toBe(
    'oauth2 has a token URL that does not start with http:// or https://, so the API server refuses the monitor',
  );
});

test('a VMServiceScrape with such a URL is unknown', () => {
  const own = { client_id: oauth2.clientId, client_secret: oauth2.clientSecret, token_url: 'idp/token' };
  const report = check(plain, login('shop'), vmServiceScrape, collectors(VICTORIA), endpoint({ oauth2: own }));
  expect(report.scrapes[0].hops.accept).toBe('unknown');
});
