/** What keeps a collector from scraping a job as it is written. The checker reports these, and the constructs throw. */

import { gather } from '../util/collections';
import type { Path } from '../util/path';
import type { LocatedEndpoint, LocatedJob } from './job';

/** What is wrong with a setting, and how to correct it. */
export interface Flaw {
  /** The path of the setting, counting from the part of the object that holds it. */
  readonly path: Path;
  readonly text: string;
  readonly fix: string;
  /** Set if there is one obvious value that corrects the flaw. `field` is in the same map as the flawed setting. */
  readonly change?: { readonly field: string; readonly value: string };
  /** Overrides the consequence that the caller of `objectionsTo` gives. */
  readonly cause?: Consequence;
  /** The first minor version of the operator that drops the job for this flaw. `cause` applies to older versions. */
  readonly checkedSince?: number;
}

/** What happens to a job that has a flaw. */
export type Consequence =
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
  /** The input does not show what happens. The fix says how to find out. */
  | 'unknown';

/** A flaw that the checker and the constructs each put into their own words. */
export type UnwordedFlaw =
  | { cause: 'needs-collector'; path: Path; text: string }
  | { cause: 'file-denied'; path: Path; field: string }
  | { cause: 'no-such-class'; path: Path; name: string; defined: string[] }
  /** `isInherited` says that the interval is the collector's. */
  | { cause: 'long-timeout'; path: Path; field: string; timeout: string; interval: string; isInherited: boolean };

/** A flaw whose consequence is known, and whose path counts from the top of the object. */
export type Objection = ((Flaw & { readonly cause: Consequence }) | UnwordedFlaw) & {
  /** The position of the endpoint. It is absent for an objection to the whole job. */
  readonly endpoint?: number;
};

/** The results of some checks. A check that finds nothing gives undefined. */
type Flaws = Iterable<Flaw | UnwordedFlaw | undefined>;

export function flaw(path: Path, text: string, fix: string, cause?: Consequence): Flaw {
  return cause ? { path, text, fix, cause } : { path, text, fix };
}

/** The objections to a job, an endpoint or a collector's spec. `cause` is the default for the flaws. */
export function objectionsTo(part: { at: Path; position?: number }, cause: Consequence, flaws: Flaws): Objection[] {
  const objections: Objection[] = [];
  for (const one of flaws) {
    if (one) objections.push({ cause, ...one, path: [...part.at, ...one.path], endpoint: part.position });
  }
  return objections;
}

export function objectionsToEndpoints(job: LocatedJob, cause: Consequence, find: (one: LocatedEndpoint) => Flaws) {
  return gather(job.endpoints, (endpoint) => objectionsTo(endpoint, cause, find(endpoint)));
}

/** Marks a flaw that makes the operator stop reconciling, before Prometheus sees any configuration. */
export function stoppingOperator(one: Flaw): Flaw {
  return { ...one, cause: 'reconciliation-fails' };
}

export function stopsCollector({ cause }: Objection): boolean {
  return cause === 'config-refused' || cause === 'reconciliation-fails';
}
