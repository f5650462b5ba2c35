/** Compares the limits that a job has or inherits with what its targets are known to need. */

import { endpointPlace, jobPlace } from '../../../cluster/jobs';
import type { Place } from '../../../cluster/place';
import { LIMIT_NAMES, type LimitName, type LimitSetting, limitValue } from '../../../collectors/profile';
import { listenersOf } from '../../../pods/servers';
import { fieldName, isListed } from '../../../prometheus/job';
import { actionOf } from '../../../prometheus/relabel';
import { isOlder } from '../../../prometheus/values';
import { shortestLength } from '../../../util/placeholder';
import { assuming, asWarning, fail, type Outcome, PASS, worst } from '../../results/outcome';
import { collectorPlace } from '../../scrape/collectors';
import { rulesIn, type ScrapeContext } from '../../scrape/scrape-context';
import { type AnyTarget, seriesLabels } from '../../scrape/target';
import { writtenSpecOf } from '../../scrape/written-spec';
import { nameDeletion, storedSeries } from './names';
import { RULES } from './rules';

/** The minor version of Prometheus 2 that added each limit. */
const SINCE: Record<LimitName, number> = {
  targetLimit: 21,
  sampleLimit: 0,
  labelLimit: 27,
  labelNameLengthLimit: 27,
  labelValueLengthLimit: 27,
  bodySizeLimit: 28,
};

type SizeLimitName = Exclude<LimitName, 'targetLimit'>;

interface Limit {
  readonly value: number;
  readonly field: string;
  readonly at: Place;
}

/** What a limit must be at least: for any program, for a program with `hasGoMetrics`, and for most Go programs. */
interface Need {
  readonly any: number;
  readonly known?: number;
  readonly usual?: number;
}

/** Measured on a controller-runtime manager with no controller, which lacks even Go's own metrics. */
const BAREST = { samples: 6, nameLength: 30, bytesOfText: 1025 };
/** What the default collectors of Go's Prometheus client export. */
const GO = { samples: 30, nameLength: 32, bytes: 2048 };

export function withinLimits(scrape: ScrapeContext, targets: readonly AnyTarget[]): Outcome {
  const outcomes = LIMIT_NAMES.map((name) => {
    const limit = limitOf(scrape, name);
    if (!limit) return PASS;
    if (name === 'targetLimit') return withinTargetLimit(scrape, targets, limit);
    const outcome = worst(targets.map((target) => withinSizeLimit(scrape, target, name, limit)));
    return assuming(outcome, [`the endpoint stays within ${limit.field}`]);
  });
  return worst(outcomes);
}

/** The job's limit, or the collector's default if the job's is 0. The collector's cap bounds either. */
export function limitOf(scrape: ScrapeContext, name: LimitName): Limit | undefined {
  const { job, endpoint, collector } = scrape;
  if ((name === 'sampleLimit' || name === 'bodySizeLimit') && limitValue(endpoint[name]) > 0)
    return { value: limitValue(endpoint[name]), field: fieldName(endpoint, name), at: endpointPlace(scrape, name) };
  const { usual, cap } = collector?.settings.limits?.[name] ?? {};
  if (!(job[name] || usual || cap) || isOlder(collector?.settings.version, 2, SINCE[name])) return undefined;
  const ofCollector = (setting?: LimitSetting): Limit | undefined =>
    setting && { ...setting, at: collectorPlace(collector, setting.path) ?? endpointPlace(scrape) };
  const value = limitValue(job[name]);
  const limit = value ? { value, field: fieldName(job, name), at: jobPlace(job, name) } : ofCollector(usual);
  const most = ofCollector(cap);
  return limit && (!most || limit.value <= most.value) ? limit : most;
}

function withinTargetLimit(scrape: ScrapeContext, targets: readonly AnyTarget[], limit: Limit): Outcome {
  // Prometheus merges targets that have one URL and the same labels.
  const identity = (target: AnyTarget) => JSON.stringify([target.port, target.path, ...seriesLabels(scrape, target)]);
  // A listed target is one target, however many pods are behind its address.
  const podsOf = ({ discovered }: AnyTarget) => (isListed(scrape.job.discovery.via) ? undefined : discovered?.workload);
  const distinct = new Map(targets.map((target) => [podsOf(target)?.id + identity(target), target]));
  const count = [...distinct.values()].reduce((sum, target) => sum + (podsOf(target)?.pods ?? 1), 0);
  return count > limit.value ? tooLow(limit, `there are ${count} targets`) : PASS;
}

function tooLow({ field, value, at }: Limit, need: string): Outcome {
  const message = `${field} is ${value}, but ${need}, and exceeding a limit fails the whole scrape`;
  return fail(RULES['limit-too-low'](message, `raise ${field}`), at);
}

function withinSizeLimit(scrape: ScrapeContext, target: AnyTarget, name: SizeLimitName, limit: Limit): Outcome {
  const { any, known = 0, usual = 0 } = needsOf(scrape, target)[name];
  const isRelabeled = rulesIn(scrape, 'seriesRules').length > 0 && name !== 'bodySizeLimit';
  if (limit.value >= Math.max(any, usual) || (name === 'sampleLimit' && mayKeepFew(scrape))) return PASS;

  if (limit.value < any) {
    const outcome = tooLow(limit, `the target's own labels need a limit of at least ${any}`);
    const mayBeReplaced = scrape.endpoint.honorLabels && name === 'labelValueLengthLimit';
    return isRelabeled || mayBeReplaced ? asWarning(outcome) : outcome;
  }
  // A prober answers with a few series of its own, and none of Go's.
  if (target.labels?.has('__param_target')) return PASS;
  const listeners = target.discovered ? listenersOf(scrape.index.containers.of(target.discovered.workload)) : [];
  const isKnownProgram = listeners.some(({ port, dialect }) => port === target.port && dialect?.hasGoMetrics);
  if (limit.value < known && isKnownProgram && !isRelabeled)
    return tooLow(limit, `the program needs a limit of at least ${known}`);
  return asWarning(tooLow(limit, `a Go program usually needs a limit of at least ${usual}`));
}

/** Whether the rules may leave only a few series. Deleting all the labels of a series drops it. */
function mayKeepFew(scrape: ScrapeContext): boolean {
  const all = rulesIn(scrape, 'seriesRules');
  return all.some((rule) => actionOf(rule) === 'keep' && rule.regex) || nameDeletion(all) !== undefined;
}

function needsOf(scrape: ScrapeContext, target: AnyTarget): Record<SizeLimitName, Need> {
  const possible = storedSeries(scrape, target).labels;
  const labels = [...possible].filter(([, value]) => shortestLength(value) > 0);
  const [names, values] = [labels.map(([name]) => name), labels.map(([, value]) => value)];
  const longest = (texts: string[]) => Math.max(0, ...texts.map(shortestLength));
  return {
    sampleLimit: { any: 0, known: BAREST.samples, usual: GO.samples },
    bodySizeLimit: { any: 0, known: mayAskForProtobuf(scrape) ? 0 : BAREST.bytesOfText, usual: GO.bytes },
    // go_info has one label of its own.
    labelLimit: { any: labels.length, usual: possible.size + 1 },
    labelNameLengthLimit: { any: longest(names) },
    labelValueLengthLimit: { any: longest(values), known: BAREST.nameLength, usual: GO.nameLength },
  };
}

/** Protobuf is much shorter than text. Native histograms make Prometheus prefer it. */
function mayAskForProtobuf({ index, job, collector }: ScrapeContext): boolean {
  const { scrapeProtocols, scrapeNativeHistograms, enableFeatures } = writtenSpecOf(index, collector);
  const lists = [job.scrapeProtocols ?? scrapeProtocols, enableFeatures].flat();
  const isAsked = lists.some((one) => /^(PrometheusProto|native-histograms|created-timestamp-)/.test(`${one}`));
  return isAsked || !!(job.scrapeNativeHistograms ?? scrapeNativeHistograms);
}
