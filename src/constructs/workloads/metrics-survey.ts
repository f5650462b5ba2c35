/** Finds the workloads that show metrics and have no scrape yet. */

import { isDeepStrictEqual } from 'node:util';
import type { ApiObject, ApiObjectMetadata, Chart, Duration } from 'cdk8s';
import type { Construct } from 'constructs';
import { ClusterIndex } from '../../check/scrape/cluster-index';
import { optsOut, shownEndpointsOf } from '../../check/shown-metrics';
import { Cluster } from '../../cluster/cluster';
import { matching } from '../../cluster/discovery';
import { declaredPorts, runsToCompletion, type Workload } from '../../cluster/workloads';
import { type Collector, profileOfCollector } from '../../collectors/stacks/collector';
import { objectId } from '../../kube/names';
import { requirementsOf } from '../../kube/selector';
import { attempt } from '../../util/attempt';
import { append, gather } from '../../util/collections';
import { defaultServiceName } from '../endpoints/certificate';
import { MetricsAuth, type ServingOptions, URL_PATH } from '../endpoints/endpoint-options';
import { endpointsOf, type ServedEndpoint } from '../endpoints/served-endpoint';
import { type AppObject, objectsIn } from '../objects/app-object';
import { READABLE_KINDS } from '../objects/rendered-shapes';
import { collectorsOf, type KindChoice, kindsFor } from '../props/collectors';
import { DEFAULT_KEYS, defaultOf } from '../props/defaults';
import { inputsByChart } from '../synthesis/check-app';
import { objectsOf, preview } from '../synthesis/render';
import { isReadByChecker } from '../synthesis/single-charts';
import { ExistingWorkload } from './existing-workload';
import { type WorkloadTargetProps, workloadIn } from './workload-reading';

/** Options for `Scrape.all`. They apply to every scrape that it makes, and take precedence over `ScrapeDefaults`. */
export interface ScrapeAllOptions {
  /**
   * The collectors that should scrape the workloads.
   *
   * @default - the collectors of the `ScrapeDefaults` nearest to each workload
   */
  readonly collectors?: Collector[];

  /**
   * How often the collectors scrape.
   *
   * @default - the interval of the `ScrapeDefaults` nearest to each workload, or else each collector's own interval
   */
  readonly interval?: Duration;

  /**
   * How long a scrape may take. It must not be longer than the interval.
   *
   * @default - the timeout of the `ScrapeDefaults` nearest to each workload, or else each collector's own timeout
   */
  readonly timeout?: Duration;
}

/** The scope, id and props of one Scrape. */
interface FoundMetrics {
  readonly id: string;
  readonly scope: Construct;
  /** The first endpoint has `serviceMetadata` if the usual name of its Service is taken. */
  readonly endpoints: [WorkloadTargetProps & { serviceMetadata?: ApiObjectMetadata }, ...ServingOptions[]];
}

/** A workload that could be scraped. `selected` holds all that its selector matches, itself included. */
interface Candidate {
  readonly object: AppObject;
  readonly workload: Workload;
  readonly selected: readonly Workload[];
  readonly endpoints: (ServingOptions & { port: number })[];
}

/** The collectors decide which annotations are scrapes already, and which endpoints can be scraped. */
export function unscrapedIn(where: Construct, options: ScrapeAllOptions): FoundMetrics[] {
  const rendered = preview(objectsOf(where.node.root).filter(isReadByChecker));
  const inputs = inputsByChart(rendered, options.collectors && collectorsOf(where, options.collectors));
  // Charts that define one workload are for different clusters, so a monitor in one does not count for another.
  const definers = new Map<string, Chart[]>();
  for (const { json, chart } of rendered.filter(({ json }) => READABLE_KINDS.includes(`${json.kind}`))) {
    append(definers, `${json.kind}/${json.metadata?.namespace}/${json.metadata?.name}`, chart);
  }
  const variants = new Set(gather([...definers.values()], (charts) => (charts[1] ? charts : undefined)));
  const shared = gather([...inputs], ([chart, ofChart]) => (variants.has(chart) ? undefined : ofChart));
  const byVariant = new Map<Chart | undefined, AppObject[]>();
  for (const one of objectsIn(where, where, READABLE_KINDS)) {
    append(byVariant, variants.has(one.apiObject.chart) ? one.apiObject.chart : undefined, one);
  }
  return gather([...byVariant], ([variant, objects]) => {
    // A workload of a shared chart is scraped if any chart scrapes it.
    const visible = variant ? [...shared, ...(inputs.get(variant) ?? [])] : [...inputs.values()].flat();
    return new Survey(new ClusterIndex(new Cluster(visible, {}), []), options).of(objects);
  });
}

/** Chooses the scrapes for the workloads of one cluster. */
class Survey {
  private readonly workloads: Map<string, Workload>;
  /** The names of the monitors and Services, each as `namespace/name`. */
  private readonly names: Set<string>;

  constructor(
    private readonly index: ClusterIndex,
    private readonly options: ScrapeAllOptions,
  ) {
    const idOf = ({ entry: { kind, metadata, name } }: Workload) => objectId(kind, metadata.namespace ?? '', name);
    this.workloads = new Map(index.workloads.map((one) => [idOf(one), one]));
    const monitors = index.jobs.filter(({ kind }) => kind.storedIn === 'object').map(({ source }) => source);
    const named = [...monitors, ...index.cluster.all('Service')];
    this.names = new Set(named.map(({ namespace, name }) => `${namespace}/${name}`));
  }

  of(objects: readonly AppObject[]): FoundMetrics[] {
    const candidates = objects.flatMap((object) => this.candidateOf(object) ?? []);
    const byId = new Map(candidates.map((one) => [one.workload.id, one]));
    const covered = new Set<string>();
    // A selector may also match a canary's pods. One scrape then serves both, and only if both would get the same one.
    const widestFirst = candidates.toSorted((a, b) => b.selected.length - a.selected.length);
    const chosen = new Set<Candidate>();
    for (const one of widestFirst) {
      const reached = one.selected.filter((other) => isReached(other, one));
      const isAlike = ({ id }: Workload) =>
        !covered.has(id) && isDeepStrictEqual(byId.get(id)?.endpoints, one.endpoints);
      if (!reached.every(isAlike)) continue;
      for (const { id } of reached) covered.add(id);
      chosen.add(one);
    }
    return gather(candidates, (one) => (chosen.has(one) ? this.scrapesFor(one) : undefined));
  }

  private candidateOf(object: AppObject): Candidate | undefined {
    const { index } = this;
    const existing = attempt(() => new ExistingWorkload(object.apiObject, object, true));
    const namespace = existing?.json.metadata.namespace ?? '';
    const workload = this.workloads.get(objectId(object.kind, namespace, object.name));
    const matchLabels = attempt(() => existing?.podsIn(namespace).podLabels);
    // An item of a List does not get the chart's namespace, so it is unclear where its Service would go.
    if (!workload || !matchLabels || (!namespace && object.apiObject.chart.namespace)) return undefined;
    if (workload.entry.defects.length || index.claims.isClaimed(workload.id) || optsOut(index, workload))
      return undefined;

    if (attempt(() => workloadIn(object.apiObject, propsOf(object, workload))) !== object) return undefined;

    const choices = this.kindsFor(object);
    const described = endpointsOf(object);
    const shown = shownEndpointsOf(index, workload).filter(({ port }) => !described.some((one) => one.port === port));
    const endpoints = [...described.filter((one) => isUsable(one, choices)), ...shown]
      .filter(({ path, secure }) => URL_PATH.test(path) && !(secure && choices.some(isByAnnotations)))
      .map(({ port, path, secure }) => ({ port, path, secure }));
    const selected = matching(index.discovery.workloads.in(workload.namespace), requirementsOf({ matchLabels }));
    return endpoints.length ? { object, workload, selected, endpoints } : undefined;
  }

  private kindsFor({ apiObject }: AppObject): KindChoice[] {
    const collectors = this.options.collectors ?? defaultOf(apiObject, 'collectors') ?? [];
    return kindsFor(apiObject, collectors, 'services');
  }

  private scrapesFor({ object, workload, endpoints }: Candidate): FoundMetrics[] {
    const { apiObject, kind, name } = object;
    const { namespace } = workload.entry.metadata;
    const scope = scopeFor(apiObject);
    return (this.kindsFor(object).some(isByAnnotations) ? endpoints.map((one) => [one]) : [endpoints]).flatMap(
      ([first, ...rest], i) => {
        const id = `Scrape.all-${objectId(kind, namespace ?? '', name).replaceAll('/', '_')}${i ? `_${first?.port}` : ''}`;
        const names = [name, `${name}-${first?.port}`, `${name}-${kind.toLowerCase()}-${first?.port}`].map(
          defaultServiceName,
        );
        const free = names.find((one) => !this.names.has(`${workload.namespace}/${one}`));
        if (!free || scope.node.tryFindChild(id)) return [];
        this.names.add(`${workload.namespace}/${free}`);
        const naming = free !== names[0] && { serviceMetadata: { name: free } };
        return { id, scope, endpoints: [{ ...first, ...naming, ...propsOf(object, workload) }, ...rest] };
      },
    );
  }
}

function propsOf({ apiObject, name }: AppObject, { entry }: Workload): WorkloadTargetProps {
  return { workload: apiObject, workloadName: name, namespace: entry.metadata.namespace || undefined };
}

/** Annotations can describe only one endpoint, and no TLS settings. */
const isByAnnotations = ({ kind }: KindChoice) => kind.isAnonymous;

/** Whether an endpoint that a construct has described is not a guess, and the collectors can read its Secrets. */
function isUsable(endpoint: ServedEndpoint, choices: readonly KindChoice[]): boolean {
  const { pods, auth, certificate } = endpoint;
  const needsTokenSecret = ({ kind }: KindChoice) => auth === MetricsAuth.TOKEN && !(certificate && kind.namesFiles);
  const lacksSecret = (choice: KindChoice) =>
    gather(choice.collectors, (one) => [profileOfCollector(one).secrets?.obstacle]).some(
      (obstacle) => obstacle && (needsTokenSecret(choice) || (certificate && !obstacle.sparesCertificates)),
    );
  return (
    !pods.unstated?.guessed && !(auth === MetricsAuth.TOKEN && pods.reviewsElsewhere) && !choices.some(lacksSecret)
  );
}

/**
 * Whether a candidate's scrape would also get a target from other pods that it selects. They may lack the named port.
 */
function isReached(other: Workload, { workload, endpoints }: Candidate): boolean {
  const names = endpoints.map(({ port }) => declaredPorts(workload).find((one) => one.containerPort === port)?.name);
  return names.some((name) =>
    name ? declaredPorts(other).some((one) => one.name === name) : !runsToCompletion(other),
  );
}

/** The chart, or the outermost construct in it that has the same `ScrapeDefaults` as the workload. */
function scopeFor(object: ApiObject): Construct {
  const { scopes } = object.node;
  const isAlike = (scope: Construct) => DEFAULT_KEYS.every((key) => defaultOf(scope, key) === defaultOf(object, key));
  return scopes.slice(scopes.indexOf(object.chart)).find(isAlike) ?? object;
}
