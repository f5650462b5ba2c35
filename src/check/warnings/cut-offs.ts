/** Warns where a NetworkPolicy that was written for a scrape closes the pods to their other clients. */

import { place } from '../../cluster/place';
import type { ServiceEntry } from '../../cluster/routes';
import { podPortOf, type ServiceClients } from '../../cluster/service-clients';
import { declaredPorts, type Workload } from '../../cluster/workloads';
import { isTcp } from '../../kube/address';
import { coversDestination, type TrafficRule } from '../../kube/network-policy';
import { requirementsOf } from '../../kube/selector';
import { NAMES_METRICS, NAMESPACE_NAME } from '../../kube/well-known';
import { append, gather } from '../../util/collections';
import type { Followed } from '../hops/follow';
import { policiesOf } from '../hops/network/policies';
import { rule, type Warning } from '../results/outcome';
import type { ClusterIndex } from '../scrape/cluster-index';

export const trafficCutOff = rule(
  'traffic-cut-off',
  undefined,
  'The only NetworkPolicies on some pods are for their metrics, and so close a webhook, a Service or an Ingress.',
  (v: { what: string; port: number; isShared: boolean }) =>
    v.isShared
      ? [
          `this policy admits only collectors to port ${v.port}, which cuts off ${v.what}`,
          'serve the metrics on a port of their own, or add a policy that admits the other clients',
        ]
      : [
          `this policy isolates the pods, and none opens port ${v.port}, which cuts off ${v.what}`,
          `add a rule for port ${v.port}; a MetricsNetworkPolicy does with OtherPorts.OPEN`,
        ],
);

/** Past this many policies on one pod, someone manages its traffic on purpose. */
const MAX_POLICIES = 8;

/** One scrape of one port of a workload. */
interface Scraped {
  readonly port: number;
  readonly service?: ServiceEntry;
  readonly collectorNamespace?: string;
  readonly position: number;
}

/** A reason for which something other than a collector calls a port. */
interface Use {
  readonly port: number;
  readonly what: string;
}

export class CutOffs {
  private readonly isolated = new Map<Workload, Scraped[]>();

  constructor(private readonly index: ClusterIndex) {}

  ofScrape({ scrape, targets }: Followed, position: number): undefined {
    for (const { target } of targets) {
      const { workload, service } = target.discovered;
      const [port, collectorNamespace] = [target.port, scrape.collector?.account.namespace];
      if (port && policiesOf(this.index).on(workload, 'Ingress').length)
        append(this.isolated, workload, { port, service, collectorNamespace, position });
    }
  }

  atEnd(): Warning[] {
    return gather([...this.isolated], ([workload, scraped]) => {
      const uses = usesOf(workload, scraped, this.index.clients);
      return uses.length ? this.closedAmong(uses, workload, scraped) : undefined;
    });
  }

  /** Warns of each use whose port no policy opens, but only if every policy on the pods was written for a scrape. */
  private closedAmong(uses: readonly Use[], workload: Workload, scraped: readonly Scraped[]): Warning[] {
    const groups = policiesOf(this.index)
      .on(workload, 'Ingress')
      .map(({ group }) => group.policies);
    if (groups.some(({ length }) => length > MAX_POLICIES)) return [];
    const policies = groups.flat().filter(({ effect }) => effect !== 'deny');
    const ports = new Set(scraped.map(({ port }) => port));
    const isForScrape = (rule: TrafficRule) => isOnlyFor(rule, workload, ports);
    const [first] = policies;
    if (!first || !policies.every(({ rules }) => rules.some(isForScrape))) return [];

    const namespaces = new Set(scraped.map(({ collectorNamespace }) => collectorNamespace));
    const open = gather(policies, ({ rules }) => rules).filter((rule) => !admitsOnly(rule, namespaces));
    const isOpen = (port: number) =>
      open.some((rule) => coversDestination(rule, { port, declared: declaredPorts(workload) }));
    return uses
      .filter(({ port }) => !isOpen(port))
      .map(({ port, what }) => ({
        problem: trafficCutOff({ what, port, isShared: ports.has(port) }),
        at: place(first.entry, 'spec', 'ingress'),
        scrapes: scraped.map(({ position }) => position),
      }));
  }
}

/** Whether the rule names certain namespaces, and no port but the scraped ones. */
function isOnlyFor({ ports = [], peers = [] }: TrafficRule, workload: Workload, scraped: ReadonlySet<number>): boolean {
  if (!peers.length || !peers.every(({ namespaceSelector }) => requirementsOf(namespaceSelector).length)) return false;
  return (
    ports.length > 0 &&
    ports.every((one) => !one.endPort && scraped.has(podPortOf({ targetPort: one.port }, workload) ?? 0))
  );
}

/** Whether each peer is a collector's namespace. */
function admitsOnly({ peers = [] }: TrafficRule, namespaces: ReadonlySet<string | undefined>): boolean {
  const named = peers.map(({ namespaceSelector }) => namespaceSelector?.matchLabels?.[NAMESPACE_NAME]);
  return named.length > 0 && named.every((namespace) => !!namespace && namespaces.has(namespace));
}

/** One use for each port that has any. An Ingress or route is named in preference to its Service. */
function usesOf(workload: Workload, scraped: readonly Scraped[], clients: ServiceClients): Use[] {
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
  return [...uses].map(([port, what]) => ({ port, what }));
}
