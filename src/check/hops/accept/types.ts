/** Values that YAML has given the wrong type. */

import type { Entry } from '../../../cluster/entry';
import { defectPlace } from '../../../cluster/place';
import type { MaybeRemedy } from '../../../cluster/remedy';
import { showPath, valueAt } from '../../../util/path';
import type { Defect } from '../../../util/shape';

/** Elsewhere the quoted text may not be what was written: `1.10` is read as 1.1, and `on` as true. */
const IS_PLAIN_WHEN_QUOTED = /\.matchLabels\.|\.annotations\.prometheus\.io\/|\]\.port$/;

export function retyping(entry: Entry, defect: Defect): MaybeRemedy {
  const [field, at] = [showPath(defect.path), defectPlace(entry, defect)];
  const value = String(valueAt({ ...(entry.body as object), metadata: entry.metadata }, defect.path));
  if (defect.text.endsWith('must be a string')) {
    const isPlain = IS_PLAIN_WHEN_QUOTED.test(field) && /^(\d+|true|false)$/.test(value);
    return isPlain && { text: `write ${field} in quotes, as "${value}"`, edits: [{ at, value }] };
  }
  const isNumber = /must be (an integer|a port number)/.test(defect.text) && /^(0|[1-9]\d{0,8})$/.test(value);
  return isNumber && { text: `write ${field} with no quotes, as ${value}`, edits: [{ at, value: Number(value) }] };
}
