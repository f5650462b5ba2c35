/** Finds, reads and changes the objects of an app, whether each stands alone or is an item of a `kind: List`. */

import type { ApiObject } from 'cdk8s';
import { Construct, type IConstruct } from 'constructs';
import { asItemOf } from '../../cluster/entry';
import type { Labels, Metadata } from '../../kube/core-shapes';
import { attempt } from '../../util/attempt';
import { cached, isRecord } from '../../util/collections';
import { checkName, misuse, show, textRule } from '../props/checks';
import { boundMethod, replaceMethod } from '../synthesis/methods';
import { objectsOf, render } from '../synthesis/render';

interface Json {
  readonly kind?: unknown;
  readonly items?: unknown;
  metadata?: Metadata;
}

const instances = new WeakMap<ApiObject, AppObject>();

/** One Kubernetes object of the app. Each has a single instance, which can therefore be the key of a map. */
export class AppObject {
  static of(apiObject: ApiObject): AppObject {
    return cached(instances, apiObject, () => new AppObject(apiObject, apiObject.kind, apiObject.name));
  }

  private items?: Map<string, AppObject>;

  private constructor(
    /** The construct that renders it, or the list that it is in. */
    readonly apiObject: ApiObject,
    readonly kind: string,
    readonly name: string,
    /** Its index in the list, if it is an item of one. */
    private readonly position?: number,
  ) {}

  /** Its kind and name, as errors give them. */
  get title(): string {
    return `${this.kind} ${this.name}`;
  }

  /** One of the items of this list. */
  item(position: number, kind: string, name: string): AppObject {
    this.items ??= new Map();
    return cached(this.items, `${position} ${kind} ${name}`, () => new AppObject(this.apiObject, kind, name, position));
  }

  /** What it renders now. */
  read<T>(where: IConstruct): T {
    try {
      const json = render(this.apiObject);
      // The items of a list such as a DeploymentList need not say their own kind.
      return (this.position === undefined ? json : asItemOf(json, this.partOf(json))) as T;
    } catch (error) {
      throw misuse(
        where,
        `${AppObject.of(this.apiObject).title} cannot be rendered yet (${error}); finish setting it up before you make this construct`,
      );
    }
  }

  /** Like `read`, but gives undefined if the object cannot be rendered. cdk8s reports that when it writes the chart. */
  tryRead<T>(): T | undefined {
    return attempt(() => this.read<T>(this.apiObject));
  }

  /** Changes what it renders. A JsonPatch would lose fields on the classes of cdk8s-plus. */
  amend<T>(change: (json: T) => void): void {
    const original = boundMethod(this.apiObject, 'toJson');
    replaceMethod(this.apiObject, 'toJson', () => {
      const json = original();
      change(this.partOf(json));
      return json;
    });
  }

  addMetadata(field: 'labels' | 'annotations', values: Labels): void {
    const add = field === 'labels' ? 'addLabel' : 'addAnnotation';
    if (this.position !== undefined) this.amend<Json>((json) => addToMetadata(json, field, values));
    else for (const [key, value] of Object.entries(values)) this.apiObject.metadata[add](key, value);
  }

  getLabel(key: string): string | undefined {
    if (this.position === undefined) return this.apiObject.metadata.getLabel(key);
    return this.read<Json>(this.apiObject).metadata?.labels?.[key];
  }

  private partOf<T>(json: Json): T {
    return (this.position === undefined ? json : itemsIn(json)[this.position]) as T;
  }
}

/** Adds labels or annotations to a rendered object or pod template. */
export function addToMetadata(json: { metadata?: Metadata }, field: 'labels' | 'annotations', values: Labels): void {
  if (!Object.keys(values).length) return;
  json.metadata = { ...json.metadata, [field]: { ...json.metadata?.[field], ...values } };
}

function itemsIn({ items }: Json): unknown[] {
  return Array.isArray(items) ? items : [];
}

/** The objects that `scope` renders, of some kinds or of all. */
export function objectsIn(where: IConstruct, scope: IConstruct, kinds?: readonly string[]): AppObject[] {
  const isWanted = (kind: unknown) => kinds?.includes(kind as string) ?? typeof kind === 'string';
  return objectsOf(scope).flatMap((apiObject) => {
    if (!apiObject.kind.endsWith('List')) return isWanted(apiObject.kind) ? AppObject.of(apiObject) : [];
    const list = AppObject.of(apiObject).read<Json & Record<string, unknown>>(where);
    return itemsIn(list).flatMap((item, position) => {
      const { kind, metadata } = (isRecord(item) ? asItemOf(list, item) : {}) as Json;
      return isWanted(kind) ? AppObject.of(apiObject).item(position, kind as string, metadata?.name ?? '') : [];
    });
  });
}

/**
 * Finds the single object of these kinds in a construct, such as a cdk8s-plus resource, a `Helm` or an `Include`.
 *
 * `prop` is the name of the prop that gave the construct, and `name` is the value of the prop `<prop>Name`.
 */
export function findObject(
  where: IConstruct,
  prop: string,
  given: IConstruct,
  kinds: readonly string[],
  name?: string,
): AppObject {
  const wanted = kinds.join(' or ');
  if (!Construct.isConstruct(given)) {
    throw misuse(
      where,
      `${prop} is ${show(given)}; pass a ${wanted} construct, or the Helm or Include that contains it`,
    );
  }
  const all = objectsIn(where, given, kinds);
  const [found, second] = name === undefined ? all : all.filter((one) => one.name === name);
  if (found && !second) {
    checkName(where, `the name of the ${found.kind}`, found.name, textRule('text', /^/));
    return found;
  }
  if (!all.length)
    throw misuse(where, `${prop} ${given.node.path} contains no ${wanted}; pass the construct that contains it`);
  const names = all.map((one) => one.name).join(', ');
  const count = found ? 'more than one' : 'no';
  const fix = found && name ? 'pass the ApiObject itself' : `set ${prop}Name to one of ${names}`;
  throw misuse(where, `${given.node.path} contains ${count} ${wanted}${name ? ` named ${name}` : ''}; ${fix}`);
}
