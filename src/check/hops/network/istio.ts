/**
 * What Istio makes of a scrape. Sources: pkg/kube/inject and pilot/pkg/security/authn in istio/istio, and
 * security/v1beta1/authorization_policy.proto in istio/api.
 */

import type { Cluster } from '../../../cluster/cluster';
import { type Place, place } from '../../../cluster/place';
import type { Workload } from '../../../cluster/workloads';
import type { Labels } from '../../../kube/core-shapes';
import type { AuthorizationRule } from '../../../kube/mesh-shapes';
import type { Party } from '../../../kube/network-policy';
import { own, unique } from '../../../util/collections';
import { both, every, type Maybe, some } from '../../../util/maybe';
import {
  assuming,
  asWarning,
  doubtedInPart,
  fail,
  type Outcome,
  PASS,
  SETTLE,
  suspect,
  unknown,
} from '../../results/outcome';
import { clientTlsOf, type ScrapeContext } from '../../scrape/scrape-context';
import type { PodTarget } from '../../scrape/target';
import {
  type AuthorizationPolicy,
  listsPort,
  type Mesh,
  meshPoliciesOf,
  type Passage,
  type PeerAuthentication,
  ROOT_NAMESPACE,
  refusedBy,
} from './mesh';
import { partyOf, policiesOf } from './policies';

const INJECT = 'sidecar.istio.io/inject';
const DATAPLANE = 'istio.io/dataplane-mode';

/** How a pod takes part in the mesh. Undefined where that depends on labels of a namespace that the input lacks. */
type Dataplane = 'sidecar' | 'ambient' | 'none' | undefined;

export const istio: Mesh = {
  proxyNames: /istio-proxy|envoy-prom|\b150[29]0\b/,
  covers(cluster, workload) {
    const dataplane = dataplaneOfWorkload(cluster, workload);
    return dataplane && dataplane === 'sidecar';
  },
  admit,
  mergesMetrics: ({ annotations }) => own(annotations, 'prometheus.istio.io/merge-metrics') !== 'false',
};

function admit(scrape: ScrapeContext, target: PodTarget): Passage | undefined {
  const { cluster } = scrape.index;
  const meshPolicies = meshPoliciesOf(scrape.index);
  const { workload } = target.route;
  const dataplane = dataplaneOfWorkload(cluster, workload);
  const hasPolicies = meshPolicies.authentications.has(workload) || meshPolicies.authorizations.has(workload);
  if (dataplane === 'none' || (!dataplane && !hasPolicies)) return undefined;
  if (dataplane !== 'ambient' && bypassesSidecar(workload.annotations, target.port)) return undefined;

  const strictness = strictnessOf(meshPolicies.authentications.get(workload) ?? [], workload, target.port);
  const mayBeStrict = strictness.isStrict !== false || (!strictness.at && !cluster.isComplete);
  if (dataplane !== 'ambient' && mayBeStrict && target.scheme === 'https' && clientTlsOf(scrape).certificate) {
    const reason = `the Istio proxy of ${workload.id} takes the scrape only if its client certificate is the mesh's`;
    return { outcome: unknown(reason), meshRole: 'ends-tls' };
  }
  const outcome = applyPolicies(scrape, target, strictness, dataplane);
  const endsTls = target.scheme === 'https' && strictness.isStrict && outcome.problem;
  const meshRole = endsTls ? 'ends-tls' : undefined;
  if (dataplane || outcome.status === 'pass') return { outcome, meshRole };
  const reason = `Istio's policies may refuse the scrape, if ${workload.id} is in the mesh`;
  return { outcome: unknown(reason, SETTLE.namespaceObject) };
}

/** A collector's own sidecar does not help, since it does no mutual TLS to a pod's address. Ambient mode does. */
function applyPolicies(scrape: ScrapeContext, target: PodTarget, { isStrict, at }: Strictness, dataplane: Dataplane) {
  const { index, collector } = scrape;
  const { cluster } = index;
  const { workload } = target.route;
  const ofCollector = collector && dataplaneOf(policiesOf(index).collectorParty(collector), collector.pods.annotations);
  if (at && isStrict === undefined)
    return unknown(`${at.entry.id} and another PeerAuthentication disagree, and the older wins`);
  if (at && isStrict && ofCollector !== 'ambient') {
    const fix = `scrape over HTTPS with the mesh's certificates, or give this workload a PeerAuthentication with portLevelMtls PERMISSIVE for ${target.port}`;
    const problem = refusedBy('Istio', target, 'STRICT mode wants mutual TLS', fix);
    return ofCollector ? doubtedInPart(cluster.isComplete, problem, at) : suspect(problem, at);
  }
  const attributes = attributesOf(scrape, target, dataplane);
  const anonymous = { ...attributes, ...NO_IDENTITY };
  const outcome = authorize(scrape, target, ofCollector && ofCollector !== 'ambient' ? anonymous : attributes);
  // A collector of which nothing is known is most likely outside the mesh.
  const likely = !ofCollector && outcome.status === 'unknown' ? authorize(scrape, target, anonymous) : undefined;
  if (likely?.problem) return asWarning(likely);
  const assumption = `no Istio policy outside the input refuses the scrape of ${workload.id}`;
  return outcome === PASS && !cluster.isComplete ? assuming(PASS, [assumption]) : outcome;
}

function dataplaneOfWorkload(cluster: Cluster, workload: Workload): Dataplane {
  if (workload.containers.some(({ name }) => name === 'istio-proxy')) return 'sidecar';
  return dataplaneOf(partyOf(cluster, workload), workload.annotations);
}

function dataplaneOf({ namespace, namespaceLabels, podLabels, hostNetwork }: Party, annotations?: Labels): Dataplane {
  if (hostNetwork || namespace === 'kube-system') return 'none';
  const [ofPod, ofNamespace] = [podLabels.labels, namespaceLabels.labels];
  const injection = own(ofNamespace, 'istio-injection');
  const isRefused = (own(ofPod, INJECT) ?? own(annotations, INJECT)) === 'false' || injection === 'disabled';
  const hasRevision = !!(own(ofPod, 'istio.io/rev') ?? own(ofNamespace, 'istio.io/rev'));
  if (!isRefused && (own(ofPod, INJECT) === 'true' || injection === 'enabled' || hasRevision)) return 'sidecar';
  if ((own(ofPod, DATAPLANE) ?? own(ofNamespace, DATAPLANE)) === 'ambient') return 'ambient';
  return namespaceLabels.isPartial && !isRefused ? undefined : 'none';
}

/** Whether the pod's annotations keep the port's traffic away from the sidecar. */
function bypassesSidecar(annotations: Labels, port: number): boolean {
  const [included = '*', excluded] = ['include', 'exclude'].map((verb) =>
    own(annotations, `traffic.sidecar.istio.io/${verb}InboundPorts`),
  );
  return included === '*' ? listsPort(excluded, port) : !listsPort(included, port);
}

interface Strictness {
  readonly isStrict: Maybe;
  /** The setting that decides. */
  readonly at?: Place;
}

/** The mTLS mode of the port wins, then that of the workload, the namespace and the mesh. */
function strictnessOf(all: readonly PeerAuthentication[], { namespace }: Workload, port: number): Strictness {
  const hasSelector = ({ body }: PeerAuthentication) => Object.keys(body.spec?.selector?.matchLabels ?? {}).length > 0;
  const ofWorkload = all.filter((one) => one.namespace === namespace && hasSelector(one));
  const ofNamespace = (name: string) => all.filter((one) => one.namespace === name && !hasSelector(one));
  const modeOfPort = ({ body }: PeerAuthentication) => own(body.spec?.portLevelMtls, `${port}`)?.mode;
  const levels = [
    ofWorkload.map((entry) => ({ entry, field: 'portLevelMtls', mode: modeOfPort(entry) })),
    ...[ofWorkload, ofNamespace(namespace), ofNamespace(ROOT_NAMESPACE)].map((level) =>
      level.map((entry) => ({ entry, field: 'mtls', mode: entry.body.spec?.mtls?.mode })),
    ),
  ];
  for (const level of levels) {
    const set = level.find(({ mode }) => mode && mode !== 'UNSET');
    if (!set) continue;
    const isAgreed = unique(level.map(({ mode }) => mode)).length === 1;
    return { isStrict: isAgreed ? set.mode === 'STRICT' : undefined, at: place(set.entry, 'spec', set.field) };
  }
  return { isStrict: false };
}

/** The value that the scrape has for each field of a rule: empty where it has none, and absent where that is unknown. */
type Attributes = Readonly<Record<string, string | undefined>>;

/** The attributes of a client that has no identity in the mesh. */
const NO_IDENTITY: Attributes = { principals: '', namespaces: '', serviceaccounts: '' };

/** CUSTOM policies come first, then DENY. Once any ALLOW policy selects the pod, one of them must match. */
function authorize({ index, collector }: ScrapeContext, target: PodTarget, attributes: Attributes): Outcome {
  const policies = meshPoliciesOf(index).authorizations.get(target.route.workload) ?? [];
  const matches = ({ body }: AuthorizationPolicy) =>
    some(body.spec?.rules ?? [], (rule) => ruleMatches(rule, attributes));
  const enforced = policies.filter(({ annotations }) => own(annotations, 'istio.io/dry-run') !== 'true');
  const having = (action: string) => enforced.filter(({ body }) => (body.spec?.action ?? 'ALLOW') === action);

  const denial = having('DENY').find(matches);
  if (denial) {
    const problem = refusedBy('Istio', target, 'this policy denies it', `leave port ${target.port} out of the rule`);
    return fail(problem, place(denial, 'spec', 'rules'));
  }
  const [allowing] = having('ALLOW');
  const isAllowed = allowing ? some(having('ALLOW'), matches) : true;
  if (allowing && isAllowed === false) {
    const fix = `add a rule for port ${target.port} that names no principal or namespace, as the scrape has none`;
    const problem = refusedBy('Istio', target, 'no ALLOW rule in the input matches it', fix);
    return doubtedInPart(index.cluster.isComplete, problem, place(allowing, 'spec', 'rules'));
  }
  const mayRefuse = [...having('CUSTOM'), ...having('DENY')].find((one) => matches(one) !== false);
  const undecided = mayRefuse ?? (isAllowed ? undefined : allowing);
  if (!undecided) return PASS;
  const reason = `whether ${undecided.id} lets the scrape through depends on what the input does not show`;
  return unknown(reason, collector ? undefined : SETTLE.collector);
}

function attributesOf({ endpoint }: ScrapeContext, target: PodTarget, dataplane: Dataplane): Attributes {
  // A sidecar reads HTTP, and the node's proxy of ambient mode does not.
  const isHttp = dataplane === 'sidecar' && target.scheme === 'http';
  return {
    ports: `${target.port}`,
    requestprincipals: isHttp && !endpoint.credentials ? '' : undefined,
    methods: isHttp ? 'GET' : undefined,
    paths: isHttp ? target.path : undefined,
  };
}

function ruleMatches({ from = [], to = [], when = [] }: AuthorizationRule, attributes: Attributes): Maybe {
  const anyMatches = (alternatives: readonly (Record<string, (string | number)[]> | undefined)[]) =>
    !alternatives.length ||
    some(alternatives, (fields) =>
      every(Object.entries(fields ?? {}), ([field, patterns]) => fieldMatches(field, patterns, attributes)),
    );
  const isMet = both(anyMatches(from.map(({ source }) => source)), anyMatches(to.map(({ operation }) => operation)));
  return both(isMet, when.length ? undefined : true);
}

/** A pattern may start or end with `*`, which alone asks for any value that is not empty. */
function fieldMatches(field: string, patterns: readonly (string | number)[], attributes: Attributes): Maybe {
  if (!patterns.length) return true;
  const value = own(attributes, field.replace(/^not/, '').toLowerCase());
  const texts = patterns.map(String);
  if (value === undefined || texts.some((pattern) => pattern.includes('{'))) return undefined;
  const fits = (pattern: string) => {
    if (pattern.startsWith('*')) return value.endsWith(pattern.slice(1));
    return pattern.endsWith('*') ? value.startsWith(pattern.slice(0, -1)) : value === pattern;
  };
  return (value !== '' && texts.some(fits)) !== field.startsWith('not');
}
