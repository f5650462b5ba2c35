import { isDeepStrictEqual } from 'node:util';
import type { CollectorProfile } from '../collectors/profile';
import { RULE_KINDS, UNFOLLOWED_KINDS } from '../kinds/catalogue';
import { objectId } from '../kube/names';
import { ANNOTATIONS } from '../kube/own-keys';
import { type Account, Rbac } from '../kube/rbac';
import type { KnownLabels } from '../kube/selector';
import { NAMESPACE_NAME } from '../kube/well-known';
import { append, cached, gather, isRecord, memoized, own } from '../util/collections';
import { valueAt } from '../util/path';
import type { Shaped } from '../util/shape';
import { Directives } from './directives';
import { type Entry, type Input, type InputFlaw, itemsOf, NO_LABELS, type Origin } from './entry';
import {
  admit,
  type BodyOf,
  CLUSTER_SCOPED,
  groupOf,
  type Kind,
  meantKindOf,
  OBJECT_KINDS,
  type ObjectKind,
  type ruleGroups,
} from './object-kinds';
import { isLive, type Release, unrenderedReleases } from './releases';
import { contentsOf, unreadKindOf, type Wrapper } from './unread';

export interface ClusterOptions {
  readonly complete?: boolean;
  readonly namespace?: string;
  readonly directives?: Directives;
  /** The files and folders that the caller found, in any environment, whether or not it could read them. */
  readonly paths?: readonly string[];
  /** The cluster that the inputs are applied to. Each input must then state its namespace, if that is known. */
  readonly amends?: Cluster;
  readonly live?: LiveSource;
}

/** What is known of a running cluster beside its objects. */
export interface LiveSource {
  /** Whether all the objects of a kind were read: those in one namespace, or without one, those in all. */
  sees(kind: string, namespace?: string): boolean;
  /** The collectors that run there, and that no object describes. */
  readonly collectors: readonly CollectorProfile[];
}

/** An object from which some operator may make pods that we know nothing of. */
interface CustomResource {
  readonly id: string;
  readonly namespace: string;
}

/** API groups whose objects make no pods: Kubernetes' own, and those of monitoring, routing, secrets and sources. */
const MAKES_NO_PODS =
  /^[^.]*$|(^|\.)(k8s\.io|monitoring\.coreos\.com|istio\.io|traefik\.io|external-secrets\.io|keda\.sh|source\.toolkit\.fluxcd\.io)$/;

const UNREAD_SHAPE = { spec: 'any', status: 'any' } as const;

const ROLES = ['Role', 'ClusterRole'] as const;
const BINDINGS = ['RoleBinding', 'ClusterRoleBinding'] as const;

/** The objects of the input, by kind and name, as the API server would hold them. */
export class Cluster {
  /** Whether it is declared to be the whole cluster, and no release in it would add objects. */
  readonly isComplete: boolean;
  /** How many Kubernetes objects were read, of any kind. */
  readonly size: number = 0;
  /** Whether some object has no namespace, so that it may turn out to be in any. */
  readonly hasUnplaced: boolean;
  /** The objects other than monitors that the API server refuses, and those given twice with different contents. */
  readonly flaws: InputFlaw[] = [];
  readonly rbac: Rbac;
  readonly directives: Directives;
  readonly live?: LiveSource;
  /** The objects that ask for scrapes in a way that we do not follow, and those that describe releases. */
  readonly unread: readonly Entry[];
  /** The releases whose objects the input lacks. */
  readonly releases: readonly Release[];
  readonly wrappers: Wrapper[] = [];
  private readonly amends?: Cluster;
  private readonly byKind: Map<string, Map<string, Entry>>;
  private readonly namesByKind = new Map<string, Set<string>>();
  private readonly customResources: Map<string, CustomResource[]>;

  constructor(inputs: Iterable<Input>, options: ClusterOptions) {
    const { complete, namespace, directives = new Directives(), amends, live = amends?.live } = options;
    this.amends = amends;
    this.directives = directives;
    this.live = live;
    this.byKind = new Map(amends?.byKind);
    this.customResources = amends?.customResources ?? new Map();
    const hints = new Set<string | undefined>();
    // An object with no namespace waits until all the annotations that hint at one are known. So do those after it, to
    // keep their order.
    const waiting: [ObjectKind, Entry][] = [];
    const unread: Entry[] = [];
    for (const { object, origin } of kubernetesObjectsIn(inputs)) {
      this.size++;
      const { kind, defect } = meantKindOf(object);
      if (!kind) {
        this.noteCustomResource(object, origin, unread);
        continue;
      }
      const entry = entryOf(kind, object, origin, defect);
      hints.add(hintOf(entry));
      if (waiting.length || lacksNamespace(entry)) waiting.push([kind, entry]);
      else this.add(kind, entry);
    }

    const [hint, otherHint] = [...hints].filter((one) => one !== undefined);
    const shared = namespace ?? (otherHint === undefined && !amends ? hint : undefined);
    const placed = waiting.map(([kind, entry]) => [kind, withNamespace(entry, shared)] as const);
    for (const [kind, entry] of placed) this.add(kind, entry);
    this.hasUnplaced = !!amends?.hasUnplaced || placed.some(([, entry]) => lacksNamespace(entry));
    this.rbac = this.readRbac();
    this.unread = unread.map((entry) => (entry.kind.startsWith('Cluster') ? entry : withNamespace(entry, shared)));
    this.releases = this.readReleases(options);
    this.isComplete = amends?.isComplete ?? (!!complete && !this.releases.length);
  }

  /** Whether the objects of these kinds are the same as in the cluster that this one amends. */
  isUnchanged(...kinds: string[]): boolean {
    return kinds.every((kind) => this.byKind.get(kind) === this.amends?.byKind.get(kind));
  }

  /** Whether the entry replaces one of the cluster that this amends. */
  isAmended(entry: Entry): boolean {
    return !!this.amends && this.amends.byKind.get(entry.kind)?.get(entry.id) !== entry;
  }

  all<K extends Kind>(...kinds: K[]): Entry<BodyOf<K>>[] {
    return gather(kinds, (kind) => this.ofKind(kind)) as Entry<BodyOf<K>>[];
  }

  /** The entries of a kind whose body the checker does not read itself. */
  ofKind(id: string): Entry[] {
    return [...(this.byKind.get(id)?.values() ?? [])];
  }

  byId(kind: string, id: string): Entry | undefined {
    return this.byKind.get(kind)?.get(id);
  }

  has(kind: string, namespace: string, name: string): boolean {
    return !!this.byId(kind, objectId(kind, namespace, name));
  }

  /** The objects that hold alerting and recording rules. */
  ruleObjects(): Entry<Shaped<typeof ruleGroups>>[] {
    return gather(RULE_KINDS, ({ kind }) => this.ofKind(kind)) as Entry<Shaped<typeof ruleGroups>>[];
  }

  entries(): Entry[] {
    return gather(OBJECT_KINDS, ({ id }) => this.ofKind(id));
  }

  get<K extends Kind>(kind: K, namespace: string, name: string): Entry<BodyOf<K>> | undefined {
    return this.byId(kind, objectId(kind, namespace, name)) as Entry<BodyOf<K>> | undefined;
  }

  customResourcesNamed(name: string): readonly CustomResource[] {
    return this.customResources.get(name) ?? [];
  }

  /** Whether the input has every object of these kinds that exists: in one namespace, or without one, in all. */
  holdsAll(kinds: readonly string[], namespace?: string): boolean {
    return this.isComplete && kinds.every((kind) => this.live?.sees(kind, namespace || undefined) ?? true);
  }

  /** Whether an object that `get` does not find is sure not to exist. */
  surelyLacks(kind: Kind, namespace: string, name: string): boolean {
    if (!this.holdsAll([kind], namespace)) return false;
    if (namespace) return !this.get(kind, '', name);
    return !cached(this.namesByKind, kind, () => new Set(this.all(kind).map((entry) => entry.name))).has(name);
  }

  /** Whether a ServiceAccount is sure not to exist. Every namespace has `default`. */
  lacksAccount({ namespace, name }: Account): boolean {
    if (name === 'default' || this.has('ServiceAccount', namespace, name)) return false;
    return this.surelyLacks('ServiceAccount', namespace, name);
  }

  readonly namespaceLabels = memoized((namespace: string): KnownLabels => {
    if (!namespace) return { labels: {}, isPartial: true };
    const entry = this.get('Namespace', '', namespace);
    return {
      labels: { ...entry?.labels, [NAMESPACE_NAME]: namespace },
      isPartial: !entry && !this.holdsAll(['Namespace']),
    };
  });

  /** In a dump of a whole cluster, all that a release has deployed is there, whatever its labels. */
  private readReleases({ complete, paths = [] }: ClusterOptions): readonly Release[] {
    if (!this.unread.length) return this.amends?.releases ?? [];
    return unrenderedReleases(this.unread, this.entries(), paths).filter(({ entry }) => !complete || !isLive(entry));
  }

  private readRbac(): Rbac {
    if (this.amends && this.isUnchanged(...ROLES, ...BINDINGS)) return this.amends.rbac;
    return new Rbac(this.all(...ROLES), this.all(...BINDINGS));
  }

  private noteCustomResource(object: Record<string, unknown>, origin: Origin, unread: Entry[]): void {
    const { apiVersion, metadata } = object;
    const { name: ownName, namespace: given } = isRecord(metadata) ? metadata : {};
    if (typeof apiVersion !== 'string') return;
    const unreadKind = unreadKindOf(object);
    const [group, kind] = [groupOf(apiVersion), unreadKind ?? String(object.kind)];
    const entry = () => entryOf({ id: kind, group, kind, shape: UNREAD_SHAPE }, object, origin);
    const contents = !unreadKind && contentsOf(object);
    if (unreadKind) unread.push(entry());
    if (contents) this.wrappers.push({ entry: entry(), contents });
    // An ExternalSecret is noted under the name of the Secret that it makes.
    const makesSecret = kind === 'ExternalSecret';
    const name = (makesSecret && valueAt(object, ['spec', 'target', 'name'])) || ownName;
    const makesNothing = (MAKES_NO_PODS.test(group) && !makesSecret) || own(UNFOLLOWED_KINDS, group)?.includes(kind);
    if (typeof name !== 'string' || makesNothing) return;
    const namespace = typeof given === 'string' ? given : '';
    append(this.customResources, name, { id: objectId(kind, namespace, String(ownName)), namespace });
  }

  private add({ asksForScrapes, isOnThePath }: ObjectKind, entry: Entry): void {
    const [defect] = entry.defects;
    // The first hop reports a monitor's defects.
    if (defect && !asksForScrapes) this.flaws.push({ kind: 'refused', entry, defect });
    if (defect && !isOnThePath) return;
    // The Grafana operator makes pods and a Service, which we do not model.
    if (entry.kind === 'Grafana') append(this.customResources, entry.name, entry);
    const entries = this.ownEntriesOf(entry.kind);
    const earlier = entries.get(entry.id);
    if (earlier && !isDeepStrictEqual([earlier.labels, earlier.body], [entry.labels, entry.body])) {
      this.flaws.push({ kind: 'conflict', entry, earlier });
    }
    entries.set(entry.id, entry);
  }

  /** The entries of a kind are shared with the amended cluster, until one is added. */
  private ownEntriesOf(kind: string): Map<string, Entry> {
    let entries = this.byKind.get(kind);
    if (!entries || entries === this.amends?.byKind.get(kind)) {
      entries = new Map(entries);
      this.byKind.set(kind, entries);
    }
    return entries;
  }
}

function* kubernetesObjectsIn(inputs: Iterable<Input>): Generator<{ object: Record<string, unknown>; origin: Origin }> {
  for (const input of inputs) {
    for (const { object, origin } of itemsOf(input)) {
      if (isRecord(object) && (typeof object.kind === 'string' || meantKindOf(object).kind)) yield { object, origin };
    }
  }
}

function entryOf(
  kind: ObjectKind,
  object: Record<string, unknown>,
  origin: Origin,
  misnaming = origin.unserved,
): Entry {
  const { metadata, body, defects: inFields } = admit(kind, object);
  // An object that the API server holds is valid, though its CRD may be newer than our list of fields.
  const defects = origin.isLive ? [] : misnaming ? [misnaming, ...inFields] : inFields;
  const { labels = NO_LABELS, annotations = NO_LABELS, name = metadata.generateName ?? '' } = metadata;
  const namespace = CLUSTER_SCOPED.has(kind.id) ? '' : (metadata.namespace ?? '');
  const id = objectId(kind.id, namespace, name);
  const given = origin.reread ? undefined : object;
  return { id, kind: kind.id, namespace, name, labels, annotations, metadata, body, origin, given, defects };
}

function lacksNamespace({ namespace, kind }: Entry): boolean {
  return !namespace && !CLUSTER_SCOPED.has(kind);
}

/** `shared` is the namespace of all objects that have none, if that is known. */
function withNamespace(entry: Entry, shared: string | undefined): Entry {
  if (!lacksNamespace(entry)) return entry;
  const namespace = shared ?? hintOf(entry) ?? '';
  return { ...entry, namespace, id: objectId(entry.kind, namespace, entry.name) };
}

/** The namespace that an adopted object is said to be applied to. */
function hintOf({ annotations }: Entry): string | undefined {
  return own(annotations, ANNOTATIONS.namespace);
}

export function showAccount({ namespace, name }: Account): string {
  return objectId('ServiceAccount', namespace, name);
}
