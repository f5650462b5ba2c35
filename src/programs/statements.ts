/** The annotations in which a workload states which programs it runs, and a monitor what its targets serve. */

import { attempt } from '../util/attempt';
import { conform, type MapShape, required, type Shaped } from '../util/shape';
import type { Dialect, Mode } from './dialect';
import type { Program } from './program';

export const MODES = ['plain', 'tls', 'token'];
const MODE = new RegExp(`^(${MODES.join('|')})$`);

/** Parses an annotation. The result is undefined unless the text is a JSON list whose items all have the shape. */
export function parseStatements<S extends MapShape>(text: string, shape: S): Shaped<S>[] | undefined {
  const { value, defects } = conform(
    attempt(() => JSON.parse(text)),
    [shape] as const,
  );
  return defects.length || !Array.isArray(value) ? undefined : value;
}

/** An item of the dialect annotation, on a workload. */
export const statementShape = {
  dialect: 'string',
  container: 'string',
  path: 'string',
  /** Set where adoption fell back on the default dialect, because nothing in the workload showed a dialect. */
  guessed: 'boolean',
  // The other keys are for a dialect that `isDescribedByAnnotation`.
  flags: {
    address: 'string',
    host: 'string',
    port: 'string',
    secure: 'string',
    certDir: 'string',
    certFile: 'string',
    keyFile: 'string',
  },
  port: 'integer',
  mode: MODE,
  certDir: 'string',
} as const;

/** What the annotation, or the config file, says of one endpoint. */
export type Statement = Shaped<typeof statementShape> & { readonly isFromConfig?: boolean };

export interface StatedProgram {
  readonly program: Program;
  readonly statement: Statement;
}

type StatedEndpoint = {
  container: string;
  path: string;
  port: number;
  mode: Mode;
  certDir?: string;
  isGuessed?: boolean;
};

/** Leaves out what the dialect implies. The order of the keys must not change, as users' clusters store the JSON. */
export function statementOf(dialect: Dialect, endpoint: StatedEndpoint): Statement {
  const { container, path, port, mode, certDir, isGuessed } = endpoint;
  const named = { dialect: dialect.name, container, ...(isGuessed && { guessed: true }) };
  if (!dialect.isDescribedByAnnotation) return path === '/metrics' ? named : { ...named, path };
  const flags = Object.keys(dialect.flags).length ? dialect.flags : undefined;
  return { ...named, path, flags, port, mode, certDir };
}

/** An item of the annotation on a monitor. */
export const servedShape = {
  /** The workload's `Kind/name`, in the namespace of the targets. */
  workload: required('string'),
  /** This is absent where the pods have several containers, and none of them declares the port. */
  container: 'string',
  port: required('integer'),
  path: required('string'),
  mode: required(MODE),
  /** The Secret that holds the certificate, where TLS is verified. */
  certificate: 'string',
  /** Set where the constructs chose the port or the scheme, because the user gave none. */
  guessed: 'boolean',
} as const;

/** What a monitor's annotation says of one endpoint. */
export type ServedStatement = Shaped<typeof servedShape>;
