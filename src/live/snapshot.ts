/** Reads a running cluster, and asks its collectors. */

import { type EngineOptions, indexOf } from '../check/engine';
import type { Only } from '../check/report/view';
import type { LiveSource } from '../cluster/cluster';
import type { Input } from '../cluster/entry';
import { COLLECTOR_KIND_NAMES } from '../collectors/objects/catalogue';
import type { CollectorProfile } from '../collectors/profile';
import { prometheusChart } from '../collectors/stacks/prometheus-chart';
import { annotationKinds, POOL_NAMES } from '../kinds/annotations';
import type { Selected } from '../prometheus/job';
import { gather, unique } from '../util/collections';
import { type Asked, ask } from './ask/ask';
import { otherReadersIn, runningCollectorsIn } from './ask/collector-pods';
import { Rejections } from './ask/statuses';
import type { Observations } from './observed/observe';
import { overlayOf } from './overlay';
import type { Kubectl } from './read/kubectl';
import { ClusterReader, resourcesOf } from './read/reader';
import { readScope, type Scope } from './read/scope';

export interface LiveOptions extends Omit<EngineOptions, 'only' | 'live' | 'complete'> {
  readonly scope: Scope;
  readonly only?: Only;
  /** The objects to lay over the cluster. */
  readonly files: readonly Input[];
}

/** The objects of a cluster and the answers of its collectors, at one time. */
export interface Snapshot extends Observations {
  readonly reader: ClusterReader;
  readonly live: LiveSource;
  /** The ids of collector pods that may read monitors, and that neither an object nor --collector describes. */
  readonly otherReaders: readonly string[];
}

export async function snapshotOf(kubectl: Kubectl, options: LiveOptions): Promise<Snapshot> {
  const reader = new ClusterReader(kubectl, await resourcesOf(kubectl));
  const survey = (files = options.files) => {
    const { inputs } = overlayOf(reader, files, options.namespace);
    const index = indexOf(inputs, { ...options, complete: true, live: { sees: reader.sees, collectors: [] } });
    const { cluster } = index;
    const [running, others] = [runningCollectorsIn(cluster, index.collectors.installed), otherReadersIn(cluster)];
    const collectorNamespaces = unique(
      [...running.map(({ account }) => account), ...others].map((one) => one.namespace),
    );
    return { index, running, others, collectorNamespaces };
  };
  const namespaces = await readScope(reader, options.scope, survey);
  // Someone who may list nothing across the cluster may still read their own namespace.
  if (!namespaces && options.namespace) await reader.read(reader.resources, options.namespace);
  const { running, others } = survey([]);
  const wanted = running.filter(({ account, entry }) => !entry || (namespaces?.includes(account.namespace) ?? true));
  const [asked, events] = await Promise.all([
    Promise.all(wanted.map((collector) => ask(kubectl, collector))),
    Promise.all((namespaces ?? [undefined]).map((namespace) => reader.rejections(namespace))),
  ]);
  const otherReaders = options.collectors?.length ? [] : others.map(({ id }) => id);
  // Where a collector without an object may read monitors, the collectors' objects are not a complete list of readers.
  const sees: LiveSource['sees'] = (kind, namespace) =>
    reader.sees(kind, namespace) && !(otherReaders.length && !namespace && COLLECTOR_KIND_NAMES.includes(kind));
  const live = { sees, collectors: gather(asked, annotationReaderOf) };
  return { reader, live, asked, otherReaders, rejections: new Rejections(events.flat()) };
}

/** A collector with the jobs of the prometheus chart reads annotations as that chart does. */
function annotationReaderOf({ id, workload, account, pods, answer }: Asked): CollectorProfile[] | undefined {
  const kinds = annotationKinds.filter(({ via }) => answer?.jobs?.has(POOL_NAMES[via as Selected]));
  if (!workload || !kinds.length) return undefined;
  const chart = prometheusChart.build({});
  const reads = Object.fromEntries(
    Object.entries(chart.reads).filter(([kind]) => kinds.some((one) => one.id === kind)),
  );
  return [{ ...chart, id, name: workload.name, account, reads, pods: { labels: pods[0]?.pod.labels ?? {} } }];
}
