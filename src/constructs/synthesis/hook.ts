/** Hooks into cdk8s, which has no step between rendering an app and writing it. */

import { ApiObject, App, Chart, DependencyGraph, YamlOutputType } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { gather } from '../../util/collections';
import { boundMethod, methodOwner, replaceMethod } from './methods';
import { chartsOf, objectsOf, preview, type Rendered, traceToObjects } from './render';
import { type Inspect, SingleCharts } from './single-charts';

interface Inspector {
  isOn(): boolean;
  readonly inspect: Inspect;
}

/** A synthesis or a render that is under way. */
interface ActiveCall {
  /** Runs once cdk8s has validated every construct. */
  afterValidation?(): void;
}

/** Shows an inspector the manifests that cdk8s is about to write, however the app is synthesized. */
export class SynthHook {
  private readonly singleCharts: SingleCharts;
  private readonly watched = new WeakSet<Chart>();
  /** The constructs that have our validation. A validation cannot be removed, so only that of `lastLeaf` acts. */
  private readonly hookedLeaves = new WeakSet<IConstruct>();
  private lastLeaf?: IConstruct;
  /** Set during a call whose result will be inspected, so that the calls inside it are not. */
  private activeCall?: ActiveCall;

  constructor(
    private readonly root: IConstruct,
    private readonly inspector: Inspector,
  ) {
    this.singleCharts = new SingleCharts(root, inspector.inspect);
    root.node.addValidation({ validate: () => this.beforeValidation() });
    for (const chart of chartsOf(root)) this.watch(chart);
    // A subclass's own `synth` may edit charts between renders, so it is not wrapped, and each chart is checked alone.
    for (const method of ['synth', 'synthYaml'] as const) {
      if (Reflect.get(root, method) !== App.prototype[method]) continue;
      replaceMethod(root, method, () => this.synthesize(root as App, method));
    }
  }

  /** Wraps the chart's `toJson`, so that the check sees its result, with whatever a subclass adds to it. */
  watch(chart: Chart): void {
    if (this.watched.has(chart)) return;
    this.watched.add(chart);
    const owner = methodOwner(chart, 'toJson') as Chart;
    const ownToJson = Object.hasOwn(owner, 'toJson') && owner.toJson;
    const prototype = Object.getPrototypeOf(owner);
    replaceMethod(chart, 'toJson', () => {
      const run = () => (ownToJson || prototype.toJson).call(chart);
      if (this.activeCall || !this.inspector.isOn()) return run();
      const manifests = this.during({}, run);
      this.during({}, () => this.singleCharts.check(chart, traceToObjects(chart, manifests)));
      return manifests;
    });
  }

  /** Makes the next chart's synthesis check the whole app again. */
  forget(): void {
    this.singleCharts.forget();
  }

  /** The app as synthesis would render it, with what validations add. */
  preview(): Rendered[] {
    const isOutermost = !this.activeCall;
    return this.during({}, () => {
      if (isOutermost) for (const one of this.root.node.findAll()) one.node.validate();
      return preview(objectsOf(this.root));
    });
  }

  private synthesize(app: App, method: 'synth' | 'synthYaml'): unknown {
    const run = () => App.prototype[method].call(app);
    if (this.activeCall || !this.inspector.isOn()) return run();
    this.forget();
    // This one output type renders each object itself, and never asks a chart.
    const isByObject = method === 'synth' && app.yamlOutputType === YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE;
    const ahead = isByObject ? this.aheadOfObjects(app) : this.aheadOfCharts(app);
    // A validation may add objects, so they are listed only after the last one.
    const afterValidation = isByObject ? () => ahead.startOn(objectsOf(app)) : undefined;
    if (!isByObject) ahead.startOn(chartsOf(app));
    try {
      const result = this.during({ afterValidation }, run);
      if (ahead.hasRun || !objectsOf(app).length) return result;
      throw new Error(
        `cdk8s-scrape: the scrape check did not run, because this version of cdk8s renders an app in a way that it does not know; upgrade cdk8s-scrape, or turn the check off with ScrapeCheck.of(app).configure({ enabled: false }) and run "cdk8s-scrape check" on the output`,
      );
    } finally {
      ahead.release();
    }
  }

  private aheadOfCharts(app: App): RenderAhead<Chart> {
    return new RenderAhead(
      () => chartsInOrder(app),
      (results) => this.inspector.inspect(gather(results, ([chart, manifests]) => traceToObjects(chart, manifests))),
    );
  }

  private aheadOfObjects(app: App): RenderAhead<ApiObject> {
    return new RenderAhead(
      () => chartsInOrder(app).flatMap(objectsInOrder),
      (results) =>
        this.inspector.inspect(
          results.map(([object, json]) => ({ object, chart: object.chart, json: json as Rendered['json'] })),
        ),
    );
  }

  private during<T>(call: ActiveCall, run: () => T): T {
    const outer = this.activeCall;
    this.activeCall = call;
    try {
      return run();
    } finally {
      this.activeCall = outer;
    }
  }

  /**
   * Arranges for `afterValidation` to run.
   *
   * cdk8s validates the root first, and later validations may still add objects. So this adds a validation to the
   * construct that cdk8s visits last.
   */
  private beforeValidation(): string[] {
    const isWanted = this.activeCall ? !!this.activeCall.afterValidation : this.inspector.isOn();
    if (!isWanted) return [];
    const leaf = lastDescendantOf(this.root);
    this.lastLeaf = leaf;
    if (!this.hookedLeaves.has(leaf)) {
      this.hookedLeaves.add(leaf);
      leaf.node.addValidation({ validate: () => (this.lastLeaf === leaf ? this.afterValidation() : []) });
    }
    return [];
  }

  private afterValidation(): string[] {
    this.lastLeaf = undefined;
    if (this.activeCall) {
      this.activeCall.afterValidation?.();
      return [];
    }
    // No wrapper of ours is running, so cdk8s is rendering a chart that holds nothing of ours and was made after the
    // check was turned on. Nothing tells which chart that is, so the whole app is checked as it stands.
    for (const chart of chartsOf(this.root)) this.watch(chart);
    this.during({}, () => this.singleCharts.check(undefined, []));
    return [];
  }
}

function lastDescendantOf(scope: IConstruct): IConstruct {
  const child = scope.node.children.at(-1);
  return child ? lastDescendantOf(child) : scope;
}

/** `app.charts` sorts the whole tree by its dependencies, which a single chart can do without. */
function chartsInOrder(app: App): Chart[] {
  const charts = chartsOf(app);
  return charts.length > 1 ? app.charts : charts;
}

/** The chart's objects, in the order in which cdk8s renders them. */
function objectsInOrder(chart: Chart): ApiObject[] {
  const all = new DependencyGraph(chart.node).topology();
  return all.filter((one): one is ApiObject => ApiObject.isApiObject(one) && Chart.of(one) === chart);
}

/** A chart or an API object. */
interface Renderable {
  toJson(): unknown;
}

/**
 * Lets an inspector see all of an app before cdk8s writes any of it.
 *
 * cdk8s renders and writes by turns. When it asks for the first render, this makes all of them, once each and in
 * cdk8s's own order, and then hands those very results over.
 */
class RenderAhead<T extends Renderable> {
  hasRun = false;
  private undo: (() => void)[] = [];

  constructor(
    private readonly inOrder: () => T[],
    private readonly inspect: (results: [T, unknown][]) => void,
  ) {}

  /** From now on, the first call of `toJson` on any of these units renders and inspects the whole app. */
  startOn(units: readonly Renderable[]): void {
    this.undo = units.map((unit) =>
      replaceMethod(unit, 'toJson', () => {
        this.renderAll();
        return boundMethod(unit, 'toJson')();
      }),
    );
  }

  /** Gives every unit its own `toJson` back. */
  release(): void {
    for (const undo of this.undo.splice(0)) undo();
  }

  private renderAll(): void {
    this.release();
    this.hasRun = true;
    const results = this.inOrder().map((unit): [T, unknown] => [unit, boundMethod(unit, 'toJson')()]);
    this.undo = results.map(([unit, json]) => replaceMethod(unit, 'toJson', () => json));
    // An override in Python, Go or Java lies over our replacement, so its edits show only when the unit is asked again.
    this.inspect(results.map(([unit]) => [unit, unit.toJson()]));
  }
}
