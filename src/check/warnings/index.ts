import type { ClusterIndex } from '../scrape/cluster-index';
import { CutOffs } from './cut-offs';
import { Duplicates } from './duplicates';
import { exposedToken } from './exposed-token';
import { inputFlaws } from './input-flaws';
import { JobMatchers } from './job-matchers';
import { startUpWarnings } from './start-up';
import { idleSuppressions } from './suppressions';
import { overwrittenNamespace, tenantTokens } from './tenants';
import { UnscrapedWorkloads } from './unscraped';
import { unselectedRules } from './unselected-rules';
import type { WarningCheck } from './warning-check';
import { wrongData } from './wrong-data';

/** Each starts a check for one input. Their warnings are reported in this order. */
export const WARNING_CHECKS: readonly ((index: ClusterIndex) => WarningCheck)[] = [
  () => ({ ofScrape: overwrittenNamespace }),
  () => ({ ofScrape: tenantTokens }),
  () => ({ ofScrape: exposedToken }),
  () => ({ ofScrape: wrongData }),
  (index) => new Duplicates(index),
  (index) => new CutOffs(index),
  ({ workloads, containers }) => ({ atEnd: () => startUpWarnings(workloads, containers) }),
  (index) => new UnscrapedWorkloads(index),
  (index) => ({ atEnd: () => unselectedRules(index) }),
  (index) => new JobMatchers(index),
  ({ cluster }) => ({ atEnd: () => idleSuppressions(cluster) }),
  (index) => ({ atEnd: () => inputFlaws(index) }),
];
