/**
 * The collectors that a check knows of: those in the input, those that the user names, and those that monitors were
 * written for.
 */

import { type Cluster, showAccount } from '../../cluster/cluster';
import { type Entry, type IgnoredAnnotation, ignoredAnnotation } from '../../cluster/entry';
import type { InputJob } from '../../cluster/jobs';
import { type Place, place } from '../../cluster/place';
import { COLLECTOR_KINDS } from '../../collectors/objects/catalogue';
import type { Installation } from '../../collectors/objects/collector-kind';
import { type CollectorProfile, type ObjectSelection, ruleKindsOf } from '../../collectors/profile';
import { profileOf } from '../../collectors/stacks/catalogue';
import { ANNOTATIONS } from '../../kube/own-keys';
import { selects } from '../../kube/selector';
import { append, cached, gather, memoized, own } from '../../util/collections';
import { both, type Maybe, sameNamespace, some } from '../../util/maybe';
import type { Path } from '../../util/path';

/** A collector that the input holds, or that the user or a monitor names. */
export interface KnownCollector extends CollectorProfile {
  /** The collector's object, and what only that shows. Without them, all that we know comes from a preset. */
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
  /** The installed collectors, and those that the user named. */
  readonly everyone: readonly KnownCollector[];
  /** Those of `everyone` that read any job at all. The rest may be there for something else, such as traces. */
  readonly readers: readonly KnownCollector[];
  /** Whether the user named the collectors, so that none elsewhere is meant. */
  readonly areNamed: boolean;
  readonly ignoredAnnotations: IgnoredAnnotation[] = [];
  /**
   * The collectors that watch each kind in each namespace, so that with a Prometheus for each tenant a job is not
   * tested against them all.
   */
  private readonly watching = new Map<string, KnownCollector[]>();
  /** For each preset that an object's annotation names, the collectors that the preset may stand for. */
  private readonly declared = new Map<Entry, KnownCollector[][]>();
  private readonly annotationReaders = new Map<string, KnownCollector[]>();
  private readonly byProfile = new Map<string, KnownCollector[]>();
  private readonly installedById = new Map<string, KnownCollector[]>();
  private readonly installedByAccount = new Map<string, KnownCollector[]>();

  constructor(
    private readonly cluster: Cluster,
    given: readonly CollectorProfile[],
    jobs: readonly InputJob[],
  ) {
    this.areNamed = given.length > 0;
    this.installed = collectorsIn(cluster);
    for (const collector of this.installed) {
      append(this.installedById, collector.id, collector);
      append(this.installedByAccount, showAccount(collector.account), collector);
    }
    const all = [...this.installed, ...given.flatMap((profile) => this.describedBy(profile))];
    this.everyone = [...new Map(all.map((collector) => [collector.id, collector])).values()];
    this.readers = this.everyone.filter(({ installation }) => !installation?.readsNothing);
    this.readAnnotations([...jobs.map(({ source }) => source), ...cluster.ruleObjects()]);
  }

  /** The collectors that select the job or may, and those that its annotation says should. */
  readersOf(job: InputJob): KnownCollector[] {
    const maySelect = (collector: KnownCollector) => this.selects(collector, job) !== false;
    const watching = cached(this.watching, `${job.kind.id}/${job.source.namespace}`, () =>
      this.candidatesFor(job).filter((collector) => this.watchesNamespace(collector, job) !== false),
    );
    const [selecting, declared] = [watching.filter(maySelect), this.declared.get(job.source)];
    if (selecting.length < 2 && !declared) return selecting;
    const byId = new Map(selecting.map((collector) => [collector.id, collector]));
    for (const possible of declared ?? []) {
      const meant = possible.some(maySelect) ? possible.filter(maySelect) : possible.slice(0, 1);
      for (const collector of meant) byId.set(collector.id, collector);
    }
    return [...byId.values()];
  }

  /** A collector that one object's annotation names also reads the scrape annotations of all other objects. */
  private candidatesFor({ kind }: InputJob): readonly KnownCollector[] {
    if (!kind.countsOnlyIfRead) return this.everyone;
    return cached(this.annotationReaders, kind.id, () =>
      [...this.everyone, ...[...this.byProfile.values()].flat()].filter(({ reads }) => reads[kind.id]),
    );
  }

  /** The collectors that an object's annotation says it was written for. */
  declaredBy(entry: Entry): KnownCollector[] {
    return this.declared.get(entry)?.flat() ?? [];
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

  /** The installed collectors that a preset describes, which know their settings better, or else the preset. */
  private describedBy(profile: CollectorProfile): KnownCollector[] {
    return cached(this.byProfile, JSON.stringify(profile), () => {
      const found = this.installedById.get(profile.id) ?? this.installedByAccount.get(showAccount(profile.account));
      if (!found) return [{ ...profile, lookalike: this.installed.find((one) => resembles(profile, one)) }];
      return found.map((one) => ({
        ...one,
        rulerReads: profile.rulerReads,
        ruleKinds: profile.ruleKinds,
        pods: { ...one.pods, serviceCaFiles: profile.pods.serviceCaFiles },
        // A whole cluster shows the rights that were really granted.
        rights: this.cluster.isComplete ? one.rights : profile.rights,
        secrets: one.secrets && { ...one.secrets, isGranted: !this.cluster.isComplete && profile.secrets?.isGranted },
      }));
    });
  }
}

function parseCollectors(annotation: string): CollectorProfile[] | Error {
  try {
    const listed = JSON.parse(annotation);
    if (Array.isArray(listed)) return listed.map(profileOf);
  } catch (error) {
    if (!(error instanceof SyntaxError)) return error as Error;
  }
  return new Error('it is not a JSON list');
}

/** Whether a collector of the input seems to be the preset's stack, under another release or in another namespace. */
function resembles(preset: CollectorProfile, { kind, name, account, reads, installation }: KnownCollector): boolean {
  if (preset.isCustom || preset.kind !== kind || installation?.readsNothing) return false;
  const selectsRelease = Object.values(reads).some(({ objects }) => objects?.matchLabels?.release);
  const bothByRelease = selectsRelease && !!preset.monitorLabels?.release;
  return bothByRelease || name === preset.name || account.namespace === preset.account.namespace;
}
