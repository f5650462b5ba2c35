interface Renders {
  toJson(): unknown;
}

/** Gives one instance its own version of a method, and returns what takes that back. */
export function override(target: object, method: string, value: (...args: unknown[]) => unknown): () => void {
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
export class RenderAhead<T extends Renders> {
  hasRun = false;
  private undo: (() => void)[] = [];

  constructor(
    private readonly inOrder: () => T[],
    private readonly inspect: (results: [T, unknown][]) => void,
  ) {}

  /** Waits for the first of these to be rendered. */
  startOn(units: readonly Renders[]): void {
    this.undo = units.map((unit) =>
      override(unit, 'toJson', () => {
        this.run();
        return unit.toJson();
      }),
    );
  }

  release(): void {
    for (const undo of this.undo.splice(0)) undo();
  }

  private run(): void {
    this.release();
    this.hasRun = true;
    const results = this.inOrder().map((unit): [T, unknown] => [unit, unit.toJson()]);
    this.inspect(results);
    this.undo = results.map(([unit, json]) => override(unit, 'toJson', () => json));
  }
}
