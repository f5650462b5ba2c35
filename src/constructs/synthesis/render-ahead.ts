/** A chart or an API object. */
interface Renderable {
  toJson(): unknown;
}

/** Gives one instance its own version of a method, and returns a function that undoes this. */
function override(target: object, method: string, value: (...args: unknown[]) => unknown): () => void {
  const own = Object.getOwnPropertyDescriptor(target, method);
  Object.defineProperty(target, method, { value, writable: true, configurable: true });
  return () => (own ? Object.defineProperty(target, method, own) : Reflect.deleteProperty(target, method));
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
      override(unit, 'toJson', () => {
        this.renderAll();
        return unit.toJson();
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
    const results = this.inOrder().map((unit): [T, unknown] => [unit, unit.toJson()]);
    this.inspect(results);
    this.undo = results.map(([unit, json]) => override(unit, 'toJson', () => json));
  }
}
