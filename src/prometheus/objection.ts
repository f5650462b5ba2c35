/** What keeps a collector from scraping a job as it is written. The checker reports these, and the constructs throw. */

import type { Path } from '../util/path';

/** What is wrong with a setting, and how to correct it. */
export interface Flaw {
  /** The path of the setting, counting from the part of the object that holds it. */
  readonly path: Path;
  readonly text: string;
  readonly fix: string;
  /** Set if one value plainly corrects the flaw. `field` is in the same map as the flawed setting. */
  readonly change?: { readonly field: string; readonly value: string };
  /** Set if the flaw has another consequence than the others that the same function finds. */
  readonly cause?: Consequence;
}

/** A flaw of a relabeling rule, which does not know its own path. */
export type RuleFlaw = Pick<Flaw, 'text' | 'fix'>;

/** What comes of a flaw. */
type Consequence =
  /** The API server refuses the object, by a rule beyond its schema. */
  | 'refused'
  /** The operator drops the job. */
  | 'invalid-setting'
  | 'invalid-rule'
  /** Some versions of the operator drop the job. */
  | 'version-dependent'
  /** A collector that reads jobs with code of its own drops the job, or takes a setting to mean something else. */
  | 'rejected'
  | 'misread'
  /** The collector leaves out this one endpoint. */
  | 'skipped'
  /** Every scrape of the collector stops: Prometheus refuses its configuration, or the operator writes none. */
  | 'config-refused'
  | 'reconciliation-fails'
  /** The input does not show what happens. The fix says what would settle it. */
  | 'unknown';

type ObjectionDetails =
  | ({ readonly cause: Consequence } & Pick<Flaw, 'text' | 'fix' | 'change'>)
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

/** A flaw with its consequence and its place in the object. */
export type Objection = ObjectionDetails & {
  /** The path of the setting, counting from the top of the object. */
  readonly path: Path;
  /** The position of the endpoint. It is absent for an objection to the whole job. */
  readonly endpoint?: number;
};

/** A job, an endpoint or a collector's spec. */
type ObjectPart = { readonly at: Path; readonly position?: number };

export function flaw(path: Path, text: string, fix: string): Flaw {
  return { path, text, fix };
}

export function objection({ at, position }: ObjectPart, path: Path, details: ObjectionDetails): Objection {
  return { ...details, path: [...at, ...path], endpoint: position };
}

export function objectionTo(part: ObjectPart, cause: Consequence, { path, ...details }: Flaw): Objection {
  return objection(part, path, { ...details, cause });
}

export function objectionsTo(part: ObjectPart, cause: Consequence, flaws: Iterable<Flaw>): Objection[] {
  return [...flaws].map((one) => objectionTo(part, cause, one));
}

/** Marks a flaw that makes the operator give up, before Prometheus sees any configuration. */
export function stoppingOperator(one: Flaw): Flaw {
  return { ...one, cause: 'reconciliation-fails' };
}

/** The objection to a flaw that stops every scrape of a Prometheus. */
export function stoppageOf(part: ObjectPart, one: Flaw): Objection {
  return objectionTo(part, one.cause ?? 'config-refused', one);
}

export function stopsCollector({ cause }: Objection): boolean {
  return cause === 'config-refused' || cause === 'reconciliation-fails';
}
