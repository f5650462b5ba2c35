import { type Cluster, showAccount } from '../../../cluster/cluster';
import { jobPlace } from '../../../cluster/jobs';
import { place } from '../../../cluster/place';
import { setField } from '../../../cluster/remedy';
import { apiAccountOf, discoversIn } from '../../../collectors/profile';
import { TOKEN_DIR } from '../../../kube/well-known';
import { rulesToWatch, WATCHED, type WatchedResource } from '../../../prometheus/discovery';
import { memoized } from '../../../util/collections';
import { type Path, showPath } from '../../../util/path';
import { fail, flawed, type Outcome, PASS, SETTLE, unknown, worst } from '../../results/outcome';
import { perIndex } from '../../scrape/cluster-index';
import type { KnownCollector } from '../../scrape/collectors';
import { grantingCollector, notGranted } from '../../scrape/grants';
import { attachesNodes, discoveryRoleOf, type ScrapeContext } from '../../scrape/scrape-context';
import { cutsOffApiServer, policiesOf } from '../network/policies';
import * as rules from './rules';

/** May the collector list and watch in the target's namespace? */
export function discover(scrape: ScrapeContext): Outcome {
  const { index, collector } = scrape;
  if (!collector) return unknown('no collector is known, so neither are its rights', SETTLE.collector);
  const obstacle = tokenObstacle(index.cluster, collector);
  if (obstacle) return obstacle;

  const { rights } = collector;
  const watched = WATCHED[discoveryRoleOf(scrape)];
  const ungranted = watched.filter(({ resource }) => resource === 'endpoints' && rights.lacksEndpoints);
  const namespaces = watchesEverywhere(index)(collector)(watched) ? [] : namespacesThatMatter(scrape);
  const outcomes = namespaces.map((namespace) =>
    mayWatch(scrape, collector, discoversIn(rights, namespace) ? ungranted : watched, namespace),
  );
  if (attachesNodes(scrape) && !rights.listsNodes) outcomes.push(mayWatch(scrape, collector, WATCHED.node));
  const policy = !collector.helperAccount && cutsOffApiServer(policiesOf(index).onCollector(collector));
  if (policy) {
    outcomes.push(unknown(`${policy.id} limits the collector's egress, and no rule seems to reach the API server`));
  }
  return worst(outcomes);
}

/** Most collectors may list and watch across the cluster, which spares each of their scrapes the question. */
const watchesEverywhere = perIndex(({ cluster: { rbac } }) =>
  memoized((collector: KnownCollector) =>
    memoized((watched: readonly WatchedResource[]) =>
      watched.every(({ group, resource }) =>
        ['list', 'watch'].every((verb) => rbac.allows(apiAccountOf(collector), { verb, group, resource })),
      ),
    ),
  ),
);

/** Why the collector does not call the API server as its own account, or may not. */
function tokenObstacle(cluster: Cluster, collector: KnownCollector): Outcome | undefined {
  const { id, entry, installation } = collector;
  const account = apiAccountOf(collector);
  if (!entry || !installation) return undefined;
  const { hasOwnApiServer, accountPath, tokenOffPath, changesPods, mountPaths } = installation;
  const missing = (exists: boolean, path: Path) => {
    const at = place(entry, ...path);
    const remedy = exists && setField(showPath(path.slice(1)), at, true);
    return fail(rules.collectorTokenMissing({ account: showAccount(account), exists }, remedy), at);
  };
  if (hasOwnApiServer) return unknown(`${id} discovers through an API server of its own choosing`);
  if (accountPath && cluster.lacksAccount(account)) return missing(false, accountPath);
  if (tokenOffPath) {
    return changesPods
      ? unknown(`${id} has no token unless one of its own mounts supplies it`)
      : missing(true, tokenOffPath);
  }
  const hasOwnToken = mountPaths.some((path) => path.replace(/\/$/, '') === TOKEN_DIR);
  return hasOwnToken ? unknown(`${id} mounts a token of its own, which the API server may not take`) : undefined;
}

/**
 * Each namespace is watched apart from the others, so one that holds no target does no harm. Undefined stands for all
 * namespaces.
 */
function namespacesThatMatter({ reach: { namespaces }, routes }: ScrapeContext): readonly (string | undefined)[] {
  const holding = namespaces?.filter((namespace) => routes.some(({ workload }) => workload?.namespace === namespace));
  return holding?.length ? holding : (namespaces ?? [undefined]);
}

function mayWatch(
  { index: { cluster }, job }: ScrapeContext,
  collector: KnownCollector,
  watched: readonly WatchedResource[],
  namespace?: string,
): Outcome {
  const ask = (verb: string) =>
    watched.map(({ group, resource }) =>
      cluster.rbac.allows(apiAccountOf(collector), { verb, group, resource, namespace }),
    );
  const namesOf = (isMeant: (i: number) => boolean) =>
    watched.filter((_, i) => isMeant(i)).map(({ resource }) => resource);
  const [account, at] = [showAccount(apiAccountOf(collector)), jobPlace(job, 'namespaces')];
  const lists = ask('list');
  if (lists.every(Boolean)) {
    // An informer whose watch is refused keeps what it listed, and lists again after a pause.
    const watches = ask('watch');
    const resources = namesOf((i) => watches[i] === false);
    return resources.length ? flawed(rules.watchForbidden({ account, resources }), at) : PASS;
  }
  const lacked = rulesToWatch(
    watched.filter((_, i) => !lists[i]),
    ['list', 'watch'],
  );
  const remedy = grantingCollector(cluster, collector, job.source, { purpose: 'discovery', rules: lacked, namespace });
  const problem = rules.discoveryForbidden({ account, resources: namesOf((i) => !lists[i]), namespace }, remedy);
  return notGranted(cluster, lists.includes(false), problem, at);
}
