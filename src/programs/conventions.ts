/** How programs that are not in the list commonly name their metrics settings. */

import { parseBool } from '../kube/flags';
import { memoized } from '../util/collections';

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
