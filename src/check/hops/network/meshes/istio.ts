/** istio/istio, pkg/kube/inject and pilot/pkg/security/authn. */

import type { Cluster } from '../../../../cluster/cluster';
import { type Place, place } from '../../../../cluster/place';
import type { Workload } from '../../../../cluster/workloads';
import type { Labels } from '../../../../kube/core-shapes';
import type { Party } from '../../../../kube/network-policy';
import { own, unique } from '../../../../util/collections';
import type { Maybe } from '../../../../util/maybe';
import {
  assuming,
  asWarning,
  doubtedInPart,
  type Outcome,
  PASS,
  SETTLE,
  suspect,
  unknown,
} from '../../../results/outcome';
import { clientTlsOf } from '../../../scrape/inherited';
import type { PodTarget, ScrapeContext } from '../../../scrape/scrape-context';
import { meshRefuses } from '../rules';
import { authorize } from './istio-authorization';
import { listsPort, type Mesh, type Passage } from './mesh';
import { type PeerAuthentication, ROOT_NAMESPACE } from './mesh-policies';

const INJECT = 'sidecar.istio.io/inject';
const DATAPLANE = 'istio.io/dataplane-mode';

/** Undefined where that depends on labels of a namespace that the input lacks. */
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
  const { cluster, meshPolicies } = scrape.index;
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
  const { cluster, policies, meshPolicies } = scrape.index;
  const {
    route: { workload },
    port,
  } = target;
  const ofCollector =
    scrape.collector && dataplaneOf(policies.collectorParty(scrape.collector), scrape.collector.pods.annotations);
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
    authorize(scrape, target, meshPolicies.authorizations.get(workload) ?? [], {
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
