/** Which port of a Service a monitor was meant to ask for, and how to make it do so. */

import { isSimilar } from '../../../cluster/near-miss';
import { below, type Remedy, together } from '../../../cluster/remedy';
import type { ServiceEntry } from '../../../cluster/routes';
import { declaredPorts } from '../../../cluster/workloads';
import type { ServicePort } from '../../../kube/core-shapes';
import { DNS_LABEL } from '../../../kube/names';
import { NAMES_METRICS } from '../../../kube/well-known';
import { metricsListenersOf } from '../../../pods/servers';
import type { ScrapeContext } from '../../scrape/scrape-context';
import { outerEndOf } from './metrics-port';
import { askingForServicePort, dropping, servicePortPlace, USUAL_PORT_NAME } from './ports';

export interface LikelyPort {
  readonly service: ServiceEntry;
  readonly port: ServicePort;
  /** Whether nothing speaks for it but that there is no other. */
  readonly isGuess: boolean;
}

/** The port that was meant has much the name that is asked for, or leads to one that has, or else to the metrics. */
export function likeliestServicePort({ index, reach }: ScrapeContext, asked: string | number): LikelyPort | undefined {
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

export function reachingServicePort(scrape: ScrapeContext, likely: LikelyPort, asked: string | number): Remedy {
  const { service, port, isGuess } = likely;
  if (port.name) {
    const asking = askingForServicePort(scrape, port.name);
    const named = { ...asking, text: `${asking.text}, the name of the port of ${service.id}`, isGuess };
    // That name would bring in the port of another selected Service too.
    const others = scrape.reach.services.filter((other) =>
      other.body.spec?.ports?.some((one) => one.name === port.name && one.targetPort !== port.targetPort),
    );
    return others.length ? together(named, dropping(scrape, others)) : named;
  }
  const name = DNS_LABEL.test(asked) && !/^\d+$/.test(`${asked}`) ? `${asked}` : USUAL_PORT_NAME;
  const naming = {
    text: `name the port of ${service.id} ${name}`,
    edits: [{ at: below(servicePortPlace(service, port), 'name'), value: name }],
    isRedirection: true,
    isGuess,
  };
  return name === asked ? naming : together(naming, askingForServicePort(scrape, name));
}
