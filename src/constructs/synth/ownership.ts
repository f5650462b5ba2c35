import type { ApiObject } from 'cdk8s';

// A registered symbol, so that two installed copies of this package agree.
const OURS = Symbol.for('cdk8s-scrape.ours');

export function markAsOurs(object: ApiObject): void {
  Reflect.set(object, OURS, true);
}

/** Whether our constructs made or adopted the object. */
export function isOurs(object: ApiObject): boolean {
  return OURS in object;
}
