import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { run, write } from './processes';

export function newKey() {
  return generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'sec1', format: 'pem' });
}

/** A key and its certificate, as PEM. With no issuer it is self-signed. Names are like `DNS:a.b` or `IP:10.0.0.1`. */
export function issue({ subject, names = [], isCa = false, issuer = undefined }) {
  const dir = mkdtempSync(`${tmpdir()}/pki-`);
  const key = newKey();
  const cert = run('openssl', [
    ...['req', '-x509', '-config', '/dev/null', '-days', '2', '-subj', subject, '-key', write(`${dir}/key`, key)],
    ...['-addext', `basicConstraints=critical,CA:${isCa}`],
    ...(names.length ? ['-addext', `subjectAltName=${names.join(',')}`] : []),
    ...(issuer ? ['-CA', write(`${dir}/ca`, issuer.cert), '-CAkey', write(`${dir}/ca-key`, issuer.key)] : []),
  ]);
  return { key, cert };
}
