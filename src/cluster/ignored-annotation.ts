import type { Warning } from '../check/results/outcome';
import { invalidAnnotation } from '../check/warnings/rules';
import type { Entry } from './entry';
import { place } from './place';

/** The warning for an annotation of ours that cannot be read. `text` says why. */
export function ignoredAnnotation(entry: Entry, key: string, text: string): Warning {
  return { problem: invalidAnnotation({ key, text }), at: place(entry, 'metadata', 'annotations', key) };
}
