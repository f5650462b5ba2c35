import type { Written } from '../../cluster/directives';
import { isRecord } from '../../util/collections';
import { type Path, showPath, valueAt } from '../../util/path';
import { Refusal } from '../../util/refusal';
import { conform, type MapShape, type Shaped } from '../../util/shape';

/** A value in a file of settings, which can say where it is when it is wrong. */
export class Field {
  constructor(
    readonly value: unknown,
    private readonly locate: (path: Path) => Written,
    private readonly path: Path = [],
  ) {}

  get written(): Written {
    return this.locate(this.path);
  }

  at(...steps: Path): Field {
    return new Field(valueAt(this.value, steps), this.locate, [...this.path, ...steps]);
  }

  /** The items of a list, without the empty ones. */
  items(): Field[] {
    const items = Array.isArray(this.value) ? this.value.map((_, i) => this.at(i)) : [];
    return items.filter(({ value }) => value != null);
  }

  /** The fields of a map, or a refusal for the first that is unknown or wrong. */
  read<S extends MapShape>(shape: S): Shaped<S> {
    const unknown = Object.keys(isRecord(this.value) ? this.value : {}).find((key) => !Object.hasOwn(shape, key));
    if (unknown !== undefined) throw this.at(unknown).refusal(`is not a key; use ${Object.keys(shape).join(', ')}`);
    const { value, defects } = conform(this.value, shape, true);
    if (defects[0]) throw this.at(...defects[0].path).refusal(defects[0].text);
    return value;
  }

  /** The result of `make`, whose error becomes a refusal of this field. */
  attempt<T>(make: () => T): T {
    try {
      return make();
    } catch (error) {
      throw this.refusal(`is wrong: ${(error as Error).message}`);
    }
  }

  /** `text` continues a sentence that starts with the field's name. */
  refusal(text: string): Refusal {
    const { file, line } = this.written;
    return new Refusal(
      `${line === undefined ? file : `${file}:${line}`}: ${showPath(this.path) || 'the file'} ${text}`,
    );
  }
}
