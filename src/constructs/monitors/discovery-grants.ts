import type { Construct } from 'constructs';
import { discoversIn } from '../../collectors/presets';
import type { PolicyRule } from '../../kube/core-shapes';
import { RBAC_NAME } from '../../kube/names';
import { deriveName } from '../objects/derived-names';
import { accountsOf, grant } from '../objects/grants';
import { needNamespace } from '../props/checks';
import type { Connection } from './connection';
import type { ScrapeOptions } from './scrape-options';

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
