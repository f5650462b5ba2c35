/** Warns where a NetworkPolicy that was written for a scrape closes the pods to their other clients. */

import { place } from '../../cluster/place';
import type { ServiceEntry } from '../../cluster/routes';
import { podPortOf, type ServiceClients } from '../../cluster/service-clients';
import { declaredPorts, type Workload } from '../../cluster/workloads';
import { isTcp } from '../../kube/address';
import type { PolicyPort } from '../../kube/core-shapes';
import { coversDestination, type TrafficRule } from '../../kube/network-policy';
import { requirementsOf } from '../../kube/selector';
import { NAMES_METRICS, NAMESPACE_NAME } from '../../kube/well-known';
import { append, gather } from '../../util/collections';
import { policiesOf } from '../hops/network/policies';
import type { Warning } from '../results/outcome';
import type { ClusterIndex } from '../scrape/cluster-index';
import { RULES, type WarningCheck } from './rules';

/** Past this many policies on one pod, someone manages its traffic on purpose. */
const MAX_POLICIES = 8;

/** One scrape of one port of a workload. */
interface Scraped {
  readonly port: number;
  readonly service?: ServiceEntry;
  readonly collectorNamespace?: string;
  readonly position: number;
}

export function cutOffs(index: ClusterIndex): WarningCheck {
  const isolated = new Map<Workload, Scraped[]>();
  return {
    ofScrape({ scrape, targets }, position): undefined {
      for (const { target } of targets) {
        const { workload, service } = target.discovered;
        const [port, collectorNamespace] = [target.port, scrape.collector?.account.namespace];
        if (port && policiesOf(index).on(workload, 'Ingress').length)
          append(isolated, workload, { port, service, collectorNamespace, position });
      }
    },
    atEnd: () => gather([...isolated], ([workload, scraped]) => closedPorts(index, workload, scraped)),
  };
}

/** Warns of each port with another use that no policy opens, if every policy on the pods was written for a scrape. */
function closedPorts(index: ClusterIndex, workload: Workload, scraped: readonly Scraped[]): Warning[] {
  const uses = otherUsesOf(workload, scraped, index.clients);
  if (!uses.size) return [];
  const groups = policiesOf(index)
    .on(workload, 'Ingress')
    .map(({ group }) => group.policies);
  if (groups.some(({ length }) => length > MAX_POLICIES)) return [];
  const policies = groups.flat().filter(({ effect }) => effect !== 'deny');
  const ports = new Set(scraped.map(({ port }) => port));
  const isForScrape = (rule: TrafficRule) => isScrapeRule(rule, workload, ports);
  const [first] = policies;
  if (!first || !policies.every(({ rules }) => rules.some(isForScrape))) return [];

  const namespaces = new Set(scraped.map(({ collectorNamespace }) => collectorNamespace));
  const forOthers = gather(policies, ({ rules }) => rules).filter((rule) => !admitsOnlyCollectors(rule, namespaces));
  const declared = declaredPorts(workload);
  return gather([...uses], ([port, what]) => {
    if (forOthers.some((rule) => coversDestination(rule, { port, declared }))) return undefined;
    const problem = ports.has(port)
      ? RULES['traffic-cut-off'](
          `this policy admits only collectors to port ${port}, which cuts off ${what}`,
          'serve the metrics on a port of their own, or add a policy that admits the other clients',
        )
      : RULES['traffic-cut-off'](
          `this policy isolates the pods, and no policy opens port ${port}, which cuts off ${what}`,
          `add a rule for port ${port}; on a MetricsNetworkPolicy, use OtherPorts.OPEN`,
        );
    return [{ problem, at: place(first.entry, 'spec', 'ingress'), scrapes: scraped.map(({ position }) => position) }];
  });
}

/** Whether the rule names certain namespaces, and no port but the scraped ones. */
function isScrapeRule({ ports = [], peers = [] }: TrafficRule, workload: Workload, scraped: ReadonlySet<number>) {
  const namesNamespaces = peers.every(({ namespaceSelector }) => requirementsOf(namespaceSelector).length);
  const isScraped = ({ port, endPort }: PolicyPort) =>
    !endPort && scraped.has(podPortOf({ targetPort: port }, workload) ?? 0);
  return peers.length > 0 && namesNamespaces && ports.length > 0 && ports.every(isScraped);
}

/** Whether each peer is a collector's namespace. */
function admitsOnlyCollectors({ peers = [] }: TrafficRule, namespaces: ReadonlySet<string | undefined>): boolean {
  const named = peers.map(({ namespaceSelector }) => namespaceSelector?.matchLabels?.[NAMESPACE_NAME]);
  return named.length > 0 && named.every((namespace) => !!namespace && namespaces.has(namespace));
}

/** For each port, a client of it other than a collector. An Ingress or route is named in preference to its Service. */
function otherUsesOf(workload: Workload, scraped: readonly Scraped[], clients: ServiceClients): Map<number, string> {
  const scrapedPorts = new Set(scraped.map(({ port }) => port));
  const scrapedServices = new Set(scraped.map(({ service }) => service));
  const uses = new Map<number, string>();
  const note = (port: number, what: string | false | undefined) => {
    if (port && what && !uses.has(port)) uses.set(port, what);
  };
  for (const service of clients.servicesOf(workload)) {
    const { ports = [] } = service.body.spec ?? {};
    for (const one of ports.filter(isTcp)) {
      const port = podPortOf(one, workload) ?? 0;
      const isForMetrics = scrapedServices.has(service) || NAMES_METRICS.test(`${service.name} ${one.name}`);
      note(port, clients.routeTo(service, one));
      note(port, (clients.leavesCluster(service, one) || !isForMetrics || !scrapedPorts.has(port)) && service.id);
    }
  }
  for (const { name = '', containerPort = 0 } of declaredPorts(workload)) {
    note(containerPort, name.includes('webhook') && `the webhook of ${workload.id}`);
  }
  return uses;
}
