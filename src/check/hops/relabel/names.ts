/**
 * The names that relabeling leaves a series and its labels. One series with no name, or with a name that is not valid,
 * fails the whole scrape, whereas one with no label at all is only dropped: prometheus/prometheus, scrape/scrape.go.
 */

import { endpointPlace } from '../../../cluster/jobs';
import { below, setField } from '../../../cluster/remedy';
import { nameSchemeOf } from '../../../collectors/profile';
import { actionOf, applyRelabeling, isFilter, type RelabelRule, regexOf, showRule } from '../../../prometheus/relabel';
import { isBadLabelName, isOlder, LEGACY_SERIES_NAME, type NameScheme } from '../../../prometheus/values';
import { ANYTHING, isKnown, METRIC_NAME, SOME_NAME } from '../../../util/placeholder';
import { asWarning, fail, type Outcome, PASS, unknown, worst } from '../../results/outcome';
import { isReadByVmagent, rulePlace, rulesIn, type ScrapeContext } from '../../scrape/scrape-context';
import { type AnyTarget, seriesLabels } from '../../scrape/target';
import { RULES } from './rules';
import { mayBeExported } from './series';

const NAME = '__name__';
const ABOUT_GROUPS = `a capture group that does not exist expands to an empty string, so write \${1}_x and not $1_x`;

/** Relabels a series of the target. With `isAny` it may have any labels of its own, and otherwise only a name. */
export function storedSeries(scrape: ScrapeContext, target: AnyTarget, isAny = false) {
  const { endpoint, collector } = scrape;
  const labels = seriesLabels(scrape, target);
  if (isAny && endpoint.honorLabels) for (const name of labels.keys()) labels.set(name, METRIC_NAME + ANYTHING);
  labels.set(NAME, METRIC_NAME);
  const mayHave = (name: string) => isAny && mayBeExported(name);
  const { kept } = applyRelabeling(labels, rulesIn(scrape, 'seriesRules'), mayHave, nameSchemeOf(collector?.settings));
  // The operator adds a last rule for this label.
  const { enforcedNamespaceLabel: enforced, exemptJobs } = collector?.settings ?? {};
  if (enforced) labels.set(enforced, exemptJobs?.length ? ANYTHING : SOME_NAME);
  return { labels, kept };
}

export function keepsNames(scrape: ScrapeContext, targets: readonly AnyTarget[]): Outcome {
  const all = rulesIn(scrape, 'seriesRules');
  const mayMisname = (rule: RelabelRule) => isLabelmap(rule) || scrape.collector?.settings.storesLegacyNames;
  const onlyFilters = all.every(isFilter);
  if (onlyFilters && !rulesIn(scrape, 'targetRules').some(mayMisname)) return PASS;
  // vmagent stores a series under any names, or none.
  if (isReadByVmagent(scrape)) return PASS;
  const ofTargets = targets.map((target) => {
    const any = storedSeries(scrape, target, true);
    const ofAny = judged(scrape, any);
    if (ofAny.problem) return any.kept ? ofAny : asWarning(ofAny);
    return asWarning(judged(scrape, storedSeries(scrape, target)));
  });
  return worst([...ofTargets, asWarning(forSomeSeries(scrape, all)), legacyNames(scrape, all)]);
}

function storedNamesOf(collector: ScrapeContext['collector']): NameScheme {
  return collector?.settings.storesLegacyNames ? 'legacy' : nameSchemeOf(collector?.settings);
}

/** With legacy names, a series that is renamed from anything but its old name may get one that is not valid. */
function legacyNames({ collector }: ScrapeContext, all: readonly RelabelRule[]): Outcome {
  if (storedNamesOf(collector) === 'any' || isOlder(collector?.settings.version, 2, 41)) return PASS;
  const isRisky = (rule: RelabelRule) => {
    const { targetLabel, sourceLabels = [], replacement = '$1' } = rule;
    if (isLabelmap(rule)) return replacement === NAME;
    const readsOthers = replacement.includes('$') && sourceLabels.some((name) => name !== NAME);
    return targetLabel === NAME && (readsOthers || actionOf(rule) === 'hashmod' || /^\d|[^\w:${}]/.test(replacement));
  };
  const rule = all.find(isRisky);
  return rule ? unknown(`the rule ${showRule(rule)} may give a series a name that ${collector?.id} refuses`) : PASS;
}

function judged(scrape: ScrapeContext, { labels, kept }: ReturnType<typeof storedSeries>): Outcome {
  if (kept === false) return PASS;
  const name = labels.get(NAME);
  if (name === undefined) {
    const all = rulesIn(scrape, 'seriesRules');
    const outcome = nameless(scrape, all.findLastIndex(mayDeleteName));
    if ([...labels.values()].some((value) => value !== ANYTHING)) return outcome;
    // The series' own labels may be all that is left of it.
    return all.some((rule) => deletes(rule, METRIC_NAME)) && !labels.size ? PASS : asWarning(outcome);
  }
  const names = storedNamesOf(scrape.collector);
  const label = [...labels.keys()].find((one) => isBadLabelName(one, names));
  const writesLabel = (rule: RelabelRule) => isLabelmap(rule) || (!!label && rule.targetLabel === label);
  if (label !== undefined) return invalid(scrape, `a label the name "${label}"`, writesLabel);
  if (names === 'any' || !isKnown(name) || LEGACY_SERIES_NAME.test(name)) return PASS;
  return invalid(scrape, `a series the name "${name}"`, (rule) => rule.targetLabel === NAME || isLabelmap(rule));
}

/** Reports a rule that gives an empty name to whatever it matches. The program may export nothing that matches. */
function forSomeSeries(scrape: ScrapeContext, all: readonly RelabelRule[]): Outcome {
  const position = all.findLastIndex(writesName);
  const last = all[position];
  if (last?.targetLabel === NAME && actionOf(last) === 'replace' && givesNothing(last))
    return nameless(scrape, position);
  const isEmptying = (rule: RelabelRule) => isLabelmap(rule) && givesNothing(rule);
  const mapping = all.findLastIndex(isEmptying);
  const isUndone = mapping < 0 || all.slice(mapping).some((rule) => deletes(rule, ''));
  return isUndone ? PASS : invalid(scrape, 'a label the name ""', isEmptying);
}

function nameless(scrape: ScrapeContext, position: number): Outcome {
  const rule = rulesIn(scrape, 'seriesRules')[position];
  if (!rule) return PASS;
  const at = rulePlace(scrape, 'seriesRules', position);
  const isList = actionOf(rule) === 'labelkeep' && !!rule.regex;
  const remedy = isList && setField('regex', below(at, 'regex'), `${NAME}|${rule.regex}`);
  const [effect, fix] = deletes(rule, NAME)
    ? ['deletes __name__', 'change the regex so that __name__ stays']
    : ['gives __name__ an empty value', `remove the rule, or use action drop to drop series; ${ABOUT_GROUPS}`];
  const message = `the rule ${showRule(rule)} ${effect}, and Prometheus fails a scrape that has a series with no name`;
  return fail(RULES['series-name-dropped'](message, fix, remedy), at);
}

function invalid(scrape: ScrapeContext, what: string, isCause: (rule: RelabelRule) => boolean): Outcome {
  if (isOlder(scrape.collector?.settings.version, 2, 41)) return PASS;
  const list = rulesIn(scrape, 'seriesRules').some(isCause) ? 'seriesRules' : 'targetRules';
  const causes = rulesIn(scrape, list).flatMap((rule, i) => (isCause(rule) ? [i] : []));
  const at = causes.length === 1 ? rulePlace(scrape, list, causes[0] as number) : endpointPlace(scrape, list);
  const message = `relabeling gives ${what}, and Prometheus fails a scrape that has an invalid name`;
  const fix = `make the replacement produce a name of letters, digits and '_' that does not start with a digit; ${ABOUT_GROUPS}`;
  return causes.length ? fail(RULES['series-name-invalid'](message, fix), at) : PASS;
}

/** The position of a rule that deletes each series' name, with no later rule that may restore it. */
export function nameDeletion(all: readonly RelabelRule[]): number | undefined {
  const position = all.findLastIndex((rule) => deletes(rule, NAME));
  return position < 0 || all.slice(position).some(writesName) ? undefined : position;
}

function deletes(rule: RelabelRule, label: string): boolean {
  const action = actionOf(rule);
  if (rule.isForeign || (action !== 'labeldrop' && action !== 'labelkeep')) return false;
  return regexOf(rule).test(label) === (action === 'labeldrop');
}

function isLabelmap(rule: RelabelRule): boolean {
  return actionOf(rule) === 'labelmap';
}

function writesName(rule: RelabelRule): boolean {
  return isLabelmap(rule) || (/^__name__$|\$/.test(rule.targetLabel ?? '') && !isFilter(rule));
}

function mayDeleteName(rule: RelabelRule): boolean {
  return deletes(rule, NAME) || (writesName(rule) && !isLabelmap(rule));
}

function givesNothing(rule: RelabelRule): boolean {
  return regexOf(rule).expandsToNothing(rule.replacement ?? '$1');
}
