/** Programs of which we know only what a user tells us. */

import type { MetricsFlagNames } from '../dialect';
import { speaking } from '../program';

/** A program that takes no metrics flags. */
export const noFlags = speaking({
  name: 'none',
  modes: ['plain', 'tls', 'token'],
  isDescribedByAnnotation: true,
  describesOnePort: true,
  flags: {},
});

export const CUSTOM_DIALECT = 'custom';

/** A program whose flags the user names. */
export function customProgram(flags: MetricsFlagNames) {
  return speaking({
    name: CUSTOM_DIALECT,
    modes: flags.secure ? ['token', 'tls', 'plain'] : ['plain', 'tls', 'token'],
    isDescribedByAnnotation: true,
    flags,
  });
}
