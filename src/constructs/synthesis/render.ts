import { ApiObject, Chart } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { append, isRecord } from '../../util/collections';

export interface Rendered {
  /** The object that it came from, or the chart if that chart's own `toJson` made it. */
  readonly object: IConstruct;
  readonly chart: Chart;
  readonly json: Record<string, unknown>;
}

/** Renders an object and leaves it as it was. With `spread`, cdk8s-plus adds affinity terms on every render. */
export function render(object: ApiObject): Record<string, unknown> {
  const { scheduling, spread } = object.node.scope as { scheduling?: object; spread?: unknown };
  if (!scheduling || !spread) return object.toJson();
  const lists = Object.values(scheduling).filter(Array.isArray);
  const lengths = lists.map(({ length }) => length);
  try {
    return object.toJson();
  } finally {
    for (const [i, list] of lists.entries()) list.length = lengths[i] as number;
  }
}

/** What the objects would render now. cdk8s itself reports one that cannot be rendered, when it comes to write it. */
export function preview(objects: readonly ApiObject[]): Rendered[] {
  return objects.flatMap((object) => {
    try {
      return { object, chart: object.chart, json: render(object) };
    } catch {
      return [];
    }
  });
}

export function objectsOf(scope: IConstruct): ApiObject[] {
  return scope.node.findAll().filter(ApiObject.isApiObject);
}

export function chartsOf(root: IConstruct): Chart[] {
  return root.node.findAll().filter(Chart.isChart);
}

/** Finds the object behind each manifest that a chart gave. The chart's own `toJson` may have moved or renamed it. */
export function traced(chart: Chart, manifests: unknown): Rendered[] {
  const jsons = Object.values(manifests ?? {}).filter(isRecord);
  const unclaimed = new Set(objectsOf(chart).filter((object) => object.chart === chart));
  const sources = new Map<unknown, ApiObject>();
  // By kind, name and namespace; what is left by kind and name; and the rest by kind, in order.
  for (const length of [3, 2, 1]) {
    const keyOf = (...parts: unknown[]) => parts.slice(0, length).join('/');
    const byKey = new Map<string, ApiObject[]>();
    for (const one of [...unclaimed].reverse()) append(byKey, keyOf(one.kind, one.name, one.metadata.namespace), one);
    for (const json of jsons.filter((one) => !sources.has(one))) {
      const { name, namespace } = isRecord(json.metadata) ? json.metadata : ({} as Record<string, unknown>);
      const object = byKey.get(keyOf(json.kind, name, namespace))?.pop();
      if (!object) continue;
      sources.set(json, object);
      unclaimed.delete(object);
    }
  }
  return jsons.map((json) => ({ object: sources.get(json) ?? chart, chart, json }));
}
