import { Construct, type IConstruct } from 'constructs';
import type { NameRule } from '../../kube/names';
import { checkName } from '../props/checks';
import { misuse, show } from '../props/misuse';
import { type ExistingObject, objectsIn } from './existing-object';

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
