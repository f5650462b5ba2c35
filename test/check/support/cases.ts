import { readFileSync } from 'node:fs';
import type { Hop, TargetResult } from '../../../src/check/results/report';
import { parseYaml } from '../../../src/yaml/parse';

export interface Expected {
  readonly monitor: string;
  readonly endpoint: number;
  readonly verdict: 'up' | 'down';
  /** Where the error may be reported. */
  readonly hops?: Hop[];
  readonly targets?: Omit<TargetResult, 'verdict'>[];
}

const read = (name: string) => readFileSync(new URL(`../../cases/${name}`, import.meta.url), 'utf8');

/** Whole clusters, each with what happened to its scrapes. */
export const CASES = Object.entries<Expected[]>(JSON.parse(read('expected.json')).files).map(([file, expected]) => ({
  file,
  expected,
  objects: parseYaml(read(file)),
}));
