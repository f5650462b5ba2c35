/** The `accept` hop, with the faults in other objects that stop all the scrapes of a collector. */

import type { Entry } from '../../../cluster/entry';
import type { InputJob } from '../../../cluster/jobs';
import { place } from '../../../cluster/place';
import type { Stores } from '../../../cluster/stores';
import type { Installation } from '../../../collectors/objects/collector-kind';
import { USUAL_OPERATOR } from '../../../kinds/operator/objections';
import { MAX_RULE_NAMESPACE_AND_NAME, objectId } from '../../../kube/names';
import { parseDuration } from '../../../prometheus/values';
import { attempt } from '../../../util/attempt';
import { isRecord, memoized } from '../../../util/collections';
import { both, type Maybe } from '../../../util/maybe';
import { type Path, showPath } from '../../../util/path';
import { parseYaml } from '../../../yaml/parse';
import {
  fail,
  lacking,
  type Outcome,
  PASS,
  softened,
  suspect,
  unknown,
  withRemedies,
  worst,
} from '../../results/outcome';
import { type ClusterIndex, perIndex } from '../../scrape/cluster-index';
import type { KnownCollector } from '../../scrape/collectors';
import { type ScrapeContext, timingOf } from '../../scrape/scrape-context';
import { replacingTokenFile } from '../auth/remedies';
import { podLacks } from '../listen/running';
import { operatorWatches } from '../select/operators';
import { acceptanceOf, judgeJob, outcomeOfObjection, problemOfFlaw, settingsOf } from './acceptance';
import { sendsToken } from './token';

/** Is the job accepted, and does the collector get a configuration with it? */
export function accept(scrape: ScrapeContext): Outcome {
  const { index, endpoint, collector } = scrape;
  const acceptance = acceptanceOf(scrape);
  const taken = acceptance.taken.worstFor(endpoint);
  if (taken.status === 'fail') return withRemedies(taken, [taken.at && replacingTokenFile(scrape, taken.at)]);
  const others = collector?.isOperated || collector?.settings.hasAllocator ? stoppageOf(index)(collector) : PASS;
  return worst([
    taken,
    acceptance.loaded.worstFor(endpoint),
    ...acceptance.scraped.allFor(endpoint),
    others,
    sendsToken(scrape),
    leavesTime(scrape),
  ]);
}

/** Below this many milliseconds, the network and the load decide whether even a small server answers in time. */
const SAFE_TIMEOUT = 100;

function leavesTime(scrape: ScrapeContext): Outcome {
  // A timeout of 0 means the default.
  const timeout = timingOf(scrape).__scrape_timeout__;
  if ((parseDuration(timeout) || SAFE_TIMEOUT) >= SAFE_TIMEOUT) return PASS;
  const reason = `the scrape times out after ${timeout}, which may be too short for the target to answer`;
  return unknown(reason, 'raise the timeout and the interval');
}

/**
 * A fault in any object that stops all the scrapes of a collector. A Prometheus that is already running keeps its last
 * good configuration, so there the older scrapes go on and no change takes effect.
 */
const stoppageOf = perIndex((index) => {
  const find = (collector: KnownCollector) =>
    worst([...ownFaults(index, collector), ...ruleFaults(index, collector), ...jobFaults(index, collector)]);
  return memoized(find, Infinity);
});

/** The few jobs that could stop some collector, so that each collector need not be checked against every job. */
const riskyJobsOf = perIndex(({ cluster, jobs, earlier }): InputJob[] => {
  // In the trial of a fix, an object that was harmless and is not amended is harmless still.
  const before = earlier && new Set(riskyJobsOf(earlier).map(({ source }) => source));
  const candidates = before ? jobs.filter(({ source }) => before.has(source) || cluster.isAmended(source)) : jobs;
  return candidates.filter((job) => job.kind.mayStopCollector?.(job));
});

const riskyIdsOf = perIndex((index) => {
  const jobs = index.collectors.everyone.some(addsCredentials) ? index.jobs : riskyJobsOf(index);
  return new Set(jobs.map(({ source }) => source.id));
});

/** Whether the jobs of the object with this id could stop a collector that selects them. */
export function mayStopCollector(index: ClusterIndex, id: string): boolean {
  return riskyIdsOf(index).has(id);
}

const longRulesOf = perIndex(({ cluster }) =>
  cluster
    .ofKind('PrometheusRule')
    .filter(({ namespace, name }) => (namespace.length || 1) + name.length > MAX_RULE_NAMESPACE_AND_NAME),
);

function ruleFaults(index: ClusterIndex, collector: KnownCollector): Outcome[] {
  const text = `the namespace and name have more than ${MAX_RULE_NAMESPACE_AND_NAME} characters together, which is too many for a ConfigMap key`;
  const problem = problemOfFlaw('reconciliation-fails', text, 'give the PrometheusRule a shorter name');
  return longRulesOf(index).map((entry) =>
    ifTaken(index.collectors.selectsRule(collector, entry), fail(problem, place(entry, 'metadata', 'name'))),
  );
}

function* jobFaults(index: ClusterIndex, collector: KnownCollector): Generator<Outcome> {
  for (const job of addsCredentials(collector) ? index.jobs : riskyJobsOf(index)) {
    const isSelected = index.collectors.selects(collector, job);
    if (isSelected === false) continue;
    const settings = settingsOf(index)(collector);
    const stoppageUnder = (operatorVersion?: string) => {
      const { taken, loaded } = judgeJob(index, job, collector, { ...settings, operatorVersion });
      const isTaken = { pass: true, unknown: undefined, fail: false }[taken.whole.status];
      return ifTaken(both(isSelected, isTaken), loaded.whole);
    };
    const { operatorVersion, hasAllocator } = settings;
    // If we cannot tell what an allocator is configured to read, it may never load this job.
    const isInDoubt = hasAllocator && (collector.installation?.idleReason ?? collector.reads[job.kind.id]?.needs);
    const stoppage = stoppageUnder(operatorVersion);
    // Operators before 0.88 accept some monitors that Prometheus then refuses, so an unknown version gets a warning.
    const possible = operatorVersion || stoppage.problem ? stoppage : softened(stoppageUnder(USUAL_OPERATOR));
    if (!possible.problem || operatorWatches(index, collector, job.source).status === 'fail') continue;
    yield isInDoubt ? softened(possible) : possible;
  }
}

/** A scrape class's credentials may conflict with those of any job, so then every job could stop the collector. */
function addsCredentials({ settings }: KnownCollector): boolean {
  return !!settings.scrapeClasses?.some(({ credentials }) => credentials);
}

function* ownFaults({ stores }: ClusterIndex, { entry, installation }: KnownCollector): Generator<Outcome> {
  if (!entry || !installation) return;
  if (installation.objection) yield outcomeOfObjection(installation.objection, entry);
  yield* missingObjects(stores, entry, installation);
  for (const list of installation.configLists) {
    if (isListOfMaps(stores.holding(list, entry.namespace)?.text(list.key))) continue;
    const text = `key ${list.key} of ${list.store} ${list.name}, which ${showInSpec(list.path)} names, is not a YAML list`;
    const fix = 'write the entries as a top-level YAML list, with no key above them';
    yield fail(problemOfFlaw('reconciliation-fails', text, fix), place(entry, ...list.path));
  }
}

function* missingObjects(stores: Stores, entry: Entry, installation: Installation): Generator<Outcome> {
  const { cluster } = stores;
  const { namespace } = entry;
  const { references, service, volumes } = installation;
  const lacks = (isSure: boolean, path: Path, absent: string, what = absent) => {
    const text = `${showInSpec(path)} names ${what}, which nothing in the input creates`;
    const problem = problemOfFlaw('reconciliation-fails', text, 'create what is missing, or correct the name');
    return lacking(isSure, { ...problem, absent }, place(entry, ...path));
  };
  for (const { path, store: kind, name, key } of references) {
    const store = stores.get(kind, namespace, name);
    if (!store) yield lacks(stores.surelyLacks(kind, namespace, name), path, objectId(kind, namespace, name));
    else if (!store.has(key)) yield lacks(store.has(key) === false, path, store.id, `key "${key}" of ${store.id}`);
  }
  if (service && !cluster.get('Service', namespace, service.name)) {
    const isSure = cluster.surelyLacks('Service', namespace, service.name);
    yield lacks(isSure, service.path, objectId('Service', namespace, service.name));
  }
  // If the input is only a part of a cluster, a volume's missing source is assumed to exist, as it is for any pod.
  for (const { path, store: kind, name } of volumes) {
    if (stores.get(kind, namespace, name) || !stores.surelyLacks(kind, namespace, name)) continue;
    yield podLacks(objectId(kind, namespace, name), place(entry, ...path));
  }
}

function showInSpec(path: Path): string {
  return showPath(path.slice(1));
}

/** A faulty object stops a collector only if the operator accepts it and selects it for that collector. */
function ifTaken(isTaken: Maybe, { status, problem, at }: Outcome): Outcome {
  if (isTaken === false || !problem || !at) return PASS;
  return isTaken && status === 'fail' ? fail(problem, at) : suspect(problem, at);
}

/** Text that is absent, or a single word, may be a placeholder for the real value. */
function isListOfMaps(text = ''): boolean {
  if (!/\s/.test(text.trim())) return true;
  const list = attempt(() => parseYaml(text)[0] ?? []);
  return Array.isArray(list) && list.every(isRecord);
}
