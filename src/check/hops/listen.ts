import { posix } from 'node:path';
import { isEveryInterface, isLoopback, joinHostPort } from '../../kube/address';
import { pathMatches } from '../../programs/path-pattern';
import { gather } from '../../util/collections';
import { POD_IP, showPlaceholders } from '../../util/placeholder';
import { hasFinished } from '../discovery/routes';
import type { ContainerReading } from '../listeners/container-readings';
import { exits, type Listener } from '../listeners/listener';
import type { Process, Setting } from '../listeners/process';
import { endpointPlace } from '../model/monitors';
import { place } from '../model/place';
import { containerPlace } from '../model/pod-places';
import { declaredPorts } from '../model/workloads';
import { fail, type Outcome, PASS, SETTLE, suspect, unknown, worst } from '../outcome';
import { rules } from '../rules';
import type { PodTarget, Scrape } from '../scrape-context';
import { podStarts } from './pod-start';

/** Does the process start, and serve metrics on that address, port and path? */
export function listen(scrape: Scrape, target: PodTarget): { outcome: Outcome; listener?: Listener } {
  const { workload } = target.route;
  const programs = scrape.world.programs.of(workload);
  const onPort = gather(programs, ({ listeners }) => listeners).filter(({ port }) => port === target.port);
  const listener = onPort.find(({ host }) => !isLoopback(host)) ?? onPort[0];
  const pod = podStarts(
    scrape,
    workload,
    listener?.upstream ? undefined : (listener?.process.container ?? target.route.container),
  );
  if (pod.status === 'fail') return { outcome: pod };
  const query = queryInPath(scrape, target, listener);
  if (!listener) return { outcome: worst([nothingThere(scrape, target, programs), finishedContainer(target), query]) };

  assume(scrape, listener);
  const served = listener.upstream
    ? forwards(scrape, target, listener, listener.upstream)
    : servesPath(scrape, listener, target.path);
  const outcomes = [runs(programs, listener), reachable(listener), query, served, redirected(scrape, target, listener)];
  return { outcome: worst(outcomes), listener };
}

function assume({ assumptions }: Scrape, listener: Listener): void {
  for (const assumption of listener.assumptions) assumptions.add(assumption);
}

/** Prometheus escapes the `?`, so it becomes a part of the path. */
function queryInPath({ monitor, index }: Scrape, { path }: PodTarget, listener?: Listener): Outcome {
  if (!path.includes('?') || listener?.paths) return PASS;
  return suspect(rules.queryInPath({ path }), endpointPlace(monitor, index, 'path'));
}

function redirected({ monitor, index, endpoint }: Scrape, { path, rawPath }: PodTarget, listener: Listener): Outcome {
  const { process, redirects } = listener;
  if (!rawPath || (redirects && endpoint.followRedirects !== false)) return PASS;
  if (redirects === undefined) {
    return unknown(`nothing says whether container ${process.name} takes ${rawPath} for ${path}`, `set path: ${path}`);
  }
  const problem = rules.wrongPath({ path: rawPath, container: process.name, paths: [path], redirects });
  return fail(problem, endpointPlace(monitor, index, 'path'));
}

/** An init container is a target too, though it has finished before the first scrape. */
function finishedContainer({ route, port }: PodTarget): Outcome {
  const { workload, container } = route;
  const isShared = declaredPorts(workload).some(({ containerPort }) => containerPort === port);
  if (!container || !hasFinished(route) || isShared || (route.port ?? port) !== port) return PASS;
  const problem = rules.initContainerTarget({ container: container.name ?? '', port });
  return suspect(problem, containerPlace(workload, container));
}

function runs(programs: readonly ContainerReading[], { process, doubt }: Listener): Outcome {
  const start = programs.find((program) => program.process === process)?.start;
  return start?.status === 'fail' ? start : (doubt ?? PASS);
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

function servesPath({ monitor, index }: Scrape, { process, paths }: Listener, path: string): Outcome {
  if (paths ? paths.includes(path) : path === '/metrics' || process.words.some((word) => word.endsWith(`=${path}`)))
    return PASS;
  if (!paths) return unknown(`nothing says that container ${process.name} serves metrics at ${path}`, SETTLE.dialect);
  return fail(rules.wrongPath({ path, container: process.name, paths }), endpointPlace(monitor, index, 'path'));
}

/** Follows a proxy sidecar to the server behind it. */
function forwards(scrape: Scrape, { route, path }: PodTarget, proxy: Listener, upstream: Setting): Outcome {
  const { forwardedPaths, process } = proxy;
  if (forwardedPaths && !forwardedPaths.some((pattern) => pathMatches(pattern, path))) {
    const problem = rules.wrongPath({ path, container: process.name, paths: forwardedPaths, isProxy: true });
    return fail(problem, endpointPlace(scrape.monitor, scrape.index, 'path'));
  }
  const url = URL.canParse(upstream.value) ? new URL(upstream.value) : undefined;
  const host = url?.hostname.replace(/^\[|\]$/g, '') ?? '';
  if (!url?.host || !(isLoopback(host) || host === '0.0.0.0'))
    return unknown(`container ${process.name} forwards to something outside the pod`);

  const port = Number(url.port) || (url.protocol === 'https:' ? 443 : 80);
  const others = scrape.world.programs
    .of(route.workload)
    .filter((program) => !program.listeners.some((l) => l.upstream));
  const listeners = others.flatMap((program) => program.listeners);
  const broken = (l: Listener) => {
    const serves = `${l.isSecure === undefined ? '' : l.isSecure ? 'https://' : 'http://'}${showPlaceholders(joinHostPort(l.host, l.port))}`;
    return fail(rules.brokenUpstream({ upstream: url.origin, container: l.process.name, serves }), upstream.at);
  };
  const server = listeners.find((listener) => listener.port === port);
  if (!server) {
    const actual = listeners.find(({ certainty }) => certainty !== 'hint');
    const dead = others.map((program) => stopped(program, port)).find(Boolean);
    const isSure = others.every((program) => isUnderstood(program) && !mayServe(program, port));
    if (dead && (isSure || others.length === 1)) return dead;
    return actual && isSure
      ? broken(actual)
      : unknown(`nothing says what listens on ${port}, behind the proxy`, SETTLE.dialect);
  }
  assume(scrape, server);
  if (server.host === POD_IP || server.isSecure === (url.protocol === 'http:')) return broken(server);
  if (server.isSecure)
    return unknown(`the proxy speaks HTTPS to container ${server.process.name}, with settings that are not followed`);
  return worst([runs(others, server), servesPath(scrape, server, posix.join(url.pathname, path))]);
}

function isUnderstood({ listeners, off, start }: ContainerReading): boolean {
  return (
    start.status === 'fail' ||
    (start.status === 'pass' && (!!off || listeners.some(({ certainty }) => certainty !== 'hint')))
  );
}

/** Whether a port is named by some setting that we cannot read. An overridden address flag is not one. */
function mayServe({ process, listeners }: ContainerReading, port: number): boolean {
  const read = listeners
    .filter(({ certainty }) => certainty === 'sole')
    .map(({ setting }) => setting.name.replace(/^--/, ''));
  return process.mentions(port, read);
}

/** The reason why a program serves no metrics at all, if it serves none. */
function stopped({ process, start, off, listeners }: ContainerReading, port: number): Outcome | undefined {
  if (start.status === 'fail') return start;
  if (!off || listeners.length) return undefined;
  const container = process.name;
  if (off.cutBy === undefined)
    return fail(rules.metricsDisabled({ container, setting: off.off.name, port }), off.off.at);
  return fail(
    rules.flagsNotParsed({ container, word: process.words[off.cutBy] ?? '', flag: off.off.name }),
    process.wordPlace(off.cutBy),
  );
}

/** What a flag says is served on a port, where that is known not to be metrics. */
function roleOf(process: Process, port: number): string | undefined {
  const flag = process.line.flags.find(
    ({ name, value }) =>
      /^(health|probe|webhook|pprof)/.test(name) && (value === `${port}` || value?.endsWith(`:${port}`)),
  );
  return flag && `for --${flag.name}`;
}

function nothingThere(
  scrape: Scrape,
  { route, port, path }: PodTarget,
  programs: readonly ContainerReading[],
): Outcome {
  const { world, monitor, index, routes } = scrape;
  const declaring = programs.filter(({ process }) =>
    process.container.ports?.some(({ containerPort }) => containerPort === port),
  );
  const owners = declaring.length ? declaring : programs;
  const unread = owners.find(({ start }) => start.status === 'unknown')?.start;
  const unsure =
    unread ??
    unknown(`no flag, variable or config file of ${route.workload.id} says what listens on ${port}`, SETTLE.dialect);
  if (!owners.length || !owners.every(isUnderstood)) return unsure;
  const dead = owners.map((program) => stopped(program, port)).find(Boolean);
  if (dead && owners.every(({ process, start }) => start.status === 'fail' || process.line.flags.length > 0)) {
    const isElsewhere = programs.some((program) => !owners.includes(program) && program.process.mentions(port));
    return isElsewhere ? unsure : dead;
  }
  if (programs.some((program) => mayServe(program, port) && !roleOf(program.process, port))) return unsure;

  const listeners = owners.flatMap((program) => program.listeners).filter(({ certainty }) => certainty !== 'hint');
  const actual = listeners.find(({ host }) => !isLoopback(host)) ?? listeners[0];
  if (!actual) return dead ?? unsure;
  const isExtra = routes.some((other) => other.workload === route.workload && other.port === actual.port);
  // A program that we do not know may well have a second server, if this is another path or the first is scraped too.
  const mayBeSecond = (listener: Listener) =>
    listener.certainty === 'named' &&
    (path !== '/metrics' || (!isExtra && world.claims.isScraped(route.workload, listener.port)));
  if (listeners.some(mayBeSecond)) return unsure;

  assume(scrape, actual);
  const { service, servicePort } = route;
  const isViaService = service && servicePort && route.port === port;
  const role = owners.map(({ process }) => roleOf(process, port)).find(Boolean);
  const problem = rules.wrongPort({
    via: isViaService ? `port ${servicePort.name ?? servicePort.port} of ${service.id}` : `endpoint ${index}`,
    port,
    role,
    isExtra,
    container: actual.process.name,
    setting: actual.setting.name,
    serves: actual.port,
  });
  if (!isViaService || isExtra) return fail(problem, endpointPlace(monitor, index, 'port'));
  return fail(
    problem,
    place(service, 'spec', 'ports', service.body.spec?.ports?.indexOf(servicePort) ?? 0, 'targetPort'),
  );
}
