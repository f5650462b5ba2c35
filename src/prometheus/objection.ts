/** What stands between a job and a collector. The checker reports these, and the constructs throw on them. */

import type { Path } from '../util/path';

/** Something wrong with a setting. The path counts from the part of the object that holds it. */
export interface Flaw {
  readonly path: Path;
  readonly text: string;
  readonly fix: string;
  /** Set where it is plainly mended by giving one setting this value. That setting is beside the flawed one. */
  readonly change?: { readonly field: string; readonly value: string };
}

/** What comes of a flaw. */
export type Consequence =
  /** The API server refuses the object, by a rule beyond its schema. */
  | 'refused'
  /** The operator drops the job. */
  | 'invalid-setting'
  | 'invalid-rule'
  /** Some versions of the operator drop it. */
  | 'version-dependent'
  /** A collector that reads jobs with code of its own drops it, or takes a setting to mean something else. */
  | 'rejected'
  | 'misread'
  /** The collector leaves out this one endpoint. */
  | 'skipped'
  /** Every scrape of the collector stops: Prometheus refuses its configuration, or the operator writes none. */
  | 'config-refused'
  | 'reconciliation-fails'
  /** Nothing shows what happens. The fix says what would. */
  | 'unknown';

export type ObjectionDetails =
  | ({ readonly cause: Consequence } & Omit<Flaw, 'path'>)
  | { readonly cause: 'needs-collector'; readonly text: string }
  | { readonly cause: 'file-denied'; readonly field: string }
  | { readonly cause: 'no-such-class'; readonly name: string; readonly defined: string[] }
  | {
      readonly cause: 'long-timeout';
      readonly field: string;
      readonly timeout: string;
      readonly interval: string;
      /** Whether the interval is the collector's. */
      readonly isInherited: boolean;
    };

export type Objection = ObjectionDetails & {
  /** From the top of the object. */
  readonly path: Path;
  /** The position of the endpoint, unless it is about the whole job. */
  readonly endpoint?: number;
};

/** A job, an endpoint or a collector's spec. */
export interface SettingsHolder {
  readonly at: Path;
  readonly position?: number;
}

export function objection({ at, position }: SettingsHolder, path: Path, details: ObjectionDetails): Objection {
  return { ...details, path: [...at, ...path], endpoint: position };
}

export function objectionTo(holder: SettingsHolder, cause: Consequence, { path, ...flaw }: Flaw): Objection {
  return objection(holder, path, { ...flaw, cause });
}

export function stopsCollector({ cause }: Objection): boolean {
  return cause === 'config-refused' || cause === 'reconciliation-fails';
}
