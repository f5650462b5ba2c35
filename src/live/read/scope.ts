/** Reads as little of a cluster as the question needs. */

import type { Covers } from '../../check/report/view';
import type { ClusterIndex } from '../../check/scrape/cluster-index';
import { matching } from '../../cluster/discovery';
import { serviceNamesOf } from '../../cluster/dns';
import type { InputJob } from '../../cluster/jobs';
import { ASKING_KINDS } from '../../cluster/object-kinds';
import { COLLECTOR_KIND_NAMES } from '../../collectors/objects/catalogue';
import { splitHostPort } from '../../kube/address';
import { NamespacedIndex } from '../../kube/selector';
import { SCRAPER_APP_NAMES } from '../../programs/scrapers';
import { gather, memoized, unique } from '../../util/collections';
import type { ClusterReader, Resource } from './reader';

export interface Scope {
  /** The namespaces that the question is about. Undefined means all. */
  readonly namespaces?: readonly string[];
  readonly covers: Covers;
}

export const namespaceIn = (id: string) => /^[^/]+\/([^/]+)\//.exec(id)?.[1];

/** Each namespace takes a call for each kind, so past this many it is quicker to read them all at once. */
const MOST_NAMESPACES = 6;
/** If collectors run in no more namespaces than this, all of those are read, because a misdirected monitor is often there. */
const FEW_NAMESPACES = 3;

/** Finds the pods of collectors in the namespaces that are not read. Older charts label them with `app`. */
const COLLECTOR_LABELS = ['app.kubernetes.io/name', 'app'].map((key) => `${key} in (${SCRAPER_APP_NAMES})`);

/** These kinds affect namespaces other than their own, and a cluster has few objects of them. */
const FAR_REACHING = new Set([...ASKING_KINDS, ...COLLECTOR_KIND_NAMES, 'PeerAuthentication', 'AuthorizationPolicy']);

/** What the caller has worked out from the objects that were read so far. */
export interface Survey {
  readonly index: ClusterIndex;
  readonly collectorNamespaces: readonly string[];
}

/** Returns the namespaces that it read, or undefined for all. */
export async function readScope(reader: ClusterReader, scope: Scope, survey: () => Survey) {
  const { resources } = reader;
  if (!scope.namespaces) return reader.read(resources).then(() => undefined);
  const readIn = (namespaces: readonly string[]) => Promise.all(namespaces.map((one) => reader.read(resources, one)));
  await Promise.all([reader.read(resources.filter(({ id }) => FAR_REACHING.has(id))), readCollectorPods(reader)]);
  let namespaces = scope.namespaces;
  if (namespaces.length <= MOST_NAMESPACES) {
    await readIn(namespaces);
    const needed = await namespacesNeeded(reader, scope, survey());
    namespaces = unique([...namespaces, ...needed.filter((one) => one !== undefined)]);
    if (namespaces.length <= MOST_NAMESPACES && !needed.includes(undefined))
      return readIn(namespaces).then(() => namespaces);
  }
  await reader.read(resources);
  // Someone who may not list a kind in every namespace may still list it in these.
  await readIn(namespaces.slice(0, Math.max(MOST_NAMESPACES, scope.namespaces.length)));
  return undefined;
}

async function readCollectorPods(reader: ClusterReader): Promise<void> {
  const pods = reader.resourceOf('Pod') as Resource;
  const listing = (selector: string) => reader.list(pods, undefined, `labelSelector=${encodeURIComponent(selector)}`);
  for (const { items } of await Promise.all(COLLECTOR_LABELS.map(listing))) reader.keep(pods, items);
}

/** The further namespaces that the scrapes in question lead through. An undefined item means all. */
async function namespacesNeeded(reader: ClusterReader, { covers }: Scope, { index, collectorNamespaces }: Survey) {
  const reachOf = memoized((job: InputJob) => index.discovery.reachOf(job, false), Infinity);
  const own = index.jobs.filter(({ source }) => covers(source.id));
  const reachesScope = (job: InputJob) => {
    const { services, workloads } = reachOf(job);
    return [...services, ...workloads].some(({ id }) => covers(id));
  };
  const involved = [...own, ...index.jobs.filter(reachesScope)];
  const astray = own.filter((job) => job.discovery.via === 'services' && !reachOf(job).services.length);
  const needed = [
    ...gather(involved, (job) => index.collectors.readersOf(job).map(({ account }) => account.namespace)),
    ...index.givenCollectors.map(({ account }) => account.namespace),
    ...(collectorNamespaces.length <= FEW_NAMESPACES ? collectorNamespaces : []),
    ...involved.map(({ source }) => source.namespace),
    ...gather(own, (job) => [...(reachOf(job).namespaces ?? [undefined]), ...namespacesDialled(job)]),
    ...(astray.length ? await namespacesOfMatches(reader, astray) : []),
  ];
  const exists = (name: string) => !index.cluster.surelyLacks('Namespace', '', name);
  return unique(needed).filter((name) => name === undefined || (name && exists(name)));
}

function namespacesDialled({ endpoints }: InputJob): string[] {
  const addresses = gather(endpoints, ({ prober, targetGroups = [] }) =>
    prober ? [prober] : gather(targetGroups, ({ targets }) => targets),
  );
  const names = gather(addresses, (address) => serviceNamesOf(splitHostPort(address)?.host ?? address));
  return names.flatMap(({ namespace = '' }) => (/^[a-z\d-]+$/.test(namespace) ? namespace : []));
}

/** A monitor that finds no Service often looks in the wrong namespace. */
async function namespacesOfMatches(reader: ClusterReader, jobs: readonly InputJob[]): Promise<string[]> {
  const { items } = await reader.list(reader.resourceOf('Service') as Resource);
  const services = new NamespacedIndex(
    items.map((one) => ({ namespace: one.namespace, labels: one.read().metadata.labels ?? {} })),
  );
  return gather(jobs, ({ requirements }) => matching(services.all, requirements).slice(0, 2)).map(
    (one) => one.namespace,
  );
}
