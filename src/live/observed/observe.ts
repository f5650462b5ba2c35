/** Sets what the collectors observed beside each scrape that was followed, and says which are still to be waited for. */

import type { Examined } from '../../check/engine';
import type { Followed } from '../../check/hops/follow';
import { type Cause, isSuppressed } from '../../check/report/findings';
import { type Covers, narrowed, type Only, type Shown, unreached, type View, viewOf } from '../../check/report/view';
import { hasFailed } from '../../check/results/outcome';
import type { NotFollowed } from '../../check/results/report';
import type { ScrapeContext } from '../../check/scrape/scrape-context';
import { RULES } from '../../check/warnings/rules';
import { type Entry, givenObject } from '../../cluster/entry';
import { isListed } from '../../prometheus/job';
import { append, gather, unique } from '../../util/collections';
import type { Asked } from '../ask/ask';
import type { Rejections } from '../ask/statuses';
import type { LiveObject } from '../read/reader';
import { narrowedPool, type Pool, Pools } from './pools';
import { withTargets } from './scraped';
import { ABSENT, isIdle, unobserved, withoutTargets } from './unscraped';

export interface Question {
  readonly covers: Covers;
  readonly isWhole: boolean;
  readonly only?: Only;
  /** Whether the files would change a scrape, so that no observation speaks for it. */
  isChanged(followed: Followed): boolean;
}

export interface Observations {
  readonly asked: readonly Asked[];
  readonly rejections: Rejections;
}

export interface LiveView extends View {
  readonly pools: readonly NotFollowed[];
  /** Why some collectors of the shown scrapes could not be asked. */
  readonly caveats: readonly string[];
  /** For each scrape that time may still change, by its position: what is awaited. */
  readonly awaited: ReadonlyMap<number, string>;
}

interface Judged extends Shown {
  readonly awaits?: string;
  /** Why its collector was not asked, or did not answer in full. */
  readonly silence?: readonly [collector: string, text: string];
}

export function liveViewOf(examined: Examined, observations: Observations, question: Question): LiveView {
  const { index } = examined;
  const { covers, only = { ids: new Set(), found: new Set() } } = question;
  const pools = new Pools(index, observations.asked);
  const shown = examined.followed.map((followed, position) => {
    const pool = pools.poolOf(followed.scrape, position);
    const part = shownPartOf(followed, pool, covers);
    if (!part || isConversion(part.followed.scrape, pool, covers)) return undefined;
    if (question.isChanged(followed))
      return { ...part.followed, awaits: 'the cluster does not hold what the files say' } as Judged;
    return judged(part.followed, part.pool, pools.collectorOf(followed.scrape), observations);
  });
  const findings = unreached(index, shown, only);
  const duplicates = examined.causes.filter(({ problem }) => problem.rule.id === RULES['duplicate-scrape'].id);
  const warned = new Set(gather(duplicates, ({ scrapes }) => [...scrapes]));
  pools.warnOfDuplicates(findings, covers, (position) => warned.has(position));

  const view = viewOf(examined, shown, covers, findings);
  const awaited = gather(shown, (one, position) => (one?.awaits ? [[position, one.awaits] as const] : undefined));
  const answered = observations.asked.filter(({ answer }) => answer);
  const observed = new Set<Entry | undefined>(gather(shown, (one) => one?.observed && [one.scrape.job.source]));
  // The pools themselves are listed in place of the configuration that holds their jobs.
  const isAnswered = ({ entry, reaches }: View['unfollowed'][number]) =>
    observed.has(entry) || (reaches === 'any' && answered.some(({ account }) => account.namespace === entry.namespace));
  return {
    ...view,
    unfollowed: view.unfollowed.filter((one) => !isAnswered(one)),
    pools: pools.unexplained(covers, question.isWhole),
    caveats: caveatsOf(shown, observations.asked),
    awaited: new Map([...disputedIn(view, examined), ...awaited]),
  };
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
    (covers(`${original}/${namespace}/${name}`) || !covers(job.source.id))
  );
}

function judged(
  followed: Followed,
  pool: Pool | undefined,
  collector: Asked | undefined,
  observations: Observations,
): Judged {
  const { scrape } = followed;
  const rejection = observations.rejections.of(scrape.job.source, scrape.collector?.entry);
  const has = (health: string) => !!pool?.targets.some((target) => target.health === health);
  const silence = collector?.silence && ([collector.id, collector.silence.text] as const);
  if (pool && (has('down') || (has('up') && !pool.isPartial)))
    return { ...withTargets(followed, pool), silence, awaits: changeIn(scrape, pool) };
  if (pool && !pool.targets.length && !pool.isPartial && !(pool.hasStrays && pool.hasJob))
    return withoutTargets(followed, pool, rejection);

  return withoutObservation(
    unobserved(followed, collector, rejection),
    collector,
    !!pool?.targets.length,
    observations,
  );
}

function withoutObservation(
  followed: Followed,
  collector: Asked | undefined,
  hasTargets: boolean,
  { asked }: Observations,
): Judged {
  const { scrape } = followed;
  if (!scrape.collector) {
    const isUnselected =
      hasFailed(followed.steps.slice(0, 2)) && asked.length > 0 && asked.every(({ answer }) => answer);
    return { ...followed, observed: isUnselected ? ABSENT : undefined };
  }
  if (!collector)
    return { ...followed, silence: [scrape.collector.id, 'no pod of it with an API for targets was found'] };
  const text =
    collector.silence?.text ??
    (hasTargets ? 'it has not scraped some targets yet' : 'it does not name the job of each target');
  return {
    ...followed,
    silence: [collector.id, text],
    awaits: collector.silence?.isLasting || isIdle(scrape) ? undefined : text,
  };
}

/** What is under way, so that the targets which are up now say little of those to come. */
function changeIn({ reach }: ScrapeContext, { targets }: Pool): string | undefined {
  const rolling = unique(reach.workloads.map(({ entry }) => entry)).find(isRollingOut);
  if (rolling) return `${rolling.id} is rolling out`;
  if (targets.every(({ isLeaving }) => isLeaving)) return 'the collector has only pods that are being deleted';
  return targets.some(({ health }) => health === 'unscraped')
    ? 'the collector has not scraped some targets yet'
    : undefined;
}

interface Rollout extends LiveObject {
  readonly spec?: { replicas?: number; updateStrategy?: { type?: string; rollingUpdate?: { partition?: number } } };
  readonly status?: Readonly<Record<string, number | undefined>>;
}

function isRollingOut(entry: Entry): boolean {
  const { metadata, spec = {}, status = {} } = givenObject(entry) as Rollout;
  if (!/^(Deployment|StatefulSet|DaemonSet)$/.test(entry.kind) || !status.observedGeneration) return false;
  const { type, rollingUpdate } = spec.updateStrategy ?? {};
  const wanted = Math.max(status.desiredNumberScheduled ?? 0, status.replicas ?? 0, spec.replicas ?? 0);
  const isBehind = (status.updatedReplicas ?? status.updatedNumberScheduled ?? 0) < wanted;
  return (
    (isBehind && type !== 'OnDelete' && !rollingUpdate?.partition) ||
    status.observedGeneration < (metadata.generation ?? 0)
  );
}

/** The scrapes with a warning that the collector may be scraping what was there before, unless that is suppressed. */
function disputedIn({ causes }: View, { index }: Examined): [number, string][] {
  const isDispute = ({ severity, problem: { observation, rule } }: Cause) =>
    severity === 'warning' && (!!observation || rule.id === RULES['collector-disagrees'].id);
  const disputes = causes.filter((cause) => isDispute(cause) && !isSuppressed(cause, index.cluster.directives));
  return gather(disputes, ({ scrapes }) =>
    [...scrapes].map((position) => [position, 'the objects and the collector disagree']),
  );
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
