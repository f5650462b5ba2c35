/** Whether a target allocator may find a monitor. It has no operator to list them for it. */

import { showAccount } from '../../../cluster/cluster';
import { place } from '../../../cluster/place';
import { apiAccountOf } from '../../../collectors/profile';
import { unique } from '../../../util/collections';
import { type Outcome, PASS, SETTLE, suspect, unknown } from '../../results/outcome';
import type { ScrapeContext } from '../../scrape/scrape-context';
import { RULES } from './rules';

/**
 * The allocator passes over a kind that it may not list, and exits if it may not list and watch Namespaces:
 * open-telemetry/opentelemetry-operator, cmd/otel-allocator/internal/watcher/promOperator.go.
 *
 * What it needs differs between its releases, so a missing right is only a warning.
 */
export function mayFindMonitor({ index: { cluster }, job, collector }: ScrapeContext): Outcome {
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
