/** Hooks into cdk8s, which has no step between rendering an app and writing it. */

import { ApiObject, App, Chart, DependencyGraph, YamlOutputType } from 'cdk8s';
import type { IConstruct, IValidation } from 'constructs';
import { gather } from '../../util/collections';
import { boundMethod, methodOwner, replaceMethod } from './methods';
import { chartsOf, objectsOf, preview, type Rendered, traceToObjects } from './render';
import { type Inspect, SingleCharts } from './single-charts';

/** Shows `inspect` the manifests that cdk8s is about to write, however the app is synthesized. */
export class SynthHook {
  readonly singleCharts: SingleCharts;
  private readonly watched = new WeakSet<Chart>();
  /** Set during a call whose result will be inspected, so that the calls inside it are not. */
  private activeCall?: { afterValidation?(): void };
  /** A validation cannot be removed, so all that `onValidation` has added before this one do nothing. */
  private newestValidation?: IValidation;

  constructor(
    private readonly root: IConstruct,
    private readonly isOn: () => boolean,
    private readonly inspect: Inspect,
  ) {
    this.singleCharts = new SingleCharts(root, inspect);
    root.node.addValidation({ validate: () => this.onValidation() });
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
      if (this.activeCall || !this.isOn()) return run();
      const manifests = this.during(run);
      this.during(() => this.singleCharts.check(chart, traceToObjects(chart, manifests)));
      return manifests;
    });
  }

  /** The app as synthesis would render it, with what validations add. */
  preview(): Rendered[] {
    const isOutermost = !this.activeCall;
    return this.during(() => {
      if (isOutermost) for (const one of this.root.node.findAll()) one.node.validate();
      return preview(objectsOf(this.root));
    });
  }

  private synthesize(app: App, method: 'synth' | 'synthYaml'): unknown {
    const run = () => App.prototype[method].call(app);
    if (this.activeCall || !this.isOn()) return run();
    this.singleCharts.forget();
    // This one output type renders each object itself, and never asks a chart.
    const isByObject = method === 'synth' && app.yamlOutputType === YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE;
    const ahead = new RenderAhead(app, isByObject, this.inspect);
    if (!isByObject) ahead.start();
    try {
      // A validation may add objects, so they are listed only after the last one.
      const result = this.during(run, isByObject ? () => ahead.start() : undefined);
      if (ahead.hasRun || !objectsOf(app).length) return result;
      throw new Error(
        `cdk8s-scrape: the scrape check did not run, because this version of cdk8s renders an app in a way that the check does not support; upgrade cdk8s-scrape, or turn the check off with ScrapeCheck.of(app).configure({ enabled: false }) and run "cdk8s-scrape check" on the output`,
      );
    } finally {
      ahead.release();
    }
  }

  private during<T>(run: () => T, afterValidation?: () => void): T {
    const outer = this.activeCall;
    this.activeCall = { afterValidation };
    try {
      return run();
    } finally {
      this.activeCall = outer;
    }
  }

  /** cdk8s validates the root first, and later validations may add objects. So we add ours to the last construct. */
  private onValidation(): string[] {
    if (this.activeCall ? !this.activeCall.afterValidation : !this.isOn()) return [];
    const last: IValidation = { validate: () => (this.newestValidation === last ? this.afterValidation() : []) };
    this.newestValidation = last;
    lastDescendantOf(this.root).node.addValidation(last);
    return [];
  }

  private afterValidation(): string[] {
    this.newestValidation = undefined;
    if (this.activeCall) {
      this.activeCall.afterValidation?.();
      return [];
    }
    // No wrapper of ours is running, so cdk8s is rendering a chart that holds nothing of ours and was made after the
    // check was turned on. Nothing tells which chart that is, so the whole app is checked as it stands.
    for (const chart of chartsOf(this.root)) this.watch(chart);
    this.during(() => this.singleCharts.check(undefined, []));
    return [];
  }
}

function lastDescendantOf(scope: IConstruct): IConstruct {
  const child = scope.node.children.at(-1);
  return child ? lastDescendantOf(child) : scope;
}

/**
 * Lets the check see all of an app before cdk8s writes any of it.
 *
 * cdk8s renders and writes by turns, a chart or an object at a time. When it asks for the first render, this makes all
 * of them, once each and in cdk8s's own order, and then hands those very results over.
 */
class RenderAhead {
  hasRun = false;
  private undo: (() => void)[] = [];

  constructor(
    private readonly app: App,
    private readonly isByObject: boolean,
    private readonly inspect: Inspect,
  ) {}

  /** From now on, the first call of `toJson` on any chart, or any object, renders and inspects the whole app. */
  start(): void {
    const units: (Chart | ApiObject)[] = this.isByObject ? objectsOf(this.app) : chartsOf(this.app);
    this.undo = units.map((unit) =>
      replaceMethod(unit, 'toJson', () => {
        this.renderAll();
        return boundMethod(unit, 'toJson')();
      }),
    );
  }

  /** Gives every chart or object its own `toJson` back. */
  release(): void {
    for (const undo of this.undo.splice(0)) undo();
  }

  private renderAll(): void {
    this.release();
    this.hasRun = true;
    // `app.charts` sorts the whole tree by its dependencies, which a single chart can do without.
    const found = chartsOf(this.app);
    const charts = found.length > 1 ? this.app.charts : found;
    const units: (Chart | ApiObject)[] = this.isByObject ? charts.flatMap(objectsInOrder) : charts;
    const results = units.map((unit) => boundMethod(unit, 'toJson')());
    this.undo = units.map((unit, i) => replaceMethod(unit, 'toJson', () => results[i]));
    // An override in Python, Go or Java wraps our replacement, so its edits show only when the unit is asked again.
    this.inspect(gather(units, renderedBy));
  }
}

/** The chart's objects, in the order in which cdk8s renders them. */
function objectsInOrder(chart: Chart): ApiObject[] {
  const all = new DependencyGraph(chart.node).topology();
  return all.filter((one): one is ApiObject => ApiObject.isApiObject(one) && Chart.of(one) === chart);
}

function renderedBy(unit: Chart | ApiObject): Rendered[] {
  if (Chart.isChart(unit)) return traceToObjects(unit, unit.toJson());
  return [{ object: unit, chart: unit.chart, json: unit.toJson() }];
}
