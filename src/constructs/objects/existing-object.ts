import type { ApiObject } from 'cdk8s';
import { Construct, type IConstruct } from 'constructs';
import { asItemOf } from '../../cluster/entry';
import type { NameRule } from '../../kube/names';
import { isRecord } from '../../util/collections';
import { checkName } from '../props/checks';
import { misuse, show } from '../props/misuse';
import { boundMethod, replaceMethod } from '../synthesis/methods';
import { objectsOf, render } from '../synthesis/render';

/** Objects that someone else wrote, read and changed alike whether they stand alone or in a `kind: List`. */
interface Json {
  readonly kind?: unknown;
  readonly items?: unknown;
  metadata?: { name?: string; labels?: Record<string, string>; annotations?: Record<string, string> };
}

export interface ExistingObject {
  /** The construct that renders it. */
  readonly holder: ApiObject;
  readonly kind: string;
  readonly name: string;
  /** What it renders now. */
  read<T>(where: IConstruct): T;
  /** Changes what it renders. A JsonPatch would lose fields on the classes of cdk8s-plus. */
  amend<T>(change: (json: T) => void): void;
  addLabel(key: string, value: string): void;
  addAnnotation(key: string, value: string): void;
  getLabel(key: string): string | undefined;
}

export class PlainObject implements ExistingObject {
  readonly kind: string;
  readonly name: string;

  constructor(readonly holder: ApiObject) {
    this.kind = holder.kind;
    this.name = holder.name;
  }

  read<T>(where: IConstruct): T {
    try {
      return render(this.holder) as T;
    } catch (error) {
      throw misuse(where, `${this.kind} ${this.name} cannot be read yet (${error}); finish it first`);
    }
  }

  amend<T>(change: (json: T) => void): void {
    const original = boundMethod(this.holder, 'toJson');
    replaceMethod(this.holder, 'toJson', () => {
      const json = original();
      change(json);
      return json;
    });
  }

  addLabel(key: string, value: string): void {
    this.holder.metadata.addLabel(key, value);
  }

  addAnnotation(key: string, value: string): void {
    this.holder.metadata.addAnnotation(key, value);
  }

  getLabel(key: string): string | undefined {
    return this.holder.metadata.getLabel(key);
  }
}

class ListedObject implements ExistingObject {
  readonly holder: ApiObject;

  constructor(
    private readonly list: PlainObject,
    private readonly position: number,
    readonly kind: string,
    readonly name: string,
  ) {
    this.holder = list.holder;
  }

  read<T>(where: IConstruct): T {
    return itemsIn(this.list.read(where))[this.position] as T;
  }

  amend<T>(change: (json: T) => void): void {
    this.list.amend<Json>((json) => change(itemsIn(json)[this.position] as T));
  }

  addLabel(key: string, value: string): void {
    this.addTo('labels', key, value);
  }

  addAnnotation(key: string, value: string): void {
    this.addTo('annotations', key, value);
  }

  getLabel(key: string): string | undefined {
    return this.read<Json>(this.holder).metadata?.labels?.[key];
  }

  private addTo(field: 'labels' | 'annotations', key: string, value: string): void {
    this.amend<Json>((json) => {
      json.metadata = { ...json.metadata, [field]: { ...json.metadata?.[field], [key]: value } };
    });
  }
}

function itemsIn({ items }: Json): unknown[] {
  return Array.isArray(items) ? items : [];
}

/** The same for two readings of one object, and different for any other. */
export function idOf({ holder, kind, name }: ExistingObject): string {
  return `${holder.node.addr} ${kind} ${name}`;
}

/** Undefined for an object that cannot be rendered, which cdk8s reports when it writes the chart. */
export function tryRead<T>(object: ExistingObject): T | undefined {
  try {
    return object.read<T>(object.holder);
  } catch {
    return undefined;
  }
}

/** The objects that `scope` renders, of some kinds or of all. */
export function objectsIn(where: IConstruct, scope: IConstruct, kinds?: readonly string[]): ExistingObject[] {
  const isWanted = (kind: unknown) => kinds?.includes(kind as string) ?? typeof kind === 'string';
  return objectsOf(scope).flatMap((holder): ExistingObject[] => {
    if (!holder.kind.endsWith('List')) return isWanted(holder.kind) ? [new PlainObject(holder)] : [];
    const list = new PlainObject(holder);
    const json = list.read<Json & Record<string, unknown>>(where);
    return itemsIn(json).flatMap((item, position) => {
      const { kind, metadata } = (isRecord(item) ? asItemOf(json, item) : {}) as Json;
      return isWanted(kind) ? new ListedObject(list, position, kind as string, metadata?.name ?? '') : [];
    });
  });
}

const ANY_TEXT: NameRule = { allows: 'text', test: (name) => typeof name === 'string' };

export interface Wanted {
  /** The prop that holds the construct. Its sibling `<prop>Name` picks one object of several. */
  readonly prop: string;
  readonly kinds: readonly string[];
  readonly name?: string;
}

/** The one object that a construct of any cdk8s-plus version, a `Helm` or an `Include` stands for. */
export function findObject(where: IConstruct, given: IConstruct, { prop, kinds, name }: Wanted): ExistingObject {
  const wanted = kinds.join(' or ');
  if (!Construct.isConstruct(given)) {
    throw misuse(where, `${prop} is ${show(given)}; pass a ${wanted} construct, or the Helm or Include that holds it`);
  }
  const all = objectsIn(where, given, kinds);
  const [found, second] = name === undefined ? all : all.filter((one) => one.name === name);
  if (found && !second) {
    checkName(where, `the name of the ${found.kind}`, found.name, ANY_TEXT);
    return found;
  }
  if (!all.length) throw misuse(where, `${prop} ${given.node.path} holds no ${wanted}; pass the construct that does`);
  const names = all.map((one) => one.name).join(', ');
  const count = found ? 'more than one' : 'no';
  const fix = found && name ? 'pass the ApiObject itself' : `set ${prop}Name to one of ${names}`;
  throw misuse(where, `${given.node.path} holds ${count} ${wanted}${name ? ` named ${name}` : ''}; ${fix}`);
}
