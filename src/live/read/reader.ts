/** Lists the objects of a cluster kind by kind, and remembers what it could not list. */

import { groupOf, kindOf, OBJECT_KINDS } from '../../cluster/object-kinds';
import { UNFOLLOWED_KINDS } from '../../kinds/catalogue';
import { DNS_LABEL, objectId } from '../../kube/names';
import { append, cached, own, unique } from '../../util/collections';
import { Refusal } from '../../util/refusal';
import type { Kubectl } from './kubectl';
import { type Listing, type LiveObject, listAt, listSecrets, type Stored } from './lists';

/** A kind that the API server serves. */
export interface Resource {
  /** The kind's name in reports. */
  readonly id: string;
  readonly kind: string;
  readonly apiVersion: string;
  readonly plural: string;
  readonly isNamespaced: boolean;
}

const EVENTS: Resource = { id: 'Event', kind: 'Event', apiVersion: 'v1', plural: 'events', isNamespaced: true };
const EVERYWHERE = '';

/** The kinds that a scrape can depend on, of those that the cluster has. */
export async function resourcesOf(kubectl: Kubectl): Promise<Resource[]> {
  const { output, failure } = await kubectl.run(['api-resources', '--no-headers']);
  const resources = output.split('\n').flatMap((line) => {
    const words = line.trim().split(/\s+/);
    const [plural = '', apiVersion = '', scope, kind = ''] = [words[0], ...words.slice(-3)];
    const group = groupOf(apiVersion);
    const id = kindOf({ apiVersion, kind })?.id ?? (own(UNFOLLOWED_KINDS, group)?.includes(kind) && `${kind}.${group}`);
    return id ? { id, kind, apiVersion, plural, isNamespaced: scope === 'true' } : [];
  });
  // An extension that is down, such as the metrics server, makes kubectl fail after it has listed all the other kinds.
  const isSpared = ({ group }: { group: string }) => !group || !failure?.includes(` ${group}/`);
  if (resources.length && OBJECT_KINDS.every(isSpared)) return resources;
  const cause = failure ?? 'the API server lists no Kubernetes kind';
  throw new Refusal(`the cluster could not be read: ${cause}; check that "kubectl api-resources" works`);
}

function pathOf({ apiVersion, plural }: Resource, namespace: string, query: string): string {
  const within = namespace && `namespaces/${namespace}/`;
  return `/${groupOf(apiVersion) ? 'apis' : 'api'}/${apiVersion}/${within}${plural}${query && `?${query}`}`;
}

export class ClusterReader {
  /** The objects that were read, by their ids. */
  readonly objects = new Map<string, Stored>();
  /** For each kind and each namespace that was asked for: why the list failed, or undefined. */
  private readonly failures = new Map<Resource, Map<string, string | undefined>>();
  private readonly byId: ReadonlyMap<string, Resource>;

  constructor(
    readonly kubectl: Kubectl,
    readonly resources: readonly Resource[],
  ) {
    this.byId = new Map(resources.map((resource) => [resource.id, resource]));
  }

  resourceOf(kind: string): Resource | undefined {
    return this.byId.get(kind);
  }

  /** Whether all the objects of a kind were read. That is also true of a kind or a namespace that does not exist. */
  readonly sees = (kind: string, namespace?: string): boolean => {
    const resource = this.byId.get(kind);
    if (namespace && resource?.isNamespaced && this.lacksNamespace(namespace)) return true;
    const lists = resource && this.failures.get(resource);
    return !resource || [EVERYWHERE, namespace ?? EVERYWHERE].some((one) => lists?.has(one) && !lists.get(one));
  };

  /** A monitor may name any text as a namespace, and such text must not reach the path of a request. */
  lacksNamespace(name: string): boolean {
    return !DNS_LABEL.test(name) || (this.sees('Namespace') && !this.objects.has(objectId('Namespace', '', name)));
  }

  /** Reads some kinds in one namespace, or in all. No list is asked for twice. */
  async read(resources: readonly Resource[], namespace = EVERYWHERE): Promise<void> {
    const readOne = async (resource: Resource) => {
      const where = resource.isNamespaced ? namespace : EVERYWHERE;
      const lists = cached(this.failures, resource, () => new Map());
      if (lists.has(where) || this.sees(resource.id, where)) return;
      lists.set(where, 'the API server has not answered');
      const { items, failure } = await this.list(resource, where);
      this.keep(resource, items);
      lists.set(where, failure);
    };
    await Promise.all(resources.map(readOne));
  }

  keep({ id }: Resource, objects: readonly Stored[]): void {
    for (const one of objects) this.objects.set(objectId(id, one.namespace, one.name), one);
  }

  /** One call gets a whole list, so that the number of calls does not grow with the cluster. */
  async list(resource: Resource, namespace = EVERYWHERE, query = ''): Promise<Listing> {
    const isSecret = resource.kind === 'Secret';
    const reading = isSecret
      ? listSecrets(this.kubectl, namespace)
      : listAt(this.kubectl, pathOf(resource, namespace, query), resource);
    const { items, failure, wasStopped } = await reading;
    // kubectl prints nothing until it has all the Secrets, so its silence does not show that the cluster hangs.
    if (wasStopped && !isSecret)
      throw new Refusal(`the ${resource.plural} could not be read: ${failure}; -n or --only would read less`);
    return { items: failure ? [] : items, failure };
  }

  /** The Prometheus operator's events on the objects that it rejects. It may write none, so a failure loses little. */
  async rejections(namespace = EVERYWHERE): Promise<LiveObject[]> {
    if (namespace && this.lacksNamespace(namespace)) return [];
    const path = pathOf(EVENTS, namespace, 'fieldSelector=reason%3DInvalidConfiguration');
    const { items } = await listAt(this.kubectl, path, EVENTS);
    return items.map((event) => event.read());
  }

  /** One sentence for each cause of a failed list, about the kinds that `matters` accepts. */
  gaps(matters: (kind: string) => boolean): { text: string; isLasting: boolean }[] {
    const byCause = new Map<string, string[]>();
    for (const [{ id, plural }, lists] of this.failures) {
      const failed = [...lists].filter(([namespace, failure]) => failure && !this.sees(id, namespace));
      const failure = matters(id) ? failed[0]?.[1] : undefined;
      if (failure) append(byCause, failure.includes('(Forbidden)') ? '' : failure, plural);
    }
    return [...byCause].map(([failure, plurals]) => {
      const kinds = unique(plurals).sort().join(', ');
      const text = failure
        ? `listing ${kinds} failed, so whatever depends on them is unknown: ${failure}`
        : `you may not list ${kinds} in every namespace, so whatever depends on them is unknown; ask for the verb list on them`;
      return { text, isLasting: !failure };
    });
  }
}
