/** A job that was read from an object, and knows where each of its settings stands there. */

import type { Path } from '../util/path';
import { showPath } from '../util/path';
import type { ClientTls, JobDiscovery, JobEndpoint, ScrapeJob, StoredValue } from './job';

/** A part of an object. */
export interface Located<Field extends string> {
  readonly at: Path;
  /** Where a setting is, or would be, counting from `at`. */
  pathOf(field: Field): Path;
}

export type JobField =
  Exclude<keyof ScrapeJob, 'discovery'> | Exclude<keyof JobDiscovery, 'via' | 'isAtServiceAddress'>;
export type EndpointField = keyof JobEndpoint | `tls.${keyof ClientTls}` | 'proxyHeaders';

/** An object that asks for scrapes. Only its kind looks into the body. */
export interface JobSource {
  /** Empty if it has none. */
  readonly namespace: string;
  readonly name: string;
  readonly body: unknown;
}

export interface LocatedJob extends ScrapeJob, Located<JobField> {
  readonly source: JobSource;
  readonly endpoints: readonly LocatedEndpoint[];
}

export interface LocatedEndpoint extends JobEndpoint, Located<EndpointField> {
  readonly position: number;
  /** Every stored value that must exist beside the job, whether or not a scrape uses it. */
  readonly references: readonly Reference[];
  /** The field of a second kind of credentials, where it gives several. */
  readonly rivalCredentials?: string;
}

export interface Reference extends StoredValue {
  /** From the part of the object that holds it. */
  readonly path: Path;
  readonly isCertificate?: boolean;
  /** The private key that the certificate must pair with. */
  readonly pairedKey?: StoredValue;
  /** Whether it is first read at a scrape, so that its absence harms no other endpoint. */
  readonly isReadAtScrape?: boolean;
}

export function pathTo<Field extends string>(part: Located<Field>, field: NoInfer<Field>): Path {
  return [...part.at, ...part.pathOf(field)];
}

/** What the object's own kind calls a setting. */
export function fieldName<Field extends string>(part: Located<Field>, field: NoInfer<Field>): string {
  return showPath(part.pathOf(field));
}
