import {
  type Collector,
  type IMetricsService,
  type IMetricsTarget,
  MetricsFlags,
  type MetricsOptions,
  Scrape,
  ScrapeCredentials,
  ScrapeVia,
} from 'cdk8s-scrape';
import type { Construct } from 'constructs';

/** How each component serves metrics, however it is installed. */
export const METRICS = {
  'karmada-controller-manager': { flags: MetricsFlags.karmada() },
  'karmada-scheduler': { flags: MetricsFlags.karmada() },
  'karmada-agent': { flags: MetricsFlags.karmada() },
  'karmada-search': { flags: MetricsFlags.kubeComponent(), port: 443, portName: 'https' },
} satisfies Record<string, MetricsOptions>;

export type Component = keyof typeof METRICS;

/** Holds a token of Karmada's own API server, whose owner may get /metrics there. */
export const SEARCH_TOKEN = { name: 'karmada-search-metrics-token' };

/** Neither that Secret nor that API server is in this app, so the check cannot tell whether the token works. */
const SEARCH_OPTIONS = {
  credentials: ScrapeCredentials.fromSecret(SEARCH_TOKEN),
  acceptUnknown: "an admin creates the token's Secret, and Karmada's own API server reviews the token",
};

export interface Installation {
  target(component: Component, metrics: MetricsOptions): IMetricsTarget;
  searchService(target: IMetricsTarget): IMetricsService;
}

export function scrapeKarmada(scope: Construct, installation: Installation, collectors: Collector[]): Scrape[] {
  return (Object.keys(METRICS) as Component[]).map((component) => {
    const target = installation.target(component, METRICS[component]);
    const route =
      component === 'karmada-search'
        ? { service: installation.searchService(target), ...SEARCH_OPTIONS }
        : { via: ScrapeVia.POD };
    return new Scrape(scope, `${component}-scrape`, { target, collectors, ...route });
  });
}
