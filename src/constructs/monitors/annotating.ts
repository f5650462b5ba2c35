/** Asks for a scrape with annotations on the Service or the pods, and no object of its own. */

import type { ApiObject, ApiObjectMetadata } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { Labels } from '../../kube/core-shapes';
import { own } from '../../util/collections';
import { includeInCheck } from '../objects/emit';
import type { ExistingObject } from '../objects/existing-object';
import type { WorkloadJson } from '../objects/rendered-shapes';
import { misuse } from '../props/misuse';
import type { Connection } from './connection';

interface Annotated {
  metadata?: { annotations?: Labels };
}

export interface AnnotationRequest {
  /** Those that ask for the scrape. */
  readonly asking: Labels;
  /** Ours, which a monitor would have. */
  readonly notes: Labels;
  readonly metadata?: ApiObjectMetadata;
}

/** The objects that ask for a scrape already. A second set of annotations would replace the first. */
const askers = new WeakMap<ApiObject, Set<string>>();

/** Returns what was annotated. */
export function annotate(where: IConstruct, connection: Connection, request: AnnotationRequest): ExistingObject {
  const { asking, notes, metadata } = request;
  if (metadata) throw misuse(where, 'annotations make no monitor to give metadata to; remove monitorMetadata');
  const object = holderOf(where, connection);
  const partOf = (json: unknown) => (connection.service ? json : (json as WorkloadJson).spec.template) as Annotated;
  reserve(where, object);
  if (connection.service) refuseAnnotatedPods(where, connection);
  refuseOthers(where, object, partOf(object.read(where)).metadata?.annotations ?? {}, asking);
  object.amend((json) => {
    const part = partOf(json);
    part.metadata = { ...part.metadata, annotations: { ...part.metadata?.annotations, ...asking } };
  });
  for (const [key, value] of Object.entries(notes)) object.addAnnotation(key, value);
  includeInCheck(object.holder);
  return object;
}

function holderOf(where: IConstruct, { service, endpoint: { pods } }: Connection): ExistingObject {
  const object = service ? service.object?.() : !pods.unstated && pods.workload;
  if (object) return object;
  const text = service
    ? 'someone else deploys the Service, so it cannot be annotated; pass a target in place of service, which gets a Service of its own'
    : 'these pods may not be changed, so they cannot be annotated; remove via, so that a new Service is';
  throw misuse(where, text);
}

function reserve(where: IConstruct, { holder, kind, name }: ExistingObject): void {
  const taken = askers.get(holder) ?? new Set();
  if (taken.has(`${kind}/${name}`)) {
    throw misuse(where, `${kind} ${name} is annotated for a scrape already; give this one a Service of its own`);
  }
  askers.set(holder, taken.add(`${kind}/${name}`));
}

/** The collector would scrape them by their own annotations too. */
function refuseAnnotatedPods(where: IConstruct, { kind, endpoint: { pods, port, path } }: Connection): void {
  const spec = pods.workload?.read<WorkloadJson>(where).spec.template.metadata?.annotations;
  const asked = kind.read({ namespace: '', name: '', body: { spec } })[0]?.endpoints[0];
  if (!asked || (asked.port?.number ?? port) !== port || (asked.path ?? '/metrics') !== path) return;
  throw misuse(
    where,
    `the pods of ${pods.workload?.name} ask for this scrape with annotations already, so it would be stored twice; remove those, or this collector`,
  );
}

/** What is there already may serve another collector, so it is not overwritten. */
function refuseOthers(where: IConstruct, { kind, name }: ExistingObject, present: Labels, asking: Labels): void {
  const [prefix] = Object.keys(asking).map((key) => key.slice(0, key.indexOf('/') + 1));
  const key = Object.keys(present).find((one) => one.startsWith(`${prefix}`) && own(asking, one) !== present[one]);
  if (!key) return;
  throw misuse(
    where,
    `${kind} ${name} has the annotation ${key}: ${present[key]} already; remove it, or scrape through a Service of its own`,
  );
}
