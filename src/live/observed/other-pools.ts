/** The pools that no followed scrape accounts for, and those that repeat another. */

import type { Followed } from '../../check/hops/follow';
import type { Findings } from '../../check/report/findings';
import { plural } from '../../check/report/text';
import type { Covers } from '../../check/report/view';
import type { NotFollowed } from '../../check/results/report';
import type { ClusterIndex } from '../../check/scrape/cluster-index';
import { SOME_TARGET } from '../../check/scrape/endpoint';
import { RULES } from '../../check/warnings/rules';
import { type Entry, NO_LABELS } from '../../cluster/entry';
import { endpointPlace } from '../../cluster/jobs';
import { place } from '../../cluster/place';
import { SCRAPE_KINDS } from '../../kinds/catalogue';
import type { ScrapeKind } from '../../kinds/interfaces/scrape-kind';
import { vmRuleKind } from '../../kinds/victoria-metrics/kinds';
import { objectId } from '../../kube/names';
import { isListed, type LocatedEndpoint, type LocatedJob } from '../../prometheus/job';
import { cached, gather } from '../../util/collections';
import { isDown, type ListedPool, type PoolTarget } from './pools';
import { quotable } from './quote';

/**
 * A scrape with no hops, for a pool that is named after an object whose scrapes could not be followed. Either the user may
 * not list that kind of object, or the object has nothing but service discovery.
 */
export function scrapeNamedBy(index: ClusterIndex, { name: pool, asked }: ListedPool): Followed | undefined {
  const [, namespace = '', name = '', position = '0'] = /^\w+\/([^/]+)\/([^/]+)(?:\/(\d{1,3}))?$/.exec(pool) ?? [];
  const isOfVm = asked.pods.some(({ scraper }) => scraper.misnamesPools);
  const kinds = SCRAPE_KINDS.filter(
    ({ storedIn, hasManagedCollector }) => storedIn === 'object' && !hasManagedCollector,
  );
  for (const kind of name ? kinds.filter(({ group }) => isOfVm || group !== vmRuleKind.group) : []) {
    const job = blankJobOf(kind, namespace, name, Number(position));
    const endpoint = job.endpoints[Number(position)] as LocatedEndpoint;
    if (!endpoint || kind.scrapePool(job, endpoint) !== pool) continue;
    const id = objectId(kind.id, namespace, name);
    const held = index.cluster.byId(kind.id, id);
    if (held ? kind.read(held).some(({ endpoints }) => endpoints.length) : index.cluster.holdsAll([kind.id], namespace))
      continue;
    const unread = { id, kind: kind.id, labels: NO_LABELS, annotations: NO_LABELS, metadata: {}, defects: [] };
    const source: Entry = held ?? { ...job.source, ...unread, origin: { isLive: true }, given: { metadata: {} } };
    const written = { ...job, kind, source, requirements: [] };
    const collector = index.collectors.installed.find((one) => one.id === asked.id);
    const reach = { services: [], workloads: [], isUnplaced: false, routes: [] };
    const scrape = { index, job: written, writtenJob: written, endpoint, collector, reach, readers: [], routes: [] };
    return { scrape: { ...scrape, hasUnseenClass: true }, steps: [], targets: [], addresses: [], drops: [] };
  }
  return undefined;
}

/** An empty job, which serves only to give the path of each field in an object of this kind. */
function blankJobOf(kind: ScrapeKind, namespace: string, name: string, lastPosition: number): LocatedJob {
  const endpoint = isListed(kind.via) ? SOME_TARGET : {};
  const body = kind.write({ discovery: { via: kind.via }, endpoints: Array(lastPosition + 1).fill(endpoint) });
  return kind.read({ namespace, name, body })[0] as LocatedJob;
}

/** The failing pools come first. An empty pool is listed only if the scope covers its collector. */
export function unexplainedAmong(pools: readonly ListedPool[], covers: Covers, isWhole: boolean): NotFollowed[] {
  const listed = gather(pools, ({ asked: { id }, name, claim, targets: all }) => {
    const isAll = isWhole || covers(id);
    const targets = all.filter(({ ids }) => isAll || ids.some(covers));
    return !claim && (isAll || targets.length) ? [{ id, name, targets, down: targets.filter(isDown) }] : undefined;
  });
  return listed
    .sort((a, b) => Math.sign(b.down.length) - Math.sign(a.down.length))
    .map(({ id, name, targets, down }) => {
      const health = down[0] ? `${down.length} down: ${quotable(down[0].lastError)}` : 'none down';
      const size = targets.length ? `${plural(targets.length, 'target')}, ${health}` : 'no target';
      return { object: id, reason: `no object that was read explains the collector's job ${name}, which has ${size}` };
    });
}

/** Warns of each pair of pools in which a collector scrapes one URL. The scrapes in `warned` have that warning already. */
export function warnOfDuplicates(
  pools: readonly ListedPool[],
  covers: Covers,
  warned: ReadonlySet<number>,
  findings: Findings,
) {
  for (const [first, second, { url }] of overlapsAmong(pools, covers)) {
    const claims = gather([second, first], ({ claim }) => claim && [claim]);
    const splitsSeries = claims.length === 2 && claims.some(({ scrape }) => scrape.endpoint.seriesRules?.length);
    const own = claims.filter(({ scrape }) => !scrape.job.kind.sharesJob);
    if (splitsSeries || claims.some(({ position }) => warned.has(position))) continue;
    const { id, entry = first.asked.workload } = first.asked;
    const problem = RULES['duplicate-scrape'](
      `${id} scrapes ${quotable(url)} for both ${first.name} and ${second.name}, so it stores the series twice`,
      'remove one of the two jobs, or narrow its selector',
    );
    const at = own[0] ? endpointPlace(own[0].scrape) : entry && place(entry);
    const positions = own.map(({ position }) => position);
    findings.add('warning', problem, at, positions);
  }
}

function overlapsAmong(pools: readonly ListedPool[], covers: Covers) {
  const firstPools = new Map<string, ListedPool>();
  const overlaps = new Map<string, [ListedPool, ListedPool, PoolTarget]>();
  const isCovered = ({ asked, claim }: ListedPool) =>
    covers(claim && !claim.scrape.job.kind.sharesJob ? claim.scrape.job.source.id : asked.id);
  for (const second of pools) {
    for (const target of second.targets) {
      const first = cached(firstPools, `${second.asked.id} ${target.url}`, () => second);
      const matters = first !== second && (target.ids.some(covers) || isCovered(first) || isCovered(second));
      if (matters) cached(overlaps, `${second.asked.id} ${first.name} ${second.name}`, () => [first, second, target]);
    }
  }
  return overlaps.values();
}
