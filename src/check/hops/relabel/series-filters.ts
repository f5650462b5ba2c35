/** What a job's metric relabeling is known to keep. */

import type { JobEndpoint } from '../../../prometheus/job';
import type { RelabelRule } from '../../../prometheus/relabel';
import { actionOf, regexOf } from '../../../prometheus/relabel';
import { append, cached, gather, unique } from '../../../util/collections';
import { isKnown } from '../../../util/placeholder';
import { valuesKeptBy } from './series';

interface Filter {
  readonly rule: RelabelRule;
  readonly labels?: string;
  /** The values that a `keep` rule lists, if its regex is a plain list. */
  readonly listed?: readonly string[];
}

/** Which series an endpoint keeps, in a form that is quick to compare with those of a thousand other tenants. */
export interface SeriesSelection {
  readonly params?: string;
  readonly filters: readonly Filter[];
  /** The filters that are not plain lists, as text. */
  readonly opaque: string;
}

export function selectionOf({ seriesRules = [], params }: JobEndpoint): SeriesSelection {
  const filters = seriesRules
    .filter((rule) => /^(keep|drop)/.test(actionOf(rule)))
    .map((rule) => ({ rule, labels: rule.sourceLabels?.join(), listed: listedBy(rule) }));
  const opaque = filters.map(({ rule, listed }) => (listed ? '' : JSON.stringify(rule))).join('');
  return { params: JSON.stringify(params), filters, opaque };
}

function listedBy(rule: RelabelRule): string[] | undefined {
  const values = rule.sourceLabels?.length === 1 ? valuesKeptBy(rule) : [];
  return values.length && values.every(isKnown) ? values : undefined;
}

/** The namespaces whose series alone the endpoint keeps. */
export function tenantsOf(endpoint: JobEndpoint): string[] {
  return selectionOf(endpoint).filters.flatMap(({ labels = '', listed = [] }) =>
    /^(exported_)?namespace$/.test(labels) ? listed : [],
  );
}

/** For each selection, the position of an earlier one that it overlaps, if any. */
export function earlierOverlaps(selections: readonly SeriesSelection[]): (number | undefined)[] {
  const traits = selections.map(traitsOf);
  const names = unique(gather(traits, (own) => [...own.keys()]));
  // A thousand tenants each list a namespace of their own, so each need only meet those that share one or list none.
  const earlier = new Map<string, Map<string | undefined, number[]>>();
  const having = (name: string) => cached(earlier, name, () => new Map<string | undefined, number[]>());
  const size = (groups: number[][]) => groups.reduce((sum, { length }) => sum + length, 0);

  return selections.map((selection, i) => {
    const own = traits[i] as Map<string, readonly string[]>;
    const choices = [...own].map(([name, values]) => [undefined, ...values].map((one) => having(name).get(one) ?? []));
    const [fewest = []] = choices.sort((a, b) => size(a) - size(b));
    const found = fewest.flatMap(
      (group) => group.find((j) => overlap(selections[j] as SeriesSelection, selection)) ?? [],
    );
    for (const name of names) for (const value of own.get(name) ?? [undefined]) append(having(name), value, i);
    return found.length ? Math.min(...found) : undefined;
  });
}

/** Two selections that both have a trait overlap only if they share one of its values. */
function traitsOf({ params = '', opaque, filters }: SeriesSelection): Map<string, readonly string[]> {
  const traits = new Map<string, readonly string[]>([['params', [params]]]);
  if (opaque) traits.set('opaque', [opaque]);
  for (const { labels, listed } of filters) if (listed) traits.set(`label ${labels}`, listed);
  return traits;
}

/** Whether two endpoints are known to keep some series in common. */
function overlap(a: SeriesSelection, b: SeriesSelection): boolean {
  if (a.params !== b.params || (a.opaque && b.opaque && a.opaque !== b.opaque)) return false;
  return !excludes(a.filters, b.filters) && !excludes(b.filters, a.filters);
}

/** Whether every value that one of `keeping` lists is dropped by `others`. */
function excludes(keeping: readonly Filter[], others: readonly Filter[]): boolean {
  return keeping.some(({ labels, listed }) =>
    listed?.every((value) => others.some((other) => other.labels === labels && drops(other, value))),
  );
}

function drops({ rule, listed }: Filter, value: string): boolean {
  if (listed) return !listed.includes(value);
  return regexOf(rule).test(value) === (actionOf(rule) === 'drop');
}
