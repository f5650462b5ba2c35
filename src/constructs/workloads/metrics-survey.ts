/** Finds the workloads that show metrics and have no scrape yet. */

import type { ApiObjectMetadata, Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import { ClusterIndex } from '../../check/scrape/cluster-index';
import { optsOut, shownEndpointsOf } from '../../check/shown-metrics';
import { Cluster } from '../../cluster/cluster';
import type { Workload } from '../../cluster/workloads';
import type { Collector } from '../../collectors/stacks/collector';
import { objectId } from '../../kube/names';
import { attempt } from '../../util/attempt';
import { gather } from '../../util/collections';
import { type ServingOptions, URL_PATH } from '../endpoints/endpoint-options';
import { endpointsOf } from '../endpoints/served-endpoint';
import { type AppObject, objectsIn } from '../objects/app-object';
import { READABLE_KINDS } from '../objects/rendered-shapes';
import { objectsOf, preview } from '../synthesis/render';
import { ExistingWorkload } from './existing-workload';
import type { WorkloadTargetProps } from './workload-reading';

/** The place and the props of one Scrape. */
export interface FoundMetrics {
  readonly id: string;
  readonly scope: Construct;
  /** The first has metadata where the usual name is taken. */
  readonly endpoints: [WorkloadTargetProps & Naming, ...ServingOptions[]];
}

interface Naming {
  readonly serviceMetadata?: ApiObjectMetadata;
  readonly monitorMetadata?: ApiObjectMetadata;
}

/** The options of `Scrape.all` that decide what is scraped already, and what can be. */
interface SurveyOptions {
  readonly collectors?: readonly Collector[];
  readonly via?: string;
}

export function unscrapedIn(where: Construct, _options: SurveyOptions = {}): FoundMetrics[] {
  const inputs = preview(objectsOf(where.node.root)).map(({ json }) => ({ object: json, origin: {} }));
  const index = new ClusterIndex(new Cluster(inputs, {}), []);
  const byId = new Map(index.workloads.map((one) => [one.id, one]));
  return gather(objectsIn(where, where, READABLE_KINDS), (object): FoundMetrics[] => {
    const existing = attempt(() => new ExistingWorkload(where, object, true));
    const namespace = existing?.json.metadata.namespace ?? '';
    const workload = existing && byId.get(objectId(object.kind, namespace, object.name));
    if (!workload || index.claims.isClaimed(workload.id) || optsOut(index, workload)) return [];
    const [first, ...rest] = endpointsFor(index, object, workload);
    const scope: Chart = object.apiObject.chart;
    const id = ['Scrape', object.kind, namespace, object.name].join('.');
    if (!first || scope.node.tryFindChild(id)) return [];
    return [{ id, scope, endpoints: [{ ...first, workload: object.apiObject, workloadName: object.name }, ...rest] }];
  });
}

function endpointsFor(index: ClusterIndex, object: AppObject, workload: Workload): ServingOptions[] {
  const described = endpointsOf(object);
  const shown = shownEndpointsOf(index, workload).filter(
    ({ port, path }) => URL_PATH.test(path) && !described.some((one) => one.port === port),
  );
  return [...described.filter(({ pods }) => !pods.unstated?.guessed).map(({ port }) => ({ port })), ...shown];
}
