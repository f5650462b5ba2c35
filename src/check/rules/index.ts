/** The one catalogue of rules. Ids are stored in users' suppressions, so none may be renamed or reused. */
import * as collector from './collector-rules';
import * as connection from './connection-rules';
import * as general from './general-rules';
import type { RuleInfo } from './rule';
import * as target from './target-rules';

export const rules = { ...collector, ...target, ...connection, ...general };

export const CATALOGUE: readonly RuleInfo[] = Object.values(rules);

export function isRuleId(id: string): boolean {
  return CATALOGUE.some((rule) => rule.id === id);
}
