/** Joins each scrape to its pool of targets at a collector, and speaks of the pools as a whole. */

import type { Findings } from '../../check/report/findings';
import type { Covers } from '../../check/report/view';
import type { NotFollowed } from '../../check/results/report';
import type { ClusterIndex } from '../../check/scrape/cluster-index';
import type { ScrapeContext } from '../../check/scrape/scrape-context';
import { RULES } from '../../check/warnings/rules';
import { showAccount } from '../../cluster/cluster';
import type { Entry } from '../../cluster/entry';
import { endpointPlace } from '../../cluster/jobs';
import { place } from '../../cluster/place';
import { rootOf } from '../../cluster/workloads';
import { objectId } from '../../kube/names';
import { isListed } from '../../prometheus/job';
import { append, cached, gather, lazy, memoized, unique } from '../../util/collections';
import type { Answer, Asked, SeenTarget } from '../ask/ask';
import { answerInStatus } from '../ask/statuses';
import { quotable } from './errors';

export interface PoolTarget extends SeenTarget {
  /** The topmost owner of its pod, if that pod was read. */
  readonly workload?: Entry;
  /** The ids of its pod, workload and Service. */
  readonly ids: readonly string[];
  /** Whether its pod is being deleted, or is gone. */
  readonly isLeaving: boolean;
}

/** What one collector has for one scrape. */
export interface Pool extends Pick<Answer, 'hasFailedReload' | 'isPartial' | 'hasStrays'> {
  readonly collector: string;
  readonly name: string;
  /** Undefined where the collector did not show its configuration. */
  readonly hasJob?: boolean;
  readonly targets: readonly PoolTarget[];
  /** Whether a few targets stand for all. */
  readonly isSampled?: boolean;
}

/** A scrape, with its position among all. */
type Claim = readonly [ScrapeContext, number];

export class Pools {
  private readonly byName = new Map<string, Asked>();
  /** For each collector and each of its pools, a scrape that explains the pool. */
  private readonly claims = new Map<Asked, Map<string, Claim>>();

  constructor(
    private readonly index: ClusterIndex,
    private readonly asked: readonly Asked[],
  ) {
    for (const one of asked) this.byName.set(showAccount(one.account), one).set(one.id, one);
  }

  /** The collector of a scrape, if it is one that can be asked. A preset may know it by its account alone. */
  collectorOf({ collector }: ScrapeContext): Asked | undefined {
    return (
      collector &&
      this.byName.get(collector.entry || this.byName.has(collector.id) ? collector.id : showAccount(collector.account))
    );
  }

  /** A monitor that no known collector selects is looked for at them all. */
  poolOf(scrape: ScrapeContext, position: number): Pool | undefined {
    const { job, endpoint, collector } = scrape;
    const name = job.kind.scrapePool(job, endpoint, collector?.settings);
    const asked = collector ? this.collectorOf(scrape) : this.ownerOfPool().get(name);
    const answer = asked ? asked.answer : answerInStatus(job.source, name);
    if (!answer) return undefined;
    // An older vmagent lists a target under the label `job` of its group.
    const strays = gather(endpoint.targetGroups ?? [], ({ labels }) =>
      labels?.job && answer.jobs?.has(labels.job) === false ? [labels.job] : [],
    );
    const names = unique([name, ...strays]);
    for (const one of names) if (asked) cached(this.claims, asked, () => new Map()).set(one, [scrape, position]);
    const lists = names.flatMap((one) => [answer.pools.get(one) ?? []]);
    const targets = gather(lists, (list) =>
      job.kind.sharesJob ? this.byObject(list).get(job.source.id) : this.located(list),
    );
    const { hasFailedReload, isPartial, hasStrays, jobs } = answer;
    const by = asked?.id ?? "Google's target status";
    return {
      collector: by,
      name,
      targets,
      hasJob: jobs?.has(name),
      hasFailedReload,
      isPartial,
      hasStrays,
      isSampled: !asked,
    };
  }

  /** Lists the pools that no scrape has claimed, the failing ones first. An empty one is in no scope but the whole. */
  unexplained(covers: Covers, isWhole: boolean): NotFollowed[] {
    const listed = gather(this.asked, (asked) => {
      const { id, answer } = asked;
      const isAll = isWhole || covers(id);
      const names = unique([...(answer?.pools.keys() ?? []), ...(answer?.jobs ?? [])]);
      return names
        .filter((name) => !this.claims.get(asked)?.has(name))
        .map((name) => ({
          id,
          name,
          targets: this.located(answer?.pools.get(name) ?? []).filter(({ ids }) => isAll || ids.some(covers)),
        }))
        .filter(({ targets }) => isAll || targets.length);
    });
    const hasFailed = ({ targets }: (typeof listed)[number]) => Number(targets.some(isDown));
    return listed
      .sort((a, b) => hasFailed(b) - hasFailed(a))
      .map(({ id, name, targets }) => ({
        object: id,
        reason: `no object that was read explains its job ${name}; ${showHealth(targets)}`,
      }));
  }

  /** Warns of each pair of pools that scrape one URL, unless the checker's own rule speaks of them. */
  warnOfDuplicates(findings: Findings, covers: Covers, isJudged: (position: number) => boolean): void {
    for (const asked of this.asked) {
      for (const { first, second, target } of this.overlapsOf(asked, covers)) {
        const claims = [second, first].flatMap((name) =>
          [this.claims.get(asked)?.get(name) ?? []].filter((one) => one.length),
        ) as Claim[];
        const splitsSeries = claims.length === 2 && claims.some(([{ endpoint }]) => endpoint.seriesRules?.length);
        if (splitsSeries || claims.some(([, position]) => isJudged(position))) continue;
        const message = `${asked.id} scrapes ${quotable(target.url)} for both ${first} and ${second}, so it stores the series twice`;
        const [scrape] = claims.find(([{ job }]) => !job.kind.sharesJob) ?? [];
        const owner = asked.entry ?? asked.workload;
        const at = scrape ? endpointPlace(scrape) : owner && place(owner);
        const positions = claims.filter(([{ job }]) => !job.kind.sharesJob).map(([, position]) => position);
        findings.add(
          'warning',
          RULES['duplicate-scrape'](message, 'remove one of the two jobs, or narrow what it selects'),
          at,
          positions,
        );
      }
    }
  }

  private overlapsOf(asked: Asked, covers: Covers) {
    const [firstPools, overlaps] = [
      new Map<string, string>(),
      new Map<string, { first: string; second: string; target: PoolTarget }>(),
    ];
    const isCovered = (name: string) => {
      const job = this.claims.get(asked)?.get(name)?.[0].job;
      return job && !job.kind.sharesJob && covers(job.source.id);
    };
    for (const [second, list] of [...(asked.answer?.pools ?? [])].sort(([a], [b]) => (a < b ? -1 : 1))) {
      for (const target of this.located(list)) {
        const first = cached(firstPools, target.url, () => second);
        const matters = first !== second && ([asked.id, ...target.ids].some(covers) || [first, second].some(isCovered));
        if (matters) cached(overlaps, `${first} ${second}`, () => ({ first, second, target }));
      }
    }
    return overlaps.values();
  }

  private readonly ownerOfPool = lazy(
    () =>
      new Map(gather(this.asked, (one) => [...(one.answer?.pools.keys() ?? [])].map((name) => [name, one] as const))),
  );

  private readonly located = memoized(
    (targets: readonly SeenTarget[]) => targets.map((one) => this.locate(one)),
    Infinity,
  );

  /** All annotated Services or pods share one pool. */
  private readonly byObject = memoized((targets: readonly SeenTarget[]) => {
    const byId = new Map<string, PoolTarget[]>();
    for (const target of this.located(targets)) for (const id of new Set(target.ids)) append(byId, id, target);
    return byId;
  }, Infinity);

  private locate(target: SeenTarget): PoolTarget {
    const { cluster } = this.index;
    const { namespace = '', pod: name, service } = target;
    const pod = name ? cluster.get('Pod', namespace, name) : undefined;
    const workload = pod && rootOf(cluster, pod);
    const ids = [
      name && objectId('Pod', namespace, name),
      workload?.id,
      service && objectId('Service', namespace, service),
    ];
    const isLeaving = pod ? !!pod.metadata.deletionTimestamp : !!name && cluster.surelyLacks('Pod', namespace, name);
    return { ...target, workload, ids: ids.filter((id): id is string => !!id), isLeaving };
  }
}

export const isDown = ({ health }: SeenTarget) => health === 'down';

function showHealth(targets: readonly SeenTarget[]): string {
  const down = targets.filter(isDown);
  if (down[0]) return `${down.length} of its ${targets.length} targets fail: ${quotable(down[0].lastError)}`;
  return targets.length ? `none of its ${targets.length} targets fails` : 'it has no target';
}

/** The pool with only the targets that were asked about. Those of pods that are being deleted may fail, and do not count. */
export function narrowedPool({ job }: ScrapeContext, pool: Pool, covers: Covers): Pool {
  const isWhole = covers(job.source.id) || isListed(job.discovery.via) || pool.isSampled;
  const targets = isWhole ? pool.targets : pool.targets.filter(({ ids }) => ids.some(covers));
  const staying = targets.filter(({ isLeaving, workload, health }) => !(isLeaving && workload && health === 'down'));
  return { ...pool, targets: staying.length ? staying : targets };
}
