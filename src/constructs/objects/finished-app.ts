import type { IConstruct } from 'constructs';
import { cached } from '../../util/collections';

/**
 * Makes a function that hands an item to `check`, which gets all those of an app when that is synthesized.
 *
 * It is for what depends on objects that may be added later. The check throws on a fault.
 */
export function whenFinished<Item>(check: (root: IConstruct, items: readonly Item[]) => void) {
  const byApp = new WeakMap<IConstruct, Item[]>();
  const start = (root: IConstruct) => {
    const items: Item[] = [];
    let checked: string | undefined;
    const validate = () => {
      // cdk8s validates the whole app again for each chart that it renders.
      const size = `${root.node.findAll().length} ${items.length}`;
      if (size !== checked) check(root, items);
      checked = size;
      return [];
    };
    root.node.addValidation({ validate });
    return items;
  };
  return ({ node: { root } }: IConstruct, item: Item): void => {
    cached(byApp, root, () => start(root)).push(item);
  };
}
