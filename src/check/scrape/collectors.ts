/**
 * The collectors that a check knows of: those in the input, those that the user names for all objects or for a scope,
 * and those that monitors were written for.
 */

import { type Cluster, showAccount } from '../../cluster/cluster';
import { type Entry, type IgnoredAnnotation, ignoredAnnotation, type Origin } from '../../cluster/entry';
import type { InputJob } from '../../cluster/jobs';
import { TEMPLATED_KINDS } from '../../cluster/object-kinds';
import { type Place, place } from '../../cluster/place';
import { COLLECTOR_KIND_NAMES, COLLECTOR_KINDS } from '../../collectors/objects/catalogue';
import type { Installation } from '../../collectors/objects/collector-kind';
import { type CollectorProfile, type ObjectSelection, ruleKindsOf } from '../../collectors/profile';
import { profileOf } from '../../collectors/stacks/catalogue';
import { GROUP as OPERATOR_GROUP, prometheusRuleKind } from '../../kinds/operator/kinds';
import { ANNOTATIONS } from '../../kube/own-keys';
import { selects } from '../../kube/selector';
import { append, cached, gather, lazy, memoized, own, unique } from '../../util/collections';
import { both, type Maybe, sameNamespace, some } from '../../util/maybe';
import type { Path } from '../../util/path';

/** A collector that the input holds, or that the user or a monitor names. */
export interface KnownCollector extends CollectorProfile {
  /** The collector's object, and the facts that only the object gives. Both are absent for a preset. */
  readonly entry?: Entry;
  readonly installation?: Installation;
  /** For a preset that describes no collector of the input: a collector that it seems to be meant for. */
  readonly lookalike?: KnownCollector;
}

function collectorsIn(cluster: Cluster): KnownCollector[] {
  return gather(COLLECTOR_KINDS, ({ kind, read }) =>
    gather(cluster.ofKind(kind), (entry) => {
      const collector = read(entry);
      return collector && [{ ...collector, entry }];
    }),
  );
}

/** A field of the collector's object, if it has one. */
export function collectorPlace(collector: KnownCollector | undefined, path: Path | undefined): Place | undefined {
  return collector?.entry && path && place(collector.entry, ...path);
}

/** The collectors that are known, and which jobs and rules each of them selects. */
export class Collectors {
  /** The collectors that objects of the input describe. */
  readonly installed: readonly KnownCollector[];
  /** The installed collectors, and those that the user named for the whole input. */
  readonly everyone: readonly KnownCollector[];
  /** Those of `everyone` that read any job at all. The rest may be there for something else, such as traces. */
  readonly readers: readonly KnownCollector[];
  /** Whether the user named the collectors, so that no monitor can be meant for some other one. */
  readonly areNamed: boolean;
  readonly ignoredAnnotations: IgnoredAnnotation[] = [];
  /**
   * The collectors that watch each kind in each namespace, so that with a Prometheus for each tenant a job is not
   * tested against them all.
   */
  private readonly watching = new Map<string, KnownCollector[]>();
  /** For each preset that an object's annotation names, the collectors that the preset may describe. */
  private readonly declared = new Map<Entry, KnownCollector[][]>();
  /** The installed collectors, and those of the option `collectors`. */
  private readonly candidates: readonly KnownCollector[];
  /** The collectors that `ScrapeDefaults` sets, if it sets the same ones for every object that matters. */
  private readonly sharedDefaults: Origin['collectors'];
  /** Each namespace with each kind of job in it, as `namespace/kind`. */
  private readonly kindsInUse: () => Set<string>;
  private readonly annotationReaders = new Map<string, KnownCollector[]>();
  private readonly byProfile = new Map<string, KnownCollector[]>();
  private readonly installedById = new Map<string, KnownCollector[]>();
  private readonly installedByAccount = new Map<string, KnownCollector[]>();

  constructor(
    private readonly cluster: Cluster,
    private readonly given: readonly CollectorProfile[],
    jobs: readonly InputJob[],
  ) {
    const sources = [...jobs.map(({ source }) => source), ...cluster.ruleObjects()];
    this.sharedDefaults = given.length ? undefined : sharedDefaultsOf(cluster, sources);
    this.areNamed = given.length > 0 || !!this.sharedDefaults;
    this.kindsInUse = lazy(() => new Set(jobs.map(({ source, kind }) => `${source.namespace}/${kind.id}`)));
    this.installed = [...collectorsIn(cluster), ...(cluster.live?.collectors ?? [])];
    for (const collector of this.installed) {
      append(this.installedById, collector.id, collector);
      append(this.installedByAccount, showAccount(collector.account), collector);
    }
    this.candidates = distinct([...this.installed, ...this.describedByAll(given)]);
    this.everyone = distinct([...this.candidates, ...this.describedByAll(this.sharedDefaults ?? [])]);
    this.readers = this.everyone.filter(({ installation }) => !installation?.readsNothing);
    this.readAnnotations([...sources, ...cluster.all('ConfigMap')]);
  }

  /** The collectors that select the job or may, and those that its annotation says should. */
  readersOf(job: InputJob): KnownCollector[] {
    const maySelect = (collector: KnownCollector) => this.selects(collector, job) !== false;
    const watching = cached(this.watching, `${job.kind.id}/${job.source.namespace}`, () =>
      this.candidatesFor(job).filter((collector) => this.watchesNamespace(collector, job) !== false),
    );
    const [selecting, declared] = [watching.filter(maySelect), this.declared.get(job.source)];
    const defaults = this.defaultsOf(job.source);
    if (defaults.length) {
      const readers = distinct([...selecting, ...defaults.filter(maySelect)]);
      return readers.length || this.sharedDefaults ? readers : this.meantAmong(defaults, job);
    }
    if (selecting.length < 2 && !declared) return selecting;
    const byId = new Map(selecting.map((collector) => [collector.id, collector]));
    for (const possible of declared ?? []) {
      const meant = possible.some(maySelect) ? possible.filter(maySelect) : possible.slice(0, 1);
      for (const collector of meant) byId.set(collector.id, collector);
    }
    return [...byId.values()];
  }

  /** The collectors of an object's scope. The object's own annotation and the option `collectors` override them. */
  private defaultsOf(entry: Entry): KnownCollector[] {
    const profiles = entry.origin.collectors ?? this.sharedDefaults;
    return !profiles || this.given.length || this.declared.has(entry) ? [] : this.describedByAll(profiles);
  }

  /** The collector of a scope that should have selected a job, where none does. */
  private meantAmong(defaults: readonly KnownCollector[], { kind, source }: InputJob): KnownCollector[] {
    if (kind.countsOnlyIfRead) return [];
    const reader = defaults.find(({ reads }) => reads[kind.id]);
    if (reader) return [reader];
    // Charts ship a vendor's kind beside the operator's monitor, and a custom collector may be that vendor's.
    const hasOwn = ({ isCustom, reads }: KnownCollector) =>
      isCustom || Object.keys(reads).some((id) => this.kindsInUse().has(`${source.namespace}/${id}`));
    return kind.group !== OPERATOR_GROUP && defaults.some(hasOwn) ? [] : defaults.slice(0, 1);
  }

  /** A collector that one object's annotation names also reads the scrape annotations of all other objects. */
  private candidatesFor({ kind }: InputJob): readonly KnownCollector[] {
    if (!kind.countsOnlyIfRead) return this.candidates;
    return cached(this.annotationReaders, kind.id, () =>
      [...this.candidates, ...unique([...this.declared.values()].flat(2))].filter(({ reads }) => reads[kind.id]),
    );
  }

  /**
   * The collectors that an object's annotation says it was written for. With no annotation, a PrometheusRule is meant for
   * those of its scope that evaluate rules, and a dashboard for all those of its scope.
   */
  declaredBy(entry: Entry): KnownCollector[] {
    const declared = this.declared.get(entry);
    if (declared) return declared.flat();
    if (entry.kind === 'ConfigMap') return this.defaultsOf(entry);
    if (entry.kind !== prometheusRuleKind.kind) return [];
    return this.defaultsOf(entry).filter((one) => one.readsRules ?? one.rulerReads);
  }

  selects(collector: KnownCollector, { kind, source }: InputJob): Maybe {
    return this.takes(collector, collector.reads[kind.id], source);
  }

  selectsRule(collector: KnownCollector, rule: Entry): Maybe {
    return ruleKindsOf(collector).includes(rule.kind) && this.takes(collector, collector.readsRules, rule);
  }

  /** Whether the collector, or a ruler of its stack, evaluates the rules. */
  evaluates(collector: KnownCollector, rule: Entry): Maybe {
    if (!ruleKindsOf(collector).includes(rule.kind)) return false;
    return some([collector.readsRules, collector.rulerReads], (selection) => this.takes(collector, selection, rule));
  }

  watchesNamespace(collector: KnownCollector, { kind, source }: InputJob): Maybe {
    const selection = collector.reads[kind.id];
    return !!selection && this.looksIn(collector, selection, source.namespace);
  }

  private takes(collector: KnownCollector, selection: ObjectSelection | undefined, entry: Entry): Maybe {
    if (!selection?.objects) return false;
    return both(selects(selection.objects, entry), this.looksIn(collector, selection, entry.namespace));
  }

  private looksIn({ account }: KnownCollector, { namespaces }: ObjectSelection, namespace: string): Maybe {
    return namespaces
      ? selects(namespaces, this.cluster.namespaceLabels(namespace))
      : sameNamespace(account.namespace, namespace);
  }

  private readAnnotations(sources: readonly Entry[]): void {
    const key = ANNOTATIONS.collectors;
    const read = memoized((annotation: string) => {
      const profiles = parseCollectors(annotation);
      return profiles instanceof Error ? profiles : profiles.map((profile) => this.describedBy(profile));
    });
    for (const source of new Set(sources)) {
      const annotation = own(source.annotations, key);
      const result = annotation === undefined ? undefined : read(annotation);
      if (result instanceof Error) {
        this.ignoredAnnotations.push(ignoredAnnotation(source, key, result.message));
      } else if (result) {
        this.declared.set(source, result);
      }
    }
  }

  private readonly describedByAll = memoized((profiles: readonly CollectorProfile[]) =>
    gather(profiles, (profile) => this.describedBy(profile)),
  );

  /** The installed collectors that a preset describes, whose objects give the real settings, or else the preset. */
  private describedBy(profile: CollectorProfile): KnownCollector[] {
    return cached(this.byProfile, JSON.stringify(profile), () => {
      const found = this.installedById.get(profile.id) ?? this.installedByAccount.get(showAccount(profile.account));
      if (!found && isNotInstalled(this.cluster, profile)) return [];
      if (!found) return [{ ...profile, lookalike: this.installed.find((one) => resembles(profile, one)) }];
      return found.map((one) => ({
        ...one,
        rulerReads: profile.rulerReads,
        ruleKinds: profile.ruleKinds,
        grafana: profile.grafana,
        pods: { ...one.pods, serviceCaFiles: profile.pods.serviceCaFiles },
        // A whole cluster shows the rights that were really granted.
        rights: this.cluster.isComplete ? one.rights : profile.rights,
        secrets: one.secrets && { ...one.secrets, isGranted: !this.cluster.isComplete && profile.secrets?.isGranted },
      }));
    });
  }
}

/** A live cluster shows that a preset's collector is not there, if it lacks the collector's object or account. */
function isNotInstalled(cluster: Cluster, { kind, account, isCustom }: CollectorProfile): boolean {
  const lacksObject = !isCustom && COLLECTOR_KIND_NAMES.includes(kind) && cluster.holdsAll([kind], account.namespace);
  return !!cluster.live && (lacksObject || cluster.lacksAccount(account));
}

/** Of two collectors with one id, the later one stays. */
function distinct(collectors: readonly KnownCollector[]): KnownCollector[] {
  return [...new Map(collectors.map((collector) => [collector.id, collector])).values()];
}

/** An object that the trial of a fix has made is in no scope, so it does not count. */
function sharedDefaultsOf(cluster: Cluster, sources: readonly Entry[]): Origin['collectors'] {
  const entries = [...sources, ...cluster.all(...TEMPLATED_KINDS)];
  const first = entries.find((entry) => !cluster.isAmended(entry))?.origin.collectors;
  return first && entries.every((one) => one.origin.collectors === first || cluster.isAmended(one)) ? first : undefined;
}

function parseCollectors(annotation: string): CollectorProfile[] | Error {
  try {
    const listed = JSON.parse(annotation);
    if (Array.isArray(listed)) return listed.map(profileOf);
  } catch (error) {
    if (!(error instanceof SyntaxError)) return error as Error;
  }
  return new Error('the value is not a JSON list');
}

/** Whether a collector of the input seems to be the preset's stack, under another release or in another namespace. */
function resembles(preset: CollectorProfile, { kind, name, account, reads, installation }: KnownCollector): boolean {
  if (preset.isCustom || preset.kind !== kind || installation?.readsNothing) return false;
  const selectsRelease = Object.values(reads).some(({ objects }) => objects?.matchLabels?.release);
  const bothByRelease = selectsRelease && !!preset.monitorLabels?.release;
  return bothByRelease || name === preset.name || account.namespace === preset.account.namespace;
}
