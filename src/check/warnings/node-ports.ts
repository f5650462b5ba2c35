/** Node ports that the API server may refuse. That depends on its flags, and on which Service it gets first. */

import { place } from '../../cluster/place';
import { leadsToPod, type ServiceEntry } from '../../cluster/routes';
import { hasNodePorts } from '../../kube/validation';
import { append } from '../../util/collections';
import { RULES } from '../hops/match/rules';
import { type Outcome, suspect } from '../results/outcome';
import { perIndex } from '../scrape/cluster-index';
import type { ScrapeContext } from '../scrape/scrape-context';

/** The default of kube-apiserver's --service-node-port-range. */
const [LOWEST, HIGHEST] = [30000, 32767];

/** A doubt whether the API server accepts a Service that the scrape leads through. */
export function nodePortDoubt({ index, routes }: ScrapeContext): Outcome | undefined {
  const doubts = doubtsOf(index);
  if (!doubts.size) return undefined;
  return routes
    .filter(leadsToPod)
    .map(({ service }) => service && doubts.get(service))
    .find(Boolean);
}

const doubtsOf = perIndex(({ cluster }) => {
  const askers = new Map<number, { service: ServiceEntry; position: number }[]>();
  for (const service of cluster.all('Service')) {
    const { spec = {} } = service.body;
    if (service.defects.length || !hasNodePorts(spec)) continue;
    spec.ports?.forEach(({ nodePort }, position) => {
      if (nodePort) append(askers, nodePort, { service, position });
    });
  }
  const doubts = new Map<ServiceEntry, Outcome>();
  for (const [port, all] of askers) {
    // A Service with a uid comes from a cluster, which has accepted it.
    for (const { service, position } of all.filter((one) => !one.service.metadata.uid)) {
      const problem = problemOf(port, all.find((one) => one.service !== service)?.service);
      if (problem) doubts.set(service, suspect(problem, place(service, 'spec', 'ports', position, 'nodePort')));
    }
  }
  return doubts;
});

function problemOf(port: number, rival: ServiceEntry | undefined) {
  const raise = (text: string) =>
    RULES['invalid-object'](`nodePort ${port} ${text}`, 'remove nodePort, so that the cluster picks a free one');
  if (port < LOWEST || port > HIGHEST) {
    return raise(`is outside ${LOWEST}-${HIGHEST}, so an API server with the default range refuses the Service`);
  }
  return rival && raise(`is also used by ${rival.id}, so the API server refuses whichever Service comes second`);
}
