import { ApiObject, type ApiObjectMetadata, type ApiObjectProps, type Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import { append } from '../../util/collections';
import { misuse } from '../props/misuse';
import { markAsOurs, ScrapeCheck } from '../synthesis/scrape-check';

export interface Manifest extends ApiObjectProps {
  readonly metadata: ApiObjectMetadata & { readonly name: string };
}

const taken = new WeakMap<Chart, Map<string, ApiObject[]>>();

/** Adds a plain ApiObject, on which patches work, unlike on the generated classes. */
export function emit(scope: Construct, id: string, manifest: Manifest): ApiObject {
  const object = new ApiObject(scope, id, manifest);
  if (manifest.kind.startsWith('Cluster')) Object.assign(object.metadata, { namespace: undefined });
  reserveName(object);
  return object;
}

/** Refuses a second object of one name, which would overwrite the first when applied. */
export function reserveName(object: ApiObject): void {
  const names = namesIn(object.chart);
  const { apiGroup, kind, metadata } = object;
  const first = names
    .get(object.name)
    ?.findLast(
      (one) => one.kind === kind && one.apiGroup === apiGroup && one.metadata.namespace === metadata.namespace,
    );
  if (first && isInTree(first)) {
    throw misuse(
      object.node.scope ?? object,
      `${object.kind} ${object.name} is already made by ${first.node.scope?.node.path}; give one of them another name in its metadata`,
    );
  }
  append(names, object.name, object);
  markAsOurs(object);
}

function namesIn(chart: Chart): Map<string, ApiObject[]> {
  let names = taken.get(chart);
  if (!names) {
    names = new Map();
    taken.set(chart, names);
    ScrapeCheck.of(chart);
  }
  return names;
}

/** Has synthesis fail on any error in a scrape that involves this object. */
export function includeInCheck(object: ApiObject): void {
  markAsOurs(object);
  ScrapeCheck.of(object);
}

function isInTree({ node }: ApiObject): boolean {
  return node.scopes.every((one) => !one.node.scope || one.node.scope.node.tryFindChild(one.node.id) === one);
}
