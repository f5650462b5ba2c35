/**
 * Finds the variants in the input: files, folders or charts that define one object in different ways.
 *
 * Two versions within one file are not variants. There the last one counts, as it does on apply.
 */
import { type Input, itemsOf } from '../../cluster/entry';
import { CLUSTER_SCOPED, kindOf } from '../../cluster/object-kinds';
import { digest, objectId } from '../../kube/names';
import { append, cached, gather, isRecord, unique } from '../../util/collections';

/** A file or a chart. */
export interface Part {
  /** Its folders, and then its name. */
  readonly path: readonly string[];
  /** The files with workloads that it is built from. Parts that share one are variants, whatever they rename. */
  readonly bases?: readonly string[];
  /** Gives the same objects at every call. */
  read(): Iterable<Input>;
}

/** A file, folder or chart that cannot be applied to one cluster with some neighbour, as `prod` cannot with `staging`. */
export interface Variant {
  readonly path: readonly string[];
  /** The words that set it apart from its neighbours: `prod`, for web-prod.yaml beside web-staging.yaml. */
  readonly name: string;
  /** The files or charts in it, except those that belong to a variant nested in it. */
  readonly parts: Part[];
  /** The groups that it belongs to. */
  readonly groups: VariantGroup[];
  /** The folder around it, if that is a variant too. */
  outer?: Variant;
}

/** Variants of which a cluster can hold only one. */
export type VariantGroup = readonly Variant[];

/** An object that several parts define. */
interface Repeat {
  readonly isOfApp: boolean;
  /** The digest of the object's last version in each of those parts. */
  readonly digests: Map<Part, string>;
}

/** Notes the id of each object that is read through it. It keeps no object, and hashes only those that come twice. */
export class VariantFinder {
  private readonly firstParts = new Map<string, Part>();
  private readonly repeats = new Map<string, Repeat>();
  private readonly appParts = new Set<Part>();

  /** `namespace` is that of objects that have none. */
  constructor(
    private readonly parts: readonly Part[],
    private readonly namespace = '',
  ) {}

  *read(): Generator<Input> {
    for (const part of this.parts) {
      for (const input of inputsIn(part)) {
        this.note(part, input.object);
        yield input;
      }
    }
  }

  /** The groups of variants among the parts that were read. */
  groups(): VariantGroup[] {
    this.digestFirstVersions();
    const forks = gather([...sharedBasesOf(this.parts), ...this.repeats], ([id, { isOfApp, digests }]) =>
      forksOf([...digests]).map((branches) => ({ id, isOfApp, branches })),
    );
    if (!forks.some(({ branches }) => differ(branches))) return [];

    const withApp = new Set(gather([...this.appParts], ({ path }) => prefixesOf(path).map(keyOf)));
    // An app is known by the id of one of its objects, so branches that define the same app get the same id.
    const apps = new Map<string, string>();
    for (const { id, isOfApp, branches } of forks) {
      if (isOfApp) for (const { key } of branches) cached(apps, key, () => id);
    }
    // Different apps are meant for one cluster, even if both bring a supporting object such as a Namespace.
    const byApp = (branches: Branch[]) => {
      if (!branches.some(({ key }) => withApp.has(key))) return [branches];
      const groups = new Map<string, Branch[]>();
      for (const branch of branches) append(groups, apps.get(branch.key) ?? branch.key, branch);
      return [...groups.values()];
    };
    const groups = gather(forks, ({ isOfApp, branches }) => (isOfApp ? [branches] : byApp(branches))).filter(differ);
    const distinct = new Map(groups.map((branches) => [branches.map(({ key }) => key).join('\n'), branches]));
    return variantsOf([...distinct.values()], this.parts);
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

  /** The first version of an object was not hashed when it was read, since nothing showed that a second would come. */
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

/** A base counts as an object of an app, of which each overlay has a version of its own. */
function sharedBasesOf(parts: readonly Part[]): Map<string, Repeat> {
  const repeats = new Map<string, Repeat>();
  for (const part of parts) {
    for (const base of part.bases ?? []) {
      cached(repeats, base, () => ({ isOfApp: true, digests: new Map() })).digests.set(part, keyOf(part.path));
    }
  }
  return repeats;
}

export function* inputsIn(part: Part): Generator<Input> {
  for (const input of part.read()) yield* itemsOf(input);
}

/** The order of keys and null fields mean nothing to the API server. */
function digestOf(object: unknown): string {
  const text = JSON.stringify(object, (_, value: unknown) => {
    if (!isRecord(value)) return value ?? undefined;
    return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
  return digest(text);
}

type Version = readonly [part: Part, digest: string];

/** A file or subfolder of some folder, with the versions of one object that are in it. */
interface Branch {
  readonly path: readonly string[];
  readonly key: string;
  readonly versions: Version[];
}

/** For each folder at which the paths to an object's versions fork, the branches of that fork. */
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

/** Makes a variant of each branch, and gives each part to the innermost variant around it. */
function variantsOf(forks: readonly (readonly Branch[])[], parts: readonly Part[]): VariantGroup[] {
  const byKey = new Map<string, Variant>();
  const groups = forks.map((branches) => {
    const names = distinguishingNames(branches);
    const group = branches.map(({ key, path }, i) =>
      cached(byKey, key, (): Variant => ({ path, name: names[i] ?? '', parts: [], groups: [] })),
    );
    for (const variant of group) variant.groups.push(group);
    return group;
  });
  const around = (path: readonly string[]) => prefixesOf(path).flatMap((prefix) => byKey.get(keyOf(prefix)) ?? []);
  for (const variant of byKey.values()) variant.outer = around(variant.path).at(-2);
  for (const part of parts) around(part.path).at(-1)?.parts.push(part);
  return groups;
}

function distinguishingNames(branches: readonly Branch[]): string[] {
  const words = branches.map(({ path }) => (path.at(-1) ?? '').replace(/\.(?:ya?ml|json)$/i, '').split(/[-_./ ]+/));
  const common = new Set(words[0]?.filter((word) => words.every((others) => others.includes(word))));
  return words.map((ofBranch) => ofBranch.filter((word) => !common.has(word)).join('-'));
}

/** Joins a path with a character that no name of a file or folder can hold. */
function keyOf(path: readonly string[]): string {
  return path.join('\0');
}

/** The folders that lead to a path, outermost first, and then the path itself. */
function prefixesOf(path: readonly string[]): (readonly string[])[] {
  return path.map((_, i) => path.slice(0, i + 1));
}
