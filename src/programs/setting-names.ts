import { parseBool } from '../kube/flags';
import { memoized } from '../util/collections';

/** How programs that are not in the list commonly name their metrics settings. */

/** Flags that take the path of a config file. The first that is given counts. */
export const CONFIG_FLAGS = ['config', 'config-file'];

/** Keys of a config file that take the metrics address. The first that is set counts. */
export const ADDRESS_KEYS = ['metrics.bindAddress', 'metricsListenAddress', 'metricsBindAddress'];

export type AddressPart = 'address' | 'host' | 'port';

/** What the name of a flag or variable says of its value. */
export interface NameMeaning {
  /** Names with the same `server` set up the same one. */
  readonly server: string;
  readonly part: AddressPart;
  /** Whether it says metrics and nothing else, as `--metrics-port` does and `--telemetry-port` does not. */
  readonly namesMetrics: boolean;
  /** Whether it says that the program listens there, and does not connect there. */
  readonly saysListen: boolean;
}

/** The `server` of names that say just metrics. */
export const METRICS_SERVER = 'metric';

// These patterns are for a name in lower case with no punctuation.
const ADDRESS_NAME =
  /^(.*?)(metrics?|telemetry|prometheus|monitoring|diagnostics|web(?=listenaddress))(server)?(bind|listen|listening|serve)?(addr|address|port|host)(?:number)?$/;
const TURNS_OFF = /^(?:disable|no)(?:prometheus)?metrics$/;
const TURNS_ON = /^(?:enable(?:prometheus)?metrics|(?:prometheus)?metrics(?:enabled?)?)$/;

const lettersOf = memoized((name: string) => name.toLowerCase().replace(/[^a-z]/g, ''));

/** Undefined for a name that does not speak of a metrics address. */
export const meaningOf = memoized((name: string): NameMeaning | undefined => {
  const match = ADDRESS_NAME.exec(lettersOf(name));
  if (!match) return undefined;
  const [, prefix, topic = '', serverWord, verb, part] = match;
  const server = `${prefix}${topic.replace(/s$/, '')}`;
  return {
    server,
    part: (part === 'addr' ? 'address' : part) as AddressPart,
    // `--metrics-server-address` may well be that of metrics-server.
    namesMetrics: server === METRICS_SERVER && !(serverWord && !verb),
    saysListen: !!verb,
  };
});

/** For a flag such as `--listen-metrics=:8080`, whose name fits no pattern: the part that it seems to give. */
export function loosePartOf(name: string, value: string): AddressPart | undefined {
  if (!/metric/i.test(name)) return undefined;
  if (/^(0\.0\.0\.0|\[::\])?:\d+$/.test(value)) return 'address';
  return /port$|^metrics$/i.test(name) ? 'port' : undefined;
}

/** For a flag, or for a variable less the program's prefix. */
export function turnsMetricsOff(name: string, value: string | undefined): boolean {
  const letters = lettersOf(name);
  // With any other value of `--otelConfig`, the metrics are pushed to a collector.
  if (letters === 'otelconfig') return value !== 'prometheus';
  if (TURNS_OFF.test(letters)) return parseBool(value) === true;
  return TURNS_ON.test(letters) && parseBool(value) === false;
}

/** What the name of any program's setting says about a server: where it listens, at which path, behind what guard. */

export interface ListenName {
  /** Names with the same stem set up the same server. */
  readonly stem: string;
  readonly part: AddressPart;
  /** `main` is the program's HTTP server, and `side` one that the name tells apart from that. */
  readonly server: 'metrics' | 'main' | 'side';
  /** Whether the name shows that the program listens there, and does not connect there. */
  readonly saysListen: boolean;
  /** Whether it names a server's address at all. If not, only a value that binds every interface shows a server. */
  readonly namesAddress: boolean;
}

const among = (list: string) => {
  const known = new Set(list.split(' '));
  return (word: string) => known.has(word);
};
const isVerb = among('listen listening listener listeners bind serve');
const isPart = among('port host ip addr address addresses url urls number flag');
const isMetrics = among('metric metrics prometheus prom telemetry monitoring exporter');
const isMain = among('http https web webui server api app');
const isSide = among('admin internal management insecure secure debug health healthz');
const isNoHttp = among(
  'grpc udp tcp dns statsd peer cluster gossip raft pprof webhook advertise proxy target targets upstream',
);

const PARTS = new Map<string, AddressPart>(Object.entries({ port: 'port', host: 'host', ip: 'host' } as const));

/** Names in wide use whose words do not tell. */
const SYNONYMS = new Map(Object.entries({ p: 'port', b: 'bind', ASPNETCORE_URLS: 'listen-urls' }));

const wordsOf = memoized((name: string): string[] =>
  name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean),
);

/** Undefined for the name of a server that has no metrics, such as one for gRPC. For a config key, give the last steps. */
export const listenNameOf = memoized((name: string): ListenName | undefined => {
  const words = wordsOf(SYNONYMS.get(name) ?? name);
  const stem = words.filter((word) => !isVerb(word) && !isPart(word));
  const last = words.findLast((word) => word !== 'number' && word !== 'flag') ?? '';
  const saysListen = words.some(isVerb);
  const isAboutMetrics = stem.some(isMetrics);
  if (!isAboutMetrics && stem.some(isNoHttp)) return undefined;
  const isPlain = stem.every(isMain);
  const namesServer = isAboutMetrics || isPlain || stem.some((word) => isMain(word) || isSide(word));
  return {
    stem: stem.join(' '),
    part: PARTS.get(last) ?? 'address',
    server: isAboutMetrics ? 'metrics' : isPlain ? 'main' : 'side',
    saysListen,
    namesAddress: saysListen || (isPart(last) && namesServer),
  };
});

export function speaksOfMetrics(name: string): boolean {
  return wordsOf(name).some(isMetrics);
}

const isPath = among('path endpoint uri route');

/** As in `--metrics-path` and `PROMETHEUS_ENDPOINT`. */
export function namesMetricsPath(name: string): boolean {
  const words = wordsOf(name);
  return isPath(words.at(-1) ?? '') && isMetrics(words.at(-2) ?? '');
}

const isTls = among('tls ssl https secure cert certs certificate keystore');
const isAuth = among('auth authn authentication authorization authenticate htpasswd');
const isFiller = among('enable use require basic');
const isSecret = among('password token user username key');

/**
 * Whether a setting may guard the server, and is not about another, or about one that the program connects to.
 * `isDedicated` says that the server is there for the metrics alone.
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
  const isOfAnother = words.includes('webhook') || words.includes('proxy') || !!listenNameOf(name)?.namesAddress;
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

/** Ports on which programs commonly serve HTTPS. */
export function isUsuallyHttps(port: number): boolean {
  return port % 1000 === 443 || [10250, 10257, 10259].includes(port);
}
