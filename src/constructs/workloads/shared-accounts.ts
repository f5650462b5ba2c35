/** What a workload's ServiceAccount is granted, every pod that runs as it gets. */

import type { IConstruct } from 'constructs';
import { append, isRecord } from '../../util/collections';
import { valueAt } from '../../util/path';
import { type ExistingObject, objectsIn, tryRead } from '../objects/existing-object';
import { whenFinished } from '../objects/finished-app';
import { checkMember } from '../props/checks';
import { misuse } from '../props/misuse';
import { WiredWorkload } from './wired-workload';

/** Where workloads keep their pods' settings. Many custom resources name an account in their own `spec`. */
const POD_SPECS = [['spec'], ['spec', 'template', 'spec'], ['spec', 'jobTemplate', 'spec', 'template', 'spec']];

/** The account that an object's pods run as, if it has pods. */
function accountOf(json: unknown): string | undefined {
  for (const spec of POD_SPECS.map((path) => valueAt(json, path)).filter(isRecord)) {
    const name = spec.serviceAccountName || spec.serviceAccount || (spec.containers && 'default');
    if (typeof name === 'string') return name;
  }
  return undefined;
}

/** An object with no namespace is taken to be applied with the rest of its chart, or else to `default`. */
function unplacedKey({ holder }: ExistingObject, account: string): string {
  return `${holder.chart.node.addr}/${account}`;
}

function usersByAccount(root: IConstruct): Map<string, ExistingObject[]> {
  const users = new Map<string, ExistingObject[]>();
  for (const object of objectsIn(root, root)) {
    const json = tryRead<{ metadata?: { namespace?: string } }>(object);
    const account = accountOf(json);
    if (!account) continue;
    const namespace = json?.metadata?.namespace || WiredWorkload.of(root, object)?.pods.namespace;
    append(users, `${namespace ?? 'default'}/${account}`, object);
    if (!namespace) append(users, unplacedKey(object, account), object);
  }
  return users;
}

const checkAccounts = whenFinished<{ where: IConstruct; workload: WiredWorkload }>((root, all) => {
  const granted = all.filter(({ workload }) => workload.rights.size);
  if (!granted.length) return;
  const users = usersByAccount(root);
  // Workloads with the same account and right have the same answer.
  const cleared = new Set<string>();
  for (const { where, workload } of granted) {
    const { namespace, serviceAccountName: account } = workload.pods;
    const keys = [`${namespace}/${account}`, unplacedKey(workload.object, account)];
    for (const [key, right] of keys.flatMap((key) => [...workload.rights].map((right) => [key, right] as const))) {
      if (cleared.has(`${key} ${right}`)) continue;
      cleared.add(`${key} ${right}`);
      const other = users.get(key)?.find((one) => !needs(where, one, workload, right));
      if (other) throw sharedWith(where, workload, other, right);
    }
  }
});

/** Charts for several clusters may each define the same workload. */
function needs(where: IConstruct, other: ExistingObject, { object }: WiredWorkload, right: string): boolean {
  return (
    (other.kind === object.kind && other.name === object.name) || !!WiredWorkload.of(where, other)?.rights.has(right)
  );
}

function sharedWith(where: IConstruct, { object, pods }: WiredWorkload, other: ExistingObject, right: string): Error {
  return misuse(
    where,
    `${other.kind} ${other.name} runs as ServiceAccount ${pods.serviceAccountName} too, so it would also get the right to ${right}; give ${object.kind} ${object.name} a ServiceAccount of its own, or set allowSharedAccount`,
  );
}

/** Has synthesis throw if anything else in the app would get a right that only this workload needs. */
export function refuseSharedAccount(where: IConstruct, workload: WiredWorkload, isAllowed?: boolean): void {
  checkMember(where, 'allowSharedAccount', isAllowed, { yes: true, no: false });
  if (!isAllowed) checkAccounts(where, { where, workload });
}
