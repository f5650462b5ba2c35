/** Finds the one object that keeps a collector from scraping anything that is applied with it. */

import type { Entry } from '../../../cluster/entry';
import type { InputJob } from '../../../cluster/jobs';
import { place } from '../../../cluster/place';
import type { Stores } from '../../../cluster/stores';
import type { Installation } from '../../../collectors/objects/collector-kind';
import { MAX_RULE_NAMESPACE_AND_NAME, objectId } from '../../../kube/names';
import { cached, isRecord } from '../../../util/collections';
import { both, type Maybe } from '../../../util/maybe';
import { type Path, showPath } from '../../../util/path';
import { parseYaml } from '../../../yaml/parse';
import { fail, lacking, type Outcome, PASS, suspect, worst } from '../../results/outcome';
import type { Collectors } from '../../scrape/audience';
import type { KnownCollector } from '../../scrape/known-collector';
import { podCannotStart } from '../listen/rules';
import type { Operators } from '../select/operators';
import { acceptanceOf } from './acceptance';
import { outcomeOfObjection } from './objections';
import { reconciliationFails } from './rules';

export class Stoppages {
  /** Each collector need only be asked about these few. */
  private readonly doubtfulJobs: readonly InputJob[];
  private doubtfulIds?: ReadonlySet<string>;
  private readonly longRules: readonly Entry[];
  private readonly byCollector = new Map<KnownCollector, Outcome>();

  constructor(
    private readonly stores: Stores,
    private readonly jobs: readonly InputJob[],
    private readonly collectors: Collectors,
    private readonly operators: Operators,
  ) {
    this.doubtfulJobs = jobs.filter((job) => job.kind.mayStopCollector?.(job));
    this.longRules = stores.cluster
      .ofKind('PrometheusRule')
      .filter(({ namespace, name }) => (namespace.length || 1) + name.length > MAX_RULE_NAMESPACE_AND_NAME);
  }

  of(collector: KnownCollector): Outcome {
    return cached(this.byCollector, collector, () =>
      worst([...byOwnObject(this.stores, collector), ...this.byRules(collector), ...this.byJobs(collector)]),
    );
  }

  /** Whether an object's jobs could stop some collector that takes them. */
  mayComeFrom(id: string): boolean {
    this.doubtfulIds ??= new Set(
      (this.collectors.everyone.some(addsCredentials) ? this.jobs : this.doubtfulJobs).map(({ source }) => source.id),
    );
    return this.doubtfulIds.has(id);
  }

  private byRules(collector: KnownCollector): Outcome[] {
    const problem = reconciliationFails({
      text: `the namespace and name have more than ${MAX_RULE_NAMESPACE_AND_NAME} characters together, too many for a key of a ConfigMap`,
      fix: 'give the PrometheusRule a shorter name',
    });
    return this.longRules.map((entry) =>
      ifReached(this.collectors.selectsRule(collector, entry), fail(problem, place(entry, 'metadata', 'name'))),
    );
  }

  private *byJobs(collector: KnownCollector): Generator<Outcome> {
    for (const job of addsCredentials(collector) ? this.jobs : this.doubtfulJobs) {
      const isSelected = this.collectors.selects(collector, job);
      if (isSelected === false) continue;
      const { taken, loaded } = acceptanceOf(this.stores, job, collector);
      if (loaded.whole.status === 'pass') continue;
      const isTaken = { pass: true, unknown: undefined, fail: false }[taken.whole.status];
      const isWatched = this.operators.seesJobsIn(collector, job.source.namespace).status !== 'fail';
      yield ifReached(isWatched && both(isSelected, isTaken), loaded.whole);
    }
  }
}

function addsCredentials({ settings }: KnownCollector): boolean {
  return !!settings.scrapeClasses?.some(({ credentials }) => credentials);
}

function* byOwnObject(stores: Stores, { entry, installation }: KnownCollector): Generator<Outcome> {
  if (!entry || !installation) return;
  if (installation.objection) yield outcomeOfObjection(installation.objection, entry);
  yield* byAbsentObjects(stores, entry, installation);
  for (const list of installation.configLists) {
    if (isListOfMaps(stores.holding(list, entry.namespace)?.text(list.key))) continue;
    const text = `key ${list.key} of ${list.store} ${list.name}, which ${showInSpec(list.path)} names, is not a YAML list`;
    const fix = 'put the entries there as a list, with no key above them';
    yield fail(reconciliationFails({ text, fix }), place(entry, ...list.path));
  }
}

function* byAbsentObjects(stores: Stores, entry: Entry, installation: Installation): Generator<Outcome> {
  const { cluster } = stores;
  const { namespace } = entry;
  const { references, service, volumes } = installation;
  const lacks = (isSure: boolean, path: Path, what: string) => {
    const text = `${showInSpec(path)} names ${what}, which nothing in the input creates`;
    const problem = reconciliationFails({ text, fix: 'create it, or correct the name' });
    return lacking(isSure, problem, place(entry, ...path));
  };
  for (const { path, store: kind, name, key } of references) {
    const store = stores.get(kind, namespace, name);
    if (!store) yield lacks(stores.surelyLacks(kind, namespace, name), path, objectId(kind, namespace, name));
    else if (!store.has(key)) yield lacks(store.has(key) === false, path, `key "${key}" of ${store.id}`);
  }
  if (service && !cluster.get('Service', namespace, service.name)) {
    const isSure = cluster.surelyLacks('Service', namespace, service.name);
    yield lacks(isSure, service.path, objectId('Service', namespace, service.name));
  }
  // As for any pod, a volume that a part of a cluster lacks is taken to exist.
  for (const { path, store: kind, name } of volumes) {
    if (stores.get(kind, namespace, name) || !stores.surelyLacks(kind, namespace, name)) continue;
    yield fail(podCannotStart({ needs: objectId(kind, namespace, name) }), place(entry, ...path));
  }
}

function showInSpec(path: Path): string {
  return showPath(path.slice(1));
}

/** A faulty object does harm only if it reaches the collector. */
function ifReached(isReached: Maybe, { problem, at }: Outcome): Outcome {
  if (isReached === false || !problem || !at) return PASS;
  return isReached ? fail(problem, at) : suspect(problem, at);
}

/** Text that is absent, or a single word, may be a stand-in for the real value. */
function isListOfMaps(text = ''): boolean {
  if (!/\s/.test(text.trim())) return true;
  try {
    const list = parseYaml(text)[0] ?? [];
    return Array.isArray(list) && list.every(isRecord);
  } catch {
    return false;
  }
}
