/** Whether the Secrets and ConfigMaps that a job names hold what it needs. */

import { createPrivateKey, type X509Certificate } from 'node:crypto';
import { showAccount } from '../../../cluster/cluster';
import type { Entry } from '../../../cluster/entry';
import { type Place, place } from '../../../cluster/place';
import type { Store, Stores } from '../../../cluster/stores';
import { objectId } from '../../../kube/names';
import type { Reference } from '../../../prometheus/job';
import { type Path, showPath } from '../../../util/path';
import { doubtedInPart, fail, lacking, type Outcome, PASS } from '../../results/outcome';
import { issuance } from '../tls/issuance';
import { parsePem } from '../tls/trust';
import { namingKey } from './reference-remedies';
import { invalidCertificate, referenceMissing } from './rules';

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
