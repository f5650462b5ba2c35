import type { JobEndpoint } from '../../prometheus/job';
import type { Entry } from '../model/entry';
import type { ScrapeContext } from '../scrape-context';
import type { ScrapeResult } from './report';

/** The little that is kept of a scrape once it has been followed. */
export interface ScrapeRecord {
  readonly result: ScrapeResult;
  readonly endpoint: JobEndpoint;
  /** Its monitor, Services and workloads. */
  readonly entries: readonly Entry[];
}

export function recordOf({ job, endpoint, reach }: ScrapeContext, result: ScrapeResult): ScrapeRecord {
  return { result, endpoint, entries: [job.source, ...reach.services, ...reach.workloads.map(({ entry }) => entry)] };
}
