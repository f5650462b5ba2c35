import { YAML_LIMITS } from '../../util/yaml';

const MIB = 2 ** 20;

/** docs/checking.md states these. */
export const LIMITS = {
  ...YAML_LIMITS,
  /** Node cannot hold a string much longer. */
  inputBytes: 400 * MIB,
  objects: 1_000_000,
  /** These two are for what must be parsed in one go: a document that is not a list, or one item of a list. */
  documentLength: 64 * MIB,
  documentNodes: 5_000_000,
};

export function showSize(bytes: number): string {
  return `${bytes / MIB} MiB`;
}
