import type { MaybeRemedy, Remedy } from '../../cluster/remedy';
import type { Hop } from './report';

/** A rule, applied to the values that broke it. */
export interface Problem {
  readonly rule: RuleInfo;
  readonly message: string;
  /** What a person can do, where no remedy applies or none holds. */
  readonly choices: string;
  /** The preferred one first: that of the monitor, then of the Service, then of the pods. */
  readonly remedies: readonly Remedy[];
}

export interface RuleInfo {
  readonly id: string;
  readonly hop?: Hop;
  readonly summary: string;
}

export type Rule<Values> = RuleInfo & ((values: Values, ...remedies: MaybeRemedy[]) => Problem);

export function rule<Values>(
  id: string,
  hop: Hop | undefined,
  summary: string,
  say: (values: Values) => [message: string, choices: string],
): Rule<Values> {
  const info = { id, hop, summary };
  return Object.assign((values: Values, ...remedies: MaybeRemedy[]) => {
    const [message, choices] = say(values);
    return { rule: info, message, choices, remedies: remedies.filter((one) => !!one) };
  }, info);
}

export const goingBy = (evidence?: string) => (evidence ? `, going by ${evidence}` : '');
