import type { ToScrapeOptions } from '../constructs/synthesis/assertion';
import { ScrapeCheck } from '../index';

export type { ToScrapeOptions } from '../constructs/synthesis/assertion';

declare global {
  // vitest's assertions extend this interface too.
  namespace jest {
    // biome-ignore lint/complexity/noBannedTypes: the parameters must be jest's own
    interface Matchers<R, T = {}> {
      /** Passes if there is at least one scrape, and every scrape is either up, or unknown with a reason that accepts it. */
      toScrape(options?: ToScrapeOptions): R;
    }
  }
}

// jest has a global expect. vitest keeps its own under this symbol, with or without globals.
for (const key of ['expect', Symbol.for('expect-global')]) Reflect.get(globalThis, key)?.extend?.({ toScrape });

/** What a matcher returns to vitest or jest. */
export interface MatcherResult {
  readonly pass: boolean;
  message(): string;
}

/**
 * Passes if there is at least one scrape, and every scrape is either up, or unknown with a reason that accepts it.
 *
 * Takes an app, a chart or any construct, and looks at the scrapes that involve it. Also takes a list of objects,
 * or YAML text such as `app.synthYaml()` returns.
 */
export function toScrape(received: unknown, options: ToScrapeOptions = {}): MatcherResult {
  return ScrapeCheck._judge('toScrape', received, options);
}
