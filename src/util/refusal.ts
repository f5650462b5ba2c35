/** Unreadable input or a wrong call. The message is the one line that the user sees. */
export class Refusal extends Error {}

/** Several files that cannot be read. The user sees a line for each. */
export class Refusals extends Refusal {
  constructor(readonly all: readonly Refusal[]) {
    super(all.map(({ message }) => message).join('; '));
  }
}

/** The result of `make`, or the refusal that it throws. */
export function orRefusal<T>(make: () => T): T | Refusal {
  try {
    return make();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}
