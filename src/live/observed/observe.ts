/** Sets what the collectors observed beside each scrape that was followed, and says which are still to be waited for. */

import type { Examined } from '../../check/engine';
import { type Followed, stepsOf } from '../../check/hops/follow';
import type { Cause } from '../../check/report/findings';
import { type Covers, narrowed, type Only, type Shown, unreached, type View, viewOf } from '../../check/report/view';
import { hasFailed } from '../../check/results/outcome';
import type { NotFollowed } from '../../check/results/report';
import type { ScrapeContext } from '../../check/scrape/scrape-context';
import { RULES } from '../../check/warnings/rules';
import type { Cluster } from '../../cluster/cluster';
import { ASKING_KINDS } from '../../cluster/object-kinds';
import { objectId } from '../../kube/names';
import { isListed } from '../../prometheus/job';
import { append, gather, unique } from '../../util/collections';
import type { Asked } from '../ask/ask';
import type { Rejections } from '../ask/statuses';
import { changeIn, disputedAmong } from './awaited';
import { scrapeNamedBy, unexplainedAmong, warnOfDuplicates } from './other-pools';
import { isDown, narrowedPool, type Pool, Pools } from './pools';
import { quotable } from './quote';
import { withTargets } from './scraped';
import { ABSENT, isIdle, unobserved, withoutTargets } from './unscraped';

interface Question {
  readonly covers: Covers;
  readonly isWhole: boolean;
  readonly only?: Only;
  /** The scrapes that the files would change, to which no observation applies. Each maps to its present form. */
  readonly changed: ReadonlyMap<Followed, Followed | undefined>;
}

export interface Observations {
  readonly asked: readonly Asked[];
  readonly rejections: Rejections;
}

interface LiveView extends View {
  readonly pools: readonly NotFollowed[];
  /** Why some collectors of the shown scrapes could not be asked. */
  readonly caveats: readonly string[];
  /** What `--wait` is waiting for, by the position of the scrape. */
  readonly awaited: ReadonlyMap<number, string>;
}

interface Judged extends Shown {
  readonly awaits?: string;
  /** A caveat about this scrape alone. */
  readonly doubt?: string;
  /** Why its collector was not asked, or did not answer in full. */
  readonly silence?: readonly [collector: string, text: string];
}

export function liveViewOf(examined: Examined, observations: Observations, question: Question): LiveView {
  const { index } = examined;
  const { covers, only = { ids: new Set(), found: new Set() } } = question;
  const pools = new Pools(index, observations.asked);
  const show = (followed: Followed, position: number, at?: Asked): Judged | undefined => {
    const pool = pools.poolOf(followed.scrape, position, at);
    const part = shownPartOf(followed, pool, covers);
    if (!part || isConversion(part.followed.scrape, pool, covers)) return undefined;
    if (question.changed.has(followed)) return unapplied(part.followed, part.pool, question.changed.get(followed));
    return judged(part.followed, observations, at ?? pools.collectorOf(followed.scrape), part.pool);
  };
  const shown = examined.followed.map((followed, position) => show(followed, position));
  for (const pool of pools.all()) {
    const named = !pool.claim && pool.targets.length > 0 && scrapeNamedBy(index, pool);
    if (named) shown.push(show(named, shown.length, pool.asked));
  }

  const all = pools.all();
  const scraped = new Set(gather(all, ({ targets }) => gather(targets, ({ ids }) => ids)));
  const findings = unreached(index, shown, only, scraped);
  const duplicates = examined.causes.filter(({ problem }) => problem.rule.id === RULES['duplicate-scrape'].id);
  warnOfDuplicates(all, covers, new Set(gather(duplicates, ({ scrapes }) => [...scrapes])), findings);
  const causes = examined.causes.filter((cause) => !mayBeScraped(index.cluster, cause, scraped));
  const view = viewOf({ ...examined, causes }, shown, covers, findings);

  const disputed = disputedAmong(view.causes, index.cluster.directives);
  const awaited = new Map(disputed.map((position) => [position, 'the objects and the collector disagree']));
  for (const [position, one] of shown.entries()) if (one?.awaits) awaited.set(position, one.awaits);
  return {
    ...view,
    unfollowed: withoutAnswered(view, shown, observations),
    pools: unexplainedAmong(all, covers, question.isWhole),
    caveats: [...shown.flatMap((one) => one?.doubt ?? []), ...caveatsOf(shown, observations.asked)],
    awaited,
  };
}

/** Whether a warning that nothing scrapes an object is refuted by a target, or rests on kinds that could not be read. */
function mayBeScraped(cluster: Cluster, { problem: { rule }, at }: Cause, scraped: ReadonlySet<string>): boolean {
  if (!at || ![RULES['unscraped-workload'].id, RULES['annotations-not-read'].id].includes(rule.id)) return false;
  return scraped.has(at.entry.id) || !cluster.holdsAll(['Service', ...ASKING_KINDS], at.entry.namespace);
}

/** The pools themselves are listed in place of the configuration that holds their jobs. */
function withoutAnswered({ unfollowed }: View, shown: readonly (Judged | undefined)[], { asked }: Observations) {
  const answered = new Set(gather(asked, ({ answer, account }) => answer && [account.namespace]));
  const observed = new Set(gather(shown, (one) => one?.observed && [one.scrape.job.source]));
  return unfollowed.filter(
    ({ entry, reaches }) => !observed.has(entry) && !(reaches === 'any' && answered.has(entry.namespace)),
  );
}

function shownPartOf(followed: Followed, whole: Pool | undefined, covers: Covers) {
  const { scrape } = followed;
  const [asked, pool] = [narrowed(followed, covers), whole && narrowedPool(scrape, whole, covers)];
  const hasCoveredTargets = !!pool?.targets.some(({ ids }) => ids.some(covers));
  if (!asked) return hasCoveredTargets ? { followed, pool } : undefined;
  // A broad monitor selects many a Service that lacks its port, and has its targets elsewhere.
  const isForOthers =
    !scrape.routes.length && !isListed(scrape.job.discovery.via) && !pool?.targets.length && whole?.targets.length;
  return isForOthers ? undefined : { followed: asked, pool };
}

/** VictoriaMetrics' operator copies a monitor into a kind of its own, if it is set to. The two are one scrape. */
function isConversion(
  { index: { cluster }, job, collector, readers }: ScrapeContext,
  pool: Pool | undefined,
  covers: Covers,
) {
  const { namespace, name, kind } = job.source;
  const conversions = collector?.settings.reader?.convertsTo ?? {};
  const copy = conversions[kind];
  if (copy) return readers.length > 1 && pool?.hasJob === false && !cluster.has(copy, namespace, name);
  const original = Object.keys(conversions).find((one) => conversions[one] === kind);
  return (
    !!original &&
    cluster.has(original, namespace, name) &&
    (covers(objectId(original, namespace, name)) || !covers(job.source.id))
  );
}

/** The objects cannot show whether the files fix an error that only the collector reports. */
function unapplied(followed: Followed, pool?: Pool, before?: Followed): Judged {
  const failed = before && !hasFailed(stepsOf(before)) && pool?.targets.find(isDown);
  const { job, endpoint } = followed.scrape;
  const doubt =
    failed &&
    `${job.source.id}[${endpoint.position}] fails at present, and only a scrape can show whether the files fix the error: ${quotable(failed.lastError)}`;
  return { ...followed, awaits: 'the objects in the cluster differ from the files', doubt: doubt || undefined };
}

function judged(followed: Followed, { asked, rejections }: Observations, collector?: Asked, pool?: Pool): Judged {
  const { scrape } = followed;
  const has = (health: string) => !!pool?.targets.some((target) => target.health === health);
  const silence = collector?.silence && ([collector.id, collector.silence.text] as const);
  if (pool && (has('down') || (has('up') && !pool.isPartial)))
    return { ...withTargets(followed, pool), silence, awaits: changeIn(scrape, pool) };
  const rejection = rejections.of(scrape.job.source, scrape.collector?.entry);
  if (pool && !pool.targets.length && !pool.isPartial && !(pool.hasStrays && pool.hasJob !== false))
    return withoutTargets(followed, pool, rejection);

  return withoutObservation(unobserved(followed, collector, rejection), asked, collector, pool);
}

function withoutObservation(followed: Followed, asked: readonly Asked[], collector?: Asked, pool?: Pool): Judged {
  const { scrape } = followed;
  if (!collector) {
    if (scrape.collector)
      return {
        ...followed,
        silence: [scrape.collector.id, 'no pod of the collector was found that can list its targets'],
      };
    const isUnselected =
      hasFailed(followed.steps.slice(0, 2)) && asked.length > 0 && asked.every(({ answer }) => answer);
    return { ...followed, observed: isUnselected ? ABSENT : undefined };
  }
  const text =
    collector.silence?.text ??
    (pool?.targets.length
      ? 'the collector has not scraped some targets yet; check again in a minute, or pass --wait'
      : 'the collector does not say which job each target belongs to');
  return {
    ...followed,
    silence: [collector.id, text],
    awaits: collector.silence?.isLasting || isIdle(scrape) ? undefined : text,
  };
}

/** Each cause is said once. A plain collector that did not answer may have had any of the scrapes. */
function caveatsOf(shown: readonly (Judged | undefined)[], asked: readonly Asked[]): string[] {
  const ofPlain = gather(asked, ({ id, entry, silence }) =>
    !entry && silence ? [[id, silence.text] as const] : undefined,
  );
  const byText = new Map<string, string[]>();
  for (const [id, text] of [...gather(shown, (one) => one?.silence && [one.silence]), ...ofPlain])
    append(byText, text, id);
  return [...byText].map(
    ([text, ids]) => `for ${unique(ids).join(', ')}, some verdicts come from the objects alone: ${text}`,
  );
}
