import { rulesOf } from '../../results/outcome';

export const RULES = {
  ...rulesOf('tls', {
    'scheme-mismatch': 'One end speaks HTTP and the other HTTPS, or they share no TLS version.',
    'tls-untrusted':
      "The server's certificate is self-signed at start-up, or does not come from the CA that the monitor trusts.",
    'certificate-expired': "In a live cluster, the server's certificate or its CA has expired, or is not valid yet.",
    'tls-name-mismatch': 'The certificate does not cover `serverName`, or with none, the pod address.',
  }),
  ...rulesOf('accept', {
    'certificate-not-issued':
      'A Secret that the monitor or the pod needs is never filled, because its certificate cannot be issued. If the monitor does not name it, a later hop fails.',
    'invalid-certificate': "The monitor's CA is not a PEM certificate, or its client certificate and key do not pair.",
  }),
};
