/** X.509 certificates made on the spot, so that no key is kept in the repository. */
import { generateKeyPairSync, type KeyObject, sign, X509Certificate } from 'node:crypto';

export interface Issued {
  readonly name: string;
  readonly privateKey: KeyObject;
  readonly certificate: string;
  readonly key: string;
}

function der(tag: number, ...parts: (Buffer | string)[]): Buffer {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const { length } = body;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Buffer.from([tag, ...size]), body]);
}

const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
const oid = (hex: string) => der(6, Buffer.from(hex, 'hex'));
const ED25519 = sequence(oid('2b6570'));
const commonName = (name: string) => sequence(der(0x31, sequence(oid('550403'), der(12, name))));

/** With no `dnsNames` it is a CA, and with no `issuer` it signs itself. */
export function issue(name: string, issuer?: Issued, dnsNames?: string[]): Issued {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const extension = dnsNames
    ? sequence(oid('551d11'), der(4, sequence(...dnsNames.map((dnsName) => der(0x82, dnsName)))))
    : sequence(oid('551d13'), der(4, sequence(der(1, Buffer.from([255])))));
  const body = sequence(
    der(0xa0, der(2, '\x02')),
    der(2, '\x01'),
    ED25519,
    commonName(issuer?.name ?? name),
    sequence(der(0x17, '200101000000Z'), der(0x17, '490101000000Z')),
    commonName(name),
    publicKey.export({ type: 'spki', format: 'der' }),
    der(0xa3, sequence(extension)),
  );
  const signature = der(3, '\x00', sign(null, body, issuer?.privateKey ?? privateKey));
  const certificate = new X509Certificate(sequence(body, ED25519, signature)).toString();
  return { name, privateKey, certificate, key: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString() };
}
