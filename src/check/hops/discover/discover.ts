import { type Cluster, showAccount } from '../../../cluster/cluster';
import { jobPlace } from '../../../cluster/jobs';
import { place } from '../../../cluster/place';
import { setField } from '../../../cluster/remedy';
import { apiAccountOf, discoversIn } from '../../../collectors/profile';
import { TOKEN_DIR } from '../../../kube/well-known';
import { rulesToWatch, WATCHED, type WatchedResource } from '../../../prometheus/discovery';
import { isListed } from '../../../prometheus/job';
import { isOlder } from '../../../prometheus/values';
import { memoized, unique } from '../../../util/collections';
import { showPath } from '../../../util/path';
import { asWarning, fail, flawed, type Outcome, PASS, SETTLE, suspect, unknown, worst } from '../../results/outcome';
import { perIndex } from '../../scrape/cluster-index';
import type { KnownCollector } from '../../scrape/collectors';
import { grantingCollector, notGranted } from '../../scrape/grants';
import { attachesNodes, discoveryRoleOf, type ScrapeContext } from '../../scrape/scrape-context';
import { cutsOffApiServer, policiesOf } from '../network/policies';
import { RULES } from './rules';

const INGRESSES = [{ group: 'networking.k8s.io', resource: 'ingresses' }];

/** May the collector list and watch in the target's namespace? */
export function discover(scrape: ScrapeContext): Outcome {
  const { index, job, collector } = scrape;
  // A job that lists its targets asks the API server for nothing, unless it probes Ingresses.
  const isList = isListed(job.discovery.via);
  if (isList && !job.discovery.selector) {
    return worst([(collector && missingAccount(index.cluster, collector)) ?? PASS, mayFindMonitor(scrape)]);
  }
  if (!collector) return unknown('no collector is known, so its RBAC rights cannot be checked', SETTLE.collector);
  const obstacle = tokenObstacle(index.cluster, collector);
  if (obstacle) return obstacle;

  const { rights } = collector;
  const watched = isList ? INGRESSES : WATCHED[discoveryRoleOf(scrape)];
  const isUngranted = ({ resource }: WatchedResource) =>
    isList ? rights.lacksIngresses : resource === 'endpoints' && rights.lacksEndpoints;
  const ungranted = watched.filter(isUngranted);
  const namespaces = watchesEverywhere(index)(collector)(watched) ? [] : namespacesToWatch(scrape);
  const outcomes = namespaces.map((namespace) =>
    mayWatch(scrape, collector, discoversIn(rights, namespace) ? ungranted : watched, namespace),
  );
  if (!isList && attachesNodes(scrape) && !rights.listsNodes) outcomes.push(mayWatch(scrape, collector, WATCHED.node));
  const policy = !collector.helperAccount && cutsOffApiServer(policiesOf(index).onCollector(collector));
  if (policy) {
    outcomes.push(unknown(`${policy.id} limits the collector's egress, and no rule seems to reach the API server`));
  }
  return worst([...outcomes, mayFindMonitor(scrape)]);
}

/** Most collectors may list and watch across the cluster, so their scrapes need no check for each namespace. */
const watchesEverywhere = perIndex(({ cluster: { rbac } }) =>
  memoized((collector: KnownCollector) =>
    memoized((watched: readonly WatchedResource[]) =>
      watched.every(({ group, resource }) =>
        ['list', 'watch'].every((verb) => rbac.allows(apiAccountOf(collector), { verb, group, resource })),
      ),
    ),
  ),
);

/** The outcome for a collector that cannot call the API server as its own account, or that might not. */
function tokenObstacle(cluster: Cluster, collector: KnownCollector): Outcome | undefined {
  const { id, entry, installation } = collector;
  if (!entry || !installation) return undefined;
  const { hasOwnApiServer, tokenOffPath, changesPods, mountPaths } = installation;
  if (hasOwnApiServer)
    return unknown(`${id} is configured with its own API server connection, so its rights cannot be checked`);
  const missing = missingAccount(cluster, collector);
  if (missing) return missing;
  if (tokenOffPath) {
    if (changesPods)
      return unknown(`${id} has no ServiceAccount token unless one of its volume mounts supplies the token`);
    const at = place(entry, ...tokenOffPath);
    const message = 'automountServiceAccountToken is false, so the collector cannot reach the API server';
    const remedy = setField(showPath(tokenOffPath.slice(1)), at, true);
    return fail(RULES['collector-token-missing'](message, 'set automountServiceAccountToken: true', remedy), at);
  }
  const hasOwnToken = mountPaths.some((path) => path.replace(/\/$/, '') === TOKEN_DIR);
  return hasOwnToken ? unknown(`${id} mounts a token of its own, which the API server may not accept`) : undefined;
}

function missingAccount(cluster: Cluster, collector: KnownCollector): Outcome | undefined {
  const { entry, installation } = collector;
  const account = apiAccountOf(collector);
  if (!entry || !installation?.accountPath || !cluster.lacksAccount(account)) return undefined;
  const message = `the collector runs as ${showAccount(account)}, which nothing in the input creates`;
  const problem = RULES['collector-token-missing'](message, 'create the ServiceAccount, or correct serviceAccountName');
  return fail({ ...problem, absent: showAccount(account) }, place(entry, ...installation.accountPath));
}

/**
 * The namespaces in which the collector needs rights, where undefined means all. Each namespace is watched
 * separately, so a missing right does no harm in a namespace with no target.
 */
function namespacesToWatch({ job, reach: { namespaces }, routes }: ScrapeContext): readonly (string | undefined)[] {
  if (!namespaces) return [undefined];
  if (isListed(job.discovery.via)) return namespaces;
  const ofTargets = new Set(routes.map(({ workload }) => workload?.namespace));
  const withTargets = namespaces.filter((namespace) => ofTargets.has(namespace));
  return withTargets.length ? withTargets : namespaces;
}

function mayWatch(
  { index: { cluster }, job }: ScrapeContext,
  collector: KnownCollector,
  watched: readonly WatchedResource[],
  namespace?: string,
): Outcome {
  const account = apiAccountOf(collector);
  const may = (verb: string, { group, resource }: WatchedResource) =>
    cluster.rbac.allows(account, { verb, group, resource, namespace });
  const show = (some: readonly WatchedResource[]) => some.map(({ resource }) => resource).join(', ');
  const at = jobPlace(job, 'namespaces');
  const unlisted = watched.filter((one) => !may('list', one));
  if (!unlisted.length) {
    // An informer whose watch is refused keeps what it listed, and lists again after a pause.
    const unwatched = watched.filter((one) => may('watch', one) === false);
    if (!unwatched.length) return PASS;
    const message = `${showAccount(account)} may list ${show(unwatched)}, but nothing in the input lets it watch them, so the collector finds new targets late`;
    return flawed(RULES['watch-forbidden'](message, "add the verb watch to the collector's role"), at);
  }
  const [where, binding] =
    namespace === undefined
      ? ['across the cluster', 'a ClusterRoleBinding; with `any: true`, Roles in each namespace are not enough']
      : [`in ${namespace || "the monitor's namespace"}`, 'a Role and a RoleBinding in that namespace'];
  const message = `nothing in the input lets ${showAccount(account)} list and watch ${show(unlisted)} ${where}`;
  const rules = rulesToWatch(unlisted, ['list', 'watch']);
  const remedy = grantingCollector(cluster, collector, job.source, { purpose: 'discovery', rules, namespace });
  const isDenied = unlisted.some((one) => may('list', one) === false);
  const problem = RULES['discovery-forbidden'](message, `grant that with ${binding}`, remedy);
  const outcome = notGranted(cluster, isDenied, problem, at);
  // From 3.10 on, Prometheus has a client-go that fills its cache from a watch alone, if the API server allows that.
  const mayStream = !isOlder(collector.settings.version, 3, 10) && unlisted.every((one) => may('watch', one));
  return mayStream ? asWarning(outcome) : outcome;
}

/**
 * A target allocator has no operator, so it needs the right to list monitors itself. It skips a kind that it may not
 * list, and exits if it may not list and watch Namespaces:
 * open-telemetry/opentelemetry-operator, cmd/otel-allocator/internal/watcher/promOperator.go.
 *
 * What it needs differs between its releases, so a missing right is only a warning.
 */
function mayFindMonitor({ index: { cluster }, job, collector }: ScrapeContext): Outcome {
  const scope = collector?.installation?.listsMonitors;
  if (!scope || !collector.entry || collector.rights.discovers === true) return PASS;
  const account = apiAccountOf(collector);
  const namespace = scope === 'everywhere' ? undefined : job.source.namespace;
  const ofMonitors = [{ verb: 'list', group: job.kind.group, resource: job.kind.plural, namespace }];
  const ofNamespaces = ['list', 'watch'].map((verb) => ({ verb, group: '', resource: 'namespaces' }));
  const missing = [...ofMonitors, ...(scope === 'everywhere' ? ofNamespaces : [])].filter(
    (request) => !cluster.rbac.allows(account, request),
  );
  if (!missing.length) return PASS;

  const resources = unique(missing.map(({ resource }) => resource)).join(' and ');
  const where = namespace === undefined ? 'across the cluster' : `in ${namespace || "the monitor's namespace"}`;
  const message = `nothing in the input lets ${showAccount(account)} list and watch ${resources} ${where}, which the target allocator needs to find the monitor`;
  if (!cluster.isComplete) return unknown(message, SETTLE.complete);
  const fix = `grant that with a ${namespace === undefined ? 'ClusterRole and a ClusterRoleBinding' : 'Role and a RoleBinding'}`;
  return suspect(RULES['discovery-forbidden'](message, fix), place(collector.entry, 'spec', 'targetAllocator'));
}
