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
 * Makes a function that finds the objects of one kind which the app has so far around a given object.
 *
 * It gives one index for each scope around that object, the nearest first, since charts for several clusters may have
 * objects of one name. A scope is searched only when its index is asked for, and only for what is new in it. `add`
 * files each find in its index.
 */
export function indexSoFar<Value>(kind: string, add: (index: Map<string, Value>, object: AppObject) => void) {
  const byScope = new WeakMap<IConstruct, { searched: number; index: Map<string, Value> }>();
  const indexOf = (scope: IConstruct) => {
    const known = cached(byScope, scope, () => ({ searched: 0, index: new Map<string, Value>() }));
    const { children } = scope.node;
    for (const child of children.slice(known.searched)) {
      for (const object of objectsIn(scope, child, [kind])) add(known.index, object);
    }
    known.searched = children.length;
    return known.index;
  };
  return function* ({ apiObject }: AppObject) {
    for (const scope of apiObject.node.scopes.toReversed()) yield indexOf(scope);
  };
}
