/** Turns a collector's `lastError` into a hop, a plain cause and the field to change. */

import { RULES as ACCEPT } from '../../check/hops/accept/rules';
import { RULES as AUTH } from '../../check/hops/auth/rules';
import { RULES as LISTED } from '../../check/hops/listed/rules';
import { RULES as LISTEN } from '../../check/hops/listen/rules';
import { RULES as NETWORK } from '../../check/hops/network/rules';
import { limitOf } from '../../check/hops/relabel/limits';
import { RULES as RELABEL } from '../../check/hops/relabel/rules';
import { RULES as TLS } from '../../check/hops/tls/rules';
import type { Problem } from '../../check/results/outcome';
import { HOPS, type Hop } from '../../check/results/report';
import type { ScrapeContext } from '../../check/scrape/scrape-context';
import { endpointPlace, jobPlace } from '../../cluster/jobs';
import type { Place } from '../../cluster/place';
import type { LimitName } from '../../collectors/profile';
import type { EndpointField } from '../../prometheus/job';
import { quotable } from './quote';

const RULES = { ...ACCEPT, ...AUTH, ...LISTED, ...LISTEN, ...NETWORK, ...RELABEL, ...TLS };

interface KnownError {
  /** Matches the error, after the scheme of the scrape, as in `https EOF`. */
  readonly pattern: RegExp;
  readonly rule: keyof typeof RULES;
  readonly message: string;
  readonly fix: string;
  /** The field to change. If absent, the finding points at the server's certificate. */
  readonly at?: EndpointField | ((scrape: ScrapeContext) => Place);
  /** The hops, beside the rule's own, at which a fault in the objects gives the same error. */
  readonly alsoAt?: readonly Hop[];
  /** The last hop that the error shows to work, if that comes after the rule's own. */
  readonly passed?: Hop;
}

export interface Failure extends Pick<KnownError, 'at' | 'alsoAt' | 'passed'> {
  readonly problem: Problem;
}

const overLimit = (pattern: RegExp, name: LimitName, what: string, otherWay: string): KnownError => ({
  pattern,
  rule: 'limit-too-low',
  message: `${what} than the limit allows, so the whole scrape fails`,
  fix: `raise the limit, or ${otherWay}`,
  at: (scrape) => limitOf(scrape, name)?.at ?? jobPlace(scrape.job, name),
});

/** Prometheus writes `HTTP status 404 Not Found`, and vmagent `status code returned when scraping URL: 404`. */
const status = (codes: string, scheme = '') => new RegExp(`^${scheme}.*(?:HTTP status|status code.*:) (?:${codes})\\b`);

const address = (scrape: ScrapeContext) => {
  const { prober, targetGroups } = scrape.endpoint;
  // If a scrape is known only by its pool, nothing shows where its address comes from.
  if (!scrape.readers.length && scrape.hasUnseenClass) return endpointPlace(scrape);
  return endpointPlace(scrape, prober ? 'prober' : targetGroups ? 'targetGroups' : 'port');
};

const DROP_SERIES = 'drop series with metric relabeling';
const DROP_LABELS = 'drop labels with metric relabeling';
const SEE_LOGS = "read the target's logs";
export const FIND_METRICS = 'set the path on which the server serves metrics, or scrape another port';

const OF_CONNECTION: readonly KnownError[] = [
  {
    pattern: /invalid header field value/,
    rule: 'token-malformed',
    message: 'the token has a character that is not allowed in an HTTP header, such as a line break',
    fix: 'store the token without that character',
    at: 'credentials',
  },
  {
    pattern: /\boauth2: |OAuth2 token/,
    rule: 'credentials-refused',
    message: 'the collector could not get a token from the OAuth2 provider',
    fix: "correct the provider's URL, the client id or the client secret",
    at: 'credentials',
    alsoAt: ['accept'],
  },
  {
    pattern: /(unable to|cannot) (read|use|load).*(credentials|token|password|\bCA\b|cert|ca_file)/,
    rule: 'collector-file-missing',
    message: 'the collector cannot read a token or TLS file that the scrape names',
    fix: "use a Secret instead, or mount the file in the collector's pod",
    at: endpointPlace,
    alsoAt: ['accept', 'tls'],
  },
  {
    pattern: /proxyconnect/,
    rule: 'target-unreachable',
    message: 'the collector cannot reach its HTTP proxy',
    fix: 'correct the URL of the proxy',
    at: 'proxyUrl',
    alsoAt: ['relabel'],
  },
  {
    pattern: /no such host|server misbehaving/,
    rule: 'host-not-found',
    message: "the collector cannot resolve the target's name",
    fix: 'correct the name; for a Service, write SERVICE.NAMESPACE.svc',
    at: address,
    alsoAt: ['relabel', 'network'],
  },
  {
    pattern: /connection refused/,
    rule: 'connection-refused',
    message: "nothing listens on the target's address and port",
    fix: `${SEE_LOGS} for a crash, a loopback address or another port, and scrape the port that the server listens on`,
    at: address,
    alsoAt: ['match', 'port', 'relabel', 'network'],
  },
  {
    pattern: /no route to host|network is unreachable|dial tcp.*(timeout|timed out)/,
    rule: 'target-unreachable',
    message: 'the connection does not get through to the target',
    fix: 'let the collector through any network policy, mesh or firewall on the way, and check that the pod runs',
    at: address,
    alsoAt: ['match', 'port', 'listen'],
  },
  {
    pattern: /deadline exceeded|with timeout|Client\.Timeout|timeout awaiting|i\/o timeout/,
    rule: 'scrape-timeout',
    message: 'the target does not answer within the timeout',
    fix: 'raise the timeout, or make the endpoint quicker; if the endpoint answers a neighbouring pod quickly, look for a firewall that drops the packets',
    at: 'timeout',
    alsoAt: ['match', 'port', 'network'],
  },
  {
    pattern: /remote error: tls: .*certificate/,
    rule: 'credentials-refused',
    message: 'the server wants a client certificate, and refuses what the scrape sends',
    fix: 'send a valid certificate from a CA that the server trusts',
    at: 'tls.certificate',
    alsoAt: ['tls'],
  },
  {
    pattern: /has expired or is not yet valid/,
    rule: 'certificate-expired',
    message: "the server's certificate has expired, or is not valid yet",
    fix: 'renew the certificate, and restart the pods if they do not reload it',
  },
  {
    pattern: /any IP SANs|certificate is valid for|not valid for any names|legacy Common Name/,
    rule: 'tls-name-mismatch',
    message: "the server's certificate does not cover the name that the collector checks",
    fix: 'set the server name to a name in the certificate',
    at: 'tls.serverName',
  },
  {
    pattern: /x509: /,
    rule: 'tls-untrusted',
    message: "the collector does not trust the server's certificate",
    fix: 'give the scrape the CA that signed the certificate, and restart the pods if they still serve an older certificate',
    at: 'tls.ca',
  },
  {
    pattern: /HTTP response to HTTPS client|not look like a TLS handshake/,
    rule: 'scheme-mismatch',
    message: 'the scrape uses HTTPS, and the server speaks plain HTTP',
    fix: 'set the scheme to http, or turn TLS on in the server',
    at: 'scheme',
    alsoAt: ['listen'],
  },
];

const OF_STATUS: readonly KnownError[] = [
  {
    pattern: status('400', 'http '),
    rule: 'scheme-mismatch',
    message: 'the server refuses the request, probably because it expects HTTPS and got plain HTTP',
    fix: 'set the scheme to https; if the server does speak HTTP, correct the parameters',
    at: 'scheme',
    alsoAt: ['listen'],
  },
  {
    pattern: status('401|407'),
    rule: 'credentials-refused',
    message: 'the server wants credentials, and got none that it accepts',
    fix: 'send the token or password that the server expects',
    at: 'credentials',
    alsoAt: ['listen', 'network'],
  },
  {
    pattern: status('403'),
    rule: 'credentials-refused',
    message: 'the server does not allow this client to read the path',
    fix: 'send the credentials of an account that may get the path, or grant that permission to this client',
    at: 'credentials',
    alsoAt: ['listen', 'network'],
  },
  {
    pattern: status('404|405'),
    rule: 'wrong-path',
    message: 'the server has nothing at the scraped path',
    fix: FIND_METRICS,
    at: 'path',
    alsoAt: ['port'],
  },
  {
    pattern: status('500'),
    rule: 'scrape-failed',
    message: 'the server fails on the request',
    fix: `${SEE_LOGS}; a controller answers 500 when it may not review tokens`,
    at: endpointPlace,
    alsoAt: ['auth'],
  },
  {
    pattern: status('\\d{3}'),
    rule: 'scrape-failed',
    message: 'the server answers with an error',
    fix: SEE_LOGS,
    at: endpointPlace,
    alsoAt: ['network'],
  },
];

const OF_BODY: readonly KnownError[] = [
  overLimit(/sample.limit/, 'sampleLimit', 'the target has more series', DROP_SERIES),
  overLimit(/label_name_length_limit/, 'labelNameLengthLimit', "a label's name is longer", DROP_LABELS),
  overLimit(/label_value_length_limit/, 'labelValueLengthLimit', "a label's value is longer", DROP_LABELS),
  overLimit(/label_limit/, 'labelLimit', 'a series has more labels', DROP_LABELS),
  overLimit(
    /body size limit|maxScrapeSize|max_scrape_size/,
    'bodySizeLimit',
    'the answer is larger',
    'export fewer series',
  ),
  {
    pattern: /missing metric name/,
    rule: 'series-name-dropped',
    message: 'metric relabeling leaves a series without a name',
    fix: 'keep the label __name__',
    at: 'seriesRules',
  },
  {
    pattern: /invalid metric name or label/,
    rule: 'series-name-invalid',
    message: 'a series or a label has a name that the collector refuses',
    fix: 'correct the rule that writes the name, or drop the series',
    at: 'seriesRules',
  },
  {
    pattern: /is not unique/,
    rule: 'not-metrics',
    message: 'the target gives a series the same label twice',
    fix: 'correct the program that exports the series',
    at: endpointPlace,
  },
  {
    pattern: /# EOF/,
    rule: 'not-metrics',
    message: 'the target says that it sends OpenMetrics, but does not end its answer with # EOF',
    fix: 'correct the program, or set scrapeProtocols to PrometheusText0.0.4 alone',
    at: ({ job }) => jobPlace(job, 'scrapeProtocols'),
  },
  {
    pattern: /Content-Type(?! "(text\/html|application\/json)).*fallback_scrape_protocol/,
    rule: 'not-metrics',
    message: 'the answer has no Content-Type for a metrics format, which Prometheus 3 requires',
    fix: 'if the answer does contain metrics, set fallbackScrapeProtocol: PrometheusText0.0.4; if not, correct the path',
    at: ({ job }) => jobPlace(job, 'fallbackScrapeProtocol'),
  },
  {
    pattern: /Content-Type|start token|strconv\.|expected .*, got|invalid metric type|unsupported character/,
    rule: 'not-metrics',
    message: 'the answer is not in a metrics format; it may be HTML or JSON',
    fix: FIND_METRICS,
    at: 'path',
    alsoAt: ['port'],
  },
];

/** The first match wins. The wordings are those of Prometheus 2.34 to 3.7, and of vmagent 1.79 to 1.112. */
const FAILURES: readonly KnownError[] = [
  ...OF_CONNECTION,
  ...OF_STATUS.map((one): KnownError => ({ ...one, passed: 'tls' })),
  ...OF_BODY.map((one): KnownError => ({ ...one, passed: 'auth' })),
  overLimit(/target_limit/, 'targetLimit', 'the job has more targets', 'select fewer pods'),
  {
    pattern: /EOF|connection reset|malformed HTTP|tls: /,
    rule: 'scrape-failed',
    message: 'the server closes the connection, or does not speak the protocol of the scrape',
    fix: `check the scheme, the port and any client certificate or mesh, and ${SEE_LOGS}`,
    at: 'scheme',
    alsoAt: ['tls', 'auth', 'network'],
  },
];

const UNKNOWN_FAILURE: KnownError = {
  pattern: /./,
  rule: 'scrape-failed',
  message: 'the scrape fails',
  fix: `look the error up, and ${SEE_LOGS}`,
  at: endpointPlace,
  alsoAt: HOPS,
};
const BAD_PROBE: KnownError = {
  pattern: status('400'),
  rule: 'module-not-found',
  message: 'the prober refuses the request',
  fix: "name a module from the prober's config file, and check the scheme",
  at: 'module',
  alsoAt: ['tls'],
};
const FAILURES_OF_PROBE = [BAD_PROBE, ...FAILURES];

/** The errors of these rules have many causes, so a doubt from the hops may still explain them. */
export const isVague = ({ problem }: Failure) =>
  /^(connection-refused|credentials-refused|target-unreachable|scrape-\w+)$/.test(problem.rule.id);

export function failureOf({ endpoint }: ScrapeContext, scheme: string, lastError: string): Failure {
  // A URL is the user's text, and may have any of the words that are looked for.
  const text = `${scheme} ${quotable(lastError).replace(/"https?:\/\/[^"]*"/g, 'URL')}`;
  const known = (endpoint.prober ? FAILURES_OF_PROBE : FAILURES).find(({ pattern }) => pattern.test(text));
  const { rule, message, fix, ...rest } = known ?? UNKNOWN_FAILURE;
  return { ...rest, problem: RULES[rule](message, fix) };
}
