import { endpointPlace } from '../../../cluster/jobs';
import type { Place } from '../../../cluster/place';
import type { AddressRoute, PodRoute, Route } from '../../../cluster/routes';
import { applyRelabeling, isAttached, type RelabelRule, showRule } from '../../../prometheus/relabel';
import { isKnown, POD_IP, SOME_NAME, showPlaceholders } from '../../../util/placeholder';
import { type Outcome, PASS, SETTLE, unknown, worst } from '../../results/outcome';
import {
  attachesNodes,
  metricsPathOf,
  rulePlace,
  rulesIn,
  type ScrapeContext,
  schemeOf,
  timingOf,
} from '../../scrape/scrape-context';
import {
  defaultPort,
  hasOtherTiming,
  isTimingKnown,
  requestPathsOf,
  type Target,
  timingDefect,
  urlDefect,
  urlOf,
} from '../../scrape/target';
import { targetLabels } from '../../scrape/target-labels';
import { nothingLeft } from '../port/port';
import { withinLimits } from './limits';
import { relabelDropsTarget } from './rules';
import { keepsNames } from './series';

/** The rule that drops a route, or may. */
export interface Drop {
  readonly route: PodRoute;
  readonly rule?: RelabelRule;
  readonly text: string;
  readonly at: Place;
  /** Whether the drop depends on a value that only the running cluster has. */
  readonly isDoubt?: boolean;
  readonly isSharded?: boolean;
}

export interface Survivor {
  readonly target: Target;
  readonly outcome: Outcome;
  /** Set if relabeling may drop the target after all. */
  readonly doubt?: Drop;
}

export interface Relabeling {
  readonly outcome: Outcome;
  readonly survivors: readonly Survivor[];
  readonly drops: readonly Drop[];
}

/** Do the targets survive relabeling, and at what address, scheme and path? */
export function relabel(scrape: ScrapeContext, routes: readonly PodRoute[]): Relabeling {
  const running = routes.filter(({ workload }) => !workload.isScaledToZero);
  const results = (running.length ? running : routes).map((route) => relabelRoute(scrape, route));
  const survivors = results.filter((result) => 'target' in result);
  const drops = results.filter((result) => 'route' in result);
  if (!survivors.length) {
    const dropped = drops[0] as Drop;
    return { outcome: nothingLeft(scrape, relabelDropsTarget(dropped), dropped.at), survivors, drops };
  }
  const certain = survivors.filter(({ doubt }) => !doubt).map(({ target }) => target);
  return { outcome: worst([withinLimits(scrape, certain), keepsNames(scrape)]), survivors, drops };
}

function relabelRoute(scrape: ScrapeContext, route: PodRoute): Survivor | Drop {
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

function unchanged(scrape: ScrapeContext, route: PodRoute): Survivor {
  const scheme = schemeOf(scrape);
  const { path, rawPath } = requestPathsOf(metricsPathOf(scrape));
  const proxy = routeToProxy(scrape);
  const target = {
    discovered: route,
    route: proxy ?? route,
    port: route.port ?? defaultPort(scheme),
    scheme,
    path,
    rawPath,
  };
  return { target, outcome: proxy ? VIA_PROXY : PASS };
}

/** What becomes of a route that relabeling has left with these labels. */
function withLabels(
  scrape: ScrapeContext,
  route: PodRoute,
  labels: Map<string, string>,
  doubt?: Drop,
): Survivor | Drop {
  const isRetimed = hasOtherTiming(labels, timingOf(scrape));
  const defect = urlDefect(labels) ?? (isRetimed ? timingDefect(labels) : undefined);
  if (defect) return { route, at: endpointPlace(scrape, 'targetRules'), text: `relabeling gives ${defect}` };

  const { target, elsewhere } = destinationOf(scrape, route, labels);
  const doubts = [
    elsewhere,
    doubt && unknown(`${doubt.text} ${doubt.rule?.isForeign ? FOREIGN : RUNNING_ONLY}`),
    isRetimed && !isTimingKnown(labels) && unknown(UNKNOWN_TIMING, scrape.collector ? undefined : SETTLE.collector),
  ];
  return { target, outcome: doubts.find(Boolean) || PASS, doubt };
}

const FOREIGN = 'has an action or a condition that Prometheus lacks, which is not followed';
const RUNNING_ONLY = 'depends on a value that only the running cluster has';
const UNKNOWN_TIMING = 'relabeling changes the interval or the timeout, and nothing shows that the two then fit';

const VIA_PROXY = unknown('the scrape goes through an HTTP proxy');

function routeToProxy({ endpoint: { proxyUrl, proxyFromEnvironment } }: ScrapeContext): AddressRoute | undefined {
  if (!proxyUrl && !proxyFromEnvironment) return undefined;
  return { leadsTo: 'address', host: proxyUrl && URL.canParse(proxyUrl) ? new URL(proxyUrl).hostname : SOME_NAME };
}

/** The target that the labels give, and why it cannot be followed to its pod, if it cannot. */
function destinationOf(scrape: ScrapeContext, discovered: PodRoute, labels: Map<string, string>) {
  const { address, scheme, host, port } = urlOf(labels);
  const { path, rawPath } = requestPathsOf(labels.get('__metrics_path__') ?? '/');
  const isOwnPod = host === POD_IP && port !== undefined && isKnown(scheme + path);
  const proxy = routeToProxy(scrape);
  const target: Target = {
    discovered,
    route: proxy ?? (isOwnPod ? discovered : routeToHost(host, port, labels.get('__param_target'))),
    port,
    scheme: showPlaceholders(scheme),
    path: showPlaceholders(path),
    rawPath: rawPath && showPlaceholders(rawPath),
    labels,
  };
  if (proxy) return { target, elsewhere: VIA_PROXY };
  const url = showPlaceholders(`${scheme}://${address}${path}`);
  return { target, elsewhere: isOwnPod ? undefined : unknown(`relabeling sends the scrape to ${url}`) };
}

function routeToHost(host: string, port: number | undefined, probed: string | undefined): Route {
  return probed ? { leadsTo: 'probe', host, port, probed } : { leadsTo: 'address', host, port };
}
