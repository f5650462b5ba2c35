import type { Container } from '../../../kube/core-shapes';
import { gather } from '../../../util/collections';
import { hasFinished } from '../../discovery/routes';
import { Evidence } from '../../evidence/evidence';
import { servesPath } from '../../evidence/paths';
import { weigh } from '../../evidence/weigh';
import type { Listener } from '../../listeners/listener';
import { runs } from '../../listeners/servers';
import { endpointPlace } from '../../model/jobs';
import { containerPlace } from '../../model/pod-places';
import { podDeclares } from '../../model/workloads';
import type { Outcome } from '../../outcome';
import { asWarning, fail, PASS, suspect, unknown, worst } from '../../outcome';
import { outerEndOf } from '../../remedies/metrics-port';
import { wrongPathProblem } from '../../remedies/paths';
import { rules } from '../../rules';
import type { PodTarget, ScrapeContext } from '../../scrape-context';
import { podStarts } from './pod-start';
import { podRuns } from './pod-state';
import { forwards } from './proxy';
import { reachable } from './reachable';

/** Does the process start, and serve metrics on that address, port and path? */
export function listen(scrape: ScrapeContext, target: PodTarget): { outcome: Outcome; listener?: Listener } {
  const { workload, container } = target.route;
  const evidence = new Evidence(scrape, target);
  const found = weigh(evidence);
  const listener = 'listener' in found ? found.listener : undefined;
  // A proxy needs the other containers too.
  const server = listener?.upstream ? undefined : (listener?.process.container ?? container);
  const pod = worst([
    podStarts(scrape.index.stores, workload, server),
    podRuns(workload, server ? [server] : containersBehind(evidence, listener)),
  ]);
  if (pod.status === 'fail') return { outcome: pod };
  const query = queryInPath(scrape, target, listener);
  if ('outcome' in found) return { outcome: worst([pod, finishedContainer(target), found.outcome, query]) };
  return { outcome: worst([pod, ...answers(evidence, found.listener, query)]), listener };
}

/** A proxy's container, and that of the server to which it forwards. */
function containersBehind({ readings }: Evidence, proxy: Listener | undefined): Container[] {
  const servers = gather(readings, ({ listeners }) => listeners).filter((one) => outerEndOf(readings, one) === proxy);
  return servers.map(({ process }) => process.container);
}

function answers(evidence: Evidence, listener: Listener, query: Outcome): Outcome[] {
  const { scrape, target, readings } = evidence;
  const served = listener.upstream
    ? forwards(evidence, listener, listener.upstream)
    : servesPath(evidence, listener, target.path);
  // A switch for a common program's metrics says little of a path that is not one of theirs.
  const isOtherPath = listener.program && listener.likelyPaths?.includes(target.path) === false;
  const running = isOtherPath && listener.doubt ? { ...listener, doubt: asWarning(listener.doubt) } : listener;
  return [runs(readings, running), reachable(evidence, listener), query, served, redirected(scrape, target, listener)];
}

/** Prometheus escapes the `?`, so it becomes a part of the path. */
function queryInPath(scrape: ScrapeContext, { path }: PodTarget, listener?: Listener): Outcome {
  if (!path.includes('?') || listener?.paths) return PASS;
  return suspect(rules.queryInPath({ path }), endpointPlace(scrape, 'path'));
}

function redirected(scrape: ScrapeContext, target: PodTarget, listener: Listener): Outcome {
  const { path, rawPath } = target;
  const { process, redirects } = listener;
  if (!rawPath || (redirects && scrape.endpoint.followRedirects !== false)) return PASS;
  if (redirects === undefined) {
    return unknown(`nothing says whether container ${process.name} takes ${rawPath} for ${path}`, `set path: ${path}`);
  }
  const values = { path: rawPath, container: process.name, paths: [path], redirects };
  const problem = wrongPathProblem(scrape, target, values);
  return fail(problem, endpointPlace(scrape, 'path'));
}

/** An init container is a target too, though it has finished before the first scrape. */
function finishedContainer({ route, port }: PodTarget): Outcome {
  const { workload, container } = route;
  const isShared = podDeclares(workload, port);
  if (!container || !hasFinished(route) || isShared || (route.port ?? port) !== port) return PASS;
  const problem = rules.initContainerTarget({ container: container.name ?? '', port });
  return suspect(problem, containerPlace(workload, container));
}
