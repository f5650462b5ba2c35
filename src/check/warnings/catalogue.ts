/** Lists the checks for warnings, and the rules of the whole checker. */
import { RULES as accept } from '../hops/accept/rules';
import { RULES as auth } from '../hops/auth/rules';
import { RULES as discover } from '../hops/discover/rules';
import type { Followed } from '../hops/follow';
import * as listen from '../hops/listen/rules';
import { RULES as match } from '../hops/match/rules';
import { RULES as network } from '../hops/network/rules';
import { RULES as port } from '../hops/port/rules';
import { RULES as relabel } from '../hops/relabel/rules';
import { RULES as select } from '../hops/select/rules';
import { RULES as tls } from '../hops/tls/rules';
import type { RuleInfo, Warning } from '../results/outcome';
import type { ClusterIndex } from '../scrape/cluster-index';
import { CutOffs, trafficCutOff } from './cut-offs';
import { idleAnnotations, unusedDialect, unusedSuppression } from './directives';
import { Duplicates, duplicateScrape } from './duplicates';
import { ambiguousField, conflictingObjects, inputFlaws, invalidAnnotation } from './input-flaws';
import { JobMatchers, jobMismatch } from './job-matchers';
import { startUpWarnings, webhookCertificateMissing } from './start-up';
import { exposedToken, tenantToken, tenantTokens, tokenExposed } from './tokens';
import { annotationsNotRead, noMonitors, UnscrapedWorkloads, unscrapedWorkload } from './unscraped';
import { ruleNotSelected, unselectedRules } from './unselected-rules';
import {
  labelNotFound,
  namespaceOverwritten,
  noSeriesKept,
  overwrittenNamespace,
  podsLeftOut,
  wrongData,
} from './wrong-data';

/** Looks through one input for a problem that decides no hop. */
interface WarningCheck {
  /** Sees each scrape, at its position in the report. What it returns affects that scrape. */
  ofScrape?(followed: Followed, position: number): Warning[] | undefined;
  /** Called once all the scrapes have been seen. */
  atEnd?(): Warning[];
}

/** Each check, after the rules that it raises. Their warnings are reported in this order. */
const WARNING_CHECKS: readonly [rules: RuleInfo[], start: (index: ClusterIndex) => WarningCheck][] = [
  [[namespaceOverwritten], () => ({ ofScrape: overwrittenNamespace })],
  [[tenantToken], () => ({ ofScrape: tenantTokens })],
  [[tokenExposed], () => ({ ofScrape: exposedToken })],
  [[noSeriesKept, podsLeftOut, labelNotFound], () => ({ ofScrape: wrongData })],
  [[duplicateScrape], (index) => new Duplicates(index)],
  [[trafficCutOff], (index) => new CutOffs(index)],
  [[webhookCertificateMissing], (index) => ({ atEnd: () => startUpWarnings(index) })],
  [[unscrapedWorkload, annotationsNotRead], (index) => new UnscrapedWorkloads(index)],
  [[ruleNotSelected], (index) => ({ atEnd: () => unselectedRules(index) })],
  [[jobMismatch], (index) => new JobMatchers(index)],
  [[invalidAnnotation], (index) => ({ atEnd: () => idleAnnotations(index, isRuleId) })],
  [[conflictingObjects], (index) => ({ atEnd: () => inputFlaws(index) })],
];

export function startWarningChecks(index: ClusterIndex): WarningCheck[] {
  return WARNING_CHECKS.map(([, start]) => start(index));
}

const HOP_RULES = [accept, select, discover, match, port, relabel, network, listen, tls, auth];

/** Every rule. Ids are stored in users' suppressions, so none may be renamed or reused. */
export const CATALOGUE: readonly RuleInfo[] = [
  ...HOP_RULES.flatMap((rules) => Object.values<RuleInfo>(rules)),
  ...WARNING_CHECKS.flatMap(([rules]) => rules),
  // The engine and the command raise these themselves.
  ...[ambiguousField, noMonitors, unusedSuppression, unusedDialect],
];

export function isRuleId(id: string): boolean {
  return CATALOGUE.some((rule) => rule.id === id);
}
