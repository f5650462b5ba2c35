import { cached } from '../../util/collections';
import { acceptanceOf } from '../collection/acceptance';
import { loading } from '../collection/stoppages';
import { type Outcome, PASS, worst } from '../outcome';
import type { Scrape } from '../scrape-context';

/** Is the monitor accepted, and does the collector get a configuration with it? */
export function accept(scrape: Scrape): Outcome {
  const { world, collector } = scrape;
  return cached(scrape.acceptance, collector, () => {
    const accepted = acceptanceOf(scrape);
    // Alloy loads each monitor apart from the others.
    if (accepted.status === 'fail' || collector?.isAlloy) return accepted;
    return worst([accepted, loading(scrape), collector ? world.stoppages.of(collector) : PASS]);
  });
}
