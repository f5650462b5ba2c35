/** What Linkerd makes of a scrape. Source: policy-controller/k8s/index in linkerd/linkerd2. */

import type { Cluster } from '../../../cluster/cluster';
import { type Place, place } from '../../../cluster/place';
import { declaredPorts, type Workload } from '../../../cluster/workloads';
import { own } from '../../../util/collections';
import type { Maybe } from '../../../util/maybe';
import { doubtedInPart, type Outcome, SETTLE, suspect, unknown } from '../../results/outcome';
import type { ScrapeContext } from '../../scrape/scrape-context';
import type { PodTarget } from '../../scrape/target';
import { listsPort, type Mesh, meshPoliciesOf } from './mesh';
import { meshRefuses } from './rules';

const INJECT = 'linkerd.io/inject';
const DEFAULT_POLICY = 'config.linkerd.io/default-inbound-policy';
const SKIPPED_PORTS = 'config.linkerd.io/skip-inbound-ports';

export const linkerd: Mesh = {
  proxyNames: /linkerd-(proxy|admin)|\b4191\b/,
  covers: isMeshed,
  admit(scrape, target) {
    const outcome = obstacle(scrape, target);
    return outcome && { outcome };
  },
};

interface InboundPolicy {
  readonly name: string;
  readonly at: Place;
  readonly isOfServer: boolean;
}

function obstacle(scrape: ScrapeContext, target: PodTarget): Outcome | undefined {
  const { cluster } = scrape.index;
  const { workload } = target.route;
  const policy = policyOn(scrape, target);
  if (!policy || /unauthenticated|^audit$/.test(policy.name)) return undefined;
  const meshed = isMeshed(cluster, workload);
  if (meshed === false || listsPort(annotationOf(cluster, workload, SKIPPED_PORTS), target.port)) return undefined;
  if (!meshed) return unknown(`Linkerd may refuse the scrape, if ${workload.id} is meshed`, SETTLE.namespaceObject);
  if (policy.isOfServer && meshPoliciesOf(scrape.index).authorizingNamespaces.has(workload.namespace)) {
    return unknown(`${policy.at.entry.id} lets the scrape through only if one of Linkerd's authorizations covers it`);
  }
  return refusal(scrape, target, policy);
}

function refusal(
  { index: { cluster }, collector }: ScrapeContext,
  { route, port }: PodTarget,
  { name, at }: InboundPolicy,
): Outcome | undefined {
  const problem = meshRefuses({
    mesh: 'Linkerd',
    workload: route.workload.id,
    port,
    because: name === 'deny' ? 'the policy is deny' : `the policy ${name} admits only meshed clients`,
    fix: `mesh the collector, and give port ${port} a Server and an AuthorizationPolicy that admits it`,
  });
  if (name === 'deny') return doubtedInPart(cluster.isComplete, problem, at);
  if (!collector) return suspect(problem, at, SETTLE.collector);
  const pods = { namespace: collector.account.namespace, annotations: collector.pods.annotations ?? {} };
  if (isEnabled(annotationOf(cluster, pods, INJECT))) return undefined;
  return doubtedInPart(cluster.isComplete && !!collector.entry, problem, at);
}

/** A Server on the port wins over the default of the pod, and of its namespace. */
function policyOn({ index }: ScrapeContext, { route: { workload }, port }: PodTarget): InboundPolicy | undefined {
  const { cluster } = index;
  const isPort = (asked: unknown) =>
    asked === port ||
    declaredPorts(workload).some(({ name, containerPort }) => name === asked && containerPort === port);
  const server = meshPoliciesOf(index)
    .servers.get(workload)
    ?.find(({ body }) => isPort(body.spec?.port));
  if (server) return { name: server.body.spec?.accessPolicy ?? 'deny', at: place(server, 'spec'), isOfServer: true };
  const name = annotationOf(cluster, workload, DEFAULT_POLICY);
  if (!name) return undefined;
  const namespace = own(workload.annotations, DEFAULT_POLICY)
    ? undefined
    : cluster.get('Namespace', '', workload.namespace);
  return { name, at: place(namespace ?? workload.entry), isOfServer: false };
}

function isMeshed(cluster: Cluster, workload: Workload): Maybe {
  const { containers, spec, namespace } = workload;
  if (containers.some(({ name }) => name === 'linkerd-proxy')) return true;
  if (spec.hostNetwork) return false;
  const inject = annotationOf(cluster, workload, INJECT);
  return inject === undefined && cluster.namespaceLabels(namespace).isPartial ? undefined : isEnabled(inject);
}

/** The pod's annotation, or else its namespace's. */
function annotationOf(
  cluster: Cluster,
  pod: Pick<Workload, 'namespace' | 'annotations'>,
  key: string,
): string | undefined {
  return own(pod.annotations, key) ?? own(cluster.get('Namespace', '', pod.namespace)?.annotations, key);
}

function isEnabled(inject: string | undefined): boolean {
  return inject === 'enabled' || inject === 'ingress';
}
