import { ApiObject, Chart } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { append, isRecord } from '../../kube/collections';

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

/** Finds the object behind each manifest that a chart gave: by kind and name, or for a renamed one, by kind alone. */
export function traced(chart: Chart, manifests: unknown): Rendered[] {
  const byName = new Map<unknown, ApiObject[]>();
  for (const object of objectsOf(chart)) if (object.chart === chart) append(byName, object.name, object);
  const jsons = Object.values(manifests ?? {}).filter(isRecord);
  const named = jsons.map(({ kind, metadata }) => {
    const { name, namespace } = isRecord(metadata) ? metadata : ({} as Record<string, unknown>);
    return takeOne(byName.get(name) ?? [], kind, namespace);
  });
  const rest = [...byName.values()].flat();
  return jsons.map((json, i) => ({ object: named[i] ?? takeOne(rest, json.kind) ?? chart, chart, json }));
}

function takeOne(objects: ApiObject[], kind: unknown, namespace?: unknown): ApiObject | undefined {
  const exact = objects.findIndex((object) => object.kind === kind && object.metadata.namespace === namespace);
  const at = exact < 0 ? objects.findIndex((object) => object.kind === kind) : exact;
  return at < 0 ? undefined : objects.splice(at, 1)[0];
}
