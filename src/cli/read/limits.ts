import { MAX_DEPTH } from '../../util/yaml-events';

const MIB = 2 ** 20;

/** docs/checking.md states these. */
export const LIMITS = {
  /** Node cannot hold a string much longer than this. */
  inputBytes: 400 * MIB,
  objects: 1_000_000,
  /** The most text that is parsed in one go: a document that is not a list, or one item of a list. */
  documentLength: 64 * MIB,
  /** The most nodes that are parsed in one go. */
  documentNodes: 5_000_000,
};

export const TOO_DEEP = `nesting is deeper than the limit of ${MAX_DEPTH} levels`;

export function showSize(bytes: number): string {
  return `${bytes / MIB} MiB`;
}
