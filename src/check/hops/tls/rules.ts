import { goingBy, rule } from '../../results/outcome';

export const schemeMismatch = rule(
  'scheme-mismatch',
  'tls',
  'One end speaks HTTP and the other HTTPS, or they share no TLS version.',
  (v: { speaks: string; serves: string; container: string; port: number; by?: string; fix: string }) => [
    `the scrape speaks ${v.speaks}, but container ${v.container} serves ${v.serves} on ${v.port}${goingBy(v.by)}`,
    v.fix,
  ],
);

export const tlsUntrusted = rule(
  'tls-untrusted',
  'tls',
  "The server's certificate is self-signed at start-up, or does not come from the CA that the monitor trusts.",
  (v: { serves: string; trusts: string; fix: string }) => [
    `the server presents ${v.serves}, but the monitor trusts ${v.trusts}`,
    v.fix,
  ],
);

export const tlsNameMismatch = rule(
  'tls-name-mismatch',
  'tls',
  'The certificate does not cover `serverName`, or with none, the pod address.',
  (v: { field: string; expected: string; names: readonly string[] }) => [
    `the monitor verifies ${v.expected}, but the certificate is for ${v.names.join(', ') || 'no DNS name'}`,
    v.names.length
      ? `set ${v.field} to one of those names`
      : `add a DNS name to the certificate, and set it as ${v.field}`,
  ],
);

export const certificateNotIssued = rule(
  'certificate-not-issued',
  'accept',
  'A Secret that the monitor or the pod needs is never filled, because its certificate cannot be issued. If the monitor does not name it, a later hop fails.',
  (v: { text: string; fix: string }) => [`${v.text}, so no certificate is issued`, v.fix],
);

export const invalidCertificate = rule(
  'invalid-certificate',
  'accept',
  "The monitor's CA is not a PEM certificate, or its client certificate and key do not pair.",
  (v: { field: string; store: string; text: string }) => [
    `${v.field} in ${v.store} ${v.text}, so the operator drops the whole monitor`,
    'put the right PEM data there, or name another key',
  ],
);
