/** What metric relabeling does to every series, whatever the program exports. */
import type { Relabeling } from '../../prometheus/operator/shapes';
import { actionOf, type Relabeled, regexOf, relabel, showRule } from '../../prometheus/relabel';
import { ANYTHING, METRIC_NAME } from '../../util/placeholder';
import { metricRelabelingsOf } from '../collection/inherited';
import { endpointPlace } from '../model/monitors';
import { type Place, place } from '../model/place';
import { fail, type Outcome, PASS } from '../outcome';
import { rules } from '../rules';
import type { Scrape } from '../scrape-context';

/** The only reserved labels that a series can have. Those of discovery are gone once the target is made. */
const RESERVED_OF_SERIES = ['__name__', '__type__', '__unit__'];
const WORD = String.raw`(?:[\w:-]|\\[-.])+(?:\.[*+])?`;
const WORDS = new RegExp(String.raw`^\^?(?:\((?:\?:)?(${WORD}(?:\|${WORD})*)\)|(${WORD}(?:\|${WORD})*))\$?$`);
/** Trying more values than this would cost more than it finds. */
const MAX_VALUES = 32;

export function metricRulePlace({ monitor, index, collector, scrapeClass }: Scrape, position: number): Place {
  const own = position - (scrapeClass?.metricRelabelings?.length ?? 0);
  if (own < 0 && collector?.entry) return place(collector.entry, 'spec', 'scrapeClasses');
  return endpointPlace(monitor, index, 'metricRelabelings', own);
}

function deletes(rule: Relabeling, label: string): boolean {
  const action = actionOf(rule);
  if (action !== 'labeldrop' && action !== 'labelkeep') return false;
  return regexOf(rule).test(label) === (action === 'labeldrop');
}

/** The position of a rule that takes each series' name away for good, or -1. */
export function nameDeletion(all: readonly Relabeling[]): number {
  const position = all.findLastIndex((rule) => deletes(rule, '__name__'));
  const mayRename = (rule: Relabeling) => /^__name__$|\$/.test(rule.targetLabel ?? '') || actionOf(rule) === 'labelmap';
  return position < 0 || all.slice(position).some(mayRename) ? -1 : position;
}

/** A series with labels and no name fails the scrape. One with no label at all is dropped. */
export function keepsNames(scrape: Scrape): Outcome {
  const all = metricRelabelingsOf(scrape);
  const position = nameDeletion(all);
  const keepsInstance = !all.some((rule) => deletes(rule, 'instance'));
  if (position < 0 || !keepsInstance) return PASS;
  return fail(
    rules.seriesNameDropped({ rule: showRule(all[position] as Relabeling) }),
    metricRulePlace(scrape, position),
  );
}

/** The rule that drops every series, given the labels that all of them are sure to have. */
export function dropOfAll(all: readonly Relabeling[], fixed: ReadonlyMap<string, string>): Relabeled | undefined {
  const makesAnyName = all.some((rule) => actionOf(rule) === 'labelmap' || rule.targetLabel?.includes('$'));
  const mayHave = (name: string) => makesAnyName || !name.startsWith('__') || RESERVED_OF_SERIES.includes(name);
  const run = (...given: [string, string][]) =>
    relabel(new Map([['__name__', METRIC_NAME], ...fixed, ...given]), all, mayHave);
  const general = run();
  if (general.kept !== undefined) return general.kept ? undefined : general;

  // Two rules may each keep something, and nothing between them. So each value that one keeps is put to all.
  for (const rule of all) {
    const [label = '', second] = rule.sourceLabels ?? [];
    const isOriginal = !makesAnyName && !fixed.has(label) && all.every(({ targetLabel }) => targetLabel !== label);
    const values = isOriginal && second === undefined && all.length > 1 ? valuesKeptBy(rule) : [];
    const results = values.length > MAX_VALUES ? [] : values.map((value) => run([label, value]));
    if (results.length && results.every(({ kept }) => kept === false)) return results[0];
  }
  return undefined;
}

/** The values that a `keep` lists, each whole or with a placeholder for its end. None if its regex is no such list. */
export function valuesKeptBy(rule: Relabeling): string[] {
  const [, grouped, bare] = (actionOf(rule) === 'keep' && WORDS.exec(rule.regex ?? '')) || [];
  const words = (grouped ?? bare)?.split('|') ?? [];
  return words.map((word) => word.replace(/\.[*+]$/, ANYTHING).replaceAll('\\', ''));
}
