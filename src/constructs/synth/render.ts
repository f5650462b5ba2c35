import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';

export interface Rendered {
  readonly object: ApiObject;
  readonly json: Record<string, unknown>;
}

/** Renders an object and leaves it as it was. With `spread`, cdk8s-plus adds affinity terms on every render. */
export function render(object: ApiObject): Record<string, unknown> {
  const { scheduling } = object.node.scope as { scheduling?: object };
  if (!scheduling) return object.toJson();
  const lists = Object.values(scheduling).filter(Array.isArray);
  const lengths = lists.map(({ length }) => length);
  try {
    return object.toJson();
  } finally {
    for (const [i, list] of lists.entries()) list.length = lengths[i] as number;
  }
}

export function renderAll(root: IConstruct): Rendered[] {
  const rendered: Rendered[] = [];
  for (const object of root.node.findAll()) {
    if (!ApiObject.isApiObject(object)) continue;
    try {
      rendered.push({ object, json: render(object) });
    } catch {
      // cdk8s reports this itself if the object's chart is the one being synthesized.
    }
  }
  return rendered;
}

/** Lets cdk8s write the very JSON that was checked, instead of rendering each object again. */
export class Handover {
  private readonly held = new Map<ApiObject, PropertyDescriptor | undefined>();

  hold(rendered: readonly Rendered[], onTake?: (object: ApiObject) => void): void {
    for (const { object, json } of rendered) {
      this.held.set(object, Object.getOwnPropertyDescriptor(object, 'toJson'));
      object.toJson = () => {
        this.restore(object);
        onTake?.(object);
        return json;
      };
    }
  }

  release(which: (object: ApiObject) => boolean = () => true): void {
    for (const object of this.held.keys()) if (which(object)) this.restore(object);
  }

  private restore(object: ApiObject): void {
    const own = this.held.get(object);
    if (own) Object.defineProperty(object, 'toJson', own);
    else Reflect.deleteProperty(object, 'toJson');
    this.held.delete(object);
  }
}
