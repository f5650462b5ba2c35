import type { Entry } from '../../cluster/entry';
import type { JobEndpoint } from '../../prometheus/job';
import { credentialSentBy, type SentCredential } from '../hops/auth/credentials';
import type { ScrapeResult } from '../results/report';
import type { ScrapeContext } from '../scrape/scrape-context';

/** The little that is kept of a scrape once it has been followed. */
export interface ScrapeRecord {
  readonly result: ScrapeResult;
  readonly endpoint: JobEndpoint;
  /** Its monitor, Services and workloads. */
  readonly entries: readonly Entry[];
  readonly credential?: SentCredential;
}

export function recordOf(scrape: ScrapeContext, result: ScrapeResult): ScrapeRecord {
  const { job, endpoint, reach } = scrape;
  const entries = [job.source, ...reach.services, ...reach.workloads.map(({ entry }) => entry)];
  return { result, endpoint, entries, credential: credentialSentBy(scrape, result.targets) };
}
