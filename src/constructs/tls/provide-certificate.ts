import type { Construct } from 'constructs';
import { CertManagerCertificate } from './cert-manager-certificate';
import { type CertifiedEndpoint, ServingCertificate } from './certificate';
import type { TlsSpec } from './metrics-tls';
import { ServiceCaCertificate } from './service-ca-certificate';

/** The endpoint's certificate. Any objects that have it issued are made in `scope`. */
export function provideCertificate(scope: Construct, endpoint: CertifiedEndpoint, tls: TlsSpec): ServingCertificate {
  if (tls.source === 'certManager') return new CertManagerCertificate(scope, endpoint, tls);
  if (tls.source === 'openShiftServiceCa') return new ServiceCaCertificate(scope, endpoint, tls);
  return new ServingCertificate(scope, endpoint, tls);
}
