/** Joins each scrape to its pool of targets at a collector. */

import type { Covers } from '../../check/report/view';
import type { ClusterIndex } from '../../check/scrape/cluster-index';
import type { ScrapeContext } from '../../check/scrape/scrape-context';
import { showAccount } from '../../cluster/cluster';
import type { Entry } from '../../cluster/entry';
import { rootOf } from '../../cluster/workloads';
import { objectId } from '../../kube/names';
import { isListed } from '../../prometheus/job';
import { append, cached, gather, lazy, memoized, unique } from '../../util/collections';
import type { Answer, Asked, SeenTarget } from '../ask/ask';
import { answerInStatus } from '../ask/statuses';

export interface PoolTarget extends SeenTarget {
  /** The topmost owner of its pod, if that pod was read. */
  readonly workload?: Entry;
  /** The ids of its pod, workload and Service. */
  readonly ids: readonly string[];
  /** Whether its pod is being deleted, or is gone. */
  readonly isLeaving: boolean;
}

/** What one collector has for one scrape. */
export interface Pool extends Omit<Answer, 'pools' | 'jobs'> {
  readonly collector: string;
  readonly name: string;
  /** Undefined where the collector did not show its configuration. */
  readonly hasJob?: boolean;
  readonly targets: readonly PoolTarget[];
  /** Whether `targets` is only a sample. */
  readonly isSampled?: boolean;
}

/** A scrape, with its position among all. */
interface Claim {
  readonly scrape: ScrapeContext;
  readonly position: number;
}

/** A pool of a collector, with a scrape that explains it, if one does. */
export interface ListedPool {
  readonly asked: Asked;
  readonly name: string;
  readonly targets: readonly PoolTarget[];
  readonly claim?: Claim;
}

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

  /** If no known collector selects the monitor, its pool is looked for at every collector. */
  poolOf(scrape: ScrapeContext, position: number, at?: Asked): Pool | undefined {
    const { job, endpoint, collector } = scrape;
    const name = job.kind.scrapePool(job, endpoint, collector?.settings);
    const asked = at ?? (collector ? this.collectorOf(scrape) : this.ownerOfPool().get(name));
    const answer = asked ? asked.answer : answerInStatus(job.source, name);
    if (!answer) return undefined;
    // An older vmagent lists a target under the label `job` of its group.
    const strays = gather(endpoint.targetGroups ?? [], ({ labels }) =>
      labels?.job && answer.jobs?.has(labels.job) === false ? [labels.job] : [],
    );
    const names = unique([name, ...strays]);
    for (const one of names) if (asked) cached(this.claims, asked, () => new Map()).set(one, { scrape, position });
    const lists = gather(names, (one) => (answer.pools.has(one) ? [answer.pools.get(one) as SeenTarget[]] : undefined));
    const targets = gather(lists, (list) =>
      job.kind.sharesJob ? this.byObject(list).get(job.source.id) : this.located(list),
    );
    const by = asked?.id ?? "Google's target status";
    return { ...answer, collector: by, name, targets, hasJob: answer.jobs?.has(name), isSampled: !asked };
  }

  /** Every pool and job of every collector. */
  all(): ListedPool[] {
    return gather(this.asked, (asked) => {
      const { pools, jobs = [] } = asked.answer ?? {};
      return unique([...(pools?.keys() ?? []), ...jobs])
        .sort()
        .map((name) => ({
          asked,
          name,
          targets: this.located(pools?.get(name) ?? []),
          claim: this.claims.get(asked)?.get(name),
        }));
    });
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

/** The pool with only the targets that were asked about. Failures of pods that are being deleted do not count. */
export function narrowedPool({ job }: ScrapeContext, pool: Pool, covers: Covers): Pool {
  const isWhole = covers(job.source.id) || isListed(job.discovery.via) || pool.isSampled;
  const targets = isWhole ? pool.targets : pool.targets.filter(({ ids }) => ids.some(covers));
  const staying = targets.filter(({ isLeaving, workload, health }) => !(isLeaving && workload && health === 'down'));
  return { ...pool, targets: staying.length ? staying : targets };
}
