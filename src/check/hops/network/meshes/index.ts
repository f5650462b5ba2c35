import { podDeclares, type Workload } from '../../../../cluster/workloads';
import { type Outcome, unknown } from '../../../results/outcome';
import type { PodTarget, ScrapeContext } from '../../../scrape/scrape-context';
import { istio } from './istio';
import { linkerd } from './linkerd';
import type { Mesh, Passage } from './mesh';
import { MOST_POLICIES } from './mesh-policies';

const MESHES: readonly Mesh[] = [istio, linkerd];

/** What the pod's mesh makes of the scrape, if it has a say. */
export function meshPassage(scrape: ScrapeContext, target: PodTarget): Passage | undefined {
  const { authentications, authorizations, servers } = scrape.index.meshPolicies;
  const { workload } = target.route;
  if ([authentications, authorizations, servers].some((all) => (all.get(workload)?.length ?? 0) > MOST_POLICIES)) {
    return { outcome: unknown(`more than ${MOST_POLICIES} mesh policies select ${workload.id}`), endsTls: true };
  }
  return MESHES.map((mesh) => mesh.admit(scrape, target)).find(Boolean);
}

const FOR_PROXY = unknown("the scrape is for a mesh's proxy, which is added at admission");

/** Unknown, where `asked` names a proxy that one of the pods may get. No manifest shows that container. */
export function asksForProxy(
  { index }: ScrapeContext,
  asked: string,
  workloads: readonly Workload[],
): Outcome | undefined {
  const isAsked = ({ proxyNames, covers }: Mesh) =>
    proxyNames.test(asked) && workloads.some((workload) => covers(index.cluster, workload) !== false);
  return MESHES.some(isAsked) ? FOR_PROXY : undefined;
}

/** The same for a target's port. One that a container declares is the proxy's only in a pod that is sure to get it. */
export function leadsToProxy({ index }: ScrapeContext, { route: { workload }, port }: PodTarget): Outcome | undefined {
  const isProxy = ({ proxyNames, covers }: Mesh) =>
    proxyNames.test(`${port}`) && (covers(index.cluster, workload) ?? !podDeclares(workload, port));
  return MESHES.some(isProxy) ? FOR_PROXY : undefined;
}

/** Unknown for annotations that injection rewrites. That scrape is up whatever the policies and the program do. */
export function mergedByProxy({ index, job }: ScrapeContext, { route: { workload } }: PodTarget): Outcome | undefined {
  if (!job.pods || !MESHES.some((mesh) => mesh.mergesMetrics?.(workload) && mesh.covers(index.cluster, workload)))
    return undefined;
  return unknown(`the mesh points the annotations of ${workload.id} at its proxy, which fetches the metrics itself`);
}
