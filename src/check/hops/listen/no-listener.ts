import type { Route } from '../../discovery/routes';
import type { ContainerReading } from '../../listeners/container-readings';
import type { Listener } from '../../listeners/listener';
import type { Process } from '../../listeners/process';
import { endpointPlace } from '../../model/jobs';
import { place } from '../../model/place';
import type { Outcome } from '../../outcome';
import { assuming, fail, SETTLE, unknown } from '../../outcome';
import { rules } from '../../rules';
import type { PodTarget, ScrapeContext } from '../../scrape-context';
import { isUnderstood, mayServe, metricsListenersOf, outermost, servesNothing } from './servers';

/** A scrape to a port on which nothing is known to listen: a fault if the pod's settings show that nothing does. */
export function noListener(scrape: ScrapeContext, target: PodTarget, readings: readonly ContainerReading[]): Outcome {
  const { route, port } = target;
  const declaring = readings.filter(({ process }) =>
    process.container.ports?.some(({ containerPort }) => containerPort === port),
  );
  const owners = declaring.length ? declaring : readings;
  const unsure =
    owners.find(({ start }) => start.status === 'unknown')?.start ??
    unknown(`no flag, variable or config file of ${route.workload.id} says what listens on ${port}`, SETTLE.dialect);
  if (!owners.length || !owners.every(isUnderstood)) return unsure;

  const dead = owners.map((reading) => servesNothing(reading, port)).find(Boolean);
  if (dead && owners.every(({ process, start }) => start.status === 'fail' || process.line.flags.length > 0)) {
    const isElsewhere = readings.some((reading) => !owners.includes(reading) && reading.process.mentions(port));
    return isElsewhere ? unsure : dead;
  }
  if (readings.some((reading) => mayServe(reading, port) && !otherUseOf(reading.process, port))) return unsure;
  const actual = outermost(metricsListenersOf(owners));
  if (!actual) return dead ?? unsure;
  return mayHaveSecondServer(scrape, target, owners, actual) ? unsure : wrongPort(scrape, target, owners, actual);
}

/** A program that we do not know may well have one, if this is another path or its first server is scraped too. */
function mayHaveSecondServer(
  scrape: ScrapeContext,
  { route, path }: PodTarget,
  owners: readonly ContainerReading[],
  actual: Listener,
): boolean {
  const isExtra = alsoReaches(scrape, route, actual);
  const isScrapedElsewhere = ({ port }: Listener) => !isExtra && scrape.index.claims.isScraped(route.workload, port);
  return metricsListenersOf(owners).some(
    (listener) => listener.certainty === 'named' && (path !== '/metrics' || isScrapedElsewhere(listener)),
  );
}

/** Whether the same endpoint reaches the real server too. */
function alsoReaches({ routes }: ScrapeContext, { workload }: Route, actual: Listener): boolean {
  return routes.some((other) => other.workload === workload && other.port === actual.port);
}

export function wrongPort(
  scrape: ScrapeContext,
  { route, port }: PodTarget,
  owners: readonly ContainerReading[],
  actual: Listener,
): Outcome {
  const { service, servicePort } = route;
  const isExtra = alsoReaches(scrape, route, actual);
  const isViaService = service && servicePort && route.port === port;
  const problem = rules.wrongPort({
    via: isViaService
      ? `port ${servicePort.name ?? servicePort.port} of ${service.id}`
      : `endpoint ${scrape.endpoint.position}`,
    port,
    role: owners.map(({ process }) => otherUseOf(process, port)).find(Boolean),
    isExtra,
    container: actual.process.name,
    setting: actual.setting.name,
    serves: actual.port,
  });
  const at =
    isViaService && !isExtra
      ? place(service, 'spec', 'ports', service.body.spec?.ports?.indexOf(servicePort) ?? 0, 'targetPort')
      : endpointPlace(scrape, 'port');
  return assuming(fail(problem, at), actual.assumptions);
}

/** What a flag says is served on a port, where that is known not to be metrics. */
export function otherUseOf(process: Process, port: number): string | undefined {
  const flag = process.line.flags.find(
    ({ name, value }) =>
      /^(health|probe|webhook|pprof)/.test(name) && (value === `${port}` || value?.endsWith(`:${port}`)),
  );
  return flag && `for --${flag.name}`;
}
