/** Finds which ports of the app's own Services lead to a workload. */

import type { IConstruct } from 'constructs';
import { isTcp } from '../../kube/address';
import type { Labels } from '../../kube/core-shapes';
import { meetsAll, NamespacedIndex, requirementsOf } from '../../kube/selector';
import { append, cached, gather, unique } from '../../util/collections';
import { type AppObject, objectsIn } from './app-object';
import { READABLE_KINDS, type ServiceJson, type ServicePortJson, type WorkloadJson } from './rendered-shapes';
import { indexSoFar } from './whole-app';

/** A TCP port of a Service. */
export interface ServiceRoute extends ServicePortJson {
  readonly service: string;
  readonly targetPort: string | number;
}

function routesOf({ name: service }: AppObject, json: ServiceJson | undefined): ServiceRoute[] {
  const ports = json?.spec?.ports?.filter((one) => one && isTcp(one)) ?? [];
  return ports.map((one) => ({ ...one, service, targetPort: one.targetPort ?? one.port }));
}

function podsOf(workload: AppObject, json: Partial<WorkloadJson> | undefined) {
  return { workload, namespace: json?.metadata?.namespace ?? '', labels: json?.spec?.template?.metadata?.labels ?? {} };
}

/** The routes to each workload of a finished app. */
export function routesByWorkload(root: IConstruct): Map<AppObject, ServiceRoute[]> {
  const all = objectsIn(root, root, READABLE_KINDS).map((one) => podsOf(one, one.tryRead()));
  const pods = new NamespacedIndex(all, ({ labels }) => labels);
  const routes = new Map<AppObject, ServiceRoute[]>();
  for (const service of objectsIn(root, root, ['Service'])) {
    const json = service.tryRead<ServiceJson>();
    const requirements = requirementsOf({ matchLabels: json?.spec?.selector });
    const scopes = requirements.length ? unique([json?.metadata.namespace ?? '', '']) : [];
    const selected = gather(scopes, (namespace) => pods.in(namespace).candidates(requirements)).filter(({ labels }) =>
      meetsAll(requirements, labels),
    );
    // Where charts for several clusters define the same pods, a Service belongs with those of its own chart.
    const beside = selected.filter(({ workload }) => workload.apiObject.chart === service.apiObject.chart);
    for (const { workload } of beside.length ? beside : selected) {
      for (const route of routesOf(service, json)) append(routes, workload, route);
    }
  }
  return routes;
}

function valuesOf(labels: Labels, keys: string): string {
  return JSON.stringify(keys.split(' ').map((key) => labels[key]));
}

/** The routes are filed by the keys of their Service's selector, of which an app has few sets, and then by the values. */
const servicesAround = indexSoFar<Map<string, ServiceRoute[]>>('Service', (index, service) => {
  const json = service.tryRead<ServiceJson>();
  const selector = json?.spec?.selector ?? {};
  const keys = Object.keys(selector).join(' ');
  if (!keys) return;
  const byValues = cached(index, keys, () => new Map<string, ServiceRoute[]>());
  for (const route of routesOf(service, json)) append(byValues, valuesOf(selector, keys), route);
});

/** The routes to a workload that the app has so far. */
export function routesSoFar(workload: AppObject, json: WorkloadJson): ServiceRoute[] {
  const { labels } = podsOf(workload, json);
  const filed = gather(servicesAround(workload), (index) => [...index]);
  return gather(filed, ([keys, byValues]) => byValues.get(valuesOf(labels, keys)));
}
