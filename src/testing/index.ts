import type { ToScrapeOptions } from '../constructs/synthesis/assertion';
import { toScrape } from './to-scrape';

export type { ToScrapeOptions } from '../constructs/synthesis/assertion';
export { type MatcherResult, toScrape } from './to-scrape';

declare global {
  // vitest's assertions extend this interface too.
  namespace jest {
    // biome-ignore lint/complexity/noBannedTypes: the parameters must be jest's own
    interface Matchers<R, T = {}> {
      /** Passes if there is at least one scrape, and each is up, or unknown and accepted. */
      toScrape(options?: ToScrapeOptions): R;
    }
  }
}

// jest has a global expect. vitest keeps its own under this symbol, with or without globals.
for (const key of ['expect', Symbol.for('expect-global')]) Reflect.get(globalThis, key)?.extend?.({ toScrape });
