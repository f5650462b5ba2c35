import { type ApiObject, type ApiObjectMetadata, Lazy } from 'cdk8s';
import type { Construct } from 'constructs';
import { type Collector, profileOfCollector } from '../../collectors/stacks/collector';
import { DNS_SUBDOMAIN, deriveName } from '../../kube/names';
import { NAMESPACE_NAME } from '../../kube/well-known';
import { cached } from '../../util/collections';
import type { EndpointPods } from '../endpoints/endpoint-pods';
import { endpointOf, type IMetricsTarget } from '../endpoints/served-endpoint';
import { emit, MetricsResource } from '../objects/emit';
import { checkMember, checkMetadata, misuse } from '../props/checks';
import { needCollectors } from '../props/collectors';
import { checkKeys } from '../props/option-keys';

/**
 * What a `MetricsNetworkPolicy` does about the pods' other ports.
 *
 * Any NetworkPolicy isolates the pods that it selects, so you must choose.
 */
export enum OtherPorts {
  /**
   * The other ports are open to everyone, even if the namespace has a default-deny policy.
   *
   * This uses port ranges, which the network plugin must support, and needs the number of the metrics port.
   */
  OPEN = 'open',
  /** The other ports are closed, unless another policy opens them. That includes a webhook's port. */
  NO_RULE = 'no-rule',
}

/** Properties for `MetricsNetworkPolicy`. */
export interface MetricsNetworkPolicyProps {
  /** The pods that serve the metrics. */
  readonly target: IMetricsTarget;
  /** Whether the pods' other ports stay open. */
  readonly otherPorts: OtherPorts;

  /**
   * The collectors that may reach the metrics port.
   *
   * @default - the collectors of `ScrapeDefaults`; with none, the construct throws
   */
  readonly collectors?: Collector[];

  /**
   * The NetworkPolicy's metadata.
   *
   * @default - named `<workload>-metrics`, in the pods' namespace
   */
  readonly metadata?: ApiObjectMetadata;
}

/**
 * A NetworkPolicy that admits the collectors to one metrics port.
 *
 * For several ports, make one policy for each. It has no egress rules, and does not select the collectors' pods. The
 * check warns if the policy cuts off an Ingress or a Service.
 */
export class MetricsNetworkPolicy extends MetricsResource {
  readonly resourceType = 'networkpolicies';
  protected readonly apiObject: ApiObject;

  constructor(scope: Construct, id: string, props: MetricsNetworkPolicyProps) {
    super(scope, id);
    checkKeys(this, props, ['target', 'collectors', 'otherPorts', 'metadata']);
    const endpoint = endpointOf(this, props?.target);
    const { metadata, otherPorts } = props;
    const from = needCollectors(this, props.collectors).map(peerOf);
    if (otherPorts === undefined) {
      throw misuse(
        this,
        "otherPorts is not given, and any policy closes the pods' other ports; set it to OtherPorts.OPEN or OtherPorts.NO_RULE",
      );
    }
    checkMember(this, 'otherPorts', otherPorts, OtherPorts);
    checkMetadata(this, metadata, DNS_SUBDOMAIN);
    const { name: stem, isPortUnknown } = endpoint.pods;
    if (isPortUnknown && otherPorts === OtherPorts.OPEN) {
      throw misuse(
        this,
        "the metrics port's number is unknown, so OtherPorts.OPEN might open it to everyone; set port in the target's metrics",
      );
    }
    const restricted = restrictedPortsOf(this, endpoint.pods);
    if (!isPortUnknown) restricted.add(endpoint.port);

    const scrapes = { from, ports: [{ protocol: 'TCP', port: isPortUnknown ? endpoint.portName : endpoint.port }] };
    const others = Lazy.any({ produce: () => ({ ports: allBut(restricted) }) });
    this.apiObject = emit(this, 'Resource', {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'NetworkPolicy',
      metadata: {
        ...metadata,
        name: metadata?.name ?? deriveName(stem, '-metrics'),
        namespace: endpoint.namespaceBeside(this, 'NetworkPolicy', metadata),
      },
      spec: {
        podSelector: { matchLabels: endpoint.selectorFor(this) },
        policyTypes: ['Ingress'],
        ingress: otherPorts === OtherPorts.OPEN ? [scrapes, others] : [scrapes],
      },
    });
  }
}

function peerOf(collector: Collector): object {
  const { account, pods } = profileOfCollector(collector);
  return {
    namespaceSelector: { matchLabels: { [NAMESPACE_NAME]: account.namespace } },
    ...(Object.keys(pods.labels).length && { podSelector: { matchLabels: pods.labels } }),
  };
}

const restrictedPorts = new WeakMap<object, Map<string, Set<number>>>();

/** The ports of these pods that have a metrics policy. Policies add up, so `OPEN` must leave them all out. */
function restrictedPortsOf(where: Construct, { workload, namespace, podLabels }: EndpointPods): Set<number> {
  const byPods = cached(restrictedPorts, workload ?? where.node.root, () => new Map<string, Set<number>>());
  // Several targets, in any charts, may describe the same pods that someone else deploys.
  const key = workload ? '' : JSON.stringify([namespace, Object.entries(podLabels).sort()]);
  return cached(byPods, key, () => new Set<number>());
}

function allBut(closed: ReadonlySet<number>): object[] {
  const bounds = [0, ...[...closed].sort((a, b) => a - b), 65536];
  const ranges = bounds.slice(1).map((next, i) => ({ protocol: 'TCP', port: (bounds[i] ?? 0) + 1, endPort: next - 1 }));
  return [...ranges.filter(({ port, endPort }) => port <= endPort), { protocol: 'UDP' }, { protocol: 'SCTP' }];
}
