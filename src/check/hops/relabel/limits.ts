/** The limits that a job has or inherits, against what its targets are known to need. */

import { endpointPlace, jobPlace } from '../../../cluster/jobs';
import type { Place } from '../../../cluster/place';
import { LIMIT_NAMES, type LimitName, type LimitSetting, limitValue } from '../../../collectors/profile';
import { listenersOf } from '../../../pods/servers';
import { fieldName } from '../../../prometheus/job';
import { isOlder } from '../../../prometheus/values';
import { shortestLength } from '../../../util/placeholder';
import { assuming, asWarning, fail, type Outcome, PASS, worst } from '../../results/outcome';
import { collectorPlace } from '../../scrape/collectors';
import { rulesIn, type ScrapeContext } from '../../scrape/scrape-context';
import { seriesLabels, type Target } from '../../scrape/target';
import { RULES } from './rules';

/** The minor version of Prometheus 2 that brought each limit. */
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

/** The least that a Go program exports, through the default collectors of its Prometheus client. */
const GO = { samples: 30, nameLength: 30, bytes: 2048 };

export function withinLimits(scrape: ScrapeContext, targets: readonly Target[]): Outcome {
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
function limitOf(scrape: ScrapeContext, name: LimitName): Limit | undefined {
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

function withinTargetLimit(scrape: ScrapeContext, targets: readonly Target[], limit: Limit): Outcome {
  // Prometheus merges targets that have one URL and the same labels.
  const identity = (target: Target) => JSON.stringify([target.port, target.path, ...seriesLabels(scrape, target)]);
  const distinct = new Map(targets.map((target) => [target.discovered.workload.id + identity(target), target]));
  const count = [...distinct.values()].reduce((sum, { discovered }) => sum + discovered.workload.pods, 0);
  return count > limit.value ? tooLow(limit, `there are ${count} targets`) : PASS;
}

function tooLow({ field, value, at }: Limit, need: string): Outcome {
  const message = `${field} is ${value}, but ${need}, and passing a limit fails the whole scrape`;
  return fail(RULES['limit-too-low'](message, `raise ${field}`), at);
}

function withinSizeLimit(scrape: ScrapeContext, target: Target, name: SizeLimitName, limit: Limit): Outcome {
  const { any, go = any } = needsOf(scrape, target)[name];
  const isFiltered = rulesIn(scrape, 'seriesRules').length > 0;
  if (limit.value >= go || (isFiltered && name === 'sampleLimit')) return PASS;

  const need = limit.value < any ? `the target's own labels need ${any}` : `a Go program needs ${go} or more`;
  const listeners = listenersOf(scrape.index.containers.of(target.discovered.workload));
  const isGo = listeners.some(({ port, dialect }) => port === target.port && dialect?.hasGoMetrics);
  const isSure = (limit.value < any || isGo) && (!isFiltered || name === 'bodySizeLimit');
  return isSure ? tooLow(limit, need) : asWarning(tooLow(limit, need));
}

/** The least value of each limit that any program needs, and that a Go program needs. */
function needsOf(scrape: ScrapeContext, target: Target): Record<SizeLimitName, { any: number; go?: number }> {
  const labels = [...seriesLabels(scrape, target)].filter(([, value]) => shortestLength(value) > 0);
  const longestValue = Math.max(0, ...labels.map(([, value]) => shortestLength(value)));
  return {
    sampleLimit: { any: 0, go: GO.samples },
    bodySizeLimit: { any: 0, go: GO.bytes },
    // A series' name is a label too, and go_info has one more.
    labelLimit: { any: labels.length + 1, go: labels.length + 2 },
    labelNameLengthLimit: { any: Math.max('__name__'.length, ...labels.map(([name]) => shortestLength(name))) },
    labelValueLengthLimit: { any: longestValue, go: Math.max(longestValue, GO.nameLength) },
  };
}
