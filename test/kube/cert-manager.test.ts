import { expect, test } from 'vitest';
import { certificateDefect } from '../../src/kube/cert-manager';

test.each([
  ['10.0.0.1', undefined],
  ['::1', undefined],
  ['fe80::1', undefined],
  ['db:80', ['spec', 'ipAddresses']],
])('a Certificate for the address %s has a defect at %j', (address, path) => {
  const spec = { secretName: 'tls', issuerRef: { name: 'ca' }, ipAddresses: [address] };
  expect(certificateDefect(spec)?.path).toEqual(path);
});
