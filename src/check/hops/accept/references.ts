/** Whether the Secrets and ConfigMaps that a job names contain what it needs, and its collector may read them. */

import { showAccount } from '../../../cluster/cluster';
import type { Place } from '../../../cluster/place';
import { below, type MaybeRemedy, setField, theOnly } from '../../../cluster/remedy';
import type { Store, Stores } from '../../../cluster/stores';
import { apiAccountOf, type SecretAccess } from '../../../collectors/profile';
import { nounOf } from '../../../kinds/catalogue';
import { objectId } from '../../../kube/names';
import { OPENSHIFT } from '../../../kube/well-known';
import type { Reference } from '../../../prometheus/job';
import { every } from '../../../util/maybe';
import { showPath, valueAt } from '../../../util/path';
import { isSimilar } from '../../../util/similar-words';
import {
  assuming,
  doubtedInPart,
  fail,
  flawed,
  lacking,
  type Outcome,
  PASS,
  type Problem,
  unknown,
} from '../../results/outcome';
import type { KnownCollector } from '../../scrape/collectors';
import { grantingCollector } from '../../scrape/grants';
import { holdsCertificate, issuance } from '../tls/certificates';
import { RULES } from './rules';

/** Whether the store that a reference names exists, and has a usable value under the key. `at` is the reference. */
export function holdsValue(stores: Stores, reference: Reference, at: Place): Outcome {
  const { name, key, namespace = at.entry.namespace } = reference;
  const field = showPath(reference.path);
  const absent = (id: string, what = id): Problem => {
    const message = `${field} names ${what}, which nothing in the input creates`;
    const fix = `create what is missing in the ${nounOf(at.entry.kind)}'s namespace, or correct the name`;
    return { ...RULES['reference-missing'](message, fix), absent: id };
  };
  const store = stores.holding(reference, namespace);
  if (!store) {
    const isSure = !name || stores.surelyLacks(reference.store, namespace, name);
    return lacking(isSure, absent(objectId(reference.store, namespace, name)), at);
  }
  const issued = issuance(stores, store);
  if (issued.status !== 'pass') return issued;
  const otherKey = correctingKey(store, reference, at);
  if (!store.has(key)) {
    const message = `${field} names key "${key}" of ${store.id}, which has ${store.keys.join(', ') || 'no keys'}`;
    const fix = `correct the key, or add it to the ${reference.store}`;
    const problem = RULES['reference-missing'](message, fix, otherKey);
    return lacking(store.has(key) === false, problem, at);
  }
  const account = store.account && { namespace, name: store.account };
  if (account && stores.cluster.lacksAccount(account))
    return fail(absent(showAccount(account), `the token of ${showAccount(account)}`), at);
  return reference.isCertificate ? holdsCertificate(stores, store, reference, at, otherKey) : PASS;
}

/** The keys under which each kind of value is usually kept, by the last step of a reference's path. */
const USUAL_KEYS: Readonly<Record<string, readonly string[]>> = {
  ca: ['ca.crt', OPENSHIFT.caKey],
  cert: ['tls.crt'],
  key: ['tls.key'],
  keySecret: ['tls.key'],
  credentials: ['token'],
  bearerTokenSecret: ['token'],
  username: ['username'],
  password: ['password'],
};

/** Corrects a reference's key to the store's usual key for such a value, or else to a similar one. */
function correctingKey(store: Store, { path, key }: Reference, at: Place): MaybeRemedy {
  const others = store.keys.filter((one) => one !== key);
  const usual = USUAL_KEYS[`${path.at(-1)}`] ?? [];
  const meant =
    theOnly(others.filter((one) => usual.includes(one))) ?? theOnly(others.filter((one) => isSimilar(one, key)));
  const within = [['key'], ['secret', 'key'], ['configMap', 'key']].find(
    (steps) => valueAt(at.entry.body, [...at.path, ...steps]) === key,
  );
  return !!meant && within && setField(showPath([...path, ...within]), below(at, ...within), meant);
}

/** A collector that has no operator to read Secrets and ConfigMaps for it needs the right to read them itself. */
export function mayReadSecret(
  stores: Stores,
  collector: KnownCollector | undefined,
  reference: Reference,
  at: Place,
): Outcome {
  const access = reference.store === 'Secret' ? collector?.secrets : collector?.configMaps;
  if (!collector || !access) return PASS;
  const { cluster } = stores;
  const { verbs, readsAll, isGranted } = access;
  const { store, name, namespace = at.entry.namespace } = reference;
  const account = apiAccountOf(collector);
  const resource = `${store.toLowerCase()}s`;
  const request = { resource, namespace, name: readsAll ? undefined : name };
  const id = objectId(store, namespace, name);
  const isAllowed = isGranted || every(verbs, (verb) => cluster.rbac.allows(account, { ...request, verb }));
  if (isAllowed) return staysFresh(access, namespace, id, at);

  const rule = { apiGroups: [''], resources: [resource], resourceNames: [name], verbs: [...verbs] };
  const remedy =
    !readsAll &&
    grantingCollector(cluster, collector, at.entry, { purpose: store.toLowerCase(), rules: [rule], namespace });
  const message = `nothing in the input lets ${showAccount(account)} ${verbs.join(', ')} ${id}`;
  const fix = `grant that with a Role and a RoleBinding in the ${store}'s namespace${readsAll ? `, for all the ${store}s there` : ''}`;
  const problem = RULES['secret-forbidden'](message, fix, remedy);
  if (isAllowed === undefined) return unknown(message);
  // If a preset's collector cannot read Secrets, a chart that ships the Secret should ship the Role too.
  const isShipped = !collector.entry && stores.holding(reference, namespace);
  return (isShipped ? doubtedInPart : lacking)(cluster.isComplete, problem, at);
}

/** Passes a Secret that the collector can read, and says what the collector needs in order to notice changes to it. */
function staysFresh({ assumption, caching }: SecretAccess, namespace: string, secret: string, at: Place): Outcome {
  const home = namespace || "the monitor's namespace";
  if (!caching || caching.watched.includes(namespace)) return assuming(PASS, assumption ? [assumption(home)] : []);
  const fix = caching.fix(home);
  const message = `the target allocator reads ${secret} once, so it misses a value that is filled in or changed later`;
  if (caching.isSure && namespace) return flawed(RULES['secret-not-refreshed'](message, fix), at);
  return assuming(PASS, [`the collector notices when ${secret} changes; to make sure, ${fix}`]);
}
