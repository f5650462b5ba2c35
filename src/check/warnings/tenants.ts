/** Warnings about the `namespace` label of series, and about who can read other tenants' series. */

import { credentialsOf } from '../collection/credentials';
import { type Followed, hasFailed } from '../follow';
import { showAccount } from '../model/cluster';
import { endpointPlace } from '../model/monitors';
import { tenantsOf } from '../relabeling/series-filters';
import type { Findings } from '../report/findings';
import { rules } from '../rules';

export function warnOfOverwrittenNamespace({ scrape, targets }: Followed, position: number, findings: Findings): void {
  const { monitor, endpoint, index, collector } = scrape;
  if (!endpoint.metricRelabelings && !targets.some(({ listener }) => listener?.exportsNamespace)) return;
  const reached = targets.filter(({ steps }) => !hasFailed(steps));
  const reads = (label: string) =>
    endpoint.metricRelabelings?.some(({ sourceLabels }) => sourceLabels?.includes(label));
  const tenants = reads('namespace') ? tenantsOf(endpoint) : [];
  const hasOwn = reached.some(
    ({ listener, target }) =>
      listener?.exportsNamespace || tenants.some((tenant) => tenant !== target.route.workload.namespace),
  );
  if (!hasOwn || reads('exported_namespace')) return;

  const { enforcedNamespaceLabel, excludedFromEnforcement = [], overrideHonorLabels } = collector?.spec ?? {};
  const isExempt = excludedFromEnforcement.some(
    ({ resource, namespace, name }) =>
      resource === `${monitor.kind.toLowerCase()}s` &&
      namespace === monitor.entry.namespace &&
      (!name || name === monitor.entry.name),
  );
  const isForced = overrideHonorLabels || (enforcedNamespaceLabel === 'namespace' && !isExempt);
  if (endpoint.honorLabels && !isForced) return;
  findings.add(
    'warning',
    rules.namespaceOverwritten({ collector: isForced ? collector?.id : undefined }),
    endpointPlace(monitor, index, 'honorLabels'),
    [position],
  );
}

export function warnOfTenantTokens({ scrape, targets }: Followed, position: number, findings: Findings): void {
  const { world, monitor, endpoint, index } = scrape;
  const guarded = endpoint.metricRelabelings && targets.find(({ listener }) => listener?.needsToken !== false)?.target;
  if (!guarded) return;
  const { rbac } = world.cluster;
  const credentials = credentialsOf(scrape);
  for (const namespace of tenantsOf(endpoint)) {
    if (namespace === guarded.route.workload.namespace) continue;
    const secret =
      credentials.kind !== 'none' && credentials.secret?.namespace === namespace ? credentials.secret.id : undefined;
    const own =
      credentials.kind === 'token' && credentials.account.namespace === namespace ? credentials.account : undefined;
    const reader =
      own ??
      [...rbac.subjectsIn(namespace), { namespace, name: 'default' }].find((account) =>
        rbac.allows(account, { verb: 'get', path: guarded.path }),
      );
    const holder = secret ?? (reader && showAccount(reader));
    if (holder)
      findings.add('warning', rules.tenantToken({ holder, namespace }), endpointPlace(monitor, index), [position]);
  }
}
