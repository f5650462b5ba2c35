import { endpointPlace } from '../../../cluster/jobs';
import { type MaybeRemedy, theOnly } from '../../../cluster/remedy';
import { NAMES_METRICS } from '../../../kube/well-known';
import { isTopLevel } from '../../../pods/guesses';
import type { Listener } from '../../../pods/listener';
import { namesMetricsPath } from '../../../programs/setting-names';
import { append } from '../../../util/collections';
import { fail, type Outcome, PASS, type Problem, SETTLE, suspect, unknown } from '../../results/outcome';
import { setOnEndpoint } from '../../scrape/endpoint';
import { metricsPathOf, type ScrapeContext } from '../../scrape/scrape-context';
import type { Target } from '../../scrape/target';
import type { Clue, Evidence } from './evidence';
import { probeTargetMissing, wrongPath } from './rules';

/** Weighs the evidence about the path. */

/** Something that says where the metrics are. */
interface Naming {
  readonly name?: string;
  readonly paths: readonly string[];
}

/** `path` is the target's, or what a proxy makes of it. */
export function servesPath(evidence: Evidence, listener: Listener, path: string): Outcome {
  const { paths, movedFrom, dialect } = listener;
  const isServed = paths?.value.some((one) => one === path || (!paths.isKnown && isBelow(one, path)));
  if (isServed) return hasProbeTarget(evidence, listener, path);
  const wrong = (verdict: typeof fail, { name, paths }: Naming) => {
    const values = { path, container: listener.process.name, paths, by: name };
    const problem = wrongPathProblem(evidence.scrape, evidence.target, values);
    return verdict(problem, endpointPlace(evidence.scrape, 'path'));
  };
  if (paths && movedFrom?.includes(path)) return wrong(fail, { name: paths.shownBy, paths: paths.value });
  const hasFixedPaths = paths?.isKnown && dialect?.paths;
  if (!hasFixedPaths && hasWordFor(evidence, listener, path)) return PASS;
  if (paths?.isKnown) return wrong(fail, { paths: paths.value });

  const other = otherNaming(evidence, listener);
  // A path with parameters is often a second one, by which an exporter probes other targets.
  if (other && !evidence.scrape.endpoint.params) return wrong(suspect, other);
  if (!other && path === '/metrics') return PASS;
  return unknown(`nothing says that container ${listener.process.name} serves metrics at ${path}`, SETTLE.dialect);
}

function hasProbeTarget({ scrape }: Evidence, { process, probePaths }: Listener, path: string): Outcome {
  const { params, targetRules = [] } = scrape.endpoint;
  const isRelabeled = targetRules.some(({ targetLabel }) => targetLabel === '__param_target');
  if (!probePaths?.includes(path) || params?.target || isRelabeled) return PASS;
  return suspect(probeTargetMissing({ container: process.name, path }), endpointPlace(scrape, 'path'));
}

/** Go's router gives a pattern that ends in a slash all the paths below it. */
function isBelow(pattern: string, path: string): boolean {
  return pattern.endsWith('/') && path.startsWith(pattern);
}

function hasWordFor(evidence: Evidence, { process, paths }: Listener, path: string): boolean {
  const { clues, target } = evidence;
  // Statements and annotations say `/metrics` by habit, which does not outweigh what a known program does.
  const isHabit = paths?.isKnown === false && path === '/metrics';
  const counts = ({ kind }: Clue) =>
    kind === 'probe' ? !paths?.isKnown : !isHabit && (kind === 'statement' || !paths?.isKnown);
  if (clues.some((clue) => clue.path === target.path && counts(clue))) return true;
  if (paths?.isKnown) return false;
  const isTelling = /metric|prom/.test(path) && path !== '/metrics';
  const settings = evidence.settingsOf(process);
  return settings.some(({ label, value }) => value === path && (isTelling || namesMetricsPath(label)));
}

/** What puts the metrics at another path. A path that the monitor scrapes too was not overlooked. */
function otherNaming(evidence: Evidence, listener: Listener): Naming | undefined {
  const { process, paths, program } = listener;
  if (paths) return { name: paths.shownBy ?? `the default of ${program?.name}`, paths: paths.value };
  const settings = evidence
    .settingsOf(process)
    .filter((one) => isTopLevel(one) && namesMetricsPath(one.label) && /^\/[\w./-]*$/.test(one.value));
  const named = [...settings.map(({ name, value }) => ({ name, path: value })), ...evidence.clues].find(
    ({ path }) => path && !evidence.scrape.job.endpoints.some((one) => (one.path ?? '/metrics') === path),
  );
  return named && { name: named.name, paths: [named.path as string] };
}

export function wrongPathProblem(
  scrape: ScrapeContext,
  target: Target,
  values: Parameters<typeof wrongPath>[0],
): Problem {
  const { labels, path, rawPath = path } = target;
  const isRelabeled = !!labels && labels.get('__metrics_path__') !== metricsPathOf(scrape);
  // A proxy may have put a path of its own in front.
  const isAsAsked = !isRelabeled && [path, rawPath].includes(values.path);
  const served = values.isProxy ? values.paths.filter(isMetricsPath) : values.paths;
  return wrongPath({ ...values, isRelabeled }, isAsAsked && askingForPath(scrape, values.path, served));
}

/** Among the paths that a proxy forwards, which may be patterns, or be those of health probes. */
function isMetricsPath(path: string): boolean {
  return NAMES_METRICS.test(path) && !/[*?[]/.test(path);
}

/** Makes the endpoint ask for the one of the `served` paths that it was meant to. A query moves to the parameters. */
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
