import { describe, expect, test } from 'vitest';
import { app, endpoint, plain, spec } from '../check/support/changes';
import { PROBE, SCRAPE_CONFIG } from '../check/support/listed';
import {
  all,
  fails,
  inPool,
  job,
  neighbour,
  noJob,
  onVmagent,
  REFUSED,
  rejectionEvent,
  rejectionStatus,
  state,
  target,
  unasked,
} from './support/changes';
import { type Change, clusterOf, MONITOR, POOL, WORKLOAD } from './support/cluster';
import { live, liveReport, reportOn } from './support/live';

const URL = '"https://10.1.0.1:8443/metrics"';
const get = (cause: string) => `Get ${URL}: ${cause}`;
const x509 = (cause: string) => get(`tls: failed to verify certificate: x509: ${cause}`);
const status = (code: string) => `server returned HTTP status ${code}`;
const typed = (type: string) =>
  `received unsupported Content-Type "${type}" and no fallback_scrape_protocol specified for target`;

/** For each rule, hop and field: the errors that lead to them. A field that starts with a dot is the endpoint's. */
type Causes = [finding: string, ...errors: string[]][];

/** As Prometheus 3.7 words them, and 2.34 where that differs. */
const PROMETHEUS: Causes = [
  ['connection-refused listen .port', get(REFUSED)],
  ['target-unreachable network .port', get('dial tcp 10.1.0.1:8443: connect: no route to host')],
  [
    'target-unreachable network .proxyUrl',
    get('proxyconnect tcp: dial tcp 127.0.0.1:3128: connect: connection refused'),
  ],
  ['scrape-timeout listen .scrapeTimeout', get('context deadline exceeded'), 'context deadline exceeded'],
  ['scheme-mismatch tls .scheme', get('http: server gave HTTP response to HTTPS client')],
  [
    'scrape-failed listen .scheme',
    get('EOF'),
    get('read tcp 10.1.1.10:56244->10.1.0.1:8443: read: connection reset by peer'),
  ],
  ['tls-untrusted tls .tlsConfig.ca', x509('certificate signed by unknown authority')],
  [
    'tls-name-mismatch tls .tlsConfig.serverName',
    x509('certificate is valid for w.zoo.svc, not x.zoo.svc'),
    x509("cannot validate certificate for 10.1.0.1 because it doesn't contain any IP SANs"),
  ],
  [
    `certificate-expired tls ${WORKLOAD}`,
    x509(
      'certificate has expired or is not yet valid: current time 2027-01-01T01:55:06Z is after 2026-12-31T01:52:32Z',
    ),
  ],
  ['credentials-refused auth .tlsConfig.cert', get('remote error: tls: certificate required')],
  [
    'credentials-refused auth .bearerTokenFile',
    status('401 Unauthorized'),
    status('403 Forbidden'),
    get('oauth2: cannot fetch token: 401 Unauthorized\nResponse: no'),
  ],
  ['token-malformed accept .bearerTokenFile', get('net/http: invalid header field value for "Authorization"')],
  [
    'collector-file-missing auth spec.endpoints[0]',
    get(
      'unable to read authorization credentials: unable to read file /etc/token: open /etc/token: no such file or directory',
    ),
    get('unable to read authorization credentials file /etc/token: open /etc/token: no such file or directory'),
  ],
  ['wrong-path listen .path', status('404 Not Found')],
  [
    'scrape-failed listen spec.endpoints[0]',
    ...['400 Bad Request', '429 Too Many Requests', '500 Internal Server Error', '503 Service Unavailable'].map(status),
  ],
  [
    'not-metrics listen .path',
    typed('text/html; charset=utf-8'),
    typed('text/html'),
    typed('application/json'),
    'expected a valid start token, got "<" ("INVALID") while parsing: "<"',
    '"INVALID" is not a valid start token',
    'expected equal, got ":" ("INVALID") while parsing: "{\\"status\\":"',
    'expected value after metric, got "\\n" ("INVALID") while parsing: "ok\\n"',
    'strconv.ParseFloat: parsing "-metric": invalid syntax while parsing: "my-metric"',
  ],
  ['not-metrics listen spec.scrapeProtocols', 'data does not end with # EOF'],
  [
    'not-metrics listen spec.fallbackScrapeProtocol',
    'non-compliant scrape target sending blank Content-Type and no fallback_scrape_protocol specified for target',
    'cannot parse Content-Type "text/plain; version=0.0.4; charset" and no fallback_scrape_protocol for target\nmime: invalid media parameter',
    typed('application/octet-stream'),
  ],
  ['not-metrics listen spec.endpoints[0]', 'label name "x" is not unique: invalid sample'],
  ['limit-too-low relabel spec.sampleLimit', 'sample limit exceeded'],
  ['limit-too-low relabel spec.bodySizeLimit', 'body size limit exceeded'],
  ['limit-too-low relabel spec.targetLimit', 'target_limit exceeded (number of targets: 2, limit: 1)'],
  ['limit-too-low relabel spec.labelLimit', 'label_limit exceeded (metric: hits, number of labels: 12, limit: 3)'],
  [
    'limit-too-low relabel spec.labelNameLengthLimit',
    'label_name_length_limit exceeded (metric: hits, label name: a_rather_long_name, length: 18, limit: 12)',
  ],
  [
    'limit-too-low relabel spec.labelValueLengthLimit',
    'label_value_length_limit exceeded (metric: hits, label name: a, value: "a long value", length: 12, limit: 9)',
  ],
  ['scrape-failed listen spec.endpoints[0]', 'an error of a later version'],
];

const request = (cause: string) => `cannot perform request to ${URL}: ${get(cause)}`;
const code = (number: number, body = 'no') =>
  `unexpected status code returned when scraping ${URL}: ${number}; expecting 200; response body: "${body}"`;

const VMAGENT: Causes = [
  ['connection-refused listen .port', request('dial tcp4 10.1.0.1:8443: connect: connection refused')],
  [
    'scrape-timeout listen .scrapeTimeout',
    `error when scraping ${URL} with timeout 10s: timeout`,
    request('net/http: request canceled (Client.Timeout exceeded while awaiting headers)'),
  ],
  ['scheme-mismatch tls .scheme', request('tls: first record does not look like a TLS handshake')],
  ['scrape-failed listen .scheme', request('unexpected EOF')],
  ['credentials-refused auth .bearerTokenFile', code(401), code(403)],
  ['wrong-path listen .path', code(404)],
  ['scrape-failed listen spec.endpoints[0]', code(503, 'upstream: connection refused')],
  [
    'limit-too-low relabel spec.sampleLimit',
    `the response from ${URL} exceeds sample_limit=1; either reduce the sample count for the target or increase sample_limit`,
  ],
  [
    'limit-too-low relabel spec.labelLimit',
    `the response from ${URL} contains samples with a number of labels exceeding label_limit=3`,
  ],
  ['limit-too-low relabel spec.max_scrape_size', `the response from ${URL} exceeds -promscrape.maxScrapeSize=16`],
];

async function causeOf(error: string, ...changes: Change[]): Promise<string> {
  const { scrapes, findings } = await liveReport(...changes, fails(error));
  expect(scrapes).toMatchObject([{ verdict: 'down', observed: { health: 'down' } }]);
  expect(findings).toMatchObject([{ severity: 'error', scrapes: [0] }]);
  const [{ rule, hop, object, field, message }] = findings;
  expect(scrapes[0].hops[hop]).toBe('fail');
  expect(scrapes[0].observed.lastError).toContain(error.slice(0, 12));
  expect(message).toContain(scrapes[0].observed.lastError);
  return `${rule} ${hop} ${object.endsWith('/watcher') ? field.replace('spec.endpoints[0].', '.') : object}`;
}

const rowsOf = (causes: Causes) => causes.flatMap(([finding, ...errors]) => errors.map((error) => [error, finding]));

describe('an error that no object explains gives a rule, a hop and a field', () => {
  test.each(rowsOf(PROMETHEUS))('Prometheus: %s', async (error, finding) => expect(await causeOf(error)).toBe(finding));

  test.each(rowsOf(VMAGENT))('vmagent: %s', async (error, finding) =>
    expect(await causeOf(error, onVmagent)).toBe(finding),
  );

  const inList = (pool: string, url: string) =>
    all(inPool(pool), target({ url, namespace: undefined, pod: undefined, service: undefined }));
  const probe = all(...PROBE, inList('probe/shop/watcher', 'http://cart-metrics.shop.svc:80/probe?module=http_2xx'));
  const list = all(...SCRAPE_CONFIG, inList('scrapeConfig/shop/watcher', 'http://cart-metrics.shop.svc:80/metrics'));
  const NO_HOST = get('dial tcp: lookup cart-metrics.shop.svc on 10.1.0.1:53: no such host');

  test.each([
    ['a 400 over plain HTTP', plain, status('400 Bad Request'), 'scheme-mismatch tls .scheme'],
    ["vmagent's 400 over plain HTTP", all(plain, onVmagent), code(400), 'scheme-mismatch tls .scheme'],
    ["a prober's 400", probe, status('400 Bad Request'), 'module-not-found listen spec.module'],
    ["a prober's name", probe, NO_HOST, 'host-not-found match spec.prober.url'],
    ["a prober's port", probe, get(REFUSED), 'connection-refused listen spec.prober.url'],
    ['a listed name', list, NO_HOST, 'host-not-found match spec.staticConfigs'],
    [
      "the collector's own limit",
      spec('prometheus', { enforcedSampleLimit: 100 }),
      'sample limit exceeded',
      'limit-too-low relabel Prometheus/monitoring/main',
    ],
    [
      'a path with the words of another error',
      all(app(8443), endpoint({ path: '/oauth2/metrics' })),
      `Get "https://10.1.0.1:8443/oauth2/metrics": ${REFUSED}`,
      'connection-refused listen .port',
    ],
    [
      'a metric with the words of another error',
      all(),
      'label_limit exceeded (metric: oauth2_proxy_requests_total, number of labels: 12, limit: 3)',
      'limit-too-low relabel spec.labelLimit',
    ],
  ])('%s', async (_, change, error, finding) => expect(await causeOf(error, change)).toBe(finding));
});

describe('no credential is printed', () => {
  const SECRET_URL = 'https://ann:SEKRET@10.1.0.1:8443/metrics?key=SEKRET';
  const unlisted = { url: SECRET_URL, error: `Get "${SECRET_URL}": ${REFUSED}` };

  test.each([
    ['in a URL', target(unlisted)],
    ['in the URL of a target with no pod', target({ ...unlisted, pod: undefined })],
    ['in the URL of a job that no object explains', job('extra', unlisted)],
    ['in a URL that two jobs scrape', all(target({ url: SECRET_URL }), job('extra', { url: SECRET_URL }))],
    [
      "in an OAuth server's answer",
      fails(get('oauth2: cannot fetch token: 401 Unauthorized\nResponse: {"a":\n"SEKRET"}')),
    ],
    ["in an OAuth server's description", fails(get('oauth2: "invalid_client" "no client has the secret SEKRET"'))],
    ['in a header', fails(get('net/http: invalid header field value "Bearer SEKRET\\n" for key Authorization'))],
    [
      'that the target repeats',
      fails('strconv.ParseFloat: parsing "SEKRET": invalid syntax while parsing: "Bearer SEKRET"'),
    ],
    [
      'in a token that does not parse',
      fails('expected a valid start token, got "SEKRET" ("INVALID") while parsing: "SEKRET"'),
    ],
    [
      "in a label's value",
      fails('label_value_length_limit exceeded (metric: a, label name: b, value: "SEKRET", length: 6, limit: 2)'),
    ],
    ['in a body that vmagent quotes', all(onVmagent, fails(code(401, 'SEKRET is wrong')))],
    ['in an event', all(noJob, rejectionEvent(`endpoints[0]: parse "${SECRET_URL}": invalid port`))],
    ['in a status', all(unasked, rejectionStatus(`endpoints[0]: parse "${SECRET_URL}": invalid port`))],
    ["in kubectl's error", state({ failures: { PodMonitor: `error: Get "${SECRET_URL}": EOF` } })],
  ])('%s', async (_, change) => {
    const report = await reportOn(clusterOf(change), '-A');
    expect([...report.findings, ...report.notFollowed, ...report.caveats]).not.toEqual([]);
    expect(JSON.stringify(report)).not.toContain('SEKRET');
  });

  test.each([
    ...['text', 'sarif', 'github', 'junit'].map((format) => `check --format ${format}`),
    'check --wait 1s',
    'explain',
    'explain --format mermaid',
    'fix',
  ])('by %s', async (command) => {
    const rejected = all(
      neighbour('shop', 'till', unlisted),
      job('extra', unlisted),
      rejectionEvent(`parse "${SECRET_URL}"`),
    );
    const { status, stdout, stderr } = await live(`${command} -A`, noJob, rejected);
    expect(status).toBe(1);
    expect(stdout + stderr).not.toContain('SEKRET');
  });
});

test('an error can neither start a line nor move the cursor', async () => {
  const { stdout } = await live('check', fails('a\nup      forged\x1b[2J'), job('b\x1b[2J', { error: 'c\x1b[2J' }));
  expect(stdout).toContain('forged');
  expect(stdout).not.toMatch(/^up/m);
  expect(stdout).not.toContain('\x1b');
});

test('a long error is cut, and keeps the cause at its end', async () => {
  const { findings } = await liveReport(fails(`Get "https://10.1.0.1/${'a/'.repeat(5000)}": ${REFUSED}`));
  expect(findings).toMatchObject([{ rule: 'connection-refused', object: MONITOR }]);
  expect(findings[0].message).toMatch(/^.{100,800}connection refused$/);
});

test('targets that fail alike share a finding, and each other error has its own', async () => {
  const failing = (i: number, error: string) => ({ namespace: 'shop', pod: `cart-7d4b-${i}`, error });
  const { scrapes, findings } = await liveReport(
    spec('workload', { replicas: 4 }),
    job(POOL, failing(1, REFUSED), failing(2, REFUSED), failing(3, 'sample limit exceeded')),
  );
  expect(scrapes[0].observed).toEqual({ health: 'down', targets: 4, lastError: REFUSED });
  expect(findings.map(({ rule }) => rule).sort()).toEqual(['connection-refused', 'limit-too-low']);
  expect(findings.find(({ rule }) => rule === 'connection-refused').message).toContain('pod cart-7d4b-1 and 1 more');
});
