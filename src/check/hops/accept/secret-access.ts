/** Whether a collector that has no operator to read Secrets and ConfigMaps for it may read them. */

import { showAccount } from '../../../cluster/cluster';
import type { Entry } from '../../../cluster/entry';
import { type Place, place } from '../../../cluster/place';
import type { Stores } from '../../../cluster/stores';
import { apiAccountOf, type SecretAccess } from '../../../collectors/profile';
import { objectId } from '../../../kube/names';
import type { Reference } from '../../../prometheus/job';
import { every } from '../../../util/maybe';
import type { Path } from '../../../util/path';
import { assuming, doubtedInPart, flawed, lacking, type Outcome, PASS, unknown } from '../../results/outcome';
import { grantingCollector } from '../../scrape/grants';
import type { KnownCollector } from '../../scrape/known-collector';
import { secretForbidden, secretNotRefreshed } from './rules';

/** `holder` is the path of the endpoint in `source`. */
export function mayReadSecret(
  stores: Stores,
  collector: KnownCollector | undefined,
  source: Entry,
  holder: Path,
  reference: Reference,
): Outcome {
  const access = reference.store === 'Secret' ? collector?.secrets : collector?.configMaps;
  if (!collector || !access) return PASS;
  const { cluster } = stores;
  const { verbs, readsAll, isGranted } = access;
  const { store, name, namespace = source.namespace } = reference;
  const account = apiAccountOf(collector);
  const resource = `${store.toLowerCase()}s`;
  const request = { resource, namespace, name: readsAll ? undefined : name };
  const at = place(source, ...holder, ...reference.path);
  const id = objectId(store, namespace, name);
  const isAllowed = isGranted || every(verbs, (verb) => cluster.rbac.allows(account, { ...request, verb }));
  if (isAllowed) return staysFresh(access, namespace, id, at);

  const rule = { apiGroups: [''], resources: [resource], resourceNames: [name], verbs: [...verbs] };
  const remedy =
    !readsAll &&
    grantingCollector(cluster, collector, source, { purpose: store.toLowerCase(), rules: [rule], namespace });
  const problem = secretForbidden({ account: showAccount(account), verbs, secret: id, readsAll }, remedy);
  if (isAllowed === undefined) return unknown(problem.message);
  // Whoever ships a Secret for a collector that is known to lack the right ships the Role too.
  const isShipped = !collector.entry && stores.holding(reference, namespace);
  return (isShipped ? doubtedInPart : lacking)(cluster.isComplete, problem, at);
}

/** A Secret that can be read passes, with what it takes for the collector to see a later value too. */
function staysFresh({ assumption, caching }: SecretAccess, namespace: string, secret: string, at: Place): Outcome {
  const home = namespace || "the monitor's namespace";
  if (!caching || caching.watched.includes(namespace)) return assuming(PASS, assumption ? [assumption(home)] : []);
  const fix = caching.fix(home);
  if (caching.isSure && namespace) return flawed(secretNotRefreshed({ secret, fix }), at);
  return assuming(PASS, [`the collector sees a new value of ${secret}; for that, ${fix}`]);
}
