/** An endpoint's serving certificate: who issues it, for which names, and what verifies it. */

import type { Construct, IConstruct } from 'constructs';
import { DNS_LABEL, deriveName, SERVICE_NAME } from '../../kube/names';
import { OPENSHIFT } from '../../kube/well-known';
import type { StoredValue } from '../../prometheus/job';
import { cached } from '../../util/collections';
import { emit } from '../objects/emit';
import { millisecondsOf, misuse, needNamespace } from '../props/checks';
import type { EndpointPods } from './endpoint-pods';
import type { TlsSpec } from './metrics-tls';

/** A Service through which a client reaches the endpoint. */
export interface ReachedService {
  readonly name: string;
  /** Whether someone else wrote the Service, so that a certificate may already name it. */
  readonly isExisting: boolean;
}

/** Adds to `scope` any objects that request the pods' certificate. On OpenShift that is a Service with `serviceSpec`. */
export function provideCertificate(scope: Construct, pods: EndpointPods, tls: TlsSpec, serviceSpec: object) {
  if (tls.source === 'certManager') return new CertManagerCertificate(scope, pods, tls);
  if (tls.source === 'openShiftServiceCa') return new ServiceCaCertificate(scope, pods, tls, serviceSpec);
  return new ServingCertificate(scope, pods, tls);
}

/** The name of the metrics Service for an endpoint whose derived names start with `stem`. */
export function defaultServiceName(stem: string): string {
  return deriveName(stem, '-metrics', SERVICE_NAME);
}

export function secretNameOf(tls: TlsSpec, name: string): string {
  return tls.secretName ?? deriveName(name, '-metrics-tls');
}

/** A certificate that is in a Secret already. Subclasses have one issued. */
export class ServingCertificate {
  readonly secretName: string;
  protected readonly namespace: string;

  constructor(
    protected readonly scope: Construct,
    protected readonly pods: EndpointPods,
    protected readonly tls: TlsSpec,
  ) {
    this.namespace = needNamespace(scope, pods.namespace, "the certificate's DNS names include a namespace");
    this.secretName = secretNameOf(tls, pods.name);
  }

  /**
   * Adds a Service's name to the certificate, if we choose the names. Returns the annotations that the Service needs.
   * `annotations` are the Service's present annotations. They are absent for a Service that we may not change.
   */
  cover(_where: IConstruct, _service: string, _annotations?: Record<string, string>): Record<string, string> {
    return {};
  }

  /** The name that a client verifies. It may change until synthesis. */
  serverName(_where: IConstruct, service?: ReachedService): string {
    return this.tls.serverName ?? this.dnsName(service?.name ?? defaultServiceName(this.pods.name));
  }

  /** Where a client in this namespace finds the CA. */
  caIn(where: IConstruct, namespace: string | undefined): StoredValue {
    if (this.tls.ca) return this.tls.ca._spec;
    if (namespace === this.namespace) return { store: 'Secret', name: this.secretName, key: 'ca.crt' };
    throw misuse(
      where,
      `the CA is in Secret ${this.secretName} of namespace ${this.namespace}, which cannot be read from ${namespace}; move this construct to ${this.namespace}, or give MetricsTls.${this.tls.source} a ca that is stored in ${namespace}`,
    );
  }

  /** Whether the certificate is known not to name a Service. */
  leavesOut(_service: string): boolean {
    return false;
  }

  protected dnsName(service: string): string {
    return `${service}.${this.namespace}.svc`;
  }
}

const HOUR = 3_600_000;

/** A certificate that cert-manager issues, for every Service that leads to the endpoint. */
class CertManagerCertificate extends ServingCertificate {
  private readonly dnsNames: string[] = [];

  constructor(scope: Construct, pods: EndpointPods, tls: TlsSpec) {
    super(scope, pods, tls);
    if (pods.isExternal) {
      throw misuse(
        scope,
        'pods that someone else deploys would not mount a new certificate; use MetricsTls.fromSecret',
      );
    }
    const { name, kind = 'Issuer', group = 'cert-manager.io' } = tls.issuer ?? { name: this.addOwnCa() };
    this.cover(scope, defaultServiceName(pods.name));
    this.emitObject('Certificate', 'Certificate', '-metrics', {
      secretName: this.secretName,
      dnsNames: this.dnsNames,
      duration: tls.duration && `${millisecondsOf(scope, 'certificate duration', tls.duration, HOUR) / 1000}s`,
      usages: ['digital signature', 'key encipherment', 'server auth'],
      issuerRef: { name, kind, group },
    });
  }

  override cover(_where: IConstruct, service: string): Record<string, string> {
    const name = this.dnsName(service);
    if (!this.dnsNames.includes(name)) this.dnsNames.push(name, `${name}.cluster.local`);
    return {};
  }

  /** A self-signed leaf would change its own CA at each renewal, so a long-lived CA signs it. */
  private addOwnCa(): string {
    const { name } = this.pods;
    const root = this.emitObject('RootIssuer', 'Issuer', '-metrics-selfsigned', { selfSigned: {} });
    const secretName = deriveName(name, '-metrics-ca');
    this.emitObject('CaCertificate', 'Certificate', '-metrics-ca', {
      isCA: true,
      commonName: deriveName(name, '-metrics-ca', DNS_LABEL),
      duration: '87600h',
      secretName,
      issuerRef: { name: root, kind: 'Issuer', group: 'cert-manager.io' },
    });
    return this.emitObject('CaIssuer', 'Issuer', '-metrics-ca', { ca: { secretName } });
  }

  private emitObject(id: string, kind: string, suffix: string, spec: object): string {
    const metadata = { name: deriveName(this.pods.name, suffix), namespace: this.namespace };
    return emit(this.scope, id, { apiVersion: 'cert-manager.io/v1', kind, metadata, spec }).name;
  }
}

const STAND_IN_SERVICE = 'CertificateService';

/** OpenShift issues a certificate for one Service. Until the pods have a Service, a stand-in Service requests it. */
class ServiceCaCertificate extends ServingCertificate {
  /** The Service that asks for the certificate, once one has replaced the stand-in. */
  private issuedFor?: string;
  /** For each namespace, the ConfigMap that OpenShift fills with the CA. */
  private readonly bundles = new Map<string | undefined, string>();

  constructor(scope: Construct, pods: EndpointPods, tls: TlsSpec, spec: object) {
    super(scope, pods, tls);
    if (pods.isExternal) return;
    if (tls.serverName) throw misuse(scope, "OpenShift chooses the certificate's name; remove serverName");
    const annotations = { [OPENSHIFT.servingCert]: this.secretName };
    const metadata = { name: defaultServiceName(pods.name), namespace: this.namespace, annotations };
    emit(scope, STAND_IN_SERVICE, { apiVersion: 'v1', kind: 'Service', metadata, spec });
  }

  override cover(where: IConstruct, service: string, annotations?: Record<string, string>): Record<string, string> {
    if (this.pods.isExternal || this.issuedFor || !annotations) return {};
    const asked = annotations[OPENSHIFT.servingCert];
    if (asked && asked !== this.secretName) {
      throw misuse(
        where,
        `Service ${service} already has its certificate written to Secret ${asked}; pass that secretName to MetricsTls.openShiftServiceCa`,
      );
    }
    this.scope.node.tryRemoveChild(STAND_IN_SERVICE);
    this.issuedFor = service;
    return { [OPENSHIFT.servingCert]: this.secretName };
  }

  override serverName(where: IConstruct, service?: ReachedService): string {
    if (!this.pods.isExternal) return this.dnsName(this.issuedFor ?? defaultServiceName(this.pods.name));
    if (this.tls.serverName || service?.isExisting) return super.serverName(where, service);
    throw misuse(
      where,
      "the name in the pods' certificate is unknown; pass serverName to MetricsTls.openShiftServiceCa, or scrape their own Service with MetricsService.fromAttributes",
    );
  }

  override leavesOut(service: string): boolean {
    return !this.pods.isExternal && service !== this.issuedFor;
  }

  override caIn(_where: IConstruct, namespace: string | undefined): StoredValue {
    const name = cached(this.bundles, namespace, () => {
      const isBeside = namespace === this.namespace;
      const name = deriveName(isBeside ? this.pods.name : `${this.namespace}.${this.pods.name}`, '-metrics-ca');
      const metadata = { name, namespace, annotations: { [OPENSHIFT.injectCaBundle]: 'true' } };
      const id = isBeside ? 'ServiceCa' : `ServiceCa-${namespace}`;
      return emit(this.scope, id, { apiVersion: 'v1', kind: 'ConfigMap', metadata }).name;
    });
    return { store: 'ConfigMap', name, key: OPENSHIFT.caKey };
  }
}
