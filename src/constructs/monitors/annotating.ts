/** Asks for a scrape with annotations on the Service or the pods, and no object of its own. */

import type { IConstruct } from 'constructs';
import type { Labels } from '../../kube/core-shapes';
import { own } from '../../util/collections';
import { type AppObject, addToMetadata } from '../objects/app-object';
import { includeInCheck } from '../objects/emit';
import type { WorkloadJson } from '../objects/rendered-shapes';
import { misuse } from '../props/checks';
import type { Connection } from './connection';

/** The objects that ask for a scrape already. A second set of annotations would replace the first. */
const annotated = new WeakSet<AppObject>();

/**
 * Returns the object that it annotates.
 *
 * `asking` are the annotations that ask for the scrape, and `ours` are those that we would put on a monitor.
 */
export function annotate(where: IConstruct, connection: Connection, asking: Labels, ours: Labels): AppObject {
  const object = objectToAnnotate(where, connection);
  const partOf = (json: WorkloadJson) => (connection.service ? json : json.spec.template);
  if (annotated.has(object)) {
    throw misuse(
      where,
      `${object.kind} ${object.name} is annotated for a scrape already; give this one a Service of its own`,
    );
  }
  annotated.add(object);
  if (connection.service) refuseAnnotatedPods(where, connection);
  refuseOthers(where, object, partOf(object.read(where)).metadata?.annotations ?? {}, asking);
  object.amend<WorkloadJson>((json) => addToMetadata(partOf(json), 'annotations', asking));
  object.addMetadata('annotations', ours);
  includeInCheck(object);
  return object;
}

function objectToAnnotate(where: IConstruct, { service, endpoint: { pods } }: Connection): AppObject {
  const object = service ? service.object?.() : !pods.unstated && pods.workload;
  if (object) return object;
  const text = service
    ? 'someone else deploys the Service, so it cannot be annotated; pass a target in place of service, which gets a Service of its own'
    : 'these pods may not be changed, so they cannot be annotated; remove via, so that a new Service is';
  throw misuse(where, text);
}

/** Pods that have annotations of their own would be scraped twice. */
function refuseAnnotatedPods(where: IConstruct, { kind, endpoint: { pods, port, path } }: Connection): void {
  const spec = pods.workload?.read<WorkloadJson>(where).spec.template.metadata?.annotations;
  const asked = kind.read({ namespace: '', name: '', body: { spec } })[0]?.endpoints[0];
  if (!asked || (asked.port?.number ?? port) !== port || (asked.path ?? '/metrics') !== path) return;
  throw misuse(
    where,
    `the pods of ${pods.workload?.name} ask for this scrape with annotations already, so it would be stored twice; remove those, or this collector`,
  );
}

/** Annotations that are there already may serve another collector, so they are not overwritten. */
function refuseOthers(where: IConstruct, { kind, name }: AppObject, present: Labels, asking: Labels): void {
  const [prefix] = Object.keys(asking).map((key) => key.slice(0, key.indexOf('/') + 1));
  const key = Object.keys(present).find((one) => one.startsWith(`${prefix}`) && own(asking, one) !== present[one]);
  if (!key) return;
  throw misuse(
    where,
    `${kind} ${name} has the annotation ${key}: ${present[key]} already; remove it, or scrape through a Service of its own`,
  );
}
