/** The programs that scrape, and where each has its API for targets. */

import { byImage } from './images';

export interface Scraper {
  readonly images: readonly string[];
  readonly port: number;
  /** The flags that move the API, by their names. The path of `externalUrl` is the prefix, unless that is set. */
  readonly flags: {
    readonly address: string;
    readonly prefix: string;
    readonly externalUrl?: string;
    readonly tls?: string;
  };
  /** Where it speaks of its reloads: the text that says the last one failed, and that which gives the last good one's time. */
  readonly reload: { readonly path: string; readonly failed: RegExp; readonly time: RegExp };
  /** Whether a target's `scrapePool` may be its final label `job`, and not the job's name. */
  readonly misnamesPools?: boolean;
  /** What reports call one that no operator runs. Without it, they name its workload. */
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

/** VictoriaMetrics/VictoriaMetrics, app/vmagent/main.go and lib/promscrape. Its pools are named right from 1.114 on. */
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

/** The kind of object for which an operator runs pods, and their program, by their label `app.kubernetes.io/name`. */
export const OPERATED_SCRAPERS: Readonly<Record<string, readonly [kind: string, Scraper]>> = {
  prometheus: ['Prometheus', prometheus],
  'prometheus-agent': ['PrometheusAgent', prometheus],
  vmagent: ['VMAgent', vmagent],
  vmsingle: ['VMSingle', vmagent],
};

/** Finds the programs that read monitors themselves, and have no such API. */
export const monitorReaderOf = byImage(() => [
  { images: ['alloy', 'grafana/agent', 'grafana-agent', 'target-allocator'] },
]);

/** The names with which charts and operators label the pods of all these programs. */
export const SCRAPER_APP_NAMES = [
  ...Object.keys(OPERATED_SCRAPERS),
  ...['victoria-metrics-agent', 'alloy', 'alloy-metrics', 'grafana-agent'],
];
