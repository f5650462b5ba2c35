/**
 * How Istio treats a scrape. Sources: pkg/kube/inject, pkg/config/kube/conversion.go, pilot/pkg/security and
 * pilot/pkg/networking/core/listener.go in istio/istio.
 */

import { isHeadless } from '../../../cluster/dns';
import type { Entry } from '../../../cluster/entry';
import type { BodyOf } from '../../../cluster/object-kinds';
import { place } from '../../../cluster/place';
import { podPortOf } from '../../../cluster/service-clients';
import type { Workload } from '../../../cluster/workloads';
import type { AuthorizationRule } from '../../../kube/mesh-shapes';
import { append, gather, memoized, own, unique } from '../../../util/collections';
import { every, type Maybe, some } from '../../../util/maybe';
import { variableIn } from '../../../util/placeholder';
import { perIndex } from '../../scrape/cluster-index';
import { clientTlsOf, type ScrapeContext } from '../../scrape/scrape-context';
import type { PodTarget } from '../../scrape/target';
import { listsPort, type Mesh, type MeshEnd, meshPoliciesOf, ROOT_NAMESPACE, type Ruling } from './mesh';

const INJECT = 'sidecar.istio.io/inject';
const DATAPLANE = 'istio.io/dataplane-mode';
const NEVER_INJECTED = ['kube-system', 'kube-public', 'kube-node-lease', 'local-path-storage'];

export const istio: Mesh = {
  name: 'Istio',
  proxyNames: /istio-proxy|envoy-prom|\b150(0\d|2[01]|53|90)\b/,
  settings: /istio\.io\/|^istio-injection$/,
  understood: [
    /^sidecar\.istio\.io\/(inject=(true|false)$|status=|proxy(CPU|Memory)|\w*[lL]ogLevel=|nativeSidecar=)/,
    /^traffic\.sidecar\.istio\.io\/(in|ex)clude(Outbound|InboundPorts=(\*|[\d, ]*)$)/,
    /^istio-injection=(en|dis)abled$|^istio\.io\/(rev=|dataplane-mode=(ambient|none)$)/,
    /^(service|topology|prometheus)\.istio\.io\/|\/tlsMode=istio$|\/redirection=enabled$/,
  ],
  intercepts: (end, port) => some([!bypassesSidecar(end, port) && hasSidecar(end), isAmbient(end)], (one) => one),
  hasProxy: hasSidecar,
  rule,
  mergesMetrics: ({ annotations }) => own(annotations, 'prometheus.istio.io/merge-metrics') !== 'false',
};

function rule(scrape: ScrapeContext, target: PodTarget, to: MeshEnd, from?: MeshEnd): Ruling {
  const { workload } = target.route;
  const { authentications, extensions } = meshPoliciesOf(scrape.index);
  const isSidecar = hasSidecar(to) ?? authentications.has(workload);
  const extension = extensions.get(workload.namespace) ?? extensions.get(ROOT_NAMESPACE);
  if (extension?.kind === 'Sidecar')
    return { doubt: `${extension.id} may redirect the request`, meshRole: 'fetches-metrics' };
  if (isSidecar && target.scheme === 'https' && clientTlsOf(scrape).certificate) {
    const doubt = "the scrape's client certificate may be meant for the sidecar or for the program";
    return { doubt, meshRole: 'ends-tls' };
  }
  const ruling = applyPolicies(scrape, target, to, from);
  return extension ? { ...ruling, doubt: `${extension.id} is not evaluated` } : ruling;
}

function applyPolicies({ index, dialled }: ScrapeContext, target: PodTarget, to: MeshEnd, from?: MeshEnd): Ruling {
  const { workload, service } = target.route;
  const { authentications, authorizations } = meshPoliciesOf(index);
  const protocols = (hasSidecar(to) && protocolsOf(index)(workload).get(target.port)) || [];
  // A sidecar does mutual TLS to a Service. To a pod's address it does so only for a headless Service's port that is
  // not declared as HTTP.
  const isMutual = !!dialled || (!!service && isHeadless(service) && !protocols.includes('http'));
  if (from && (isMutual || !hasSidecar(from))) return {};

  const isTcp = !!isAmbient(to) || target.scheme === 'https' || protocols.some((one) => TCP.includes(one));
  const ofTls = authenticate(authentications.get(workload) ?? [], target);
  const ruling = ofTls.refusal || ofTls.doubt ? ofTls : authorize(authorizations.get(workload) ?? [], target, isTcp);
  const unfit = protocols.find((one) => one !== target.scheme && !TCP.includes(one));
  return unfit ? { ...ruling, doubt: `a Service declares the port's protocol as ${unfit}` } : ruling;
}

function hasSidecar({ party, annotations, proxy }: MeshEnd): Maybe {
  if (proxy === 'istio-proxy') return true;
  const [ofPod, ofNamespace] = [party.podLabels.labels, party.namespaceLabels.labels];
  const [asked, injection] = [own(ofPod, INJECT) ?? own(annotations, INJECT), own(ofNamespace, 'istio-injection')];
  if (asked === 'false' || injection === 'disabled') return false;
  if (party.hostNetwork || NEVER_INJECTED.includes(party.namespace)) return false;
  if (injection !== undefined) return injection === 'enabled' || undefined;
  if (own(ofPod, INJECT) === 'true' || own(ofPod, 'istio.io/rev') || own(ofNamespace, 'istio.io/rev')) return true;
  return asked || party.namespaceLabels.isPartial ? undefined : false;
}

function isAmbient(end: MeshEnd): Maybe {
  const { namespace, namespaceLabels, podLabels, hostNetwork } = end.party;
  const mode = own(podLabels.labels, DATAPLANE) ?? own(namespaceLabels.labels, DATAPLANE);
  if (hostNetwork || namespace === 'kube-system' || mode === 'none' || hasSidecar(end)) return false;
  return mode === 'ambient' || (mode || namespaceLabels.isPartial ? undefined : false);
}

/** Whether the pod's annotations keep the port's traffic away from the sidecar. */
function bypassesSidecar({ annotations }: MeshEnd, port?: number): boolean {
  const included = own(annotations, 'traffic.sidecar.istio.io/includeInboundPorts') ?? '*';
  const list = included === '*' ? own(annotations, 'traffic.sidecar.istio.io/excludeInboundPorts') : included;
  return !!port && list !== undefined && /^[\d, ]*$/.test(list) && listsPort(list, port) === (included === '*');
}

const PROTOCOL = /^(?:kubernetes\.io\/\w+|tcp|tls|https?|http2|grpc|mongo|mysql|redis)(?=-|$)/;
/** The protocols whose bytes a sidecar passes on without reading them. */
const TCP = ['tcp', 'tls', 'https'];

/** For each port of the pods, the protocols that their Services declare. */
const protocolsOf = perIndex(({ clients }) =>
  memoized((workload: Workload) => {
    const byPort = new Map<number | undefined, string[]>();
    for (const port of gather(clients.servicesOf(workload), ({ body }) => body.spec?.ports)) {
      const [protocol] = PROTOCOL.exec(`${port.appProtocol ?? port.name}`.toLowerCase()) ?? [];
      if (protocol) append(byPort, podPortOf(port, workload), protocol);
    }
    return new Map([...byPort].map(([port, protocols]) => [port, unique(protocols)]));
  }, Infinity),
);

type PeerAuthentication = Entry<BodyOf<'PeerAuthentication'>>;

/** The mTLS mode of the port wins, then that of the workload, the namespace and the mesh. */
function authenticate(all: readonly PeerAuthentication[], { port, route, scheme }: PodTarget): Ruling {
  const hasSelector = ({ body }: PeerAuthentication) => Object.keys(body.spec?.selector?.matchLabels ?? {}).length > 0;
  const ofWorkload = all.filter((one) => one.namespace !== ROOT_NAMESPACE && hasSelector(one));
  const ofNamespace = (name: string) => all.filter((one) => one.namespace === name && !hasSelector(one));
  for (const [entry, rival] of [ofWorkload, ofNamespace(route.workload.namespace), ofNamespace(ROOT_NAMESPACE)]) {
    if (rival) return { doubt: `${entry?.id} and ${rival.id} both apply, and only the older counts` };
    const ofPort = entry && hasSelector(entry) ? own(entry.body.spec?.portLevelMtls, `${port}`) : undefined;
    const mode = [ofPort?.mode, entry?.body.spec?.mtls?.mode].find((one) => one && one !== 'UNSET');
    if (!entry || !mode) continue;
    if (mode !== 'STRICT')
      return { doubt: !/^(PERMISSIVE|DISABLE)$/.test(mode) && `${entry.id} has the unknown mTLS mode ${mode}` };
    const fix = `scrape over HTTPS with the mesh's certificates, or give this workload a PeerAuthentication with portLevelMtls PERMISSIVE for ${port}`;
    const refusal = { because: 'STRICT mode requires mutual TLS', fix, at: place(entry, 'spec') };
    return { refusal, meshRole: scheme === 'https' ? 'ends-tls' : undefined };
  }
  return {};
}

/** Once any ALLOW policy selects the pod, one of them must match, and no DENY or CUSTOM policy may. */
function authorize(all: readonly Entry<BodyOf<'AuthorizationPolicy'>>[], target: PodTarget, isTcp: boolean): Ruling {
  const trial = all.find(({ annotations }) => Object.hasOwn(annotations, 'istio.io/dry-run'));
  if (trial) return { doubt: `${trial.id} may be a dry run` };
  const having = (action: string) => all.filter(({ body }) => (body.spec?.action ?? 'ALLOW') === action);
  const matches = ({ body: { spec } }: (typeof all)[number]) =>
    some(spec?.rules ?? [], (one) => ruleMatches(one, (spec?.action ?? 'ALLOW') !== 'ALLOW', target, isTcp));
  const isAllowed = !having('ALLOW').length || some(having('ALLOW'), matches);
  const denial = having('DENY').find(matches);
  const refusing = denial ?? (isAllowed === false && having('ALLOW')[0]);
  if (refusing) {
    const because = `${denial ? 'this policy denies' : 'no ALLOW rule matches'} ${isTcp ? 'plain TCP' : 'a request'} from outside the mesh`;
    const fix = denial ? `leave port ${target.port} out of the rule` : `add a rule that names only port ${target.port}`;
    return { refusal: { because, fix, at: place(refusing, 'spec', 'rules'), isGuess: isTcp } };
  }
  const mayRefuse = [...having('CUSTOM'), ...having('DENY'), ...(isAllowed ? [] : having('ALLOW'))];
  const undecided = mayRefuse.find((one) => matches(one) !== false);
  return { doubt: undecided && `${undecided.id} has conditions other than the port, which are not evaluated` };
}

/** Whether a rule matches a client outside the mesh. No request is sure to be read as HTTP. */
function ruleMatches(rule: AuthorizationRule, isDenial: boolean, { port, path }: PodTarget, isTcp: boolean): Maybe {
  const fieldMatches = ([field, values]: [string, (string | number)[]]): Maybe => {
    const [texts, isNegated] = [values.map(String), field.startsWith('not')];
    if (!texts.length || variableIn(texts)) return undefined;
    if (/^(not)?ports$/i.test(field)) return texts.includes(`${port}`) !== isNegated;
    if (/^(not)?(principals|namespaces|serviceAccounts)$/i.test(field)) return isNegated;
    // On TCP, Istio leaves a field of HTTP out of a DENY rule, and leaves out the whole of an ALLOW rule that has one.
    if (isTcp && /^(not)?(paths|methods|hosts|requestPrincipals)$/i.test(field)) return isDenial;
    const isOtherPath = field === 'paths' && !texts.some((one) => path.startsWith(one.replace(/[*{$].*/s, '')));
    return isOtherPath && !isDenial ? false : undefined;
  };
  const { from = [], to = [], when = [] } = rule;
  const matches = every(
    [from.map(({ source }) => source), to.map(({ operation }) => operation)],
    (choices) => !choices.length || some(choices, (fields) => every(Object.entries(fields ?? {}), fieldMatches)),
  );
  return matches && when.length ? undefined : matches;
}
