/** What Linkerd makes of a scrape. Source: policy-controller/k8s/index in linkerd/linkerd2. */

import type { Cluster } from '../../../cluster/cluster';
import { place } from '../../../cluster/place';
import { declaredPorts, type Workload } from '../../../cluster/workloads';
import type { Labels } from '../../../kube/core-shapes';
import { own } from '../../../util/collections';
import type { Maybe } from '../../../util/maybe';
import { doubtedInPart, type Outcome, SETTLE, suspect, unknown } from '../../results/outcome';
import type { ClusterIndex } from '../../scrape/cluster-index';
import type { ScrapeContext } from '../../scrape/scrape-context';
import type { PodTarget } from '../../scrape/target';
import { listsPort, type Mesh, meshPoliciesOf, refusedBy } from './mesh';

const INJECT = 'linkerd.io/inject';
const DEFAULT_POLICY = 'config.linkerd.io/default-inbound-policy';
const SKIPPED_PORTS = 'config.linkerd.io/skip-inbound-ports';

export const linkerd: Mesh = {
  proxyNames: /linkerd-(proxy|admin)|\b4191\b/,
  covers: isMeshed,
  admit(scrape, target) {
    const outcome = applyPolicy(scrape, target);
    return outcome && { outcome };
  },
};

function applyPolicy({ index, collector }: ScrapeContext, target: PodTarget): Outcome | undefined {
  const { cluster } = index;
  const { workload } = target.route;
  const policy = policyOn(index, target);
  if (!policy || /unauthenticated|^audit$/.test(policy.name)) return undefined;
  const { name, at, isOfServer } = policy;
  const meshed = isMeshed(cluster, workload);
  if (meshed === false || listsPort(annotationOf(cluster, workload, SKIPPED_PORTS), target.port)) return undefined;
  if (!meshed) return unknown(`Linkerd may refuse the scrape, if ${workload.id} is meshed`, SETTLE.namespaceObject);
  if (isOfServer && meshPoliciesOf(index).authorizingNamespaces.has(workload.namespace)) {
    return unknown(`${at.entry.id} lets the scrape through only if one of Linkerd's authorizations covers it`);
  }

  const fix = `mesh the collector, and give port ${target.port} a Server and an AuthorizationPolicy that admits it`;
  const refusal = (because: string) => refusedBy('Linkerd', target, `the policy ${because}`, fix);
  if (name === 'deny') return doubtedInPart(cluster.isComplete, refusal('is deny'), at);
  const problem = refusal(`${name} admits only meshed clients`);
  if (!collector) return suspect(problem, at, SETTLE.collector);
  const pods = { namespace: collector.account.namespace, annotations: collector.pods.annotations };
  if (isEnabled(annotationOf(cluster, pods, INJECT))) return undefined;
  return doubtedInPart(cluster.isComplete && !!collector.entry, problem, at);
}

/** The policy of a Server on the port, or else the default policy of the pod or of its namespace. */
function policyOn(index: ClusterIndex, { route: { workload }, port }: PodTarget) {
  const { cluster } = index;
  const isPort = (asked: unknown) =>
    asked === port || declaredPorts(workload).some((one) => one.name === asked && one.containerPort === port);
  const servers = meshPoliciesOf(index).servers.get(workload);
  const server = servers?.find(({ body }) => isPort(body.spec?.port));
  if (server) return { name: server.body.spec?.accessPolicy ?? 'deny', at: place(server, 'spec'), isOfServer: true };
  const name = annotationOf(cluster, workload, DEFAULT_POLICY);
  if (!name) return undefined;
  const namespace = !own(workload.annotations, DEFAULT_POLICY) && cluster.get('Namespace', '', workload.namespace);
  return { name, at: place(namespace || workload.entry), isOfServer: false };
}

function isMeshed(cluster: Cluster, workload: Workload): Maybe {
  const { containers, spec, namespace } = workload;
  if (containers.some(({ name }) => name === 'linkerd-proxy')) return true;
  if (spec.hostNetwork) return false;
  const inject = annotationOf(cluster, workload, INJECT);
  return inject === undefined && cluster.namespaceLabels(namespace).isPartial ? undefined : isEnabled(inject);
}

/** The pod's annotation, or else its namespace's. */
function annotationOf(cluster: Cluster, pod: { namespace: string; annotations?: Labels }, key: string) {
  return own(pod.annotations, key) ?? own(cluster.get('Namespace', '', pod.namespace)?.annotations, key);
}

function isEnabled(inject: string | undefined): boolean {
  return inject === 'enabled' || inject === 'ingress';
}
