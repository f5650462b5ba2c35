/** Finds the collectors that run in a cluster, and where each of their pods has its API. */

import { posix } from 'node:path';
import type { KnownCollector } from '../../check/scrape/collectors';
import type { Cluster } from '../../cluster/cluster';
import { type Entry, givenObject } from '../../cluster/entry';
import { haltOf, haltsOf, hasEnded, type LivePod, rootOf } from '../../cluster/workloads';
import { googleManaged } from '../../collectors/stacks/google-managed';
import { isLoopback, splitHostPort } from '../../kube/address';
import { accountNameOf, sourcesOf } from '../../kube/containers';
import type { Container } from '../../kube/core-shapes';
import { parseBool, parseFlags } from '../../kube/flags';
import { objectId } from '../../kube/names';
import type { Account } from '../../kube/rbac';
import { monitorReaderOf, OPERATED_SCRAPERS, type Scraper, scraperOf } from '../../programs/scrapers';
import { attempt } from '../../util/attempt';
import { cached, gather, own } from '../../util/collections';
import { valueAt } from '../../util/path';

export interface CollectorPod {
  readonly pod: LivePod;
  readonly scraper: Scraper;
  /** Pods of one shard have the same targets. */
  readonly shard: string;
  /** The path of its API behind the API server's proxy. It is absent where the API listens on loopback. */
  readonly path?: string;
  /** The state that keeps it from running, if any. */
  readonly halt?: string;
}

export interface RunningCollector {
  readonly id: string;
  readonly account: Account;
  /** The collector's custom resource. A collector that no operator runs has a workload instead. */
  readonly entry?: Entry;
  readonly workload?: Entry;
  readonly pods: CollectorPod[];
  /** How many shards its object asks for. */
  readonly shards: number;
}

/** `installed` are the collectors that objects describe. Each is in the result, whether or not it has a pod. */
export function runningCollectorsIn(cluster: Cluster, installed: readonly KnownCollector[]) {
  const byId = new Map<string, RunningCollector>();
  for (const { entry, account } of installed) {
    if (!entry?.origin.isLive || !Object.values(OPERATED_SCRAPERS).some(([kind]) => kind === entry.kind)) continue;
    const shards = Number(valueAt(givenObject(entry), ['spec', 'shards']) ?? 1);
    byId.set(entry.id, { id: entry.id, account, entry, pods: [], shards });
  }
  for (const pod of cluster.all('Pod').filter((one) => one.origin.isLive && !hasEnded(one) && !isManaged(one))) {
    const found = operatedScraperIn(pod, byId) ?? plainScraperIn(cluster, pod);
    if (!found) continue;
    const { id, workload, scraper, container } = found;
    const account = { namespace: pod.namespace, name: accountNameOf(pod.body.spec ?? {}) };
    const collector = cached(byId, id, () => ({ id, account, workload, pods: [], shards: 1 }));
    const halt = haltOf(haltsOf(pod), container)?.state;
    collector.pods.push({ pod, scraper, shard: shardOf(pod), path: proxyPathOf(pod, container, scraper), halt });
  }
  return [...byId.values()];
}

/** Google runs a Prometheus on each node, and sums their targets up in the status of each PodMonitoring. */
function isManaged({ namespace }: LivePod): boolean {
  return !!googleManaged.managedAccounts?.some((account) => account.namespace === namespace);
}

function operatedScraperIn({ namespace, labels, body }: LivePod, installed: ReadonlyMap<string, RunningCollector>) {
  const [kind, scraper] = own(OPERATED_SCRAPERS, labels['app.kubernetes.io/name'] ?? '') ?? [];
  const name = labels['operator.prometheus.io/name'];
  const id = objectId(kind ?? '', namespace, name ?? labels['app.kubernetes.io/instance'] ?? '');
  if (!scraper || !(name || installed.has(id))) return undefined;
  const containers = body.spec?.containers ?? [];
  const container = containers.find((one) => own(OPERATED_SCRAPERS, one.name ?? '')) ?? containers[0];
  return container && { id, workload: undefined, scraper, container };
}

function plainScraperIn(cluster: Cluster, pod: LivePod) {
  const container = pod.body.spec?.containers?.find(({ image }) => scraperOf(image));
  const scraper = container && scraperOf(container.image);
  if (!scraper) return undefined;
  const workload = rootOf(cluster, pod);
  const id = scraper.plainKind ? objectId(scraper.plainKind, pod.namespace, workload.name) : workload.id;
  return { id, workload, scraper, container };
}

/** The pods of a StatefulSet or DaemonSet may each have other targets, unless the operator's label says otherwise. */
function shardOf({ name, labels, metadata }: LivePod): string {
  const owner = metadata.ownerReferences?.find(({ controller }) => controller);
  if (owner?.kind === 'DaemonSet') return name;
  const ofDeployment = owner?.kind === 'ReplicaSet' ? owner.name?.replace(/-[^-]+$/, '') : undefined;
  return labels['operator.prometheus.io/shard'] ?? ofDeployment ?? name;
}

function proxyPathOf({ namespace, name }: LivePod, container: Container, scraper: Scraper): string | undefined {
  const { command = [], args = [], readinessProbe, livenessProbe } = container;
  const { flags } = parseFlags([...command, ...args], (flag) => flag === scraper.flags.tls);
  const flagOf = (wanted?: string) => flags.findLast((flag) => flag.name === wanted);
  const { host = '', port } = splitHostPort(flagOf(scraper.flags.address)?.value?.split(',')[0] ?? '') ?? {};
  if (isLoopback(host)) return undefined;
  const tls = flagOf(scraper.flags.tls);
  const isTls = (tls && parseBool(tls.value)) || (readinessProbe ?? livenessProbe)?.httpGet?.scheme === 'HTTPS';
  const external = attempt(() => new URL(flagOf(scraper.flags.externalUrl)?.value ?? '', 'http://host').pathname);
  // Whoever made the pod chose the prefix, so it must not lead out of the pod's proxy.
  const prefix = posix.join('/', flagOf(scraper.flags.prefix)?.value ?? external ?? '', '/');
  const address = `${isTls ? 'https:' : ''}${name}:${Number(port) || scraper.port}`;
  return `/api/v1/namespaces/${namespace}/pods/${address}/proxy${prefix.split('/').map(encodeURIComponent).join('/')}`;
}

/** The pods of collectors, such as Alloy, that may read monitors but have no custom resource and are not asked. */
export function otherReadersIn(cluster: Cluster): LivePod[] {
  const described = new Set(cluster.ofKind('OpenTelemetryCollector').map(({ namespace }) => namespace));
  return cluster.all('Pod').filter(({ namespace, body: { spec = {} } }) => {
    if (described.has(namespace) || !spec.containers?.some(({ image }) => monitorReaderOf(image))) return false;
    const mounted = gather(spec.volumes ?? [], sourcesOf).filter(({ kind }) => kind === 'ConfigMap');
    const configs = mounted.map(({ projection }) => cluster.get('ConfigMap', namespace, projection.name ?? ''));
    const text = gather(configs, (config) => Object.values(config?.body.data ?? {})).join('\n');
    // Alloy is often there for logs alone, which only its configuration can show.
    return !/\b(loki|otelcol|pyroscope)\.\w+/.test(text) || /prometheus\.operator\.|prometheus_cr/.test(text);
  });
}
