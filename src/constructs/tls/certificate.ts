/** An endpoint's serving certificate: who issues it, for which names, and what verifies it. */

import type { Construct, IConstruct } from 'constructs';
import { deriveName } from '../../kube/names';
import { needNamespace } from '../props/checks';
import { misuse } from '../props/misuse';
import { defaultServiceName } from '../services/service-name';
import type { CaSpec, TlsSpec } from './metrics-tls';

/** The endpoint that a certificate is for. */
export interface CertifiedEndpoint {
  /** The stem of derived names. */
  readonly name: string;
  readonly namespace?: string;
  readonly podLabels: Record<string, string>;
  readonly port: number;
  readonly portName: string;
  /** What a Service gives to reach the port. */
  readonly targetPort: string | number;
  /** Whether someone else deploys the pods. */
  readonly isExternal: boolean;
}

/** A Service through which a client reaches the endpoint. */
export interface ReachedService {
  readonly name: string;
  /** Whether it existed before, so that a certificate may already name it. */
  readonly isExisting: boolean;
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
    protected readonly endpoint: CertifiedEndpoint,
    protected readonly tls: TlsSpec,
  ) {
    this.namespace = needNamespace(scope, endpoint.namespace, 'a certificate names its namespace');
    this.secretName = secretNameOf(tls, endpoint.name);
  }

  /**
   * Adds a Service's name to the certificate, if we decide its names, and returns the annotations that this takes.
   * `annotations` are those that the Service has already. They are absent for a Service that we may not change.
   */
  cover(_where: IConstruct, _service: string, _annotations?: Record<string, string>): Record<string, string> {
    return {};
  }

  /** The name to verify. It may change until synthesis. */
  serverName(_where: IConstruct, service?: ReachedService): string {
    return this.tls.serverName ?? this.dnsName(service?.name ?? defaultServiceName(this.endpoint.name));
  }

  /** Where a client in this namespace finds the CA. */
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
