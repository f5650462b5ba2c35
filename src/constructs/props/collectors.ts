import type { IConstruct } from 'constructs';
import type { Descriptor } from '../../collectors/preset';
import { PRESETS } from '../../collectors/stacks/catalogue';
import { type Collector, isCollector, profileOfCollector } from '../../collectors/stacks/collector';
import { kindsReadBy } from '../../kinds/catalogue';
import { type ScrapeKind, showKind } from '../../kinds/interfaces/scrape-kind';
import { append, own } from '../../util/collections';
import { isUnderJsii } from '../synthesis/methods';
import { misuse } from './misuse';

export function collectorsOf(where: IConstruct, given: readonly Collector[] = []): Collector[] {
  if (!Array.isArray(given) || !given.every(isCollector)) {
    throw misuse(where, 'collectors is not a list of collectors; pass one such as [Collector.kubePrometheus()]');
  }
  if (given.length < 2) return [...given];
  return [...new Map(given.map((one) => [JSON.stringify(one._descriptor), one])).values()];
}

export function needCollectors(where: IConstruct, given: readonly Collector[] | undefined): Collector[] {
  const collectors = collectorsOf(where, given);
  if (collectors.length) return collectors;
  throw misuse(where, 'no collectors are given; pass at least one, such as Collector.kubePrometheus()');
}

/** What tells the checker which collectors an object was written for. */
export function collectorsAnnotation(collectors: readonly Collector[]): string {
  return JSON.stringify(collectors.map(({ _descriptor }) => (isUnderJsii() ? inUsualOrder(_descriptor) : _descriptor)));
}

/**
 * Other languages have no order of options, so they get the one in which the manual writes them.
 *
 * TypeScript apps keep the order that they wrote, which their snapshots hold.
 */
function inUsualOrder(descriptor: Descriptor): Descriptor {
  const { required = [], optional = [] } = PRESETS.find(({ name }) => name === descriptor.preset) ?? {};
  const keys = ['preset', ...required, ...optional] as const;
  return { ...Object.fromEntries(keys.map((key) => [key, descriptor[key]])), ...descriptor };
}

/** The given labels, and those that every collector selects by. */
export function selectedLabels(
  where: IConstruct,
  collectors: readonly Collector[],
  kind: 'monitorLabels' | 'ruleLabels',
  given: Record<string, string> = {},
): Record<string, string> {
  const labels = { ...given };
  const sources = new Map<string, string>();
  for (const { id, [kind]: needed = {} } of collectors.map(profileOfCollector)) {
    for (const [key, value] of Object.entries(needed)) {
      const other = own(labels, key) ?? value;
      if (other !== value) {
        const rival = sources.get(key);
        const conflict = rival
          ? `${rival} needs ${other}; give each collector an object of its own`
          : `metadata says ${other}; remove that label`;
        throw misuse(where, `${id} needs the label ${key}: ${value}, but ${conflict}`);
      }
      labels[key] = value;
      sources.set(key, id);
    }
  }
  return labels;
}

/** Which kinds of monitor some collectors need. */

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
