/** Lists the checks for warnings, and the rules of the whole checker. */

import { RULES as accept } from '../hops/accept/rules';
import { RULES as auth } from '../hops/auth/rules';
import { RULES as discover } from '../hops/discover/rules';
import { RULES as listed } from '../hops/listed/rules';
import { RULES as listen } from '../hops/listen/rules';
import { RULES as match } from '../hops/match/rules';
import { RULES as network } from '../hops/network/rules';
import { RULES as port } from '../hops/port/rules';
import { RULES as relabel } from '../hops/relabel/rules';
import { RULES as select } from '../hops/select/rules';
import { RULES as tls } from '../hops/tls/rules';
import type { RuleInfo } from '../results/outcome';
import type { ClusterIndex } from '../scrape/cluster-index';
import { cutOffs } from './cut-offs';
import { idleAnnotations } from './directives';
import { droppedSeries } from './dropped-series';
import { duplicateScrapes } from './duplicates';
import { inputFlaws } from './input-flaws';
import { jobMismatches } from './job-matchers';
import { type WarningCheck, RULES as warnings } from './rules';
import { startUpWarnings } from './start-up';
import { exposedToken, tenantTokens } from './tokens';
import { unloadedDashboards } from './unloaded-dashboards';
import { unscrapedWorkloads } from './unscraped';
import { unselectedRules } from './unselected-rules';
import { overwrittenNamespace, wrongData } from './wrong-data';

/** The checks for one input. Their warnings are reported in this order. */
export function startWarningChecks(index: ClusterIndex): WarningCheck[] {
  return [
    { ofScrape: overwrittenNamespace },
    { ofScrape: tenantTokens },
    { ofScrape: exposedToken },
    { ofScrape: wrongData },
    duplicateScrapes(index),
    cutOffs(index),
    { atEnd: () => startUpWarnings(index) },
    unscrapedWorkloads(index),
    { atEnd: () => unselectedRules(index) },
    jobMismatches(index),
    droppedSeries(index),
    { atEnd: () => unloadedDashboards(index) },
    { atEnd: () => idleAnnotations(index, isRuleId) },
    { atEnd: () => inputFlaws(index) },
  ];
}

const TABLES = [accept, select, discover, match, listed, port, relabel, network, listen, tls, auth, warnings];

/** Every rule. Ids are stored in users' suppressions, so none may be renamed or reused. */
export const CATALOGUE: readonly RuleInfo[] = TABLES.flatMap((rules) => Object.values<RuleInfo>(rules));

export function isRuleId(id: string): boolean {
  return CATALOGUE.some((rule) => rule.id === id);
}
