import type { Construct, IConstruct } from 'constructs';
import { DNS_LABEL, deriveName } from '../../kube/names';
import { emit } from '../objects/emit';
import { millisecondsOf } from '../props/durations';
import { misuse } from '../props/misuse';
import { defaultServiceName } from '../services/service-name';
import { type CertifiedEndpoint, ServingCertificate } from './certificate';
import type { TlsSpec } from './metrics-tls';

const CERT_MANAGER = 'cert-manager.io/v1';
const HOUR = 3_600_000;

/** A certificate that cert-manager issues, for every Service that leads to the endpoint. */
export class CertManagerCertificate extends ServingCertificate {
  private readonly dnsNames: string[] = [];

  constructor(scope: Construct, endpoint: CertifiedEndpoint, tls: TlsSpec) {
    super(scope, endpoint, tls);
    if (endpoint.isExternal) {
      throw misuse(
        scope,
        'pods that someone else deploys would not mount a new certificate; use MetricsTls.fromSecret',
      );
    }
    const { name, kind = 'Issuer', group = 'cert-manager.io' } = tls.issuer ?? { name: this.addOwnCa() };
    this.cover(scope, defaultServiceName(endpoint.name));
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
    const { name } = this.endpoint;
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
    const metadata = { name: deriveName(this.endpoint.name, suffix), namespace: this.namespace };
    return emit(this.scope, id, { apiVersion: CERT_MANAGER, kind, metadata, spec }).name;
  }
}
