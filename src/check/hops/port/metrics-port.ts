/**
 * Which port of a pod or a Service a scrape was meant for. Being the only port, or having a name like the one asked for,
 * does not make it so, since that may be the port of a database or of another container's health probe.
 */

import { theOnly } from '../../../cluster/remedy';
import type { ServiceEntry } from '../../../cluster/routes';
import { declaredPorts, type Workload } from '../../../cluster/workloads';
import { isLoopback, isTcp } from '../../../kube/address';
import { declares } from '../../../kube/containers';
import type { Container, ServicePort } from '../../../kube/core-shapes';
import { SAYS_METRICS } from '../../../kube/well-known';
import type { Listener } from '../../../pods/listener';
import { isSetForMetrics, listenersOf, outerEndOf } from '../../../pods/servers';
import { own, unique } from '../../../util/collections';
import { isSimilar, withoutPunctuation } from '../../../util/similar-words';
import type { ClusterIndex } from '../../scrape/cluster-index';
import type { ScrapeContext } from '../../scrape/scrape-context';

export interface MetricsPort {
  readonly workload: Workload;
  readonly container: Container;
  readonly port: number;
}

/** Matches the name of a Service that is there for metrics, and not that of a program such as `metrics-server`. */
const METRICS_SERVICE = /\b(metrics|telemetry|exporter)(-service|-svc)?$/;

function serversOf(index: ClusterIndex, workload: Workload): Listener[] {
  const readings = index.containers.of(workload);
  return listenersOf(readings).map((listener) => outerEndOf(readings, listener));
}

function portsNamed(workload: Workload, test: (name: string) => boolean): number[] {
  const named = declaredPorts(workload).filter((port) => isTcp(port) && !!port.name && test(port.name));
  return named.map(({ containerPort = 0 }) => containerPort);
}

/** For each sign of metrics, from the strongest to the weakest, the pod's ports that have it. */
function portsBySign(workload: Workload, servers: readonly Listener[]): number[][] {
  const serving = (test: (listener: Listener) => boolean) => unique(servers.filter(test).map(({ port }) => port));
  const annotated = Number(own(workload.annotations, 'prometheus.io/port'));
  return [
    serving((one) => isSetForMetrics(one) && !isLoopback(one.host)),
    serving(isSetForMetrics),
    portsNamed(workload, (name) => SAYS_METRICS.test(name)),
    annotated ? [annotated] : [],
    serving(({ certainty }) => certainty === 'default'),
  ];
}

/** Whether two names differ only in case and punctuation, and so clearly mean the same port. */
function isRespelt(name: string, asked: string): boolean {
  return !!name && withoutPunctuation(name) === withoutPunctuation(asked);
}

/** The pod's metrics port, or undefined where none or several are likely. `asked` is the name that was not found. */
export function metricsPortOf(index: ClusterIndex, workload: Workload, asked: string): MetricsPort | undefined {
  const servers = serversOf(index, workload);
  const bySign = portsBySign(workload, servers);
  const similar = portsNamed(workload, (name) => isSimilar(name, asked)).filter((one) => bySign.flat().includes(one));
  const port = [portsNamed(workload, (name) => isRespelt(name, asked)), similar, ...bySign].map(theOnly).find(Boolean);
  const container =
    workload.containers.find((one) => port && declares(one, port)) ??
    servers.find((one) => one.port === port)?.process.container;
  return port && container ? { workload, container, port } : undefined;
}

export interface LikelyServicePort {
  readonly service: ServiceEntry;
  readonly port: ServicePort;
}

/** The Service's port that was meant: the one that the endpoint names in another way, or else that of the metrics. */
export function likeliestServicePort({ index, reach }: ScrapeContext, asked: string): LikelyServicePort | undefined {
  const candidates = reach.services.flatMap((service) => {
    const [workload] = index.discovery.podsOf(service).workloads;
    const bySign = workload ? portsBySign(workload, serversOf(index, workload)) : [];
    return (service.body.spec?.ports ?? []).map((port) => {
      const { name = '' } = port;
      const target = port.targetPort || port.port;
      const inPod =
        workload && declaredPorts(workload).find((one) => one.name === target || one.containerPort === target);
      const ofMetrics = [
        ...bySign.map((ports) => ports.includes(inPod?.containerPort ?? Number(target))),
        SAYS_METRICS.test(name),
        METRICS_SERVICE.test(service.name),
      ];
      const isNamed = inPod?.name === asked || `${port.port}` === asked || isRespelt(name, asked);
      const signs = [isNamed, isSimilar(name, asked) && ofMetrics.includes(true), ...ofMetrics];
      // Each sign outweighs all those after it.
      return { service, port, weight: signs.reduce((sum, sign) => 2 * sum + Number(sign), 0) };
    });
  });
  const [best, ...others] = candidates.filter(({ weight }) => weight).sort((a, b) => b.weight - a.weight);
  return others.some(({ weight, port }) => weight === best?.weight && port.name !== best.port.name) ? undefined : best;
}
