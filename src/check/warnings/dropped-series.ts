/** Warns of a rule or panel that asks for a series which the metric relabeling of its monitor drops. */

import type { InputJob } from '../../cluster/jobs';
import { scrapeClassOf } from '../../collectors/profile';
import { TENANT_LABEL } from '../../kube/own-keys';
import { type Matcher, mayMatch } from '../../prometheus/promql';
import { applyRelabeling, isFilter, type RelabelRule, showRule, writesAnyName } from '../../prometheus/relabel';
import { append, gather, memoized } from '../../util/collections';
import { ANYTHING, isKnown } from '../../util/placeholder';
import type { Followed } from '../hops/follow';
import type { Warning } from '../results/outcome';
import type { ClusterIndex } from '../scrape/cluster-index';
import { rulesIn } from '../scrape/scrape-context';
import { isOnJob, isOnName, labelledTargetsIn, possibleJobsOf, type Query, queriesIn, selectorsOf } from './queries';
import { RULES, type WarningCheck } from './rules';

/** Targets of one scrape whose series have the same origin. */
interface Source {
  readonly monitor: string;
  readonly rules: readonly RelabelRule[];
  /** The values of `ORIGIN` that the series have as they are scraped. */
  readonly labels: Readonly<Record<string, string>>;
}

/** The labels by which a selector says which scrape it means. */
const ORIGIN = ['job', 'namespace', TENANT_LABEL];
/** No relabeling applies to the series that Prometheus makes itself. A name with a colon is a recording rule's. */
const NOT_SCRAPED = /^(up$|scrape_|ALERTS)|:/;
/** Nearly every target has series that start with these words, so they say nothing of which one is meant. */
const COMMON_WORDS = ['go', 'process', 'promhttp'];
/** A selector that may mean more sources than this is not followed. */
const MAX_SOURCES = 200;

/** Warns only if every scrape that a selector may mean drops the series, and the selector clearly means one of them. */
export function droppedSeries(index: ClusterIndex): WarningCheck {
  const queries = queriesIn(index);
  if (!queries.length || !index.jobs.some((job) => mayDropSeries(index, job))) return {};
  const sources: Source[] = [];
  return {
    ofScrape(followed): undefined {
      for (const source of seriesSourcesOf(followed)) sources.push(source);
    },

    atEnd() {
      const search = searchAmong(sources);
      const rules = gather(index.cluster.ruleObjects(), ({ body }) =>
        gather(body.spec?.groups ?? [], (one) => one.rules),
      );
      const recorded = new Set(rules.map(({ record }) => record));
      return gather(queries, (query) => dropsIn(query, search, recorded));
    },
  };
}

function mayDropSeries({ collectors }: ClusterIndex, job: InputJob): boolean {
  const ofCollectors = gather(collectors.readersOf(job), ({ settings }) => [
    settings.seriesRules?.rules,
    scrapeClassOf(settings, job)?.seriesRules,
  ]);
  return [...job.endpoints.map(({ seriesRules }) => seriesRules), ...ofCollectors].some((rules) =>
    rules?.some(isFilter),
  );
}

/** Where the input does not show the job, there is a source for each one that the scrape is likely to have. */
function seriesSourcesOf(followed: Followed): Source[] {
  const { scrape } = followed;
  const rules = rulesIn(scrape, 'seriesRules');
  const shown = labelledTargetsIn(scrape.index)(followed).map(({ labels }) => labels);
  const unseen = new Map(ORIGIN.map((name) => [name, ANYTHING]));
  const origins = gather(shown.length ? shown : [unseen], (labels) => {
    const [job = '', ofTarget, tenant = ''] = ORIGIN.map((name) => labels.get(name));
    // With honorLabels, or on a target with no namespace, the series keep their own.
    const namespace = (!scrape.endpoint.honorLabels && ofTarget) || ANYTHING;
    const jobs = isKnown(job) ? [job] : possibleJobsOf(scrape);
    return jobs.map((one) => ({ job: one, namespace, [TENANT_LABEL]: tenant }));
  });
  const distinct = new Map(origins.map((labels) => [JSON.stringify(labels), labels]));
  return [...distinct.values()].map((labels) => ({ monitor: scrape.job.source.id, rules, labels }));
}

/** The value that a label is stored with. It is unknown if a rule may change it. */
function storedValue({ rules, labels }: Source, name: string): string {
  return mayWrite(rules, name) ? ANYTHING : (labels[name] ?? ANYTHING);
}

function mayWrite(rules: readonly RelabelRule[], name: string): boolean {
  return rules.some((rule) => rule.isForeign || rule.targetLabel === name || writesAnyName(rule));
}

/** Gives the sources whose series may pass a selector's matchers, or none if there are too many. */
type SourceSearch = (matchers: readonly Matcher[]) => Source[];

function searchAmong(sources: readonly Source[]): SourceSearch {
  const byValue = new Map<string, Source[]>();
  for (const source of sources) {
    for (const name of ORIGIN) {
      const value = storedValue(source, name);
      append(byValue, isKnown(value) ? `${name}=${value}` : name, source);
    }
  }
  return (matchers) => {
    const onOrigin = matchers.filter(({ label }) => ORIGIN.includes(label));
    const choices = onOrigin
      .filter(({ operator }) => operator === '=')
      .map(({ label, value }) => [byValue.get(`${label}=${value}`) ?? [], byValue.get(label) ?? []]);
    const few = [...choices, [sources]].find(
      (lists) => lists.reduce((sum, { length }) => sum + length, 0) <= MAX_SOURCES,
    );
    const fits = (source: Source) => onOrigin.every((one) => mayMatch(one, storedValue(source, one.label)));
    return few?.flat().filter(fits) ?? [];
  };
}

function dropsIn(query: Query, search: SourceSearch, recorded: ReadonlySet<unknown>): Warning[] {
  const selectors = selectorsOf(query);
  const warnings = gather(selectors, (matchers) => {
    const name = matchers.find((one) => isOnName(one) && one.operator === '=')?.value;
    if (!name || NOT_SCRAPED.test(name) || recorded.has(name)) return undefined;
    const sources = search(matchers);
    const ruleOf = memoized((source: Source) => droppingRule(source, matchers));
    if (!sources.every(ruleOf)) return undefined;
    const source = sources.find((one) => isMeant(one, ruleOf(one) as RelabelRule, name, matchers));
    if (!source) return undefined;
    const rule = showRule(ruleOf(source) as RelabelRule);
    const message = `${query.subject} asks for ${name}, which ${source.monitor} drops by the metric relabeling ${rule}`;
    return [{ problem: RULES['series-dropped'](message, 'keep that series, or remove the query'), at: query.at }];
  });
  // An expression that offers another series with `or` was written to work without this one.
  return warnings.length < selectors.length && /\bor\b/i.test(query.text) ? [] : warnings;
}

/** The rule that surely drops every series of a source that would pass the matchers. */
function droppingRule({ rules, labels }: Source, matchers: readonly Matcher[]): RelabelRule | undefined {
  if (!rules.length || mayWrite(rules, '__name__')) return undefined;
  const asked = matchers.filter(({ label, operator }) => operator === '=' && !mayWrite(rules, label));
  const known = Object.entries(labels).filter(([, value]) => isKnown(value));
  const series = new Map([...asked.map(({ label, value }) => [label, value] as const), ...known]);
  const { kept, rule = -1 } = applyRelabeling(series, rules, () => true);
  return kept === false ? rules[rule] : undefined;
}

/**
 * Whether the selector means this source, and not some scrape outside the input. It does if it asks for the source's
 * job, or if the rule that drops the series spells out the word that the series' name starts with.
 */
function isMeant(source: Source, { regex = '' }: RelabelRule, name: string, matchers: readonly Matcher[]): boolean {
  // A value with no word in it, such as `.+`, asks for any job.
  if (matchers.some((one) => isOnJob(one) && /\w/.test(one.value))) return isKnown(storedValue(source, 'job'));
  const [word = ''] = name.split('_');
  return (
    !COMMON_WORDS.includes(word) && regex.split(/\W+/).some((part) => part.startsWith(`${word}_`) || part === name)
  );
}
