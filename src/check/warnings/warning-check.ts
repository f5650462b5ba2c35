import type { Followed } from '../hops/follow';
import type { Warning } from '../results/outcome';

/** Looks for a problem that decides no hop. */
export interface WarningCheck {
  /** Sees each scrape, at its position in the report. What it returns affects that scrape. */
  ofScrape?(followed: Followed, position: number): Warning[] | undefined;
  /** Called once all the scrapes have been seen. */
  atEnd?(): Warning[];
}
