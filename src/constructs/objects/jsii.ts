/** What differs where jsii runs this code for an app in Python, Go or Java. */

/** jsii's runtimes set this variable in the Node process that they start. */
export function isUnderJsii(): boolean {
  return !!process.env.JSII_AGENT;
}

/**
 * Puts `replacement` in the place of one instance's method, for good.
 *
 * jsii calls the method of the instance's class, and passes over the instance's own, which is where it keeps a
 * Python, Go or Java override. So under jsii the instance gets a subclass of its own, and cdk8s's classes stay as they are.
 */
export function replaceMethod(target: object, method: string, replacement: () => unknown): void {
  let holder = target;
  if (isUnderJsii() && !Object.hasOwn(target, method)) {
    const base = target.constructor as new () => object;
    const subclass = Object.defineProperty(class extends base {}, 'name', { value: base.name });
    holder = subclass.prototype;
    Object.setPrototypeOf(target, holder);
  }
  Object.defineProperty(holder, method, { value: replacement, writable: true, configurable: true });
}
