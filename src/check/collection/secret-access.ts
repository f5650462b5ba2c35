/** Whether a collector that has no operator to read Secrets for it may read them. */

import { apiAccountOf } from '../../collectors/profile';
import { objectId } from '../../kube/names';
import type { Reference } from '../../prometheus/located-job';
import { every } from '../../util/maybe';
import type { Path } from '../../util/path';
import { showAccount } from '../model/cluster';
import type { Entry } from '../model/entry';
import { place } from '../model/place';
import type { Stores } from '../model/stores';
import { assuming, doubtedInPart, lacking, type Outcome, PASS, unknown } from '../outcome';
import { granting } from '../remedies/grants';
import { rules } from '../rules';
import type { KnownCollector } from './known-collector';

/** `holder` is the path of the endpoint in `source`. */
export function mayReadSecret(
  stores: Stores,
  collector: KnownCollector | undefined,
  source: Entry,
  holder: Path,
  reference: Reference,
): Outcome {
  if (!collector?.secrets || reference.store !== 'Secret') return PASS;
  const { cluster } = stores;
  const { verbs, readsAll, isGranted, assumption } = collector.secrets;
  const { name, namespace = source.namespace } = reference;
  const account = apiAccountOf(collector);
  const request = { resource: 'secrets', namespace, name: readsAll ? undefined : name };
  const isAllowed = isGranted || every(verbs, (verb) => cluster.rbac.allows(account, { ...request, verb }));
  if (isAllowed) return assuming(PASS, assumption ? [assumption(namespace || "the monitor's namespace")] : []);

  const rule = { apiGroups: [''], resources: ['secrets'], resourceNames: [name], verbs: [...verbs] };
  const remedy = !readsAll && granting(cluster, { account, purpose: 'secret', rules: [rule], namespace });
  const values = { account: showAccount(account), verbs, secret: objectId('Secret', namespace, name), readsAll };
  const problem = rules.secretForbidden(values, remedy);
  if (isAllowed === undefined) return unknown(problem.message);
  // Whoever ships a Secret for a collector that is known to lack the right ships the Role too.
  const isShipped = !collector.entry && stores.holding(reference, namespace);
  return (isShipped ? doubtedInPart : lacking)(
    cluster.isComplete,
    problem,
    place(source, ...holder, ...reference.path),
  );
}
