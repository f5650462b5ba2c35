/** What metric relabeling does to every series, whatever the program exports, and which series it is known to keep. */

import type { JobEndpoint } from '../../../prometheus/job';
import {
  actionOf,
  applyRelabeling,
  isFilter,
  type RelabelRule,
  regexOf,
  writesAnyName,
} from '../../../prometheus/relabel';
import { append, cached, gather, unique } from '../../../util/collections';
import { ANYTHING, isKnown, METRIC_NAME } from '../../../util/placeholder';

/** The only reserved labels that a series can have. Those of discovery are gone once the target is made. */
const RESERVED_OF_SERIES = ['__name__', '__type__', '__unit__'];
/** `WORDS` matches a regex that only lists values, such as `(up|go_.*)`. */
const WORD = String.raw`(?:[\w:-]|\\[-.])+(?:\.[*+])?`;
const WORDS = new RegExp(String.raw`^\^?(?:\((?:\?:)?(${WORD}(?:\|${WORD})*)\)|(${WORD}(?:\|${WORD})*))\$?$`);
/** Trying more values than this would cost more than it finds. */
const MAX_VALUES = 32;

/** Whether a series that a program exports may have this label. */
export function mayBeExported(name: string): boolean {
  return !name.startsWith('__') || RESERVED_OF_SERIES.includes(name);
}

/** The position of a rule that drops every series, given the labels that all of them are sure to have. */
export function dropOfAll(all: readonly RelabelRule[], fixed: ReadonlyMap<string, string>): number | undefined {
  const makesAnyName = all.some(writesAnyName);
  const mayHave = (name: string) => makesAnyName || mayBeExported(name);
  const run = (...given: [string, string][]) =>
    applyRelabeling(new Map([['__name__', METRIC_NAME], ...fixed, ...given]), all, mayHave);
  const general = run();
  if (general.kept !== undefined) return general.rule;

  // Each of two rules may keep something, while both together keep nothing. So each value that one keeps is run through
  // all the rules.
  for (const rule of all) {
    const [label = '', second] = rule.sourceLabels ?? [];
    const isOriginal = !makesAnyName && !fixed.has(label) && all.every(({ targetLabel }) => targetLabel !== label);
    const values = isOriginal && second === undefined && all.length > 1 ? valuesKeptBy(rule) : [];
    const results = values.length > MAX_VALUES ? [] : values.map((value) => run([label, value]));
    if (results.length && results.every(({ kept }) => kept === false)) return results[0]?.rule;
  }
  return undefined;
}

/** The values of a `keep` rule whose regex is a plain list, with a placeholder for any `.*` that ends one. */
function valuesKeptBy(rule: RelabelRule): string[] {
  const [, grouped, bare] = (actionOf(rule) === 'keep' && !rule.isForeign && WORDS.exec(rule.regex ?? '')) || [];
  const words = (grouped ?? bare)?.split('|') ?? [];
  return words.map((word) => word.replace(/\.[*+]$/, ANYTHING).replaceAll('\\', ''));
}

interface Filter {
  readonly rule: RelabelRule;
  /** The rule's source labels, joined by commas. */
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

export function seriesKeptBy({ seriesRules = [], params }: JobEndpoint): SeriesSelection {
  const filters = seriesRules
    .filter(isFilter)
    .map((rule) => ({ rule, labels: rule.sourceLabels?.join(), listed: listedBy(rule) }));
  const opaque = filters.map(({ rule, listed }) => (listed ? '' : JSON.stringify(rule))).join('');
  return { params: JSON.stringify(params), filters, opaque };
}

function listedBy(rule: RelabelRule): string[] | undefined {
  const values = rule.sourceLabels?.length === 1 ? valuesKeptBy(rule) : [];
  return values.length && values.every(isKnown) ? values : undefined;
}

/** The namespaces to which the endpoint's `keep` rules restrict its series. */
export function tenantsOf(endpoint: JobEndpoint): string[] {
  return seriesKeptBy(endpoint).filters.flatMap(({ labels = '', listed = [] }) =>
    /^(exported_)?namespace$/.test(labels) ? listed : [],
  );
}

/** For each selection, the position of an earlier one that it overlaps, if any. */
export function earlierOverlaps(selections: readonly SeriesSelection[]): (number | undefined)[] {
  const traits = selections.map(traitsOf);
  const names = unique(gather(traits, (own) => [...own.keys()]));
  // Each of a thousand tenants lists a namespace of its own, so a selection is compared only with those that share a
  // value or list none.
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
    listed?.every((value) => others.some((other) => other.labels === labels && dropsValue(other, value))),
  );
}

function dropsValue({ rule, listed }: Filter, value: string): boolean {
  if (listed) return !listed.includes(value);
  return regexOf(rule).test(value) === (actionOf(rule) === 'drop');
}
