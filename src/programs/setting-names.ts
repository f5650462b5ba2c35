/** Guesses what a setting is for from its name: where a server listens, at which path, and behind what guard. */

import { parseBool } from '../kube/flags';
import { memoized, own } from '../util/collections';

/** Flags that take the path of a config file. The first that is given counts. */
export const CONFIG_FLAGS = ['config', 'config-file'];

/** Keys of such a file that take the metrics address. The first that is set counts. */
export const ADDRESS_KEYS = ['metrics.bindAddress', 'metricsListenAddress', 'metricsBindAddress'];

export type AddressPart = 'address' | 'host' | 'port';

/** What the name of a setting says about a server's address. */
export interface AddressName {
  /** Names with the same stem set up the same server. */
  readonly stem: string;
  readonly part: AddressPart;
  /** `main` is the program's HTTP server, and `side` is a further server, such as one for administration. */
  readonly server: 'metrics' | 'main' | 'side';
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

/** Takes a flag, a variable, or the last steps of a config key. A server of gRPC or the like gives undefined. */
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

const TURNS_OFF = /^(?:disable|no)(?:prometheus)?metrics$/;
const TURNS_ON = /^(?:enable(?:prometheus)?metrics|(?:prometheus)?metrics(?:enabled?)?)$/;

/** Whether a setting turns the metrics off. `name` is a flag, or a variable without the program's prefix. */
export function turnsMetricsOff(name: string, value: string | undefined): boolean {
  const letters = wordsOf(name).join('');
  // With any other value of `--otelConfig`, the metrics are pushed to a collector.
  if (letters === 'otelconfig') return value !== 'prometheus';
  if (TURNS_OFF.test(letters)) return parseBool(value) === true;
  return TURNS_ON.test(letters) && parseBool(value) === false;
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

const isTls = among('tls ssl https secure cert certs certificate keystore');
const isAuth = among('auth authn authentication authorization authenticate htpasswd');
const isFiller = among('enable use require basic');
const isSecret = among('password token user username key');

/**
 * Whether a setting may guard the scraped server, and not another server of the program or one that it connects to.
 * `isDedicated` says that the scraped server is there for the metrics alone.
 */
function isOfServer(words: readonly string[], isGuard: (word: string) => boolean, isDedicated: boolean): boolean {
  const first = words.find((word) => !isFiller(word)) ?? '';
  const isServer = (word: string) => !isDedicated && (isMain(word) || isSide(word) || isVerb(word));
  return words.some(isGuard) && (isGuard(first) || words.some((word) => isMetrics(word) || isServer(word)));
}

/** A web config file may turn on both TLS and passwords. */
const isWebConfig = (words: readonly string[]) => words.includes('web') && words.includes('config');

export function suggestsTls(name: string, isDedicated: boolean): boolean {
  const words = wordsOf(name);
  const isOfAnother = words.includes('webhook') || words.includes('proxy') || namesAddress(name);
  return isWebConfig(words) || (isOfServer(words, isTls, isDedicated) && !isOfAnother);
}

export function suggestsAuth(name: string, isDedicated: boolean): boolean {
  const words = wordsOf(name);
  const isItsSecret = words.some((word) => word.startsWith('metric'))
    ? words.some(isSecret)
    : words.includes('http') && words.includes('password');
  const isOfAccess = words.includes('authz') || (words.includes('security') && words.includes('token'));
  // A proxy in front of a server is mostly there to ask for credentials.
  const isOfProxy = !isDedicated && /^upstreams?$/.test(words.at(-1) ?? '');
  return isWebConfig(words) || isItsSecret || isOfAccess || isOfProxy || isOfServer(words, isAuth, isDedicated);
}

/** Whether programs commonly serve HTTPS on a port. */
export function isUsuallyHttps(port: number): boolean {
  return port % 1000 === 443 || [10250, 10257, 10259].includes(port);
}
