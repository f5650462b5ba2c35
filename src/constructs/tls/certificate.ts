/** An endpoint's serving certificate: who issues it, for which names, and what verifies it. */
import type { Construct, IConstruct } from 'constructs';
import { DNS_LABEL, SERVICE_NAME } from '../../kube/names';
import { OPENSHIFT } from '../../kube/well-known';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import { deriveName } from '../objects/derived-names';
import { emit } from '../objects/emit';
import { needNamespace } from '../props/checks';
import { millisecondsOf } from '../props/durations';
import { misuse } from '../props/misuse';
import type { CaSpec, TlsSpec } from './metrics-tls';

export interface ServiceFacts {
  readonly name: string;
  /** Whether it existed before, so that a certificate may already name it. */
  readonly isExisting: boolean;
}

export function secretNameOf(tls: TlsSpec, name: string): string {
  return tls.secretName ?? deriveName(name, '-metrics-tls');
}

export function defaultServiceName({ facts }: ServedEndpoint): string {
  return deriveName(facts.name, '-metrics', SERVICE_NAME);
}

export function certificateOf(scope: Construct, endpoint: ServedEndpoint, tls: TlsSpec): ServingCertificate {
  if (tls.source === 'certManager') return new IssuedCertificate(scope, endpoint, tls);
  if (tls.source === 'openShiftServiceCa') return new ServiceCaCertificate(scope, endpoint, tls);
  return new ServingCertificate(scope, endpoint, tls);
}

/** One that is in a Secret already. */
export class ServingCertificate {
  protected readonly namespace: string;
  protected readonly secretName: string;

  constructor(
    protected readonly scope: Construct,
    protected readonly endpoint: ServedEndpoint,
    protected readonly tls: TlsSpec,
  ) {
    this.namespace = needNamespace(scope, endpoint.namespace, 'a certificate names its namespace');
    this.secretName = secretNameOf(tls, endpoint.facts.name);
  }

  /**
   * Has the certificate name a Service, where we decide its names. Returns the annotations that the Service needs.
   * `annotations` are those it has, and are absent if it is not ours to change.
   */
  cover(_where: IConstruct, _service: string, _annotations?: Record<string, string>): Record<string, string> {
    return {};
  }

  /** The name to verify. It may change until synthesis. */
  serverName(_where: IConstruct, service?: ServiceFacts): string {
    return this.tls.serverName ?? this.dnsName(service?.name ?? defaultServiceName(this.endpoint));
  }

  caIn(where: IConstruct, namespace: string | undefined): CaSpec {
    if (this.tls.ca) return this.tls.ca._spec;
    if (namespace === this.namespace) return { source: 'secret', name: this.secretName, key: 'ca.crt' };
    throw misuse(
      where,
      `the CA is in Secret ${this.secretName} of namespace ${this.namespace}, which cannot be read from ${namespace}; move this to ${this.namespace}, or pass MetricsTls.${this.tls.source} a ca that ${namespace} holds`,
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

const CERT_MANAGER = 'cert-manager.io/v1';
const HOUR = 3_600_000;

class IssuedCertificate extends ServingCertificate {
  private readonly dnsNames: string[] = [];

  constructor(scope: Construct, endpoint: ServedEndpoint, tls: TlsSpec) {
    super(scope, endpoint, tls);
    if (endpoint.facts.isExternal) {
      throw misuse(
        scope,
        'pods that someone else deploys would not mount a new certificate; use MetricsTls.fromSecret',
      );
    }
    const { name, kind = 'Issuer', group = 'cert-manager.io' } = tls.issuer ?? { name: this.addOwnCa() };
    this.cover(scope, defaultServiceName(endpoint));
    this.add('Certificate', 'Certificate', '-metrics', {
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
    const { name } = this.endpoint.facts;
    const root = this.add('RootIssuer', 'Issuer', '-metrics-selfsigned', { selfSigned: {} });
    const secretName = deriveName(name, '-metrics-ca');
    this.add('CaCertificate', 'Certificate', '-metrics-ca', {
      isCA: true,
      commonName: deriveName(name, '-metrics-ca', DNS_LABEL),
      duration: '87600h',
      secretName,
      issuerRef: { name: root, kind: 'Issuer', group: 'cert-manager.io' },
    });
    return this.add('CaIssuer', 'Issuer', '-metrics-ca', { ca: { secretName } });
  }

  private add(id: string, kind: string, suffix: string, spec: object): string {
    const metadata = { name: deriveName(this.endpoint.facts.name, suffix), namespace: this.namespace };
    return emit(this.scope, id, { apiVersion: CERT_MANAGER, kind, metadata, spec }).name;
  }
}

const STAND_IN = 'CertificateService';

/** OpenShift issues a certificate for one Service. Until the pods have one, a stand-in asks for it. */
class ServiceCaCertificate extends ServingCertificate {
  private holder?: string;
  private readonly bundles = new Map<string | undefined, string>();

  constructor(scope: Construct, endpoint: ServedEndpoint, tls: TlsSpec) {
    super(scope, endpoint, tls);
    if (endpoint.facts.isExternal) return;
    if (tls.serverName) throw misuse(scope, "serverName is given, but OpenShift chooses the certificate's; remove it");
    const annotations = { [OPENSHIFT.servingCert]: this.secretName };
    const { podLabels: selector, port, portName } = endpoint;
    emit(scope, STAND_IN, {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: defaultServiceName(endpoint), namespace: this.namespace, annotations },
      spec: { selector, ports: [{ name: portName, port, targetPort: portName }] },
    });
  }

  override cover(where: IConstruct, service: string, annotations?: Record<string, string>): Record<string, string> {
    if (this.endpoint.facts.isExternal || this.holder || !annotations) return {};
    const asked = annotations[OPENSHIFT.servingCert];
    if (asked && asked !== this.secretName) {
      throw misuse(
        where,
        `Service ${service} already has its certificate written to ${asked}; pass that secretName to MetricsTls.openShiftServiceCa`,
      );
    }
    this.scope.node.tryRemoveChild(STAND_IN);
    this.holder = service;
    return { [OPENSHIFT.servingCert]: this.secretName };
  }

  override serverName(where: IConstruct, service?: ServiceFacts): string {
    if (!this.endpoint.facts.isExternal) return this.dnsName(this.holder ?? defaultServiceName(this.endpoint));
    if (this.tls.serverName || service?.isExisting) return super.serverName(where, service);
    throw misuse(
      where,
      "the name in the pods' certificate is unknown; pass serverName to MetricsTls.openShiftServiceCa, or scrape their own Service with MetricsService.fromAttributes",
    );
  }

  override leavesOut(service: string): boolean {
    return !this.endpoint.facts.isExternal && service !== this.holder;
  }

  override caIn(_where: IConstruct, namespace: string | undefined): CaSpec {
    let name = this.bundles.get(namespace);
    if (!name) {
      const { name: stem } = this.endpoint.facts;
      const isBeside = namespace === this.namespace;
      name = deriveName(isBeside ? stem : `${this.namespace}.${stem}`, '-metrics-ca');
      const metadata = { name, namespace, annotations: { [OPENSHIFT.injectCaBundle]: 'true' } };
      emit(this.scope, isBeside ? 'ServiceCa' : `ServiceCa-${namespace}`, {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata,
      });
      this.bundles.set(namespace, name);
    }
    return { source: 'configMap', name, key: OPENSHIFT.caKey };
  }
}
