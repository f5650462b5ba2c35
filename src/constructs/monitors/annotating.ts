/** Asks for a scrape with annotations on its Service or pods, for a collector that reads no monitors. */

import type { IConstruct } from 'constructs';
import type { Labels } from '../../kube/core-shapes';
import { LABEL_VALUE } from '../../kube/names';
import { own } from '../../util/collections';
import { type AppObject, addToMetadata } from '../objects/app-object';
import { includeInCheck } from '../objects/emit';
import type { ServiceJson, WorkloadJson } from '../objects/rendered-shapes';
import { checkName, misuse } from '../props/checks';
import type { Connection } from './connection';
import type { MonitorProps } from './scrape-options';

/** The objects that ask for a scrape already. A second set of annotations would replace the first. */
const annotated = new WeakSet<AppObject>();

/**
 * Puts the annotations that ask for the scrape on the Service or the pod template, and returns that object.
 *
 * `ours` are the annotations for the checker, which go in that object's own metadata.
 */
export function annotate(where: IConstruct, connection: Connection, props: MonitorProps, asking: Labels, ours: Labels) {
  if (props.metadata)
    throw misuse(where, 'the collector reads annotations, so no monitor is made; remove monitorMetadata');
  const { service, endpoint } = connection;
  const object = service ? service.object?.() : !endpoint.pods.unstated && endpoint.pods.workload;
  if (!object) {
    const text = service
      ? 'someone else deploys the Service, so it cannot be annotated; pass a target, or pods with via: ScrapeVia.SERVICE, so that a new Service is annotated'
      : `these pods may not be changed, so they cannot be annotated; ${endpoint.pods.selection ? 'set via to ScrapeVia.SERVICE' : 'remove via'}, so that a new Service is annotated instead`;
    throw misuse(where, text);
  }
  const conflict = annotationConflict(where, object, connection, asking);
  if (conflict) throw misuse(where, conflict);
  annotated.add(object);
  const labels = jobLabelOf(where, object, (service ?? endpoint.pods).labelOf('job'), props.job);
  object.amend<WorkloadJson>((json) => {
    const part = service ? json : json.spec.template;
    addToMetadata(part, 'annotations', asking);
    addToMetadata(part, 'labels', labels);
  });
  object.addMetadata('annotations', ours);
  includeInCheck(object);
  return object;
}

/** The collector copies the annotated object's labels onto its series, so a label named `job` sets the job. */
function jobLabelOf(
  where: IConstruct,
  object: AppObject,
  present: string | undefined,
  job: string | undefined,
): Labels {
  if (!job) return {};
  if ((present ?? job) === job) return { job: checkName(where, 'job, which goes into a label,', job, LABEL_VALUE) };
  throw misuse(
    where,
    `${object.title} has the label job: ${present}, which already sets the job; remove that label, or the job option`,
  );
}

function annotationConflict(where: IConstruct, object: AppObject, connection: Connection, asking: Labels) {
  const { kind, service, endpoint } = connection;
  const { pods, port, path } = endpoint;
  if (annotated.has(object)) {
    return `${object.title} is annotated for a scrape already; give this scrape a Service of its own`;
  }

  const ofPods = pods.workload?.read<WorkloadJson>(where).spec.template.metadata?.annotations;
  const byPods = service && kind.read({ namespace: '', name: '', body: { spec: ofPods } })[0]?.endpoints[0];
  if (byPods && (byPods.port?.number ?? port) === port && (byPods.path ?? '/metrics') === path) {
    return `the pods of ${pods.workload?.name} ask for this scrape with annotations already, so each series would be stored twice; remove those annotations, or leave this collector out`;
  }

  // Annotations that are there already may serve another collector, so they are not overwritten.
  const present = (service ? object.read<ServiceJson>(where).metadata?.annotations : ofPods) ?? {};
  const [prefix] = Object.keys(asking).map((key) => key.slice(0, key.indexOf('/') + 1));
  const key = Object.keys(present).find((one) => one.startsWith(`${prefix}`) && own(asking, one) !== present[one]);
  if (!key) return undefined;
  return `${object.title} has the annotation ${key}: ${present[key]} already; remove it, or scrape through a Service of its own`;
}
