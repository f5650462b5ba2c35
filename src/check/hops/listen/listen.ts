import { isEveryInterface, isLoopback, joinHostPort } from '../../../kube/address';
import { gather } from '../../../util/collections';
import { POD_IP, showPlaceholders } from '../../../util/placeholder';
import { hasFinished } from '../../discovery/routes';
import type { ContainerReading } from '../../listeners/container-readings';
import type { Listener } from '../../listeners/listener';
import { exits } from '../../listeners/listener';
import { endpointPlace } from '../../model/jobs';
import { containerPlace } from '../../model/pod-places';
import { declaredPorts } from '../../model/workloads';
import type { Outcome } from '../../outcome';
import { fail, PASS, suspect, unknown, worst } from '../../outcome';
import { rules } from '../../rules';
import type { PodTarget, ScrapeContext } from '../../scrape-context';
import { noListener } from './no-listener';
import { podStarts } from './pod-start';
import { forwards } from './proxy';
import { outermost, runs, servesPath } from './servers';
import { type PortReading, weighStatements } from './stated';

/** Does the process start, and serve metrics on that address, port and path? */
export function listen(scrape: ScrapeContext, target: PodTarget): { outcome: Outcome; listener?: Listener } {
  const { workload, container } = target.route;
  const readings = scrape.index.containers.of(workload);
  const found = readPort(scrape, target, readings);
  const listener = 'listener' in found ? found.listener : undefined;
  // A proxy needs the other containers too.
  const server = listener?.upstream ? undefined : (listener?.process.container ?? container);
  const pod = podStarts(scrape.index.stores, workload, server);
  if (pod.status === 'fail') return { outcome: pod };
  const query = queryInPath(scrape, target, listener);
  if ('outcome' in found) return { outcome: worst([pod, found.outcome, finishedContainer(target), query]) };
  return { outcome: worst([pod, ...answers(scrape, target, readings, found.listener, query)]), listener };
}

function readPort(scrape: ScrapeContext, target: PodTarget, readings: readonly ContainerReading[]): PortReading {
  const listener = outermost(gather(readings, ({ listeners }) => listeners).filter(({ port }) => port === target.port));
  const stated = scrape.index.statements.about(scrape.job, target.route.workload, target.port);
  if (stated.length) return weighStatements(scrape, target, stated, readings, listener);
  return listener ? { listener } : { outcome: noListener(scrape, target, readings) };
}

function answers(
  scrape: ScrapeContext,
  target: PodTarget,
  readings: readonly ContainerReading[],
  listener: Listener,
  query: Outcome,
): Outcome[] {
  const served = listener.upstream
    ? forwards(scrape, target, listener, listener.upstream)
    : servesPath(scrape, target, listener, target.path);
  return [runs(readings, listener), reachable(listener), query, served, redirected(scrape, target, listener)];
}

/** Prometheus escapes the `?`, so it becomes a part of the path. */
function queryInPath(scrape: ScrapeContext, { path }: PodTarget, listener?: Listener): Outcome {
  if (!path.includes('?') || listener?.paths) return PASS;
  return suspect(rules.queryInPath({ path }), endpointPlace(scrape, 'path'));
}

function redirected(scrape: ScrapeContext, { path, rawPath }: PodTarget, listener: Listener): Outcome {
  const { process, redirects } = listener;
  if (!rawPath || (redirects && scrape.endpoint.followRedirects !== false)) return PASS;
  if (redirects === undefined) {
    return unknown(`nothing says whether container ${process.name} takes ${rawPath} for ${path}`, `set path: ${path}`);
  }
  const problem = rules.wrongPath({ path: rawPath, container: process.name, paths: [path], redirects });
  return fail(problem, endpointPlace(scrape, 'path'));
}

/** An init container is a target too, though it has finished before the first scrape. */
function finishedContainer({ route, port }: PodTarget): Outcome {
  const { workload, container } = route;
  const isShared = declaredPorts(workload).some(({ containerPort }) => containerPort === port);
  if (!container || !hasFinished(route) || isShared || (route.port ?? port) !== port) return PASS;
  const problem = rules.initContainerTarget({ container: container.name ?? '', port });
  return suspect(problem, containerPlace(workload, container));
}

function reachable({ process, host, port, setting, hostSetting, hasGoMetrics }: Listener): Outcome {
  if (isEveryInterface(host) || host === POD_IP) return PASS;
  if (host === '*' && hasGoMetrics) {
    return exits(process, hostSetting ?? setting, 'Go looks the host * up in DNS', `use the address :${port}`).outcome;
  }
  if (!isLoopback(host))
    return unknown(`container ${process.name} binds ${showPlaceholders(host)}, which may not be the pod's address`);
  const { name, at } = hostSetting ?? setting;
  const change = `${name.startsWith('--') ? 'pass' : 'set'} ${name}=${hostSetting ? '0.0.0.0' : `:${port}`}`;
  return fail(rules.loopbackBind({ container: process.name, address: joinHostPort(host, port), change }), at);
}
