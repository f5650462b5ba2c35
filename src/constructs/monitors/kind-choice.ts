/** Which kinds of monitor some collectors need. */

import type { IConstruct } from 'constructs';
import type { Collector } from '../../collectors/stacks/collector';
import { profileOfCollector } from '../../collectors/stacks/collector';
import { kindsReadBy } from '../../kinds/catalogue';
import { type ScrapeKind, showKind } from '../../kinds/interfaces/scrape-kind';
import { append } from '../../util/collections';
import { misuse } from '../props/misuse';

export interface KindChoice {
  readonly kind: ScrapeKind;
  readonly collectors: Collector[];
}

/** One kind for each collector, in their order. */
export function kindsFor(collectors: readonly Collector[], via: ScrapeKind['via']): KindChoice[] {
  const groups = groupByKind(collectors, (collector) => kindsReadBy(profileOfCollector(collector), via));
  return [...groups].map(([kind, own]) => ({ kind, collectors: own }));
}

/**
 * Gives each collector the first of the kinds that it reads, unless it also reads one that another needs.
 *
 * It would read both, and store everything twice.
 */
export function groupByKind<Kind>(collectors: readonly Collector[], kindsOf: (one: Collector) => readonly Kind[]) {
  const read = collectors.map(kindsOf);
  const favourites = new Set(read.map(([first]) => first));
  const groups = new Map<Kind, Collector[]>();
  for (const [i, collector] of collectors.entries()) {
    append(groups, read[i]?.findLast((kind) => favourites.has(kind)) as Kind, collector);
  }
  return groups;
}

export function refuseUnreadKind(where: IConstruct, kind: ScrapeKind, collectors: readonly Collector[]): void {
  const found = collectors.map(profileOfCollector).find(({ reads }) => !reads[kind.id]);
  if (!found) return;
  const wanted = showKind(kindsReadBy(found, kind.via)[0] as ScrapeKind);
  throw misuse(where, `${found.id} reads ${wanted}, and not ${showKind(kind)}; use Scrape, which writes that`);
}
