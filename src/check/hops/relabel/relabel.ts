import { endpointPlace } from '../../../cluster/jobs';
import type { Place } from '../../../cluster/place';
import type { AddressRoute, PodRoute, ProbeRoute } from '../../../cluster/routes';
import { nameSchemeOf } from '../../../collectors/profile';
import { splitHostPort } from '../../../kube/address';
import { isPort } from '../../../kube/names';
import { actionOf, applyRelabeling, isAttached, type RelabelRule, showRule } from '../../../prometheus/relabel';
import { isLonger, parseDuration } from '../../../prometheus/values';
import { isKnown, POD_IP, showPlaceholders } from '../../../util/placeholder';
import { fail, type Outcome, PASS, SETTLE, unknown, worst } from '../../results/outcome';
import {
  attachesNodes,
  metricsPathOf,
  rulePlace,
  rulesIn,
  type ScrapeContext,
  schemeOf,
  timingOf,
} from '../../scrape/scrape-context';
import { type AnyTarget, defaultPort, requestPathsOf, type Target, targetLabels } from '../../scrape/target';
import { nothingLeft } from '../port/port';
import { connected } from './connection';
import { withinLimits } from './limits';
import { keepsNames } from './names';
import { RULES } from './rules';

type TargetLabels = ReadonlyMap<string, string>;

/** The rule that drops a target, or may. */
export interface Loss {
  readonly rule?: RelabelRule;
  readonly text: string;
  readonly at: Place;
  /** Whether the drop depends on a value that only the running cluster has. */
  readonly isDoubt?: boolean;
  readonly isSharded?: boolean;
}

export interface Drop extends Loss {
  readonly route: PodRoute;
}

/** A route that relabeling keeps, or may keep. */
interface Survivor {
  readonly target: Target;
  readonly outcome: Outcome;
  /** Set if relabeling may drop the target after all. */
  readonly doubt?: Drop;
}

/** Do the targets survive relabeling, and at what address, scheme and path? */
export function relabel(scrape: ScrapeContext, routes: readonly PodRoute[]) {
  const running = routes.filter(({ workload }) => !workload.isScaledToZero);
  const results = (running.length ? running : routes).map((route) => relabelRoute(scrape, route));
  const survivors = results.filter((result) => 'target' in result);
  const drops = results.filter((result) => 'route' in result);
  if (!survivors.length) return { outcome: allDropped(scrape, drops[0] as Drop), survivors, drops };
  const certain = survivors.filter(({ doubt }) => !doubt).map(({ target }) => target);
  return { outcome: areStored(scrape, certain), survivors, drops };
}

export function allDropped(scrape: ScrapeContext, { text, at, rule }: Loss): Outcome {
  const hint = rule && actionOf(rule) === 'keep' ? '; its regex must match the whole value' : '';
  const fix = rule ? `correct or remove the rule${hint}` : 'correct or remove the rule that writes this value';
  const problem = RULES['relabel-drops-target'](`${text}, so no target is left`, fix);
  return scrape.endpoint.targetGroups ? fail(problem, at) : nothingLeft(scrape, problem, at);
}

/** Whether the collector stores the series of the targets that are sure to survive relabeling. */
export function areStored(scrape: ScrapeContext, targets: readonly AnyTarget[]): Outcome {
  return worst([withinLimits(scrape, targets), keepsNames(scrape, targets)]);
}

function relabelRoute(scrape: ScrapeContext, route: PodRoute): Survivor | Drop {
  if (!rulesIn(scrape, 'targetRules').length) return unchanged(scrape, route);
  const labels = targetLabels(scrape, route);
  const mayHaveAttached = !scrape.collector?.entry || attachesNodes(scrape);
  const loss = runRules(scrape, labels, route.workload.id, (name) => mayHaveAttached && isAttached(name));
  const drop = loss && { ...loss, route };
  return drop && !drop.isDoubt ? drop : withLabels(scrape, route, labels, drop);
}

/** Relabels in place. `subject` names the target in messages. `last` runs after the job's rules, and drops nothing. */
export function runRules(
  scrape: ScrapeContext,
  labels: Map<string, string>,
  subject: string,
  mayHave: (name: string) => boolean,
  last: readonly RelabelRule[] = [],
): Loss | undefined {
  const all = [...rulesIn(scrape, 'targetRules'), ...last];
  const relabeled = applyRelabeling(labels, all, mayHave, nameSchemeOf(scrape.collector?.settings));
  const { kept, rule: position = 0, input = '', isSharded } = relabeled;
  if (kept) return undefined;
  const rule = all[position] as RelabelRule;
  const loss = { rule, at: rulePlace(scrape, 'targetRules', position), text: `the rule ${showRule(rule)}` };
  if (kept === undefined) return { ...loss, isDoubt: true, isSharded };
  return { ...loss, text: `${loss.text} reads "${showPlaceholders(input)}" and drops ${subject}` };
}

function unchanged(scrape: ScrapeContext, discovered: PodRoute): Survivor {
  const scheme = schemeOf(scrape);
  const port = discovered.port ?? defaultPort(scheme);
  const { path, rawPath } = requestPathsOf(metricsPathOf(scrape));
  return connected(scrape, { discovered, route: discovered, port, scheme, path, rawPath });
}

/** What becomes of a route that relabeling has left with these labels. */
function withLabels(scrape: ScrapeContext, route: PodRoute, labels: TargetLabels, doubt?: Drop): Survivor | Drop {
  const rewritten = rewrite(scrape, labels, doubt);
  if ('text' in rewritten) return { ...rewritten, route };
  const { address, scheme, host, port, path } = urlOf(labels);
  // Newer releases of Go accept only an IPv6 address in brackets, and the input does not show which kind a pod has.
  const isOwnPod = host === POD_IP && !address.startsWith('[') && port !== undefined && isKnown(scheme + path);
  const target: Target = { ...rewritten.target, discovered: route, route: isOwnPod ? route : rewritten.target.route };
  const url = showPlaceholders(`${scheme}://${address}${path}`);
  const open = isOwnPod ? rewritten.outcome : unknown(`relabeling sends the scrape to ${url}`);
  const connection = connected(scrape, target);
  return { target: connection.target, outcome: worst([connection.outcome, open]), doubt };
}

type Rewritten = { target: AnyTarget & { route: AddressRoute | ProbeRoute }; outcome: Outcome };

/** The request that a target's final labels describe. With `takesAnyAddress`, the caller judges the address. */
export function rewrite(
  scrape: ScrapeContext,
  labels: TargetLabels,
  doubt?: Loss,
  takesAnyAddress = false,
): Rewritten | Loss {
  const url = urlOf(labels);
  const timing = changedTiming(scrape, labels);
  const defect = (takesAnyAddress ? undefined : urlDefect(url)) ?? timingDefect(timing);
  if (defect) return { at: endpointPlace(scrape, 'targetRules'), text: `relabeling gives ${defect}` };

  const { scheme, host, port, path, rawPath } = url;
  const probed = labels.get('__param_target');
  const route: AddressRoute | ProbeRoute = probed
    ? { leadsTo: 'probe', host, port, probed }
    : { leadsTo: 'address', host, port };
  const target = {
    route,
    port,
    scheme: showPlaceholders(scheme),
    path: showPlaceholders(path),
    rawPath: rawPath && showPlaceholders(rawPath),
    labels,
  };
  const isTimingKnown = timing.every(({ value }) => isKnown(value));
  const doubts = [
    doubt && unknown(`${doubt.text} ${doubt.rule?.isForeign ? FOREIGN : RUNNING_ONLY}`),
    !isKnown(scheme + path) && unknown(`relabeling gives a scheme or a path that ${RUNNING_ONLY}`),
    !isTimingKnown && unknown(UNKNOWN_TIMING, scrape.collector ? undefined : SETTLE.collector),
  ];
  return { target, outcome: doubts.find(Boolean) || PASS };
}

const FOREIGN = 'has an action or a condition that is not part of Prometheus, and is not evaluated';
const RUNNING_ONLY = 'depends on a value that only the running cluster has';
const UNKNOWN_TIMING =
  'relabeling changes the interval or the timeout, so the timeout may end up longer than the interval';

export function urlOf(labels: TargetLabels) {
  const address = labels.get('__address__') ?? '';
  const scheme = (labels.get('__scheme__') ?? '').toLowerCase();
  const { host, port: portText } = splitHostPort(address) ?? { host: address, port: '' };
  const number = portText ? Number(portText) : defaultPort(scheme);
  const port = isPort(number) && !/\D/.test(portText) ? number : undefined;
  const { path, rawPath } = requestPathsOf(labels.get('__metrics_path__') ?? '/');
  return { address, scheme, host, port, portText, path, rawPath };
}

/** The part of a URL that is sure to be invalid, in the words of a message. */
function urlDefect({ address, scheme, host, port, portText }: ReturnType<typeof urlOf>): string | undefined {
  const hasTwoPorts = host.startsWith(`${POD_IP}:`);
  if (!address || address.includes('/') || hasTwoPorts || (!port && isKnown(portText))) {
    return `the address "${showPlaceholders(address)}"`;
  }
  return isKnown(scheme) && scheme !== 'http' && scheme !== 'https' ? `the scheme "${scheme}"` : undefined;
}

/** The labels for the interval and the timeout, in that order. Empty unless relabeling has changed one of them. */
function changedTiming(scrape: ScrapeContext, labels: TargetLabels) {
  const timing = Object.entries(timingOf(scrape)).map(([name, was]) => ({ name, was, value: labels.get(name) ?? '' }));
  return timing.some(({ was, value }) => value !== was) ? timing : [];
}

/** The interval or timeout that is sure to be invalid, in the words of a message. */
function timingDefect(timing: ReturnType<typeof changedTiming>): string | undefined {
  const bad = timing.find(({ value }) => isKnown(value) && !parseDuration(value));
  if (bad) return `${bad.name} the value "${bad.value}", which is not a duration above 0`;
  const [interval, timeout] = timing.map(({ value }) => value);
  if (!isLonger(timeout, interval)) return undefined;
  return `a timeout of ${timeout}, which is longer than the interval of ${interval}`;
}
