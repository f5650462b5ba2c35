import { createPrivateKey, type X509Certificate } from 'node:crypto';
import { showAccount } from '../../../cluster/cluster';
import type { Entry } from '../../../cluster/entry';
import { type Place, place } from '../../../cluster/place';
import { below, type MaybeRemedy, setField, theOnly } from '../../../cluster/remedy';
import { isSimilar } from '../../../cluster/similar-words';
import type { Store, Stores } from '../../../cluster/stores';
import { apiAccountOf, type SecretAccess } from '../../../collectors/profile';
import { objectId } from '../../../kube/names';
import { OPENSHIFT } from '../../../kube/well-known';
import type { Reference } from '../../../prometheus/job';
import { every } from '../../../util/maybe';
import { type Path, showPath, valueAt } from '../../../util/path';
import { assuming, doubtedInPart, fail, flawed, lacking, type Outcome, PASS, unknown } from '../../results/outcome';
import type { KnownCollector } from '../../scrape/collectors';
import { grantingCollector } from '../../scrape/grants';
import { issuance, parsePem } from '../tls/certificates';
import { invalidCertificate, referenceMissing, secretForbidden, secretNotRefreshed } from './rules';

/** Whether the Secrets and ConfigMaps that a job names hold what it needs. */

/** `holder` is the path of the endpoint in `source`. */
export function readable(stores: Stores, source: Entry, holder: Path, reference: Reference): Outcome {
  const { name, key, namespace = source.namespace } = reference;
  const [field, at] = [showPath(reference.path), place(source, ...holder, ...reference.path)];
  const store = stores.holding(reference, namespace);
  if (!store) {
    const problem = referenceMissing({ field, store: objectId(reference.store, namespace, name) });
    return lacking(!name || stores.surelyLacks(reference.store, namespace, name), problem, at);
  }
  const issued = issuance(stores, store);
  if (issued.status !== 'pass') return issued;
  if (!store.has(key)) {
    const problem = referenceMissing(
      { field, store: store.id, key, keys: [...store.keys] },
      namingKey(store, reference, at),
    );
    return lacking(store.has(key) === false, problem, at);
  }
  const account = store.account && { namespace, name: store.account };
  if (account && stores.cluster.lacksAccount(account)) {
    return fail(referenceMissing({ field, store: `the token of ${showAccount(account)}` }), at);
  }
  return reference.isCertificate ? holdsCertificate(stores, store, reference, at) : PASS;
}

function holdsCertificate(stores: Stores, store: Store, reference: Reference, at: Place): Outcome {
  const { path, key, pairedKey } = reference;
  const invalid = (text: string) =>
    invalidCertificate({ field: showPath(path), store: store.id, text }, namingKey(store, reference, at));
  if (store.certificate || store.servingFor) return key === 'tls.key' ? fail(invalid('is a private key'), at) : PASS;
  const text = store.text(key);
  if (!text) return PASS;
  const [certificate] = parsePem(text) ?? [];
  if (!certificate) {
    const problem = invalid('is not a PEM certificate');
    // Manifests that are passed around often hold a stand-in for the real value.
    const isReal = stores.cluster.isComplete || text.includes('-----BEGIN');
    return doubtedInPart(isReal, problem, at);
  }
  const keyText = pairedKey && stores.holding(pairedKey, store.namespace)?.text(pairedKey.key);
  return !keyText || pairs(certificate, keyText) ? PASS : fail(invalid('does not pair with keySecret'), at);
}

function pairs(certificate: X509Certificate, key: string): boolean {
  try {
    return certificate.checkPrivateKey(createPrivateKey(key));
  } catch {
    return false;
  }
}

/** By the last step of a reference's path, the keys that hold such a value by convention. */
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

/** Has a reference name the key that its store keeps such a value under. */
export function namingKey(store: Store, { path, key }: Reference, at: Place): MaybeRemedy {
  const others = store.keys.filter((one) => one !== key);
  const usual = USUAL_KEYS[`${path.at(-1)}`] ?? [];
  const meant =
    theOnly(others.filter((one) => usual.includes(one))) ?? theOnly(others.filter((one) => isSimilar(one, key)));
  const within = [['key'], ['secret', 'key'], ['configMap', 'key']].find(
    (steps) => valueAt(at.entry.body, [...at.path, ...steps]) === key,
  );
  return !!meant && within && setField(showPath([...path, ...within]), below(at, ...within), meant);
}

/** Whether a collector that has no operator to read Secrets and ConfigMaps for it may read them. */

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
