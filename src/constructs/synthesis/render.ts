import { ApiObject, Chart } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { append, isRecord } from '../../util/collections';

/** One manifest, and where in the app it came from. */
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

/** What the objects would render now. One that throws is left out, since cdk8s reports it when it comes to write it. */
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

/** Pairs each manifest with the object that made it. The chart's own `toJson` may have moved or renamed it. */
export function traceToObjects(chart: Chart, manifests: unknown): Rendered[] {
  const jsons = Object.values(manifests ?? {}).filter(isRecord);
  const unpaired = new Set(objectsOf(chart).filter((object) => object.chart === chart));
  const sources = new Map<unknown, ApiObject>();
  // The first pass pairs by kind, name and namespace, the second by kind and name, and the last by kind and order.
  for (const keyLength of [3, 2, 1]) {
    if (sources.size === jsons.length) break;
    const keyOf = (...parts: unknown[]) => parts.slice(0, keyLength).join('/');
    const byKey = new Map<string, ApiObject[]>();
    for (const one of [...unpaired].reverse()) append(byKey, keyOf(one.kind, one.name, one.metadata.namespace), one);
    for (const json of jsons.filter((one) => !sources.has(one))) {
      const { name, namespace } = isRecord(json.metadata) ? json.metadata : ({} as Record<string, unknown>);
      const object = byKey.get(keyOf(json.kind, name, namespace))?.pop();
      if (!object) continue;
      sources.set(json, object);
      unpaired.delete(object);
    }
  }
  return jsons.map((json) => ({ object: sources.get(json) ?? chart, chart, json }));
}
