/** Looks at the rest of an app: as it is so far, or as it is when it is synthesized. */

import type { IConstruct } from 'constructs';
import { cached } from '../../util/collections';
import { type AppObject, objectsIn } from './app-object';

/**
 * Makes a function that collects items. When an app is synthesized, `check` gets all the items of that app.
 *
 * This is for faults that depend on objects which may be added later. `check` throws on such a fault.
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

/**
 * Makes a function that searches the objects of one kind which the app has so far around a given object.
 *
 * Each scope around that object has an index, in which `add` files the scope's objects. `find` is tried on the nearest
 * index first, since charts for several clusters may have objects of one name.
 */
export function searchSoFar<Value>(kind: string, add: (index: Map<string, Value>, object: AppObject) => void) {
  const byScope = new WeakMap<IConstruct, { filed: Set<IConstruct>; index: Map<string, Value> }>();
  return <Found>({ apiObject }: AppObject, find: (index: Map<string, Value>) => Found | undefined) => {
    for (const scope of apiObject.node.scopes.toReversed()) {
      const { filed, index } = cached(byScope, scope, () => ({ filed: new Set<IConstruct>(), index: new Map() }));
      // Only a copy of all its children tells what is new in a scope, so what is already filed is tried first.
      const known = find(index);
      if (known) return known;
      for (const child of scope.node.children.filter((one) => !filed.has(one))) {
        for (const object of objectsIn(scope, child, [kind])) add(index, object);
        filed.add(child);
      }
      const found = find(index);
      if (found) return found;
    }
    return undefined;
  };
}
