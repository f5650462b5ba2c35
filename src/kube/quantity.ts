import { Constrained } from '../util/shape';

const NUMBER = String.raw`[+-]?(?:\d+(?:\.\d*)?|\.\d+)`;
const QUANTITY = new RegExp(`^${NUMBER}(?:[KMGTPE]i|[numkMGTPE]|[eE]${NUMBER})?$`);

/** A whole number, or a string such as `1.1` or `10Mi`. */
export const quantity = new Constrained('intOrString', (value) =>
  QUANTITY.test(String(value)) ? undefined : 'is malformed',
);
