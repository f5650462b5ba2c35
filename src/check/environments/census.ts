/** Finds the files, folders or charts that define one object in different ways. */
import { createHash } from 'node:crypto';
import type { Input } from '../../cluster/entry';
import { itemsOf } from '../../cluster/lists';
import { CLUSTER_SCOPED, kindOf } from '../../cluster/object-kinds';
import { objectId } from '../../kube/names';
import { append, cached, gather, isRecord, unique } from '../../util/collections';

/** A file or a chart. */
export interface Part {
  /** Its folders, and then its name. */
  readonly path: readonly string[];
  /** Gives the same objects at every call. */
  read(): Iterable<Input>;
}

/** The paths of neighbouring parts or folders, of which one cluster can hold only one. */
export type Rivalry = readonly (readonly string[])[];

/** An object that is in several parts, with the digest of its last version in each. */
interface Repeat {
  readonly isOfApp: boolean;
  readonly digests: Map<Part, string>;
}

/** Watches objects go by. It keeps none, and looks into only those that come twice. */
export class Census {
  private readonly firstParts = new Map<string, Part>();
  private readonly repeats = new Map<string, Repeat>();
  private readonly appParts = new Set<Part>();

  /** `namespace` is that of objects that have none. */
  constructor(private readonly namespace = '') {}

  *watch(parts: readonly Part[]): Generator<Input> {
    for (const part of parts) {
      for (const input of inputsIn(part)) {
        this.note(part, input.object);
        yield input;
      }
    }
  }

  rivalries(): Rivalry[] {
    this.digestFirstVersions();
    const forks = gather([...this.repeats], ([id, { isOfApp, digests }]) =>
      forksOf([...digests]).map((branches) => ({ id, isOfApp, branches })),
    );
    if (!forks.some(({ branches }) => differ(branches))) return [];

    const holdingAnApp = new Set(gather([...this.appParts], ({ path }) => prefixesOf(path).map(keyOf)));
    // Branches that hold one app get the same entry: the id of an object of it.
    const apps = new Map<string, string>();
    for (const { id, isOfApp, branches } of forks) {
      if (isOfApp) for (const { key } of branches) cached(apps, key, () => id);
    }
    // Branches with different apps are meant for one cluster, where the last version of what both bring counts.
    const byApp = (branches: Branch[]) => {
      if (!branches.some(({ key }) => holdingAnApp.has(key))) return [branches];
      const groups = new Map<string, Branch[]>();
      for (const branch of branches) append(groups, apps.get(branch.key) ?? branch.key, branch);
      return [...groups.values()];
    };
    const rivals = gather(forks, ({ isOfApp, branches }) => (isOfApp ? [branches] : byApp(branches))).filter(differ);
    const distinct = new Map(rivals.map((branches) => [branches.map(({ key }) => key).join('\n'), branches]));
    return [...distinct.values()].map((branches) => branches.map(({ path }) => path));
  }

  private note(part: Part, object: unknown): void {
    const id = this.idOf(object);
    if (id === undefined) return;
    const isOfApp = !!kindOf(object as Record<string, unknown>)?.isOfApp;
    if (isOfApp) this.appParts.add(part);
    const first = this.firstParts.get(id);
    if (!first) this.firstParts.set(id, part);
    else if (first !== part) {
      const { digests } = cached(this.repeats, id, () => ({ isOfApp, digests: new Map([[first, '']]) }));
      digests.set(part, digestOf(object));
    }
  }

  /** When a first version went by, nothing showed that a second would come. */
  private digestFirstVersions(): void {
    for (const part of unique([...this.repeats.keys()].map((id) => this.firstParts.get(id) as Part))) {
      for (const { object } of inputsIn(part)) {
        const id = this.idOf(object) ?? '';
        if (this.firstParts.get(id) === part) this.repeats.get(id)?.digests.set(part, digestOf(object));
      }
    }
  }

  private idOf(object: unknown): string | undefined {
    if (!isRecord(object) || !isRecord(object.metadata)) return undefined;
    const kind = kindOf(object)?.id;
    const { name, namespace } = object.metadata;
    if (!kind || typeof name !== 'string') return undefined;
    if (CLUSTER_SCOPED.has(kind)) return objectId(kind, '', name);
    return objectId(kind, (typeof namespace === 'string' && namespace) || this.namespace, name);
  }
}

export function* inputsIn(part: Part): Generator<Input> {
  for (const input of part.read()) yield* itemsOf(input);
}

/** No step of a path can hold the separator. */
export function keyOf(path: readonly string[]): string {
  return path.join('\0');
}

/** The folders that lead to a path, outermost first, and then the path itself. */
export function prefixesOf(path: readonly string[]): (readonly string[])[] {
  return path.map((_, i) => path.slice(0, i + 1));
}

type Version = readonly [part: Part, digest: string];

/** An entry of a folder, with the versions of one object that are in it. */
interface Branch {
  readonly path: readonly string[];
  readonly key: string;
  readonly versions: Version[];
}

/** The branches of each folder in which the paths to an object's versions part ways. */
function forksOf(versions: readonly Version[], depth = 0): Branch[][] {
  const byStep = new Map<string, Branch>();
  for (const version of versions) {
    const path = version[0].path.slice(0, depth + 1);
    const step = path[depth];
    if (step !== undefined)
      cached(byStep, step, () => ({ path, key: keyOf(path), versions: [] })).versions.push(version);
  }
  const branches = [...byStep.values()];
  const deeper = gather(branches, (branch) => (branch.versions.length > 1 ? forksOf(branch.versions, depth + 1) : []));
  return branches.length > 1 ? [branches, ...deeper] : deeper;
}

function differ(branches: readonly Branch[]): boolean {
  const digests = gather(branches, ({ versions }) => versions.map(([, digest]) => digest));
  return branches.length > 1 && digests.some((digest) => digest !== digests[0]);
}

/** The order of keys and null fields mean nothing to the API server. */
function digestOf(object: unknown): string {
  const text = JSON.stringify(object, (_, value: unknown) => {
    if (!isRecord(value)) return value ?? undefined;
    return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
  return createHash('sha256').update(text).digest('base64');
}
