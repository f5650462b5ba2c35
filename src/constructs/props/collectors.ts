/** What an object needs in order to be read by the collectors that it is written for: its kind and its labels. */

import type { IConstruct } from 'constructs';
import { PRESETS } from '../../collectors/stacks/catalogue';
import { Collector, isCollector, profileOfCollector } from '../../collectors/stacks/collector';
import { kindsReadBy } from '../../kinds/catalogue';
import { type ScrapeKind, showKind } from '../../kinds/interfaces/scrape-kind';
import type { Listed } from '../../prometheus/job';
import { append, memoized, own } from '../../util/collections';
import { misuse, secondCopy, type Where } from './checks';
import { takeDefault } from './defaults';
import { picked } from './option-keys';

export function collectorsOf(where: Where, given: readonly Collector[] = []): Collector[] {
  if (!Array.isArray(given) || !given.every(isCollector)) {
    throw misuse(where, 'collectors is not a list of collectors; pass a list such as [Collector.kubePrometheus()]');
  }
  if (!given.every((one) => one instanceof Collector)) throw secondCopy(where, 'a collector');
  if (given.length < 2) return [...given];
  return [...new Map(given.map((one) => [descriptorText(one), one])).values()];
}

/** The given collectors, or else those of the nearest `ScrapeDefaults`. */
export function collectorsOrDefaults(where: IConstruct, given: readonly Collector[] | undefined): Collector[] {
  return collectorsOf(where, given ?? takeDefault(where, 'collectors'));
}

export function needCollectors(where: IConstruct, given: readonly Collector[] | undefined): Collector[] {
  const collectors = collectorsOrDefaults(where, given);
  if (collectors.length) return collectors;
  throw misuse(
    where,
    'no collectors are given; pass at least one, such as Collector.kubePrometheus(), or set them first with ScrapeDefaults.of(app).configure({ collectors })',
  );
}

/** The annotation that tells the checker which collectors an object was written for. */
export function collectorsAnnotation(collectors: readonly Collector[]): string {
  return `[${collectors.map(descriptorText).join(',')}]`;
}

/** The keys are put in the preset's order, because Python, Go and Java pass options in no fixed order. */
const descriptorText = memoized(({ _descriptor: descriptor }: Collector) => {
  const { required = [], optional = [] } = PRESETS.find(({ name }) => name === descriptor.preset) ?? {};
  const keys = ['preset', ...required, ...optional] as const;
  return JSON.stringify({ ...picked(descriptor, keys), ...descriptor });
});

/** The given labels, together with the labels by which each collector selects such an object. */
export function selectedLabels(
  where: IConstruct,
  collectors: readonly Collector[],
  kind: ScrapeKind | 'rules',
  given: Record<string, string> = {},
): Record<string, string> {
  const labels = { ...given };
  const sources = new Map<string, string>();
  for (const { id, reads, ruleLabels } of collectors.map(profileOfCollector)) {
    const needed = kind === 'rules' ? ruleLabels : reads[kind.id]?.objects?.matchLabels;
    for (const [key, value] of Object.entries(needed ?? {})) {
      const other = own(labels, key) ?? value;
      if (other !== value) {
        const source = sources.get(key);
        const conflict = source
          ? `${source} needs ${other}; give each collector an object of its own`
          : `metadata says ${other}; remove that label`;
        throw misuse(where, `${id} needs the label ${key}: ${value}, but ${conflict}`);
      }
      labels[key] = value;
      sources.set(key, id);
    }
  }
  return labels;
}

export interface KindChoice {
  readonly kind: ScrapeKind;
  readonly collectors: Collector[];
}

const WAYS_OUT: Record<Listed, string> = {
  addresses:
    'scrape the addresses through an exporter or a proxy that runs in the cluster, or leave this collector out',
  probes: "scrape the prober's workload with its path and params: { target, module }, or leave this collector out",
};

/** The kinds of monitor that the collectors need, in the order of the collectors. */
export function kindsFor(where: IConstruct, collectors: readonly Collector[], via: ScrapeKind['via']): KindChoice[] {
  const groups = groupByKind(collectors, (collector) => {
    const kinds = kindsReadBy(profileOfCollector(collector), via);
    if (kinds.length) return kinds;
    throw misuse(where, `${collector.id} reads no kind of object that lists ${via}; ${WAYS_OUT[via as Listed]}`);
  });
  return [...groups].map(([kind, readers]) => ({ kind, collectors: readers }));
}

/**
 * Gives each collector the first of the kinds that it reads, unless it also reads a kind that another collector needs.
 *
 * Such a collector would otherwise read both objects, and store everything twice.
 */
export function groupByKind<Kind>(collectors: readonly Collector[], kindsOf: (one: Collector) => readonly Kind[]) {
  const read = collectors.map(kindsOf);
  const preferred = new Set(read.map(([first]) => first));
  const groups = new Map<Kind, Collector[]>();
  for (const [i, collector] of collectors.entries()) {
    append(groups, read[i]?.findLast((kind) => preferred.has(kind)) as Kind, collector);
  }
  return groups;
}

export function refuseUnreadKind(where: IConstruct, kind: ScrapeKind, collectors: readonly Collector[]): void {
  const found = collectors.map(profileOfCollector).find(({ reads }) => !reads[kind.id]);
  if (!found) return;
  const wanted = showKind(kindsReadBy(found, kind.via)[0] as ScrapeKind);
  throw misuse(
    where,
    `${found.id} reads ${wanted}, and not ${showKind(kind)}; use Scrape, which writes the kind that each collector reads`,
  );
}
