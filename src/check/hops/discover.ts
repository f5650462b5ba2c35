import { discoversIn } from '../../collectors/presets';
import { TOKEN_DIR } from '../../kube/well-known';
import type { CollectorView } from '../collection/audience';
import { attachesNodes, usesEndpointSlices } from '../collection/inherited';
import { showAccount } from '../model/cluster';
import { place } from '../model/place';
import { cutsOffApiServer } from '../network/policies';
import { fail, flawed, lacking, type Outcome, PASS, SETTLE, unknown, worst } from '../outcome';
import { rules } from '../rules';
import type { Scrape } from '../scrape-context';

/** May that collector list and watch in the target's namespace? */
export function discover(scrape: Scrape): Outcome {
  const { world, monitor, collector, reach, routes } = scrape;
  if (!collector) return unknown('no collector is known, so neither are its rights', SETTLE.collector);
  const { entry, spec, account } = collector;
  if (spec.apiserverConfig) return unknown(`${collector.id} discovers through an API server of its own choosing`);
  if (entry && world.cluster.lacksAccount(account)) {
    return fail(
      rules.collectorTokenMissing({ account: showAccount(account), exists: false }),
      place(entry, 'spec', 'serviceAccountName'),
    );
  }
  if (entry && spec.automountServiceAccountToken === false) {
    if (spec.volumeMounts?.length || spec.containers?.length)
      return unknown(`${collector.id} has no token unless one of its own mounts supplies it`);
    return fail(
      rules.collectorTokenMissing({ account: showAccount(account), exists: true }),
      place(entry, 'spec', 'automountServiceAccountToken'),
    );
  }

  const mounts = [spec, ...(spec.containers ?? [])].flatMap(({ volumeMounts = [] }) => volumeMounts);
  if (mounts.some(({ mountPath }) => mountPath?.replace(/\/$/, '') === TOKEN_DIR)) {
    return unknown(`${collector.id} mounts a token of its own, which the API server may not take`);
  }

  const isSlice = usesEndpointSlices(scrape);
  const resources =
    monitor.kind === 'PodMonitor' ? ['pods'] : [isSlice ? 'endpointslices' : 'endpoints', 'services', 'pods'];
  // Each namespace is watched apart from the others, so one that holds no target does no harm.
  const holding = reach.namespaces?.filter((namespace) =>
    routes.some(({ workload }) => workload.namespace === namespace),
  );
  const namespaces = holding?.length ? holding : (reach.namespaces ?? [undefined]);
  const ungranted = resources.filter((resource) => resource === 'endpoints' && collector.lacksEndpoints);
  const outcomes = namespaces.map((namespace) =>
    mayWatch(scrape, collector, discoversIn(collector, namespace) ? ungranted : resources, namespace),
  );
  if (attachesNodes(scrape) && !collector.listsNodes) outcomes.push(mayWatch(scrape, collector, ['nodes']));
  const policy = cutsOffApiServer(world.policies.isolatingCollector(collector));
  if (policy)
    outcomes.push(unknown(`${policy.id} limits the collector's egress, and no rule seems to reach the API server`));
  return worst(outcomes);
}

function mayWatch(
  { world, monitor }: Scrape,
  { account }: CollectorView,
  resources: string[],
  namespace?: string,
): Outcome {
  const { rbac, isComplete } = world.cluster;
  const ask = (verb: string) =>
    resources.map((resource) => {
      const group = resource === 'endpointslices' ? 'discovery.k8s.io' : '';
      return rbac.allows(account, { verb, group, resource, namespace });
    });
  const at = place(monitor.entry, 'spec', 'namespaceSelector');
  const answers = ask('list');
  if (answers.every(Boolean)) {
    // An informer whose watch is refused keeps what it listed, and lists again after a pause.
    const watches = ask('watch');
    const refused = resources.filter((_, i) => watches[i] === false);
    return refused.length
      ? flawed(rules.watchForbidden({ account: showAccount(account), resources: refused }), at)
      : PASS;
  }
  const problem = rules.discoveryForbidden({
    account: showAccount(account),
    resources: resources.filter((_, i) => !answers[i]),
    namespace,
  });
  if (!answers.includes(false))
    return unknown(problem.message, world.cluster.hasUnplaced ? SETTLE.namespace : undefined);
  return lacking(isComplete, problem, at);
}
