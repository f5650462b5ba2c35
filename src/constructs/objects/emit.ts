/** Adds our objects to an app, and has the check at synthesis cover them. */

import {
  ApiObject,
  type ApiObjectMetadata,
  type ApiObjectMetadataDefinition,
  type ApiObjectProps,
  type Chart,
} from 'cdk8s';
import type { IApiEndpoint, IApiResource } from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import { cached } from '../../util/collections';
import { misuse } from '../props/checks';
import { ourObjects } from '../synthesis/check-app';
import { ScrapeCheck } from '../synthesis/scrape-check';
import type { AppObject } from './app-object';

/** A construct that represents one Kubernetes object. A role of any cdk8s-plus version can allow access to it. */
export abstract class MetricsResource extends Construct implements IApiResource, IApiEndpoint {
  /** The name that RBAC rules use for its kind, such as `servicemonitors`. */
  abstract readonly resourceType: string;
  protected abstract readonly apiObject: ApiObject;

  /** The object's name. */
  get name(): string {
    return this.apiObject.name;
  }

  /** The object's name, for an RBAC rule that allows access to only this object. */
  get resourceName(): string | undefined {
    return this.name;
  }

  /** The object's kind. */
  get kind(): string {
    return this.apiObject.kind;
  }

  /** The object's API group and version. */
  get apiVersion(): string {
    return this.apiObject.apiVersion;
  }

  /** The object's API group, or `core` if it has none. */
  get apiGroup(): string {
    return this.apiObject.apiGroup;
  }

  /** The object's metadata, to which labels and annotations can still be added. */
  get metadata(): ApiObjectMetadataDefinition {
    return this.apiObject.metadata;
  }

  /** Returns this object, for the rules of a cdk8s-plus `ClusterRole`. */
  asApiResource(): IApiResource | undefined {
    return this;
  }

  /** Returns nothing, because the object is not a non-resource URL. */
  asNonApiResource(): string | undefined {
    return undefined;
  }
}

export type NamedMetadata = ApiObjectMetadata & { readonly name: string };

/** Adds a plain ApiObject. Patches work on that, unlike on the generated classes of cdk8s-plus. */
export function emit(scope: Construct, id: string, manifest: ApiObjectProps & { metadata: NamedMetadata }): ApiObject {
  const object = new ApiObject(scope, id, manifest);
  if (manifest.kind.startsWith('Cluster')) Object.assign(object.metadata, { namespace: undefined });
  reserveName(object);
  return object;
}

const objectsByChart = new WeakMap<Chart, Map<string, ApiObject>>();

/** Refuses a second object of one name, which would overwrite the first when applied. */
export function reserveName(object: ApiObject): void {
  const { chart, apiGroup, kind, name, metadata } = object;
  if (!objectsByChart.has(chart)) ScrapeCheck.of(object);
  const byId = cached(objectsByChart, chart, () => new Map<string, ApiObject>());
  const id = `${apiGroup}/${kind}/${metadata.namespace ?? ''}/${name}`;
  const first = byId.get(id);
  if (first && isInTree(first)) {
    throw misuse(
      object.node.scope ?? object,
      `${kind} ${name} is already made by ${first.node.scope?.node.path}; give one of them another name in its metadata`,
    );
  }
  byId.set(id, object);
  ourObjects.add(object);
}

/** Has synthesis fail on any error in a scrape that involves an object which someone else wrote. */
export function includeInCheck({ apiObject }: AppObject): void {
  ourObjects.add(apiObject);
  ScrapeCheck.of(apiObject);
}

function isInTree({ node }: ApiObject): boolean {
  return node.scopes.every((one) => !one.node.scope || one.node.scope.node.tryFindChild(one.node.id) === one);
}
