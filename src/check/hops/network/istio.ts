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
} from './mesh';
import { policiesOf } from './policies';
import { meshRefuses } from './rules';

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
  if (dataplane !== 'ambient' && isLeftAlone(workload.annotations, target.port)) return undefined;

  const strictness = strictnessOf(meshPolicies.authentications.get(workload) ?? [], workload, target.port);
  const mayBeStrict = strictness.isStrict !== false || (!strictness.at && !cluster.isComplete);
  if (dataplane !== 'ambient' && mayBeStrict && target.scheme === 'https' && clientTlsOf(scrape).certificate) {
    const reason = `the Istio proxy of ${workload.id} takes the scrape only if its client certificate is the mesh's`;
    return { outcome: unknown(reason), endsTls: true };
  }
  const outcome = decide(scrape, target, strictness, dataplane);
  const endsTls = target.scheme === 'https' && !!strictness.isStrict && !!outcome.problem;
  if (dataplane || outcome.status === 'pass') return { outcome, endsTls };
  const reason = `Istio's policies may refuse the scrape, if ${workload.id} is in the mesh`;
  return { outcome: unknown(reason, SETTLE.namespaceObject) };
}

/** A collector's own sidecar does not help, since it does no mutual TLS to a pod's address. Ambient mode does. */
function decide(scrape: ScrapeContext, target: PodTarget, { isStrict, at }: Strictness, dataplane: Dataplane): Outcome {
  const { index, collector } = scrape;
  const { cluster } = index;
  const { port } = target;
  const { workload } = target.route;
  const ofCollector = collector && dataplaneOf(policiesOf(index).collectorParty(collector), collector.pods.annotations);
  if (at && isStrict === undefined)
    return unknown(`${at.entry.id} and another PeerAuthentication disagree, and the older wins`);
  if (at && isStrict && ofCollector !== 'ambient') {
    const fix = `scrape over HTTPS with the mesh's certificates, or give this workload a PeerAuthentication with portLevelMtls PERMISSIVE for ${port}`;
    const problem = meshRefuses({
      mesh: 'Istio',
      workload: workload.id,
      port,
      because: 'STRICT mode wants mutual TLS',
      fix,
    });
    return ofCollector ? doubtedInPart(cluster.isComplete, problem, at) : suspect(problem, at);
  }
  const authorized = (isPlain: true | undefined) =>
    authorize(scrape, target, meshPoliciesOf(index).authorizations.get(workload) ?? [], {
      isPlain,
      readsRequests: dataplane === 'sidecar',
    });
  const outcome = authorized((!!ofCollector && ofCollector !== 'ambient') || undefined);
  // A collector of which nothing is known is most likely outside the mesh.
  const likely = !ofCollector && outcome.status === 'unknown' ? authorized(true) : undefined;
  if (likely?.problem) return asWarning(likely);
  const assumption = `no Istio policy outside the input refuses the scrape of ${workload.id}`;
  return outcome === PASS && !cluster.isComplete ? assuming(PASS, [assumption]) : outcome;
}

function dataplaneOfWorkload(
  cluster: Cluster,
  { namespace, labels, annotations, spec, containers }: Workload,
): Dataplane {
  if (containers.some(({ name }) => name === 'istio-proxy')) return 'sidecar';
  const namespaceLabels = cluster.namespaceLabels(namespace);
  return dataplaneOf({ namespace, namespaceLabels, podLabels: { labels }, hostNetwork: spec.hostNetwork }, annotations);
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

/** Whether the sidecar is told not to take the port. */
function isLeftAlone(annotations: Labels, port: number): boolean {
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

/** The port's mode wins, then the workload's, the namespace's and the mesh's. */
function strictnessOf(all: readonly PeerAuthentication[], { namespace }: Workload, port: number): Strictness {
  const hasSelector = ({ body }: PeerAuthentication) => Object.keys(body.spec?.selector?.matchLabels ?? {}).length > 0;
  const ofWorkload = all.filter((one) => one.namespace === namespace && hasSelector(one));
  const ofNamespace = (name: string) => all.filter((one) => one.namespace === name && !hasSelector(one));
  const levels = [
    ofWorkload.map((entry) => ({
      entry,
      field: 'portLevelMtls',
      mode: own(entry.body.spec?.portLevelMtls, `${port}`)?.mode,
    })),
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

export interface Connection {
  /** True where the collector is known to come with no identity in the mesh. */
  readonly isPlain: true | undefined;
  /** Whether the proxy reads HTTP, as a sidecar does and the node's proxy of ambient mode does not. */
  readonly readsRequests: boolean;
}

/** The value that the scrape has for each field of a rule: empty where it has none, and absent where that is unknown. */
type Attributes = Readonly<Record<string, string | undefined>>;

/** CUSTOM policies come first, then DENY. Once any ALLOW policy selects the pod, one of them must match. */
function authorize(
  scrape: ScrapeContext,
  target: PodTarget,
  policies: readonly AuthorizationPolicy[],
  connection: Connection,
): Outcome {
  const attributes = attributesOf(scrape, target, connection);
  const matches = ({ body }: AuthorizationPolicy) =>
    some(body.spec?.rules ?? [], (rule) => ruleMatches(rule, attributes));
  const enforced = policies.filter(({ annotations }) => own(annotations, 'istio.io/dry-run') !== 'true');
  const having = (action: string) => enforced.filter(({ body }) => (body.spec?.action ?? 'ALLOW') === action);
  const refusal = (policy: AuthorizationPolicy, because: string, fix: string) => {
    const problem = meshRefuses({
      mesh: 'Istio',
      workload: target.route.workload.id,
      port: target.port,
      because,
      fix,
    });
    return [problem, place(policy, 'spec', 'rules')] as const;
  };

  const denial = having('DENY').find(matches);
  if (denial) return fail(...refusal(denial, 'this policy denies it', `leave port ${target.port} out of the rule`));
  const [allowing] = having('ALLOW');
  const isAllowed = allowing ? some(having('ALLOW'), matches) : true;
  if (allowing && isAllowed === false) {
    const fix = `add a rule for port ${target.port} that names no principal or namespace, as the scrape has none`;
    return doubtedInPart(
      scrape.index.cluster.isComplete,
      ...refusal(allowing, 'no ALLOW rule in the input matches it', fix),
    );
  }
  const open =
    [...having('CUSTOM'), ...having('DENY')].find((one) => matches(one) !== false) ??
    (isAllowed ? undefined : allowing);
  if (!open) return PASS;
  const reason = `whether ${open.id} lets the scrape through depends on what the input does not show`;
  return unknown(reason, scrape.collector ? undefined : SETTLE.collector);
}

function attributesOf(
  { endpoint }: ScrapeContext,
  target: PodTarget,
  { isPlain, readsRequests }: Connection,
): Attributes {
  const identity = isPlain && '';
  const isHttp = readsRequests && target.scheme === 'http';
  return {
    principals: identity,
    namespaces: identity,
    serviceaccounts: identity,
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
