/** The check for `Testing.synth` and `chart.toJson()`, which write one chart of an app at a time. */
import { isDeepStrictEqual } from 'node:util';
import { ApiObject, type Chart } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { kindOf } from '../../check/model/kinds';
import { append, gather } from '../../util/collections';
import { chartsOf, objectsOf, preview, type Rendered } from './render';

/** Throws to stop synthesis. Otherwise returns, for each scrape, the objects that it involves. */
export type Inspect = (rendered: readonly Rendered[]) => readonly (readonly IConstruct[])[];

/** A chart as it was checked along with another, and the objects of other charts that its scrapes involve. */
interface Checked {
  readonly own: Rendered[];
  readonly related: Set<Rendered>;
}

export class SingleCharts {
  private readonly unwritten = new Map<Chart, Checked>();
  private mentioned = new Set<unknown>();

  constructor(
    private readonly root: IConstruct,
    private readonly inspect: Inspect,
  ) {}

  forget(): void {
    this.unwritten.clear();
  }

  /** Checks the whole app with this chart as it is written, unless the check for an earlier chart saw just that. */
  check(chart: Chart | undefined, written: readonly Rendered[]): void {
    if (chart && this.wasChecked(chart, written)) return;
    this.forget();
    const others = this.previewBeside(written, chart);
    const involved = this.inspect(inOrderOf(this.root, [...written, ...others]));

    for (const one of chartsOf(this.root)) if (one !== chart) this.unwritten.set(one, { own: [], related: new Set() });
    for (const one of others) this.unwritten.get(one.chart)?.own.push(one);
    const byObject = new Map([...written, ...others].map((one) => [one.object, one]));
    for (const objects of involved) {
      const parts = objects.flatMap((object) => byObject.get(object) ?? []);
      for (const one of new Set(parts.map((part) => part.chart))) {
        for (const part of parts) if (part.chart !== one) this.unwritten.get(one)?.related.add(part);
      }
    }
  }

  private wasChecked(chart: Chart, written: readonly Rendered[]): boolean {
    const checked = this.unwritten.get(chart);
    if (!checked) return false;
    this.unwritten.delete(chart);
    const now = new Map(written.filter(({ json }) => this.matters(json)).map(({ object, json }) => [object, json]));
    const isUnchanged = ({ object, json }: Rendered) =>
      ApiObject.isApiObject(object) && isDeepStrictEqual(preview([object])[0]?.json, json);
    return (
      now.size === checked.own.length &&
      checked.own.every(({ object, json }) => isDeepStrictEqual(now.get(object), json)) &&
      [...checked.related].every(isUnchanged)
    );
  }

  /** Each render is one more than cdk8s would make, so this renders only what a scrape can depend on. */
  private previewBeside(written: readonly Rendered[], chart: Chart | undefined): Rendered[] {
    const objects = objectsOf(this.root).filter((object) => object.chart !== chart);
    if (!objects.length) return [];
    const others = preview(objects.filter((object) => isRead(object) && !isStore(object)));
    this.mentioned = new Set();
    for (const { json } of [...written, ...others]) if (!isStore(json)) addStrings(this.mentioned, json);
    return [...others, ...preview(objects.filter((object) => isStore(object) && this.mentioned.has(object.name)))];
  }

  private matters(json: Rendered['json']): boolean {
    return isStore(json) ? this.mentioned.has((json.metadata as { name?: unknown })?.name) : isRead(json);
  }
}

interface Typed {
  readonly apiVersion?: unknown;
  readonly kind?: unknown;
}

function isRead({ apiVersion, kind }: Typed): boolean {
  return !!kindOf({ apiVersion, kind }) || String(kind).endsWith('List');
}

function isStore({ kind }: Typed): boolean {
  return kind === 'Secret' || kind === 'ConfigMap';
}

function addStrings(strings: Set<unknown>, value: unknown): void {
  if (typeof value === 'string') strings.add(value);
  else if (typeof value === 'object' && value) for (const inner of Object.values(value)) addStrings(strings, inner);
}

/** The report must not depend on which chart is being written. */
function inOrderOf(root: IConstruct, rendered: readonly Rendered[]): Rendered[] {
  const byObject = new Map<IConstruct, Rendered[]>();
  for (const one of rendered) append(byObject, one.object, one);
  return gather(root.node.findAll(), (object) => byObject.get(object));
}
