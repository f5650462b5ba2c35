import { isTcp } from '../../kube/address';
import { NAMES_METRICS } from '../../kube/well-known';
import { portsFor, type ServiceEntry } from '../discovery/routes';
import { endpointPlace, portChoice } from '../model/monitors';
import { type Place, place } from '../model/place';
import { declaredPorts, type Workload } from '../model/workloads';
import { fail, type Outcome, PASS, SETTLE, suspect } from '../outcome';
import { rules } from '../rules';
import type { Problem } from '../rules/rule';
import type { Scrape } from '../scrape-context';

/** Does the port resolve on those pods? Undefined when the pods that would tell are not in the input. */
export function port(scrape: Scrape): Outcome | undefined {
  const { world, monitor, endpoint, index, reach, routes } = scrape;
  if (routes.length) return PASS;
  const podsOf = (service: ServiceEntry) => world.discovery.podsOf(service).workloads;
  const choice = portChoice(endpoint);
  const named = reach.services.filter((service) => (endpoint.port ? portsFor(service, endpoint).length : true));
  if (named.some((service) => !podsOf(service).length)) return undefined;

  for (const service of named) {
    const workload = podsOf(service)[0] as Workload;
    const ports = service.body.spec?.ports ?? [];
    const isDangling = (name: unknown) =>
      typeof name === 'string' && !declaredPorts(workload).some((p) => p.name === name && isTcp(p));
    const dangling = endpoint.port
      ? portsFor(service, endpoint)[0]
      : ports.every((p) => isDangling(p.targetPort))
        ? ports[0]
        : undefined;
    if (!dangling) continue;
    const problem = rules.targetPortNotFound({
      name: String(dangling.targetPort),
      workload: workload.id,
      ports: showContainerPorts(workload),
    });
    return nothingLeft(scrape, problem, place(service, 'spec', 'ports', ports.indexOf(dangling), 'targetPort'));
  }

  const at = endpointPlace(monitor, index, choice?.field ?? 'port');
  const { field = 'any', value = 'port' } = choice ?? {};
  const service = closest(reach.services, (s) => s.body.spec?.ports ?? []);
  if (service && (endpoint.port || !choice)) {
    const ports = service.body.spec?.ports ?? [];
    const likely = closest(ports, (p) => [p]);
    const fix = likely?.name
      ? `set port: ${likely.name}, the name of the Service's port`
      : `name the Service's port ${/^\d+$/.test(`${value}`) ? 'and use that name' : value}`;
    const shown = ports.map(({ name, port }) => `${name || 'an unnamed port'} (${port})`).join(', ');
    return nothingLeft(scrape, rules.portNotFound({ field, value, holder: service.id, ports: shown, fix }), at);
  }
  const workload = closest(reach.workloads, declaredPorts);
  if (!workload) return undefined;
  const likely = declaredPorts(workload).find(({ name }) => NAMES_METRICS.test(name ?? ''));
  const fix = likely
    ? `set ${field}: ${typeof value === 'number' ? likely.containerPort : likely.name}`
    : `declare a container port ${typeof value === 'number' ? value : `named ${value}`}; only declared ports can be chosen this way`;
  return nothingLeft(
    scrape,
    rules.portNotFound({ field, value, holder: workload.id, ports: showContainerPorts(workload), fix }),
    at,
  );
}

/**
 * Fails a scrape that has no target left. In a part of a cluster, a monitor that casts a wide net is only suspect:
 * what it caught here may not be what it is for.
 */
export function nothingLeft({ world, monitor, reach }: Scrape, problem: Problem, at: Place): Outcome {
  const caught = reach.services.length ? reach.services : reach.workloads;
  for (const { id } of reach.workloads) world.intended.add(id);
  const isWide =
    !monitor.requirements.some(({ operator }) => operator === 'In') ||
    (!reach.namespaces && caught.every(({ id }) => world.claims.isClaimed(id, monitor)));
  return isWide && !world.cluster.isComplete ? suspect(problem, at, SETTLE.complete) : fail(problem, at);
}

function closest<T>(items: readonly T[], portsOf: (item: T) => readonly { name?: string }[]): T | undefined {
  return items.find((item) => portsOf(item).some(({ name }) => NAMES_METRICS.test(name ?? ''))) ?? items[0];
}

function showContainerPorts(workload: Workload): string {
  return declaredPorts(workload)
    .map(
      ({ name, containerPort, protocol = 'TCP' }) =>
        `${name || 'an unnamed port'} (${containerPort}${protocol === 'TCP' ? '' : `/${protocol}`})`,
    )
    .join(', ');
}
