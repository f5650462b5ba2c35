import 'cdk8s-scrape/testing';
import { Secret } from 'cdk8s-plus-33';
import { MetricsReaderRBAC, Scrape, ScrapeCredentials, ScrapeVia } from 'cdk8s-scrape';
import { describe, expect, test } from 'vitest';
import { add, controllerIn, KPS, newChart, scrapedApp, synth, working } from './support';

const secret = { name: 'login' };
const tokenUrl = 'https://id.example.com/token';
const key = (name) => ({ name: 'login', key: name });

/** Each: how it is made, what the endpoint gets, and the keys that it reads. */
const OF_APP = {
  basicAuth: [
    (options) => ScrapeCredentials.basicAuth(secret, { usernameKey: 'user', ...options }),
    { basicAuth: { username: key('user'), password: key('password') } },
    ['user', 'password'],
  ],
  oauth2: [
    (options) =>
      ScrapeCredentials.oauth2(secret, { tokenUrl, scopes: ['read'], endpointParams: { a: 'b' }, ...options }),
    {
      oauth2: {
        tokenUrl,
        clientId: { secret: key('client-id') },
        clientSecret: key('client-secret'),
        scopes: ['read'],
        endpointParams: { a: 'b' },
      },
    },
    ['client-id', 'client-secret'],
  ],
  fromSecret: [
    (options) => ScrapeCredentials.fromSecret(secret, 'api-key', options),
    { authorization: { type: 'Bearer', credentials: key('api-key') } },
    ['api-key'],
  ],
};

function withSecret(scrape, keys) {
  const { chart } = scrapedApp({ scrape });
  const stringData = Object.fromEntries(keys.map((one) => [one, 'value']));
  add(chart, { apiVersion: 'v1', kind: 'Secret', metadata: secret, stringData });
  return chart;
}

describe.each(Object.entries(OF_APP))('%s', (name, [make, written, keys]) => {
  test.each(Object.values(ScrapeVia))('goes over HTTPS via %s, with no RBAC', (via) => {
    const { endpoint, report, all } = synth(withSecret({ credentials: make(), secure: true, via }, keys));
    expect(endpoint).toMatchObject(written);
    expect(all('ClusterRole')).toEqual([]);
    expect(report.scrapes).toMatchObject([{ verdict: 'up' }]);
    expect(report.scrapes[0].assumptions.join()).toMatch(/Deployment\/ops\/theirs accepts the credentials/);
  });

  test('goes over plain HTTP only when that is allowed', () => {
    expect(() => withSecret({ credentials: make() }, keys)).toThrow(`pass allowPlainHttp to ScrapeCredentials.${name}`);
    expect(() => make({ allowPlainHttp: 'yes' })).toThrow(/allowPlainHttp "yes" is not valid/);
    expect(withSecret({ credentials: make({ allowPlainHttp: true }) }, keys)).toScrape();
  });

  test('fails synthesis where the Secret lacks a key', () => {
    expect(() => synth(withSecret({ credentials: make(), secure: true }, ['other']))).toThrow(/reference-missing/);
  });
});

test('a client certificate goes in the TLS settings, and needs HTTPS', () => {
  const credentials = ScrapeCredentials.clientCertificate(secret, { privateKeyKey: 'key.pem' });
  expect(synth(scrapedApp({ scrape: { credentials, secure: true } }).chart).endpoint).toEqual({
    port: 'metrics',
    path: '/metrics',
    scheme: 'https',
    tlsConfig: { insecureSkipVerify: true, cert: { secret: key('tls.crt') }, keySecret: key('key.pem') },
  });
  const insisting = () => ScrapeCredentials.clientCertificate(secret, { allowPlainHttp: true });
  expect(insisting).toThrow(/allowPlainHttp is not an option/);
  expect(() => scrapedApp({ scrape: { credentials } })).toThrow(/a client certificate needs HTTPS/);
});

test("the collector's token and a dedicated one never go over plain HTTP", () => {
  const chart = newChart();
  const reader = new MetricsReaderRBAC(chart, 'reader', { target: controllerIn(chart) });
  for (const credentials of [ScrapeCredentials.collectorToken({ allowPlainHttp: true }), reader.dedicatedToken()]) {
    expect(() => scrapedApp({ scrape: { credentials } })).toThrow(/plain HTTP; remove them, or set secure/);
  }
});

test("an endpoint that reviews tokens refuses a password, and binds no collector for others' credentials", () => {
  expect(() => working({ scrape: { credentials: OF_APP.basicAuth[0]() } })).toThrow(/asks for a token/);
  const { all } = synth(working({ scrape: { credentials: OF_APP.oauth2[0]() } }).chart);
  expect(all('ClusterRoleBinding').map(({ metadata }) => metadata.name)).toEqual(['ops.ctl-metrics-auth']);
});

test.each(['basicAuth', 'fromSecret', 'clientCertificate'])(
  'the Secret of %s must be beside the monitor',
  (factory) => {
    const { chart, scrape } = scrapedApp({ scrape: { secure: true } });
    const credentials = ScrapeCredentials[factory](new Secret(chart, 'login'));
    const props = { service: scrape.service, collectors: [KPS], credentials, monitorMetadata: { namespace: 'far' } };
    expect(() => new Scrape(chart, 'far', props)).toThrow(/Secret is in namespace ops, which a monitor in far cannot/);
  },
);

test.each([
  [() => ScrapeCredentials.basicAuth('login'), /^ScrapeCredentials.basicAuth: "login" has no name/],
  [() => ScrapeCredentials.basicAuth(secret, 'user'), /options is "user"; pass an object/],
  [() => ScrapeCredentials.basicAuth(secret, { passwordKey: 'a b' }), /passwordKey "a b" is not valid/],
  [() => ScrapeCredentials.oauth2(secret), /tokenUrl undefined is not valid/],
  [() => ScrapeCredentials.oauth2(secret, { tokenUrl: 'id.example.com' }), /is not valid; use a URL/],
  [() => ScrapeCredentials.oauth2(secret, { tokenUrl: 'http://id' }), /would travel to tokenUrl over plain HTTP/],
  [() => ScrapeCredentials.oauth2(secret, { tokenUrl, scopes: 'read' }), /scopes is "read"; pass a list/],
])('bad options throw: %#', (make, message) => {
  expect(make).toThrow(message);
});
