/** Which port of a Service a monitor was meant to ask for, and how to make it do so. */

import type { ServicePort } from '../../kube/core-shapes';
import { NAMES_METRICS } from '../../kube/well-known';
import type { ServiceEntry } from '../discovery/routes';
import { metricsListenersOf } from '../listeners/servers';
import { declaredPorts } from '../model/workloads';
import type { ScrapeContext } from '../scrape-context';

/** The port that was meant leads to a container port of the name that is asked for, or else to the metrics. */
export function likeliestServicePort({ index, reach }: ScrapeContext, asked: string | number) {
  const candidates = reach.services.flatMap((service) => {
    const [workload] = index.discovery.podsOf(service).workloads;
    const served = workload ? metricsListenersOf(index.containers.of(workload)).map(({ port }) => port) : [];
    return (service.body.spec?.ports ?? []).map((port) => {
      const target = port.targetPort || port.port;
      const inPod =
        workload && declaredPorts(workload).find((one) => one.name === target || one.containerPort === target);
      const signs = [
        inPod?.name === asked || `${port.port}` === `${asked}`,
        served.includes(inPod?.containerPort ?? Number(target)),
        NAMES_METRICS.test(`${port.name} ${inPod?.name}`),
        NAMES_METRICS.test(service.name),
      ];
      return { service, port, hasSign: signs.includes(true), rank: [...signs, true].indexOf(true) };
    });
  });
  // Among several ports with no sign of metrics, any choice may be that of a database or a broker.
  const [best] = candidates.sort((a, b) => a.rank - b.rank);
  return candidates.length === 1 || best?.hasSign ? best : undefined;
}

/** A name that another selected Service has too would bring that one's port into the scrape. */
export function servicePortFix(
  { reach }: ScrapeContext,
  service: ServiceEntry,
  port: ServicePort | undefined,
  asked: string | number,
) {
  const isNumber = /^\d+$/.test(`${asked}`);
  if (!port) {
    const wanted = `a port ${isNumber ? 'with a name' : asked} that leads to the metrics`;
    return `give ${service.id} ${wanted}, or set port to the one that does`;
  }
  if (!port.name) return `name the port of ${service.id} ${isNumber ? 'and use that name' : asked}`;
  const isShared = reach.services.some(
    (other) =>
      other !== service &&
      other.body.spec?.ports?.some((one) => one.name === port.name && one.targetPort !== port.targetPort),
  );
  if (!isShared) return `set port: ${port.name}, the name of the port of ${service.id}`;
  const name = isNumber ? 'metrics, and use that name' : asked;
  return `rename port ${port.name} of ${service.id} to ${name}, as another selected Service has a port ${port.name} too`;
}
