import type { Duration } from 'cdk8s';
import { ENDPOINT_SETTING_NAMES } from '../../prometheus/operator/settings';
import type { ScrapeCredentials } from '../access/scrape-credentials';

/** What a relabeling does. */
export enum RelabelAction {
  REPLACE = 'replace',
  KEEP = 'keep',
  DROP = 'drop',
  KEEP_EQUAL = 'keepequal',
  DROP_EQUAL = 'dropequal',
  HASH_MOD = 'hashmod',
  LABEL_MAP = 'labelmap',
  LABEL_DROP = 'labeldrop',
  LABEL_KEEP = 'labelkeep',
  LOWERCASE = 'lowercase',
  UPPERCASE = 'uppercase',
}

/** One rule of Prometheus relabeling. */
export interface Relabeling {
  /**
   * What it does.
   *
   * @default RelabelAction.REPLACE
   */
  readonly action?: RelabelAction;

  /**
   * The labels whose values it joins and matches.
   *
   * @default - none
   */
  readonly sourceLabels?: string[];

  /**
   * What joins them.
   *
   * @default ';'
   */
  readonly separator?: string;

  /**
   * An RE2 expression, which must match the whole value.
   *
   * @default '(.*)'
   */
  readonly regex?: string;

  /**
   * The label that it writes or compares with.
   *
   * @default - none
   */
  readonly targetLabel?: string;

  /**
   * What it writes, with `$1` for a group.
   *
   * @default '$1'
   */
  readonly replacement?: string;

  /**
   * The divisor for `HASH_MOD`.
   *
   * @default - none
   */
  readonly modulus?: number;
}

/** How a monitor scrapes one endpoint. */
export interface PerEndpointOptions {
  /**
   * The token, password or client certificate to send.
   *
   * @default - with token auth, a dedicated token; over verified TLS, the collector's own where it can send that
   */
  readonly credentials?: ScrapeCredentials;

  /**
   * How often the collector scrapes.
   *
   * @default - that of `ScrapeDefaults`, or else the collector's own
   */
  readonly interval?: Duration;

  /**
   * How long a scrape may take; at most the interval.
   *
   * @default - that of `ScrapeDefaults`, or else the collector's own
   */
  readonly timeout?: Duration;

  /**
   * Whether a series' own labels win over the target's.
   *
   * @default - false; true for Kueue, whose series have a `namespace` of their own
   */
  readonly honorLabels?: boolean;

  /**
   * Whether the timestamps that the target exposes are kept.
   *
   * @default true
   */
  readonly honorTimestamps?: boolean;

  /**
   * Whether series with their own timestamps go stale as others do.
   *
   * @default false
   */
  readonly trackTimestampsStaleness?: boolean;

  /**
   * Rules for the target's labels, before the scrape.
   *
   * @default - none
   */
  readonly relabelings?: Relabeling[];

  /**
   * Rules for each series, before it is stored.
   *
   * @default - none
   */
  readonly metricRelabelings?: Relabeling[];

  /**
   * URL query parameters.
   *
   * @default - none
   */
  readonly params?: Record<string, string[]>;

  /**
   * Whether pods that have finished are left out.
   *
   * @default true
   */
  readonly filterRunning?: boolean;

  /**
   * Whether a scrape follows redirects.
   *
   * @default true
   */
  readonly followRedirects?: boolean;

  /**
   * Whether a scrape may use HTTP/2.
   *
   * @default true
   */
  readonly enableHttp2?: boolean;

  /**
   * The proxy to scrape through.
   *
   * @default - none
   */
  readonly proxyUrl?: string;

  /**
   * Hosts that bypass `proxyUrl`, separated by commas.
   *
   * @default - none
   */
  readonly noProxy?: string;

  /**
   * Whether the collector's proxy variables apply.
   *
   * @default false
   */
  readonly proxyFromEnvironment?: boolean;
}

export const PER_ENDPOINT_OPTIONS = [
  ...Object.values(ENDPOINT_SETTING_NAMES),
  'credentials',
  'interval',
  'timeout',
] as const;
