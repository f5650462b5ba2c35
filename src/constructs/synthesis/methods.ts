/** Replaces a method of one construct, also where jsii runs this code for an app in Python, Go or Java. */

const ownPrototypes = new WeakSet<object>();

/**
 * The object on which one instance's method is replaced. In JavaScript, that is the instance.
 *
 * jsii calls the method of the instance's class. It reserves the instance's own property for an override in Python, Go
 * or Java, and locks it. So under jsii each instance gets its own subclass, and cdk8s's classes stay as they are.
 */
export function methodOwner(target: object, method: string): object {
  // The runtimes of Python, Go and Java set this variable in the Node process that they start.
  const isUnderJsii = !!process.env.JSII_AGENT;
  if (!isUnderJsii || Object.getOwnPropertyDescriptor(target, method)?.configurable) return target;
  if (!ownPrototypes.has(Object.getPrototypeOf(target))) {
    const base = target.constructor as new () => object;
    const { prototype } = Object.defineProperty(class extends base {}, 'name', { value: base.name });
    ownPrototypes.add(prototype);
    Object.setPrototypeOf(target, prototype);
  }
  return Object.getPrototypeOf(target);
}

/** The method that `replaceMethod` would replace. */
export function boundMethod<T extends object, K extends keyof T & string>(target: T, method: K): T[K] {
  return Reflect.get(methodOwner(target, method), method).bind(target);
}

/** Gives one instance its own version of a method, and returns a function that undoes this. */
export function replaceMethod(target: object, method: string, replacement: () => unknown): () => void {
  const owner = methodOwner(target, method);
  const before = Object.getOwnPropertyDescriptor(owner, method);
  Object.defineProperty(owner, method, { value: replacement, writable: true, configurable: true });
  return () => (before ? Object.defineProperty(owner, method, before) : Reflect.deleteProperty(owner, method));
}
