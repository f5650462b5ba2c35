import type { Duration } from 'cdk8s';
import type { IConfigMap, ISecret } from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import { isBuiltIn, isIssuerKind } from '../../kube/cert-manager';
import type { StoreKind } from '../../kube/core-shapes';
import { DATA_KEY, DNS_SUBDOMAIN } from '../../kube/names';
import type { StoredValue } from '../../prometheus/job';
import { compact } from '../../util/collections';
import { checkName, misuse, show } from '../props/checks';
import { checkKeys } from '../props/option-keys';

/** A Secret or ConfigMap, given by its name. A Secret or ConfigMap construct of any cdk8s-plus version also fits. */
export interface NamedObject {
  /** The object's name. */
  readonly name: string;
}

export function nameOf(where: string, object: NamedObject): string {
  if (object?.name === undefined) throw misuse(where, `${show(object)} has no name; pass a construct, or { name }`);
  return checkName(where, 'name', object.name, DNS_SUBDOMAIN);
}

/** Where a CA certificate is kept. It must be in the namespace of each monitor or client that uses it. */
export class MetricsCa {
  /** A CA certificate in a Secret, under `key`, which is `ca.crt` by default. */
  static fromSecret(secret: ISecret | NamedObject, key = 'ca.crt'): MetricsCa {
    return new MetricsCa('MetricsCa.fromSecret', 'Secret', secret, key);
  }

  /**
   * A CA certificate in a ConfigMap, under `key`, which is `ca.crt` by default.
   *
   * trust-manager can keep such a ConfigMap in every namespace.
   */
  static fromConfigMap(configMap: IConfigMap | NamedObject, key = 'ca.crt'): MetricsCa {
    return new MetricsCa('MetricsCa.fromConfigMap', 'ConfigMap', configMap, key);
  }

  /** Stops TypeScript from accepting another object of the same shape. */
  declare private readonly nominal: never;

  /** @internal */
  readonly _spec: StoredValue;

  private constructor(where: string, store: StoreKind, object: NamedObject, key: string) {
    this._spec = { store, name: nameOf(where, object), key: checkName(where, 'key', key, DATA_KEY) };
  }
}

/** A cert-manager issuer. */
export interface IssuerReference {
  /** The issuer's name. */
  readonly name: string;

  /**
   * The issuer's kind, such as `ClusterIssuer`.
   *
   * @default 'Issuer'
   */
  readonly kind?: string;

  /**
   * The issuer's API group. Set it for an external issuer.
   *
   * @default 'cert-manager.io'
   */
  readonly group?: string;
}

/** Options for `MetricsTls.certManager`. */
export interface CertManagerTlsOptions {
  /**
   * The issuer that signs the certificate.
   *
   * @default - a self-signed CA that is made for this endpoint, and is valid for ten years
   */
  readonly issuer?: IssuerReference;

  /**
   * The name of the Secret to which cert-manager writes the certificate.
   *
   * @default - `<workload>-metrics-tls`
   */
  readonly secretName?: string;

  /**
   * The CA that verifies the certificate. Set it if the issuer writes no `ca.crt`, or the monitor is in another
   * namespace.
   *
   * @default - `ca.crt` in the certificate's Secret
   */
  readonly ca?: MetricsCa;

  /**
   * How long the certificate is valid. It must be at least an hour.
   *
   * @default - cert-manager's default, which is 90 days
   */
  readonly duration?: Duration;
}

/** Options for `MetricsTls.openShiftServiceCa`. */
export interface ServiceCaTlsOptions {
  /**
   * The name of the Secret to which OpenShift writes the certificate.
   *
   * @default - `<workload>-metrics-tls`
   */
  readonly secretName?: string;

  /**
   * The name that a scrape verifies in the certificate. It is only for pods that someone else deploys, and otherwise
   * throws.
   *
   * @default - the DNS name of the Service that the certificate is issued for
   */
  readonly serverName?: string;
}

/** Options for `MetricsTls.fromSecret`. */
export interface SecretTlsOptions {
  /**
   * The name that a scrape verifies in the certificate.
   *
   * @default - `<service>.<namespace>.svc`; with no Service, `<workload>-metrics.<namespace>.svc`
   */
  readonly serverName?: string;

  /**
   * The CA that verifies the certificate. Set it if the Secret has no `ca.crt`, or the monitor is in another namespace.
   *
   * @default - `ca.crt` in the same Secret
   */
  readonly ca?: MetricsCa;
}

/** @internal */
export interface TlsSpec extends CertManagerTlsOptions, SecretTlsOptions {
  readonly source: 'certManager' | 'openShiftServiceCa' | 'fromSecret';
}

/** Where an HTTPS endpoint's certificate comes from, and so how scrapes verify it. */
export class MetricsTls {
  /**
   * The program signs its own certificate, and scrapes do not verify it.
   *
   * Scrapes are encrypted, but whoever answers receives their token and can return false series. So such a scrape sends
   * a dedicated token by default, and not the collector's own.
   */
  static unverified(): MetricsTls {
    return new MetricsTls();
  }

  /**
   * cert-manager issues the certificate, and scrapes verify the name `<service>.<namespace>.svc`.
   *
   * If the pods have no Service, `<service>` is `<workload>-metrics`. It throws for pods that someone else deploys.
   */
  static certManager(options: CertManagerTlsOptions = {}): MetricsTls {
    checkKeys('MetricsTls.certManager', options, ['issuer', 'secretName', 'ca', 'duration']);
    if (options.issuer !== undefined) checkIssuer(options.issuer);
    return new MetricsTls({ ...compact(options), source: 'certManager' });
  }

  /**
   * OpenShift's service CA issues the certificate, and scrapes verify it with the CA from an injected ConfigMap.
   *
   * OpenShift issues a certificate for one Service, which is the pods' first. If they have none, a Service named
   * `<workload>-metrics` is added.
   */
  static openShiftServiceCa(options: ServiceCaTlsOptions = {}): MetricsTls {
    checkKeys('MetricsTls.openShiftServiceCa', options, ['secretName', 'serverName']);
    return new MetricsTls({ ...compact(options), source: 'openShiftServiceCa' });
  }

  /** The certificate is in a Secret in the workload's namespace, as `tls.crt` and `tls.key`. */
  static fromSecret(secret: ISecret | NamedObject, options: SecretTlsOptions = {}): MetricsTls {
    checkKeys('MetricsTls.fromSecret', options, ['serverName', 'ca']);
    const secretName = nameOf('MetricsTls.fromSecret', secret);
    return new MetricsTls({ ...compact(options), source: 'fromSecret', secretName });
  }

  /** Stops TypeScript from accepting another object of the same shape. */
  declare private readonly nominal: never;

  /**
   * Absent when nothing is verified.
   *
   * @internal
   */
  readonly _spec?: TlsSpec;

  private constructor(spec?: TlsSpec) {
    this._spec = spec;
    const { source, secretName, serverName, ca } = spec ?? {};
    const where = `MetricsTls.${source}`;
    if (secretName !== undefined) checkName(where, 'secretName', secretName, DNS_SUBDOMAIN);
    if (serverName !== undefined) checkName(where, 'serverName', serverName, DNS_SUBDOMAIN);
    if (ca !== undefined && !ca?._spec) throw misuse(where, `ca is ${show(ca)}; pass a MetricsCa`);
  }
}

function checkIssuer(issuer: IssuerReference): void {
  const where = 'MetricsTls.certManager: issuer';
  nameOf(where, issuer);
  // An Issuer's construct may be passed too, and has many more keys than these.
  if (!Construct.isConstruct(issuer)) checkKeys(where, issuer, ['name', 'kind', 'group']);
  const { kind = 'Issuer' } = issuer;
  if (!isBuiltIn(issuer) || isIssuerKind(kind || 'Issuer')) return;
  throw misuse(
    where,
    `cert-manager itself has no kind ${show(kind)}; use Issuer or ClusterIssuer, or set group to the external issuer's API group`,
  );
}
