import type { Chart } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { EngineOptions } from '../../check/engine';
import { checkApart } from '../../check/environments/check-apart';
import type { Input, Origin } from '../../check/model/entry';
import { type Finding, narrowReport, type Report } from '../../check/report/report';
import { append } from '../../util/collections';
import type { Rendered } from './render';

class Source implements Origin {
  constructor(readonly object: IConstruct) {}

  get construct(): string {
    return pathOf(this.object);
  }
}

/** The path of the construct that users know the object by. */
export function pathOf({ node }: IConstruct): string {
  return (node.id === 'Resource' && node.scope?.node.path) || node.path;
}

export class AppReport {
  constructor(
    readonly report: Report,
    /** For each scrape, its monitor, Services and workloads. */
    readonly objects: readonly (readonly IConstruct[])[],
    private readonly rendered: readonly Rendered[],
  ) {}

  /** The scrapes and findings that involve one of some objects. */
  about(includes: (object: IConstruct) => boolean): Report {
    let paths: Set<string | null> | undefined;
    const isAbout = ({ construct }: Finding) => {
      paths ??= new Set(this.rendered.flatMap(({ object }) => (includes(object) ? pathOf(object) : [])));
      return paths.has(construct);
    };
    return narrowReport(this.report, (i) => !!this.objects[i]?.some(includes), isAbout);
  }
}

/** Checks the app as one cluster, apart from charts that cannot be meant for the same one. */
export function checkApp(rendered: readonly Rendered[], options: EngineOptions): AppReport {
  const byChart = new Map<Chart, Input[]>();
  for (const { object, chart, json } of rendered) append(byChart, chart, { object: json, origin: new Source(object) });
  const parts = [...byChart].map(([chart, inputs]) => ({ path: [chart.node.path], read: () => inputs }));
  const { report, originsOf } = checkApart(parts, options);
  const objects = report.scrapes.map((_, i) => originsOf(i).map((origin) => (origin as Source).object));
  // An app may well have no monitor, so findings about the input as a whole are left out.
  const findings = report.findings.filter(({ scrapes, construct }) => scrapes.length || construct !== null);
  return new AppReport({ ...report, findings }, objects, rendered);
}

/** Groups of objects that have one kind, namespace and name, and are not alike. */
export function namesakes(rendered: readonly Rendered[]): Rendered[][] {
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
