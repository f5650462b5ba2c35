import { ApiObject } from 'cdk8s';
import { Construct, type IConstruct } from 'constructs';
import { render } from '../synth/render';
import { misuse, show } from './errors';

export interface Wanted {
  /** The prop that holds the construct. Its sibling `<prop>Name` picks one object of several. */
  readonly prop: string;
  readonly kinds: readonly string[];
  readonly name?: string;
}

/** The one object that a construct of any cdk8s-plus version, a `Helm` or an `Include` stands for. */
export function findObject(where: IConstruct, given: IConstruct, { prop, kinds, name }: Wanted): ApiObject {
  const wanted = kinds.join(' or ');
  if (!Construct.isConstruct(given)) {
    throw misuse(where, `${prop} is ${show(given)}; pass a ${wanted} construct, or the Helm or Include that holds it`);
  }
  const all = given.node
    .findAll()
    .filter((one): one is ApiObject => ApiObject.isApiObject(one) && kinds.includes(one.kind));
  const [found, second] = name === undefined ? all : all.filter((one) => one.name === name);
  if (found && !second) return found;
  if (!all.length) throw misuse(where, `${prop} ${given.node.path} holds no ${wanted}; pass the construct that does`);
  const names = all.map((one) => one.name).join(', ');
  const count = found ? 'more than one' : 'no';
  const fix = found && name ? 'pass the ApiObject itself' : `set ${prop}Name to one of ${names}`;
  throw misuse(where, `${given.node.path} holds ${count} ${wanted}${name ? ` named ${name}` : ''}; ${fix}`);
}

/** What an object renders now. */
export function preview<T>(where: IConstruct, object: ApiObject): T {
  try {
    return render(object) as T;
  } catch (error) {
    throw misuse(where, `${object.kind} ${object.name} cannot be read yet (${error}); finish it before adopting it`);
  }
}
