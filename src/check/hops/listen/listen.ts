import { endpointPlace } from '../../../cluster/jobs';
import { containerPlace } from '../../../cluster/place';
import { hasFinished } from '../../../cluster/routes';
import { podDeclares } from '../../../cluster/workloads';
import type { Container } from '../../../kube/core-shapes';
import { type Listener, suspected } from '../../../pods/listener';
import { outerEndOf } from '../../../pods/servers';
import { gather } from '../../../util/collections';
import { fail, type Outcome, PASS, suspect, unknown, worst } from '../../results/outcome';
import type { ScrapeContext } from '../../scrape/scrape-context';
import type { PodTarget } from '../../scrape/target';
import { Evidence } from './evidence';
import { runs } from './obstacles';
import { servesPath, wrongPathProblem } from './paths';
import { podRuns, podStarts } from './pod';
import { forwards } from './proxy';
import { reachable } from './reachable';
import { initContainerTarget, queryInPath } from './rules';
import { weigh } from './weigh';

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
  const query = strayQuery(scrape, target, listener);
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
  // A switch for a program's metrics says little of a path that is not one of theirs.
  const { paths, obstacle } = listener;
  const isOtherPath = obstacle?.kind === 'switched-off' && paths?.value.includes(target.path) === false;
  const running = isOtherPath ? { ...listener, obstacle: suspected(obstacle) } : listener;
  return [runs(readings, running), reachable(evidence, listener), query, served, redirected(scrape, target, listener)];
}

/** Prometheus escapes the `?`, so it becomes a part of the path. */
function strayQuery(scrape: ScrapeContext, { path }: PodTarget, listener?: Listener): Outcome {
  if (!path.includes('?') || listener?.paths?.isKnown) return PASS;
  return suspect(queryInPath({ path }), endpointPlace(scrape, 'path'));
}

function redirected(scrape: ScrapeContext, target: PodTarget, listener: Listener): Outcome {
  const { path, rawPath } = target;
  const { process } = listener;
  const redirects = listener.dialect?.redirects;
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
  const problem = initContainerTarget({ container: container.name ?? '', port });
  return suspect(problem, containerPlace(workload, container));
}
