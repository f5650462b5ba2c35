/** What the API server and one collector make of a job, endpoint by endpoint. */

import type { Entry } from '../../../cluster/entry';
import type { InputJob } from '../../../cluster/jobs';
import { defectPlace, place } from '../../../cluster/place';
import { retyping, setField } from '../../../cluster/remedy';
import type { Stores } from '../../../cluster/stores';
import type { LocatedEndpoint } from '../../../prometheus/job';
import { type Objection, stopsCollector } from '../../../prometheus/objection';
import { append, cached, gather } from '../../../util/collections';
import { showPath } from '../../../util/path';
import { pathAsGiven } from '../../../util/shape';
import { fail, flawed, type Outcome, SETTLE, suspect, unknown, worst } from '../../results/outcome';
import { perIndex } from '../../scrape/cluster-index';
import type { KnownCollector } from '../../scrape/collectors';
import { asReadBy, type ScrapeContext } from '../../scrape/scrape-context';
import { mayReadSecret, readable } from './references';
import * as rules from './rules';

export interface Acceptance {
  /** Whether the API server and the operator take the job. A bad endpoint drops all the others too. */
  readonly taken: JobOutcomes;
  /** Whether the collector can load the configuration that is made from the job. */
  readonly loaded: JobOutcomes;
  /** Whether the collector scrapes each endpoint. A bad one harms no other. */
  readonly scraped: JobOutcomes;
  /** Settings that mean something else to this collector. */
  readonly misread: JobOutcomes;
}

/** An outcome for the endpoint at a position. With no position, it is for the job as a whole. */
type EndpointOutcome = readonly [position: number | undefined, outcome: Outcome];

class JobOutcomes {
  /** The worst outcome of any endpoint, or of the job. */
  readonly whole: Outcome;
  private readonly byPosition = new Map<number | undefined, Outcome[]>();

  constructor(outcomes: readonly EndpointOutcome[]) {
    const inOrder = outcomes.toSorted(([a = Number.MAX_VALUE], [b = Number.MAX_VALUE]) => a - b);
    for (const [position, outcome] of inOrder) append(this.byPosition, position, outcome);
    this.whole = worst(inOrder.map(([, outcome]) => outcome));
  }

  /** An endpoint's own problem comes before another's, so that each bad endpoint gets a finding. */
  worstFor({ position }: LocatedEndpoint): Outcome {
    const own = worst(this.byPosition.get(position) ?? []);
    return own.problem ? worst([own, this.whole]) : this.whole;
  }

  /** The outcomes of the endpoint, and those of the job as a whole. */
  allFor({ position }: LocatedEndpoint): Outcome[] {
    return gather([position, undefined], (key) => this.byPosition.get(key));
  }
}

const NO_OUTCOMES = new JobOutcomes([]);
const ACCEPTED: Acceptance = { taken: NO_OUTCOMES, loaded: NO_OUTCOMES, scraped: NO_OUTCOMES, misread: NO_OUTCOMES };

/** The scrapes of a job are followed one after another, so only the latest job's acceptances are remembered. */
const latestOf = perIndex((): { job?: InputJob; byCollector?: Map<KnownCollector | undefined, Acceptance> } => ({}));

/** The acceptance of a scrape's job, which all the endpoints of the job share. */
export function acceptanceOf({ index, writtenJob: job, collector }: ScrapeContext): Acceptance {
  const latest = latestOf(index);
  if (latest.job !== job || !latest.byCollector) [latest.job, latest.byCollector] = [job, new Map()];
  return cached(latest.byCollector, collector, () => judgeJob(index.stores, job, collector));
}

export function judgeJob(stores: Stores, job: InputJob, collector?: KnownCollector): Acceptance {
  const lists: Record<keyof Acceptance, EndpointOutcome[]> = { taken: [], loaded: [], scraped: [], misread: [] };
  for (const one of job.kind.accept(job, collector?.settings)) {
    lists[stageOf(one)].push([one.endpoint, outcomeOfObjection(one, job.source, collector?.id)]);
  }
  for (const { position, at, references } of asReadBy(collector, job).endpoints) {
    for (const reference of references) {
      const outcomes = [
        readable(stores, job.source, at, reference),
        mayReadSecret(stores, collector, job.source, at, reference),
      ];
      lists[reference.isReadAtScrape ? 'scraped' : 'taken'].push([position, worst(outcomes)]);
    }
  }
  // The hop that reaches an annotated object reports its defects.
  if (job.source.defects.length && job.kind.storedIn === 'object') lists.taken = refusals(job);
  const { taken, loaded, scraped, misread } = lists;
  if (!taken.length && !loaded.length && !scraped.length && !misread.length) return ACCEPTED;
  return {
    taken: new JobOutcomes(taken),
    loaded: new JobOutcomes(loaded),
    scraped: new JobOutcomes(scraped),
    misread: new JobOutcomes(misread),
  };
}

function stageOf(one: Objection): keyof Acceptance {
  if (stopsCollector(one)) return 'loaded';
  return one.cause === 'misread' ? 'misread' : one.cause === 'skipped' ? 'scraped' : 'taken';
}

function refusals({ source, kind, endpoints }: InputJob): EndpointOutcome[] {
  const positions = new Map(endpoints.map(({ at, position }) => [pathAsGiven(source.body, at).join(), position]));
  const depth = endpoints[0]?.at.length;
  return source.defects.map((defect) => {
    const { path, text, isUnknownField } = defect;
    const field = showPath(path);
    const problem = isUnknownField
      ? rules.unknownField({ field, kind: kind.id })
      : rules.invalidMonitor({ text: `${field} ${text}`, fix: `correct ${field}` }, retyping(source, defect));
    return [positions.get(path.slice(0, depth).join()), fail(problem, defectPlace(source, defect))];
  });
}

/** How the checker reports an objection to a setting of `entry`. */
export function outcomeOfObjection(one: Objection, entry: Entry, collector = ''): Outcome {
  const at = place(entry, ...one.path);
  const setting = (field: string, value: string) =>
    setField(field, place(entry, ...one.path.slice(0, -1), field), value);
  const remedy = 'change' in one && one.change && setting(one.change.field, one.change.value);
  switch (one.cause) {
    case 'refused':
      return fail(rules.invalidMonitor(one, remedy), at);
    case 'skipped':
      return fail(rules.endpointSkipped(one), at);
    case 'invalid-setting':
      return fail(rules.invalidEndpoint(one), at);
    case 'invalid-rule':
      return fail(rules.invalidRelabeling(one), at);
    case 'long-timeout':
      return fail(rules.timeoutExceedsInterval(one, setting(one.field, one.interval)), at);
    case 'file-denied':
      return fail(rules.fileAccessDenied({ ...one, collector }), at);
    case 'no-such-class':
      return fail(rules.unknownScrapeClass({ ...one, collector }), at);
    case 'rejected':
      return fail(rules.collectorRejects({ ...one, collector }, remedy), at);
    case 'config-refused':
      return fail(rules.configRefused(one), at);
    case 'reconciliation-fails':
      return fail(rules.reconciliationFails(one, remedy), at);
    case 'version-dependent':
      return suspect(rules.operatorDependent(one), at);
    case 'misread':
      return flawed(rules.settingMisread(one), at);
    case 'needs-collector':
      return unknown(one.text, SETTLE.collector);
    case 'unknown':
      return unknown(one.text, one.fix);
  }
}
