import type { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';

// A registered symbol, so that the check of one installed copy of this package knows the objects of another.
const OURS = Symbol.for('cdk8s-scrape.ours');

export function markAsOurs(object: ApiObject): void {
  Reflect.set(object, OURS, true);
}

/** Whether our constructs made or adopted the object. */
export function isOurs(object: IConstruct): boolean {
  return OURS in object;
}
