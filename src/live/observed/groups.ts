/** Sorts a pool's targets into groups, and matches each with the targets that the objects predict. */

import { allTargetsOf, type Followed, type FollowedTarget } from '../../check/hops/follow';
import type { FollowedAddress } from '../../check/hops/listed/targets';
import { hasFailed, type Problem } from '../../check/results/outcome';
import { type AnyTarget, defaultPort } from '../../check/scrape/target';
import { RULES } from '../../check/warnings/rules';
import { isListed } from '../../prometheus/job';
import { attempt } from '../../util/attempt';
import { append, cached, gather, unique } from '../../util/collections';
import { isKnown } from '../../util/placeholder';
import { type Failure, failureOf } from './errors';
import type { Pool, PoolTarget } from './pools';

export type Expected = FollowedTarget | FollowedAddress;
type Url = Pick<AnyTarget, 'scheme' | 'port' | 'path'>;

/** The targets of one workload or host that share a URL and a result. */
export interface Group extends Url {
  readonly name: string;
  /** The targets that the objects predict for the same workload or host. */
  readonly expected: readonly Expected[];
  readonly failure?: Failure;
  /** Set where the objects ask for another URL, so that the collector's configuration is behind them. */
  readonly lag?: Problem;
  readonly targets: PoolTarget[];
}

const MAY_BE_OLD = 'if the objects have just changed, give the collector a few minutes to catch up, and check again';

export function groupsOf(followed: Followed, pool: Pool): Group[] {
  const { scrape } = followed;
  const isList = isListed(scrape.job.discovery.via);
  const hostIn = (address = '') => attempt(() => new URL(`http://${address}`).hostname) ?? address;
  const byKey = new Map<string | undefined, Expected[]>();
  for (const one of allTargetsOf(followed)) {
    append(byKey, isList ? hostIn(one.target.labels?.get('__address__')) : one.target.discovered?.workload.id, one);
  }
  const groups = new Map<string, Group>();
  for (const target of pool.targets.filter(({ health }) => health !== 'unscraped')) {
    const url = attempt(() => new URL(target.url));
    const expected = byKey.get(isList ? url?.hostname : target.workload?.id) ?? [];
    const { scheme, port, path } = url ? partsOf(url) : (expected[0]?.target ?? { scheme: 'http', path: '' });
    const name = target.workload?.id ?? expected[0]?.target.discovered?.workload.id ?? url?.host ?? 'some pods';
    const failure = target.health === 'down' ? failureOf(scrape, scheme, target.lastError) : undefined;
    const key = `${name} ${isList && url?.host} ${scheme} ${port} ${path} ${failure?.problem.message}`;
    const group = { name, scheme, port, path, expected, failure, targets: [] };
    cached(groups, key, () => ({ ...group, lag: lagOf(followed, pool, group) })).targets.push(target);
  }
  return [...groups.values()];
}

function partsOf({ protocol, port, pathname }: URL): Url {
  const scheme = protocol.slice(0, -1);
  return {
    scheme,
    port: Number(port) || defaultPort(scheme),
    path: attempt(() => decodeURIComponent(pathname)) ?? pathname,
  };
}

/** Only relabeling that was followed to its end says which targets there should be. */
function isPredicted({ scrape, steps }: Followed, { isSampled }: Pool): boolean {
  const isSelected = steps.some(([hop, { status }]) => hop === 'select' && status === 'pass');
  return isSelected && !scrape.hasUnseenClass && !isListed(scrape.job.discovery.via) && !isSampled;
}

const disagreement = ({ collector }: Pool, text: string) =>
  RULES['collector-disagrees'](`${collector} ${text}`, MAY_BE_OLD);

function lagOf(followed: Followed, pool: Pool, group: Group): Problem | undefined {
  const show = ({ scheme, port, path }: Url) => `${scheme} :${port}${path}`;
  const urls = unique(group.expected.map(({ target }) => (target.port ? show(target) : '')));
  const differs = urls.length > 0 && urls.every((url) => url && isKnown(url) && url !== show(group));
  if (!differs || !isPredicted(followed, pool)) return undefined;
  return disagreement(
    pool,
    `scrapes ${group.name} at ${show(group)}, though the objects ask for ${urls.join(' and ')}`,
  );
}

/** The running pods that the objects select, and that the collector has no target for. */
export function missedPods(followed: Followed, pool: Pool, unmet: readonly Expected[]): Problem[] {
  const present = new Set(pool.targets.map(({ workload }) => workload?.id));
  if (followed.drops.length || present.has(undefined) || !isPredicted(followed, pool)) return [];
  const running = gather(unmet, ({ target: { discovered }, steps }) =>
    discovered?.workload.livePod?.body.status?.podIP && !hasFailed(steps) ? [discovered.workload.id] : undefined,
  );
  return unique(running)
    .filter((id) => !present.has(id))
    .map((id) => disagreement(pool, `has no target for the pods of ${id}, though the objects select them`));
}
