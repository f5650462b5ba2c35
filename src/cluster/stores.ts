import { isBuiltIn, isIssuerKind } from '../kube/cert-manager';
import type { StoreKind } from '../kube/core-shapes';
import { objectId } from '../kube/names';
import { alphaFormOf, OPENSHIFT, TOKEN_SECRET } from '../kube/well-known';
import type { StoredValue } from '../prometheus/job';
import { own, unique } from '../util/collections';
import type { Maybe } from '../util/maybe';
import { ANYTHING } from '../util/placeholder';
import type { Cluster } from './cluster';
import type { Entry } from './entry';
import type { BodyOf } from './object-kinds';

/** A Secret or ConfigMap: one in the input, or one that something in the input will create or fill. */
export interface Store {
  readonly id: string;
  readonly namespace: string;
  readonly keys: readonly string[];
  /** The cert-manager Certificate that fills it. */
  readonly certificate?: Entry<BodyOf<'Certificate'>>;
  /** The Service for which OpenShift fills it with a serving certificate. */
  readonly servingFor?: Entry<BodyOf<'Service'>>;
  /** Whether the input creates it empty, where OpenShift wants to create it. */
  readonly isPreempted?: boolean;
  /** A second Certificate or Service that asks for the same Secret. */
  readonly secondRequester?: Entry;
  /** The ServiceAccount whose token it holds. */
  readonly account?: string;
  readonly hasServiceCa?: boolean;
  has(key: string): Maybe;
  /** Whether the input shows that the key has a value already. */
  isFilled(key: string): boolean;
  /** The value, if the input gives it. */
  text(key: string): string | undefined;
}

/** The placeholder in a Secret's `data` for a value that is not empty, and that was not read. */
export const WITHHELD = ANYTHING;

export const CLUSTER_CA_MAP = 'kube-root-ca.crt';

export class Stores {
  private readonly certificates = new Map<string, Entry<BodyOf<'Certificate'>>>();
  private readonly serving = new Map<string, Entry<BodyOf<'Service'>>>();
  private readonly secondRequesters = new Map<string, Entry>();

  constructor(readonly cluster: Cluster) {
    const request = <T extends Entry>(requesters: Map<string, T>, entry: T, name = '') => {
      const id = objectId('Secret', entry.namespace, name);
      if (this.certificates.has(id) || this.serving.has(id)) this.secondRequesters.set(id, entry);
      else requesters.set(id, entry);
    };
    for (const entry of cluster.all('Certificate')) request(this.certificates, entry, entry.body.spec?.secretName);
    for (const entry of cluster.all('Service')) {
      const name = openShiftAnnotation(entry, OPENSHIFT.servingCert);
      if (name) request(this.serving, entry, name);
    }
  }

  get(kind: StoreKind, namespace: string, name: string): Store | undefined {
    return kind === 'Secret' ? this.secret(namespace, name) : this.configMap(namespace, name);
  }

  /** The store that holds a value, for a job or a collector in `namespace`. */
  holding(value: Omit<StoredValue, 'key'>, namespace: string): Store | undefined {
    return this.get(value.store, value.namespace ?? namespace, value.name);
  }

  /** Whether a store that `get` does not find is sure not to exist. */
  surelyLacks(kind: StoreKind, namespace: string, name: string): boolean {
    // With no namespace stated, a Certificate elsewhere in the input may turn out to be in the same namespace.
    const mayBeMade = kind === 'Secret' && this.cluster.hasUnplaced && this.certificates.size + this.serving.size > 0;
    return !mayBeMade && this.cluster.surelyLacks(kind, namespace, name);
  }

  issuerOf({ namespace, body }: Entry<BodyOf<'Certificate'>>) {
    const { issuerRef = {} } = body.spec ?? {};
    const [kind, name = ''] = [issuerRef.kind || 'Issuer', issuerRef.name];
    const isGlobal = kind.includes('Cluster');
    const entry =
      isBuiltIn(issuerRef) && isIssuerKind(kind) ? this.cluster.get(kind, isGlobal ? '' : namespace, name) : undefined;
    // cert-manager looks for a ClusterIssuer's Secrets in its own namespace.
    return {
      id: objectId(kind, isGlobal ? '' : namespace, name),
      entry,
      spec: entry?.body.spec,
      namespace: isGlobal ? 'cert-manager' : namespace,
    };
  }

  private secret(namespace: string, name: string): Store | undefined {
    const id = objectId('Secret', namespace, name);
    const entry = this.cluster.get('Secret', namespace, name);
    const certificate = this.certificates.get(id);
    const servingFor = this.serving.get(id);
    if (!entry && !certificate && !servingFor) return undefined;

    const { type, data, stringData } = entry?.body ?? {};
    const account = type === TOKEN_SECRET.type ? own(entry?.annotations, TOKEN_SECRET.account) : undefined;
    const keys = Object.keys({ ...data, ...stringData });
    const isPreempted = !!entry && !keys.length && !openShiftAnnotation(entry, OPENSHIFT.originatingService);
    if (account) keys.push('token', 'ca.crt', 'namespace');
    if (certificate || servingFor) keys.push('tls.crt', 'tls.key');
    if (certificate && !this.issuerOf(certificate).spec?.acme) keys.push('ca.crt');
    const { keystores, additionalOutputFormats } = certificate?.body.spec ?? {};
    const decoded = (value?: string) =>
      !value || value === WITHHELD ? value : Buffer.from(value, 'base64').toString();
    const text = (key: string) => own(stringData, key) ?? decoded(own(data, key));
    const store = this.store(id, namespace, keys, !!(keystores || additionalOutputFormats || account), text);
    return { ...store, certificate, servingFor, account, isPreempted, secondRequester: this.secondRequesters.get(id) };
  }

  private configMap(namespace: string, name: string): Store | undefined {
    const entry = this.cluster.get('ConfigMap', namespace, name);
    if (!entry && name !== CLUSTER_CA_MAP) return undefined;
    const { data, binaryData } = entry?.body ?? {};
    const keys = Object.keys({ ...data, ...binaryData });
    const hasServiceCa =
      !!entry &&
      (name === 'openshift-service-ca.crt' ||
        openShiftAnnotation(entry, OPENSHIFT.injectCaBundle)?.toLowerCase() === 'true');
    if (hasServiceCa) keys.push(OPENSHIFT.caKey);
    if (name === CLUSTER_CA_MAP) keys.push('ca.crt');
    return {
      ...this.store(objectId('ConfigMap', namespace, name), namespace, keys, false, (key) => own(data, key)),
      hasServiceCa,
    };
  }

  private store(id: string, namespace: string, keys: string[], mayHaveMore: boolean, text: Store['text']): Store {
    // A chart ships a store empty for something else to fill.
    const isOpen = !this.cluster.isComplete && (mayHaveMore || keys.length === 0);
    return {
      id,
      namespace,
      keys: unique(keys),
      has: (key) => keys.includes(key) || (isOpen ? undefined : false),
      isFilled: (key) => !!text(key),
      text: (key) => {
        const value = text(key);
        return value === WITHHELD ? undefined : value;
      },
    };
  }
}

function openShiftAnnotation({ annotations }: Entry, key: string): string | undefined {
  return own(annotations, key) ?? own(annotations, alphaFormOf(key));
}
