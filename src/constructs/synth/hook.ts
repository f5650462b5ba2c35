import type { IConstruct } from 'constructs';
import { Handover, type Rendered, renderAll } from './render';

export interface Inspector {
  isOn(): boolean;
  /** Throws to stop synthesis. */
  inspect(rendered: readonly Rendered[]): void;
}

/**
 * Shows an inspector the whole app once per synthesis.
 *
 * Validation is the only hook that `app.synth()`, `app.synthYaml()` and `chart.toJson()` share. The first two
 * validate again for every chart, so they are wrapped to tell where one synthesis starts and ends.
 */
export class SynthHook {
  private readonly handover = new Handover();
  private readonly hooked = new WeakSet<IConstruct>();
  private last?: IConstruct;
  private synthesis?: { isInspected: boolean };

  constructor(
    private readonly root: IConstruct,
    private readonly inspector: Inspector,
  ) {
    root.node.addValidation({ validate: () => this.goLast() });
    for (const method of ['synth', 'synthYaml']) this.wrap(method);
  }

  /** The app as synthesis would render it, with what validations add. */
  preview(): Rendered[] {
    const outer = this.synthesis;
    this.synthesis = { isInspected: true };
    try {
      this.handover.release();
      if (!outer) for (const one of this.root.node.findAll()) one.node.validate();
      return renderAll(this.root);
    } finally {
      this.synthesis = outer;
    }
  }

  private wrap(method: string): void {
    const original: unknown = Reflect.get(this.root, method);
    if (typeof original !== 'function') return;
    const value = (...args: unknown[]) => {
      this.synthesis = { isInspected: false };
      try {
        return original.apply(this.root, args);
      } finally {
        this.synthesis = undefined;
        this.handover.release();
      }
    };
    Object.defineProperty(this.root, method, { value, writable: true, configurable: true });
  }

  /** The root is validated first, but other validations may still add objects and patches. */
  private goLast(): string[] {
    if (this.synthesis?.isInspected || !this.inspector.isOn()) return [];
    let last = this.root;
    for (let child: IConstruct | undefined = last; child; child = child.node.children.at(-1)) last = child;
    this.last = last;
    if (!this.hooked.has(last)) {
      this.hooked.add(last);
      last.node.addValidation({ validate: () => (this.last === last ? this.run() : []) });
    }
    return [];
  }

  private run(): string[] {
    this.last = undefined;
    this.handover.release();
    const rendered = renderAll(this.root);
    this.inspector.inspect(rendered);
    if (this.synthesis) {
      this.synthesis.isInspected = true;
      this.handover.hold(rendered);
      return [];
    }
    // One chart is about to be written, and its first object tells which. The others may change before their turn.
    let isKnown = false;
    this.handover.hold(rendered, ({ chart }) => {
      if (!isKnown) this.handover.release((other) => other.chart !== chart);
      isKnown = true;
    });
    queueMicrotask(() => this.handover.release());
    return [];
  }
}
