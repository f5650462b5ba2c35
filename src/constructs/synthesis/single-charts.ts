/** The check for `Testing.synth` and `chart.toJson()`, which write one chart of an app at a time. */
import { isDeepStrictEqual } from 'node:util';
import { ApiObject, type Chart } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { kindOf } from '../../cluster/object-kinds';
import { contentsOf, unreadKindOf } from '../../cluster/unread';
import { append, gather } from '../../util/collections';
import { defaultOf } from '../props/defaults';
import { chartsOf, objectsOf, preview, type Rendered } from './render';

/** Throws to stop synthesis. Otherwise returns, for each scrape, the objects that it involves. */
export type Inspect = (rendered: readonly Rendered[]) => readonly (readonly IConstruct[])[];

/** What the last check saw of a chart. As long as this is unchanged, writing the chart needs no new check. */
interface Snapshot {
  readonly own: (Rendered & { readonly collectors: unknown })[];
  /** The objects of other charts that this chart's scrapes involve. */
  readonly related: Set<Rendered>;
}

export class SingleCharts {
  /** A chart has a snapshot only if it has not been written since the last check. */
  private readonly snapshots = new Map<Chart, Snapshot>();
  /** Every string in the checked objects. A Secret or ConfigMap matters only if its name is among them. */
  private mentioned = new Set<unknown>();

  constructor(
    private readonly root: IConstruct,
    private readonly inspect: Inspect,
  ) {}

  forget(): void {
    this.snapshots.clear();
  }

  /** Checks the whole app with the chart's manifests as written, unless the last check already saw the same ones. */
  check(chart: Chart | undefined, written: readonly Rendered[]): void {
    if (chart && this.wasChecked(chart, written)) return;
    this.forget();
    const others = this.previewOtherCharts(chart, written);
    const all = [...written, ...others];
    const objectsByScrape = this.inspect(inTreeOrder(this.root, all));

    for (const one of chartsOf(this.root)) if (one !== chart) this.snapshots.set(one, { own: [], related: new Set() });
    for (const one of others) {
      this.snapshots.get(one.chart)?.own.push({ ...one, collectors: defaultOf(one.object, 'collectors') });
    }
    const byObject = new Map(all.map((one) => [one.object, one]));
    for (const objects of objectsByScrape) this.relate(objects.flatMap((object) => byObject.get(object) ?? []));
  }

  /** Records, for each chart that has a part in one scrape, the parts that other charts hold. */
  private relate(parts: readonly Rendered[]): void {
    for (const chart of new Set(parts.map((part) => part.chart))) {
      for (const part of parts) if (part.chart !== chart) this.snapshots.get(chart)?.related.add(part);
    }
  }

  private wasChecked(chart: Chart, written: readonly Rendered[]): boolean {
    const snapshot = this.snapshots.get(chart);
    if (!snapshot) return false;
    this.snapshots.delete(chart);
    const now = new Map(written.filter(({ json }) => this.matters(json)).map(({ object, json }) => [object, json]));
    const isUnchanged = ({ object, json }: Rendered) =>
      ApiObject.isApiObject(object) && isDeepStrictEqual(preview([object])[0]?.json, json);
    return (
      now.size === snapshot.own.length &&
      snapshot.own.every(({ object, json }) => isDeepStrictEqual(now.get(object), json)) &&
      snapshot.own.every(({ object, collectors }) => defaultOf(object, 'collectors') === collectors) &&
      [...snapshot.related].every(isUnchanged)
    );
  }

  /** These are extra renders, and a `Lazy` may have side effects, so only what a scrape can depend on is rendered. */
  private previewOtherCharts(chart: Chart | undefined, written: readonly Rendered[]): Rendered[] {
    const objects = objectsOf(this.root).filter((object) => object.chart !== chart);
    if (!objects.length) return [];
    const others = preview(objects.filter((object) => isReadByChecker(object) && !isSecretOrConfigMap(object)));
    this.mentioned = new Set();
    for (const { json } of [...written, ...others]) if (!isSecretOrConfigMap(json)) addStrings(this.mentioned, json);
    return [
      ...others,
      ...preview(objects.filter((object) => isSecretOrConfigMap(object) && this.mentioned.has(object.name))),
    ];
  }

  private matters(json: Rendered['json']): boolean {
    if (isSecretOrConfigMap(json)) return this.mentioned.has(json.metadata?.name);
    return isReadByChecker(json) || !!contentsOf(json);
  }
}

export function isReadByChecker({ apiVersion, kind }: Rendered['json']): boolean {
  return !!kindOf({ apiVersion, kind }) || !!unreadKindOf({ apiVersion, kind }) || String(kind).endsWith('List');
}

function isSecretOrConfigMap({ kind }: Rendered['json']): boolean {
  return kind === 'Secret' || kind === 'ConfigMap';
}

function addStrings(strings: Set<unknown>, value: unknown): void {
  if (typeof value === 'string') strings.add(value);
  else if (typeof value === 'object' && value) for (const inner of Object.values(value)) addStrings(strings, inner);
}

/** The report must not depend on which chart is being written. */
function inTreeOrder(root: IConstruct, rendered: readonly Rendered[]): Rendered[] {
  const byObject = new Map<IConstruct, Rendered[]>();
  for (const one of rendered) append(byObject, one.object, one);
  return gather(root.node.findAll(), (object) => byObject.get(object));
}
