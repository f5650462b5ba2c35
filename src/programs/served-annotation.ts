/** The annotation in which a monitor states what its targets serve. */

import { required } from '../util/constraints';
import type { Shaped } from '../util/shape';
import { MODE, parseStatements } from './statement-list';

const statement = {
  /** `Kind/name`, in the namespace of the targets. */
  workload: required('string'),
  /** Absent where the pods have several, and none declares the port. */
  container: 'string',
  port: required('integer'),
  path: required('string'),
  mode: required(MODE),
  /** The Secret that holds the certificate, where TLS is verified. */
  certificate: 'string',
  /** Set where the constructs chose the port or the scheme, with no word from the user. */
  guessed: 'boolean',
} as const;

/** What the annotation says of one endpoint. */
export type ServedStatement = Shaped<typeof statement>;

/** Undefined if it is malformed. */
export function parseServed(annotation: string): ServedStatement[] | undefined {
  return parseStatements(annotation, statement);
}
