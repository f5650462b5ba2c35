/** Whether a Secret that cert-manager or OpenShift is to fill ever gets its certificate. */

import type { Entry } from '../../../cluster/entry';
import type { BodyOf } from '../../../cluster/object-kinds';
import { place } from '../../../cluster/place';
import { type Remedy, setField } from '../../../cluster/remedy';
import type { Store, Stores } from '../../../cluster/stores';
import { certificateDefect, isBuiltIn, issuerDefect } from '../../../kube/cert-manager';
import { objectId } from '../../../kube/names';
import { showPath } from '../../../util/path';
import type { Defect } from '../../../util/shape';
import { fail, type Outcome, PASS, suspect } from '../../results/outcome';
import { certificateNotIssued } from '../accept/rules';

type Certificate = Entry<BodyOf<'Certificate'>>;

export function issuance(stores: Stores, store: Store): Outcome {
  const { certificate, servingFor, rival } = store;
  if ((!certificate && !servingFor) || store.text('tls.crt')) return PASS;
  if (servingFor && store.isPreempted) {
    const text = `${store.id} is created before the service CA can, and it fills no Secret but its own`;
    return notIssued(servingFor, ['metadata', 'annotations'], text, 'remove that Secret from the manifests');
  }
  const outcome = certificate ? alongChain(stores, certificate) : PASS;
  if (outcome.status === 'fail' || !rival) return outcome;
  const text = `${(certificate ?? servingFor)?.id} also asks for ${store.id}, and for whichever comes second that is taken`;
  return suspect(certificateNotIssued({ text, fix: 'give each a Secret of its own' }), place(rival));
}

/** A CA issuer works once its own certificate is issued, so each one up to the root must be. */
function alongChain(stores: Stores, leaf: Certificate): Outcome {
  const seen = new Set<Certificate>();
  for (let certificate = leaf; !seen.has(certificate); ) {
    seen.add(certificate);
    const { entry: issuer, namespace } = stores.issuerOf(certificate);
    const fault =
      refused(certificate, certificateDefect(certificate.body.spec)) ??
      (issuer ? refused(issuer, issuerDefect(issuer.body.spec)) : misnamedIssuer(stores, certificate));
    if (fault) return fault;

    const secretName = issuer?.body.spec?.ca?.secretName;
    const store = secretName ? stores.get('Secret', namespace, secretName) : undefined;
    if (!store?.certificate || store.text('tls.crt')) return PASS;
    certificate = store.certificate;
    if (!certificate.body.spec?.isCA) {
      const text = `${issuer?.id} signs with this, and it is no CA`;
      return notIssued(certificate, ['spec', 'isCA'], text, "set isCA: true, or give the issuer a CA's Secret");
    }
  }
  const text = 'its issuer waits for a CA certificate that waits for that issuer';
  return notIssued(leaf, ['spec', 'issuerRef'], text, 'have a self-signed issuer sign the CA');
}

function refused(entry: Entry, defect: Defect | undefined): Outcome | undefined {
  const field = showPath(defect?.path ?? []);
  return defect && notIssued(entry, defect.path, `${field} ${defect.text}`, `correct ${field}`);
}

/** An issuer that the input lacks may exist elsewhere, unless the input has its namesake of the other kind. */
function misnamedIssuer({ cluster }: Stores, certificate: Certificate): Outcome | undefined {
  const { issuerRef } = certificate.body.spec ?? {};
  const { kind, name = '' } = issuerRef ?? {};
  const other =
    kind === 'ClusterIssuer'
      ? cluster.get('Issuer', certificate.namespace, name)
      : cluster.get('ClusterIssuer', '', name);
  if (!other || !isBuiltIn(issuerRef)) return undefined;
  const asked = kind === 'ClusterIssuer' ? objectId(kind, '', name) : objectId('Issuer', certificate.namespace, name);
  const text = `issuerRef names ${asked}, but the input has ${other.id}`;
  const remedy = setField('issuerRef.kind', place(certificate, 'spec', 'issuerRef', 'kind'), other.kind);
  return notIssued(certificate, ['spec', 'issuerRef'], text, 'name an issuer that exists', remedy);
}

function notIssued(entry: Entry, path: Defect['path'], text: string, fix: string, remedy?: Remedy): Outcome {
  return fail(certificateNotIssued({ text, fix }, remedy), place(entry, ...path));
}
