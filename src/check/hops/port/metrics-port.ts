/** Which port of a pod or a Service a scrape was meant for. */

import { theOnly } from '../../../cluster/remedy';
import type { ServiceEntry } from '../../../cluster/routes';
import { declaredPorts, type Workload } from '../../../cluster/workloads';
import { isLoopback, isTcp } from '../../../kube/address';
import { declares } from '../../../kube/containers';
import type { Container, ServicePort } from '../../../kube/core-shapes';
import { NAMES_METRICS } from '../../../kube/well-known';
import type { Listener } from '../../../pods/listener';
import { isSetForMetrics, listenersOf, metricsListenersOf, outerEndOf } from '../../../pods/servers';
import { unique } from '../../../util/collections';
import { isSimilar } from '../../../util/similar-words';
import type { ClusterIndex } from '../../scrape/cluster-index';
import type { ScrapeContext } from '../../scrape/scrape-context';

export interface MetricsPort {
  readonly workload: Workload;
  readonly container: Container;
  readonly port: number;
  /** Whether the only reason to choose the port is that the pod declares no other port. */
  readonly isGuess?: boolean;
}

/** The pod's metrics port, or undefined where several are as likely. `asked` is the name that was not found. */
export function metricsPortOf(index: ClusterIndex, workload: Workload, asked: string): MetricsPort | undefined {
  const readings = index.containers.of(workload);
  const declared = declaredPorts(workload).filter(isTcp);
  const named = (test: (name: string) => boolean) =>
    declared.filter(({ name = '' }) => test(name)).map(({ containerPort }) => containerPort);
  const servers = listenersOf(readings).map((listener) => outerEndOf(readings, listener));
  const serving = (test: (listener: Listener) => boolean) => unique(servers.filter(test).map(({ port }) => port));
  const isOpen = (one: Listener) => isSetForMetrics(one) && !isLoopback(one.host);
  const likely = [
    named((name) => !!name && isSimilar(name, asked)),
    serving(isOpen),
    serving(isSetForMetrics),
    named((name) => NAMES_METRICS.test(name)),
    serving(({ certainty }) => certainty === 'default'),
  ].find((ports) => ports.length === 1);
  const port = theOnly(likely ?? named(() => true));
  const container =
    workload.containers.find((one) => port && declares(one, port)) ??
    servers.find((one) => one.port === port)?.process.container;
  return port && container ? { workload, container, port, isGuess: !likely } : undefined;
}

export interface LikelyServicePort {
  readonly service: ServiceEntry;
  readonly port: ServicePort;
  /** Whether the only reason to choose the port is that the Services have no other. */
  readonly isGuess: boolean;
}

/** The Service's port that was meant. A name like the one asked for counts most, and then a route to the metrics. */
export function likeliestServicePort(
  { index, reach }: ScrapeContext,
  asked: string | number,
): LikelyServicePort | undefined {
  const candidates = reach.services.flatMap((service) => {
    const [workload] = index.discovery.podsOf(service).workloads;
    const readings = workload ? index.containers.of(workload) : [];
    const served = metricsListenersOf(readings).map((listener) => outerEndOf(readings, listener).port);
    return (service.body.spec?.ports ?? []).map((port) => {
      const target = port.targetPort || port.port;
      const inPod =
        workload && declaredPorts(workload).find((one) => one.name === target || one.containerPort === target);
      const signs = [
        inPod?.name === asked || `${port.port}` === `${asked}` || isSimilar(port.name ?? '', `${asked}`),
        served.includes(inPod?.containerPort ?? Number(target)),
        NAMES_METRICS.test(`${port.name} ${inPod?.name}`),
        NAMES_METRICS.test(service.name),
      ];
      // Each sign outweighs all those after it.
      const weight = signs.reduce((sum, sign) => 2 * sum + Number(sign), 0);
      return { service, port, isGuess: !weight, weight };
    });
  });
  // Among several ports with no sign of metrics, any choice may be that of a database or a broker.
  const [best, ...others] = candidates.sort((a, b) => b.weight - a.weight);
  const isAsLikely = (other: (typeof others)[number]) =>
    other.weight === best?.weight && (best.isGuess || other.port.name !== best.port.name);
  return others.some(isAsLikely) ? undefined : best;
}
