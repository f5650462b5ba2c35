/** Puts the input's Services and workloads to the tests of a near miss. */

import type { ServicePort } from '../../kube/core-shapes';
import type { NamespacedIndex } from '../../kube/label-index';
import { meets, type Requirement } from '../../kube/selector';
import type { Endpoint } from '../../prometheus/operator/shapes';
import { cached, gather } from '../../util/collections';
import { portChoice } from '../model/monitors';
import { declaredPorts, type Workload } from '../model/workloads';
import type { Scrape } from '../scrape-context';
import { type Candidate, type Nearest, nearest, neighbours } from './near-miss';
import { keeps, portsFor, type ServiceEntry } from './routes';

type Selectable = ServiceEntry | Workload;

const PODS_LABELS = "the pods' labels, not their owner's";

/** What the monitor's selector would reach in a namespace where it does not look. */
export function strayedTarget(scrape: Scrape): Selectable | undefined {
  const { world, monitor, endpoint } = scrape;
  const { kind, requirements, spec, entry } = monitor;
  if (!requirements.some(({ operator }) => operator === 'In')) return undefined;
  // Copies of one chart ask the same question. Only a monitor whose namespaceSelector is ignored has claims of its own.
  const isIgnored = scrape.collector?.spec.ignoreNamespaceSelectors && spec.namespaceSelector;
  const question = JSON.stringify([kind, requirements, portChoice(endpoint), isIgnored && entry.id]);
  return cached(world.strays, question, () =>
    indexOf(scrape)
      .all.candidates(requirements)
      .find((item) => requirements.every((r) => meets(r, item.labels)) && isAvailable(scrape, item)),
  );
}

/** What comes closest to the monitor's selector, where it does look. */
export function nearestTarget(scrape: Scrape): Nearest | undefined {
  const { kind, requirements } = scrape.monitor;
  const index = indexOf(scrape);
  const scopes = scrape.reach.namespaces?.map((namespace) => index.in(namespace)) ?? [index.all];
  const candidates = gather(scopes, (scope) => neighbours(scope, requirements)).map((item) => candidate(scrape, item));
  return nearest(
    requirements,
    candidates,
    kind === 'PodMonitor' ? PODS_LABELS : "the Service's own labels, not its pods'",
  );
}

/** What comes closest to a Service's selector. */
export function nearestPods(
  { world, endpoint }: Scrape,
  service: ServiceEntry,
  requirements: readonly Requirement[],
): Nearest | undefined {
  const asked = endpoint.port ? portsFor(service, endpoint) : (service.body.spec?.ports ?? []);
  const candidates = neighbours(world.discovery.workloads.in(service.namespace), requirements).map((workload) => {
    const { id, labels, entry } = workload;
    const serves = ({ port, targetPort = port }: ServicePort) =>
      declaredPorts(workload).some(({ name, containerPort }) => targetPort === name || targetPort === containerPort) ||
      world.programs.of(workload).some(({ listeners }) => listeners.some((listener) => listener.port === targetPort));
    const isAvailable = asked.some(serves) && !world.claims.isClaimed(id);
    return { id, labels, mistaken: [entry.labels], isAvailable, isNamesake: entry.name === service.name };
  });
  return nearest(requirements, candidates, PODS_LABELS);
}

function indexOf({ world: { discovery }, monitor }: Scrape) {
  return (monitor.kind === 'PodMonitor' ? discovery.workloads : discovery.services) as NamespacedIndex<Selectable>;
}

function candidate(scrape: Scrape, item: Selectable): Candidate {
  const { world, monitor } = scrape;
  const mistaken =
    'body' in item
      ? [
          item.body.spec?.selector ?? {},
          ...gather(world.discovery.podsOf(item).workloads, ({ labels, entry }) => [labels, entry.labels]),
        ]
      : [item.entry.labels];
  const isNamesake = ('body' in item ? item : item.entry).name === monitor.entry.name;
  return { id: item.id, labels: item.labels, mistaken, isAvailable: isAvailable(scrape, item), isNamesake };
}

function isAvailable({ world, monitor, endpoint }: Scrape, item: Selectable): boolean {
  if (world.claims.isClaimed(item.id, monitor)) return false;
  if (!('body' in item)) return declares(endpoint, item);
  if (endpoint.port) return portsFor(item, endpoint).length > 0;
  return world.discovery.podsOf(item).workloads.some((workload) => declares(endpoint, workload));
}

function declares(endpoint: Endpoint, workload: Workload): boolean {
  return (
    !portChoice(endpoint) ||
    declaredPorts(workload).some((containerPort) => keeps(endpoint, { workload, containerPort }))
  );
}
