import { boundMethod, replaceMethod } from '../objects/methods';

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
export class RenderAhead<T extends Renderable> {
  hasRun = false;
  private undo: (() => void)[] = [];

  constructor(
    private readonly inOrder: () => T[],
    private readonly inspect: (results: [T, unknown][]) => void,
  ) {}

  /** Makes the first call of `toJson` on any of these render and inspect the whole app. */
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
