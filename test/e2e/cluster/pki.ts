import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { run, write } from './processes';

export function newKey() {
  return generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'sec1', format: 'pem' });
}

const fileOf = (pem) => write(`${mkdtempSync(`${tmpdir()}/pki-`)}/pem`, pem);
const signedBy = ({ cert, key }) => ['-CA', fileOf(cert), '-CAkey', fileOf(key)];

/** A key and its certificate, as PEM. With no issuer it is self-signed. Names are like `DNS:a.b` or `IP:10.0.0.1`. */
export function issue({ subject, names = [], isCa = false, issuer = undefined }) {
  const key = newKey();
  const cert = run('openssl', [
    ...['req', '-x509', '-config', '/dev/null', '-days', '2', '-subj', subject, '-key', fileOf(key)],
    ...['-addext', `basicConstraints=critical,CA:${isCa}`],
    ...(names.length ? ['-addext', `subjectAltName=${names.join(',')}`] : []),
    ...(issuer ? signedBy(issuer) : []),
  ]);
  return { key, cert };
}

/** The same, with a certificate that has ended. `openssl req` refuses to write one, so a second step signs it. */
export function issueExpired({ issuer, ...subject }) {
  const { key, cert } = issue(subject);
  return { key, cert: run('openssl', ['x509', '-days', '0', ...signedBy(issuer)], { input: cert }) };
}
