/**
 * How Linkerd treats a scrape. Sources: policy-controller/k8s/index/src/inbound, pkg/inject/report.go and
 * charts/linkerd-control-plane/values.yaml in linkerd/linkerd2.
 */

import { posix } from 'node:path';
import type { Cluster } from '../../../cluster/cluster';
import { place } from '../../../cluster/place';
import { podPortOf } from '../../../cluster/service-clients';
import { podDeclares } from '../../../cluster/workloads';
import { gather, own } from '../../../util/collections';
import type { Maybe } from '../../../util/maybe';
import type { ScrapeContext } from '../../scrape/scrape-context';
import type { PodTarget } from '../../scrape/target';
import { listsPort, type Mesh, type MeshEnd, meshPoliciesOf, type Ruling } from './mesh';

const INJECT = 'linkerd.io/inject';
const DEFAULT_POLICY = 'config.linkerd.io/default-inbound-policy';
const NEEDS_IDENTITY = 'config.linkerd.io/proxy-require-identity-inbound-ports';

export const linkerd: Mesh = {
  name: 'Linkerd',
  proxyNames: /linkerd-(proxy|admin)|\b41(4[03]|9[01])\b/,
  settings: /linkerd\.io\//,
  understood: [
    /^(viz\.)?linkerd\.io\/(inject=(en|dis)abled$|created-by|proxy-|control-plane-ns|workload-ns|trust-root|tap-)/,
    /^config\.linkerd\.io\/(default-inbound-policy=|skip-(in|out)bound-ports=[\d, -]*$|opaque-ports=)/,
    /^config\.(alpha\.|beta\.)?linkerd\.io\/proxy-(cpu|memory|log|await|wait|enable-native)/,
  ],
  intercepts: (end, port) => {
    const isInjected = hasProxy(end);
    return isInjected !== false && !(port && skips(end, 'inbound', port)) && isInjected;
  },
  hasProxy,
  rule,
};

function rule({ index }: ScrapeContext, target: PodTarget, to: MeshEnd, from?: MeshEnd): Ruling {
  const { workload } = target.route;
  const { servers, authorizingNamespaces } = meshPoliciesOf(index);
  const [server, rival] = servers.get(workload)?.filter(({ body }) => isOn(target, body.spec?.port)) ?? [];
  const policy = server ? (server.body.spec?.accessPolicy ?? 'deny') : defaultPolicyOf(index.cluster, to);
  const needsIdentity = /-authenticated$/.test(policy) || listsPort(annotationOf(to, NEEDS_IDENTITY), target.port);
  const isRefused = policy === 'deny' || (needsIdentity && (!from || skips(from, 'outbound', target.port)));
  if (server && (rival || !isRefused || authorizingNamespaces.has(workload.namespace))) {
    return { doubt: `the protocol, routes and authorizations of ${server.id} are not evaluated` };
  }
  if (!isRefused)
    return { doubt: !/^(all-(un)?authenticated|audit)$/.test(policy) && `the policy ${policy} is not evaluated` };
  if (isProbed(target))
    return { doubt: `a probe asks for ${target.path} too, which may exempt that path from the policy` };

  const because =
    policy === 'deny'
      ? 'the inbound policy is deny'
      : 'the port admits only clients that connect through a Linkerd proxy';
  const fix = `add the collector to the mesh, and give port ${target.port} a Server and an AuthorizationPolicy that admits the collector`;
  return {
    refusal: { because, fix, at: place(server ?? workload.entry), isGuess: !podDeclares(workload, target.port) },
  };
}

function defaultPolicyOf(cluster: Cluster, end: MeshEnd): string {
  const { values } = cluster.get('ConfigMap', 'linkerd', 'linkerd-config')?.body.data ?? {};
  const installed = values?.match(/defaultInboundPolicy: "?([\w-]+)/)?.[1];
  return annotationOf(end, DEFAULT_POLICY) ?? installed ?? 'all-unauthenticated';
}

function isProbed(target: PodTarget): boolean {
  const { containers } = target.route.workload;
  return gather(containers, (one) => [one.livenessProbe, one.readinessProbe, one.startupProbe]).some((probe) => {
    const { port, path = '' } = probe?.httpGet ?? {};
    return isOn(target, port) && posix.join('/', path).split('?')[0] === target.path;
  });
}

function isOn({ route, port }: PodTarget, targetPort?: string | number): boolean {
  return podPortOf({ targetPort }, route.workload) === port;
}

function skips(end: MeshEnd, direction: 'inbound' | 'outbound', port: number): boolean {
  return listsPort(annotationOf(end, `config.linkerd.io/skip-${direction}-ports`) ?? '4567,4568', port);
}

function hasProxy(end: MeshEnd): Maybe {
  const { namespace, namespaceLabels, podLabels, hostNetwork } = end.party;
  if (end.proxy) return end.proxy === 'linkerd-proxy';
  const asked = annotationOf(end, INJECT);
  if (hostNetwork || asked === 'disabled') return false;
  if (!asked) return namespaceLabels.isPartial ? undefined : false;
  // By default the injector skips these pods, and ignores a value that it does not know.
  const isPassedOver =
    ['kube-system', 'cert-manager'].includes(namespace) ||
    own(namespaceLabels.labels, 'config.linkerd.io/admission-webhooks') === 'disabled' ||
    ['control-plane-component', 'cni-resource'].some((key) => Object.hasOwn(podLabels.labels, `linkerd.io/${key}`)) ||
    [asked, own(end.namespaceAnnotations, INJECT)].some((one) => one && !/^(enabled|disabled|ingress)$/.test(one));
  return isPassedOver ? undefined : true;
}

/** The pod's annotation, or else its namespace's. */
function annotationOf({ annotations, namespaceAnnotations }: MeshEnd, key: string): string | undefined {
  return own(annotations, key) ?? own(namespaceAnnotations, key);
}
