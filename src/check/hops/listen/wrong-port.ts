/** A scrape of a port on which no known setting puts a server. */

import { endpointPlace } from '../../../cluster/jobs';
import type { Place } from '../../../cluster/place';
import { isLoopback } from '../../../kube/address';
import { declares } from '../../../kube/containers';
import { hasHiddenConfig, mentionsAnywhere } from '../../../pods/config-files';
import type { ContainerReading } from '../../../pods/container-readings';
import type { Listener } from '../../../pods/listener';
import type { Process } from '../../../pods/process';
import { isSetForMetrics, metricsListenersOf, outerEndOf } from '../../../pods/servers';
import { fieldName } from '../../../prometheus/job';
import { gather } from '../../../util/collections';
import { assuming, fail, type Outcome } from '../../results/outcome';
import { servicePortPlace, waysTo } from '../port/remedies';
import type { Evidence } from './evidence';
import { RULES } from './rules';
import { outcomeOf, servesNothing } from './running';

/** Fails if the pod's settings show that nothing serves metrics on the port. Undefined if they show nothing. */
export function bySettingsAlone(evidence: Evidence): Outcome | undefined {
  const { readings, owners, port, target } = evidence;
  const doubt = owners.find(({ obstacle }) => obstacle && !obstacle.isKnown)?.obstacle;
  const undecided = doubt && outcomeOf(doubt);
  if (!owners.length || !owners.every(isUnderstood)) return undecided;

  const servers = metricsListenersOf(owners);
  const withThePath = owners.length === 1 && servers.find((listener) => isOwnPath(listener, target.path));
  if (withThePath) return onOtherPort(evidence, withThePath);
  const mentioning = readings.filter(({ process }) => process.mentions(port));
  const mayHaveProxy = (owner: ContainerReading) => mentioning.some((other) => other !== owner);
  const dead = owners.map((owner) => servesNothing(owner, port, mayHaveProxy(owner))).find(Boolean);
  if (dead && owners.every(({ process, obstacle }) => obstacle?.isKnown || process.line.flags.length > 0)) {
    return mentioning.every((reading) => owners.includes(reading)) ? dead : undecided;
  }
  if (readings.some((reading) => mayServe(reading, port) && !otherUseOf([reading], port))) return undecided;
  const actual = outermost(servers);
  if (!actual) return dead ?? undecided;
  return servers.some((one) => mayHaveSecondServer(evidence, one, actual)) ? undecided : onOtherPort(evidence, actual);
}

/** The first listener that can be reached from outside the pod, or else the first listener. */
export function outermost(listeners: readonly Listener[]): Listener | undefined {
  return listeners.find(({ host }) => !isLoopback(host)) ?? listeners[0];
}

/** Whether we know where a container serves metrics, or know that it serves none. */
export function isUnderstood({ obstacle, off, listeners }: ContainerReading): boolean {
  return obstacle ? obstacle.isKnown : !!off || listeners.some(isSetForMetrics);
}

/** Whether a setting that we cannot read may name the port. An address flag that a later one overrides does not count. */
export function mayServe({ process, listeners }: ContainerReading, port: number): boolean {
  if (listeners.some(({ certainty }) => certainty !== 'sole') && hasHiddenConfig(process)) return true;
  if (listeners.some(({ certainty }) => certainty === 'main')) return mentionsAnywhere(process, port);
  const sole = listeners.filter(({ certainty }) => certainty === 'sole');
  const flags = sole.map(({ setting }) => setting.name.replace(/^--/, ''));
  return process.mentions(port, flags);
}

/** Whether a path is peculiar to this server's program, so that a scrape of that path is meant for this server. */
export function isOwnPath({ paths }: Listener, path: string): boolean {
  return path !== '/metrics' && paths?.isKnown === false && paths.value.includes(path);
}

/**
 * A program that may have other servers likely has one on the scraped port if the scrape asks for another path, if a
 * different endpoint scrapes its first server, or if its container declares both ports.
 */
function mayHaveSecondServer(evidence: Evidence, { certainty, process, port }: Listener, actual: Listener): boolean {
  const isScrapedElsewhere = !alsoReaches(evidence, actual) && evidence.isScraped(port);
  const declaresBoth = certainty === 'main' && [port, evidence.port].every((one) => declares(process.container, one));
  return certainty !== 'sole' && (evidence.target.path !== '/metrics' || isScrapedElsewhere || declaresBoth);
}

/** Whether the same endpoint also reaches the server that has the metrics. */
function alsoReaches({ scrape, workload }: Evidence, actual: Listener): boolean {
  return scrape.routes.some((other) => other.workload === workload && other.port === actual.port);
}

/** Fails the scrape, because the metrics are on the port of `actual`. */
export function onOtherPort(evidence: Evidence, actual: Listener): Outcome {
  const { certainty, program, process } = actual;
  const { scrape, target, port, owners, readings } = evidence;
  const { choices, remedy } = waysTo(scrape, target, outerEndOf(readings, actual));
  const { via, at } = routeToPort(evidence);
  const setting = certainty === 'default' ? `the default of ${program?.name}` : actual.setting.name;
  const role = otherUseOf(owners, port);
  const leads = `${via} leads to port ${port}${role ? `, which is ${role}` : ''}`;
  const message = `${leads}, but container ${process.name} serves metrics on ${actual.port} (${setting})`;
  const problem = RULES['wrong-port'](message, choices, remedy);
  const outcome = fail(problem, alsoReaches(evidence, actual) ? endpointPlace(scrape, 'port') : at);
  return assuming(outcome, actual.assumptions);
}

/** What leads the scrape to its port, in the words of a message, and the place at which to change that. */
export function routeToPort({ scrape, target: { route, port } }: Evidence): { via: string; at: Place } {
  const { job, endpoint, dialled } = scrape;
  const { service, servicePort } = route;
  if (dialled && !servicePort) return { via: dialled.address, at: dialled.at };
  const byNumber = job.kind.choosesPortBy === 'number' && endpoint.port ? fieldName(endpoint, 'port') : undefined;
  const inEndpoint = endpointPlace(scrape, 'port');
  if (!service || !servicePort || route.port !== port)
    return { via: byNumber ?? `endpoint ${endpoint.position}`, at: inEndpoint };
  const inService = servicePortPlace(service, servicePort, 'targetPort');
  const via = byNumber ?? `port ${servicePort.name ?? servicePort.port} of ${service.id}`;
  return { via, at: endpoint.port?.number === undefined ? inService : inEndpoint };
}

/** Words such as "for --health-probe-bind-address", if a flag gives the port to something other than metrics. */
export function otherUseOf(containers: readonly { process: Process }[], port: number): string | undefined {
  const flag = gather(containers, ({ process }) => process.line.flags).find(
    ({ name, value }) => /^(health|probe|webhook|pprof)/.test(name) && `:${value}`.endsWith(`:${port}`),
  );
  return flag && `for --${flag.name}`;
}
