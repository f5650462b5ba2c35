/** Runs the checker on the rendered objects of an app. */

import { isDeepStrictEqual } from 'node:util';
import type { Chart } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { checkApart } from '../../check/check-apart';
import { type CheckOptions, engineOptions } from '../../check/check-manifests';
import { narrowReport, type Report } from '../../check/results/report';
import type { Input, Origin } from '../../cluster/entry';
import { type Collector, profileOfCollector } from '../../collectors/stacks/collector';
import { append, cached, lazy, memoized } from '../../util/collections';
import { misuseMessage } from '../props/checks';
import { collectorsAnnotation } from '../props/collectors';
import { defaultOf } from '../props/defaults';
import type { Rendered } from './render';

/** The objects that our constructs made or adopted. An error in a scrape of theirs fails synthesis. */
export const ourObjects = new WeakSet<IConstruct>();

class ConstructOrigin implements Origin {
  constructor(
    readonly object: IConstruct,
    readonly collectors: Origin['collectors'],
  ) {}

  get construct(): string {
    return pathOf(this.object);
  }
}

/** The path that users know an object by. For an object with the id `Resource`, that is its parent's path. */
function pathOf({ node }: IConstruct): string {
  return (node.id === 'Resource' && node.scope?.node.path) || node.path;
}

/** The checker's input for each chart. `given` takes the place of the collectors that `ScrapeDefaults` sets. */
export function inputsByChart(rendered: readonly Rendered[], given?: readonly Collector[]): Map<Chart, Input[]> {
  const lists = new Map<string, Origin['collectors']>();
  const profilesOf = memoized((set: readonly Collector[]) =>
    cached(lists, collectorsAnnotation(set), () => set.map(profileOfCollector)),
  );
  const byChart = new Map<Chart, Input[]>();
  for (const { chart, object, json } of rendered) {
    const set = given ?? defaultOf(object, 'collectors');
    const profiles = set?.length ? profilesOf(set) : undefined;
    append(byChart, chart, { object: json, origin: new ConstructOrigin(object, profiles) });
  }
  return byChart;
}

/** Checks the app as one cluster. Charts that are variants, such as staging and production, are checked apart. */
export function checkApp(rendered: readonly Rendered[], options: CheckOptions) {
  const parts = [...inputsByChart(rendered)].map(([chart, inputs]) => ({
    path: [chart.node.path],
    read: () => inputs,
  }));
  const { report: whole, originsOf } = checkApart(parts, engineOptions(options));
  // An app may well have no monitor, so findings about the input as a whole are left out.
  const findings = whole.findings.filter(({ scrapes, construct }) => scrapes.length || construct !== undefined);
  const report: Report = { ...whole, findings };
  /** For each scrape, its monitor, Services and workloads. */
  const objects = report.scrapes.map((_, i) => originsOf(i).map((origin) => (origin as ConstructOrigin).object));

  /** The scrapes and findings that involve an object for which `includes` is true. */
  const about = (includes: (object: IConstruct) => boolean): Report => {
    const paths = lazy(() => new Set(rendered.flatMap(({ object }) => (includes(object) ? pathOf(object) : []))));
    const isAbout = ({ construct }: { construct?: string }) => paths().has(construct as string);
    return narrowReport(report, (i) => !!objects[i]?.some(includes), isAbout);
  };
  return { report, objects, about };
}

/** A name that we derive may be one that an included chart uses, and then one object would overwrite the other. */
export function refuseOverwrites(rendered: readonly Rendered[]): void {
  const isOurs = ({ object }: Rendered) => ourObjects.has(object);
  const nameOf = ({ json }: Rendered) => json.metadata?.name;
  const foreignNames = new Set(rendered.filter((one) => !isOurs(one)).map(nameOf));
  const byId = new Map<string, Rendered[]>();
  for (const one of rendered.filter((one) => foreignNames.has(nameOf(one)))) {
    const group = String(one.json.apiVersion).replace(/[^/]*$/, '');
    append(byId, `${group}${one.json.kind}/${one.json.metadata?.namespace ?? ''}/${nameOf(one)}`, one);
  }
  for (const namesakes of byId.values()) {
    for (const ours of namesakes.filter(isOurs)) {
      const other = namesakes.find((one) => one.chart === ours.chart && !isDeepStrictEqual(one.json, ours.json));
      if (!other) continue;
      const text = `${ours.json.kind} ${nameOf(ours)} is also made by ${pathOf(other.object)}; give one of them another name in its metadata, or adopt the existing one`;
      throw checkFailure(misuseMessage(pathOf(ours.object), text));
    }
  }
}

/** The message names the constructs, and a stack trace would show only cdk8s and this library. */
export function checkFailure(message: string): Error {
  return Object.assign(new Error(message), { stack: `Error: ${message}` });
}
