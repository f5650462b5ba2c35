/** The one catalogue of rules. Ids are stored in users' suppressions, so none may be renamed or reused. */

import * as accept from '../hops/accept/rules';
import * as auth from '../hops/auth/rules';
import * as discover from '../hops/discover/rules';
import * as listen from '../hops/listen/rules';
import * as match from '../hops/match/rules';
import * as network from '../hops/network/rules';
import * as port from '../hops/port/rules';
import * as relabel from '../hops/relabel/rules';
import * as select from '../hops/select/rules';
import * as tls from '../hops/tls/rules';
import type { RuleInfo } from '../results/outcome';
import * as warnings from './rules';

export const CATALOGUE: readonly RuleInfo[] = [
  accept,
  select,
  discover,
  match,
  port,
  relabel,
  network,
  listen,
  tls,
  auth,
  warnings,
].flatMap((rules) => Object.values<RuleInfo>(rules));

export function isRuleId(id: string): boolean {
  return CATALOGUE.some((rule) => rule.id === id);
}
