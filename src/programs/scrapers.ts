/** The programs that scrape, and where each has its API for targets. */

import { byImage } from './images';

export interface Scraper {
  readonly images: readonly string[];
  readonly port: number;
  /** The names of the flags that move the API. If `prefix` is not set, the path of `externalUrl` is the prefix. */
  readonly flags: {
    readonly address: string;
    readonly prefix: string;
    readonly externalUrl?: string;
    readonly tls?: string;
  };
  /** The path that reports config reloads, with patterns for a failed reload and the time of the last good one. */
  readonly reload: { readonly path: string; readonly failed: RegExp; readonly time: RegExp };
  /** Whether a target's `scrapePool` may be its final label `job`, and not the job's name. */
  readonly misnamesPools?: boolean;
  /** The kind that reports give an instance that no operator runs. By default, they name its workload. */
  readonly plainKind?: string;
}

/** prometheus/prometheus, cmd/prometheus/main.go and web/api/v1/api.go. */
const prometheus: Scraper = {
  images: ['prometheus'],
  port: 9090,
  flags: { address: 'web.listen-address', prefix: 'web.route-prefix', externalUrl: 'web.external-url' },
  reload: {
    path: 'api/v1/status/runtimeinfo',
    failed: /"reloadConfigSuccess": *false/,
    time: /"lastConfigTime": *"(.*?)"/,
  },
  plainKind: 'PrometheusServer',
};

/** VictoriaMetrics/VictoriaMetrics, app/vmagent/main.go and lib/promscrape. It misnames its pools before 1.114. */
const vmagent: Scraper = {
  images: ['vmagent'],
  port: 8429,
  flags: { address: 'httpListenAddr', prefix: 'http.pathPrefix', tls: 'tls' },
  reload: {
    path: 'metrics',
    failed: /^vm_promscrape_config_last_reload_successful 0$/m,
    time: /^vm_promscrape_config_last_reload_success_timestamp_seconds (\d+)$/m,
  },
  misnamesPools: true,
};

export const scraperOf = byImage(() => [prometheus, vmagent]);

/** Maps the label `app.kubernetes.io/name` of an operator's pods to their owner's kind and their program. */
export const OPERATED_SCRAPERS: Readonly<Record<string, readonly [kind: string, Scraper]>> = {
  prometheus: ['Prometheus', prometheus],
  'prometheus-agent': ['PrometheusAgent', prometheus],
  vmagent: ['VMAgent', vmagent],
  vmsingle: ['VMSingle', vmagent],
};

/** Finds the programs that read monitors themselves, and have no API for targets. */
export const monitorReaderOf = byImage(() => [
  { images: ['alloy', 'grafana/agent', 'grafana-agent', 'target-allocator'] },
]);

/** The names with which charts and operators label the pods of all these programs. */
export const SCRAPER_APP_NAMES = [
  ...Object.keys(OPERATED_SCRAPERS),
  ...['victoria-metrics-agent', 'alloy', 'alloy-metrics', 'grafana-agent'],
];
