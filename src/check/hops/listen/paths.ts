/** Weighs the evidence about the path at which a server has its metrics. */

import { endpointPlace } from '../../../cluster/jobs';
import { type MaybeRemedy, theOnly } from '../../../cluster/remedy';
import { NAMES_METRICS } from '../../../kube/well-known';
import { isTopLevel } from '../../../pods/guesses';
import { type Fact, guessed, type Listener } from '../../../pods/listener';
import type { Process } from '../../../pods/process';
import { namesMetricsPath } from '../../../programs/setting-names';
import { append } from '../../../util/collections';
import {
  asWarning,
  fail,
  goingBy,
  type Outcome,
  PASS,
  SETTLE,
  suspect,
  unconfirmed,
  unknown,
  worst,
} from '../../results/outcome';
import { setOnEndpoint } from '../../scrape/endpoint';
import { metricsPathOf, type ScrapeContext } from '../../scrape/scrape-context';
import type { Evidence } from './evidence';
import { hasMetrics } from './metrics-signs';
import { takesProbe } from './probing';
import { RULES } from './rules';
import { unsure } from './running';

/** Whether the server has metrics, and has them at `path`, which is the target's path or what a proxy makes of it. */
export function servesMetrics(evidence: Evidence, listener: Listener, path: string): Outcome {
  if (listener.probePaths?.includes(path))
    return worst([hasMetrics(evidence, listener), takesProbe(evidence, listener, path)]);
  if (evidence.scrape.job.discovery.via === 'probes') return probesAt(evidence, listener, path);
  return worst([hasMetrics(evidence, listener), servesPath(evidence, listener, path)]);
}

function servesPath(evidence: Evidence, listener: Listener, path: string): Outcome {
  const { paths, movedFrom, dialect, process } = listener;
  // Go's router gives a pattern that ends in a slash all the paths below it.
  const covers = (one: string) => one === path || (!paths?.isKnown && one.endsWith('/') && path.startsWith(one));
  if (paths?.value.some(covers)) return PASS;
  const wrong = ({ value, shownBy }: Fact<readonly string[]>) =>
    onWrongPath(evidence, path, value, asksForOther(path, process, value) + goingBy(shownBy));
  if (paths && movedFrom?.includes(path)) return wrong(paths);
  const hasFixedPaths = paths?.isKnown && dialect?.paths;
  if (!hasFixedPaths && isVouchedFor(evidence, listener, path)) return PASS;
  if (paths?.isKnown) return wrong(paths);

  const other = guessedPaths(evidence, listener);
  // A path with parameters is often a second path, by which an exporter probes other targets.
  if (other && !evidence.scrape.endpoint.params && !evidence.target.labels?.has('__param_target'))
    return asWarning(wrong(other));
  if (!other && path === '/metrics') return PASS;
  const reason = `the input does not show whether container ${process.name} serves metrics at ${path}`;
  return other ? unsure(reason) : unconfirmed(reason);
}

/**
 * A Probe must ask for the prober's probing path, since any other has at most the prober's own metrics. The verdict
 * predicts `up`, and says nothing about the probed site or `probe_success`.
 */
function probesAt(evidence: Evidence, { process, paths, probePaths, program }: Listener, path: string): Outcome {
  const container = `container ${process.name}`;
  if (!probePaths) {
    const reason = `the input does not show whether ${container} probes targets at ${path}`;
    return program && paths
      ? unknown(`${reason}, and the container runs ${program.name}`)
      : unconfirmed(reason, SETTLE.scrape);
  }
  const hasOwnMetrics = paths?.value.includes(path);
  const message = hasOwnMetrics
    ? `${path} serves the metrics of ${container} itself, so nothing is probed`
    : `the scrape asks for ${path}, but ${container} probes at ${probePaths.join(', ')}`;
  const outcome = onWrongPath(evidence, path, probePaths, message);
  return hasOwnMetrics ? asWarning(outcome) : outcome;
}

/** Whether a clue or a setting names the path. Only a statement can add to the paths of a known dialect. */
function isVouchedFor(evidence: Evidence, { process, paths }: Listener, path: string): boolean {
  const clues = evidence.clues.filter((clue) => clue.path === evidence.target.path);
  if (paths?.isKnown) return clues.some(({ kind }) => kind === 'statement');
  // Statements and annotations say `/metrics` by habit, which does not outweigh what a known program does.
  const isHabit = paths && path === '/metrics';
  if (clues.some(({ kind }) => kind === 'probe' || !isHabit)) return true;
  const isDistinctive = /metric|prom/.test(path) && path !== '/metrics';
  const settings = evidence.settingsOf(process);
  return settings.some(({ label, value }) => value === path && (isDistinctive || namesMetricsPath(label)));
}

/** The paths at which the metrics seem to be. A path that the monitor scrapes too is left out. */
function guessedPaths(evidence: Evidence, { process, paths, program }: Listener): Fact<readonly string[]> | undefined {
  if (paths) return guessed(paths.value, paths.shownBy ?? `the default of ${program?.name}`);
  const settings = evidence
    .settingsOf(process)
    .filter((one) => isTopLevel(one) && namesMetricsPath(one.label) && /^\/[\w./-]*$/.test(one.value));
  const named = [...settings.map(({ name, value }) => ({ name, path: value })), ...evidence.clues].find(
    ({ path }) => path && !evidence.scrape.job.endpoints.some((one) => (one.path ?? '/metrics') === path),
  );
  return named?.path ? guessed([named.path], named.name) : undefined;
}

/** Prometheus escapes a `?` in the path, so the query becomes a part of the path. */
export function strayQuery({ scrape, target: { path } }: Evidence, listener?: Listener): Outcome {
  if (!path.includes('?') || listener?.paths?.isKnown) return PASS;
  const message = `Prometheus escapes the ? in the path, so it asks for ${path.replaceAll('?', '%3F')}, with no query`;
  const choices = `set path: ${path.split('?')[0]}, and move the query to params`;
  return suspect(RULES['query-in-path'](message, choices), endpointPlace(scrape, 'path'));
}

/** A path with `//` or dots works only if the server redirects it to the plain path, and the scrape follows. */
export function redirected(evidence: Evidence, { process, dialect }: Listener): Outcome {
  const { path, rawPath } = evidence.target;
  const redirects = dialect?.redirects;
  if (!rawPath || (redirects && evidence.scrape.endpoint.followRedirects !== false)) return PASS;
  if (redirects === undefined) {
    return unknown(`container ${process.name} may not redirect ${rawPath} to ${path}`, `set path: ${path}`);
  }
  const message = redirects
    ? `container ${process.name} redirects ${rawPath} to ${path}, and followRedirects is false`
    : asksForOther(rawPath, process, [path]);
  return onWrongPath(evidence, rawPath, [path], message);
}

/** Fails the scrape, because its path is not among those that a proxy forwards. */
export function notForwarded(evidence: Evidence, proxy: Process, forwarded: readonly string[]): Outcome {
  const { path } = evidence.target;
  const isPattern = (one: string) => /[*?[]/.test(one);
  // The paths that a proxy forwards may be patterns, or be those of health probes.
  const served = forwarded.filter((one) => NAMES_METRICS.test(one) && !isPattern(one));
  const more = forwarded.some(isPattern) ? 'in which * does not match a slash' : 'or scrape a path that the flag lists';
  const choices = `add ${path} to --allow-paths, ${more}`;
  return onWrongPath(evidence, path, served, asksForOther(path, proxy, forwarded), choices);
}

function asksForOther(asked: string, server: Process, served: readonly string[]): string {
  return `the scrape asks for ${asked}, but container ${server.name} serves ${served.join(', ')}`;
}

/** Fails the scrape. Unless `choices` are given, the advice is to ask for one of the `served` paths. */
function onWrongPath(
  { scrape, target }: Evidence,
  asked: string,
  served: readonly string[],
  message: string,
  choices?: string,
): Outcome {
  const isRelabeled = !!target.labels && target.labels.get('__metrics_path__') !== metricsPathOf(scrape);
  const meant = served.length > 1 ? 'one of those paths' : served[0];
  const askForMeant = isRelabeled
    ? `have relabeling set __metrics_path__ to ${meant}`
    : `set path to ${meant}${asked.includes('?') ? ', and move the query to params' : ''}`;
  // A proxy may have put a path of its own in front of the one that the endpoint asks for.
  const isAsAsked = !isRelabeled && [target.path, target.rawPath].includes(asked);
  const remedy = isAsAsked && askingForPath(scrape, asked, served);
  return fail(RULES['wrong-path'](message, choices ?? askForMeant, remedy), endpointPlace(scrape, 'path'));
}

/** Makes the endpoint ask for the one of the `served` paths that was meant. A query moves to the parameters. */
function askingForPath(scrape: ScrapeContext, asked: string, served: readonly string[]): MaybeRemedy {
  const [, written = '', query] = /^([^?]*)(?:\?(.*))?$/s.exec(asked) ?? [];
  const bare = (path: string) => path.toLowerCase().replace(/\/$/, '');
  const path =
    served.find((one) => bare(one) === bare(written)) ?? theOnly(served) ?? served.find((one) => one === '/metrics');
  const params = new Map<string, string[]>();
  for (const [name, value] of new URLSearchParams(query)) append(params, name, value);
  const remedy = path && setOnEndpoint(scrape, { path, params: query ? Object.fromEntries(params) : undefined });
  return !!remedy && { ...remedy, isRedirection: true };
}
