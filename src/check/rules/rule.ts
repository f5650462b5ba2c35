import type { Hop } from '../report/report';

/** A rule, applied to the values that broke it. */
export interface Problem {
  readonly rule: RuleInfo;
  readonly message: string;
  readonly fix: string;
}

export interface RuleInfo {
  readonly id: string;
  readonly hop: Hop | null;
  readonly summary: string;
}

export type Rule<Values> = RuleInfo & ((values: Values) => Problem);

export function rule<Values>(
  id: string,
  hop: Hop | null,
  summary: string,
  say: (values: Values) => [message: string, fix: string],
): Rule<Values> {
  const info = { id, hop, summary };
  return Object.assign((values: Values) => {
    const [message, fix] = say(values);
    return { rule: info, message, fix };
  }, info);
}
