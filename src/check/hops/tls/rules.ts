import { rulesOf } from '../../results/outcome';

export const RULES = {
  ...rulesOf('tls', {
    'scheme-mismatch':
      'The scrape uses HTTP and the server HTTPS, or the reverse, or the two have no TLS version in common.',
    'tls-untrusted':
      "The monitor does not trust the server's certificate, because the server generates a self-signed one at start-up or because another CA issued it.",
    'certificate-expired': "In a live cluster, the server's certificate or its CA has expired, or is not valid yet.",
    'tls-name-mismatch':
      "The server's certificate is not valid for `serverName`, or for the target's address if the monitor sets no `serverName`.",
  }),
  ...rulesOf('accept', {
    'certificate-not-issued':
      'A certificate cannot be issued, so a Secret that the monitor or the pod needs is never filled. If only the pod needs the Secret, the finding is reported at a later hop.',
    'invalid-certificate':
      "The monitor's CA is not a PEM certificate, or its client certificate does not match its key.",
  }),
};
