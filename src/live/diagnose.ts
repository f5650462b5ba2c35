/** Checks a running cluster: reads it, asks its collectors, and reports on what the user asked about. */

import { type Checked, conclude, type EngineOptions, examine, indexOf } from '../check/engine';
import type { Cause } from '../check/report/findings';
import type { Covers, Only, View } from '../check/report/view';
import { SETTLE } from '../check/results/outcome';
import type { Report } from '../check/results/report';
import { RULES } from '../check/warnings/rules';
import type { LiveSource } from '../cluster/cluster';
import type { Input } from '../cluster/entry';
import { OBJECT_KINDS } from '../cluster/object-kinds';
import { COLLECTOR_KIND_NAMES } from '../collectors/objects/catalogue';
import type { CollectorProfile } from '../collectors/profile';
import { prometheusChart } from '../collectors/stacks/prometheus-chart';
import { annotationKinds, POOL_NAMES } from '../kinds/annotations';
import type { Selected } from '../prometheus/job';
import { gather, unique } from '../util/collections';
import { type Asked, ask } from './ask/ask';
import { otherReadersIn, runningCollectorsIn } from './ask/collector-pods';
import { Rejections } from './ask/statuses';
import { liveViewOf, type Observations } from './observed/observe';
import { changedScrapes, inputsOf, overlayOf } from './overlay';
import type { Kubectl } from './read/kubectl';
import { ClusterReader, resourcesOf } from './read/reader';
import { readScope, type Scope } from './read/scope';

export interface LiveOptions extends Omit<EngineOptions, 'only' | 'live' | 'complete'> {
  readonly scope: Scope;
  readonly only?: Only;
  /** The objects to lay over the cluster. */
  readonly files: readonly Input[];
}

/** What was read and heard of a cluster at one time. */
export interface Snapshot extends Observations {
  readonly reader: ClusterReader;
  readonly live: LiveSource;
  /** The ids of the pods of collectors that may read monitors, and that nothing describes. */
  readonly otherReaders: readonly string[];
}

export interface Diagnosis extends Checked {
  /** For each scrape of the report that time may still change: what is awaited. */
  readonly awaited: readonly (string | undefined)[];
}

export async function snapshotOf(kubectl: Kubectl, options: LiveOptions): Promise<Snapshot> {
  const reader = new ClusterReader(kubectl, await resourcesOf(kubectl));
  const survey = (files = options.files) => {
    const { inputs } = overlayOf(reader.objects, files, options.namespace);
    const index = indexOf(inputs, { ...options, complete: true, live: { sees: reader.sees, collectors: [] } });
    const { cluster } = index;
    const [running, others] = [runningCollectorsIn(cluster, index.collectors.installed), otherReadersIn(cluster)];
    const collectorNamespaces = unique(
      [...running.map(({ account }) => account), ...others].map((one) => one.namespace),
    );
    return { index, running, others, collectorNamespaces };
  };
  const namespaces = await readScope(reader, options.scope, survey);
  const { running, others } = survey([]);
  const wanted = running.filter(({ account, entry }) => !entry || (namespaces?.includes(account.namespace) ?? true));
  const [asked, events] = await Promise.all([
    Promise.all(wanted.map((collector) => ask(kubectl, collector))),
    Promise.all((namespaces ?? [undefined]).map((namespace) => reader.rejections(namespace))),
  ]);
  const otherReaders = options.collectors?.length ? [] : others.map(({ id }) => id);
  // Where a collector without an object may read monitors, the collectors' objects do not tell who reads them.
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

export function diagnose(snapshot: Snapshot, { scope, only, files, ...settings }: LiveOptions): Diagnosis {
  const { reader, live } = snapshot;
  const options = { ...settings, complete: true, live };
  const { inputs, changed } = overlayOf(reader.objects, files, options.namespace);
  const examined = examine(inputs, options);
  const altered = changed.length
    ? changedScrapes(examine(inputsOf(reader.objects), options), examined, changed)
    : new Set<never>();
  // The files may break a scrape that they do not hold.
  const sources = [...altered].map(({ scrape }) => scrape.job.source);
  const touched = new Set(
    only ? [] : sources.filter(({ namespace }) => reader.sees('Pod', namespace)).map(({ id }) => id),
  );
  const covers: Covers = (id) => scope.covers(id) || touched.has(id);
  const isChanged = (followed: object) => (altered as Set<object>).has(followed);
  const view = liveViewOf(examined, snapshot, { covers, only, isWhole: !scope.namespaces, isChanged });
  const checked = conclude(examined, worded(view, { scope, only, files }));
  const { report } = checked;
  const asksForScrapes = (kind: string) => OBJECT_KINDS.find(({ id }) => id === kind)?.asksForScrapes ?? true;
  const notFollowed = [
    ...reader.gaps(asksForScrapes).map((reason) => ({ object: 'the cluster', reason })),
    ...(report.notFollowed ?? []),
    ...view.pools,
  ];
  const caveats = [...view.caveats, ...gapsThatMatter(snapshot, report, asksForScrapes)];
  const awaited = [...view.results.keys()].map((position) => view.awaited.get(position));
  return { ...checked, report: { ...report, notFollowed, caveats }, awaited };
}

/** The hops call what they read "the input". A report on no scrape at all says where it looked. */
function worded(view: View, { scope: { namespaces }, only, files }: LiveOptions): View {
  const hasFiles = files.some(({ origin }) => !origin.isLive);
  const reword = (text: string) => (hasFiles ? text : text.replaceAll('the input', 'the cluster'));
  const causes = view.causes.map(({ problem, ...cause }): Cause => {
    return { ...cause, problem: { ...problem, message: reword(problem.message), choices: reword(problem.choices) } };
  });
  const results = [...view.results].map(([position, result]) => {
    return [
      position,
      { ...result, unknowns: result.unknowns.map((one) => ({ ...one, reason: reword(one.reason) })) },
    ] as const;
  });
  if (!results.length && !only) {
    const subject = namespaces
      ? hasFiles
        ? 'the objects of the files'
        : `namespace ${namespaces.join(', ')}`
      : 'any namespace';
    const fix = namespaces ? 'add a monitor, or look elsewhere with -n NAMESPACE or -A' : 'add a monitor';
    const problem = RULES['no-monitors'](`no monitor that could be read concerns ${subject}`, fix);
    causes.push({ key: '', problem, severity: 'warning', scrapes: new Set() });
  }
  return { ...view, causes, results: new Map(results) };
}

/** What could not be read is said only where no collector has settled the scrapes that may depend on it. */
function gapsThatMatter(
  { reader, otherReaders }: Snapshot,
  { scrapes }: Report,
  isSaid: (kind: string) => boolean,
): string[] {
  const unknowns = gather(scrapes, (scrape) => scrape.unknowns);
  const isOpen = !scrapes.length || unknowns.length > 0 || scrapes.some(({ observed }) => !observed);
  const lacksCollector = otherReaders[0] && unknowns.some(({ settle }) => settle === SETTLE.collector);
  return [
    ...(isOpen ? reader.gaps((kind) => !isSaid(kind)) : []),
    ...(lacksCollector
      ? [`${otherReaders[0]} may read monitors, and no object says which; describe it with --collector`]
      : []),
  ];
}
