import type { Duration } from 'cdk8s';
import { ENDPOINT_SETTING_NAMES } from '../../prometheus/operator/settings';
import type { ScrapeCredentials } from '../access/scrape-credentials';

/** What a relabeling does. */
export enum RelabelAction {
  /** Sets `targetLabel` to `replacement`, if `regex` matches the source labels. */
  REPLACE = 'replace',
  /** Keeps only the targets or series whose source labels match `regex`. */
  KEEP = 'keep',
  /** Drops the targets or series whose source labels match `regex`. */
  DROP = 'drop',
  /** Keeps only the targets or series whose source labels equal the value of `targetLabel`. */
  KEEP_EQUAL = 'keepequal',
  /** Drops the targets or series whose source labels equal the value of `targetLabel`. */
  DROP_EQUAL = 'dropequal',
  /** Sets `targetLabel` to a hash of the source labels, modulo `modulus`. */
  HASH_MOD = 'hashmod',
  /** Copies each label whose name matches `regex` to the name that `replacement` gives. */
  LABEL_MAP = 'labelmap',
  /** Removes the labels whose names match `regex`. */
  LABEL_DROP = 'labeldrop',
  /** Removes the labels whose names do not match `regex`. */
  LABEL_KEEP = 'labelkeep',
  /** Sets `targetLabel` to the source labels in lower case. */
  LOWERCASE = 'lowercase',
  /** Sets `targetLabel` to the source labels in upper case. */
  UPPERCASE = 'uppercase',
}

/** One rule of Prometheus relabeling. */
export interface Relabeling {
  /**
   * What the rule does.
   *
   * @default RelabelAction.REPLACE
   */
  readonly action?: RelabelAction;

  /**
   * The labels whose values are joined with `separator`, and then matched against `regex`.
   *
   * @default - none
   */
  readonly sourceLabels?: string[];

  /**
   * The text that is put between the values of `sourceLabels`.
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
   * The label that the rule writes, or compares the source labels with.
   *
   * @default - none
   */
  readonly targetLabel?: string;

  /**
   * The value that the rule writes. `$1` refers to the first group of `regex`.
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

/**
 * How a monitor scrapes one endpoint.
 *
 * A setting that the API server or a collector would reject, or that the collector's kind of monitor cannot express,
 * throws immediately.
 */
export interface PerEndpointOptions {
  /**
   * The token, password or client certificate to send.
   *
   * It is required for token auth on pods that someone else deploys, because whoever runs them sees the token.
   *
   * @default - none without token auth; with it, the collector's own token if TLS is verified and the monitor can send
   * that token, or else a dedicated token that can only read the metrics
   */
  readonly credentials?: ScrapeCredentials;

  /**
   * How often the collector scrapes.
   *
   * @default - the interval of `ScrapeDefaults`, or else the collector's own interval
   */
  readonly interval?: Duration;

  /**
   * How long a scrape may take. It must not be longer than the interval.
   *
   * @default - the timeout of `ScrapeDefaults`, or else the collector's own timeout
   */
  readonly timeout?: Duration;

  /**
   * Whether a series keeps its own labels where the target has labels of the same name.
   *
   * @default - false; true for Kueue, whose series have their own `namespace` label
   */
  readonly honorLabels?: boolean;

  /**
   * Whether the timestamps that the target exposes are kept.
   *
   * @default true
   */
  readonly honorTimestamps?: boolean;

  /**
   * Whether series that have their own timestamps are marked stale when they disappear, as other series are.
   *
   * @default false
   */
  readonly trackTimestampsStaleness?: boolean;

  /**
   * Rules that change a target's labels, or drop the target, before it is scraped.
   *
   * @default - none
   */
  readonly relabelings?: Relabeling[];

  /**
   * Rules that change a series' labels, or drop the series, before it is stored.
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
   * Whether pods in the phase `Succeeded` or `Failed` are left out.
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
   * The URL of a proxy to scrape through.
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
   * Whether to use the proxy in the collector's `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY` variables.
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
