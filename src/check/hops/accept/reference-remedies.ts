import { isSimilar } from '../../../cluster/near-miss';
import type { Place } from '../../../cluster/place';
import { below, type MaybeRemedy, setField, theOnly } from '../../../cluster/remedy';
import type { Store } from '../../../cluster/stores';
import { OPENSHIFT } from '../../../kube/well-known';
import type { Reference } from '../../../prometheus/job';
import { showPath, valueAt } from '../../../util/path';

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
