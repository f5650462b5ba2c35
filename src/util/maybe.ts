/** Three-valued logic: `undefined` is "cannot be known". */
export type Maybe = boolean | undefined;

export function some<T>(items: Iterable<T>, test: (item: T) => Maybe): Maybe {
  let result: Maybe = false;
  for (const item of items) {
    const answer = test(item);
    if (answer) return true;
    if (answer === undefined) result = undefined;
  }
  return result;
}

export function every<T>(items: Iterable<T>, test: (item: T) => Maybe): Maybe {
  let result: Maybe = true;
  for (const item of items) {
    const answer = test(item);
    if (answer === false) return false;
    if (answer === undefined) result = undefined;
  }
  return result;
}

export function both(a: Maybe, b: Maybe): Maybe {
  return a === false || b === false ? false : a && b;
}

/** The empty namespace is the one that `kubectl apply -n` will choose, so it may be any other. */
export function sameNamespace(a: string, b: string): Maybe {
  if (a === b) return true;
  return a === '' || b === '' ? undefined : false;
}
