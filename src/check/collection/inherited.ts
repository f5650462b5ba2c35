/** A monitor's settings, with what it takes from its scrape class or its collector. */
import type { Relabeling } from '../../prometheus/operator/shapes';
import type { Pairing, Scrape } from '../scrape-context';

export function relabelingsOf({ endpoint, scrapeClass }: Scrape): readonly Relabeling[] {
  return [...(scrapeClass?.relabelings ?? []), ...(endpoint.relabelings ?? [])];
}

export function metricRelabelingsOf({ endpoint, scrapeClass }: Scrape): readonly Relabeling[] {
  return [...(scrapeClass?.metricRelabelings ?? []), ...(endpoint.metricRelabelings ?? [])];
}

export function attachesNodes({ monitor, scrapeClass }: Pairing): boolean {
  return !!(monitor.spec.attachMetadata ?? scrapeClass?.attachMetadata)?.node;
}

export function usesEndpointSlices({ monitor: { kind, spec }, collector }: Pairing): boolean {
  const role = spec.serviceDiscoveryRole ?? collector?.spec.serviceDiscoveryRole;
  return kind === 'ServiceMonitor' && role === 'EndpointSlice';
}
