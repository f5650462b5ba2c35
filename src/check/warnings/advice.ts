/** What to tell someone whose input asks for no scrape of something. */

import { kindsReadBy } from '../../kinds/catalogue';
import { showKind } from '../../kinds/interfaces/scrape-kind';
import type { Problem } from '../results/outcome';
import type { ClusterIndex } from '../scrape/cluster-index';
import { noMonitors } from './rules';

/** How to ask the known collector for a scrape. */
export function howToAsk({ collectors, cluster }: ClusterIndex): string {
  const [kind] = collectors.everyone.flatMap((collector) => kindsReadBy(collector, 'services'));
  const add = `add ${kind ? showKind(kind) : 'a ServiceMonitor or PodMonitor'} for it`;
  const unfollowed = [...cluster.unfollowedKinds].join(' or ');
  return unfollowed ? `unless the input's ${unfollowed} reaches it, which is not followed, ${add}` : add;
}

export function nothingToCheck({ cluster, unreadAnnotations }: ClusterIndex): Problem {
  const unfollowed = [...cluster.unfollowedKinds];
  return noMonitors({ objects: cluster.size, unfollowed, hasAnnotations: unreadAnnotations.length > 0 });
}
