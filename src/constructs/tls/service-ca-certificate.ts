import type { Construct, IConstruct } from 'constructs';
import { deriveName } from '../../kube/names';
import { OPENSHIFT } from '../../kube/well-known';
import { emit } from '../objects/emit';
import { misuse } from '../props/misuse';
import { defaultServiceName } from '../services/service-name';
import { type CertifiedEndpoint, type ReachedService, ServingCertificate } from './certificate';
import type { CaSpec, TlsSpec } from './metrics-tls';

const STAND_IN = 'CertificateService';

/** OpenShift issues a certificate for one Service. Until the pods have a Service, a stand-in one asks for it. */
export class ServiceCaCertificate extends ServingCertificate {
  /** The Service that asks for the certificate, once one has replaced the stand-in. */
  private holder?: string;
  /** For each namespace, the ConfigMap that OpenShift fills with the CA. */
  private readonly bundles = new Map<string | undefined, string>();

  constructor(scope: Construct, endpoint: CertifiedEndpoint, tls: TlsSpec) {
    super(scope, endpoint, tls);
    if (endpoint.isExternal) return;
    if (tls.serverName) throw misuse(scope, "serverName is given, but OpenShift chooses the certificate's; remove it");
    const annotations = { [OPENSHIFT.servingCert]: this.secretName };
    const { podLabels: selector, port, portName, targetPort } = endpoint;
    emit(scope, STAND_IN, {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: defaultServiceName(endpoint.name), namespace: this.namespace, annotations },
      spec: { selector, ports: [{ name: portName, port, targetPort }] },
    });
  }

  override cover(where: IConstruct, service: string, annotations?: Record<string, string>): Record<string, string> {
    if (this.endpoint.isExternal || this.holder || !annotations) return {};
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

  override serverName(where: IConstruct, service?: ReachedService): string {
    if (!this.endpoint.isExternal) return this.dnsName(this.holder ?? defaultServiceName(this.endpoint.name));
    if (this.tls.serverName || service?.isExisting) return super.serverName(where, service);
    throw misuse(
      where,
      "the name in the pods' certificate is unknown; pass serverName to MetricsTls.openShiftServiceCa, or scrape their own Service with MetricsService.fromAttributes",
    );
  }

  override leavesOut(service: string): boolean {
    return !this.endpoint.isExternal && service !== this.holder;
  }

  override caIn(_where: IConstruct, namespace: string | undefined): CaSpec {
    let name = this.bundles.get(namespace);
    if (!name) {
      const { name: stem } = this.endpoint;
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
