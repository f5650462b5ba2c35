/** Which ports of the app's own Services lead to a workload. */

import type { IConstruct } from 'constructs';
import { isTcp } from '../../kube/address';
import type { Labels } from '../../kube/core-shapes';
import { meetsAll, NamespacedIndex, requirementsOf } from '../../kube/selector';
import { append, cached, gather, unique } from '../../util/collections';
import { type ExistingObject, idOf, objectsIn, tryRead } from './existing-object';
import { READABLE_KINDS, type ServiceJson, type ServicePortJson, type WorkloadJson } from './rendered-shapes';

/** A TCP port of a Service. */
export interface ServiceRoute extends ServicePortJson {
  readonly service: string;
  readonly targetPort: string | number;
}

function routesOf({ name: service }: ExistingObject, json: ServiceJson | undefined): ServiceRoute[] {
  const ports = json?.spec?.ports?.filter((one) => one && isTcp(one)) ?? [];
  return ports.map((one) => ({ ...one, service, targetPort: one.targetPort ?? one.port }));
}

function podsOf(workload: ExistingObject, json: Partial<WorkloadJson> | undefined) {
  return { workload, namespace: json?.metadata?.namespace ?? '', labels: json?.spec?.template?.metadata?.labels ?? {} };
}

/** The routes to each workload of a finished app, by its `idOf`. */
export function routesByWorkload(root: IConstruct): Map<string, ServiceRoute[]> {
  const all = objectsIn(root, root, READABLE_KINDS).map((one) => podsOf(one, tryRead(one)));
  const pods = new NamespacedIndex(all, ({ labels }) => labels);
  const routes = new Map<string, ServiceRoute[]>();
  for (const service of objectsIn(root, root, ['Service'])) {
    const json = tryRead<ServiceJson>(service);
    const requirements = requirementsOf({ matchLabels: json?.spec?.selector });
    const scopes = requirements.length ? unique([json?.metadata.namespace ?? '', '']) : [];
    const selected = gather(scopes, (namespace) => pods.in(namespace).candidates(requirements)).filter(({ labels }) =>
      meetsAll(requirements, labels),
    );
    // Where charts for several clusters define the same pods, a Service belongs with those of its own chart.
    const beside = selected.filter(({ workload }) => workload.holder.chart === service.holder.chart);
    for (const { workload } of beside.length ? beside : selected) {
      for (const route of routesOf(service, json)) append(routes, idOf(workload), route);
    }
  }
  return routes;
}

interface SeenServices {
  /** How many children of the scope have been read. */
  count: number;
  /** By the keys of the Service's selector, of which an app has few sets, and then by their values. */
  readonly routes: Map<string, Map<string, ServiceRoute[]>>;
}

const seen = new WeakMap<IConstruct, SeenServices>();

function valuesOf(labels: Labels, keys: string): string {
  return JSON.stringify(keys.split(' ').map((key) => labels[key]));
}

/** The routes to a workload that the app has so far. Each scope around it is read only for what is new in it. */
export function routesSoFar(workload: ExistingObject, json: WorkloadJson): ServiceRoute[] {
  const { labels } = podsOf(workload, json);
  const filed = gather(workload.holder.node.scopes, (scope) => [...readServices(scope).routes]);
  return gather(filed, ([keys, byValues]) => byValues.get(valuesOf(labels, keys)));
}

function readServices(scope: IConstruct): SeenServices {
  const known = cached(seen, scope, (): SeenServices => ({ count: 0, routes: new Map() }));
  const { children } = scope.node;
  for (const service of gather(children.slice(known.count), (child) => objectsIn(scope, child, ['Service']))) {
    const json = tryRead<ServiceJson>(service);
    const selector = json?.spec?.selector ?? {};
    const keys = Object.keys(selector).join(' ');
    if (!keys) continue;
    const byValues = cached(known.routes, keys, () => new Map<string, ServiceRoute[]>());
    for (const route of routesOf(service, json)) append(byValues, valuesOf(selector, keys), route);
  }
  known.count = children.length;
  return known;
}
