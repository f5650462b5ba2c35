/** Warnings about the `namespace` label of series, and about who can read other tenants' series. */

import { showAccount } from '../../cluster/cluster';
import { endpointPlace } from '../../cluster/jobs';
import { overwritesNamespace } from '../../collectors/profile';
import { gather } from '../../util/collections';
import { tokenSentBy } from '../hops/auth/credentials';
import { type Followed, type FollowedTarget, hasFailed } from '../hops/follow';
import { tenantsOf } from '../hops/relabel/series';
import type { Warning } from '../results/outcome';
import type { ScrapeContext } from '../scrape/scrape-context';
import { namespaceOverwritten, tenantToken } from './rules';

export function overwrittenNamespace({ scrape, targets }: Followed): Warning[] {
  const { job, endpoint, collector } = scrape;
  const reads = (label: string) => endpoint.seriesRules?.some(({ sourceLabels }) => sourceLabels?.includes(label));
  const tenants = reads('namespace') ? tenantsOf(endpoint) : [];
  const hasOwnNamespace = ({ listener, target, steps }: FollowedTarget) =>
    (listener?.exportsNamespace || tenants.some((tenant) => tenant !== target.discovered.workload.namespace)) &&
    !hasFailed(steps);
  if (!targets.some(hasOwnNamespace) || reads('exported_namespace')) return [];

  const isForced = collector && overwritesNamespace(collector.settings, job.source);
  if (endpoint.honorLabels && !isForced) return [];
  const problem = namespaceOverwritten({ collector: isForced ? collector.id : undefined });
  return [{ problem, at: endpointPlace(scrape, 'honorLabels') }];
}

export function tenantTokens({ scrape, targets }: Followed): Warning[] {
  const { endpoint } = scrape;
  const guarded = endpoint.seriesRules && targets.find(({ listener }) => listener?.needsToken !== false)?.target;
  if (!guarded) return [];
  const tenants = tenantsOf(endpoint).filter((namespace) => namespace !== guarded.discovered.workload.namespace);
  return gather(tenants, (namespace) => {
    const holder = readerIn(scrape, namespace, guarded.path);
    return holder ? [{ problem: tenantToken({ holder, namespace }), at: endpointPlace(scrape) }] : undefined;
  });
}

/** A Secret or account in the namespace with which the whole path can be read. */
function readerIn(scrape: ScrapeContext, namespace: string, path: string): string | undefined {
  const sent = tokenSentBy(scrape);
  if (sent.kind !== 'none' && sent.secret?.namespace === namespace) return sent.secret.id;
  if (sent.kind === 'token' && sent.account.namespace === namespace) return showAccount(sent.account);
  // Whoever runs the collector has what it sends.
  const { collector } = scrape;
  if (sent.kind !== 'none' && collector?.account.namespace === namespace) return showAccount(collector.account);
  const { rbac } = scrape.index.cluster;
  const accounts = [...rbac.subjectsIn(namespace), { namespace, name: 'default' }];
  const reader = accounts.find((account) => rbac.allows(account, { verb: 'get', path }));
  return reader && showAccount(reader);
}
