import { endpointPlace } from '../../../cluster/jobs';
import type { Place } from '../../../cluster/place';
import type { Route } from '../../../cluster/routes';
import { applyRelabeling, isAttached, type RelabelRule, showRule } from '../../../prometheus/relabel';
import { isKnown, POD_IP, showPlaceholders } from '../../../util/placeholder';
import { type Outcome, PASS, SETTLE, unknown, worst } from '../../results/outcome';
import { attachesNodes, rulePlace, rulesIn } from '../../scrape/inherited';
import {
  defaultPort,
  hasOtherTiming,
  isTimingKnown,
  requestPathsOf,
  timingDefect,
  urlDefect,
  urlOf,
} from '../../scrape/reserved-labels';
import type { ScrapeContext, Target } from '../../scrape/scrape-context';
import { metricsPathOf, schemeOf, targetLabels, timingOf } from '../../scrape/target-labels';
import { nothingLeft } from '../port/port';
import { withinLimits } from './limits';
import { relabelDropsTarget } from './rules';
import { keepsNames } from './series';

/** The rule that drops a route, or may. */
export interface Drop {
  readonly route: Route;
  readonly rule?: RelabelRule;
  readonly text: string;
  readonly at: Place;
  /** Whether it depends on a value that only the running cluster has. */
  readonly isDoubt?: boolean;
  readonly isSharded?: boolean;
}

export interface Survivor {
  readonly target: Target;
  readonly outcome: Outcome;
  /** Set if relabeling may drop it after all. */
  readonly doubt?: Drop;
  /** Whether it is known to lead to its own pod, so that the later hops can follow it. */
  readonly isFollowable: boolean;
}

/** Does the target survive relabeling, and at what address, scheme and path? */
export function relabel(scrape: ScrapeContext): { outcome: Outcome; survivors: Survivor[]; drops: Drop[] } {
  const running = scrape.routes.filter(({ workload }) => !workload.isScaledToZero);
  const results = (running.length ? running : scrape.routes).map((route) => relabelRoute(scrape, route));
  const survivors = results.filter((result) => 'target' in result);
  const drops = results.filter((result) => 'route' in result);
  if (!survivors.length) {
    const dropped = drops[0] as Drop;
    return { outcome: nothingLeft(scrape, relabelDropsTarget(dropped), dropped.at), survivors, drops };
  }
  const certain = survivors.filter(({ doubt }) => !doubt).map(({ target }) => target);
  return { outcome: worst([withinLimits(scrape, certain), keepsNames(scrape)]), survivors, drops };
}

function relabelRoute(scrape: ScrapeContext, route: Route): Survivor | Drop {
  const all = rulesIn(scrape, 'targetRules');
  if (!all.length) return unchanged(scrape, route);

  const labels = targetLabels(scrape, route);
  const mayHaveAttached = !scrape.collector?.entry || attachesNodes(scrape);
  const relabeled = applyRelabeling(labels, all, (name) => mayHaveAttached && isAttached(name));
  const { kept, rule: position = 0, input = '', isSharded } = relabeled;
  const rule = all[position] as RelabelRule;
  const drop = { route, rule, at: rulePlace(scrape, 'targetRules', position), text: showRule(rule) };
  if (kept === false) {
    return { ...drop, text: `${drop.text} reads "${showPlaceholders(input)}" and drops ${route.workload.id}` };
  }
  return withLabels(scrape, route, labels, kept ? undefined : { ...drop, isDoubt: true, isSharded });
}

function unchanged(scrape: ScrapeContext, route: Route): Survivor {
  const scheme = schemeOf(scrape);
  const target = { route, port: route.port ?? defaultPort(scheme), scheme, ...requestPathsOf(metricsPathOf(scrape)) };
  const proxied = viaProxy(scrape);
  return { target, outcome: proxied ?? PASS, isFollowable: !proxied };
}

/** What becomes of a route that relabeling has left with these labels. */
function withLabels(scrape: ScrapeContext, route: Route, labels: Map<string, string>, doubt?: Drop): Survivor | Drop {
  const isRetimed = hasOtherTiming(labels, timingOf(scrape));
  const defect = urlDefect(labels) ?? (isRetimed ? timingDefect(labels) : undefined);
  if (defect) return { route, at: endpointPlace(scrape, 'targetRules'), text: `relabeling gives ${defect}` };

  const { target, elsewhere } = destinationOf(scrape, route, labels);
  const doubts = [
    elsewhere,
    doubt && unknown(`${doubt.text} ${doubt.rule?.isForeign ? FOREIGN : RUNNING_ONLY}`),
    isRetimed && !isTimingKnown(labels) && unknown(UNKNOWN_TIMING, scrape.collector ? undefined : SETTLE.collector),
  ];
  return { target, outcome: doubts.find(Boolean) || PASS, isFollowable: !elsewhere, doubt };
}

const FOREIGN = 'has an action or a condition that Prometheus lacks, which is not followed';
const RUNNING_ONLY = 'depends on a value that only the running cluster has';
const UNKNOWN_TIMING = 'relabeling changes the interval or the timeout, and nothing shows that the two then fit';

function viaProxy({ endpoint }: ScrapeContext): Outcome | undefined {
  return endpoint.proxyUrl || endpoint.proxyFromEnvironment
    ? unknown('the scrape goes through an HTTP proxy')
    : undefined;
}

/** The target that the labels give, and why it cannot be followed to its pod, if it cannot. */
function destinationOf(scrape: ScrapeContext, route: Route, labels: Map<string, string>) {
  const { address, scheme, host, port } = urlOf(labels);
  const { path, rawPath } = requestPathsOf(labels.get('__metrics_path__') ?? '/');
  const target = {
    route,
    port,
    scheme: showPlaceholders(scheme),
    path: showPlaceholders(path),
    rawPath: rawPath && showPlaceholders(rawPath),
    labels,
  };
  const isOwnPod = host === POD_IP && port !== undefined && isKnown(scheme + path);
  const url = showPlaceholders(`${scheme}://${address}${path}`);
  return {
    target,
    elsewhere: viaProxy(scrape) ?? (isOwnPod ? undefined : unknown(`relabeling sends the scrape to ${url}`)),
  };
}
