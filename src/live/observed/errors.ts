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

export interface Failure {
  /** Matches the error, after the scheme of the scrape, as in `https EOF`. */
  readonly pattern: RegExp;
  readonly problem: Problem;
  /** The hops, beside the rule's own, at which a fault in the objects gives the same error. */
  readonly alsoAt: readonly Hop[];
  /** The last hop that the error shows to work, if that comes after the rule's own. */
  readonly passed?: Hop;
  /** The field to change. If absent, the finding points at the server's certificate. */
  readonly placeIn?: (scrape: ScrapeContext) => Place;
}

function failure(
  pattern: RegExp,
  problem: Problem,
  field?: EndpointField | Failure['placeIn'],
  ...alsoAt: Hop[]
): Failure {
  return {
    pattern,
    problem,
    alsoAt,
    placeIn: typeof field === 'string' ? (scrape) => endpointPlace(scrape, field) : field,
  };
}

function overLimit(pattern: RegExp, name: LimitName, what: string, otherWay: string): Failure {
  const problem = RULES['limit-too-low'](
    `${what} than the limit allows, so the whole scrape fails`,
    `raise the limit, or ${otherWay}`,
  );
  return failure(pattern, problem, (scrape) => limitOf(scrape, name)?.at ?? jobPlace(scrape.job, name));
}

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

const OF_CONNECTION: readonly Failure[] = [
  failure(
    /invalid header field value/,
    RULES['token-malformed'](
      'the token has a character that is not allowed in an HTTP header, such as a line break',
      'store the token without that character',
    ),
    'credentials',
  ),
  failure(
    /\boauth2: |OAuth2 token/,
    RULES['credentials-refused'](
      'the collector could not get a token from the OAuth2 provider',
      "correct the provider's URL, the client id or the client secret",
    ),
    'credentials',
    'accept',
  ),
  failure(
    /(unable to|cannot) (read|use|load).*(credentials|token|password|\bCA\b|cert|ca_file)/,
    RULES['collector-file-missing'](
      'the collector cannot read a token or TLS file that the scrape names',
      "use a Secret instead, or mount the file in the collector's pod",
    ),
    endpointPlace,
    'accept',
    'tls',
  ),
  failure(
    /proxyconnect/,
    RULES['target-unreachable']('the collector cannot reach its HTTP proxy', 'correct the URL of the proxy'),
    'proxyUrl',
    'relabel',
  ),
  failure(
    /no such host|server misbehaving/,
    RULES['host-not-found'](
      "the collector cannot resolve the target's name",
      'correct the name; for a Service, write SERVICE.NAMESPACE.svc',
    ),
    address,
    'relabel',
    'network',
  ),
  failure(
    /connection refused/,
    RULES['connection-refused'](
      "nothing listens on the target's address and port",
      `${SEE_LOGS} for a crash, a loopback address or another port, and scrape the port that the server listens on`,
    ),
    address,
    'match',
    'port',
    'relabel',
    'network',
  ),
  failure(
    /no route to host|network is unreachable|dial tcp.*(timeout|timed out)/,
    RULES['target-unreachable'](
      'the connection does not get through to the target',
      'let the collector through any network policy, mesh or firewall on the way, and check that the pod runs',
    ),
    address,
    'match',
    'port',
    'listen',
  ),
  failure(
    /deadline exceeded|with timeout|Client\.Timeout|timeout awaiting|i\/o timeout/,
    RULES['scrape-timeout'](
      'the target does not answer within the timeout',
      'raise the timeout, or make the endpoint quicker; if the endpoint answers a neighbouring pod quickly, look for a firewall that drops the packets',
    ),
    'timeout',
    'match',
    'port',
    'network',
  ),
  failure(
    /remote error: tls: .*certificate/,
    RULES['credentials-refused'](
      'the server wants a client certificate, and refuses what the scrape sends',
      'send a valid certificate from a CA that the server trusts',
    ),
    'tls.certificate',
    'tls',
  ),
  failure(
    /has expired or is not yet valid/,
    RULES['certificate-expired'](
      "the server's certificate has expired, or is not valid yet",
      'renew the certificate, and restart the pods if they do not reload it',
    ),
  ),
  failure(
    /any IP SANs|certificate is valid for|not valid for any names|legacy Common Name/,
    RULES['tls-name-mismatch'](
      "the server's certificate does not cover the name that the collector checks",
      'set the server name to a name in the certificate',
    ),
    'tls.serverName',
  ),
  failure(
    /x509: /,
    RULES['tls-untrusted'](
      "the collector does not trust the server's certificate",
      'give the scrape the CA that signed the certificate, and restart the pods if they still serve an older certificate',
    ),
    'tls.ca',
  ),
  failure(
    /HTTP response to HTTPS client|not look like a TLS handshake/,
    RULES['scheme-mismatch'](
      'the scrape uses HTTPS, and the server speaks plain HTTP',
      'set the scheme to http, or turn TLS on in the server',
    ),
    'scheme',
    'listen',
  ),
];

const OF_STATUS: readonly Failure[] = [
  failure(
    status('400', 'http '),
    RULES['scheme-mismatch'](
      'the server refuses the request, probably because it expects HTTPS and got plain HTTP',
      'set the scheme to https; if the server does speak HTTP, correct the parameters',
    ),
    'scheme',
    'listen',
  ),
  failure(
    status('401|407'),
    RULES['credentials-refused'](
      'the server wants credentials, and got none that it accepts',
      'send the token or password that the server expects',
    ),
    'credentials',
    'listen',
    'network',
  ),
  failure(
    status('403'),
    RULES['credentials-refused'](
      'the server does not allow this client to read the path',
      'send the credentials of an account that may get the path, or grant that permission to this client',
    ),
    'credentials',
    'listen',
    'network',
  ),
  failure(
    status('404|405'),
    RULES['wrong-path']('the server has nothing at the scraped path', FIND_METRICS),
    'path',
    'port',
  ),
  failure(
    status('500'),
    RULES['scrape-failed'](
      'the server fails on the request',
      `${SEE_LOGS}; a controller answers 500 when it may not review tokens`,
    ),
    endpointPlace,
    'auth',
  ),
  failure(
    status('\\d{3}'),
    RULES['scrape-failed']('the server answers with an error', SEE_LOGS),
    endpointPlace,
    'network',
  ),
];

const OF_BODY: readonly Failure[] = [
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
  failure(
    /missing metric name/,
    RULES['series-name-dropped']('metric relabeling leaves a series without a name', 'keep the label __name__'),
    'seriesRules',
  ),
  failure(
    /invalid metric name or label/,
    RULES['series-name-invalid'](
      'a series or a label has a name that the collector refuses',
      'correct the rule that writes the name, or drop the series',
    ),
    'seriesRules',
  ),
  failure(
    /is not unique/,
    RULES['not-metrics'](
      'the target gives a series the same label twice',
      'correct the program that exports the series',
    ),
    endpointPlace,
  ),
  failure(
    /# EOF/,
    RULES['not-metrics'](
      'the target says that it sends OpenMetrics, but does not end its answer with # EOF',
      'correct the program, or set scrapeProtocols to PrometheusText0.0.4 alone',
    ),
    ({ job }) => jobPlace(job, 'scrapeProtocols'),
  ),
  failure(
    /Content-Type(?! "(text\/html|application\/json)).*fallback_scrape_protocol/,
    RULES['not-metrics'](
      'the answer has no Content-Type for a metrics format, which Prometheus 3 requires',
      'if the answer does contain metrics, set fallbackScrapeProtocol: PrometheusText0.0.4; if not, correct the path',
    ),
    ({ job }) => jobPlace(job, 'fallbackScrapeProtocol'),
  ),
  failure(
    /Content-Type|start token|strconv\.|expected .*, got|invalid metric type|unsupported character/,
    RULES['not-metrics']('the answer is not in a metrics format; it may be HTML or JSON', FIND_METRICS),
    'path',
    'port',
  ),
];

/** The first match wins. The wordings are those of Prometheus 2.34 to 3.7, and of vmagent 1.79 to 1.112. */
const FAILURES: readonly Failure[] = [
  ...OF_CONNECTION,
  ...OF_STATUS.map((one): Failure => ({ ...one, passed: 'tls' })),
  ...OF_BODY.map((one): Failure => ({ ...one, passed: 'auth' })),
  overLimit(/target_limit/, 'targetLimit', 'the job has more targets', 'select fewer pods'),
  failure(
    /EOF|connection reset|malformed HTTP|tls: /,
    RULES['scrape-failed'](
      'the server closes the connection, or does not speak the protocol of the scrape',
      `check the scheme, the port and any client certificate or mesh, and ${SEE_LOGS}`,
    ),
    'scheme',
    'tls',
    'auth',
    'network',
  ),
];

const UNKNOWN_FAILURE = failure(
  /./,
  RULES['scrape-failed']('the scrape fails', `look the error up, and ${SEE_LOGS}`),
  endpointPlace,
  ...HOPS,
);
const BAD_PROBE = failure(
  status('400'),
  RULES['module-not-found'](
    'the prober refuses the request',
    "name a module from the prober's config file, and check the scheme",
  ),
  'module',
  'tls',
);
const FAILURES_OF_PROBE = [BAD_PROBE, ...FAILURES];

/** The errors of these rules have many causes, so a doubt from the hops may still explain them. */
export const isVague = ({ problem }: Failure) =>
  /^(connection-refused|credentials-refused|target-unreachable|scrape-\w+)$/.test(problem.rule.id);

export function failureOf({ endpoint }: ScrapeContext, scheme: string, lastError: string): Failure {
  // A URL is the user's text, and may have any of the words that are looked for.
  const text = `${scheme} ${quotable(lastError).replace(/"https?:\/\/[^"]*"/g, 'URL')}`;
  return (endpoint.prober ? FAILURES_OF_PROBE : FAILURES).find(({ pattern }) => pattern.test(text)) ?? UNKNOWN_FAILURE;
}
