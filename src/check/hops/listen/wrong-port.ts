import { endpointPlace } from '../../../cluster/jobs';
import { type Place, place } from '../../../cluster/place';
import type { Route } from '../../../cluster/routes';
import { declares } from '../../../kube/containers';
import type { ContainerReading } from '../../../pods/container-readings';
import type { Listener } from '../../../pods/listener';
import type { Process } from '../../../pods/process';
import { isUnderstood, mayServe, metricsListenersOf, outerEndOf, outermost } from '../../../pods/servers';
import { fieldName } from '../../../prometheus/job';
import { assuming, fail, type Outcome, SETTLE, unknown } from '../../results/outcome';
import type { ScrapeContext } from '../../scrape/scrape-context';
import type { PodTarget } from '../../scrape/target';
import { waysTo } from '../port/remedies';
import { outcomeOf, servesNothing } from './obstacles';
import { wrongPort } from './rules';

/** A scrape to a port on which nothing is known to listen: a fault if the pod's settings show that nothing does. */
export function noListener(scrape: ScrapeContext, target: PodTarget, readings: readonly ContainerReading[]): Outcome {
  const { route, port } = target;
  const owners = ownersOf(readings, port);
  const doubt = owners.find(({ obstacle }) => obstacle && !obstacle.isKnown)?.obstacle;
  const unsure = doubt
    ? outcomeOf(doubt)
    : unknown(
        `no setting, HTTP probe or annotation of ${route.workload.id} says what listens on ${port}`,
        SETTLE.dialect,
      );
  if (!owners.length || !owners.every(isUnderstood)) return unsure;

  const own = owners.length === 1 && metricsListenersOf(owners).find((listener) => isOwnPath(listener, target.path));
  if (own) return onOtherPort(scrape, target, owners, own);
  const mayBeBehind = (own: ContainerReading) =>
    readings.some((other) => other !== own && other.process.mentions(port));
  const dead = owners.map((reading) => servesNothing(reading, port, () => mayBeBehind(reading))).find(Boolean);
  if (dead && owners.every(({ process, obstacle }) => obstacle?.isKnown || process.line.flags.length > 0)) {
    const isElsewhere = readings.some((reading) => !owners.includes(reading) && reading.process.mentions(port));
    return isElsewhere ? unsure : dead;
  }
  if (readings.some((reading) => mayServe(reading, port) && !otherUseOf(reading.process, port))) return unsure;
  const actual = outermost(metricsListenersOf(owners));
  if (!actual) return dead ?? unsure;
  return mayHaveSecondServer(scrape, target, owners, actual) ? unsure : onOtherPort(scrape, target, owners, actual);
}

/** Whether a path is one that tells this server from any other. */
export function isOwnPath({ paths }: Listener, path: string): boolean {
  return path !== '/metrics' && paths?.isKnown === false && paths.value.includes(path);
}

/** The containers that declare a port, or all of them if none does. */
export function ownersOf(readings: readonly ContainerReading[], port: number): readonly ContainerReading[] {
  const declaring = readings.filter(({ process }) => declares(process.container, port));
  return declaring.length ? declaring : readings;
}

/**
 * A program that we do not know may well have one, if this is another path or its first server is scraped too. So may
 * one that declares this port beside that of its main server.
 */
function mayHaveSecondServer(
  scrape: ScrapeContext,
  { route, path, port }: PodTarget,
  owners: readonly ContainerReading[],
  actual: Listener,
): boolean {
  const isExtra = alsoReaches(scrape, route, actual);
  const isScrapedElsewhere = ({ port }: Listener) => !isExtra && scrape.index.claims.isScraped(route.workload, port);
  const declaresBoth = ({ certainty, process: { container }, port: own }: Listener) =>
    certainty === 'main' && declares(container, own) && declares(container, port);
  return metricsListenersOf(owners).some(
    (listener) =>
      listener.certainty !== 'sole' && (path !== '/metrics' || isScrapedElsewhere(listener) || declaresBoth(listener)),
  );
}

/** Whether the same endpoint reaches the real server too. */
function alsoReaches({ routes }: ScrapeContext, { workload }: Route, actual: Listener): boolean {
  return routes.some((other) => other.workload === workload && other.port === actual.port);
}

export function onOtherPort(
  scrape: ScrapeContext,
  target: PodTarget,
  owners: readonly ContainerReading[],
  actual: Listener,
): Outcome {
  const { route, port } = target;
  const { certainty, program, setting, process } = actual;
  const isExtra = alsoReaches(scrape, route, actual);
  const outer = outerEndOf(scrape.index.containers.of(route.workload), actual);
  const { choices, remedy } = waysTo(scrape, target, {
    workload: route.workload,
    container: outer.process.container,
    port: outer.port,
  });
  const values = {
    via: showRoute(scrape, target),
    port,
    role: owners.map((owner) => otherUseOf(owner.process, port)).find(Boolean),
    choices,
    container: process.name,
    setting: certainty === 'default' ? `the default of ${program?.name ?? setting.name}` : setting.name,
    serves: actual.port,
  };
  const problem = wrongPort(values, remedy);
  const at = isExtra ? endpointPlace(scrape, 'port') : portPlace(scrape, target);
  return assuming(fail(problem, at), actual.assumptions);
}

/** The Service and its port that choose the target's port, unless the endpoint does. */
function serviceOf({ route: { service, servicePort, port }, port: scraped }: PodTarget) {
  return service && servicePort && port === scraped ? { service, servicePort } : undefined;
}

/** What leads to the target's port, as a message says it. */
export function showRoute({ job, endpoint }: ScrapeContext, target: PodTarget): string {
  if (job.kind.choosesPortBy === 'number' && endpoint.port) return fieldName(endpoint, 'port');
  const via = serviceOf(target);
  return via
    ? `port ${via.servicePort.name ?? via.servicePort.port} of ${via.service.id}`
    : `endpoint ${endpoint.position}`;
}

/** Where to change it. */
export function portPlace(scrape: ScrapeContext, target: PodTarget): Place {
  const via = serviceOf(target);
  if (!via || scrape.endpoint.port?.number !== undefined) return endpointPlace(scrape, 'port');
  return place(via.service, 'spec', 'ports', via.service.body.spec?.ports?.indexOf(via.servicePort) ?? 0, 'targetPort');
}

/** What a flag says is served on a port, where that is known not to be metrics. */
export function otherUseOf(process: Process, port: number): string | undefined {
  const flag = process.line.flags.find(
    ({ name, value }) =>
      /^(health|probe|webhook|pprof)/.test(name) && (value === `${port}` || value?.endsWith(`:${port}`)),
  );
  return flag && `for --${flag.name}`;
}
