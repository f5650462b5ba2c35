/** cert-manager's objects, and what its webhook refuses in them: internal/apis/certmanager/validation. */

import type { Defect, Shaped } from '../util/shape';
import { isIpAddress } from './address';
import { strings } from './core-shapes';
import { DNS_SUBDOMAIN } from './names';

export const issuer = {
  spec: { selfSigned: {}, acme: {}, vault: {}, venafi: {}, ca: { secretName: 'string' } },
} as const;

export const certificate = {
  spec: {
    secretName: 'string',
    commonName: 'string',
    literalSubject: 'string',
    dnsNames: strings,
    ipAddresses: strings,
    uris: strings,
    emailAddresses: strings,
    otherNames: [{}],
    isCA: 'boolean',
    usages: strings,
    duration: 'string',
    renewBefore: 'string',
    renewBeforePercentage: 'integer',
    revisionHistoryLimit: 'integer',
    privateKey: { algorithm: 'string', size: 'integer', encoding: 'string', rotationPolicy: 'string' },
    issuerRef: { kind: 'string', name: 'string', group: 'string' },
    additionalOutputFormats: 'any',
    keystores: 'any',
  },
} as const;

type CertificateSpec = Shaped<typeof certificate.spec>;

const USAGES = new Set(
  `signing, digital signature, content commitment, key encipherment, key agreement, data encipherment, cert sign,
  crl sign, encipher only, decipher only, any, server auth, client auth, code signing, email protection, s/mime,
  ipsec end system, ipsec tunnel, ipsec user, timestamping, ocsp signing, microsoft sgc, netscape sgc`.split(/,\s+/),
);
const SECONDS_PER_UNIT: Record<string, number> = { h: 3600, m: 60, s: 1, ms: 1e-3, us: 1e-6, µs: 1e-6, ns: 1e-9 };

/** Whether an `issuerRef` names one of cert-manager's own issuers. Any other group has a controller of its own. */
export function isBuiltIn({ group }: { group?: string } = {}): boolean {
  return !group || group === 'cert-manager.io';
}

export function isIssuerKind(kind: string): kind is 'Issuer' | 'ClusterIssuer' {
  return kind === 'Issuer' || kind === 'ClusterIssuer';
}

const defect = (field: string, text: string): Defect => ({ path: ['spec', ...field.split('.')], text });

export function certificateDefect(spec: CertificateSpec = {}): Defect | undefined {
  const { secretName, issuerRef = {}, usages = [], revisionHistoryLimit = 1 } = spec;
  if (!DNS_SUBDOMAIN.test(secretName)) return defect('secretName', `must be ${DNS_SUBDOMAIN.allows}`);
  if (!issuerRef.name) return defect('issuerRef.name', 'is required');
  if (isBuiltIn(issuerRef) && !isIssuerKind(issuerRef.kind || 'Issuer')) {
    return defect('issuerRef.kind', 'must be Issuer or ClusterIssuer, unless issuerRef.group names an external issuer');
  }
  const usage = usages.find((one) => !USAGES.has(one));
  if (usage !== undefined) return defect('usages', `has "${usage}", which is not a key usage`);
  if (revisionHistoryLimit < 1) return defect('revisionHistoryLimit', 'must be 1 or more');
  return subjectDefect(spec) ?? keyDefect(spec) ?? lifetimeDefect(spec);
}

function subjectDefect(spec: CertificateSpec): Defect | undefined {
  const { commonName = '', literalSubject, dnsNames = [], ipAddresses = [], uris, emailAddresses, otherNames } = spec;
  const names = [commonName, literalSubject, dnsNames, ipAddresses, uris, emailAddresses, otherNames];
  if (!names.some((given) => given?.length)) return defect('dnsNames', 'is required where no other name is given');
  if (commonName && literalSubject) return defect('commonName', 'cannot be combined with literalSubject');
  if (Buffer.byteLength(commonName) > 64) return defect('commonName', 'is longer than 64 bytes');
  if (dnsNames.some((name) => /[^ -~]/.test(name))) return defect('dnsNames', 'has a name that is not ASCII');
  return ipAddresses.every(isIpAddress) ? undefined : defect('ipAddresses', 'has a value that is not an IP address');
}

function keyDefect({ privateKey = {} }: CertificateSpec): Defect | undefined {
  const { size = 0, encoding, rotationPolicy } = privateKey;
  const algorithm = privateKey.algorithm || 'RSA';
  if (!/^(RSA|ECDSA|Ed25519)$/.test(algorithm)) return defect('privateKey.algorithm', 'must be RSA, ECDSA or Ed25519');
  if (size > 0 && algorithm === 'RSA' && (size < 2048 || size > 8192)) {
    return defect('privateKey.size', 'must be from 2048 to 8192 for RSA');
  }
  if (size > 0 && algorithm === 'ECDSA' && ![256, 384, 521].includes(size)) {
    return defect('privateKey.size', 'must be 256, 384 or 521 for ECDSA');
  }
  if (encoding && !/^PKCS[18]$/.test(encoding)) return defect('privateKey.encoding', 'must be PKCS1 or PKCS8');
  const isValidPolicy = /^(Never|Always)$/.test(rotationPolicy || 'Always');
  return isValidPolicy ? undefined : defect('privateKey.rotationPolicy', 'must be Never or Always');
}

function lifetimeDefect(spec: CertificateSpec): Defect | undefined {
  const { duration = '2160h', renewBefore, renewBeforePercentage } = spec;
  const lifetime = secondsOf(duration);
  if (!(lifetime >= 3600)) return defect('duration', 'must be 1h or more, in hours, minutes or seconds');
  if (renewBefore === undefined) return undefined;
  if (renewBeforePercentage !== undefined)
    return defect('renewBefore', 'cannot be combined with renewBeforePercentage');
  const margin = secondsOf(renewBefore);
  if (margin >= 300 && margin < lifetime) return undefined;
  const text = `must be at least 5m and less than the duration of ${duration}, in hours, minutes or seconds`;
  return defect('renewBefore', text);
}

/** Reads a duration as Go does, so there is no unit for days. Any other text gives NaN. */
function secondsOf(text: string): number {
  let seconds = 0;
  const rest = text.replace(/(\d+(?:\.\d*)?|\.\d+)(h|ms|m|s|us|\u00b5s|ns)/gy, (_, amount, unit) => {
    seconds += Number(amount) * (SECONDS_PER_UNIT[unit] as number);
    return '';
  });
  return rest ? Number.NaN : seconds;
}

export function issuerDefect(spec: Shaped<typeof issuer.spec> = {}): Defect | undefined {
  if (Object.keys(spec).length !== 1) {
    return { path: ['spec'], text: 'must have exactly one of acme, ca, selfSigned, vault and venafi' };
  }
  return spec.ca && !spec.ca.secretName ? defect('ca.secretName', 'is required') : undefined;
}
