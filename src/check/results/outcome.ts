/** What a hop gives: an outcome, which may have a problem that breaks a rule. */

import type { Place } from '../../cluster/place';
import type { MaybeRemedy, Remedy } from '../../cluster/remedy';
import { STATE_DIALECT } from '../../pods/listener';
import { gather } from '../../util/collections';
import type { Hop } from './report';

/** A problem that decides no hop. */
export interface Warning {
  readonly problem: Problem;
  readonly at: Place;
  /** The positions of the scrapes that it affects. */
  readonly scrapes?: readonly number[];
}

export interface Outcome {
  readonly status: 'pass' | 'fail' | 'unknown';
  /** It is reported as an error with `fail`, and as a warning otherwise. */
  readonly problem?: Problem;
  readonly at?: Place;
  readonly reason?: string;
  readonly settle?: string;
  /** For `unknown`: nothing speaks against the scrape here, and only the program's own behaviour is not shown. */
  readonly isUnconfirmed?: boolean;
  /** What the hop took as given. */
  readonly assumptions?: readonly string[];
  /** The ids of the Services and workloads that a scrape which went astray was meant for. */
  readonly meantFor?: readonly string[];
}

export type Step = readonly [Hop, Outcome];

export const SETTLE = {
  complete: 'add it to the input, or pass --complete if the input is the whole cluster',
  collector: "pass --collector, or add the collector's own object to the input",
  namespace: 'pass --namespace',
  dialect: STATE_DIALECT,
  program: `once you have seen the metrics, annotate the workload with cdk8s-scrape/dialect: '[{"dialect": "none", "port": PORT, "path": "PATH", "mode": "plain"}]' (tls for HTTPS), or put that list under dialects in .cdk8s-scrape.yaml, with "object": "KIND/NAMESPACE/NAME" added`,
  scrape: "look this target up in the running collector's list of targets",
  variables: 'check the manifests after their variables are filled in',
  namespaceObject: 'add the Namespace object to the input',
  rights: 'run this as a user who may list those objects, and with -A if they are in another namespace',
} as const;

/** Every outcome is a copy of this one. With the same fields in all, V8 handles them several times faster. */
export const PASS: Outcome = {
  status: 'pass',
  problem: undefined,
  at: undefined,
  reason: undefined,
  settle: undefined,
  isUnconfirmed: undefined,
  assumptions: undefined,
  meantFor: undefined,
};

export function fail(problem: Problem, at: Place): Outcome {
  return { ...PASS, status: 'fail', problem, at };
}

export function unknown(reason: string, settle?: string): Outcome {
  return { ...PASS, status: 'unknown', reason, settle };
}

/** The outcome that rests on objects of a live cluster which were not read. */
export function unseen(objects: string): Outcome {
  return unknown(`this depends on ${objects}, which could not be read`, SETTLE.rights);
}

/** An `unknown` that leaves a scrape wired. */
export function unconfirmed(reason: string, settle: string = SETTLE.program): Outcome {
  return { ...PASS, status: 'unknown', reason, settle, isUnconfirmed: true };
}

/** Like `unconfirmed`, unless there is a `sign` that speaks against the scrape. */
export function unconfirmedUnless(sign: string | undefined, reason: string): Outcome {
  return sign ? unknown(`${reason}, and ${sign} may bear on that`, SETTLE.dialect) : unconfirmed(reason);
}

/** An `unknown` with a warning. */
export function suspect(problem: Problem, at: Place, settle?: string): Outcome {
  return { ...PASS, status: 'unknown', problem, at, reason: problem.message, settle };
}

/** The same outcome, but a failure is only a warning. */
export function asWarning(outcome: Outcome): Outcome {
  return outcome.status === 'fail' ? softened(outcome) : outcome;
}

/** The same outcome, but with any problem it is `unknown`. */
export function softened(outcome: Outcome): Outcome {
  const { problem, at, assumptions, meantFor } = outcome;
  return problem && at ? { ...suspect(problem, at), assumptions, meantFor } : outcome;
}

/** A pass, with a warning. */
export function flawed(problem: Problem, at: Place): Outcome {
  return { ...PASS, problem, at };
}

/** The outcome for something that the input lacks: a failure in a whole cluster, and `unknown` in a part of one. */
export function lacking(isComplete: boolean, problem: Problem, at: Place): Outcome {
  return isComplete ? fail(problem, at) : unknown(problem.message, SETTLE.complete);
}

/** Like `lacking`, for something so likely to be a fault that a part of a cluster gets a warning. */
export function doubtedInPart(isComplete: boolean, problem: Problem, at: Place): Outcome {
  return isComplete ? fail(problem, at) : suspect(problem, at, SETTLE.complete);
}

/** The same outcome, with further ways to mend its problem. */
export function withRemedies(outcome: Outcome, more: readonly MaybeRemedy[]): Outcome {
  const { problem } = outcome;
  const remedies = more.filter((one) => !!one);
  return problem && remedies.length
    ? { ...outcome, problem: { ...problem, remedies: [...problem.remedies, ...remedies] } }
    : outcome;
}

export function assuming(outcome: Outcome, assumptions: readonly string[]): Outcome {
  return assumptions.length ? { ...outcome, assumptions: [...assumptions, ...(outcome.assumptions ?? [])] } : outcome;
}

/**
 * The first failure, else the first unknown, else a pass. Among equals, one with a warning comes first, and one that is
 * only unconfirmed comes last.
 *
 * It keeps the assumptions and the `meantFor` of all the outcomes.
 */
export function worst(outcomes: readonly Outcome[]): Outcome {
  let result = PASS;
  for (const outcome of outcomes) if (rank(outcome) > rank(result)) result = outcome;
  if (outcomes.every((one) => one === result || (!one.assumptions && !one.meantFor))) return result;
  return {
    ...result,
    assumptions: gather(outcomes, ({ assumptions }) => assumptions),
    meantFor: gather(outcomes, ({ meantFor }) => meantFor),
  };
}

function rank({ status, problem, isUnconfirmed }: Outcome): number {
  if (status === 'fail') return 5;
  if (isUnconfirmed) return 2;
  return (status === 'unknown' ? 3 : 0) + (problem ? 1 : 0);
}

export const hasFailed = (steps: readonly Step[]) => steps.some((step) => step[1].status === 'fail');

export function withOutcomes<T extends { readonly steps: readonly Step[] }>(
  followed: T,
  judge: (one: Outcome) => Outcome,
): T {
  return { ...followed, steps: followed.steps.map(([hop, outcome]): Step => [hop, judge(outcome)]) };
}

/** A rule, applied to the values that broke it. */
export interface Problem {
  readonly rule: RuleInfo;
  readonly message: string;
  /** What a person can do, where no remedy applies or none holds. */
  readonly choices: string;
  /** The preferred remedy comes first: a change to the monitor, then to the Service, then to the pods. */
  readonly remedies: readonly Remedy[];
  /** The id of the object that the input lacks, or lacks a key of, where that is the problem. */
  readonly absent?: string;
  /** What a running collector shows of it, as a clause that follows the message. */
  readonly observation?: string;
}

export interface RuleInfo {
  readonly id: string;
  readonly hop?: Hop;
  readonly summary: string;
}

type Rule = RuleInfo & ((message: string, choices: string, ...remedies: MaybeRemedy[]) => Problem);

/** The rules of a hop, from the summary of each id. The code that finds a problem words it. */
export function rulesOf<Id extends string>(hop: Hop | undefined, summaries: Record<Id, string>): Record<Id, Rule> {
  const rules = Object.entries<string>(summaries).map(([id, summary]) => {
    const rule = { id, hop, summary };
    const raise = (message: string, choices: string, ...remedies: MaybeRemedy[]): Problem => {
      return { rule, message, choices, remedies: remedies.filter((one) => !!one) };
    };
    return [id, Object.assign(raise, rule)];
  });
  return Object.fromEntries(rules);
}

/** The clause that ends a message with its evidence, if there is any. */
export const goingBy = (evidence?: string) => (evidence ? `, going by ${evidence}` : '');
