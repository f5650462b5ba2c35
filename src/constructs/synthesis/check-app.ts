/** Runs the checker on the rendered objects of an app. */

import { isDeepStrictEqual } from 'node:util';
import type { Chart } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { checkApart } from '../../check/check-apart';
import type { EngineOptions } from '../../check/engine';
import { type Finding, narrowReport, type Report } from '../../check/results/report';
import type { Input, Origin } from '../../cluster/entry';
import { append } from '../../util/collections';
import { misuseMessage } from '../props/checks';
import type { Rendered } from './render';

/** The objects that our constructs made or adopted. An error in a scrape of theirs fails synthesis. */
export const ourObjects = new WeakSet<IConstruct>();

class ConstructOrigin implements Origin {
  constructor(readonly object: IConstruct) {}

  get construct(): string {
    return pathOf(this.object);
  }
}

/** The path that users know an object by. For an object with the id `Resource`, that is its parent's path. */
function pathOf({ node }: IConstruct): string {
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

/** Checks the app as one cluster. Charts that are variants, such as staging and production, are checked apart. */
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

/** A name that we derive may be one that an included chart uses, and then one object would overwrite the other. */
export function refuseOverwrites(rendered: readonly Rendered[]): void {
  const metadataOf = ({ json }: Rendered) => (json.metadata ?? {}) as { namespace?: unknown; name?: unknown };
  const idOf = (one: Rendered) =>
    `${String(one.json.apiVersion).replace(/[^/]*$/, '')}${one.json.kind}/${metadataOf(one).namespace ?? ''}/${metadataOf(one).name}`;
  const foreignNames = new Set(
    rendered.filter(({ object }) => !ourObjects.has(object)).map((one) => metadataOf(one).name),
  );
  const byId = new Map<string, Rendered[]>();
  for (const one of rendered) if (foreignNames.has(metadataOf(one).name)) append(byId, idOf(one), one);
  for (const namesakes of byId.values()) {
    for (const ours of namesakes.filter(({ object }) => ourObjects.has(object))) {
      const other = namesakes.find((one) => one.chart === ours.chart && !isDeepStrictEqual(one.json, ours.json));
      if (!other) continue;
      const text = `${ours.json.kind} ${metadataOf(ours).name} is also made by ${pathOf(other.object)}; give one of them another name in its metadata, or adopt the existing one`;
      throw checkFailure(misuseMessage(pathOf(ours.object), text));
    }
  }
}

/** The message names the constructs, and a stack trace would show only cdk8s and this library. */
export function checkFailure(message: string): Error {
  return Object.assign(new Error(message), { stack: `Error: ${message}` });
}
