/** Finds the one object that keeps a collector from scraping anything that is applied with it. */

import { MAX_RULE_NAMESPACE_AND_NAME } from '../../kube/names';
import { cached, isRecord } from '../../util/collections';
import { both, type Maybe } from '../../util/maybe';
import { showPath } from '../../util/path';
import { parseYaml } from '../../util/yaml';
import type { ClusterIndex } from '../cluster-index';
import { type Entry, objectId } from '../model/entry';
import type { Monitor } from '../model/monitors';
import { place } from '../model/place';
import { fail, lacking, type Outcome, PASS, suspect, worst } from '../outcome';
import { rules } from '../rules';
import { type Pairing, pairingOf } from '../scrape-context';
import { acceptanceOf } from './acceptance';
import type { CollectorView } from './audience';
import { ADDITIONAL_CONFIGS, collectorDefectOf, collectorReferencesOf } from './collector-defects';
import { type LoadFailure, loadFailureOf } from './load-failures';

/** The settings under which the most monitors fail to load. */
const STRICTEST = { settings: { version: 'v2.55.0' } };

export class Stoppages {
  private readonly byCollector = new Map<CollectorView, Outcome>();
  /** Each collector need only be asked about these few. */
  private readonly doubtfulMonitors: readonly Monitor[];
  private readonly longRules: readonly Entry[];

  constructor(private readonly world: ClusterIndex) {
    this.doubtfulMonitors = world.monitors.filter(({ spec, entry }) => loadFailureOf(spec, entry.namespace, STRICTEST));
    this.longRules = world.cluster
      .all('PrometheusRule')
      .filter(({ namespace, name }) => (namespace.length || 1) + name.length > MAX_RULE_NAMESPACE_AND_NAME);
  }

  of(collector: CollectorView): Outcome {
    return cached(this.byCollector, collector, () =>
      worst([...this.byOwnObject(collector), ...this.byRules(collector), ...this.byMonitors(collector)]),
    );
  }

  private *byOwnObject({ entry, spec }: CollectorView): Generator<Outcome> {
    if (!entry) return;
    const defect = collectorDefectOf(spec);
    if (defect) yield stoppedBy(entry, defect);
    yield* this.byAbsentObjects(entry, spec);
    for (const field of ADDITIONAL_CONFIGS) {
      const { name = '', key = '' } = spec[field] ?? {};
      if (isListOfMaps(this.world.stores.get('Secret', entry.namespace, name)?.text(key))) continue;
      const text = `key ${key} of Secret ${name}, which ${field} names, is not a YAML list`;
      const fix = 'put the entries there as a list, with no key above them';
      yield stoppedBy(entry, { path: [field], text, fix, stopsOperator: true });
    }
  }

  private *byAbsentObjects(entry: Entry, spec: CollectorView['spec']): Generator<Outcome> {
    const { cluster, stores } = this.world;
    const { namespace } = entry;
    const lacks = (isSure: boolean, path: LoadFailure['path'], what: string) => {
      const text = `${showPath(path)} names ${what}, which nothing in the input creates`;
      const problem = rules.reconciliationFails({ text, fix: 'create it, or correct the name' });
      return lacking(isSure, problem, place(entry, 'spec', ...path));
    };
    for (const { path, kind, ref } of collectorReferencesOf(spec)) {
      const { name = '', key = '' } = ref;
      const store = stores.get(kind, namespace, name);
      if (!store) yield lacks(stores.surelyLacks(kind, namespace, name), path, objectId(kind, namespace, name));
      else if (!store.has(key)) yield lacks(store.has(key) === false, path, `key "${key}" of ${store.id}`);
    }
    const { serviceName } = spec;
    if (serviceName && !cluster.get('Service', namespace, serviceName)) {
      const isSure = cluster.surelyLacks('Service', namespace, serviceName);
      yield lacks(isSure, ['serviceName'], objectId('Service', namespace, serviceName));
    }
    // As for any pod, a volume that a part of a cluster lacks is taken to exist.
    for (const [field, kind] of MOUNTED) {
      for (const [i, name] of (spec[field] ?? []).entries()) {
        if (stores.get(kind, namespace, name) || !stores.surelyLacks(kind, namespace, name)) continue;
        yield fail(rules.podCannotStart({ needs: objectId(kind, namespace, name) }), place(entry, 'spec', field, i));
      }
    }
  }

  private *byRules(collector: CollectorView): Generator<Outcome> {
    for (const entry of this.longRules) {
      const problem = rules.reconciliationFails({
        text: `the namespace and name have more than ${MAX_RULE_NAMESPACE_AND_NAME} characters together, too many for a key of a ConfigMap`,
        fix: 'give the PrometheusRule a shorter name',
      });
      yield ifReached(
        this.world.collectors.selectsRule(collector, entry),
        fail(problem, place(entry, 'metadata', 'name')),
      );
    }
  }

  private *byMonitors(collector: CollectorView): Generator<Outcome> {
    const { world } = this;
    const addsCredentials = collector.spec.scrapeClasses?.some(({ authorization }) => authorization);
    for (const monitor of addsCredentials ? world.monitors : this.doubtfulMonitors) {
      const isSelected = world.collectors.selects(collector, monitor);
      if (isSelected === false) continue;
      const pairing = pairingOf(world, monitor, collector);
      const outcome = loading(pairing);
      if (outcome === PASS) continue;
      const isAccepted = { pass: true, unknown: undefined, fail: false }[acceptanceOf(pairing).status];
      const isWatched = world.operators.watch(collector, monitor.entry.namespace).status !== 'fail';
      yield ifReached(isWatched && both(isSelected, isAccepted), outcome);
    }
  }
}

const MOUNTED = [
  ['secrets', 'Secret'],
  ['configMaps', 'ConfigMap'],
] as const;

/** Whether the configuration that the operator makes of a monitor can be written and loaded. */
export function loading({ monitor: { spec, entry }, collector, scrapeClass }: Pairing): Outcome {
  const failure = loadFailureOf(spec, entry.namespace, { settings: collector?.spec, scrapeClass });
  return failure ? stoppedBy(entry, failure) : PASS;
}

function stoppedBy(entry: Entry, failure: LoadFailure): Outcome {
  const rule = failure.stopsOperator ? rules.reconciliationFails : rules.configRefused;
  return fail(rule(failure), place(entry, 'spec', ...failure.path));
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
