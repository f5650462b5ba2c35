import type { Construct } from 'constructs';
import type { PolicyRule } from '../../kube/core-shapes';
import { deriveName, RBAC_NAME } from '../../kube/names';
import { discoversIn } from '../../profiles/collectors';
import type { ScrapeOptions } from '../scrape-options';
import { needNamespace } from '../support/errors';
import { accountsOf, grant } from '../support/grants';
import type { Connection } from './connection';

const verbs = ['get', 'list', 'watch'];
const core = (...resources: string[]): PolicyRule => ({ apiGroups: [''], resources, verbs });
// Which kind of endpoints a collector reads is a setting of its own, so both are granted.
const FOR_SERVICES = [
  core('endpoints', 'pods', 'services'),
  { apiGroups: ['discovery.k8s.io'], resources: ['endpointslices'], verbs },
];

/** Lets the collectors that cannot yet list the monitor's targets do so. */
export function grantDiscovery(scope: Construct, name: string, connection: Connection, options: ScrapeOptions): void {
  const { kind, endpoint, namespace, collectors } = connection;
  const suffix = kind === 'ServiceMonitor' ? '-service-discovery' : '-pod-discovery';
  const lacking = collectors.filter(
    ({ _profile }) =>
      !discoversIn(_profile, endpoint.namespace) || (options.serviceDiscoveryRole && _profile.discovers !== true),
  );
  if (lacking.length) {
    const stem = namespace === endpoint.namespace ? name : `${namespace}.${name}`;
    const metadata = { name: deriveName(stem, suffix, RBAC_NAME), namespace: endpoint.namespace };
    const rules = kind === 'ServiceMonitor' ? FOR_SERVICES : [core('pods')];
    grant(scope, 'Discovery', 'Role', metadata, rules, accountsOf(lacking));
  }

  const blind = options.attachNodeMetadata ? collectors.filter(({ _profile }) => !_profile.listsNodes) : [];
  if (blind.length) {
    const stem = `${needNamespace(scope, namespace, "a ClusterRole's name includes it")}.${name}`;
    const metadata = { name: deriveName(stem, suffix, RBAC_NAME) };
    grant(scope, 'NodeDiscovery', 'ClusterRole', metadata, [core('nodes')], accountsOf(blind));
  }
}
