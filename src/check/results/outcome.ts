/** The outcome of a hop, and the rules whose problems an outcome can carry. */

import type { Place } from '../../cluster/place';
import type { MaybeRemedy, Remedy } from '../../cluster/remedy';
import { STATE_DIALECT } from '../../pods/listener';
import { gather } from '../../util/collections';
import type { Hop } from './report';

/** A problem that does not affect the status of any hop. */
export interface Warning {
  readonly problem: Problem;
  readonly at: Place;
  /** The positions of the scrapes that it affects. */
  readonly scrapes?: readonly number[];
}

export interface Outcome {
  readonly status: 'pass' | 'fail' | 'unknown';
  /** The problem is reported as an error with `fail`, and as a warning otherwise. */
  readonly problem?: Problem;
  readonly at?: Place;
  readonly reason?: string;
  /** For `unknown`: how the user can find out. */
  readonly settle?: string;
  /** For `unknown`: nothing suggests a fault here, but the input does not show how the program behaves. */
  readonly isUnconfirmed?: boolean;
  /** What the hop assumed. */
  readonly assumptions?: readonly string[];
  /** The ids of the Services and workloads that the monitor was probably meant to select, but missed. */
  readonly meantFor?: readonly string[];
}

export type Step = readonly [Hop, Outcome];

/** The usual ways to find out what an `unknown` hop would do. Other code compares against these texts. */
export const SETTLE = {
  complete: 'add the missing object to the input, or pass --complete if the input is the whole cluster',
  collector: "pass --collector, or add the collector's own object to the input",
  namespace: 'pass --namespace',
  dialect: STATE_DIALECT,
  program: `check that the pod serves metrics, and then annotate the workload with cdk8s-scrape/dialect: '[{"dialect": "none", "port": PORT, "path": "PATH", "mode": "plain"}]' (mode tls for HTTPS), or put that list under dialects in .cdk8s-scrape.yaml and add "object": "KIND/NAMESPACE/NAME"`,
  scrape: "look this target up in the running collector's list of targets",
  variables: 'check the manifests after their variables are filled in',
  namespaceObject: 'add the Namespace object to the input',
  rights: 'run the check as a user who may list those objects, and add -A if they are in another namespace',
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

/** The outcome of a hop that depends on objects of a live cluster which could not be read. */
export function unseen(objects: string): Outcome {
  return unknown(`this depends on ${objects}, which could not be read`, SETTLE.rights);
}

/** An `unknown` that leaves a scrape wired. */
export function unconfirmed(reason: string, settle: string = SETTLE.program): Outcome {
  return { ...PASS, status: 'unknown', reason, settle, isUnconfirmed: true };
}

/** Like `unconfirmed`, unless `sign` names a setting that may make the scrape fail. */
export function unconfirmedUnless(sign: string | undefined, reason: string): Outcome {
  return sign ? unknown(`${reason}, and ${sign} may affect that`, SETTLE.dialect) : unconfirmed(reason);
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

/** The outcome for something that the input lacks: a failure if the input is complete, and otherwise `unknown`. */
export function lacking(isComplete: boolean, problem: Problem, at: Place): Outcome {
  return isComplete ? fail(problem, at) : unknown(problem.message, SETTLE.complete);
}

/** Like `lacking`, for something so likely to be a fault that partial input gets a warning. */
export function doubtedInPart(isComplete: boolean, problem: Problem, at: Place): Outcome {
  return isComplete ? fail(problem, at) : suspect(problem, at, SETTLE.complete);
}

/** The same outcome, with further ways to fix its problem. */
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
  /** The advice to print if there is no remedy, or if none of the remedies works when tried. */
  readonly choices: string;
  /** The preferred remedy comes first: a change to the monitor, then to the Service, then to the pods. */
  readonly remedies: readonly Remedy[];
  /** The id of the object that the input lacks, or lacks a key of, where that is the problem. */
  readonly absent?: string;
  /** What a running collector reports about the problem, as a clause that follows the message. */
  readonly observation?: string;
}

export interface RuleInfo {
  readonly id: string;
  readonly hop?: Hop;
  readonly summary: string;
}

type Rule = RuleInfo & ((message: string, choices: string, ...remedies: MaybeRemedy[]) => Problem);

/**
 * Makes the rules of a hop from their ids and summaries. A rule is called with the message of each problem.
 *
 * A summary says when the rule is raised. It is shown in SARIF and in the generated reference of rules.
 */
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
export const goingBy = (evidence?: string) => (evidence ? `, according to ${evidence}` : '');
