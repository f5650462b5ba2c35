/** Whether the API server and one collector accept a job, endpoint by endpoint. */

import type { Entry } from '../../../cluster/entry';
import type { InputJob } from '../../../cluster/jobs';
import { defectPlace, place } from '../../../cluster/place';
import { correcting, type MaybeRemedy, retyping, setField } from '../../../cluster/remedy';
import type { ScrapeSettings } from '../../../collectors/profile';
import { nounOf } from '../../../kinds/catalogue';
import { USUAL_OPERATOR } from '../../../kinds/operator/objections';
import { SHORTEN_TIMEOUT } from '../../../prometheus/flaws';
import type { LocatedEndpoint } from '../../../prometheus/job';
import { type Objection, stopsCollector } from '../../../prometheus/objection';
import { append, gather, memoized } from '../../../util/collections';
import { showPath } from '../../../util/path';
import { pathAsGiven } from '../../../util/shape';
import {
  doubtedInPart,
  fail,
  flawed,
  type Outcome,
  type Problem,
  SETTLE,
  suspect,
  unknown,
  worst,
} from '../../results/outcome';
import { type ClusterIndex, perIndex } from '../../scrape/cluster-index';
import type { KnownCollector } from '../../scrape/collectors';
import { asReadBy, type ScrapeContext } from '../../scrape/scrape-context';
import { operatorVersionOf } from '../select/operators';
import { holdsValue, mayReadSecret } from './references';
import { RULES } from './rules';

interface Acceptance {
  /** Whether the API server and the operator accept the job. A bad endpoint drops all the others too. */
  readonly taken: JobOutcomes;
  /** Whether the collector can load the configuration that is made from the job. */
  readonly loaded: JobOutcomes;
  /** Whether the collector scrapes each endpoint. A bad endpoint does not affect the others. */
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
const acceptancesOf = perIndex((index) =>
  memoized((job: InputJob) => memoized((collector?: KnownCollector) => judgeJob(index, job, collector), Infinity), 1),
);

/** A collector's settings with the version of its operator. A preset may describe any release, so it gets none. */
export const settingsOf = perIndex((index) =>
  memoized((collector: KnownCollector): ScrapeSettings => {
    const assumed = collector.isOperated && collector.entry ? USUAL_OPERATOR : undefined;
    return { ...collector.settings, operatorVersion: operatorVersionOf(index, collector) ?? assumed };
  }, Infinity),
);

/** The acceptance of a scrape's job, which all the endpoints of the job share. */
export function acceptanceOf({ index, writtenJob, collector }: ScrapeContext): Acceptance {
  return acceptancesOf(index)(writtenJob)(collector);
}

export function judgeJob(
  index: ClusterIndex,
  job: InputJob,
  collector?: KnownCollector,
  settings = collector && settingsOf(index)(collector),
): Acceptance {
  const { stores } = index;
  const lists: Record<keyof Acceptance, EndpointOutcome[]> = { taken: [], loaded: [], scraped: [], misread: [] };
  for (const one of job.kind.accept(job, settings)) {
    lists[stageOf(one)].push([one.endpoint, outcomeOfObjection(one, job.source, collector)]);
  }
  for (const { position, at, references } of asReadBy(collector, job).endpoints) {
    for (const reference of references) {
      const named = place(job.source, ...at, ...reference.path);
      const outcome = worst([holdsValue(stores, reference, named), mayReadSecret(stores, collector, reference, named)]);
      lists[reference.isReadAtScrape ? 'scraped' : 'taken'].push([position, outcome]);
    }
  }
  if (job.kind.mayStopCollector && !settings?.reader) lists.loaded.push(...emptyClientIds(index, job));
  // The hop that reaches an annotated object reports its defects.
  if (job.source.defects.length && job.kind.storedIn === 'object') lists.taken = schemaDefects(job);
  const { taken, loaded, scraped, misread } = lists;
  if (!taken.length && !loaded.length && !scraped.length && !misread.length) return ACCEPTED;
  return {
    taken: new JobOutcomes(taken),
    loaded: new JobOutcomes(loaded),
    scraped: new JobOutcomes(scraped),
    misread: new JobOutcomes(misread),
  };
}

/** The operator checks only that the key exists. In a part of a cluster, something else may still fill it. */
function emptyClientIds({ stores, cluster }: ClusterIndex, { source, endpoints }: InputJob): EndpointOutcome[] {
  return gather(endpoints, ({ position, at, credentials }): EndpointOutcome[] => {
    const id = credentials?.type === 'oauth2' ? credentials.clientId : undefined;
    const store = id && stores.holding(id, source.namespace);
    if (!id || store?.text(id.key) !== '') return [];
    const text = `oauth2.clientId names key "${id.key}" of ${store.id}, which is empty`;
    const problem = problemOfFlaw('config-refused', text, 'store the OAuth2 client id under that key');
    return [[position, doubtedInPart(cluster.isComplete, problem, place(source, ...at, 'oauth2', 'clientId'))]];
  });
}

function stageOf(one: Objection): keyof Acceptance {
  if (stopsCollector(one)) return 'loaded';
  if (one.cause === 'misread') return 'misread';
  return one.cause === 'skipped' ? 'scraped' : 'taken';
}

function schemaDefects({ source, kind, endpoints }: InputJob): EndpointOutcome[] {
  const positions = new Map(endpoints.map(({ at, position }) => [pathAsGiven(source.body, at).join(), position]));
  const depth = endpoints[0]?.at.length;
  return source.defects.map((defect) => {
    const { path, text, isUnknownField } = defect;
    const field = showPath(path);
    const problem = isUnknownField
      ? unknownField(field, kind.id, correcting(defect))
      : problemOfFlaw('refused', `${field} ${text}`, correcting(defect), retyping(source, defect), nounOf(kind.id));
    return [positions.get(path.slice(0, depth).join()), fail(problem, defectPlace(source, defect))];
  });
}

function unknownField(field: string, kind: string, fix: string): Problem {
  const message = `${field} is not a field of a ${kind}, so strict validation refuses the ${nounOf(kind)} and lenient validation drops the field`;
  return RULES['unknown-field'](message, field.endsWith('File') ? `refer to a Secret instead: ${SECRET_FIELDS}` : fix);
}

/** How the checker reports an objection to a setting of `entry`. */
export function outcomeOfObjection(one: Objection, entry: Entry, by?: KnownCollector): Outcome {
  const collector = by?.id ?? '';
  const at = place(entry, ...one.path);
  const noun = nounOf(entry.kind);
  const dropped = dropping(noun);
  const setting = ({ field, value }: { field: string; value: string }) =>
    setField(field, place(entry, ...one.path.slice(0, -1), field), value);
  switch (one.cause) {
    case 'long-timeout': {
      const { field, timeout, interval, isInherited } = one;
      const message = `${field} ${timeout} is longer than ${isInherited ? "the collector's " : ''}interval ${interval}, so ${dropped}`;
      const remedy = setting({ field, value: interval });
      return fail(RULES['timeout-exceeds-interval'](message, SHORTEN_TIMEOUT, remedy), at);
    }
    case 'file-denied': {
      const message = `${one.field} names a file, which ${collector} forbids, so ${dropped}`;
      const fix = `refer to a Secret in the ${noun}'s namespace: ${SECRET_FIELDS}`;
      return fail(RULES['file-access-denied'](message, fix), at);
    }
    case 'no-such-class': {
      const message = `scrapeClass "${one.name}" is not defined on ${collector}, which has ${one.defined.join(', ') || 'none'}, so ${dropped}`;
      const fix = 'name a scrape class that the collector defines, or remove scrapeClass';
      return fail(RULES['unknown-scrape-class'](message, fix), at);
    }
    case 'rejected': {
      const message = `${one.text}, so ${collector} drops the ${noun}`;
      return fail(RULES['collector-rejects'](message, one.fix, one.change && setting(one.change)), at);
    }
    case 'version-dependent':
      return suspect(problemOfFlaw(one.cause, one.text, one.fix, undefined, noun), at);
    case 'misread':
      return flawed(RULES['setting-misread'](one.text, one.fix), at);
    case 'needs-collector':
      return unknown(one.text, SETTLE.collector);
    case 'unknown':
      return unknown(one.text, one.fix);
    default: {
      const cause = one.cause === 'config-refused' && by?.settings.hasAllocator ? 'allocator-stops' : one.cause;
      return fail(problemOfFlaw(cause, one.text, one.fix, one.change && setting(one.change), noun), at);
    }
  }
}

const dropping = (noun: string) => `the operator drops the whole ${noun}`;
const SECRET_FIELDS = 'authorization.credentials for a token, tlsConfig.ca for a CA';

/** For each cause of an objection, the rule that reports it and the consequence that ends its message. */
const consequencesFor = (noun: string) =>
  ({
    refused: ['invalid-monitor', `the API server refuses the ${noun}`],
    skipped: ['endpoint-skipped', 'the collector skips the endpoint'],
    'invalid-setting': ['invalid-endpoint', dropping(noun)],
    'invalid-rule': ['invalid-relabeling', dropping(noun)],
    'config-refused': ['config-refused', 'Prometheus refuses its whole new configuration'],
    'allocator-stops': ['config-refused', 'the target allocator cannot load any monitor'],
    'reconciliation-fails': ['reconciliation-fails', 'the operator cannot reconcile the Prometheus'],
    'version-dependent': ['operator-dependent', `some versions of the operator drop the whole ${noun}`],
  }) as const;

export function problemOfFlaw(
  cause: keyof ReturnType<typeof consequencesFor>,
  text: string,
  fix: string,
  remedy?: MaybeRemedy,
  noun = 'monitor',
) {
  const [id, consequence] = consequencesFor(noun)[cause];
  return RULES[id](`${text}, so ${consequence}`, fix, remedy);
}
