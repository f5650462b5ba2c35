import { isDeepStrictEqual } from 'node:util';
import { ANNOTATIONS } from '../../kube/own-keys';
import { type Account, Rbac } from '../../kube/rbac';
import type { KnownLabels } from '../../kube/selector';
import { append, cached, gather, isRecord, memoized, own } from '../../util/collections';
import { showPath } from '../../util/path';
import { rules } from '../rules';
import type { Problem } from '../rules/rule';
import { admit } from './admission';
import { type Entry, type Input, NO_LABELS, type Origin, objectId } from './entry';
import { type BodyOf, CLUSTER_SCOPED, type Kind, kindOf, ON_THE_PATH } from './kinds';
import { itemsOf } from './lists';
import { type Place, place } from './place';

export interface ClusterOptions {
  readonly complete?: boolean;
  readonly namespace?: string;
}

/** The objects of the input, by kind and name, as the API server would hold them. */
export class Cluster {
  readonly isComplete: boolean;
  /** How many Kubernetes objects were read, of any kind. */
  readonly size: number = 0;
  /** Whether some object has no namespace, so that it may turn out to be in any. */
  readonly hasUnplaced: boolean = false;
  /** What was wrong with the input, apart from any scrape. */
  readonly warnings: { problem: Problem; at: Place }[] = [];
  readonly rbac: Rbac;
  private readonly byKind = new Map<string, Map<string, Entry>>();
  private readonly byName = new Map<string, Map<string, Entry[]>>();

  constructor(inputs: Iterable<Input>, options: ClusterOptions) {
    this.isComplete = options.complete ?? false;
    const entries: Entry[] = [];
    const hints = new Set<string>();
    for (const input of inputs) {
      for (const { object, origin } of itemsOf(input)) {
        if (!isRecord(object) || typeof object.kind !== 'string') continue;
        this.size++;
        const kind = kindOf(object);
        if (!kind) continue;
        const entry = entryOf(kind, object, origin);
        entries.push(entry);
        const hint = hintOf(entry);
        if (hint !== undefined) hints.add(hint);
      }
    }

    const shared = options.namespace ?? (hints.size === 1 ? [...hints][0] : undefined);
    for (const entry of entries) {
      if (entry.namespace || CLUSTER_SCOPED.has(entry.kind)) {
        this.add(entry);
        continue;
      }
      const namespace = shared ?? hintOf(entry) ?? '';
      if (!namespace) this.hasUnplaced = true;
      this.add({ ...entry, namespace, id: objectId(entry.kind, namespace, entry.name) });
    }
    this.rbac = new Rbac(this.all('Role', 'ClusterRole'), this.all('RoleBinding', 'ClusterRoleBinding'));
  }

  all<K extends Kind>(...kinds: K[]): Entry<BodyOf<K>>[] {
    return gather(kinds, (kind) => [...(this.byKind.get(kind)?.values() ?? [])]) as Entry<BodyOf<K>>[];
  }

  get<K extends Kind>(kind: K, namespace: string, name: string): Entry<BodyOf<K>> | undefined {
    return this.byKind.get(kind)?.get(objectId(kind, namespace, name)) as Entry<BodyOf<K>> | undefined;
  }

  /** Whether an object that `get` does not find is sure not to exist. */
  surelyLacks(kind: Kind, namespace: string, name: string): boolean {
    if (!this.isComplete) return false;
    if (namespace) return !this.get(kind, '', name);
    const named = cached(this.byName, kind, () => {
      const map = new Map<string, Entry[]>();
      for (const entry of this.all(kind)) append(map, entry.name, entry);
      return map;
    });
    return !named.has(name);
  }

  /** Whether a ServiceAccount is sure not to exist. Every namespace has `default`. */
  lacksAccount({ namespace, name }: Account): boolean {
    return (
      name !== 'default' &&
      !this.get('ServiceAccount', namespace, name) &&
      this.surelyLacks('ServiceAccount', namespace, name)
    );
  }

  readonly namespaceLabels = memoized((namespace: string): KnownLabels => {
    if (!namespace) return { labels: {}, isPartial: true };
    const entry = this.get('Namespace', '', namespace);
    return {
      labels: { ...entry?.labels, 'kubernetes.io/metadata.name': namespace },
      isPartial: !entry && !this.isComplete,
    };
  });

  private add(entry: Entry): void {
    const { defect } = entry;
    if (defect && !entry.kind.endsWith('Monitor')) {
      const problem = rules.invalidObject({ field: showPath(defect.path), text: defect.text });
      this.warnings.push({ problem, at: place(entry, ...defect.path) });
    }
    if (defect && !ON_THE_PATH.has(entry.kind)) return;
    const entries = cached(this.byKind, entry.kind, () => new Map<string, Entry>());
    const earlier = entries.get(entry.id);
    if (earlier && !isDeepStrictEqual([earlier.labels, earlier.body], [entry.labels, entry.body])) {
      const problem = rules.conflictingObjects({ other: earlier.origin.construct ?? earlier.origin.file });
      this.warnings.push({ problem, at: place(entry) });
    }
    entries.set(entry.id, entry);
  }
}

function entryOf(kind: Kind, object: Record<string, unknown>, origin: Origin): Entry {
  const { metadata, body, defect } = admit(kind, object);
  const { labels = NO_LABELS, annotations = NO_LABELS, name = metadata.generateName ?? '' } = metadata;
  const namespace = CLUSTER_SCOPED.has(kind) ? '' : (metadata.namespace ?? '');
  const id = objectId(kind, namespace, name);
  return { id, kind, namespace, name, labels, annotations, metadata, body, origin, defect };
}

function hintOf({ annotations }: Entry): string | undefined {
  return own(annotations, ANNOTATIONS.namespace);
}

export function showAccount({ namespace, name }: Account): string {
  return objectId('ServiceAccount', namespace, name);
}
