/** The limits that a monitor has or inherits, against what its targets are known to need. */

import { isOlder } from '../../prometheus/relabel-defects';
import { parseSize } from '../../prometheus/size';
import { shortestLength } from '../../util/placeholder';
import { metricRelabelingsOf } from '../collection/inherited';
import { endpointPlace } from '../model/monitors';
import { type Place, place } from '../model/place';
import { fail, type Outcome, PASS, suspect, worst } from '../outcome';
import { rules } from '../rules';
import type { Scrape, Target } from '../scrape-context';
import { seriesLabels } from './target-labels';

/** Each limit, the field that caps it on a Prometheus, and the minor version of Prometheus 2 that brought it. */
const LIMITS = [
  ['targetLimit', 'enforcedTargetLimit', 21],
  ['sampleLimit', 'enforcedSampleLimit', 0],
  ['labelLimit', 'enforcedLabelLimit', 27],
  ['labelNameLengthLimit', 'enforcedLabelNameLengthLimit', 27],
  ['labelValueLengthLimit', 'enforcedLabelValueLengthLimit', 27],
  ['bodySizeLimit', 'enforcedBodySizeLimit', 28],
] as const;

type Kind = (typeof LIMITS)[number];

interface Limit {
  readonly value: number;
  readonly field: string;
  readonly at: Place;
}

/** The Go client's own collectors give at least this much. */
const GO = { samples: 30, nameLength: 30, bytes: 2048 };

export function withinLimits(scrape: Scrape, targets: readonly Target[]): Outcome {
  const outcomes: Outcome[] = [];
  for (const kind of LIMITS) {
    const [field] = kind;
    const limit = limitOf(scrape, kind);
    if (!limit) continue;
    if (field === 'targetLimit') {
      outcomes.push(fewEnough(scrape, targets, limit));
    } else {
      scrape.assumptions.add(`the endpoint stays within ${limit.field}`);
      for (const target of targets) outcomes.push(smallEnough(scrape, target, field, limit));
    }
  }
  return worst(outcomes);
}

/** A monitor's limit of 0 is no limit of its own, so the collector's applies. An enforced one caps both. */
function limitOf({ monitor, index, collector }: Scrape, [field, enforced, since]: Kind): Limit | undefined {
  const settings = collector?.spec ?? {};
  if (!(monitor.spec[field] || settings[field] || settings[enforced]) || isOlder(settings.version, 2, since)) return;
  const read = (given: number | string | undefined, name: string, entry = collector?.entry): Limit | undefined => {
    const value = typeof given === 'string' ? parseSize(given) : given;
    return value
      ? { value, field: name, at: entry ? place(entry, 'spec', name) : endpointPlace(monitor, index) }
      : undefined;
  };
  const cap = read(settings[enforced], enforced);
  // The operator gives each monitor the enforced body size, which then hides the collector's own.
  const isInherited = !isOlder(settings.version, 2, 45) && !(cap && field === 'bodySizeLimit');
  const limit =
    read(monitor.spec[field], field, monitor.entry) ?? (isInherited ? read(settings[field], field) : undefined);
  return limit && (!cap || limit.value <= cap.value) ? limit : cap;
}

function fewEnough(scrape: Scrape, targets: readonly Target[], { value, field, at }: Limit): Outcome {
  // Prometheus merges targets that have one URL and the same labels.
  const identity = (target: Target) => JSON.stringify([target.port, target.path, ...seriesLabels(scrape, target)]);
  const distinct = new Map(targets.map((target) => [target.route.workload.id + identity(target), target]));
  const count = [...distinct.values()].reduce((sum, { route }) => sum + route.workload.pods, 0);
  return count > value
    ? fail(rules.limitTooLow({ field, limit: value, need: `there are ${count} targets` }), at)
    : PASS;
}

function smallEnough(scrape: Scrape, target: Target, kind: Exclude<Kind[0], 'targetLimit'>, limit: Limit): Outcome {
  const { any, go = any } = needsOf(scrape, target)[kind];
  const isFiltered = metricRelabelingsOf(scrape).length > 0;
  if (limit.value >= go || (isFiltered && kind === 'sampleLimit')) return PASS;

  const need = limit.value < any ? `the target's own labels need ${any}` : `a Go program needs ${go} or more`;
  const problem = rules.limitTooLow({ field: limit.field, limit: limit.value, need });
  const isGo = scrape.world.programs
    .of(target.route.workload)
    .some(({ listeners }) => listeners.some(({ port, hasGoMetrics }) => port === target.port && hasGoMetrics));
  const isSure = (limit.value < any || isGo) && (!isFiltered || kind === 'bodySizeLimit');
  return isSure ? fail(problem, limit.at) : suspect(problem, limit.at);
}

/** The least that any program needs of each limit, and that a Go program does. */
function needsOf(
  scrape: Scrape,
  target: Target,
): Record<Exclude<Kind[0], 'targetLimit'>, { any: number; go?: number }> {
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
