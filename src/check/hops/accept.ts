import { cached } from '../../kube/collections';
import { type Outcome, PASS, worst } from '../outcome';
import { acceptanceOf } from '../resolve/acceptance';
import { loading } from '../resolve/stoppages';
import type { Scrape } from '../scrape';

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
