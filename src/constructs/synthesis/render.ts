import { ApiObject, Chart } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { attempt } from '../../util/attempt';
import { append, isRecord } from '../../util/collections';

/** One manifest, and where in the app it came from. */
export interface Rendered {
  /** The object that it came from, or the chart if that chart's own `toJson` made it. */
  readonly object: IConstruct;
  readonly chart: Chart;
  readonly json: { apiVersion?: unknown; kind?: unknown; metadata?: { name?: unknown; namespace?: unknown } };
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
    const json = attempt(() => render(object)) as Rendered['json'] | undefined;
    return json ? { object, chart: object.chart, json } : [];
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
  const jsons: Rendered['json'][] = Object.values(manifests ?? {}).filter(isRecord);
  const rendered = jsons.map((json) => ({ object: chart as IConstruct, chart, json }));
  let unpaired = objectsOf(chart).filter((object) => object.chart === chart);
  for (const keyOf of PAIRING_KEYS) {
    const byKey = new Map<string, ApiObject[]>();
    for (const one of unpaired.toReversed()) append(byKey, keyOf(one), one);
    for (const one of rendered) if (one.object === chart) one.object = byKey.get(keyOf(one.json))?.pop() ?? chart;
    if (rendered.every(({ object }) => object !== chart)) break;
    const paired = new Set(rendered.map(({ object }) => object));
    unpaired = unpaired.filter((one) => !paired.has(one));
  }
  return rendered;
}

/** A manifest that one key leaves unpaired is tried with the next. Objects that share a key are paired in order. */
const PAIRING_KEYS: ((object: Rendered['json']) => string)[] = [
  ({ kind, metadata }) => `${kind}/${metadata?.name}/${metadata?.namespace ?? ''}`,
  ({ kind, metadata }) => `${kind}/${metadata?.name}`,
  ({ kind }) => `${kind}`,
];
