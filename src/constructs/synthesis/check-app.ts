import type { Chart } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { checkApart } from '../../check/check-apart';
import type { EngineOptions } from '../../check/engine';
import { type Finding, narrowReport, type Report } from '../../check/results/report';
import type { Input, Origin } from '../../cluster/entry';
import { append } from '../../util/collections';
import type { Rendered } from './render';

class ConstructOrigin implements Origin {
  constructor(readonly object: IConstruct) {}

  get construct(): string {
    return pathOf(this.object);
  }
}

/** The path that users know an object by. For an object with the id `Resource`, that is its parent's path. */
export function pathOf({ node }: IConstruct): string {
  return (node.id === 'Resource' && node.scope?.node.path) || node.path;
}

class AppReport {
  constructor(
    readonly report: Report,
    /** For each scrape, its monitor, Services and workloads. */
    readonly objects: readonly (readonly IConstruct[])[],
    private readonly rendered: readonly Rendered[],
  ) {}

  /** The scrapes and findings that involve an object for which `includes` is true. */
  about(includes: (object: IConstruct) => boolean): Report {
    let paths: Set<string | undefined> | undefined;
    const isAbout = ({ construct }: Finding) => {
      paths ??= new Set(this.rendered.flatMap(({ object }) => (includes(object) ? pathOf(object) : [])));
      return paths.has(construct);
    };
    return narrowReport(this.report, (i) => !!this.objects[i]?.some(includes), isAbout);
  }
}

/** Checks the app as one cluster. Rival charts, such as staging and production, are checked apart. */
export function checkApp(rendered: readonly Rendered[], options: EngineOptions): AppReport {
  const byChart = new Map<Chart, Input[]>();
  for (const { object, chart, json } of rendered)
    append(byChart, chart, { object: json, origin: new ConstructOrigin(object) });
  const parts = [...byChart].map(([chart, inputs]) => ({ path: [chart.node.path], read: () => inputs }));
  const { report, originsOf } = checkApart(parts, options);
  const objects = report.scrapes.map((_, i) => originsOf(i).map((origin) => (origin as ConstructOrigin).object));
  // An app may well have no monitor, so findings about the input as a whole are left out.
  const findings = report.findings.filter(({ scrapes, construct }) => scrapes.length || construct !== undefined);
  return new AppReport({ ...report, findings }, objects, rendered);
}

/** The groups of objects that share a kind, namespace and name, but differ in content. */
export function differingNamesakes(rendered: readonly Rendered[]): Rendered[][] {
  const byId = new Map<string, Rendered[]>();
  for (const one of rendered) {
    const { apiVersion, kind, metadata } = one.json;
    const { namespace = '', name } = (metadata ?? {}) as Record<string, unknown>;
    append(byId, `${String(apiVersion).replace(/[^/]*$/, '')}${kind}/${namespace}/${name}`, one);
  }
  return [...byId.values()].filter(
    (same) => same.length > 1 && new Set(same.map(({ json }) => JSON.stringify(json))).size > 1,
  );
}
