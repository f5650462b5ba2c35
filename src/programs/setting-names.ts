/** Guesses what a setting is for from its name: where a server listens, at which path, and behind what guard. */

import { isLoopback } from '../kube/address';
import { memoized, own } from '../util/collections';
import { ANYTHING, isKnown, variableIn } from '../util/placeholder';

/** Flags that take the path of a config file. The first that is given counts. */
export const CONFIG_FLAGS = ['config', 'config-file'];

/** Keys of such a file that take the metrics address. The first that is set counts. */
export const ADDRESS_KEYS = ['metrics.bindAddress', 'metricsListenAddress', 'metricsBindAddress'];

export type AddressPart = 'address' | 'host' | 'port';

/** `main` is the program's HTTP server, and `side` is a further server, such as one for administration. */
export type ServerRole = 'metrics' | 'main' | 'side';

/** What the name of a setting says about a server's address. */
export interface AddressName {
  /** Names with the same stem set up the same server. */
  readonly stem: string;
  readonly part: AddressPart;
  readonly server: ServerRole;
  /** Whether the name shows that the program listens at the address, and does not connect to it. */
  readonly saysListen: boolean;
  /**
   * - `sure`: the name says metrics and an address, and nothing else, as `--metrics-port` does.
   * - `likely`: the name is that of some server's address, as `--telemetry-port` and `--listen` are.
   * - `none`: only a value that binds every interface would show a server.
   */
  readonly confidence: 'sure' | 'likely' | 'none';
}

const among = (list: string) => {
  const known = new Set(list.split(' '));
  return (word: string) => known.has(word);
};
const isVerb = among('listen listening listener listeners bind serve');
const isPart = among('port host ip addr address addresses url urls number flag');
const isMetrics = among('metric metrics prometheus prom telemetry monitoring diagnostics exporter');
const isMain = among('http https web webui server api app');
const isSide = among('admin internal management insecure secure debug health healthz');
const isNoHttp = among(
  'grpc udp tcp dns statsd peer cluster gossip raft pprof webhook advertise proxy target targets upstream',
);

const PARTS: Readonly<Record<string, AddressPart>> = { port: 'port', host: 'host', ip: 'host' };

/** Names in wide use whose words do not show their meaning, each with a name that does. */
const SYNONYMS: Readonly<Record<string, string>> = { p: 'port', b: 'bind', ASPNETCORE_URLS: 'listen-urls' };

/** `--metrics-server-address` may well be the address of metrics-server, so that form needs a verb. */
const METRICS_ADDRESS = /^metrics?(( server)? (bind|listen|listening|serve))? (addr|address|port|host)( number)?$/;

const wordsOf = memoized((name: string): string[] =>
  name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/(metrics|listen|bind)(?=addr|port|host|listen|bind)/g, '$1 ')
    .split(/[^a-z]+/)
    .filter(Boolean),
);

/** Takes a flag, a variable, or the last steps of a config key. A non-HTTP server, such as gRPC, gives undefined. */
export const addressNameOf = memoized((name: string): AddressName | undefined => {
  const words = wordsOf(own(SYNONYMS, name) ?? name);
  const stem = words.filter((word) => !isVerb(word) && !isPart(word));
  const last = words.findLast((word) => word !== 'number' && word !== 'flag') ?? '';
  const saysListen = words.some(isVerb);
  const isAboutMetrics = stem.some(isMetrics);
  if (!isAboutMetrics && stem.some(isNoHttp)) return undefined;
  const isSure = METRICS_ADDRESS.test(words.join(' '));
  const isPlain = stem.every(isMain);
  const namesServer = isAboutMetrics || isPlain || stem.some((word) => isMain(word) || isSide(word));
  return {
    stem: isSure ? 'metrics' : stem.join(' '),
    part: own(PARTS, last) ?? 'address',
    server: isAboutMetrics ? 'metrics' : isPlain ? 'main' : 'side',
    saysListen,
    confidence: isSure ? 'sure' : saysListen || (isPart(last) && namesServer) ? 'likely' : 'none',
  };
});

/** Whether a name is that of some server's address. */
export function namesAddress(name: string): boolean {
  return (addressNameOf(name)?.confidence ?? 'none') !== 'none';
}

const METRICS =
  '(?:prometheus ?|prom )?(?:metrics?|prometheus|monitoring)(?: (?:metrics|server|endpoint|exporter|export|http|api|collection|monitoring))*';
const TURNS_OFF = new RegExp(`\\b(?:(?:disable|no|without|skip) ?${METRICS}|${METRICS} (?:disabled?|off))$`);
const TURNS_ON = new RegExp(`\\b(?:(?:enable|expose|serve|use|with) ?${METRICS}|${METRICS} ?(?:enabled?|active|on))$`);
/** `metrics` or `prometheus` alone, after at most one prefix. A longer name switches only some of the metrics. */
const IS_BARE_SWITCH = /^(?:\w+ )?(?:prometheus metrics|metrics|prometheus)$/;
/** Kyverno's `--otelConfig` is such a setting too. */
const CHOOSES_BACKEND = /\bmetrics? (?:backend|exporters?|provider|reporter|sink)$|^otel config$/;
const isOtherBackend = among('statsd dogstatsd datadog otlp influx influxdb graphite cloudwatch stackdriver');

export function isOff(value: string): boolean {
  return /^(false|f|no|n|off|0|none|disabled)$/i.test(value);
}

/** Whether a setting may turn the metrics off. A switch whose value cannot be read counts as one that may. */
export function turnsMetricsOff(name: string, value: string): boolean {
  const words = wordsOf(name);
  const phrase = words.join(' ');
  if (words.some(isOtherBackend)) return false;
  if (CHOOSES_BACKEND.test(phrase)) return !!value && !/prom/i.test(value);
  if (/\bmetrics? (type|mode|format)$/.test(phrase)) return isOff(value) || isOtherBackend(value);
  if (/^disabled?\b/.test(phrase) && /(^|,)metrics(,|$)/.test(value)) return true;
  if (TURNS_OFF.test(phrase)) return !!value && !isOff(value);
  if (TURNS_ON.test(phrase)) return !value || isOff(value) || !isKnown(value) || !!variableIn(value);
  return IS_BARE_SWITCH.test(phrase) && isOff(value);
}

/** A weak sign, such as `TELEMETRY_ENABLED=false`. It only stops a `prometheus.io` annotation from proving a scrape. */
export function mayKeepMetricsAway(name: string, value: string): boolean {
  const words = wordsOf(name);
  const phrase = words.join(' ');
  if (words.some(isMetrics) || words.includes('stats')) {
    if ((value && !turnsOn(name, value)) || !isKnown(value) || /\b(format|password|url)$/.test(phrase)) return true;
  }
  if (value === 'https' || (addressNameOf(name)?.saysListen && value.includes(ANYTHING))) return true;
  if (isLoopback(value) && /^(interface|hostname|h)$/.test(phrase)) return true;
  if (/\b(context|base|root|route|path|url) (path|prefix)$/.test(phrase)) return /^\/./.test(value);
  return turnsOn(name, value) && / (tls|ssl|auth) (enabled?|cert|user)\b|\b(vhosts|host header)$/.test(phrase);
}

/** Whether a setting turns on what it names. `--disable-tls=false` does. */
export function turnsOn(name: string, value: string): boolean {
  const isNegated = wordsOf(name).some((word) => /^(disabled?|no|insecure)$/.test(word));
  // A setting that disables may take a list of the parts that it applies to.
  if (isNegated && (isOff(value) || /^(true|yes|1)$/i.test(value))) return isOff(value);
  return !!value && !isOff(value) && value !== 'public';
}

/** Whether a name says metrics or Prometheus. Telemetry, monitoring or an exporter may use another format. */
export function namesMetrics(name: string): boolean {
  return wordsOf(name).some((word) => /^(metrics?|prometheus|prom)$/.test(word));
}

/** Whether a setting lists the only names under which a server answers, as Django's `ALLOWED_HOSTS` does. */
export function listsHosts(name: string): boolean {
  return /\b(?:(?:allowed|trusted) (?:hosts?|hostnames|domains)|host (?:whitelist|allowlist)|enforce domain)$/.test(
    wordsOf(name).join(' '),
  );
}

export function speaksOfMetrics(name: string): boolean {
  return wordsOf(name).some(isMetrics);
}

const isPath = among('path endpoint uri route');

/** Whether a setting takes the path of the metrics, as `--metrics-path` and `PROMETHEUS_ENDPOINT` do. */
export function namesMetricsPath(name: string): boolean {
  const words = wordsOf(name);
  return isPath(words.at(-1) ?? '') && isMetrics(words.at(-2) ?? '');
}

const isTls = among('tls mtls ssl https secure cert certs certfile tlscert crt certificate keystore');
const isAuth = among('auth authn authentication authorization authenticate htpasswd');
const isFiller = among('enable disable use require basic');
const isSecret = among('password token user username key ips cidrs');

/** Whether a setting may guard the scraped server, and not another server of the program or one that it connects to. */
function isOfServer(words: readonly string[], isGuard: (word: string) => boolean, scraped: ServerRole): boolean {
  const first = words.find((word) => !isFiller(word)) ?? '';
  const isServer = (word: string) => scraped !== 'metrics' && (isMain(word) || isSide(word) || isVerb(word));
  return words.some(isGuard) && (isGuard(first) || words.some((word) => isMetrics(word) || isServer(word)));
}

/** A web config file may turn on both TLS and passwords. */
const isWebConfig = (words: readonly string[]) => words.includes('web') && words.includes('config');

const isOfOtherServer = among('webhook proxy otlp');
/** Words from a TLS client's settings. Ignoring them is safe, because a TLS server also has a certificate setting. */
const isOfClient = among('ca cookie cookies password skip verify insecure');

export function suggestsTls(name: string, scraped: ServerRole, value: string): boolean {
  const isScheme = namesMetrics(name) && (/^https$/i.test(value) || /insecure$/i.test(name));
  const words = wordsOf(isScheme ? name.replace(/(scheme|protocol|insecure)$/i, '-tls') : name);
  // OpenSSL and Go take the CAs that a client trusts from these two variables.
  const isClients = (words.some(isOfClient) && !namesMetrics(name)) || /^SSL_CERT_(FILE|DIR)$/.test(name);
  const isOfAnother = isClients || words.some(isOfOtherServer) || namesAddress(name);
  return isWebConfig(words) || (isOfServer(words, isTls, scraped) && !isOfAnother);
}

export function suggestsAuth(name: string, scraped: ServerRole): boolean {
  const words = wordsOf(name);
  const isItsSecret = words.some((word) => word.startsWith('metric'))
    ? words.some(isSecret) || (words.at(-1) === 'secret' && !words.some(isTls))
    : words.includes('http') && words.includes('password');
  const isOfAccess = words.includes('authz') || (words.includes('security') && words.includes('token'));
  // A proxy in front of a server is mostly there to ask for credentials.
  const isOfProxy = scraped === 'main' && /^upstreams?$/.test(words.at(-1) ?? '');
  return isWebConfig(words) || isItsSecret || isOfAccess || isOfProxy || isOfServer(words, isAuth, scraped);
}

/** Whether programs commonly serve HTTPS on a port. */
export function isUsuallyHttps(port: number): boolean {
  return port % 1000 === 443 || [10250, 10257, 10259].includes(port);
}
