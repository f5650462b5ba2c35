import type { ApiObject, Chart } from 'cdk8s';
import { check, type EngineOptions } from '../../check/engine';
import type { Origin } from '../../check/model/entry';
import { type Finding, narrow, type Report } from '../../check/report';
import { append } from '../../kube/collections';
import type { Rendered } from './render';

class Source implements Origin {
  constructor(readonly object: ApiObject) {}

  get construct(): string {
    return pathOf(this.object);
  }
}

/** The path of the construct that users know the object by. */
export function pathOf({ node }: ApiObject): string {
  return (node.id === 'Resource' && node.scope?.node.path) || node.path;
}

export class AppReport {
  constructor(
    readonly report: Report,
    /** For each scrape, its monitor, Services and workloads. */
    private readonly objects: readonly (readonly ApiObject[])[],
    private readonly rendered: readonly Rendered[],
  ) {}

  /** The scrapes and findings that involve one of some objects. */
  about(includes: (object: ApiObject) => boolean): Report {
    let paths: Set<string | null> | undefined;
    const isAbout = ({ construct }: Finding) => {
      paths ??= new Set(this.rendered.flatMap(({ object }) => (includes(object) ? pathOf(object) : [])));
      return paths.has(construct);
    };
    return narrow(this.report, (i) => !!this.objects[i]?.some(includes), isAbout);
  }
}

/** Checks the app as one cluster, apart from charts that cannot be meant for the same one. */
export function checkApp(rendered: readonly Rendered[], options: EngineOptions): AppReport {
  const rivals = rivalCharts(rendered);
  const groups = new Map<Chart | undefined, Rendered[]>([[undefined, []]]);
  for (const one of rendered) append(groups, rivals.has(one.object.chart) ? one.object.chart : undefined, one);
  const shared = groups.get(undefined) ?? [];

  const merged: Report = { version: 1, complete: !!options.complete, scrapes: [], findings: [] };
  const objects: ApiObject[][] = [];
  for (const [chart, own] of groups) {
    const inputs = (chart ? [...shared, ...own] : own).map(({ object, json }) => ({
      object: json,
      origin: new Source(object),
    }));
    // With rivals left out, the shared charts are not a whole cluster.
    const { report, originsOf } = check(inputs, chart || !rivals.size ? options : { ...options, complete: false });
    const involved = report.scrapes.map((_, i) => originsOf(i).map((origin) => (origin as Source).object));
    const isOwn = (i: number) => !chart || involved[i]?.[0]?.chart === chart;
    const part = narrow(
      report,
      isOwn,
      ({ construct }) => construct !== null && (!chart || construct.startsWith(`${chart.node.path}/`)),
    );
    const offset = merged.scrapes.length;
    for (const one of part.findings) merged.findings.push({ ...one, scrapes: one.scrapes.map((i) => i + offset) });
    for (const scrape of part.scrapes) merged.scrapes.push(scrape);
    for (const [i, some] of involved.entries()) if (isOwn(i)) objects.push(some);
  }
  return new AppReport(merged, objects, rendered);
}

const DISTINCTIVE = new Set(['Deployment', 'StatefulSet', 'DaemonSet', 'Service', 'ServiceMonitor', 'PodMonitor']);

/** Charts that define one object in different ways, as charts for staging and production do. */
function rivalCharts(rendered: readonly Rendered[]): Set<Chart> {
  const rivals = new Set<Chart>();
  if (rendered.every(({ object }) => object.chart === rendered[0]?.object.chart)) return rivals;
  for (const same of namesakes(rendered.filter(({ object }) => DISTINCTIVE.has(object.kind)))) {
    if (new Set(same.map(({ object }) => object.chart)).size > 1)
      for (const { object } of same) rivals.add(object.chart);
  }
  return rivals;
}

/** Groups of objects that have one kind, namespace and name, and are not alike. */
export function namesakes(rendered: readonly Rendered[]): Rendered[][] {
  const byId = new Map<string, Rendered[]>();
  for (const one of rendered) {
    const { namespace = '', name } = (one.json.metadata ?? {}) as Record<string, unknown>;
    append(byId, `${one.object.apiGroup}/${one.object.kind}/${namespace}/${name}`, one);
  }
  return [...byId.values()].filter(
    (same) => same.length > 1 && new Set(same.map(({ json }) => JSON.stringify(json))).size > 1,
  );
}
