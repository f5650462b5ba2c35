/** What a user says from outside the input, about objects that they cannot annotate. */
import type { StatedProgram } from '../programs/statements';
import { append } from '../util/collections';

/** Where a directive is written. */
export interface Written {
  readonly file: string;
  readonly line?: number;
}

export interface Suppression extends Written {
  readonly rule: string;
  /** Absent for a finding about the input as a whole. */
  readonly object?: string;
}

export interface GivenDialect extends Written {
  readonly object: string;
  readonly stated: StatedProgram;
}

/** The directives of one check. It remembers which of them found something to apply to. */
export class Directives {
  private readonly byFinding = new Map<string, Suppression[]>();
  private readonly byWorkload = new Map<string, GivenDialect[]>();
  private readonly used = new Set<Written>();

  constructor(
    private readonly suppressions: readonly Suppression[] = [],
    private readonly dialects: readonly GivenDialect[] = [],
  ) {
    for (const one of suppressions) append(this.byFinding, findingKey(one.rule, one.object), one);
    for (const one of dialects) append(this.byWorkload, one.object, one);
  }

  suppresses(rule: string, object: string | undefined): boolean {
    const matches = this.byFinding.get(findingKey(rule, object)) ?? [];
    for (const one of matches) this.used.add(one);
    return matches.length > 0;
  }

  /** The dialects of a workload, less those for a container that it lacks. Undefined if none is given. */
  dialectsOf(workload: string, containers: readonly { readonly name?: string }[]): StatedProgram[] | undefined {
    const matches = this.byWorkload.get(workload)?.filter(({ stated: { statement } }) => {
      return !statement.container || containers.some(({ name }) => name === statement.container);
    });
    for (const one of matches ?? []) this.used.add(one);
    return matches?.map(({ stated }) => stated);
  }

  unusedSuppressions(): Suppression[] {
    return this.suppressions.filter((one) => !this.used.has(one));
  }

  unusedDialects(): GivenDialect[] {
    return this.dialects.filter((one) => !this.used.has(one));
  }
}

function findingKey(rule: string, object = ''): string {
  return `${rule} ${object}`;
}
