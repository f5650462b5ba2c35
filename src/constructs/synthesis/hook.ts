import { ApiObject, App, Chart, DependencyGraph, YamlOutputType } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { chartsOf, objectsOf, preview, type Rendered, traced } from './render';
import { override, RenderAhead } from './render-ahead';
import { type Inspect, SingleCharts } from './single-charts';

export interface Inspector {
  isOn(): boolean;
  readonly inspect: Inspect;
}

/** Shows an inspector the manifests that cdk8s is about to write, however the app is synthesized. */
export class SynthHook {
  private readonly singleCharts: SingleCharts;
  private readonly watched = new WeakSet<Chart>();
  private readonly leaves = new WeakSet<IConstruct>();
  private lastLeaf?: IConstruct;
  /** Set during a call whose result will be inspected, so that the calls inside it are not. */
  private call?: { afterValidation?(): void };

  constructor(
    private readonly root: IConstruct,
    private readonly inspector: Inspector,
  ) {
    this.singleCharts = new SingleCharts(root, inspector.inspect);
    root.node.addValidation({ validate: () => this.beforeValidation() });
    for (const chart of chartsOf(root)) this.watch(chart);
    // A subclass's own method may edit charts between renders, so its charts are checked one by one.
    for (const method of ['synth', 'synthYaml'] as const) {
      if (Reflect.get(root, method) !== App.prototype[method]) continue;
      override(root, method, () => this.synthesize(root as App, method));
    }
  }

  /** Has the chart's `toJson` checked, with whatever an override of that method adds. */
  watch(chart: Chart): void {
    if (this.watched.has(chart)) return;
    this.watched.add(chart);
    const own = Object.hasOwn(chart, 'toJson') && chart.toJson;
    override(chart, 'toJson', () => {
      const run = () => (own || Object.getPrototypeOf(chart).toJson).call(chart);
      if (this.call || !this.inspector.isOn()) return run();
      const manifests = this.during({}, run);
      this.during({}, () => this.singleCharts.check(chart, traced(chart, manifests)));
      return manifests;
    });
  }

  /** Makes the next chart's synthesis check the whole app again. */
  forget(): void {
    this.singleCharts.forget();
  }

  /** The app as synthesis would render it, with what validations add. */
  preview(): Rendered[] {
    const isOutermost = !this.call;
    return this.during({}, () => {
      if (isOutermost) for (const one of this.root.node.findAll()) one.node.validate();
      return preview(objectsOf(this.root));
    });
  }

  private synthesize(app: App, method: 'synth' | 'synthYaml'): unknown {
    const run = () => App.prototype[method].call(app);
    if (this.call || !this.inspector.isOn()) return run();
    this.forget();
    // This one output type renders each object itself, and never asks a chart.
    const isByObject = method === 'synth' && app.yamlOutputType === YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE;
    const ahead = isByObject ? this.aheadOfObjects(app) : this.aheadOfCharts(app);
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
      (results) => this.inspector.inspect(results.flatMap(([chart, manifests]) => traced(chart, manifests))),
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

  private during<T>(call: NonNullable<SynthHook['call']>, run: () => T): T {
    const outer = this.call;
    this.call = call;
    try {
      return run();
    } finally {
      this.call = outer;
    }
  }

  /** The root is validated first, and other validations may still add objects, so the work waits for the last leaf. */
  private beforeValidation(): string[] {
    if (this.call ? !this.call.afterValidation : !this.inspector.isOn()) return [];
    let leaf = this.root;
    for (let child: IConstruct | undefined = leaf; child; child = child.node.children.at(-1)) leaf = child;
    this.lastLeaf = leaf;
    if (!this.leaves.has(leaf)) {
      this.leaves.add(leaf);
      leaf.node.addValidation({ validate: () => (this.lastLeaf === leaf ? this.afterValidation() : []) });
    }
    return [];
  }

  private afterValidation(): string[] {
    this.lastLeaf = undefined;
    if (this.call) {
      this.call.afterValidation?.();
      return [];
    }
    // A chart that was made after the check was turned on, and holds nothing of ours, shows itself only by validating.
    for (const chart of chartsOf(this.root)) this.watch(chart);
    this.during({}, () => this.singleCharts.check(undefined, []));
    return [];
  }
}

function chartsInOrder(app: App): Chart[] {
  const charts = chartsOf(app);
  return charts.length > 1 ? app.charts : charts;
}

function objectsInOrder(chart: Chart): ApiObject[] {
  const all = new DependencyGraph(chart.node).topology();
  return all.filter((one): one is ApiObject => ApiObject.isApiObject(one) && Chart.of(one) === chart);
}
