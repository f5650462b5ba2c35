/** Finds which ports of the app's own Services lead to a workload. */

import type { IConstruct } from 'constructs';
import { matching } from '../../cluster/discovery';
import { isTcp } from '../../kube/address';
import type { Labels } from '../../kube/core-shapes';
import { NamespacedIndex, requirementsOf } from '../../kube/selector';
import { append, cached, gather, unique } from '../../util/collections';
import { type AppObject, objectsIn } from './app-object';
import { READABLE_KINDS, type ServiceJson, type ServicePortJson, type WorkloadJson } from './rendered-shapes';
import { searchSoFar, whenFinished } from './whole-app';

/** A TCP port of a Service. */
interface ServiceRoute extends ServicePortJson {
  readonly service: string;
  readonly targetPort: string | number;
}

function routesThrough({ name: service }: AppObject, json: ServiceJson | undefined): ServiceRoute[] {
  const ports = json?.spec?.ports?.filter((one) => one && isTcp(one)) ?? [];
  return ports.map((one) => ({ ...one, service, targetPort: one.targetPort ?? one.port }));
}

/** Has synthesis pass each route to the workload through `check`, since Services may be added until then. */
export function checkRoutes(where: IConstruct, workload: AppObject, check: (route: ServiceRoute) => void): void {
  checkAllRoutes(where, (routes) => routes.get(workload)?.forEach(check));
}

const checkAllRoutes = whenFinished<(routes: Map<AppObject, ServiceRoute[]>) => void>((root, checks) => {
  const routes = routesByWorkload(root);
  for (const check of checks) check(routes);
});

function routesByWorkload(root: IConstruct): Map<AppObject, ServiceRoute[]> {
  const all = objectsIn(root, root, READABLE_KINDS).map((workload) => {
    const { metadata, spec } = workload.tryRead<Partial<WorkloadJson>>() ?? {};
    return { workload, namespace: metadata?.namespace ?? '', labels: spec?.template?.metadata?.labels ?? {} };
  });
  const pods = new NamespacedIndex(all);
  const routes = new Map<AppObject, ServiceRoute[]>();
  for (const service of objectsIn(root, root, ['Service'])) {
    const json = service.tryRead<ServiceJson>();
    const requirements = requirementsOf({ matchLabels: json?.spec?.selector });
    const namespaces = requirements.length ? unique([json?.metadata.namespace ?? '', '']) : [];
    const selected = gather(namespaces, (namespace) => matching(pods.in(namespace), requirements));
    // Where charts for several clusters define the same pods, a Service belongs with those of its own chart.
    const beside = selected.filter(({ workload }) => workload.apiObject.chart === service.apiObject.chart);
    for (const { workload } of beside.length ? beside : selected) {
      for (const route of routesThrough(service, json)) append(routes, workload, route);
    }
  }
  return routes;
}

/** The workloads that a Service leads to, among those that its chart has so far. */
export function workloadsBehind({ name, apiObject }: AppObject): AppObject[] {
  const routes = [...routesByWorkload(apiObject.chart)];
  return routes.filter(([, all]) => all.some(({ service }) => service === name)).map(([workload]) => workload);
}

/** The values of the labels that `keys` lists, with spaces between the keys. */
function valuesOf(labels: Labels, keys: string): string {
  return JSON.stringify(keys.split(' ').map((key) => labels[key]));
}

/** Routes are filed by the keys of their Service's selector, and then by its values. An app has few sets of keys. */
const searchServices = searchSoFar<Map<string, ServiceRoute[]>>('Service', (index, service) => {
  const json = service.tryRead<ServiceJson>();
  const selector = json?.spec?.selector ?? {};
  const keys = Object.keys(selector).join(' ');
  if (!keys) return;
  const byValues = cached(index, keys, () => new Map<string, ServiceRoute[]>());
  for (const route of routesThrough(service, json)) append(byValues, valuesOf(selector, keys), route);
});

/** Whether a Service that the app has so far leads to a port of the workload's pods by its number. */
export function hasRouteSoFar(workload: AppObject, labels: Labels, port: number): boolean {
  return !!searchServices(workload, (index) => {
    const routes = gather([...index], ([keys, byValues]) => byValues.get(valuesOf(labels, keys)));
    return routes.find(({ targetPort }) => targetPort === port);
  });
}
