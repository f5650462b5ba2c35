/** What metric relabeling does to every series, whatever the program exports. */

import { below, setField } from '../../../cluster/remedy';
import {
  actionOf,
  applyRelabeling,
  type Relabeled,
  type RelabelRule,
  regexOf,
  showRule,
} from '../../../prometheus/relabel';
import { ANYTHING, METRIC_NAME } from '../../../util/placeholder';
import { fail, type Outcome, PASS } from '../../results/outcome';
import { rulePlace, rulesIn } from '../../scrape/inherited';
import type { ScrapeContext } from '../../scrape/scrape-context';
import { seriesNameDropped } from './rules';

/** The only reserved labels that a series can have. Those of discovery are gone once the target is made. */
const RESERVED_OF_SERIES = ['__name__', '__type__', '__unit__'];
const WORD = String.raw`(?:[\w:-]|\\[-.])+(?:\.[*+])?`;
const WORDS = new RegExp(String.raw`^\^?(?:\((?:\?:)?(${WORD}(?:\|${WORD})*)\)|(${WORD}(?:\|${WORD})*))\$?$`);
/** Trying more values than this would cost more than it finds. */
const MAX_VALUES = 32;

function deletes(rule: RelabelRule, label: string): boolean {
  const action = actionOf(rule);
  if (rule.isForeign || (action !== 'labeldrop' && action !== 'labelkeep')) return false;
  return regexOf(rule).test(label) === (action === 'labeldrop');
}

/** The position of a rule that takes each series' name away for good, or -1. */
export function nameDeletion(all: readonly RelabelRule[]): number {
  const position = all.findLastIndex((rule) => deletes(rule, '__name__'));
  const mayRename = (rule: RelabelRule) =>
    /^__name__$|\$/.test(rule.targetLabel ?? '') || actionOf(rule) === 'labelmap';
  return position < 0 || all.slice(position).some(mayRename) ? -1 : position;
}

/** A series with labels and no name fails the scrape. One with no label at all is dropped. */
export function keepsNames(scrape: ScrapeContext): Outcome {
  const all = rulesIn(scrape, 'seriesRules');
  const position = nameDeletion(all);
  const keepsInstance = !all.some((rule) => deletes(rule, 'instance'));
  if (position < 0 || !keepsInstance) return PASS;
  const [rule, at] = [all[position] as RelabelRule, rulePlace(scrape, 'seriesRules', position)];
  const isList = actionOf(rule) === 'labelkeep' && !!rule.regex;
  const remedy = isList && setField('regex', below(at, 'regex'), `__name__|${rule.regex}`);
  return fail(seriesNameDropped({ rule: showRule(rule) }, remedy), at);
}

/** The rule that drops every series, given the labels that all of them are sure to have. */
export function dropOfAll(all: readonly RelabelRule[], fixed: ReadonlyMap<string, string>): Relabeled | undefined {
  const makesAnyName = all.some((rule) => actionOf(rule) === 'labelmap' || rule.targetLabel?.includes('$'));
  const mayHave = (name: string) => makesAnyName || !name.startsWith('__') || RESERVED_OF_SERIES.includes(name);
  const run = (...given: [string, string][]) =>
    applyRelabeling(new Map([['__name__', METRIC_NAME], ...fixed, ...given]), all, mayHave);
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
export function valuesKeptBy(rule: RelabelRule): string[] {
  const [, grouped, bare] = (actionOf(rule) === 'keep' && !rule.isForeign && WORDS.exec(rule.regex ?? '')) || [];
  const words = (grouped ?? bare)?.split('|') ?? [];
  return words.map((word) => word.replace(/\.[*+]$/, ANYTHING).replaceAll('\\', ''));
}
