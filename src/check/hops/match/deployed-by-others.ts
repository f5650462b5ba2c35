/** A selector for something that others deploy may resemble an object of the input without being meant for it. */

import type { Entry } from '../../../cluster/entry';
import type { Labels } from '../../../kube/core-shapes';
import { ANNOTATIONS } from '../../../kube/own-keys';
import type { Requirement } from '../../../kube/selector';
import { own } from '../../../util/collections';
import type { ClusterIndex } from '../../scrape/cluster-index';

export function isDeployedByOthers({ cluster }: ClusterIndex, { annotations }: Entry): boolean {
  return !cluster.isComplete && own(annotations, ANNOTATIONS.external) === 'true';
}

/** Matches a key that names a program or a cluster, or that has an operator's own domain, as `cnpg.io/cluster` does. */
const NAMES_PROGRAM = /\b(app|application|name|cluster)$|^(?!app\.kubernetes\.io\/).*\//;
const NAMES_COPY = /\b(instance|release)$/;

/** `pg1` and `pg2` have one stem, and so do `shard-a` and `shard-b`. */
const stemOf = (value: string) => value.replace(/\d+|[-_.][a-z]$/g, '');

/** Whether the requirements that an object's labels do not meet ask for another program, or another copy of it. */
export function seeksAnother(unmet: readonly Requirement[], labels: Labels, isMixUp: boolean): boolean {
  return unmet.some(({ key, operator, values }) => {
    const actual = own(labels, key);
    if (operator === 'NotIn' || operator === 'DoesNotExist') return true;
    if (actual !== undefined && values.some((value) => stemOf(value) === stemOf(actual))) return true;
    return !isMixUp && (NAMES_PROGRAM.test(key) || (actual !== undefined && NAMES_COPY.test(key)));
  });
}
