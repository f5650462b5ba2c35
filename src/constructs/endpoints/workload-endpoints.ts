import type { ApiObject } from 'cdk8s';
import { cached } from '../../util/collections';
import type { ExistingObject } from '../objects/existing-object';
import type { ServedEndpoint } from './served-endpoint';

/** What has been said about one workload's endpoints, by whichever constructs. */
export interface WorkloadEndpoints {
  /** One for each port. */
  readonly all: ServedEndpoint[];
  readonly policedPorts: Set<number>;
}

const byHolder = new WeakMap<ApiObject, Map<string, WorkloadEndpoints>>();

export function endpointsOf({ holder, kind, name }: ExistingObject): WorkloadEndpoints {
  const inHolder = cached(byHolder, holder, () => new Map<string, WorkloadEndpoints>());
  return cached(inHolder, `${kind}/${name}`, () => ({ all: [], policedPorts: new Set() }));
}
