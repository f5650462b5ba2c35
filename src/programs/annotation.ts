/** The dialect annotation, in which a workload states which programs it runs. */

import type { Shaped } from '../util/shape';
import { programNamed } from './catalogue';
import type { Mode, Program } from './program';
import { MODE, parseStatements } from './statement-list';

export const statementShape = {
  dialect: 'string',
  container: 'string',
  path: 'string',
  /** Set where adoption fell back on the default dialect, and nothing in the workload showed it. */
  guessed: 'boolean',
  // The rest is for a program that `isDescribedByAnnotation`.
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

/** Reads a dialect's name, or a JSON list of statements. Undefined if it is malformed or names no known dialect. */
export function parseAnnotation(annotation: string): StatedProgram[] | undefined {
  const stated: StatedProgram[] = [];
  const statements = statementsIn(annotation.trim());
  for (const statement of statements ?? []) {
    const program = programNamed(statement.dialect ?? '', statement.flags);
    if (!program) return undefined;
    stated.push({ program, statement });
  }
  return statements && stated;
}

function statementsIn(text: string): Statement[] | undefined {
  return text.startsWith('[') ? parseStatements(text, statementShape) : [{ dialect: text }];
}

export interface StatedEndpoint {
  readonly container: string;
  readonly path: string;
  readonly port: number;
  readonly mode: Mode;
  readonly certDir?: string;
  readonly isGuessed?: boolean;
}

/** Leaves out what the program's entry already tells the checker. Users' clusters hold the keys in this order. */
export function statementOf(program: Program, endpoint: StatedEndpoint): Statement {
  const { container, path, port, mode, certDir, isGuessed } = endpoint;
  const named = { dialect: program.name, container, ...(isGuessed && { guessed: true }) };
  if (!program.isDescribedByAnnotation) return path === '/metrics' ? named : { ...named, path };
  const flags = Object.keys(program.flags).length ? program.flags : undefined;
  return { ...named, path, flags, port, mode, certDir };
}
