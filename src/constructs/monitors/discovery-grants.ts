import type { Construct } from 'constructs';
import { type CollectorRights, discoversIn } from '../../collectors/profile';
import { profileOfCollector } from '../../collectors/stacks/collector';
import { deriveName, RBAC_NAME } from '../../kube/names';
import { rulesToWatch, WATCHED } from '../../prometheus/discovery';
import type { ScrapeJob } from '../../prometheus/job';
import { accountsOf, grant } from '../objects/grants';
import { needNamespace } from '../props/checks';
import type { Connection } from './connection';

// Which kind of endpoints a collector reads is a setting of its own, so both are granted.
const RULES = {
  services: rulesToWatch([...WATCHED.endpoints, ...WATCHED.endpointslice]),
  pods: rulesToWatch(WATCHED.pod),
};
const SUFFIXES = { services: '-service-discovery', pods: '-pod-discovery' };

/** Lets the collectors that cannot yet list the job's targets do so. `name` is the monitor's. */
export function grantDiscovery(scope: Construct, name: string, { discovery }: ScrapeJob, connection: Connection): void {
  const { endpoint, namespace, collectors } = connection;
  const { via, role, attachesNodes } = discovery;
  const those = (lacks: (rights: CollectorRights) => unknown) =>
    accountsOf(collectors.filter((collector) => lacks(profileOfCollector(collector).rights)));

  const lacking = those((rights) => !discoversIn(rights, endpoint.namespace) || (role && rights.discovers !== true));
  if (lacking.length) {
    const stem = namespace === endpoint.namespace ? name : `${namespace}.${name}`;
    const metadata = { name: deriveName(stem, SUFFIXES[via], RBAC_NAME), namespace: endpoint.namespace };
    grant(scope, 'Discovery', 'Role', metadata, RULES[via], lacking);
  }

  const lackingNodes = attachesNodes ? those(({ listsNodes }) => !listsNodes) : [];
  if (lackingNodes.length) {
    const stem = `${needNamespace(scope, namespace, "a ClusterRole's name includes it")}.${name}`;
    const metadata = { name: deriveName(stem, SUFFIXES[via], RBAC_NAME) };
    grant(scope, 'NodeDiscovery', 'ClusterRole', metadata, rulesToWatch(WATCHED.node), lackingNodes);
  }
}
